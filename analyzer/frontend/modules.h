/* modules.h: the Fortran files that define the modules which others use, compiled in order. */
#pragma once

#include "analyzer/frontend/frontend.h"

typedef struct SurveyedFile SurveyedFile;
typedef VEC(SurveyedFile *) SurveyedFiles;

/* Zero it, then set the request. */
typedef struct {
    const FrontendRequest *request;
    SurveyedFiles files, needed; /* the second have modules that others use, and come after those that they use */
    Map by_path, by_module;
    bool knows_request, knows_project;
} ModuleCatalog;

/* Compiles the modules that `files` use. They are looked for in the request's files, then in the project's. Where the
 * user names no files, as in a build or an editor, they are then looked for nearby. */
void modules_compile(Arena *arena, ModuleCatalog *catalog, const InputFileList *files);
/* After that, sets the `modules` and `unnamed_modules` of one of those files. */
void modules_give(const ModuleCatalog *catalog, Compilation *compilation);
/* The files with modules that were compiled and that define one of the `wanted` procedures, or all of them if the
 * code will run, unless they are units already. The keys of `wanted` are names in lower case. */
InputFileList modules_take_files(Arena *arena, ModuleCatalog *catalog, const Map *wanted);
/* Whether the file at this absolute path is a unit already, or was returned so. */
bool modules_has_taken(const ModuleCatalog *catalog, const char *path);

/* Whether it is named as the copy that CMake preprocesses for Ninja, such as `a.F90-pp.f90`. */
bool modules_is_preprocessed_copy(const char *path);
/* Whether it is a Fortran file that seems to define such a procedure. A program is `main`. */
bool modules_file_defines(Arena *arena, const FrontendRequest *request, const InputFile *file, const Map *wanted);
