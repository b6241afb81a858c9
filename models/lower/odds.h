/* odds.h: how likely a condition on data is to hold, in each case. Different data branches are taken to be independent.
 */
#pragma once

#include "models/count/measure.h"

/* The frequency of each of a nest's data branches in each case. A given one is the same in all three. An assumed one is
 * 0 or 1 at the ends of the range: in CASE_LEAST, whichever leaves less to do. */
typedef struct {
    double (*taken)[CASE_COUNT];
} Odds;

Odds odds_of(Arena *arena, const Nest *nest, const Bindings *bindings);

/* The least common multiple of the constants by which `e` divides iterators: the period of a test such as i % 3 == 0.
 * It is 1 if there are none, and saturates. */
int64_t odds_period(const Expr *e);

/* The probability of `condition`. A test that a remainder is 0 holds once in its period; any other counts as even. */
double odds_probability(const Odds *odds, const Expr *condition, Case which);
