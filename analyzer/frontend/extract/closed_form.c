#include "analyzer/frontend/extract/closed_form.h"

#include "models/expr/series.h"

static bool is_steady(const Solver *s, Recurrence rule, const Expr *e) {
    return !expr_mentions(e, rule.x) && !expr_mentions(e, s->t);
}

const Expr *at_first(const Solver *s, const Expr *first, const Expr *later) {
    if (expr_substitute(s->pool, later, s->t, s->ex->zero) == first)
        return later;
    return expr_select(s->pool, expr_at_least(s->pool, s->t, s->ex->one), later, first);
}

/* What `next` adds to x on every one of its branches; NULL if some branch does anything else to it. */
static const Expr *step_in(const Solver *s, const Expr *next, const Expr *x, int splits_left) {
    const Expr *step = expr_sub(s->pool, next, x), *atom = expr_find_factor(step, EXPR_KIND_BIT(EXPR_SELECT), x);
    if (!expr_mentions(step, x))
        return step;
    if (!atom || !splits_left || expr_mentions(atom->args[0], x))
        return NULL;
    const Expr *yes = step_in(s, expr_substitute(s->pool, next, atom, atom->args[1]), x, splits_left - 1);
    const Expr *no = yes ? step_in(s, expr_substitute(s->pool, next, atom, atom->args[2]), x, splits_left - 1) : NULL;
    return no ? expr_select(s->pool, atom->args[0], yes, no) : NULL;
}

/* x = x + step(t) */
static const Expr *solve_sum(const Solver *s, Recurrence rule) {
    enum { MAX_SPLITS = 6 };
    const Expr *step = step_in(s, rule.next, rule.x, MAX_SPLITS);
    const Expr *sum = step ? series_sum(s->pool, step, s->t) : NULL;
    return sum ? expr_add(s->pool, rule.first, sum) : NULL;
}

/* x = c * x + d, which covers a value that only lags behind (c = 0), and doubling. */
static const Expr *solve_linear(const Solver *s, Recurrence rule) {
    const Expr *line[2];
    if (expr_polynomial_in(s->pool, rule.next, rule.x, line, 1) < 0 || line[1]->kind != EXPR_CONSTANT)
        return NULL;
    int64_t factor = line[1]->value;
    if (factor == 0)
        return at_first(s, rule.first, expr_substitute(s->pool, line[0], s->t, expr_offset(s->pool, s->t, -1)));

    enum { LARGEST_FACTOR = 1024 }; /* a larger factor is taken for a random number generator */
    if (factor < 2 || factor > LARGEST_FACTOR || expr_mentions(line[0], s->t) || depends_on_data(line[0]))
        return NULL;
    const Expr *power = expr_power(s->pool, factor, s->t);
    const Expr *series = expr_exact_div(s->pool, expr_offset(s->pool, power, -1), factor - 1);
    return expr_add(s->pool, expr_mul(s->pool, rule.first, power), expr_mul(s->pool, line[0], series));
}

/* x = x / c, x = (x + c - 1) / c and x = (x + d) % m. */
static const Expr *solve_division(const Solver *s, Recurrence rule) {
    const Expr *atom =
        expr_find_factor(rule.next, EXPR_KIND_BIT(EXPR_FLOOR_DIV) | EXPR_KIND_BIT(EXPR_TRUNC_DIV), rule.x);
    const Expr *added = atom ? expr_sub(s->pool, atom->args[0], rule.x) : NULL;
    if (!added || !is_steady(s, rule, added) || !is_steady(s, rule, atom->args[1]))
        return NULL;
    const Expr *divisor = atom->args[1];
    bool floors = atom->kind == EXPR_FLOOR_DIV || facts_show_nonnegative(s->ex, rule.first);
    if (rule.next == atom && divisor->kind == EXPR_CONSTANT) {
        const Expr *power = expr_power(s->pool, divisor->value, s->t);
        if (added == s->ex->zero)
            return (floors ? expr_floor_div : expr_trunc_div)(s->pool, rule.first, power);
        return floors && expr_is(added, divisor->value - 1) ? expr_ceil_div(s->pool, rule.first, power) : NULL;
    }
    bool steps_up =
        atom->kind == EXPR_FLOOR_DIV || added->nonnegative || expr_is(expr_sub(s->pool, added, divisor), -1);
    if (!floors || !steps_up || rule.next != expr_sub(s->pool, atom->args[0], expr_mul(s->pool, divisor, atom)))
        return NULL;
    return at_first(s, rule.first,
                    expr_floor_mod(s->pool, expr_add(s->pool, rule.first, expr_mul(s->pool, added, s->t)), divisor));
}

