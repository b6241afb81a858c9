#include "analyzer/frontend/frontend.h"

#include "analyzer/frontend/allowance.h"
#include "analyzer/frontend/entry.h"
#include "analyzer/frontend/extract/extract.h"
#include "analyzer/frontend/ir/ir.h"
#include "analyzer/frontend/libraries.h"
#include "analyzer/frontend/names.h"
#include "analyzer/frontend/source/annotate.h"
#include "analyzer/frontend/support.h"
#include "analyzer/system/interrupt.h"
#include "models/base/parallel.h"
#include "models/base/text.h"
#include "models/nest/offload.h"

#include <string.h>

/* A function to extract, and the outcome. */
typedef struct {
    const IrFunction *chosen, *function; /* the second is that of its own copy of the unit, if it needs one */
    TranslationUnit *unit;
    SourceFunction result; /* its nest is NULL if there is nothing to show */
    bool is_refused;       /* so a setting that names nothing may be meant for it */
} Job;

typedef struct {
    const FrontendRequest *request;
    Frontend *result;
    UnitList units;
    Map system_headers, units_by_function;
    const IrProgram *program;
    ExtractOptions options;
    VEC(Job) jobs;
    const IrFunction *entry;
    Map covered; /* the names of the functions that the entry stands for, if they are to be skipped */
} Load;

