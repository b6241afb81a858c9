#include "models/kernel/simplify.h"

#include "models/base/integer.h"
#include "models/lower/lower.h"

#include <math.h>

enum { MOST_PASSES = 6, MOST_MASK_EDGES = 4, FEW_WRAPS = 3 };

static const unsigned division_kinds = EXPR_KIND_BIT(EXPR_FLOOR_DIV) | EXPR_KIND_BIT(EXPR_TRUNC_DIV);
static const unsigned extreme_kinds = EXPR_KIND_BIT(EXPR_MIN) | EXPR_KIND_BIT(EXPR_MAX);
static const unsigned test_kinds = EXPR_KIND_BIT(EXPR_NONNEGATIVE) | EXPR_KIND_BIT(EXPR_ZERO);

static const Expr *only_value(ExprPool *pool, ValueRange range) {
    return range.low == range.high && fabsl(range.low) < UNBOUNDED ? expr_constant(pool, (int64_t)range.low) : NULL;
}

/* Each bit at which the mask changes adds or takes off 2^bit * floor(x / 2^bit). */
static const Expr *mask_as_quotients(ExprPool *pool, const Expr *x, int64_t mask) {
    uint64_t edges = (uint64_t)mask ^ (uint64_t)mask << 1;
    if (__builtin_popcountll(edges) > MOST_MASK_EDGES || edges >> 62)
        return NULL;
    const Expr *sum = expr_constant(pool, 0);
    for (; edges; edges &= edges - 1) {
        int64_t unit = (int64_t)(edges & -edges);
        const Expr *quotient = expr_floor_div(pool, x, expr_constant(pool, unit));
        sum = expr_add(pool, sum, expr_scale(pool, quotient, mask & unit ? unit : -unit));
    }
    return sum;
}

/* rest + sign * part >= 0, without the quotient or the extreme that `part` is; NULL if it is neither. */
static const Expr *test_without(ExprPool *pool, const Expr *rest, int64_t sign, const Expr *part) {
    const Expr *zero = expr_constant(pool, 0);
    if (part->kind == EXPR_FLOOR_DIV && part->args[1]->kind == EXPR_CONSTANT) {
        int64_t divisor = part->args[1]->value;
        const Expr *sum = expr_add(pool, expr_scale(pool, rest, divisor), expr_scale(pool, part->args[0], sign));
        return expr_at_least(pool, expr_offset(pool, sum, sign < 0 ? divisor - 1 : 0), zero);
    }
    if (part->kind != EXPR_MIN && part->kind != EXPR_MAX)
        return NULL;
    const Expr *a = expr_at_least(pool, expr_add(pool, rest, expr_scale(pool, part->args[0], sign)), zero);
    const Expr *b = expr_at_least(pool, expr_add(pool, rest, expr_scale(pool, part->args[1], sign)), zero);
    return (sign > 0) == (part->kind == EXPR_MIN) ? expr_and(pool, a, b) : expr_or(pool, a, b);
}

/* In 100 q + r < 700 with r below 100, only q decides. */
static const Expr *test_of_high_terms(ExprPool *pool, const RangeScope *scope, const Expr *sum, int64_t unit) {
    ExprDivision split = expr_divide(pool, sum, expr_constant(pool, unit));
    if (!expr_has(split.remainder, EXPR_ITERATOR))
        return NULL;
    ValueRange low = range_of(scope, split.remainder);
    const Expr *carry = only_value(pool, (ValueRange){floorl(low.low / unit), floorl(low.high / unit)});
    return carry ? expr_at_least(pool, expr_add(pool, split.quotient, carry), expr_constant(pool, 0)) : NULL;
}

static const Expr *plainer_test(ExprPool *pool, const RangeScope *scope, const Expr *sum) {
    const Expr *test = NULL;
    for (size_t t = 0; !test && expr_divisor(sum) == 1 && t < expr_term_count(sum); t++) {
        ExprTerm term = expr_term(sum, t);
        if (int_abs(term.coefficient) > 1)
            test = test_of_high_terms(pool, scope, sum, int_abs(term.coefficient));
        else if (term.monomial->count)
            test = test_without(pool, expr_sub(pool, sum, expr_scale(pool, term.monomial, term.coefficient)),
                                term.coefficient, term.monomial);
    }
    return test && test->kind != EXPR_UNKNOWN ? test : NULL;
}

