/* flang_code.c: edits Flang's code, before SROA, into the forms that Clang has for the same meaning. */
#include "analyzer/frontend/ir/flang.h"

#include "analyzer/frontend/ir/descriptor.h"
#include "models/base/integer.h"
#include "models/base/text.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { MOST_MULTIPLIED_POWER = 64 };

static const char counter_kind[] = "rafter.counter";

static unsigned counter_kind_id(const Importer *in) {
    return LLVMGetMDKindIDInContext(in->context, counter_kind, sizeof counter_kind - 1);
}

bool flang_is_counter(const Importer *in, LLVMValueRef phi) { return LLVMGetMetadata(phi, counter_kind_id(in)); }

static LLVMValueRef declare_marker(const Importer *in, const char *name, LLVMTypeRef signature) {
    LLVMValueRef known = LLVMGetNamedFunction(in->flang->module, name);
    return known ? known : LLVMAddFunction(in->flang->module, name, signature);
}

static bool is_opcode(LLVMValueRef value, LLVMOpcode opcode) {
    return LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == opcode;
}

static bool is_constant(LLVMValueRef value, int64_t wanted) {
    return LLVMIsAConstantInt(value) && LLVMConstIntGetSExtValue(value) == wanted;
}

static bool has_one_use(LLVMValueRef value) {
    return LLVMGetFirstUse(value) && !LLVMGetNextUse(LLVMGetFirstUse(value));
}

static void replace(LLVMValueRef old, LLVMValueRef new) {
    LLVMReplaceAllUsesWith(old, new);
    LLVMInstructionEraseFromParent(old);
}

/* Loops */

/* A counted loop's header has the counter first and the iterations that are left last, and tests only those. */
static bool counts_down(LLVMBasicBlockRef header) {
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(header), test = LLVMGetPreviousInstruction(branch);
    LLVMValueRef left = test ? LLVMGetPreviousInstruction(test) : NULL;
    return LLVMIsAPHINode(left) && left != LLVMGetFirstInstruction(header) && LLVMIsAICmpInst(test) &&
           LLVMGetICmpPredicate(test) == LLVMIntSGT && LLVMGetOperand(test, 0) == left &&
           is_constant(LLVMGetOperand(test, 1), 0) && LLVMGetNumSuccessors(branch) == 2;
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
        LLVMValueRef store = is_opcode(narrow, LLVMTrunc) ? LLVMGetNextInstruction(narrow) : NULL;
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
        LLVMValueRef load = is_opcode(step, LLVMAdd) ? LLVMIsALoadInst(LLVMGetOperand(step, 0)) : NULL;
        bool is_latch = LLVMGetIncomingBlock(counter, k) != LLVMGetPreviousBasicBlock(header);
        if (is_latch && load && LLVMGetOperand(load, 0) == variable && has_one_use(load))
            replace(load, counter);
    }
}

static bool is_jump(LLVMValueRef instruction) {
    return is_opcode(instruction, LLVMBr) && LLVMGetNumSuccessors(instruction) == 1;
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
        if (back == jump || !is_opcode(back, LLVMBr) || LLVMGetDebugLocLine(back) <= line)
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
                   is_constant(LLVMGetOperand(address, 2), DIMENSIONS_MEMBER) &&
                   is_constant(LLVMGetOperand(address, OPERANDS - 1), word)
               ? address
               : NULL;
}

