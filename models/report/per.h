/* per.h: figures for each unit that --per names. That is `iteration`, or arithmetic (+ - * / ^ and brackets) on numbers
 * and on the names of a function's sizes. */
#pragma once

#include "models/report/report.h"

#include <math.h>

/* How many of `per` there are in one call of `function`; for `iteration`, the iterations of the innermost loops in
 * `loop`, or with NULL in the whole function. NaN if `per` is NULL, means nothing here, or is not positive. */
double per_count(const char *per, const FunctionReport *function, const LoopReport *loop);

/* A cost's totals over `count`. All are NaN if that is. */
typedef struct {
    Count flops, int_ops;
    double count, work, seconds, expected_seconds, cycles, joules;
    double rate; /* units each second, by the expected time */
} PerFigures;

PerFigures per_figures(const Cost *cost, double count);
/* The same, but the totals themselves if `count` is NaN. */
static inline PerFigures per_figures_or_totals(const Cost *cost, double count) {
    return per_figures(cost, isnan(count) ? 1 : count);
}
static inline double per_bytes(const PerFigures *figures, double bytes) { return bytes / figures->count; }

/* False, with `err` set, if `per` means nothing in any of the functions. */
bool per_check(Arena *arena, const char *per, const FunctionReport *const *functions, size_t count, Error *err);
