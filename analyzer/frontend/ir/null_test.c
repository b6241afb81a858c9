/* The two sides of the test run until they join. Null is harmless only if all that either side leaves behind is shown
 * to be a real that is data, since no address, bound or path is ever derived from one. */
#include "analyzer/frontend/ir/null_test.h"

enum { MOST_JOINS_TRIED = 16, OPERAND_DEPTH = 6, CALL_DEPTH = 3 };

typedef struct {
    VEC(const IrBlock *) blocks; /* nearest first */
    bool *has;                   /* by index */
    bool escapes;                /* some way ends without meeting the join */
    bool goes_round;             /* some way leads back to the test */
} TestSide;

static const IrBlock *branch_on(const IrBody *body, const IrInstruction *test) {
    VEC_EACH (block, body->blocks)
        if ((*block)->edges.count == 2 && ir_definition(body, &(*block)->selector) == test)
            return *block;
    return NULL;
}

const IrEdge *ir_null_edge(const IrBlock *branch, const IrInstruction *test) {
    IrEdge *const *edges = branch->edges.items;
    bool first_holds = edges[0]->is_otherwise ? !edges[1]->value : edges[0]->value;
    return edges[first_holds != (test->predicate == IR_EQUAL)];
}

/* The blocks that can run after `edge` and before `join`, which may be NULL. */
static TestSide side_of(Arena *scratch, const IrBody *body, const IrEdge *edge, const IrBlock *join) {
    TestSide side = {.has = ARENA_ARRAY(scratch, bool, body->blocks.count)};
    VEC(const IrBlock *) pending = {0};
    VEC_PUSH(scratch, pending, edge->to);
    for (size_t k = 0; k < pending.count; k++) {
        const IrBlock *block = pending.items[k];
        side.goes_round |= block == edge->from;
        if (block == join || block == edge->from || side.has[block->index])
            continue;
        side.has[block->index] = true;
        side.escapes |= !block->edges.count;
        VEC_PUSH(scratch, side.blocks, block);
        VEC_EACH (next, block->edges)
            if (!(*next)->is_pruned)
                VEC_PUSH(scratch, pending, (*next)->to);
    }
    return side;
}

/* The nearest block that every way from the test meets (its immediate post-dominator), or NULL. */
static const IrBlock *join_of(Arena *scratch, const IrBody *body, const IrEdge *null, const IrEdge *other) {
    TestSide after_null = side_of(scratch, body, null, NULL), after_other = side_of(scratch, body, other, NULL);
    int tried = 0;
    VEC_EACH (block, after_null.blocks)
        if (after_other.has[(*block)->index] && tried++ < MOST_JOINS_TRIED &&
            !side_of(scratch, body, null, *block).escapes && !side_of(scratch, body, other, *block).escapes)
            return *block;
    return NULL;
}

/* Whether a real is computed from `origin`, or from a load if that is NULL. */
static bool comes_from(const IrBody *body, const IrOperand *real, const IrInstruction *origin, int depth) {
    const IrInstruction *made = real->type->kind == IR_FLOAT ? ir_definition(body, real) : NULL;
    if (made && (origin ? made == origin : made->opcode == IR_LOAD))
        return true;
    for (size_t k = 0; made && depth && k < made->operand_count; k++)
        if (comes_from(body, &made->operands[k], origin, depth - 1))
            return true;
    return false;
}

static bool leaves_only_data(const IrBody *body, const IrBlock *block, int depth);

static bool call_leaves_only_data(const IrInstruction *call, int depth) {
    const IrFunction *callee = ir_callee(call);
    bool is_harmless = callee && (callee->body ? depth > 0 : call->type->kind == IR_FLOAT);
    for (size_t k = 0; is_harmless && callee->body && k < callee->body->blocks.count; k++)
        is_harmless = leaves_only_data(callee->body, callee->body->blocks.items[k], depth - 1);
    for (size_t k = 0; is_harmless && !callee->body && k + 1 < call->operand_count; k++)
        is_harmless = call->operands[k].type->kind != IR_POINTER;
    return is_harmless;
}

