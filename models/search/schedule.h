/* schedule.h: a nest's figures under the schedule that applies to it. The best schedule has each nest tiled for the
 * target's caches and scratchpads, as far as that is legal. A library routine gets it under POLICY_WRITTEN too. */
#pragma once

#include "models/report/report.h"

/* `options->bindings` must be set. The report's nest is `nest`, or a tiled copy whose nodes keep their ids. Tiles are
 * chosen from a closed-form estimate, which takes less time than costing them. The report has no formulas. */
FunctionReport *schedule_cost(Arena *arena, const Nest *nest, const Target *target, const AnalysisOptions *options);

/* The first loop under `loop`, or itself, that is also in `written`, the same loops before they were scheduled. */
const LoopReport *schedule_original(const LoopReport *loop, const LoopReportList *written);
