#include "models/search/climb.h"

#include "models/base/integer.h"
#include "models/cost/driver/cost.h"
#include "models/report/figures.h"
#include "models/search/variant.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 8, MOST_ORDERS = 6, MOST_LATE_PROOFS = 2, MOST_REFUSALS = 24, FEW_ROWS = 16 };
/* The time of a walk across many rows is the least certain, so a variant that starts one must gain this much. */
static const double new_stride_doubt = 4;

typedef struct {
    Tiling tiling;
    StepList steps;
    double seconds;  /* expected; infinite if it is not legal */
    double score;    /* what the search goes by; an estimate while it waits */
    int64_t expense; /* of the budget; 0 if that was spent before its turn */
    bool is_incomplete, waits_on_chain;
    bool is_proved; /* legal */
    bool expanded;  /* its neighbours have been proposed */
} CandidateTiling;
typedef VEC(CandidateTiling) CandidateTilingList;

typedef struct {
    Arena *arena;
    const ClimbRequest *request;
    const Kernel *kernel;
    const Nest *nest; /* the kernel's nest alone */
    Hierarchy hierarchy;
    double line_bytes;
    bool pads;
    CandidateTilingList waiting, done;
    size_t costed;
    int64_t budget_before;
    const char *obstacle;
    bool was_incomplete; /* before any rewrite */
    bool was_cut_short;
    int late_proofs, refusals;
} Climber;

/* To be asked only where there is work left to do. */
static bool is_spent(Climber *climber) {
    climber->was_cut_short |= budget_is_spent(climber->request->budget);
    return climber->was_cut_short;
}

static bool is_among(const CandidateTilingList *candidates, StepList steps) {
    VEC_EACH (candidate, *candidates)
        if (steps_compare(candidate->steps, steps) == 0)
            return true;
    return false;
}

static void propose(Climber *climber, const Tiling *tiling) {
    if (!estimate_fits(climber->kernel, &climber->hierarchy, tiling))
        return;
    StepList steps = tiling_steps(climber->arena, climber->kernel, tiling, climber->line_bytes);
    if (is_among(&climber->done, steps) || is_among(&climber->waiting, steps))
        return;
    double seconds = estimate_seconds(climber->kernel, &climber->hierarchy, tiling);
    VEC_PUSH(climber->arena, climber->waiting, (CandidateTiling){.tiling = *tiling, .steps = steps, .score = seconds});
}

/* False, with `*obstacle` set if there is one to name, unless the steps are proved legal. */
static bool check_steps(const Climber *climber, StepList steps, const char **obstacle) {
    Arena scratch = {0};
    RewriteOptions options = {.bindings = climber->request->options->bindings, .budget = climber->request->budget};
    const Rewrite *rewrite = rewrite_nest(&scratch, climber->nest, steps, &options, &(Error){0});
    bool legal = rewrite && rewrite->legal == LEGAL_YES;
    if (rewrite && !legal && !*obstacle)
        *obstacle = arena_strdup(climber->arena, rewrite->obstacle.message);
    arena_release(&scratch);
    return legal;
}

/* The share of its time that a tiling is charged for being harder to read: 0.2% for each step, 0.06% for each loop or
 * array in it, and for each size 0.06%, and 0.03% more for each power of ten. */
static double complexity(StepList steps) {
    double share = 0;
    VEC_EACH (step, steps) {
        share += 0.002;
        VEC_EACH (item, step->items) {
            share += 0.0006;
            for (int k = 0; k < item->number_count; k++)
                share += 0.0003 * (2 + floor(log10((double)item->numbers[k])));
        }
    }
    return share;
}

static bool needs_temporaries(const Rewrite *rewrite) {
    VEC_EACH (reshape, rewrite->reshapes)
        if (reshape->temporaries.count)
            return true;
    return false;
}

/* Whether more accesses skip lines in its inner loop than in the one that is written. */
static bool adds_strides(const Climber *climber, const Tiling *tiling) {
    int last = climber->kernel->count - 1, more = 0;
    VEC_EACH (group, climber->kernel->groups)
        if (group->innermost)
            more += (group->stride[tiling->order[TILING_LEVELS][last]] > climber->line_bytes) -
                    (group->stride[last] > climber->line_bytes);
    return more > 0;
}

