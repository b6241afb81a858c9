#include "models/search/repetition.h"

#include "models/base/map.h"
#include "models/nest/tree.h"

static bool is_addend(const Node *user, int operand) {
    return user->kind == NODE_OPERATION &&
           (user->operation.op_class == OP_ADD || (user->operation.op_class == OP_FMA && operand == 2));
}

/* `stores` has a store for each array that is written. */
static bool only_accumulates(const NodeList *nodes, const Map *stores) {
    const Array *sums = NULL;
    VEC_EACH (item, *nodes) {
        const Node *node = *item, *store = node->kind == NODE_ACCESS ? map_get(stores, node->access.array) : NULL;
        if (store && node_is_load(node)) {
            if ((sums && sums != node->access.array) || node->access.offset != store->access.offset)
                return false;
            sums = node->access.array;
        }
        for (int k = 0; k < NODE_MAX_OPERANDS; k++) {
            const Node *value = node->operands[k];
            if (value && node_is_load(value) && map_get(stores, value->access.array) && !is_addend(node, k))
                return false;
        }
    }
    return true;
}

bool loop_only_repeats(Arena *arena, const Node *loop) {
    if (loop->loop.origin != LOOP_SOURCE || loop->loop.parallel || loop->loop.scalars.count ||
        nodes_mention(&loop->loop.body, loop->loop.iterator, MENTION_ADDRESS | MENTION_BOUND | MENTION_GUARD))
        return false;
    bool holds_loop = false;
    Map stores = {0};
    NodeList nodes = tree_flatten(arena, &loop->loop.body);
    VEC_EACH (node, nodes) {
        holds_loop |= (*node)->kind == NODE_LOOP;
        if (node_is_store(*node))
            map_put(arena, &stores, (*node)->access.array, *node);
    }
    return holds_loop && only_accumulates(&nodes, &stores);
}
