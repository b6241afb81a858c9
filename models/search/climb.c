#include "models/search/climb.h"

#include "models/base/parallel.h"
#include "models/nest/copy.h"
#include "models/nest/tree.h"
#include "models/search/variant.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 8, MOST_ORDERS = 6 };

typedef struct {
    Tiling tiling;
    const char *steps;
    double seconds; /* expected; infinite if it is not legal */
    double score;   /* what the search goes by; an estimate while it waits */
    bool is_incomplete;
    bool is_proved; /* legal */
    bool expanded;  /* its neighbours have been proposed */
} CostedTiling;
typedef VEC(CostedTiling) TrialList;

typedef struct {
    Arena *arena;
    const ClimbRequest *request;
    const Kernel *kernel;
    const Nest *nest; /* the kernel's nest alone */
    const char *names[KERNEL_MAX_LOOPS];
    Hierarchy hierarchy;
    double line_bytes;
    bool pads;
    Map proposed; /* by steps */
    TrialList waiting, done;
    size_t costed;
    const char *obstacle;
    bool was_incomplete; /* before any rewrite */
} Climber;

/* A copy with nothing in it but `loop` and the loops around it, so that a trial costs little however large the
 * function is. */
static const Nest *isolate(Arena *arena, const Nest *nest, const Node *loop) {
    Nest *copy = nest_copy(arena, nest);
    NodeList path = tree_path(arena, copy, loop->id);
    for (size_t depth = 0; depth < path.count; depth++) {
        *tree_siblings(copy, &path, depth) = list_slice(&path, depth, depth + 1);
        if (depth + 1 < path.count && path.items[depth]->kind == NODE_LOOP)
            path.items[depth]->loop.scalars = (NodeList){0};
    }
    return nest_copy(arena, copy);
}

static void propose(Climber *climber, const Tiling *tiling) {
    if (!estimate_fits(climber->kernel, &climber->hierarchy, tiling))
        return;
    const char *steps = tiling_steps(climber->arena, climber->kernel, climber->names, tiling, climber->line_bytes);
    if (map_get_string(&climber->proposed, steps))
        return;
    map_put_string(climber->arena, &climber->proposed, steps, steps);
    double seconds = estimate_seconds(climber->kernel, &climber->hierarchy, tiling);
    VEC_PUSH(climber->arena, climber->waiting, (CostedTiling){.tiling = *tiling, .steps = steps, .score = seconds});
}

/* False, with `*obstacle` set if there is one to name, unless the steps are proved legal. */
static bool check_steps(const Climber *climber, const char *steps, const char **obstacle) {
    Arena scratch = {0};
    RewriteOptions options = {.bindings = climber->request->options->bindings};
    const Rewrite *rewrite = rewrite_nest(&scratch, climber->nest, steps, &options, &(Error){0});
    bool legal = rewrite && rewrite->legal == LEGAL_YES;
    if (rewrite && !legal && !*obstacle)
        *obstacle = arena_strdup(climber->arena, rewrite->obstacle.message);
    arena_release(&scratch);
    return legal;
}

/* Among variants that are about as fast, the score prefers less traffic, which leaves a margin, and fewer words. */
static void cost_trial(Arena *arena, size_t index, void *context) {
    (void)arena;
    const Climber *climber = context;
    const ClimbRequest *request = climber->request;
    CostedTiling *trial = &climber->waiting.items[index];
    Arena scratch = {0};
    RewriteOptions options = {.bindings = request->options->bindings, .unchecked = true};
    const Rewrite *rewrite = rewrite_nest(&scratch, climber->nest, trial->steps, &options, &(Error){0});
    trial->seconds = trial->score = INFINITY;
    if (rewrite) {
        const Cost *cost = &analyze_rewrite(&scratch, rewrite, trial->steps, request->target, request->options)->cost;
        trial->is_incomplete = cost->certainty == CERTAINTY_INCOMPLETE;
        bool lost_something = trial->is_incomplete && *trial->steps && !climber->was_incomplete;
        if (!isnan(cost->expected.seconds) && !lost_something) {
            trial->seconds = trial->score = cost->expected.seconds;
            VEC_EACH (level, cost->traffic.levels)
                trial->score += level->seconds > 0 ? 0.02 * level->seconds : 0;
            trial->score *= 1 + 0.0003 * (double)strlen(trial->steps);
        }
    }
    arena_release(&scratch);
}

