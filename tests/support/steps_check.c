#include "tests/support/steps_check.h"

#include "models/base/text.h"
#include "models/nest/dump.h"
#include "models/nest/tree.h"
#include "models/rewrite/rewrite.h"

#include <stdlib.h>
#include <string.h>

static Node *add_node(Arena *arena, Nest *nest, NodeList *body, NodeKind kind) {
    Node *node = nest_new_node(arena, nest, kind, (SourceLoc){"nest.c", (int)nest->node_count + 1, 1});
    VEC_PUSH(arena, *body, node);
    return node;
}

static Node *add_loop(Arena *arena, Nest *nest, NodeList *body, const char *variable) {
    Node *node = add_node(arena, nest, body, NODE_LOOP);
    node->loop = (Loop){expr_fresh(nest->pool, EXPR_ITERATOR, true), expr_constant(nest->pool, 0),
                        expr_size(nest->pool, 0), .variable = variable};
    return node;
}

static Node *add_access(Arena *arena, Nest *nest, Node *in, size_t array, const Node *row, const Node *column) {
    const Array *matrix = nest->arrays.items[array];
    const Expr *subscripts[] = {row->loop.iterator, column->loop.iterator};
    const Expr *offset = expr_add(nest->pool, expr_mul(nest->pool, subscripts[0], matrix->stride_bytes[0]),
                                  expr_scale(nest->pool, subscripts[1], 8));
    Node *node = add_node(arena, nest, &in->loop.body, NODE_ACCESS);
    node->access = (Access){matrix,
                            offset,
                            offset,
                            .bytes = 8,
                            .lanes = 1,
                            .element = PRECISION_FP64,
                            .subscripts = arena_copy(arena, subscripts, sizeof subscripts)};
    return node;
}

StepList steps_of(Arena *arena, const char *text) {
    StepList steps = {0};
    if (!steps_parse(arena, text, &steps, &(Error){0}))
        abort();
    return steps;
}

const Nest *steps_check_nest(Arena *arena) {
    Nest *nest = nest_new(arena, "product", (SourceLoc){"nest.c", 1, 1});
    const Expr *n = nest_add_size(arena, nest, (Size){.name = "n", .bits = 32, .used = true});
    static const char *const names[] = {"a", "b", "c"};
    for (size_t k = 0; k < COUNT_OF(names); k++) {
        Array *array = nest_add_array(arena, nest, names[k], ARRAY_ARGUMENT);
        array->rank = 2;
        array->stride_bytes[0] = expr_scale(nest->pool, n, 8);
        array->stride_bytes[1] = expr_constant(nest->pool, 8);
    }
    Node *i = add_loop(arena, nest, &nest->body, "i"), *j = add_loop(arena, nest, &i->loop.body, "j");
    Node *k = add_loop(arena, nest, &j->loop.body, "k"), *sum = add_node(arena, nest, &k->loop.scalars, NODE_SCALAR);
    const Node *a = add_access(arena, nest, k, 0, i, k), *b = add_access(arena, nest, k, 1, k, j);
    Node *fma = add_node(arena, nest, &k->loop.body, NODE_OPERATION), *store = add_access(arena, nest, j, 2, i, j);
    fma->operation = (Operation){OP_FMA, PRECISION_FP64, .lanes = 1};
    fma->operands[0] = a;
    fma->operands[1] = b;
    fma->operands[2] = store->operands[0] = sum;
    sum->scalar = (Scalar){"sum", PRECISION_FP64, k};
    sum->operands[1] = fma;
    store->access.write = true;
    return nest;
}

/* Prints the steps from their data, not as they were typed. */
static bool prints_back(Arena *arena, const Nest *nest, StepList steps, const Rewrite *rewrite) {
    VEC_EACH (step, steps)
        step->typed = NULL;
    StepList again = {0};
    if (!steps_parse(arena, steps_print(arena, steps), &again, &(Error){0}))
        return strlen(steps_print(arena, steps)) > STEPS_MAX_BYTES;
    const Rewrite *other = rewrite_nest(arena, nest, again, &(RewriteOptions){.unchecked = true}, &(Error){0});
    return other && steps_compare(steps, again) == 0 &&
           text_equal(nest_dump(arena, other->nest), nest_dump(arena, rewrite->nest));
}

const char *steps_text_flaw(const Nest *nest, const char *text, bool *applied) {
    Arena arena = {0};
    Error err = {0};
    Bindings bindings = {.sizes = &(SizeValue){.value = 100}};
    StepList steps = {0};
    const Rewrite *rewrite = NULL;
    if (steps_parse(&arena, steps_substitute(&arena, text, "T", 8), &steps, &err))
        rewrite = rewrite_nest(&arena, nest, steps, &(RewriteOptions){.bindings = &bindings}, &err);
    *applied = rewrite;
    const char *flaw = *applied == error_is_set(&err) ? "it must be applied or get a message, and not both" : NULL;
    if (rewrite) {
        NodeList nodes = tree_flatten(&arena, &rewrite->nest->body);
        VEC_EACH (node, nodes)
            for (int k = 0; k < NODE_MAX_OPERANDS; k++)
                if ((*node)->operands[k] && list_index(&nodes, (*node)->operands[k]) == nodes.count)
                    flaw = "a node uses a value that is no longer in the nest";
        if (rewrite->legal != LEGAL_YES && !rewrite->obstacle.message)
            flaw = "it is not legal, for no stated reason";
    }
    if (rewrite && !prints_back(&arena, nest, steps, rewrite))
        flaw = "printed and parsed again, it is another rewrite";
    arena_release(&arena);
    return flaw;
}
