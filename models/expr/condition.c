/* condition.c: conditions as reduced, ordered binary decision diagrams (Bryant 1986). Older tests are nearer the root.
 */
#include "models/base/integer.h"
#include "models/base/map.h"
#include "models/expr/pool.h"

const Expr *expr_test_holds(ExprPool *pool, const Expr *test) {
    return pool_ternary(pool, EXPR_IF, test, pool->one, pool->zero);
}

static const Expr *without_divisor(ExprPool *pool, const Expr *e) { return expr_scale(pool, e, expr_divisor(e)); }

/* The tested expression has coprime coefficients, the first positive, so a test and its opposite share one form. */
static const Expr *is_nonnegative(ExprPool *pool, const Expr *e) {
    e = without_divisor(pool, e);
    if (e->nonnegative)
        return pool->one;
    const Expr *opposite = expr_offset(pool, expr_scale(pool, e, -1), -1);
    if (opposite->kind == EXPR_UNKNOWN)
        return opposite;
    if (opposite->nonnegative)
        return pool->zero;
    if (expr_term(e, 0).coefficient < 0)
        return expr_not(pool, is_nonnegative(pool, opposite));
    int64_t content = polynomial_content(e);
    if (content > 1)
        e = expr_exact_div(pool, expr_offset(pool, e, -int_floor_mod(expr_constant_term(e), content)), content);
    if (expr_term_count(e) == 1 && expr_term(e, 0).monomial->kind == EXPR_IF)
        return expr_constant_term(e) == -1 ? expr_term(e, 0).monomial : pool->zero;
    return expr_test_holds(pool, pool_unary(pool, EXPR_NONNEGATIVE, 0, e));
}

/* Tests each branch of a choice between constants, so that a flag's test becomes the condition that set the flag. */
static const Expr *test_branches(ExprPool *pool, const Expr *e, const Expr *(*test)(ExprPool *, const Expr *)) {
    if (expr_term_count(e) != 1)
        return test(pool, e);
    const Expr *atom = expr_term(e, 0).monomial, *condition = atom, *yes = pool->one, *no = pool->zero;
    if (atom->kind == EXPR_SELECT && (atom->args[1]->kind == EXPR_CONSTANT || atom->args[2]->kind == EXPR_CONSTANT)) {
        condition = atom->args[0];
        yes = atom->args[1];
        no = atom->args[2];
    } else if (atom->kind != EXPR_IF) {
        return test(pool, e);
    }
    int64_t scale = expr_term(e, 0).coefficient, shift = expr_constant_term(e);
    return expr_if(pool, condition, test_branches(pool, expr_offset(pool, expr_scale(pool, yes, scale), shift), test),
                   test_branches(pool, expr_offset(pool, expr_scale(pool, no, scale), shift), test));
}

static const Expr *is_zero(ExprPool *pool, const Expr *e) {
    e = without_divisor(pool, e);
    if (e->kind == EXPR_CONSTANT)
        return expr_constant(pool, e->value == 0);
    int64_t content = polynomial_content(e);
    if (content == 0 || expr_constant_term(e) % content)
        return pool->zero;
    e = expr_exact_div(pool, e, expr_term(e, 0).coefficient < 0 ? -content : content);
    if (e->nonnegative)
        return expr_not(pool, is_nonnegative(pool, expr_offset(pool, e, -1)));
    return expr_test_holds(pool, pool_unary(pool, EXPR_ZERO, 0, e));
}

const Expr *expr_at_least(ExprPool *pool, const Expr *a, const Expr *b) {
    return test_branches(pool, expr_sub(pool, a, b), is_nonnegative);
}

const Expr *expr_less(ExprPool *pool, const Expr *a, const Expr *b) {
    return expr_not(pool, expr_at_least(pool, a, b));
}

const Expr *expr_equal(ExprPool *pool, const Expr *a, const Expr *b) {
    return test_branches(pool, expr_sub(pool, a, b), is_zero);
}

const Expr *expr_branch(ExprPool *pool, size_t index, const Expr *const *args, size_t count) {
    Expr test = {.kind = EXPR_BRANCH, .value = (int64_t)index, .count = count, .args = args};
    return expr_test_holds(pool, pool_intern(pool, test));
}

