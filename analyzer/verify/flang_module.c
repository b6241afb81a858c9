#include "analyzer/verify/flang_module.h"

#include "analyzer/frontend/driver/arguments.h"
#include "analyzer/frontend/flang/flang.h"
#include "analyzer/verify/rows.h"
#include "models/base/map.h"
#include "models/base/text.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

static const char surplus_kind[] = "rafter.surplus";

typedef VEC(LLVMValueRef) InstructionList;

void flang_module_link_flags(Arena *arena, bool is_counted, StringList *flags) {
    flang_add_libraries(arena, flags);
    VEC_PUSH(arena, *flags, is_counted ? "-Wl,--wrap=free,--wrap=malloc" : "-Wl,--wrap=free");
}

static const char *called_name(LLVMValueRef at) {
    return at && LLVMIsACallInst(at) ? llvm_name(LLVMGetCalledValue(at)) : "";
}

static InstructionList calls_to(const Module *m, const char *patterns) {
    InstructionList calls = {0};
    for (LLVMValueRef callee = LLVMGetFirstFunction(m->module); callee; callee = LLVMGetNextFunction(callee))
        for (LLVMUseRef use = argument_matches(llvm_name(callee), patterns) ? LLVMGetFirstUse(callee) : NULL; use;
             use = LLVMGetNextUse(use))
            if (LLVMIsACallInst(LLVMGetUser(use)) && LLVMGetCalledValue(LLVMGetUser(use)) == callee)
                VEC_PUSH(m->arena, calls, LLVMGetUser(use));
    return calls;
}

static void set_metadata(const Module *m, LLVMValueRef at, const char *kind, LLVMMetadataRef *operands, size_t count) {
    LLVMSetMetadata(at, LLVMGetMDKindIDInContext(m->context, kind, (unsigned)strlen(kind)),
                    LLVMMetadataAsValue(m->context, LLVMMDNodeInContext2(m->context, operands, count)));
}

/* A variable whose address is taken would stay in memory. */
static void drop_marker(const Module *m, LLVMValueRef call) {
    Map addresses = {0};
    InstructionList taken = {0};
    for (unsigned k = 0; k < LLVMGetNumArgOperands(call); k++) {
        LLVMValueRef argument = LLVMGetOperand(call, k);
        if (LLVMIsAPtrToIntInst(argument) && !map_get(&addresses, argument))
            VEC_PUSH(m->arena, taken, argument);
        map_put(m->arena, &addresses, argument, argument);
    }
    LLVMInstructionEraseFromParent(call);
    VEC_EACH (address, taken)
        if (!LLVMGetFirstUse(*address))
            LLVMInstructionEraseFromParent(*address);
}

static void multiply_out(const Module *m, LLVMValueRef call) {
    LLVMPositionBuilderBefore(m->builder, call);
    LLVMSetCurrentDebugLocation2(m->builder, LLVMInstructionGetDebugLoc(call));
    llvm_multiply_out(m->builder, call);
}

/* Loops */

/* As module_loop_start reads it. A loop starts where its header's first instruction does. */
static void mark_latch(const Module *m, LLVMValueRef branch, unsigned way) {
    LLVMBasicBlockRef header = LLVMGetSuccessor(branch, way);
    LLVMValueRef first = LLVMGetFirstInstruction(header);
    while (first && (LLVMIsAPHINode(first) || !LLVMInstructionGetDebugLoc(first)))
        first = LLVMGetNextInstruction(first);
    if (!first || !LLVMIsABranchInst(branch) || module_loop_start(m, branch))
        return;
    if (way) {
        LLVMPositionBuilderBefore(m->builder, branch);
        LLVMSetCurrentDebugLocation2(m->builder, LLVMInstructionGetDebugLoc(branch));
        LLVMSetCondition(branch, LLVMBuildNot(m->builder, LLVMGetCondition(branch), ""));
        LLVMSetSuccessor(branch, 1, LLVMGetSuccessor(branch, 0));
        LLVMSetSuccessor(branch, 0, header);
    }
    set_metadata(m, branch, "llvm.loop", (LLVMMetadataRef[]){NULL, LLVMInstructionGetDebugLoc(first)}, 2);
}

