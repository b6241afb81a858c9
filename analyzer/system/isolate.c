#include "analyzer/system/isolate.h"

#include "analyzer/system/child.h"
#include "models/base/parallel.h"

#include <math.h>
#include <poll.h>

enum { MOST_WAIT_MS = 60000 };

typedef struct {
    const IsolatedJobs *jobs;
    size_t index;
    Child child;
    double deadline; /* by clock_seconds */
} RunningJob;

static void run_job(Arena *arena, Text *result, const void *context) {
    const RunningJob *job = context;
    job->jobs->run(arena, job->index, result, job->jobs->context);
}

static void start(const IsolatedJobs *jobs, size_t index, RunningJob *job) {
    Error err;
    *job = (RunningJob){jobs, index,
                        .deadline = jobs->most_seconds > 0 ? clock_seconds() + ceil(jobs->most_seconds) : INFINITY};
    if (!child_start(&job->child, &(ChildTask){.run = run_job, .context = job}, &err))
        jobs->take(index, (Bytes){"", 0}, err.message, jobs->context);
}

static void finish(RunningJob *job, bool has_ended) {
    Arena arena = {0};
    Bytes out = {"", 0};
    Error err;
    bool ok = has_ended && child_finish(&arena, &job->child, &out, &err);
    if (!has_ended)
        child_time_out(&job->child, job->jobs->most_seconds, &err);
    job->jobs->take(job->index, out, ok ? NULL : err.message, job->jobs->context);
    arena_release(&arena);
}

void isolate_run(const IsolatedJobs *jobs) {
    Arena arena = {0};
    size_t width = jobs->at_once > 0 ? (size_t)jobs->at_once : parallel_cores(), next = 0;
    width = width < jobs->count ? width : jobs->count;
    RunningJob *slots = ARENA_ARRAY(&arena, RunningJob, width);
    struct pollfd *watched = ARENA_ARRAY(&arena, struct pollfd, width);
    for (;;) {
        double deadline = INFINITY;
        bool any_busy = false;
        for (size_t k = 0; k < width; k++) {
            while (!child_is_busy(&slots[k].child) && next < jobs->count)
                start(jobs, next++, &slots[k]);
            bool is_busy = child_is_busy(&slots[k].child);
            watched[k] = (struct pollfd){.fd = is_busy ? slots[k].child.descriptor : -1, .events = POLLIN};
            deadline = is_busy ? fmin(deadline, slots[k].deadline) : deadline;
            any_busy = any_busy || is_busy;
        }
        if (!any_busy)
            break;
        poll(watched, width, (int)fmin(ceil(1e3 * fmax(deadline - clock_seconds(), 0)), MOST_WAIT_MS));
        double now = clock_seconds();
        for (size_t k = 0; k < width; k++)
            if (watched[k].revents || (watched[k].fd >= 0 && slots[k].deadline <= now))
                finish(&slots[k], watched[k].revents);
    }
    arena_release(&arena);
}
