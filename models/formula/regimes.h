/* regimes.h: how a function's behaviour changes with its sizes. Both cost it again at other sizes, with the
 * `options` that made `report`, and stay within its arrays' declared dimensions. */
#pragma once

#include "models/report/report.h"

/* Sets `report->regimes`: for each of the main sizes, the others staying as they are, the values at which the verdict
 * changes and at which each important reuse stops fitting each cache. */
void regimes_fill(Arena *arena, const Nest *nest, const AnalysisOptions *options, FunctionReport *report);

/* If extents were assumed, adds a remark on whether the verdict is the same with much more and much less data. */
void regimes_remark_on_assumed(Arena *arena, const AnalysisOptions *options, FunctionReport *report);
