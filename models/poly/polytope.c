#include "models/poly/polytope.h"

#include <string.h>

/* Propagation need not reach a fixed point to be right, and on some thin sets it would creep. */
enum { PROPAGATION_ROUNDS = 6 };

/* The greatest value of sign * form. */
static Int128 extreme(const Polytope *p, const Affine *form, int sign) {
    const Int128 saturated = (Int128)1 << 126;
    Int128 sum = (Int128)sign * form->constant;
    for (int k = 0; k < p->depth; k++) {
        int64_t coefficient = sign * form->coefficient[k];
        sum += (Int128)coefficient * (coefficient > 0 ? p->box[k].high : p->box[k].low);
        if (sum > saturated || sum < -saturated)
            return saturated;
    }
    return sum;
}

Int128 polytope_greatest(const Polytope *p, const Affine *form) { return extreme(p, form, 1); }
Int128 polytope_least(const Polytope *p, const Affine *form) { return -extreme(p, form, -1); }

static Polytope *open_copy(Arena *arena, const Polytope *p) {
    Polytope *result = arena_copy(arena, p, sizeof *p);
    result->closure = NULL;
    return result;
}

const Polytope *polytope_copy(Arena *arena, const Polytope *p) {
    Polytope *result = open_copy(arena, p);
    result->cuts = p->cut_count ? arena_copy(arena, p->cuts, p->cut_count * sizeof *p->cuts) : NULL;
    return result;
}

const Polytope *polytope_extend(Arena *arena, const Polytope *p, Interval range) {
    Polytope *result = open_copy(arena, p);
    result->box[result->depth++] = range;
    return result;
}

const Polytope *polytope_enclose(Arena *arena, const Polytope *p, Interval range) {
    Affine *cuts = ARENA_ARRAY(arena, Affine, p->cut_count);
    for (size_t c = 0; c < p->cut_count; c++)
        cuts[c] = affine_shift(&p->cuts[c]);
    Polytope result = {p->depth + 1, {range}, p->cut_count, cuts, NULL};
    memcpy(result.box + 1, p->box, p->depth * sizeof p->box[0]);
    return arena_copy(arena, &result, sizeof result);
}

const Polytope *polytope_skew(Arena *arena, const Polytope *p, int level, const Affine *start) {
    AffineList cuts = {0};
    polytope_sides(arena, p, level, &cuts);
    for (size_t c = 0; c < p->cut_count; c++)
        VEC_PUSH(arena, cuts, p->cuts[c]);
    VEC_EACH (cut, cuts)
        affine_add(cut, cut->coefficient[level], start);
    Polytope *result = open_copy(arena, p);
    result->box[level] = WHOLE_RANGE;
    result->cuts = cuts.items;
    result->cut_count = cuts.count;
    return result;
}

void polytope_sides(Arena *arena, const Polytope *p, int level, AffineList *constraints) {
    for (int sign = 1; sign >= -1; sign -= 2) {
        Affine side = {.constant = sign > 0 ? -p->box[level].low : p->box[level].high};
        side.coefficient[level] = sign;
        if (side.constant < UNBOUNDED)
            VEC_PUSH(arena, *constraints, side);
    }
}

bool polytope_is_bounded(const Polytope *p) {
    for (int k = 0; k < p->depth; k++)
        if (p->box[k].low <= -UNBOUNDED || p->box[k].high >= UNBOUNDED)
            return false;
    return true;
}

bool polytope_is_same(const Polytope *a, const Polytope *b) {
    return a->depth == b->depth && a->cut_count == b->cut_count &&
           !memcmp(a->box, b->box, a->depth * sizeof a->box[0]) &&
           (!a->cut_count || !memcmp(a->cuts, b->cuts, a->cut_count * sizeof a->cuts[0]));
}

void polytope_fold(const Polytope *p, int levels, Affine *form) {
    for (int k = 0; k < levels; k++) {
        if (!form->coefficient[k] || p->box[k].low != p->box[k].high)
            continue;
        Int128 folded = form->constant + (Int128)form->coefficient[k] * p->box[k].low;
        if (folded > -UNBOUNDED && folded < UNBOUNDED) {
            form->constant = (int64_t)folded;
            form->coefficient[k] = 0;
        }
    }
}

/* Shrinks the box to what `cut` allows. False if that is nothing. */
static bool propagate(Polytope *p, const Affine *cut, bool *changed) {
    Int128 slack = polytope_greatest(p, cut);
    if (slack < 0)
        return false;
    for (int k = 0; k < p->depth; k++) {
        int64_t size = int_abs(cut->coefficient[k]);
        if (size == 0 || slack >= size * ((Int128)p->box[k].high - p->box[k].low))
            continue;
        Int128 room = size == 1 ? slack : slack / size;
        if (cut->coefficient[k] > 0)
            p->box[k].low = (int64_t)(p->box[k].high - room);
        else
            p->box[k].high = (int64_t)(p->box[k].low + room);
        *changed = true;
    }
    return true;
}

/* Keeps those of the `count` cuts that matter. False if two of them contradict each other. */
static bool keep_needed_cuts(Polytope *p, Affine *cuts, size_t count) {
    p->closure = NULL;
    p->cuts = cuts;
    p->cut_count = 0;
    for (size_t c = 0; c < count; c++) {
        bool needed = polytope_least(p, &cuts[c]) < 0;
        for (size_t kept = 0; needed && kept < p->cut_count; kept++) {
            if (affine_is_parallel(&cuts[c], &cuts[kept], 1, p->depth)) {
                cuts[kept].constant = int_min(cuts[kept].constant, cuts[c].constant);
                needed = false;
            } else if (affine_is_parallel(&cuts[c], &cuts[kept], -1, p->depth) &&
                       cuts[c].constant + cuts[kept].constant < 0) {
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
            polytope_fold(&result, p->depth, &cuts[c]);
            affine_reduce(&cuts[c], p->depth);
            if (!propagate(&result, &cuts[c], &changed))
                return NULL;
        }
    }
    return keep_needed_cuts(&result, cuts, total) ? arena_copy(arena, &result, sizeof result) : NULL;
}
