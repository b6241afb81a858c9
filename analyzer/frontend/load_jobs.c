/* load_jobs.c: extracts the chosen functions, on all cores. */
#include "analyzer/frontend/load.h"

#include "analyzer/frontend/allowance.h"
#include "analyzer/frontend/entry.h"
#include "analyzer/frontend/source/annotate.h"
#include "models/base/text.h"
#include "models/nest/offload.h"

/* A loop, or a call that stands for work of its own. */
static void find_content(Node *node, void *found) {
    if (node->kind == NODE_LOOP || (node->kind == NODE_OPERATION && node->operation.is_declared) ||
        (node->kind == NODE_NOTE && (node->note.kind == NOTE_OMITTED || node->note.code == NOTE_CALL_ASSUMED)))
        *(bool *)found = true;
}

/* Compiles the job's file again with the constants that hold for its function alone, and moves the job there. The
 * symbol changes if a constant is a template argument. */
static const IrProgram *compile_own_copy(Arena *arena, Load *load, ExtractionJob *job) {
    const TranslationUnit *original = job->unit;
    TranslationUnit *copy = job->unit = arena_copy(arena, original, sizeof *original);
    copy->errors = (SourceErrorList){0};
    unit_adjust(arena, copy, job->function);
    if (!copy->ir)
        return NULL;
    const IrProgram *program = load_link(arena, load, original, copy);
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
    ExtractionJob *job = &load->jobs.items[index];
    *job = (ExtractionJob){job->chosen, job->chosen, .unit = map_get(&load->units_by_function, job->chosen)};
    const IrProgram *program =
        unit_needs_own_copy(job->unit, job->function) ? compile_own_copy(arena, load, job) : load->program;
    if (!program)
        return 0;
    ExtractOptions options = program == load->program ? load->options : load_options(arena, load, program, NULL);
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

void load_run_entry(Arena *arena, Load *load) {
    VEC_EACH (job, load->jobs)
        if (load->entry && job->chosen == load->entry) {
            run_job(arena, (size_t)(job - load->jobs.items), NULL, load);
            if (job->result.nest && load->request->skip_covered && !load->request->functions.count)
                load->covered = entry_covered(arena, &job->result, &load->units);
        }
}

static int64_t run_other(Arena *arena, size_t index, const ExtractAllowance *allowance, void *context) {
    Load *load = context;
    ExtractionJob *job = &load->jobs.items[index];
    if (job->chosen != load->entry && !map_get_string(&load->covered, job->chosen->name))
        return run_job(arena, index, allowance, load);
    job->unit = job->unit ? job->unit : map_get(&load->units_by_function, job->chosen);
    return 0;
}

void load_run_others(Arena *arena, Load *load) {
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

void load_rerun_refused(Arena *arena, Load *load) {
    Load again = *load;
    again.jobs = (__typeof__(again.jobs)){0};
    Map reached = {0};
    VEC_EACH (job, load->jobs)
        if (job->is_refused && job->chosen != load->entry)
            map_put(arena, &reached, job->chosen, job);
    mark_callees(arena, load->program, &reached);
    IrFunctionList functions = {0};
    VEC_EACH (function, load->program->functions)
        if (map_get(&reached, *function) && *function != load->entry && load_is_users(*function) &&
            extract_may_loop(*function) && map_get(&load->units_by_function, *function)) {
            VEC_PUSH(arena, again.jobs, (ExtractionJob){.chosen = *function});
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
