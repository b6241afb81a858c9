#include "analyzer/frontend/ir/flang.h"

#include "models/base/text.h"

#include <llvm-c/DebugInfo.h>
#include <llvm/Config/llvm-config.h>
#include <stdlib.h>
#include <string.h>

/* The C API has no getters for these, so they are read as operands of the metadata nodes. */
enum {
    SCOPE_PARENT = 1,
    SCOPE_NAME = 2,
    TYPE_BASE = LLVM_VERSION_MAJOR >= 21 ? 5 : 3,
    TYPE_ELEMENTS = TYPE_BASE + 1,
    VARIABLE_NAME = 1,
    VARIABLE_TYPE = 3,
    SUBRANGE_COUNT = 0,
};

/* DWARF tags */
enum {
    TAG_ARRAY = 0x01,
    TAG_CLASS = 0x02,
    TAG_MEMBER = 0x0d,
    TAG_POINTER = 0x0f,
    TAG_REFERENCE = 0x10,
    TAG_STRUCT = 0x13,
    TAG_UNION = 0x17,
    TAG_INHERITANCE = 0x1c,
    TAG_RVALUE_REFERENCE = 0x42,
};

enum { MAX_TYPE_DEPTH = 200 };

typedef struct {
    LLVMValueRef *items;
    size_t count;
} Operands;

static Operands operands_of(Importer *in, LLVMMetadataRef node) {
    LLVMValueRef value = node ? LLVMMetadataAsValue(in->context, node) : NULL;
    if (!value || !LLVMIsAMDNode(value))
        return (Operands){0};
    Operands all = {.count = LLVMGetMDNodeNumOperands(value)};
    all.items = ARENA_ARRAY(&in->scratch, LLVMValueRef, all.count);
    LLVMGetMDNodeOperands(value, all.items);
    return all;
}

static LLVMValueRef operand_value(Importer *in, LLVMMetadataRef node, unsigned index) {
    LLVMValueRef value = LLVMMetadataAsValue(in->context, node);
    return index < LLVMGetMDNodeNumOperands(value) ? LLVMGetOperand(value, index) : NULL;
}

static LLVMMetadataRef operand_node(Importer *in, LLVMMetadataRef node, unsigned index) {
    LLVMValueRef value = operand_value(in, node, index);
    return value ? LLVMValueAsMetadata(value) : NULL;
}

static const char *operand_string(Importer *in, LLVMMetadataRef node, unsigned index) {
    LLVMValueRef value = operand_value(in, node, index);
    unsigned length = 0;
    const char *text = value ? LLVMGetMDString(value, &length) : NULL;
    return text && length ? arena_strndup(in->arena, text, length) : NULL;
}

static const char *file_name(Importer *in, LLVMMetadataRef file) {
    const char *name = map_get(&in->files, file);
    if (name || !file)
        return name;
    unsigned length;
    const char *text = LLVMDIFileGetFilename(file, &length);
    name = arena_strndup(in->arena, text, length);
    if (in->flang) {
        text = LLVMDIFileGetDirectory(file, &length);
        name = flang_file_name(in, length ? arena_strndup(&in->scratch, text, length) : "", name);
    }
    map_put(&in->scratch, &in->files, file, name);
    return name;
}

static SourceLoc location(Importer *in, LLVMMetadataRef at) {
    if (!at || LLVMGetMetadataKind(at) != LLVMDILocationMetadataKind || !LLVMDILocationGetLine(at))
        return NO_LOC;
    return (SourceLoc){file_name(in, LLVMDIScopeGetFile(LLVMDILocationGetScope(at))), (int)LLVMDILocationGetLine(at),
                       (int)LLVMDILocationGetColumn(at)};
}

SourceLoc debug_instruction_loc(Importer *in, LLVMValueRef instruction) {
    return location(in, LLVMInstructionGetDebugLoc(instruction));
}

