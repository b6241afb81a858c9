/* pipeline.h: the way from source files to a report, which the commands and the language server share.
 *
 *     target -> front end -> rewrite -> analysis of each function, in parallel */
#pragma once

#include "analyzer/frontend/frontend.h"
#include "analyzer/system/progress.h"
#include "models/analysis.h"

typedef struct {
    FrontendRequest source;
    const char *target;       /* as for --target; NULL for that of .rafter.yaml, or else the host */
    AnalysisOptions analysis; /* its settings are not used: they go through `source` */
    const char *with;         /* rewrite steps for every function, as typed; or NULL */
    Progress *progress;       /* or NULL */
} PipelineRequest;

typedef struct {
    const Frontend *frontend; /* its errors are the caller's to show */
    Report report;            /* with no findings yet */
} PipelineResult;

/* False, with `err` set, if there is no target, the steps cannot be applied or a kernel cannot run. A file that fails
 * does not fail the run. The report's functions are those of the front end, in the same order. */
bool pipeline_run(Arena *arena, const PipelineRequest *request, PipelineResult *result, Error *err);

/* The steps of pipeline_run, for commands that use one front end's result many times. */

/* NULL, with `err` set, if it cannot be loaded, or the files' configurations name different ones. */
const Target *pipeline_target(Arena *arena, const PipelineRequest *request, Error *err);
/* `given`, with what comments and configuration say about this function. */
AnalysisOptions pipeline_options(const AnalysisOptions *given, const SourceFunction *function);
/* Adds a report on each of the front end's functions to `report`, whose target is set. */
bool pipeline_analyze(Arena *arena, const PipelineRequest *request, const Frontend *frontend, Report *report,
                      Error *err);
