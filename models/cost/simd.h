/* simd.h: whether a compiler can run a loop's iterations side by side in vector registers. */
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
    SIMD_OUTER,      /* the code is not in an innermost loop */
} SimdVerdict;

typedef struct {
    SimdVerdict verdict;
    const Site *cause;   /* or NULL */
    double lanes;        /* the iterations that would run side by side: set by the widest data; 1 if not known */
    const Scope *across; /* whose iterations those are: the loop itself, or one unrolled in it */
} Simd;

/* `host` is a scope that is not unrolled. */
Simd simd_of(const Study *study, const Scope *host);
/* Why there is none, in words. */
const char *simd_obstacle(Arena *arena, const Simd *simd);

/* Whether code for `scope` may run its loops in another order, or in many threads that hide each other's waits. */
static inline bool simd_is_free(const Study *study, const Scope *scope) {
    return scope->tuned || study->machine.is_device;
}
/* Whether free code has other work to do side by side with a sequence that `scope` carries. */
bool simd_has_other_loop(const Scope *scope);
/* Whether `chain`'s steps may be regrouped. */
bool simd_may_reorder(const Study *study, const Scope *scope, const Chain *chain);
