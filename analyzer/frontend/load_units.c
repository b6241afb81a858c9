/* load_units.c: compiles and links the files. */
#include "analyzer/frontend/load.h"

#include "analyzer/frontend/libraries.h"
#include "analyzer/frontend/names.h"
#include "analyzer/frontend/support.h"
#include "analyzer/system/interrupt.h"
#include "models/base/parallel.h"
#include "models/base/text.h"

void load_add_errors(Arena *arena, Frontend *result, const SourceErrorList *errors) {
    VEC_EACH (error, *errors) {
        const Error *new = &error->error;
        bool is_repeat = false;
        VEC_EACH (old, result->errors)
            is_repeat = is_repeat || (old->error.line == new->line &&text_equal(old->error.file, new->file) &&
                                      text_equal(old->error.message, new->message));
        if (!is_repeat)
            VEC_PUSH(arena, result->errors, *error);
    }
}

void load_add_constants(Arena *arena, Frontend *result, const TranslationUnit *unit) {
    VEC_EACH (constant, unit->constants)
        strings_add_once(arena, &result->constants, constant->name);
}

typedef struct {
    const FrontendRequest *request;
    InputFileList files;
    const ModuleCatalog *modules;
    TranslationUnit **units;
} UnitBatch;

static void load_unit(Arena *arena, size_t index, void *context) {
    const UnitBatch *batch = context;
    batch->units[index] = unit_load(arena, batch->request, &batch->files.items[index], batch->modules);
}

/* Flang works in scratch folders, which an interrupt must not leave behind. */
static void load_batch(Arena *arena, UnitBatch *batch, ModuleCatalog *modules) {
    sigset_t held = interrupts_hold();
    modules_compile(arena, modules, &batch->files);
    if (!modules->files.count)
        interrupts_release(&held);
    batch->modules = modules;
    batch->units = ARENA_ARRAY(arena, TranslationUnit *, batch->files.count);
    parallel_for(arena, batch->files.count, batch->request->threads, load_unit, batch);
    interrupts_release(&held);
}

/* A supporting file that does not compile is passed over, so the functions that it defines have no body. */
static void compile_units(Arena *arena, Load *load) {
    FrontendRequest *supporting = arena_copy(arena, load->request, sizeof *load->request);
    supporting->driver = NULL;
    SupportSearch search = {load->request, .units = &load->units};
    ModuleCatalog modules = {.request = load->request};
    search.modules = &modules;
    for (UnitBatch batch = {load->request, .files = load->request->files}; batch.files.count;
         batch = (UnitBatch){supporting, .files = support_next(arena, &search)}) {
        load_batch(arena, &batch, &modules);
        for (size_t k = 0; k < batch.files.count; k++) {
            batch.units[k]->result.is_support = batch.request == supporting;
            if (batch.units[k]->ir || batch.request != supporting)
                VEC_PUSH(arena, load->units, batch.units[k]);
        }
    }
}

void load_units(Arena *arena, Load *load) {
    Frontend *result = load->result;
    compile_units(arena, load);
    VEC_EACH (item, load->units) {
        TranslationUnit *unit = *item;
        VEC_PUSH(arena, result->units, &unit->result);
        load_add_constants(arena, result, unit);
        if (!unit->result.is_support) {
            load_add_errors(arena, result, &unit->errors);
            VEC_EACH (note, unit->notes)
                VEC_PUSH(arena, result->notes, *note);
        }
        VEC_EACH (ignore, unit->comments.ignores)
            VEC_PUSH(arena, result->ignores, *ignore);
        VEC_EACH (source, unit->sources.files)
            sources_add(arena, &result->sources, *source);
        VEC_EACH (path, unit->sources.system_headers)
            map_put_string(arena, &load->system_headers, *path, *path);
        if (unit->ir)
            VEC_EACH (function, *ir_unit_functions(unit->ir))
                map_put(arena, &load->units_by_function, *function, unit);
    }
}

static bool is_library_file(const char *path, void *context) {
    const Load *load = context;
    return libraries_hold(&load->system_headers, &load->result->sources, path);
}

const IrProgram *load_link(Arena *arena, Load *load, const TranslationUnit *original, const TranslationUnit *changed) {
    VEC(IrUnit *) units = {0};
    VEC_EACH (item, load->units) {
        const TranslationUnit *unit = changed && *item == original ? changed : *item;
        Error err;
        IrUnit *ir = unit->ir && changed && unit != changed ? unit_import(arena, &unit->result, &err) : unit->ir;
        if (ir)
            VEC_PUSH(arena, units, ir);
        if (ir && (*item)->result.is_support)
            ir->is_support = true;
    }
    return ir_link(arena, units.items, units.count, is_library_file, load);
}

static void declare_cost(Arena *arena, Load *load, const DeclaredCost *cost, Map *declared) {
    VEC_EACH (unit, load->units)
        if ((*unit)->ir)
            VEC_EACH (function, *ir_unit_functions((*unit)->ir)) {
                const char *name = (*function)->name;
                if (function_name_matches((*function)->language, name, cost->function) &&
                    !map_get_string(declared, name)) {
                    map_put_string(arena, declared, name, name);
                    VEC_PUSH(arena, load->options.declared_costs, (DeclaredCost){name, cost->flops});
                }
            }
}

void load_declare_costs(Arena *arena, Load *load) {
    Map declared = {0};
    VEC_EACH (unit, load->units)
        VEC_EACH (cost, (*unit)->comments.costs)
            declare_cost(arena, load, cost, &declared);
    VEC_EACH (unit, load->units)
        VEC_EACH (cost, (*unit)->result.config->costs)
            declare_cost(arena, load, cost, &declared);
}

const IrFunction *load_find_function(const IrProgram *program, const char *name) {
    const IrFunction *found = NULL;
    VEC_EACH (function, program->functions) {
        if (text_equal((*function)->name, name) || text_equal((*function)->symbol, name))
            return *function;
        if (!found && !(*function)->is_library && function_name_matches((*function)->language, (*function)->name, name))
            found = *function;
    }
    return found;
}

ExtractOptions load_options(Arena *arena, const Load *load, const IrProgram *program, SourceErrorList *errors) {
    ExtractOptions options = {.program = program, .declared_costs = load->options.declared_costs};
    options.lists_witnesses = load->request->lists_witnesses;
    VEC_EACH (unit, load->units)
        VEC_EACH (scoped, (*unit)->settings) {
            const Setting *setting = &scoped->setting;
            const IrFunction *function =
                setting->kind == SETTING_CALLS ? load_find_function(program, setting->name) : NULL;
            if (setting->kind <= SETTING_TAKEN) {
                VEC_PUSH(arena, options.given, *setting);
                VEC_LAST(options.given).last_line = setting->kind == SETTING_TAKEN ? unit_setting_last_line(scoped) : 0;
                if (setting->kind == SETTING_SIZE && scoped->function) {
                    VEC_LAST(options.given).place = source_loc(scoped->source, scoped->function->whole.start);
                    VEC_LAST(options.given).last_line = source_loc(scoped->source, scoped->function->whole.end).line;
                }
            } else if (function) {
                VEC_PUSH(arena, options.callees,
                         (NamedCallee){setting->place, unit_setting_last_line(scoped), function});
            } else if (setting->kind == SETTING_CALLS && errors && setting->from != FROM_RECORD) {
                SourceError error = {0};
                unmatched_function(arena, &load->units, program, setting->name, &error.error);
                VEC_PUSH(arena, *errors, error);
            }
        }
    return options;
}
