#include "models/analysis.h"

#include "models/cost/caches.h"
#include "models/cost/driver/cost.h"
#include "models/formula/formulas.h"
#include "models/formula/regimes.h"
#include "models/lower/assume.h"
#include "models/search/schedule.h"
#include "models/search/variant.h"

Bindings analysis_bindings(Arena *arena, const Nest *nest, const Target *target, const AnalysisOptions *options) {
    if (options->bindings)
        return *options->bindings;
    return bindings_resolve(arena, nest, &options->settings, caches_largest_bytes(target));
}

static void take_loop_formulas(const LoopReportList *loops, const LoopReportList *written) {
    VEC_EACH (loop, *loops) {
        const LoopReport *original = schedule_original(*loop, written);
        if (!original || original->cost.work.flops != (*loop)->cost.work.flops || original->runs != (*loop)->runs)
            continue;
        (*loop)->cost.formulas = original->cost.formulas;
        take_loop_formulas(&(*loop)->loops, &original->loops);
    }
}

/* Tiles change no formula, and would only blur it, so formulas are those of `nest`, before it was scheduled. */
static void add_formulas(Arena *arena, const Nest *nest, const AnalysisOptions *options, FunctionReport *report) {
    FunctionReport *written = (FunctionReport *)report->as_written;
    if (!written)
        written = report->nest == nest ? report : cost_nest(arena, nest, report->target, options, POLICY_WRITTEN);
    formulas_fill(arena, written, caches_footprint_line_bytes(report->target));
    if (written == report)
        return;
    report->cost.formulas = written->cost.formulas;
    take_loop_formulas(&report->loops, &written->loops);
}

FunctionReport *analyze_with(Arena *arena, const Nest *nest, StepList steps, const Target *target,
                             const AnalysisOptions *options, Error *err) {
    Bindings bindings = analysis_bindings(arena, nest, target, options);
    AnalysisOptions settled = *options;
    settled.bindings = arena_copy(arena, &bindings, sizeof bindings);
    const Rewrite *rewrite = variant_rewrite(arena, nest, steps, target, &settled, err);
    if (!rewrite)
        return NULL;
    FunctionReport *report = variant_cost(arena, rewrite, target, &settled);
    variant_set_steps(arena, report, steps);
    if (options->formulas) {
        add_formulas(arena, rewrite->nest, &settled, report);
        regimes_remark_on_assumed(arena, &settled, report);
    }
    if (options->regimes)
        regimes_fill(arena, rewrite->nest, &settled, report);
    return report;
}

FunctionReport *analyze_nest(Arena *arena, const Nest *nest, const Target *target, const AnalysisOptions *options) {
    return analyze_with(arena, nest, (StepList){0}, target, options, &(Error){0});
}