static double inner_trips(const Climber *climber, const Tiling *tiling) {
    TiledLoop loops[TILING_ALL_LOOPS];
    return loops[tiling_loops(climber->kernel, tiling, loops) - 1].extent;
}

/* Among variants that are about as fast, the score prefers less traffic, which leaves a margin, and simpler steps. */
static double cost_candidate(Arena *arena, size_t index, bool is_too_late, void *context) {
    (void)arena;
    const Climber *climber = context;
    const ClimbRequest *request = climber->request;
    CandidateTiling *candidate = &climber->waiting.items[index];
    *candidate = (CandidateTiling){candidate->tiling, candidate->steps, .seconds = INFINITY, .score = INFINITY};
    if (is_too_late)
        return 0;
    Arena scratch = {0};
    Budget used = {0};
    RewriteOptions options = {.bindings = request->options->bindings, .unchecked = true, .budget = &used};
    const Rewrite *rewrite = rewrite_nest(&scratch, climber->nest, candidate->steps, &options, &(Error){0});
    if (rewrite && !(request->is_for_patch && needs_temporaries(rewrite))) {
        const FunctionReport *report =
            cost_nest(&scratch, rewrite->nest, request->target, request->options, request->policy);
        const Cost *cost = &report->cost;
        used.left -= variant_expense(report);
        candidate->is_incomplete = cost->certainty == CERTAINTY_INCOMPLETE;
        candidate->waits_on_chain = limit_is_ceiling(cost->expected.held_by, CEILING_LATENCY);
        bool lost_something = candidate->is_incomplete && candidate->steps.count && !climber->was_incomplete;
        if (!isnan(cost->expected.seconds) && !lost_something) {
            candidate->seconds = candidate->score = cost->expected.seconds;
            VEC_EACH (level, cost->traffic.levels)
                candidate->score += level->seconds > 0 ? 0.02 * level->seconds : 0;
            candidate->score *= 1 + complexity(candidate->steps);
            if ((limit_is_ceiling(cost->expected.held_by, CEILING_STRIDED) ||
                 inner_trips(climber, &candidate->tiling) > FEW_ROWS) &&
                adds_strides(climber, &candidate->tiling))
                candidate->score *= new_stride_doubt;
        }
    }
    arena_release(&scratch);
    candidate->expense = -used.left;
    return budget_share(request->budget, candidate->expense);
}

static int lower_score_first(const void *a, const void *b) {
    const CandidateTiling *left = a, *right = b;
    return left->score != right->score ? (left->score > right->score ? 1 : -1)
                                       : steps_compare(left->steps, right->steps);
}

static void sort_candidates(CandidateTilingList *candidates) {
    if (candidates->count)
        qsort(candidates->items, candidates->count, sizeof(CandidateTiling), lower_score_first);
}

/* Where one leader after another is illegal, so are the rest as a rule. */
static bool is_hopeless(const Climber *climber) { return climber->refusals >= MOST_REFUSALS; }

/* Past the budget, the search still needs a result, so a few more proofs are allowed. */
static bool prove(Climber *climber, const CandidateTiling *candidate, const char **obstacle) {
    if (!candidate->steps.count)
        return true;
    if (is_hopeless(climber) || (is_spent(climber) && climber->late_proofs++ >= MOST_LATE_PROOFS))
        return false;
    bool is_legal = check_steps(climber, candidate->steps, obstacle);
    climber->refusals = is_legal ? 0 : climber->refusals + 1;
    return is_legal;
}

/* Sorts the candidates so that the first `count` are legal. That can take longer than their costs, so the rest wait. */
static void prove_leaders(Climber *climber, size_t count) {
    sort_candidates(&climber->done);
    for (size_t at = 0; at < count && at < climber->done.count && !isinf(climber->done.items[at].score);) {
        CandidateTiling *candidate = &climber->done.items[at];
        candidate->is_proved = candidate->is_proved || prove(climber, candidate, &climber->obstacle);
        if (candidate->is_proved) {
            at++;
            continue;
        }
        candidate->seconds = candidate->score = INFINITY;
        sort_candidates(&climber->done);
    }
}

