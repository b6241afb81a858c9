#include "analyzer/frontend/ir/scalable.h"

#include "models/base/text.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { GRANULE_BYTES = 16, ALL_LANES = 31 };

/* The vectors' length in units of 128 bits, or 0. The attribute holds the least in its upper half and the most in its
 * lower. */
static unsigned common_scale(LLVMModuleRef module) {
    static const char name[] = "vscale_range";
    unsigned kind = LLVMGetEnumAttributeKindForName(name, sizeof name - 1), scale = 0;
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function)) {
        LLVMAttributeRef range = LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, kind);
        if (!range)
            continue;
        uint64_t bounds = LLVMGetEnumAttributeValue(range);
        if (bounds >> 32 != (uint32_t)bounds || (scale && scale != (uint32_t)bounds))
            return 0;
        scale = (uint32_t)bounds;
    }
    return scale;
}

static bool is_scalable(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMScalableVectorTypeKind; }

static LLVMTypeRef fixed_type(LLVMTypeRef type, unsigned scale) {
    return LLVMVectorType(LLVMGetElementType(type), scale * LLVMGetVectorSize(type));
}

/* A vector, or the tuple of like vectors that `svld2` gives. */
static void give_type(Importer *in, LLVMTypeRef type, unsigned scale) {
    enum { LONGEST_TUPLE = 4 };
    unsigned count = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMCountStructElementTypes(type) : 0;
    LLVMTypeRef vector = count && count <= LONGEST_TUPLE ? LLVMStructGetTypeAtIndex(type, 0) : type;
    if (is_scalable(vector))
        map_put(&in->scratch, &in->types, type,
                import_type(in, count ? LLVMArrayType2(fixed_type(vector, scale), count) : fixed_type(type, scale)));
}

/* What a call that asks for the length gives, or 0. */
static unsigned length_asked(LLVMValueRef call, unsigned scale) {
    static const char count[] = "llvm.aarch64.sve.cnt", elements[] = "bhwd";
    const char *name = llvm_name(LLVMGetCalledValue(call));
    if (text_starts_with(name, "llvm.vscale."))
        return scale;
    const char *element =
        text_starts_with(name, count) && strlen(name) == sizeof count ? strchr(elements, name[sizeof count - 1]) : NULL;
    return element && LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0)) == ALL_LANES
               ? scale * GRANULE_BYTES >> (element - elements)
               : 0;
}

/* The same value with no scalable type or length in it; NULL if it needs no change. */
static LLVMValueRef fixed_value(LLVMBuilderRef builder, LLVMValueRef at, unsigned scale) {
    unsigned length = LLVMIsACallInst(at) ? length_asked(at, scale) : 0;
    if (length)
        return LLVMConstInt(LLVMTypeOf(at), length, false);
    if (!LLVMIsAGetElementPtrInst(at) || !is_scalable(LLVMGetGEPSourceElementType(at)) || LLVMGetNumOperands(at) != 2)
        return NULL;
    LLVMValueRef index = LLVMGetOperand(at, 1);
    LLVMPositionBuilderBefore(builder, at);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(at));
    return LLVMBuildGEP2(builder, fixed_type(LLVMGetGEPSourceElementType(at), scale), LLVMGetOperand(at, 0), &index, 1,
                         "");
}

static void fix_block(Importer *in, LLVMBuilderRef builder, LLVMBasicBlockRef block, unsigned scale) {
    for (LLVMValueRef at = LLVMGetFirstInstruction(block), next; at; at = next) {
        next = LLVMGetNextInstruction(at);
        give_type(in, LLVMIsAAllocaInst(at) ? LLVMGetAllocatedType(at) : LLVMTypeOf(at), scale);
        for (int k = 0; k < LLVMGetNumOperands(at); k++)
            give_type(in, LLVMTypeOf(LLVMGetOperand(at, (unsigned)k)), scale);
        LLVMValueRef fixed = fixed_value(builder, at, scale);
        if (fixed) {
            LLVMReplaceAllUsesWith(at, fixed);
            LLVMInstructionEraseFromParent(at);
        }
    }
}

void fix_vector_length(Importer *in, LLVMModuleRef module) {
    unsigned scale = common_scale(module);
    if (!scale)
        return;
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(in->context);
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function))
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
            fix_block(in, builder, block, scale);
    LLVMDisposeBuilder(builder);
}
