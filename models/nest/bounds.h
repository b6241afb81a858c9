/* bounds.h: the bounds of loops that change places. */
#pragma once

#include "models/nest/nest.h"

typedef VEC(const Expr *) ExprList;

/* `e` with `sizes[k]` in place of size k. */
const Expr *expr_with_sizes(ExprPool *pool, const Expr *e, const Expr *const *sizes);

/* The expressions whose minimum (for EXPR_MIN) or maximum (for EXPR_MAX) is `e`; at least one. */
ExprList bounds_terms(Arena *arena, ExprPool *pool, const Expr *e, ExprKind kind);

/* An expression free of the iterators of `loops` (outermost first) that `e` never exceeds while they run, or with
 * `greatest` false, never falls below. NULL if none is found. */
const Expr *bounds_extreme(Arena *arena, ExprPool *pool, const Expr *e, const NodeList *loops, bool greatest);

typedef struct {
    const Expr *lower, *upper;
} Bounds;

/* Bounds for each loop of `order`, a permutation of the perfectly nested `loops`, under which the same iterations run,
 * provided that the body is guarded by `*condition`. NULL if there are none. */
const Bounds *bounds_reorder(Arena *arena, ExprPool *pool, const NodeList *loops, const NodeList *order,
                             const Expr **condition);

/* The range of the last of `loops` over all iterations of the others. False if it has none. */
bool bounds_hull(Arena *arena, ExprPool *pool, const NodeList *loops, Bounds *hull);
