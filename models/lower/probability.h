/* probability.h: how likely a condition on data is to hold. Different data branches are taken to be independent. */
#pragma once

#include "models/sizes/bindings.h"

/* The estimate, and the two ends of the range that the assumptions about branches and gathers span. */
typedef enum { CASE_ESTIMATE, CASE_LEAST, CASE_MOST, CASE_COUNT } Case;

/* The probability of each of a nest's data branches in each case. A given one is the same in all three. An assumed one
 * is 0 or 1 at the ends of the range: in CASE_LEAST, whichever leaves less to do. */
typedef struct {
    double (*taken)[CASE_COUNT];
} BranchProbabilities;

BranchProbabilities branch_probabilities(Arena *arena, const Nest *nest, const Bindings *bindings);

/* The least common multiple of the constants by which `e` divides iterators: the period of a test such as i % 3 == 0.
 * It is 1 if there are none, and saturates. */
int64_t condition_period(const Expr *e);

/* A test that a remainder is 0 holds once in its period; any other test of iterators holds half the time. */
double probability_of(const BranchProbabilities *probabilities, const Expr *condition, Case which);
