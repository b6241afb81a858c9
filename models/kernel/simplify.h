/* simplify.h: expressions at given sizes, made as plain as the ranges of their iterators allow. */
#pragma once

#include "models/sizes/range.h"

/* The same value at every point of `scope`. Sizes become constants, but for trip counts with a fraction. */
const Expr *simplify_exactly(ExprPool *pool, const RangeScope *scope, const Expr *e);

/* An integer in which each clamp, choice and wrap-around goes as it does in the middle of `scope`. */
const Expr *simplify_to_middle(ExprPool *pool, const RangeScope *scope, const Expr *e);

/* A condition that holds wherever `condition` does, made of its data branches and the affine tests that it implies. */
const Expr *simplify_to_hull(ExprPool *pool, const Expr *condition);
