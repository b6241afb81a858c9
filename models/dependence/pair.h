/* pair.h: the exact dependence test: whether a new order makes two accesses to the same bytes change places. isl
 * decides. */
#pragma once

#include "models/base/budget.h"
#include "models/base/map.h"
#include "models/dependence/reduction.h"
#include "models/nest/bounds.h"
#include "models/poly/isl_bridge.h"
#include "models/sizes/bindings.h"

/* A load or store, or both if they are to one place in one body. */
typedef struct {
    const Node *load, *store; /* either may be NULL */
    const Access *access;
    NodeList path; /* the loops and guards from the region to it */
    ExprList new_time;
    ReductionGroup reduction;
    size_t position; /* in the order of the text */
    bool subscripts_tested;
    const Expr *const *subscripts; /* once tested: ones that stay within their dimensions, or NULL */
} DependenceEnd;

typedef struct {
    Arena *arena;
    ExprPool *pool;
    isl_ctx *ctx;             /* made when it is first needed */
    const Expr *const *sizes; /* the values given, by size; or NULL */
    NodeList context;         /* the path to the region */
    size_t size_count;
    Map body_pairs; /* by two bodies, at any sizes and at those given: most pairs of accesses share theirs */
    VEC(isl_set *) kept;
    int64_t steps;        /* of the budget, that its searches took */
    const Budget *budget; /* of the search that asks, or NULL; where little is left, isl gives up sooner */
} PairTest;

typedef enum {
    PAIR_KEEPS_ORDER,
    PAIR_KEEPS_ORDER_HERE, /* at the sizes given; other sizes could not be tested */
    PAIR_SWAPS_ELSEWHERE,  /* none at the sizes given, but some at others */
    PAIR_MAY_SWAP,         /* something is not affine */
    PAIR_SWAPS,
    PAIR_TOO_HARD, /* isl reached its limit */
} PairOutcome;

typedef struct {
    PairOutcome kind;
    bool needs_signs;  /* it keeps their order only since no size is negative */
    NodeList loops;    /* of a pair that swaps: those around both, */
    int64_t *distance; /* and for one case of it, how many iterations of each lie between them */
} PairResult;

/* `context` is the path to the region that is reordered. `bindings` may be NULL. */
PairTest pair_test_new(Arena *arena, ExprPool *pool, const Nest *nest, const Bindings *bindings, NodeList context);

/* Looks for an execution of `first` and a later one of `second` that touch the same bytes and would change places. */
PairResult pair_test(PairTest *test, DependenceEnd *first, DependenceEnd *second);
/* The same at the given sizes alone. */
PairResult pair_test_here(PairTest *test, DependenceEnd *first, DependenceEnd *second);

/* Whether the loops and guards of `path` are proved to let nothing through, at any sizes. */
bool pair_never_runs(Arena *arena, ExprPool *pool, const Nest *nest, NodeList path);

/* Whether it has done all the work that it may, so that every further pair is too hard. */
bool pair_test_is_spent(const PairTest *test);
/* Frees what the test holds of isl's, and its context. */
void pair_test_end(PairTest *test);
