#include "analyzer/frontend/clang/diagnosis.h"

#include "analyzer/frontend/clang/flag_table.h"
#include "analyzer/frontend/driver/arguments.h"
#include "analyzer/frontend/source/syntax.h"
#include "models/base/text.h"

#include <ctype.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *in_message, *remedy;
} CompileRemedy;

static const CompileRemedy remedies[] = {
    {"byte order mark detected", "save the file as UTF-8"},
    {"needs target feature", "name the processor after `--`, as in `-- -march=x86-64-v4` or `-- -mcpu=cortex-m7`"},
    {"requires target feature", "name the processor after `--`, as in `-- -march=x86-64-v4` or `-- -mcpu=cortex-m7`"},
    {"NEON", "name the platform after `--`, as in `-- --target=aarch64-linux-gnu`"},
    {"ACLE", "name the platform after `--`, as in `-- -mcpu=cortex-m7` or `-- --target=aarch64-linux-gnu`"},
    {"", "mend the code, or give the flags that it is built with: after `--`, or with `-p BUILD_DIR`"},
};

/* Cuts a trailing `:NUMBER` off `place`, and returns the number; 0 if there is none. */
static int cut_number(char *place) {
    char *colon = strrchr(place, ':');
    if (!colon || !isdigit((unsigned char)colon[1]))
        return 0;
    *colon = '\0';
    return (int)strtol(colon + 1, NULL, 10);
}

const char *diagnose_first_error(Arena *arena, const char *messages, SourceLoc *loc) {
    static const char mark[] = "error: ";
    const char *found = messages ? strstr(messages, mark) : NULL;
    if (!found)
        return NULL;
    const char *start = found;
    while (start > messages && start[-1] != '\n')
        start--;
    char *place = arena_strndup(arena, start, (size_t)(found - start));
    char *end = strrchr(place, ':');
    if (end)
        *end = '\0';
    int column = cut_number(place), line = cut_number(place);
    if (line && place[0] != '<')
        *loc = (SourceLoc){source_plain_path(place), line, column};
    found += strlen(mark);
    return arena_strndup(arena, found, strcspn(found, "\n"));
}

static const char *escaped_for_glob(Arena *arena, const char *path) {
    Text text = {.arena = arena};
    for (; *path; path++)
        text_printf(&text, "%s%c", strchr("*?[\\", *path) ? "\\" : "", *path);
    return text_string(&text);
}

/* Looks in the usual places near the source and the working directory. Returns the folder, or NULL. */
static const char *find_header(Arena *arena, const char *source, const char *header) {
    const char *near = escaped_for_glob(arena, path_folder(arena, source));
    const char *folders[] = {near,
                             arena_printf(arena, "%s/*", near),
                             ".",
                             "*",
                             arena_printf(arena, "%s/../*", near),
                             arena_printf(arena, "%s/../../*", near),
                             arena_printf(arena, "%s/../../../[iIu]*", near),
                             "*/[iI]nc*"};
    const char *folder = NULL;
    for (size_t k = 0; k < COUNT_OF(folders) && !folder; k++) {
        glob_t found = {0};
        if (glob(arena_printf(arena, "%s/%s", folders[k], escaped_for_glob(arena, header)), 0, NULL, &found) == 0)
            folder = arena_strndup(arena, found.gl_pathv[0], strlen(found.gl_pathv[0]) - strlen(header) - 1);
        globfree(&found);
    }
    return folder;
}

static bool remedy_missing_header(Arena *arena, const char *source, const char *message, Error *err) {
    const char *header = arena_strndup(arena, message + 1, strcspn(message + 1, "'"));
    const char *folder = find_header(arena, source, header);
    if (folder)
        return error_remedy(err, "add `-- -I%s`, where there is such a file, or `-p BUILD_DIR`", folder);
    return error_remedy(err, "add `-- -IFOLDER` for the folder that holds it (for a cross-compiler's library, "
                             "`-- --sysroot=FOLDER`), or `-p BUILD_DIR`");
}

