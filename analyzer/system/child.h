/* child.h: work done in a forked copy of this process. Whatever becomes of it, this process goes on, and all its memory
 * is given back. It does not outlive this process, which must have one thread when it starts one. */
#pragma once

#include "analyzer/system/file.h"
#include "models/base/text.h"

#include <sys/types.h>

/* A zeroed one is idle. */
typedef struct {
    pid_t process;
    int descriptor; /* poll() finds it ready once the child has a result */
    int results[2]; /* of `run`, and of the sequel */
    bool is_detached, is_in_sequel;
} Child;

typedef struct {
    void (*run)(Arena *arena, Text *result, const void *context);
    const void *context;
    /* It gets no standard input or output, and leads a process group, so that the programs that it runs end with it.
     * Otherwise it shares our terminal, and Ctrl-C reaches it. */
    bool is_detached;
    size_t most_memory_bytes; /* 0 for no limit */
    /* If not NULL, the child goes on with this once the result of `run` is handed over. */
    void (*sequel)(Arena *arena, Text *result, const void *context);
} ChildTask;

/* An error's message continues a sentence about the work: "could not be started: ...", "exited with status 1". */
bool child_start(Child *child, const ChildTask *task, Error *err);

/* Call it when `descriptor` is ready. Leaves the child idle, or in its sequel. False, with `err` set, if it ended with
 * no result. */
bool child_finish(Arena *arena, Child *child, Bytes *result, Error *err);

/* Ends it at once, and leaves it idle, which it may be already. */
void child_cancel(Child *child);

/* Cancels it for having run for so long, and says that in `err`. */
void child_time_out(Child *child, double seconds, Error *err);

static inline bool child_is_busy(const Child *child) { return child->process != 0; }
