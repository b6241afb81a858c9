#include "models/expr/series.h"

/* Each phase r of a step that repeats every `period` iterations comes round floor((t + period - 1 - r) / period) times.
 */
static const Expr *sum_of_periodic(ExprPool *pool, const Expr *step, const Expr *t) {
    enum { LONGEST_STEP_PERIOD = 16 };
    for (int64_t period = 2; period <= LONGEST_STEP_PERIOD && expr_has(step, EXPR_FLOOR_DIV); period++) {
        if (expr_substitute(pool, step, t, expr_offset(pool, t, period)) != step)
            continue;
        const Expr *sum = expr_constant(pool, 0);
        for (int64_t phase = 0; phase < period; phase++) {
            const Expr *times =
                expr_floor_div(pool, expr_offset(pool, t, period - 1 - phase), expr_constant(pool, period));
            sum =
                expr_add(pool, sum, expr_mul(pool, times, expr_substitute(pool, step, t, expr_constant(pool, phase))));
        }
        return sum;
    }
    return NULL;
}

/* In how many of the iterations before t a test of t against a bound holds; NULL for any other test. */
static const Expr *times_holding(ExprPool *pool, const Expr *test, const Expr *t) {
    const Expr *line[2];
    if (test->kind == EXPR_BRANCH || expr_polynomial_in(pool, test->args[0], t, line, 1) != 1 ||
        (line[1] != expr_constant(pool, 1) && !expr_is(line[1], -1)))
        return NULL;
    const Expr *root = expr_scale(pool, line[0], -line[1]->value);
    if (test->kind == EXPR_ZERO)
        return expr_and(pool, expr_at_least(pool, root, expr_constant(pool, 0)), expr_less(pool, root, t));
    bool rises = line[1] == expr_constant(pool, 1);
    const Expr *before = expr_min(pool, t, expr_max(pool, expr_constant(pool, 0), expr_offset(pool, root, !rises)));
    return rises ? expr_sub(pool, t, before) : before;
}

/* A step of one size where a test of t holds, and of another elsewhere. */
static const Expr *sum_of_two_sizes(ExprPool *pool, const Expr *step, const Expr *t) {
    const Expr *atom = expr_find_factor(step, EXPR_KIND_BIT(EXPR_SELECT) | EXPR_KIND_BIT(EXPR_IF), t);
    const Expr *condition = atom && atom->kind == EXPR_SELECT ? atom->args[0] : atom;
    const Expr *times = condition ? times_holding(pool, condition->args[0], t) : NULL;
    if (!times)
        return NULL;
    const Expr *yes = expr_substitute(pool, step, condition->args[0], expr_constant(pool, 1));
    const Expr *no = expr_substitute(pool, step, condition->args[0], expr_constant(pool, 0));
    if (expr_mentions(yes, t) || expr_mentions(no, t))
        return NULL;
    return expr_add(pool, expr_mul(pool, no, t), expr_mul(pool, expr_sub(pool, yes, no), times));
}

/* A polynomial in t plus a multiple of c^t. */
static const Expr *sum_of_powers(ExprPool *pool, const Expr *step, const Expr *t) {
    const Expr *power = expr_find_factor(step, EXPR_KIND_BIT(EXPR_POWER), t), *line[2];
    if (!power)
        return expr_sum_over(pool, step, t, t);
    if (power->args[0] != t || expr_polynomial_in(pool, step, power, line, 1) != 1 || expr_mentions(line[1], t))
        return NULL;
    const Expr *rest = expr_sum_over(pool, line[0], t, t);
    const Expr *series = expr_exact_div(pool, expr_offset(pool, power, -1), power->value - 1);
    return rest ? expr_add(pool, rest, expr_mul(pool, line[1], series)) : NULL;
}

static void find_decay(const Expr *quotient, void *context) {
    const Expr **counter = context;
    if (*counter && expr_find_factor(quotient->args[1], EXPR_KIND_BIT(EXPR_POWER), *counter))
        *counter = NULL;
}

/* A step made from a size that halves, as in the levels of a pyramid. There are few such levels, so they are listed. */
static const Expr *sum_of_levels(ExprPool *pool, const Expr *step, const Expr *t) {
    enum { MOST_LEVELS = 32 };
    const Expr *unless_found = t, *sum = expr_constant(pool, 0);
    expr_each(step, EXPR_FLOOR_DIV, find_decay, &unless_found);
    if (unless_found || expr_has(step, EXPR_DATA))
        return NULL;
    for (int64_t level = 0; level < MOST_LEVELS; level++) {
        const Expr *at = expr_constant(pool, level);
        sum = expr_add(
            pool, sum,
            expr_select(pool, expr_less(pool, at, t), expr_substitute(pool, step, t, at), expr_constant(pool, 0)));
    }
    return sum;
}

const Expr *series_sum(ExprPool *pool, const Expr *step, const Expr *t) {
    const Expr *sum = sum_of_powers(pool, step, t);
    sum = sum ? sum : sum_of_periodic(pool, step, t);
    sum = sum ? sum : sum_of_levels(pool, step, t);
    return sum ? sum : sum_of_two_sizes(pool, step, t);
}
