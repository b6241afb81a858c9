#include "analyzer/lsp/study/build.h"

#include "analyzer/lsp/document/stamp.h"
#include "analyzer/report/json_value.h"

#include <inttypes.h>

/* The memo is {STATE: {SOURCE: {"compiler", "directory", "flags"}}}, where STATE stands for the database as it is. */
static json_t *entries_of(const BuildDatabase *build) { return json_object_iter_value(json_object_iter(build->memo)); }

bool build_open(Arena *arena, const char *named, const char *source_path, const json_t *memo, BuildDatabase *build,
                Error *err) {
    const char *path = named && !file_is_ordinary(named) ? path_join(arena, named, "compile_commands.json") : named;
    *build = (BuildDatabase){arena, path ? path : database_find(arena, source_path), NULL, json_object()};
    if (!build->path)
        return true;
    const char *state = arena_printf(arena, "%" PRIx64, stamp_file(0, build->path));
    const json_t *known = json_object_get(memo, state);
    build->database = known ? NULL : database_load(arena, build->path, err);
    if (!known && !build->database)
        return false;
    json_put(build->memo, state, known ? json_deep_copy(known) : json_object());
    return true;
}

static json_t *entry_of(const InputFile *file) {
    json_t *entry = json_object(), *flags = json_add_array(entry, "flags");
    json_put_text(entry, "compiler", file->compiler);
    json_put_text(entry, "directory", file->directory);
    VEC_EACH (flag, file->build_flags)
        json_array_append_new(flags, json_from_text(*flag));
    return entry;
}

static const Database *database_of(BuildDatabase *build) {
    if (!build->database && build->path)
        build->database = database_load(build->arena, build->path, &(Error){0});
    return build->database;
}

InputFileList build_files(void *build) { return database_of(build) ? database_of(build)->files : (InputFileList){0}; }

InputFile build_file(BuildDatabase *build, const char *source_path) {
    json_t *entries = entries_of(build), *entry = json_object_get(entries, source_path);
    if (entries && !entry) {
        if (!database_of(build))
            return (InputFile){.path = source_path};
        InputFile found = database_file(build->arena, build->database, source_path);
        json_put(entries, source_path, entry_of(&found));
        return found;
    }
    InputFile file = {.path = source_path,
                      .compiler = json_string_value(json_object_get(entry, "compiler")),
                      .directory = json_string_value(json_object_get(entry, "directory"))};
    const json_t *flags = json_object_get(entry, "flags");
    for (size_t k = 0; k < json_array_size(flags); k++)
        VEC_PUSH(build->arena, file.build_flags, json_string_value(json_array_get(flags, k)));
    return file;
}
