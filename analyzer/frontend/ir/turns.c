/* turns.c: what threads update in turn, under a lock or in one of OpenMP's exclusive constructs. Each thread finds
 * there what the last one left, which SROA would replace by the value from before. So each such load gets a marked
 * copy. */
#include "analyzer/frontend/ir/importer.h"

#include <string.h>

static const struct {
    const char *start, *end; /* parts of symbols */
} turns[] = {{"rafter_omp_take_turn", "rafter_omp_give_turn"},
             {"omp_set_lock", "omp_unset_lock"},
             {"omp_set_nest_lock", "omp_unset_nest_lock"},
             {"pthread_mutex_lock", "pthread_mutex_unlock"}};

typedef struct {
    Importer *in;
    const char *end;
    Map visited;
    VEC(LLVMValueRef) loads,
        stores; /* of integers and pointers; the loads are those that come before any store there */
} TurnWalk;

/* Whether they are computed in the same way. */
static bool is_same_place(LLVMValueRef a, LLVMValueRef b) {
    bool are_alike = LLVMIsAInstruction(a) && LLVMIsAInstruction(b) &&
                     LLVMGetInstructionOpcode(a) == LLVMGetInstructionOpcode(b) &&
                     LLVMGetNumOperands(a) == LLVMGetNumOperands(b) &&
                     (LLVMIsALoadInst(a) || LLVMIsAGetElementPtrInst(a) || LLVMIsACastInst(a));
    for (int k = 0; a != b && are_alike && k < LLVMGetNumOperands(a); k++)
        are_alike = is_same_place(LLVMGetOperand(a, (unsigned)k), LLVMGetOperand(b, (unsigned)k));
    return a == b || are_alike;
}

static bool is_stored(const TurnWalk *walk, LLVMValueRef load) {
    VEC_EACH (store, walk->stores)
        if (is_same_place(LLVMGetOperand(*store, 1), LLVMGetOperand(load, 0)))
            return true;
    return false;
}

static bool is_integer_or_pointer(LLVMValueRef value) {
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    return kind == LLVMIntegerTypeKind || kind == LLVMPointerTypeKind;
}

static void walk_from(TurnWalk *walk, LLVMValueRef at) {
    LLVMValueRef last = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(at));
    for (; at != last; at = LLVMGetNextInstruction(at)) {
        if (LLVMIsACallInst(at) && strstr(llvm_name(LLVMGetCalledValue(at)), walk->end))
            return;
        if (LLVMIsAStoreInst(at) && is_integer_or_pointer(LLVMGetOperand(at, 0)))
            VEC_PUSH(&walk->in->scratch, walk->stores, at);
        else if (LLVMIsALoadInst(at) && is_integer_or_pointer(at) && !is_stored(walk, at))
            VEC_PUSH(&walk->in->scratch, walk->loads, at);
    }
    for (unsigned k = 0; k < LLVMGetNumSuccessors(last); k++) {
        LLVMBasicBlockRef next = LLVMGetSuccessor(last, k);
        if (!map_get(&walk->visited, next)) {
            map_put(&walk->in->scratch, &walk->visited, next, next);
            walk_from(walk, LLVMGetFirstInstruction(next));
        }
    }
}

static void mark_turn(Importer *in, LLVMValueRef start, const char *end) {
    TurnWalk walk = {.in = in, .end = end};
    walk_from(&walk, start);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(in->context);
    VEC_EACH (load, walk.loads) {
        if (!is_stored(&walk, *load))
            continue;
        LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(*load));
        LLVMValueRef copy = LLVMBuildFreeze(builder, *load, "");
        LLVMReplaceAllUsesWith(*load, copy);
        LLVMSetOperand(copy, 0, *load);
    }
    LLVMDisposeBuilder(builder);
}

void turns_mark_loads(Importer *in, LLVMValueRef callee) {
    for (size_t k = 0; k < COUNT_OF(turns); k++) {
        LLVMUseRef use = strstr(llvm_name(callee), turns[k].start) ? LLVMGetFirstUse(callee) : NULL;
        for (; use; use = LLVMGetNextUse(use))
            if (LLVMIsACallInst(LLVMGetUser(use)) || LLVMIsAInvokeInst(LLVMGetUser(use)))
                mark_turn(in, LLVMGetUser(use), turns[k].end);
    }
}

/* Clang makes no `freeze` of its own in unoptimised code, other than of a vector. */
bool turns_is_marked(LLVMValueRef instruction) {
    return LLVMIsAFreezeInst(instruction) && is_integer_or_pointer(instruction);
}
