#include "analyzer/frontend/extract/team.h"

#include "models/nest/copy.h"
#include "models/nest/tree.h"

static Node *new_node(Extractor *ex, const TeamRegion *region, NodeKind kind) {
    Node *node = nest_new_node(ex->arena, ex->nest, kind, region->loc);
    node->call = ex->frame->call;
    node->statement = ex->statement++;
    return node;
}

Node *team_loop(Extractor *ex, const TeamRegion *region) {
    Node *node = new_node(ex, region, NODE_LOOP);
    node->loop = (Loop){.iterator = region->thread,
                        .lower = ex->zero,
                        .upper = region->size,
                        .label = "threads",
                        .threads = region->size,
                        .sharing.wait = WAIT_NONE,
                        .end = region->loc,
                        .origin = LOOP_ADDED,
                        .parallel = true};
    return node;
}

static bool holds_once(const TeamRegion *region, const Node *node) {
    if (map_get(&region->once, node))
        return true;
    if (node_body(node))
        VEC_EACH (inner, *node_body(node))
            if (holds_once(region, *inner))
                return true;
    return false;
}

typedef struct {
    const Expr *thread;
    bool in_address, in_control;
} ThreadUses;

static void find_uses(Node *node, void *context) {
    ThreadUses *uses = context;
    if (node->kind == NODE_ACCESS)
        uses->in_address |= expr_mentions(node->access.offset, uses->thread);
    else if (node->kind == NODE_GUARD)
        uses->in_control |= expr_mentions(node->guard.condition, uses->thread);
    else if (node->kind == NODE_LOOP)
        uses->in_control |=
            expr_mentions(node->loop.lower, uses->thread) || expr_mentions(node->loop.upper, uses->thread);
}

/* Which iterations a thread runs hardly shows, but whether it runs any does. */
static void watch_idle_threads(Extractor *ex, const TeamRegion *region, const Loop *loop, const Expr *trips) {
    ExprPool *pool = ex->pool;
    const Expr *chunks = loop->sharing.chunk ? expr_ceil_div(pool, trips, loop->sharing.chunk) : trips;
    const Expr *each = expr_max(pool, expr_ceil_div(pool, trips, region->size), ex->one);
    const Expr *agree = expr_equal(pool, expr_ceil_div(pool, trips, each), expr_min(pool, chunks, region->size));
    emit_assumption(ex, ASSUMPTION_MODELLED, expr_not(pool, agree),
                    "there are so few iterations that the schedule decides how many threads get any");
}

/* Each thread runs ceil(trips / threads) neighbouring iterations, as under `schedule(static)`. */
static Node *in_chunks(Extractor *ex, const TeamRegion *region, Node *node, bool is_exact) {
    ExprPool *pool = ex->pool;
    Loop *loop = &node->loop;
    const Expr *trips = expr_max(pool, expr_sub(pool, loop->upper, loop->lower), ex->zero);
    const Expr *chunk = expr_ceil_div(pool, trips, region->size);
    if (is_exact && is_fixed(trips))
        watch_idle_threads(ex, region, loop, trips);
    loop->lower = expr_add(pool, loop->lower, expr_mul(pool, chunk, region->thread));
    loop->upper = expr_min(pool, loop->upper, expr_add(pool, loop->lower, chunk));
    NodeList all = tree_flatten_node(&ex->scratch, node);
    VEC_EACH (inner, all)
        if ((*inner)->kind == NODE_LOOP && (*inner)->loop.parallel && (*inner)->loop.threads == region->size) {
            is_exact = is_exact && *inner == node;
            (*inner)->loop.parallel = false;
        }
    if (!is_exact) {
        Node *note = new_node(ex, region, NODE_NOTE);
        note->note = note_new(NOTE_PRAGMA_ASSUMED, node->loc,
                              "it matters here which thread runs an iteration; each is assumed to get an equal run of "
                              "the outermost loop",
                              NULL);
        list_insert(ex->arena, &loop->body, 0, note);
    }
    Node *threads = team_loop(ex, region);
    threads->loop.sharing.wait = loop->sharing.wait;
    /* Any other schedule mixes the iterations, and so evens out the threads' work. */
    threads->loop.sharing.schedule = loop->sharing.schedule == SHARED_IN_BLOCKS ? SHARED_IN_BLOCKS : SHARED_IN_TURN;
    VEC_PUSH(ex->arena, threads->loop.body, node);
    return threads;
}

static Node *run_once(Extractor *ex, const TeamRegion *region, Node *node) {
    NodeList alone = {&node, 1, 1};
    ThreadUses uses = {.thread = region->thread};
    nodes_walk(&alone, find_uses, &uses);
    if (node->kind == NODE_LOOP && node->loop.parallel && (uses.in_address || uses.in_control))
        return in_chunks(ex, region, node, !uses.in_control);
    nest_substitute(ex->arena, ex->nest, &alone, region->thread, ex->zero);
    return node;
}

static NodeList replicate(Extractor *ex, const TeamRegion *region, const NodeList *nodes, const Expr *reach);

/* All threads must meet a worksharing construct alike, so the first one's way to it is that of all. */
static void descend(Extractor *ex, const TeamRegion *region, Node *node) {
    const Expr **parts[] = {&node->guard.condition, NULL, NULL, NULL};
    if (node->kind == NODE_LOOP) {
        parts[0] = &node->loop.lower;
        parts[1] = &node->loop.upper;
        parts[2] = &node->loop.variable_value;
    }
    for (size_t k = 0; parts[k] && *parts[k]; k++)
        *parts[k] = expr_substitute(ex->pool, *parts[k], region->thread, ex->zero);
    *tree_body(node) = replicate(ex, region, tree_body(node), ex->one);
}

/* `reach` goes around each loop over threads, where the loop around the region looks for its own exit test. */
static NodeList replicate(Extractor *ex, const TeamRegion *region, const NodeList *nodes, const Expr *reach) {
    NodeList result = {0};
    Node *threads = NULL;
    VEC_EACH (item, *nodes) {
        Node *node = *item;
        if (holds_once(region, node) || (node->kind == NODE_NOTE && !threads)) {
            threads = NULL;
            if (map_get(&region->once, node))
                node = run_once(ex, region, node);
            else if (node_body(node))
                descend(ex, region, node);
            VEC_PUSH(ex->arena, result, node);
            continue;
        }
        if (!threads) {
            threads = team_loop(ex, region);
            Node *guard = new_node(ex, region, NODE_GUARD);
            guard->guard.condition = reach;
            VEC_PUSH(ex->arena, guard->guard.body, threads);
            VEC_PUSH(ex->arena, result, guard);
        }
        if (node->kind == NODE_GUARD)
            node->guard.condition = expr_assuming(ex->pool, node->guard.condition, reach);
        VEC_PUSH(ex->arena, threads->loop.body, node);
    }
    return result;
}

NodeList team_replicate(Extractor *ex, const TeamRegion *region, const NodeList *nodes) {
    if (ex->depth + tree_loop_height(nodes) >= NEST_MAX_DEPTH) {
        give_up(ex, "loops nested 24 deep");
        return (NodeList){0};
    }
    return replicate(ex, region, nodes, region->reach);
}
