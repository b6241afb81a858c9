#include "models/search/tune.h"

#include "models/base/quantity.h"
#include "models/base/text.h"
#include "models/cost/driver/cost.h"
#include "models/nest/tree.h"
#include "models/search/climb.h"
#include "models/search/reason.h"
#include "models/search/time_tiling.h"
#include "models/search/variant.h"

#include <math.h>

/* How many tilings are costed, if the budget lasts. */
enum {
    FULL_SEARCH = 144,
    SMALLEST_SEARCH = 24,
    QUICK_SEARCH = 13,
    TIME_SHAPES = 9,
    QUICK_TIME_SHAPES = 2,
    MOST_KERNELS = 6,
    USUALLY_SHOWN = 5
};
/* Kernels with less of the time are not searched, and a smaller gain is within the model's error. */
static const double least_share = 0.04, least_quick_share = 0.2, least_gain = 1.03;

typedef struct {
    const Kernel *kernel;
    double seconds;
    size_t most_costed;
    Climb climb;
} TunedKernel;

typedef struct {
    Arena *arena;
    const TuneOptions *tune;
    const Nest *nest;
    const Target *target;
    AnalysisOptions options;
    StepList given;            /* the steps that come before those searched for */
    VEC(TunedKernel) subjects; /* costliest first */
    const Kernel *skipped;     /* one that is too deep to search, or NULL */
    size_t costed, most_costed;
    Budget *budget;
    Budget finals; /* for the finalists */
    bool was_cut_short;
    bool waits_on_memory; /* as the given steps leave it */
    NodeList time_loops;  /* that have been searched */
    StepList time_tiles;  /* for those of them that gain */
    VEC(StepList) finalists;
    FunctionReport **reports; /* of the finalists */
    int64_t *expenses;        /* likewise; 0 if the budget was spent before its turn */
} Tuner;

static double seconds_in(const LoopReportList *loops, const Node *node) {
    double seconds = 0;
    VEC_EACH (loop, *loops)
        seconds += (*loop)->node->id == node->id ? (*loop)->cost.expected.seconds : seconds_in(&(*loop)->loops, node);
    return seconds > 0 ? seconds : 0;
}

static bool is_wanted(const Tuner *tuner, const Nest *nest, const Kernel *kernel) {
    if (!tuner->tune->loop)
        return true;
    NodeList path = tree_path(tuner->arena, nest, kernel->anchor->id);
    VEC_EACH (node, path)
        if ((*node)->id == tuner->tune->loop->id)
            return true;
    return false;
}

/* Copies of one source loop are one subject, since a step rewrites them all. */
static void add_subject(Tuner *tuner, const Kernel *kernel, double seconds) {
    size_t at = 0;
    while (at < tuner->subjects.count) {
        const Kernel *known = tuner->subjects.items[at].kernel;
        int depth = known->count - known->first_alone;
        if (loc_equal(known->loops[known->count - 1]->loc, kernel->loops[kernel->count - 1]->loc) &&
            kernel->count >= depth &&
            loc_equal(known->loops[known->first_alone]->loc, kernel->loops[kernel->count - depth]->loc))
            break;
        at++;
    }
    if (at == tuner->subjects.count)
        VEC_PUSH(tuner->arena, tuner->subjects, (TunedKernel){.kernel = kernel});
    TunedKernel *subjects = tuner->subjects.items;
    for (subjects[at].seconds += seconds; at > 0 && subjects[at].seconds > subjects[at - 1].seconds; at--) {
        TunedKernel lighter = subjects[at - 1];
        subjects[at - 1] = subjects[at];
        subjects[at] = lighter;
    }
}

