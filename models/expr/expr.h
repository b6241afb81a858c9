/* expr.h: symbolic integers and conditions over sizes and loop iterators.
 *
 * Expressions are immutable, interned and kept in a canonical form, so equal polynomials are the same pointer. Integers
 * are mathematical: nothing wraps. Whatever would overflow 64 bits or grow past the limits below becomes EXPR_UNKNOWN,
 * which spreads to everything built from it.
 *
 * A condition is the constant 0 or 1, or an EXPR_IF: an ordered binary decision diagram over tests. The paths from its
 * root to 1 are therefore disjoint conjunctions. A condition can be used as the integer 0 or 1. */
#pragma once

#include "models/base/arena.h"

#include <stdbool.h>
#include <stdint.h>

enum { EXPR_MAX_TERMS = 256, EXPR_MAX_HEIGHT = 400, EXPR_MAX_WEIGHT = 1 << 15 };

typedef enum {
    EXPR_CONSTANT, /* value */
    EXPR_UNKNOWN,

    EXPR_SIZE,     /* `value` indexes the nest's sizes; never negative */
    EXPR_ITERATOR, /* `value` tells it from the nest's other iterators */
    EXPR_DATA,     /* an integer that depends on data: `value` indexes the nest's unknowns; it changes with its args */
    EXPR_BASE,     /* the address of an array; only inside the front end */
    EXPR_VARIABLE, /* a temporary of some algorithm; never in a nest */

    EXPR_SUM,       /* (value + sum of coefficients[k] * args[k]) / divisor, which divides exactly; no arg is a sum */
    EXPR_PRODUCT,   /* of args, none of them a constant, sum or product; a power repeats its arg */
    EXPR_FLOOR_DIV, /* args[0] / args[1], rounded down */
    EXPR_TRUNC_DIV, /* args[0] / args[1], rounded towards zero as in C */
    EXPR_MIN,       /* of two args */
    EXPR_MAX,
    EXPR_POWER,   /* value ^ args[0]; value >= 2; a negative exponent counts as 0 */
    EXPR_LOG,     /* floor(log of args[0] to the base `value`); -1 if args[0] < 1 */
    EXPR_BIT_AND, /* of two args, in two's complement */
    EXPR_SELECT,  /* condition args[0] ? args[1] : args[2] */

    EXPR_IF, /* test args[0] ? condition args[1] : condition args[2] */
    /* Tests, found only as args[0] of an EXPR_IF: */
    EXPR_NONNEGATIVE, /* args[0] >= 0 */
    EXPR_ZERO,        /* args[0] == 0 */
    EXPR_BRANCH, /* depends on data: `value` indexes the nest's data branches; it is decided anew when its args change
                  */
} ExprKind;

#define EXPR_KIND_BIT(kind) (1U << (kind))

typedef struct Expr Expr;
struct Expr {
    ExprKind kind;
    unsigned kinds;   /* EXPR_KIND_BIT of its own kind and of every part's */
    bool nonnegative; /* known from its form alone */
    uint16_t height;
    uint32_t weight; /* its parts, counted as often as they occur; this bounds any walk over it */
    uint32_t id;     /* order of creation, which is the canonical order */
    uint32_t count;
    int64_t value, divisor;
    const Expr *const *args;
    const int64_t *coefficients;
};

/* Where expressions are interned. A child pool sees all of its parent's expressions and adds its own to `arena`, so
 * threads can work on one nest at once; the parent must not grow while a child is in use. */
typedef struct ExprPool ExprPool;
ExprPool *expr_pool_new(Arena *arena, const ExprPool *parent);
/* Puts the table that finds expressions, and those that it grows into, in `arena`. It is made as small as it can be. */
void expr_pool_move_table(ExprPool *pool, Arena *arena);
/* The steps of work done in this pool so far. Past the limit (none at first), all that is built is EXPR_UNKNOWN. */
size_t expr_pool_work(const ExprPool *pool);
void expr_pool_limit_work(ExprPool *pool, size_t limit);

/* Leaves */
const Expr *expr_constant(ExprPool *pool, int64_t value);
const Expr *expr_unknown(ExprPool *pool);
const Expr *expr_size(ExprPool *pool, size_t index);
const Expr *expr_base(ExprPool *pool, size_t index);
/* A new symbol, unlike any other in the pool. `kind` is EXPR_ITERATOR or EXPR_VARIABLE. */
const Expr *expr_fresh(ExprPool *pool, ExprKind kind, bool nonnegative);
const Expr *expr_data(ExprPool *pool, size_t index, const Expr *const *args, size_t count);

/* Arithmetic */
const Expr *expr_add(ExprPool *pool, const Expr *a, const Expr *b);
const Expr *expr_sub(ExprPool *pool, const Expr *a, const Expr *b);
const Expr *expr_mul(ExprPool *pool, const Expr *a, const Expr *b);
const Expr *expr_offset(ExprPool *pool, const Expr *a, int64_t by);
const Expr *expr_scale(ExprPool *pool, const Expr *a, int64_t by);
/* a / divisor, where the caller knows that it divides, as 2 does n*(n+1); or where a fraction is wanted. */
const Expr *expr_exact_div(ExprPool *pool, const Expr *a, int64_t divisor);
const Expr *expr_floor_div(ExprPool *pool, const Expr *a, const Expr *b);
const Expr *expr_ceil_div(ExprPool *pool, const Expr *a, const Expr *b); /* b > 0 */
const Expr *expr_trunc_div(ExprPool *pool, const Expr *a, const Expr *b);
const Expr *expr_floor_mod(ExprPool *pool, const Expr *a, const Expr *b); /* a - b * floor(a / b) */
const Expr *expr_min(ExprPool *pool, const Expr *a, const Expr *b);
const Expr *expr_max(ExprPool *pool, const Expr *a, const Expr *b);
const Expr *expr_power(ExprPool *pool, int64_t base, const Expr *exponent);
const Expr *expr_log(ExprPool *pool, int64_t base, const Expr *a);
const Expr *expr_bit_and(ExprPool *pool, const Expr *a, const Expr *b);
const Expr *expr_bit_xor(ExprPool *pool, const Expr *a, const Expr *b);
const Expr *expr_select(ExprPool *pool, const Expr *condition, const Expr *yes, const Expr *no);

