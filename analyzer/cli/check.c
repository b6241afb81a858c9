/* rafter check: compiler-style warnings, and a gate for CI. */
#include "analyzer/cli/check.h"

#include "analyzer/check/baseline.h"
#include "analyzer/check/formats.h"
#include "analyzer/frontend/drivers.h"
#include "analyzer/report/json_value.h"

static const double default_tolerance = 0.05;

CheckRequest check_request_from_options(Arena *arena, const Options *options) {
    CheckRequest request = {.pipeline = request_from_options(arena, options),
                            .rules = options->rules,
                            .one_by_one = options->build,
                            .may_be_program = options->build,
                            .keeps_nests = options->baseline || options->write_baseline,
                            .most_seconds = options->timeout_seconds};
    VEC_EACH (name, options->arguments)
        request.one_by_one = request.one_by_one || file_is_folder(*name);
    return request;
}

Results check_shown_results(Arena *arena, const Options *options, const Results *results) {
    return options->rules.all || options->format == FORMAT_JSON ? *results : results_folded(arena, results);
}

void check_write_results(Text *out, Format format, const Results *results, const Terminal *terminal) {
    if (format == FORMAT_JSON)
        json_write(out, document_from_results(out->arena, results));
    else if (format == FORMAT_SARIF)
        sarif_write(out, results);
    else
        diagnostics_write(out, results, terminal);
}

static bool refuse_host(Error *err) {
    error_set(err, NO_LOC, "a baseline needs a named target: the host changes with the machine that runs the check");
    return error_remedy(err, "add `--target NAME` or `target:` in .rafter.yaml; `rafter targets` lists the names");
}

static bool gather(Arena *arena, const Options *options, CheckRequest *request, const Baseline *baseline,
                   Results *results, Error *err) {
    bool is_gate = baseline || options->write_baseline;
    if (options->merge && options->arguments.count)
        return check_merge(arena, &options->arguments, &request->rules, results, err) &&
               (!is_gate || !text_equal(results_target_name(results), "host") || refuse_host(err));
    if (!request_has_files(options, &request->pipeline, err))
        return false;
    if (baseline && !request->pipeline.target && !check_named_target(arena, &request->pipeline))
        request->pipeline.target = baseline->target;
    const Target *target = pipeline_target(arena, &request->pipeline, err);
    if (!target)
        return false;
    if (!check_named_target(arena, &request->pipeline)) {
        if (is_gate)
            return refuse_host(err);
        if (request->rules.werror)
            command_print_note(options, "with no --target, --werror depends on the machine that runs it");
    }
    request->pipeline.progress = progress_start(arena, "checking");
    check_run(arena, request, target, results);
    return true;
}

/* A baseline that lacks a file would call all of that file's findings new the next time. */
static bool write_baseline(Arena *arena, const Options *options, const Results *results, Error *err) {
    if (results->errors.count) {
        error_set(err, (SourceLoc){.file = options->write_baseline},
                  "the baseline is not written, because of the errors");
        return error_remedy(err, "mend them, or leave those files out with `exclude:` in .rafter.yaml");
    }
    return baseline_write(arena, options->write_baseline, results, err);
}

static bool check_options(Arena *arena, const Options *options, Error *err) {
    if (options->targets.count > 1) {
        error_set(err, NO_LOC, "`rafter check` takes one target, and %zu were named", options->targets.count);
        return error_remedy(err, "run it once for each");
    }
    if (!options->write_baseline)
        return true;
    if (file_is_ordinary(options->write_baseline) && driver_for_file(options->write_baseline, NULL)) {
        error_set(err, (SourceLoc){.file = options->write_baseline}, "the baseline would overwrite this source file");
        return error_remedy(err, "write `--write-baseline FILE.json`, and name the sources apart");
    }
    return file_check_writable(arena, options->write_baseline, err);
}

static int report(Arena *arena, const Options *options, const Results *results, Error *err) {
    Terminal terminal = command_terminal(options);
    Text out = {.arena = arena};
    Results shown = check_shown_results(arena, options, results);
    check_write_results(&out, options->format, &shown, &terminal);
    if (options->format == FORMAT_TEXT && (results->nests.count || !results->errors.count)) {
        diagnostics_write_costliest(&out, results, &terminal);
        diagnostics_write_totals(&out, &shown);
    }
    Status written = command_write(arena, options, &out, err);
    Status read = request_print_errors(arena, options, &(Frontend){.errors = results->errors});
    if (written != STATUS_DONE || (options->write_baseline && !write_baseline(arena, options, results, err)))
        return STATUS_BAD_INPUT;
    if (read != STATUS_DONE)
        return read;
    return results_count(results, SEVERITY_ERROR) && !options->write_baseline ? STATUS_GATE_FAILED : STATUS_DONE;
}

static int run_check(Arena *arena, const Options *options, Error *err) {
    const Baseline *baseline = options->baseline ? baseline_read(arena, options->baseline, err) : NULL;
    if ((options->baseline && !baseline) || !check_options(arena, options, err))
        return STATUS_BAD_INPUT;
    CheckRequest request = check_request_from_options(arena, options);
    Results results = {.functions = options->format == FORMAT_JSON ? json_array() : NULL};
    double tolerance = options->tolerance_given ? options->tolerance : default_tolerance;
    bool ok = gather(arena, options, &request, baseline, &results, err) &&
              (!baseline || baseline_apply(arena, baseline, tolerance, &results, err));
    int status = ok ? report(arena, options, &results, err) : STATUS_BAD_INPUT;
    results_release(&results);
    return status;
}

const Command check_command = {
    .id = COMMAND_CHECK,
    .name = "check",
    .usage = "FILE... | -p BUILD_DIR [OPTIONS] [-- COMPILER FLAGS]",
    .summary = "compiler-style warnings",
    .details = "Warns of the loops that will wait on memory, with the cause and a remedy. Files that are named are "
               "analysed together; those of a folder or of -p are analysed one by one, side by side, unless -p has one "
               "program. A program's nests are ranked by their shares of its time. The exit status is 1 if --werror "
               "or --baseline fails, and 2 if any file could not be analysed.",
    .examples = "rafter check solver.c --set n=4096\n"
                "rafter check -p build --target epyc-7763 -o rafter.sarif\n"
                "rafter check -p build --target epyc-7763 --write-baseline rafter-baseline.json\n"
                "rafter check -p build --baseline rafter-baseline.json\n"
                "rafter check --merge build/rafter --werror\n",
    .formats = FORMAT_BIT(FORMAT_JSON) | FORMAT_BIT(FORMAT_SARIF),
    .run = run_check,
};
