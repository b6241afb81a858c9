#include "analyzer/frontend/ir/descriptor.h"
#include "analyzer/frontend/ir/flang.h"

#include <string.h>

enum { MAX_FIELDS = 16, MAX_INITIALS = 64 };

static bool float_precision(LLVMTypeKind kind, Precision *precision) {
    static const struct {
        LLVMTypeKind kind;
        Precision precision;
    } formats[] = {{LLVMHalfTypeKind, PRECISION_FP16},      {LLVMBFloatTypeKind, PRECISION_BF16},
                   {LLVMFloatTypeKind, PRECISION_FP32},     {LLVMDoubleTypeKind, PRECISION_FP64},
                   {LLVMX86_FP80TypeKind, PRECISION_FP128}, {LLVMFP128TypeKind, PRECISION_FP128},
                   {LLVMPPC_FP128TypeKind, PRECISION_FP128}};
    for (size_t k = 0; k < COUNT_OF(formats); k++)
        if (formats[k].kind == kind) {
            *precision = formats[k].precision;
            return true;
        }
    return false;
}

static int64_t type_bytes(const Importer *in, LLVMTypeRef type) { return (int64_t)LLVMABISizeOfType(in->layout, type); }

static bool is_struct(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMStructTypeKind; }

static size_t field_count(LLVMTypeRef type) {
    return is_struct(type) ? LLVMCountStructElementTypes(type) : LLVMGetArrayLength2(type);
}

static LLVMTypeRef field_type(LLVMTypeRef type, size_t index) {
    return is_struct(type) ? LLVMStructGetTypeAtIndex(type, (unsigned)index) : LLVMGetElementType(type);
}

static int64_t field_offset(const Importer *in, LLVMTypeRef type, size_t index) {
    return is_struct(type) ? (int64_t)LLVMOffsetOfElement(in->layout, type, (unsigned)index)
                           : (int64_t)index * type_bytes(in, LLVMGetElementType(type));
}

static void import_fields(Importer *in, LLVMTypeRef type, IrType *out) {
    out->kind = IR_AGGREGATE;
    out->field_count = field_count(type) <= MAX_FIELDS ? field_count(type) : 0;
    out->fields = ARENA_ARRAY(in->arena, const IrType *, out->field_count);
    out->field_offsets = ARENA_ARRAY(in->arena, int64_t, out->field_count);
    for (size_t k = 0; k < out->field_count; k++) {
        out->fields[k] = import_type(in, field_type(type, k));
        out->field_offsets[k] = field_offset(in, type, k);
    }
}

static bool is_descriptor(const IrType *type) {
    enum { TYPE_FIELD = 4, ATTRIBUTE_FIELD, HEAD_FIELDS = 7 };
    return type->field_count >= HEAD_FIELDS && type->fields[0]->kind == IR_POINTER &&
           type->field_offsets[TYPE_FIELD] == DESCRIPTOR_TYPE &&
           type->field_offsets[ATTRIBUTE_FIELD] == DESCRIPTOR_ATTRIBUTE;
}

/* The layout cannot size a vector whose length is chosen at run time, nor whatever holds one. */
static bool has_fixed_size(LLVMTypeRef type) {
    if (is_struct(type) && LLVMCountStructElementTypes(type))
        return LLVMTypeIsSized(type) && has_fixed_size(LLVMStructGetTypeAtIndex(type, 0));
    return LLVMTypeIsSized(type) && LLVMGetTypeKind(type) != LLVMScalableVectorTypeKind;
}

const IrType *import_type(Importer *in, LLVMTypeRef type) {
    IrType *out = map_get(&in->types, type);
    if (out)
        return out;
    out = ARENA_NEW(in->arena, IrType);
    map_put(&in->scratch, &in->types, type, out);
    *out = (IrType){.kind = IR_VOID, .precision = PRECISION_INT64, .lanes = 1};
    if (!has_fixed_size(type))
        return out;
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMVectorTypeKind) {
        *out = *import_type(in, LLVMGetElementType(type));
        out->lanes = (int)LLVMGetVectorSize(type);
    } else if (kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind) {
        import_fields(in, type, out);
        out->is_descriptor = in->flang && is_descriptor(out);
    } else {
        out->bits = (int)LLVMSizeOfTypeInBits(in->layout, type);
        out->precision = ir_integer_precision(out->bits);
        out->kind = float_precision(kind, &out->precision) ? IR_FLOAT
                    : kind == LLVMPointerTypeKind          ? IR_POINTER
                                                           : IR_INTEGER;
    }
    out->bytes = (int64_t)LLVMStoreSizeOfType(in->layout, type);
    return out;
}

