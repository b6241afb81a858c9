/* rafter tune: the search for the fastest rewrite. */
#include "models/search/tune.h"

#include "analyzer/built/built.h"
#include "analyzer/cli/variants.h"
#include "models/lower/unfold.h"
#include "models/rewrite/steps.h"
#include "models/search/blocks.h"

static void show_progress(double share, void *progress) { progress_set(progress, share, NULL); }

static bool check_one_function(Arena *arena, const Frontend *frontend, Error *err) {
    if (frontend->functions.count == 1)
        return true;
    StringList names = {0};
    VEC_EACH (function, frontend->functions)
        VEC_PUSH(arena, names, function->nest->name);
    if (!names.count)
        return error_set(err, NO_LOC, "no function here has a loop to tune");
    error_set(err, NO_LOC, "`rafter tune` works on one function, and there are %zu", names.count);
    return error_remedy(err, "choose with --function: %s", strings_nearest(arena, &names, "", 12));
}

static double original_seconds(const Comparison *comparison) {
    VEC_EACH (variant, comparison->variants)
        if (!variant->report->steps.count)
            return variant->report->cost.expected.seconds;
    return NAN;
}

/* The best variant that can be written as a patch, and whose gain the compiler does not lose. */
static Status write_patch(Arena *arena, const Options *options, const Frontend *frontend, const Comparison *comparison,
                          Error *err) {
    static const double least_built_gain = 1.2;
    Error first = {0};
    const char *lost = NULL;
    PatchedSource source = {frontend, frontend->functions.items};
    VEC_EACH (variant, comparison->variants) {
        const FunctionReport *report = variant->report;
        VariantPatch patch;
        *err = (Error){0};
        if (!report->steps.count)
            continue;
        if (!variants_make_patch(arena, options, source, &options->analysis, report, &patch, err))
            first = error_is_set(&first) ? first : *err;
        else if (patch.seconds > least_built_gain * report->cost.expected.seconds &&
                 patch.seconds * least_built_gain > original_seconds(comparison))
            lost = lost ? lost : report->with;
        else
            return variants_print_patch(arena, options, &patch, err);
    }
    *err = lost ? (Error){0} : first;
    if (error_is_set(err))
        return STATUS_BAD_INPUT;
    if (lost) {
        command_print_note(options, "`%s` gains on paper, but not as this build compiles it, so the patch is empty",
                           lost);
        return command_write(arena, options, &(Text){.arena = arena}, err);
    }
    VEC_EACH (conclusion, comparison->conclusions)
        command_print_note(options, "%s", *conclusion);
    return command_write(arena, options, &(Text){.arena = arena}, err);
}

static Status tune_kernel(Arena *arena, const Options *options, const Frontend *frontend, const Target *target,
                          const AnalysisOptions *analysis, Error *err) {
    const Nest *nest = frontend->functions.items[0].nest;
    const char *obstacle = blocks_obstacle(arena, nest);
    if (obstacle) {
        error_set(err, nest->loc, "the block of `%s` cannot be searched: %s", nest->name, obstacle);
        error_remedy(err, "sweep the macro that sets it, as in `rafter compare --sweep TILE=8..32 "
                          "--grid n/TILE,n/TILE --block TILE,TILE`");
        return STATUS_BAD_INPUT;
    }
    if (options->emit_patch) {
        error_set(err, nest->loc, "no patch can be made for a kernel's launch");
        error_remedy(err, "leave out --emit-patch, and change the launch by hand");
        return STATUS_BAD_INPUT;
    }
    const FunctionReport *base = analyze_with(arena, nest, (StepList){0}, target, analysis, err);
    if (!base)
        return STATUS_BAD_INPUT;
    return variants_write(arena, options, blocks_tune(arena, base, analysis, (size_t)options->top), &frontend->sources,
                          err);
}

static int run_tune(Arena *arena, const Options *options, Error *err) {
    PipelineRequest request = request_from_options(arena, options);
    if (!request_has_files(options, &request, err))
        return STATUS_BAD_INPUT;
    if (options->targets.count > 1) {
        error_set(err, NO_LOC, "`rafter tune` takes one target, and %zu were named", options->targets.count);
        error_remedy(err, "tune for each in turn; `rafter compare --variant` puts the results side by side");
        return STATUS_BAD_INPUT;
    }
    const Target *target = pipeline_target(arena, &request, err);
    if (!target)
        return STATUS_BAD_INPUT;
    request.source.steps = request.with ? request.with : "";
    const Frontend *frontend = frontend_load(arena, &request.source);
    if (frontend->errors.count)
        return request_print_errors(arena, options, frontend);
    if (!check_one_function(arena, frontend, err))
        return STATUS_BAD_INPUT;

    const SourceFunction *function = frontend->functions.items;
    AnalysisOptions analysis = pipeline_options(&request.analysis, function);
    if (nest_is_kernel(function->nest) && !(request.with && *request.with))
        return tune_kernel(arena, options, frontend, target, &analysis, err);
    const Build *const *builds = builds_read(arena, frontend, target, err);
    if (!builds)
        return STATUS_BAD_INPUT;
    analysis.build = builds[0];
    Bindings bindings = analysis_bindings(arena, function->nest, target, &analysis);
    analysis.bindings = &bindings;
    TuneOptions tune = {.written = function->written_steps,
                        .no_padding = options->emit_patch,
                        .only_order_and_tile = options->emit_patch && function->nest->language == LANGUAGE_FORTRAN,
                        .shown = (size_t)options->top,
                        .threads = options->jobs,
                        .progress = show_progress};
    if (!steps_parse(arena, request.with, &tune.with, err))
        return STATUS_BAD_INPUT;
    Progress *progress = tune.context = progress_start(arena, "searching");
    const Comparison *comparison =
        tune_nest(arena, unfold_recursion(arena, function->nest, &bindings), target, &analysis, &tune, err);
    progress_clear(progress);
    if (!comparison)
        return STATUS_BAD_INPUT;
    return options->emit_patch ? write_patch(arena, options, frontend, comparison, err)
                               : variants_write(arena, options, comparison, &frontend->sources, err);
}

const Command tune_command = {
    .id = COMMAND_TUNE,
    .name = "tune",
    .usage = "FILE --function NAME [OPTIONS] [-- COMPILER FLAGS]",
    .summary = "search for the fastest rewrite of loops and layout",
    .details = "Searches the function's costliest nests for the legal rewrite with the shortest expected time on the "
               "target, and shows the best few with the steps that reproduce each. Nothing is run. Steps given with "
               "--with are applied first. For a GPU kernel it searches the block.",
    .examples = "rafter tune matmul.c --function matmul --set n=2048\n"
                "rafter tune stencil.c --function seven_point --set n=1024 --target xeon-8480 --threads all\n"
                "rafter tune matmul.c --function matmul --set n=2048 --emit-patch | patch -p1\n",
    .formats = VARIANT_FORMATS,
    .run = run_tune,
};
