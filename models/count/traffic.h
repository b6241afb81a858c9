/* traffic.h: charges the traffic of a stream to the nest's accesses, correcting it for what the stream cannot say:
 * that an access stands under a data branch, or lands anywhere in its array. */
#pragma once

#include "models/count/likely.h"

typedef struct {
    ExprPool *pool;
    const Lowered *lowered;
    const BranchProbabilities *probabilities;
    const ReuseRequest *request;
    const Reuse *reuse;         /* of the stream; NULL if there is none */
    const Footprint *footprint; /* of the whole function; needed only if something is not PLACED_EXACTLY */
    const Likely *likely;
} TrafficInput;

/* Sets the `exchanges` of every access in `nodes`. They live in `arena`. */
void traffic_charge(Arena *arena, const Nest *nest, const TrafficInput *input, NodeMeasure *nodes);
