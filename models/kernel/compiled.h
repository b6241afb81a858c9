/* compiled.h: what a GPU's compiler makes of one thread's code: the loops that it unrolls, the accesses that it merges
 * or hoists, and the instructions that it adds for addresses, tests and loops. */
#pragma once

#include "models/kernel/shape.h"

typedef struct {
    /* Of a loop: */
    bool is_unrolled; /* no loop is left of it */
    int64_t copies;   /* of its body, side by side */
    /* Of an access: */
    double kept;         /* the share of its runs that are instructions, once repeats and neighbours are merged */
    int64_t bytes;       /* that each of those moves for one thread */
    const Node *hoisted; /* the outermost loop that it is moved out of, or NULL */
    /* The integer instructions that have no nodes: for each run of an access or guard, and each iteration of a loop. */
    double index_instructions;
    double entry_instructions; /* for each run of a loop */
} CompiledNode;

/* By node id; only the nodes of the launch's thread are set. */
const CompiledNode *compiled_thread(Arena *arena, const Nest *nest, const KernelShape *shape);

static inline bool node_is_barrier(const Node *node) {
    return node->kind == NODE_OPERATION && node->operation.op_class == OP_MOVE && node->operation.move == MOVE_BARRIER;
}
/* Whether a compiler must allow for the two accesses' reaching the same memory, whatever their offsets. */
bool compiled_may_alias(const Array *a, const Array *b);
