/* pair.h: whether a new order makes two accesses to the same bytes change places, decided by isl. */
#pragma once

#include "models/base/map.h"
#include "models/dependence/reduction.h"
#include "models/nest/bounds.h"
#include "models/poly/isl_bridge.h"

/* A load or store, or both if they are to one place in one body. */
typedef struct {
    const Node *load, *store; /* either may be NULL */
    const Access *access;
    NodeList path; /* the loops and guards from the region to it */
    ExprList new_time;
    ReductionKind reduction;
    size_t position; /* in the order of the text */
    bool subscripts_tested;
    const Expr *const *subscripts; /* once tested: ones that stay within their dimensions, or NULL */
} DependenceEnd;

typedef struct {
    Arena *arena;
    ExprPool *pool;
    isl_ctx *ctx;
    const Bindings *bindings;
    NodeList context; /* the path to the region */
    size_t size_count;
    Map meetings; /* by two bodies, at any sizes and at those given: most pairs of accesses share theirs */
    VEC(isl_set *) kept;
} ConflictTest;

typedef enum {
    CONFLICT_NONE,
    CONFLICT_NONE_HERE,   /* at the sizes given; other sizes could not be tested */
    CONFLICT_OTHER_SIZES, /* none at the sizes given, but some at others */
    CONFLICT_POSSIBLE,    /* something is not affine */
    CONFLICT_CERTAIN,
    CONFLICT_TOO_HARD, /* isl reached its limit */
} ConflictKind;

typedef struct {
    ConflictKind kind;
    NodeList loops;    /* of a certain conflict: those around both, */
    int64_t *distance; /* and for one case of it, how many iterations of each lie between them */
} Conflict;

/* Looks for an execution of `first` and a later one of `second` that touch the same bytes and would change places. */
Conflict conflict_between(ConflictTest *test, DependenceEnd *first, DependenceEnd *second);

/* Frees what the test holds of isl's, and its context. */
void conflict_test_end(ConflictTest *test);
