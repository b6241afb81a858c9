#include "models/poly/polytope.h"

#include <string.h>

/* Propagation need not reach a fixed point to be right, and on some thin sets it would creep. */
enum { PROPAGATION_ROUNDS = 6 };

static bool is_near(Int128 value) { return value > -POLYTOPE_FAR && value < POLYTOPE_FAR; }

bool form_add(Affine *sum, int64_t factor, const Affine *term) {
    Int128 constant = sum->constant + (Int128)factor * term->constant;
    bool fits = is_near(constant);
    sum->constant = fits ? (int64_t)constant : 0;
    for (int k = 0; k < STREAM_MAX_DEPTH; k++) {
        if (!term->coefficient[k])
            continue;
        Int128 coefficient = sum->coefficient[k] + (Int128)factor * term->coefficient[k];
        fits = fits && is_near(coefficient);
        sum->coefficient[k] = fits ? (int64_t)coefficient : 0;
    }
    return fits;
}

Affine form_complement(const Affine *constraint) {
    Affine result = {.constant = -constraint->constant - 1};
    for (int k = 0; k < STREAM_MAX_DEPTH; k++)
        result.coefficient[k] = -constraint->coefficient[k];
    return result;
}

/* The greatest value of sign * form. */
static Int128 extreme(const Polytope *p, const Affine *form, int sign) {
    const Int128 saturated = (Int128)1 << 126;
    Int128 sum = (Int128)sign * form->constant;
    for (int k = 0; k < p->depth; k++) {
        int64_t coefficient = sign * form->coefficient[k];
        sum += (Int128)coefficient * (coefficient > 0 ? p->high[k] : p->low[k]);
        if (sum > saturated || sum < -saturated)
            return saturated;
    }
    return sum;
}

Int128 polytope_greatest(const Polytope *p, const Affine *form) { return extreme(p, form, 1); }
Int128 polytope_least(const Polytope *p, const Affine *form) { return -extreme(p, form, -1); }

const Polytope *polytope_extend(Arena *arena, const Polytope *p, int64_t low, int64_t high) {
    Polytope *result = arena_copy(arena, p, sizeof *p);
    result->low[p->depth] = low;
    result->high[p->depth] = high;
    result->depth++;
    return result;
}

/* Folds in the variables that have one value, and divides by the common factor, which rounds the constant down. */
static void tighten(const Polytope *p, Affine *cut) {
    int64_t factor = 0;
    for (int k = 0; k < p->depth; k++) {
        if (!cut->coefficient[k])
            continue;
        Int128 folded = cut->constant + (Int128)cut->coefficient[k] * p->low[k];
        if (p->low[k] == p->high[k] && is_near(folded)) {
            cut->constant = (int64_t)folded;
            cut->coefficient[k] = 0;
        } else if (factor != 1) {
            factor = int_gcd(factor, cut->coefficient[k]);
        }
    }
    if (factor <= 1)
        return;
    for (int k = 0; k < p->depth; k++)
        cut->coefficient[k] /= factor;
    cut->constant = int_floor_div(cut->constant, factor);
}

/* Shrinks the box to what `cut` allows. False if that is nothing. */
static bool propagate(Polytope *p, const Affine *cut, bool *changed) {
    Int128 slack = polytope_greatest(p, cut);
    if (slack < 0)
        return false;
    for (int k = 0; k < p->depth; k++) {
        int64_t size = int_abs(cut->coefficient[k]);
        if (size == 0 || slack >= size * ((Int128)p->high[k] - p->low[k]))
            continue;
        Int128 room = size == 1 ? slack : slack / size;
        if (cut->coefficient[k] > 0)
            p->low[k] = (int64_t)(p->high[k] - room);
        else
            p->high[k] = (int64_t)(p->low[k] + room);
        *changed = true;
    }
    return true;
}

static bool is_parallel(const Affine *a, const Affine *b, int sign, int depth) {
    for (int k = 0; k < depth; k++)
        if (a->coefficient[k] != sign * b->coefficient[k])
            return false;
    return true;
}

/* Keeps those of the `count` cuts that matter. False if two of them contradict each other. */
static bool keep_needed_cuts(Polytope *p, Affine *cuts, size_t count) {
    p->cuts = cuts;
    p->cut_count = 0;
    for (size_t c = 0; c < count; c++) {
        bool needed = polytope_least(p, &cuts[c]) < 0;
        for (size_t kept = 0; needed && kept < p->cut_count; kept++) {
            if (is_parallel(&cuts[c], &cuts[kept], 1, p->depth)) {
                cuts[kept].constant = int_min(cuts[kept].constant, cuts[c].constant);
                needed = false;
            } else if (is_parallel(&cuts[c], &cuts[kept], -1, p->depth) && cuts[c].constant + cuts[kept].constant < 0) {
                return false;
            }
        }
        if (needed)
            cuts[p->cut_count++] = cuts[c];
    }
    return true;
}

const Polytope *polytope_where(Arena *arena, const Polytope *p, const Affine *constraints, size_t count) {
    bool all_hold = true;
    for (size_t c = 0; c < count; c++) {
        if (polytope_greatest(p, &constraints[c]) < 0)
            return NULL;
        all_hold = all_hold && polytope_least(p, &constraints[c]) >= 0;
    }
    if (all_hold)
        return p;

    size_t total = p->cut_count + count;
    Affine *cuts = ARENA_ARRAY(arena, Affine, total);
    if (p->cut_count)
        memcpy(cuts, p->cuts, p->cut_count * sizeof *cuts);
    memcpy(cuts + p->cut_count, constraints, count * sizeof *cuts);
    Polytope result = *p;
    bool changed = true;
    for (int round = 0; changed && round < PROPAGATION_ROUNDS; round++) {
        changed = false;
        for (size_t c = total; c-- > 0;) {
            tighten(&result, &cuts[c]);
            if (!propagate(&result, &cuts[c], &changed))
                return NULL;
        }
    }
    return keep_needed_cuts(&result, cuts, total) ? arena_copy(arena, &result, sizeof result) : NULL;
}

Domain polytope_domain(Arena *arena, const Polytope *p) {
    size_t count = 2 * (size_t)p->depth + p->cut_count;
    Affine *constraints = ARENA_ARRAY(arena, Affine, count), *next = constraints;
    for (int k = 0; k < p->depth; k++) {
        next->coefficient[k] = 1;
        next++->constant = -p->low[k];
        next->coefficient[k] = -1;
        next++->constant = p->high[k];
    }
    for (size_t c = 0; c < p->cut_count; c++)
        *next++ = p->cuts[c];
    return (Domain){.depth = p->depth, .constraints = {constraints, count, count}};
}
