/* polytope.h: sets of integer points given by affine constraints, and the arithmetic of affine forms.
 *
 * A polytope is a box and the constraints that cut it. The box is kept tight by propagation, so it answers most
 * questions about ranges and emptiness at once. Polytopes are immutable and share their parts. */
#pragma once

#include "models/base/integer.h"
#include "models/lower/stream.h"

/* No coefficient, constant or coordinate is this large; as a side of the box it means "unbounded". */
#define POLYTOPE_FAR (INT64_C(1) << 62)

typedef struct {
    int depth;
    int64_t low[STREAM_MAX_DEPTH], high[STREAM_MAX_DEPTH]; /* both included */
    size_t cut_count;
    const Affine *cuts; /* each is >= 0, has two or more variables, and does not follow from the box */
} Polytope;

/* `p` with one more dimension, last, that runs from `low` to `high`. */
const Polytope *polytope_extend(Arena *arena, const Polytope *p, int64_t low, int64_t high);

/* The points of `p` at which all `constraints` are >= 0: `p` itself if that is plainly all of them, and NULL if it is
 * plainly none. A result that is not NULL may still be empty. */
const Polytope *polytope_where(Arena *arena, const Polytope *p, const Affine *constraints, size_t count);

/* The least and greatest value of `form` on the box. They saturate far beyond POLYTOPE_FAR. */
Int128 polytope_least(const Polytope *p, const Affine *form);
Int128 polytope_greatest(const Polytope *p, const Affine *form);

Domain polytope_domain(Arena *arena, const Polytope *p);

/* sum += factor * term. False if a part would reach POLYTOPE_FAR. */
bool form_add(Affine *sum, int64_t factor, const Affine *term);
/* The constraint that holds exactly where `constraint` does not. */
Affine form_complement(const Affine *constraint);
