#include "models/analysis.h"

#include "models/cost/io_bound.h"
#include "models/cost/study.h"
#include "models/cost/threads.h"
#include "models/formula/formulas.h"
#include "models/formula/regimes.h"
#include "models/search/schedule.h"

Bindings analysis_bindings(Arena *arena, const Nest *nest, const Target *target, const AnalysisOptions *options) {
    if (options->bindings)
        return *options->bindings;
    return bindings_resolve(arena, nest, &options->settings, caches_largest_bytes(target));
}

bool analysis_takes_best_schedule(const Target *target, const AnalysisOptions *options) {
    bool is_device = target->kind == DEVICE_GPU || target->kind == DEVICE_ACCELERATOR;
    return options->schedule == SCHEDULE_BEST || (options->schedule == SCHEDULE_DEFAULT && is_device);
}

static const Measure *measure(const Study *study, const Nest *nest, const Bindings *bindings, int threads) {
    const AnalysisOptions *options = study->options;
    MeasureRequest request = {
        .reuse = {study->plan.models.items, study->plan.models.count, options->warm, .rough = options->ranking_only},
        .footprint_line_bytes = caches_footprint_line_bytes(study->machine.target),
        .skip_footprints = options->ranking_only && (threads == 1 || study->machine.is_device),
    };
    return measure_nest(study->arena, nest, bindings, &request);
}

static void add_loop_reports(Study *study, const Scope *scope, LoopReportList *loops) {
    VEC_EACH (child, scope->children) {
        const Node *node = (*child)->node;
        LoopReport *loop = ARENA_NEW(study->arena, LoopReport);
        *loop = (LoopReport){
            .node = node,
            .span = {node->loc, node->loop.end},
            .variable = node->loop.variable,
            .label = node->loop.label,
            .call = node->call,
            .runs = study->measure->nodes[node->id].runs[CASE_ESTIMATE],
            .iterations = study->measure->nodes[node->id].iterations,
        };
        study->costs[(*child)->index] = &loop->cost;
        VEC_PUSH(study->arena, *loops, loop);
        add_loop_reports(study, *child, &loop->loops);
    }
}

/* A row pitch follows from the other sizes, and an early exit that is assumed not to happen has no value to show. */
static bool is_listed(const Size *size, SizeValue value) {
    return size->used && size->kind != SIZE_ROW_PITCH && (size->kind != SIZE_TRIP_CAP || value.from != FROM_ASSUMED);
}

/* A report with its settings and its loops, and no costs yet. */
static FunctionReport *blank_report(Study *study, const Bindings *bindings) {
    const Nest *nest = study->outline->nest;
    const Scope *function = study->outline->scopes.items[0];
    FunctionReport *report = ARENA_NEW(study->arena, FunctionReport);
    *report = (FunctionReport){
        .name = nest->name,
        .loc = nest->loc,
        .nest = nest,
        .bindings = *bindings,
        .measure = study->measure,
        .target = study->machine.target,
        .schedule = function->tuned ? SCHEDULE_BEST : SCHEDULE_WRITTEN,
        .nominal_roofs = !machine_has_measured_roof(&study->machine),
        .ranks = study->machine.ranks,
        .numa = study->machine.numa,
        .warm = study->options->warm,
        .clock_hz = study->machine.clock_hz,
        .with = "",
    };
    for (size_t k = 0; k < nest->sizes.count; k++)
        if (is_listed(&nest->sizes.items[k], bindings->sizes[k]))
            VEC_PUSH(study->arena, report->sizes, (SizeReport){nest->sizes.items[k].name, bindings->sizes[k]});
    study->costs = ARENA_ARRAY(study->arena, Cost *, study->outline->scopes.count);
    study->costs[0] = &report->cost;
    add_loop_reports(study, function, &report->loops);
    return report;
}

/* The pipeline, for loops in the order that they stand in. */
static FunctionReport *analyze_in_order(Arena *arena, const Nest *nest, const Target *target,
                                        const AnalysisOptions *options, bool tuned) {
    Study study = {.arena = arena, .options = options, .machine = machine_new(arena, nest, target, options)};
    Outline *outline = outline_build(arena, nest, options->bindings, tuned);
    int threads = threads_most(outline, &study.machine, options->threads);
    study.plan = caches_plan(arena, &study.machine, threads, tuned);
    study.measure = measure(&study, nest, options->bindings, threads);

    outline_count(outline, study.measure);
    study.chains = chains_find(arena, outline);
    threads_assign(outline, &study.machine, options->threads);
    study.outline = outline;
    study.contractions = contractions_find(arena, outline);
    study.traffic = traffic_find(arena, outline, study.measure, &study.machine, &study.plan,
                                 tuned && options->schedule != SCHEDULE_CANDIDATE);

    FunctionReport *report = blank_report(&study, options->bindings);
    totals_fill(&study);
    bound_fill(&study);
    arrays_fill(&study);
    expected_fill(&study);
    energy_fill(&study);
    notes_fill(&study);
    if (options->ranking_only)
        return report;
    remarks_fill(&study);
    hotspots_fill(&study, report);
    working_fill(&study, report);
    io_bounds_fill(&study, report);
    if (options->curve)
        curve_fill(&study, report);
    return report;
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
    bool best = analysis_takes_best_schedule(target, options), has_routine = false;
    bool candidate = options->schedule == SCHEDULE_CANDIDATE;
    if (!candidate && !options->routines_scheduled)
        nodes_walk(&nest->body, find_routine, &has_routine);

    const char *steps = NULL;
    const Nest *scheduled = best || has_routine ? schedule_best(arena, nest, target, &bound, !best, &steps) : nest;
    FunctionReport *report = analyze_in_order(arena, scheduled, target, &bound, best || candidate);
    report->scheduled_with = steps;
    FunctionReport *written = report;
    if ((best && !options->ranking_only) || (scheduled != nest && options->formulas))
        written = analyze_in_order(arena, nest, target, &bound, false);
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
