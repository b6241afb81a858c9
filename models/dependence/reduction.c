#include "models/dependence/reduction.h"

#include "models/nest/tree.h"

#include <assert.h>

typedef struct {
    Map partial; /* the nodes that hold a partial result */
    Map guarded; /* the nodes under a condition, between the load and the store */
    ReductionKind kind;
} Trace;

static bool is_partial(const Trace *trace, const Node *node) { return node && map_get(&trace->partial, node); }

static ReductionKind kind_of(const Operation *operation, int operand) {
    switch (operation->op_class) {
    case OP_ADD:
        return operation->subtracts && operand == 1 ? REDUCTION_NONE : REDUCTION_SUM;
    case OP_FMA:
        return operand == 2 ? REDUCTION_SUM : REDUCTION_NONE;
    case OP_MUL:
        return REDUCTION_PRODUCT;
    case OP_MIN:
        return REDUCTION_MIN;
    case OP_MAX:
        return REDUCTION_MAX;
    default:
        return REDUCTION_NONE;
    }
}

/* Whether `node`, which uses a partial result, passes one on. A move does so where it joins a conditional update with
 * the value that was there before; on integers it could also be a shift or a mask. */
static bool continues(Trace *trace, const Node *node) {
    int uses = 0, operand = 0;
    bool joins = false;
    for (int k = 0; k < NODE_MAX_OPERANDS; k++)
        if (is_partial(trace, node->operands[k])) {
            uses++;
            operand = k;
            joins |= map_get(&trace->guarded, node->operands[k]) != NULL;
        }
    if (node->kind == NODE_SCALAR)
        return is_partial(trace, node->operands[0]);
    if (node->kind != NODE_OPERATION)
        return false;
    bool is_float = !precision_is_integer(node->operation.precision);
    if (node_is_move(node))
        return uses >= 2 && (joins || is_float);
    if (node->operation.op_class == OP_CONVERT)
        return is_float;
    ReductionKind kind = uses == 1 ? kind_of(&node->operation, operand) : REDUCTION_NONE;
    if (kind == REDUCTION_NONE || (trace->kind != REDUCTION_NONE && trace->kind != kind))
        return false;
    trace->kind = kind;
    return true;
}

static bool uses_partial(const Trace *trace, const Node *node) {
    for (int k = 0; node && k < NODE_MAX_OPERANDS; k++)
        if (is_partial(trace, node->operands[k]))
            return true;
    return false;
}

static ReductionKind trace_update(Arena *arena, const NodeList *everything, const NodeList *between, const Node *load,
                                  const Node *store) {
    Trace trace = {0};
    map_put(arena, &trace.partial, load, load);
    NodeList nodes = tree_flatten(arena, between);
    VEC_EACH (node, nodes) {
        assert(*node);
        if (node_is_store(*node) && (*node)->access.array == store->access.array)
            return REDUCTION_NONE;
        if ((*node)->kind == NODE_GUARD) {
            NodeList inside = tree_flatten(arena, &(*node)->guard.body);
            VEC_EACH (member, inside)
                map_put(arena, &trace.guarded, *member, *member);
        }
        if (!uses_partial(&trace, *node))
            continue;
        /* Rounding to an integer after each term makes the order matter. */
        if (!continues(&trace, *node) ||
            (precision_is_integer(store->access.element) && (*node)->kind == NODE_OPERATION &&
             !precision_is_integer((*node)->operation.precision)))
            return REDUCTION_NONE;
        map_put(arena, &trace.partial, *node, *node);
    }
    VEC_EACH (node, *everything) {
        bool partial = is_partial(&trace, *node);
        if (partial && (*node)->kind == NODE_SCALAR && !is_partial(&trace, (*node)->operands[1]))
            return REDUCTION_NONE;
        if (!partial && *node != store && uses_partial(&trace, *node))
            return REDUCTION_NONE;
    }
    return is_partial(&trace, store->operands[0]) ? trace.kind : REDUCTION_NONE;
}

Reduction reduction_at(Arena *arena, const NodeList *everything, const NodeList *siblings, const Node *store) {
    const Access *written = &store->access;
    size_t end = list_index(siblings, store);
    for (size_t at = end; at-- > 0;) {
        const Node *load = siblings->items[at];
        if (!node_is_load(load) || load->access.array != written->array || load->access.offset != written->offset ||
            load->access.bytes != written->bytes)
            continue;
        NodeList between = list_slice(siblings, at + 1, end);
        ReductionKind kind = trace_update(arena, everything, &between, load, store);
        if (kind != REDUCTION_NONE)
            return (Reduction){kind, load};
    }
    return (Reduction){0};
}
