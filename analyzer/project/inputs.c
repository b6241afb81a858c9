#include "analyzer/project/inputs.h"

#include "analyzer/frontend/drivers.h"
#include "models/base/text.h"

#include <fts.h>
#include <string.h>

typedef struct {
    Arena *arena;
    InputFileList *files;
    bool with_kernels;
    Map seen, configs_by_folder;
} Gathering;

static int by_name(const FTSENT **a, const FTSENT **b) { return strcmp((*a)->fts_name, (*b)->fts_name); }

StringList inputs_walk(Arena *arena, const char *folder, bool (*wanted)(const char *name)) {
    StringList paths = {0};
    char *roots[] = {arena_strdup(arena, folder), NULL};
    FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    if (!tree)
        return paths;
    for (FTSENT *entry = fts_read(tree); entry; entry = fts_read(tree)) {
        const char *name = entry->fts_name, *path = entry->fts_path;
        if (entry->fts_info == FTS_D && entry->fts_level > 0 && (name[0] == '.' || text_equal(name, "CMakeFiles")))
            fts_set(tree, entry, FTS_SKIP);
        else if (wanted(name) && file_is_ordinary(path))
            VEC_PUSH(arena, paths, arena_strdup(arena, source_plain_path(path)));
    }
    fts_close(tree);
    return paths;
}

/* A malformed configuration excludes nothing; it is reported when the file is loaded. */
static bool is_excluded(Gathering *gathering, const char *path) {
    const char *folder = path_folder(gathering->arena, path);
    const Config *config = map_get_string(&gathering->configs_by_folder, folder);
    if (!config) {
        Error err;
        config = config_find(gathering->arena, path, &err);
        map_put_string(gathering->arena, &gathering->configs_by_folder, folder, config);
    }
    return config && config_excludes(config, path);
}

static void add(Gathering *gathering, InputFile file) {
    const char *key = path_absolute(gathering->arena, file.path);
    if (map_get_string(&gathering->seen, key))
        return;
    map_put_string(gathering->arena, &gathering->seen, key, key);
    VEC_PUSH(gathering->arena, *gathering->files, file);
}

static bool is_any_source(const char *name) { return driver_is_source(name) || driver_is_for_device(name); }

static bool add_folder(Gathering *gathering, const char *folder, const Database *database, Error *err) {
    Arena *arena = gathering->arena;
    InputFileList found = {0};
    if (database) {
        const char *start = folder ? arena_printf(arena, "%s/", path_absolute(arena, folder)) : "";
        InputFileList built = database->files;
        built.capacity = built.count;
        for (size_t k = 0; gathering->with_kernels && k < database->kernels.count; k++)
            VEC_PUSH(arena, built, database->kernels.items[k]);
        VEC_EACH (file, built)
            if (text_starts_with(path_absolute(arena, file->path), start))
                VEC_PUSH(arena, found, *file);
    } else {
        StringList paths = inputs_walk(arena, folder, gathering->with_kernels ? is_any_source : driver_is_source);
        VEC_EACH (path, paths)
            VEC_PUSH(arena, found, (InputFile){.path = *path});
    }
    size_t kept = 0;
    VEC_EACH (file, found)
        if (!is_excluded(gathering, file->path)) {
            add(gathering, *file);
            kept++;
        }
    if (kept)
        return true;
    error_set(err, (SourceLoc){.file = database && !folder ? database->path : folder}, "%s",
              found.count ? "every source file here is excluded by .rafter.yaml"
              : database  ? "the build compiles no C, C++ or Fortran file here"
                          : "there is no C, C++ or Fortran file in this folder");
    return error_remedy(err, "name the files to analyse%s",
                        gathering->with_kernels ? "" : "; kernels are looked for only if the target is a GPU");
}

bool inputs_gather(Arena *arena, const StringList *names, const Database *database, bool with_kernels,
                   InputFileList *files, Error *err) {
    Gathering gathering = {.arena = arena, .files = files, .with_kernels = with_kernels};
    if (!names->count && database)
        return add_folder(&gathering, NULL, database, err);
    VEC_EACH (name, *names)
        if (!file_is_folder(*name))
            add(&gathering, database ? database_file(arena, database, *name) : (InputFile){.path = *name});
        else if (!add_folder(&gathering, *name, database, err))
            return false;
    return true;
}
