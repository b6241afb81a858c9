#include "models/nest/offload.h"

#include "models/base/terms.h"
#include "models/nest/copy.h"
#include "models/nest/host.h"
#include "models/nest/launch.h"
#include "models/nest/tree.h"

enum { BLOCK_THREADS = 128 };

typedef struct {
    Arena *arena;
    Nest *nest;
    ExprPool *pool;
    const Expr *zero, *one, *threads;
} Offloader;

static void drop_notes(NodeList *nodes, bool (*is_dropped)(NoteCode code)) {
    size_t count = 0;
    VEC_EACH (item, *nodes) {
        Node *node = *item;
        if (node_body(node))
            drop_notes(tree_body(node), is_dropped);
        if (node->kind == NODE_NOTE ? !is_dropped(node->note.code) : node->kind != NODE_GUARD || node->guard.body.count)
            nodes->items[count++] = node;
    }
    nodes->count = count;
}

static bool is_for_device(NoteCode code) {
    return code == NOTE_COPY_TO_DEVICE || code == NOTE_COPY_TO_HOST || code == NOTE_KERNEL_ASSUMED;
}

static bool is_for_processor(NoteCode code) { return code == NOTE_NOT_OFFLOADED || code == NOTE_PRAGMA_IGNORED; }

static void find_spread(Node *node, void *found) { *(bool *)found |= node->kind == NODE_LOOP && node->loop.is_spread; }

static bool holds_spread(const NodeList *nodes) {
    bool found = false;
    nodes_walk(nodes, find_spread, &found);
    return found;
}

/* Where the compiler chooses, a loop is spread if each of its iterations writes to places of its own. */
static void choose_spread(Node *node, void *context) {
    const Offloader *o = context;
    if (node->kind != NODE_LOOP)
        return;
    node->loop.parallel = false;
    node->loop.threads = NULL;
    if (node->loop.offloading != OFFLOAD_BY_COMPILER || node->loop.is_spread || node->loop.leaves_early)
        return;
    NodeList all = tree_flatten(o->arena, &node->loop.body);
    bool is_apart = true, stores = false;
    VEC_EACH (store, all) {
        if (!node_is_store(*store) || loop_declares(node, (*store)->access.array))
            continue;
        stores = true;
        is_apart &= expr_mentions((*store)->access.offset, node->loop.iterator);
        VEC_EACH (load, all)
            is_apart &= !node_is_load(*load) || (*load)->access.array != (*store)->access.array ||
                        (*load)->access.offset == (*store)->access.offset;
    }
    node->loop.is_spread = is_apart && stores;
}

static Node *new_guard(Offloader *o, const Node *at, const Expr *condition, NodeList body) {
    Node *guard = nest_new_node(o->arena, o->nest, NODE_GUARD, at->loc);
    guard->call = at->call;
    guard->guard = (Guard){condition, body};
    return guard;
}

static const Expr *trips_of(const Offloader *o, const Loop *loop) {
    return expr_sub(o->pool, loop->upper, loop->lower);
}

/* The threads of a block take turns through the outermost spread loops. */
static void share_in_block(Offloader *o, NodeList *nodes, const Expr *thread) {
    NodeList shared = {0};
    Node *alone = NULL;
    VEC_EACH (item, *nodes) {
        Node *node = *item;
        if (node->kind == NODE_LOOP && node->loop.is_spread) {
            Loop *loop = &node->loop;
            const Expr *turn = expr_fresh(o->pool, EXPR_ITERATOR, true),
                       *first = expr_add(o->pool, loop->lower, thread);
            nest_substitute(o->arena, o->nest, &(NodeList){item, 1, 1}, loop->iterator,
                            expr_add(o->pool, first, expr_mul(o->pool, turn, o->threads)));
            loop->upper = expr_ceil_div(o->pool, expr_sub(o->pool, loop->upper, first), o->threads);
            loop->lower = o->zero;
            loop->iterator = turn;
        } else if (node_body(node) && holds_spread(node_body(node))) {
            share_in_block(o, tree_body(node), thread);
        } else {
            if (!alone)
                VEC_PUSH(o->arena, shared,
                         alone = new_guard(o, node, expr_equal(o->pool, thread, o->zero), (NodeList){0}));
            VEC_PUSH(o->arena, alone->guard.body, node);
            continue;
        }
        alone = NULL;
        VEC_PUSH(o->arena, shared, node);
    }
    *nodes = shared;
}

/* The spread loop that is all there is in the last of `chain`, and whose bounds do not change with them; or NULL. */
static Node *next_axis(const NodeList *chain) {
    Node *found = NULL;
    VEC_EACH (node, VEC_LAST(*chain)->loop.body) {
        if ((*node)->kind == NODE_NOTE)
            continue;
        if (found || (*node)->kind != NODE_LOOP || !(*node)->loop.is_spread)
            return NULL;
        found = *node;
    }
    VEC_EACH (outer, *chain)
        if (found && (expr_mentions(found->loop.lower, (*outer)->loop.iterator) ||
                      expr_mentions(found->loop.upper, (*outer)->loop.iterator)))
            return NULL;
    return found;
}

