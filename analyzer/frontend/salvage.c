#include "analyzer/frontend/salvage.h"

#include "analyzer/frontend/clang/stand_ins.h"
#include "models/base/text.h"

#include <stdlib.h>
#include <string.h>

/* A device cannot call this, so a kernel that is taken for a host's function is still an error. */
static const char stand_in_body[] = "{ __rafter_host_only();";

static bool empty_missing_header(Arena *arena, const char *messages, Compilation *compilation) {
    const char *end = strstr(messages, "' file not found"), *start = end;
    while (start && start > messages && start[-1] != '\'')
        start--;
    const char *name = end ? arena_strndup(arena, start, (size_t)(end - start)) : "/";
    if (name[0] == '/' || strstr(name, "..") || strings_contain(&compilation->dropped, name))
        return false;
    compilation_replace(arena, compilation, (FileText){stand_ins_path(arena, name), "", 0});
    VEC_PUSH(arena, compilation->dropped, name);
    return true;
}

/* The outermost function at the place with which a message starts, as in `a.cu:12:5: error`. */
static const FunctionSyntax *function_at(Arena *arena, const SourceSet *sources, const char *line,
                                         const SourceText **source) {
    size_t length = strcspn(line, ":");
    char *rest = NULL;
    *source = line[length] ? sources_find(sources, source_plain_path(arena_strndup(arena, line, length))) : NULL;
    if (!*source)
        return NULL;
    SourceLoc loc = {.line = (int)strtol(line + length + 1, &rest, 10)};
    loc.column = *rest ? (int)strtol(rest + 1, NULL, 10) : 1;
    size_t offset = source_offset(*source, loc);
    VEC_EACH (function, (*source)->functions)
        if (range_holds(function->whole, offset))
            return function;
    return NULL;
}

/* The preprocessor's lines stay. False if there is nothing to take away. */
static bool empty_body(Arena *arena, const SourceText *source, const FunctionSyntax *function, Map *texts) {
    char *text = map_get(texts, source);
    text = text ? text : arena_strndup(arena, source->text, source->length);
    size_t open = function->name_at + strcspn(text + function->name_at, "{"), close = function->whole.end - 1;
    const char *head = arena_strndup(arena, text + function->whole.start, open - function->whole.start);
    if (open >= close || text[close] != '}' || strstr(head, "__global__") || strstr(head, "__device__") ||
        text_starts_with(text + open, stand_in_body))
        return false;
    bool is_directive = false;
    for (size_t at = open + 1; at < close; at++) {
        if (text[at] == '\n')
            is_directive = (is_directive && (text[at - 1] == '\\' || text_starts_with(text + at - 2, "\\\r"))) ||
                           text[at + 1 + strspn(text + at + 1, " \t")] == '#';
        else if (!is_directive)
            text[at] = ' ';
    }
    text[open] = '\1'; /* where stand_in_body goes */
    map_put(arena, texts, source, text);
    return true;
}

static bool empty_host_functions(Arena *arena, const char *messages, const SourceSet *sources,
                                 Compilation *compilation) {
    Map texts = {0}, emptied = {0};
    for (char *rest = arena_strdup(arena, messages); rest;) {
        const char *line = strsep(&rest, "\n");
        const SourceText *source = NULL;
        const FunctionSyntax *function = strstr(line, ": error: ") ? function_at(arena, sources, line, &source) : NULL;
        if (!function || map_get(&emptied, function))
            continue;
        if (!empty_body(arena, source, function, &texts))
            return false;
        map_put(arena, &emptied, function, function);
    }
    VEC_EACH (source, sources->files) {
        Text text = {.arena = arena};
        for (char *rest = map_get(&texts, *source); rest;) {
            const char *piece = strsep(&rest, "\1");
            text_printf(&text, "%s%s", piece, rest ? stand_in_body : "");
        }
        if (text.length)
            compilation_replace(arena, compilation, (FileText){(*source)->path, text_string(&text), text.length});
    }
    return emptied.count;
}

/* nvcc also takes `kernel << <grid, block >> > ()`, which editors make of a launch. */
static bool join_chevrons(Arena *arena, const SourceSet *sources, Compilation *compilation) {
    bool has_changed = false;
    VEC_EACH (source, sources->files) {
        if (!strstr((*source)->text, "<< <"))
            continue;
        char *text = arena_strndup(arena, (*source)->text, (*source)->length);
        for (char *at = text; (at = strstr(at, "<< <"));) {
            char *end = strstr(at, ">> >");
            at[2] = '<';
            at[3] = ' ';
            if (end && end < at + strcspn(at, ";")) {
                end[2] = '>';
                end[3] = ' ';
            }
        }
        compilation_replace(arena, compilation, (FileText){(*source)->path, text, (*source)->length});
        has_changed = true;
    }
    return has_changed;
}

bool salvage_kernels(Arena *arena, const Compiled *failure, const SourceSet *sources, Compilation *compilation) {
    if (join_chevrons(arena, sources, compilation))
        return true;
    compilation->wants_host = false;
    strings_add_once(arena, &compilation->flags, "-ferror-limit=0");
    return empty_missing_header(arena, failure->messages, compilation) ||
           empty_host_functions(arena, failure->messages, sources, compilation);
}
