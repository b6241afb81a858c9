#include "analyzer/frontend/ir/flang.h"

#include "analyzer/system/file.h"
#include "models/base/text.h"

#include <inttypes.h>
#include <string.h>

const char *flang_spelling(const Importer *in, const char *name, int line) {
    const NameSpellings *all = map_get_string(&in->flang->source->spellings, name);
    const char *text = all ? VEC_LAST(*all).text : name;
    for (size_t k = all ? all->count : 0; k > 0 && all->items[k - 1].line >= line; k--)
        text = all->items[k - 1].text;
    return arena_strdup(in->arena, text);
}

static const char *spell_component(const char *name, const void *in) { return flang_spelling(in, name, 0); }

/* Flang wraps the program in a `main` of its own, whose place the program takes. */
static void make_program_main(Importer *in, LLVMModuleRef module) {
    LLVMValueRef wrapper = LLVMGetNamedFunction(module, "main"), program = LLVMGetNamedFunction(module, "_QQmain");
    if (!wrapper || !program || LLVMGetFirstUse(wrapper))
        return;
    LLVMDeleteFunction(wrapper);
    LLVMSetValueName2(program, "main", strlen("main"));
    Map *procedures = &in->flang->declarations.procedures;
    map_put_string(in->arena, procedures, "main", map_get_string(procedures, "_QQmain"));
}

void flang_begin(Importer *in, LLVMModuleRef module, const FortranSource *source) {
    in->flang = ARENA_NEW(&in->scratch, FlangImport);
    *in->flang = (FlangImport){source,
                               {in->arena, .spelling = spell_component, .context = in},
                               module,
                               .builder = LLVMCreateBuilderInContext(in->context)};
    declarations_read(&in->flang->declarations, source->symbols);
    make_program_main(in, module);
}

void flang_end(Importer *in) { LLVMDisposeBuilder(in->flang->builder); }

const char *flang_file_name(const Importer *in, const char *directory, const char *name) {
    const FortranSource *source = in->flang->source;
    const char *path = path_join(in->arena, *directory ? directory : NULL, name);
    path += text_starts_with(path, source->mirror) ? strlen(source->mirror) : 0;
    path = path_absolute(in->arena, path);
    if (text_equal(path, path_absolute(in->arena, source->path)))
        return source->path;
    return source->path[0] == '/' ? path : path_relative(in->arena, ".", path);
}

const char *fortran_name_in_symbol(Arena *arena, const char *symbol) {
    if (text_starts_with(symbol, "_Q") && strrchr(symbol, 'P'))
        return strrchr(symbol, 'P') + 1;
    return symbol[0] != '_' && text_ends_with(symbol, "_") ? arena_strndup(arena, symbol, strlen(symbol) - 1) : symbol;
}

void flang_describe_function(Importer *in, LLVMValueRef function, IrFunction *out) {
    const DeclaredProcedure *procedure = map_get_string(&in->flang->declarations.procedures, out->symbol);
    map_put(&in->scratch, &in->flang->procedures, function, procedure);
    out->language = LANGUAGE_FORTRAN;
    out->has_implicit_calls = in->flang->declarations.has_implicit_calls;
    bool is_helper = out->symbol[0] == '_' && !text_starts_with(out->symbol, "_Q");
    if (is_helper || text_starts_with(out->symbol, "llvm.") || text_starts_with(out->symbol, "rafter_")) {
        out->name = out->symbol;
        out->loc = NO_LOC;
        return;
    }
    const char *name = procedure ? procedure->name : fortran_name_in_symbol(in->arena, out->symbol);
    out->name = *name ? flang_spelling(in, name, out->loc.line) : out->symbol;
}

static const SourceType *shared_storage(Importer *in, int64_t bytes) {
    SourceType type = {SOURCE_RECORD, bytes, .language = LANGUAGE_FORTRAN, .has_union = true};
    return arena_copy(in->arena, &type, sizeof type);
}

const SourceType *flang_type_of(Importer *in, const DeclaredEntity *entity) {
    return entity->attributes & DECLARED_EQUIVALENCED ? shared_storage(in, 0)
                                                      : declared_type(&in->flang->declarations, entity);
}

void flang_describe_global(Importer *in, IrGlobal *out) {
    const DeclaredEntity *entity = declarations_variable(&in->flang->declarations, out->symbol);
    out->variable.type = entity ? flang_type_of(in, entity) : NULL;
    if (entity)
        out->variable.name = flang_spelling(in, entity->name, out->variable.loc.line);
    if (map_get_string(&in->flang->declarations.commons, out->symbol)) {
        out->variable.name =
            arena_printf(in->arena, "/%s/", flang_spelling(in, fortran_name_in_symbol(in->arena, out->symbol), 0));
        map_put(&in->scratch, &in->flang->is_common, out, out);
    }
}

void flang_enter_function(Importer *in, LLVMValueRef function) {
    in->flang->procedure = map_get(&in->flang->procedures, function);
    in->flang->function = map_get(&in->symbols, function);
}

/* The variable at `offset` in the block, as `scope` or a scope around it declares that. */
static const DeclaredEntity *member_at(const DeclaredScope *scope, const char *block, int64_t offset) {
    for (; scope; scope = scope->parent)
        VEC_EACH (common, scope->commons)
            for (size_t k = 0; text_equal(common->symbol, block) && k < common->members.count; k++) {
                const DeclaredEntity *entity = declared_in(scope, common->members.items[k], 0);
                if (entity && entity->offset <= offset && offset < entity->offset + entity->bytes)
                    return entity;
            }
    return NULL;
}

static IrGlobal *new_member(Importer *in, IrGlobal *block, const DeclaredEntity *entity, const char *symbol) {
    IrGlobal *member = ARENA_NEW(in->arena, IrGlobal);
    SourceLoc loc = in->flang->function ? in->flang->function->loc : NO_LOC;
    *member = (IrGlobal){.symbol = symbol,
                         .variable = {flang_spelling(in, entity->name, loc.line), loc, flang_type_of(in, entity)},
                         .bytes = entity->bytes,
                         .common = block,
                         .common_offset = entity->offset,
                         .resolved = member};
    VEC_PUSH(in->arena, in->unit->globals, member);
    map_put_string(&in->scratch, &in->flang->common_members, symbol, member);
    return member;
}

/* Declarations that agree on a variable's place and type give one global, under the name that the first has. */
IrOperand flang_common_member(Importer *in, IrOperand address) {
    IrGlobal *block = address.global->common ? address.global->common : address.global;
    if (!in->flang->function || !map_get(&in->flang->is_common, block))
        return address;
    int64_t offset = address.integer + address.global->common_offset;
    const DeclaredEntity *entity =
        in->flang->procedure ? member_at(in->flang->procedure->scope, block->symbol, offset) : NULL;
    entity = entity ? entity
                    : member_at(map_get_string(&in->flang->declarations.commons, block->symbol), block->symbol, offset);
    address.global = block;
    address.integer = offset;
    if (!entity)
        return address;
    const char *symbol = arena_printf(in->arena, "%s+%" PRId64 " %" PRId64 " %s", block->symbol, entity->offset,
                                      entity->bytes, entity->type);
    IrGlobal *member = map_get_string(&in->flang->common_members, symbol);
    address.global = member ? member : new_member(in, block, entity, symbol);
    address.integer -= entity->offset;
    strings_add_once(in->arena, &address.global->other_names,
                     flang_spelling(in, entity->name, in->flang->function->loc.line));
    return address;
}
