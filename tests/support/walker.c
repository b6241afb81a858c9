#include "tests/support/walker.h"

#include "models/base/map.h"
#include "models/base/random.h"
#include "models/reuse/simulator.h"

typedef struct {
    const Bindings *bindings;
    const WalkRequest *request;
    Simulator *simulator;
    Walked *walked;
    uint64_t steps;
    int depth;
    const Expr *iterators[NEST_MAX_DEPTH];
    int64_t values[NEST_MAX_DEPTH];
} Walker;

static bool leaf_value(const Expr *leaf, int64_t *value, void *context) {
    Walker *walker = context;
    if (leaf->kind == EXPR_SIZE) {
        *value = walker->bindings->sizes[leaf->value].value;
        return true;
    }
    if (leaf->kind == EXPR_ITERATOR) {
        int k = walker->depth - 1;
        while (k >= 0 && walker->iterators[k] != leaf)
            k--;
        *value = k >= 0 ? walker->values[k] : 0;
        return k >= 0;
    }
    Random random = {hash_mix(leaf->kind, (uint64_t)leaf->value)};
    for (size_t a = 0; a < leaf->count; a++) {
        if (!expr_evaluate(leaf->args[a], leaf_value, walker, value))
            return false;
        random.state = hash_mix(random.state, (uint64_t)*value);
    }
    if (leaf->kind == EXPR_BRANCH)
        *value = (double)(random_next(&random) >> 11) * 0x1p-53 < walker->bindings->branches[leaf->value].taken;
    else if (walker->request->data_range > 0)
        *value = random_between(&random, 0, walker->request->data_range - 1);
    return leaf->kind == EXPR_BRANCH || walker->request->data_range > 0;
}

static bool evaluate(Walker *walker, const Node *node, const Expr *e, int64_t *value, Error *err) {
    return expr_evaluate(e, leaf_value, walker, value) ||
           error_set(err, node->loc, "a bound, condition or address has no value at these sizes");
}

static bool walk_body(Walker *walker, const NodeList *body, Error *err);

static bool walk_loop(Walker *walker, const Node *node, Error *err) {
    int64_t lower, upper;
    if (!evaluate(walker, node, node->loop.lower, &lower, err) ||
        !evaluate(walker, node, node->loop.upper, &upper, err))
        return false;
    if (walker->depth == NEST_MAX_DEPTH)
        return error_set(err, node->loc, "the nest is more than %d loops deep", NEST_MAX_DEPTH);
    int level = walker->depth++;
    walker->iterators[level] = node->loop.iterator;
    for (int64_t value = lower; value < upper; value++) {
        walker->values[level] = value;
        walker->walked->iterations[node->id]++;
        if (!walk_body(walker, &node->loop.body, err))
            return false;
    }
    walker->depth--;
    return true;
}

static bool walk_node(Walker *walker, const Node *node, Error *err) {
    int64_t value;
    walker->walked->runs[node->id]++;
    if (node->kind == NODE_LOOP)
        return walk_loop(walker, node, err);
    if (node->kind == NODE_GUARD)
        return evaluate(walker, node, node->guard.condition, &value, err) &&
               (!value || walk_body(walker, &node->guard.body, err));
    if (node->kind != NODE_ACCESS)
        return true;
    const Access *access = &node->access;
    if (!evaluate(walker, node, access->offset, &value, err))
        return false;
    simulator_access(walker->simulator, &(SimulatedAccess){node->id, access->array->index, value, access->bytes,
                                                           access->write, access->non_temporal});
    return true;
}

static bool walk_body(Walker *walker, const NodeList *body, Error *err) {
    walker->steps += 1 + body->count;
    if (walker->steps > walker->request->most_steps)
        return error_set(err, NO_LOC, "the nest takes too many steps to walk");
    VEC_EACH (node, *body)
        if (!walk_node(walker, *node, err))
            return false;
    return true;
}

bool walk_nest(Arena *arena, const Nest *nest, const Bindings *bindings, const WalkRequest *request, Walked *walked,
               Error *err) {
    Simulator *simulator = simulator_new(arena, request->reuse.caches, request->reuse.cache_count, nest->node_count);
    for (int pass = 0; pass <= request->reuse.warm; pass++) {
        simulator_restart(simulator);
        walked->runs = ARENA_ARRAY(arena, uint64_t, nest->node_count);
        walked->iterations = ARENA_ARRAY(arena, uint64_t, nest->node_count);
        if (!walk_body(&(Walker){bindings, request, simulator, .walked = walked}, &nest->body, err))
            return false;
    }
    walked->exchanges = simulator_exchanges(simulator);
    return true;
}