static const Expr *decided_extreme(ExprPool *pool, const RangeScope *scope, const Expr *e) {
    ValueRange lead = range_of(scope, expr_sub(pool, e->args[0], e->args[1]));
    return lead.low >= 0 ? e->args[e->kind == EXPR_MIN] : lead.high <= 0 ? e->args[e->kind == EXPR_MAX] : NULL;
}

static const Expr *plainer(ExprPool *pool, const Expr *e, void *context) {
    const RangeScope *scope = context;
    if (e->kind == EXPR_SIZE && scope->bindings->sizes[e->value].mean > 0)
        return NULL;
    const Expr *value = only_value(pool, range_of(scope, e));
    if (value)
        return value;
    switch (e->kind) {
    case EXPR_TRUNC_DIV:
        if (range_of(scope, e->args[0]).low < 0 || range_of(scope, e->args[1]).low <= 0)
            return NULL;
        return expr_floor_div(pool, e->args[0], e->args[1]);
    case EXPR_MIN:
    case EXPR_MAX:
        return decided_extreme(pool, scope, e);
    case EXPR_BIT_AND:
        for (int k = 0; k < 2; k++)
            if (e->args[k]->kind == EXPR_CONSTANT)
                return mask_as_quotients(pool, e->args[1 - k], e->args[k]->value);
        return NULL;
    case EXPR_NONNEGATIVE:
        return plainer_test(pool, scope, e->args[0]);
    default:
        return NULL;
    }
}

/* A rewrite does not look again at what it has rebuilt, so it is repeated. */
static const Expr *settled(ExprPool *pool, const Expr *e, unsigned kinds, ExprReplacer *replace, void *context) {
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        const Expr *next = expr_rewrite(pool, e, kinds, replace, context);
        if (next == e || next->kind == EXPR_UNKNOWN)
            break;
        e = next;
    }
    return e;
}

const Expr *simplify_exactly(ExprPool *pool, const RangeScope *scope, const Expr *e) {
    unsigned kinds = EXPR_KIND_BIT(EXPR_SIZE) | EXPR_KIND_BIT(EXPR_ITERATOR) | EXPR_KIND_BIT(EXPR_BIT_AND) |
                     division_kinds | extreme_kinds | test_kinds;
    return settled(pool, e, kinds, plainer, (void *)scope);
}

typedef struct {
    const RangeScope *whole;
    RangeScope middle;
} MiddlePoint;

static const Expr *as_in_middle(ExprPool *pool, const Expr *e, void *context) {
    const MiddlePoint *point = context;
    if (e->kind == EXPR_MIN || e->kind == EXPR_MAX)
        return decided_extreme(pool, &point->middle, e);
    return range_extent(range_of(point->whole, e)) <= FEW_WRAPS ? only_value(pool, range_of(&point->middle, e)) : NULL;
}

const Expr *simplify_to_middle(ExprPool *pool, const RangeScope *scope, const Expr *e) {
    MiddlePoint point = {scope, *scope};
    for (ValueRange *range = point.middle.ranges; range < point.middle.ranges + scope->depth; range++)
        range->low = range->high = floorl((range->low + range->high) / 2);
    return settled(pool, e, division_kinds | extreme_kinds | test_kinds, as_in_middle, &point);
}

typedef struct {
    ExprPool *pool;
    const Expr *hull;
} Widening;

static void widen(const Expr *test, void *context) {
    Widening *h = context;
    const Expr *yes = expr_substitute(h->pool, h->hull, test, expr_constant(h->pool, 1));
    const Expr *no = expr_substitute(h->pool, h->hull, test, expr_constant(h->pool, 0));
    bool is_implied = expr_is(no, 0) || (expr_is(yes, 0) && test->kind == EXPR_NONNEGATIVE);
    if (!is_implied || !lower_is_affine(test->args[0]))
        h->hull = expr_or(h->pool, yes, no);
}

const Expr *simplify_to_hull(ExprPool *pool, const Expr *condition) {
    Widening h = {pool, condition};
    expr_each(condition, EXPR_ZERO, widen, &h);
    expr_each(condition, EXPR_NONNEGATIVE, widen, &h);
    return h.hull->kind == EXPR_UNKNOWN ? expr_constant(pool, 1) : h.hull;
}