/* Costs the first `most` of the waiting candidates, as far as the budget goes. Returns whether the best has changed. */
static bool cost_waiting(Climber *climber, size_t most) {
    const ClimbRequest *request = climber->request;
    size_t left = request->most_costed - climber->costed, count = climber->waiting.count;
    count = count < most ? count : most;
    count = count < left ? count : left;
    StepList best = climber->done.count ? climber->done.items[0].steps : (StepList){0};
    budget_for(climber->arena, count, request->threads, 1, cost_candidate, climber);
    size_t costed = 0;
    for (; costed < count && climber->waiting.items[costed].expense; costed++) {
        VEC_PUSH(climber->arena, climber->done, climber->waiting.items[costed]);
        request->budget->left -= climber->waiting.items[costed].expense;
    }
    climber->was_cut_short |= costed < count;
    climber->waiting.count -= count;
    if (count)
        memmove(climber->waiting.items, climber->waiting.items + count,
                climber->waiting.count * sizeof(CandidateTiling));
    climber->costed += costed;
    request->costed(costed, request->context);
    prove_leaders(climber, 1);
    return climber->done.count && steps_compare(climber->done.items[0].steps, best) != 0;
}

/* What forbids a tiling is worth telling only if it looked like a gain. */
static bool is_legal(Climber *climber, const Tiling *tiling) {
    StepList steps = tiling_steps(climber->arena, climber->kernel, tiling, climber->line_bytes);
    Tiling plain = tiling_plain(tiling->first);
    bool promises = 1.2 * estimate_seconds(climber->kernel, &climber->hierarchy, tiling) <
                    estimate_seconds(climber->kernel, &climber->hierarchy, &plain);
    return check_steps(climber, steps, promises ? &climber->obstacle : &(const char *){""});
}

/* The order as written, and for each loop the orders in which it is innermost and some loop is outermost; the most
 * promising first. */
static CandidateTilingList candidate_orders(Climber *climber, int first) {
    const Kernel *kernel = climber->kernel;
    CandidateTilingList orders = {0};
    int last = (first < kernel->movable ? kernel->movable : first + 1) - 1;
    for (int inner = last; inner >= first; inner--)
        for (int outer = first; outer < last || outer == first; outer++) {
            Tiling tiling = tiling_plain(first);
            tiling_move(tiling.order[TILING_LEVELS], inner, last);
            tiling_move(tiling.order[TILING_LEVELS], outer, first);
            StepList steps = tiling_steps(climber->arena, kernel, &tiling, 0);
            if (is_among(&orders, steps) || is_spent(climber))
                continue;
            Tiling tiled = estimate_best(kernel, &climber->hierarchy, &tiling, 1, false);
            double seconds = estimate_seconds(kernel, &climber->hierarchy, &tiled);
            VEC_PUSH(climber->arena, orders, (CandidateTiling){.tiling = tiling, .steps = steps, .score = seconds});
        }
    sort_candidates(&orders);
    return orders;
}

static void propose_padded_too(Climber *climber, Tiling tiling) {
    propose(climber, &tiling);
    tiling.padding_lines = climber->pads;
    propose(climber, &tiling);
}

/* Set conflicts make a cache act smaller than it is, so tiles are also proposed for a fraction of it. The best orders
 * get most proposals, except in a short search, for which the order matters more than the tile. Returns whether tiles
 * of these loops were legal. */
