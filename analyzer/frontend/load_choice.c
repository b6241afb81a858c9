/* load_choice.c: which functions are analysed. */
#include "analyzer/frontend/load.h"

#include "analyzer/frontend/names.h"
#include "models/base/text.h"

/* A header's static function is compiled into each file that includes it, and is shown once. */
static void add_job(Arena *arena, Load *load, const IrFunction *function, Map *chosen) {
    const SourceText *source = sources_find(&load->result->sources, function->loc.file);
    const char *key = arena_printf(arena, "%p:%d:%s", (void *)source, function->loc.line, function->name);
    TranslationUnit *unit = map_get(&load->units_by_function, function);
    if (!unit || (unit->result.is_support && !load->request->functions.count && function != load->entry) ||
        map_get_string(chosen, key))
        return;
    map_put_string(arena, chosen, key, function);
    VEC_PUSH(arena, load->jobs, (ExtractionJob){.chosen = function});
}

static bool is_excluded(const Load *load, const IrFunction *function) {
    const TranslationUnit *unit = map_get(&load->units_by_function, function);
    return unit && function->loc.file && unit->result.config->excluded.count &&
           sources_find(&unit->sources, function->loc.file) != unit->main &&
           config_excludes(unit->result.config, function->loc.file);
}

bool load_is_users(const IrFunction *function) { return !function->is_library && !function->is_artificial; }

/* A name that fits in full is not also taken for the end of longer ones. */
static bool choose_named(Arena *arena, Load *load, const char *wanted, Map *chosen) {
    bool found = false;
    for (int exact = 1; exact >= 0 && !found; exact--)
        VEC_EACH (item, load->program->functions) {
            const IrFunction *function = *item;
            if (function->is_device && !function->is_kernel)
                continue;
            if (exact ? !function->is_library &&
                            (text_equal(function->name, wanted) || text_equal(function->symbol, wanted))
                      : load_is_users(function) && function_name_matches(function->language, function->name, wanted)) {
                add_job(arena, load, function, chosen);
                found = true;
            }
        }
    return found;
}

/* Of overloads, none is taken. */
static bool choose_by_nvcc_symbol(Arena *arena, Load *load, const char *symbol, Map *chosen) {
    const char *name = function_name_of_kernel(arena, symbol);
    IrFunctionList found = {0};
    VEC_EACH (function, load->program->functions)
        if (name && (*function)->is_kernel && function_name_matches((*function)->language, (*function)->name, name))
            VEC_PUSH(arena, found, *function);
    if (found.count == 1)
        add_job(arena, load, found.items[0], chosen);
    return found.count == 1;
}

bool load_all_compiled(const Load *load) {
    VEC_EACH (unit, load->units)
        if (!(*unit)->ir)
            return false;
    return true;
}

static const IrFunction *only_main(const Load *load) {
    const IrFunction *found = NULL;
    VEC_EACH (job, load->jobs) {
        if (job->chosen->is_host) /* its kernels are results of their own */
            continue;
        if (found && text_equal(job->chosen->symbol, "main"))
            return NULL;
        found = text_equal(job->chosen->symbol, "main") ? job->chosen : found;
    }
    return found;
}

static bool choose_entry(Arena *arena, Load *load, Map *chosen) {
    const FrontendRequest *request = load->request;
    if (!request->entry) {
        load->entry = request->functions.count ? NULL : only_main(load);
        return true;
    }
    load->entry = load_find_function(load->program, request->entry);
    if (load->entry) {
        add_job(arena, load, load->entry, chosen);
    } else if (!request->allow_unmatched && load_all_compiled(load)) {
        SourceError error = {0};
        unmatched_function(arena, &load->units, load->program, request->entry, &error.error);
        VEC_PUSH(arena, load->result->errors, error);
        load->jobs.count = 0;
        return false;
    }
    return true;
}

bool load_choose_functions(Arena *arena, Load *load) {
    Map chosen = {0};
    bool all_found = true;
    VEC_EACH (wanted, load->request->functions)
        if (!choose_named(arena, load, *wanted, &chosen) && !choose_by_nvcc_symbol(arena, load, *wanted, &chosen) &&
            !load->request->allow_unmatched && load_all_compiled(load)) {
            SourceError error = {0};
            unmatched_function(arena, &load->units, load->program, *wanted, &error.error);
            VEC_PUSH(arena, load->result->errors, error);
            all_found = false;
        }
    if (!load->request->functions.count)
        VEC_EACH (function, load->program->functions)
            if (load_is_users(*function) && extract_may_loop(*function) && !is_excluded(load, *function))
                add_job(arena, load, *function, &chosen);
    return choose_entry(arena, load, &chosen) && all_found;
}
