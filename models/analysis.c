#include "models/analysis.h"

#include "models/base/budget.h"
#include "models/base/map.h"
#include "models/cost/caches.h"
#include "models/cost/driver/cost.h"
#include "models/cost/gpu/launch.h"
#include "models/formula/formulas.h"
#include "models/formula/regimes.h"
#include "models/kernel/extents.h"
#include "models/lower/assume.h"
#include "models/lower/unfold.h"
#include "models/report/inputs.h"
#include "models/search/schedule.h"
#include "models/search/variant.h"

#include <math.h>
#include <stdlib.h>

/* `settings`, with what follows for MPI's sizes from `ranks`, which is 0 if it was not given. */
static SettingList with_ranks(Arena *arena, const SettingList *settings, int ranks) {
    SettingList all = *settings;
    all.capacity = all.count;
    if (ranks > 0)
        VEC_PUSH(arena, all, (Setting){SETTING_SIZE, FROM_FLAG, .name = SIZE_NAME_RANKS, .size = ranks});
    if (ranks <= 1)
        VEC_PUSH(arena, all, (Setting){SETTING_SIZE, FROM_SOURCE, .name = SIZE_NAME_RANK, .size = 0});
    return all;
}

/* On a GPU, the form with its offloaded loops as launches. */
static const Nest *nest_on(const Nest *nest, const Target *target) {
    return nest->offloaded && target->kind == DEVICE_GPU ? nest->offloaded : nest;
}

static Bindings bind(Arena *arena, const Nest *nest, const Target *target, const AnalysisOptions *options, Error *err) {
    if (options->bindings)
        return *options->bindings;
    SettingList settings = with_ranks(arena, &options->settings, options->ranks);
    if (nest_is_kernel(nest))
        return extents_resolve(arena, nest, &settings, target, caches_largest_bytes(target), err);
    return bindings_resolve(arena, nest, &settings, caches_largest_bytes(target));
}

Bindings analysis_bindings(Arena *arena, const Nest *nest, const Target *target, const AnalysisOptions *options) {
    return bind(arena, nest_on(nest, target), target, options, &(Error){0});
}

/* There is always a report. `err` is set if it is of something that cannot run, which a note then says too. */
static FunctionReport *analyze_launches(Arena *arena, const Nest *nest, const Target *target,
                                        const AnalysisOptions *options, Error *err) {
    Bindings bindings = bind(arena, nest, target, options, err);
    AnalysisOptions settled = *options;
    settled.bindings = arena_copy(arena, &bindings, sizeof bindings);
    launch_given_registers(nest, &settled, err);
    FunctionReport *report =
        cost_nest(arena, unfold_recursion(arena, nest, &bindings), target, &settled, POLICY_WRITTEN);
    inputs_fill(arena, report);
    if (target->kind != DEVICE_GPU)
        *err = shape_of(arena, nest, launches_in(arena, &nest->body).items[0], &bindings, target, 0)->failure;
    if (error_is_set(err)) {
        VEC_PUSH(arena, report->cost.notes,
                 note_new(NOTE_LAUNCH_FAILS, nest->loc, arena_strdup(arena, err->message),
                          arena_strdup(arena, err->remedy)));
        report->cost.certainty = CERTAINTY_INCOMPLETE;
        return report;
    }
    VEC_EACH (note, report->cost.notes)
        if (note->code == NOTE_LAUNCH_FAILS && !error_is_set(err)) {
            error_set(err, note->loc, "%s", note->message);
            error_remedy(err, "%s", note->remedy);
        }
    return report;
}

