/* flang_arithmetic.c: edits Flang's sums and powers into the operations that a compiler would make of them. */
#include "analyzer/frontend/ir/flang.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static LLVMValueRef call_intrinsic(Importer *in, const char *name, LLVMValueRef *arguments, unsigned count) {
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    LLVMValueRef callee =
        LLVMGetIntrinsicDeclaration(in->flang->module, LLVMLookupIntrinsicID(name, strlen(name)), &type, 1);
    return LLVMBuildCall2(in->flang->builder, LLVMGlobalGetValueType(callee), callee, arguments, count, "");
}

static bool is_fusable(LLVMValueRef product, LLVMValueRef sum) {
    return llvm_is_opcode(product, LLVMFMul) && llvm_has_one_use(product) &&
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
    if (llvm_is_opcode(sum, LLVMFSub))
        parts[side ? 0 : 2] = LLVMBuildFNeg(builder, parts[side ? 0 : 2], "");
    llvm_replace(sum, call_intrinsic(in, "llvm.fmuladd", parts, COUNT_OF(parts)));
    LLVMInstructionEraseFromParent(product);
}

static bool is_zero(LLVMValueRef value) { return LLVMIsAConstantFP(value) && LLVMIsNull(value); }

/* Of a real constant that was made complex only the 0 is left. It is added to an imaginary part, or it turns one part
 * of the other factor into the other part of the product. */
static bool is_absent_constant(LLVMValueRef term, LLVMValueRef sum) {
    LLVMValueRef whole = llvm_has_one_use(sum) ? LLVMGetUser(LLVMGetFirstUse(sum)) : NULL;
    if (!llvm_is_opcode(whole, LLVMInsertValue))
        return false;
    if (!llvm_is_opcode(term, LLVMFMul))
        return is_zero(term) && *LLVMGetIndices(whole);
    unsigned side = is_zero(LLVMGetOperand(term, 1));
    LLVMValueRef part = LLVMGetOperand(term, !side);
    return is_zero(LLVMGetOperand(term, side)) && llvm_is_opcode(part, LLVMExtractValue) &&
           *LLVMGetIndices(part) != *LLVMGetIndices(whole);
}

/* Whether it is the imaginary part of a real that was made complex, or a product with that. */
static bool is_absent_part(LLVMValueRef value) {
    if (llvm_is_opcode(value, LLVMFMul))
        return is_absent_part(LLVMGetOperand(value, 0)) || is_absent_part(LLVMGetOperand(value, 1));
    LLVMValueRef whole =
        llvm_is_opcode(value, LLVMExtractValue) && *LLVMGetIndices(value) ? LLVMGetOperand(value, 0) : NULL;
    if (llvm_is_opcode(whole, LLVMInsertValue) && *LLVMGetIndices(whole))
        value = LLVMGetOperand(whole, 1);
    return whole && is_zero(value);
}

/* Flang makes a real complex before it meets a complex number, where C leaves out the terms that are 0. */
static bool drop_absent_part(Importer *in, LLVMValueRef sum) {
    unsigned side = is_absent_part(LLVMGetOperand(sum, 1)) || is_absent_constant(LLVMGetOperand(sum, 1), sum);
    LLVMValueRef absent = LLVMGetOperand(sum, side), other = LLVMGetOperand(sum, !side);
    if (!is_absent_part(absent) && !is_absent_constant(absent, sum))
        return false;
    llvm_replace(sum, !side && llvm_is_opcode(sum, LLVMFSub) ? LLVMBuildFNeg(in->flang->builder, other, "") : other);
    if (LLVMIsAInstruction(absent) && !LLVMGetFirstUse(absent))
        LLVMInstructionEraseFromParent(absent);
    return true;
}

void flang_expand_power(Importer *in, LLVMValueRef call) {
    LLVMBuilderRef builder = in->flang->builder;
    LLVMValueRef base = LLVMGetOperand(call, 0), exponent = LLVMGetOperand(call, 1);
    LLVMTypeRef type = LLVMTypeOf(base);
    if (!llvm_multiply_out(builder, call) && llvm_is_constant(base, 2))
        llvm_replace(call,
                     LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntSLT, exponent, LLVMConstNull(type), ""),
                                     LLVMConstNull(type),
                                     LLVMBuildShl(builder, LLVMConstInt(type, 1, false), exponent, ""), ""));
}

void flang_edit_sum(Importer *in, LLVMValueRef sum) {
    if (!drop_absent_part(in, sum))
        fuse(in, sum);
}