bool diagnose_failure(Arena *arena, const char *path, const ProcessResult *result, Error *err) {
    SourceLoc loc = {.file = path};
    const char *message = result->end == PROCESS_EXITED ? diagnose_first_error(arena, result->err.bytes, &loc) : NULL;
    if (!message) {
        error_set(err, loc, "Clang %s", process_describe_end(arena, result));
        return error_remedy(err, "check that Clang compiles it, or move the loops to a smaller file");
    }
    error_set(err, loc, "%s", message);
    if (message[0] == '\'' && strstr(message, "' file not found"))
        return remedy_missing_header(arena, path, message, err);
    const CompileRemedy *remedy = remedies;
    while (!strstr(message, remedy->in_message))
        remedy++;
    return error_remedy(err, "%s", remedy->remedy);
}

const char *diagnose_details(Arena *arena, const char *messages) {
    Text details = {.arena = arena};
    bool is_first = true;
    for (char *rest = messages ? arena_strdup(arena, messages) : NULL; rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        if (is_first && strstr(line, "error: "))
            is_first = false;
        else if (!isdigit((unsigned char)line[0]) || !text_ends_with(line, " generated."))
            text_printf(&details, "%s\n", line);
    }
    return details.length ? text_string(&details) : NULL;
}

/* An error about the command line has no place. It quotes a flag whole (`unknown argument: '-fipa-pta'`), or up to its
 * `=`, or only its value. */
static bool is_refused(Arena *arena, const char *messages, const char *flag) {
    size_t length = strcspn(flag, "=");
    bool has_value = flag[length] && argument_matches(flag, "-m* -f* -std*");
    for (char *rest = arena_strdup(arena, messages); rest;) {
        const char *line = strsep(&rest, "\n"), *colon = strchr(line, ':');
        if (!text_starts_with(line, "error: ") && !(colon && text_starts_with(colon, ": error: ")))
            continue;
        if (strstr(line, arena_printf(arena, "'%s'", flag)) ||
            (strstr(line, "unsupported option") && strstr(line, arena_printf(arena, "'%.*s='", (int)length, flag))) ||
            (has_value && strstr(line, arena_printf(arena, "'%s'", flag + length + 1))) ||
            (text_starts_with(flag, "--target=") && strstr(line, "unknown target triple")))
            return true;
    }
    return false;
}

/* The nearest processor that Clang may know: without the last extension, or else the newest of its family. NULL if
 * there is none. */
static const char *stand_in(Arena *arena, const char *flag) {
    static const struct {
        const char *patterns, *flag;
    } families[] = {{"-march=armv9.*", "-march=armv9-a"},
                    {"-march=armv8.*-a", "-march=armv8.5-a"},
                    {"-march=rv32*", "-march=rv32gc"},
                    {"-march=rv64*", "-march=rv64gc"},
                    {"-march=znver* -march=*rapids*", "-march=x86-64-v4"},
                    {"-march=*lake* -march=*forest", "-march=x86-64-v3"}};
    const char *extension = strrchr(flag, text_starts_with(flag, "-march=rv") ? '_' : '+');
    if (extension && argument_matches(flag, "-march=* -mcpu=*"))
        return arena_strndup(arena, flag, (size_t)(extension - flag));
    for (size_t k = 0; k < COUNT_OF(families); k++)
        if (argument_matches(flag, families[k].patterns) && !text_equal(flag, families[k].flag))
            return families[k].flag;
    return NULL;
}

/* Whether `flag` is what an earlier attempt made of a dropped one. */
static bool stands_in(Arena *arena, const StringList *dropped, const char *flag) {
    VEC_EACH (original, *dropped)
        for (const char *next = *original; next; next = stand_in(arena, next))
            if (text_equal(next, flag))
                return true;
    return false;
}

bool diagnose_drop_refused(Arena *arena, const char *messages, StringList *flags, StringList *dropped) {
    StringList kept = {0};
    bool changed = false;
    VEC_EACH (flag, *flags) {
        if (!messages || (*flag)[0] != '-' || !is_refused(arena, messages, *flag)) {
            VEC_PUSH(arena, kept, *flag);
            continue;
        }
        changed = true;
        if (kept.count && argument_matches(VEC_LAST(kept), "-Xclang -Xpreprocessor"))
            kept.count--;
        if (flag_class(*flag) != FLAG_NO_BEARING && !stands_in(arena, dropped, *flag))
            VEC_PUSH(arena, *dropped, *flag);
        const char *nearest = stand_in(arena, *flag);
        if (nearest)
            VEC_PUSH(arena, kept, nearest);
    }
    *flags = kept;
    return changed;
}
