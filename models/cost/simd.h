/* simd.h: whether a loop's iterations can run side by side in the lanes of a vector or a warp. */
#pragma once

#include "models/cost/study.h"

typedef enum {
    SIMD_YES,
    SIMD_EXPLICIT,   /* the source uses vectors itself */
    SIMD_RECURRENCE, /* an iteration needs the result of one just before */
    SIMD_REDUCTION,  /* a floating-point reduction that may not be reordered */
    SIMD_CALL,       /* a special function, which stays scalar under the usual compiler flags */
    SIMD_SCATTER,    /* data decides where a store goes */
    SIMD_INDEX,      /* a subscript divides the iterator */
    SIMD_OVERLAP,    /* an array is stored to and loaded from at different strides */
    SIMD_EXIT,       /* data decides when the loop ends */
    SIMD_DIVISION,   /* integers are divided */
    SIMD_LOCK,       /* it has an atomic update or a critical section */
    SIMD_REFUSED,    /* nothing forbids it, but the build's compiler did not */
    SIMD_OUTER,      /* the code is not in an innermost loop */
} SimdVerdict;

typedef struct {
    SimdVerdict verdict;
    const Site *cause;   /* or NULL */
    double lanes;        /* the iterations that would run side by side: set by the widest data; 1 if not known */
    const Scope *across; /* whose iterations those are: the loop itself, one unrolled in it, or the one around */
    bool is_built;       /* the build's compiler has vectorised it, whether or not that pays */
} Simd;

/* As far as the dependences decide it; a machine's model may find more obstacles. `host` is not unrolled. */
Simd simd_by_dependences(const Study *study, const Scope *host);
/* The iterations of `host` that one vector holds, going by its widest data; 1 if that is not known. */
double simd_lanes(const Study *study, const Scope *host);
/* Why there is none, in words. */
const char *simd_obstacle(Arena *arena, const Simd *simd);

/* Whether a loop around `scope` has several iterations that do not wait for each other. */
bool simd_has_parallel_outer_loop(const Scope *scope);
/* Whether `chain`'s operations may be reassociated. */
bool simd_may_reorder(const Study *study, const Scope *scope, const Chain *chain);