static void choose_subjects(Tuner *tuner, const Nest *nest, const FunctionReport *written) {
    KernelList kernels = kernels_find(tuner->arena, nest, tuner->options.bindings, true);
    double total = 0;
    VEC_EACH (kernel, kernels) {
        double seconds = seconds_in(&written->loops, kernel->loops[kernel->count - 1]);
        if (kernel->is_too_deep) {
            tuner->skipped = kernel;
        } else if (seconds > 0 && is_wanted(tuner, nest, kernel)) {
            add_subject(tuner, kernel, seconds);
            total += seconds;
        }
    }
    size_t count = 0;
    double least_seconds = total * (tuner->tune->quick ? least_quick_share : least_share);
    while (count < tuner->subjects.count && count < MOST_KERNELS &&
           (count == 0 || tuner->subjects.items[count].seconds >= least_seconds))
        count++;
    tuner->subjects.count = count;
    VEC_EACH (subject, tuner->subjects) {
        subject->most_costed =
            tuner->tune->quick ? QUICK_SEARCH : (size_t)fmax(FULL_SEARCH * subject->seconds / total, SMALLEST_SEARCH);
        tuner->most_costed += subject->most_costed;
    }
}

static void count_costed(size_t count, void *context) {
    Tuner *tuner = context;
    tuner->costed += count;
    if (tuner->tune->progress)
        tuner->tune->progress((double)tuner->costed / (double)tuner->most_costed, tuner->tune->context);
}

static bool is_legal(Tuner *tuner, StepList steps) {
    if (budget_is_spent(&tuner->finals)) {
        tuner->was_cut_short = true;
        return false;
    }
    Arena scratch = {0};
    const Rewrite *rewrite =
        rewrite_nest(&scratch, tuner->nest, steps_join(&scratch, tuner->given, steps),
                     &(RewriteOptions){.bindings = tuner->options.bindings, .budget = &tuner->finals}, &(Error){0});
    bool legal = rewrite && rewrite->legal == LEGAL_YES;
    arena_release(&scratch);
    return legal;
}

/* `steps` for the leading subject, then the best of each other one that gains and still applies. An array is padded
 * only once, so only the leading subject may ask for that. */
static void add_finalist(Tuner *tuner, const TunedKernel *leader, StepList steps, bool may_unroll) {
    VEC_EACH (subject, tuner->subjects) {
        const StepList *own = may_unroll ? subject->climb.unpadded : subject->climb.rolled;
        if (subject == leader || !(subject->climb.gain >= least_gain) || !own)
            continue;
        StepList more = steps_join(tuner->arena, steps, *own);
        steps = is_legal(tuner, more) ? more : steps;
    }
    bool is_new = steps.count;
    VEC_EACH (finalist, tuner->finalists)
        is_new &= steps_compare(*finalist, steps) != 0;
    if (is_new)
        VEC_PUSH(tuner->arena, tuner->finalists, steps);
}

static size_t shown_count(const Tuner *tuner) { return tuner->tune->shown ? tuner->tune->shown : USUALLY_SHOWN; }

/* The arrays whose elements the costliest kernel's inner loop skips: structs for `split`, and rows for `transpose`. */
static void add_layout(Tuner *tuner, StepKind kind) {
    const Kernel *kernel = tuner->subjects.items[0].kernel;
    Step step = {.kind = kind};
    VEC_EACH (node, kernel->loops[kernel->count - 1]->loop.body) {
        const Access *access = &(*node)->access;
        if ((*node)->kind != NODE_ACCESS || !access->subscripts)
            continue;
        const Expr *inner = kernel->loops[kernel->count - 1]->loop.iterator;
        int rank = access->array->rank;
        if (kind == STEP_SPLIT
                ? access->field != NULL
                : rank > 1 && !access->write && !access->field && expr_mentions(access->subscripts[rank - 2], inner) &&
                      !expr_mentions(access->subscripts[rank - 1], inner))
            step_add(tuner->arena, &step, rewrite_array_item(access->array));
    }
    if (step.items.count)
        VEC_PUSH(tuner->arena, tuner->finalists, steps_append(tuner->arena, (StepList){0}, step));
}

