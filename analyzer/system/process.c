#include "analyzer/system/process.h"

#include "analyzer/system/module.h"
#include "models/base/quantity.h"
#include "models/base/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { STREAMS = 3, TICK_MS = 100, READ_BYTES = 65536, SIGNAL_STATUS = 128 };

/* Indexed by standard stream; -1 where there is none. */
typedef struct {
    int theirs[STREAMS], ours[STREAMS];
} Plumbing;

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void close_all(int descriptors[STREAMS]) {
    for (int k = 0; k < STREAMS; k++) {
        if (descriptors[k] >= 0)
            close(descriptors[k]);
        descriptors[k] = -1;
    }
}

/* The input is a file in memory, so neither side can block on it. Returns 0 or an errno. */
static int lay_pipes(const ProcessRequest *request, Plumbing *plumbing) {
    int input = plumbing->theirs[STDIN_FILENO] = memfd_create("input", MFD_CLOEXEC);
    if (input < 0 || !file_write_descriptor(input, request->input) || lseek(input, 0, SEEK_SET) != 0)
        return errno;
    for (int stream = STDOUT_FILENO; stream < STREAMS; stream++) {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC) != 0)
            return errno;
        plumbing->ours[stream] = ends[0];
        plumbing->theirs[stream] = ends[1];
    }
    return 0;
}

static char *const *terminated(Arena *arena, const StringList *list) {
    char **words = ARENA_ARRAY(arena, char *, list->count + 1);
    for (size_t k = 0; k < list->count; k++)
        words[k] = (char *)list->items[k];
    return words;
}

static bool is_changed(const char *variable, const StringList *changes) {
    size_t length = strcspn(variable, "=");
    VEC_EACH (change, *changes)
        if (strcspn(*change, "=") == length && strncmp(*change, variable, length) == 0)
            return true;
    return false;
}

static char *const *changed_environment(Arena *arena, const StringList *changes) {
    StringList variables = {0};
    for (char **variable = environ; *variable; variable++)
        if (!is_changed(*variable, changes))
            VEC_PUSH(arena, variables, *variable);
    VEC_EACH (change, *changes)
        if (strchr(*change, '='))
            VEC_PUSH(arena, variables, *change);
    return terminated(arena, &variables);
}

/* The child stays in our process group, so that Ctrl-C reaches it. Returns 0 or an errno. */
static int spawn(Arena *arena, const ProcessRequest *request, const Plumbing *plumbing, pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = 0; stream < STREAMS; stream++)
        if (plumbing->theirs[stream] >= 0)
            posix_spawn_file_actions_adddup2(&actions, plumbing->theirs[stream], stream);
    if (request->merge_err)
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    VEC_EACH (descriptor, request->descriptors)
        posix_spawn_file_actions_adddup2(&actions, *descriptor, *descriptor);
    if (request->folder)
        posix_spawn_file_actions_addchdir_np(&actions, request->folder);

    sigset_t ignored_by_us;
    sigemptyset(&ignored_by_us);
    sigaddset(&ignored_by_us, SIGPIPE);
    sigaddset(&ignored_by_us, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &ignored_by_us);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    int cause = posix_spawnp(child, request->words.items[0], &actions, &attributes, terminated(arena, &request->words),
                             changed_environment(arena, &request->environment));
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

/* Leaves open what the program would get: the standard streams and the request's descriptors. */
static void close_others(const ProcessRequest *request) {
    for (unsigned first = STREAMS, kept = 0; kept != UINT_MAX; first = kept + 1) {
        kept = UINT_MAX;
        VEC_EACH (descriptor, request->descriptors)
            kept = (unsigned)*descriptor >= first && (unsigned)*descriptor < kept ? (unsigned)*descriptor : kept;
        if (kept > first && syscall(SYS_close_range, first, kept - 1, 0) != 0)
            _exit(MODULE_DECLINED);
    }
}

/* This is the forked child's `main`. What our streams have not yet written is not its to write. */
static _Noreturn void run_module(Arena *arena, const ProcessRequest *request, const Plumbing *plumbing) {
    __fpurge(stdout);
    for (int stream = 0; stream < STREAMS; stream++)
        if (plumbing->theirs[stream] >= 0)
            dup2(plumbing->theirs[stream], stream);
    if (request->merge_err)
        dup2(STDOUT_FILENO, STDERR_FILENO);
    close_others(request);
    for (int number = 1; number < NSIG; number++)
        if (signal(number, SIG_DFL) == SIG_IGN && number != SIGPIPE && number != SIGXFSZ)
            signal(number, SIG_IGN);
    void *library = dlopen(request->module, RTLD_LAZY);
    int (*start)(int, char **) = library ? (int (*)(int, char **))dlsym(library, "module_main") : NULL;
    _exit(start ? start((int)request->words.count, (char **)terminated(arena, &request->words)) : MODULE_DECLINED);
}

static int fork_module(Arena *arena, const ProcessRequest *request, const Plumbing *plumbing, pid_t *child) {
    *child = fork();
    if (*child == 0)
        run_module(arena, request, plumbing);
    return *child < 0 ? errno : 0;
}

/* The cap on processor time ends a runaway child even if we are killed first. */
static void apply_limits(const ProcessRequest *request, pid_t child) {
    if (request->most_memory_bytes)
        prlimit(child, RLIMIT_AS, &(struct rlimit){request->most_memory_bytes, request->most_memory_bytes}, NULL);
    if (request->most_seconds > 0) {
        rlim_t seconds = (rlim_t)((request->most_seconds + 2) * (double)sysconf(_SC_NPROCESSORS_CONF));
        prlimit(child, RLIMIT_CPU, &(struct rlimit){seconds, seconds}, NULL);
    }
}

