#include "analyzer/frontend/modules.h"

#include "analyzer/frontend/driver/arguments.h"
#include "analyzer/frontend/drivers.h"
#include "analyzer/frontend/edits.h"
#include "analyzer/frontend/flang/flang.h"
#include "analyzer/frontend/unit.h"
#include "models/base/parallel.h"
#include "models/base/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FILES_READ = 5000, MOST_DEPTH = 500, MOST_FILE_BYTES = 32 << 20 };

struct SurveyedFile {
    InputFile input;
    ModuleFile module;
    FortranSurvey survey;
    bool is_named;  /* it is the request's, or was handed out */
    bool is_nearby; /* nobody gave it */
    bool is_stand_in, is_visited, is_needed, is_compiled;
    int level; /* above that of every file whose modules it uses */
};

static bool configure(Arena *arena, const FrontendRequest *request, const InputFile *file, Compilation *compilation) {
    bool may_be_fortran = request->driver == &flang_driver || flang_driver.takes(file->path, NULL) ||
                          flags_language(&request->flags, flags_language(&file->build_flags, NULL));
    return may_be_fortran && unit_configure(arena, request, file, compilation) && compilation->driver == &flang_driver;
}

static bool defines_any(const FortranSurvey *survey, const Map *wanted) {
    VEC_EACH (name, survey->procedures)
        if (map_get_string(wanted, *name))
            return true;
    return false;
}

bool modules_file_defines(Arena *arena, const FrontendRequest *request, const InputFile *file, const Map *wanted) {
    Compilation compilation;
    if (!wanted->count || !configure(arena, request, file, &compilation))
        return false;
    FortranSurvey survey = flang_survey(arena, &compilation);
    return defines_any(&survey, wanted);
}

/* NULL if it is not Fortran. */
static SurveyedFile *add_file(Arena *arena, ModuleCatalog *catalog, const InputFile *input, bool is_nearby) {
    const char *key = path_absolute(arena, input->path);
    SurveyedFile *file = map_get_string(&catalog->by_path, key);
    Compilation compilation;
    if (file || catalog->files.count >= MOST_FILES_READ || !configure(arena, catalog->request, input, &compilation))
        return file;
    file = ARENA_NEW(arena, SurveyedFile);
    *file =
        (SurveyedFile){*input, {.compilation = compilation}, flang_survey(arena, &compilation), .is_nearby = is_nearby};
    file->module.defines = file->survey.defines;
    map_put_string(arena, &catalog->by_path, key, file);
    VEC_PUSH(arena, catalog->files, file);
    VEC_EACH (name, file->survey.defines)
        if (!map_get_string(&catalog->by_module, *name))
            map_put_string(arena, &catalog->by_module, *name, file);
    return file;
}

/* As the request's files are shown. */
static const char *shown_path(Arena *arena, const ModuleCatalog *catalog, const char *path) {
    return catalog->request->files.items[0].path[0] == '/' ? path_absolute(arena, path)
                                                           : path_relative(arena, ".", path);
}

typedef struct {
    InputFile input;
    size_t place, shared_folders; /* with the file that uses the module */
    bool has_its_name;
} ModuleCandidate;

static int likeliest_first(const void *left, const void *right) {
    const ModuleCandidate *a = left, *b = right;
    if (a->shared_folders != b->shared_folders)
        return a->shared_folders > b->shared_folders ? -1 : 1;
    return a->has_its_name != b->has_its_name ? b->has_its_name - a->has_its_name : a->place < b->place ? -1 : 1;
}

/* Reads the project's files until one defines the module. The nearest go first, since two programs may each have one.
 */
static void add_project(Arena *arena, ModuleCatalog *catalog, const SurveyedFile *user, const char *module) {
    const ProjectFiles *project = &catalog->request->project;
    InputFileList files =
        project->list && !catalog->knows_project ? project->list(project->context) : (InputFileList){0};
    Arena scratch = {0};
    const char *own = path_absolute(&scratch, user->input.path), *here = path_absolute(&scratch, ".");
    ModuleCandidate *candidates = ARENA_ARRAY(&scratch, ModuleCandidate, files.count + 1);
    for (size_t k = 0; k < files.count; k++) {
        const char *path = path_join(&scratch, here, files.items[k].path);
        candidates[k] = (ModuleCandidate){files.items[k], k, .has_its_name = strcasestr(path_name(path), module)};
        for (size_t at = 0; own[at] && own[at] == path[at]; at++)
            candidates[k].shared_folders += own[at] == '/';
    }
    qsort(candidates, files.count, sizeof *candidates, likeliest_first);
    size_t next = 0;
    for (; next < files.count && !map_get_string(&catalog->by_module, module); next++) {
        InputFile file = candidates[next].input;
        file.path = shown_path(arena, catalog, file.path);
        add_file(arena, catalog, &file, false);
    }
    catalog->knows_project = next == files.count;
    arena_release(&scratch);
}

