/* variables.c: what each loop does with the source's local variables. SROA leaves only their values, so their uses are
 * listed before it runs; it keeps the blocks. */
#include "analyzer/frontend/ir/importer.h"

#include "models/base/text.h"

typedef enum { USE_READS, USE_SETS, USE_SETS_PART, USE_ESCAPES } UseKind;

typedef struct {
    UseKind kind;
    LLVMBasicBlockRef block;
    SourceLoc loc; /* unless it only reads */
} VariableUse;

typedef struct {
    const IrVariable *variable;
    VEC(VariableUse) uses; /* in the order of the function's instructions */
    bool escapes;          /* a pointer or a reference leads to it, so any code may use it */
} UsedVariable;
typedef VEC(UsedVariable *) UsedVariables;

static UseKind kind_of(LLVMValueRef user, int operand, LLVMValueRef storage) {
    if (LLVMIsALoadInst(user))
        return USE_READS;
    if (LLVMIsAMemIntrinsic(user))
        return operand ? USE_READS : USE_SETS_PART;
    if (!LLVMIsAStoreInst(user) || operand == 0)
        return USE_ESCAPES;
    return LLVMTypeOf(LLVMGetOperand(user, 0)) == LLVMGetAllocatedType(storage) ? USE_SETS : USE_SETS_PART;
}

static void list_use(Importer *in, UsedVariables *all, LLVMValueRef user, int operand) {
    LLVMValueRef storage = LLVMGetOperand(user, (unsigned)operand);
    while (LLVMIsAGetElementPtrInst(storage))
        storage = LLVMGetOperand(storage, 0);
    const IrVariable *variable = LLVMIsAAllocaInst(storage) ? debug_variable_of(in, storage) : NULL;
    if (!variable || (LLVMIsACallInst(user) && text_starts_with(llvm_name(LLVMGetCalledValue(user)), "llvm.lifetime")))
        return;
    UsedVariable *used = map_get(&in->used_variables, variable);
    if (!used) {
        used = arena_copy(&in->scratch, &(UsedVariable){.variable = variable}, sizeof *used);
        map_put(&in->scratch, &in->used_variables, variable, used);
        VEC_PUSH(&in->scratch, *all, used);
    }
    UseKind kind = kind_of(user, operand, storage);
    used->escapes |= kind == USE_ESCAPES;
    VEC_PUSH(&in->scratch, used->uses,
             (VariableUse){kind, LLVMGetInstructionParent(user),
                           kind == USE_READS ? NO_LOC : debug_instruction_loc(in, user)});
}

void variables_list_uses(Importer *in, LLVMValueRef function) {
    if (LLVMCountBasicBlocks(function) < 2)
        return;
    UsedVariables *all = ARENA_NEW(&in->scratch, UsedVariables);
    map_put(&in->scratch, &in->used_variables, function, all);
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
            for (int k = LLVMIsAGetElementPtrInst(at) ? 0 : LLVMGetNumOperands(at); k-- > 0;)
                list_use(in, all, at, k);
}

/* By block: the last variable that was found to be live on entry, and the last whose first use there sets it. */
typedef struct {
    const UsedVariable **live, **set;
    IrRegion work;
} LiveBlocks;

static void find_live_blocks(Importer *in, LiveBlocks *liveness, const UsedVariable *used) {
    VEC_EACH (use, used->uses) {
        IrBlock *block = map_get(&in->blocks, use->block);
        if (use->kind == USE_SETS && liveness->live[block->index] != used)
            liveness->set[block->index] = used;
        if (use->kind == USE_READS && liveness->set[block->index] != used && liveness->live[block->index] != used) {
            liveness->live[block->index] = used;
            VEC_PUSH(&in->scratch, liveness->work, block);
        }
    }
    while (liveness->work.count) {
        const IrBlock *block = liveness->work.items[--liveness->work.count];
        VEC_EACH (entry, block->entries) {
            size_t from = (*entry)->from->index;
            if (liveness->live[from] == used || liveness->set[from] == used)
                continue;
            liveness->live[from] = used;
            VEC_PUSH(&in->scratch, liveness->work, (*entry)->from);
        }
    }
}

static LoopLocal *local_in(Importer *in, const LiveBlocks *liveness, IrLoop *loop, const UsedVariable *used,
                           SourceLoc last_set) {
    const IrVariable *variable = used->variable;
    if (loop->locals.count && VEC_LAST(loop->locals).name == variable->name)
        return &VEC_LAST(loop->locals);
    LoopLocal local = {variable->name, variable->loc, last_set, .is_assigned = used->escapes};
    VEC_EACH (edge, loop->exits)
        local.is_read_after |= liveness->live[(*edge)->to->index] == used;
    VEC_EACH (result, loop->results)
        local.is_read_after |= used->escapes && (*result)->variable == variable;
    local.is_live = used->escapes || local.is_read_after || liveness->live[loop->header->index] == used;
    VEC_PUSH(in->arena, loop->locals, local);
    return &VEC_LAST(loop->locals);
}

/* Whether the loop computes the variable's next value from its present one, as SROA has left it. */
static bool is_updated(const IrBody *body, const IrLoop *loop, const IrVariable *variable) {
    VEC_EACH (phi, loop->header->instructions)
        for (size_t k = 0; phi->opcode == IR_PHI && phi->variable == variable && k < phi->operand_count; k++) {
            const IrInstruction *next = ir_definition(body, &phi->operands[k]);
            if (next && next->opcode != IR_PHI && next->operand_count && ir_definition(body, &next->operands[0]) == phi)
                return true;
        }
    return false;
}

static void give_to_loops(Importer *in, const LiveBlocks *liveness, const IrBody *body, const UsedVariable *used) {
    for (size_t k = 0; used->escapes && k < body->loops.count; k++)
        local_in(in, liveness, body->loops.items[k], used, NO_LOC)->is_overwritten =
            !is_updated(body, body->loops.items[k], used->variable);
    SourceLoc last_set = NO_LOC;
    LLVMBasicBlockRef last_read = NULL;
    VEC_EACH (use, used->uses) {
        const IrBlock *block = map_get(&in->blocks, use->block);
        for (IrLoop *loop = block->loop; loop; loop = loop->parent) {
            LoopLocal *local = local_in(in, liveness, loop, used, last_set);
            local->is_assigned |= use->kind != USE_READS;
            local->is_overwritten |= use->kind != USE_READS && use->block != last_read;
        }
        if (use->kind == USE_READS)
            last_read = use->block;
        else
            last_set = use->loc;
    }
}

void variables_give_to_loops(Importer *in, LLVMValueRef function, IrBody *body) {
    const UsedVariables *all = body->loops.count ? map_get(&in->used_variables, function) : NULL;
    if (!all)
        return;
    /* What stays in memory has its loads and stores. */
    VEC_EACH (block, body->blocks)
        VEC_EACH (instruction, (*block)->instructions) {
            UsedVariable *used = instruction->opcode == IR_ALLOCA && instruction->variable
                                     ? map_get(&in->used_variables, instruction->variable)
                                     : NULL;
            if (used)
                used->uses.count = 0;
        }
    LiveBlocks liveness = {.live = ARENA_ARRAY(&in->scratch, const UsedVariable *, body->blocks.count),
                           .set = ARENA_ARRAY(&in->scratch, const UsedVariable *, body->blocks.count)};
    VEC_EACH (used, *all)
        if ((*used)->uses.count) {
            find_live_blocks(in, &liveness, *used);
            give_to_loops(in, &liveness, body, *used);
        }
}
