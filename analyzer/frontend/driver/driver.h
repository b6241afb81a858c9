/* driver.h: all that the front end knows of a source language. A driver turns a file into LLVM bitcode, which the one
 * extractor reads, and may also index its text. Without an index a file is analysed all the same, but its comments and
 * pragmas are not read, its constants cannot be set, and its accesses have no text. */
#pragma once

#include "analyzer/frontend/ir/fortran.h"
#include "analyzer/frontend/source/pragmas.h"
#include "analyzer/system/file.h"

typedef struct Driver Driver;

/* Text that stands in for a file. */
typedef struct {
    const char *path;
    const char *text;
    size_t length;
} FileText;
typedef VEC(FileText) FileTextList;

typedef struct ModuleFile ModuleFile; /* see flang/flang.h */
typedef VEC(ModuleFile *) ModuleFileList;

/* How to compile one file. */
typedef struct {
    const Driver *driver;
    const char *path;
    StringList flags;        /* the standard, target, macros and header paths; nothing about optimisation or output */
    StringList dropped;      /* the given flags that could change what the code means, and are not obeyed */
    StringList optimisation; /* the given flags that steer the optimiser; only a build that is read gets them */
    const char *compiler;    /* its build's, or NULL */
    const char *toolkit;     /* the folder of CUDA's headers, if they are read in place of Rafter's; else NULL */
    OpenMP openmp;
    bool openacc;          /* the flags turn it on; it is also read wherever OpenMP has threads */
    bool reorder;          /* floating-point sums may be reordered */
    bool has_stand_ins;    /* it is analysed with Rafter's headers in place of some libraries' */
    bool is_alone;         /* the only other thread, if there is one, compiles or indexes this same file */
    bool wants_index;      /* from `compile`, if that can give it */
    bool wants_host;       /* of a file that has code for a GPU and for its host: both */
    FileTextList replaced; /* one entry for a file at most */
    double timeout_seconds;
    /* In Fortran: */
    ModuleFileList modules;   /* those that it needs, each after those that it uses */
    bool has_current_modules; /* no replaced text bears on them */
    Map unnamed_modules;      /* by name: the path of a file nearby that has one which is missing */
    Map circular_modules;     /* likewise of those whose file needs the modules of this one */
} Compilation;

/* What is said of a file's flags; a later list overrides an earlier. Only the typed ones are trusted. Relative paths
 * start at the folders, which may be NULL. */
typedef struct {
    const char *compiler; /* the build's, or NULL. It is never run. */
    StringList build, config, typed;
    const char *build_folder, *config_folder;
} GivenFlags;

typedef struct {
    Bytes bitcode;
    const FortranSource *fortran; /* for ir_import */
    Bytes host_bitcode;           /* if it was wanted, and compiles; */
    const Error *host_error;      /* if it does not */
    bool has_index;               /* it may, even after a failure */
    SourceSet index;
    /* Of a failure: */
    Error error;          /* the first, with its place and a remedy */
    const char *details;  /* the compiler's other messages, or NULL */
    const char *messages; /* all that it printed, if it ran to its end; else NULL */
} Compiled;

struct Driver {
    const char *name;      /* "C++" */
    const char *language;  /* as `-x` spells it */
    const char *spellings; /* the patterns of all that `-x` may say for it, separated by spaces */
    const char *editor_id; /* the Language Server Protocol's name for it */
    const char *headers;   /* the patterns of the names of files that are included rather than compiled */
    const char *runtime;   /* the linker's flag for the library that its code needs, or NULL */
    const char *prelude;   /* the stand-in header that a GPU's language starts with, or NULL */
    Language family;
    bool has_templates;
    bool is_device; /* it yields the code for a GPU, which cannot be built or run */
    bool has_host;  /* and that of the GPU's host */

    /* Whether a file of this name is in the language. `compiler` is its build's, or NULL. */
    bool (*takes)(const char *path, const char *compiler);
    /* Sets `flags`, `dropped`, `optimisation`, `compiler`, `openmp` and `reorder`. */
    void (*configure)(Arena *arena, const GivenFlags *given, Compilation *compilation);
    /* Yields bitcode on which no LLVM pass has run: as ir_import wants it if `optimisation` is NULL, and otherwise to
     * be built with those flags. */
    bool (*compile)(Arena *arena, const Compilation *compilation, const StringList *optimisation, Compiled *result);

    /* These may be NULL. */

    /* After a failure, changes the flags and returns true if another attempt may succeed. */
    bool (*amend)(Arena *arena, const char *messages, Compilation *compilation);
    /* The folder of an installed toolkit's headers, for a file that needs more than Rafter's; or NULL. */
    const char *(*find_toolkit)(Arena *arena, const char *compiler);
    /* Reads the file and its headers. It may run at the same time as `compile`. */
    bool (*index)(Arena *arena, const Compilation *compilation, SourceSet *sources, Error *err);
    /* Whether `compile` is likely to give the index too, which saves parsing twice. */
    bool (*compile_indexes)(Arena *arena);
};

/* Puts `text` in place of that file, and of any earlier replacement. Copies of `compilation` do not change. */
void compilation_replace(Arena *arena, Compilation *compilation, FileText text);
