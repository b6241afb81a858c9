/* index.c: reads a Fortran file and those that it includes. Flang says which branches of `#if` are compiled. */
#include "analyzer/frontend/flang/flang.h"

#include "analyzer/frontend/flang/outline.h"
#include "models/base/text.h"

#include <string.h>

enum { MOST_SOURCE_BYTES = 32 << 20, MOST_FILES = 256 };

typedef struct {
    SourceText *source;
    FortranText text;
} ReadFile;
typedef VEC(ReadFile) ReadFiles;

SourceText *flang_source(Arena *arena, const Compilation *compilation, const char *path, Error *err) {
    Bytes text = {0};
    VEC_EACH (other, compilation->replaced)
        if (text_equal(other->path, path) || file_same(other->path, path))
            text = (Bytes){arena_strndup(arena, other->text, other->length), other->length};
    if (!text.bytes && !file_read(arena, path, MOST_SOURCE_BYTES, &text, err))
        return NULL;
    SourceText *source = source_new(arena, path, text.bytes, text.length);
    source->language = LANGUAGE_FORTRAN;
    return source;
}

static const char *directive_of(const ReadFile *file, Range line) {
    const char *word = file->source->text + line.start + 1;
    return word + strspn(word, " \t");
}

/* Conditional compilation */

static bool starts_branch(const char *directive) {
    return text_starts_with(directive, "if") || text_starts_with(directive, "el");
}

static const char *branch_macro(Arena *arena, const ReadFile *file, Range line) {
    uint64_t hash = line.start;
    for (const char *c = file->source->path; *c; c++)
        hash = hash_mix(hash, (unsigned char)*c);
    return arena_printf(arena, "#define RAFTER_BRANCH_%llx_", (unsigned long long)hash);
}

/* Each branch is made to define a macro of its own. NULL if there is no branch, or Flang fails. */
static const char *macros_of_branches(Arena *arena, const Compilation *compilation, const ReadFiles *files) {
    Compilation marked = *compilation;
    bool has_branches = false;
    VEC_EACH (file, *files) {
        Text text = {.arena = arena};
        size_t copied = 0;
        VEC_EACH (line, file->text.preprocessor)
            if (starts_branch(directive_of(file, *line))) {
                text_append(&text, file->source->text + copied, line->end - copied);
                text_printf(&text, "\n%s 1", branch_macro(arena, file, *line));
                copied = line->end;
                has_branches = true;
            }
        text_append(&text, file->source->text + copied, file->source->length - copied);
        compilation_replace(arena, &marked, (FileText){file->source->path, text_string(&text), text.length});
    }
    return has_branches ? flang_macros(arena, &marked) : NULL;
}

static RangeList skipped_branches(Arena *arena, const ReadFile *file, const char *macros) {
    RangeList skipped = {0};
    int depth = 0, skipped_at = 0;
    VEC_EACH (line, file->text.preprocessor) {
        const char *directive = directive_of(file, *line);
        bool opens = text_starts_with(directive, "if"), closes = text_starts_with(directive, "endif");
        depth += opens;
        if (skipped_at == depth && skipped_at && !opens && (closes || starts_branch(directive))) {
            VEC_LAST(skipped).end = line->start;
            skipped_at = 0;
        }
        if (!skipped_at && depth > 0 && starts_branch(directive) && !strstr(macros, branch_macro(arena, file, *line))) {
            VEC_PUSH(arena, skipped, (Range){line->end, file->source->length});
            skipped_at = depth;
        }
        depth -= closes;
    }
    return skipped;
}

/* Included files */

static void add_file(Arena *arena, const Compilation *compilation, SourceText *source, const char *macros,
                     ReadFiles *files) {
    ReadFile file = {source, fortran_text_read(arena, source, flang_form(compilation), NULL)};
    RangeList skipped = macros ? skipped_branches(arena, &file, macros) : (RangeList){0};
    if (skipped.count)
        file.text = fortran_text_read(arena, source, flang_form(compilation), &skipped);
    VEC_PUSH(arena, *files, file);
}

/* `quoted` starts at the quote before the name. */
static void include(Arena *arena, const Compilation *compilation, const char *including, const char *quoted,
                    const char *macros, ReadFiles *files) {
    if (!*quoted || !strchr("'\"<", *quoted) || files->count >= MOST_FILES)
        return;
    const char *name = arena_strndup(arena, quoted + 1, strcspn(quoted + 1, "'\">\n")), *path = NULL;
    StringList folders = flang_include_folders(arena, compilation, including);
    for (size_t k = 0; k < folders.count && !path; k++)
        path = file_is_ordinary(path_join(arena, folders.items[k], name)) ? path_join(arena, folders.items[k], name)
                                                                          : NULL;
    VEC_EACH (file, *files)
        path = path && file_same(file->source->path, path) ? NULL : path;
    if (path)
        path = compilation->path[0] == '/' ? path_absolute(arena, path) : path_relative(arena, ".", path);
    SourceText *source = path ? flang_source(arena, compilation, path, &(Error){0}) : NULL;
    if (source)
        add_file(arena, compilation, source, macros, files);
}