bool modules_is_preprocessed_copy(const char *path) { return argument_matches(path_name(path), "*.*-pp.[fF]*"); }

static bool has_directives(Arena *arena, const char *path) {
    Bytes text;
    return file_read(arena, path, MOST_FILE_BYTES, &text, &(Error){0}) &&
           (text.bytes[0] == '#' || strstr(text.bytes, "\n#"));
}

/* They are read with the flags of `user`. If that was preprocessed, the macros are not among them. */
static void add_folder(Arena *arena, ModuleCatalog *catalog, const char *folder, const SurveyedFile *user) {
    StringList paths = folder_list(arena, folder, false);
    bool lacks_macros =
        strings_contain(&user->input.build_flags, "-fpreprocessed") || modules_is_preprocessed_copy(user->input.path);
    VEC_EACH (path, paths) {
        InputFile file = user->input;
        file.path = shown_path(arena, catalog, *path);
        if (flang_driver.takes(*path, NULL) && file_is_ordinary(*path) &&
            !(lacks_macros && has_directives(arena, *path)))
            add_file(arena, catalog, &file, true);
    }
}

static bool looks_nearby(const ModuleCatalog *catalog, const SurveyedFile *user) {
    return user->input.compiler || catalog->request->finds_modules;
}

/* In the folders that it includes from, and then in those beside its own. */
static void add_nearby(Arena *arena, ModuleCatalog *catalog, const SurveyedFile *user, const char *module) {
    StringList folders = flang_include_folders(arena, &user->module.compilation, user->input.path);
    const char *above = path_folder(arena, folders.items[0]);
    StringList beside =
        looks_nearby(catalog, user) && strchr(above + 1, '/') ? folder_list(arena, above, true) : (StringList){0};
    if (beside.count)
        VEC_PUSH(arena, folders, above);
    strings_append(arena, &folders, beside.items, beside.count);
    for (size_t k = 0; k < folders.count && !map_get_string(&catalog->by_module, module); k++)
        add_folder(arena, catalog, folders.items[k], user);
}

static SurveyedFile *add_stand_in(Arena *arena, ModuleCatalog *catalog, const SurveyedFile *user, const char *module) {
    FortranStatementList statements = {0};
    VEC_EACH (file, catalog->files)
        VEC_EACH (statement, (*file)->survey.statements)
            VEC_PUSH(arena, statements, *statement);
    const char *text = flang_stand_in(arena, module, &statements);
    if (!text)
        return NULL;
    SurveyedFile *file = ARENA_NEW(arena, SurveyedFile);
    Compilation *compilation = &file->module.compilation;
    *compilation = (Compilation){&flang_driver, arena_printf(arena, "/%s.f90", module),
                                 .timeout_seconds = user->module.compilation.timeout_seconds};
    compilation_replace(arena, compilation, (FileText){compilation->path, text, strlen(text)});
    VEC_PUSH(arena, file->module.defines, module);
    file->is_stand_in = file->is_named = true;
    map_put_string(arena, &catalog->by_module, module, file);
    return file;
}

static bool is_flangs(const char *module) {
    return argument_matches(module, "iso_c_binding iso_fortran_env ieee_* omp_lib omp_lib_kinds");
}

/* NULL if there is none that may be used. */
static SurveyedFile *provider_of(Arena *arena, ModuleCatalog *catalog, SurveyedFile *user, const char *module) {
    if (strings_contain(&user->survey.defines, module) || is_flangs(module))
        return NULL;
    if (!map_get_string(&catalog->by_module, module))
        add_project(arena, catalog, user, module);
    if (!map_get_string(&catalog->by_module, module))
        add_nearby(arena, catalog, user, module);
    SurveyedFile *file = map_get_string(&catalog->by_module, module);
    if (file && (!file->is_nearby || looks_nearby(catalog, user)))
        return file;
    if (file)
        map_put_string(arena, &user->module.compilation.unnamed_modules, module, file->input.path);
    return add_stand_in(arena, catalog, user, module);
}

