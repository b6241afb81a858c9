/* dispatch.h: the functions of C++ libraries that are known by their qualified names. */
#pragma once

#include "analyzer/frontend/extract/extractor.h"

/* A handler returns false to have the call treated as any other. */
typedef struct {
    bool (*handler)(Extractor *ex, const IrFunction *function, KnownCall *call);
    const char *names; /* as for symbol_matches, so `?` stands for a space */
} DispatchRow;

/* The first row that has the name counts. Each table ends with a row of zeros. */
extern const DispatchRow kokkos_rows[], eigen_rows[];

/* How a library runs its loops; the same numbers as in clang/stand_ins/rafter_markers.hpp. */
enum { LOOPS_SHARED = 1, LOOPS_SIMD = 2, LOOPS_REORDERED = 4, LOOPS_APPROXIMATE = 8 };

/* Follows the call, and applies `how` to the outermost `levels` of the library's loops in it. With LOOPS_APPROXIMATE
 * they are `assumed`, and `claim` says of the routine why. */
bool dispatch_follow(Extractor *ex, const IrFunction *function, KnownCall *call, unsigned how, int levels,
                     const char *claim);

/* Shares among threads the outermost loops that were emitted since the nest had `first_node` nodes. */
void dispatch_share(Extractor *ex, size_t first_node);

/* Handlers: for a call that does no work and gives 0, and for one that is followed though its loops may be misread. */
bool dispatch_skip(Extractor *ex, const IrFunction *function, KnownCall *call);
bool dispatch_doubt(Extractor *ex, const IrFunction *function, KnownCall *call);

/* The handler for a function that checks and stores a few sizes, such as a policy's bounds. Its failures are watched as
 * the user's are. Its loops are unrolled, since what a loop stores under a changing subscript is not followed; so it
 * must not allocate, or handle data. */
bool dispatch_set_up(Extractor *ex, const IrFunction *function, KnownCall *call);
/* Whether the running function is one. */
bool dispatch_is_setting_up(Extractor *ex);

/* eigen.c: `condition` holds, or the program fails. If it equates the sizes of two matrices, one follows the other. */
void eigen_take_assertion(Extractor *ex, const Expr *condition);

/* For a library's function, or one with no body. Returns whether it dealt with the call. */
bool call_dispatch(Extractor *ex, const IrFunction *function, KnownCall *call);