SourceSpan debug_loop_span(Importer *in, LLVMValueRef branch) {
    static const char kind[] = "llvm.loop";
    LLVMValueRef node = LLVMGetMetadata(branch, LLVMGetMDKindIDInContext(in->context, kind, sizeof kind - 1));
    if (!node)
        return (SourceSpan){0};
    LLVMMetadataRef loop = LLVMValueAsMetadata(node);
    return (SourceSpan){location(in, operand_node(in, loop, 1)), location(in, operand_node(in, loop, 2))};
}

static const SourceType *source_type(Importer *in, LLVMMetadataRef node, int depth);

static void read_members(Importer *in, LLVMMetadataRef node, SourceType *record, int depth) {
    Operands elements = operands_of(in, operand_node(in, node, TYPE_ELEMENTS));
    LLVMMetadataRef parent = operand_node(in, node, SCOPE_PARENT);
    bool in_namespace = parent && LLVMGetMetadataKind(parent) == LLVMDINamespaceMetadataKind;
    const char *scope = in_namespace ? operand_string(in, parent, SCOPE_NAME) : NULL;
    const char *name = scope ? operand_string(in, node, SCOPE_NAME) : NULL;
    VEC_EACH (element, elements) {
        LLVMMetadataRef member = *element ? LLVMValueAsMetadata(*element) : NULL;
        if (!member || LLVMGetMetadataKind(member) != LLVMDIDerivedTypeMetadataKind)
            continue;
        unsigned tag = LLVMGetDINodeTag(member);
        if ((tag != TAG_MEMBER && tag != TAG_INHERITANCE) || LLVMDITypeGetFlags(member) & LLVMDIFlagStaticMember)
            continue;
        SourceMember read = {operand_string(in, member, SCOPE_NAME), (int64_t)LLVMDITypeGetOffsetInBits(member) / 8,
                             .type = source_type(in, operand_node(in, member, TYPE_BASE), depth + 1)};
        read.shown = source_member_shown(scope, name, read.name);
        VEC_PUSH(in->arena, record->members, read);
    }
}

/* One node describes all of an array's dimensions; here each is a type of its own. */
static void read_array(Importer *in, LLVMMetadataRef node, SourceType *array, int depth) {
    const SourceType *element = source_type(in, operand_node(in, node, TYPE_BASE), depth + 1);
    Operands ranges = operands_of(in, operand_node(in, node, TYPE_ELEMENTS));
    for (size_t k = ranges.count; k-- > 1;) {
        LLVMValueRef count = operand_value(in, LLVMValueAsMetadata(ranges.items[k]), SUBRANGE_COUNT);
        SourceType *row = ARENA_NEW(in->arena, SourceType);
        *row = (SourceType){.kind = SOURCE_ARRAY, .element = element};
        if (element && count && LLVMIsAConstantInt(count) && LLVMConstIntGetSExtValue(count) > 0)
            row->bytes = element->bytes * LLVMConstIntGetSExtValue(count);
        element = row;
    }
    array->element = element;
}

static const SourceType *source_type(Importer *in, LLVMMetadataRef node, int depth) {
    const SourceType *known = map_get(&in->source_types, node);
    if (known || !node || depth > MAX_TYPE_DEPTH || in->flang)
        return known;
    LLVMMetadataKind kind = LLVMGetMetadataKind(node);
    if (kind != LLVMDIBasicTypeMetadataKind && kind != LLVMDIDerivedTypeMetadataKind &&
        kind != LLVMDICompositeTypeMetadataKind)
        return NULL;
    unsigned tag = LLVMGetDINodeTag(node);
    bool points = tag == TAG_POINTER || tag == TAG_REFERENCE || tag == TAG_RVALUE_REFERENCE;
    if (kind == LLVMDIDerivedTypeMetadataKind && !points)
        return source_type(in, operand_node(in, node, TYPE_BASE), depth + 1);

    SourceType *type = ARENA_NEW(in->arena, SourceType);
    map_put(&in->scratch, &in->source_types, node, type);
    type->bytes = (int64_t)LLVMDITypeGetSizeInBits(node) / 8;
    if (points) {
        type->kind = tag == TAG_POINTER ? SOURCE_POINTER : SOURCE_REFERENCE;
        type->element = source_type(in, operand_node(in, node, TYPE_BASE), depth + 1);
    } else if (tag == TAG_ARRAY) {
        type->kind = SOURCE_ARRAY;
        read_array(in, node, type, depth);
        for (const SourceType *item = type->element; item && !source_type_points(item); item = item->element)
            type->has_union |= item->has_union;
    } else if (tag == TAG_STRUCT || tag == TAG_CLASS || tag == TAG_UNION) {
        type->kind = SOURCE_RECORD;
        read_members(in, node, type, depth);
        type->has_union = tag == TAG_UNION;
        VEC_EACH (member, type->members)
            type->has_union |= member->type && member->type->has_union;
    } else {
        const char *name = operand_string(in, node, SCOPE_NAME);
        type->is_unsigned = name && strstr(name, "unsigned");
        type->is_real = name && (strstr(name, "float") || strstr(name, "double"));
        type->is_bool = text_equal(name, "bool") || text_equal(name, "_Bool");
    }
    return type;
}

