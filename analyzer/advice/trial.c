#include "analyzer/advice/trial.h"

#include "analyzer/advice/program.h"
#include "models/base/integer.h"
#include "models/nest/tree.h"
#include "models/report/figures.h"
#include "models/search/repetition.h"
#include "models/search/tune.h"
#include "models/search/variant.h"

#include <math.h>

const FunctionReport *trial_at(const Trial *trial, const Nest *nest, const Bindings *bindings) {
    AnalysisOptions options = trial->options;
    options.bindings = bindings;
    const FunctionReport *report = analyze_nest(trial->arena, nest, trial->target, &options);
    trial->budget->left -= variant_expense(report);
    return report;
}

bool trial_is_costly(const Trial *trial) { return variant_expense(trial->base) > COSTLY_TRIAL_STEPS; }

bool trial_may_go_on(Budget *budget) {
    budget->given_up += budget_is_spent(budget);
    return !budget_is_spent(budget);
}

/* The outermost loops of `alone`, around `first`, whose iterators nothing uses. */
static NodeList repetition_around(Arena *arena, const Nest *alone, const Node *first) {
    NodeList path = tree_path(arena, alone, first->id), found = {0};
    for (size_t depth = 0; depth + 1 < path.count; depth++) {
        Node *around = path.items[depth];
        if (around->kind != NODE_LOOP)
            continue;
        if (!program_loop_repeats(around, around->loop.body, true))
            break;
        VEC_PUSH(arena, found, around);
    }
    return found;
}

static bool stays_in_cache(const LoopReport *loop) {
    const TrafficCost *traffic = &loop->cost.traffic;
    return level_bytes(&VEC_LAST(traffic->levels)) < cached_traffic * traffic->footprint_bytes * (double)loop->runs;
}

static double runs_of(const LoopReportList *loops, size_t id) {
    double runs = 0;
    VEC_EACH (loop, *loops)
        runs += (*loop)->node->id == id ? (double)(*loop)->runs : runs_of(&(*loop)->loops, id);
    return runs;
}

static Trial trial_begin(Arena *arena, Budget *budget, const FunctionReport *function, const AnalysisOptions *options) {
    Trial trial = {.arena = arena,
                   .target = function->target,
                   .options = *options,
                   .function = function->nest,
                   .budget = budget,
                   .search_steps = INT64_MAX,
                   .search_threads = 1};
    trial.options.bindings = &function->bindings;
    trial.options.build = function->build;
    trial.options.ranking_only = true;
    trial.options.routines_scheduled = true;
    trial.options.formulas = trial.options.regimes = false;
    return trial;
}

static const Outline *outline_of(const Trial *trial) {
    Outline *outline = outline_build(trial->arena, trial->base->nest, trial->options.bindings, false);
    outline_count(outline, trial->base->measure);
    return outline;
}

Trial trial_whole(Arena *arena, Budget *budget, const FunctionReport *function, const AnalysisOptions *options) {
    Trial trial = trial_begin(arena, budget, function, options);
    trial.nest = function->nest;
    trial.base = function;
    trial.runs = 1;
    trial.outline = outline_of(&trial);
    return trial;
}

Trial trial_new(Arena *arena, Budget *budget, const FunctionReport *function, const AnalysisOptions *options,
                LoopReport *const *loops, size_t count, bool is_ranked) {
    Trial trial = trial_begin(arena, budget, function, options);
    trial.is_ranked = is_ranked;
    NodeList nodes = {0};
    for (size_t k = 0; k < count; k++)
        VEC_PUSH(arena, nodes, (Node *)loops[k]->node);
    Nest *alone = variant_isolate(arena, function->nest, nodes);
    alone->assumptions.count = 0;
    NodeList repetition = repetition_around(arena, alone, loops[0]->node);
    trial.is_inner = list_loops(arena, tree_path(arena, alone, loops[0]->node->id)).count > repetition.count + 1;
    if (is_ranked)
        trial.repetition = repetition;
    if (trial.repetition.count && !stays_in_cache(loops[0]))
        alone->body = VEC_LAST(trial.repetition)->loop.body;
    trial.nest = alone;
    trial.base = trial_at(&trial, trial.nest, &function->bindings);
    trial.runs = is_ranked ? runs_of(&trial.base->loops, loops[0]->node->id) : (double)loops[0]->runs;
    if (!is_ranked && loops[0]->loops.count && loop_only_repeats(arena, loops[0]->node))
        trial.runs = (double)loops[0]->loops.items[0]->runs;
    trial.outline = outline_of(&trial);
    return trial;
}

Remedy trial_changed(const Trial *trial, const Nest *changed) {
    if (!trial_may_go_on(trial->budget))
        return (Remedy){0};
    Remedy remedy = {.nest = changed, .report = trial_at(trial, changed, trial->options.bindings)};
    remedy.gain = trial->base->cost.expected.seconds / remedy.report->cost.expected.seconds;
    /* A variant that was not measured in full only looks fast. */
    return isfinite(remedy.gain) && remedy.report->cost.certainty <= trial->base->cost.certainty ? remedy : (Remedy){0};
}

/* The loops alone lack the code and the conditions between them, and the assumptions. So the proof is for the whole
 * function, and of the steps as the user will type them. */