/* An array constructor's implied loop keeps its position in memory. */
static bool counts_in_memory(LLVMBasicBlockRef block) {
    for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
        if (LLVMIsAStoreInst(at) && is_opcode(LLVMGetOperand(at, 0), LLVMAdd) &&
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
    LLVMValueRef user = value && has_one_use(value) ? LLVMGetUser(LLVMGetFirstUse(value)) : NULL;
    return is_opcode(user, opcode) && LLVMGetOperand(user, 0) == value ? user : NULL;
}

/* The arrays of an expression have one shape, so a dimension that its loop runs through has as many elements as the
 * loop has iterations. Such an element lies at `(counter + (lower - 1) - lower) * 1 * stride`, perhaps without the
 * first sum. In a section of the dimension, an offset is added before the stride. `use` is the first step. */
static void assume_conformance(Importer *in, LLVMValueRef use, LLVMValueRef trips) {
    LLVMValueRef shift = is_opcode(use, LLVMAdd) ? LLVMGetOperand(use, 1) : NULL;
    LLVMValueRef position = shift ? next_step(use, LLVMSub) : is_opcode(use, LLVMSub) ? use : NULL;
    LLVMValueRef stepped = next_step(position, LLVMMul), scaled = next_step(stepped, LLVMMul);
    if (!scaled || !is_constant(LLVMGetOperand(stepped, 1), 1) || counts_in_memory(LLVMGetInstructionParent(use)))
        return;
    LLVMValueRef word = dimension_word(LLVMGetOperand(scaled, 1), DIMENSION_STRIDE);
    if (!word && is_opcode(shift, LLVMSub) && LLVMGetOperand(shift, 0) == LLVMGetOperand(position, 1))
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
            if (is_constant(LLVMGetIncomingValue(counter, k), 1))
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
    if (!type || !is_constant(LLVMGetOperand(call, 2), import_type(in, type)->bytes))
        return;
    LLVMBuildStore(in->flang->builder, defaults ? defaults : LLVMBuildLoad2(in->flang->builder, type, from, ""), to);
    LLVMInstructionEraseFromParent(call);
}

/* Arithmetic */

static LLVMValueRef call_intrinsic(Importer *in, const char *name, LLVMValueRef *arguments, unsigned count) {
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    LLVMValueRef callee =
        LLVMGetIntrinsicDeclaration(in->flang->module, LLVMLookupIntrinsicID(name, strlen(name)), &type, 1);
    return LLVMBuildCall2(in->flang->builder, LLVMGlobalGetValueType(callee), callee, arguments, count, "");
}

static bool is_fusable(LLVMValueRef product, LLVMValueRef sum) {
    return is_opcode(product, LLVMFMul) && has_one_use(product) &&
           LLVMInstructionGetDebugLoc(product) == LLVMInstructionGetDebugLoc(sum);
}

/* A product that only a sum of the same statement uses is fused with it. */
static void fuse(Importer *in, LLVMValueRef sum) {
    LLVMBuilderRef builder = in->flang->builder;
    unsigned side = is_fusable(LLVMGetOperand(sum, 0), sum) ? 0 : 1;
    LLVMValueRef product = LLVMGetOperand(sum, side);
    if (!is_fusable(product, sum))
        return;
    LLVMValueRef parts[] = {LLVMGetOperand(product, 0), LLVMGetOperand(product, 1), LLVMGetOperand(sum, !side)};
    if (is_opcode(sum, LLVMFSub))
        parts[side ? 0 : 2] = LLVMBuildFNeg(builder, parts[side ? 0 : 2], "");
    replace(sum, call_intrinsic(in, "llvm.fmuladd", parts, COUNT_OF(parts)));
    LLVMInstructionEraseFromParent(product);
}

static bool is_zero(LLVMValueRef value) { return LLVMIsAConstantFP(value) && LLVMIsNull(value); }

/* Of a real constant that was made complex only the 0 is left. It is added to an imaginary part, or it turns one part
 * of the other factor into the other part of the product. */
static bool is_absent_constant(LLVMValueRef term, LLVMValueRef sum) {
    LLVMValueRef whole = has_one_use(sum) ? LLVMGetUser(LLVMGetFirstUse(sum)) : NULL;
    if (!is_opcode(whole, LLVMInsertValue))
        return false;
    if (!is_opcode(term, LLVMFMul))
        return is_zero(term) && *LLVMGetIndices(whole);
    unsigned side = is_zero(LLVMGetOperand(term, 1));
    LLVMValueRef part = LLVMGetOperand(term, !side);
    return is_zero(LLVMGetOperand(term, side)) && is_opcode(part, LLVMExtractValue) &&
           *LLVMGetIndices(part) != *LLVMGetIndices(whole);
}

/* Whether it is the imaginary part of a real that was made complex, or a product with that. */
static bool is_absent_part(LLVMValueRef value) {
    if (is_opcode(value, LLVMFMul))
        return is_absent_part(LLVMGetOperand(value, 0)) || is_absent_part(LLVMGetOperand(value, 1));
    LLVMValueRef whole = is_opcode(value, LLVMExtractValue) && *LLVMGetIndices(value) ? LLVMGetOperand(value, 0) : NULL;
    if (is_opcode(whole, LLVMInsertValue) && *LLVMGetIndices(whole))
        value = LLVMGetOperand(whole, 1);
    return whole && is_zero(value);
}

/* Flang makes a real complex before it meets a complex number, where C leaves out the terms that are 0. */
static bool drop_absent_part(Importer *in, LLVMValueRef sum) {
    unsigned side = is_absent_part(LLVMGetOperand(sum, 1)) || is_absent_constant(LLVMGetOperand(sum, 1), sum);
    LLVMValueRef absent = LLVMGetOperand(sum, side), other = LLVMGetOperand(sum, !side);
    if (!is_absent_part(absent) && !is_absent_constant(absent, sum))
        return false;
    replace(sum, !side && is_opcode(sum, LLVMFSub) ? LLVMBuildFNeg(in->flang->builder, other, "") : other);
    if (LLVMIsAInstruction(absent) && !LLVMGetFirstUse(absent))
        LLVMInstructionEraseFromParent(absent);
    return true;
}

/* By repeated squaring, as compilers do. */
static LLVMValueRef raise(LLVMBuilderRef builder, LLVMValueRef base, int64_t exponent) {
    if (exponent == 1)
        return base;
    LLVMOpcode times = LLVMGetTypeKind(LLVMTypeOf(base)) == LLVMIntegerTypeKind ? LLVMMul : LLVMFMul;
    LLVMValueRef part = raise(builder, base, exponent % 2 ? exponent - 1 : exponent / 2);
    return LLVMBuildBinOp(builder, times, part, exponent % 2 ? base : part, "");
}

static void expand_power(Importer *in, LLVMValueRef call) {
    LLVMBuilderRef builder = in->flang->builder;
    LLVMValueRef base = LLVMGetOperand(call, 0), exponent = LLVMGetOperand(call, 1);
    LLVMTypeRef type = LLVMTypeOf(base);
    bool is_integer = LLVMGetTypeKind(type) == LLVMIntegerTypeKind;
    int64_t power = LLVMIsAConstantInt(exponent) ? LLVMConstIntGetSExtValue(exponent) : 0;
    if (power > 0 && power <= MOST_MULTIPLIED_POWER)
        replace(call, raise(builder, base, power));
    else if (power < 0 && power >= -MOST_MULTIPLIED_POWER && !is_integer)
        replace(call, LLVMBuildFDiv(builder, LLVMConstReal(type, 1), raise(builder, base, -power), ""));
    else if (is_constant(base, 2))
        replace(call, LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntSLT, exponent, LLVMConstNull(type), ""),
                                      LLVMConstNull(type),
                                      LLVMBuildShl(builder, LLVMConstInt(type, 1, false), exponent, ""), ""));
}

