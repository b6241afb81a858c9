/* warps.h: how often warps run each node of a launch, and what their requests cost.
 *
 * A warp issues whatever any of its lanes runs. The lanes of sampled warps are followed through sampled iterations, and
 * the means that this gives are scaled by the exact runs of the threads. So the figures are exact where all warps do
 * alike, they are the same on every run, and the time does not grow with the grid. */
#pragma once

#include "models/count/measure.h"
#include "models/kernel/compiled.h"
#include "models/kernel/request.h"

/* How evenly something is spread. */
typedef struct {
    double busy_warps; /* of a block: what all its warps do over what the busiest does */
    double skew;       /* what the busiest block's does over the mean block's */
} WarpBalance;

/* Counts are totals over one call. */
typedef struct WarpNode WarpNode;
struct WarpNode {
    CompiledNode compiled;
    double runs;       /* by warps, as written; of a loop, times entered */
    double iterations; /* of a loop, by warps */
    double lanes;      /* that are active in a run, or in a loop's iteration */
    WarpBalance of_runs, of_iterations;
    bool is_unsampled; /* no sample met it or had its address, so each thread is taken to run it alone */
    double error;      /* of the launch itself: the relative standard error of its requests and their cost */
    /* Of an access: */
    double requests;         /* that are left after merging and hoisting */
    RequestCost each, ideal; /* the mean of one; and the same if the lanes' data lay side by side */
};

/* By node id; only the launch and the nodes of its thread are set. The launch can run. */
const WarpNode *warps_count(Arena *arena, const Nest *nest, const KernelShape *shape, const Bindings *bindings,
                            const Measure *measure, const Target *target);
