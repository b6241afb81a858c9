/* polytope.h: sets of integer points given by affine constraints.
 *
 * A polytope is a box and the constraints that cut it. polytope_where keeps the box tight by propagation, so that it
 * answers most questions about ranges and emptiness at once. Polytopes are immutable and share their parts. */
#pragma once

#include "models/poly/affine.h"

typedef struct Closure Closure;

typedef struct {
    int depth;
    Interval box[MAX_LEVELS];
    size_t cut_count;
    const Affine *cuts;
    const Closure *closure; /* NULL, except in a result of polytope_close: see closure.h */
} Polytope;

/* A copy that shares nothing with `p`, and is not closed. */
const Polytope *polytope_copy(Arena *arena, const Polytope *p);
/* `p` with one more dimension, which is the innermost or the outermost. */
const Polytope *polytope_extend(Arena *arena, const Polytope *p, Interval range);
const Polytope *polytope_enclose(Arena *arena, const Polytope *p, Interval range);
/* `p` with iterator `level` counted from `start`, a form in the outer ones. The caller sees that nothing overflows. */
const Polytope *polytope_skew(Arena *arena, const Polytope *p, int level, const Affine *start);

/* The points of `p` at which all `constraints` are >= 0: `p` itself if that is plainly all of them, and NULL if it is
 * plainly none. Any other result may still be empty; none of its cuts follows from its box. */
const Polytope *polytope_where(Arena *arena, const Polytope *p, const Affine *constraints, size_t count);

/* The least and greatest value of `form` on the box. They saturate far beyond UNBOUNDED. */
Int128 polytope_least(const Polytope *p, const Affine *form);
Int128 polytope_greatest(const Polytope *p, const Affine *form);
/* Moves those of the outermost `levels` iterators that have one value into the constant of `form`. */
void polytope_fold(const Polytope *p, int levels, Affine *form);

/* Appends the constraints that the box puts on one iterator: none, one or two. */
void polytope_sides(Arena *arena, const Polytope *p, int level, AffineList *constraints);
bool polytope_is_bounded(const Polytope *p);
/* Whether both have the same box and the same cuts, in the same order. */
bool polytope_is_same(const Polytope *a, const Polytope *b);
