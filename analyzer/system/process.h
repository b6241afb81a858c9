/* process.h: runs a program, with no shell in between, and collects what it prints. Safe from several threads. */
#pragma once

#include "analyzer/system/file.h"
#include "models/base/vec.h"

/* Only `words` is needed. A limit of 0 is no limit. */
typedef struct {
    StringList words; /* the program, looked up on PATH unless it holds a slash, and its arguments */
    /* A shared library (module.h) that a forked copy of this process calls in place of the program, which saves loading
     * again the libraries that we have. No other thread may be in those then. `folder` and `environment` do not apply.
     */
    const char *module;
    const char *folder;     /* to run in; NULL for this one */
    StringList environment; /* changes to ours: `NAME=VALUE` sets, `NAME` unsets */
    Bytes input;            /* its standard input */
    VEC(int) descriptors;   /* of ours, which stay open in it */
    bool share_streams;     /* it reads and prints where we do, and `input` is not used */
    bool merge_err;         /* its standard error goes to `out` too */
    double most_seconds;
    size_t most_output_bytes, most_memory_bytes;
    /* Called about ten times a second while it runs. Returning false ends it. */
    bool (*tick)(double seconds, void *context);
    void *context;
} ProcessRequest;

typedef enum {
    PROCESS_EXITED,
    PROCESS_SIGNALLED,
    /* We ended it: */
    PROCESS_TIMED_OUT,
    PROCESS_TOO_MUCH_OUTPUT,
    PROCESS_CANCELLED,
} ProcessEnd;

typedef struct {
    ProcessEnd end;
    int status; /* as a shell gives it: the exit status, or 128 plus the signal */
    Bytes out, err;
    double seconds, cpu_seconds;
    size_t peak_bytes; /* the most memory that it, or any one of its own children, held */
} ProcessResult;

/* False, with `err` set, only if the program could not be started. */
bool process_run(Arena *arena, const ProcessRequest *request, ProcessResult *result, Error *err);

/* How it ended, to follow its name in a message: "exited with status 1", "did not finish within 10.0 s". */
const char *process_describe_end(Arena *arena, const ProcessResult *result);

/* Whether the caller is this process's only thread. */
bool process_has_one_thread(void);

/* A steady clock with no particular start. */
double clock_seconds(void);
