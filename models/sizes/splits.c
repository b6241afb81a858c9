#include "models/sizes/splits.h"

#include "models/base/integer.h"

typedef struct {
    Bindings *bindings;
    bool *splits;
    int64_t reach; /* the furthest that an argument goes */
} SplitSizes;

static void mark_split(const Expr *size, void *context) {
    SplitSizes *split = context;
    Role role = split->bindings->roles[size->value].role;
    split->splits[size->value] |= split->bindings->sizes[size->value].from == FROM_ASSUMED && role != ROLE_START &&
                                  role != ROLE_STEP && role < ROLE_INNER_TRIPS;
}

static bool value_in_second_call(const Expr *leaf, int64_t *value, void *context) {
    const Bindings *bindings = context;
    *value = leaf->kind == EXPR_SIZE ? bindings->sizes[leaf->value].value : 1;
    return true;
}

static void measure_call(Node *node, void *context) {
    SplitSizes *split = context;
    for (size_t k = 0; node->recursive_call && k < node->recursive_call->callee->parameter_count; k++) {
        const Expr *argument = node->recursive_call->arguments[k];
        int64_t value = 0;
        if (argument)
            expr_each(argument, EXPR_SIZE, mark_split, split);
        if (argument && expr_evaluate(argument, value_in_second_call, split->bindings, &value))
            split->reach = int_max(split->reach, value);
    }
}

/* A call that starts halfway through an array has an offset of half its bytes. */
void splits_assume(const Nest *nest, Bindings *bindings, double wanted_bytes) {
    enum { LEAST_SIZE = 64, MOST_SIZE = 1 << 24 };
    if (!nest->recursions.count || !bindings->roles)
        return;
    Arena arena = {0};
    SplitSizes split = {bindings, ARENA_ARRAY(&arena, bool, nest->sizes.count), 0};
    nodes_walk(&nest->body, measure_call, &split);
    split.reach = 0;
    for (int64_t value = LEAST_SIZE; value <= MOST_SIZE && 4.0 * (double)split.reach < wanted_bytes; value *= 2) {
        for (size_t s = 0; s < nest->sizes.count; s++)
            bindings->sizes[s].value = split.splits[s] ? value : bindings->sizes[s].value;
        nodes_walk(&nest->body, measure_call, &split);
    }
    arena_release(&arena);
}
