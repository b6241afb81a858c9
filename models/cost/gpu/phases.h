/* phases.h: a thread's code as the stretches that a block goes through one after another. One ends at each barrier,
 * and at each end of a loop that is not unrolled. */
#pragma once

#include "models/cost/gpu/demand.h"

/* Totals over one call. */
typedef struct {
    PipeDemand demand;
    Flow *flows;        /* by channel */
    double wait_cycles; /* for which each block's busiest warp would wait with the device to itself */
    double busy_warps;  /* that share a block's work in it */
    double skew;        /* the busiest block's work over the mean */
} KernelPhase;

typedef struct {
    VEC(KernelPhase) phases;
    KernelPhase total;
    const Node *culprits[CEILING_COUNT]; /* the node that adds most to each cause; or NULL */
    double idle_lane_instructions;       /* the instructions, each weighted by the share of lanes that sit it out */
} KernelPhases;

/* Of all that `scope` holds, which is a launch or lies in one that can run. */
KernelPhases phases_of(Arena *arena, const Study *study, const Scope *scope);
