/* rewrite.h: a nest as it would be if its source were rewritten by a list of steps, and whether it may be.
 *
 * Steps that move code apply in the order given, and each is checked against the dependences of what it moves. Steps
 * that change how arrays are stored apply after them. A rewrite that is illegal is still carried out, so that its
 * figures can be shown beside the reason. */
#pragma once

#include "models/base/budget.h"
#include "models/report/report.h"
#include "models/rewrite/steps.h"

/* One loop of a Reshape. */
typedef struct {
    size_t id;               /* of its node */
    size_t head_id, tail_id; /* of its copies around the head and the tail; its own id where it has none */
    SourceLoc loc;
    const char *variable; /* may be NULL */
    const Expr *iterator;
    const Expr *lower, *upper; /* after the step; for a tile loop, the range of the iterator that it splits */
    bool bounds_changed;       /* other than by the edges of its own tile: the nest is not rectangular */
    bool is_concurrent;        /* threads or SIMD lanes share its iterations, and the step checks that they still may */
    size_t split_id;           /* for a tile loop, the loop that it splits, */
    int64_t tile;              /* and into how many iterations; else 0 */
    bool counts_itself;        /* `variable` is the iterator */
    const Call *call;          /* that it was inlined from, or NULL */
} ReshapedLoop;
typedef VEC(ReshapedLoop) ReshapedLoopList;

/* An accumulator that now lives in the element where its result was stored, or else in a new array of a fixed size,
 * with a dimension for each of the first `rank` loops that counts from that loop's lower bound. */
typedef struct {
    const char *variable, *element; /* `sum`, `c[i][j]`; either is NULL if the source does not show it */
    int rank;
    int64_t extents[NEST_MAX_RANK];
    Precision precision;
    bool is_read; /* the band also reads what the element held before */
} Expansion;

enum { SKEW_MAX_AXES = 3 };

/* A nest that stands directly in a time loop. skew.h says what the figures mean. */
typedef struct {
    ReshapedLoop top;
    const ReshapedLoop *loops[SKEW_MAX_AXES]; /* by axis, before the step; NULL where it stays in one place */
    const Expr *position[SKEW_MAX_AXES];      /* that loop's iterator, or that place */
    int64_t shift[SKEW_MAX_AXES];
} GridSweep;

typedef struct {
    int64_t per_step, slope[SKEW_MAX_AXES], most_shift;
    int64_t tile;              /* 0 if it is not tiled */
    const Expr *lower, *upper; /* of all sweeps, before the skew */
} SkewAxis;

typedef struct {
    int64_t steps; /* in a tile; 0 for all */
    VEC(GridSweep) sweeps;
    SkewAxis axes[SKEW_MAX_AXES];
    int order[SKEW_MAX_AXES]; /* the axes of the tile loops, outermost first */
    int axis_count, tiled_count;
    bool is_wavefront;   /* threads share the tiles of each anti-diagonal of the first two, and no longer the sweeps */
    StringList computed; /* the locals that the time loop changes, and whose values follow from its variable */
} TimeTiles;

/* A loop along the axis, of a sweep over the whole grid. */
const ReshapedLoop *time_tiles_loop(const TimeTiles *tiles, int axis);

typedef enum {
    /* An interchange, or one level of tiling. Whatever stood before the innermost of the loops (the head) and after it
     * (the tail) has been moved into nests of its own. */
    RESHAPE_BAND,
    RESHAPE_TIME_TILES, /* `before` has the time loop */
    RESHAPE_FUSION,     /* `before` has the two loops, and `after` the one */
    RESHAPE_COPIES,     /* `before` has a loop of `tile` iterations, which gives way to as many copies of its body */
} ReshapeKind;

/* A move of loops, as a record for repeating it on the source text. */
typedef struct {
    ReshapeKind kind;
    ReshapedLoopList before, after; /* outermost first */
    VEC(Expansion) expansions;
    StringList scalars;           /* the variables that the loops still carry */
    StringList innermost_scalars; /* those of them that the innermost loop carries */
    StringList temporaries;       /* the other values that had to be kept in new arrays */
    bool has_guards;              /* there were conditions between the loops */
    bool loses_parallelism;       /* a parallel or SIMD loop has moved to where it cannot be one */
    bool is_unrolled;             /* one loop is split into whole tiles, and a copy of it runs the rest */
    const Expr *shift;            /* of a fusion: the second loop's iterator, less the fused one's */
    bool spans_calls;             /* the fused loops are in different functions */
    const TimeTiles *time_tiles;
} Reshape;

typedef struct {
    const Array *array;
    int64_t elements; /* added to each row */
} RowPadding;

typedef struct {
    const Nest *nest; /* it has the original's sizes, so the original's bindings fit it; nodes keep their ids */
    Legality legal;
    Note obstacle;  /* unless it is legal: the dependence that forbids it, or what could not be proved */
    NoteList notes; /* what it relies on and what else it changes */
    bool reorders_reduction, assumes_no_overlap;
    bool assumes_positive_sizes; /* a shift below 0, or a stride of 0, would break a dependence */
    bool is_recorded;            /* the next two have all that the steps did */
    VEC(Reshape) reshapes;
    VEC(RowPadding) paddings;
    bool is_schedule; /* it orders the iterations within some nest */
    int64_t skew;     /* the most by which a `skew` moves a grid in each time step */
    int64_t expense;  /* the steps of the budget that it took */
} Rewrite;

typedef struct {
    const Bindings *bindings; /* for dependences that cannot be decided for all sizes at once */
    const Node *around;       /* if not NULL, only the loops around this node are rewritten, not their other copies */
    bool unchecked;           /* take legality for granted: a search checks only what it recommends */
    bool trusts_assumptions;  /* the result is only costed, and is as `assumed` as its sizes and pointers are */
    Budget *budget; /* a search's, which is charged with the work; may be NULL. The result does not depend on it. */
} RewriteOptions;

/* Borrows `nest`, which is left as it is. NULL, with `err` set, if a step names what does not exist, or cannot be
 * carried out at all, or not within the budget. Safe to call on one nest from several threads. */
const Rewrite *rewrite_nest(Arena *arena, const Nest *nest, StepList steps, const RewriteOptions *options, Error *err);

/* Whether C lets two arrays overlap. Proofs take them not to, and say so. */
bool rewrite_may_overlap(const Array *a, const Array *b);

/* The nodes that are in the nest, which in a part of a function are fewer than its ids. */
int64_t rewrite_node_count(const Nest *nest);

/* A loop's name is the shortest that singles it out in `nest`: `i`, `i@12`, `i@12:5` or `@12`. */
StepItem rewrite_loop_item(Arena *arena, const Nest *nest, const Node *loop);
StepItem rewrite_array_item(const Array *array);

/* Turns steps that were built for `from` into those for the same source loops in `to`: a callee, or the whole of which
 * `from` is a part. False if `to` lacks one of the loops, or a step is on arrays. */
bool rewrite_transfer(Arena *arena, const Nest *from, const Nest *to, StepList *steps);
