/* carried.h: what each loop hands from one iteration to another, at given sizes.
 *
 * The quick test of distance.h decides most pairs of accesses, and the exact one of pair.h, which legality rests on,
 * the rest. Two things are not counted, since they keep no loop from running in parallel: an array that each iteration
 * writes before it reads; and a store that only overwrites another, unless the loop repeats a whole nest of them. Where
 * data decides whether two accesses meet, they are taken not to, unless the loop repeats the store's addresses. */
#pragma once

#include "models/dependence/reduction.h"
#include "models/sizes/bindings.h"

typedef enum { CARRIES_NOTHING, CARRIES_REDUCTION, CARRIES_SEQUENCE } Carries;

/* A store and a load in one loop's body that may meet in different iterations of that loop, or of one around it. */
typedef struct {
    const Node *store, *load;
    int64_t least, most; /* iterations from the store to the load; below 0 where the load comes first */
} Dependence;

typedef struct {
    Carries carries;
    /* Of an outermost loop that holds one loop and nothing else: were the two exchanged, the other would be parallel.
     */
    bool can_move_inwards;
    VEC(Dependence) dependences;
} LoopDependences;

/* By node id. */
typedef struct {
    const LoopDependences *loops;
    const Reduction *reductions;
    const Node *const *forwarded; /* for a load, the store earlier in its loop's body whose value it gets; or NULL */
} Dependences;

Dependences dependences_find(Arena *arena, const Nest *nest, const Bindings *bindings);
