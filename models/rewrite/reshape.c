/* The steps that reorder the iterations of one nest: `tile` and `order`. */
#include "models/rewrite/reshape.h"

#include "models/rewrite/band.h"
#include "models/rewrite/legality.h"
#include "models/rewrite/lookup.h"
#include "models/rewrite/preconditions.h"
#include "models/rewrite/skew.h"

/* One loop of the band's main piece as it is to be. */
typedef struct {
    Node *node;
    Bounds bounds;
    const Expr *time;   /* its iterator, in terms of the present ones */
    const Node *source; /* the band's loop that it is, or that it splits */
    ReshapedLoop record;
} NewLoop;

typedef struct {
    Rewriter *rewriter;
    Band band;
    VEC(NewLoop) loops; /* outermost first */
    const Expr *condition;
    const NewLoop *reversed; /* while testing whether this loop's iterations are independent */
} Plan;

static ExprList new_time(const NodeList *path, void *context) {
    const Plan *plan = context;
    Rewriter *rewriter = plan->rewriter;
    BandPiece piece = band_piece(&plan->band, path);
    ExprList time = {0};
    VEC_PUSH(rewriter->arena, time, expr_constant(rewriter->pool, piece));
    if (piece == PIECE_MAIN)
        VEC_EACH (loop, plan->loops)
            VEC_PUSH(rewriter->arena, time, expr_scale(rewriter->pool, loop->time, loop == plan->reversed ? -1 : 1));
    return time;
}

static Verdict check_order(Plan *plan, bool is_concurrent) {
    Reordering reordering = {plan->band.context, list_slice(&plan->band.path, 0, 1), new_time, plan, is_concurrent};
    return dependence_check(plan->rewriter, &reordering);
}

/* A parallel or SIMD loop that moves out past another must still have independent iterations: they may run
 * forwards or backwards. */
static void check_parallel(Plan *plan, NewLoop *loop) {
    bool moves_out = false;
    for (const NewLoop *inner = loop + 1; inner != plan->loops.items + plan->loops.count; inner++)
        moves_out |= list_index(&plan->band.loops, inner->source) < list_index(&plan->band.loops, loop->source);
    if (!moves_out)
        return;
    bool forwards = check_order(plan, true).legal == LEGAL_YES;
    plan->reversed = loop;
    bool is_independent = forwards && check_order(plan, true).legal == LEGAL_YES;
    plan->reversed = NULL;
    if (is_independent)
        return;
    const char *kind = loop->node->loop.parallel ? "parallel" : "SIMD";
    loop->node->loop.parallel = loop->node->loop.simd = false;
    plan->band.record.loses_parallelism = true;
    rewriter_remark(plan->rewriter, loop->node->loc, "makes the %s loop at line %d sequential", kind,
                    loop->node->loc.line);
}

static void check(Plan *plan) {
    Rewriter *rewriter = plan->rewriter;
    if (rewriter->options->unchecked || rewriter->result->legal == LEGAL_NO)
        return;
    preconditions_check_counted(rewriter, &plan->band.loops);
    Verdict verdict = check_order(plan, false);
    dependence_report(rewriter, &verdict);
    if (plan->band.loops.count > 1)
        preconditions_check_variables(rewriter, &plan->band.loops);
    VEC_EACH (loop, plan->loops)
        if ((loop->node->loop.parallel || loop->node->loop.simd) && verdict.legal == LEGAL_YES)
            check_parallel(plan, loop);
}

static bool carry_out(Plan *plan) {
    Rewriter *rewriter = plan->rewriter;
    if (!band_spill(rewriter, &plan->band))
        return false;
    check(plan);
    NodeList loops = {0};
    VEC_EACH (loop, plan->loops) {
        VEC_PUSH(rewriter->arena, loops, loop->node);
        VEC_PUSH(rewriter->arena, plan->band.record.after, loop->record);
    }
    band_rebuild(rewriter, &plan->band, &loops, plan->condition);
    VEC_EACH (loop, plan->loops) {
        loop->node->loop.lower = loop->bounds.lower;
        loop->node->loop.upper = loop->bounds.upper;
        /* Threads share out the tiles, not the iterations within one. */
        if (loop->node != loop->source) {
            loop->node->loop.sharing = loop->source->loop.sharing;
            ((Node *)loop->source)->loop.parallel = false;
        }
    }
    return true;
}

static Plan plan_new(Rewriter *rewriter, const Node *innermost, size_t count) {
    return (Plan){.rewriter = rewriter,
                  .band = band_new(rewriter, innermost, count),
                  .condition = expr_constant(rewriter->pool, 1)};
}

static NewLoop kept_loop(const Plan *plan, Node *node, Bounds bounds) {
    ReshapedLoop record = plan->band.record.before.items[list_index(&plan->band.loops, node)];
    record.bounds_changed = bounds.lower != record.lower || bounds.upper != record.upper;
    record.lower = bounds.lower;
    record.upper = bounds.upper;
    return (NewLoop){node, bounds, node->loop.iterator, node, record};
}

