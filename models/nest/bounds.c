#include "models/nest/bounds.h"

#include "models/nest/tree.h"

enum { MOST_TERMS = 32 };

static const Expr *size_value(ExprPool *pool, const Expr *size, void *sizes) {
    (void)pool;
    return ((const Expr *const *)sizes)[size->value];
}

const Expr *expr_with_sizes(ExprPool *pool, const Expr *e, const Expr *const *sizes) {
    return expr_rewrite(pool, e, EXPR_KIND_BIT(EXPR_SIZE), size_value, (void *)sizes);
}

static void add_terms(Arena *arena, ExprPool *pool, const Expr *e, ExprKind kind, ExprList *terms, int *splits) {
    ExprKind opposite = kind == EXPR_MIN ? EXPR_MAX : EXPR_MIN;
    for (size_t k = 0; k < expr_term_count(e) && expr_divisor(e) == 1 && *splits < MOST_TERMS; k++) {
        ExprTerm term = expr_term(e, k);
        if (term.monomial->kind != (term.coefficient > 0 ? kind : opposite))
            continue;
        ++*splits;
        const Expr *rest = expr_sub(pool, e, expr_scale(pool, term.monomial, term.coefficient));
        for (size_t side = 0; side < 2; side++)
            add_terms(arena, pool, expr_add(pool, rest, expr_scale(pool, term.monomial->args[side], term.coefficient)),
                      kind, terms, splits);
        return;
    }
    VEC_PUSH(arena, *terms, e);
}

ExprList bounds_terms(Arena *arena, ExprPool *pool, const Expr *e, ExprKind kind) {
    ExprList terms = {0};
    add_terms(arena, pool, e, kind, &terms, &(int){0});
    return terms;
}

static const Expr *extreme(ExprPool *pool, const Expr *e, const Loop *loop, bool greatest);

static const Expr *extreme_of_sum(ExprPool *pool, const Expr *e, const Loop *loop, bool greatest) {
    const Expr *sum = expr_constant(pool, e->value);
    for (size_t k = 0; k < e->count; k++) {
        const Expr *part = extreme(pool, e->args[k], loop, greatest == (e->coefficients[k] > 0));
        if (!part)
            return NULL;
        sum = expr_add(pool, sum, expr_scale(pool, part, e->coefficients[k]));
    }
    return e->divisor == 1 ? sum : expr_floor_div(pool, sum, expr_constant(pool, e->divisor));
}

static const Expr *extreme_of_product(ExprPool *pool, const Expr *e, const Loop *loop, bool greatest) {
    size_t moving = 0, signed_factors = 0, signed_and_fixed = 0;
    const Expr *product = expr_constant(pool, 1);
    for (size_t k = 0; k < e->count; k++) {
        const Expr *factor = extreme(pool, e->args[k], loop, greatest);
        if (!factor)
            return NULL;
        bool moves = expr_mentions(e->args[k], loop->iterator);
        moving += moves;
        signed_factors += !e->args[k]->nonnegative || (!greatest && !factor->nonnegative);
        signed_and_fixed += !moves && !factor->nonnegative;
        product = expr_mul(pool, product, factor);
    }
    return (moving == 1 ? signed_and_fixed : signed_factors) == 0 ? product : NULL;
}

/* A minimum is at most either of its sides, so one side's bound will do; a maximum needs both. */
static const Expr *extreme_of_choice(ExprPool *pool, const Expr *e, const Loop *loop, bool greatest) {
    const Expr *a = extreme(pool, e->args[e->count - 2], loop, greatest);
    const Expr *b = extreme(pool, e->args[e->count - 1], loop, greatest);
    bool takes_larger = e->kind == EXPR_SELECT ? greatest : e->kind == EXPR_MAX;
    if (a && b)
        return takes_larger ? expr_max(pool, a, b) : expr_min(pool, a, b);
    if (takes_larger == greatest)
        return NULL;
    return a ? a : b;
}

/* Interval arithmetic. */
static const Expr *extreme(ExprPool *pool, const Expr *e, const Loop *loop, bool greatest) {
    if (!expr_mentions(e, loop->iterator))
        return e;
    const Expr *part = NULL;
    switch (e->kind) {
    case EXPR_ITERATOR:
        return greatest ? expr_offset(pool, loop->upper, -1) : loop->lower;
    case EXPR_SUM:
        return extreme_of_sum(pool, e, loop, greatest);
    case EXPR_PRODUCT:
        return extreme_of_product(pool, e, loop, greatest);
    case EXPR_MIN:
    case EXPR_MAX:
    case EXPR_SELECT:
        return extreme_of_choice(pool, e, loop, greatest);
    case EXPR_IF:
        return expr_constant(pool, greatest);
    case EXPR_FLOOR_DIV:
    case EXPR_TRUNC_DIV:
        if (!e->args[1]->nonnegative || expr_mentions(e->args[1], loop->iterator))
            return NULL;
        part = extreme(pool, e->args[0], loop, greatest);
        return part ? (e->kind == EXPR_FLOOR_DIV ? expr_floor_div : expr_trunc_div)(pool, part, e->args[1]) : NULL;
    case EXPR_POWER:
    case EXPR_LOG:
        part = extreme(pool, e->args[0], loop, greatest);
        return part ? (e->kind == EXPR_POWER ? expr_power : expr_log)(pool, e->value, part) : NULL;
    default:
        return NULL;
    }
}

