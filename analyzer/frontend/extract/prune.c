/* prune.c: removes what the extractor emitted before it could know that it would not count. */
#include "analyzer/frontend/extract/extractor.h"

#include "models/nest/tree.h"

/* What a node's result is used for. Integer arithmetic that only ever makes an address or a bound is no work. */
typedef enum { USE_NONE, USE_CONTROL, USE_DATA } Use;

typedef struct {
    const Node *node;
    Use use;
} Liveness;

typedef struct {
    Extractor *ex;
    /* By node id: */
    Use *uses;
    bool *is_data; /* it comes from a load or from floating point, and not only from counters and arguments */
    bool found_data;
    VEC(Liveness) pending;
} Pruner;

bool is_register_access(const Extractor *ex, const Node *node) {
    if (node->kind != NODE_ACCESS || node->access.array->kind != ARRAY_LOCAL || node->access.is_volatile)
        return false;
    return !ex->objects.items[node->access.array->index]->in_memory;
}

/* A load from a register stands for what was stored there. */
static const Node *past_registers(const Extractor *ex, const Node *node) {
    while (node && node != &ex->probe_node && is_register_access(ex, node))
        node = node->operands[0];
    return node == &ex->probe_node ? NULL : node;
}

static void demand(Pruner *p, const Node *node, Use use) {
    node = past_registers(p->ex, node);
    if (node && p->uses[node->id] < use) {
        p->uses[node->id] = use;
        VEC_PUSH(&p->ex->scratch, p->pending, (Liveness){node, use});
    }
}

static bool always_counts(const Operation *operation) {
    if (operation->op_class == OP_MOVE)
        return operation->move == MOVE_ATOMIC || operation->move == MOVE_CRITICAL || operation->move == MOVE_BARRIER ||
               operation->move == MOVE_SHUFFLE;
    return !precision_is_integer(operation->precision) || operation->op_class == OP_COMPARE || operation->lanes > 1;
}

static void find_data(Node *node, void *context) {
    Pruner *p = context;
    if (node->kind == NODE_LOOP)
        nodes_walk(&node->loop.scalars, find_data, p);
    bool is_data = node->kind == NODE_ACCESS && !is_register_access(p->ex, node);
    const Node *stored = is_data ? map_get(&p->ex->read_back, node) : NULL;
    if (stored) { /* a size is no more data for having been in memory */
        stored = past_registers(p->ex, stored);
        is_data = stored && p->is_data[stored->id];
    }
    if (node->kind == NODE_OPERATION)
        is_data = !precision_is_integer(node->operation.precision) || node->operation.lanes > 1;
    bool is_choice = node_is_move(node) && node->operation.move == MOVE_CHOOSES;
    for (size_t k = 0; k < (is_choice ? 2 : NODE_MAX_OPERANDS); k++) {
        const Node *operand = past_registers(p->ex, node->operands[k]);
        is_data |= operand && p->is_data[operand->id];
    }
    p->found_data |= is_data && !p->is_data[node->id];
    p->is_data[node->id] |= is_data;
}

static void find_roots(Node *node, void *context) {
    Pruner *p = context;
    if (is_register_access(p->ex, node) && !node->access.write)
        VEC_PUSH(&p->ex->scratch, p->ex->variables, node);
    if (node->kind == NODE_ACCESS && !is_register_access(p->ex, node)) {
        if (!node->access.write)
            node->operands[0] = NULL;
        demand(p, node, USE_DATA);
    } else if (node->kind == NODE_OPERATION && always_counts(&node->operation)) {
        demand(p, node, USE_DATA);
    } else if (node->kind == NODE_GUARD) {
        demand(p, node->operands[0], USE_CONTROL);
    }
}

static void spread(Pruner *p) {
    while (p->pending.count) {
        Liveness next = p->pending.items[--p->pending.count];
        for (size_t k = 0; k < NODE_MAX_OPERANDS; k++)
            demand(p, next.node->operands[k], next.node->kind == NODE_ACCESS && k == 1 ? USE_CONTROL : next.use);
    }
}

static void sweep(Pruner *p, NodeList *nodes);

static bool survives(Pruner *p, Node *node) {
    for (size_t k = 0; k < NODE_MAX_OPERANDS; k++)
        node->operands[k] = past_registers(p->ex, node->operands[k]);
    switch (node->kind) {
    case NODE_LOOP:
        sweep(p, &node->loop.body);
        sweep(p, &node->loop.scalars);
        return node->loop.origin == LOOP_SOURCE || node->loop.origin == LOOP_LAUNCH || node->loop.body.count ||
               node->loop.scalars.count;
    case NODE_GUARD:
        sweep(p, &node->guard.body);
        return node->guard.body.count;
    case NODE_OPERATION:
        if (!node_is_move(node) && (p->uses[node->id] == USE_CONTROL || !p->is_data[node->id])) {
            node->operation.move = node->operation.op_class == OP_ADD ? MOVE_ADDS : MOVE_MIXES;
            node->operation.op_class = OP_MOVE;
        }
        return p->uses[node->id];
    case NODE_NOTE:
        return true;
    default:
        return p->uses[node->id];
    }
}

/* Guards that always hold are opened, and neighbours with one condition are joined. */
static void sweep(Pruner *p, NodeList *nodes) {
    NodeList kept = {0};
    VEC_EACH (entry, *nodes) {
        Node *node = *entry, *previous = kept.count ? VEC_LAST(kept) : NULL;
        if (!survives(p, node))
            continue;
        NodeList *into = node->kind == NODE_GUARD && node->guard.condition == p->ex->one ? &kept : NULL;
        if (node->kind == NODE_GUARD && previous && previous->kind == NODE_GUARD &&
            previous->guard.condition == node->guard.condition)
            into = &previous->guard.body;
        if (!into) {
            VEC_PUSH(p->ex->arena, kept, node);
            continue;
        }
        VEC_EACH (inner, node->guard.body)
            VEC_PUSH(p->ex->arena, *into, *inner);
    }
    *nodes = kept;
}

void prune_nest(Extractor *ex, const Node *result) {
    Pruner p = {.ex = ex, .uses = ARENA_ARRAY(&ex->scratch, Use, ex->nest->node_count)};
    p.is_data = ARENA_ARRAY(&ex->scratch, bool, ex->nest->node_count);
    do {
        p.found_data = false;
        nodes_walk(&ex->nest->body, find_data, &p);
    } while (p.found_data);
    nodes_walk(&ex->nest->body, find_roots, &p);
    VEC_EACH (variable, ex->variables) /* it may be printed, or bound another loop */
        demand(&p, *variable, USE_CONTROL);
    VEC_EACH (returned, ex->results)
        demand(&p, *returned, USE_DATA);
    demand(&p, result, USE_DATA);
    spread(&p);
    sweep(&p, &ex->nest->body);
}
