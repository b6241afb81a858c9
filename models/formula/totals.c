#include "models/formula/totals.h"

#include <math.h>

enum { MAX_TESTS = 16, MAX_WAYS = 24, BRANCH_DENOMINATOR = 10000 };

typedef struct {
    const Expr *value;
    bool is_equation; /* value == 0; otherwise value >= 0 */
} Test;

/* One way through the guards around a place: it counts `weight` times wherever all its tests hold. The weight may be
 * negative, as a != b is everywhere less where a == b. */
typedef struct {
    const Expr *weight;
    int count;
    Test tests[MAX_TESTS];
} Way;
typedef VEC(Way) Ways;

typedef struct {
    Arena *arena;
    Smoother *smoother;
    const bool *reached;
    WorkFormulas *formulas;
    Formulas *trips;
} Guesser;

static Way with_test(ExprPool *pool, Way way, const Expr *value, bool is_equation) {
    if (way.count == MAX_TESTS)
        way.weight = expr_unknown(pool);
    else
        way.tests[way.count++] = (Test){value, is_equation};
    return way;
}

static void note_divisor(const Expr *quotient, void *divisor) {
    if (expr_has(quotient->args[0], EXPR_ITERATOR))
        *(const Expr **)divisor = quotient->args[1];
}

/* The probability of a test that is a data branch or compares a remainder; NULL for any other. */
static const Expr *frequency_of(const Smoother *s, const Expr *test) {
    if (test->kind == EXPR_BRANCH) {
        double taken = s->middle.bindings->branches[test->value].taken;
        return expr_exact_div(s->pool, expr_constant(s->pool, llround(taken * BRANCH_DENOMINATOR)), BRANCH_DENOMINATOR);
    }
    const Expr *divisor = NULL;
    expr_each(test, EXPR_FLOOR_DIV, note_divisor, (void *)&divisor);
    expr_each(test, EXPR_TRUNC_DIV, note_divisor, (void *)&divisor);
    if (!divisor || expr_has(smooth(s, test->args[0]), EXPR_ITERATOR))
        return NULL;
    return formula_div(s->pool, expr_constant(s->pool, 1),
                       test->kind == EXPR_ZERO ? smooth(s, divisor) : expr_constant(s->pool, 2));
}

static void add_ways(Guesser *g, const Expr *condition, const Way *way, Ways *ways) {
    const Smoother *s = g->smoother;
    ExprPool *pool = s->pool;
    if (condition->kind != EXPR_IF || ways->count > MAX_WAYS) {
        if (!expr_is(condition, 0) && ways->count <= MAX_WAYS)
            VEC_PUSH(g->arena, *ways, *way);
        return;
    }
    const Expr *test = condition->args[0], *frequency = frequency_of(s, test);
    if (!frequency && !expr_has(test, EXPR_ITERATOR)) {
        add_ways(g, condition->args[range_of(&s->middle, test).high > 0 ? 1 : 2], way, ways);
        return;
    }
    Way yes = *way, no = *way;
    if (frequency) {
        yes.weight = formula_mul(pool, way->weight, frequency);
        no.weight = expr_sub(pool, way->weight, yes.weight);
    } else if (test->kind == EXPR_NONNEGATIVE) {
        const Expr *value = smooth(s, test->args[0]);
        yes = with_test(pool, yes, value, false);
        no = with_test(pool, no, expr_offset(pool, expr_scale(pool, value, -1), -1), false);
    } else {
        Way excess = yes = with_test(pool, yes, smooth(s, test->args[0]), true);
        excess.weight = expr_scale(pool, yes.weight, -1);
        add_ways(g, condition->args[2], &excess, ways);
    }
    add_ways(g, condition->args[1], &yes, ways);
    add_ways(g, condition->args[2], &no, ways);
}

static bool holds(const Smoother *s, Test test) {
    long double value = formula_value(&s->middle, test.value);
    return test.is_equation ? value == 0 : value >= 0;
}

/* The value of `x` at which the test's value is 0, and the sign of its slope; NULL if it is not linear in `x`. */
static const Expr *solve(const Smoother *s, Test test, const Expr *x, int *slope) {
    const Expr *coefficients[2];
    if (expr_polynomial_in(s->pool, test.value, x, coefficients, 1) != 1)
        return NULL;
    *slope = formula_value(&s->middle, coefficients[1]) > 0 ? 1 : -1;
    return formula_div(s->pool, expr_scale(s->pool, coefficients[0], -1), coefficients[1]);
}

/* An equation leaves one iteration, if that lies within the loop. */
static Way pick_iteration(const Smoother *s, const Way *way, int level, const Expr *value) {
    ExprPool *pool = s->pool;
    const Expr *x = s->middle.iterators[level];
    Way result = {.weight = expr_substitute(pool, way->weight, x, value)};
    for (int t = 0; t < way->count; t++)
        result =
            with_test(pool, result, expr_substitute(pool, way->tests[t].value, x, value), way->tests[t].is_equation);
    result = with_test(pool, result, expr_sub(pool, value, s->lower[level]), false);
    return with_test(pool, result, expr_offset(pool, expr_sub(pool, s->upper[level], value), -1), false);
}