void import_address(Importer *in, LLVMValueRef address, IrInstruction *out) {
    unsigned count = (unsigned)LLVMGetNumOperands(address);
    IrIndex *indices = ARENA_ARRAY(in->arena, IrIndex, count);
    out->operands = ARENA_ARRAY(in->arena, IrOperand, count);
    out->operands[0] = import_operand(in, LLVMGetOperand(address, 0));
    out->operand_count = 1;
    out->indices = indices;
    LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
    for (unsigned k = 1; k < count && has_fixed_size(type); k++) {
        IrOperand index = import_operand(in, LLVMGetOperand(address, k));
        if (k > 1 && is_struct(type)) {
            out->bytes += field_offset(in, type, (size_t)index.integer);
            type = field_type(type, (size_t)index.integer);
            continue;
        }
        int64_t extent = k > 1 && LLVMGetTypeKind(type) == LLVMArrayTypeKind ? (int64_t)field_count(type) : 0;
        type = k > 1 ? LLVMGetElementType(type) : type;
        if (index.kind == OPERAND_INTEGER) {
            out->bytes = (int64_t)((uint64_t)out->bytes + (uint64_t)index.integer * (uint64_t)type_bytes(in, type));
            continue;
        }
        indices[out->operand_count - 1] = (IrIndex){type_bytes(in, type), extent, is_struct(type)};
        out->operands[out->operand_count++] = index;
    }
}

static IrOperand constant_expression(Importer *in, LLVMValueRef value, IrOperand out) {
    LLVMOpcode opcode = LLVMGetConstOpcode(value);
    IrInstruction address = {0};
    if (opcode == LLVMMul && in->flang) { /* a size in bytes, which Flang leaves to the data layout */
        IrOperand a = import_operand(in, LLVMGetOperand(value, 0)), b = import_operand(in, LLVMGetOperand(value, 1));
        a.integer = (int64_t)((uint64_t)a.integer * (uint64_t)b.integer);
        return a.kind == OPERAND_INTEGER && b.kind == OPERAND_INTEGER ? a : out;
    }
    if (opcode == LLVMGetElementPtr)
        import_address(in, value, &address);
    else if (opcode != LLVMIntToPtr && opcode != LLVMPtrToInt && opcode != LLVMBitCast && opcode != LLVMAddrSpaceCast)
        return out;
    IrOperand inner = import_operand(in, LLVMGetOperand(value, 0));
    inner.type = out.type;
    inner.integer = (int64_t)((uint64_t)inner.integer + (uint64_t)address.bytes);
    return inner.kind == OPERAND_GLOBAL && in->flang ? flang_common_member(in, inner) : inner;
}

static IrOperand constant_aggregate(Importer *in, LLVMValueRef value, IrOperand out) {
    IrOperand *fields = ARENA_ARRAY(in->arena, IrOperand, out.type->field_count);
    for (unsigned k = 0; k < out.type->field_count; k++)
        fields[k] = import_operand(in, LLVMGetAggregateElement(value, k));
    out.kind = OPERAND_AGGREGATE;
    out.fields = fields;
    return out;
}

IrOperand import_operand(Importer *in, LLVMValueRef value) {
    IrOperand out = {.kind = OPERAND_CONSTANT, .type = import_type(in, LLVMTypeOf(value))};
    LLVMBool inexact;
    if (in->flang && out.type->field_count && LLVMIsAConstant(value))
        return constant_aggregate(in, value, out);
    switch (LLVMGetValueKind(value)) {
    case LLVMArgumentValueKind:
    case LLVMInstructionValueKind:
        out.kind = OPERAND_SLOT;
        out.slot = (size_t)map_get(&in->slots, value) - 1;
        break;
    case LLVMConstantIntValueKind:
        if (out.type->bits <= 64 && out.type->lanes == 1) {
            out.kind = OPERAND_INTEGER;
            out.integer = out.type->bits == 1 ? LLVMConstIntGetZExtValue(value) != 0 : LLVMConstIntGetSExtValue(value);
        }
        break;
    case LLVMConstantPointerNullValueKind:
        out.kind = OPERAND_INTEGER;
        break;
    case LLVMConstantFPValueKind:
        out.kind = OPERAND_REAL;
        out.real = LLVMConstRealGetDouble(value, &inexact);
        break;
    case LLVMGlobalVariableValueKind:
        out.kind = OPERAND_GLOBAL;
        out.global = map_get(&in->symbols, value);
        return in->flang ? flang_common_member(in, out) : out;
    case LLVMFunctionValueKind:
        out.kind = OPERAND_FUNCTION;
        out.function = map_get(&in->symbols, value);
        break;
    case LLVMGlobalAliasValueKind:
        return import_operand(in, LLVMAliasGetAliasee(value));
    case LLVMUndefValueValueKind:
    case LLVMPoisonValueValueKind:
        out.kind = OPERAND_UNDEFINED;
        break;
    case LLVMConstantExprValueKind:
        return constant_expression(in, value, out);
    default:
        break;
    }
    return out;
}

