/* kernels.c: what a module for a GPU says of its functions, loops and accesses. */
#include "analyzer/frontend/ir/importer.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { PTX_KERNEL_CONVENTION = 71 };

static LLVMValueRef operand_of(LLVMValueRef node, unsigned index) {
    return node && LLVMIsAMDNode(node) && index < LLVMGetMDNodeNumOperands(node) ? LLVMGetOperand(node, index) : NULL;
}

static bool is_word(LLVMValueRef value, const char *word) {
    unsigned length = 0;
    const char *text = value ? LLVMGetMDString(value, &length) : NULL;
    return text && length == strlen(word) && !memcmp(text, word, length);
}

static int64_t number_in(LLVMValueRef value) {
    return value && LLVMIsAConstantInt(value) ? LLVMConstIntGetSExtValue(value) : 0;
}

static int64_t number_attribute(Importer *in, LLVMValueRef function, const char *name) {
    LLVMAttributeRef attribute =
        LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, (unsigned)strlen(name));
    unsigned length = 0;
    const char *text = attribute ? LLVMGetStringAttributeValue(attribute, &length) : "";
    return strtoll(arena_strndup(&in->scratch, text, length), NULL, 10);
}

/* Up to LLVM 19 these facts are in a list, and later on the functions. */
static void read_annotations(Importer *in, LLVMModuleRef module) {
    static const char list[] = "nvvm.annotations";
    unsigned count = LLVMGetNamedMetadataNumOperands(module, list);
    LLVMValueRef *entries = ARENA_ARRAY(&in->scratch, LLVMValueRef, count);
    LLVMGetNamedMetadataOperands(module, list, entries);
    for (unsigned k = 0; k < count; k++) {
        LLVMValueRef subject = operand_of(entries[k], 0), key = operand_of(entries[k], 1);
        IrFunction *function = subject && LLVMIsAFunction(subject) ? map_get(&in->symbols, subject) : NULL;
        if (!function)
            continue;
        function->is_kernel |= is_word(key, "kernel");
        if (is_word(key, "maxntidx"))
            function->most_threads = number_in(operand_of(entries[k], 2));
        if (is_word(key, "minctasm"))
            function->least_blocks = number_in(operand_of(entries[k], 2));
    }
}

static void read_required_block(Importer *in, LLVMValueRef theirs, IrFunction *function) {
    static const char kind[] = "reqd_work_group_size";
    size_t count = 0;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(theirs, &count);
    for (unsigned k = 0; k < count; k++)
        if (LLVMValueMetadataEntriesGetKind(entries, k) == LLVMGetMDKindIDInContext(in->context, kind, sizeof kind - 1))
            for (unsigned axis = 0; axis < COUNT_OF(function->required_block); axis++)
                function->required_block[axis] = number_in(operand_of(
                    LLVMMetadataAsValue(in->context, LLVMValueMetadataEntriesGetMetadata(entries, k)), axis));
    LLVMDisposeValueMetadataEntries(entries);
}

void kernels_describe(Importer *in, LLVMModuleRef module) {
    in->unit->is_device = text_starts_with(LLVMGetTarget(module), "nvptx");
    if (!in->unit->is_device)
        return;
    for (LLVMValueRef theirs = LLVMGetFirstFunction(module); theirs; theirs = LLVMGetNextFunction(theirs)) {
        IrFunction *function = map_get(&in->symbols, theirs);
        function->is_device = true;
        function->is_opencl = text_ends_with(LLVMGetTarget(module), "nvcl");
        read_required_block(in, theirs, function);
        function->is_kernel = LLVMGetFunctionCallConv(theirs) == PTX_KERNEL_CONVENTION;
        function->most_threads = number_attribute(in, theirs, "nvvm.maxntid");
        function->least_blocks = number_attribute(in, theirs, "nvvm.minctasm");
    }
    VEC_EACH (global, in->unit->globals)
        (*global)->is_device = true;
    read_annotations(in, module);
}

/* A stub's name is its kernel's with a prefix, which the length in a mangled name includes. NULL for other symbols. */
static const char *kernel_symbol(Arena *arena, const char *symbol) {
    static const char prefix[] = "__device_stub__";
    const char *at = strstr(symbol, prefix), *digits = at;
    if (!at || at == symbol)
        return at ? at + strlen(prefix) : NULL;
    /* A namespace before it may end in a digit, so the length is the longest that fits. */
    while (digits > symbol && isdigit((unsigned char)digits[-1]) && strtoul(digits - 1, NULL, 10) <= strlen(at))
        digits--;
    while (*digits == '0')
        digits++;
    long length = strtol(digits, NULL, 10);
    return arena_printf(arena, "%.*s%ld%s", (int)(digits - symbol), symbol, length - (long)strlen(prefix),
                        at + strlen(prefix));
}

