/* Each scope's sums of operations and bytes. */
#include "models/cost/study.h"
#include "models/cost/threads.h"
#include "models/report/figures.h"

static double intensity_of(double work, double bytes) { return bytes > 0 ? work / bytes : NAN; }

static Count work_of(const Operation *operation) {
    return (Count)(operation_flops(operation) + operation_int_ops(operation));
}

static void add_operation(Cost *cost, const Operation *operation, Count runs) {
    cost->work.flops += runs * (Count)operation_flops(operation);
    cost->work.int_ops += runs * (Count)operation_int_ops(operation);
    cost->work.by_precision[operation->precision] += runs * work_of(operation);
    if (!precision_is_integer(operation->precision) && operation->op_class != OP_MOVE)
        cost->work.ops[operation->op_class] += runs * (Count)operation->lanes;
}

static void add_flows(Cost *cost, const Flow *flows, double *variance) {
    for (size_t k = 0; k < cost->traffic.levels.count; k++) {
        cost->traffic.levels.items[k].read_bytes += flows[k].read_bytes;
        cost->traffic.levels.items[k].write_bytes += flows[k].write_bytes;
        cost->traffic.levels.items[k].conflict_bytes += flows[k].conflict_bytes;
        variance[k] += flows[k].variance;
    }
}

static double code_bytes(const Study *study, const Scope *scope) {
    if (study->shapes[scope->index])
        return scope->node->loop.launch ? study_cost(study, scope)->gpu->code_bytes : 0;
    double bytes = 0;
    VEC_EACH (child, scope->children)
        bytes += code_bytes(study, *child);
    return bytes;
}

static void fill_scope(const Study *study, const Scope *scope) {
    Cost *cost = study_cost(study, scope);
    VEC_EACH (channel, study->machine.channels)
        VEC_PUSH(study->arena, cost->traffic.levels, (LevelCost){.name = channel->name});
    double *variance = ARENA_ARRAY(study->arena, double, cost->traffic.levels.count);
    double work[CASE_COUNT] = {0}, bytes[CASE_COUNT] = {0};
    SITES_EACH (site, study->outline, scope) {
        const Count *runs = study->measure->nodes[site->node->id].runs;
        if (site_is_operation(site))
            add_operation(cost, &site->node->operation, runs[CASE_ESTIMATE]);
        if (site_is_access(site))
            add_flows(cost, study_flows(study, site), variance);
        for (Case which = 0; which < CASE_COUNT; which++) {
            work[which] += site_is_operation(site) ? (double)(runs[which] * work_of(&site->node->operation)) : 0;
            bytes[which] += study->traffic[site_index(study->outline, site)].memory_bytes[which];
        }
    }
    if (study->shapes && cost->traffic.levels.count > 2)
        cost->traffic.levels.items[1].read_bytes += code_bytes(study, scope);
    for (size_t k = 0; k < cost->traffic.levels.count; k++) {
        LevelCost *level = &cost->traffic.levels.items[k];
        double moved = level_bytes(level);
        level->intensity = intensity_of(work[CASE_ESTIMATE], moved);
        /* Where next to nothing moves, one unseen miss is many times the whole: past 100% the ratio says no more. */
        cost->traffic.error = fmax(cost->traffic.error, moved > 0 ? fmin(1, sqrt(variance[k]) / moved) : 0);
    }
    cost->traffic.intensity = cost->traffic.intensity_range[0] = cost->traffic.intensity_range[1] =
        VEC_LAST(cost->traffic.levels).intensity;
    for (Case which = CASE_LEAST; which < CASE_COUNT; which++) {
        cost->traffic.intensity_range[0] =
            fmin(cost->traffic.intensity_range[0], intensity_of(work[which], bytes[which]));
        cost->traffic.intensity_range[1] =
            fmax(cost->traffic.intensity_range[1], intensity_of(work[which], bytes[which]));
    }
}

/* A loop's footprint is that of one run, so it is set against the work of one run; in a kernel, of one launch. */
static void fill_footprint(const Study *study, const Scope *scope) {
    Cost *cost = study_cost(study, scope);
    const Measure *measure = study->measure;
    const Footprint *footprint = scope->node ? &measure->nodes[scope->node->id].footprint : &measure->footprint;
    cost->traffic.footprint_bytes = footprint->bytes;
    if (threads_are_marked(scope))
        VEC_EACH (part, footprint->arrays)
            cost->traffic.footprint_bytes +=
                threads_copy_bytes(study->outline, measure, &study->machine, scope, part->array);
    const Scope *unit = scope;
    while (study->shapes && unit->node && study->shapes[unit->index] && !unit->node->loop.launch)
        unit = unit->parent;
    double work = scope->runs > 0 ? cost_work(cost) / fmax(unit->runs, 1) : 0;
    cost->traffic.best_intensity = intensity_of(work, cost->traffic.footprint_bytes);
}

void totals_fill(const Study *study) {
    VEC_EACH (scope, study->outline->scopes) {
        fill_scope(study, *scope);
        fill_footprint(study, *scope);
    }
}
