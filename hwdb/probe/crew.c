/* Threads work in short bouts until a deadline, so no loop needs calibrating and unequal cores all stay busy. */
#include "hwdb/probe/crew.h"

#include "models/base/integer.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum { PAGE_BYTES = 4096, BOUT_REPEATS = 4096, BOUT_LINKS = 16384, BOUT_BYTES = 4 << 20, MOST_PLACES = 16 };
static const double loop_seconds = 0.002, stream_seconds = 0.008;

typedef struct CrewMember CrewMember;
typedef struct {
    alignas(PAGE_BYTES) atomic_size_t turn;
    char apart[PAGE_BYTES - sizeof(atomic_size_t)]; /* so that nothing shares its line */
    const Crew *crew;
    TimedRun *trial;
    void (*task)(CrewMember *worker);
    size_t threads;
    atomic_size_t ready;
    atomic_bool abandoned;
} Shift;

struct CrewMember {
    Shift *shift;
    size_t index;
    pthread_t thread;
    size_t offset; /* reached in each array of a stream */
    double work, start, end, cpu_seconds, issued;
};

static double read_clock(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

double crew_now(void) { return read_clock(CLOCK_MONOTONIC); }

static void *work(void *argument) {
    CrewMember *worker = argument;
    const Crew *crew = worker->shift->crew;
    /* Where pinning is not allowed the scheduler still spreads the threads. */
    size_t core = worker->index + (worker->shift->trial ? worker->shift->trial->first_core : 0);
    hwloc_set_cpubind(crew->topology, crew->members.items[core].processor, HWLOC_CPUBIND_THREAD);
    worker->shift->task(worker);
    return NULL;
}

static bool run_shift(Shift *shift, CrewMember *workers, Error *err) {
    size_t started = 0;
    int failure = 0;
    while (started < shift->threads && !failure) {
        workers[started] = (CrewMember){.shift = shift, .index = started};
        failure = pthread_create(&workers[started].thread, NULL, work, &workers[started]);
        started += !failure;
    }
    if (failure)
        shift->abandoned = true;
    while (started)
        pthread_join(workers[--started].thread, NULL);
    if (!failure)
        return true;
    error_set(err, NO_LOC, "cannot start a thread for each core: %s", strerror(failure));
    return error_remedy(err, "raise the limit on processes (`ulimit -u`), or probe fewer cores under `taskset`");
}

static void fill_buffer(CrewMember *worker) {
    const Member *member = &worker->shift->crew->members.items[worker->index];
    double *values = (double *)member->memory;
    for (size_t k = 0; k < member->bytes / sizeof *values; k++)
        values[k] = 1;
}

bool crew_start(Arena *arena, Crew *crew, hwloc_topology_t topology, size_t first_bytes, size_t other_bytes,
                Error *err) {
    *crew = (Crew){.topology = topology, .common_bytes = other_bytes};
    int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
    for (hwloc_obj_t core = NULL; (core = hwloc_get_next_obj_by_depth(topology, depth, core));) {
        hwloc_obj_t processor = hwloc_get_obj_inside_cpuset_by_type(topology, core->cpuset, HWLOC_OBJ_PU, 0);
        if (!processor)
            continue;
        /* The arrays of a stream are staggered, which takes up to two pages more for each. */
        size_t pages = (crew->members.count ? other_bytes : first_bytes) / PAGE_BYTES + 1;
        size_t bytes = (pages + (size_t)2 * STREAM_MOST_ARRAYS) * PAGE_BYTES;
        void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED) {
            error_set(err, NO_LOC, "cannot get %zu MiB to measure main memory: %s", bytes >> 20, strerror(errno));
            return error_remedy(err, "free some memory, or raise its limit (`ulimit -v`)");
        }
        VEC_PUSH(arena, crew->members, (Member){processor->cpuset, memory, bytes});
    }
    Shift shift = {.crew = crew, .task = fill_buffer, .threads = crew->members.count};
    return run_shift(&shift, ARENA_ARRAY(arena, CrewMember, shift.threads), err);
}

void crew_release(Crew *crew) {
    VEC_EACH (member, crew->members)
        munmap(member->memory, member->bytes);
    crew->members.count = 0;
}

static size_t array_count(const StreamKernel *stream) { return stream->read + stream->written + stream->updated; }

static size_t array_bytes(const TimedRun *trial) {
    return int_max(1, trial->bytes / array_count(trial->stream) / STREAM_BLOCK_BYTES) * STREAM_BLOCK_BYTES;
}

/* Some addresses collide in a cache's sets or its way predictor, so no one place gives the best time. */
static char *stream_start(const Crew *crew, const TimedRun *trial, size_t member) {
    size_t room = int_ceil_div(trial->bytes, PAGE_BYTES) * PAGE_BYTES,
           places = int_min(crew->common_bytes / room, MOST_PLACES);
    return crew->members.items[member].memory + (places ? trial->place % places * room : 0);
}