/* The variants that are no tiling of one kernel. */
static void add_other_finalists(Tuner *tuner) {
    Step fuse = {.kind = STEP_FUSE};
    if (tuner->time_tiles.count)
        VEC_PUSH(tuner->arena, tuner->finalists, tuner->time_tiles);
    if (tuner->tune->quick || tuner->tune->loop || tuner->tune->only_order_and_tile || !tuner->subjects.count)
        return;
    if (tuner->subjects.count > 1 && tuner->waits_on_memory)
        VEC_PUSH(tuner->arena, tuner->finalists, steps_join(tuner->arena, (StepList){0}, (StepList){&fuse, 1, 1}));
    if (!tuner->tune->no_padding) {
        add_layout(tuner, STEP_SPLIT);
        add_layout(tuner, STEP_TRANSPOSE);
    }
}

static void choose_finalists(Tuner *tuner) {
    const TunedKernel *leader = NULL;
    VEC_EACH (subject, tuner->subjects)
        if (!leader && subject->climb.gain >= least_gain)
            leader = subject;
    add_other_finalists(tuner);
    if (!leader)
        return;
    /* Unrolling a loop that several kernels share rules out what each could gain by itself. */
    if (tuner->subjects.count > 1 && leader->climb.rolled)
        add_finalist(tuner, leader, *leader->climb.rolled, false);
    size_t shown = shown_count(tuner) + tuner->finalists.count;
    for (size_t k = 0; k < leader->climb.best.count && tuner->finalists.count < shown; k++) {
        bool needs_unpadded = k + 1 == shown_count(tuner) && k > 0 && leader->climb.unpadded;
        if (needs_unpadded)
            add_finalist(tuner, leader, *leader->climb.unpadded, true);
        if (tuner->finalists.count < shown)
            add_finalist(tuner, leader, leader->climb.best.items[k], true);
    }
}

/* The function after its pragmas' steps, and then `steps`. */
static FunctionReport *cost_steps(Arena *arena, const Tuner *tuner, StepList steps, Budget *budget, Error *err) {
    AnalysisOptions options = tuner->options;
    const Rewrite *rewrite = variant_rewrite(arena, tuner->nest, steps_join(arena, tuner->tune->written, steps),
                                             tuner->target, &options, err);
    if (!rewrite) {
        budget->left -= BUDGET_MOVES; /* at most */
        return NULL;
    }
    FunctionReport *report = variant_cost(arena, rewrite, tuner->target, &options);
    budget->left -= rewrite->expense + variant_expense(report);
    variant_set_steps(arena, report, steps);
    return report;
}

static double cost_finalist(Arena *arena, size_t index, bool is_too_late, void *context) {
    const Tuner *tuner = context;
    Budget used = {0};
    StepList steps = steps_join(arena, tuner->tune->with, tuner->finalists.items[index]);
    tuner->reports[index] = is_too_late ? NULL : cost_steps(arena, tuner, steps, &used, &(Error){0});
    tuner->expenses[index] = -used.left;
    return budget_share(&tuner->finals, -used.left);
}

static void cost_finalists(Tuner *tuner) {
    size_t count = tuner->finalists.count;
    tuner->reports = ARENA_ARRAY(tuner->arena, FunctionReport *, count);
    tuner->expenses = ARENA_ARRAY(tuner->arena, int64_t, count);
    budget_for(tuner->arena, count, tuner->tune->threads, 1, cost_finalist, tuner);
    for (size_t k = 0; k < count; k++)
        tuner->finals.left -= tuner->expenses[k];
    tuner->was_cut_short |= budget_is_spent(&tuner->finals);
    tuner->budget->left -= BUDGET_FINALISTS - tuner->finals.left;
}

static void add_variant(Arena *arena, Comparison *comparison, const FunctionReport *report) {
    const char *label = report->steps.count ? report->with : "original";
    VEC_PUSH(arena, comparison->variants, (Variant){.report = report, .series = label, .label = label});
}