/* Sums over one loop, whose bounds the tests on its iterator tighten. */
static Way sum_level(const Smoother *s, const Way *way, int level) {
    ExprPool *pool = s->pool;
    const Expr *x = s->middle.iterators[level], *lower = s->lower[level], *upper = s->upper[level];
    Way result = {.weight = way->weight};
    bool tightened = false;
    for (int t = 0; t < way->count; t++) {
        Test test = way->tests[t];
        int slope = 0;
        const Expr *root = solve(s, test, x, &slope);
        if (root && test.is_equation)
            return pick_iteration(s, way, level, root);
        if (!expr_mentions(test.value, x))
            result = with_test(pool, result, test.value, test.is_equation);
        else if (!root && !holds(s, test))
            result.weight = expr_constant(pool, 0);
        else if (root && slope > 0 && formula_value(&s->middle, root) > formula_value(&s->middle, lower))
            lower = root;
        else if (root && slope < 0 && formula_value(&s->middle, root) + 1 < formula_value(&s->middle, upper))
            upper = expr_offset(pool, root, 1);
        tightened = tightened || root;
    }
    if (tightened)
        result = with_test(pool, result, expr_sub(pool, upper, lower), false);
    result.weight = formula_sum(pool, result.weight, x, lower, upper);
    return result;
}

static const Expr *runs_of(const Smoother *s, const Ways *ways) {
    const Expr *total = ways->count > MAX_WAYS ? expr_unknown(s->pool) : expr_constant(s->pool, 0);
    for (size_t w = 0; w < ways->count && total->kind != EXPR_UNKNOWN; w++) {
        Way way = ways->items[w];
        for (int level = s->middle.depth; level-- > 0;)
            way = sum_level(s, &way, level);
        bool all_hold = true;
        for (int t = 0; t < way.count; t++)
            all_hold = all_hold && holds(s, way.tests[t]);
        total = all_hold ? expr_add(s->pool, total, way.weight) : total;
    }
    return total;
}

static void note_trips(Guesser *g) {
    enum { MOST_TRIPS = 16 };
    const Smoother *s = g->smoother;
    const Expr *trips = expr_sub(s->pool, s->upper[s->middle.depth - 1], s->lower[s->middle.depth - 1]);
    VEC_EACH (other, *g->trips)
        if (*other == trips)
            return;
    if (formula_term_count(trips) > 1 && !expr_has(trips, EXPR_ITERATOR) && expr_divisor(trips) == 1 &&
        g->trips->count < MOST_TRIPS)
        VEC_PUSH(g->arena, *g->trips, trips);
}

static WorkFormulas guess_body(Guesser *g, const NodeList *body, const Ways *ways);

static WorkFormulas guess_inside(Guesser *g, const Node *node, const Ways *ways, const Expr *runs) {
    if (node->kind == NODE_GUARD) {
        Ways inside = {0};
        VEC_EACH (way, *ways)
            add_ways(g, node->guard.condition, way, &inside);
        return guess_body(g, &node->guard.body, ways->count > MAX_WAYS ? ways : &inside);
    }
    const Expr *unknown = expr_unknown(g->smoother->pool);
    WorkFormulas result = {unknown, unknown, runs};
    if (smoother_enter(g->smoother, &node->loop)) {
        note_trips(g);
        result = guess_body(g, &node->loop.body, ways);
        smoother_leave(g->smoother);
    }
    result.runs = runs;
    return g->formulas[node->id] = result;
}

static WorkFormulas guess_body(Guesser *g, const NodeList *body, const Ways *ways) {
    ExprPool *pool = g->smoother->pool;
    WorkFormulas total = {expr_constant(pool, 0), expr_constant(pool, 0), NULL};
    int64_t flops = 0, int_ops = 0;
    for (size_t n = 0; n < body->count && g->reached[body->items[n]->id]; n++) {
        const Node *node = body->items[n];
        if (!total.runs && (node->kind == NODE_OPERATION || node->kind == NODE_LOOP))
            total.runs = runs_of(g->smoother, ways);
        if (node->kind == NODE_OPERATION) {
            flops += operation_flops(&node->operation);
            int_ops += operation_int_ops(&node->operation);
        } else if (node_body(node)) {
            WorkFormulas inside = guess_inside(g, node, ways, total.runs);
            total.flops = expr_add(pool, total.flops, inside.flops);
            total.work = expr_add(pool, total.work, inside.work);
        }
    }
    if (flops)
        total.flops = expr_add(pool, total.flops, expr_scale(pool, total.runs, flops));
    if (flops + int_ops)
        total.work = expr_add(pool, total.work, expr_scale(pool, total.runs, flops + int_ops));
    return total;
}

WorkFormulas *totals_guess(Arena *arena, Smoother *smoother, const bool *reached, Formulas *trips) {
    const Nest *nest = smoother->nest;
    Guesser g = {arena, smoother, reached, ARENA_ARRAY(arena, WorkFormulas, nest->node_count + 1), trips};
    Way always = {.weight = expr_constant(smoother->pool, 1)};
    g.formulas[nest->node_count] = guess_body(&g, &nest->body, &(Ways){&always, 1, 1});
    g.formulas[nest->node_count].runs = always.weight;
    return g.formulas;
}
