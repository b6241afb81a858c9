/* recorder.c: the part of `rafter verify` that runs inside the program under test. It is compiled for each run. */
#include "protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_SLOTS = 1 << 20,
    BUFFER_EVENTS = 4096,
    LINE_ALIGNMENT = 128,
    SET_ALIGNMENT = 128 << 10, /* puts a block in the first set of all but the largest caches */
    COPY_STEP = 8,
    LEAST_CALLS = 3,
    FAILED = 125,
};
static const double timing_seconds = 0.5;

/* What the instrumented code defines and calls. It has no way to pass a context, so the state is global. */
// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
extern uint64_t rafter_counters[], rafter_arguments[];
extern char *rafter_globals[];
int rafter_generate(void (*call)(void));
void rafter_enter(void), rafter_leave(void);
void rafter_access(const char *address, uint64_t bytes, uint32_t tag);
void rafter_copy(const char *to, const char *from, uint64_t bytes, uint32_t row);
void *rafter_malloc(size_t bytes), *rafter_calloc(size_t count, size_t bytes);
void rafter_bypass(const RunDescriptor *target, const char *temporary);
void rafter_assign(const RunDescriptor *to, const RunDescriptor *from, uint32_t row, uint64_t *hidden_calls);
/* In a program with Fortran, the linker puts the first two in the place of the others. */
void *wrapped_malloc(size_t bytes) __asm__("__wrap_malloc");
void wrapped_free(void *memory) __asm__("__wrap_free");
__attribute__((weak)) void *real_malloc(size_t bytes) __asm__("__real_malloc");
__attribute__((weak)) void real_free(void *memory) __asm__("__real_free");

static struct {
    Orders orders;
    Slot *slots;
    char **blocks;
    int64_t *values;
    bool generates;
    uint64_t random;
    double started;
    Outcome outcome;
    const char *temporary; /* whose accesses are charged to `target` */
    uint64_t temporary_bytes;
    RunDescriptor target;
    size_t event_count;
    Event events[BUFFER_EVENTS];
} run;
static _Thread_local int depth; /* of calls to the function */
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