const Expr *bounds_extreme(Arena *arena, ExprPool *pool, const Expr *e, const NodeList *loops, bool greatest) {
    for (size_t k = loops->count; e && k-- > 0;) {
        const Loop *loop = &loops->items[k]->loop;
        if (!expr_mentions(e, loop->iterator))
            continue;
        ExprList terms = bounds_terms(arena, pool, e, greatest ? EXPR_MIN : EXPR_MAX);
        e = NULL;
        VEC_EACH (term, terms) {
            const Expr *bound = extreme(pool, *term, loop, greatest);
            if (bound && bound->kind != EXPR_UNKNOWN)
                e = e ? (greatest ? expr_min : expr_max)(pool, e, bound) : bound;
        }
    }
    return e && e->kind != EXPR_UNKNOWN ? e : NULL;
}

/* Expressions may have been simplified on the grounds that the iterator is never negative, so that must stay true. */
static bool hull_over(Arena *arena, ExprPool *pool, const Loop *loop, const NodeList *others, Bounds *hull) {
    hull->lower = bounds_extreme(arena, pool, loop->lower, others, false);
    hull->upper = bounds_extreme(arena, pool, loop->upper, others, true);
    if (hull->lower && hull->lower != loop->lower && loop->iterator->nonnegative)
        hull->lower = expr_max(pool, hull->lower, expr_constant(pool, 0));
    return hull->lower && hull->upper;
}

bool bounds_hull(Arena *arena, ExprPool *pool, const NodeList *loops, Bounds *hull) {
    NodeList others = list_slice(loops, 0, loops->count - 1);
    return hull_over(arena, pool, &VEC_LAST(*loops)->loop, &others, hull);
}

/* Makes `slack` >= 0 a bound of the innermost loop that it mentions, unless that is the loop at `owner`, which has the
 * bound already. What cannot be solved for that loop's iterator joins `*condition`. */
static void enforce(ExprPool *pool, const Expr *slack, const NodeList *order, size_t owner, Bounds *bounds,
                    const Expr **condition) {
    size_t at = order->count - 1;
    while (at > owner && !expr_mentions(slack, order->items[at]->loop.iterator))
        at--;
    if (at == owner)
        return;
    const Expr *parts[2];
    if (expr_polynomial_in(pool, slack, order->items[at]->loop.iterator, parts, 1) != 1 ||
        parts[1]->kind != EXPR_CONSTANT) {
        *condition = expr_and(pool, *condition, expr_at_least(pool, slack, expr_constant(pool, 0)));
    } else if (parts[1]->value > 0) {
        const Expr *least = expr_ceil_div(pool, expr_scale(pool, parts[0], -1), parts[1]);
        bounds[at].lower = expr_max(pool, bounds[at].lower, least);
    } else {
        const Expr *most = expr_floor_div(pool, parts[0], expr_scale(pool, parts[1], -1));
        bounds[at].upper = expr_min(pool, bounds[at].upper, expr_offset(pool, most, 1));
    }
}

/* Each loop first takes its range over all the loops that are now inside it. Then every original bound is enforced
 * where the last of its iterators is known. */
const Bounds *bounds_reorder(Arena *arena, ExprPool *pool, const NodeList *loops, const NodeList *order,
                             const Expr **condition) {
    Bounds *bounds = ARENA_ARRAY(arena, Bounds, order->count);
    for (size_t at = 0; at < order->count; at++) {
        NodeList inside = {0};
        VEC_EACH (loop, *loops)
            if (list_index(order, *loop) > at)
                VEC_PUSH(arena, inside, *loop);
        if (!hull_over(arena, pool, &order->items[at]->loop, &inside, &bounds[at]))
            return NULL;
    }
    *condition = expr_constant(pool, 1);
    for (size_t at = 0; at < order->count; at++) {
        const Loop *loop = &order->items[at]->loop;
        ExprList lowers = bounds_terms(arena, pool, loop->lower, EXPR_MAX);
        ExprList uppers = bounds_terms(arena, pool, loop->upper, EXPR_MIN);
        VEC_EACH (lower, lowers)
            enforce(pool, expr_sub(pool, loop->iterator, *lower), order, at, bounds, condition);
        VEC_EACH (upper, uppers)
            enforce(pool, expr_sub(pool, expr_offset(pool, *upper, -1), loop->iterator), order, at, bounds, condition);
    }
    return bounds;
}
