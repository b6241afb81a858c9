/* flang_code.c: edits Flang's code, before SROA, into the forms that Clang has for the same meaning. */
#include "analyzer/frontend/ir/flang.h"

#include "analyzer/frontend/ir/descriptor.h"
#include "models/base/integer.h"
#include "models/base/text.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static const char counter_kind[] = "rafter.counter";

static unsigned counter_kind_id(const Importer *in) {
    return LLVMGetMDKindIDInContext(in->context, counter_kind, sizeof counter_kind - 1);
}

bool flang_is_counter(const Importer *in, LLVMValueRef phi) { return LLVMGetMetadata(phi, counter_kind_id(in)); }

LLVMValueRef flang_function_named(const Importer *in, const char *name, LLVMTypeRef signature) {
    LLVMValueRef known = LLVMGetNamedFunction(in->flang->module, name);
    return known ? known : LLVMAddFunction(in->flang->module, name, signature);
}

/* Loops */

/* A counted loop's header has the counter first and the iterations that are left last, and tests only those. */
static bool counts_down(LLVMBasicBlockRef header) {
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(header), test = LLVMGetPreviousInstruction(branch);
    LLVMValueRef left = test ? LLVMGetPreviousInstruction(test) : NULL;
    return LLVMIsAPHINode(left) && left != LLVMGetFirstInstruction(header) && LLVMIsAICmpInst(test) &&
           LLVMGetICmpPredicate(test) == LLVMIntSGT && LLVMGetOperand(test, 0) == left &&
           llvm_is_constant(LLVMGetOperand(test, 1), 0) && LLVMGetNumSuccessors(branch) == 2;
}

/* The store by which a loop's body gives its variable the counter's value; NULL for the loop of an array expression. */
static LLVMValueRef store_of_counter(LLVMBasicBlockRef header) {
    LLVMValueRef counter = LLVMGetFirstInstruction(header);
    LLVMValueRef at = LLVMGetFirstInstruction(LLVMGetSuccessor(LLVMGetBasicBlockTerminator(header), 0));
    while (at && !LLVMIsAStoreInst(at))
        at = LLVMGetNextInstruction(at);
    if (at && LLVMGetOperand(at, 0) == counter)
        return at;
    /* The variables of a `do concurrent` or `forall` may be set in the innermost body, from wider counters. */
    for (LLVMUseRef use = LLVMGetFirstUse(counter); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef narrow = LLVMGetUser(use);
        LLVMValueRef store = llvm_is_opcode(narrow, LLVMTrunc) ? LLVMGetNextInstruction(narrow) : NULL;
        if (LLVMIsAStoreInst(store) && LLVMGetOperand(store, 0) == narrow &&
            LLVMIsAAllocaInst(LLVMGetOperand(store, 1)))
            return store;
        if (store && at && LLVMGetOperand(at, 0) == narrow)
            return at;
    }
    return NULL;
}

/* Nothing may change the variable, so the step need not load it. */
static void mark_counter(Importer *in, LLVMBasicBlockRef header) {
    LLVMValueRef counter = LLVMGetFirstInstruction(header);
    LLVMValueRef store = store_of_counter(header);
    LLVMSetMetadata(counter, counter_kind_id(in),
                    LLVMMetadataAsValue(in->context, LLVMMDNodeInContext2(in->context, NULL, 0)));
    if (!store)
        return;
    LLVMValueRef stored = LLVMGetOperand(store, 0), variable = LLVMGetOperand(store, 1);
    const IrVariable *named = flang_variable_at(in, variable);
    if (named)
        debug_tag_value(in, counter, named);
    for (unsigned k = 0; stored == counter && k < LLVMCountIncoming(counter); k++) {
        LLVMValueRef step = LLVMGetIncomingValue(counter, k);
        LLVMValueRef load = llvm_is_opcode(step, LLVMAdd) ? LLVMIsALoadInst(LLVMGetOperand(step, 0)) : NULL;
        bool is_latch = LLVMGetIncomingBlock(counter, k) != LLVMGetPreviousBasicBlock(header);
        if (is_latch && load && LLVMGetOperand(load, 0) == variable && llvm_has_one_use(load))
            llvm_replace(load, counter);
    }
}

