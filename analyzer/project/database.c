#include "analyzer/project/database.h"

#include "analyzer/config/words.h"
#include "analyzer/frontend/driver/arguments.h"
#include "analyzer/frontend/drivers.h"
#include "analyzer/frontend/modules.h"
#include "analyzer/project/build_command.h"
#include "analyzer/system/json_file.h"
#include "models/base/text.h"

#include <string.h>

static const char file_name[] = "compile_commands.json";

/* In a command for Windows, a backslash separates folders unless a quotation mark follows. */
static const char *with_slashes(Arena *arena, const char *command) {
    if (!strcasestr(command, ".exe ") && !strcasestr(command, ".exe\" ") &&
        !argument_matches(command, "cl[[:blank:]]*"))
        return command;
    char *copy = arena_strdup(arena, command);
    for (char *at = strchr(copy, '\\'); at; at = strchr(at + 1, '\\'))
        *at = at[1] == '"' ? '\\' : '/';
    return copy;
}

static bool read_words(Arena *arena, const json_t *entry, StringList *words) {
    const json_t *arguments = json_object_get(entry, "arguments"), *item;
    const char *command = json_string_value(json_object_get(entry, "command"));
    if (!json_is_array(arguments))
        return command && words_split(arena, with_slashes(arena, command), words);
    size_t index;
    json_array_foreach (arguments, index, item) {
        if (!json_is_string(item))
            return false;
        VEC_PUSH(arena, *words, arena_strdup(arena, json_string_value(item)));
    }
    return true;
}

/* The flags that most often make two builds of a file differ. */
static const char *variant_of(Arena *arena, const BuildCommand *command) {
    StringList flags = {0};
    for (size_t k = 0; k < command->flags.count; k++) {
        const char *flag = command->flags.items[k];
        if ((argument_matches(flag, "-[DUm]* -fopenmp") && !argument_matches(flag, "-DPIC -D*_EXPORTS")) ||
            (k && text_equal(command->flags.items[k - 1], "-D")))
            VEC_PUSH(arena, flags, flag);
    }
    return strings_join(arena, &flags, " ");
}

static bool read_entry(Arena *arena, const json_t *entry, Database *database, Map *seen) {
    const char *file = json_string_value(json_object_get(entry, "file"));
    const char *directory = json_string_value(json_object_get(entry, "directory"));
    StringList words = {0};
    if (!file || !*file || !read_words(arena, entry, &words))
        return false;
    directory = path_absolute(arena, path_join(arena, path_folder(arena, database->path), directory ? directory : "."));
    const char *path = arena_strdup(arena, flags_resolve_path(arena, directory, file));
    BuildCommand command = build_command_read(arena, &words, directory);
    bool is_source = strings_contain(&command.sources, file) || (driver_is_source(file) && !command.skipped.count);
    bool is_readable = !file_exists(path) || file_is_ordinary(path);
    if (!(is_source && is_readable) && !driver_is_header(file))
        strings_add_once(arena, &database->skipped, path);
    if (!is_readable || !(is_source || command.kernels.count))
        return true;
    const char *variant = variant_of(arena, &command), *first = map_get_string(seen, path);
    if (first && !text_equal(first, variant))
        strings_add_once(arena, &database->built_twice, path);
    if (first)
        return true;
    map_put_string(arena, seen, path, variant);
    VEC_EACH (flag, command.flags)
        database->names_response_files |= (*flag)[0] == '@' && !text_ends_with(*flag, ".modmap");
    const char *compiler = command.compiler ? command.compiler : "cc";
    InputFileList *files = is_source ? &database->files : &database->kernels;
    VEC_PUSH(arena, *files,
             (InputFile){path, strchr(compiler, '/') ? path_join(arena, directory, compiler) : compiler,
                         arena_strdup(arena, directory), command.flags});
    if (is_source && command.output)
        map_put_string(arena, &database->by_output, path_join(arena, directory, command.output),
                       arena_copy(arena, &VEC_LAST(*files), sizeof(InputFile)));
    return true;
}