/* x = (x + d) & mask, for a mask that is one less than a power of two. */
static const Expr *solve_mask(const Solver *s, Recurrence rule) {
    if (rule.next->kind != EXPR_BIT_AND)
        return NULL;
    bool moving_first = expr_mentions(rule.next->args[0], rule.x);
    const Expr *mask = rule.next->args[moving_first],
               *added = expr_sub(s->pool, rule.next->args[!moving_first], rule.x);
    if (!is_steady(s, rule, mask) || !is_steady(s, rule, added))
        return NULL;
    const Expr *length = expr_offset(s->pool, mask, 1);
    emit_assumption(s->ex, ASSUMPTION_MODELLED,
                    expr_not(s->pool, expr_equal(s->pool, expr_bit_and(s->pool, mask, length), s->ex->zero)),
                    "an index here wraps by a mask that is not one less than a power of two");
    return at_first(s, rule.first,
                    expr_floor_mod(s->pool, expr_add(s->pool, rule.first, expr_mul(s->pool, added, s->t)), length));
}

/* The x at which `resets` first holds as x moves by `step`; NULL if it is not a single test of x against a bound. */
static const Expr *turning_point(const Solver *s, Recurrence rule, const Expr *resets, int64_t step) {
    const Expr *test = resets->args[0], *line[2];
    if (resets->args[1]->kind == EXPR_IF || resets->args[2]->kind == EXPR_IF || test->kind == EXPR_BRANCH ||
        expr_polynomial_in(s->pool, test->args[0], rule.x, line, 1) != 1 || !is_steady(s, rule, line[0]) ||
        (line[1] != s->ex->one && !expr_is(line[1], -1)))
        return NULL;
    bool holds = resets->args[1] == s->ex->one;
    const Expr *root = expr_scale(s->pool, line[0], -line[1]->value);
    if (test->kind == EXPR_ZERO)
        return holds ? root : NULL;
    if ((line[1]->value * step > 0) != holds)
        return NULL;
    return holds ? root : expr_offset(s->pool, root, -line[1]->value);
}

/* A ring that x goes round: it is at start + unit * (position mod places), and the position grows by `stride`. */
typedef struct {
    const Expr *resets; /* the condition on x under which it goes back */
    const Expr *start, *unit, *places, *stride;
} Ring;

/* if (++x == m) x = 0, or if ((x += c) >= m) x -= m, where `ring->resets` is the test. */
static bool measure_ring(const Solver *s, Recurrence rule, Ring *ring) {
    const Expr *step = expr_sub(s->pool, expr_assuming(s->pool, rule.next, expr_not(s->pool, ring->resets)), rule.x);
    if (step->kind != EXPR_CONSTANT || !step->value || ring->resets->kind != EXPR_IF)
        return false;
    const Expr *turn = turning_point(s, rule, ring->resets, step->value),
               *reset = expr_assuming(s->pool, rule.next, ring->resets);
    if (!turn || depends_on_data(turn))
        return false;
    ring->start = expr_substitute(s->pool, reset, rule.x, turn);
    bool subtracts = expr_mentions(reset, rule.x);
    if (!is_steady(s, rule, subtracts ? expr_sub(s->pool, reset, rule.x) : reset))
        return false;
    ring->unit =
        subtracts && ring->resets->args[0]->kind != EXPR_ZERO ? expr_constant(s->pool, step->value > 0 ? 1 : -1) : step;
    ring->stride = expr_quotient(s->pool, step, ring->unit);
    const Expr *length = resolve_distances(s->ex, expr_sub(s->pool, expr_add(s->pool, turn, step), ring->start));
    ring->places = expr_quotient(s->pool, length, ring->unit);
    return ring->places;
}

