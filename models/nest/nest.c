#include "models/nest/nest.h"

#include "models/base/text.h"

static const struct {
    const char *name;
    int flops, int_ops;
} classes[OP_CLASS_COUNT] = {
    [OP_ADD] = {"add", 1, 1},       [OP_MUL] = {"mul", 1, 1},         [OP_FMA] = {"fma", 2, 2},
    [OP_DIV] = {"div", 1, 0},       [OP_SPECIAL] = {"special", 1, 0}, [OP_COMPARE] = {"compare", 0, 0},
    [OP_MIN] = {"min", 0, 0},       [OP_MAX] = {"max", 0, 0},         [OP_ABS] = {"abs", 0, 0},
    [OP_NEGATE] = {"negate", 0, 0}, [OP_CONVERT] = {"convert", 0, 0}, [OP_MOVE] = {"move", 0, 0},
};

Nest *nest_new(Arena *arena, const char *name, SourceLoc loc) {
    Nest *nest = ARENA_NEW(arena, Nest);
    *nest =
        (Nest){.name = name, .loc = loc, .is_program = text_equal(name, "main"), .pool = expr_pool_new(arena, NULL)};
    return nest;
}

Node *nest_new_node(Arena *arena, Nest *nest, NodeKind kind, SourceLoc loc) {
    Node *node = ARENA_NEW(arena, Node);
    node->kind = kind;
    node->id = nest->node_count++;
    node->loc = loc;
    return node;
}

bool nest_lists_array(const Nest *nest, const Array *array) {
    return array->index < nest->arrays.count && nest->arrays.items[array->index] == array;
}

void nest_separate_array(Nest *nest, const Array *array) {
    size_t memory = array_memory(array);
    VEC_EACH (other, nest->arrays)
        if (array_memory(*other) == memory)
            (*other)->overlays = 0;
}

Array *nest_add_array(Arena *arena, Nest *nest, const char *name, ArrayKind kind) {
    Array *array = ARENA_NEW(arena, Array);
    *array = (Array){.index = nest->arrays.count, .name = name, .kind = kind};
    VEC_PUSH(arena, nest->arrays, array);
    return array;
}

const Expr *nest_add_size(Arena *arena, Nest *nest, Size size) {
    VEC_PUSH(arena, nest->sizes, size);
    return expr_size(nest->pool, nest->sizes.count - 1);
}

const NodeList *node_body(const Node *node) {
    if (node->kind == NODE_LOOP)
        return &node->loop.body;
    return node->kind == NODE_GUARD ? &node->guard.body : NULL;
}

void nodes_walk(const NodeList *nodes, void (*visit)(Node *node, void *context), void *context) {
    VEC_EACH (node, *nodes) {
        visit(*node, context);
        if (node_body(*node))
            nodes_walk(node_body(*node), visit, context);
    }
}

const char *op_class_name(OpClass op_class) { return classes[op_class].name; }

int64_t operation_flops(const Operation *operation) {
    return precision_is_integer(operation->precision) ? 0 : operation->lanes * classes[operation->op_class].flops;
}

int64_t operation_int_ops(const Operation *operation) {
    return precision_is_integer(operation->precision) ? operation->lanes * classes[operation->op_class].int_ops : 0;
}