const InputFile *database_file_making(Arena *arena, const Database *database, const char *path) {
    return map_get_string(&database->by_output, path_absolute(arena, path));
}

/* A database that was made from Ninja's commands has each Fortran file, and also its preprocessed copy. */
static void drop_copies(Arena *arena, Database *database) {
    InputFileList kept = {0};
    VEC_EACH (file, database->files)
        if (!modules_is_preprocessed_copy(file->path) || !database_file_making(arena, database, file->path))
            VEC_PUSH(arena, kept, *file);
    database->files = kept;
}

static bool read_entries(Arena *arena, const json_t *root, Database *database, Error *err) {
    SourceLoc place = {.file = database->path};
    if (!json_is_array(root)) {
        error_set(err, place, "a compilation database is a list of commands, and this is not");
        return error_remedy(err, "have the build write it again");
    }
    Map seen = {0};
    size_t index;
    const json_t *entry;
    json_array_foreach (root, index, entry)
        if (!read_entry(arena, entry, database, &seen)) {
            error_set(err, place, "entry %zu needs a `file`, and `arguments` or a well-formed `command`", index + 1);
            return error_remedy(err, "have the build write it again");
        }
    drop_copies(arena, database);
    return true;
}

const Database *database_load(Arena *arena, const char *path, Error *err) {
    Database *database = ARENA_NEW(arena, Database);
    database->path = file_is_folder(path) ? path_join(arena, path, file_name) : path;
    if (!file_is_ordinary(database->path)) {
        error_set(err, (SourceLoc){.file = database->path}, "there is no compilation database here");
        error_remedy(err, "configure with `cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON`, or build with `bear -- make`");
        return NULL;
    }
    json_t *root = json_file_read(database->path, err);
    bool ok = root && read_entries(arena, root, database, err);
    json_decref(root);
    return ok ? database : NULL;
}

const char *database_find(Arena *arena, const char *source_path) {
    for (const char *folder = path_absolute(arena, path_folder(arena, source_path));;
         folder = path_folder(arena, folder)) {
        const char *places[] = {folder, path_join(arena, folder, "build")};
        for (size_t k = 0; k < COUNT_OF(places); k++)
            if (file_is_ordinary(path_join(arena, places[k], file_name)))
                return path_join(arena, places[k], file_name);
        if (strlen(folder) <= 1)
            return NULL;
    }
}

/* A longer common start is nearer, so `solver.h` goes with `solver.c`; the language must agree if the name tells it. */
static size_t nearness(const char *wanted, const char *path, const InputFile *file) {
    const size_t same_language = 1 << 20;
    size_t common = 0;
    while (wanted[common] && wanted[common] == path[common])
        common++;
    bool agrees = text_ends_with(wanted, ".h") || driver_for_file(wanted, NULL) == driver_for_file(file->path, NULL);
    return 1 + common + (wanted[common] == path[common]) + (agrees ? same_language : 0);
}

InputFile database_file(Arena *arena, const Database *database, const char *source_path) {
    const char *wanted = path_absolute(arena, source_path), *here = path_absolute(arena, ".");
    InputFile best = {0};
    size_t best_nearness = 0;
    VEC_EACH (file, database->files) {
        size_t score = nearness(wanted, path_join(arena, here, file->path), file);
        if (score > best_nearness) {
            best = *file;
            best_nearness = score;
        }
    }
    const Driver *driver = driver_for_file(wanted, NULL);
    VEC_EACH (file, database->kernels) {
        const char *path = path_join(arena, here, file->path);
        size_t score = text_equal(path, wanted) ? SIZE_MAX : nearness(wanted, path, file);
        if (score > best_nearness && (score == SIZE_MAX || (driver && driver->is_device))) {
            best = *file;
            best_nearness = score;
        }
    }
    best.path = source_path;
    return best;
}
