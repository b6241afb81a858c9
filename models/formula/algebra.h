/* algebra.h: formulas, which are expressions over the reals: polynomials with fractions for coefficients, in sizes,
 * iterators, their reciprocals and logarithms, and any integer expression kept whole. Add them and scale them as
 * expressions; multiply them here. One that cannot be formed is EXPR_UNKNOWN. */
#pragma once

#include "models/sizes/range.h"

enum { TERM_MAX_FACTORS = 12 };

typedef struct {
    const Expr *atom;
    int exponent;
} Factor;

typedef struct {
    int64_t numerator, denominator;
    int count;
    Factor factors[TERM_MAX_FACTORS];
} Term;

/* The terms of a formula, the constant one last. */
size_t formula_term_count(const Expr *f);
/* False if it has too many factors. */
bool formula_term(const Expr *f, size_t index, Term *term);
const Expr *formula_of_term(ExprPool *pool, const Term *term);
int term_exponent(const Term *term, const Expr *atom);

const Expr *formula_mul(ExprPool *pool, const Expr *a, const Expr *b);
/* `b` must be one term, or divide `a`. */
const Expr *formula_div(ExprPool *pool, const Expr *a, const Expr *b);
const Expr *formula_log2(ExprPool *pool, const Expr *a);
const Expr *formula_ceil(ExprPool *pool, const Expr *a);
/* The argument of `atom` if it is that function; else NULL. */
const Expr *formula_log2_argument(const Expr *atom);
const Expr *formula_ceil_argument(const Expr *atom);
const Expr *formula_power(ExprPool *pool, int64_t base, const Expr *exponent);
/* The sum of `f` over lower <= x < upper. Its terms must be polynomial or geometric in `x`. */
const Expr *formula_sum(ExprPool *pool, const Expr *f, const Expr *x, const Expr *lower, const Expr *upper);

/* With each iterator at the low end of its range in `point`. NaN if it has no value. */
long double formula_value(const RangeScope *point, const Expr *f);

typedef enum {
    GROWTH_LARGE, /* terms of lower degree in it are negligible */
    GROWTH_FREE,  /* may be large or small */
    GROWTH_SMALL, /* counts as a constant */
} Growth;

/* `f` without the terms that others outgrow. `growth` is indexed like the sizes. */
const Expr *formula_leading(ExprPool *pool, const Expr *f, const Growth *growth);
