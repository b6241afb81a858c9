/* runs.h: how often each node of a nest runs, and the loads and stores that this leaves for the first level. */
#pragma once

#include "models/count/measure.h"
#include "models/lower/descent.h"

/* Sets `runs`, `iterations` and the register traffic of `nodes`, which is indexed by node id. Returns where the counts
 * are not exact. `pool` is a child of the nest's. */
Gaps runs_count(Arena *arena, ExprPool *pool, const Nest *nest, const Bindings *bindings,
                const BranchProbabilities *probabilities, NodeMeasure *nodes);
/* The same, in at most `steps` of the descent. */
Gaps runs_count_within(Arena *arena, ExprPool *pool, const Nest *nest, const Bindings *bindings,
                       const BranchProbabilities *probabilities, NodeMeasure *nodes, int64_t steps);