static bool is_jump(LLVMValueRef instruction) {
    return llvm_is_opcode(instruction, LLVMBr) && LLVMGetNumSuccessors(instruction) == 1;
}

static LLVMValueRef instruction_before(LLVMValueRef at) {
    LLVMBasicBlockRef block = LLVMGetPreviousBasicBlock(LLVMGetInstructionParent(at));
    return LLVMGetPreviousInstruction(at) ? LLVMGetPreviousInstruction(at)
           : block                        ? LLVMGetLastInstruction(block)
                                          : NULL;
}

static LLVMValueRef instruction_after(LLVMValueRef at) {
    LLVMBasicBlockRef block = LLVMGetNextBasicBlock(LLVMGetInstructionParent(at));
    return LLVMGetNextInstruction(at) ? LLVMGetNextInstruction(at) : block ? LLVMGetFirstInstruction(block) : NULL;
}

/* The loops of a `where` construct, and the tests in them, have the place of the statement before it. They get that of
 * the mask, which is worked out before them or else at their start. */
static void place_implied_loop(LLVMBasicBlockRef header) {
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(header), start = LLVMGetFirstInstruction(header);
    LLVMValueRef end = LLVMGetFirstInstruction(LLVMGetSuccessor(branch, 1)), before = start, inside = start;
    LLVMMetadataRef stale = LLVMInstructionGetDebugLoc(branch);
    unsigned line = LLVMGetDebugLocLine(branch);
    if (store_of_counter(header))
        return;
    while (inside && inside != end && LLVMGetDebugLocLine(inside) <= line)
        inside = instruction_after(inside);
    if (!inside || inside == end)
        return;
    while (before && (!LLVMInstructionGetDebugLoc(before) || LLVMInstructionGetDebugLoc(before) == stale))
        before = instruction_before(before);
    bool follows_mask =
        before && LLVMGetDebugLocLine(before) > line && LLVMGetDebugLocLine(before) < LLVMGetDebugLocLine(inside);
    LLVMMetadataRef mask = LLVMInstructionGetDebugLoc(follows_mask ? before : inside);
    for (LLVMValueRef at = start; at && at != end; at = instruction_after(at))
        if (LLVMInstructionGetDebugLoc(at) == stale)
            LLVMInstructionSetDebugLoc(at, mask);
}

/* All that a `do` with no control leaves is a jump into its body. The jumps back are given its place, as Clang's are.
 */
static void place_endless_loop(const Importer *in, LLVMValueRef jump) {
    static const char kind[] = "llvm.loop";
    LLVMBasicBlockRef header = LLVMGetSuccessor(jump, 0);
    LLVMValueRef before = LLVMGetPreviousInstruction(jump);
    unsigned line = LLVMGetDebugLocLine(jump);
    if (header != LLVMGetNextBasicBlock(LLVMGetInstructionParent(jump)) || !line ||
        (before && LLVMGetDebugLocLine(before) >= line) || LLVMGetDebugLocLine(LLVMGetFirstInstruction(header)) <= line)
        return;
    for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(header)); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef back = LLVMGetUser(use);
        if (back == jump || !llvm_is_opcode(back, LLVMBr) || LLVMGetDebugLocLine(back) <= line)
            continue;
        LLVMMetadataRef span[] = {NULL, LLVMInstructionGetDebugLoc(jump), LLVMInstructionGetDebugLoc(back)};
        LLVMSetMetadata(back, LLVMGetMDKindIDInContext(in->context, kind, sizeof kind - 1),
                        LLVMMetadataAsValue(in->context, LLVMMDNodeInContext2(in->context, span, COUNT_OF(span))));
    }
}

