#include "analyzer/frontend/unmatched.h"

#include "analyzer/frontend/names.h"
#include "models/base/text.h"
#include "models/nest/short_names.h"
#include "models/rewrite/steps.h"

#include <ctype.h>
#include <string.h>

enum { MOST_NAMES = 12 };

typedef struct {
    Arena *arena;
    const FrontendRequest *request;
    const UnitList *units;
    Frontend *result;
} NameSearch;

static StringList written_functions(Arena *arena, const UnitList *units, bool templates_only) {
    StringList names = {0};
    VEC_EACH (unit, *units)
        VEC_EACH (source, (*unit)->sources.files)
            VEC_EACH (function, (*source)->functions)
                if (function->is_template || !templates_only)
                    VEC_PUSH(arena, names, function->name);
    return names;
}

static void unmatched_kernel(Arena *arena, const IrProgram *program, SourceLoc file, const char *wanted, Error *err) {
    StringList names = {0};
    VEC_EACH (function, program->functions)
        if ((*function)->is_kernel)
            VEC_PUSH(arena, names, (*function)->name);
    error_set(err, file, "no kernel named `%s` is defined, and only kernels are analysed in this file", wanted);
    if (names.count)
        error_remedy(err, "the nearest are %s", strings_nearest(arena, &names, wanted, MOST_NAMES / 2));
    else
        error_remedy(err, "give the file that holds its body, or that launches it if it is a template");
}

void unmatched_function(Arena *arena, const UnitList *units, const IrProgram *program, const char *wanted, Error *err) {
    SourceLoc file = {.file = units->count == 1 ? units->items[0]->result.path : NULL};
    StringList templates = written_functions(arena, units, true), names = written_functions(arena, units, false);
    if (!strchr(wanted, '<') && strings_contain(&templates, function_name_bare(arena, wanted))) {
        error_set(err, file, "`%s` is a template that nothing instantiates", wanted);
        error_remedy(err, "give its arguments, as in `--instantiate '%s<float>'`", wanted);
        return;
    }
    if (units->count == 1 && units->items[0]->as_written.driver->is_device) {
        unmatched_kernel(arena, program, file, wanted, err);
        return;
    }
    VEC_EACH (function, program->functions)
        if (!(*function)->is_library && !(*function)->is_artificial)
            VEC_PUSH(arena, names, (*function)->name);
    error_set(err, file, "no function named `%s` is defined", wanted);
    if (names.count)
        error_remedy(err, "the nearest are %s", strings_nearest(arena, &names, wanted, MOST_NAMES / 2));
    else
        error_remedy(err, "give the file that holds its body");
}

static void add_error(const NameSearch *search, const Error *err) {
    VEC_PUSH(search->arena, search->result->errors, (SourceError){.error = *err});
}

static void check_template(const NameSearch *search, const char *name) {
    VEC_EACH (unit, *search->units)
        if (unit_has_template(search->arena, *unit, name))
            return;
    Error err;
    StringList names = written_functions(search->arena, search->units, true);
    error_set(&err, NO_LOC, "--instantiate: there is no template for `%s`", name);
    if (names.count)
        error_remedy(&err, "the nearest are %s", strings_nearest(search->arena, &names, name, MOST_NAMES / 2));
    else
        error_remedy(&err, "give the C++ file that defines or includes it");
    add_error(search, &err);
}

static void list_constants(Arena *arena, const TranslationUnit *unit, StringList *names) {
    VEC_EACH (source, unit->sources.files)
        VEC_EACH (constant, (*source)->constants) {
            const char *value = (*source)->text + constant->value.start;
            bool is_number = constant->kind != CONSTANT_MACRO || isdigit((unsigned char)value[strspn(value, "( ")]);
            if (is_number && !constant->is_mutable &&
                (*source == unit->main || strstr(unit->main->text, constant->name)))
                VEC_PUSH(arena, *names, constant->name);
        }
}

/* What a setting of this kind could name in the nest: its sizes, or the lines of its loops or branches on data. */
static void list_subjects(Arena *arena, const Nest *nest, SettingKind kind, StringList *names) {
    VEC_EACH (size, nest->sizes)
        if (kind == SETTING_SIZE && size->kind == SIZE_VARIABLE)
            VEC_PUSH(arena, *names, size->name);
    SourceLocList places = setting_places(arena, kind, nest);
    VEC_EACH (place, places)
        VEC_PUSH(arena, *names, arena_printf(arena, "%d", place->line));
}