static bool propose_starts(Climber *climber, int first) {
    static const struct {
        int levels;
        double fill;
    } starts[] = {{1, 1}, {2, 1}, {1, 0.25}, {2, 0.25}, {3, 1}, {1, 0.06}};
    CandidateTilingList orders = candidate_orders(climber, first);
    bool tiles_are_legal = true, is_thorough = climber->request->most_costed > 2 * (size_t)BATCH;
    size_t taken = 0;
    VEC_EACH (order, orders) {
        if (taken == MOST_ORDERS || (taken > 0 && climber->waiting.count >= climber->request->most_costed) ||
            is_spent(climber) || !is_legal(climber, &order->tiling))
            continue;
        for (size_t k = 0; k < (taken < 2 && is_thorough ? COUNT_OF(starts) : 1) && tiles_are_legal; k++) {
            Hierarchy hierarchy = climber->hierarchy;
            hierarchy.fill *= starts[k].fill;
            Tiling tiling = estimate_best(climber->kernel, &hierarchy, &order->tiling, starts[k].levels, false);
            tiles_are_legal = k > 0 || taken > 0 || is_legal(climber, &tiling);
            if (tiles_are_legal)
                propose_padded_too(climber, tiling);
            if (k == 0)
                propose_padded_too(climber, order->tiling);
        }
        propose(climber, &order->tiling);
        taken++;
    }
    return tiles_are_legal;
}

/* Waiting neighbours are tried in the order of their estimates, a batch at a time; the first batch that improves on the
 * best moves the search there. */
static void propose_neighbours(Climber *climber, const Tiling *centre) {
    TilingList neighbours = {0};
    int first_level = TILING_LEVELS - 1;
    for (int level = TILING_LEVELS - 1; level >= 0; level--)
        for (int k = 0; k < climber->kernel->count; k++)
            first_level = centre->tile[level][k] ? level : first_level;
    tiling_neighbours(climber->arena, climber->kernel, centre, first_level,
                      VARY_TILES | VARY_FINELY | VARY_TILE_ORDER | VARY_ORDER, &neighbours);
    climber->waiting.count = 0;
    Tiling other = *centre;
    other.padding_lines = climber->pads && !centre->padding_lines;
    propose(climber, &other);
    VEC_EACH (candidate, climber->waiting)
        candidate->score = 0;
    VEC_EACH (neighbour, neighbours)
        propose(climber, neighbour);
    sort_candidates(&climber->waiting);
}

/* The last steps of a climb gain little, so they are left out where each is dear. */
static bool may_climb_on(const Climber *climber) {
    return climber->costed < climber->request->most_costed &&
           climber->budget_before - climber->request->budget->left < BUDGET_CLIMB;
}

static void climb(Climber *climber) {
    for (size_t at = 0; at < climber->done.count && at < 3 && may_climb_on(climber);) {
        prove_leaders(climber, at + 1);
        CandidateTiling *centre = &climber->done.items[at];
        if (centre->expanded || isinf(centre->seconds)) {
            at++;
            continue;
        }
        if (is_hopeless(climber) || is_spent(climber))
            return;
        centre->expanded = true;
        propose_neighbours(climber, &centre->tiling);
        while (climber->waiting.count && may_climb_on(climber) && !is_spent(climber) && !cost_waiting(climber, BATCH))
            continue;
        at = 0;
    }
}

/* A compiler shares no load or store among the copies if, for all that it knows, a store changes what they load. */
static bool copies_share_accesses(const Kernel *kernel) {
    VEC_EACH (written, kernel->groups)
        VEC_EACH (other, kernel->groups)
            if (written->written && written->innermost && other->innermost && other != written &&
                (other->array == written->array || rewrite_may_overlap(other->array, written->array)))
                return false;
    return true;
}

/* One of the two loops around the innermost is unrolled, and its tiles hold whole groups. */
static void propose_unrolled(Climber *climber, const CandidateTiling *candidate) {
    enum { FACTOR = 4 };
    const Kernel *kernel = climber->kernel;
    if (!candidate->waits_on_chain && !copies_share_accesses(kernel))
        return;
    for (int at = kernel->count - 2; at >= kernel->count - 3 && at >= candidate->tiling.first; at--) {
        Tiling tiling = candidate->tiling;
        int loop = tiling.order[TILING_LEVELS][at];
        for (int level = 0; level < TILING_LEVELS; level++)
            tiling.tile[level][loop] =
                tiling.tile[level][loop] ? int_max(tiling.tile[level][loop] / FACTOR, 1) * FACTOR : 0;
        StepList steps = tiling_steps(climber->arena, kernel, &tiling, climber->line_bytes);
        Step unroll = {.kind = STEP_UNROLL};
        VEC_PUSH(climber->arena, unroll.items, kernel->items[loop]);
        unroll.items.items[0].numbers[unroll.items.items[0].number_count++] = FACTOR;
        VEC_PUSH(climber->arena, climber->waiting,
                 (CandidateTiling){.tiling = tiling, .steps = steps_append(climber->arena, steps, unroll)});
    }
}

