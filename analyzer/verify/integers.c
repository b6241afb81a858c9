#include "analyzer/verify/integers.h"

#include "models/base/text.h"

#include <string.h>

typedef enum { CLAIM_NO, CLAIM_MAYBE, CLAIM_YES } Claim;
typedef VEC(LLVMValueRef) ValueList;
typedef VEC(LLVMBasicBlockRef) BlockList;

typedef struct {
    Arena *arena;
    /* A Claim for each value: */
    Map varies;  /* it may change from one iteration to the next */
    Map is_data; /* it comes from a load or from floating point */
    Map is_used; /* it is stored, returned, compared or converted */
    Map exits;   /* the blocks that may leave a loop */
    ValueList pending;
} DataFlow;

static Claim claim_of(const Map *map, LLVMValueRef value) { return (Claim)(size_t)map_get(map, value); }

static void raise_claim(DataFlow *flow, Map *map, LLVMValueRef value, Claim claim) {
    if (claim <= claim_of(map, value))
        return;
    map_put(flow->arena, map, value, (void *)(size_t)claim);
    VEC_PUSH(flow->arena, flow->pending, value);
}

static bool is_vector(LLVMValueRef value) { return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind; }

static unsigned lanes_in(LLVMValueRef value) { return is_vector(value) ? LLVMGetVectorSize(LLVMTypeOf(value)) : 1; }

/* 0 unless it is an integer or a vector of them. */
static unsigned integer_bits(LLVMValueRef value) {
    LLVMTypeRef type = is_vector(value) ? LLVMGetElementType(LLVMTypeOf(value)) : LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0;
}

static const char *callee_name(LLVMValueRef at) { return LLVMIsACallInst(at) ? llvm_name(LLVMGetCalledValue(at)) : ""; }

static bool is_call(LLVMValueRef at) { return LLVMIsACallInst(at) || LLVMIsAInvokeInst(at); }

/* How surely a result is made of its operand `k`. */
static Claim passes_on(LLVMValueRef at, int k) {
    if (is_call(at))
        return text_starts_with(callee_name(at), "llvm.") ? CLAIM_YES : CLAIM_MAYBE;
    if (LLVMIsACmpInst(at) || (LLVMIsASelectInst(at) && k == 0))
        return CLAIM_MAYBE;
    return LLVMIsALoadInst(at) || LLVMIsAGetElementPtrInst(at) || LLVMIsAAllocaInst(at) ? CLAIM_NO : CLAIM_YES;
}

static Claim weaker(Claim a, Claim b) { return a < b ? a : b; }

static void spread_forwards(DataFlow *flow, Map *map) {
    while (flow->pending.count) {
        LLVMValueRef value = flow->pending.items[--flow->pending.count];
        for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
            LLVMValueRef user = LLVMGetUser(use);
            Claim link = map == &flow->varies ? CLAIM_YES : passes_on(user, LLVMGetOperand(user, 0) != value);
            raise_claim(flow, map, user, weaker(link, claim_of(map, value)));
        }
    }
}

static void spread_backwards(DataFlow *flow) {
    while (flow->pending.count) {
        LLVMValueRef at = flow->pending.items[--flow->pending.count];
        for (int k = 0; LLVMIsAInstruction(at) && k < LLVMGetNumOperands(at); k++)
            raise_claim(flow, &flow->is_used, LLVMGetOperand(at, (unsigned)k),
                        weaker(passes_on(at, k), claim_of(&flow->is_used, at)));
    }
}

/* The loop is its header and all that reaches the latch without passing the header. */
static void mark_exits(DataFlow *flow, LLVMBasicBlockRef header, LLVMBasicBlockRef latch) {
    Arena scratch = {0};
    Map inside = {0};
    BlockList blocks = {0};
    map_put(&scratch, &inside, header, header);
    map_put(&scratch, &inside, latch, latch);
    VEC_PUSH(&scratch, blocks, header);
    VEC_PUSH(&scratch, blocks, latch);
    for (size_t k = 1; k < blocks.count && latch != header; k++)
        for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(blocks.items[k])); use; use = LLVMGetNextUse(use)) {
            LLVMValueRef branch = LLVMIsAInstruction(LLVMGetUser(use));
            LLVMBasicBlockRef from = branch ? LLVMGetInstructionParent(branch) : header;
            if (!map_get(&inside, from))
                VEC_PUSH(&scratch, blocks, from);
            map_put(&scratch, &inside, from, from);
        }
    VEC_EACH (block, blocks) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(*block);
        for (unsigned k = 0; k < LLVMGetNumSuccessors(branch); k++)
            if (!map_get(&inside, LLVMGetSuccessor(branch, k)))
                map_put(flow->arena, &flow->exits, *block, *block);
    }
    arena_release(&scratch);
}

/* Clang puts a loop's header before its latch. The header's phis are what varies. */
static void find_loops(DataFlow *flow, LLVMValueRef function) {
    Map passed = {0};
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block)) {
        map_put(flow->arena, &passed, block, block);
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
        for (unsigned k = 0; k < LLVMGetNumSuccessors(branch); k++) {
            LLVMBasicBlockRef header = LLVMGetSuccessor(branch, k);
            if (!map_get(&passed, header))
                continue;
            mark_exits(flow, header, block);
            for (LLVMValueRef at = LLVMGetFirstInstruction(header); LLVMIsAPHINode(at); at = LLVMGetNextInstruction(at))
                raise_claim(flow, &flow->varies, at, CLAIM_YES);
        }
    }
}

static bool is_local(LLVMValueRef address) {
    while (LLVMIsAGetElementPtrInst(address))
        address = LLVMGetOperand(address, 0);
    return LLVMIsAAllocaInst(address);
}

