/* link.c: joins units by the names of their symbols, and finds who calls whom. */
#include "analyzer/frontend/ir/callees.h"

#include "models/base/map.h"
#include "models/base/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena scratch;
    Map functions[2], globals[2]; /* by is_device: a GPU and its host have symbols of their own */
    Map units;                    /* of each definition */
    Map contested;                /* the globals that have a rival */
} Linker;

/* Whether nothing says which of two definitions the program has. One file that is built twice gives the same. */
static bool are_rivals(const Linker *linker, const void *first, SourceLoc first_loc, const IrUnit *unit,
                       SourceLoc loc) {
    const IrUnit *first_unit = map_get(&linker->units, first);
    return first_unit->is_support == unit->is_support && first_loc.file && loc.file && !loc_equal(first_loc, loc);
}

/* A weak definition yields to a strong one. */
static void define_function(Linker *linker, const IrUnit *unit, IrFunction *function) {
    const IrFunction *known = map_get_string(&linker->functions[function->is_device], function->symbol);
    if (!known || (known->body->is_mergeable && !function->body->is_mergeable)) {
        map_put_string(&linker->scratch, &linker->functions[function->is_device], function->symbol, function);
        map_put(&linker->scratch, &linker->units, function, unit);
    } else if (!function->body->is_mergeable && are_rivals(linker, known, known->loc, unit, function->loc)) {
        known->body->rival = function;
    }
}

static void define_global(Linker *linker, const IrUnit *unit, IrGlobal *global) {
    const IrGlobal *known = map_get_string(&linker->globals[global->is_device], global->symbol);
    if (!known || (!known->is_defined && global->is_defined)) {
        map_put_string(&linker->scratch, &linker->globals[global->is_device], global->symbol, global);
        map_put(&linker->scratch, &linker->units, global, unit);
    } else if (global->is_defined && are_rivals(linker, known, known->variable.loc, unit, global->variable.loc)) {
        map_put(&linker->scratch, &linker->contested, known, global);
    }
}

static void define_symbols(Linker *linker, const IrUnit *unit) {
    VEC_EACH (function, unit->functions)
        if ((*function)->body && !(*function)->is_internal)
            define_function(linker, unit, *function);
    VEC_EACH (global, unit->globals)
        if (!(*global)->is_internal)
            define_global(linker, unit, *global);
}

/* Where a class's complete constructor or destructor is the same as its base one, Clang makes it an alias of that. */
static IrFunction *find_definition(Linker *linker, const IrFunction *function) {
    const char *symbol = function->symbol, *name = function->name;
    IrFunction *defined = map_get_string(&linker->functions[function->is_device], symbol);
    for (size_t k = 1; !defined && !function->body && text_starts_with(symbol, "_ZN") && symbol[k]; k++) {
        if (symbol[k] != '1' || !strchr("CD", symbol[k - 1]))
            continue;
        char *base = arena_strdup(&linker->scratch, symbol);
        base[k] = '2';
        defined = map_get_string(&linker->functions[function->is_device], base);
        defined = defined && text_equal(defined->name, name) ? defined : NULL;
    }
    return defined;
}

static void resolve_symbols(Linker *linker, const IrUnit *unit) {
    VEC_EACH (entry, unit->functions) {
        IrFunction *function = *entry, *defined = find_definition(linker, function);
        function->resolved = defined && (!function->body || function->body->is_mergeable) ? defined : function;
    }
    VEC_EACH (entry, unit->globals) {
        IrGlobal *global = *entry, *defined = map_get_string(&linker->globals[global->is_device], global->symbol);
        global->resolved = defined && !global->is_defined ? defined : global;
        if (global->resolved != global && map_get(&linker->contested, defined)) { /* its first value is not known */
            defined->is_defined = false;
            defined->initials.count = 0;
            defined->text = NULL;
        }
    }
}

/* A variable in a COMMON block starts with what BLOCK DATA puts there, and is known by each name that it is given. */
static void settle_common_member(Arena *arena, IrGlobal *member) {
    IrGlobal *first = member->resolved;
    if (first != member) {
        VEC_EACH (name, member->other_names)
            strings_add_once(arena, &first->other_names, *name);
        return;
    }
    VEC_EACH (initial, member->common->resolved->initials)
        if (initial->offset >= member->common_offset && initial->offset < member->common_offset + member->bytes)
            VEC_PUSH(arena, member->initials, (IrInitial){initial->offset - member->common_offset, initial->value});
}

static int compare_places(const void *left, const void *right) {
    const IrFunction *a = *(IrFunction *const *)left, *b = *(IrFunction *const *)right;
    int by_file = strcmp(a->loc.file ? a->loc.file : "", b->loc.file ? b->loc.file : "");
    if (by_file)
        return by_file;
    return a->loc.line != b->loc.line ? a->loc.line - b->loc.line : strcmp(a->symbol, b->symbol);
}