typedef struct {
    LLVMBasicBlockRef block;
    unsigned next;
} OpenBlock;

/* An edge closes a loop if a depth-first search has its end still open. */
static void mark_loops(const Module *m, LLVMValueRef function) {
    Arena scratch = {0};
    Map seen = {0}, left = {0};
    VEC(OpenBlock) path = {0}, latches = {0};
    VEC_PUSH(&scratch, path, (OpenBlock){LLVMGetEntryBasicBlock(function), 0});
    while (path.count) {
        OpenBlock edge = {VEC_LAST(path).block, VEC_LAST(path).next++};
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(edge.block);
        LLVMBasicBlockRef to = edge.next < LLVMGetNumSuccessors(branch) ? LLVMGetSuccessor(branch, edge.next) : NULL;
        if (!to) {
            map_put(&scratch, &left, edge.block, edge.block);
            path.count--;
        } else if (!map_get(&seen, to)) {
            map_put(&scratch, &seen, to, to);
            VEC_PUSH(&scratch, path, (OpenBlock){to, 0});
        } else if (!map_get(&left, to)) {
            VEC_PUSH(&scratch, latches, edge);
        }
    }
    VEC_EACH (latch, latches)
        mark_latch(m, LLVMGetBasicBlockTerminator(latch->block), latch->next);
    arena_release(&scratch);
}

void flang_module_prepare(Module *m) {
    static const char processor[] = "target-cpu";
    InstructionList markers = calls_to(m, "rafter_omp_*_ rafter_device_*_");
    VEC_EACH (call, markers)
        drop_marker(m, *call);
    InstructionList powers = calls_to(m, "llvm.powi.f* __mlir_math_ipowi*");
    VEC_EACH (call, powers)
        multiply_out(m, *call);
    for (LLVMValueRef function = LLVMGetFirstFunction(m->module); function; function = LLVMGetNextFunction(function)) {
        LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, processor, sizeof processor - 1);
        if (!LLVMIsDeclaration(function) && LLVMGetSubprogram(function))
            mark_loops(m, function);
    }
}

/* Temporaries */

typedef struct {
    SourceLoc statement;
    bool is_found;
} TemporarySearch;

static void find_temporary(Node *node, void *context) {
    TemporarySearch *search = context;
    search->is_found |=
        node->kind == NODE_ACCESS && node->access.array->is_compilers && place_is(node->loc, search->statement);
}

/* The assignment just before the temporary is freed, if one loop nest leads from `allocation` to it; else NULL. */
static LLVMValueRef assignment_from(LLVMValueRef allocation) {
    LLVMValueRef assignment = NULL, entry = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(allocation));
    for (LLVMUseRef use = LLVMGetFirstUse(allocation); use; use = LLVMGetNextUse(use))
        if (text_equal(called_name(LLVMGetUser(use)), "free"))
            assignment = LLVMGetPreviousInstruction(LLVMGetUser(use));
    if (!flang_module_assigns(assignment) || LLVMGetNumSuccessors(entry) != 1)
        return NULL;
    LLVMValueRef test = LLVMGetBasicBlockTerminator(LLVMGetSuccessor(entry, 0));
    return LLVMGetNumSuccessors(test) == 2 && LLVMGetSuccessor(test, 1) == LLVMGetInstructionParent(assignment)
               ? assignment
               : NULL;
}

/* Flang describes the target after the loops. They write only the temporary, so that can be done before them. */
static bool describe_target_first(const Module *m, LLVMValueRef allocation, LLVMValueRef assignment) {
    LLVMBasicBlockRef after = LLVMGetInstructionParent(assignment);
    for (LLVMValueRef at = LLVMGetFirstInstruction(after); at != assignment; at = LLVMGetNextInstruction(at))
        if (LLVMIsAPHINode(at) || (LLVMIsACallInst(at) && !text_starts_with(called_name(at), "llvm.")) ||
            (LLVMIsAStoreInst(at) && !LLVMIsAAllocaInst(LLVMGetOperand(at, 1))))
            return false;
    LLVMPositionBuilderBefore(m->builder, LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(allocation)));
    LLVMSetCurrentDebugLocation2(m->builder, LLVMInstructionGetDebugLoc(assignment));
    for (LLVMValueRef at; (at = LLVMGetFirstInstruction(after)) != assignment;) {
        LLVMInstructionRemoveFromParent(at);
        LLVMInsertIntoBuilder(m->builder, at);
    }
    return true;
}

