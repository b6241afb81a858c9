#include "analyzer/frontend/ir/flang.h"

#include "models/base/text.h"

#include <string.h>

static const DeclaredScope *own_scope(const Importer *in) {
    return in->flang->procedure ? in->flang->procedure->scope : NULL;
}

static IrVariable *keep(Importer *in, LLVMValueRef storage, IrVariable variable) {
    IrVariable *kept = arena_copy(in->arena, &variable, sizeof variable);
    map_put(&in->scratch, &in->flang->variables, storage, kept);
    return kept;
}

const IrVariable *flang_variable_at(Importer *in, LLVMValueRef address) {
    IrOperand global = LLVMIsAConstant(address) ? import_operand(in, address) : (IrOperand){0};
    if (global.kind == OPERAND_GLOBAL)
        return global.integer ? NULL : &global.global->variable;
    return map_get(&in->flang->variables, address);
}

/* Dummy arguments */

static void describe_dummy(Importer *in, LLVMValueRef argument, const DeclaredEntity *entity) {
    SourceLoc loc = in->flang->function->loc;
    IrVariable *variable = keep(
        in, argument, (IrVariable){flang_spelling(in, entity->name, loc.line), loc, .type = flang_type_of(in, entity)});
    debug_describe_parameter(
        in, argument,
        (IrParameter){.variable = variable,
                      .is_whole_object = LLVMGetTypeKind(LLVMTypeOf(argument)) == LLVMPointerTypeKind,
                      .is_restrict = !(entity->attributes & (DECLARED_POINTER | DECLARED_TARGET))});
}

static void describe_length(Importer *in, LLVMValueRef argument, const DeclaredEntity *text) {
    SourceLoc loc = in->flang->function->loc;
    IrVariable length = {arena_printf(in->arena, "len(%s)", flang_spelling(in, text->name, loc.line)), loc,
                         .type = NULL};
    if (LLVMGetTypeKind(LLVMTypeOf(argument)) == LLVMIntegerTypeKind)
        debug_describe_parameter(in, argument, (IrParameter){.variable = keep(in, argument, length)});
}

static const DeclaredEntity *result_of(const DeclaredScope *scope) {
    VEC_EACH (entity, scope->entities)
        if ((*entity)->attributes & DECLARED_RESULT)
            return *entity;
    return NULL;
}

/* A result that is not returned in registers comes first, and a text has its length after it. The lengths of other
 * texts and the host's variables come last. */
void flang_describe_dummies(Importer *in, LLVMValueRef function) {
    const DeclaredScope *scope = own_scope(in);
    const DeclaredEntity *result = scope ? result_of(scope) : NULL;
    unsigned count = LLVMCountParams(function), next = 0;
    bool is_text =
        result && !result->shape && text_starts_with(result->type, "CHARACTER") && !declared_has_descriptor(result);
    if (result && count &&
        (is_text || LLVMGetTypeKind(LLVMGetReturnType(LLVMGlobalGetValueType(function))) == LLVMVoidTypeKind)) {
        describe_dummy(in, LLVMGetParam(function, 0), result);
        next = 1 + is_text;
    }
    size_t length = next + (scope ? in->flang->procedure->dummies.count : 0);
    for (size_t k = 0; scope && k < in->flang->procedure->dummies.count && next < count; k++, next++) {
        const DeclaredEntity *entity = declared_in(scope, in->flang->procedure->dummies.items[k], 0);
        if (!entity || entity->scope != scope)
            continue;
        describe_dummy(in, LLVMGetParam(function, next), entity);
        if (text_starts_with(entity->type ? entity->type : "", "CHARACTER") && !declared_has_descriptor(entity) &&
            length < count)
            describe_length(in, LLVMGetParam(function, (unsigned)length++), entity);
    }
}

/* The host's variables, which an internal procedure gets in one structure: an address or a descriptor for each. */

static LLVMValueRef without_offset(Importer *in, LLVMValueRef address, int64_t *offset) {
    for (; LLVMIsAGetElementPtrInst(address); address = LLVMGetOperand(address, 0)) {
        IrInstruction step = {0};
        import_address(in, address, &step);
        *offset += step.bytes;
    }
    return address;
}

/* Where the copy in `local` was taken from; or NULL. */
static LLVMValueRef copied_from(LLVMValueRef local) {
    for (LLVMUseRef use = LLVMGetFirstUse(local); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAMemCpyInst(user) && LLVMGetOperand(user, 0) == local)
            return LLVMGetOperand(user, 1);
        if (LLVMIsAStoreInst(user) && LLVMIsALoadInst(LLVMGetOperand(user, 0)))
            return LLVMGetOperand(LLVMGetOperand(user, 0), 0);
    }
    return NULL;
}

