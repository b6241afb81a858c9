#include "models/cost/driver/cost.h"

#include "models/base/map.h"
#include "models/base/text.h"
#include "models/cost/cpu/cpu.h"
#include "models/cost/gpu/gpu.h"
#include "models/cost/gpu/launch.h"
#include "models/cost/io_bound.h"
#include "models/cost/product.h"
#include "models/cost/study.h"
#include "models/cost/threads.h"
#include "models/kernel/tally.h"
#include "models/sizes/followers.h"

#include <string.h>

static const MachineModel *const models[DEVICE_KIND_COUNT] = {
    [DEVICE_CPU] = &cpu_model,
    [DEVICE_MICROCONTROLLER] = &microcontroller_model,
    [DEVICE_GPU] = &gpu_model,
    [DEVICE_ACCELERATOR] = &accelerator_model,
};

const MachineModel *cost_model(const Target *target) { return models[target->kind]; }

Machine cost_machine(Arena *arena, const Nest *nest, const Target *target, const AnalysisOptions *options) {
    return machine_new(arena, nest, target, launch_model_applies(nest, target) ? &launch_model : cost_model(target),
                       options);
}

static const Measure *measure(const Study *study, const Nest *nest, const Bindings *bindings, int threads) {
    const AnalysisOptions *options = study->options;
    if (study->machine.model == &launch_model)
        return tally_launches(study->arena, nest, bindings, caches_footprint_line_bytes(study->machine.target));
    MeasureRequest request = {
        .reuse = {study->plan.models.items, study->plan.models.count, options->warm, .rough = options->ranking_only},
        .footprint_line_bytes = caches_footprint_line_bytes(study->machine.target),
        .memo = options->memo,
        .short_budget = options->short_budget,
        .skip_footprints = options->ranking_only && (threads == 1 || !study->machine.model->threads_partition_caches),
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
        const Scope *inner = *child;
        if (node_is_launch(node)) { /* its six loops are one row, with a thread for an iteration */
            for (int k = 1; k < LAUNCH_SHARED; k++) {
                inner = inner->children.items[0];
                study->costs[inner->index] = ARENA_NEW(study->arena, Cost);
            }
            loop->variable = NULL;
            loop->iterations = study->measure->nodes[inner->node->id].iterations;
        }
        VEC_PUSH(study->arena, *loops, loop);
        add_loop_reports(study, inner, &loop->loops);
    }
}

/* A row pitch follows from the other sizes, and an early exit that is assumed not to happen has no value to show. */
static bool is_listed(const Size *size, SizeValue value) {
    return size->used && !value.follows && size->kind != SIZE_ROW_PITCH && size->kind != SIZE_LAUNCH &&
           (size->kind != SIZE_TRIP_CAP || value.from != FROM_ASSUMED);
}

/* A report with its settings and its loops, and no costs yet. */
/* Sizes with one name are listed once if they agree. Otherwise the later ones get their places, as far as that tells
 * them apart. `listed` has the size for each name so far. */
static void list_size(Arena *arena, FunctionReport *report, Map *listed, size_t index) {
    const Size *size = &report->nest->sizes.items[index], *other;
    SizeValue value = report->bindings.sizes[index];
    const char *name = size->name;
    int stem = (int)strcspn(name, "@");
    for (int tries = 0; (other = map_get_string(listed, name)); tries++) {
        SizeValue known = report->bindings.sizes[other - report->nest->sizes.items];
        if (known.value == value.value && known.from == value.from &&
            (size->kind == SIZE_VARIABLE || loc_equal(other->loc, size->loc)))
            return;
        if (tries)
            name = arena_printf(arena, "%.*s@%s#%d", stem, size->name, loc_key(arena, size->loc), tries + 1);
        else if (text_equal(other->loc.file, size->loc.file))
            name = arena_printf(arena, "%.*s@%d:%d", stem, name, size->loc.line, size->loc.column);
        else
            name = arena_printf(arena, "%.*s@%s", stem, name, loc_key(arena, size->loc));
    }
    map_put_string(arena, listed, name, size);
    VEC_PUSH(arena, report->sizes, (SizeReport){name, value});
}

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
        .build = function->tuned ? NULL : study->options->build,
        .schedule = function->tuned ? SCHEDULE_BEST : SCHEDULE_WRITTEN,
        .nominal_roofs = !machine_has_measured_roof(&study->machine),
        .ranks = study->machine.ranks,
        .numa = study->machine.numa,
        .warm = study->options->warm,
        .clock_hz = study->machine.clock_hz,
        .with = "",
    };
    Map listed = {0};
    for (size_t k = 0; k < nest->sizes.count; k++)
        if (is_listed(&nest->sizes.items[k], bindings->sizes[k]) ||
            (!nest->sizes.items[k].used && size_is_followed(nest, bindings, k)))
            list_size(study->arena, report, &listed, k);
    study->costs = ARENA_ARRAY(study->arena, Cost *, study->outline->scopes.count);
    study->costs[0] = &report->cost;
    add_loop_reports(study, function, &report->loops);
    return report;
}

static FunctionReport *cost_launches(Study *study) {
    const Outline *outline = study->outline;
    FunctionReport *report = blank_report(study, study->options->bindings);
    SiteTraffic *traffic = ARENA_ARRAY(study->arena, SiteTraffic, outline->sites.count);
    for (size_t k = 0; k < outline->sites.count; k++)
        if (site_is_access(&outline->sites.items[k]))
            traffic[k].flows = ARENA_ARRAY(study->arena, Flow, study->machine.channels.count);
    study->traffic = traffic;
    launch_shapes_fill(study);
    launch_requests_fill(study, traffic);
    launch_flows_fill(study, traffic);
    totals_fill(study);
    bound_fill(study);
    arrays_fill(study);
    launch_time_fill(study);
    launch_copies_fill(study);
    energy_fill(study);
    notes_fill(study);
    if (study->options->ranking_only)
        return report;
    remarks_fill(study);
    hotspots_fill(study, report);
    return report;
}

FunctionReport *cost_nest(Arena *arena, const Nest *nest, const Target *target, const AnalysisOptions *options,
                          SchedulePolicy policy) {
    AnalysisOptions settled = *options;
    Study study = {.arena = arena, .options = &settled, .machine = cost_machine(arena, nest, target, options)};
    bool has_launches = study.machine.model == &launch_model, tuned = policy != POLICY_WRITTEN && !has_launches;
    if (has_launches)
        settled.threads = THREADS_ALL;
    options = &settled;
    settled.bindings = threads_bind(arena, nest, options->bindings, &study.machine, options->threads);
    Outline *outline = outline_build(arena, nest, options->bindings, tuned);
    int threads = threads_most(outline, &study.machine, options->threads);
    study.plan = caches_plan(arena, &study.machine, threads, tuned);
    study.measure = measure(&study, nest, options->bindings, threads);

    outline_count(outline, study.measure);
    study.chains = chains_find(arena, outline);
    threads_assign(outline, &study.machine, options->threads);
    study.outline = outline;
    study.contractions = contractions_find(arena, outline, false);
    study.main_product = heaviest_product(outline, outline->scopes.items[0]);
    if (has_launches)
        return cost_launches(&study);
    study.traffic = traffic_find(arena, outline, study.measure, &study.machine, &study.plan, policy);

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
    study.contractions = contractions_find(arena, outline, true); /* the bounds hold for any order */
    io_bounds_fill(&study, report);
    if (options->curve)
        curve_fill(&study, report);
    return report;
}
