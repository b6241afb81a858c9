/* closure.h: closing a polytope under projection, so that each iterator's range follows from the outer ones alone, and
 * the fast queries on a closed one. They work in 64 bits, unchecked: closing has seen that nothing can overflow. */
#pragma once

#include "models/poly/polytope.h"

/* `dividend` is not negative. Most divisors here are powers of two, and a division costs as much as a whole query. */
static inline int64_t quotient(int64_t dividend, int64_t divisor) {
    return divisor & (divisor - 1) ? dividend / divisor : dividend >> __builtin_ctzll(divisor);
}

/* Rounds down. `divisor` is positive. */
static inline int64_t floor_quotient(int64_t dividend, int64_t divisor) {
    return divisor & (divisor - 1) ? int_floor_div(dividend, divisor) : dividend >> __builtin_ctzll(divisor);
}

/* How the inner iterators' ranges change as one iterator grows. */
typedef enum { TREND_NONE, TREND_GROW, TREND_SHRINK, TREND_MIXED } Trend;

/* An index of a closed polytope's cuts, which come in order of their innermost level. */
struct Closure {
    const SparseAffine *bounds;      /* the cuts again; none follows from the box */
    int first_bound[MAX_LEVELS + 1]; /* those from first_bound[k] up to first_bound[k + 1] end in iterator k */
    uint32_t dependents[MAX_LEVELS]; /* the inner levels whose bounds name this one */
    Trend trend[MAX_LEVELS];
    bool porous; /* some outer values within their ranges may have no point under them */
};

/* Sets `*closed` to the same points with a closure, or to NULL if there are plainly none. False if `p` is unbounded or
 * its numbers reach MAX_MAGNITUDE. */
bool polytope_close(Arena *arena, const Polytope *p, const Polytope **closed);

/* Whether the form, and every partial sum of it, stays under MAX_MAGNITUDE in the box. */
bool polytope_can_evaluate(const Polytope *polytope, const Affine *form);

/* The part of `wanted` that iterator `level` can take when the outer ones lie in `outer`. It may be empty. */
__attribute__((always_inline)) static inline Interval polytope_range(const Polytope *polytope, int level,
                                                                     const Interval *outer, Interval wanted) {
    Interval range = interval_meet(wanted, polytope->box[level]);
    const Closure *closure = polytope->closure;
    for (int b = closure->first_bound[level], end = closure->first_bound[level + 1]; b < end; b++) {
        const SparseAffine *bound = &closure->bounds[b];
        const SparseTerm *term = bound->terms, *own = term + bound->count - 1;
        int64_t most = bound->constant;
        for (; term < own; term++)
            most += term->coefficient * (term->coefficient > 0 ? outer[term->level].high : outer[term->level].low);
        if (own->coefficient > 0)
            range.low = int_max(range.low, -floor_quotient(most, own->coefficient));
        else
            range.high = int_min(range.high, floor_quotient(most, -own->coefficient));
    }
    return range;
}

/* A box around the points whose `fixed` outermost iterators are those in `at`. False if there are none. */
bool polytope_slice(const Polytope *polytope, const int64_t *at, int fixed, Interval *box);

typedef enum { NARROWED_NOTHING = 0, NARROWED_SOME = 1, NARROWED_TO_EMPTY = 2 } Narrowing;

/* Applies `sign * terms + constant >= 0`: no iterator can give up more than the slack that the best corner has. */
static inline unsigned box_narrow(const SparseAffine *form, int64_t sign, int64_t constant, Interval *box) {
    const SparseTerm *end = form->terms + form->count;
    int64_t slack = constant;
    for (const SparseTerm *term = form->terms; term < end; term++) {
        int64_t factor = sign * term->coefficient;
        slack += factor * (factor > 0 ? box[term->level].high : box[term->level].low);
    }
    if (slack < 0)
        return NARROWED_TO_EMPTY;
    unsigned narrowed = NARROWED_NOTHING;
    for (const SparseTerm *term = form->terms; term < end; term++) {
        Interval *side = &box[term->level];
        int64_t size = int_abs(term->coefficient);
        if (size * (side->high - side->low) <= slack)
            continue;
        int64_t room = slack < size ? 0 : quotient(slack, size);
        if (sign * term->coefficient > 0)
            side->low = side->high - room;
        else
            side->high = side->low + room;
        narrowed = NARROWED_SOME;
    }
    return narrowed;
}
