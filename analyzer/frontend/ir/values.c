#include "analyzer/frontend/ir/values.h"

static LLVMValueRef raise(LLVMBuilderRef builder, LLVMValueRef base, int64_t exponent) {
    if (exponent == 1)
        return base;
    LLVMOpcode times = LLVMGetTypeKind(LLVMTypeOf(base)) == LLVMIntegerTypeKind ? LLVMMul : LLVMFMul;
    LLVMValueRef part = raise(builder, base, exponent % 2 ? exponent - 1 : exponent / 2);
    return LLVMBuildBinOp(builder, times, part, exponent % 2 ? base : part, "");
}

bool llvm_multiply_out(LLVMBuilderRef builder, LLVMValueRef call) {
    LLVMValueRef base = LLVMGetOperand(call, 0), exponent = LLVMGetOperand(call, 1);
    LLVMTypeRef type = LLVMTypeOf(base);
    bool is_integer = LLVMGetTypeKind(type) == LLVMIntegerTypeKind;
    int64_t power = LLVMIsAConstantInt(exponent) ? LLVMConstIntGetSExtValue(exponent) : 0;
    if (!power || power > MOST_MULTIPLIED_POWER || power < (is_integer ? 0 : -MOST_MULTIPLIED_POWER))
        return false;
    llvm_replace(call, power > 0 ? raise(builder, base, power)
                                 : LLVMBuildFDiv(builder, LLVMConstReal(type, 1), raise(builder, base, -power), ""));
    return true;
}
