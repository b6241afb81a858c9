/* analysis.h: from a nest and a target to a function's report. */
#pragma once

#include "models/report/report.h"

/* Borrows its arguments, which must outlive the report. Safe to call on one nest from several threads. */
FunctionReport *analyze_nest(Arena *arena, const Nest *nest, const Target *target, const AnalysisOptions *options);

/* The sizes that analyze_nest would use. */
Bindings analysis_bindings(Arena *arena, const Nest *nest, const Target *target, const AnalysisOptions *options);
/* Whether it would search for the best schedule. */
bool analysis_takes_best_schedule(const Target *target, const AnalysisOptions *options);
