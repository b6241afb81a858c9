/* The step `skew`. */
#include "models/rewrite/skew.h"

#include "models/base/integer.h"
#include "models/base/text.h"
#include "models/rewrite/lookup.h"

#include <inttypes.h>

enum { MOST_SWEEPS = 16, MOST_SKEW = 64 };

/* An access of a sweep, to an array that the time loop writes. */
typedef struct {
    size_t sweep;
    const Access *access;
    const Expr *condition;
    int64_t beside[SKEW_MAX_AXES]; /* its subscripts, less the sweep's position */
    const Expr *plane;             /* the part of them that moves with time, or NULL */
} GridAccess;

/* How far a later iteration may lie from an earlier one that touches the same element. */
typedef struct {
    size_t from, to; /* sweeps */
    int64_t distance[SKEW_MAX_AXES];
    bool within_step; /* both may run in one time step */
} GridDependence;

typedef struct {
    Rewriter *rewriter;
    const Node *time;
    TimeTiles *tiles;
    int dimensions[SKEW_MAX_AXES]; /* of the arrays, by axis */
    VEC(GridAccess) accesses;
    VEC(GridDependence) dependences;
} SkewSearch;

static bool is_written_in(const NodeList *nodes, const Array *array) {
    VEC_EACH (node, *nodes)
        if (node_is_store(*node) && (*node)->access.array == array)
            return true;
    return false;
}

/* Whether running the nodes twice, or at another time in `time`, changes nothing: they only read what it never writes.
 */
static bool skew_can_repeat(Arena *arena, const Node *time, NodeList nodes) {
    NodeList all = tree_flatten(arena, &time->loop.body), flat = tree_flatten(arena, &nodes);
    VEC_EACH (node, flat)
        if ((*node)->kind == NODE_LOOP || ((*node)->kind == NODE_ACCESS && is_written_in(&all, (*node)->access.array)))
            return false;
    return true;
}

/* The loops from `top` inwards, as far as each is alone in the one before, but for code that can be repeated. */
static NodeList chain_from(const SkewSearch *search, Node *top) {
    Arena *arena = search->rewriter->arena;
    NodeList chain = {0};
    for (Node *loop = top; loop && !loop->loop.scalars.count && chain.count < SKEW_MAX_AXES;) {
        VEC_PUSH(arena, chain, loop);
        NodeList inner = list_loops(arena, loop->loop.body), others = {0};
        list_append(arena, &others, loop->loop.body);
        if (inner.count)
            list_remove(&others, inner.items[0]);
        loop = inner.count == 1 && skew_can_repeat(arena, search->time, others) ? inner.items[0] : NULL;
    }
    return chain;
}

/* The store of the highest rank, by which a sweep is placed on the grid; or NULL. */
static const Access *main_store(Arena *arena, Node *top) {
    const Access *found = NULL;
    NodeList nodes = tree_flatten_node(arena, top);
    VEC_EACH (node, nodes) {
        const Access *access = &(*node)->access;
        if (node_is_store(*node) && access->subscripts && !loop_declares(top, access->array) &&
            (!found || access->array->rank > found->array->rank))
            found = access;
    }
    return found;
}

/* The deepest sweep says which dimension each axis is. */
static void find_axes(SkewSearch *search, const NodeList *tops) {
    VEC_EACH (top, *tops) {
        NodeList chain = chain_from(search, *top);
        const Access *store = main_store(search->rewriter->arena, *top);
        int dimensions[SKEW_MAX_AXES] = {0}, count = 0;
        for (; store && count < (int)chain.count; count++) {
            while (dimensions[count] < store->array->rank &&
                   !expr_mentions(store->subscripts[dimensions[count]], chain.items[count]->loop.iterator))
                dimensions[count]++;
            if (dimensions[count] == store->array->rank)
                break;
        }
        if (count <= search->tiles->axis_count)
            continue;
        search->tiles->axis_count = count;
        for (int k = 0; k < count; k++)
            search->dimensions[k] = dimensions[k];
    }
}

/* A sweep with no loop along an axis, as over an edge of the grid, stays at the place that it stores to. An axis along
 * which a sweep moves in any other way cannot be tiled, nor can those after it. */
