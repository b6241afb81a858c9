/* isolate.h: runs jobs in processes of their own, so that one that crashes or hangs costs only its own result.
 * Call it while this process has one thread. */
#pragma once

#include "analyzer/system/process.h"
#include "models/base/text.h"

typedef struct {
    size_t count;
    int at_once;         /* 0: one for each core */
    double most_seconds; /* for each, rounded up to whole seconds; 0 for no limit */
    /* In the child: writes the job's result. */
    void (*run)(Arena *arena, size_t index, Text *out, void *context);
    /* Here, as each ends. `failure` is NULL, or words such as "did not finish within 10.0 s". Both arguments last only
     * until it returns. */
    void (*take)(size_t index, Bytes out, const char *failure, void *context);
    void *context;
} IsolatedJobs;

void isolate_run(const IsolatedJobs *jobs);
