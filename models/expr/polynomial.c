/* polynomial.c: sums and products in canonical form. */
#include "models/base/integer.h"
#include "models/expr/pool.h"

#include <string.h>

enum { MAX_FACTORS = 24, MAX_SUMMED_DEGREE = 8 };

/* A sum under construction. Its monomials are in the order of their ids. */
typedef struct {
    const Expr *monomials[EXPR_MAX_TERMS];
    int64_t coefficients[EXPR_MAX_TERMS];
    size_t count;
    int64_t constant, divisor;
    bool failed;
} Sum;

size_t expr_term_count(const Expr *e) { return e->kind == EXPR_SUM ? e->count : e->kind != EXPR_CONSTANT; }

ExprTerm expr_term(const Expr *e, size_t index) {
    return e->kind == EXPR_SUM ? (ExprTerm){e->coefficients[index], e->args[index]} : (ExprTerm){1, e};
}

int64_t expr_constant_term(const Expr *e) { return e->kind == EXPR_SUM || e->kind == EXPR_CONSTANT ? e->value : 0; }

int64_t polynomial_content(const Expr *e) {
    int64_t content = 0;
    for (size_t k = 0; k < expr_term_count(e); k++)
        content = int_gcd(expr_term(e, k).coefficient, content);
    return content;
}

static int64_t checked(Sum *sum, Int128 value) {
    if (value >= -INT64_MAX && value <= INT64_MAX)
        return (int64_t)value;
    sum->failed = true;
    return 1;
}

static void sum_start(Sum *sum) {
    sum->count = 0;
    sum->constant = 0;
    sum->divisor = 1;
    sum->failed = false;
}

/* Adds to the numerator. A NULL monomial stands for 1. */
static void sum_add_term(Sum *sum, Int128 coefficient, const Expr *monomial) {
    if (!coefficient)
        return;
    if (!monomial) {
        sum->constant = checked(sum, sum->constant + coefficient);
        return;
    }
    size_t at = sum->count;
    while (at > 0 && sum->monomials[at - 1]->id > monomial->id)
        at--;
    if (at > 0 && sum->monomials[at - 1] == monomial) {
        sum->coefficients[at - 1] = checked(sum, sum->coefficients[at - 1] + coefficient);
        return;
    }
    if (sum->count == EXPR_MAX_TERMS || monomial->kind == EXPR_UNKNOWN) {
        sum->failed = true;
        return;
    }
    for (size_t k = sum->count++; k > at; k--) {
        sum->monomials[k] = sum->monomials[k - 1];
        sum->coefficients[k] = sum->coefficients[k - 1];
    }
    sum->monomials[at] = monomial;
    sum->coefficients[at] = checked(sum, coefficient);
}

/* The terms of `e` with its constant as the last, whose monomial is NULL. */
static ExprTerm term_or_constant(const Expr *e, size_t index) {
    return index < expr_term_count(e) ? expr_term(e, index) : (ExprTerm){expr_constant_term(e), NULL};
}

static void sum_add_scaled(Sum *sum, const Expr *e, int64_t factor) {
    int64_t scale = checked(sum, (Int128)factor * (sum->divisor / expr_divisor(e)));
    for (size_t k = 0; k <= expr_term_count(e); k++) {
        ExprTerm term = term_or_constant(e, k);
        sum_add_term(sum, (Int128)term.coefficient * scale, term.monomial);
    }
}

static const Expr *sum_finish(ExprPool *pool, Sum *sum) {
    if (sum->failed)
        return pool->unknown;
    size_t count = 0;
    int64_t common = sum->divisor == 1 ? 1 : int_gcd(sum->divisor, sum->constant);
    for (size_t k = 0; k < sum->count; k++)
        if (sum->coefficients[k]) {
            common = common == 1 ? 1 : int_gcd(common, sum->coefficients[k]);
            sum->monomials[count] = sum->monomials[k];
            sum->coefficients[count++] = sum->coefficients[k];
        }
    if (common > 1) {
        for (size_t k = 0; k < count; k++)
            sum->coefficients[k] /= common;
        sum->constant /= common;
        sum->divisor /= common;
    }
    if (sum->divisor == 1 && count == 0)
        return expr_constant(pool, sum->constant);
    if (sum->divisor == 1 && count == 1 && sum->constant == 0 && sum->coefficients[0] == 1)
        return sum->monomials[0];
    return pool_intern(pool, (Expr){.kind = EXPR_SUM,
                                    .value = sum->constant,
                                    .divisor = sum->divisor,
                                    .count = count,
                                    .args = count ? sum->monomials : NULL,
                                    .coefficients = count ? sum->coefficients : NULL});
}

