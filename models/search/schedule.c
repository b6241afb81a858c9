#include "models/search/schedule.h"

#include "models/base/map.h"
#include "models/base/text.h"
#include "models/cost/driver/cost.h"
#include "models/rewrite/rewrite.h"
#include "models/search/estimate.h"

enum { MOST_SCHEDULED_KERNELS = 64 };
/* Lighter kernels, by their share of the heaviest, are left as they are; so are those that would gain less. */
static const double lightest_share = 1e-4, least_gain = 1.1;

typedef struct {
    Arena *arena;
    const Nest *original, *nest;
    const Bindings *bindings;
    Hierarchy hierarchy;
    StringList shown; /* the steps taken; copies of one source loop that are tiled alike are listed once */
    Map taken;        /* the loops that have been rewritten for some kernel */
    Budget budget;
    const Node *left_out; /* in the heaviest kernel that the budget did not reach, or NULL */
} Scheduler;

static bool try_tiling(Scheduler *scheduler, const Kernel *kernel, const Tiling *tiling) {
    Arena *arena = scheduler->arena;
    Kernel named = kernel_with_items(arena, scheduler->original, kernel);
    StepList steps = tiling_steps(arena, &named, tiling, 0);
    RewriteOptions options = {.bindings = scheduler->bindings,
                              .around = kernel->anchor,
                              .trusts_assumptions = true,
                              .budget = &scheduler->budget};
    const Rewrite *rewrite = rewrite_nest(arena, scheduler->nest, steps, &options, ARENA_NEW(arena, Error));
    if (!rewrite || rewrite->legal != LEGAL_YES)
        return false;
    scheduler->nest = rewrite->nest;
    const char *text = steps_print(arena, steps);
    strings_add_once(arena, &scheduler->shown, text);
    for (int k = tiling->first; k < kernel->count; k++)
        map_put(arena, &scheduler->taken, kernel->loops[k], kernel);
    return true;
}

/* Takes in as many of the loops around the kernel as may be moved. */
static void schedule_kernel(Scheduler *scheduler, const Kernel *kernel, int first) {
    for (int k = first; k < kernel->count; k++)
        if (map_get(&scheduler->taken, kernel->loops[k]))
            first = k + 1;
    for (; first + 1 < kernel->count; first++) {
        Tiling plain = tiling_plain(first);
        Tiling best = estimate_best(kernel, &scheduler->hierarchy, &plain, TILING_LEVELS, true);
        if (budget_is_spent(&scheduler->budget)) {
            scheduler->left_out = kernel->anchor;
            return;
        }
        if (estimate_seconds(kernel, &scheduler->hierarchy, &plain) <=
                least_gain * estimate_seconds(kernel, &scheduler->hierarchy, &best) ||
            try_tiling(scheduler, kernel, &best))
            return;
    }
}

static void schedule_kernels(Scheduler *scheduler, bool routines_only) {
    KernelList kernels = kernels_find(scheduler->arena, scheduler->original, scheduler->bindings);
    int scheduled = 0;
    VEC_EACH (kernel, kernels) {
        int first = kernel->first_alone;
        while (routines_only && first < kernel->count && kernel->loops[first]->loop.origin != LOOP_ROUTINE)
            first++;
        if (first + 1 < kernel->count && !kernel->is_too_deep && !scheduler->left_out &&
            kernel->weight >= lightest_share * kernels.items[0].weight) {
            if (scheduled++ < MOST_SCHEDULED_KERNELS)
                schedule_kernel(scheduler, kernel, first);
            else
                scheduler->left_out = kernel->anchor;
        }
    }
}

static void find_routine(Node *node, void *found) {
    *(bool *)found |= node->kind == NODE_LOOP && node->loop.origin == LOOP_ROUTINE;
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

const LoopReport *schedule_original(const LoopReport *loop, const LoopReportList *written) {
    VEC_EACH (original, *written)
        if ((*original)->node->id == loop->node->id)
            return *original;
    const LoopReport *found = NULL;
    VEC_EACH (inner, loop->loops)
        found = found ? found : schedule_original(*inner, written);
    return found;
}

FunctionReport *schedule_cost(Arena *arena, const Nest *nest, const Target *target, const AnalysisOptions *options) {
    SchedulePolicy policy = options_policy(options, target);
    bool has_routine = false;
    if (policy == POLICY_WRITTEN && !options->routines_scheduled)
        nodes_walk(&nest->body, find_routine, &has_routine);
    Scheduler scheduler = {.arena = arena, .original = nest, .nest = nest, .bindings = options->bindings};
    int64_t allowed = scheduler.budget.left = budget_limit(BUDGET_SCHEDULE, options->short_budget);
    if (policy == POLICY_BEST || has_routine) {
        scheduler.hierarchy = hierarchy_of(target, options, POLICY_BEST);
        scheduler.hierarchy.budget = &scheduler.budget;
        schedule_kernels(&scheduler, has_routine);
    }
    FunctionReport *report = cost_nest(arena, scheduler.nest, target, options, policy);
    report->scheduled_with = scheduler.shown.count ? strings_join(arena, &scheduler.shown, "; ") : NULL;
    Measure *measure = arena_copy(arena, report->measure, sizeof *measure);
    measure->steps += allowed - scheduler.budget.left;
    report->measure = measure;
    if (scheduler.left_out)
        VEC_PUSH(
            arena, report->cost.notes,
            note_new(
                NOTE_EVIDENCE, scheduler.left_out->loc,
                "no tiles are sought for this nest and lighter ones, as that takes more work than the budget allows",
                "analyse this function alone, or one that it calls, with `--function`"));
    if (options->ranking_only)
        return report;
    if (policy == POLICY_BEST) {
        report->as_written = cost_nest(arena, nest, target, options, POLICY_WRITTEN);
        VEC_EACH (loop, report->loops) {
            const LoopReport *original = schedule_original(*loop, &report->as_written->loops);
            (*loop)->as_written = original ? &original->cost : NULL;
        }
    }
    fold_routines(&report->loops);
    return report;
}