static IrScope *read_scope(Importer *in, LLVMMetadataRef node) {
    while (node && LLVMGetMetadataKind(node) == LLVMDILexicalBlockFileMetadataKind)
        node = operand_node(in, node, SCOPE_PARENT);
    if (!node || LLVMGetMetadataKind(node) != LLVMDILexicalBlockMetadataKind)
        return NULL;
    IrScope *scope = (IrScope *)map_get(&in->scopes, node);
    if (!scope) {
        scope = arena_copy(in->arena, &(IrScope){.parent = read_scope(in, operand_node(in, node, SCOPE_PARENT))},
                           sizeof *scope);
        map_put(&in->scratch, &in->scopes, node, scope);
    }
    return scope;
}

IrScope *debug_instruction_scope(Importer *in, LLVMValueRef instruction) {
    LLVMMetadataRef place = LLVMInstructionGetDebugLoc(instruction);
    return place ? read_scope(in, LLVMDILocationGetScope(place)) : NULL;
}

static IrVariable read_variable(Importer *in, LLVMMetadataRef node) {
    return (IrVariable){operand_string(in, node, VARIABLE_NAME),
                        {file_name(in, LLVMDIVariableGetFile(node)), (int)LLVMDIVariableGetLine(node), 0},
                        source_type(in, operand_node(in, node, VARIABLE_TYPE), 0),
                        .scope = read_scope(in, LLVMDIVariableGetScope(node))};
}

static void note_label(Importer *in, LLVMValueRef instruction) {
    for (IrScope *scope = debug_instruction_scope(in, instruction); scope; scope = scope->parent)
        scope->is_jumped_into = true;
}

static IrScope *first_scope(Importer *in, LLVMValueRef at, LLVMValueRef (*next)(LLVMValueRef)) {
    while (at && !LLVMInstructionGetDebugLoc(at))
        at = next(at);
    return at ? debug_instruction_scope(in, at) : NULL;
}

/* Blocks lie in the source's order, so a case is in the middle of each scope that the block before it ends in too. */
static void note_switch(Importer *in, LLVMValueRef branch) {
    const IrScope *around = debug_instruction_scope(in, branch);
    for (unsigned k = 0; k < LLVMGetNumSuccessors(branch); k++) {
        LLVMBasicBlockRef block = LLVMGetSuccessor(branch, k), previous = LLVMGetPreviousBasicBlock(block);
        const IrScope *entered = first_scope(in, LLVMGetFirstInstruction(block), LLVMGetNextInstruction);
        for (IrScope *scope = first_scope(in, LLVMGetLastInstruction(previous), LLVMGetPreviousInstruction); scope;
             scope = scope->parent)
            scope->is_jumped_into |= ir_scope_encloses(scope, entered) && !ir_scope_encloses(scope, around);
    }
}