static GridSweep place_sweep(SkewSearch *search, Node *top) {
    Arena *arena = search->rewriter->arena;
    GridSweep sweep = {.top = reshaped_loop(top)};
    NodeList chain = chain_from(search, top);
    const Access *store = main_store(arena, top);
    size_t next = 0;
    for (int k = 0; k < search->tiles->axis_count; k++) {
        int dimension = search->dimensions[k];
        const Expr *subscript = store && dimension < store->array->rank ? store->subscripts[dimension] : NULL;
        if (subscript && next < chain.count && expr_mentions(subscript, chain.items[next]->loop.iterator)) {
            sweep.loops[k] =
                arena_copy(arena, (ReshapedLoop[]){reshaped_loop(chain.items[next++])}, sizeof(ReshapedLoop));
            sweep.position[k] = sweep.loops[k]->iterator;
        } else if (subscript && !expr_has(subscript, EXPR_ITERATOR) && !expr_has(subscript, EXPR_DATA)) {
            sweep.position[k] = subscript;
        } else {
            search->tiles->axis_count = k;
        }
    }
    return sweep;
}

/* A loop of a few iterations within a sweep, as over a stencil's taps, at its first or last. */
typedef struct Tap {
    const struct Tap *outer;
    const Expr *iterator, *value;
    int depth;
} Tap;

/* The planes of `u[t % 2][y][x]` may be seen as further rows. Returns what is left of `beside` within one plane. */
static int64_t within_plane(const Expr *beside, const Expr *time) {
    enum { LEAST_ROWS = 8 };
    int64_t rows = 0, rest = expr_constant_term(beside);
    for (size_t k = 0; k < expr_term_count(beside); k++)
        if (expr_mentions(expr_term(beside, k).monomial, time))
            rows = int_gcd(rows, int_abs(expr_term(beside, k).coefficient));
    return rows < LEAST_ROWS ? rest : rest - rows * int_floor_div(rest + rows / 2, rows);
}

static void add_access(SkewSearch *search, GridAccess found, const Tap *taps) {
    ExprPool *pool = search->rewriter->pool;
    for (int k = 0; k < search->tiles->axis_count; k++) {
        int dimension = search->dimensions[k];
        if (!found.access->subscripts || dimension >= found.access->array->rank)
            return;
        const Expr *beside =
            expr_sub(pool, found.access->subscripts[dimension], search->tiles->sweeps.items[found.sweep].position[k]);
        for (const Tap *tap = taps; tap; tap = tap->outer)
            beside = expr_substitute(pool, beside, tap->iterator, tap->value);
        if (expr_mentions(beside, search->time->loop.iterator)) {
            int64_t rest = within_plane(beside, search->time->loop.iterator);
            found.plane = expr_offset(pool, beside, -rest);
            beside = expr_constant(pool, rest);
        }
        if (beside->kind != EXPR_CONSTANT || int_abs(beside->value) > MOST_SKEW)
            return;
        found.beside[k] = beside->value;
    }
    VEC_PUSH(search->rewriter->arena, search->accesses, found);
}

static bool is_over_taps(const SkewSearch *search, size_t sweep, const Node *node) {
    bool is_over =
        node->kind == NODE_LOOP && node->loop.lower->kind == EXPR_CONSTANT && node->loop.upper->kind == EXPR_CONSTANT;
    for (int k = 0; is_over && k < search->tiles->axis_count; k++)
        is_over = search->tiles->sweeps.items[sweep].position[k] != node->loop.iterator;
    return is_over;
}

static void collect_accesses(SkewSearch *search, size_t sweep, const NodeList *nodes, const Expr *condition,
                             const Tap *taps) {
    ExprPool *pool = search->rewriter->pool;
    int depth = taps ? taps->depth : 0;
    VEC_EACH (item, *nodes) {
        const Node *node = *item;
        if (node->kind == NODE_ACCESS) {
            add_access(search, (GridAccess){sweep, &node->access, condition, {0}, NULL}, taps);
        } else if (depth < SKEW_MAX_AXES && is_over_taps(search, sweep, node)) {
            const Expr *ends[] = {node->loop.lower, expr_offset(pool, node->loop.upper, -1)};
            for (size_t k = 0; k < COUNT_OF(ends); k++)
                collect_accesses(search, sweep, &node->loop.body, condition,
                                 &(Tap){taps, node->loop.iterator, ends[k], depth + 1});
        } else if (node_body(node)) {
            collect_accesses(search, sweep, node_body(node),
                             node->kind == NODE_GUARD ? expr_and(pool, condition, node->guard.condition) : condition,
                             taps);
        }
    }
}