static const Expr *combine(ExprPool *pool, const Expr *a, int64_t a_factor, const Expr *b, int64_t b_factor) {
    Sum sum;
    sum_start(&sum);
    int64_t a_divisor = expr_divisor(a), b_divisor = expr_divisor(b);
    sum.divisor = checked(&sum, (Int128)a_divisor * (b_divisor / int_gcd(a_divisor, b_divisor)));
    sum_add_scaled(&sum, a, a_factor);
    sum_add_scaled(&sum, b, b_factor);
    return sum_finish(pool, &sum);
}

const Expr *polynomial_with_terms(ExprPool *pool, const Expr *e, const Expr *const *terms) {
    Sum sum;
    sum_start(&sum);
    for (size_t k = 0; k < e->count; k++)
        sum.divisor = checked(&sum, (Int128)sum.divisor *
                                        (expr_divisor(terms[k]) / int_gcd(sum.divisor, expr_divisor(terms[k]))));
    sum_add_term(&sum, (Int128)e->value * sum.divisor, NULL);
    for (size_t k = 0; k < e->count; k++)
        sum_add_scaled(&sum, terms[k], e->coefficients[k]);
    sum.divisor = checked(&sum, (Int128)sum.divisor * e->divisor);
    return sum_finish(pool, &sum);
}

const Expr *expr_add(ExprPool *pool, const Expr *a, const Expr *b) {
    if (a == pool->zero || b == pool->zero)
        return a == pool->zero ? b : a;
    return combine(pool, a, 1, b, 1);
}

const Expr *expr_sub(ExprPool *pool, const Expr *a, const Expr *b) {
    return b == pool->zero ? a : combine(pool, a, 1, b, -1);
}

const Expr *expr_offset(ExprPool *pool, const Expr *a, int64_t by) {
    return by ? combine(pool, a, 1, pool->one, by) : a;
}

const Expr *expr_scale(ExprPool *pool, const Expr *a, int64_t by) {
    return by == 1 ? a : combine(pool, a, by, pool->zero, 0);
}

const Expr *expr_exact_div(ExprPool *pool, const Expr *a, int64_t divisor) {
    if (divisor == 0 || divisor == INT64_MIN)
        return pool->unknown;
    Sum sum;
    sum_start(&sum);
    sum.divisor = expr_divisor(a);
    sum_add_scaled(&sum, a, divisor < 0 ? -1 : 1);
    sum.divisor = checked(&sum, (Int128)sum.divisor * int_abs(divisor));
    return sum_finish(pool, &sum);
}

/* The atoms of a monomial, in the order of their ids. */
typedef struct {
    const Expr *atoms[2 * MAX_FACTORS];
    size_t count;
} Factors;

static void factors_include(Factors *factors, const Expr *monomial) {
    if (!monomial)
        return;
    size_t count = monomial->kind == EXPR_PRODUCT ? monomial->count : 1;
    for (size_t k = 0; k < count; k++) {
        const Expr *atom = monomial->kind == EXPR_PRODUCT ? monomial->args[k] : monomial;
        size_t at = factors->count++;
        for (; at > 0 && factors->atoms[at - 1]->id > atom->id; at--)
            factors->atoms[at] = factors->atoms[at - 1];
        factors->atoms[at] = atom;
    }
}

static bool factors_remove(Factors *factors, const Expr *atom) {
    for (size_t k = 0; k < factors->count; k++)
        if (factors->atoms[k] == atom) {
            memmove(&factors->atoms[k], &factors->atoms[k + 1], (--factors->count - k) * sizeof atom);
            return true;
        }
    return false;
}

/* NULL for the empty product. */
static const Expr *factors_finish(ExprPool *pool, const Factors *factors) {
    if (factors->count <= 1)
        return factors->count ? factors->atoms[0] : NULL;
    if (factors->count > MAX_FACTORS)
        return pool->unknown;
    return pool_intern(pool, (Expr){.kind = EXPR_PRODUCT, .count = factors->count, .args = factors->atoms});
}

const Expr *expr_mul(ExprPool *pool, const Expr *a, const Expr *b) {
    if (a->kind == EXPR_CONSTANT || b->kind == EXPR_CONSTANT)
        return a->kind == EXPR_CONSTANT ? expr_scale(pool, b, a->value) : expr_scale(pool, a, b->value);
    Sum sum;
    sum_start(&sum);
    sum.divisor = checked(&sum, (Int128)expr_divisor(a) * expr_divisor(b));
    for (size_t i = 0; i <= expr_term_count(a) && !sum.failed; i++)
        for (size_t j = 0; j <= expr_term_count(b); j++) {
            ExprTerm left = term_or_constant(a, i), right = term_or_constant(b, j);
            Factors factors = {0};
            factors_include(&factors, left.monomial);
            factors_include(&factors, right.monomial);
            sum_add_term(&sum, (Int128)left.coefficient * right.coefficient, factors_finish(pool, &factors));
        }
    return sum_finish(pool, &sum);
}