static void list_candidates(Arena *arena, const Nest *nest, const Setting *setting, StringList *names) {
    if (setting->kind != SETTING_SIZE)
        return;
    SizeMeaning meaning = size_meaning(nest, setting->name);
    VEC_EACH (size, nest->sizes)
        if (size_is_candidate(size, setting->name, meaning))
            VEC_PUSH(arena, *names, size->name);
}

static void describe(Arena *arena, const Setting *setting, const char *function, const StringList *names, Error *err) {
    const char *where = function ? arena_printf(arena, " in `%s`", function) : "";
    if (setting->formulas) {
        error_set(err, setting->said_at, "there is no GPU kernel for `%s`%s", setting->name, where);
        error_remedy(err, "name a kernel with --function; a host function's launches are those in its code");
        return;
    }
    if (setting->kind == SETTING_SIZE) {
        error_set(err, setting->said_at, "there is no size named `%s`%s", setting->name, where);
        if (names->count)
            error_remedy(err, "the sizes are %s", strings_nearest(arena, names, setting->name, MOST_NAMES));
        else
            error_remedy(err, "the code has no sizes; to define a macro, add `-- -D%s=VALUE`", setting->name);
        return;
    }
    const char *line = arena_printf(arena, "%d", setting->place.line);
    error_set(err, setting->said_at, "there is no %s at line %s%s%s", setting_subject(setting->kind)->phrase, line,
              setting->place.file ? " of " : "", setting->place.file ? setting->place.file : "");
    if (names->count)
        error_remedy(err, "the lines that have one are %s", strings_nearest(arena, names, line, MOST_NAMES));
    else
        error_remedy(err, "the analysed code has none%s",
                     setting->kind >= SETTING_CALLS ? "" : "; use --set for a loop whose bound is a size");
}

/* `owner` is the unit whose comment or configuration it is; NULL for a flag. Those may be about functions that are not
 * analysed this time. */
static void check_setting(const NameSearch *search, const TranslationUnit *owner, const ScopedSetting *scoped) {
    Arena *arena = search->arena;
    Setting unscoped = scoped->setting;
    unscoped.function = NULL;
    StringList names = {0}, functions = {0}, candidates = {0};
    size_t reached = 0;
    const Nest *first = NULL;
    VEC_EACH (function, search->result->functions) {
        const Nest *nest = function->nest;
        VEC_PUSH(arena, functions, nest->name);
        if (scoped->setting.function ? !function_name_matches(nest->language, nest->name, scoped->setting.function)
                                     : !unit_setting_holds(owner, scoped, nest->name, nest->loc))
            continue;
        if (setting_applies(&unscoped, nest))
            return;
        first = reached++ ? first : nest;
        list_subjects(arena, nest, unscoped.kind, &names);
        list_candidates(arena, nest, &unscoped, &candidates);
    }
    if ((unscoped.kind == SETTING_SIZE && strings_contain(&search->result->constants, unscoped.name)) ||
        (!reached && (owner || !functions.count)))
        return;
    Error err;
    VEC_EACH (unit, *search->units)
        if (unscoped.kind == SETTING_SIZE)
            list_constants(arena, *unit, &names);
    if (candidates.count) {
        error_set(&err, unscoped.said_at, "`%s` is ambiguous: it fits more than one size", unscoped.name);
        error_remedy(&err, "say which: %s", strings_nearest(arena, &candidates, unscoped.name, MOST_NAMES));
    } else if (reached) {
        const char *function = scoped->function ? scoped->function->name : scoped->setting.function;
        /* A flag has no line, so the place is where its size was looked for. */
        if (!unscoped.said_at.file && unscoped.kind == SETTING_SIZE && reached == 1) {
            unscoped.said_at = first->loc;
            function = first->name;
        } else if (!unscoped.said_at.file && unscoped.kind == SETTING_SIZE && search->request->files.count == 1) {
            unscoped.said_at.file = search->request->files.items[0].path;
        }
        describe(arena, &unscoped, function, &names, &err);
    } else {
        const char *wanted = scoped->setting.function;
        error_set(&err, NO_LOC, "`%s:%s` names a function that is not analysed", wanted, unscoped.name);
        error_remedy(&err, "the nearest are %s", strings_nearest(arena, &functions, wanted, MOST_NAMES / 2));
    }
    add_error(search, &err);
}