/* Conditions */
const Expr *expr_at_least(ExprPool *pool, const Expr *a, const Expr *b); /* a >= b */
const Expr *expr_less(ExprPool *pool, const Expr *a, const Expr *b);
const Expr *expr_equal(ExprPool *pool, const Expr *a, const Expr *b);
const Expr *expr_branch(ExprPool *pool, size_t index, const Expr *const *args, size_t count);
const Expr *expr_not(ExprPool *pool, const Expr *a);
const Expr *expr_and(ExprPool *pool, const Expr *a, const Expr *b);
const Expr *expr_or(ExprPool *pool, const Expr *a, const Expr *b);
const Expr *expr_if(ExprPool *pool, const Expr *condition, const Expr *yes, const Expr *no);
/* The condition that `test`, an args[0] of some EXPR_IF, holds. */
const Expr *expr_test_holds(ExprPool *pool, const Expr *test);
/* `e` (an integer or a condition) simplified for the cases where the condition `known` holds. */
const Expr *expr_assuming(ExprPool *pool, const Expr *e, const Expr *known);

/* Queries */
static inline bool expr_has(const Expr *e, ExprKind kind) { return e->kinds & EXPR_KIND_BIT(kind); }
static inline bool expr_is(const Expr *e, int64_t value) { return e->kind == EXPR_CONSTANT && e->value == value; }
static inline bool expr_is_condition(const Expr *e) { return e->kind == EXPR_IF || expr_is(e, 0) || expr_is(e, 1); }
bool expr_mentions(const Expr *e, const Expr *part);
/* The first factor of a term of `e` whose kind is in the mask `kinds` and that mentions `x`; or NULL. */
const Expr *expr_find_factor(const Expr *e, unsigned kinds, const Expr *x);
/* Calls `visit` once on each distinct part of `e` that has this kind, inner parts first. */
void expr_each(const Expr *e, ExprKind kind, void (*visit)(const Expr *part, void *context), void *context);

/* Any expression seen as a sum: (constant + sum of coefficient * monomial) / divisor. */
typedef struct {
    int64_t coefficient;
    const Expr *monomial;
} ExprTerm;
size_t expr_term_count(const Expr *e);
ExprTerm expr_term(const Expr *e, size_t index);
int64_t expr_constant_term(const Expr *e);
static inline int64_t expr_divisor(const Expr *e) { return e->kind == EXPR_SUM ? e->divisor : 1; }

/* Writes e as the sum of coefficients[k] * x^k, for k up to `max_degree`, with coefficients free of the atom `x`.
 * Returns the degree, or -1 if it is higher or `x` also occurs inside another atom. */
int expr_polynomial_in(ExprPool *pool, const Expr *e, const Expr *x, const Expr **coefficients, int max_degree);
/* Polynomial division in whole coefficients: a = quotient * b + remainder. */
typedef struct {
    const Expr *quotient, *remainder;
} ExprDivision;
ExprDivision expr_divide(ExprPool *pool, const Expr *a, const Expr *b);
/* a / b if that division leaves no remainder; else NULL. */
const Expr *expr_quotient(ExprPool *pool, const Expr *a, const Expr *b);
/* The sum of `e` over 0 <= x < count, for count >= 0; NULL unless `e` is a polynomial in `x` of degree 8 or less. */
const Expr *expr_sum_over(ExprPool *pool, const Expr *e, const Expr *x, const Expr *count);

/* Rebuilds `e` from the inside out, simplifying on the way. `replace` sees each part whose kind is in the mask `kinds`,
 * with its own parts already rebuilt, and returns what to put there, or NULL to keep it. It sees a test as the test
 * itself, and replaces it with a condition. */
typedef const Expr *ExprReplacer(ExprPool *pool, const Expr *part, void *context);
const Expr *expr_rewrite(ExprPool *pool, const Expr *e, unsigned kinds, ExprReplacer *replace, void *context);
/* `e` with `by` in place of the atom or test `x`. */
const Expr *expr_substitute(ExprPool *pool, const Expr *e, const Expr *x, const Expr *by);

/* Computes `e`. `leaf` supplies sizes, iterators, variables, data and data branches (0 or 1), or returns false. False
 * if a leaf has no value, on division by zero, and on overflow. */
typedef bool ExprLeafValue(const Expr *leaf, int64_t *value, void *context);
bool expr_evaluate(const Expr *e, ExprLeafValue *leaf, void *context, int64_t *value);

/* `e` in the usual notation (+ - * / ^ min max floor log2), terms of highest degree first. `name` names the leaves. */
typedef const char *ExprLeafName(const Expr *leaf, void *context);
const char *expr_format(Arena *arena, const Expr *e, ExprLeafName *name, void *context);
