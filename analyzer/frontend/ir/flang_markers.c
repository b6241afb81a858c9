/* flang_markers.c: edits the calls that stand for OpenMP's clauses in Fortran into the form of markers.h. */
#include "analyzer/frontend/ir/flang.h"

#include <string.h>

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
void flang_edit_marker(Importer *in, LLVMValueRef call) {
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
    LLVMValueRef original =
        LLVMBuildCall2(builder, signature, flang_function_named(in, "rafter_omp_original", signature), arguments,
                       COUNT_OF(arguments), "");
    LLVMBuildStore(builder, LLVMBuildTruncOrBitCast(builder, original, type, ""), address);
}