/* The first is the file itself; there is none if that cannot be read. With no `macros`, all branches are read. */
static ReadFiles read_files(Arena *arena, const Compilation *compilation, const char *macros, Error *err) {
    ReadFiles files = {0};
    SourceText *main = flang_source(arena, compilation, compilation->path, err);
    if (main)
        add_file(arena, compilation, main, macros, &files);
    for (size_t k = 0; k < files.count; k++) {
        ReadFile file = files.items[k];
        VEC_EACH (statement, file.text.statements)
            if (statement_head(statement).kind == STATEMENT_INCLUDE)
                include(arena, compilation, file.source->path,
                        file.source->text + statement->offsets[strlen("include")], macros, &files);
        VEC_EACH (line, file.text.preprocessor) {
            const char *name = directive_of(&file, *line) + strlen("include");
            if (text_starts_with(directive_of(&file, *line), "include"))
                include(arena, compilation, file.source->path, name + strspn(name, " \t"), macros, &files);
        }
    }
    return files;
}

bool flang_index(Arena *arena, const Compilation *compilation, SourceSet *sources, Error *err) {
    ReadFiles files = read_files(arena, compilation, NULL, err);
    const char *macros = macros_of_branches(arena, compilation, &files);
    if (macros)
        files = read_files(arena, compilation, macros, err);
    VEC_EACH (file, files) {
        outline_read(arena, &file->text, file->source);
        directives_read(arena, &file->text, flang_form(compilation), file->source);
        VEC_EACH (range, file->text.ignored)
            VEC_PUSH(arena, file->source->ignored, *range);
        sources_add(arena, sources, file->source);
    }
    return files.count;
}

static void survey_statement(Arena *arena, const FortranStatement *statement, FortranSurvey *survey) {
    StatementHead head = statement_head(statement);
    if (head.kind == STATEMENT_SUBMODULE) {
        size_t name = statement_skip_brackets(statement, head.subject - 1);
        strings_add_once(
            arena, &survey->uses,
            arena_strndup(arena, statement->code + head.subject, strcspn(statement->code + head.subject, ")")));
        strings_add_once(arena, &survey->defines,
                         arena_printf(arena, "%s:%s", statement_name(arena, statement, head.subject),
                                      statement_name(arena, statement, name)));
    }
    StringList *names = head.kind == STATEMENT_MODULE ? &survey->defines
                        : head.kind == STATEMENT_USE  ? &survey->uses
                                                      : NULL;
    if (names)
        strings_add_once(arena, names, statement_name(arena, statement, head.subject));
}

FortranSurvey flang_survey(Arena *arena, const Compilation *compilation) {
    FortranSurvey survey = {0};
    ReadFiles files = read_files(arena, compilation, NULL, &(Error){0});
    int interfaces = 0;
    VEC_EACH (file, files)
        VEC_EACH (statement, file->text.statements) {
            StatementHead head = statement_head(statement);
            interfaces += (head.kind == STATEMENT_INTERFACE) - (head.kind == STATEMENT_END_INTERFACE);
            if (head.kind == STATEMENT_PROCEDURE && !interfaces)
                VEC_PUSH(arena, survey.procedures,
                         text_starts_with(statement->code, "program") ? "main"
                                                                      : statement_name(arena, statement, head.subject));
            survey_statement(arena, statement, &survey);
            VEC_PUSH(arena, survey.statements, *statement);
        }
    return survey;
}

/* Each name is kept as each unit first writes it. */
static void read_spellings(Arena *arena, const ReadFile *file, const FortranStatement *statement, int unit_line,
                           Map *spellings) {
    for (size_t at = 0; at < statement->length; at++) {
        if (!statement_starts_name(statement, at))
            continue;
        const char *name = statement_name(arena, statement, at);
        NameSpellings *all = map_get_string(spellings, name);
        if (!all)
            map_put_string(arena, spellings, name, all = ARENA_NEW(arena, NameSpellings));
        if (!all->count || VEC_LAST(*all).line < unit_line)
            VEC_PUSH(arena, *all,
                     (NameSpelling){statement->line,
                                    arena_strndup(arena, file->source->text + statement->offsets[at], strlen(name))});
    }
}

void flang_read_names(Arena *arena, const Compilation *compilation, FortranSource *fortran) {
    ReadFiles files = read_files(arena, compilation, NULL, &(Error){0});
    int unit_line = 0, last_assigned = 0;
    VEC_EACH (file, files)
        VEC_EACH (statement, file->text.statements) {
            StatementHead head = statement_head(statement);
            bool is_main = file == files.items;
            if (!is_main || (head.kind >= STATEMENT_PROCEDURE && head.kind <= STATEMENT_OTHER_UNIT))
                unit_line = is_main ? statement->line : 0;
            read_spellings(arena, file, statement, unit_line, &fortran->spellings);
            if (!is_main || head.kind != STATEMENT_ASSIGNMENT)
                continue;
            const void *line = (const void *)(intptr_t)statement->line;
            bool holds = assignment_is_aligned(statement, head) &&
                         (last_assigned != statement->line || map_get(&fortran->aligned_lines, line));
            map_put(arena, &fortran->aligned_lines, line, holds ? line : NULL);
            last_assigned = statement->line;
        }
}
