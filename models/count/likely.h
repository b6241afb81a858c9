/* likely.h: the footprint that a function has on average, where data decides which of its accesses happen. It is the
 * one that is reported, and the least that a cold cache moves. */
#pragma once

#include "models/count/measure.h"
#include "models/lower/lower.h"

typedef struct {
    double *bytes;       /* for each array; NULL if every line that may be touched all but surely is */
    double *first_bytes; /* for each placement: the most that it may touch first in place of an earlier one */
} LikelyBytes;

typedef struct {
    LikelyBytes touched, written;
} Likely;

/* `possible` is the function's footprint with every access counted in full. */
Likely likely_footprint(Arena *arena, ExprPool *pool, const Lowered *lowered, const BranchProbabilities *probabilities,
                        const Footprint *possible, int64_t line_bytes, Budget *budget);

/* Lowers each array of the function's footprint, and of its loops' in `nodes`, to what is likely. */
void likely_apply(const Likely *likely, const Nest *nest, Footprint *function, NodeMeasure *nodes);
