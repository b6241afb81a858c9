#include "models/sizes/range.h"

#include <math.h>

static const ValueRange anything = {-INFINITY, INFINITY};

static long double lesser(long double a, long double b) { return a < b ? a : b; }
static long double greater(long double a, long double b) { return a > b ? a : b; }
static ValueRange exactly(long double value) { return (ValueRange){value, value}; }
static ValueRange either(ValueRange a, ValueRange b) {
    return (ValueRange){lesser(a.low, b.low), greater(a.high, b.high)};
}
static ValueRange between(long double a, long double b) { return either(exactly(a), exactly(b)); }
static long double times(long double a, long double b) { return a == 0 || b == 0 ? 0 : a * b; }
static ValueRange scaled(ValueRange a, long double by) { return between(times(a.low, by), times(a.high, by)); }
static ValueRange product(ValueRange a, ValueRange b) { return either(scaled(a, b.low), scaled(a, b.high)); }

static ValueRange quotient(ValueRange a, ValueRange b, bool truncates) {
    if (b.low <= 0 && b.high >= 0)
        return b.low == 0 && a.low >= 0 ? (ValueRange){0, a.high} : anything;
    if (isinf(b.low) || isinf(b.high))
        return anything;
    ValueRange exact = either(between(a.low / b.low, a.high / b.low), between(a.low / b.high, a.high / b.high));
    return truncates ? (ValueRange){truncl(exact.low), truncl(exact.high)}
                     : (ValueRange){floorl(exact.low), floorl(exact.high)};
}

static int64_t coefficient_of(const Expr *sum, const Expr *monomial) {
    for (size_t t = 0; t < sum->count; t++)
        if (sum->args[t] == monomial)
            return sum->coefficients[t];
    return 0;
}

/* If `monomial` is a quotient times its own divisor, or a quotient by a constant, returns the quotient. */
static const Expr *quotient_in(const Expr *monomial) {
    bool is_pair = monomial->kind == EXPR_PRODUCT && monomial->count == 2;
    for (size_t f = 0; f < (is_pair ? 2 : 1); f++) {
        const Expr *e = is_pair ? monomial->args[f] : monomial;
        if ((e->kind == EXPR_FLOOR_DIV || e->kind == EXPR_TRUNC_DIV) &&
            (is_pair ? e->args[1] == monomial->args[1 - f] : e->args[1]->kind == EXPR_CONSTANT))
            return e;
    }
    return NULL;
}

/* A remainder, a - b * (a / b), is small although both its terms are large. If term `t` of `sum` is the second of such
 * a pair, adds the remainder to `total` and takes both terms off `left`, the coefficients that are yet to be added. */
static void add_remainder(const RangeScope *scope, const Expr *sum, size_t t, long double *left, ValueRange *total) {
    const Expr *division = quotient_in(sum->args[t]);
    if (!division || !expr_has(division, EXPR_ITERATOR) || expr_divisor(division->args[0]) != 1)
        return;
    const Expr *a = division->args[0], *b = division->args[1];
    long double factor = -left[t] / (b->kind == EXPR_CONSTANT ? b->value : 1);
    ValueRange divisor = range_of(scope, b), dividend = range_of(scope, a), rest = {0, divisor.high - 1};
    for (size_t k = 0; k < expr_term_count(a); k++)
        if (expr_has(expr_term(a, k).monomial, EXPR_ITERATOR) && !coefficient_of(sum, expr_term(a, k).monomial))
            return;
    if (divisor.low <= 0 || factor != floorl(factor))
        return;
    if (division->kind == EXPR_TRUNC_DIV && dividend.low < 0)
        rest.low = -rest.high;
    rest = scaled(rest, factor);
    long double shift = factor * expr_constant_term(a);
    for (size_t k = 0; k < expr_term_count(a); k++) {
        ExprTerm term = expr_term(a, k);
        if (!coefficient_of(sum, term.monomial))
            shift += times(factor * term.coefficient, range_of(scope, term.monomial).low);
        for (size_t other = 0; other < sum->count; other++)
            left[other] -= sum->args[other] == term.monomial ? factor * term.coefficient : 0;
    }
    left[t] = 0;
    *total = (ValueRange){total->low + rest.low - shift, total->high + rest.high - shift};
}

