/* inputs.h: from the files and folders that a user names to the translation units to analyse. */
#pragma once

#include "analyzer/project/database.h"

/* A folder stands for the sources in it: those of `database` or, if that is NULL, all C, C++ and Fortran files; and
 * perhaps the files for a GPU. With no names, the whole database is meant. What .rafter.yaml excludes is left out,
 * unless it is named itself. False, with `err` set, if a folder or the database has no sources. */
bool inputs_gather(Arena *arena, const StringList *names, const Database *database, bool with_kernels,
                   InputFileList *files, Error *err);

/* The ordinary files in and under `folder` whose names are `wanted`, sorted. Hidden folders, CMake's own and links to
 * folders are passed over. */
StringList inputs_walk(Arena *arena, const char *folder, bool (*wanted)(const char *name));