static void add_errors(Arena *arena, Frontend *result, const SourceErrorList *errors) {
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

static void add_constants(Arena *arena, Frontend *result, const TranslationUnit *unit) {
    VEC_EACH (constant, unit->constants)
        strings_add_once(arena, &result->constants, constant->name);
}

/* Units */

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

static void load_units(Arena *arena, Load *load) {
    Frontend *result = load->result;
    compile_units(arena, load);
    VEC_EACH (item, load->units) {
        TranslationUnit *unit = *item;
        VEC_PUSH(arena, result->units, &unit->result);
        add_constants(arena, result, unit);
        if (!unit->result.is_support) {
            add_errors(arena, result, &unit->errors);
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

/* Linking changes the units, so a second program, with `changed` in place of `original`, imports them anew. */
static const IrProgram *link_units(Arena *arena, Load *load, const TranslationUnit *original,
                                   const TranslationUnit *changed) {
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

static void declare_costs(Arena *arena, Load *load) {
    Map declared = {0};
    VEC_EACH (unit, load->units)
        VEC_EACH (cost, (*unit)->comments.costs)
            declare_cost(arena, load, cost, &declared);
    VEC_EACH (unit, load->units)
        VEC_EACH (cost, (*unit)->result.config->costs)
            declare_cost(arena, load, cost, &declared);
}

/* A name that fits in full comes before one that is the end of a longer one. */
static const IrFunction *find_function(const IrProgram *program, const char *name) {
    const IrFunction *found = NULL;
    VEC_EACH (function, program->functions) {
        if (text_equal((*function)->name, name) || text_equal((*function)->symbol, name))
            return *function;
        if (!found && !(*function)->is_library && function_name_matches((*function)->language, (*function)->name, name))
            found = *function;
    }
    return found;
}

/* The options for extracting from `program`. A callee that it lacks is an error, if `errors` is given. */
static ExtractOptions options_for(Arena *arena, const Load *load, const IrProgram *program, SourceErrorList *errors) {
    ExtractOptions options = {.program = program, .declared_costs = load->options.declared_costs};
    options.lists_witnesses = load->request->lists_witnesses;
    VEC_EACH (unit, load->units)
        VEC_EACH (scoped, (*unit)->settings) {
            const Setting *setting = &scoped->setting;
            const IrFunction *function = setting->kind == SETTING_CALLS ? find_function(program, setting->name) : NULL;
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

/* Choosing functions */

/* A header's static function is compiled into each file that includes it, and is shown once. */
static void add_job(Arena *arena, Load *load, const IrFunction *function, Map *chosen) {
    const SourceText *source = sources_find(&load->result->sources, function->loc.file);
    const char *key = arena_printf(arena, "%p:%d:%s", (void *)source, function->loc.line, function->name);
    TranslationUnit *unit = map_get(&load->units_by_function, function);
    if (!unit || (unit->result.is_support && !load->request->functions.count && function != load->entry) ||
        map_get_string(chosen, key))
        return;
    map_put_string(arena, chosen, key, function);
    VEC_PUSH(arena, load->jobs, (Job){.chosen = function});
}

static bool is_excluded(const Load *load, const IrFunction *function) {
    const TranslationUnit *unit = map_get(&load->units_by_function, function);
    return unit && function->loc.file && unit->result.config->excluded.count &&
           sources_find(&unit->sources, function->loc.file) != unit->main &&
           config_excludes(unit->result.config, function->loc.file);
}

static bool is_users(const IrFunction *function) { return !function->is_library && !function->is_artificial; }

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
                      : is_users(function) && function_name_matches(function->language, function->name, wanted)) {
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

static bool all_compiled(const Load *load) {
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
    load->entry = find_function(load->program, request->entry);
    if (load->entry) {
        add_job(arena, load, load->entry, chosen);
    } else if (!request->allow_unmatched && all_compiled(load)) {
        SourceError error = {0};
        unmatched_function(arena, &load->units, load->program, request->entry, &error.error);
        VEC_PUSH(arena, load->result->errors, error);
        load->jobs.count = 0;
        return false;
    }
    return true;
}

/* Returns whether every function that was named is there. */
static bool choose_functions(Arena *arena, Load *load) {
    Map chosen = {0};
    bool all_found = true;
    VEC_EACH (wanted, load->request->functions)
        if (!choose_named(arena, load, *wanted, &chosen) && !choose_by_nvcc_symbol(arena, load, *wanted, &chosen) &&
            !load->request->allow_unmatched && all_compiled(load)) {
            SourceError error = {0};
            unmatched_function(arena, &load->units, load->program, *wanted, &error.error);
            VEC_PUSH(arena, load->result->errors, error);
            all_found = false;
        }
    if (!load->request->functions.count)
        VEC_EACH (function, load->program->functions)
            if (is_users(*function) && extract_may_loop(*function) && !is_excluded(load, *function))
                add_job(arena, load, *function, &chosen);
    return choose_entry(arena, load, &chosen) && all_found;
}

/* Extracting them */

/* A loop, or a call that stands for work of its own. */
static void find_content(Node *node, void *found) {
    if (node->kind == NODE_LOOP || (node->kind == NODE_OPERATION && node->operation.is_declared) ||
        (node->kind == NODE_NOTE && (node->note.kind == NOTE_OMITTED || node->note.code == NOTE_CALL_ASSUMED)))
        *(bool *)found = true;
}

/* Compiles the job's file again with the constants that hold for its function alone, and moves the job there. The
 * symbol changes if a constant is a template argument. */
static const IrProgram *compile_own_copy(Arena *arena, Load *load, Job *job) {
    const TranslationUnit *original = job->unit;
    TranslationUnit *copy = job->unit = arena_copy(arena, original, sizeof *original);
    copy->errors = (SourceErrorList){0};
    unit_adjust(arena, copy, job->function);
    if (!copy->ir)
        return NULL;
    const IrProgram *program = link_units(arena, load, original, copy);
    const IrFunction *wanted = job->function, *found = NULL;
    VEC_EACH (item, *ir_unit_functions(copy->ir))
        if ((*item)->body &&
            (text_equal((*item)->symbol, wanted->symbol) ||
             (!found && (*item)->loc.line == wanted->loc.line && text_equal((*item)->loc.file, wanted->loc.file))))
            found = *item;
    if (!found) {
        Error err;
        error_set(&err, wanted->loc, "`%s` is no longer compiled once its constants are set", wanted->name);
        unit_add_error(arena, copy, &err, NULL, false);
    }
    job->function = found;
    return found ? program : NULL;
}

static int64_t run_job(Arena *arena, size_t index, const ExtractAllowance *allowance, void *context) {
    Load *load = context;
    Job *job = &load->jobs.items[index];
    *job = (Job){job->chosen, job->chosen, .unit = map_get(&load->units_by_function, job->chosen)};
    const IrProgram *program =
        unit_needs_own_copy(job->unit, job->function) ? compile_own_copy(arena, load, job) : load->program;
    if (!program)
        return 0;
    ExtractOptions options = program == load->program ? load->options : options_for(arena, load, program, NULL);
    Extraction extraction = extract_nest(arena, job->function, &options, allowance);
    Nest *nest = extraction.nest;
    job->is_refused = extraction.is_refused;
    bool is_wanted = load->request->functions.count || (load->request->entry && job->chosen == load->entry);
    nodes_walk(&nest->body, find_content, &is_wanted);
    if (!is_wanted)
        return extraction.effort;
    Annotator annotator = {&load->result->sources, job->unit->as_written.openmp, job->unit->as_written.reorder,
                           unit_constant_value, job->unit};
    StepList steps = annotate_nest(arena, &annotator, nest);
    VEC_EACH (unit, load->units)
        unit_note_flags(arena, *unit, nest, (*unit)->result.path == job->unit->result.path);
    job->result = (SourceFunction){nest,
                                   unit_settle_nest(arena, job->unit, nest),
                                   job->function->symbol,
                                   &job->unit->result,
                                   steps,
                                   job->chosen == load->entry};
    VEC_EACH (unit, load->units)
        if ((*unit)->result.path != job->unit->result.path)
            unit_add_line_settings(arena, *unit, nest, &job->result.settings);
    if (extraction.offloads)
        nest_offload(arena, nest);
    if (steps.count || load->request->steps) /* launches are not rewritten */
        nest->offloaded = NULL;
    return extraction.effort;
}

/* The entry goes first, with a whole budget. */
static void run_entry(Arena *arena, Load *load) {
    VEC_EACH (job, load->jobs)
        if (load->entry && job->chosen == load->entry) {
            run_job(arena, (size_t)(job - load->jobs.items), NULL, load);
            if (job->result.nest && load->request->skip_covered && !load->request->functions.count)
                load->covered = entry_covered(arena, &job->result, &load->units);
        }
}

static int64_t run_other(Arena *arena, size_t index, const ExtractAllowance *allowance, void *context) {
    Load *load = context;
    Job *job = &load->jobs.items[index];
    if (job->chosen != load->entry && !map_get_string(&load->covered, job->chosen->name))
        return run_job(arena, index, allowance, load);
    job->unit = job->unit ? job->unit : map_get(&load->units_by_function, job->chosen);
    return 0;
}

static void run_others(Arena *arena, Load *load) {
    const FrontendRequest *request = load->request;
    IrFunctionList functions = {0};
    VEC_EACH (job, load->jobs)
        VEC_PUSH(arena, functions, (IrFunction *)job->chosen);
    Allowance allowance = allowance_for(load->program, request->files.count, request->functions.count > 0);
    allowance_share(arena, &functions, allowance, request->threads, run_other, load);
}

static void mark_callees(Arena *arena, const IrProgram *program, Map *reached) {
    for (size_t before = 0; before != reached->count;) {
        before = reached->count;
        VEC_EACH (function, program->functions)
            VEC_EACH (site, (*function)->body->callers)
                if (map_get(reached, site->caller))
                    map_put(arena, reached, *function, *function);
    }
}

/* A named function that is too large to follow whole is extracted again after its callees, so that it can defer them.
 */
static void rerun_refused(Arena *arena, Load *load) {
    Load again = *load;
    again.jobs = (__typeof__(again.jobs)){0};
    Map reached = {0};
    VEC_EACH (job, load->jobs)
        if (job->is_refused && job->chosen != load->entry)
            map_put(arena, &reached, job->chosen, job);
    mark_callees(arena, load->program, &reached);
    IrFunctionList functions = {0};
    VEC_EACH (function, load->program->functions)
        if (map_get(&reached, *function) && *function != load->entry && is_users(*function) &&
            extract_may_loop(*function) && map_get(&load->units_by_function, *function)) {
            VEC_PUSH(arena, again.jobs, (Job){.chosen = *function});
            VEC_PUSH(arena, functions, *function);
        }
    allowance_share(arena, &functions, allowance_for(load->program, load->request->files.count, false),
                    load->request->threads, run_job, &again);
    VEC_EACH (rerun, again.jobs) {
        if (rerun->result.nest)
            VEC_PUSH(arena, load->result->callees, rerun->result);
        VEC_EACH (job, load->jobs)
            if (job->is_refused && job->chosen == rerun->chosen && !rerun->is_refused)
                job->result = rerun->result;
    }
}

static void list_pulled_in(Arena *arena, Load *load) {
    Map named = {0};
    VEC_EACH (job, load->jobs)
        map_put_string(arena, &named, job->unit->result.path, job);
    SourceSet own = {0};
    VEC_EACH (unit, load->units)
        if (!(*unit)->result.is_support || map_get_string(&named, (*unit)->result.path))
            VEC_EACH (source, (*unit)->sources.files)
                sources_add(arena, &own, *source);
    VEC_EACH (source, load->result->sources.files)
        if (!sources_find(&own, (*source)->path))
            VEC_PUSH(arena, load->result->pulled_in, (*source)->path);
}

static Frontend *load_files(Arena *arena, const FrontendRequest *request, UnitList *units) {
    Frontend *result = ARENA_NEW(arena, Frontend);
    result->request = *request;
    Load load = {.request = request, .result = result};
    load_units(arena, &load);
    load.program = link_units(arena, &load, NULL, NULL);
    declare_costs(arena, &load);
    load.options = options_for(arena, &load, load.program,
                               request->allow_unmatched || !all_compiled(&load) ? NULL : &result->errors);
    bool all_found = choose_functions(arena, &load);
    run_entry(arena, &load);
    run_others(arena, &load);
    if (request->functions.count)
        rerun_refused(arena, &load);
    VEC_EACH (job, load.jobs) {
        add_errors(arena, result, &job->unit->errors);
        add_constants(arena, result, job->unit);
        all_found = all_found && job->unit->ir && !job->is_refused;
        if (job->result.nest)
            VEC_PUSH(arena, result->functions, job->result);
    }
    settings_prefer_full_names(arena, result);
    VEC_EACH (function, result->functions)
        VEC_PUSH(arena, result->callees, *function);
    list_pulled_in(arena, &load);
    *units = all_found && all_compiled(&load) ? load.units : (UnitList){0};
    return result;
}

const Frontend *frontend_load(Arena *arena, const FrontendRequest *request) {
    UnitList units, other_units;
    Frontend *result = load_files(arena, request, &units);
    StringList missing = unmatched_words(arena, &units, result), headers = {0};
    VEC_EACH (unit, units)
        libraries_mentioning(arena, *unit, &missing, &headers);
    if (headers.count) {
        FrontendRequest *wider = arena_copy(arena, request, sizeof *request);
        wider->own_headers = headers;
        Frontend *other = load_files(arena, wider, &other_units);
        if (other_units.count && unmatched_words(arena, &other_units, other).count < missing.count) {
            result = other;
            units = other_units;
        }
    }
    if (units.count)
        unmatched_report(arena, request, &units, result);
    SourceErrorList errors = result->errors;
    result->errors = (SourceErrorList){0};
    add_errors(arena, result, &errors);
    return result;
}

bool frontend_ignores(const Frontend *frontend, const char *rule, SourceLoc loc) {
    VEC_EACH (ignore, frontend->ignores)
        if (ignore->first_line <= loc.line && loc.line <= ignore->last_line &&
            (!ignore->rule || text_equal(ignore->rule, rule)) &&
            sources_find(&frontend->sources, ignore->file) == sources_find(&frontend->sources, loc.file))
            return true;
    return false;
}