/* Storing an array transposed moves work to other code, so beside another rewrite that gains it must gain far more. */
static bool is_needless_transposition(const Tuner *tuner, size_t index, double to_beat) {
    static const double least_lead = 1.5;
    for (size_t k = 0; k < tuner->finalists.count && steps_include(tuner->finalists.items[index], STEP_TRANSPOSE);
         k++) {
        const FunctionReport *other = tuner->reports[k];
        if (k != index && other && other->legal == LEGAL_YES && other->cost.expected.seconds * least_gain < to_beat &&
            other->cost.expected.seconds < least_lead * tuner->reports[index]->cost.expected.seconds)
            return true;
    }
    return false;
}

/* Adds the fastest finalists that are legal and beat the original, as many as are shown. False if there is none. */
static bool add_gainers(const Tuner *tuner, Comparison *comparison, const FunctionReport *start, double to_beat) {
    VEC(const FunctionReport *) gainers = {0};
    for (size_t k = 0; k < tuner->finalists.count; k++) {
        const FunctionReport *report = tuner->reports[k];
        if (report && report->legal == LEGAL_YES && !is_needless_transposition(tuner, k, to_beat) &&
            (!comparison_disqualifies(report) || comparison_disqualifies(start)) &&
            report->cost.expected.seconds * (tuner->tune->loop ? 1 : least_gain) < to_beat)
            VEC_PUSH(tuner->arena, gainers, report);
    }
    VEC_EACH (report, gainers) {
        size_t faster = 0;
        VEC_EACH (other, gainers)
            faster += (*other)->cost.expected.seconds < (*report)->cost.expected.seconds ||
                      (other < report && (*other)->cost.expected.seconds == (*report)->cost.expected.seconds);
        if (faster < shown_count(tuner))
            add_variant(tuner->arena, comparison, *report);
    }
    return gainers.count;
}

static void conclude(const Tuner *tuner, Comparison *comparison, const FunctionReport *start, bool found_any) {
    Arena *arena = tuner->arena;
    const char *obstacle = NULL;
    VEC_EACH (subject, tuner->subjects)
        obstacle = obstacle ? obstacle : subject->climb.obstacle;
    if (tuner->was_cut_short)
        VEC_PUSH(arena, comparison->conclusions,
                 arena_printf(arena,
                              "The search was cut short after %zu variant%s, as it takes more work than the budget "
                              "allows; a smaller function would be searched further.",
                              tuner->costed, tuner->costed == 1 ? "" : "s"));
    if (tuner->skipped)
        VEC_PUSH(arena, comparison->conclusions,
                 arena_printf(arena,
                              "The nest around line %d was not searched: too many of its bounds depend on one another.",
                              tuner->skipped->anchor->loc.line));
    else if (!found_any && !tuner->was_cut_short)
        VEC_PUSH(arena, comparison->conclusions,
                 reason_no_gain(arena, start->as_written ? start->as_written : start, tuner->costed, obstacle));
    const Variant *winner = comparison_winner(comparison);
    if (found_any && winner && winner->report->io_bounds.count) { /* a contraction is not recognised in its copies */
        bool is_unrolled = steps_include(winner->report->steps, STEP_UNROLL);
        VEC_PUSH(arena, comparison->conclusions,
                 reason_room_left(arena, winner->report, is_unrolled ? start : winner->report));
    }
    if (start->as_written)
        VEC_PUSH(arena, comparison->conclusions,
                 arena_printf(arena, "On %s the original is given the best schedule already; as written it takes %s.",
                              tuner->target->name, quantity_seconds(start->as_written->cost.expected.seconds).text));
}

/* The sweeps of one time loop are tiled together, so it is searched once. */
static void search_time_loop(Tuner *tuner, const Kernel *kernel, ClimbRequest request) {
    int time = time_tiling_loop(kernel);
    if (time < 0 || list_index(&tuner->time_loops, kernel->loops[time]) < tuner->time_loops.count)
        return;
    VEC_PUSH(tuner->arena, tuner->time_loops, (Node *)kernel->loops[time]);
    request.most_costed = tuner->tune->quick ? QUICK_TIME_SHAPES : TIME_SHAPES;
    TimeTiling found = time_tiling_search(tuner->arena, kernel, &request);
    tuner->time_tiles = steps_join(tuner->arena, tuner->time_tiles, found.steps);
    tuner->most_costed += found.costed;
    count_costed(found.costed, tuner);
}

