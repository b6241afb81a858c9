#include "models/lower/curves.h"

#include "models/base/integer.h"
#include "models/nest/tree.h"

enum {
    LEAST_EXACT_ROWS = 96,
    MOST_EXACT_PIECES = 640, /* over all of a nest's accesses */
};

typedef struct {
    ExprPool *pool;
    int64_t products, accesses; /* of iterators, in one offset; and with any */
    bool has_surface;           /* an offset has several, whose pieces multiply */
} CurveCount;

static void find_iterator(const Expr *iterator, void *found) { *(const Expr **)found = iterator; }

static void count_product(const Expr *product, void *context) {
    size_t varying = 0;
    for (size_t k = 0; k < product->count; k++)
        varying += expr_has(product->args[k], EXPR_ITERATOR);
    ((CurveCount *)context)->products += varying > 1;
}

/* A polynomial with whole coefficients has the parity of its value at 0 or at 1. */
static const Expr *whole_half(ExprPool *pool, const Expr *part, void *context) {
    (void)context;
    const Expr *numerator = part->args[0], *two = part->args[1], *iterator = NULL, *terms[3];
    if (!expr_is(two, 2) || expr_divisor(numerator) != 1)
        return NULL;
    expr_each(numerator, EXPR_ITERATOR, find_iterator, (void *)&iterator);
    if (!iterator || expr_polynomial_in(pool, numerator, iterator, terms, 2) != 2)
        return NULL;
    bool is_even = expr_quotient(pool, terms[0], two) && expr_quotient(pool, expr_add(pool, terms[1], terms[2]), two);
    return is_even ? expr_exact_div(pool, numerator, 2) : NULL;
}

const Expr *curve_simplified(ExprPool *pool, const Expr *offset) {
    if (!expr_has(offset, EXPR_FLOOR_DIV) || !expr_has(offset, EXPR_PRODUCT))
        return offset;
    return expr_rewrite(pool, offset, EXPR_KIND_BIT(EXPR_FLOOR_DIV), whole_half, NULL);
}

static void count_curves(Node *node, void *context) {
    CurveCount *count = context;
    if (node->kind != NODE_ACCESS)
        return;
    count->products = 0;
    expr_each(curve_simplified(count->pool, node->access.offset), EXPR_PRODUCT, count_product, count);
    count->accesses += count->products > 0;
    count->has_surface |= count->products > 1;
}

int64_t curves_exact_rows(ExprPool *pool, const Nest *nest) {
    CurveCount count = {.pool = pool};
    nodes_walk(&nest->body, count_curves, &count);
    return int_max(LEAST_EXACT_ROWS, count.accesses && !count.has_surface ? MOST_EXACT_PIECES / count.accesses : 0);
}