void ir_add_host(Arena *arena, IrUnit *unit, const IrUnit *host) {
    Arena scratch = {0};
    Map kernels = {0};
    VEC_EACH (function, unit->functions)
        if ((*function)->is_kernel && (*function)->body)
            map_put_string(&scratch, &kernels, (*function)->symbol, *function);
    VEC_EACH (item, host->functions) {
        IrFunction *function = *item;
        const char *symbol = function->body ? kernel_symbol(&scratch, function->symbol) : NULL;
        function->is_host = true;
        function->loc = symbol ? NO_LOC : function->loc; /* it has its kernel's name and place, but is no user's code */
        function->other_side = symbol ? map_get_string(&kernels, symbol) : NULL;
        if (function->other_side)
            function->other_side->other_side = function;
        VEC_PUSH(arena, unit->functions, function);
    }
    VEC_EACH (global, host->globals)
        VEC_PUSH(arena, unit->globals, *global);
    arena_release(&scratch);
}

static unsigned align_kind(void) { return LLVMGetEnumAttributeKindForName("align", strlen("align")); }

/* Whether it points into a variable that is declared as an array of numbers. */
static bool points_at_numbers(LLVMValueRef address) {
    while (LLVMIsAGetElementPtrInst(address) || LLVMIsAAddrSpaceCastInst(address) || LLVMIsAConstantExpr(address))
        address = LLVMGetOperand(address, 0);
    if (!LLVMIsAGlobalVariable(address) && !LLVMIsAAllocaInst(address))
        return false;
    LLVMTypeRef type = LLVMIsAAllocaInst(address) ? LLVMGetAllocatedType(address) : LLVMGlobalGetValueType(address);
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        type = LLVMGetElementType(type);
    return LLVMGetTypeKind(type) != LLVMStructTypeKind;
}

/* In `*(float4 *)&tile[k]`, Clang keeps the alignment of the declared array. The cast promises that of the vector. */
void kernels_align_copies(Importer *in, LLVMValueRef function) {
    unsigned of_structure = LLVMGetMDKindIDInContext(in->context, "tbaa.struct", strlen("tbaa.struct"));
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
            bool is_assignment = LLVMIsAMemCpyInst(at) && LLVMGetMetadata(at, of_structure);
            int64_t bytes = is_assignment ? number_in(LLVMGetOperand(at, 2)) : 0;
            for (unsigned k = 0; k < 2 && (bytes == 4 || bytes == 8 || bytes == 16); k++)
                if (points_at_numbers(LLVMGetOperand(at, k))) {
                    LLVMRemoveCallSiteEnumAttribute(at, k + 1, align_kind());
                    LLVMAddCallSiteAttribute(at, k + 1,
                                             LLVMCreateEnumAttribute(in->context, align_kind(), (uint64_t)bytes));
                }
        }
}

int kernels_unroll_factor(Importer *in, LLVMValueRef branch) {
    static const char kind[] = "llvm.loop";
    LLVMValueRef loop = LLVMGetMetadata(branch, LLVMGetMDKindIDInContext(in->context, kind, sizeof kind - 1));
    for (unsigned k = 1; operand_of(loop, k); k++) {
        LLVMValueRef hint = operand_of(loop, k), key = operand_of(hint, 0);
        if (is_word(key, "llvm.loop.unroll.enable") || is_word(key, "llvm.loop.unroll.full"))
            return INT_MAX;
        if (is_word(key, "llvm.loop.unroll.disable"))
            return 1;
        if (is_word(key, "llvm.loop.unroll.count"))
            return (int)number_in(operand_of(hint, 1));
    }
    return 0;
}

static OpClass update_class(LLVMValueRef update) {
    if (!LLVMIsAAtomicRMWInst(update))
        return OP_MOVE;
    switch (LLVMGetAtomicRMWBinOp(update)) {
    case LLVMAtomicRMWBinOpAdd:
    case LLVMAtomicRMWBinOpSub:
    case LLVMAtomicRMWBinOpFAdd:
    case LLVMAtomicRMWBinOpFSub:
        return OP_ADD;
    case LLVMAtomicRMWBinOpMin:
    case LLVMAtomicRMWBinOpUMin:
    case LLVMAtomicRMWBinOpFMin:
        return OP_MIN;
    case LLVMAtomicRMWBinOpMax:
    case LLVMAtomicRMWBinOpUMax:
    case LLVMAtomicRMWBinOpFMax:
        return OP_MAX;
    default:
        return OP_MOVE;
    }
}

void kernels_describe_instruction(LLVMValueRef instruction, IrInstruction *out) {
    if (out->opcode == IR_UPDATE)
        out->update = update_class(instruction);
    if (out->opcode == IR_LOAD || out->opcode == IR_STORE)
        out->alignment = (int)LLVMGetAlignment(instruction);
    for (unsigned k = 1; out->opcode == IR_CALL && k < out->operand_count; k++) {
        LLVMAttributeRef attribute = LLVMGetCallSiteEnumAttribute(instruction, k, align_kind());
        int alignment = attribute ? (int)LLVMGetEnumAttributeValue(attribute) : 0;
        if (alignment && (!out->alignment || alignment < out->alignment))
            out->alignment = alignment;
    }
}