/* The older of `test`, which may be NULL, and the test at the root of `condition`. */
static const Expr *first_test(const Expr *test, const Expr *condition) {
    if (condition->kind != EXPR_IF)
        return test;
    return !test || condition->args[0]->id < test->id ? condition->args[0] : test;
}

static const Expr *cofactor(const Expr *condition, const Expr *test, bool holds) {
    return condition->kind == EXPR_IF && condition->args[0] == test ? condition->args[holds ? 1 : 2] : condition;
}

static const Expr *decide(ExprPool *pool, const Expr *test, const Expr *yes, const Expr *no) {
    return yes == no ? yes : pool_ternary(pool, EXPR_IF, test, yes, no);
}

/* `c` is NULL for a restriction. */
static Decision *cache_slot(ExprPool *pool, const Expr *a, const Expr *b, const Expr *c) {
    if (!pool->decisions)
        pool->decisions = ARENA_ARRAY(pool->arena, Decision, DECISION_CACHE_SIZE);
    return &pool->decisions[hash_mix(hash_mix(hash_mix(1, a->id), b->id), c ? c->id : 0) % DECISION_CACHE_SIZE];
}

const Expr *expr_if(ExprPool *pool, const Expr *condition, const Expr *yes, const Expr *no) {
    if (condition->kind == EXPR_CONSTANT)
        return condition->value ? yes : no;
    if (yes == no)
        return yes;
    if (yes == pool->one && no == pool->zero)
        return condition;
    if (condition->kind != EXPR_IF || !expr_is_condition(yes) || !expr_is_condition(no) || !pool_step(pool))
        return pool->unknown;
    Decision *slot = cache_slot(pool, condition, yes, no);
    if (slot->a == condition && slot->b == yes && slot->c == no)
        return slot->result;
    const Expr *test = first_test(first_test(condition->args[0], yes), no), *branches[2];
    for (int holds = 0; holds < 2; holds++)
        branches[holds] =
            expr_if(pool, cofactor(condition, test, holds), cofactor(yes, test, holds), cofactor(no, test, holds));
    *slot = (Decision){condition, yes, no, decide(pool, test, branches[1], branches[0])};
    return slot->result;
}

const Expr *expr_not(ExprPool *pool, const Expr *a) { return expr_if(pool, a, pool->zero, pool->one); }

const Expr *expr_and(ExprPool *pool, const Expr *a, const Expr *b) { return expr_if(pool, a, b, pool->zero); }

const Expr *expr_or(ExprPool *pool, const Expr *a, const Expr *b) { return expr_if(pool, a, pool->one, b); }

/* A diagram that agrees with `condition` wherever `known` holds: Coudert and Madre's `restrict`. */
static const Expr *restrict_to(ExprPool *pool, const Expr *condition, const Expr *known) {
    if (condition->kind != EXPR_IF || known->kind != EXPR_IF || !pool_step(pool))
        return condition;
    Decision *slot = cache_slot(pool, condition, known, NULL);
    if (slot->a == condition && slot->b == known && !slot->c)
        return slot->result;
    const Expr *test = first_test(condition->args[0], known), *result;
    const Expr *if_holds = cofactor(known, test, true), *if_fails = cofactor(known, test, false);
    if (test != condition->args[0])
        result = restrict_to(pool, condition, expr_or(pool, if_holds, if_fails));
    else if (if_holds == pool->zero)
        result = restrict_to(pool, condition->args[2], if_fails);
    else if (if_fails == pool->zero)
        result = restrict_to(pool, condition->args[1], if_holds);
    else
        result = decide(pool, test, restrict_to(pool, condition->args[1], if_holds),
                        restrict_to(pool, condition->args[2], if_fails));
    *slot = (Decision){condition, known, NULL, result};
    return result;
}

static const Expr *restrict_part(ExprPool *pool, const Expr *part, void *known) {
    return restrict_to(pool, part, *(const Expr **)known);
}

const Expr *expr_assuming(ExprPool *pool, const Expr *e, const Expr *known) {
    if (known->kind != EXPR_IF)
        return e;
    if (e->kind == EXPR_IF)
        return restrict_to(pool, e, known);
    return expr_rewrite(pool, e, EXPR_KIND_BIT(EXPR_IF), restrict_part, &known);
}
