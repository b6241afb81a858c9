#include "analyzer/verify/inlining.h"

#include "models/base/map.h"
#include "models/base/text.h"

#include <llvm-c/Target.h>

enum { MOST_INSTRUCTIONS = 200000, MOST_DEPTH = 200, LINE_ALIGNMENT = 128, SET_ALIGNMENT = 128 << 10 };

typedef VEC(LLVMValueRef) Calls;

static Calls calls_in(Arena *arena, LLVMValueRef function, size_t *instructions) {
    Calls calls = {0};
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at), ++*instructions)
            if (LLVMIsACallInst(at) || LLVMIsAInvokeInst(at))
                VEC_PUSH(arena, calls, at);
    return calls;
}

static LLVMValueRef callee_of(LLVMValueRef call) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    return LLVMIsAGlobalAlias(callee) ? LLVMAliasGetAliasee(callee) : callee;
}

static bool has_body(LLVMValueRef callee) { return LLVMIsAFunction(callee) && !LLVMIsDeclaration(callee); }

/* Marks the calls in `function` that are to be inlined, and returns its size once they are. A function that is still
 * being marked counts as too large, which leaves recursion alone. */
static size_t mark_calls(Module *m, Map *sizes, LLVMValueRef function, int depth) {
    size_t *size = map_get(sizes, function);
    if (size || depth > MOST_DEPTH)
        return size ? *size : MOST_INSTRUCTIONS;
    size = ARENA_NEW(m->arena, size_t);
    *size = MOST_INSTRUCTIONS;
    map_put(m->arena, sizes, function, size);
    size_t total = 0;
    Calls calls = calls_in(m->arena, function, &total);
    VEC_EACH (call, calls) {
        size_t added =
            has_body(callee_of(*call)) ? mark_calls(m, sizes, callee_of(*call), depth + 1) : MOST_INSTRUCTIONS;
        if (total + added >= MOST_INSTRUCTIONS)
            continue;
        total += added;
        LLVMRemoveCallSiteEnumAttribute(*call, LLVMAttributeFunctionIndex,
                                        LLVMGetEnumAttributeKind(module_attribute(m, "noinline")));
        LLVMAddCallSiteAttribute(*call, LLVMAttributeFunctionIndex, module_attribute(m, "alwaysinline"));
    }
    return *size = total;
}

static void align_arrays(Module *m) {
    static const char *const allocators[][2] = {{"malloc", "rafter_malloc"},
                                                {"calloc", "rafter_calloc"},
                                                {"_Znwm", "rafter_malloc"},
                                                {"_Znam", "rafter_malloc"}};
    for (size_t k = 0; k < COUNT_OF(allocators); k++) {
        LLVMValueRef theirs = LLVMGetNamedFunction(m->module, allocators[k][0]);
        LLVMValueRef ours = LLVMGetNamedFunction(m->module, allocators[k][1]);
        if (theirs && LLVMIsDeclaration(theirs))
            LLVMReplaceAllUsesWith(
                theirs, ours ? ours : LLVMAddFunction(m->module, allocators[k][1], LLVMGlobalGetValueType(theirs)));
    }
    for (LLVMValueRef global = LLVMGetFirstGlobal(m->module); global; global = LLVMGetNextGlobal(global)) {
        if (LLVMIsDeclaration(global) || text_starts_with(llvm_name(global), "llvm."))
            continue;
        unsigned long long bytes =
            LLVMABISizeOfType(LLVMGetModuleDataLayout(m->module), LLVMGlobalGetValueType(global));
        unsigned alignment = LINE_ALIGNMENT;
        while (alignment < SET_ALIGNMENT && (alignment < bytes || alignment < LLVMGetAlignment(global)))
            alignment *= 2;
        LLVMSetAlignment(global, alignment);
    }
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(m->function);
    for (LLVMBasicBlockRef block = entry; block; block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
            if (LLVMIsAAllocaInst(at) && LLVMGetAlignment(at) < LINE_ALIGNMENT)
                LLVMSetAlignment(at, LINE_ALIGNMENT);
}

bool inlining_run(Module *m, Error *err) {
    if (!module_promote(m, err))
        return false;
    mark_calls(m, &(Map){0}, m->function, 0);
    if (!module_run_passes(m, "always-inline,function(sroa<preserve-cfg>),globaldce", err))
        return false;
    align_arrays(m);
    return true;
}

Functions inlining_reached(Module *m) {
    Functions reached = {0};
    Map seen = {0};
    VEC_PUSH(m->arena, reached, m->function);
    map_put(m->arena, &seen, m->function, m);
    bool is_indirect = false;
    for (size_t f = 0; f < reached.count; f++) {
        Calls calls = calls_in(m->arena, reached.items[f], &(size_t){0});
        VEC_EACH (call, calls) {
            LLVMValueRef callee = callee_of(*call);
            is_indirect = is_indirect || (!LLVMIsAFunction(callee) && !LLVMIsAInlineAsm(callee));
            if (has_body(callee) && !map_get(&seen, callee))
                VEC_PUSH(m->arena, reached, callee);
            map_put(m->arena, &seen, callee, m);
        }
    }
    for (LLVMValueRef other = LLVMGetFirstFunction(m->module); is_indirect && other; other = LLVMGetNextFunction(other))
        if (has_body(other) && !map_get(&seen, other))
            VEC_PUSH(m->arena, reached, other);
    return reached;
}