/* Shapes */

/* The address of the word of a descriptor's dimension that `value` is loaded from; else NULL. */
static LLVMValueRef dimension_word(LLVMValueRef value, DimensionWord word) {
    enum { OPERANDS = 5, DIMENSIONS_MEMBER = 7 };
    LLVMValueRef address = LLVMIsALoadInst(value) ? LLVMIsAGetElementPtrInst(LLVMGetOperand(value, 0)) : NULL;
    return address && LLVMGetNumOperands(address) == OPERANDS &&
                   llvm_is_constant(LLVMGetOperand(address, 2), DIMENSIONS_MEMBER) &&
                   llvm_is_constant(LLVMGetOperand(address, OPERANDS - 1), word)
               ? address
               : NULL;
}

/* An array constructor's implied loop keeps its position in memory. */
static bool counts_in_memory(LLVMBasicBlockRef block) {
    for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
        if (LLVMIsAStoreInst(at) && llvm_is_opcode(LLVMGetOperand(at, 0), LLVMAdd) &&
            LLVMIsAAllocaInst(LLVMGetOperand(at, 1)))
            return true;
    return false;
}

static void assume_extent(Importer *in, LLVMValueRef at, LLVMValueRef word, LLVMValueRef extent) {
    static const char name[] = "llvm.assume";
    LLVMBuilderRef builder = in->flang->builder;
    LLVMValueRef indices[] = {LLVMGetOperand(word, 1), LLVMGetOperand(word, 2), LLVMGetOperand(word, 3),
                              LLVMConstInt(LLVMTypeOf(LLVMGetOperand(word, 4)), DIMENSION_EXTENT, false)};
    LLVMPositionBuilderBefore(builder, at);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(at));
    LLVMValueRef address = LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(word), LLVMGetOperand(word, 0), indices,
                                         COUNT_OF(indices), "");
    LLVMValueRef holds =
        LLVMBuildICmp(builder, LLVMIntEQ, LLVMBuildLoad2(builder, LLVMTypeOf(extent), address, ""), extent, "");
    LLVMValueRef callee =
        LLVMGetIntrinsicDeclaration(in->flang->module, LLVMLookupIntrinsicID(name, sizeof name - 1), NULL, 0);
    LLVMBuildCall2(builder, LLVMGlobalGetValueType(callee), callee, &holds, 1, "");
}

/* The one instruction that uses `value`, if it has this opcode and takes the value first; else NULL. */
static LLVMValueRef next_step(LLVMValueRef value, LLVMOpcode opcode) {
    LLVMValueRef user = value && llvm_has_one_use(value) ? LLVMGetUser(LLVMGetFirstUse(value)) : NULL;
    return llvm_is_opcode(user, opcode) && LLVMGetOperand(user, 0) == value ? user : NULL;
}

/* The arrays of an expression have one shape, so a dimension that its loop runs through has as many elements as the
 * loop has iterations. Such an element lies at `(counter + (lower - 1) - lower) * 1 * stride`, perhaps without the
 * first sum. In a section of the dimension, an offset is added before the stride. `use` is the first step. */
static void assume_conformance(Importer *in, LLVMValueRef use, LLVMValueRef trips) {
    LLVMValueRef shift = llvm_is_opcode(use, LLVMAdd) ? LLVMGetOperand(use, 1) : NULL;
    LLVMValueRef position = shift ? next_step(use, LLVMSub) : llvm_is_opcode(use, LLVMSub) ? use : NULL;
    LLVMValueRef stepped = next_step(position, LLVMMul), scaled = next_step(stepped, LLVMMul);
    if (!scaled || !llvm_is_constant(LLVMGetOperand(stepped, 1), 1) || counts_in_memory(LLVMGetInstructionParent(use)))
        return;
    LLVMValueRef word = dimension_word(LLVMGetOperand(scaled, 1), DIMENSION_STRIDE);
    if (!word && llvm_is_opcode(shift, LLVMSub) && LLVMGetOperand(shift, 0) == LLVMGetOperand(position, 1))
        word = dimension_word(LLVMGetOperand(position, 1), DIMENSION_LOWER);
    if (word)
        assume_extent(in, scaled, word, trips);
}