static const Expr *term_value(ExprPool *pool, int64_t coefficient, const Factors *factors, int64_t divisor) {
    const Expr *monomial = factors_finish(pool, factors);
    const Expr *value = expr_scale(pool, monomial ? monomial : pool->one, coefficient);
    return divisor == 1 ? value : expr_exact_div(pool, value, divisor);
}

int expr_polynomial_in(ExprPool *pool, const Expr *e, const Expr *x, const Expr **coefficients, int max_degree) {
    for (int k = 0; k <= max_degree; k++)
        coefficients[k] = pool->zero;
    if (e->kind == EXPR_UNKNOWN)
        return -1;
    if (!expr_mentions(e, x)) {
        coefficients[0] = e;
        return 0;
    }
    int highest = 0;
    for (size_t k = 0; k <= expr_term_count(e); k++) {
        ExprTerm term = term_or_constant(e, k);
        Factors factors = {0};
        factors_include(&factors, term.monomial);
        int degree = 0;
        while (factors_remove(&factors, x))
            degree++;
        const Expr *rest = term_value(pool, term.coefficient, &factors, expr_divisor(e));
        if (degree > max_degree || expr_mentions(rest, x))
            return -1;
        coefficients[degree] = expr_add(pool, coefficients[degree], rest);
        highest = degree > highest ? degree : highest;
    }
    return highest;
}

/* NULL unless `by` divides `term`. */
static const Expr *divide_term(ExprPool *pool, ExprTerm term, ExprTerm by) {
    if (term.coefficient == 0)
        return pool->zero;
    if (term.coefficient % by.coefficient)
        return NULL;
    Factors factors = {0}, removed = {0};
    factors_include(&factors, term.monomial);
    factors_include(&removed, by.monomial);
    for (size_t k = 0; k < removed.count; k++)
        if (!factors_remove(&factors, removed.atoms[k]))
            return NULL;
    return term_value(pool, term.coefficient / by.coefficient, &factors, 1);
}

static int monomial_degree(const Expr *monomial) { return monomial->kind == EXPR_PRODUCT ? (int)monomial->count : 1; }

/* Long division by a term of highest degree in `b`. It stops when no term of the remainder is a multiple of that. */
ExprDivision expr_divide(ExprPool *pool, const Expr *a, const Expr *b) {
    ExprDivision result = {pool->zero, a};
    if (b == pool->zero || expr_divisor(a) != 1 || expr_divisor(b) != 1 || expr_has(b, EXPR_UNKNOWN))
        return result;
    ExprTerm leading = term_or_constant(b, 0);
    for (size_t k = 1; k < expr_term_count(b); k++)
        if (monomial_degree(expr_term(b, k).monomial) > monomial_degree(leading.monomial))
            leading = expr_term(b, k);
    for (size_t k = 0, steps = 0; k <= expr_term_count(result.remainder) && steps < EXPR_MAX_TERMS; k++) {
        const Expr *part = divide_term(pool, term_or_constant(result.remainder, k), leading);
        if (!part || part == pool->zero)
            continue;
        result.quotient = expr_add(pool, result.quotient, part);
        result.remainder = expr_sub(pool, result.remainder, expr_mul(pool, part, b));
        steps++;
        k = SIZE_MAX; /* start again */
    }
    return result;
}

const Expr *expr_quotient(ExprPool *pool, const Expr *a, const Expr *b) {
    ExprDivision division = expr_divide(pool, a, b);
    return division.remainder == pool->zero && b != pool->zero ? division.quotient : NULL;
}

/* The power sums S(k) = 0^k + ... + (count - 1)^k follow from count^(k+1) = sum over j <= k of C(k+1, j) * S(j). */
const Expr *expr_sum_over(ExprPool *pool, const Expr *e, const Expr *x, const Expr *count) {
    const Expr *coefficients[MAX_SUMMED_DEGREE + 1], *power_sums[MAX_SUMMED_DEGREE + 1];
    int degree = expr_polynomial_in(pool, e, x, coefficients, MAX_SUMMED_DEGREE);
    if (degree < 0)
        return NULL;
    const Expr *total = pool->zero, *power = pool->one;
    for (int k = 0; k <= degree; k++) {
        power = expr_mul(pool, power, count);
        const Expr *rest = power;
        int64_t binomial = 1;
        for (int j = 0; j < k; j++) {
            rest = combine(pool, rest, 1, power_sums[j], -binomial);
            binomial = binomial * (k + 1 - j) / (j + 1);
        }
        power_sums[k] = expr_exact_div(pool, rest, k + 1);
        total = expr_add(pool, total, expr_mul(pool, coefficients[k], power_sums[k]));
    }
    return total;
}