static bool leaves_only_data(const IrBody *body, const IrBlock *block, int depth) {
    VEC_EACH (at, block->instructions)
        if (at->opcode == IR_UPDATE || at->opcode == IR_UNSUPPORTED ||
            (at->opcode == IR_STORE && !comes_from(body, &at->operands[0], NULL, OPERAND_DEPTH)) ||
            (at->opcode == IR_CALL && !call_leaves_only_data(at, depth)))
            return false;
    return true;
}

static bool may_run_own_code(const IrBlock *block) {
    VEC_EACH (at, block->instructions)
        if (at->opcode == IR_CALL && (!ir_callee(at) || ir_callee(at)->body))
            return true;
    return false;
}

static bool only_returns(const IrBlock *block) {
    VEC_EACH (at, block->instructions)
        if (at->opcode != IR_PHI && at->opcode != IR_RETURN)
            return false;
    return !block->edges.count;
}

/* A real that null would keep, where the other side replaces it, may carry a value that the nest does not show. */
static NullEffect effect_on_phi(const IrBody *body, const IrInstruction *phi, const TestSide *null,
                                const TestSide *other, const IrEdge *null_edge) {
    if (phi->type->kind != IR_FLOAT)
        return NULL_DECIDES;
    const IrInstruction *kept = NULL;
    for (size_t k = 0; k < phi->operand_count; k++)
        if (null->has[phi->incoming[k]->index] || phi->incoming[k] == null_edge->from)
            kept = ir_definition(body, &phi->operands[k]);
    NullEffect effect = NULL_SKIPS;
    for (size_t k = 0; k < phi->operand_count; k++) {
        const IrOperand *value = &phi->operands[k];
        if (!other->has[phi->incoming[k]->index] && (phi->incoming[k] != null_edge->from || !null->blocks.count))
            continue;
        if (!(kept && ir_definition(body, value) == kept) && !comes_from(body, value, NULL, OPERAND_DEPTH))
            return NULL_DECIDES;
        if (kept && !comes_from(body, value, kept, OPERAND_DEPTH))
            effect = NULL_DIVERTS;
    }
    return effect;
}

NullEffect ir_null_effect(Arena *scratch, const IrBody *body, const IrInstruction *test, bool is_outermost) {
    const IrBlock *branch = branch_on(body, test);
    if (!branch)
        return NULL_DECIDES;
    const IrEdge *null_edge = ir_null_edge(branch, test);
    const IrEdge *other_edge = branch->edges.items[null_edge == branch->edges.items[0]];
    const IrBlock *join = join_of(scratch, body, null_edge, other_edge);
    TestSide null = side_of(scratch, body, null_edge, join), other = side_of(scratch, body, other_edge, join);
    bool is_last = is_outermost && (!join || only_returns(join));
    if (null.goes_round || (!join && !is_last))
        return NULL_DECIDES;
    NullEffect effect = other.goes_round ? NULL_DIVERTS : NULL_SKIPS;
    VEC_EACH (block, null.blocks) {
        /* Code that both sides reach is known only as the other side runs it. */
        if (other.has[(*block)->index] || may_run_own_code(*block) ||
            (!is_last && !leaves_only_data(body, *block, CALL_DEPTH)))
            return NULL_DECIDES;
        if ((*block)->instructions.count || (*block)->edges.count > 1)
            effect = NULL_DIVERTS;
    }
    if (is_last)
        return effect;
    VEC_EACH (block, other.blocks)
        if (!leaves_only_data(body, *block, CALL_DEPTH))
            return NULL_DECIDES;
    VEC_EACH (phi, join->instructions) {
        NullEffect own = phi->opcode == IR_PHI ? effect_on_phi(body, phi, &null, &other, null_edge) : NULL_SKIPS;
        effect = own > effect ? own : effect;
    }
    return effect;
}
