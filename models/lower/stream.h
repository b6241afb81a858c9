/* stream.h: a nest at given sizes, as the reuse model reads it: affine references over integer polytopes.
 *
 * Every iterator counts up by 1. An access happens at the time [position[0], x0, position[1], x1, ...,
 * position[depth]], and times are ordered lexicographically. Two references are in the same loop at level k if their
 * positions agree up to and including k. One access of the nest may become several references, with disjoint domains,
 * and a loop of the nest may become several loops here, side by side (unrolled) or one in the other (strip-mined). */
#pragma once

#include "models/nest/nest.h"

enum { STREAM_MAX_DEPTH = 16 };

/* constant + sum of coefficient[k] * xk */
typedef struct {
    int64_t coefficient[STREAM_MAX_DEPTH];
    int64_t constant;
} Affine;

/* The integer points at which every constraint is >= 0. It is bounded and may be empty. The constraints are as the
 * loops and guards give them: they may be redundant, and are not closed under projection. */
typedef struct {
    int depth;
    VEC(Affine) constraints;
} Domain;

typedef struct {
    const Node *access; /* where its traffic is charged */
    size_t array;
    bool write;
    bool non_temporal; /* a store that passes the caches by, in whole lines, without a fill */
    int64_t bytes;
    Affine address; /* bytes from the array's start, which is on a line boundary and in every cache's first set */
    Domain domain;
    int position[STREAM_MAX_DEPTH + 1];
    /* The nest's loop of which one execution is one run of level k; NULL for the inner half of a strip-mined loop. */
    const Node *loop[STREAM_MAX_DEPTH];
} Reference;

/* References are in program order. Addresses stay below 2^61 in size, so sums of two cannot overflow. */
typedef struct {
    VEC(Reference) references;
    size_t array_count;
} Stream;