static SourceType *host_structure(Importer *in, LLVMValueRef argument) {
    const IrVariable *known = flang_variable_at(in, argument);
    if (known)
        return text_equal(known->name, "host") && !known->loc.line ? (SourceType *)known->type : NULL;
    SourceType *type = arena_copy(in->arena, &(SourceType){SOURCE_RECORD, .language = LANGUAGE_FORTRAN}, sizeof *type);
    debug_describe_parameter(in, argument,
                             (IrParameter){.variable = keep(in, argument, (IrVariable){"host", .type = type}),
                                           .is_whole_object = true,
                                           .is_host = true});
    return type;
}

static void declare_hosts(Importer *in, LLVMValueRef storage, const DeclaredEntity *entity, IrVariable variable) {
    enum { MOST_COPIES = 3 };
    int64_t offset = 0;
    LLVMValueRef place = LLVMIsALoadInst(storage) ? without_offset(in, LLVMGetOperand(storage, 0), &offset) : storage;
    int copies = 0;
    for (; LLVMIsAAllocaInst(place) && copied_from(place) && copies < MOST_COPIES; copies++)
        place = without_offset(in, copied_from(place), &offset);
    SourceType *host = LLVMIsAArgument(place) ? host_structure(in, place) : NULL;
    SourceType reference = {SOURCE_REFERENCE, LLVMPointerSize(in->layout), .language = LANGUAGE_FORTRAN,
                            .element = variable.type};
    const SourceType *type = copies ? declared_descriptor_type(&in->flang->declarations, entity)
                                    : arena_copy(in->arena, &reference, sizeof reference);
    if (host && type)
        VEC_PUSH(in->arena, host->members, (SourceMember){variable.name, offset, .type = type});
    if (!copies)
        keep(in, storage, variable);
}

/* Locals */

/* BLOCK constructs may each declare the name anew. */
static const DeclaredEntity *entity_for(Importer *in, LLVMValueRef storage, const char *name) {
    const DeclaredEntity *first = declared_in(own_scope(in), name, 0), *entity = first;
    LLVMTypeRef held = LLVMIsAAllocaInst(storage) ? LLVMGetAllocatedType(storage) : NULL;
    for (int skipped = 1; held && entity; entity = declared_in(own_scope(in), name, skipped++)) {
        const SourceType *type = declared_type(&in->flang->declarations, entity);
        const IrType *ours = import_type(in, held);
        if (type && (type->bytes == ours->bytes || !type->bytes) && (ours->kind != IR_INTEGER || !type->is_real) &&
            (ours->kind != IR_FLOAT || type->is_real || type->kind == SOURCE_ARRAY))
            return entity;
    }
    return first;
}

/* What a BLOCK construct declares inside one of OpenMP's, each thread has for itself. */
static const IrScope *scope_of(Importer *in, LLVMValueRef function, int line) {
    int open = 0;
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
            const char *callee = LLVMIsACallInst(at) ? llvm_name(LLVMGetCalledValue(at)) : "";
            if (text_starts_with(callee, "rafter_omp_") && debug_instruction_loc(in, at).line < line)
                open += text_starts_with(callee, "rafter_omp_begin") - text_starts_with(callee, "rafter_omp_end");
        }
    return open > 0 ? ARENA_NEW(in->arena, IrScope) : NULL;
}

void flang_declare(Importer *in, LLVMValueRef storage, IrVariable variable) {
    const DeclaredEntity *entity = entity_for(in, storage, variable.name);
    IrVariable *dummy = LLVMIsAArgument(storage) ? map_get(&in->flang->variables, storage) : NULL;
    if (dummy)
        dummy->loc = variable.loc;
    if (!LLVMIsAInstruction(storage))
        return;
    variable.name = flang_spelling(in, variable.name, in->flang->function->loc.line);
    variable.type = entity ? flang_type_of(in, entity) : NULL;
    int64_t offset = 0;
    if (entity && entity->scope != own_scope(in)) {
        declare_hosts(in, storage, entity, variable);
        return;
    }
    if (entity && entity->attributes & DECLARED_EQUIVALENCED)
        storage = without_offset(in, storage, &offset);
    if (!LLVMIsAAllocaInst(storage) || debug_variable_of(in, storage))
        return;
    if (LLVMGetNamedFunction(in->flang->module, "rafter_omp_begin_"))
        variable.scope = scope_of(in, LLVMGetBasicBlockParent(LLVMGetInstructionParent(storage)), variable.loc.line);
    debug_tag_value(in, storage, keep(in, storage, variable));
}