static int lower_score_first(const void *a, const void *b) {
    const CostedTiling *left = a, *right = b;
    return left->score != right->score ? (left->score > right->score ? 1 : -1) : strcmp(left->steps, right->steps);
}

static void sort_trials(TrialList *trials) {
    if (trials->count)
        qsort(trials->items, trials->count, sizeof(CostedTiling), lower_score_first);
}

/* Sorts the trials so that the first `count` are legal. That can take longer than their costs, so the rest wait. */
static void prove_leaders(Climber *climber, size_t count) {
    sort_trials(&climber->done);
    for (size_t at = 0; at < count && at < climber->done.count && !isinf(climber->done.items[at].score);) {
        CostedTiling *trial = &climber->done.items[at];
        trial->is_proved = trial->is_proved || check_steps(climber, trial->steps, &climber->obstacle);
        if (trial->is_proved) {
            at++;
            continue;
        }
        trial->seconds = trial->score = INFINITY;
        sort_trials(&climber->done);
    }
}

/* Costs the first `most` of the waiting trials, as far as the budget goes. Returns whether the best has changed. */
static bool cost_waiting(Climber *climber, size_t most) {
    const ClimbRequest *request = climber->request;
    size_t left = request->budget - climber->costed, count = climber->waiting.count;
    count = count < most ? count : most;
    count = count < left ? count : left;
    const char *best = climber->done.count ? climber->done.items[0].steps : NULL;
    parallel_for(climber->arena, count, request->threads, cost_trial, climber);
    for (size_t k = 0; k < count; k++)
        VEC_PUSH(climber->arena, climber->done, climber->waiting.items[k]);
    climber->waiting.count -= count;
    if (count)
        memmove(climber->waiting.items, climber->waiting.items + count, climber->waiting.count * sizeof(CostedTiling));
    climber->costed += count;
    request->costed(count, request->context);
    prove_leaders(climber, 1);
    return climber->done.count && climber->done.items[0].steps != best;
}

/* What forbids a tiling is worth telling only if it looked like a gain. */
static bool is_legal(Climber *climber, const Tiling *tiling) {
    const char *steps = tiling_steps(climber->arena, climber->kernel, climber->names, tiling, climber->line_bytes);
    Tiling plain = tiling_plain(tiling->first);
    bool promises = 1.2 * estimate_seconds(climber->kernel, &climber->hierarchy, tiling) <
                    estimate_seconds(climber->kernel, &climber->hierarchy, &plain);
    return check_steps(climber, steps, promises ? &climber->obstacle : &(const char *){""});
}

/* The order as written, and for each loop the orders in which it is innermost and some loop is outermost; the most
 * promising first. */
static TrialList candidate_orders(Climber *climber, int first) {
    const Kernel *kernel = climber->kernel;
    TrialList orders = {0};
    Map seen = {0};
    int last = (first < kernel->movable ? kernel->movable : first + 1) - 1;
    for (int inner = last; inner >= first; inner--)
        for (int outer = first; outer < last || outer == first; outer++) {
            Tiling tiling = tiling_plain(first);
            tiling_move(tiling.order[TILING_LEVELS], inner, last);
            tiling_move(tiling.order[TILING_LEVELS], outer, first);
            const char *steps = tiling_steps(climber->arena, kernel, climber->names, &tiling, 0);
            if (map_get_string(&seen, steps))
                continue;
            map_put_string(climber->arena, &seen, steps, steps);
            Tiling tiled = estimate_best(kernel, &climber->hierarchy, &tiling, 1, false);
            double seconds = estimate_seconds(kernel, &climber->hierarchy, &tiled);
            VEC_PUSH(climber->arena, orders, (CostedTiling){.tiling = tiling, .steps = steps, .score = seconds});
        }
    sort_trials(&orders);
    return orders;
}

static void propose_padded_too(Climber *climber, Tiling tiling) {
    propose(climber, &tiling);
    tiling.padding_lines = climber->pads;
    propose(climber, &tiling);
}

/* Conflicts make a cache act smaller than it is, so tiles are also proposed for a fraction of it. The best order gets
 * most proposals. Returns whether tiles of these loops were legal. */
