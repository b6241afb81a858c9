#include "analyzer/frontend/frontend.h"

#include "analyzer/frontend/libraries.h"
#include "analyzer/frontend/load.h"
#include "models/base/text.h"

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
    load.program = load_link(arena, &load, NULL, NULL);
    load_declare_costs(arena, &load);
    load.options = load_options(arena, &load, load.program,
                                request->allow_unmatched || !load_all_compiled(&load) ? NULL : &result->errors);
    bool all_found = load_choose_functions(arena, &load);
    load_run_entry(arena, &load);
    load_run_others(arena, &load);
    if (request->functions.count)
        load_rerun_refused(arena, &load);
    VEC_EACH (job, load.jobs) {
        load_add_errors(arena, result, &job->unit->errors);
        load_add_constants(arena, result, job->unit);
        all_found = all_found && job->unit->ir && !job->is_refused;
        if (job->result.nest)
            VEC_PUSH(arena, result->functions, job->result);
    }
    settings_prefer_full_names(arena, result);
    VEC_EACH (function, result->functions)
        VEC_PUSH(arena, result->callees, *function);
    list_pulled_in(arena, &load);
    *units = all_found && load_all_compiled(&load) ? load.units : (UnitList){0};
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
    load_add_errors(arena, result, &errors);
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
