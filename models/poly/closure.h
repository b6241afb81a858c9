/* closure.h: a reference's domain, closed under projection, so that each iterator's range follows from the outer
 * ones alone. */
#pragma once

#include "models/base/integer.h"
#include "models/lower/stream.h"

/* Room for a loop around a stream that repeats, and for one inside a very wide access. */
enum { MAX_LEVELS = STREAM_MAX_DEPTH + 2 };

/* No iterator, address or sum of terms reaches MAX_MAGNITUDE, so UNBOUNDED can stand for "no limit". */
#define MAX_MAGNITUDE ((int64_t)1 << 61)
#define UNBOUNDED ((int64_t)1 << 62)

/* Both ends are included. */
typedef struct {
    int64_t low, high;
} Interval;

#define WHOLE_RANGE ((Interval){-UNBOUNDED, UNBOUNDED})

static inline int64_t interval_length(Interval interval) { return interval.high - interval.low + 1; }

static inline Interval interval_meet(Interval a, Interval b) {
    return (Interval){int_max(a.low, b.low), int_min(a.high, b.high)};
}

/* `dividend` is not negative. Most divisors here are powers of two, and a division costs as much as a whole query. */
static inline int64_t quotient(int64_t dividend, int64_t divisor) {
    return divisor & (divisor - 1) ? dividend / divisor : dividend >> __builtin_ctzll(divisor);
}

/* Rounds down. `divisor` is positive. */
static inline int64_t floor_quotient(int64_t dividend, int64_t divisor) {
    return divisor & (divisor - 1) ? int_floor_div(dividend, divisor) : dividend >> __builtin_ctzll(divisor);
}

typedef struct {
    int64_t factor[MAX_LEVELS];
    int64_t constant;
} DenseForm;

typedef VEC(DenseForm) DenseForms;

/* The form in `depth` iterators, moved `shift` levels inwards. */
DenseForm dense_form_of(const Affine *affine, int depth, int shift);

typedef struct {
    int64_t factor;
    int level;
} FormTerm;

/* constant + the sum of factor * iterator over the terms. */
typedef struct {
    const FormTerm *terms;
    int count;
    int64_t constant;
} Form;

/* How the inner iterators' ranges change as one iterator grows. */
typedef enum { TREND_NONE, TREND_GROW, TREND_SHRINK, TREND_MIXED } Trend;

typedef struct {
    int depth;
    Interval box[MAX_LEVELS];
    /* Each is >= 0, has two terms or more, in order of level, and is not implied by the box. Those from
     * first_bound[k] up to first_bound[k + 1] end in iterator k. */
    const Form *bounds;
    int first_bound[MAX_LEVELS + 1];
    uint32_t dependents[MAX_LEVELS]; /* the inner levels whose bounds name this one */
    Trend trend[MAX_LEVELS];
    bool porous; /* some outer values within their ranges may have no point under them */
} ClosedPolytope;

typedef enum { CLOSURE_DONE, CLOSURE_EMPTY, CLOSURE_TOO_LARGE } Closure;

/* The points at which every constraint is >= 0. */
Closure polytope_close(Arena *arena, const DenseForms *constraints, int depth, ClosedPolytope *polytope);

/* Whether the form, and every partial sum of it, stays under MAX_MAGNITUDE in the box. */
bool polytope_can_evaluate(const ClosedPolytope *polytope, const DenseForm *form);

/* The part of `wanted` that iterator `level` can take when the outer ones lie in `outer`. It may be empty. */
static inline Interval polytope_range(const ClosedPolytope *polytope, int level, const Interval *outer,
                                      Interval wanted) {
    Interval range = interval_meet(wanted, polytope->box[level]);
    for (int b = polytope->first_bound[level]; b < polytope->first_bound[level + 1]; b++) {
        const Form *bound = &polytope->bounds[b];
        const FormTerm *term = bound->terms, *own = term + bound->count - 1;
        int64_t most = bound->constant;
        for (; term < own; term++)
            most += term->factor * (term->factor > 0 ? outer[term->level].high : outer[term->level].low);
        if (own->factor > 0)
            range.low = int_max(range.low, -floor_quotient(most, own->factor));
        else
            range.high = int_min(range.high, floor_quotient(most, -own->factor));
    }
    return range;
}

/* A box around the points whose `fixed` outermost iterators are those in `at`. False if there are none. */
bool polytope_slice(const ClosedPolytope *polytope, const int64_t *at, int fixed, Interval *box);
