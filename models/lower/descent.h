/* descent.h: goes down a nest at given sizes, and tells a visitor at which integer points each node runs.
 *
 * A loop becomes one level of the polytopes if all that the descent or its visitor meets inside it is affine, piece by
 * piece. If not, the descent rewinds to the start of the loop and tries it in another shape: strip-mined by a period,
 * unrolled, or as a last resort cut into slabs, in each of which the iterator is held at its middle value. */
#pragma once

#include "models/lower/pieces.h"
#include "models/lower/probability.h"

typedef struct {
    const Polytope *where;
    const Expr *condition; /* the condition on data branches alone under which these points are reached */
    long double points;
} Cell;

/* Disjoint cells, none of them empty. */
typedef VEC(Cell) Cells;

/* A part of the nest that could not be followed exactly. */
typedef struct {
    const Node *node;
    /* OBSTACLE_NOT_AFFINE: a loop was cut into slabs. OBSTACLE_PERIOD: a guard's tests of remainders were given
     * probabilities, like data branches. Otherwise what `node` does is left out. */
    ObstacleKind why;
} Gap;
typedef VEC(Gap) Gaps;

typedef struct Descent Descent;

/* The visitor keeps its results in a list whose length is `*Descent.results`; rewinding shortens it. It may leave an
 * obstacle in the scope. Any function may be NULL. */
typedef struct {
    /* Before the body of `owner`, which is NULL for the function's; a loop's may be visited in several parts. */
    void (*body)(Descent *descent, const Node *owner, const Cells *region);
    void (*loop)(Descent *descent, const Node *loop, const Cells *region); /* where it is entered */
    void (*access)(Descent *descent, const Node *access, const Cells *region);
    int64_t most_copies; /* of a body, by unrolling */
    int64_t slabs;
} Visitor;

struct Descent {
    Arena *arena;
    ExprPool *pool;
    const Visitor *visitor;
    void *context;
    size_t *results;
    Gaps gaps;

    /* Of the place being visited. */
    AffineScope scope;
    int position[STREAM_MAX_DEPTH + 1];
    const Node *loop[STREAM_MAX_DEPTH];
    const Node *innermost; /* loop of the nest, or NULL */
    bool skips_periods;    /* in the guard that is being applied */
    int64_t copies;        /* that unrolling makes of it */
    int64_t most_parts;    /* that one level of the outermost loop was cut into */
    bool is_coarse;        /* that loop is on its second try, in which long levels are not unrolled */
    double share;          /* below 1 inside a loop whose mean trip count was rounded up */

    int64_t steps; /* that it may take; 0 for the usual budget */
};

/* Set the fields up to `results` first, and `steps`. */
void descend(Descent *descent, const NodeList *nodes, const Bindings *bindings);

/* The part of `region` where `condition` may hold. */
Cells descent_where(Descent *descent, const Cells *region, const Expr *condition);
/* Adds `where`, a part of `cell`, to `region`, unless it is empty. */
void descent_add_part(Descent *descent, Cells *region, const Cell *cell, const Polytope *where);
/* Whether a level of this extent could be unrolled whole here. */
bool descent_can_unroll(const Descent *descent, long double extent);
