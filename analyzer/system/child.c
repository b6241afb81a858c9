/* The result goes by way of a file in memory, so the child never waits for its parent. The pipe carries one
 * byte if a sequel begins, and its end closes with the child. */
#include "analyzer/system/child.h"

#include "models/base/quantity.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_RESULT_BYTES = 1 << 30 };

static void end_own_group(int signal_number) {
    (void)signal_number;
    kill(0, SIGKILL);
}

static void limit_memory(rlim_t most_bytes) {
#ifdef __SANITIZE_ADDRESS__ /* which reserves terabytes */
    most_bytes = 0;
#endif
    struct rlimit limit;
    if (most_bytes && getrlimit(RLIMIT_DATA, &limit) == 0 && limit.rlim_cur > most_bytes)
        setrlimit(RLIMIT_DATA, &(struct rlimit){most_bytes, limit.rlim_max});
}

static bool detach(void) {
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    return setpgid(0, 0) == 0 && signal(SIGTERM, end_own_group) != SIG_ERR && nothing >= 0 &&
           dup2(nothing, STDIN_FILENO) >= 0 && dup2(nothing, STDOUT_FILENO) >= 0;
}

static bool hand_over(int descriptor, Text *result) {
    return file_write_descriptor(descriptor, (Bytes){text_string(result), result->length});
}

/* This is the child's `main`. */
static _Noreturn void run_child(pid_t parent, const int *results, int pipe_end, const ChildTask *task) {
    if (task->is_detached && !detach())
        _exit(1);
    prctl(PR_SET_PDEATHSIG, task->is_detached ? SIGTERM : SIGKILL);
    if (getppid() != parent)
        _exit(1);
    limit_memory(task->most_memory_bytes);
    Arena arena = {0};
    Text result = {.arena = &arena}, later = result;
    task->run(&arena, &result, task->context);
    bool ok = hand_over(results[0], &result);
    if (!ok || !task->sequel)
        _exit(!ok);
    ok = file_write_descriptor(pipe_end, (Bytes){"", 1});
    task->sequel(&arena, &later, task->context);
    _exit(!(ok && hand_over(results[1], &later)));
}

bool child_start(Child *child, const ChildTask *task, Error *err) {
    signal(SIGCHLD, SIG_DFL); /* a parent that ignores it hands that on, and no status could then be read */
    int results[] = {memfd_create("result", MFD_CLOEXEC), memfd_create("sequel", MFD_CLOEXEC)}, ends[2] = {-1, -1};
    pid_t parent = getpid(),
          process = results[0] >= 0 && results[1] >= 0 && pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0 ? fork() : -1;
    if (process == 0)
        run_child(parent, results, ends[1], task);
    if (process < 0) {
        error_set(err, NO_LOC, "could not be started: %s", strerror(errno));
        const int opened[] = {results[0], results[1], ends[0], ends[1]};
        for (size_t k = 0; k < COUNT_OF(opened); k++)
            if (opened[k] >= 0)
                close(opened[k]);
        return false;
    }
    close(ends[1]);
    if (task->is_detached)
        setpgid(process, process); /* here too, so that the group exists whichever of the two runs first */
    *child = (Child){process, ends[0], {results[0], results[1]}, .is_detached = task->is_detached};
    return true;
}

/* Returns the status that waitpid gives. */
static int reap(const Child *child) {
    int status = 0;
    kill(child->is_detached ? -child->process : child->process, SIGKILL);
    while (waitpid(child->process, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}

static void make_idle(Child *child) {
    close(child->descriptor);
    close(child->results[0]);
    close(child->results[1]);
    *child = (Child){0};
}

static bool read_result(Arena *arena, const Child *child, Bytes *result, Error *err) {
    const char *path = arena_printf(arena, "/proc/self/fd/%d", child->results[child->is_in_sequel]);
    return file_read(arena, path, MOST_RESULT_BYTES, result, err) || error_set(err, NO_LOC, "gave no result");
}

bool child_finish(Arena *arena, Child *child, Bytes *result, Error *err) {
    char sign;
    if (read(child->descriptor, &sign, 1) == 1) {
        child->is_in_sequel = read_result(arena, child, result, err);
        if (!child->is_in_sequel)
            child_cancel(child);
        return child->is_in_sequel;
    }
    int status = reap(child);
    bool ok = false;
    if (WIFSIGNALED(status))
        error_set(err, NO_LOC, "was ended by a signal: %s", strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status))
        error_set(err, NO_LOC, "exited with status %d", WEXITSTATUS(status));
    else
        ok = read_result(arena, child, result, err);
    make_idle(child);
    return ok;
}

void child_cancel(Child *child) {
    if (!child_is_busy(child))
        return;
    reap(child);
    make_idle(child);
}

void child_time_out(Child *child, double seconds, Error *err) {
    child_cancel(child);
    error_set(err, NO_LOC, "did not finish within %s", quantity_seconds(seconds).text);
}
