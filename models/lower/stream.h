/* stream.h: a nest at given sizes, as the reuse model reads it: affine references over integer polytopes.
 *
 * Every iterator counts up by 1. An access happens at the time [position[0], x0, position[1], x1, ...,
 * position[depth]], and times are ordered lexicographically. Two references are in the same loop at level k if their
 * positions agree up to and including k. One access of the nest may become several references, with disjoint domains,
 * and a loop of the nest may become several loops here, side by side (unrolled) or one in the other (strip-mined). */
#pragma once

#include "models/nest/nest.h"
#include "models/poly/polytope.h"

/* The reuse model may add a loop around a stream that repeats, and one inside a very wide access. */
enum { STREAM_MAX_DEPTH = MAX_LEVELS - 2 };

typedef struct {
    const Node *access; /* where its traffic is charged */
    size_t array;
    bool write;
    bool non_temporal;   /* a store that passes the caches by, in whole lines, without a fill */
    bool is_approximate; /* its address is a chord of a curve, so it may share other lines than it seems to */
    int64_t bytes;
    Affine address; /* bytes from the array's start, which is on a line boundary and in every cache's first set */
    const Polytope *domain; /* bounded, and may be empty */
    int position[STREAM_MAX_DEPTH + 1];
    /* The nest's loop of which one execution is one run of level k; NULL for the inner half of a strip-mined loop. */
    const Node *loop[STREAM_MAX_DEPTH];
} Reference;

/* References are in program order. Addresses stay below MAX_MAGNITUDE. */
typedef struct {
    VEC(Reference) references;
    size_t array_count;
} Stream;