static void place_own_arrays(Offloader *o, const Node *loop) {
    NodeList all = tree_flatten(o->arena, &loop->loop.body);
    VEC_EACH (node, all)
        if ((*node)->kind == NODE_ACCESS && (*node)->access.array->kind == ARRAY_LOCAL &&
            ((*node)->access.is_private || loop_declares(loop, (*node)->access.array))) {
            Array *array = o->nest->arrays.items[(*node)->access.array->index];
            nest_separate_array(o->nest, array);
            array->space = SPACE_LOCAL;
            (*node)->access.is_private = false;
        }
}

static void add_note(Offloader *o, const Node *loop, NodeList *body) {
    Node *node = nest_new_node(o->arena, o->nest, NODE_NOTE, loop->loc);
    const char *message =
        !loop->loop.is_spread
            ? arena_printf(o->arena, "no %s shares this loop, so it is taken to run on one thread of the device",
                           language_terms(o->nest->language)->pragma)
        : loop->loop.offloading == OFFLOAD_BY_COMPILER
            ? "the compiler is taken to share the loops that write to places of their own, in blocks of 128 threads"
        : loop->loop.scalars.count
            ? "this loop is taken to run in blocks of 128 threads, and combining their results to cost nothing"
            : "this loop is taken to run in blocks of 128 threads";
    node->note = note_new(NOTE_KERNEL_ASSUMED, loop->loc, message, NULL);
    list_insert(o->arena, body, 0, node);
}

static Node *make_launch(Offloader *o, Node *loop) {
    NodeList chain = {0}, body = {0};
    place_own_arrays(o, loop);
    for (Node *next = loop->loop.is_spread ? loop : NULL; next && chain.count < LAUNCH_AXES; next = next_axis(&chain))
        VEC_PUSH(o->arena, chain, next);
    for (size_t k = 0; k < chain.count; k++)
        VEC_EACH (node, chain.items[k]->loop.body)
            if (k + 1 == chain.count || *node != chain.items[k + 1])
                VEC_PUSH(o->arena, body, *node);
    if (!chain.count)
        VEC_PUSH(o->arena, body, loop);
    bool is_by_block = holds_spread(&body);
    const Expr *extents[LAUNCH_SHARED] = {o->one, o->one, o->one, chain.count ? o->threads : o->one, o->one, o->one};
    for (size_t axis = 0; axis < chain.count; axis++) {
        const Expr *trips = trips_of(o, &chain.items[chain.count - 1 - axis]->loop);
        extents[axis] =
            expr_max(o->pool, axis || is_by_block ? trips : expr_ceil_div(o->pool, trips, o->threads), o->one);
    }
    Launch launch = {
        .name = loop->call ? loop->call->function : o->nest->name, .shared_bytes = o->zero, .has_any_grid = true};
    Node *node = launch_new(o->arena, o->nest, arena_copy(o->arena, &launch, sizeof launch), extents, loop->loc);
    node->call = loop->call;
    LaunchLoops loops = launch_loops(node);
    const Expr *thread = loops.block[0]->loop.iterator, *has_work = o->one;
    if (is_by_block)
        share_in_block(o, &body, thread);
    for (size_t axis = 0; axis < chain.count; axis++) {
        const Loop *own = &chain.items[chain.count - 1 - axis]->loop;
        const Expr *index = loops.grid[axis]->loop.iterator;
        if (!axis && !is_by_block)
            index = expr_add(o->pool, expr_mul(o->pool, index, o->threads), thread);
        has_work = expr_and(o->pool, has_work, expr_less(o->pool, index, trips_of(o, own)));
        nest_substitute(o->arena, o->nest, &body, own->iterator, expr_add(o->pool, own->lower, index));
    }
    if (has_work == o->one)
        *loops.body = body;
    else
        VEC_PUSH(o->arena, *loops.body, new_guard(o, loop, has_work, body));
    add_note(o, loop, loops.body);
    return node;
}

/* A loop around spread loops is taken to launch them in turn. */
static void make_launches(Offloader *o, NodeList *nodes, int depth) {
    VEC_EACH (item, *nodes) {
        Node *node = *item;
        bool is_loop = node->kind == NODE_LOOP;
        if (!is_loop || !node->loop.offloading || (!node->loop.is_spread && holds_spread(&node->loop.body))) {
            if (node_body(node))
                make_launches(o, tree_body(node), depth + is_loop);
        } else if (depth + LAUNCH_SHARED + tree_loop_height(&(NodeList){item, 1, 1}) <= NEST_MAX_DEPTH) {
            *item = make_launch(o, node);
        } else {
            *item = nest_new_node(o->arena, o->nest, NODE_NOTE, node->loc);
            (*item)->note = note_new(NOTE_KERNEL_OMITTED, node->loc, "this loop lies too deep, and is left out", NULL);
        }
    }
}

void nest_offload(Arena *arena, Nest *nest) {
    Nest *copy = nest_copy(arena, nest);
    ExprPool *pool = copy->pool;
    Offloader o = {
        arena, copy, pool, expr_constant(pool, 0), expr_constant(pool, 1), expr_constant(pool, BLOCK_THREADS)};
    drop_notes(&nest->body, is_for_device);
    drop_notes(&copy->body, is_for_processor);
    nodes_walk(&copy->body, choose_spread, &o);
    make_launches(&o, &copy->body, 0);
    host_drop_work(arena, copy);
    copy->assumptions = nest->assumptions; /* with the loops as they were */
    nest->offloaded = copy;
}
