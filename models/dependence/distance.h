/* distance.h: the quick dependence test: how many iterations of one loop may lie between two accesses to the same
 * bytes, at given sizes. It never misses a dependence, and says whether it may have found too many. */
#pragma once

#include "models/nest/bounds.h"
#include "models/poly/affine.h"
#include "models/sizes/range.h"

/* A loop at the given sizes. */
typedef struct LoopDomain LoopDomain;
struct LoopDomain {
    const Node *node;
    int depth;                               /* 0 for an outermost loop */
    const LoopDomain *loops[NEST_MAX_DEPTH]; /* by depth: those around it, and itself */
    uint32_t needs;                          /* by depth: itself, and the loops that its bounds follow from */
    ExprList bounds;                         /* each is >= 0 */
    RangeScope ranges;
};

/* An access in a loop, at the given sizes. */
typedef struct {
    const Node *node;
    const LoopDomain *loop; /* the innermost around it */
    const Expr *offset;
    ExprList conditions; /* of the guards around it */
    NodeList path;       /* those guards and the loops, outermost first */
} AccessDomain;

typedef enum {
    DISTANCE_EXACT,   /* both ends of the range occur */
    DISTANCE_AT_MOST, /* the range may be too wide */
    DISTANCE_UNKNOWN, /* data, or a product of iterators, decides whether the addresses meet */
} DistanceKind;

typedef struct {
    DistanceKind kind;
    Interval range; /* empty if they never meet */
} Distance;

/* By depth: the loops with which `e`, an expression inside `loop`, changes directly or through their bounds. */
uint32_t distance_loops_behind(const LoopDomain *loop, const Expr *e);

/* The iterator of the loop at `depth` when `second` runs, less that when `first` does, where the two touch the same
 * bytes in one iteration of the `shared` outermost loops. Both lie in that loop. `arena` is for scratch. */
Distance distance_between(Arena *arena, ExprPool *pool, const AccessDomain *first, const AccessDomain *second,
                          int shared, int depth);
