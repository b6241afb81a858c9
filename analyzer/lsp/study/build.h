/* build.h: how a document's project compiles its files.
 *
 * A compilation database of 10,000 files takes ten times as long to read as a file does to analyse. So the entries that
 * one study has looked up go to the next in a memo, which holds until the database changes. */
#pragma once

#include "analyzer/project/database.h"

#include <jansson.h>

typedef struct {
    Arena *arena;
    const char *path;         /* of the database; NULL if there is none */
    const Database *database; /* once it has been read */
    json_t *memo;             /* the caller's to release */
} BuildDatabase;

/* `named` is as for -p, or NULL for the database nearest to `source_path`. `memo` is the last study's, or NULL. False,
 * with `err` set, if the database is missing or malformed; `build` is set even then. */
bool build_open(Arena *arena, const char *named, const char *source_path, const json_t *memo, BuildDatabase *build,
                Error *err);

/* As database_file. */
InputFile build_file(BuildDatabase *build, const char *source_path);

/* All that the build compiles, for ProjectFiles. */
InputFileList build_files(void *build);
