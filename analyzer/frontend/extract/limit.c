#include "analyzer/frontend/extract/limit.h"

static const Expr *negated(const Counting *s, const Expr *e) { return expr_scale(s->pool, e, -1); }

static bool is_line_in(const Counting *s, const Expr *e, const Expr *x, const Expr *line[2]) {
    return expr_polynomial_in(s->pool, e, x, line, 1) == 1 && !expr_mentions(line[0], s->t) &&
           !expr_mentions(line[1], s->t);
}

/* An equivalent of e >= 0 without a quotient of t: floor(a/b) + r >= 0 is a + b*r >= 0. Truncation is the same as
 * flooring where the bound on the quotient is positive, as it is for a counter that halves. */
static const Expr *without_quotient(const Counting *s, const Expr *e) {
    const Expr *atom = expr_find_factor(e, EXPR_KIND_BIT(EXPR_FLOOR_DIV), s->t), *line[2];
    atom = atom ? atom : expr_find_factor(e, EXPR_KIND_BIT(EXPR_TRUNC_DIV), s->t);
    if (!atom || !atom->args[1]->nonnegative || expr_polynomial_in(s->pool, e, atom, line, 1) != 1 ||
        line[1]->kind != EXPR_CONSTANT)
        return NULL;
    int64_t factor = line[1]->value;
    if (factor != 1 && factor != -1 && expr_mentions(line[0], s->t))
        return NULL;
    const Expr *rest = expr_floor_div(s->pool, line[0], expr_constant(s->pool, factor > 0 ? factor : -factor));
    const Expr *least = factor > 0 ? negated(s, rest) : expr_offset(s->pool, rest, 1);
    if (atom->kind == EXPR_TRUNC_DIV && !expr_offset(s->pool, least, -1)->nonnegative)
        return NULL;
    const Expr *reached = expr_sub(s->pool, atom->args[0], expr_mul(s->pool, atom->args[1], least));
    return factor > 0 ? reached : expr_offset(s->pool, negated(s, reached), -1);
}

/* e >= 0 */
static ValueLimit limit_of_inequality(const Counting *s, const Expr *e) {
    const Expr *line[2], *power = expr_find_factor(e, EXPR_KIND_BIT(EXPR_POWER), s->t);
    bool is_geometric = power && power->args[0] == s->t && is_line_in(s, e, power, line);
    if (!is_geometric && !is_line_in(s, e, s->t, line)) {
        const Expr *simpler = without_quotient(s, e);
        return simpler ? limit_of_inequality(s, simpler) : (ValueLimit){0};
    }
    if (depends_on_data(line[1]))
        return (ValueLimit){0};
    if (facts_show_nonnegative(s->ex, line[1]))
        return (ValueLimit){LIMIT_IF_EVER, .condition = expr_at_least(
                                               s->pool, expr_substitute(s->pool, e, s->t, s->ex->zero), s->ex->zero)};
    const Expr *step = negated(s, line[1]), *steps = expr_floor_div(s->pool, line[0], step);
    if (is_geometric)
        steps = expr_log(s->pool, power->value, steps);
    return (ValueLimit){LIMIT_UNTIL, expr_offset(s->pool, steps, 1), .step = step};
}

/* A counter that doubles or halves may pass its goal without meeting it; but one that halves from above always meets 0.
 */
static ValueLimit limit_of_geometric_difference(const Counting *s, const Expr *e) {
    ValueLimit passes = limit_of_inequality(s, expr_offset(s->pool, e, -1));
    if (passes.kind != LIMIT_UNTIL)
        passes = limit_of_inequality(s, expr_offset(s->pool, negated(s, e), -1));
    if (passes.kind != LIMIT_UNTIL)
        return (ValueLimit){0};
    if ((e->kind == EXPR_FLOOR_DIV || e->kind == EXPR_TRUNC_DIV) && !expr_mentions(e->args[0], s->t)) {
        emit_assumption(
            s->ex, ASSUMPTION_MODELLED, expr_less(s->pool, e->args[0], s->ex->zero),
            "this counter halves from below 0, or from a value with its top bit set, which is not modelled");
        return passes;
    }
    const Expr *count = expr_max(s->pool, passes.count, s->ex->zero);
    return (ValueLimit){LIMIT_UNLESS, count, expr_equal(s->pool, expr_substitute(s->pool, e, s->t, count), s->ex->zero),
                        passes.step};
}

/* e != 0 */
static ValueLimit limit_of_difference(const Counting *s, const Expr *e) {
    const Expr *line[2];
    if (!is_line_in(s, e, s->t, line))
        return expr_has(e, EXPR_POWER) ? limit_of_geometric_difference(s, e) : (ValueLimit){0};
    if (depends_on_data(line[1]))
        return (ValueLimit){0};
    bool rises = facts_show_nonnegative(s->ex, line[1]);
    const Expr *gap = rises ? negated(s, line[0]) : line[0], *step = rises ? line[1] : negated(s, line[1]);
    const Expr *count = expr_floor_div(s->pool, gap, step);
    const Expr *meets = expr_equal(s->pool, gap, expr_mul(s->pool, count, step));
    if (!facts_show_nonnegative(s->ex, gap))
        meets = expr_and(s->pool, meets, expr_at_least(s->pool, gap, s->ex->zero));
    return (ValueLimit){LIMIT_UNLESS, count, meets, step};
}

ValueLimit limit_of(const Counting *s, const Expr *test, bool holds) {
    if (test->kind == EXPR_BRANCH)
        return (ValueLimit){0};
    if (!expr_mentions(test, s->iterator) && !depends_on_data(test) && !expr_has(test, EXPR_BASE)) {
        const Expr *condition = expr_test_holds(s->pool, test);
        return (ValueLimit){LIMIT_IF_EVER, .condition = holds ? condition : expr_not(s->pool, condition)};
    }
    const Expr *e = expr_substitute(s->pool, test->args[0], s->iterator, expr_add(s->pool, s->lower, s->t));
    e = resolve_distances(s->ex, cancel_bases(s->ex, e));
    if (expr_has(e, EXPR_BASE))
        return (ValueLimit){0};
    if (test->kind == EXPR_ZERO)
        return holds ? (ValueLimit){0} : limit_of_difference(s, e);
    ValueLimit limit = limit_of_inequality(s, holds ? e : expr_offset(s->pool, negated(s, e), -1));
    return limit.kind == LIMIT_IF_EVER && depends_on_data(e) ? (ValueLimit){0} : limit;
}