/* Markers */

/* Erases the step that made a number of the address, so that SROA can have the variable. */
static LLVMValueRef take_back_address(LLVMValueRef call, unsigned index) {
    LLVMValueRef number = LLVMGetOperand(call, index), address = LLVMGetOperand(number, 0);
    LLVMSetOperand(call, index, LLVMConstNull(LLVMTypeOf(number)));
    if (LLVMIsAInstruction(number) && !LLVMGetFirstUse(number))
        LLVMInstructionEraseFromParent(number);
    return address;
}

/* The type of the scalar whose address the argument is; NULL if it is anything else. */
static const SourceType *listed_scalar(Importer *in, LLVMValueRef call, unsigned index) {
    LLVMValueRef number = LLVMGetOperand(call, index);
    bool is_address =
        LLVMIsAPtrToIntInst(number) || (LLVMIsAConstantExpr(number) && LLVMGetConstOpcode(number) == LLVMPtrToInt);
    const IrVariable *variable = is_address ? flang_variable_at(in, LLVMGetOperand(number, 0)) : NULL;
    return variable && variable->type && variable->type->kind == SOURCE_SCALAR ? variable->type : NULL;
}

/* The text gives each listed variable's address as the last argument. markers.h has an integer's value before that. */
static void edit_marker(Importer *in, LLVMValueRef call) {
    LLVMBuilderRef builder = in->flang->builder;
    const char *name = llvm_name(LLVMGetCalledValue(call));
    bool is_copy = strstr(name, "_copy"), restores = strstr(name, "_restore");
    if (!is_copy && !restores && !strstr(name, "_first"))
        return;
    unsigned last = LLVMGetNumArgOperands(call) - 1;
    const SourceType *scalar = listed_scalar(in, call, last);
    LLVMTypeRef wide = LLVMInt64TypeInContext(in->context);
    if (!scalar && is_copy)
        return;
    LLVMValueRef address = scalar ? take_back_address(call, last) : NULL;
    if (!scalar || scalar->is_real) {
        LLVMSetOperand(call, last, LLVMConstNull(wide));
        return;
    }
    LLVMTypeRef type = LLVMIntTypeInContext(in->context, 8 * (unsigned)scalar->bytes);
    if (!restores) {
        LLVMSetOperand(call, last - is_copy,
                       LLVMBuildSExtOrBitCast(builder, LLVMBuildLoad2(builder, type, address, ""), wide, ""));
        return;
    }
    LLVMTypeRef parameters[] = {LLVMTypeOf(LLVMGetOperand(call, 0)), wide};
    LLVMTypeRef signature = LLVMFunctionType(wide, parameters, COUNT_OF(parameters), false);
    LLVMValueRef arguments[] = {LLVMGetOperand(call, 0), LLVMConstNull(wide)};
    LLVMValueRef original = LLVMBuildCall2(builder, signature, declare_marker(in, "rafter_omp_original", signature),
                                           arguments, COUNT_OF(arguments), "");
    LLVMBuildStore(builder, LLVMBuildTruncOrBitCast(builder, original, type, ""), address);
}

static void edit_instruction(Importer *in, LLVMValueRef at) {
    LLVMPositionBuilderBefore(in->flang->builder, at);
    LLVMSetCurrentDebugLocation2(in->flang->builder, LLVMInstructionGetDebugLoc(at));
    const char *callee = LLVMIsACallInst(at) ? llvm_name(LLVMGetCalledValue(at)) : "";
    if ((is_opcode(at, LLVMFAdd) || is_opcode(at, LLVMFSub)) && !drop_absent_part(in, at))
        fuse(in, at);
    if (text_starts_with(callee, "llvm.powi.") || text_starts_with(callee, "__mlir_math_ipowi"))
        expand_power(in, at);
    else if (text_starts_with(callee, "llvm.memcpy."))
        copy_as_value(in, at);
    else if (text_starts_with(callee, "rafter_omp_"))
        edit_marker(in, at);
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