/* A value that steps only when the ring comes round, as the row does in `if (++column == m) column = 0, row++`. */
static void count_laps(const Solver *s, Recurrence rule, const Ring *ring, const Expr *laps) {
    VEC_EACH (other, *s->all) {
        if (!is_open(other) || other->variable == rule.x)
            continue;
        const Expr *lap = expr_sub(s->pool, expr_assuming(s->pool, other->next.expr, ring->resets), other->variable);
        const Expr *usual = expr_sub(s->pool, expr_assuming(s->pool, other->next.expr, expr_not(s->pool, ring->resets)),
                                     other->variable);
        if (is_fixed(lap) && is_fixed(usual))
            other->closed = expr_add(s->pool, expr_add(s->pool, other->first.expr, expr_mul(s->pool, usual, s->t)),
                                     expr_mul(s->pool, expr_sub(s->pool, lap, usual), laps));
    }
}

static const Expr *solve_ring(const Solver *s, Recurrence rule) {
    const Expr *atom = expr_find_factor(rule.next, EXPR_KIND_BIT(EXPR_SELECT), rule.x);
    for (int side = 0; atom && side < 2; side++) {
        Ring ring = {.resets = side ? atom->args[0] : expr_not(s->pool, atom->args[0])};
        const Expr *ahead = measure_ring(s, rule, &ring)
                                ? expr_quotient(s->pool, expr_sub(s->pool, rule.first, ring.start), ring.unit)
                                : NULL;
        if (!ahead)
            continue;
        const Expr *fits =
            expr_and(s->pool, expr_less(s->pool, ahead, ring.places), expr_at_least(s->pool, ring.places, ring.stride));
        emit_assumption(s->ex, ASSUMPTION_MODELLED,
                        expr_not(s->pool, expr_and(s->pool, fits, expr_at_least(s->pool, ahead, s->ex->zero))),
                        "an index that wraps round in this loop starts outside its range");
        const Expr *position = expr_add(s->pool, ahead, expr_mul(s->pool, ring.stride, s->t));
        count_laps(s, rule, &ring, expr_floor_div(s->pool, position, ring.places));
        return expr_add(s->pool, ring.start,
                        expr_mul(s->pool, ring.unit, expr_floor_mod(s->pool, position, ring.places)));
    }
    return NULL;
}

/* x = max(x, g(t)) for a g that never falls, as when an inner loop takes x up to the end of each segment. */
static const Expr *solve_catching_up(const Solver *s, Recurrence rule) {
    const Expr *atom = expr_find_factor(rule.next, EXPR_KIND_BIT(EXPR_MAX), rule.x);
    for (int side = 0; atom && side < 2; side++) {
        const Expr *goal = expr_substitute(s->pool, rule.next, atom, atom->args[side]);
        const Expr *before = expr_substitute(s->pool, goal, s->t, expr_offset(s->pool, s->t, -1));
        bool rises =
            expr_sub(s->pool, expr_substitute(s->pool, goal, s->t, expr_offset(s->pool, s->t, 1)), goal)->nonnegative;
        if (expr_sub(s->pool, rule.next, atom) == expr_sub(s->pool, rule.x, atom->args[!side]) &&
            !expr_mentions(goal, rule.x) && rises && !expr_has(goal, EXPR_BASE))
            return at_first(s, rule.first, expr_max(s->pool, rule.first, before));
    }
    return NULL;
}

const Expr *solve_recurrence(const Solver *s, Recurrence rule) {
    static const Expr *(*const methods[])(const Solver *, Recurrence) = {solve_sum,  solve_linear, solve_division,
                                                                         solve_mask, solve_ring,   solve_catching_up};
    for (size_t k = 0; k < COUNT_OF(methods); k++) {
        const Expr *closed = methods[k](s, rule);
        if (closed && closed->kind != EXPR_UNKNOWN)
            return closed;
    }
    return NULL;
}
