/* build.h: what one compiler, with one set of flags, makes of a function's loops. These are facts; the target has their
 * costs. */
#pragma once

#include "models/nest/nest.h"

/* Why the compiler left a loop scalar. */
typedef enum {
    REFUSAL_UNSTATED,
    REFUSAL_LEVEL,      /* it does not vectorise at this level of optimisation */
    REFUSAL_CHEAP_ONLY, /* at this level it takes no loop that needs a remainder or a check */
    REFUSAL_BOUND,      /* it cannot count the iterations beforehand */
    REFUSAL_POINTER,    /* a store may change a pointer that the loop reads from memory */
    REFUSAL_ALIASING,
    REFUSAL_DEPENDENCE,
    REFUSAL_REDUCTION,
    REFUSAL_CALL,
    REFUSAL_WRAPPING,
    REFUSAL_CONTROL,
    REFUSAL_ACCESS, /* it has no instructions for the way that memory is accessed */
    REFUSAL_COST,
    REFUSAL_COUNT,
} VectorRefusal;

/* The machine instructions for one iteration of the source; all 0 if they could not be counted. */
typedef struct {
    double all, loads, stores, gathers;
} InstructionCounts;

/* A loop with no loop left in it once short ones are unrolled. */
typedef struct {
    SourceLoc loc;
    size_t node_count;    /* under it, and */
    bool reorder;         /* what it allowed, when it was compiled; a variant may differ */
    int vector_bits;      /* 0 if it is scalar */
    bool spans_outer;     /* its vectors hold iterations of the loop around it */
    bool is_accepted;     /* the vectoriser took it, though it may still add up one element after another */
    bool is_interchanged; /* with the loop around it */
    VectorRefusal refusal;
    bool fuses;   /* it has fused multiply-adds */
    bool gathers; /* and gather instructions */
    bool chooses; /* and conditional moves, in place of branches */
    StringList calls;
    InstructionCounts counts;
} BuiltLoop;

typedef struct {
    const char *text;   /* the compiler, its version and the flags that matter */
    const char *unread; /* NULL if the compiler's output was read, or was not needed; else why it was not */
    /* For the loops that are not listed: */
    int vector_bits; /* of the instructions that it may use */
    bool fuses;
    VectorRefusal refusal; /* of all loops; REFUSAL_UNSTATED if it vectorises what it can */
    bool is_unoptimised;   /* every variable lives in memory */
    VEC(BuiltLoop) loops;
} Build;

/* What is known of the loop `node`, or of the one that it was made from; or NULL. `build` may be NULL. */
const BuiltLoop *build_loop(const Build *build, const Node *node);
/* The nodes in and under a loop's body. */
size_t build_node_count(const Node *loop);
