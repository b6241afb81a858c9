/* io_bound.h: the I/O lower bound, which is the least traffic that any order of a function's operations could reach,
 * and how it and the actual traffic depend on the size of the cache. */
#pragma once

#include "models/cost/study.h"

/* The least traffic below one cache of this size. Arrays are taken to stay in memory, and nests to run one after
 * another. `contraction` may be NULL; otherwise it is set to whether a contraction's bound is what holds. */
double io_bound_bytes(const Study *study, double cache_bytes, bool *contraction);

/* Sets the report's `io_bounds`. Needs its cost. */
void io_bounds_fill(const Study *study, FunctionReport *report);

/* Sets the report's `curve`, from a few lines up to a cache that holds everything. */
void curve_fill(const Study *study, FunctionReport *report);
