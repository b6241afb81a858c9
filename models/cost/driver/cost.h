/* cost.h: the counts, traffic, roofline and expected time of a nest, with its loops in the order that they stand in. */
#pragma once

#include "models/cost/machine.h"
#include "models/report/report.h"

/* The model for the target's kind. */
const MachineModel *cost_model(const Target *target);
/* The target under `options`, with that model. */
Machine cost_machine(Arena *arena, const Nest *nest, const Target *target, const AnalysisOptions *options);

/* `options->bindings` must be set. `policy` stands in for `options->schedule`, which is not read: under POLICY_BEST the
 * caller has searched for the order and the tiles already. Borrows its arguments, which must outlive the report. */
FunctionReport *cost_nest(Arena *arena, const Nest *nest, const Target *target, const AnalysisOptions *options,
                          SchedulePolicy policy);
