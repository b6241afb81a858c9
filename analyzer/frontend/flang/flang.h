/* flang.h: the driver for Fortran. Flang compiles copies of the files in a scratch folder, so that it writes nothing
 * into the user's tree and reads no other compiler's module files there. */
#pragma once

#include "analyzer/frontend/driver/driver.h"
#include "analyzer/frontend/flang/statements.h"
#include "analyzer/system/process.h"

extern const Driver flang_driver;

/* A file whose modules others use. */
struct ModuleFile {
    Compilation compilation;
    SourceSet sources;       /* its index, for the constants; empty for a stand-in */
    FileTextList outputs;    /* Flang's module files, by name */
    const Compiled *failure; /* why there are none, or NULL */
    StringList defines;
};

/* flags.c */

SourceForm flang_form(const Compilation *compilation);
/* Makes all columns count in fixed form. */
void flang_read_all_columns(Arena *arena, Compilation *compilation);
/* The folders in which it looks for what `including` includes. */
StringList flang_include_folders(Arena *arena, const Compilation *compilation, const char *including);

/* compile.c */

bool flang_compile(Arena *arena, const Compilation *compilation, const StringList *optimisation, Compiled *result);
/* Sets the file's `outputs`, or its `failure`. Those of the files that it uses must be set. */
void flang_compile_modules(Arena *arena, ModuleFile *file);
/* The macros that are defined at the file's end, as lines of `#define`; NULL if it cannot be preprocessed. */
const char *flang_macros(Arena *arena, const Compilation *compilation);

/* Appends the linker's flags for the library that Flang's code needs. */
void flang_add_libraries(Arena *arena, StringList *flags);

/* diagnosis.c */

/* Sets the error, details and messages of a run that failed, in which paths start with `mirror`. */
void flang_diagnose(Arena *arena, const Compilation *compilation, const ProcessResult *process, const char *mirror,
                    Compiled *result);

/* index.c */

bool flang_index(Arena *arena, const Compilation *compilation, SourceSet *sources, Error *err);
/* The file's text, or what replaces it; NULL, with `err` set, if it cannot be read. */
SourceText *flang_source(Arena *arena, const Compilation *compilation, const char *path, Error *err);

/* What a file and those that it includes say of modules and procedures, under any macros. Names are in lower case; a
 * submodule is `MODULE:NAME`. */
typedef struct {
    StringList defines, uses, procedures;
    FortranStatementList statements;
} FortranSurvey;
FortranSurvey flang_survey(Arena *arena, const Compilation *compilation);
/* Sets the spellings and the aligned lines. */
void flang_read_names(Arena *arena, const Compilation *compilation, FortranSource *fortran);

/* stand_ins.c: a library's module files are for the compiler that built it, so Rafter declares a few itself. */

/* The source of such a module, with the names that `statements` use; NULL if there is none of that name. */
const char *flang_stand_in(Arena *arena, const char *module, const FortranStatementList *statements);
/* The text of `mpif.h`. */
const char *flang_mpi_header(Arena *arena);