static const Rewrite *proof_of(const Trial *trial, StepList steps) {
    Error err = {0};
    StepList typed = {0};
    RewriteOptions options = {.bindings = trial->options.bindings, .budget = trial->budget};
    return steps_parse(trial->arena, steps_print(trial->arena, steps), &typed, &err)
               ? rewrite_nest(trial->arena, trial->function, typed, &options, &err)
               : NULL;
}

static Remedy if_legal(const Trial *trial, Remedy remedy) {
    const Rewrite *rewrite = proof_of(trial, remedy.steps);
    if (rewrite && rewrite->legal == LEGAL_UNPROVED)
        return (Remedy){.unproved = arena_copy(trial->arena, &remedy, sizeof remedy), .obstacle = rewrite->obstacle};
    if (!rewrite || rewrite->legal != LEGAL_YES)
        return (Remedy){0};
    remedy.notes = rewrite->notes;
    return remedy;
}

Remedy trial_estimate(const Trial *trial, StepList steps) {
    if (!trial_may_go_on(trial->budget))
        return (Remedy){0};
    Error err = {0};
    RewriteOptions options = {.bindings = trial->options.bindings, .unchecked = true, .budget = trial->budget};
    const Rewrite *rewrite = rewrite_nest(trial->arena, trial->nest, steps, &options, &err);
    Remedy remedy = rewrite ? trial_changed(trial, rewrite->nest) : (Remedy){0};
    remedy.steps = steps;
    return remedy;
}

/* Legality takes longest, so it is checked last. */
Remedy trial_steps(const Trial *trial, StepList steps, double least_gain) {
    Remedy remedy = trial_estimate(trial, steps);
    return !remedy.nest || remedy.gain < least_gain ? (Remedy){0} : if_legal(trial, remedy);
}

/* What else runs between the repetitions is not in the trial, and a benchmark repeats in order to be timed. */
static bool moves_repetition(const Trial *trial, StepList steps) {
    VEC_EACH (step, steps)
        VEC_EACH (item, step->items)
            VEC_EACH (loop, trial->repetition)
                if (item->has_id && item->id == (*loop)->id)
                    return true;
    return false;
}

Remedy trial_search(const Trial *trial, bool may_pad) {
    if (!trial->search_steps || !trial_may_go_on(trial->budget))
        return (Remedy){0};
    Error err = {0};
    int64_t allowed = int_min(trial->search_steps, trial->budget->left);
    Budget part = {.left = allowed};
    TuneOptions tune = {.quick = true,
                        .only_time_tiles = trial->is_time_loop,
                        .no_padding = !may_pad,
                        .shown = 1,
                        .threads = trial->search_threads,
                        .budget = &part};
    const Comparison *found = tune_nest(trial->arena, trial->nest, trial->target, &trial->options, &tune, &err);
    trial->budget->left -= allowed - part.left;
    trial->budget->given_up += part.given_up + budget_is_spent(trial->budget);
    const FunctionReport *best = found && found->variants.count ? found->variants.items[0].report : NULL;
    if (!best || !best->steps.count || best->legal != LEGAL_YES || moves_repetition(trial, best->steps))
        return (Remedy){0};
    Remedy remedy = {best->steps, best->nest, best, trial->base->cost.expected.seconds / best->cost.expected.seconds,
                     .notes = best->with_notes};
    /* Padding comes last, and names arrays, which the trial shares with its function. */
    bool pads = VEC_LAST(best->steps).kind == STEP_PAD;
    remedy.steps.count -= pads;
    if (!(remedy.gain >= worthwhile_gain) ||
        !rewrite_transfer(trial->arena, trial->nest, trial->function, &remedy.steps))
        return (Remedy){0};
    if (pads)
        remedy.steps = steps_append(trial->arena, remedy.steps, VEC_LAST(best->steps));
    return if_legal(trial, remedy);
}

const Cost *trial_cost(const Trial *trial, const Scope *scope) {
    const LoopReportList *loops = &trial->base->loops;
    const Cost *cost = &trial->base->cost;
    for (int depth = 1; depth <= scope->depth; depth++) {
        const Scope *around = scope;
        while (around->depth > depth)
            around = around->parent;
        size_t k = 0;
        while (loops->items[k]->node != around->node)
            k++;
        cost = &loops->items[k]->cost;
        loops = &loops->items[k]->loops;
    }
    return cost;
}

ScopeList trial_hot_loops(const Trial *trial) {
    ScopeList hot = {0};
    VEC_EACH (scope, trial->outline->scopes) {
        double share = trial_cost(trial, *scope)->expected.time_share;
        if (!scope_is_innermost(*scope) || (*scope)->unrolled || !(share >= hot_loop_share))
            continue;
        VEC_PUSH(trial->arena, hot, *scope);
        for (size_t k = hot.count - 1; k > 0 && trial_cost(trial, hot.items[k - 1])->expected.time_share < share; k--) {
            hot.items[k] = hot.items[k - 1];
            hot.items[k - 1] = *scope;
        }
    }
    hot.count = hot.count < MOST_HOT_LOOPS ? hot.count : MOST_HOT_LOOPS;
    return hot;
}
