/* judge.h: holds what a run observed against the prediction for the same sizes and data. */
#pragma once

#include "analyzer/verify/harness.h"

/* `given`, with the sizes that the run had, and with what it measured in place of what was assumed. Lists the
 * measurements in `result`. */
Bindings judge_adopt(Arena *arena, const Harness *harness, const Observed *observed, const Bindings *given,
                     Verification *result);

/* Sets the rows and the agreement of `result`, for bindings from judge_adopt. */
void judge_compare(Arena *arena, const Harness *harness, const Observed *observed, const Bindings *bindings,
                   Verification *result);