static ValueRange bound_sum(const RangeScope *scope, const Expr *e) {
    enum { MAX_PAIRED_TERMS = 16 };
    long double left[MAX_PAIRED_TERMS];
    bool pairs = e->count <= MAX_PAIRED_TERMS && (expr_has(e, EXPR_FLOOR_DIV) || expr_has(e, EXPR_TRUNC_DIV));
    ValueRange total = exactly(e->value);
    for (size_t t = 0; pairs && t < e->count; t++)
        left[t] = e->coefficients[t];
    for (size_t t = 0; pairs && t < e->count; t++)
        add_remainder(scope, e, t, left, &total);
    for (size_t t = 0; t < e->count; t++) {
        ValueRange term = scaled(range_of(scope, e->args[t]), pairs ? left[t] : e->coefficients[t]);
        total = (ValueRange){total.low + term.low, total.high + term.high};
    }
    if (isnan(total.low) || isnan(total.high))
        return anything;
    return e->divisor == 1 ? total : (ValueRange){floorl(total.low / e->divisor), ceill(total.high / e->divisor)};
}

static long double logarithm(long double value, int64_t base) {
    if (isinf(value))
        return value > 0 ? 64 : -1;
    int result = -1;
    long double power = 1;
    for (; power <= value; result++)
        power *= base;
    return result;
}

static ValueRange bit_and(ValueRange a, ValueRange b) {
    if (a.low == a.high && b.low == b.high && fabsl(a.low) < 0x1p62L && fabsl(b.low) < 0x1p62L)
        return exactly((int64_t)a.low & (int64_t)b.low);
    if (a.low < 0 && b.low < 0)
        return anything;
    return (ValueRange){0, lesser(a.low >= 0 ? a.high : INFINITY, b.low >= 0 ? b.high : INFINITY)};
}

static ValueRange bound_unary(const Expr *e, ValueRange a) {
    switch (e->kind) {
    case EXPR_POWER:
        return (ValueRange){powl(e->value, greater(a.low, 0)), powl(e->value, greater(a.high, 0))};
    case EXPR_LOG:
        return (ValueRange){logarithm(a.low, e->value), logarithm(a.high, e->value)};
    case EXPR_NONNEGATIVE:
        return (ValueRange){a.low >= 0, a.high >= 0};
    default:
        return (ValueRange){a.low == 0 && a.high == 0, a.low <= 0 && a.high >= 0};
    }
}

static ValueRange bound_binary(const Expr *e, ValueRange a, ValueRange b) {
    switch (e->kind) {
    case EXPR_MIN:
        return (ValueRange){lesser(a.low, b.low), lesser(a.high, b.high)};
    case EXPR_MAX:
        return (ValueRange){greater(a.low, b.low), greater(a.high, b.high)};
    case EXPR_FLOOR_DIV:
    case EXPR_TRUNC_DIV:
        return quotient(a, b, e->kind == EXPR_TRUNC_DIV);
    default:
        return bit_and(a, b);
    }
}

ValueRange range_of(const RangeScope *scope, const Expr *e) {
    switch (e->kind) {
    case EXPR_CONSTANT:
        return exactly(e->value);
    case EXPR_SIZE:
        return exactly(scope->bindings->sizes[e->value].value);
    case EXPR_ITERATOR:
        for (int k = scope->depth; k-- > 0;)
            if (scope->iterators[k] == e)
                return scope->ranges[k];
        return anything;
    case EXPR_SUM:
        return bound_sum(scope, e);
    case EXPR_PRODUCT: {
        ValueRange result = exactly(1);
        for (size_t f = 0; f < e->count; f++)
            result = product(result, range_of(scope, e->args[f]));
        return result;
    }
    case EXPR_SELECT:
    case EXPR_IF: {
        ValueRange test = range_of(scope, e->args[0]);
        if (test.low == test.high)
            return range_of(scope, e->args[test.low ? 1 : 2]);
        ValueRange yes = range_of(scope, e->args[1]);
        return e->kind == EXPR_IF && yes.low < yes.high ? yes : either(yes, range_of(scope, e->args[2]));
    }
    case EXPR_BRANCH:
        return (ValueRange){0, 1};
    case EXPR_DATA:
        return scope->unknowns && scope->unknowns[e->value].values
                   ? (ValueRange){0, scope->unknowns[e->value].values - 1}
                   : anything;
    case EXPR_POWER:
    case EXPR_LOG:
    case EXPR_NONNEGATIVE:
    case EXPR_ZERO:
        return bound_unary(e, range_of(scope, e->args[0]));
    case EXPR_MIN:
    case EXPR_MAX:
    case EXPR_FLOOR_DIV:
    case EXPR_TRUNC_DIV:
    case EXPR_BIT_AND:
        return bound_binary(e, range_of(scope, e->args[0]), range_of(scope, e->args[1]));
    default:
        return anything;
    }
}

bool range_enter(RangeScope *scope, const Loop *loop) {
    ValueRange range = {range_of(scope, loop->lower).low, range_of(scope, loop->upper).high - 1};
    if (scope->depth == NEST_MAX_DEPTH || !(range.low <= range.high))
        return false;
    scope->iterators[scope->depth] = loop->iterator;
    scope->ranges[scope->depth++] = range;
    return true;
}
