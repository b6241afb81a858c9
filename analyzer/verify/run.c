/* run.c: runs the program under test, while a thread of ours sends its accesses through the simulated caches. */
#include "analyzer/verify/harness.h"

#include "analyzer/verify/instrument.h"
#include "models/base/quantity.h"
#include "models/base/text.h"
#include "models/reuse/simulator.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum {
    BUFFER_EVENTS = 16384,
    PIPE_BYTES = 1 << 20,
    LONGEST_ACCESS = 1 << 20,
    POLL_MILLISECONDS = 100,
};

typedef struct {
    const Harness *harness;
    Arena arena;
    Simulator *simulator;
    int descriptor;
    atomic_uint_fast64_t accesses;
    atomic_bool program_ended;
} Tracer;

/* A program that overwrites its memory may send anything. */
static void simulate(Tracer *tracer, const Event *event) {
    SimulatedAccess access = {.owner = event->tag / EVENT_KIND_COUNT,
                              .address = (int64_t)(event->address & (UINT64_MAX >> 4)),
                              .bytes = event->bytes,
                              .write = event->tag % EVENT_KIND_COUNT != EVENT_READ,
                              .non_temporal = event->tag % EVENT_KIND_COUNT == EVENT_STREAM};
    if (access.owner < tracer->harness->rows.count && access.bytes <= LONGEST_ACCESS)
        simulator_access(tracer->simulator, &access);
}

/* Ends with the pipe, or once the program has ended and the pipe is empty: a child of its own may hold it open. */
static void *trace(void *context) {
    Tracer *tracer = context;
    Event *events = ARENA_ARRAY(&tracer->arena, Event, BUFFER_EVENTS);
    size_t held = 0;
    for (;;) {
        bool has_ended = tracer->program_ended;
        if (poll(&(struct pollfd){tracer->descriptor, POLLIN, 0}, 1, has_ended ? 0 : POLL_MILLISECONDS) <= 0) {
            if (has_ended)
                return NULL;
            continue;
        }
        ssize_t got = read(tracer->descriptor, (char *)events + held, BUFFER_EVENTS * sizeof *events - held);
        if (got == 0 || (got < 0 && errno != EINTR))
            return NULL;
        held += got > 0 ? (size_t)got : 0;
        size_t count = held / sizeof *events;
        for (size_t e = 0; e < count; e++)
            simulate(tracer, &events[e]);
        tracer->accesses += count;
        held %= sizeof *events;
        memmove(events, events + count, held);
    }
}

static bool show_progress(double seconds, void *context) {
    Tracer *tracer = context;
    const Harness *harness = tracer->harness;
    if (tracer->simulator)
        progress_set(harness->request->progress,
                     fmin(0.99, (double)tracer->accesses / fmax(1, harness->expected_accesses)), "counting");
    else
        progress_set(harness->request->progress, fmin(0.99, seconds / 5), "timing");
    return !interrupt_is_pending(&harness->runner.held);
}

static bool write_orders(Arena *arena, const Harness *harness, int descriptor, Error *err) {
    const Nest *nest = harness->request->function->nest;
    bool depends_on_data = nest->branches.count > 0;
    VEC_EACH (size, nest->sizes)
        depends_on_data = depends_on_data || size->kind == SIZE_TRIPS || size->kind == SIZE_TRIP_CAP;
    Orders orders = {descriptor, (int64_t)harness->inputs.slots.count, (int64_t)counter_count(&harness->rows, nest),
                     !depends_on_data};
    Text text = {.arena = arena};
    text_append(&text, (const char *)&orders, sizeof orders);
    text_append(&text, (const char *)harness->inputs.slots.items, harness->inputs.slots.count * sizeof(Slot));
    unlink(path_join(arena, harness->runner.folder, "outcome"));
    return file_write(arena, path_join(arena, harness->runner.folder, "orders"), (Bytes){text.bytes, text.length}, err);
}