static void add_module(Arena *arena, ModuleFileList *list, ModuleFile *module) {
    VEC_EACH (known, *list)
        if (*known == module)
            return;
    VEC_PUSH(arena, *list, module);
}

/* Of files that use each other in a circle, the last one met lacks the first's modules, which Flang then reports. */
static void visit(Arena *arena, ModuleCatalog *catalog, SurveyedFile *file, int depth) {
    if (file->is_visited || depth > MOST_DEPTH)
        return;
    file->is_visited = true;
    int level = 1;
    ModuleFileList *used = &file->module.compilation.modules;
    VEC_EACH (name, file->survey.uses) {
        SurveyedFile *provider = provider_of(arena, catalog, file, *name);
        if (provider)
            visit(arena, catalog, provider, depth + 1);
        if (provider && !provider->level && depth < MOST_DEPTH)
            map_put_string(arena, &file->module.compilation.circular_modules, *name, provider->input.path);
        if (!provider || !provider->level)
            continue;
        VEC_EACH (module, provider->module.compilation.modules)
            add_module(arena, used, *module);
        add_module(arena, used, &provider->module);
        level = provider->level < level ? level : provider->level + 1;
        if (!provider->is_needed)
            VEC_PUSH(arena, catalog->needed, provider);
        provider->is_needed = true;
    }
    file->level = level;
}

static void compile_file(Arena *arena, size_t index, void *context) {
    SurveyedFile *file = ((SurveyedFiles *)context)->items[index];
    ModuleFile *module = &file->module;
    if (!file->is_stand_in)
        flang_index(arena, &module->compilation, &module->sources, &(Error){0});
    SourceEditList edits = {0};
    edits_apply(arena, &module->sources, &edits, &module->compilation);
    module->compilation.has_current_modules = true;
    flang_compile_modules(arena, module);
    file->is_compiled = true;
}

void modules_compile(Arena *arena, ModuleCatalog *catalog, const InputFileList *files) {
    for (size_t k = 0; !catalog->knows_request && k < catalog->request->files.count; k++) {
        SurveyedFile *file = add_file(arena, catalog, &catalog->request->files.items[k], false);
        if (file)
            file->is_named = true;
    }
    catalog->knows_request = true;
    int deepest = 0;
    VEC_EACH (input, *files) {
        SurveyedFile *file = add_file(arena, catalog, input, false);
        if (!file)
            continue;
        file->is_named = true;
        visit(arena, catalog, file, 0);
        deepest = file->level > deepest ? file->level : deepest;
    }
    for (int level = 1; level < deepest; level++) {
        SurveyedFiles ready = {0};
        VEC_EACH (file, catalog->needed)
            if ((*file)->level == level && !(*file)->is_compiled)
                VEC_PUSH(arena, ready, *file);
        parallel_for(arena, ready.count, catalog->request->threads, compile_file, &ready);
    }
}

void modules_give(const ModuleCatalog *catalog, Compilation *compilation) {
    Arena scratch = {0};
    const SurveyedFile *file = map_get_string(&catalog->by_path, path_absolute(&scratch, compilation->path));
    arena_release(&scratch);
    if (!file)
        return;
    compilation->modules = file->module.compilation.modules;
    compilation->unnamed_modules = file->module.compilation.unnamed_modules;
    compilation->circular_modules = file->module.compilation.circular_modules;
}

InputFileList modules_take_files(Arena *arena, ModuleCatalog *catalog, const Map *wanted) {
    InputFileList files = {0};
    VEC_EACH (file, catalog->needed)
        if (!(*file)->is_named && !(*file)->module.failure &&
            (catalog->request->will_run || defines_any(&(*file)->survey, wanted))) {
            VEC_PUSH(arena, files, (*file)->input);
            (*file)->is_named = true;
        }
    return files;
}

bool modules_has_taken(const ModuleCatalog *catalog, const char *path) {
    const SurveyedFile *file = map_get_string(&catalog->by_path, path);
    return file && file->is_named;
}
