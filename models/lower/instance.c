#include "models/lower/instance.h"

#include "models/nest/copy.h"
#include "models/nest/tree.h"

enum { MOST_UNROLLED_TRIPS = 16 };

typedef struct {
    const Instantiator *maker;
    bool is_callee;
    Map symbols; /* from iterators to what stands for them */
    Map copies;  /* from nodes to their latest copies */
} Instance;

const Node *instance_first_call(const Node *node) {
    const Node *call = node->recursive_call ? node : NULL;
    for (size_t k = 0; !call && node_body(node) && k < node_body(node)->count; k++)
        call = instance_first_call(node_body(node)->items[k]);
    return call;
}

static const Expr *replace_leaf(ExprPool *pool, const Expr *leaf, void *context) {
    const Instance *instance = context;
    if (leaf->kind == EXPR_ITERATOR)
        return map_get(&instance->symbols, leaf);
    instance->maker->is_fixed[leaf->value] = true;
    return expr_constant(pool, instance->maker->bindings->sizes[leaf->value].value);
}

static const Expr *filled_in(Instance *instance, const Expr *e, bool at_sizes) {
    unsigned kinds = EXPR_KIND_BIT(EXPR_ITERATOR) | (at_sizes ? EXPR_KIND_BIT(EXPR_SIZE) : 0);
    return e ? expr_rewrite(instance->maker->nest->pool, e, kinds, replace_leaf, instance) : NULL;
}

static Node *shell_of(Instance *instance, const Node *node) {
    Node *copy = nest_copy_shell(instance->maker->arena, instance->maker->nest, node);
    map_put(instance->maker->arena, &instance->copies, node, copy);
    copy->immediates = NULL; /* no rewrite of it is proved */
    for (int k = 0; k < NODE_MAX_OPERANDS; k++)
        copy->operands[k] = node->operands[k] ? map_get(&instance->copies, node->operands[k]) : NULL;
    return copy;
}

static void copy_nodes(Instance *instance, const NodeList *nodes, NodeList *out);

static void copy_guard(Instance *instance, const Node *node, NodeList *out) {
    const Expr *condition =
        filled_in(instance, node->guard.condition, instance->is_callee || instance_first_call(node));
    if (expr_is(condition, 1)) {
        copy_nodes(instance, &node->guard.body, out);
    } else if (!expr_is(condition, 0)) {
        Node *copy = shell_of(instance, node);
        copy->guard.condition = condition;
        copy_nodes(instance, &node->guard.body, &copy->guard.body);
        VEC_PUSH(instance->maker->arena, *out, copy);
    }
}

/* False if it is no short loop of the function that recurses. */
static bool unroll(Instance *instance, const Node *node, NodeList *out) {
    const Node *call = instance_first_call(node);
    if (!call || call->call != node->call)
        return false;
    ExprPool *pool = instance->maker->nest->pool;
    const Expr *lower = filled_in(instance, node->loop.lower, true);
    const Expr *trips = expr_sub(pool, filled_in(instance, node->loop.upper, true), lower);
    if (trips->kind != EXPR_CONSTANT || trips->value > MOST_UNROLLED_TRIPS)
        return false;
    for (int64_t k = 0; k < trips->value; k++) {
        map_put(instance->maker->arena, &instance->symbols, node->loop.iterator, expr_offset(pool, lower, k));
        copy_nodes(instance, &node->loop.body, out);
    }
    return true;
}

