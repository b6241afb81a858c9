/* rafter analyze: every loop's place on the roofline. */
#include "analyzer/advice/advice.h"
#include "analyzer/cli/variants.h"
#include "analyzer/frontend/entry.h"
#include "analyzer/report/csv.h"
#include "analyzer/report/html/html.h"
#include "analyzer/report/json.h"
#include "analyzer/report/picture/svg.h"
#include "analyzer/report/text/text.h"
#include "models/nest/tree.h"
#include "models/report/per.h"

static void write_report(Text *out, Format format, const PipelineResult *result, const View *view) {
    const Report *report = &result->report;
    switch (format) {
    case FORMAT_JSON:
        json_write(out, json_report(report, view));
        break;
    case FORMAT_CSV:
        csv_write_report(out, report, view);
        break;
    case FORMAT_SVG:
        svg_write(out, scene_of_report(out->arena, report, view));
        break;
    case FORMAT_HTML:
        html_write(out, scene_of_report(out->arena, report, view), &result->frontend->sources);
        break;
    default:
        text_write_report(out, report, view);
    }
}

static bool check_one_target(const Options *options, Error *err) {
    if (options->targets.count < 2)
        return true;
    error_set(err, NO_LOC, "`rafter analyze` takes one target, and %zu were named", options->targets.count);
    return error_remedy(err, "`rafter compare` puts several side by side");
}

static Status write_patch(Arena *arena, const Options *options, const PipelineResult *result, Error *err) {
    if (result->report.functions.count == 1 && options->with.count)
        return variants_write_patch(arena, options,
                                    (PatchedSource){result->frontend, result->frontend->functions.items},
                                    &options->analysis, result->report.functions.items[0], err);
    error_set(err, NO_LOC, "--emit-patch needs one function, and the steps to apply to it");
    error_remedy(err, "give --function and --with, or let `rafter tune --emit-patch` find the steps");
    return STATUS_BAD_INPUT;
}

/* Whether nothing was asked for that only the functions' own sections show. */
static bool profile_suffices(const Options *options) {
    return options->format == FORMAT_TEXT && !options->full && !options->explain && !options->functions.count &&
           !options->curve && !options->per && !options->emit_patch;
}

/* A profile would mislead where the entry does not take a size that the user gave. */
static bool is_program(const Options *options, const Frontend *frontend, const EntryStanding *standings) {
    bool has_entry = false;
    for (size_t k = 0; k < frontend->functions.count; k++) {
        has_entry |= standings[k] == STANDING_ENTRY;
        if (standings[k] != STANDING_SET_APART || options->entry)
            continue;
        if (profile_suffices(options))
            command_print_note(options,
                               "`%s` was given a size that `main` does not take, so there is no profile; "
                               "`--entry main` shows it",
                               frontend->functions.items[k].nest->name);
        return false;
    }
    return has_entry;
}

/* Analyses the entry alone. False, with the report as it was, if that gives no profile. */
static bool analyze_entry(Arena *arena, PipelineRequest request, const EntryStanding *standings, PipelineResult *result,
                          Error *err) {
    const Frontend *whole = result->frontend, *part = entry_part(arena, whole, standings, 1U << STANDING_ENTRY);
    Report report = result->report;
    request.analysis.formulas = false;
    if (!pipeline_analyze(arena, &request, part, &report, err) || !report.profile.count)
        return false;
    for (size_t k = 0; k < whole->functions.count; k++)
        if (standings[k] == STANDING_UNREACHED && tree_loop_height(&whole->functions.items[k].nest->body))
            strings_add_once(arena, &report.unreached, whole->functions.items[k].nest->name);
    *result = (PipelineResult){part, report};
    return true;
}

/* As pipeline_run; it also decides whether the view shows a profile, and finds the remedies for that. */
static bool analyze_files(Arena *arena, const Options *options, PipelineRequest *request, PipelineResult *result,
                          View *view, Error *err) {
    *result = (PipelineResult){.report.target = pipeline_target(arena, request, err)};
    if (!result->report.target)
        return false;
    request->source.skip_covered = profile_suffices(options);
    result->frontend = frontend_load(arena, &request->source);
    const EntryStanding *standings = entry_standings(arena, result->frontend);
    bool has_profile = is_program(options, result->frontend, standings);
    if (has_profile && profile_suffices(options) && analyze_entry(arena, *request, standings, result, err))
        view->profile = PROFILE_ALONE;
    else if (error_is_set(err) || !pipeline_analyze(arena, request, result->frontend, &result->report, err))
        return false;
    else if (has_profile && result->report.profile.count)
        view->profile = PROFILE_FIRST;
    if ((options->format == FORMAT_HTML || (options->format == FORMAT_TEXT && view->profile)) && !options->with.count)
        advice_for_profile(arena, result->frontend, &request->analysis, request->source.threads, &result->report);
    return true;
}

static int run_analyze(Arena *arena, const Options *options, Error *err) {
    PipelineRequest request = request_from_options(arena, options);
    request.analysis.formulas = options->format != FORMAT_CSV;
    request.analysis.regimes = options->explain;
    request.analysis.curve = options->curve;
    request.progress = progress_start(arena, "analysing");
    View view = request_view(options);
    PipelineResult result;
    if (!request_has_files(options, &request, err) || !check_one_target(options, err) ||
        !request_import(arena, options, &view, err) || !analyze_files(arena, options, &request, &result, &view, err))
        return STATUS_BAD_INPUT;

    if (sources_find(&result.frontend->sources, options->output) && !command_refuse_output(options, err))
        return STATUS_BAD_INPUT;
    const Report *report = &result.report;
    if (!report->functions.count && result.frontend->errors.count)
        return request_print_errors(arena, options, result.frontend);
    if (options->emit_patch && !result.frontend->errors.count)
        return write_patch(arena, options, &result, err);
    if (options->emit_patch)
        return request_print_errors(arena, options, result.frontend);
    if (!per_check(arena, options->per, (const FunctionReport *const *)report->functions.items, report->functions.count,
                   err))
        return STATUS_BAD_INPUT;
    if (!report->functions.count)
        command_print_note(options, "no function here has a loop; --function NAME analyses one that has none");

    Text out = {.arena = arena};
    write_report(&out, options->format, &result, &view);
    Status written = command_write(arena, options, &out, err);
    Status read = request_print_errors(arena, options, result.frontend);
    return written != STATUS_DONE ? written : read;
}

const Command analyze_command = {
    .id = COMMAND_ANALYZE,
    .name = "analyze",
    .usage = "FILE... [OPTIONS] [-- COMPILER FLAGS]",
    .summary = "every loop's place on the roofline",
    .details =
        "Shows the work, footprint, traffic at each level of memory, intensity, time and verdict of every loop "
        "in the files, which are analysed together. The code is compiled but never run. Sizes that are not "
        "given are assumed, and the report says so. For a program, the text is its profile: the costliest nests, "
        "their remedies, and the sizes to give.",
    .examples = "rafter matmul.c --set n=2048 --target epyc-7763\n"
                "rafter solver.c --function sweep --explain -- -Iinclude -DNDEBUG\n"
                "rafter fir.c --set n=256,taps=64 --target stm32f407 --per n\n"
                "rafter model.c --target h100-sxm --with 'type fp16' -o report.html\n",
    .formats = FORMAT_BIT(FORMAT_JSON) | FORMAT_BIT(FORMAT_CSV) | FORMAT_BIT(FORMAT_HTML) | FORMAT_BIT(FORMAT_SVG),
    .run = run_analyze,
};