static _Noreturn void fail(const char *what) {
    fprintf(stderr, "%s: %s\n", what, strerror(errno));
    _exit(FAILED);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static FILE *open_in_folder(const char *name, const char *mode) {
    char path[4200];
    const char *folder = getenv(RUN_FOLDER_VARIABLE);
    snprintf(path, sizeof path, "%s/%s", folder ? folder : "", name);
    FILE *file = fopen(path, mode);
    if (!file)
        fail(path);
    return file;
}

static void flush_events(void) {
    const char *next = (const char *)run.events, *end = (const char *)(run.events + run.event_count);
    while (next < end) {
        ssize_t written = write((int)run.orders.trace_descriptor, next, (size_t)(end - next));
        if (written < 0 && errno != EINTR)
            fail("cannot send the trace");
        next += written > 0 ? written : 0;
    }
    run.event_count = 0;
}

static int64_t element_count(const RunDescriptor *array) {
    int64_t count = 1;
    for (int k = 0; k < array->rank; k++)
        count *= array->dimensions[k].extent;
    return count;
}

static const char *element_at(const RunDescriptor *array, int64_t index) {
    const char *address = array->base;
    for (int k = 0; k < array->rank; k++) {
        address += index % array->dimensions[k].extent * array->dimensions[k].stride;
        index /= array->dimensions[k].extent;
    }
    return address;
}

void rafter_access(const char *address, uint64_t bytes, uint32_t tag) {
    if (!depth || !bytes)
        return;
    uint64_t within = (uintptr_t)address - (uintptr_t)run.temporary, element = (uint64_t)run.target.element_bytes;
    if (within < run.temporary_bytes)
        address = element_at(&run.target, (int64_t)(within / element)) + within % element;
    run.events[run.event_count++] = (Event){(uintptr_t)address, (uint32_t)bytes, tag};
    if (run.event_count == BUFFER_EVENTS)
        flush_events();
}

/* `from` is NULL for a fill. */
void rafter_copy(const char *to, const char *from, uint64_t bytes, uint32_t row) {
    for (uint64_t at = 0; depth && at < bytes; at += COPY_STEP) {
        uint64_t step = bytes - at < COPY_STEP ? bytes - at : COPY_STEP;
        if (from)
            rafter_access(from + at, step, EVENT_KIND_COUNT * row + EVENT_READ);
        if (to)
            rafter_access(to + at, step, EVENT_KIND_COUNT * row + EVENT_WRITE);
    }
}

/* A target that is still to be allocated is as new as the temporary, which then stands for it. */
void rafter_bypass(const RunDescriptor *target, const char *temporary) {
    memcpy(&run.target, target, offsetof(RunDescriptor, dimensions) + target->rank * sizeof *target->dimensions);
    run.temporary = temporary;
    run.temporary_bytes = target->base ? (uint64_t)(element_count(target) * target->element_bytes) : 0;
}

static bool ends_before(const RunDescriptor *a, const RunDescriptor *b) {
    const char *last = a->base, *first = b->base;
    for (int k = 0; k < a->rank; k++)
        last += a->dimensions[k].stride > 0 ? (a->dimensions[k].extent - 1) * a->dimensions[k].stride : 0;
    for (int k = 0; k < b->rank; k++)
        first += b->dimensions[k].stride < 0 ? (b->dimensions[k].extent - 1) * b->dimensions[k].stride : 0;
    return (uintptr_t)last < (uintptr_t)first;
}

/* The library does more than this where the two may overlap, or hold structures. */
void rafter_assign(const RunDescriptor *to, const RunDescriptor *from, uint32_t row, uint64_t *hidden_calls) {
    int64_t count = depth ? element_count(to) : 0;
    if (from->base == run.temporary) {
        *hidden_calls += count && (run.target.base != to->base || element_count(&run.target) != count);
        run.temporary = NULL;
        run.temporary_bytes = 0;
        return;
    }
    if (!count)
        return;
    *hidden_calls +=
        to->type >= RUN_FIRST_DERIVED_TYPE || (from->rank && !ends_before(to, from) && !ends_before(from, to));
    for (int64_t k = 0; k < count; k++)
        rafter_copy(element_at(to, k), from->rank || !k ? element_at(from, k) : NULL, (uint64_t)to->element_bytes, row);
}

/* Arrays start on a line, as the model takes them to. malloc is asked first, since only it hands back the block that
 * was just freed. */
void *rafter_malloc(size_t bytes) {
    size_t alignment = bytes < SET_ALIGNMENT ? LINE_ALIGNMENT : SET_ALIGNMENT;
    void *memory = real_malloc ? real_malloc(bytes) : malloc(bytes);
    if ((uintptr_t)memory % alignment == 0)
        return memory;
    free(memory);
    return posix_memalign(&memory, alignment, bytes) ? NULL : memory;
}

void *wrapped_malloc(size_t bytes) { return rafter_malloc(bytes); }

/* The code may deallocate an array that was generated for it. */
void wrapped_free(void *memory) {
    for (int64_t s = 0; run.generates && s < run.orders.slot_count; s++)
        if (run.blocks[s] == memory)
            return;
    real_free(memory);
}

void *rafter_calloc(size_t count, size_t bytes) {
    void *memory = __builtin_mul_overflow(count, bytes, &bytes) ? NULL : rafter_malloc(bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

static uint64_t next_random(void) {
    run.random = run.random * 6364136223846793005U + 1442695040888963407U;
    return run.random >> 24;
}

static char *new_block(int64_t before, int64_t bytes) {
    size_t total = (size_t)(before + bytes) + (size_t)3 * SET_ALIGNMENT;
    char *memory = mmap(NULL, total, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        fail("cannot allocate the arguments");
    char *start = memory + before + SET_ALIGNMENT;
    return start + (SET_ALIGNMENT - (uintptr_t)start % SET_ALIGNMENT) % SET_ALIGNMENT;
}

static void store_real(char *place, int64_t bytes, double value) {
    const uint16_t half_precision_one = 0x3c00;
    if (bytes == sizeof(float))
        memcpy(place, &(float){(float)value}, sizeof(float));
    else if (bytes == sizeof(double))
        memcpy(place, &value, sizeof value);
    else if (bytes == sizeof(long double))
        memcpy(place, &(long double){value}, sizeof(long double));
    else if (bytes == sizeof half_precision_one)
        memcpy(place, &half_precision_one, sizeof half_precision_one);
}

/* Integers are taken to be little-endian. */
static void store(const Slot *slot, char *place, int64_t repetition, const char *own_block) {
    int64_t value = slot->value;
    double uniform = (double)next_random() * 0x1p-40;
    if (slot->kind == SLOT_REALS) {
        store_real(place, slot->bytes, slot->value ? 2 * uniform - 1 : uniform + 0.5);
        return;
    }
    if (slot->kind == SLOT_BLOCK)
        value = (intptr_t)own_block;
    else if (slot->kind == SLOT_POINTER)
        value += (intptr_t)run.blocks[slot->other] + repetition * slot->step;
    else if (slot->kind == SLOT_RAMP)
        value = repetition * slot->step / 1024;
    else if (slot->kind == SLOT_INDICES)
        value = (int64_t)(uniform * (double)slot->value);
    memcpy(place, &value, (size_t)slot->bytes);
}

static void build_inputs(void) {
    run.random = 1;
    for (int64_t s = 0; s < run.orders.slot_count; s++) {
        const Slot *slot = &run.slots[s];
        if (slot->kind == SLOT_BLOCK && !run.blocks[s])
            run.blocks[s] = new_block(slot->other, slot->value);
        for (int64_t k = 0; slot->parent >= 0 && run.blocks[slot->parent] && k < slot->count; k++)
            store(slot, run.blocks[slot->parent] + slot->offset + k * slot->stride, k, run.blocks[s]);
    }
}

/* A negative int is no size. */
static int64_t read_integer(const Slot *slot) {
    uint64_t bits = 0;
    memcpy(&bits, run.blocks[slot->parent] + slot->offset, (size_t)slot->bytes);
    return slot->bytes == sizeof(int32_t) ? (int32_t)bits : (int64_t)bits;
}

static void read_inputs(void) {
    for (int64_t s = 0; s < run.orders.slot_count; s++) {
        const Slot *slot = &run.slots[s];
        if (slot->parent < 0 || !run.blocks[slot->parent] || slot->count != 1 || slot->kind > SLOT_POINTER)
            continue;
        uint64_t bits = (uint64_t)read_integer(slot);
        if (slot->kind == SLOT_BLOCK)
            run.blocks[s] = (char *)(uintptr_t)bits;
        else if (slot->kind == SLOT_POINTER)
            run.values[s] = (int64_t)(bits - (uintptr_t)run.blocks[slot->other]);
        else
            run.values[s] = (int64_t)bits;
    }
}

static _Noreturn void finish(void) {
    if (run.orders.trace_descriptor >= 0)
        flush_events();
    for (int64_t s = 0; s < run.orders.slot_count; s++)
        if (run.slots[s].kind == SLOT_INTEGER && run.slots[s].other && run.values[s] != SLOT_NOT_READ)
            run.outcome.changed_integers += read_integer(&run.slots[s]) != run.values[s];
    FILE *file = open_in_folder("outcome", "wb");
    fwrite(&run.outcome, sizeof run.outcome, 1, file);
    fwrite(run.values, sizeof *run.values, (size_t)run.orders.slot_count, file);
    fwrite(rafter_counters, sizeof *rafter_counters, (size_t)run.orders.counter_count, file);
    if (fclose(file))
        fail("cannot write the outcome");
    fflush(NULL);
    _exit(0);
}

void rafter_enter(void) {
    if (depth++)
        return;
    if (!run.outcome.calls)
        read_inputs();
    memset(rafter_counters, 0, (size_t)run.orders.counter_count * sizeof *rafter_counters);
    run.started = now();
}

/* Only the first call that the user's `main` makes is measured, and the program ends with it. */
void rafter_leave(void) {
    if (--depth)
        return;
    double seconds = now() - run.started;
    if (!run.outcome.calls++ || seconds < run.outcome.seconds)
        run.outcome.seconds = seconds;
    if (!run.generates)
        finish();
}

static void leave_by_exit(void) {
    if (!depth)
        return;
    depth = 1;
    rafter_leave();
    finish();
}

int rafter_generate(void (*call)(void)) {
    run.generates = true;
    bool is_timed = run.orders.trace_descriptor < 0;
    double start = now();
    do {
        /* The first call meets new pages, and later ones must not meet numbers that have dwindled to denormals. */
        if (!run.orders.may_repeat || run.outcome.calls % 16 == 0)
            build_inputs();
        call();
    } while (is_timed && now() - start < (run.outcome.calls < LEAST_CALLS ? 10 : 1) * timing_seconds);
    finish();
}

__attribute__((constructor(101))) static void read_orders(void) {
    FILE *file = open_in_folder("orders", "rb");
    if (fread(&run.orders, sizeof run.orders, 1, file) != 1)
        fail("cannot read the orders");
    size_t count = (size_t)run.orders.slot_count;
    if (count > MOST_SLOTS)
        fail("the orders are too long");
    // NOLINTBEGIN(clang-analyzer-optin.taint.TaintedAlloc): the count is bounded just above
    run.slots = calloc(count, sizeof *run.slots);
    run.blocks = (char **)calloc(count, sizeof *run.blocks);
    run.values = calloc(count, sizeof *run.values);
    // NOLINTEND(clang-analyzer-optin.taint.TaintedAlloc)
    if (!run.slots || !run.blocks || !run.values || fread(run.slots, sizeof *run.slots, count, file) != count)
        fail("cannot read the orders");
    fclose(file);
    for (size_t s = 0; s < count; s++) {
        run.values[s] = SLOT_NOT_READ;
        if (run.slots[s].kind == SLOT_ARGUMENTS)
            run.blocks[s] = (char *)rafter_arguments;
        else if (run.slots[s].kind == SLOT_GLOBAL && rafter_globals[run.slots[s].value])
            run.blocks[s] = rafter_globals[run.slots[s].value] + run.slots[s].other;
    }
    if (run.orders.trace_descriptor >= 0)
        fcntl((int)run.orders.trace_descriptor, F_SETFD, FD_CLOEXEC);
    atexit(leave_by_exit);
}

/* The code is compiled without OpenMP but may ask about it. It runs on one thread. Fortran may add a `_` to a name. */
#define OPENMP_ANSWER(Type, name, value)                                                                               \
    Type name(void), name##_(void);                                                                                    \
    __attribute__((weak)) Type name(void) { return value; }                                                            \
    __attribute__((weak)) Type name##_(void) { return value; }
OPENMP_ANSWER(int, omp_get_thread_num, 0)
OPENMP_ANSWER(int, omp_get_num_threads, 1)
OPENMP_ANSWER(int, omp_get_max_threads, 1)
OPENMP_ANSWER(double, omp_get_wtime, now())