static void collect_initials(Importer *in, LLVMValueRef value, int64_t offset, IrGlobal *out) {
    LLVMTypeRef type = LLVMTypeOf(value);
    const IrType *ours = import_type(in, type);
    if (ir_is_scalar_integer(ours)) {
        IrInitial initial = {offset, import_operand(in, value)};
        VEC_PUSH(in->arena, out->initials, initial);
    }
    if (ours->kind != IR_AGGREGATE || field_count(type) > MAX_INITIALS)
        return;
    for (size_t k = 0; k < field_count(type) && out->initials.count < MAX_INITIALS; k++) {
        LLVMValueRef field = LLVMGetAggregateElement(value, (unsigned)k);
        if (field && ours->bytes <= (int64_t)MAX_INITIALS * MAX_INITIALS)
            collect_initials(in, field, offset + field_offset(in, type, k), out);
    }
}

/* Texts do not count, nor do the constants by which Flang describes types. */
static bool points_to_variable(const Importer *in, LLVMValueRef value) {
    if (LLVMIsAGlobalVariable(value)) {
        LLVMValueRef initial = LLVMGetInitializer(value);
        if (in->flang)
            return !LLVMIsGlobalConstant(value);
        return !(LLVMIsGlobalConstant(value) && initial && LLVMIsAConstantDataArray(initial) &&
                 LLVMIsConstantString(initial));
    }
    bool has_parts = LLVMIsAConstantExpr(value) || LLVMIsAConstantArray(value) || LLVMIsAConstantStruct(value);
    for (int k = 0; has_parts && k < LLVMGetNumOperands(value); k++)
        if (points_to_variable(in, LLVMGetOperand(value, (unsigned)k)))
            return true;
    return false;
}

static bool is_only_read(LLVMValueRef address) {
    for (LLVMUseRef use = LLVMGetFirstUse(address); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        bool indexes = LLVMIsAGetElementPtrInst(user) ||
                       (LLVMIsAConstantExpr(user) && LLVMGetConstOpcode(user) == LLVMGetElementPtr);
        if (indexes ? !is_only_read(user) : !LLVMIsALoadInst(user))
            return false;
    }
    return true;
}

void import_initialiser(Importer *in, LLVMValueRef global, IrGlobal *out) {
    const IrType *type = import_type(in, LLVMGlobalGetValueType(global));
    LLVMValueRef value = LLVMGetInitializer(global);
    out->bytes = type->bytes;
    out->address_space = (int)LLVMGetPointerAddressSpace(LLVMTypeOf(global));
    out->is_defined = value && !(in->flang && LLVMGetLinkage(global) == LLVMCommonLinkage);
    /* The host may overwrite a device's variable, though no code of the device does. */
    out->is_constant = LLVMIsGlobalConstant(global) && !(out->is_device && LLVMIsExternallyInitialized(global));
    if (!value)
        return;
    out->is_only_read = out->is_internal && !out->is_device && !LLVMIsNull(value) && is_only_read(global);
    out->is_constant |= out->is_only_read && LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMArrayTypeKind;
    if (out->is_constant && LLVMIsAConstantDataArray(value) && LLVMIsConstantString(value)) {
        size_t length;
        const char *text = LLVMGetAsString(value, &length);
        out->text = arena_strndup(in->arena, text, length);
    }
    collect_initials(in, value, 0, out);
    out->starts_with_pointers = points_to_variable(in, value);
}
