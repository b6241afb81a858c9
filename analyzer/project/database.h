/* database.h: a build's compile_commands.json.
 *
 * It is read as plain JSON, because libclang's reader opens and obeys the response files that a command names. */
#pragma once

#include "analyzer/frontend/frontend.h"

typedef struct {
    const char *path;
    InputFileList files;       /* its C, C++ and Fortran files, each once, by its first entry */
    StringList skipped;        /* its other sources */
    InputFileList kernels;     /* those of them that can be analysed for a GPU */
    StringList built_twice;    /* the files that a later entry gives other macros or another platform */
    Map by_output;             /* of `files`: the InputFile that each absolute path is made from */
    bool names_response_files; /* some command has an `@FILE`, which is not read */
} Database;

/* `path` is the file or its folder. NULL, with `err` set, if it is missing or malformed. */
const Database *database_load(Arena *arena, const char *path, Error *err);

/* The nearest one above a source file, or in a `build` folder there; NULL if there is none. */
const char *database_find(Arena *arena, const char *source_path);

/* The file whose entry writes `path`; or NULL. */
const InputFile *database_file_making(Arena *arena, const Database *database, const char *path);

/* That file under that name, with the flags of its own entry or else, as for a header, of the nearest entry. */
InputFile database_file(Arena *arena, const Database *database, const char *source_path);
