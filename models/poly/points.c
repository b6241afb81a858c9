/* Variables that no constraint links are counted apart. Within a group, one variable after another is summed out of a
 * polynomial: the rest of the space falls into chambers, in each of which one lower and one upper bound are the
 * tightest. That needs bounds without division, so where every variable has a coefficient other than 1 or -1, some
 * variable is first split by its residues. */
#include "models/poly/points.h"

#include "models/poly/polynomial.h"

#include <math.h>

typedef struct {
    int64_t budget;
    Modular total;
} Summation;

static bool sum_over(Summation *s, const Polytope *p, unsigned variables, const Polynomial *weight);

static long double extent(const Polytope *p, int x) { return (long double)p->box[x].high - p->box[x].low + 1; }

/* The period by which `y` must be split for the bounds of `x` to need no division by its coefficient. */
static int64_t period_for(const Polytope *p, int x, int y) {
    int64_t period = 1;
    for (size_t c = 0; c < p->cut_count; c++) {
        int64_t size = int_abs(p->cuts[c].coefficient[x]);
        int64_t needed = size > 1 ? size / int_gcd(size, p->cuts[c].coefficient[y]) : 1;
        if (__builtin_mul_overflow(period / int_gcd(period, needed), needed, &period))
            return UNBOUNDED;
    }
    return period;
}

typedef struct {
    long double cases; /* that it leads to, roughly */
    int variable;
    int64_t period; /* by which to split the variable; 1 to sum it out */
} Move;

static Move move_to_remove(const Polytope *p, int x) {
    int lower = 1, upper = 1;
    bool unit = true;
    for (size_t c = 0; c < p->cut_count; c++) {
        lower += p->cuts[c].coefficient[x] > 0;
        upper += p->cuts[c].coefficient[x] < 0;
        unit = unit && int_abs(p->cuts[c].coefficient[x]) <= 1;
    }
    Move move = {lower * upper, x, 1};
    for (int y = 0; !unit && y < p->depth; y++) {
        int64_t period = y == x ? 1 : period_for(p, x, y);
        if (period > 1)
            move = (Move){move.cases * 2 * fminl(period, extent(p, y)), y, period};
    }
    /* A split into more parts than there are values tries each value. */
    Move each_value = {extent(p, x), x, UNBOUNDED};
    return each_value.cases < move.cases || (!unit && move.period == 1) ? each_value : move;
}

/* Sums over the points at which x = residue + period * x', with x' taking the place of x. */
static bool sum_residue(Summation *s, const Polytope *p, unsigned variables, const Polynomial *weight, int x,
                        int64_t residue, int64_t period) {
    Arena arena = {0};
    Polytope box = *p;
    box.cut_count = 0;
    box.box[x].low = 0;
    box.box[x].high = (p->box[x].high - residue) / period;
    Affine value = {.constant = residue};
    value.coefficient[x] = box.box[x].high ? period : 0;
    Affine *cuts = ARENA_ARRAY(&arena, Affine, p->cut_count);
    bool ok = true;
    for (size_t c = 0; ok && c < p->cut_count; c++) {
        cuts[c] = p->cuts[c];
        cuts[c].coefficient[x] = 0;
        ok = affine_add(&cuts[c], p->cuts[c].coefficient[x], &value);
    }
    const Polytope *part = ok ? polytope_where(&arena, &box, cuts, p->cut_count) : NULL;
    if (part) {
        Polynomial moved = polynomial_substitute(&arena, weight, x, &value);
        ok = sum_over(s, part, box.box[x].high ? variables : variables & ~(1U << x), &moved);
    }
    arena_release(&arena);
    return ok && --s->budget > 0;
}

/* Sorts the constraints into the lower bounds of `x`, its upper bounds, and those without it. The box's own sides come
 * last, so that they lose ties and their chambers are most often plainly empty. */
static void collect_bounds(Arena *arena, const Polytope *p, int x, AffineList *lower, AffineList *upper,
                           AffineList *others) {
    for (size_t c = 0; c < p->cut_count; c++) {
        Affine rest = p->cuts[c], negated = {0};
        rest.coefficient[x] = 0;
        affine_add(&negated, -1, &rest);
        if (p->cuts[c].coefficient[x] > 0)
            VEC_PUSH(arena, *lower, negated);
        else if (p->cuts[c].coefficient[x] < 0)
            VEC_PUSH(arena, *upper, rest);
        else
            VEC_PUSH(arena, *others, rest);
    }
    VEC_PUSH(arena, *lower, (Affine){.constant = p->box[x].low});
    VEC_PUSH(arena, *upper, (Affine){.constant = p->box[x].high});
}

