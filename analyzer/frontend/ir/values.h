/* values.h: small questions about values of LLVM, for all code that reads or edits a module. */
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stdint.h>

static inline const char *llvm_name(LLVMValueRef value) {
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

static inline bool llvm_is_opcode(LLVMValueRef value, LLVMOpcode opcode) {
    return LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == opcode;
}

static inline bool llvm_is_constant(LLVMValueRef value, int64_t wanted) {
    return LLVMIsAConstantInt(value) && LLVMConstIntGetSExtValue(value) == wanted;
}

static inline bool llvm_has_one_use(LLVMValueRef value) {
    return LLVMGetFirstUse(value) && !LLVMGetNextUse(LLVMGetFirstUse(value));
}

static inline void llvm_replace(LLVMValueRef old, LLVMValueRef new) {
    LLVMReplaceAllUsesWith(old, new);
    LLVMInstructionEraseFromParent(old);
}

/* Greater powers are left to the library. */
enum { MOST_MULTIPLIED_POWER = 64 };

/* Replaces a call that raises to a small constant power by repeated squaring, as compilers do. False if it is not
 * such a power. `builder` stands before the call. */
bool llvm_multiply_out(LLVMBuilderRef builder, LLVMValueRef call);
