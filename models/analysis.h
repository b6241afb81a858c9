/* analysis.h: from a nest and a target to a function's report.
 *
 *     sizes -> rewrite -> schedule -> cost -> formulas -> regimes */
#pragma once

#include "models/report/report.h"

/* Borrows its arguments, which must outlive the report. Safe to call on one nest from several threads. */
FunctionReport *analyze_nest(Arena *arena, const Nest *nest, const Target *target, const AnalysisOptions *options);
/* The same after `steps`, at the original's sizes. The report tells what was applied, whether it is legal and what it
 * relies on. NULL, with `err` set, if the steps cannot be carried out, or if a kernel cannot run as it is launched,
 * which analyze_nest only notes. */
FunctionReport *analyze_with(Arena *arena, const Nest *nest, StepList steps, const Target *target,
                             const AnalysisOptions *options, Error *err);

/* The sizes that analyze_nest would use. */
Bindings analysis_bindings(Arena *arena, const Nest *nest, const Target *target, const AnalysisOptions *options);

/* Keeps the `most` costliest loops of the report, with a remark if others go; the function's figures still hold them
 * all. Returns how many are left. */
size_t analysis_limit_loops(Arena *arena, FunctionReport *report, size_t most);
