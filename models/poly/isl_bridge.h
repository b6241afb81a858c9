/* isl_bridge.h: two executions of statements as a point in one isl space, and the sets that a dependence test needs.
 *
 * The loops around both (the context) have one dimension each, and the loops of either side their own. Whatever is not
 * affine is left unconstrained, so a set may be too large but never too small. Sets are returned to the caller, and are
 * NULL once isl has reached its limit of operations. */
#pragma once

#include "models/nest/nest.h"

#include <isl/set.h>

typedef enum { SIDE_FIRST, SIDE_SECOND } Side;
typedef enum { RELATION_LESS, RELATION_EQUAL } Relation;
enum { SPACE_MAX_SYMBOLS = 12 };

typedef struct {
    Arena *arena;
    ExprPool *pool;
    isl_ctx *ctx;
    const Expr *const *sizes; /* their values; NULL for any */
    NodeList context, loops[2];
    size_t most_symbols; /* up to SPACE_MAX_SYMBOLS; each is a dimension, and dimensions cost time */
    /* Set while it is used: */
    bool inexact;                           /* some set is too large */
    const Expr *symbols[SPACE_MAX_SYMBOLS]; /* sizes, and other values that are the same on both sides */
    size_t symbol_count;
} PairSpace;

/* Where the loops and guards in `path` let one side run. */
isl_set *sets_domain(PairSpace *space, const NodeList *path, Side side);
/* Where `a`, on its side, is less than or equal to `b` on its own. */
isl_set *sets_compare(PairSpace *space, const Expr *a, Side a_side, Relation relation, const Expr *b, Side b_side);

/* The part of `set` where no size, or other symbol that is known not to be, is negative. */
isl_set *sets_with_signs(PairSpace *space, isl_set *set);

/* At some point of `set`, how much further the second side is than the first in each of their `count` first loops. */
bool sets_sample_distance(const PairSpace *space, isl_set *set, size_t count, int64_t *distance);
