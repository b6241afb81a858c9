/* points.h: the exact number of integer points in a polytope, in a time that does not grow with its size. */
#pragma once

#include "models/poly/polytope.h"

/* Exact up to 2^64, and rounded to 64 bits beyond. Takes its steps off `*budget`. False if that runs out, if `p` is
 * unbounded, or if its numbers are too large. */
bool points_count(const Polytope *p, int64_t *budget, long double *count);
