/* pieces.h: expressions and conditions at given sizes, as affine forms over disjoint polytopes.
 *
 * Where that cannot be done as the loops stand, the scope's `obstacle` says what would help, such as unrolling a loop.
 * From then on every result is empty, until the caller clears it. */
#pragma once

#include "models/lower/stream.h"
#include "models/sizes/range.h"

/* A step allocates a few hundred bytes; making a polytope costs as much as this many. */
enum { POLYTOPE_STEPS = 4 };

typedef enum {
    OBSTACLE_NONE,
    OBSTACLE_PERIOD,     /* `level` must be strip-mined by `period` */
    OBSTACLE_NOT_AFFINE, /* `level` must be unrolled, or cut into slabs in which it is held fixed */
    OBSTACLE_UNDEFINED,  /* a division by zero, or a value that is not known */
    OBSTACLE_TOO_LARGE,
    OBSTACLE_TOO_DEEP,
    OBSTACLE_TOO_MUCH_WORK,
} ObstacleKind;

typedef struct {
    ObstacleKind kind;
    int level;
    int64_t period;
} Obstacle;

typedef struct {
    long double extent; /* the most values that it takes */
    bool held;          /* wherever it occurs in something that is not affine, it stands for `value` */
    int64_t value;
    bool ignores_periods; /* it is held, and cannot be strip-mined any further */
} LevelState;

/* A doubling loop is never longer. */
enum { SCOPE_SHORT_LEVEL = 64 };

/* What is known at one place in a nest. */
typedef struct {
    Arena *arena; /* for results */
    RangeScope loops;
    Affine values[NEST_MAX_DEPTH]; /* of the iterators in `loops`, over the levels */
    LevelState levels[STREAM_MAX_DEPTH];
    /* Set for an address: a power of one form is replaced by its chords over slabs of this width, which is chosen if 0.
     * A long level is then not held, since that would make up reuse. */
    int64_t *chord_width;
    int64_t exact_rows; /* a range up to this long gets slabs of one point */
    bool has_chords;    /* some were made, of more than one point */
    /* A quotient may become one more dimension, which keeps the number of points. No loop may follow it. */
    bool may_add_quotients;
    int64_t budget; /* steps of work left */
    Obstacle obstacle;
} AffineScope;

typedef VEC(const Polytope *) Polytopes;

typedef struct {
    const Polytope *where;
    Affine value;
} Piece;
typedef VEC(Piece) Pieces;

/* Each appends to its last argument. `e` holds no data and no data branches. */
void pieces_of(AffineScope *scope, const Expr *e, const Polytope *where, Pieces *pieces);
/* The parts of `where` in which factor * e + rest >= 0. */
void pieces_require(AffineScope *scope, int64_t factor, const Expr *e, const Affine *rest, const Polytope *where,
                    Polytopes *parts);
/* The parts in which an EXPR_NONNEGATIVE or EXPR_ZERO test comes out as `outcome`. */
void pieces_test(AffineScope *scope, const Expr *test, bool outcome, const Polytope *where, Polytopes *parts);

/* Records an obstacle, unless there is one already. */
void scope_block(AffineScope *scope, ObstacleKind kind);
/* Takes steps off the budget. False if there is an obstacle, which may be that the budget has run out. */
bool scope_spend(AffineScope *scope, int64_t steps);
/* polytope_where, charged to the budget. */
const Polytope *scope_where(AffineScope *scope, const Polytope *where, const Affine *constraints, size_t count);
/* affine_add, with overflow as an obstacle. */
void scope_add(AffineScope *scope, Affine *sum, int64_t factor, const Affine *term);
