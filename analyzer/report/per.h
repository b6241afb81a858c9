/* per.h: the divisor that --per names. It is `iteration`, or arithmetic (+ - * / ^ and brackets) on numbers and on the
 * names of a function's sizes. */
#pragma once

#include "models/report/report.h"

/* How many of `per` there are in one call of `function`; for `iteration`, the iterations of the innermost loops in
 * `loop`, or with NULL in the whole function. NaN if `per` is NULL, means nothing here, or is not positive. */
double per_count(const char *per, const FunctionReport *function, const LoopReport *loop);

/* False, with `err` set, if `per` means nothing in any of the functions. */
bool per_check(Arena *arena, const char *per, const FunctionReport *const *functions, size_t count, Error *err);
