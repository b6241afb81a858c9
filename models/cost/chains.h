/* chains.h: the values that each loop hands from one iteration to a later one, in scalars or through memory.
 *
 * This decides what a loop costs, not whether a rewrite is legal: two accesses are taken to depend on each other only
 * if their addresses stay a fixed distance apart, as a compiler that checks the rest at run time would find. */
#pragma once

#include "models/cost/outline.h"

typedef struct {
    const Site *origin; /* the scalar or load through which the value comes in */
    double distance;    /* in iterations */
    bool is_reduction;  /* only a sum, product, minimum or maximum, whose partial results nothing uses */
    /* The longest run of operations, and of inner loops' scalars, from `origin` round to itself, last first. Empty if
     * the value that comes in does not go out again. */
    VEC(const Site *) path;
} Chain;
typedef VEC(Chain) ChainList;

/* A list for each scope, by its index. Also sets each scope's `carries`. Needs the outline's counts. */
const ChainList *chains_find(Arena *arena, Outline *outline);