static bool is_constant_table(LLVMValueRef address) {
    while (LLVMIsAGetElementPtrInst(address))
        address = LLVMGetOperand(address, 0);
    return LLVMIsAGlobalVariable(address) && LLVMIsGlobalConstant(address);
}

static Claim yields_data(const DataFlow *flow, LLVMValueRef at) {
    if (LLVMIsALoadInst(at)) {
        LLVMValueRef address = LLVMGetOperand(at, 0);
        bool is_element = claim_of(&flow->varies, address) && !is_local(address) && !is_constant_table(address);
        return is_vector(at) || (is_element && integer_bits(at)) ? CLAIM_YES : CLAIM_MAYBE;
    }
    if (LLVMIsAFPToSIInst(at) || LLVMIsAFPToUIInst(at))
        return claim_of(&flow->varies, at) ? CLAIM_YES : CLAIM_MAYBE;
    return is_vector(at) || is_call(at) || LLVMIsAAtomicRMWInst(at) || LLVMIsABitCastInst(at) || LLVMIsAFCmpInst(at)
               ? CLAIM_MAYBE
               : CLAIM_NO;
}

/* A comparison that ends a loop, alone or in an `&&` or `||`, makes a bound. */
static bool may_bound_loop(const DataFlow *flow, LLVMValueRef comparison) {
    for (LLVMUseRef use = LLVMGetFirstUse(comparison); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsASelectInst(user) || LLVMIsAZExtInst(user))
            continue;
        if (!LLVMIsABranchInst(user) || map_get(&flow->exits, LLVMGetInstructionParent(user)))
            return true;
        for (unsigned k = 0; k < LLVMGetNumSuccessors(user); k++) {
            LLVMValueRef first = LLVMGetFirstInstruction(LLVMGetSuccessor(user, k));
            if (LLVMIsAPHINode(first) && integer_bits(first) == 1)
                return true;
        }
    }
    return false;
}

/* How surely the instruction puts its operand `k` to a use that makes it work. */
static Claim uses_operand(const DataFlow *flow, LLVMValueRef at, int k) {
    if (LLVMIsAStoreInst(at))
        return k ? CLAIM_NO : is_local(LLVMGetOperand(at, 1)) ? CLAIM_MAYBE : CLAIM_YES;
    if (LLVMIsAICmpInst(at))
        return may_bound_loop(flow, at) ? CLAIM_MAYBE : CLAIM_YES;
    if (LLVMIsAReturnInst(at) || LLVMIsASIToFPInst(at) || LLVMIsAUIToFPInst(at))
        return CLAIM_YES;
    return is_call(at) || LLVMIsASwitchInst(at) || LLVMIsAAtomicRMWInst(at) || LLVMIsAAtomicCmpXchgInst(at)
               ? CLAIM_MAYBE
               : CLAIM_NO;
}

static IntegerOps ops_of(const DataFlow *flow, LLVMValueRef at) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(at);
    const char *name = callee_name(at);
    if (opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg)
        return (IntegerOps){0, 1};
    /* A target's own instruction does at most a matrix product: four operations for each byte of its result. */
    if (LLVMIsACallInst(at) && integer_bits(at) &&
        (text_starts_with(name, "llvm.x86.") || text_starts_with(name, "llvm.aarch64.") ||
         LLVMIsAInlineAsm(LLVMGetCalledValue(at))))
        return (IntegerOps){0, (uint64_t)lanes_in(at) * integer_bits(at) / 2};
    uint64_t count = 0;
    if (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul ||
        (text_starts_with(name, "llvm.") &&
         (strstr(name, "add.sat.") || strstr(name, "sub.sat.") || strstr(name, ".with.overflow."))))
        count = lanes_in(at);
    else if (text_starts_with(name, "llvm.vector.reduce.add.") || text_starts_with(name, "llvm.vector.reduce.mul."))
        count = lanes_in(LLVMGetOperand(at, 0)) - 1;
    Claim claim = weaker(claim_of(&flow->is_data, at), claim_of(&flow->is_used, at));
    return (IntegerOps){claim == CLAIM_YES ? count : 0, claim != CLAIM_NO || is_vector(at) ? count : 0};
}

Map integers_find(Arena *arena, const Functions *functions) {
    DataFlow flow = {.arena = arena};
    ValueList instructions = {0};
    VEC_EACH (function, *functions) {
        find_loops(&flow, *function);
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(*function); block; block = LLVMGetNextBasicBlock(block))
            for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
                VEC_PUSH(arena, instructions, at);
    }
    spread_forwards(&flow, &flow.varies);
    for (size_t f = 1; f < functions->count; f++) /* those that were not inlined may be passed data */
        for (LLVMValueRef given = LLVMGetFirstParam(functions->items[f]); given; given = LLVMGetNextParam(given))
            raise_claim(&flow, &flow.is_data, given, CLAIM_MAYBE);
    VEC_EACH (at, instructions)
        raise_claim(&flow, &flow.is_data, *at, yields_data(&flow, *at));
    spread_forwards(&flow, &flow.is_data);
    VEC_EACH (at, instructions)
        for (int k = 0; k < LLVMGetNumOperands(*at); k++)
            raise_claim(&flow, &flow.is_used, LLVMGetOperand(*at, (unsigned)k), uses_operand(&flow, *at, k));
    spread_backwards(&flow);
    Map found = {0};
    VEC_EACH (at, instructions) {
        IntegerOps ops = ops_of(&flow, *at);
        if (ops.most)
            map_put(arena, &found, *at, arena_copy(arena, &ops, sizeof ops));
    }
    return found;
}
