#include "models/poly/closure.h"

#include <math.h>
#include <string.h>

/* Elimination can square the constraints at each level. Those derived past this many are dropped, which leaves the
 * same points in looser ranges. */
enum { MAX_AT_ONE_LEVEL = 48 };

typedef struct {
    Arena arena;
    int depth;
    DenseForms ending_at[MAX_LEVELS];
    bool empty, porous;
} Elimination;

DenseForm dense_form_of(const Affine *affine, int depth, int shift) {
    DenseForm form = {.constant = affine->constant};
    memcpy(form.factor + shift, affine->coefficient, depth * sizeof form.factor[0]);
    return form;
}

/* Divides by the factors' common divisor, rounding the constant down, and keeps the tighter of two parallel ones. */
static void add_constraint(Elimination *e, DenseForm form, bool derived) {
    int64_t divisor = 0;
    int last = -1;
    for (int k = 0; k < e->depth; k++)
        if (form.factor[k]) {
            divisor = divisor == 1 ? 1 : int_gcd(form.factor[k], divisor);
            last = k;
        }
    if (last < 0) {
        e->empty |= form.constant < 0;
        return;
    }
    if (divisor > 1) {
        for (int k = 0; k <= last; k++)
            form.factor[k] /= divisor;
        form.constant = int_floor_div(form.constant, divisor);
    }
    VEC_EACH (known, e->ending_at[last]) {
        if (!memcmp(known->factor, form.factor, (last + 1) * sizeof form.factor[0])) {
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
            int64_t up = lower->factor[level], down = -upper->factor[level];
            if (up < 0 || down < 0)
                continue;
            DenseForm sum = {0};
            bool fits = combine(lower->constant, down, upper->constant, up, &sum.constant);
            for (int k = 0; k < level; k++)
                fits &= combine(lower->factor[k], down, upper->factor[k], up, &sum.factor[k]);
            e->porous |= !fits || (up > 1 && down > 1);
            if (fits)
                add_constraint(e, sum, true);
        }
    }
}

/* The greatest (sign 1) or least (sign -1) value over the box of the form's terms below `levels`, with its constant. */
static Int128 extreme(const DenseForm *form, const Interval *box, int levels, int sign) {
    Int128 sum = form->constant;
    for (int k = 0; k < levels; k++)
        sum += (Int128)form->factor[k] * (form->factor[k] * sign > 0 ? box[k].high : box[k].low);
    return sum;
}

static Interval box_side(const DenseForms *constraints, const Interval *box, int level) {
    Interval side = WHOLE_RANGE;
    VEC_EACH (form, *constraints) {
        Int128 most = extreme(form, box, level, 1);
        if (most <= -UNBOUNDED || most >= UNBOUNDED)
            continue;
        if (form->factor[level] > 0)
            side.low = int_max(side.low, -floor_quotient((int64_t)most, form->factor[level]));
        else
            side.high = int_min(side.high, floor_quotient((int64_t)most, -form->factor[level]));
    }
    return side;
}

bool polytope_can_evaluate(const ClosedPolytope *polytope, const DenseForm *form) {
    double size = fabs((double)form->constant);
    for (int k = 0; k < polytope->depth; k++)
        size += fabs((double)form->factor[k]) *
                (double)int_max(int_abs(polytope->box[k].low), int_abs(polytope->box[k].high));
    return size < (double)MAX_MAGNITUDE;
}

/* An iterator with one value is folded into the constant, so that it ties no others together. */
static Form sparse_bound(Arena *arena, const DenseForm *dense, int level, ClosedPolytope *polytope) {
    FormTerm terms[MAX_LEVELS];
    Form form = {.constant = dense->constant};
    for (int k = 0; k < level; k++) {
        if (polytope->box[k].low == polytope->box[k].high) {
            form.constant += dense->factor[k] * polytope->box[k].low;
        } else if (dense->factor[k]) {
            terms[form.count++] = (FormTerm){dense->factor[k], k};
            polytope->dependents[k] |= 1U << level;
            polytope->trend[k] |= dense->factor[k] > 0 ? TREND_GROW : TREND_SHRINK;
        }
    }
    terms[form.count++] = (FormTerm){dense->factor[level], level};
    form.terms = arena_copy(arena, terms, form.count * sizeof terms[0]);
    return form;
}

static Closure collect(Arena *arena, const Elimination *e, ClosedPolytope *polytope) {
    *polytope = (ClosedPolytope){.depth = e->depth, .porous = e->porous};
    VEC(Form) bounds = {0};
    for (int k = 0; k < e->depth; k++) {
        Interval side = polytope->box[k] = box_side(&e->ending_at[k], polytope->box, k);
        if (side.low > side.high)
            return CLOSURE_EMPTY;
        if (side.low <= -MAX_MAGNITUDE || side.high >= MAX_MAGNITUDE)
            return CLOSURE_TOO_LARGE;
        VEC_EACH (form, e->ending_at[k]) {
            if (extreme(form, polytope->box, k + 1, -1) >= 0)
                continue;
            if (!polytope_can_evaluate(polytope, form))
                return CLOSURE_TOO_LARGE;
            Form bound = sparse_bound(arena, form, k, polytope);
            VEC_PUSH(arena, bounds, bound);
        }
        polytope->first_bound[k + 1] = (int)bounds.count;
    }
    polytope->bounds = bounds.items;
    return CLOSURE_DONE;
}

Closure polytope_close(Arena *arena, const DenseForms *constraints, int depth, ClosedPolytope *polytope) {
    Elimination e = {.depth = depth};
    VEC_EACH (form, *constraints) {
        add_constraint(&e, *form, false);
    }
    for (int level = depth - 1; level >= 0; level--)
        eliminate(&e, level);
    Closure closure = e.empty ? CLOSURE_EMPTY : collect(arena, &e, polytope);
    arena_release(&e.arena);
    return closure;
}

bool polytope_slice(const ClosedPolytope *polytope, const int64_t *at, int fixed, Interval *box) {
    for (int k = 0; k < polytope->depth; k++) {
        box[k] = polytope_range(polytope, k, box, k < fixed ? (Interval){at[k], at[k]} : WHOLE_RANGE);
        if (box[k].low > box[k].high)
            return false;
    }
    return true;
}