/* A callee's loop may come to lie inside another copy of itself, so each gets a new iterator. */
static Node *copy_loop(Instance *instance, const Node *node) {
    Arena *arena = instance->maker->arena;
    Node *copy = shell_of(instance, node);
    Loop *loop = &copy->loop;
    if (instance->is_callee) {
        loop->iterator = expr_fresh(instance->maker->nest->pool, EXPR_ITERATOR, loop->iterator->nonnegative);
        map_put(arena, &instance->symbols, node->loop.iterator, loop->iterator);
        loop->recurs = true;
    }
    loop->lower = filled_in(instance, loop->lower, false);
    loop->upper = filled_in(instance, loop->upper, false);
    loop->variable_value = filled_in(instance, loop->variable_value, false);
    VEC_EACH (scalar, node->loop.scalars) {
        VEC_PUSH(arena, loop->scalars, shell_of(instance, *scalar));
        VEC_LAST(loop->scalars)->scalar.loop = copy;
    }
    copy_nodes(instance, &node->loop.body, &loop->body);
    for (size_t k = 0; k < loop->scalars.count; k++) {
        const Node *next = node->loop.scalars.items[k]->operands[1];
        loop->scalars.items[k]->operands[1] = next ? map_get(&instance->copies, next) : NULL;
    }
    return copy;
}

static Node *copy_leaf(Instance *instance, const Node *node) {
    Arena *arena = instance->maker->arena;
    Node *copy = shell_of(instance, node);
    if (node->kind == NODE_ACCESS) {
        copy->access.array = instance->maker->nest->arrays.items[node->access.array->index];
        copy->access.offset = filled_in(instance, node->access.offset, instance->is_callee);
        copy->access.orderly_offset = filled_in(instance, node->access.orderly_offset, instance->is_callee);
        copy->access.subscripts = NULL;
    } else if (node->recursive_call) {
        const Recursion *callee = node->recursive_call->callee;
        const Expr **arguments = ARENA_ARRAY(arena, const Expr *, callee->parameter_count);
        for (size_t k = 0; k < callee->parameter_count; k++)
            arguments[k] = filled_in(instance, node->recursive_call->arguments[k], true);
        copy->recursive_call = arena_copy(arena, &(RecursiveCall){callee, arguments}, sizeof(RecursiveCall));
    }
    return copy;
}

static void copy_nodes(Instance *instance, const NodeList *nodes, NodeList *out) {
    VEC_EACH (item, *nodes) {
        const Node *node = *item;
        if (node->kind == NODE_GUARD) {
            copy_guard(instance, node, out);
        } else if (node->kind != NODE_LOOP || !unroll(instance, node, out)) {
            Node *copy = node->kind == NODE_LOOP ? copy_loop(instance, node) : copy_leaf(instance, node);
            VEC_PUSH(instance->maker->arena, *out, copy);
        }
    }
}

static Instance instance_new(const Instantiator *maker, const RecursiveCall *call) {
    Instance instance = {.maker = maker, .is_callee = call != NULL};
    for (size_t k = 0; call && k < call->callee->parameter_count; k++)
        if (call->callee->parameters[k])
            map_put(maker->arena, &instance.symbols, call->callee->parameters[k], call->arguments[k]);
    return instance;
}

NodeList instance_of(const Instantiator *maker, const NodeList *nodes, const RecursiveCall *call,
                     const Expr *position) {
    Instance instance = instance_new(maker, call);
    if (call)
        map_put(maker->arena, &instance.symbols, call->callee->calls->loop.iterator, position);
    NodeList copies = {0};
    copy_nodes(&instance, nodes, &copies);
    return copies;
}

void instance_add_assumptions(const Instantiator *maker, const RecursiveCall *call, NodeList loops) {
    Instance instance = instance_new(maker, call);
    VEC_EACH (written, call->callee->assumptions) {
        Assumption assumption = *written;
        assumption.violated = filled_in(&instance, written->violated, true);
        if (expr_is(assumption.violated, 0))
            continue;
        assumption.loops = (NodeList){0};
        list_append(maker->arena, &assumption.loops, loops);
        VEC_EACH (own, written->loops) {
            Node *copy = arena_copy(maker->arena, *own, sizeof **own);
            copy->loop.lower = filled_in(&instance, copy->loop.lower, false);
            copy->loop.upper = filled_in(&instance, copy->loop.upper, false);
            VEC_PUSH(maker->arena, assumption.loops, copy);
        }
        VEC_PUSH(maker->arena, maker->nest->assumptions, assumption);
    }
}