static bool is_for_device(const Nest *nest, const Target *target) {
    return nest_has_launch(nest) || launch_model_applies(nest, target);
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
    nest = nest_on(nest, target);
    if (!steps.count && is_for_device(nest, target)) {
        Error failure = {0};
        FunctionReport *report = analyze_launches(arena, nest, target, options, &failure);
        if (!error_is_set(&failure))
            return report;
        *err = failure;
        return NULL;
    }
    Bindings bindings = analysis_bindings(arena, nest, target, options);
    AnalysisOptions settled = *options;
    settled.bindings = arena_copy(arena, &bindings, sizeof bindings);
    const Nest *unfolded = unfold_recursion(arena, nest, &bindings);
    const Rewrite *rewrite = variant_rewrite(arena, unfolded, steps, target, &settled, err);
    if (!rewrite)
        return NULL;
    FunctionReport *report = variant_cost(arena, rewrite, target, &settled);
    variant_set_steps(arena, report, steps);
    inputs_fill(arena, report);
    if (unfolded != nest) /* it holds at no other sizes */
        return report;
    if (options->short_budget || report->measure->steps > BUDGET_OTHER_SIZES ||
        nest->node_count > BUDGET_OTHER_SIZES_NODES) {
        if (options->regimes)
            VEC_PUSH(arena, report->cost.notes,
                     note_new(NOTE_EVIDENCE, nest->loc,
                              "formulas and regimes are not worked out, as they take more work than the budget allows",
                              "analyse this function alone, or one that it calls, with `--function`"));
        return report;
    }
    bool is_light = report->measure->steps <= BUDGET_VERDICTS && nest->node_count <= BUDGET_VERDICTS_NODES;
    if (options->formulas)
        add_formulas(arena, rewrite->nest, &settled, report);
    if (options->formulas && (is_light || options->regimes))
        regimes_remark_on_assumed(arena, &settled, report);
    if (options->regimes)
        regimes_fill(arena, rewrite->nest, &settled, report);
    return report;
}

FunctionReport *analyze_nest(Arena *arena, const Nest *nest, const Target *target, const AnalysisOptions *options) {
    nest = nest_on(nest, target);
    if (is_for_device(nest, target))
        return analyze_launches(arena, nest, target, options, &(Error){0});
    return analyze_with(arena, nest, (StepList){0}, target, options, &(Error){0});
}

typedef struct {
    const LoopReport *loop;
    double seconds; /* no more than those of the loop around it, so that no loop is kept without that one */
    size_t order;
} RankedLoop;

typedef VEC(RankedLoop) RankedLoops;

static void rank_loops(Arena *arena, const LoopReportList *loops, double around, RankedLoops *ranked) {
    VEC_EACH (loop, *loops) {
        RankedLoop entry = {*loop, fmin(around, fmax((*loop)->cost.roof.seconds, 0)), ranked->count};
        VEC_PUSH(arena, *ranked, entry);
        rank_loops(arena, &(*loop)->loops, entry.seconds, ranked);
    }
}

static int costliest_first(const void *left, const void *right) {
    const RankedLoop *a = left, *b = right;
    if (a->seconds != b->seconds)
        return a->seconds > b->seconds ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

static void keep_loops(LoopReportList *loops, const Map *kept) {
    size_t count = 0;
    VEC_EACH (loop, *loops) {
        if (!map_get(kept, *loop))
            continue;
        keep_loops(&(*loop)->loops, kept);
        loops->items[count++] = *loop;
    }
    loops->count = count;
}

size_t analysis_limit_loops(Arena *arena, FunctionReport *report, size_t most) {
    Arena scratch = {0};
    RankedLoops ranked = {0};
    rank_loops(&scratch, &report->loops, INFINITY, &ranked);
    if (ranked.count > most) {
        qsort(ranked.items, ranked.count, sizeof *ranked.items, costliest_first);
        Map kept = {0};
        for (size_t k = 0; k < most; k++)
            map_put(&scratch, &kept, ranked.items[k].loop, report);
        keep_loops(&report->loops, &kept);
        const char *message = arena_printf(
            arena, "only the %zu costliest of its %zu loops are listed and checked; its figures hold them all", most,
            ranked.count);
        VEC_PUSH(arena, report->cost.notes,
                 note_new(NOTE_EVIDENCE, report->loc, message,
                          "analyse this function alone, or one that it calls, with `--function`"));
    }
    arena_release(&scratch);
    return ranked.count < most ? ranked.count : most;
}
