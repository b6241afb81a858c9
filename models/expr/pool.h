/* pool.h: interning, for the constructors in this folder alone. */
#pragma once

#include "models/expr/expr.h"

enum { DECISION_CACHE_SIZE = 1024 };

/* A remembered result of an operation on decision diagrams. */
typedef struct {
    const Expr *a, *b, *c, *result;
} Decision;

struct ExprPool {
    Arena *arena, *table_arena;
    const ExprPool *parent;
    const Expr **table;
    uint32_t *hashes; /* of each entry, so that a search need not fetch it; 0 where there is none */
    size_t count, capacity;
    uint32_t next_id;
    size_t work, work_limit;
    const Expr *zero, *one, *unknown;
    Decision *decisions; /* DECISION_CACHE_SIZE of them, made on first use */
};

/* The one expression equal to `shape`, of which kind, value, divisor, count, args and coefficients are read. The caller
 * has put it in canonical form. Unknown if any arg is, or past a limit. */
const Expr *pool_intern(ExprPool *pool, Expr shape);

const Expr *pool_unary(ExprPool *pool, ExprKind kind, int64_t value, const Expr *a);
const Expr *pool_binary(ExprPool *pool, ExprKind kind, const Expr *a, const Expr *b);
const Expr *pool_ternary(ExprPool *pool, ExprKind kind, const Expr *a, const Expr *b, const Expr *c);

/* Counts a step of work. False once the limit is passed. */
static inline bool pool_step(ExprPool *pool) { return ++pool->work <= pool->work_limit; }

/* The greatest common divisor of the coefficients, without the constant term; 0 for a constant. */
int64_t polynomial_content(const Expr *e);
/* The sum `e`, with `terms` in place of its monomials. */
const Expr *polynomial_with_terms(ExprPool *pool, const Expr *e, const Expr *const *terms);