/* Whether a dimension that is no axis tells the two apart within a step, as in `u[t + 1][i]` and `u[t][i - 1]`. */
static bool differ_off_the_grid(const SkewSearch *search, const Access *a, const Access *b) {
    for (int dimension = 0; dimension < a->array->rank; dimension++) {
        bool is_axis = false;
        for (int k = 0; k < search->tiles->axis_count; k++)
            is_axis |= search->dimensions[k] == dimension;
        const Expr *at = a->subscripts[dimension];
        if (!is_axis && at != b->subscripts[dimension] && expr_mentions(at, search->time->loop.iterator))
            return true;
    }
    return false;
}

static void collect_dependences(SkewSearch *search) {
    VEC_EACH (first, search->accesses)
        VEC_EACH (second, search->accesses) {
            if (first->access->array != second->access->array || !(first->access->write || second->access->write))
                continue;
            GridDependence dependence = {.from = first->sweep, .to = second->sweep};
            dependence.within_step =
                !expr_is(expr_and(search->rewriter->pool, first->condition, second->condition), 0) &&
                first->plane == second->plane && !differ_off_the_grid(search, first->access, second->access);
            for (int k = 0; k < search->tiles->axis_count; k++)
                dependence.distance[k] = first->beside[k] - second->beside[k];
            VEC_PUSH(search->rewriter->arena, search->dependences, dependence);
        }
}

static int64_t sloped_distance(const SkewAxis *axes, int axis, const GridDependence *dependence) {
    int64_t distance = dependence->distance[axis];
    for (int k = 0; k < axis; k++)
        distance += axes[axis].slope[k] * dependence->distance[k];
    return distance;
}

/* A sweep in place may depend on a later element of an earlier row. The outermost axis on which a dependence moves
 * forwards makes up for that. */
static void find_slopes(SkewSearch *search, int axis) {
    SkewAxis *axes = search->tiles->axes;
    for (int leading = axis - 1; leading >= 0; leading--)
        VEC_EACH (dependence, search->dependences) {
            int first = 0;
            while (first < leading && !dependence->distance[first])
                first++;
            int64_t lack = -sloped_distance(axes, axis, dependence), forwards = dependence->distance[leading];
            if (dependence->from == dependence->to && dependence->within_step && first == leading && forwards > 0 &&
                lack > 0)
                axes[axis].slope[leading] += (lack + forwards - 1) / forwards;
        }
}

/* The least shifts are the longest paths in the graph of sweeps (Bellman and Ford). False if a cycle gains, so that
 * the skew is too small. */
static bool find_shifts(SkewSearch *search, int axis) {
    TimeTiles *tiles = search->tiles;
    VEC_EACH (sweep, tiles->sweeps)
        sweep->shift[axis] = 0;
    for (size_t round = 0; round <= tiles->sweeps.count; round++) {
        bool changed = false;
        VEC_EACH (dependence, search->dependences) {
            bool is_at_once = dependence->within_step && dependence->from < dependence->to;
            int64_t least = tiles->sweeps.items[dependence->from].shift[axis] -
                            sloped_distance(tiles->axes, axis, dependence) -
                            (is_at_once ? 0 : tiles->axes[axis].per_step);
            int64_t *shift = &tiles->sweeps.items[dependence->to].shift[axis];
            changed |= *shift < least;
            *shift = int_max(*shift, least);
        }
        if (!changed)
            return true;
    }
    return false;
}

/* NULL if there is none. */
static const char *obstacle_in(Rewriter *rewriter, const Node *time, const NodeList *tops) {
    NodeList others = {0};
    VEC_EACH (node, time->loop.body)
        if ((*node)->kind != NODE_LOOP)
            VEC_PUSH(rewriter->arena, others, *node);
    const Node *carried = time->loop.scalars.count ? time->loop.scalars.items[0] : NULL;
    VEC_EACH (top, *tops)
        carried = carried || !(*top)->loop.scalars.count ? carried : (*top)->loop.scalars.items[0];
    if (carried)
        return arena_printf(rewriter->arena, "`%s` is carried across the whole grid",
                            carried->scalar.name ? carried->scalar.name : "a value");
    if (!tops->count || tops->count > MOST_SWEEPS)
        return arena_printf(rewriter->arena, "it takes a loop with 1 to %d loops directly in it", MOST_SWEEPS);
    if (!skew_can_repeat(rewriter->arena, time, others))
        return "the grid is touched outside the loops that stand directly in this one";
    return NULL;
}