static bool explain_end(Arena *arena, const Harness *harness, const ProcessResult *result, Error *err) {
    const Nest *nest = harness->request->function->nest;
    const char *subject = harness->from_main ? "the program" : arena_printf(arena, "`%s`", nest->name);
    const char *end = process_describe_end(arena, result);
    if (result->end == PROCESS_EXITED && !result->status) {
        error_set(err, nest->loc, "the program ended without calling `%s`%s", nest->name,
                  runner_last_words(arena, result));
        return error_remedy(err, "pass what it needs with `--argument`, or use `--inputs generated`");
    }
    error_set(err, nest->loc, "%s %s%s", subject, end, runner_last_words(arena, result));
    if (result->end == PROCESS_TIMED_OUT)
        return error_remedy(err, "if it does end, give smaller sizes with `--set`, or raise `--time-limit`%s",
                            harness->from_main ? ""
                                               : "; if it needs real data to end, call it from a `main` of your own");
    const char *limit = arena_printf(arena, "if it needs more than %s, raise `--memory-limit`",
                                     quantity_bytes(harness->runner.most_memory_bytes).text);
    if (harness->from_main)
        return error_remedy(err, "check that it runs on its own, and pass its arguments with `--argument`; %s", limit);
    return error_remedy(err, "generated arguments may not suit it: call it from a `main` of your own; %s", limit);
}

static bool read_outcome(Arena *arena, const Harness *harness, Observed *observed) {
    size_t slots = harness->inputs.slots.count,
           counters = counter_count(&harness->rows, harness->request->function->nest);
    size_t length = sizeof(Outcome) + (slots + counters) * sizeof(int64_t);
    Bytes content;
    Error ignored;
    if (!file_read(arena, path_join(arena, harness->runner.folder, "outcome"), length, &content, &ignored) ||
        content.length != length)
        return false;
    memcpy(&observed->outcome, content.bytes, sizeof(Outcome));
    observed->slot_values = arena_copy(arena, content.bytes + sizeof(Outcome), slots * sizeof(int64_t));
    observed->counters =
        arena_copy(arena, content.bytes + length - counters * sizeof(uint64_t), counters * sizeof(uint64_t));
    return true;
}

static bool run_program(Arena *arena, Tracer *tracer, const char *program, int descriptor, Observed *observed,
                        Error *err) {
    const Harness *harness = tracer->harness;
    ProcessRequest request = runner_request(arena, &harness->runner, program);
    request.tick = show_progress;
    request.context = tracer;
    if (descriptor >= 0)
        VEC_PUSH(arena, request.descriptors, descriptor);
    ProcessResult result;
    return write_orders(arena, harness, descriptor, err) && process_run(arena, &request, &result, err) &&
           (read_outcome(arena, harness, observed) || explain_end(arena, harness, &result, err));
}

bool harness_run(Arena *arena, const Harness *harness, const char *program, bool timed, Observed *observed,
                 Error *err) {
    Tracer tracer = {.harness = harness};
    if (timed)
        return run_program(arena, &tracer, program, -1, observed, err);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return error_set(err, NO_LOC, "cannot make a pipe: %s", strerror(errno));
    fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
    tracer.descriptor = ends[0];
    tracer.simulator = simulator_new(&tracer.arena, harness->caches, harness->cache_count, harness->rows.count);
    pthread_t thread;
    int failure = pthread_create(&thread, NULL, trace, &tracer);
    bool ok = failure ? error_set(err, NO_LOC, "cannot start a thread: %s", strerror(failure))
                      : run_program(arena, &tracer, program, ends[1], observed, err);
    close(ends[1]);
    tracer.program_ended = true;
    if (!failure)
        pthread_join(thread, NULL);
    close(ends[0]);
    observed->exchanges = arena_copy(arena, simulator_exchanges(tracer.simulator),
                                     harness->rows.count * harness->cache_count * sizeof(Exchange));
    arena_release(&tracer.arena);
    return ok;
}
