/* pragmas.h: what a pragma means. Each pragma and each clause is in a table with its effect, or is unknown. */
#pragma once

#include "analyzer/frontend/source/syntax.h"

/* Which OpenMP pragmas the flags turn on. */
typedef enum { OPENMP_UNSAID, OPENMP_OFF, OPENMP_SIMD_ONLY, OPENMP_ON } OpenMP;

/* Who runs the statement under an OpenMP pragma. */
enum {
    CONSTRUCT_REGION = 1,    /* each thread of a new team */
    CONSTRUCT_LOOP = 2,      /* the team shares the loop's iterations */
    CONSTRUCT_ONCE = 4,      /* it is run once for the whole team */
    CONSTRUCT_EXCLUSIVE = 8, /* the threads take turns, to update what they share */
    CONSTRUCT_MERGES = 16,   /* the threads' copies of some variables are combined at its end */
    CONSTRUCT_ATOMIC = 32,   /* it is exclusive by an atomic update, */
    CONSTRUCT_LOCKS = 64,    /* or by a lock */
    /* Of a shared loop: */
    CONSTRUCT_NOWAIT = 128,
    CONSTRUCT_DYNAMIC = 256,
    CONSTRUCT_GUIDED = 512,
};

typedef enum { COPY_PRIVATE, COPY_FIRST, COPY_LAST, COPY_REDUCED } CopyKind;

/* A variable of which each thread has its own. */
typedef struct {
    const char *name;
    CopyKind kind;
} ThreadCopy;

/* What an OpenMP or OpenACC pragma does on a device. The last three have no statement. */
typedef enum {
    PRAGMA_ON_HOST,
    PRAGMA_RUNS,        /* its statement, with its data */
    PRAGMA_RUNS_FREELY, /* the same, and the compiler finds the loops to share */
    PRAGMA_HOLDS,       /* its data, during its statement */
    PRAGMA_ENTERS,
    PRAGMA_EXITS,
    PRAGMA_UPDATES,
} DeviceRole;

enum {
    MAP_TO = 1,
    MAP_FROM = 2,
    MAP_ALWAYS = 4,
    MAP_FINAL = 8 /* it drops all references */,
    MAP_WHOLE = 16 /* no section */
};

/* An item of a data clause. */
typedef struct {
    const char *first;  /* as an expression: the variable, or the first element of a section of it */
    const char *length; /* of a section, in elements; else NULL */
    unsigned how;
} DataClause;

typedef struct {
    bool is_openmp;
    bool parallel; /* threads share its loop, if there is a team */
    bool simd, reorder;
    bool reorders_onwards; /* for every loop from here to the end of the block or file */
    bool ends_reordering;  /* takes that back */
    bool spreads;          /* on a device, threads share its loop */
    bool is_offloading;    /* `assumed` holds only where it is not offloaded */
    unsigned construct;
    DeviceRole role;
    VEC(DataClause) data;
    /* Expressions as written, or NULL: */
    const char *collapse, *num_threads, *condition, *chunk;
    StringList tile_sizes;
    VEC(ThreadCopy) copies;
    const char *unknown; /* the first word that no table has, or NULL */
    const char *assumed; /* in words, what is taken in place of an effect that is not modelled; or NULL */
} Pragma;

/* `text` is what follows `#pragma`. All is false for a pragma that has no effect on the figures. */
Pragma pragma_read(Arena *arena, const char *text);

static inline bool openmp_has_threads(OpenMP openmp) { return openmp == OPENMP_UNSAID || openmp == OPENMP_ON; }