TimeTiles *skew_find(Rewriter *rewriter, const Node *time) {
    TimeTiles *tiles = ARENA_NEW(rewriter->arena, TimeTiles);
    SkewSearch search = {.rewriter = rewriter, .time = time, .tiles = tiles};
    NodeList tops = list_loops(rewriter->arena, time->loop.body);
    const char *obstacle = obstacle_in(rewriter, time, &tops);
    if (!obstacle) {
        find_axes(&search, &tops);
        VEC_EACH (top, tops)
            VEC_PUSH(rewriter->arena, tiles->sweeps, place_sweep(&search, *top));
        obstacle = tiles->axis_count ? NULL : "the loops inside do not sweep over one grid";
    }
    if (obstacle) {
        rewriter_fail(rewriter, time->loc, "%s", obstacle);
        return NULL;
    }
    for (size_t k = 0; k < tops.count; k++)
        collect_accesses(&search, k, &tops.items[k]->loop.body, expr_constant(rewriter->pool, 1), NULL);
    if (!rewriter_spend(rewriter, BUDGET_PASS_STEPS * (int64_t)search.accesses.count))
        return NULL;
    collect_dependences(&search);
    for (int k = 0; k < tiles->axis_count; k++) {
        find_slopes(&search, k);
        while (!find_shifts(&search, k) && tiles->axes[k].per_step < MOST_SKEW)
            tiles->axes[k].per_step++;
    }
    return tiles;
}

const Expr *skew_offset(ExprPool *pool, const TimeTiles *tiles, const GridSweep *sweep, int axis, const Expr *steps) {
    const Expr *offset = expr_offset(pool, expr_scale(pool, steps, tiles->axes[axis].per_step), sweep->shift[axis]);
    for (int k = 0; k < axis; k++)
        offset = expr_add(pool, offset, expr_scale(pool, sweep->position[k], tiles->axes[axis].slope[k]));
    return offset;
}

const ReshapedLoop *time_tiles_loop(const TimeTiles *tiles, int axis) {
    const GridSweep *deepest = NULL;
    VEC_EACH (sweep, tiles->sweeps)
        if (sweep->loops[axis] && (!deepest || (sweep->loops[0] && !deepest->loops[0])))
            deepest = sweep;
    return deepest ? deepest->loops[axis] : &tiles->sweeps.items[0].top;
}

static void describe(Rewriter *rewriter, const Node *time, const TimeTiles *tiles) {
    StringList parts = {0};
    for (int k = 0; k < tiles->axis_count; k++) {
        const char *name = time_tiles_loop(tiles, k)->variable;
        Text text = {.arena = rewriter->arena};
        text_printf(&text, "`%s` by %" PRId64 " for each step", name ? name : "?", tiles->axes[k].per_step);
        for (int outer = 0; outer < k; outer++) {
            name = time_tiles_loop(tiles, outer)->variable;
            if (tiles->axes[k].slope[outer])
                text_printf(&text, " and %" PRId64 " for each `%s`", tiles->axes[k].slope[outer], name ? name : "?");
        }
        VEC_PUSH(rewriter->arena, parts, text_string(&text));
    }
    rewriter_remark(rewriter, time->loc, "skews %s", strings_join(rewriter->arena, &parts, ", "));
}

/* A skew leaves the order of the iterations as it is, so it is carried out only by the tiling that follows. */
bool step_skew(Rewriter *rewriter) {
    LoopChainList chains = {0};
    if (!lookup_chains(rewriter, &chains))
        return false;
    VEC_EACH (chain, chains) {
        const TimeTiles *tiles = skew_find(rewriter, chain->innermost);
        if (!tiles)
            return false;
        describe(rewriter, chain->innermost, tiles);
        for (int k = 0; k < tiles->axis_count; k++)
            rewriter->result->skew = int_max(rewriter->result->skew, tiles->axes[k].per_step);
        VEC_PUSH(rewriter->arena, rewriter->skewed, (Node *)chain->innermost);
    }
    return true;
}