/* The loops around and including a chain's innermost, and the one that an item names. */
static NodeList loops_of(Rewriter *rewriter, const Node *innermost) {
    return list_loops(rewriter->arena, tree_path(rewriter->arena, rewriter->nest, innermost->id));
}

static Node *named_loop(const NodeList *loops, const LoopChain *chain, size_t item) {
    return loops->items[loops->count - 1 - chain->heights[item]];
}

bool reshape_order(Rewriter *rewriter, const Node *innermost, const NodeList *order) {
    Plan plan = plan_new(rewriter, innermost, order->count);
    const Bounds *bounds = bounds_reorder(rewriter->arena, rewriter->pool, &plan.band.loops, order, &plan.condition);
    if (!bounds)
        return rewriter_fail(rewriter, plan.band.loops.items[0]->loc,
                             "these loops' bounds depend on one another in a way that cannot be turned around");
    for (size_t at = 0; at < order->count; at++)
        VEC_PUSH(rewriter->arena, plan.loops, kept_loop(&plan, order->items[at], bounds[at]));
    return carry_out(&plan);
}

/* The named loops take the places that they had between them, in the order named; other loops stay where they are. */
static bool order_chain(Rewriter *rewriter, const LoopChain *chain) {
    NodeList loops = loops_of(rewriter, chain->innermost), named = {0}, order = {0};
    for (size_t item = 0; item < rewriter->step->items.count; item++)
        VEC_PUSH(rewriter->arena, named, named_loop(&loops, chain, item));
    size_t next = 0, first = loops.count, end = 0;
    for (size_t at = 0; at < loops.count; at++) {
        bool is_named = list_index(&named, loops.items[at]) < named.count;
        VEC_PUSH(rewriter->arena, order, is_named ? named.items[next++] : loops.items[at]);
        if (VEC_LAST(order) != loops.items[at]) {
            first = first < at ? first : at;
            end = at + 1;
        }
    }
    if (!end)
        return true;

    order = list_slice(&order, first, end);
    return reshape_order(rewriter, loops.items[end - 1], &order);
}

/* Splits `point`, which becomes the loop within a tile. Tiles start at the loop's least lower bound over the band's
 * outer loops. An upper bound that is a whole number of tiles from there is left out of the point loop. */
static bool add_tile_loop(Plan *plan, NewLoop *point, int64_t tile) {
    Rewriter *rewriter = plan->rewriter;
    ExprPool *pool = rewriter->pool;
    Node *split = point->node;
    NodeList outer = list_slice(&plan->band.loops, 0, list_index(&plan->band.loops, split) + 1);
    Bounds hull;
    if (!bounds_hull(rewriter->arena, pool, &outer, &hull))
        return rewriter_fail(rewriter, split->loc, "this loop's bounds vary with the loops around it, without a limit");

    NodeList around = list_loops(rewriter->arena, plan->band.context);
    list_append(rewriter->arena, &around, plan->band.loops);
    VEC_EACH (loop, plan->loops)
        VEC_PUSH(rewriter->arena, around, loop->node);
    Node *node = band_tile_loop(rewriter, split, &around, tile);
    const Expr *size = expr_constant(pool, tile), *count = NULL;
    ExprList ends = bounds_terms(rewriter->arena, pool, hull.upper, EXPR_MIN);
    VEC_EACH (end, ends) {
        const Expr *tiles = expr_ceil_div(pool, expr_sub(pool, *end, hull.lower), size);
        count = count ? expr_min(pool, count, tiles) : tiles;
    }

    bool rectangular = hull.lower == split->loop.lower && hull.upper == split->loop.upper;
    const Expr *start = expr_add(pool, hull.lower, expr_mul(pool, node->loop.iterator, size));
    point->bounds.lower = hull.lower == split->loop.lower ? start : expr_max(pool, split->loop.lower, start);
    point->bounds.upper = expr_add(pool, start, size);
    ends = bounds_terms(rewriter->arena, pool, split->loop.upper, EXPR_MIN);
    VEC_EACH (end, ends) {
        const Expr *length = expr_sub(pool, *end, hull.lower);
        if (length->kind != EXPR_CONSTANT || length->value % tile != 0)
            point->bounds.upper = expr_min(pool, point->bounds.upper, *end);
    }
    point->record.lower = point->bounds.lower;
    point->record.upper = point->bounds.upper;

    NewLoop loop = {node, {expr_constant(pool, 0), count}, NULL, split, {0}};
    loop.time = expr_floor_div(pool, expr_sub(pool, split->loop.iterator, hull.lower), size);
    loop.record = (ReshapedLoop){node->id,
                                 node->id,
                                 node->id,
                                 node->loc,
                                 node->loop.variable,
                                 node->loop.iterator,
                                 hull.lower,
                                 hull.upper,
                                 !rectangular,
                                 split->loop.parallel,
                                 split->id,
                                 tile,
                                 false,
                                 node->call};
    VEC_PUSH(rewriter->arena, plan->loops, loop);
    return true;
}

