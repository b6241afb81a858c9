/* runner.h: links the user's code in a scratch folder, and runs it under limits. `verify` and `record` share it. */
#pragma once

#include "analyzer/frontend/frontend.h"
#include "analyzer/system/interrupt.h"
#include "analyzer/system/process.h"
#include "analyzer/verify/options.h"

typedef struct {
    const Frontend *frontend;
    const VerifyOptions *options;
    SourceLoc loc; /* for errors */
    /* Set by runner_open: */
    const char *folder;
    double most_seconds, most_memory_bytes;
    sigset_t held; /* while the folder exists; one of them ends the build or the run */
} Runner;

/* Close it whether or not this succeeds. */
bool runner_open(Arena *arena, Runner *runner, Error *err);
void runner_close(const Runner *runner);

/* These two return the path of what they make in the folder; NULL, with `err` set, on failure. */
const char *runner_write(Arena *arena, const Runner *runner, const char *name, const unsigned char *text, Error *err);
/* Links `bitcode` and the C file `runtime` with `flags`, and with no others but the user's own. */
const char *runner_link(Arena *arena, const Runner *runner, const char *bitcode, const char *runtime,
                        const StringList *flags, Error *err);

/* To run `program` with the user's arguments and limits. RUN_FOLDER_VARIABLE tells it the folder. */
ProcessRequest runner_request(Arena *arena, const Runner *runner, const char *program);
/* The end of a message: `; its last message was "..."`, or nothing. */
const char *runner_last_words(Arena *arena, const ProcessResult *result);
