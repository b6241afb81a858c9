#include "analyzer/pipeline.h"

#include "analyzer/built/built.h"
#include "analyzer/callees.h"
#include "hwdb/hwdb.h"
#include "models/base/budget.h"
#include "models/base/terms.h"
#include "models/base/text.h"
#include "models/report/profile.h"
#include "models/rewrite/steps.h"
#include "models/sizes/launches.h"

/* The configuration that names a target, if any does. */
static bool find_configured(Arena *arena, const InputFileList *files, const Config **naming, Error *err) {
    VEC_EACH (file, *files) {
        const Config *config = config_find(arena, file->path, err);
        if (!config)
            return false;
        if (config->target && *naming && !text_equal(config->target, (*naming)->target)) {
            error_set(err, config->target_said_at, "this names the target `%s`, but %s names `%s`", config->target,
                      (*naming)->path, (*naming)->target);
            return error_remedy(err, "choose one with --target, or analyse the files apart");
        }
        if (config->target)
            *naming = config;
    }
    return true;
}

const Target *pipeline_target(Arena *arena, const PipelineRequest *request, Error *err) {
    const Config *naming = NULL;
    if (!request->target && !find_configured(arena, &request->source.files, &naming, err))
        return NULL;
    const Target *target = hwdb_load(arena, naming ? naming->target : request->target, err);
    if (!target && naming && !err->line) {
        Error cause = *err;
        error_set(err, naming->target_said_at, "%s%s%s", cause.file, cause.file[0] ? ": " : "", cause.message);
        error_remedy(err, "%s", cause.remedy);
    }
    return target;
}

AnalysisOptions pipeline_options(const AnalysisOptions *given, const SourceFunction *function) {
    AnalysisOptions options = *given;
    options.settings = function->settings;
    if (options.threads == THREADS_AS_WRITTEN)
        options.threads = function->unit->config->threads;
    return options;
}

typedef struct {
    FunctionReport *report;
    const Error *refusal; /* why there is no report */
} FunctionOutcome;

typedef struct {
    const PipelineRequest *request;
    const Frontend *frontend;
    const Target *target;
    const Build *const *builds;
    StepList with;
    FunctionOutcome *outcomes;
} FunctionBatch;

/* A tiling in the source that cannot be carried out costs the function its certainty, not its report. */
static FunctionReport *analyze_untiled(Arena *arena, const SourceFunction *function, const Target *target,
                                       const AnalysisOptions *options, const Error *cause) {
    FunctionReport *report = analyze_nest(arena, function->nest, target, options);
    const char *message = arena_printf(arena, "its `%s tile` is not applied: %s",
                                       language_terms(function->nest->language)->openmp, cause->message);
    VEC_PUSH(arena, report->cost.notes, note_new(NOTE_STEPS_FAILED, function->nest->loc, message, NULL));
    report->cost.certainty = CERTAINTY_INCOMPLETE;
    return report;
}

static double analyze_one(Arena *arena, size_t index, bool is_short, void *context) {
    const FunctionBatch *batch = context;
    const PipelineRequest *request = batch->request;
    const SourceFunction *function = &batch->frontend->functions.items[index];
    AnalysisOptions options = pipeline_options(&request->analysis, function);
    options.build = batch->builds[index];
    options.short_budget = is_short && !function->is_entry;
    Error err = {0};
    FunctionOutcome *outcome = &batch->outcomes[index];
    bool is_repeat = outcome->report || outcome->refusal;
    outcome->report = analyze_with(arena, function->nest, steps_join(arena, function->written_steps, batch->with),
                                   batch->target, &options, &err);
    /* One launch that cannot run does not cost the other functions their reports. */
    bool has_launch = !outcome->report && nest_has_launch(function->nest);
    bool is_fatal = has_launch && (batch->target->kind != DEVICE_GPU || batch->frontend->functions.count == 1);
    if (!outcome->report && (batch->with.count || is_fatal))
        outcome->refusal = arena_copy(arena, &err, sizeof err);
    else if (has_launch && !function->written_steps.count)
        outcome->report = analyze_nest(arena, function->nest, batch->target, &options);
    else if (!outcome->report)
        outcome->report = analyze_untiled(arena, function, batch->target, &options, &err);
    if (!is_repeat)
        progress_step(request->progress, batch->frontend->functions.count, function->nest->name);
    return outcome->report ? (double)outcome->report->measure->steps / BUDGET_FILE_STEPS : 0;
}

static FunctionReport *analyze_callee(Arena *arena, const SourceFunction *function, SettingList settings,
                                      void *context) {
    const FunctionBatch *batch = context;
    AnalysisOptions options = pipeline_options(&batch->request->analysis, function);
    options.settings = settings;
    options.formulas = options.regimes = options.curve = false;
    for (size_t k = 0; k < batch->frontend->functions.count; k++)
        if (batch->frontend->functions.items[k].nest == function->nest)
            options.build = batch->builds[k];
    return analyze_with(arena, function->nest, function->written_steps, batch->target, &options, &(Error){0});
}

/* Steps are for the nests, so under them a deferred call stays left out. */
static void count_deferred_calls(Arena *arena, FunctionBatch *batch) {
    size_t count = batch->frontend->functions.count;
    FunctionReport **reports = ARENA_ARRAY(arena, FunctionReport *, count);
    for (size_t k = 0; k < count; k++)
        reports[k] = batch->outcomes[k].report;
    if (!batch->with.count)
        callees_count(arena, batch->frontend, reports, analyze_callee, batch);
}

bool pipeline_analyze(Arena *arena, const PipelineRequest *request, const Frontend *frontend, Report *report,
                      Error *err) {
    size_t count = frontend->functions.count;
    FunctionBatch batch = {request, frontend, report->target, .outcomes = ARENA_ARRAY(arena, FunctionOutcome, count)};
    if (!steps_parse(arena, request->with, &batch.with, err))
        return false;
    batch.builds = builds_read(arena, frontend, report->target, err);
    if (!batch.builds)
        return false;
    budget_for(arena, count, request->source.threads, frontend->units.count, analyze_one, &batch);
    count_deferred_calls(arena, &batch);
    progress_clear(request->progress);
    size_t listed = 0;
    for (size_t k = 0; k < count; k++) {
        if (!batch.outcomes[k].report) {
            *err = *batch.outcomes[k].refusal;
            if (count > 1 && batch.with.count)
                error_remedy(err, "%s%s--function NAME applies the steps to one function only",
                             batch.outcomes[k].refusal->remedy, err->remedy[0] ? "; " : "");
            return false;
        }
        if (frontend->functions.items[k].is_entry) {
            report->entry = batch.outcomes[k].report;
            report->profile = profile_of(arena, report->entry);
        }
        bool is_short = listed > BUDGET_FILE_LISTED_LOOPS * frontend->units.count;
        listed +=
            analysis_limit_loops(arena, batch.outcomes[k].report, (size_t)budget_limit(BUDGET_LISTED_LOOPS, is_short));
        VEC_PUSH(arena, report->functions, batch.outcomes[k].report);
    }
    return true;
}

bool pipeline_run(Arena *arena, const PipelineRequest *request, PipelineResult *result, Error *err) {
    *result = (PipelineResult){.report.target = pipeline_target(arena, request, err)};
    if (!result->report.target)
        return false;
    result->frontend = frontend_load(arena, &request->source);
    return pipeline_analyze(arena, request, result->frontend, &result->report, err);
}
