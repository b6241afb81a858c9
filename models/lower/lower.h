/* lower.h: from a nest at given sizes to the stream of its accesses.
 *
 * A stream is affine and has no data branches; a nest may be neither. An access under a data branch is in the stream as
 * if it always happened, and a gather at its orderly offset; what the traffic must be corrected by is kept beside the
 * stream.
 */
#pragma once

#include "models/lower/descent.h"

typedef enum {
    PLACED_EXACTLY,
    PLACED_IN_ORDER, /* a gather, in the stream as if its index rose steadily */
    PLACED_NOWHERE,  /* a gather from a small table, or an address that is not affine: not in the stream */
} PlacementKind;

/* An access, on one polytope. */
typedef struct {
    PlacementKind kind;
    Reference reference;
    size_t index;     /* in the stream, unless PLACED_NOWHERE */
    const Node *loop; /* the innermost around it, or NULL */
    long double points;
    const Expr *condition; /* as in its Cell */
    double share;          /* of its points that are real; see Descent.share */
    double span_bytes;     /* over which it scatters; infinite if not known */
    /* How many of its points share a line under one decision of the data branches, and under one value of the data. */
    double per_decision, per_datum;
    /* Of a gather whose pattern is known: the bytes around a moving point that it stays within, which are 0 if it is
     * ordered and infinite if it is random; and how often that point goes through the array. */
    bool has_pattern;
    double window_bytes, sweeps;
} Placement;

/* The bytes that it would move, in transfers of `unit` bytes, if each new value of the data missed. */
double placement_missing_bytes(const Placement *placement, double unit);
/* The part of `bytes`, in transfers of `unit`, that still moves if each decision goes for the access with probability
 * `taken`: a line that k decisions could touch is touched with probability 1 - (1 - taken)^k. */
double placement_thinned(const Placement *placement, double unit, double bytes, double taken);
/* The share of its lines that it really touches, where a mean trip count was rounded up. That is all of them if every
 * iteration goes over the same lines. */
double placement_real_share(const Placement *placement);

typedef struct {
    Stream stream;
    VEC(Placement) placements;
    Gaps gaps;
    int64_t steps; /* that it took, as steps of geometry */
} Lowered;

/* `pool` is a child of the nest's. */
Lowered lower_nest(Arena *arena, ExprPool *pool, const Nest *nest, const Bindings *bindings,
                   const BranchProbabilities *probabilities, int64_t line_bytes);

typedef struct {
    int64_t steps;
    bool only_affine; /* any other address is PLACED_NOWHERE at once, instead of being cut into pieces */
} LoweringLimits;

Lowered lower_nest_within(Arena *arena, ExprPool *pool, const Nest *nest, const Bindings *bindings,
                          const BranchProbabilities *probabilities, int64_t line_bytes, LoweringLimits limits);

/* Whether `e` is one affine form of the iterators, for each outcome of its data branches. */
bool lower_is_affine(const Expr *e);
