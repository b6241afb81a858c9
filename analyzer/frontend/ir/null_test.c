#include "analyzer/frontend/ir/null_test.h"

static const IrBlock *branch_on(const IrBody *body, const IrInstruction *test) {
    VEC_EACH (block, body->blocks)
        if ((*block)->edges.count == 2 && (*block)->selector.kind == OPERAND_SLOT &&
            (*block)->selector.slot == test->slot)
            return *block;
    return NULL;
}

/* Marks the blocks that can run from `start` on, before `stop` or a return to `branch`. Returns whether all ways meet
 * `stop`. */
static bool mark_until(Arena *scratch, const IrBlock *start, const IrBlock *stop, const IrBlock *branch,
                       bool *is_marked) {
    VEC(const IrBlock *) pending = {0};
    bool all_meet = true;
    VEC_PUSH(scratch, pending, start);
    while (pending.count) {
        const IrBlock *block = pending.items[--pending.count];
        if (block == stop || is_marked[block->index])
            continue;
        bool goes_round = block == branch || (branch->loop && block == branch->loop->header);
        is_marked[block->index] = !goes_round;
        all_meet = all_meet && !goes_round && block->edges.count;
        for (size_t k = 0; !goes_round && k < block->edges.count; k++)
            if (!block->edges.items[k]->is_pruned)
                VEC_PUSH(scratch, pending, block->edges.items[k]->to);
    }
    return all_meet;
}

static bool has_phi(const IrBlock *block, IrTypeKind kind) {
    VEC_EACH (phi, block->instructions)
        if (phi->opcode == IR_PHI && phi->type->kind == kind)
            return true;
    return false;
}

NullEffect ir_null_effect(Arena *scratch, const IrBody *body, const IrInstruction *test) {
    const IrBlock *branch = branch_on(body, test);
    if (!branch)
        return NULL_DECIDES;
    bool is_first = (test->predicate == IR_EQUAL) != branch->edges.items[0]->is_otherwise;
    const IrBlock *null = branch->edges.items[!is_first]->to, *other = branch->edges.items[is_first]->to;
    if (!null->instructions.count && null->edges.count == 1 && null->entries.count == 1)
        null = null->edges.items[0]->to;
    bool *after_other = ARENA_ARRAY(scratch, bool, body->blocks.count);
    if (mark_until(scratch, other, null, branch, after_other))
        return has_phi(null, IR_INTEGER) && null->edges.count ? NULL_DECIDES
               : has_phi(null, IR_POINTER)                    ? NULL_DIVERTS
                                                              : NULL_SKIPS;
    bool *after_null = ARENA_ARRAY(scratch, bool, body->blocks.count);
    mark_until(scratch, null, NULL, branch, after_null);
    VEC_EACH (block, body->blocks)
        VEC_EACH (entry, (*block)->entries)
            if (after_other[(*block)->index] && after_null[(*entry)->from->index] &&
                !after_other[(*entry)->from->index] && has_phi(*block, IR_INTEGER) && (*block)->edges.count)
                return NULL_DECIDES;
    return NULL_DIVERTS;
}
