/* assembly.h: the instructions in a compiler's output for x86-64 or AArch64, with their places in the source. */
#pragma once

#include "models/base/error.h"
#include "models/base/vec.h"

typedef enum { FLOW_ON, FLOW_BRANCHES, FLOW_LEAVES, FLOW_CALLS } MachineFlow;

typedef struct {
    SourceLoc loc;        /* whose file has no folder */
    const char *function; /* the symbol, without the suffix of a clone or an outlined part */
    MachineFlow flow;
    const char *destination; /* of a branch or a call; may be NULL */
    int vector_bits;         /* 0 unless it computes on, loads or stores a whole vector */
    int adds;                /* the floating-point elements that it adds or subtracts */
    int loads, stores;
    bool fuses, gathers, chooses;
    size_t loop; /* the number, from 1, of the tight loop that it is in; or 0 */
} MachineInstruction;

/* A loop with no other in it, and no jump or return before its end. */
typedef struct {
    size_t first, end;
} TightLoop;

typedef struct {
    VEC(MachineInstruction) instructions;
    VEC(TightLoop) loops;
    const char *version; /* of the compiler; or NULL */
} Assembly;

/* `scalable_bits` is the width of a vector that has none of its own. */
Assembly assembly_read(Arena *arena, const char *text, bool is_arm, int scalable_bits);
