/* chains.h: the operations that lie along each dependence that a loop carries, and whose latencies therefore add up. */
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

/* A list for each scope, by its index. Needs the outline's counts. */
const ChainList *chains_find(Arena *arena, const Outline *outline);