/* Searches the nest as the given steps leave it, and returns what a variant has to beat. */
static double search(Tuner *tuner, const Nest *nest, const FunctionReport *start) {
    AnalysisOptions options = tuner->options;
    options.ranking_only = true;
    SchedulePolicy policy = options_policy(&options, tuner->target);
    bool is_best = policy == POLICY_BEST;
    policy = is_best ? POLICY_IDEAL : policy;
    const FunctionReport *written = is_best ? cost_nest(tuner->arena, nest, tuner->target, &options, policy) : start;

    choose_subjects(tuner, nest, written);
    tuner->waits_on_memory = written->cost.expected.bound == BOUND_MEMORY;
    VEC_EACH (subject, tuner->subjects) {
        if (budget_is_spent(tuner->budget)) {
            tuner->was_cut_short = true;
            break;
        }
        ClimbRequest request = {.nest = nest,
                                .target = tuner->target,
                                .options = &options,
                                .policy = policy,
                                .budget = tuner->budget,
                                .most_costed = subject->most_costed,
                                .wanted = shown_count(tuner),
                                .may_unroll = !tuner->tune->quick && policy == POLICY_WRITTEN &&
                                              !tuner->tune->only_order_and_tile,
                                .is_for_patch = tuner->tune->no_padding && !tuner->tune->quick,
                                .may_pad = !tuner->tune->no_padding && !is_best,
                                .threads = tuner->tune->threads,
                                .costed = count_costed,
                                .context = tuner};
        if (!tuner->tune->only_order_and_tile)
            search_time_loop(tuner, subject->kernel, request);
        if (!tuner->tune->only_time_tiles)
            subject->climb = climb_kernel(tuner->arena, subject->kernel, &request);
        tuner->was_cut_short |= subject->climb.was_cut_short;
    }
    return written->cost.expected.seconds;
}

const Comparison *tune_nest(Arena *arena, const Nest *nest, const Target *target, const AnalysisOptions *options,
                            const TuneOptions *tune, Error *err) {
    if (!variant_is_possible(nest, err))
        return NULL;
    Tuner tuner = {.arena = arena, .tune = tune, .nest = nest, .target = target, .options = *options};
    Budget own = {.left = BUDGET_SEARCH};
    tuner.budget = tune->budget ? tune->budget : &own;
    tuner.finals.left = BUDGET_FINALISTS;
    tuner.given = steps_join(arena, tune->written, tune->with);
    const FunctionReport *start = cost_steps(arena, &tuner, tune->with, &(Budget){0}, err);
    if (!start)
        return NULL;
    if (start->legal != LEGAL_YES) {
        error_set(err, start->obstacle.loc, "%s", start->obstacle.message);
        error_remedy(err, "a search starts only from steps that are proved legal");
        return NULL;
    }
    const Nest *prepared = nest;
    if (tuner.given.count)
        prepared =
            rewrite_nest(arena, nest, tuner.given, &(RewriteOptions){options->bindings, .unchecked = true}, err)->nest;
    double to_beat = search(&tuner, prepared, start);

    choose_finalists(&tuner);
    cost_finalists(&tuner);
    Comparison *comparison = ARENA_NEW(arena, Comparison);
    comparison->searched = tuner.costed;
    if (tune->with.count)
        add_variant(arena, comparison, cost_steps(arena, &tuner, (StepList){0}, &(Budget){0}, err));
    add_variant(arena, comparison, start);
    bool found_any = add_gainers(&tuner, comparison, start, to_beat);
    comparison_rank(arena, comparison);
    conclude(&tuner, comparison, start, found_any);
    return comparison;
}