/* SROA derives the names of phis and of an alloca's pieces from the alloca's, so a name such as `#7#` is the tag. */
void debug_tag_value(Importer *in, LLVMValueRef value, const IrVariable *variable) {
    const char *tag = arena_printf(&in->scratch, "#%zu#", in->variables.count);
    VEC_PUSH(&in->scratch, in->variables, variable);
    LLVMSetValueName2(value, tag, strlen(tag));
}

const IrVariable *debug_variable_of(const Importer *in, LLVMValueRef value) {
    const char *name = llvm_name(value);
    size_t index = name[0] == '#' ? strtoul(name + 1, NULL, 10) : SIZE_MAX;
    return index < in->variables.count ? in->variables.items[index] : NULL;
}

void debug_describe_parameter(Importer *in, LLVMValueRef argument, IrParameter parameter) {
    if (!map_get(&in->parameters, argument))
        map_put(&in->scratch, &in->parameters, argument, arena_copy(&in->scratch, &parameter, sizeof parameter));
}

static void declare(Importer *in, LLVMValueRef storage, LLVMMetadataRef node, LLVMMetadataRef at) {
    IrVariable variable = read_variable(in, node);
    if (!variable.name || !storage)
        return;
    SourceLoc place = location(in, at);
    variable.column = place.line == variable.loc.line && !in->flang ? place.column : 0;
    if (in->flang) {
        flang_declare(in, storage, variable);
        return;
    }
    if (strstr(llvm_name(storage), ".indirect_addr") || text_starts_with(llvm_name(storage), "result.ptr")) {
        /* The object lives in the caller, and this holds its address. */
        SourceType reference = {
            .kind = SOURCE_REFERENCE, .bytes = LLVMPointerSize(in->layout), .element = variable.type};
        variable.type = arena_copy(in->arena, &reference, sizeof reference);
    }
    const IrVariable *kept = arena_copy(in->arena, &variable, sizeof variable);
    if (LLVMIsAArgument(storage))
        debug_describe_parameter(in, storage, (IrParameter){.variable = kept, .is_whole_object = true});
    else if (LLVMIsAAllocaInst(storage))
        debug_tag_value(in, storage, kept);
}

#if LLVM_VERSION_MAJOR >= 22
static void read_declarations(Importer *in, LLVMValueRef instruction) {
    for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(instruction); record; record = LLVMGetNextDbgRecord(record))
        if (LLVMDbgRecordGetKind(record) == LLVMDbgRecordDeclare)
            declare(in, LLVMDbgVariableRecordGetValue(record, 0), LLVMDbgVariableRecordGetVariable(record),
                    LLVMDbgRecordGetDebugLoc(record));
        else if (LLVMDbgRecordGetKind(record) == LLVMDbgRecordLabel)
            note_label(in, instruction);
}
#else
static void read_declarations(Importer *in, LLVMValueRef instruction) {
    if (LLVMIsADbgLabelInst(instruction))
        note_label(in, instruction);
    if (!LLVMIsADbgDeclareInst(instruction))
        return;
    Operands storage = operands_of(in, LLVMValueAsMetadata(LLVMGetOperand(instruction, 0)));
    if (storage.count)
        declare(in, storage.items[0], LLVMValueAsMetadata(LLVMGetOperand(instruction, 1)),
                LLVMInstructionGetDebugLoc(instruction));
}
#endif

static const IrVariable *as_pointer_to_stack(Importer *in, IrVariable variable) {
    variable.names_other_stack = true;
    return arena_copy(in->arena, &variable, sizeof variable);
}

/* A value stored in a variable takes its name. An argument stored in part of one is a piece of a structure. */
static void follow_store(Importer *in, LLVMValueRef store) {
    LLVMValueRef value = LLVMGetOperand(store, 0), target = LLVMGetOperand(store, 1);
    if (LLVMIsAZExtInst(value) && LLVMIsAArgument(LLVMGetOperand(value, 0))) /* a bool */
        value = LLVMGetOperand(value, 0);
    IrInstruction piece = {0};
    if (LLVMIsAArgument(value) && LLVMIsAGetElementPtrInst(target)) {
        import_address(in, target, &piece);
        target = LLVMGetOperand(target, 0);
    }
    const IrVariable *variable = LLVMIsAAllocaInst(target) ? debug_variable_of(in, target) : NULL;
    if (!variable)
        return;
    if (in->flang && LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMStructTypeKind)
        return;
    if (LLVMIsAArgument(value))
        debug_describe_parameter(in, value, (IrParameter){.variable = variable, .offset = piece.bytes});
    else if (LLVMIsAInstruction(value) && !debug_variable_of(in, value))
        debug_tag_value(in, value, LLVMIsAAllocaInst(value) ? as_pointer_to_stack(in, *variable) : variable);
}

