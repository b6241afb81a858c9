#include "analyzer/cli/files.h"

#include "analyzer/cli/command.h"
#include "analyzer/project/inputs.h"

static void note_files(Arena *arena, const Options *options, StringList paths, const char *what) {
    enum { MOST_NAMED = 5 };
    const char *more = paths.count > MOST_NAMED ? arena_printf(arena, " and %zu more", paths.count - MOST_NAMED) : "";
    paths.count = *more ? MOST_NAMED : paths.count;
    if (paths.count)
        command_print_note(options, "%s: %s%s", what, strings_join(arena, &paths, ", "), more);
}

/* Those of `paths` that are, or are under, what the user named. */
static StringList among_named(Arena *arena, const Options *options, const StringList *paths) {
    StringList found = {0};
    VEC_EACH (path, *paths) {
        const char *whole = arena_printf(arena, "%s/", path_absolute(arena, *path));
        bool is_named = !options->arguments.count;
        VEC_EACH (name, options->arguments)
            is_named |= text_starts_with(whole, arena_printf(arena, "%s/", path_absolute(arena, *name)));
        if (is_named)
            VEC_PUSH(arena, found, *path);
    }
    return found;
}

bool files_find(Arena *arena, Options *options, Error *err) {
    const unsigned readers =
        COMMAND_ANALYZE | COMMAND_COMPARE | COMMAND_TUNE | COMMAND_CHECK | COMMAND_VERIFY | COMMAND_RECORD;
    if (!(options->command->id & readers) || options->merge)
        return true;
    const Database *database = options->build ? database_load(arena, options->build, err) : NULL;
    if (options->build && !database)
        return false;
    if (database && database->names_response_files)
        command_print_note(options,
                           "%s names response files (@FILE), which are never read; give their flags after `--`",
                           database->path);
    if (database) {
        options->build_files = database->files;
        note_files(arena, options, among_named(arena, options, &database->skipped), "skipped, as not C or C++");
        note_files(arena, options, among_named(arena, options, &database->built_twice),
                   "built in several ways, and analysed in the first");
    }
    return inputs_gather(arena, &options->arguments, database, &options->files, err);
}