/* A size for a whole header or project may well be meant for other files. */
static bool must_match(const NameSearch *search, const TranslationUnit *unit, const ScopedSetting *scoped) {
    if (unit->result.is_support || scoped->setting.from == FROM_FLAG || scoped->setting.kind != SETTING_SIZE)
        return false;
    if (scoped->function || scoped->setting.function)
        return true;
    return scoped->source == unit->main && !search->request->functions.count;
}

static bool is_taken(const TranslationUnit *unit, const ScopedSetting *scoped, const Frontend *result) {
    Setting unscoped = scoped->setting;
    unscoped.function = NULL;
    VEC_EACH (function, result->functions)
        if (unit_setting_holds(unit, scoped, function->nest->name, function->nest->loc) &&
            setting_applies(&unscoped, function->nest))
            return true;
    return unscoped.kind == SETTING_SIZE && strings_contain(&result->constants, unscoped.name);
}

typedef struct {
    const char *name;
    bool found;
    Language language;
} StepNameSearch;

static void find_step_name(Node *node, void *context) {
    StepNameSearch *search = context;
    search->found |=
        node->kind == NODE_LOOP
            ? language_same_name(search->language, node->loop.variable, search->name)
            : node->kind == NODE_ACCESS && path_ends_like(search->language, node->access.array->name, search->name);
}

StringList unmatched_words(Arena *arena, const UnitList *units, const Frontend *result) {
    StringList words = {0};
    VEC_EACH (unit, *units)
        VEC_EACH (scoped, (*unit)->settings) {
            const Setting *setting = &scoped->setting;
            const char *file = setting->place.file ? setting->place.file : "";
            const char *word = setting->function               ? function_name_bare(arena, setting->function)
                               : setting->kind == SETTING_SIZE ? setting->name
                                                               : file;
            bool is_pointed = setting->from == FROM_FLAG ? *unit == units->items[0] : setting->function || *file;
            if (is_pointed && !scoped->source && !is_taken(*unit, scoped, result))
                strings_add_once(arena, &words, word);
        }
    StepList steps = {0};
    if (units->count && steps_parse(arena, result->request.steps, &steps, &(Error){0}))
        VEC_EACH (step, steps)
            VEC_EACH (item, step->items) {
                StepNameSearch search = {item->name, .found = !item->name};
                for (size_t k = 0; k < result->functions.count && !search.found; k++) {
                    search.language = result->functions.items[k].nest->language;
                    nodes_walk(&result->functions.items[k].nest->body, find_step_name, &search);
                }
                if (!search.found)
                    strings_add_once(arena, &words, item->name);
            }
    return words;
}

static void check_record(Arena *arena, const FrontendRequest *request, Frontend *result) {
    const Setting *first = NULL;
    VEC_EACH (setting, request->settings) {
        if (setting->from != FROM_RECORD)
            continue;
        first = first ? first : setting;
        VEC_EACH (function, result->functions)
            if (setting_applies(setting, function->nest))
                return;
    }
    if (first)
        VEC_PUSH(arena, result->notes,
                 note_new(NOTE_SETTING_UNUSED, (SourceLoc){.file = first->said_at.file},
                          "this record has no effect: it names no size, loop or branch of the analysed code",
                          "record this program again, with `rafter record`"));
}

void unmatched_report(Arena *arena, const FrontendRequest *request, const UnitList *units, Frontend *result) {
    NameSearch search = {arena, request, units, result};
    VEC_EACH (unit, *units)
        VEC_EACH (scoped, (*unit)->settings)
            if (must_match(&search, *unit, scoped))
                check_setting(&search, *unit, scoped);
    if (request->allow_unmatched)
        return;
    check_record(arena, request, result);
    size_t errors = result->errors.count;
    VEC_EACH (name, request->instantiate)
        check_template(&search, *name);
    VEC_EACH (setting, request->settings)
        if (setting->from != FROM_RECORD)
            check_setting(&search, NULL, &(ScopedSetting){.setting = *setting});
    if (result->errors.count > errors)
        result->functions.count = 0;
}
