/* affine.h: affine forms in the iterators of a nest, and intervals of their values. */
#pragma once

#include "models/base/integer.h"
#include "models/base/vec.h"

#include <stdbool.h>

/* The most iterators. Level 0 is the outermost. */
enum { MAX_LEVELS = 18 };

/* No coefficient, constant or coordinate is this large; as an end of an interval it means "no limit". */
#define UNBOUNDED (INT64_C(1) << 62)
/* Values that stay below this can be added in pairs without reaching UNBOUNDED. */
#define MAX_MAGNITUDE (INT64_C(1) << 61)

/* Both ends are included. */
typedef struct {
    int64_t low, high;
} Interval;

#define WHOLE_RANGE ((Interval){-UNBOUNDED, UNBOUNDED})
#define EMPTY_RANGE ((Interval){UNBOUNDED, -UNBOUNDED})

static inline int64_t interval_length(Interval interval) { return interval.high - interval.low + 1; }

static inline Interval interval_meet(Interval a, Interval b) {
    return (Interval){int_max(a.low, b.low), int_min(a.high, b.high)};
}

static inline Interval interval_join(Interval a, Interval b) {
    return (Interval){int_min(a.low, b.low), int_max(a.high, b.high)};
}

/* constant + sum of coefficient[k] * xk. As a constraint, it holds where it is >= 0. */
typedef struct {
    int64_t coefficient[MAX_LEVELS];
    int64_t constant;
} Affine;
typedef VEC(Affine) AffineList;

/* sum += factor * term. False if a part would reach UNBOUNDED. */
bool affine_add(Affine *sum, int64_t factor, const Affine *term);
/* The constraint that holds exactly where `constraint` does not. */
Affine affine_complement(const Affine *constraint);
/* Divides a constraint in `depth` iterators by their coefficients' common divisor and rounds its constant down, which
 * keeps its integer points. Returns its innermost level, or -1 if it is constant. */
int affine_reduce(Affine *constraint, int depth);
/* The same form, once a new outermost iterator has moved the others one level inwards. */
Affine affine_shift(const Affine *form);

/* Whether the first `depth` coefficients of `a` are `sign` times those of `b`. */
static inline bool affine_is_parallel(const Affine *a, const Affine *b, int sign, int depth) {
    for (int k = 0; k < depth; k++)
        if (a->coefficient[k] != sign * b->coefficient[k])
            return false;
    return true;
}

typedef struct {
    int64_t coefficient;
    int level;
} SparseTerm;

/* A read-only view of an Affine for hot loops: its terms that are not 0. */
typedef struct {
    SparseTerm *terms;
    int count;
    int64_t constant;
} SparseAffine;

/* The terms come in order of level. */
SparseAffine affine_sparse(Arena *arena, const Affine *form, int depth);
