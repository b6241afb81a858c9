#include "analyzer/frontend/support.h"

#include "analyzer/frontend/ir/ir.h"
#include "analyzer/frontend/names.h"
#include "models/base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FILES_READ = 2000, MOST_FILE_BYTES = 4 << 20, MOST_HEAD_BYTES = 4096, LONGEST_NAME = 256 };

typedef struct {
    Arena *arena;
    SupportSearch *search;
    Map defined, visited;
    VEC(const IrFunction *) pending;
    Map wanted;        /* by the last part of the name */
    Map fortran_names; /* in lower case */
    Map variables;     /* that a run needs */
    size_t wanted_count;
} MissingFunctions;

/* NULL unless the file is the user's. */
static const SourceText *user_source(const MissingFunctions *m, SourceLoc loc) {
    VEC_EACH (unit, *m->search->units)
        if (sources_find(&(*unit)->sources, loc.file))
            return sources_find(&(*unit)->sources, loc.file);
    return NULL;
}

/* The word before `open`, whatever space lies between; cut short to fit. */
static void word_before(const char *text, const char *open, char name[static LONGEST_NAME]) {
    const char *end = open;
    while (end > text && isspace((unsigned char)end[-1]))
        end--;
    const char *start = end;
    while (start > text && end - start < LONGEST_NAME - 1 && is_word_character(start[-1]))
        start--;
    memcpy(name, start, (size_t)(end - start));
    name[end - start] = '\0';
}

static void want(MissingFunctions *m, const char *name) {
    if (map_get_string(&m->search->sought, name))
        return;
    map_put_string(m->arena, &m->search->sought, name, name);
    const char *bare = function_name_bare(m->arena, name);
    map_put_string(m->arena, &m->wanted, bare + (*bare == '~'), name);
    m->wanted_count++;
}

/* Clang gives no place for the declaration of a method, nor for that of a function that it knows itself. A macro may
 * rename a function, as for Fortran's linker, so it is also sought as its declaration spells it. */
static void want_declared(MissingFunctions *m, const IrFunction *function) {
    bool is_method = text_starts_with(function->symbol, "_ZN") && !text_starts_with(function->name, "std::") &&
                     !text_starts_with(function->name, "__");
    const SourceText *source = function->loc.file ? user_source(m, function->loc) : NULL;
    if (source || (is_method && !function->loc.file))
        want(m, function->name);
    if (text_starts_with(function->symbol, "_Q") || text_ends_with(function->symbol, "_")) {
        const char *name = fortran_name_in_symbol(m->arena, function->symbol);
        map_put_string(m->arena, &m->fortran_names, name, name);
        if (function->language == LANGUAGE_FORTRAN)
            want(m, function->symbol);
    }
    if (function->language == LANGUAGE_FORTRAN)
        return;
    const char *line = source ? source->text + source_offset(source, (SourceLoc){.line = function->loc.line, 1}) : "";
    const char *open = line + strcspn(line, "(\n");
    char spelt[LONGEST_NAME];
    word_before(line, open, spelt);
    if (*open == '(' && *spelt && !text_starts_with(spelt, "__"))
        want(m, arena_strdup(m->arena, spelt));
}

static void want_variables(MissingFunctions *m) {
    VEC_EACH (unit, *m->search->units)
        for (size_t k = 0; (*unit)->ir && k < (*unit)->ir->globals.count; k++) {
            const IrGlobal *global = (*unit)->ir->globals.items[k];
            if (global->is_defined && !global->is_internal)
                map_put_string(m->arena, &m->search->sought, global->symbol, global);
        }
    VEC_EACH (unit, *m->search->units)
        for (size_t k = 0; (*unit)->ir && k < (*unit)->ir->globals.count; k++) {
            const char *symbol = (*unit)->ir->globals.items[k]->symbol;
            if ((*unit)->ir->globals.items[k]->is_defined || map_get_string(&m->search->sought, symbol))
                continue;
            map_put_string(m->arena, &m->search->sought, symbol, symbol);
            map_put_string(m->arena, &m->variables, symbol, symbol);
            m->wanted_count++;
        }
}

static void reach(MissingFunctions *m, const IrFunction *function) {
    const IrFunction *defined = function->body ? function : map_get_string(&m->defined, function->symbol);
    if (map_get(&m->visited, defined ? defined : function))
        return;
    map_put(m->arena, &m->visited, defined ? defined : function, function);
    if (defined)
        VEC_PUSH(m->arena, m->pending, defined);
    else
        want_declared(m, function);
}

static bool is_asked_for(const FrontendRequest *request, const IrFunction *function) {
    VEC_EACH (name, request->functions)
        if (text_equal(function->symbol, *name) || function_name_matches(function->language, function->name, *name))
            return true;
    return !request->functions.count ||
           (request->entry && function_name_matches(function->language, function->name, request->entry));
}

