#include "models/poly/closure.h"

#include <math.h>

/* Elimination can square the constraints at each level. Those derived past this many are dropped, which leaves the
 * same points in looser ranges. */
enum { MAX_AT_ONE_LEVEL = 48 };

typedef struct {
    Arena arena;
    int depth;
    AffineList ending_at[MAX_LEVELS];
    bool empty, porous;
} Elimination;

/* Keeps the tighter of two parallel constraints. */
static void add_constraint(Elimination *e, Affine form, bool derived) {
    int last = affine_reduce(&form, e->depth);
    if (last < 0) {
        e->empty |= form.constant < 0;
        return;
    }
    VEC_EACH (known, e->ending_at[last]) {
        if (affine_is_parallel(known, &form, 1, last + 1)) {
            known->constant = int_min(known->constant, form.constant);
            return;
        }
    }
    if (derived && e->ending_at[last].count >= MAX_AT_ONE_LEVEL)
        e->porous = true;
    else
        VEC_PUSH(&e->arena, e->ending_at[last], form);
}

static bool combine(int64_t a, int64_t a_times, int64_t b, int64_t b_times, int64_t *sum) {
    Int128 wide = (Int128)a * a_times + (Int128)b * b_times;
    *sum = (int64_t)wide;
    return wide > -MAX_MAGNITUDE && wide < MAX_MAGNITUDE;
}

/* Fourier-Motzkin: each lower bound must not pass each upper one. On integers this is exact if one of the two has a
 * unit factor (Pugh, "The Omega test", 1991). */
static void eliminate(Elimination *e, int level) {
    VEC_EACH (lower, e->ending_at[level]) {
        VEC_EACH (upper, e->ending_at[level]) {
            int64_t up = lower->coefficient[level], down = -upper->coefficient[level];
            if (up < 0 || down < 0)
                continue;
            Affine sum = {0};
            bool fits = combine(lower->constant, down, upper->constant, up, &sum.constant);
            for (int k = 0; k < level; k++)
                fits &= combine(lower->coefficient[k], down, upper->coefficient[k], up, &sum.coefficient[k]);
            e->porous |= !fits || (up > 1 && down > 1);
            if (fits)
                add_constraint(e, sum, true);
        }
    }
}

/* The range of the next iterator inside `outer`. */
static Interval box_side(const AffineList *constraints, const Polytope *outer) {
    int level = outer->depth;
    Interval side = WHOLE_RANGE;
    VEC_EACH (form, *constraints) {
        Int128 most = polytope_greatest(outer, form);
        if (most <= -UNBOUNDED || most >= UNBOUNDED)
            continue;
        if (form->coefficient[level] > 0)
            side.low = int_max(side.low, -floor_quotient((int64_t)most, form->coefficient[level]));
        else
            side.high = int_min(side.high, floor_quotient((int64_t)most, -form->coefficient[level]));
    }
    return side;
}

bool polytope_can_evaluate(const Polytope *polytope, const Affine *form) {
    double size = fabs((double)form->constant);
    for (int k = 0; k < polytope->depth; k++)
        size += fabs((double)form->coefficient[k]) *
                (double)int_max(int_abs(polytope->box[k].low), int_abs(polytope->box[k].high));
    return size < (double)MAX_MAGNITUDE;
}

static void index_cuts(Arena *arena, Polytope *p, Closure *closure) {
    SparseAffine *bounds = ARENA_ARRAY(arena, SparseAffine, p->cut_count);
    for (int level = 0; level < p->depth; level++) {
        for (int b = closure->first_bound[level]; b < closure->first_bound[level + 1]; b++) {
            bounds[b] = affine_sparse(arena, &p->cuts[b], level + 1);
            for (const SparseTerm *term = bounds[b].terms; term->level < level; term++) {
                closure->dependents[term->level] |= 1U << level;
                closure->trend[term->level] |= term->coefficient > 0 ? TREND_GROW : TREND_SHRINK;
            }
        }
    }
    closure->bounds = bounds;
    p->closure = arena_copy(arena, closure, sizeof *closure);
}

/* Builds the polytope level by level. An outer iterator with one value is folded, so that it ties no others together.
 */
static bool collect(Arena *arena, const Elimination *e, const Polytope **closed) {
    Polytope p = {0};
    Closure closure = {.porous = e->porous};
    AffineList cuts = {0};
    for (int k = 0; k < e->depth; k++) {
        Interval side = p.box[k] = box_side(&e->ending_at[k], &p);
        if (side.low > side.high)
            return true;
        if (side.low <= -MAX_MAGNITUDE || side.high >= MAX_MAGNITUDE)
            return false;
        p.depth++;
        VEC_EACH (form, e->ending_at[k]) {
            if (polytope_least(&p, form) >= 0)
                continue;
            if (!polytope_can_evaluate(&p, form))
                return false;
            polytope_fold(&p, k, form);
            VEC_PUSH(arena, cuts, *form);
        }
        closure.first_bound[k + 1] = (int)cuts.count;
    }
    p.cuts = cuts.items;
    p.cut_count = cuts.count;
    index_cuts(arena, &p, &closure);
    *closed = arena_copy(arena, &p, sizeof p);
    return true;
}

bool polytope_close(Arena *arena, const Polytope *p, const Polytope **closed) {
    Elimination e = {.depth = p->depth};
    for (int level = 0; level < p->depth; level++)
        polytope_sides(&e.arena, p, level, &e.ending_at[level]);
    for (size_t c = 0; c < p->cut_count; c++)
        add_constraint(&e, p->cuts[c], false);
    for (int level = p->depth - 1; level >= 0; level--)
        eliminate(&e, level);
    *closed = NULL;
    bool fits = e.empty || collect(arena, &e, closed);
    arena_release(&e.arena);
    return fits;
}

bool polytope_slice(const Polytope *polytope, const int64_t *at, int fixed, Interval *box) {
    for (int k = 0; k < polytope->depth; k++) {
        box[k] = polytope_range(polytope, k, box, k < fixed ? (Interval){at[k], at[k]} : WHOLE_RANGE);
        if (box[k].low > box[k].high)
            return false;
    }
    return true;
}