static void mark_looping(const IrFunction *function) {
    if (function->body->may_loop)
        return;
    function->body->may_loop = true;
    VEC_EACH (site, function->body->callers)
        mark_looping(site->caller);
}

static void mark_launching(IrFunction *function) {
    if (function->launches)
        return;
    function->launches = true;
    VEC_EACH (site, function->body->callers)
        mark_launching((IrFunction *)site->caller);
}

static bool starts_kernel(const IrFunction *function) {
    VEC_EACH (block, function->body->blocks)
        VEC_EACH (instruction, (*block)->instructions)
            if (ir_callee(instruction) && text_equal(ir_callee(instruction)->symbol, "cudaLaunchKernel"))
                return true;
    return false;
}

/* A copy, or a function with no body here, may hold a loop. */
static bool may_become_loop(const IrOperand *callee) {
    if (callee->kind != OPERAND_FUNCTION)
        return callee->kind == OPERAND_SLOT;
    const char *symbol = callee->function->symbol;
    return !text_starts_with(symbol, "llvm.") || text_starts_with(symbol, "llvm.mem");
}

/* Returns whether the function loops, apart from what its callees with bodies do. */
static bool record_calls(Arena *arena, const IrFunction *function) {
    bool loops = function->body->loops.count > 0;
    VEC_EACH (block, function->body->blocks) {
        VEC_EACH (edge, (*block)->edges)
            loops |= (*edge)->is_tangled;
        VEC_EACH (instruction, (*block)->instructions) {
            if (instruction->opcode != IR_CALL)
                continue;
            const IrOperand *callee = &instruction->operands[instruction->operand_count - 1];
            IrBody *called = callee->kind == OPERAND_FUNCTION ? callee->function->resolved->body : NULL;
            if (called)
                VEC_PUSH(arena, called->callers, (IrCallSite){function, instruction});
            else
                loops |= may_become_loop(callee);
        }
    }
    return loops;
}

/* Recursion is a loop too. Functions are set aside once all that they call has been; those left reach a circle. */
static void mark_recursive(Arena *scratch, const IrProgram *program) {
    Map open_calls = {0};
    VEC_EACH (function, program->functions)
        VEC_EACH (site, (*function)->body->callers)
            map_put(scratch, &open_calls, site->caller, (void *)((size_t)map_get(&open_calls, site->caller) + 1));
    IrFunctionList done = {0};
    VEC_EACH (function, program->functions)
        if (!map_get(&open_calls, *function))
            VEC_PUSH(scratch, done, *function);
    for (size_t k = 0; k < done.count; k++) {
        const IrBody *body = done.items[k]->body;
        VEC_EACH (site, body->callers) {
            size_t left = (size_t)map_get(&open_calls, site->caller) - 1;
            map_put(scratch, &open_calls, site->caller, (void *)left);
            if (!left)
                VEC_PUSH(scratch, done, (IrFunction *)site->caller);
        }
    }
    VEC_EACH (function, program->functions)
        (*function)->body->may_loop |= map_get(&open_calls, *function) != NULL;
}

IrProgram *ir_link(Arena *arena, IrUnit *const *units, size_t count,
                   bool (*is_library_file)(const char *path, void *context), void *context) {
    IrProgram *program = ARENA_NEW(arena, IrProgram);
    Linker linker = {0};
    for (size_t k = 0; k < count; k++) {
        VEC_PUSH(arena, program->units, units[k]);
        define_symbols(&linker, units[k]);
    }
    for (size_t k = 0; k < count; k++) {
        resolve_symbols(&linker, units[k]);
        VEC_EACH (global, units[k]->globals)
            if ((*global)->common)
                settle_common_member(arena, *global);
        size_t first = program->functions.count;
        VEC_EACH (entry, units[k]->functions) {
            IrFunction *function = *entry;
            function->is_library =
                function->body && (!function->loc.file || is_library_file(function->loc.file, context));
            if (function->body && function->resolved == function)
                VEC_PUSH(arena, program->functions, function);
        }
        if (program->functions.count > first)
            qsort(program->functions.items + first, program->functions.count - first, sizeof(IrFunction *),
                  compare_places);
    }
    IrFunctionList looping = {0};
    VEC_EACH (function, program->functions)
        if (record_calls(arena, *function))
            VEC_PUSH(&linker.scratch, looping, *function);
    VEC_EACH (function, looping)
        mark_looping(*function);
    VEC_EACH (function, program->functions)
        if ((*function)->is_host && starts_kernel(*function))
            mark_launching(*function);
    mark_recursive(&linker.scratch, program);
    ir_find_kept_functions(arena, program);
    arena_release(&linker.scratch);
    return program;
}