static void find_missing(MissingFunctions *m) {
    const UnitList *units = m->search->units;
    for (size_t u = 0; u < units->count; u++)
        for (size_t k = 0; units->items[u]->ir && k < units->items[u]->ir->functions.count; k++) {
            const IrFunction *function = units->items[u]->ir->functions.items[k];
            if (function->body && !function->is_internal)
                map_put_string(m->arena, &m->defined, function->symbol, function);
            if (function->body && u < m->search->request->files.count && is_asked_for(m->search->request, function))
                reach(m, function);
        }
    VEC_EACH (unit, *units)
        VEC_EACH (scoped, (*unit)->settings)
            if (scoped->setting.kind == SETTING_CALLS && !map_get_string(&m->defined, scoped->setting.name))
                want(m, scoped->setting.name);
    while (m->pending.count) {
        const IrFunction *function = m->pending.items[--m->pending.count];
        VEC_EACH (block, function->body->blocks)
            VEC_EACH (instruction, (*block)->instructions)
                for (size_t k = 0; k < instruction->operand_count; k++)
                    if (instruction->operands[k].kind == OPERAND_FUNCTION)
                        reach(m, instruction->operands[k].function);
    }
}

/* After a definition's parameters come its body, a constructor's initialisers or a word such as `const`. After a call's
 * or a declaration's comes other punctuation. */
static bool starts_definition(const char *parameters) {
    const char *at = parameters;
    for (int depth = 0; *at && at - parameters < MOST_HEAD_BYTES && (depth += (*at == '(') - (*at == ')'));)
        at++;
    if (*at != ')')
        return false;
    for (at++; isspace((unsigned char)*at) || is_word_character(*at);)
        at++;
    return *at == '{' || *at == '/' || (*at == ':' && at[1] != ':');
}

bool support_seems_to_define(const char *text, const Map *wanted) {
    for (const char *open = text; (open = strchr(open, '(')); open++) {
        char name[LONGEST_NAME];
        word_before(text, open, name);
        if (map_get_string(wanted, name) && starts_definition(open))
            return true;
    }
    return false;
}

/* A variable is defined on a line that starts with its type, outside any parentheses. */
static bool seems_to_define_variable(const char *text, const Map *wanted) {
    for (const char *line = text; *line; line += strcspn(line, "\n"), line += *line != '\0') {
        if (!is_word_character(*line) || text_starts_with(line, "extern") || text_starts_with(line, "static"))
            continue;
        for (const char *at = line + strcspn(line, "[=,;(\n"); *at && !strchr("(\n", *at);
             at += 1 + strcspn(at + 1, "[=,;(\n")) {
            char name[LONGEST_NAME];
            word_before(line, at, name);
            if (map_get_string(wanted, name))
                return true;
        }
    }
    return false;
}

static size_t shared_length(const char *a, const char *b) {
    size_t length = 0;
    for (size_t k = 0; a[k] && a[k] == b[k]; k++)
        length = a[k] == '/' ? k : length;
    return length;
}

static int nearest_first(const void *left, const void *right, void *own) {
    const char *a = ((const InputFile *)left)->path, *b = ((const InputFile *)right)->path;
    size_t near_a = shared_length(a, own), near_b = shared_length(b, own);
    return near_a != near_b ? (near_a > near_b ? -1 : 1) : strcmp(a, b);
}

static void list_candidates(Arena *arena, SupportSearch *search) {
    const FrontendRequest *request = search->request;
    InputFileList files = request->project.list(request->project.context);
    Map own = {0};
    VEC_EACH (file, request->files)
        map_put_string(arena, &own, path_absolute(arena, file->path), file);
    VEC_EACH (file, files) {
        InputFile candidate = *file;
        candidate.path = path_absolute(arena, file->path);
        if (!map_get_string(&own, candidate.path) &&
            !config_excludes(search->units->items[0]->result.config, candidate.path))
            VEC_PUSH(arena, search->candidates, candidate);
    }
    if (search->candidates.count)
        qsort_r(search->candidates.items, search->candidates.count, sizeof(InputFile), nearest_first,
                (void *)path_absolute(arena, request->files.items[0].path));
    search->has_candidates = true;
}

InputFileList support_next(Arena *arena, SupportSearch *search) {
    InputFileList found = {0};
    MissingFunctions missing = {arena, .search = search};
    if (!search->request->project.list && !search->modules->needed.count)
        return found;
    find_missing(&missing);
    found = modules_take_files(arena, search->modules, &missing.fortran_names);
    if (!search->request->project.most_files || !search->request->project.list)
        return found;
    if (search->request->lists_witnesses)
        want_variables(&missing);
    if (missing.wanted_count && !search->has_candidates)
        list_candidates(arena, search);
    size_t most = search->request->files.count + search->request->project.most_files;
    size_t room = most > search->units->count ? most - search->units->count : 0;
    for (size_t k = 0;
         missing.wanted_count && k < search->candidates.count && k < MOST_FILES_READ && found.count < room; k++) {
        InputFile *file = &search->candidates.items[k];
        Arena scratch = {0};
        Bytes text;
        if (file->path && !modules_has_taken(search->modules, file->path) && file_is_ordinary(file->path) &&
            file_read(&scratch, file->path, MOST_FILE_BYTES, &text, &(Error){0}) &&
            (support_seems_to_define(text.bytes, &missing.wanted) ||
             modules_file_defines(&scratch, search->request, file, &missing.fortran_names) ||
             (missing.variables.count && seems_to_define_variable(text.bytes, &missing.variables)))) {
            VEC_PUSH(arena, found, *file);
            if (search->request->files.items[0].path[0] != '/') /* it is shown as the named files are */
                VEC_LAST(found).path = path_relative(arena, ".", file->path);
            file->path = NULL;
        }
        arena_release(&scratch);
    }
    return found;
}
