/* diagnosis.c: from Flang's messages to an error with its place and a remedy. */
#include "analyzer/frontend/flang/flang.h"

#include "analyzer/frontend/clang/diagnosis.h"
#include "models/base/text.h"

#include <stdlib.h>
#include <string.h>

/* Flang heads its errors with a line that has no place, and follows each with the grammar's rules around it. */
static const char *plain_messages(Arena *arena, const char *messages, const char *mirror, const char *path) {
    enum { MOST_LINES = 24 };
    const char *own = path_absolute(arena, path);
    Text text = {.arena = arena};
    bool is_context = false;
    int lines = 0;
    for (char *rest = arena_strdup(arena, messages); rest && *rest && lines < MOST_LINES;) {
        const char *line = strsep(&rest, "\n");
        is_context = *line == ' ' ? is_context : strstr(line, ": in the context: ") != NULL;
        if (is_context || (text_starts_with(line, "error: ") && strstr(line, mirror) && !strstr(line, "loc(")))
            continue;
        line += text_starts_with(line, mirror) ? strlen(mirror) : 0;
        bool is_own = text_starts_with(line, own) && line[strlen(own)] == ':';
        text_printf(&text, "%s%s\n", is_own ? path : "", is_own ? line + strlen(own) : line);
        lines++;
    }
    return text_string(&text);
}

static const char *quoted_after(Arena *arena, const char *message, const char *lead) {
    const char *start = strstr(message, lead);
    return start ? arena_strndup(arena, start + strlen(lead), strcspn(start + strlen(lead), "'")) : NULL;
}

/* A module that a file defines is missing because that file has an error of its own. */
static void explain_module(const Compilation *compilation, const char *module, SourceLoc loc, Compiled *result) {
    VEC_EACH (file, compilation->modules)
        if ((*file)->failure && strings_contain(&(*file)->defines, module)) {
            *result = *(*file)->failure;
            return;
        }
    const char *found = map_get_string(&compilation->unnamed_modules, module);
    const char *circular = map_get_string(&compilation->circular_modules, module);
    result->details = NULL;
    if (circular) {
        error_set(&result->error, loc, "`%s` is defined in %s, which needs this file's modules first", module,
                  circular);
        error_remedy(&result->error, "move what both files use into a third");
        return;
    }
    error_set(&result->error, loc, "no file that was given defines the module `%s`", module);
    if (found)
        error_remedy(&result->error, "name %s too, which does, or give `-p BUILD_DIR`", found);
    else
        error_remedy(&result->error,
                     "name its source file too, or give `-p BUILD_DIR`; another compiler's `.mod` file cannot be read");
}

/* Past the front end a place is written `loc("PATH":LINE:COLUMN)`. */
static SourceLoc lowering_place(Arena *arena, const char *messages, const char *path) {
    const char *lead = arena_printf(arena, "%s\":", path_absolute(arena, path)), *found = strstr(messages, lead);
    return (SourceLoc){.file = path, .line = found ? (int)strtol(found + strlen(lead), NULL, 10) : 0};
}

void flang_diagnose(Arena *arena, const Compilation *compilation, const ProcessResult *process, const char *mirror,
                    Compiled *result) {
    const char *messages =
        plain_messages(arena, process->err.bytes ? process->err.bytes : "", mirror, compilation->path);
    SourceLoc loc = {.file = compilation->path};
    const char *message = diagnose_first_error(arena, messages, &loc),
               *lacking = strstr(messages, "not yet implemented");
    const char *module = message ? quoted_after(arena, message, "module file for module '") : NULL;
    Error *err = &result->error;
    if (process->end == PROCESS_EXITED && message && !lacking) {
        result->messages = messages;
        result->details = diagnose_details(arena, messages);
    }
    if (lacking) {
        error_set(err, lowering_place(arena, messages, compilation->path), "Flang cannot compile this: %.*s",
                  (int)strcspn(lacking, "\n"), lacking);
        error_remedy(err, "move the loops to a file without that construct");
    } else if (!result->messages || !message) {
        error_set(err, loc, "Flang %s", process_describe_end(arena, process));
        error_remedy(err, "check that Flang compiles it, or move the loops to a smaller file");
    } else if (module) {
        explain_module(compilation, module, loc, result);
    } else if (strstr(message, "bad character (0x")) {
        error_set(err, loc, "%s", message);
        error_remedy(err, "type it again: code is plain ASCII, with no no-break spaces or typographic quotes");
    } else {
        error_set(err, loc, "%s", message);
        error_remedy(
            err, "%s",
            strstr(message, "was not found") ? "add `-- -IFOLDER` for the folder that holds it, or `-p BUILD_DIR`"
            : flang_form(compilation).is_fixed
                ? "mend the code, or give the flags that it is built with, as in `-- -ffree-form` or `-- "
                  "-ffixed-line-length-132`"
                : "mend the code, or give the flags that it is built with: after `--`, or with `-p BUILD_DIR`");
    }
}