/* SROA will leave no trace of the pointer. */
static void follow_address(Importer *in, LLVMValueRef store, StringList *aliased) {
    LLVMValueRef address = LLVMGetOperand(store, 0);
    while (LLVMIsAGetElementPtrInst(address))
        address = LLVMGetOperand(address, 0);
    const IrVariable *variable = LLVMIsAAllocaInst(address) ? debug_variable_of(in, address) : NULL;
    if (variable)
        strings_add_once(in->arena, aliased, variable->name);
}

StringList debug_tag_variables(Importer *in, LLVMValueRef function) {
    StringList aliased = {0};
    for (int pass = 0; pass < 2; pass++) {
        if (in->flang)
            (pass ? flang_edit_code : flang_describe_dummies)(in, function);
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
            for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
                if (pass == 0) {
                    read_declarations(in, at);
                } else if (LLVMIsASwitchInst(at)) {
                    note_switch(in, at);
                } else if (LLVMIsAStoreInst(at)) {
                    follow_address(in, at, &aliased);
                    follow_store(in, at);
                }
            }
    }
    return aliased;
}

static bool is_named_scope(LLVMMetadataRef scope) {
    return scope && (LLVMGetMetadataKind(scope) == LLVMDINamespaceMetadataKind ||
                     LLVMGetMetadataKind(scope) == LLVMDICompositeTypeMetadataKind);
}

char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status); // NOLINT: the C++ runtime's name

static const char *demangled(Importer *in, const char *symbol) {
    char *full = text_starts_with(symbol, "_Z") ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    if (!full)
        return symbol;
    const char *name = arena_strndup(in->arena, full, strcspn(full, "("));
    free(full);
    return name;
}

void debug_describe_function(Importer *in, LLVMValueRef function, IrFunction *out) {
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
    const char *name = subprogram ? operand_string(in, subprogram, SCOPE_NAME) : NULL;
    if (!name) {
        out->name = demangled(in, out->symbol);
        return;
    }
    LLVMMetadataRef scope = operand_node(in, subprogram, SCOPE_PARENT);
    bool in_lambda = is_named_scope(scope) && !operand_string(in, scope, SCOPE_NAME) &&
                     LLVMGetMetadataKind(scope) == LLVMDICompositeTypeMetadataKind &&
                     text_starts_with(name, "operator");
    for (; is_named_scope(scope); scope = operand_node(in, scope, SCOPE_PARENT)) {
        const char *outer = operand_string(in, scope, SCOPE_NAME);
        name = outer ? arena_printf(in->arena, "%s::%s", outer, name) : name;
    }
    out->name = name;
    out->loc = (SourceLoc){file_name(in, LLVMDIScopeGetFile(subprogram)), (int)LLVMDISubprogramGetLine(subprogram), 0};
    out->is_artificial = in_lambda || !out->loc.line;
}

void debug_describe_global(Importer *in, LLVMValueRef global, IrGlobal *out) {
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    for (unsigned k = 0; k < count; k++) {
        LLVMMetadataRef node = LLVMValueMetadataEntriesGetMetadata(entries, k);
        if (LLVMGetMetadataKind(node) == LLVMDIGlobalVariableExpressionMetadataKind)
            out->variable = read_variable(in, LLVMDIGlobalVariableExpressionGetVariable(node));
    }
    LLVMDisposeValueMetadataEntries(entries);
    if (!out->variable.name)
        out->variable.name = demangled(in, out->symbol);
}
