/* frontend.h: from source files to nests. Every command and the language server come through here. */
#pragma once

#include "analyzer/config/config.h"
#include "analyzer/frontend/driver/driver.h"
#include "analyzer/frontend/input.h"
#include "analyzer/frontend/ir/program.h"
#include "analyzer/frontend/source/comments.h"
#include "models/report/step.h"
#include "models/sizes/bindings.h"

/* The files of a build. Those that define what the analysed files call are compiled too, but are not reported. */
typedef struct {
    InputFileList (*list)(void *context); /* NULL if there is no build */
    void *context;
    size_t most_files; /* to add */
} ProjectFiles;

/* Zeroed, the fields after `files` are the defaults. */
typedef struct {
    InputFileList files; /* analysed together: a call reaches a body in any of them */
    ProjectFiles project;
    StringList flags;       /* what the user typed after `--`, for every file */
    const Driver *driver;   /* for every file, in place of the one that its name and its build imply */
    FileTextList unsaved;   /* read in place of the sources or headers at these paths, which need not exist */
    SettingList settings;   /* from flags; a later one overrides an earlier */
    StringList functions;   /* only these (`f`, `ns::f`, `f<float>`), in this order; else all that reach a loop */
    const char *entry;      /* one more; without it and without `functions`, the entry is `main` if there is just one */
    const char *compiler;   /* that the user named for the expected times; or NULL */
    bool trusts_compilers;  /* the files' own were typed by the user, and may be run */
    StringList instantiate; /* `f<float>` */
    bool allow_unmatched;   /* a function or setting that names nothing is no error: it may be meant for other files */
    bool skip_covered;      /* the functions that the entry stands for (entry.h) need not be extracted */
    int threads;            /* 0: one for each core */
    double timeout_seconds; /* for each run of a compiler; 0: two minutes */
    bool will_run;          /* the files of all the modules that are used become units, for their variables */
    bool lists_witnesses;   /* of the nests' sizes */
    const char *steps; /* that will be applied, or NULL: headers that they name are kept, and nothing is offloaded */
    StringList own_headers; /* these are the user's, wherever they lie */
    bool finds_modules;     /* Fortran's modules may come from files nearby that nobody named */
    bool owns_all_headers;  /* so are all but system headers and those of the libraries that Rafter models */
} FrontendRequest;

typedef struct {
    const char *path;
    const Config *config;    /* the nearest .rafter.yaml; never NULL */
    Compilation compilation; /* to compile the same text again, with the constants as they were set */
    Compilation unmarked;    /* the same, with its pragmas as they were written */
    const char *bitcode;     /* before any LLVM pass; NULL if the file did not compile */
    size_t bitcode_length;
    const FortranSource *fortran; /* that goes with it; NULL in other languages */
    Bytes host_bitcode;           /* of a file with kernels, which are in `bitcode`; or empty */
    bool is_support;              /* it is not among the request's files */
} SourceUnit;

typedef struct {
    const Nest *nest;
    SettingList settings; /* for AnalysisOptions: all that flags, comments and configuration say about this nest */
    const char *symbol;
    const SourceUnit *unit; /* the one whose bitcode defines `symbol` */
    StepList written_steps; /* its `#pragma omp tile`s */
    bool is_entry;
} SourceFunction;

typedef struct {
    Error error;
    const char *details; /* the rest of the compiler's messages: the caret line, notes, later errors; or NULL */
    bool is_fatal;       /* a file gave no result at all, rather than one comment or name being wrong */
} SourceError;
typedef VEC(SourceError) SourceErrorList;

typedef struct {
    FrontendRequest request;       /* that it was loaded for */
    VEC(SourceFunction) functions; /* by file, then by line */
    VEC(SourceFunction) callees;   /* that deferred calls may reach: those, and any that were extracted only for that */
    VEC(SourceUnit *) units;       /* one for each of the request's files, then those of the project that they call */
    SourceErrorList errors;        /* any of them means exit status 2; the other results stand */
    NoteList notes;                /* about loops that have no nest, as in a template that nothing instantiates */
    VEC(Ignore) ignores;
    /* The settings' names that were macros, enumerators or constants. Each is among its nests' sizes, but is compiled
     * in: another value needs another frontend_load. */
    StringList constants;
    StringList pulled_in; /* the sources that only the project's other files have, unless a function there was named */
    SourceSet sources;    /* the text and syntax of the user's files and headers */
} Frontend;

/* Never NULL. Everything lives in `arena`; the request's strings are borrowed. Safe to call from several threads. */
const Frontend *frontend_load(Arena *arena, const FrontendRequest *request);

/* Whether a comment switches `rule` off at this place. */
bool frontend_ignores(const Frontend *frontend, const char *rule, SourceLoc loc);
