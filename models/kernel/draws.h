/* draws.h: how often each node runs, estimated from iterations that are drawn evenly from all loops. */
#pragma once

#include "models/count/measure.h"

/* Sets what runs_count does. The same input gives the same result. False if some bound or condition has no value. */
bool draws_count_runs(Arena *arena, const Nest *nest, const Bindings *bindings,
                      const BranchProbabilities *probabilities, NodeMeasure *nodes);