static void mark_shapes(Importer *in, LLVMBasicBlockRef header) {
    LLVMValueRef counter = LLVMGetFirstInstruction(header), left = LLVMGetNextInstruction(counter);
    if (store_of_counter(header) || LLVMIsAPHINode(LLVMGetNextInstruction(left)))
        return;
    for (unsigned k = 0; k < LLVMCountIncoming(left); k++)
        for (LLVMUseRef use = LLVMGetFirstUse(counter); use; use = LLVMGetNextUse(use))
            if (llvm_is_constant(LLVMGetIncomingValue(counter, k), 1))
                assume_conformance(in, LLVMGetUser(use), LLVMGetIncomingValue(left, k));
}

static LLVMTypeRef local_descriptor_type(Importer *in, LLVMValueRef address) {
    LLVMTypeRef type = LLVMIsAAllocaInst(address) ? LLVMGetAllocatedType(address) : NULL;
    return type && import_type(in, type)->is_descriptor ? type : NULL;
}

/* Later versions of Flang copy descriptors and default values as bytes, and earlier ones as values. */
static void copy_as_value(Importer *in, LLVMValueRef call) {
    LLVMValueRef to = LLVMGetOperand(call, 0), from = LLVMGetOperand(call, 1);
    LLVMTypeRef type =
        local_descriptor_type(in, from) ? local_descriptor_type(in, from) : local_descriptor_type(in, to);
    LLVMValueRef defaults =
        strstr(llvm_name(from), "DerivedInit") && LLVMIsAGlobalVariable(from) ? LLVMGetInitializer(from) : NULL;
    type = defaults ? LLVMTypeOf(defaults) : type;
    if (!type || !llvm_is_constant(LLVMGetOperand(call, 2), import_type(in, type)->bytes))
        return;
    LLVMBuildStore(in->flang->builder, defaults ? defaults : LLVMBuildLoad2(in->flang->builder, type, from, ""), to);
    LLVMInstructionEraseFromParent(call);
}

/* All of a function */

static void edit_instruction(Importer *in, LLVMValueRef at) {
    LLVMPositionBuilderBefore(in->flang->builder, at);
    LLVMSetCurrentDebugLocation2(in->flang->builder, LLVMInstructionGetDebugLoc(at));
    const char *callee = LLVMIsACallInst(at) ? llvm_name(LLVMGetCalledValue(at)) : "";
    if (llvm_is_opcode(at, LLVMFAdd) || llvm_is_opcode(at, LLVMFSub))
        flang_edit_sum(in, at);
    if (text_starts_with(callee, "llvm.powi.") || text_starts_with(callee, "__mlir_math_ipowi"))
        flang_expand_power(in, at);
    else if (text_starts_with(callee, "llvm.memcpy."))
        copy_as_value(in, at);
    else if (text_starts_with(callee, "rafter_omp_"))
        flang_edit_marker(in, at);
}

void flang_edit_code(Importer *in, LLVMValueRef function) {
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block)) {
        if (counts_down(block)) {
            mark_counter(in, block);
            place_implied_loop(block);
            mark_shapes(in, block);
        } else if (is_jump(LLVMGetBasicBlockTerminator(block))) {
            place_endless_loop(in, LLVMGetBasicBlockTerminator(block));
        }
        for (LLVMValueRef at = LLVMGetFirstInstruction(block), next; at; at = next) {
            next = LLVMGetNextInstruction(at);
            edit_instruction(in, at);
        }
    }
}