bool reshape_group(Rewriter *rewriter, Node *loop, int64_t tile, const Expr *count) {
    if ((int)loops_of(rewriter, loop).count + tree_loop_height(&loop->loop.body) >= NEST_MAX_DEPTH)
        return rewriter_fail(rewriter, loop->loc, "loops would be nested more than %d deep", NEST_MAX_DEPTH);
    Plan plan = plan_new(rewriter, loop, 1);
    NewLoop point = kept_loop(&plan, loop, (Bounds){loop->loop.lower, loop->loop.upper});
    if (!add_tile_loop(&plan, &point, tile))
        return false;
    plan.loops.items[0].bounds.upper = count;
    point.record.upper = point.bounds.upper = expr_offset(rewriter->pool, point.bounds.lower, tile);
    VEC_PUSH(rewriter->arena, plan.loops, point);
    return carry_out(&plan);
}

static bool tile_level(Rewriter *rewriter, const NodeList *named, const Node *innermost, int level) {
    NodeList loops = loops_of(rewriter, innermost);
    const StepItem *items = rewriter->step->items.items;
    size_t first = loops.count, end = 0, depth = loops.count;
    for (size_t item = 0; item < named->count; item++) {
        size_t at = list_index(&loops, named->items[item]);
        first = at < first ? at : first;
        if (items[item].number_count > level) {
            end = at + 1 > end ? at + 1 : end;
            depth++;
        }
    }
    if (!end)
        return true;
    if (depth > NEST_MAX_DEPTH)
        return rewriter_fail(rewriter, innermost->loc, "loops would be nested more than %d deep", NEST_MAX_DEPTH);

    Plan plan = plan_new(rewriter, loops.items[end - 1], end - first);
    NewLoop *points = ARENA_ARRAY(rewriter->arena, NewLoop, plan.band.loops.count);
    for (size_t at = 0; at < plan.band.loops.count; at++) {
        Node *loop = plan.band.loops.items[at];
        points[at] = kept_loop(&plan, loop, (Bounds){loop->loop.lower, loop->loop.upper});
    }
    for (size_t item = 0; item < named->count; item++)
        if (items[item].number_count > level &&
            !add_tile_loop(&plan, &points[list_index(&plan.band.loops, named->items[item])],
                           items[item].numbers[level]))
            return false;
    for (size_t at = 0; at < plan.band.loops.count; at++)
        VEC_PUSH(rewriter->arena, plan.loops, points[at]);
    return carry_out(&plan);
}

/* Each further level tiles the loops within the tiles of the level before. */
static bool tile_chain(Rewriter *rewriter, const LoopChain *chain) {
    NodeList loops = loops_of(rewriter, chain->innermost), named = {0};
    for (size_t item = 0; item < rewriter->step->items.count; item++)
        VEC_PUSH(rewriter->arena, named, named_loop(&loops, chain, item));
    for (int level = 0; level < TILE_MAX_LEVELS; level++)
        if (!tile_level(rewriter, &named, chain->innermost, level))
            return false;
    return true;
}

static bool for_each_chain(Rewriter *rewriter, bool (*apply)(Rewriter *rewriter, const LoopChain *chain)) {
    LoopChainList chains = {0};
    if (!lookup_chains(rewriter, &chains))
        return false;
    VEC_EACH (chain, chains)
        if (!rewriter_spend(rewriter, BUDGET_PASS_STEPS) || !apply(rewriter, chain))
            return false;
    return true;
}

/* The skewed loops that the step names, which are then no longer waiting for one. */
static NodeList take_skewed(Rewriter *rewriter) {
    NodeList named = {0}, others = {0};
    VEC_EACH (loop, rewriter->skewed) {
        bool is_named = false;
        for (size_t item = 0; item < rewriter->step->items.count; item++)
            is_named |= lookup_means(rewriter, item, *loop);
        list_append(rewriter->arena, is_named ? &named : &others, (NodeList){loop, 1, 1});
    }
    rewriter->skewed = others;
    return named;
}

bool step_tile(Rewriter *rewriter) {
    if (rewriter->skewed.count && !lookup_loops(rewriter))
        return false;
    NodeList skewed = take_skewed(rewriter);
    VEC_EACH (time, skewed)
        if (!time_tile(rewriter, *time))
            return false;
    return skewed.count || for_each_chain(rewriter, tile_chain);
}

bool step_order(Rewriter *rewriter) { return for_each_chain(rewriter, order_chain); }
