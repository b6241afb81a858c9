/* comparison.h: variants side by side, as `compare` and `tune` show them. */
#pragma once

#include "models/report/report.h"

/* One name that was swept. */
typedef struct {
    const char *name;
    VEC(int64_t) values;
    bool is_size; /* it changes the problem, and not only how it is solved: times at different values do not compete */
} SweepAxis;
typedef VEC(SweepAxis) SweepAxisList;

typedef struct {
    const FunctionReport *report; /* with its target, steps and legality */
    const char *series;           /* what tells it from the others, sweeps apart; one line of a chart */
    const char *label;            /* the same, with the swept values in its steps */
    size_t position;              /* in the order given */
    const int64_t *point;         /* for each axis its value there, or -1 if the axis does not apply to it */
    size_t problem;               /* variants compete if they share this: they have the same swept sizes */
    bool is_baseline;             /* the first function, unchanged, on the first target: one for each problem */
    bool is_winner;               /* the fastest of its problem that is legal and not disqualified */
    double speedup;               /* over its problem's baseline */
    double price;                 /* of one call, where an hour of its target has one; else 0 */
} Variant;

typedef struct {
    VEC(Variant) variants; /* by expected_seconds, fastest first; the disqualified last */
    SweepAxisList axes;
    StringList series; /* in the order given */
    size_t problem_count;
    StringList conclusions; /* sentences: why the winner wins, where a sweep changes the verdict, why nothing helps */
    size_t searched;        /* by `tune`: how many variants were costed; else 0 */
} Comparison;

/* Given the axes' values, and the variants' reports, names and points with each original before its rewrites, works out
 * all the rest. */
void comparison_rank(Arena *arena, Comparison *comparison);

/* Whether it has a launch that its target refuses, so that its figures mean nothing. */
bool comparison_cannot_run(const FunctionReport *report);

/* Why its time is no ground for choosing it, as in "it is incomplete" without the "it"; NULL if it is one. */
const char *comparison_disqualifies(const FunctionReport *report);

/* The winner of the last problem, which is the largest of a rising sweep; NULL if no variant may win. */
const Variant *comparison_winner(const Comparison *comparison);