/* Adds the constraints under which sign * bounds[chosen] is the greatest, and the first such. */
static bool require_tightest(Arena *arena, AffineList *constraints, const AffineList *bounds, size_t chosen, int sign) {
    for (size_t b = 0; b < bounds->count; b++) {
        Affine lead = {.constant = b < chosen ? -1 : 0};
        if (b == chosen)
            continue;
        if (!affine_add(&lead, sign, &bounds->items[chosen]) || !affine_add(&lead, -sign, &bounds->items[b]))
            return false;
        VEC_PUSH(arena, *constraints, lead);
    }
    return true;
}

static bool sum_out(Summation *s, const Polytope *p, unsigned variables, const Polynomial *weight, int x) {
    Arena arena = {0};
    AffineList lower = {0}, upper = {0}, constraints = {0};
    collect_bounds(&arena, p, x, &lower, &upper, &constraints);
    Polytope box = *p;
    box.cut_count = 0;
    size_t common = constraints.count;
    bool ok = true;
    for (size_t pair = 0; ok && pair < lower.count * upper.count; pair++) {
        size_t l = pair / upper.count, u = pair % upper.count;
        Affine width = upper.items[u];
        constraints.count = common;
        ok = affine_add(&width, -1, &lower.items[l]) && require_tightest(&arena, &constraints, &lower, l, 1) &&
             require_tightest(&arena, &constraints, &upper, u, -1) && --s->budget > 0;
        VEC_PUSH(&arena, constraints, width);
        const Polytope *chamber = ok ? polytope_where(&arena, &box, constraints.items, constraints.count) : NULL;
        if (!chamber)
            continue;
        Polynomial summed = polynomial_sum(&arena, weight, x, &lower.items[l], &upper.items[u]);
        s->budget -= (int64_t)(summed.count + summed.count * summed.count / 64);
        ok = sum_over(s, chamber, variables & ~(1U << x), &summed);
    }
    arena_release(&arena);
    return ok;
}

/* Adds to the total the sum of `weight` over the `variables` of `p`, which are all that the cuts mention. */
static bool sum_over(Summation *s, const Polytope *p, unsigned variables, const Polynomial *weight) {
    if (!variables || !weight->count) {
        modular_accumulate(&s->total, weight);
        return true;
    }
    Move best = {.cases = INFINITY};
    for (int x = p->depth; x-- > 0;) {
        Move move = variables >> x & 1 ? move_to_remove(p, x) : best;
        best = move.cases < best.cases ? move : best;
    }
    int x = best.variable;
    if (best.period == 1)
        return sum_out(s, p, variables, weight, x);
    if (fminl(best.period, extent(p, x)) > s->budget)
        return false;
    for (int64_t step = 0; step < best.period && step <= p->box[x].high - p->box[x].low; step++)
        if (!sum_residue(s, p, variables, weight, x, p->box[x].low + step, best.period))
            return false;
    return true;
}

static unsigned variables_of(const Affine *cut) {
    unsigned variables = 0;
    for (int k = 0; k < MAX_LEVELS; k++)
        variables |= (unsigned)(cut->coefficient[k] != 0) << k;
    return variables;
}

/* The variables that constraints link to `x`, directly or not. */
static unsigned group_of(const Polytope *p, int x) {
    unsigned group = 1U << x, before = 0;
    while (group != before) {
        before = group;
        for (size_t c = 0; c < p->cut_count; c++)
            group |= variables_of(&p->cuts[c]) & group ? variables_of(&p->cuts[c]) : 0;
    }
    return group;
}

static bool count_group(const Polytope *p, unsigned group, int64_t *budget, long double *count) {
    long double volume = 1;
    for (int k = 0; k < p->depth; k++)
        volume *= group >> k & 1 ? extent(p, k) : 1;
    Arena arena = {0};
    AffineList cuts = {0};
    for (size_t c = 0; c < p->cut_count; c++)
        if (variables_of(&p->cuts[c]) & group)
            VEC_PUSH(&arena, cuts, p->cuts[c]);
    *count = volume;
    if (!cuts.count)
        return true;
    Polytope part = *p;
    part.cuts = cuts.items;
    part.cut_count = cuts.count;
    Summation s = {.budget = *budget};
    Polynomial one = polynomial_one(&arena);
    bool ok = volume < ldexpl(1, POLYNOMIAL_EXACT_BITS) && sum_over(&s, &part, group, &one);
    arena_release(&arena);
    *budget = s.budget;
    *count = modular_value(&s.total);
    return ok;
}

bool points_count(const Polytope *p, int64_t *budget, long double *count) {
    if (!polytope_is_bounded(p))
        return false;
    *count = 1;
    unsigned done = 0;
    for (int k = 0; *count > 0 && k < p->depth; k++) {
        if (done >> k & 1)
            continue;
        unsigned group = group_of(p, k);
        long double factor;
        if (!count_group(p, group, budget, &factor))
            return false;
        *count *= factor;
        done |= group;
    }
    return true;
}
