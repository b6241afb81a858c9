/* construct.h: an open construct of OpenMP, as openmp.c and copies.c share it. */
#pragma once

#include "analyzer/frontend/extract/team.h"
#include "analyzer/frontend/source/pragmas.h"

/* A variable of which the threads have copies, and its value before the construct. */
typedef struct {
    Value value;
    bool is_copied_in;
    Object *object; /* that holds it, if it is an array or a structure of which the copies are dropped */
    int64_t version;
    bool is_whole; /* it is all of that object */
} Original;

typedef struct Construct Construct;
struct Construct {
    Construct *outer;
    unsigned kind;
    int64_t collapse;
    TeamSharing sharing;
    const Frame *frame;
    int depth; /* of the loops around it */
    const IrInstruction *begin;
    SourceLoc loc;
    const char *doubt; /* what is assumed of it, or NULL */
    NodeList nodes, *out;
    VEC(Contents) before; /* by object */
    size_t began, first_assumption;
    VEC(Original) originals;
    VEC(Object *) combined; /* the structures that it reduces */

    TeamRegion *region; /* its own or the innermost around it; NULL if there is none */
    const Expr *widest; /* the largest of the teams around */
    bool is_replicated; /* every thread of the team runs it */
    bool tells_threads_apart;
    Map reads, uses; /* of a region, by (object, offset): what all its threads read; and not just to update it */
    Map used_objects, used_arrays; /* the objects of those uses; and those in which an element was used */
};

struct Team {
    Construct *open;
    const Expr *default_size, *max_threads; /* NULL until needed */
};

/* copies.c. The first two handle the markers of those names. */

void copies_list(Extractor *ex, KnownCall *call);
void copies_original(Extractor *ex, KnownCall *call);
bool copies_is_private(const Construct *construct, const Object *object);
/* As a construct ends, in this order: */
void copies_drop(Extractor *ex, Construct *construct);
void copies_share_blocks(Extractor *ex, const Construct *construct);
void copies_leave(Extractor *ex, const Construct *construct);