static bool propose_starts(Climber *climber, int first) {
    static const struct {
        int levels;
        double fill;
    } starts[] = {{1, 1}, {2, 1}, {1, 0.25}, {2, 0.25}, {3, 1}, {1, 0.06}};
    TrialList orders = candidate_orders(climber, first);
    bool tiles_are_legal = true;
    size_t taken = 0;
    VEC_EACH (order, orders) {
        if (taken == MOST_ORDERS || (taken > 0 && climber->waiting.count >= climber->request->budget) ||
            !is_legal(climber, &order->tiling))
            continue;
        for (size_t k = 0; k < (taken < 2 ? COUNT_OF(starts) : 1) && tiles_are_legal; k++) {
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
    climber->proposed = (Map){0};
    VEC_EACH (trial, climber->done)
        map_put_string(climber->arena, &climber->proposed, trial->steps, trial->steps);
    Tiling other = *centre;
    other.padding_lines = climber->pads && !centre->padding_lines;
    propose(climber, &other);
    VEC_EACH (trial, climber->waiting)
        trial->score = 0;
    VEC_EACH (neighbour, neighbours)
        propose(climber, neighbour);
    sort_trials(&climber->waiting);
}

static void climb(Climber *climber) {
    for (size_t at = 0; at < climber->done.count && at < 3 && climber->costed < climber->request->budget;) {
        prove_leaders(climber, at + 1);
        CostedTiling *centre = &climber->done.items[at];
        if (centre->expanded || isinf(centre->seconds)) {
            at++;
            continue;
        }
        centre->expanded = true;
        propose_neighbours(climber, &centre->tiling);
        while (climber->waiting.count && climber->costed < climber->request->budget && !cost_waiting(climber, BATCH))
            continue;
        at = 0;
    }
}

/* The best few, and the best that needs no padding: that one leaves the data's layout alone. */
static void pick_best(Climber *climber, Climb *result) {
    double last = 0;
    VEC_EACH (trial, climber->done) {
        bool is_wanted = result->best.count < climber->request->wanted && fabs(trial->score - last) > 0.003 * last;
        if (!is_wanted && (result->unpadded || trial->tiling.padding_lines))
            continue;
        if (isinf(trial->seconds) || !(trial->is_proved || check_steps(climber, trial->steps, &(const char *){""})))
            continue;
        if (!result->unpadded && !trial->tiling.padding_lines)
            result->unpadded = trial->steps;
        if (is_wanted) {
            VEC_PUSH(climber->arena, result->best, trial->steps);
            last = trial->score;
        }
    }
}

Climb climb_kernel(Arena *arena, const Kernel *kernel, const ClimbRequest *request) {
    Climber climber = {.arena = arena, .request = request, .kernel = kernel};
    climber.hierarchy =
        hierarchy_of(request->target, request->options, request->options->schedule == SCHEDULE_CANDIDATE);
    climber.line_bytes = climber.hierarchy.cache_count ? climber.hierarchy.caches[0].line_bytes : 64;
    climber.pads = request->may_pad && tiling_can_pad(kernel, climber.line_bytes);
    for (int k = 0; k < kernel->count; k++)
        climber.names[k] = rewrite_loop_name(arena, request->nest, kernel->loops[k]);
    /* A loop that shares its parent with other heavy loops gains only by being distributed from them. */
    int first = kernel->first_alone == kernel->count - 1 && kernel->first_alone > 0 ? kernel->first_alone - 1
                                                                                    : kernel->first_alone;
    climber.nest = isolate(arena, request->nest, kernel->loops[first]);

    Tiling plain = tiling_plain(first);
    propose(&climber, &plain);
    cost_waiting(&climber, 1);
    double original_seconds = climber.done.items[0].seconds;
    climber.was_incomplete = climber.done.items[0].is_incomplete;
    while (!propose_starts(&climber, first) && first + 2 < kernel->count)
        first++;
    cost_waiting(&climber, request->budget > 4 * (size_t)BATCH ? request->budget / 2 : request->budget);
    climb(&climber);

    Climb result = {.obstacle = climber.obstacle, .costed = climber.costed};
    pick_best(&climber, &result);
    result.gain = original_seconds / climber.done.items[0].seconds;
    return result;
}