/* For the best tiling and for the loops as written. Copies are harder to read than a tile, so their score is raised.
 * Where data decides branches, what a compiler makes of the copies is a guess, and they are not tried. */
static void try_unrolling(Climber *climber, const CandidateTiling *plain) {
    static const double least_gain = 1.15;
    const ClimbRequest *request = climber->request;
    CandidateTiling best = climber->done.items[0];
    climber->waiting.count = 0;
    if (climber->nest->branches.count)
        return;
    propose_unrolled(climber, &best);
    if (best.steps.count)
        propose_unrolled(climber, plain);
    budget_for(climber->arena, climber->waiting.count, request->threads, 1, cost_candidate, climber);
    VEC_EACH (candidate, climber->waiting) {
        request->budget->left -= candidate->expense;
        candidate->score *= least_gain;
        if (candidate->score < best.score)
            VEC_PUSH(climber->arena, climber->done, *candidate);
    }
    prove_leaders(climber, 1);
}

/* The best few, and the best that needs no padding: that one leaves the data's layout alone. */
static void pick_best(Climber *climber, Climb *result) {
    double last = 0;
    VEC_EACH (candidate, climber->done) {
        bool is_wanted = result->best.count < climber->request->wanted && fabs(candidate->score - last) > 0.003 * last;
        if (!is_wanted && (result->rolled || candidate->tiling.padding_lines))
            continue;
        if (isinf(candidate->seconds) || !(candidate->is_proved || prove(climber, candidate, &(const char *){""})))
            continue;
        if (!result->unpadded && !candidate->tiling.padding_lines)
            result->unpadded = &candidate->steps;
        if (!result->rolled && !candidate->tiling.padding_lines && !steps_include(candidate->steps, STEP_UNROLL))
            result->rolled = &candidate->steps;
        if (is_wanted) {
            VEC_PUSH(climber->arena, result->best, candidate->steps);
            last = candidate->score;
        }
    }
}

Climb climb_kernel(Arena *arena, const Kernel *kernel, const ClimbRequest *request) {
    Kernel named = kernel_with_items(arena, request->nest, kernel);
    Climber climber = {.arena = arena, .request = request, .kernel = &named, .budget_before = request->budget->left};
    climber.hierarchy = hierarchy_of(request->target, request->options, request->policy);
    climber.hierarchy.budget = request->budget;
    climber.line_bytes = climber.hierarchy.cache_count ? climber.hierarchy.caches[0].line_bytes : 64;
    climber.pads = request->may_pad && tiling_can_pad(kernel, climber.line_bytes);
    /* A loop that shares its parent with other heavy loops gains only by being distributed from them. */
    int first = kernel->first_alone == kernel->count - 1 && kernel->first_alone > 0 ? kernel->first_alone - 1
                                                                                    : kernel->first_alone;
    climber.nest = variant_isolate(arena, request->nest, (NodeList){(Node **)&kernel->loops[first], 1, 1});

    Tiling plain = tiling_plain(first);
    propose(&climber, &plain);
    cost_waiting(&climber, 1);
    CandidateTiling original = climber.done.items[0];
    climber.was_incomplete = climber.done.items[0].is_incomplete;

    while (!propose_starts(&climber, first) && first + 2 < kernel->count)
        first++;
    cost_waiting(&climber, request->most_costed > 4 * (size_t)BATCH ? request->most_costed / 2 : request->most_costed);
    climb(&climber);
    if (request->may_unroll && !is_spent(&climber))
        try_unrolling(&climber, &original);

    Climb result = {.obstacle = climber.obstacle, .costed = climber.costed};
    pick_best(&climber, &result);
    result.was_cut_short = climber.was_cut_short;
    result.gain = original.seconds / climber.done.items[0].seconds;
    return result;
}
