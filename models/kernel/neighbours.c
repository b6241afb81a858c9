#include "models/kernel/neighbours.h"

#include "models/base/integer.h"
#include "models/base/random.h"
#include "models/nest/tree.h"

#include <math.h>

/* Visits are of a thread to a load; the table has room for twice as many sectors. */
enum { MOST_VISITS = 1 << 16, TABLE_SLOTS = 2 * MOST_VISITS, LEAST_TURNS = 32, MOST_TURNS = 512 };

typedef struct {
    uint64_t key;
    int64_t turn; /* of the last block that read it, from 1 */
} SectorReader;

typedef struct {
    const KernelShape *shape;
    const Bindings *bindings;
    NeighbourRequest request;
    bool *has_load; /* by id: it is followed, or holds one that is */
    SectorReader *table;
    double *sectors, *shared; /* by array */
    int64_t turn, first_counted, visits;
    int depth;
    const Expr *iterators[NEST_MAX_DEPTH];
    int64_t values[NEST_MAX_DEPTH];
} NeighbourWalk;

/* Branches on data are taken, and the host's loops are at 0. */
static bool leaf_value(const Expr *leaf, int64_t *value, void *context) {
    const NeighbourWalk *w = context;
    if (leaf->kind == EXPR_SIZE)
        return bindings_evaluate(w->bindings, leaf, value);
    *value = leaf->kind == EXPR_BRANCH;
    for (int k = 0; k < w->depth; k++)
        *value = w->iterators[k] == leaf ? w->values[k] : *value;
    return leaf->kind != EXPR_DATA;
}

static void load(NeighbourWalk *w, const Access *access) {
    int64_t offset = 0;
    if (++w->visits > MOST_VISITS || !expr_evaluate(access->offset, leaf_value, w, &offset))
        return;
    uint64_t sector = (uint64_t)int_floor_div(offset, w->request.sector_bytes);
    uint64_t key = random_next(&(Random){sector + ((uint64_t)access->array->index << 48)}), slot = key % TABLE_SLOTS;
    while (w->table[slot].turn && w->table[slot].key != key)
        slot = (slot + 1) % TABLE_SLOTS;
    int64_t last = w->table[slot].turn;
    w->table[slot] = (SectorReader){key, w->turn};
    if (last == w->turn || w->turn < w->first_counted)
        return;
    w->sectors[access->array->index]++;
    w->shared[access->array->index] += last && w->turn - last <= w->request.reach;
}

/* `room` is how many iterations of its innermost loops may be followed. */
static void follow(NeighbourWalk *w, const NodeList *body, double room) {
    VEC_EACH (item, *body) {
        const Node *node = *item;
        int64_t holds = 0, lower = 0, upper = 0;
        if (!w->has_load[node->id])
            continue;
        if (node->kind == NODE_ACCESS)
            load(w, &node->access);
        if (node->kind == NODE_GUARD && (!expr_evaluate(node->guard.condition, leaf_value, w, &holds) || holds))
            follow(w, &node->guard.body, room);
        if (node->kind != NODE_LOOP || w->depth == NEST_MAX_DEPTH ||
            !expr_evaluate(node->loop.lower, leaf_value, w, &lower))
            continue;
        double trips = fmax(floor(pow(room, 1.0 / (1 + tree_loop_height(&node->loop.body)))), 1);
        if (expr_evaluate(node->loop.upper, leaf_value, w, &upper))
            trips = fmin(trips, (double)upper - (double)lower);
        w->iterators[w->depth++] = node->loop.iterator;
        for (int64_t k = 0; (double)k < trips; k++) {
            w->values[w->depth - 1] = int_min(lower, INT64_MAX - k) + k;
            follow(w, &node->loop.body, room / trips);
        }
        w->depth--;
    }
}

static void follow_block(NeighbourWalk *w, int64_t block, double room) {
    const KernelShape *shape = w->shape;
    LaunchLoops loops = launch_loops(shape->launch);
    w->depth = 2 * LAUNCH_AXES;
    for (int axis = 0; axis < LAUNCH_AXES; block /= shape->grid[axis++]) {
        w->iterators[axis] = loops.grid[axis]->loop.iterator;
        w->iterators[LAUNCH_AXES + axis] = loops.block[axis]->loop.iterator;
        w->values[axis] = block % shape->grid[axis];
    }
    for (int64_t thread = 0; thread < shape->threads && w->visits < MOST_VISITS; thread++) {
        for (int64_t axis = 0, rest = thread; axis < LAUNCH_AXES; rest /= shape->block[axis++])
            w->values[LAUNCH_AXES + axis] = rest % shape->block[axis];
        follow(w, loops.body, room);
    }
}

/* Returns how many loads are followed in and under `body`. */
static double mark_loads(NeighbourWalk *w, const NodeList *body) {
    double loads = 0;
    VEC_EACH (node, *body) {
        double own = node_body(*node) ? mark_loads(w, node_body(*node)) : w->request.is_followed[(*node)->id];
        w->has_load[(*node)->id] = own > 0;
        loads += own;
    }
    return loads;
}

const double *neighbours_shares(Arena *arena, const Nest *nest, const KernelShape *shape, const Bindings *bindings,
                                NeighbourRequest request) {
    NeighbourWalk w = {shape,
                       bindings,
                       request,
                       ARENA_ARRAY(arena, bool, nest->node_count),
                       .sectors = ARENA_ARRAY(arena, double, nest->arrays.count),
                       .shared = ARENA_ARRAY(arena, double, nest->arrays.count)};
    double visits = (double)shape->threads * mark_loads(&w, launch_loops(shape->launch).body);
    int64_t blocks = (int64_t)fmin(shape->blocks, 0x1p60), own = int_ceil_div(blocks, request.cores);
    if (!(visits > 0) || own < 2)
        return w.shared;
    w.table = ARENA_ARRAY(arena, SectorReader, TABLE_SLOTS);
    int64_t turns = int_min(own, int_min(2 * request.reach + LEAST_TURNS, MOST_TURNS));
    turns = int_min(turns, int_max((int64_t)(MOST_VISITS / visits), 2));
    double room = MOST_VISITS / visits / (double)(turns + 1);
    /* Where there are more, the first ones only fill the cache. */
    w.first_counted = turns < own ? int_min(request.reach, turns / 2) + 1 : 1;
    int64_t first = (own - turns) / 2 * request.cores + (blocks - 1) % request.cores / 2;
    for (w.turn = 1; w.turn <= turns; w.turn++)
        follow_block(&w, first + (w.turn - 1) * request.cores, room);
    for (size_t k = 0; k < nest->arrays.count; k++)
        w.shared[k] /= fmax(w.sectors[k], 1);
    return w.shared;
}
