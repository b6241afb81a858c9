#include "models/sizes/refills.h"

#include "models/nest/names.h"
#include "models/nest/tree.h"

static const double rare = 0.001;
enum { DEEPEST_OPERAND = 2 };

typedef struct {
    Arena arena;
    const Nest *nest;
    Bindings *bindings;
    Map tests;  /* by place: the last comparison that was met there */
    Map stores; /* of the guard in question, by array and offset */
    Map seen;   /* the parts of its condition */
} RefillSearch;

static bool reads_stored(const RefillSearch *search, const Node *node, int depth) {
    if (node_is_load(node))
        return !expr_has(node->access.offset, EXPR_ITERATOR) &&
               map_get_pair(&search->stores, node->access.array, node->access.offset);
    for (int k = 0; node && node->kind == NODE_OPERATION && depth <= DEEPEST_OPERAND && k < NODE_MAX_OPERANDS; k++)
        if (reads_stored(search, node->operands[k], depth + 1))
            return true;
    return false;
}

static void note_store(Node *node, void *context) {
    RefillSearch *search = context;
    if (node_is_store(node))
        map_put_pair(&search->arena, &search->stores, node->access.array, node->access.offset, node);
}

static void make_rare(RefillSearch *search, const Expr *condition) {
    if (condition->kind != EXPR_IF || map_get(&search->seen, condition))
        return;
    map_put(&search->arena, &search->seen, condition, condition);
    const Expr *test = condition->args[0], *yes = condition->args[1], *no = condition->args[2];
    bool when_true = expr_is(yes, 1) || expr_is(no, 0), when_false = expr_is(no, 1) || expr_is(yes, 0);
    if (test->kind == EXPR_BRANCH && when_true != when_false &&
        search->bindings->branches[test->value].from == FROM_ASSUMED) {
        const char *place = loc_key(&search->arena, search->nest->branches.items[test->value].loc);
        if (reads_stored(search, map_get_string(&search->tests, place), 0))
            search->bindings->branches[test->value].taken = when_true ? rare : 1 - rare;
    }
    make_rare(search, yes);
    make_rare(search, no);
}

static bool runs_library_loop(const NodeList *body) {
    VEC_EACH (node, *body)
        if ((*node)->kind == NODE_LOOP && (*node)->loop.origin == LOOP_LIBRARY)
            return true;
    return false;
}

static void regard_node(Node *node, void *context) {
    RefillSearch *search = context;
    if (node->kind == NODE_OPERATION && node->operation.op_class == OP_COMPARE)
        map_put_string(&search->arena, &search->tests, loc_key(&search->arena, node->loc), node);
    if (node->kind != NODE_GUARD || !expr_has(node->guard.condition, EXPR_BRANCH) ||
        !tree_loop_height(&node->guard.body) || !(search->nest->is_program || runs_library_loop(&node->guard.body)))
        return;
    search->stores = search->seen = (Map){0};
    nodes_walk(&node->guard.body, note_store, search);
    make_rare(search, node->guard.condition);
}

void refills_assume(const Nest *nest, Bindings *bindings) {
    RefillSearch search = {.nest = nest, .bindings = bindings};
    nodes_walk(&nest->body, regard_node, &search);
    arena_release(&search.arena);
}
