#include "analyzer/cli/files.h"

#include "analyzer/cli/command.h"
#include "analyzer/frontend/drivers.h"
#include "analyzer/pipeline.h"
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

/* Whether there are files with kernels to be found, and the target is one that runs them. */
static bool wants_kernels(Arena *arena, const Options *options, const Database *database) {
    PipelineRequest request = {.target = options->targets.count ? options->targets.items[0] : NULL};
    if (options->command->id & (COMMAND_VERIFY | COMMAND_RECORD) ||
        !inputs_gather(arena, &options->arguments, database, true, &request.source.files, &(Error){0}))
        return false;
    bool has_kernels = database && database->kernels.count;
    VEC_EACH (file, request.source.files)
        has_kernels |= driver_is_for_device(file->path) && !strings_contain(&options->arguments, file->path);
    const Target *target = has_kernels ? pipeline_target(arena, &request, &(Error){0}) : NULL;
    return target && target->kind == DEVICE_GPU;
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
    bool with_kernels = wants_kernels(arena, options, database);
    if (database) {
        options->build_files = database->files;
        options->build_files.capacity = database->files.count;
        StringList kernels = {0}, left_out = {0}, skipped = {0};
        for (size_t k = 0; k < database->kernels.count; k++) {
            const InputFile *file = &database->kernels.items[k];
            if (with_kernels)
                VEC_PUSH(arena, options->build_files, *file);
            else if (!strings_contain(&options->arguments, file->path))
                VEC_PUSH(arena, left_out, file->path);
            VEC_PUSH(arena, kernels, file->path);
        }
        VEC_EACH (path, database->skipped)
            if (!strings_contain(&kernels, *path))
                VEC_PUSH(arena, skipped, *path);
        note_files(arena, options, among_named(arena, options, &skipped), "skipped, as not C, C++ or Fortran");
        note_files(arena, options, among_named(arena, options, &left_out), "skipped, as kernels need a GPU target");
        note_files(arena, options, among_named(arena, options, &database->built_twice),
                   "built in several ways, and analysed in the first");
    }
    return inputs_gather(arena, &options->arguments, database, with_kernels, &options->files, err);
}
