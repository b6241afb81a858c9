#include "analyzer/cli/variants.h"

#include "analyzer/built/built.h"
#include "analyzer/patch/confirm.h"
#include "analyzer/report/comparison.h"
#include "analyzer/report/html/html.h"
#include "analyzer/report/picture/svg.h"
#include "analyzer/report/text/text.h"
#include "models/base/quantity.h"
#include "models/base/terms.h"
#include "models/nest/tree.h"
#include "models/report/per.h"

/* A curve of traffic against cache size costs several analyses, so only the winner and its original get one. */
static const Comparison *with_curves(Arena *arena, const Options *options, const Comparison *comparison) {
    const Variant *winner = comparison_winner(comparison);
    Comparison *copy = arena_copy(arena, comparison, sizeof *comparison);
    copy->variants.items = arena_copy(arena, comparison->variants.items, comparison->variants.count * sizeof(Variant));
    VEC_EACH (variant, copy->variants) {
        if (!winner || variant->problem != winner->problem || !(variant->is_winner || variant->is_baseline))
            continue;
        FunctionReport *report = arena_copy(arena, variant->report, sizeof *report);
        AnalysisOptions again = {.bindings = &report->bindings,
                                 .threads = options->analysis.threads,
                                 .ranks = report->ranks,
                                 .schedule = SCHEDULE_WRITTEN,
                                 .warm = report->warm,
                                 .routines_scheduled = true,
                                 .curve = true};
        const FunctionReport *curved = analyze_nest(arena, report->nest, report->target, &again);
        report->curve = curved->curve;
        report->io_bounds = curved->io_bounds;
        variant->report = report;
    }
    return copy;
}

Status variants_write(Arena *arena, const Options *options, const Comparison *comparison, const SourceSet *sources,
                      Error *err) {
    VEC(const FunctionReport *) reports = {0};
    VEC_EACH (variant, comparison->variants)
        VEC_PUSH(arena, reports, variant->report);
    View view = request_view(options);
    if (!per_check(arena, options->per, reports.items, reports.count, err) ||
        !request_import(arena, options, &view, err))
        return STATUS_BAD_INPUT;
    Text out = {.arena = arena};
    if (options->format == FORMAT_JSON)
        comparison_write_json(&out, comparison, &view);
    else if (options->format == FORMAT_CSV)
        comparison_write_csv(&out, comparison, &view);
    else if (options->format == FORMAT_SVG)
        svg_write(&out, scene_of_comparison(arena, comparison, &view));
    else if (options->format == FORMAT_HTML)
        html_write(&out, scene_of_comparison(arena, with_curves(arena, options, comparison), &view), sources);
    else {
        comparison_write_text(&out, comparison, &view);
        text_write_measured(&out, &view);
    }
    return command_write(arena, options, &out, err);
}

/* The first callee whose loops the rewrite moves, or NULL. */
static const char *moved_helper(const Rewrite *rewrite) {
    VEC_EACH (reshape, rewrite->reshapes)
        if (reshape->before.items[0].call)
            return reshape->before.items[0].call->function;
    return NULL;
}

/* A compiler may treat the patched loops otherwise than those that they were made from. Sizes that are assumed, or are
 * known by their lines, could come out otherwise in the patched text, so the time on paper stands for those. */
static double built_seconds(Arena *arena, const AnalysisOptions *given, PatchedSource patched,
                            const FunctionReport *report) {
    const Build *const *builds = report->build && report->cost.certainty == CERTAINTY_DERIVED
                                     ? builds_read(arena, patched.frontend, report->target, &(Error){0})
                                     : NULL;
    if (!builds)
        return report->cost.expected.seconds;
    AnalysisOptions analysis = pipeline_options(given, patched.function);
    analysis.bindings = NULL;
    analysis.build = builds[patched.function - patched.frontend->functions.items];
    if (!analysis.build || analysis.build->unread)
        return report->cost.expected.seconds;
    const Cost *cost = &analyze_nest(arena, patched.function->nest, report->target, &analysis)->cost;
    return (cost->certainty == CERTAINTY_DERIVED ? cost : &report->cost)->expected.seconds;
}

bool variants_make_patch(Arena *arena, const Options *options, PatchedSource source, const AnalysisOptions *analysis,
                         const FunctionReport *report, VariantPatch *patch, Error *err) {
    const Frontend *frontend = source.frontend;
    const SourceFunction *function = source.function;
    if (options->output && sources_find(&frontend->sources, options->output)) {
        error_set(err, NO_LOC, "`%s` is a source file, and would be replaced by the patch's text", options->output);
        error_remedy(err, "write the patch to a file of its own, and apply it with `patch -p1`");
        return false;
    }
    if (function->written_steps.count) {
        const LanguageTerms *terms = language_terms(function->nest->language);
        error_set(err, function->nest->loc, "no patch can be made for a function that has `%s tile`", terms->openmp);
        error_remedy(err, "change the %s's sizes instead, or remove it", terms->pragma);
        return false;
    }
    const Rewrite *rewrite =
        rewrite_nest(arena, function->nest, report->steps, &(RewriteOptions){.bindings = &report->bindings}, err);
    PatchEditList edits = {0};
    PatchedSource patched;
    if (!rewrite || !patch_edits(arena, &frontend->sources, function->nest, rewrite, &edits, err) ||
        !patch_confirm(arena, frontend, function, rewrite, &report->bindings, &edits, &patched, err))
        return false;
    *patch =
        (VariantPatch){report, rewrite, patch_diff(arena, &edits), built_seconds(arena, analysis, patched, report)};
    return true;
}

Status variants_print_patch(Arena *arena, const Options *options, const VariantPatch *patch, Error *err) {
    const FunctionReport *report = patch->report;
    Text out = {.arena = arena};
    text_printf(&out, "%s", patch->diff);
    if (!*patch->diff)
        command_print_note(options, "`%s` changes nothing here, so the patch is empty", report->with);
    else
        command_print_note(options, "the patch is `%s`; `%s` should then take %s", report->with, report->name,
                           quantity_seconds(patch->seconds).text);
    const char *helper = moved_helper(patch->rewrite);
    if (helper)
        command_print_note(options, "it changes `%s`, and is proved legal only for the calls that `%s` makes", helper,
                           report->name);
    VEC_EACH (note, patch->rewrite->notes)
        command_print_note(options, "it %s", note->message);
    return command_write(arena, options, &out, err);
}

Status variants_write_patch(Arena *arena, const Options *options, PatchedSource source, const AnalysisOptions *analysis,
                            const FunctionReport *report, Error *err) {
    VariantPatch patch;
    return variants_make_patch(arena, options, source, analysis, report, &patch, err)
               ? variants_print_patch(arena, options, &patch, err)
               : STATUS_BAD_INPUT;
}
