#include "models/analysis.h"

#include "models/cost/caches.h"
#include "models/cost/cost.h"
#include "models/formula/formulas.h"
#include "models/formula/regimes.h"
#include "models/lower/assume.h"
#include "models/search/schedule.h"

Bindings analysis_bindings(Arena *arena, const Nest *nest, const Target *target, const AnalysisOptions *options) {
    if (options->bindings)
        return *options->bindings;
    return bindings_resolve(arena, nest, &options->settings, caches_largest_bytes(target));
}

bool analysis_takes_best_schedule(const Target *target, const AnalysisOptions *options) {
    return options_policy(options, target) == POLICY_BEST;
}

static void find_routine(Node *node, void *found) {
    *(bool *)found |= node->kind == NODE_LOOP && node->loop.origin == LOOP_ROUTINE;
}

/* The first loop under `loop`, or itself, that is also in `written`: a schedule keeps the nodes' ids. */
static const LoopReport *outermost_original(const LoopReport *loop, const LoopReportList *written) {
    VEC_EACH (original, *written)
        if ((*original)->node->id == loop->node->id)
            return *original;
    const LoopReport *found = NULL;
    VEC_EACH (inner, loop->loops)
        found = found ? found : outermost_original(*inner, written);
    return found;
}

/* Tiles change no formula, and would only blur it. */
static void take_formulas(Cost *cost, const Cost *written) {
    cost->formulas.flops = written->formulas.flops;
    cost->formulas.footprint = written->formulas.footprint;
    cost->formulas.best_intensity = written->formulas.best_intensity;
}

static void take_loop_formulas(const LoopReportList *loops, const LoopReportList *written) {
    VEC_EACH (loop, *loops) {
        const LoopReport *original = outermost_original(*loop, written);
        if (!original || original->cost.work.flops != (*loop)->cost.work.flops || original->runs != (*loop)->runs)
            continue;
        take_formulas(&(*loop)->cost, &original->cost);
        take_loop_formulas(&(*loop)->loops, &original->loops);
    }
}

/* A routine's loops were not written by the user, so only the best schedule has anything to be shown beside it. */
static void set_beside(FunctionReport *report, const FunctionReport *written, bool best) {
    take_formulas(&report->cost, &written->cost);
    take_loop_formulas(&report->loops, &written->loops);
    if (!best)
        return;
    report->as_written = written;
    VEC_EACH (loop, report->loops) {
        const LoopReport *original = outermost_original(*loop, &written->loops);
        (*loop)->as_written = original ? &original->cost : NULL;
    }
}

/* A routine's inner loops, and the tiles made of them, are no loops of the user's. */
static void fold_routines(const LoopReportList *loops) {
    VEC_EACH (loop, *loops) {
        LoopOrigin origin = (*loop)->node->loop.origin;
        bool is_routine = origin == LOOP_ROUTINE;
        if (origin == LOOP_ADDED && (*loop)->label)
            nodes_walk(&(*loop)->node->loop.body, find_routine, &is_routine);
        if (is_routine)
            (*loop)->loops.count = 0;
        fold_routines(&(*loop)->loops);
    }
}

FunctionReport *analyze_nest(Arena *arena, const Nest *nest, const Target *target, const AnalysisOptions *options) {
    Bindings bindings = analysis_bindings(arena, nest, target, options);
    AnalysisOptions bound = *options;
    bound.bindings = &bindings;
    SchedulePolicy policy = options_policy(options, target);
    bool best = policy == POLICY_BEST, has_routine = false;
    if (policy != POLICY_IDEAL && !options->routines_scheduled)
        nodes_walk(&nest->body, find_routine, &has_routine);

    const char *steps = NULL;
    const Nest *scheduled = best || has_routine ? schedule_best(arena, nest, target, &bound, !best, &steps) : nest;
    FunctionReport *report = cost_nest(arena, scheduled, target, &bound, policy);
    report->scheduled_with = steps;
    FunctionReport *written = report;
    if ((best && !options->ranking_only) || (scheduled != nest && options->formulas))
        written = cost_nest(arena, nest, target, &bound, POLICY_WRITTEN);
    if (options->formulas) {
        formulas_fill(arena, written, caches_footprint_line_bytes(target));
        regimes_remark_on_assumed(arena, &bound, report);
    }
    if (written != report)
        set_beside(report, written, best);
    if (!options->ranking_only)
        fold_routines(&report->loops);
    if (options->regimes)
        regimes_fill(arena, nest, &bound, report);
    return report;
}
