/* advice.h: from a report to the findings worth a developer's time, each with a remedy that the model has costed. */
#pragma once

#include "analyzer/advice/rules.h"
#include "analyzer/frontend/frontend.h"
#include "models/analysis.h"

/* Appends to `report->findings`, by file and line, each file's summary last. The report's functions are those of
 * `frontend`, in the same order, analysed with `options`. Rules are switched by `rules`, then by each file's
 * .rafter.yaml, and ignore comments are obeyed. It works on up to `threads` threads (0: one for each core).
 *
 * False, with `err` set, if a comment or a configuration names a rule that does not exist; the findings still stand. */
bool advice_find(Arena *arena, const Frontend *frontend, const AnalysisOptions *options, const RuleOptions *rules,
                 int threads, Report *report, Error *err);

/* Sets `finding` in the rows of the report's profile that the few costliest nests cover, and adds to no list. The
 * arguments are as above. */
void advice_for_profile(Arena *arena, const Frontend *frontend, const AnalysisOptions *options, int threads,
                        Report *report);