/* Each array starts further into its page than the last, so that loads do not seem to depend on recent stores. */
static double stream_bout(CrewMember *worker) {
    const TimedRun *trial = worker->shift->trial;
    size_t bytes = array_bytes(trial), count = array_count(trial->stream);
    size_t pitch = int_ceil_div(bytes, PAGE_BYTES) * PAGE_BYTES + PAGE_BYTES / STREAM_MOST_ARRAYS;
    char *memory = stream_start(worker->shift->crew, trial, worker->index + trial->shift);
    char *arrays[STREAM_MOST_ARRAYS];
    for (size_t k = 0; k < STREAM_MOST_ARRAYS; k++)
        arrays[k] = memory + k % count * pitch + worker->offset;
    size_t length = int_min(bytes - worker->offset, BOUT_BYTES), repeats = length == bytes ? BOUT_BYTES / bytes : 1;
    trial->stream->run(arrays, length, repeats);
    worker->offset = (worker->offset + length) % bytes;
    return (double)(length * repeats);
}

static double follow_links(TimedRun *trial, size_t count) {
    void **link = trial->link;
    for (size_t k = 0; k < count && link; k++)
        link = *link;
    trial->link = link;
    return (double)count;
}

/* It looks a fixed number of times, so it never waits for a thread that has finished. */
static double pass_line(CrewMember *worker) {
    size_t passes = 0;
    for (size_t k = 0; k < BOUT_LINKS; k++) {
        if (atomic_load_explicit(&worker->shift->turn, memory_order_relaxed) != worker->index)
            continue;
        atomic_store_explicit(&worker->shift->turn, !worker->index, memory_order_relaxed);
        passes++;
    }
    return (double)passes;
}

static double bout(CrewMember *worker, void *scratch) {
    TimedRun *trial = worker->shift->trial;
    if (trial->stream)
        return stream_bout(worker);
    if (trial->passes_line)
        return pass_line(worker);
    if (!trial->loop)
        return follow_links(trial, BOUT_LINKS);
    trial->loop(scratch, BOUT_REPEATS);
    return (double)BOUT_REPEATS * LOOP_STEPS;
}

static double measure_issued(const Crew *crew, void *scratch) {
    if (!crew->watching)
        return 0;
    double start = crew_now();
    crew->watching->cycle(scratch, BOUT_REPEATS);
    double middle = crew_now();
    crew->watching->issue(scratch, BOUT_REPEATS);
    return (middle - start) / (crew_now() - middle);
}

/* False if the shift was given up. */
static bool meet(Shift *shift, size_t meeting) {
    for (shift->ready++; shift->ready < meeting * shift->threads && !shift->abandoned;)
        sched_yield();
    return !shift->abandoned;
}

/* A whole pass first leaves the caches as the loop itself would, dirty lines included. */
static void time_bouts(CrewMember *worker) {
    Shift *shift = worker->shift;
    alignas(PAGE_BYTES) char scratch[PAGE_BYTES] = {0};
    worker->issued = measure_issued(shift->crew, scratch);
    if (worker->issued < shift->trial->least_issued)
        shift->abandoned = true;
    if (!meet(shift, 1))
        return;
    if (shift->trial->link)
        follow_links(shift->trial, shift->trial->warm_up_links);
    do
        bout(worker, scratch);
    while (worker->offset);
    meet(shift, 2);
    double cpu_start = read_clock(CLOCK_THREAD_CPUTIME_ID);
    worker->start = crew_now();
    double deadline = worker->start + (shift->trial->loop ? loop_seconds : stream_seconds), work_done = 0, now;
    do
        work_done += bout(worker, scratch);
    while ((now = crew_now()) < deadline);
    worker->work = work_done;
    worker->end = now;
    worker->cpu_seconds = read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu_start;
    worker->issued = fmin(worker->issued, measure_issued(shift->crew, scratch));
}

bool crew_time(Crew *crew, TimedRun *trial, ProbeTiming *timing, Error *err) {
    Arena scratch = {0};
    CrewMember *workers = ARENA_ARRAY(&scratch, CrewMember, trial->threads);
    Shift shift = {.crew = crew, .trial = trial, .task = time_bouts, .threads = trial->threads};
    bool ok = run_shift(&shift, workers, err);
    double work_done = 0, start = INFINITY, end = 0, issued = INFINITY;
    for (size_t k = 0; ok && k < trial->threads; k++) {
        work_done += workers[k].work;
        start = fmin(start, workers[k].start);
        end = fmax(end, workers[k].end);
        issued = fmin(issued, workers[k].issued);
        crew->cpu_seconds += workers[k].cpu_seconds;
        crew->wall_seconds += workers[k].end - workers[k].start;
    }
    *timing = (ProbeTiming){shift.abandoned ? 0 : work_done / (end - start), issued};
    arena_release(&scratch);
    return ok;
}