void flang_module_bypass_temporaries(Module *m, const Nest *nest) {
    InstructionList allocations = calls_to(m, "malloc");
    VEC_EACH (allocation, allocations) {
        LLVMMetadataRef location = LLVMInstructionGetDebugLoc(*allocation);
        TemporarySearch search = {.statement = location ? module_place(m, location) : NO_LOC};
        if (!location || !flang_driver.takes(search.statement.file, NULL))
            continue;
        nodes_walk(&nest->body, find_temporary, &search);
        LLVMValueRef assignment = search.is_found ? NULL : assignment_from(*allocation);
        if (assignment && describe_target_first(m, *allocation, assignment))
            module_call(m, "rafter_bypass", (LLVMValueRef[]){LLVMGetOperand(assignment, 0), *allocation}, 2);
        else if (!search.is_found)
            set_metadata(m, *allocation, surplus_kind, NULL, 0);
    }
}

/* Calls and arithmetic */

bool flang_module_assigns(LLVMValueRef call) {
    return argument_matches(called_name(call), "_FortranAAssign _FortranAAssignTemporary _FortranAAssignSimple");
}

bool flang_module_hides_work(const Module *m, LLVMValueRef call) {
    static const char prefix[] = "_FortranA";
    static const char moves_arrays[] = "*Source io*Descriptor";
    static const char keeps_books[] = "Allocatable* Pointer* MoveAlloc Destroy* io* Program* Stop* Exit Size* ?bound* "
                                      "IsContiguous CpuTime SystemClock* ArgumentCount Get* Character* Trim";
    const char *name = called_name(call);
    if (!text_starts_with(name, prefix) || flang_module_assigns(call))
        return module_metadata(m, call, surplus_kind);
    return argument_matches(name + strlen(prefix), moves_arrays) ||
           !argument_matches(name + strlen(prefix), keeps_books);
}

bool flang_module_counts_trips(LLVMValueRef comparison) {
    LLVMValueRef left = LLVMGetOperand(comparison, 0);
    LLVMValueRef user = LLVMGetFirstUse(comparison) ? LLVMGetUser(LLVMGetFirstUse(comparison)) : NULL;
    if (!user || !LLVMIsAICmpInst(comparison) || LLVMGetICmpPredicate(comparison) != LLVMIntSGT ||
        !LLVMIsNull(LLVMGetOperand(comparison, 1)) || LLVMGetIntTypeWidth(LLVMTypeOf(left)) != 64)
        return false;
    return LLVMIsASelectInst(user) ? LLVMGetOperand(user, 1) == left
                                   : LLVMIsAPHINode(left) && LLVMGetPreviousInstruction(comparison) == left;
}

static bool is_zero_part(LLVMValueRef value) {
    if (llvm_is_opcode(value, LLVMFMul))
        return is_zero_part(LLVMGetOperand(value, 0)) || is_zero_part(LLVMGetOperand(value, 1));
    LLVMValueRef whole =
        llvm_is_opcode(value, LLVMExtractValue) && *LLVMGetIndices(value) ? LLVMGetOperand(value, 0) : NULL;
    return whole && llvm_is_opcode(whole, LLVMInsertValue) && *LLVMGetIndices(whole) &&
           LLVMIsNull(LLVMGetOperand(whole, 1));
}

bool flang_module_is_idle(LLVMValueRef arithmetic) {
    return !llvm_is_opcode(arithmetic, LLVMFDiv) &&
           (is_zero_part(LLVMGetOperand(arithmetic, 0)) || is_zero_part(LLVMGetOperand(arithmetic, 1)));
}
