#include "analyzer/system/isolate.h"

#include "models/base/parallel.h"
#include "models/base/quantity.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_OUTPUT_BYTES = 1 << 30 };

typedef struct {
    pid_t process; /* 0 if the slot is free */
    int output;
    size_t index;
} ChildSlot;

static _Noreturn void run_child(const IsolatedJobs *jobs, const ChildSlot *slot) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGALRM, SIG_DFL);
    alarm((unsigned)fmin(ceil(jobs->most_seconds), 1e9));
    Arena arena = {0};
    Text out = {.arena = &arena};
    jobs->run(&arena, slot->index, &out, jobs->context);
    _exit(file_write_descriptor(slot->output, (Bytes){text_string(&out), out.length}) ? 0 : 1);
}

static bool start(const IsolatedJobs *jobs, size_t index, ChildSlot *slot) {
    *slot = (ChildSlot){.output = memfd_create("result", MFD_CLOEXEC), .index = index};
    pid_t process = slot->output < 0 ? -1 : fork();
    if (process == 0)
        run_child(jobs, slot);
    if (process > 0) {
        slot->process = process;
        return true;
    }
    char failure[200];
    snprintf(failure, sizeof failure, "could not be started: %s", strerror(errno));
    if (slot->output >= 0)
        close(slot->output);
    jobs->take(index, (Bytes){"", 0}, failure, jobs->context);
    return false;
}

static void finish(const IsolatedJobs *jobs, ChildSlot *slot, int status) {
    Arena arena = {0};
    Bytes out = {"", 0};
    Error err;
    const char *failure = NULL;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        failure = arena_printf(&arena, "did not finish within %s", quantity_seconds(jobs->most_seconds).text);
    else if (WIFSIGNALED(status))
        failure = arena_printf(&arena, "was ended by a signal: %s", strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status) ||
             !file_read(&arena, arena_printf(&arena, "/proc/self/fd/%d", slot->output), MOST_OUTPUT_BYTES, &out, &err))
        failure = "gave no result";
    jobs->take(slot->index, out, failure, jobs->context);
    close(slot->output);
    slot->process = 0;
    arena_release(&arena);
}

void isolate_run(const IsolatedJobs *jobs) {
    Arena arena = {0};
    size_t width = jobs->at_once > 0 ? (size_t)jobs->at_once : parallel_cores(), next = 0, running = 0;
    width = width < jobs->count ? width : jobs->count;
    ChildSlot *slots = ARENA_ARRAY(&arena, ChildSlot, width);
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, no status can be had */
    while (next < jobs->count || running) {
        for (size_t k = 0; k < width && next < jobs->count; k++)
            if (!slots[k].process)
                running += start(jobs, next++, &slots[k]);
        int status = 0;
        pid_t ended = running ? wait(&status) : 0;
        for (size_t k = 0; k < width && ended > 0; k++)
            if (slots[k].process == ended) {
                finish(jobs, &slots[k], status);
                running--;
            }
    }
    arena_release(&arena);
}
