/* sums.h: the way from a product to the sums that it is added to. */
#pragma once

#include "models/cost/outline.h"

typedef struct {
    const Outline *outline;
    const Site **onward; /* by site: the last one that adds to its value, carries it or stores it */
    const int *uses;     /* by site: how many take its value */
} SumGraph;

/* Where a product goes, through any tree of adds and any partial sums. */
typedef struct {
    const Site *first, *last; /* accumulators: scalars, or the stores of updates */
    LoopSet own, all;         /* the loops that the first sums over, with those that hand it on; and that any does */
} SumPath;

SumGraph sums_graph(Arena *arena, const Outline *outline);
SumPath sums_follow(const SumGraph *graph, const Site *product);

/* Whether nothing else needs the product or a sum on the way. A matrix unit hands out only finished sums. */
bool sums_take_all(const SumGraph *graph, const Site *product);