/* Waits up to `wait_ms` for output, and appends what there is. Returns whether anything happened. */
static bool drain(int ours[STREAMS], Text printed[STREAMS], int wait_ms) {
    struct pollfd watched[STREAMS];
    for (int k = 0; k < STREAMS; k++)
        watched[k] = (struct pollfd){.fd = ours[k], .events = POLLIN};
    if (poll(watched, STREAMS, wait_ms) <= 0)
        return false;
    for (int k = 0; k < STREAMS; k++) {
        if (!watched[k].revents)
            continue;
        char block[READ_BYTES];
        ssize_t count = read(ours[k], block, sizeof block);
        if (count > 0)
            text_append(&printed[k], block, (size_t)count);
        else if (count == 0 || errno != EINTR) {
            close(ours[k]);
            ours[k] = -1;
        }
    }
    return true;
}

/* Whether it has ended; it is not reaped. */
static bool has_ended(pid_t child) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

/* Collects output until the child ends, which gives PROCESS_EXITED, or there is a reason to end it. */
static ProcessEnd watch(const ProcessRequest *request, pid_t child, int ours[STREAMS], Text printed[STREAMS]) {
    double start = clock_seconds(), last_tick = 0;
    for (long nap_ns = 20000;;) {
        bool open = ours[STDOUT_FILENO] >= 0 || ours[STDERR_FILENO] >= 0, ended = has_ended(child);
        if (!(open && drain(ours, printed, ended ? 0 : TICK_MS)) && ended)
            return PROCESS_EXITED;
        if (!open) {
            if (request->most_seconds <= 0 && !request->tick)
                return PROCESS_EXITED;
            nanosleep(&(struct timespec){.tv_nsec = nap_ns}, NULL);
            nap_ns += nap_ns < 5000000 ? nap_ns / 4 : 0;
        }
        double seconds = clock_seconds() - start;
        size_t bytes = printed[STDOUT_FILENO].length + printed[STDERR_FILENO].length;
        if (request->most_output_bytes && bytes > request->most_output_bytes)
            return PROCESS_TOO_MUCH_OUTPUT;
        if (request->most_seconds > 0 && seconds > request->most_seconds && !ended)
            return PROCESS_TIMED_OUT;
        if (request->tick && seconds - last_tick >= TICK_MS / 1e3) {
            last_tick = seconds;
            if (!request->tick(seconds, request->context))
                return PROCESS_CANCELLED;
        }
    }
}

static void reap(pid_t child, ProcessResult *result) {
    int status = 0;
    struct rusage usage = {0};
    while (wait4(child, &status, 0, &usage) < 0 && errno == EINTR) {
    }
    result->status = WIFSIGNALED(status) ? SIGNAL_STATUS + WTERMSIG(status) : WEXITSTATUS(status);
    if (result->end == PROCESS_EXITED && WIFSIGNALED(status))
        result->end = PROCESS_SIGNALLED;
    result->cpu_seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                          1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
    result->peak_bytes = (size_t)usage.ru_maxrss * 1024;
}

bool process_run(Arena *arena, const ProcessRequest *request, ProcessResult *result, Error *err) {
    Plumbing plumbing = {{-1, -1, -1}, {-1, -1, -1}};
    double start = clock_seconds();
    pid_t child = 0;
    int cause = request->share_streams ? 0 : lay_pipes(request, &plumbing);
    if (!cause)
        cause = (request->module ? fork_module : spawn)(arena, request, &plumbing, &child);
    close_all(plumbing.theirs);
    if (cause) {
        close_all(plumbing.ours);
        error_set(err, NO_LOC, "cannot run `%s`: %s", request->words.items[0], strerror(cause));
        return error_remedy(err, "check that it is installed");
    }
    apply_limits(request, child);
    Text printed[STREAMS] = {{.arena = arena}, {.arena = arena}, {.arena = arena}};
    *result = (ProcessResult){.end = watch(request, child, plumbing.ours, printed)};
    if (result->end != PROCESS_EXITED)
        kill(child, SIGKILL);
    close_all(plumbing.ours);
    reap(child, result);
    result->seconds = clock_seconds() - start;
    result->out = (Bytes){text_string(&printed[STDOUT_FILENO]), printed[STDOUT_FILENO].length};
    result->err = (Bytes){text_string(&printed[STDERR_FILENO]), printed[STDERR_FILENO].length};
    return true;
}

/* The folder has an entry for each thread, and so a link for each, beside its own two. */
bool process_has_one_thread(void) {
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == 3;
}

const char *process_describe_end(Arena *arena, const ProcessResult *result) {
    switch (result->end) {
    case PROCESS_EXITED:
        return arena_printf(arena, "exited with status %d", result->status);
    case PROCESS_SIGNALLED:
        return arena_printf(arena, "was ended by a signal: %s", strsignal(result->status - SIGNAL_STATUS));
    case PROCESS_TIMED_OUT:
        return arena_printf(arena, "did not finish within %s", quantity_seconds(result->seconds).text);
    case PROCESS_TOO_MUCH_OUTPUT:
        return "printed too much";
    default:
        return "was cancelled";
    }
}
