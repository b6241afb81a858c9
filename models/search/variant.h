/* variant.h: a function as if it had been rewritten. `options->bindings`, the original's sizes, must be set. */
#pragma once

#include "models/rewrite/rewrite.h"

/* A copy with nothing in it but `loops`, which stand in one body, and the loops and guards around them. Its variants
 * are quick to cost however large the function is. Nodes keep their ids. */
Nest *variant_isolate(Arena *arena, const Nest *nest, NodeList loops);

/* NULL, with `err` set, if the steps cannot be carried out on this target. Steps that tile or interchange are a
 * schedule, so `options` is changed to search for no other, unless it asks for one. Without steps, its nest is `nest`
 * itself. */
const Rewrite *variant_rewrite(Arena *arena, const Nest *nest, StepList steps, const Target *target,
                               AnalysisOptions *options, Error *err);

/* As schedule_cost. The report tells whether the rewrite is legal and what it relies on. */
FunctionReport *variant_cost(Arena *arena, const Rewrite *rewrite, const Target *target,
                             const AnalysisOptions *options);

/* The steps of the budget that it took to make the report. */
int64_t variant_expense(const FunctionReport *report);

/* Sets the steps that the report shows. */
void variant_set_steps(Arena *arena, FunctionReport *report, StepList steps);

/* False, with `err` set, if no steps can be applied to it. */
bool variant_is_possible(const Nest *nest, Error *err);
