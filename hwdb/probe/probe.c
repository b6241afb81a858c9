/* Plans a trial for every figure, repeats the whole plan until the time is up, and keeps the best of each. Trials that
 * are spread over the whole run outlast a burst of noise. Those whose timings disagree then get more time, and a
 * figure that still has not settled, or that contradicts another, is marked. */
#include "hwdb/probe/probe.h"

#include "hwdb/host/host.h"
#include "hwdb/probe/crew.h"
#include "hwdb/probe/timings.h"
#include "models/base/integer.h"
#include "models/base/random.h"

#include <string.h>
#include <unistd.h>

static const double usual_seconds = 15, least_undisturbed_share = 0.85;
static const double overtime_share = 0.5; /* of the time, for the trials that have not settled */

typedef enum { READING_RATE, READING_PER_CYCLE, READING_CYCLES, READING_SECONDS } ProbeReading;

/* Several may fill one figure, which then takes the best. */
typedef struct {
    TimedRun trial;
    const char *label;
    ProbeReading reading;
    double scale;       /* the figure's units in each step of the trial */
    Figure *figures[2]; /* either may be NULL */
    Timings timings;
} ProbeMeasurement;

typedef struct {
    Arena *arena;
    Target *target;
    const Kernels *kernels;
    Crew crew;
    void **rings; /* of pointers; they fill the first member's buffer from its end, beyond what streams use */
    VEC(ProbeMeasurement) plan;
    IssueRecord issued;
    size_t lone_core, near_cores; /* trials on one thread run on that core, one of the first NUMA domain's */
    Figure random_branch_cycles, steady_branch_cycles;
} Probe;

/* NULL on a processor for which there are none. */
static const Kernels *host_kernels(void) {
#if defined __x86_64__
    static const Kernels *const sets[] = {[SIMD_BASELINE] = &kernels_baseline,
                                          [SIMD_AVX] = &kernels_avx,
                                          [SIMD_AVX2] = &kernels_avx2,
                                          [SIMD_AVX512] = &kernels_avx512};
    return sets[host_simd()];
#elif defined __aarch64__
    return &kernels_baseline;
#else
    return NULL;
#endif
}

/* Planning a figure discards its estimate. */
static void plan(Probe *probe, ProbeMeasurement measurement) {
    for (size_t k = 0; k < COUNT_OF(measurement.figures); k++)
        if (measurement.figures[k])
            *measurement.figures[k] = UNKNOWN_FIGURE;
    VEC_PUSH(probe->arena, probe->plan, measurement);
}

static void plan_loop(Probe *probe, const char *label, ProbeLoop *loop, ProbeReading reading, Figure *figure) {
    plan(probe, (ProbeMeasurement){{.threads = 1, .loop = loop}, label, reading, 1, {figure}, {0}});
}

static void plan_core(Probe *probe) {
    const Kernels *kernels = probe->kernels;
    Core *core = &probe->target->core;
    plan_loop(probe, "clock", kernels->cycle, READING_RATE, &probe->target->clock_hz);
    plan_loop(probe, "issue width", kernels->issue, READING_PER_CYCLE, &core->issue_width);
    VEC_LAST(probe->plan).scale = ISSUE_STEP_INSTRUCTIONS;
    plan_loop(probe, "forwarding", kernels->forward, READING_CYCLES, &core->forward_cycles);
    plan_loop(probe, "branches", kernels->random_branch, READING_CYCLES, &probe->random_branch_cycles);
    plan_loop(probe, "branches", kernels->steady_branch, READING_CYCLES, &probe->steady_branch_cycles);
    plan_loop(probe, "divides", kernels->divide, READING_CYCLES, &core->index_divide_cycles);
    plan_loop(probe, "atomics", kernels->atomic, READING_CYCLES, &core->atomic_cycles);
    if (probe->crew.members.count > 1)
        plan(probe,
             (ProbeMeasurement){
                 {.threads = 2, .passes_line = true}, "transfers", READING_SECONDS, 1, {&core->transfer_seconds}, {0}});
    if (kernels->gather) {
        plan_loop(probe, "gathers", kernels->gather, READING_CYCLES, &core->gather_cycles);
        VEC_LAST(probe->plan).scale = GATHER_STEP_ELEMENTS;
    }
    for (Unit unit = UNIT_SCALAR; unit <= UNIT_VECTOR; unit++) {
        plan_loop(probe, "loads", kernels->loads[unit], READING_PER_CYCLE, &core->loads_per_cycle[unit]);
        plan_loop(probe, "stores", kernels->stores[unit], READING_PER_CYCLE, &core->stores_per_cycle[unit]);
    }
}

static void plan_arithmetic(Probe *probe, const ArithmeticKernel *kernel) {
    Target *target = probe->target;
    Arithmetic *arithmetic = &target->arithmetic[kernel->unit][kernel->precision];
    const char *label = arena_printf(probe->arena, "%s %s", unit_name(kernel->unit), precision_name(kernel->precision));
    bool real = kernel->instruction != INSTRUCTION_FMA || target->core.has_fma;
    if (real)
        plan_loop(probe, label, kernel->independent, READING_CYCLES, &arithmetic->cycles[kernel->instruction]);
    if (real && kernel->dependent && kernel->unit == UNIT_SCALAR)
        plan_loop(probe, label, kernel->dependent, READING_CYCLES,
                  &target->core.latency_cycles[kernel->precision][kernel->instruction]);
    if (kernel->operations == 0)
        return;
    ProbeMeasurement peak = {{.threads = 1, .loop = kernel->independent},
                             label,
                             READING_RATE,
                             kernel->operations,
                             {&arithmetic->peak.one_core},
                             {0}};
    plan(probe, peak);
    peak.trial.threads = probe->crew.members.count;
    peak.figures[0] = &arithmetic->peak.measured;
    plan(probe, peak);
}

/* What each of `threads` cores can keep in the caches down to level `index`. */
static double reach_bytes(const Target *target, size_t index, size_t threads) {
    const Level *level = &target->levels.items[index];
    double own = level->bytes.value / fmin(level->shared_by.value, (double)threads);
    double above = index ? reach_bytes(target, index - 1, threads) : 0;
    return level->victim ? own + above : fmax(own, above);
}

/* The data for each thread that comes from one level: half of the first, and for later caches midway, on a logarithmic
 * scale, between the level and the one above. Main memory takes several times all the caches. 0 if a cache adds too
 * little to be told apart. */
static size_t working_set_bytes(const Target *target, size_t index, size_t threads) {
    const double times_caches = 6, least_total = 256 << 20;
    if (index == 0)
        return (size_t)(reach_bytes(target, 0, threads) / 2);
    double above = reach_bytes(target, index - 1, threads);
    if (target->levels.items[index].kind == LEVEL_MAIN) {
        double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
        return (size_t)fmin(fmax(times_caches * above, least_total / (double)threads), memory / 6 / (double)threads);
    }
    double own = reach_bytes(target, index, threads);
    return own >= 1.5 * above ? (size_t)sqrt(own * above) : 0;
}

/* Bytes are counted as the model counts them: below the first level a stored line is filled, then written back. */
static void plan_streams(Probe *probe, size_t index, bool one_core) {
    Level *level = &probe->target->levels.items[index];
    size_t threads = one_core ? 1 : probe->crew.members.count;
    size_t bytes = working_set_bytes(probe->target, index, threads);
    for (size_t k = 0; bytes && k < probe->kernels->stream_count; k++) {
        const StreamKernel *stream = &probe->kernels->streams[k];
        ProbeMeasurement measurement = {
            .trial = {.threads = threads, .stream = stream, .bytes = bytes},
            .label = arena_printf(probe->arena, "%s on %s", level->name, one_core ? "one core" : "all cores"),
            .scale = stream->read + 2 * stream->updated + (index ? 2 : 1) * stream->written,
            .figures = {one_core ? &level->bandwidth.one_core : &level->bandwidth.measured},
        };
        if (stream->pattern != PATTERN_COUNT)
            measurement.figures[1] =
                one_core ? &level->patterns[stream->pattern].one_core : &level->patterns[stream->pattern].measured;
        plan(probe, measurement);
    }
}

/* One pointer in each line, in one random cycle (Sattolo's shuffle), so that no prefetcher can follow. */
static void plan_latency(Probe *probe, size_t index) {
    Level *level = &probe->target->levels.items[index];
    size_t stride = (size_t)probe->target->levels.items[0].line_bytes.value / sizeof(void *);
    size_t count = working_set_bytes(probe->target, index, 1) / sizeof(void *) / stride;
    if (!count)
        return;
    probe->rings -= count * stride;
    void **links = probe->rings;
    for (size_t k = 0; k < count; k++)
        links[k * stride] = &links[k * stride];
    Random random = {1};
    for (size_t k = count - 1; k > 0; k--) {
        void **here = &links[k * stride], **there = &links[random_between(&random, 0, (int64_t)k - 1) * stride];
        void *link = *here;
        *here = *there;
        *there = link;
    }
    TimedRun trial = {.threads = 1, .link = links, .warm_up_links = level->kind == LEVEL_MAIN ? 0 : 2 * count};
    plan(probe, (ProbeMeasurement){trial,
                                   arena_printf(probe->arena, "%s latency", level->name),
                                   READING_SECONDS,
                                   1,
                                   {&level->latency_seconds},
                                   {0}});
}

/* hwloc lists cores domain by domain, so those of the first read the buffers of the last. */
static void plan_remote_memory(Probe *probe) {
    Target *target = probe->target;
    size_t cores = probe->crew.members.count, threads = probe->near_cores;
    if (threads == cores)
        return;
    TimedRun trial = {.threads = threads,
                      .stream = &probe->kernels->streams[0],
                      .bytes = working_set_bytes(target, target->levels.count - 1, cores),
                      .shift = cores - threads};
    plan(probe, (ProbeMeasurement){trial, "remote memory", READING_RATE, 1, {&target->remote_bandwidth}, {0}});
}

static void plan_all(Probe *probe) {
    Target *target = probe->target;
    Target *blank = target_new(probe->arena);
    memcpy(target->arithmetic, blank->arithmetic, sizeof target->arithmetic);
    memcpy(target->core.latency_cycles, blank->core.latency_cycles, sizeof target->core.latency_cycles);
    probe->rings = (void **)(probe->crew.members.items[0].memory + probe->crew.members.items[0].bytes);
    plan_core(probe);
    for (size_t k = 0; k < probe->kernels->arithmetic_count; k++)
        if (!probe->kernels->arithmetic[k].runs || probe->kernels->arithmetic[k].runs())
            plan_arithmetic(probe, &probe->kernels->arithmetic[k]);
    for (size_t index = 0; index < target->levels.count; index++) {
        target->levels.items[index].bandwidth = rate_blank();
        /* Every figure in cycles leans on the clock, so it gets more trials. */
        plan_loop(probe, "clock", probe->kernels->cycle, READING_RATE, &target->clock_hz);
        plan_streams(probe, index, true);
        plan_streams(probe, index, false);
        plan_latency(probe, index);
    }
    plan_remote_memory(probe);
}

static bool has_settled(const Probe *probe, const ProbeMeasurement *measurement) {
    return timings_agree(&measurement->timings, issue_record_least(&probe->issued));
}

/* One thread stays on a core until that is disturbed. */
static bool take_reading(Probe *probe, ProbeMeasurement *measurement, bool only_undisturbed, Error *err) {
    double least_issued = issue_record_least(&probe->issued);
    TimedRun *trial = &measurement->trial;
    trial->first_core = trial->threads == 1 ? probe->lone_core : 0;
    trial->least_issued = only_undisturbed ? least_issued : 0;
    trial->place = measurement->timings.count;
    ProbeTiming timing;
    if (!crew_time(&probe->crew, trial, &timing, err))
        return false;
    if (trial->threads == 1 && timing.issued < least_issued)
        probe->lone_core = (probe->lone_core + 1) % probe->near_cores;
    if (timing.rate > 0) {
        issue_record_add(&probe->issued, timing.issued);
        timings_add(probe->arena, &measurement->timings,
                    (ProbeTiming){timing.rate * measurement->scale, timing.issued});
    }
    return true;
}

static bool run_plan(Probe *probe, const ProbeRequest *request, double start, Error *err) {
    double seconds = request->seconds > 0 ? request->seconds : usual_seconds;
    for (size_t done = 0; probe->plan.count && (done < probe->plan.count || crew_now() - start < seconds); done++) {
        ProbeMeasurement *measurement = &probe->plan.items[done % probe->plan.count];
        double share = fmin((crew_now() - start) / seconds, (double)done / (double)probe->plan.count);
        if (request->progress)
            request->progress(request->context, share, measurement->label);
        if (!take_reading(probe, measurement, false, err))
            return false;
    }
    for (bool is_open = true; is_open;) {
        is_open = false;
        VEC_EACH (measurement, probe->plan) {
            if (has_settled(probe, measurement) || crew_now() - start > (1 + overtime_share) * seconds)
                continue;
            is_open = true;
            if (!take_reading(probe, measurement, true, err))
                return false;
        }
    }
    return true;
}

/* To three digits, which is more than the noise leaves. */
static Figure measured(double value, bool is_settled) {
    double unit = pow(10, floor(log10(value)) - 2);
    if (!(value > 0))
        return UNKNOWN_FIGURE;
    return (Figure){round(value / unit) * unit, is_settled ? BASIS_MEASURED : BASIS_UNVERIFIED,
                    is_settled ? "rafter targets probe" : "rafter targets probe; it did not settle"};
}

static bool is_settled(Figure figure) { return figure.basis == BASIS_MEASURED; }

/* A difference is as noisy as both its terms. */
static Figure difference(Figure a, Figure b, double times) {
    return measured(times * (a.value - b.value), is_settled(a) && is_settled(b));
}

static void record(const Probe *probe, const ProbeMeasurement *measurement, double clock_hz) {
    ProbeReading reading = measurement->reading;
    bool is_time = reading == READING_CYCLES || reading == READING_SECONDS;
    double rate =
        measurement->timings.items[0].rate / (reading == READING_CYCLES || reading == READING_PER_CYCLE ? clock_hz : 1);
    Figure result = measured(is_time ? 1 / rate : rate, has_settled(probe, measurement));
    for (size_t k = 0; k < COUNT_OF(measurement->figures); k++) {
        Figure *figure = measurement->figures[k];
        if (figure && !(is_time ? figure->value < result.value : figure->value > result.value))
            *figure = result;
    }
}

static void doubt_if(bool contradicts, Figure *figure) {
    *figure = contradicts ? measured(figure->value, false) : *figure;
}

/* A cache that is no quicker than the level below was taken by other programs, or by other virtual machines. */
static void check_level(Level *level, const Level *below) {
    const double least_latency_step = 1.5;
    doubt_if(least_latency_step * level->latency_seconds.value > below->latency_seconds.value, &level->latency_seconds);
    doubt_if(level->bandwidth.one_core.value < below->bandwidth.one_core.value, &level->bandwidth.one_core);
    doubt_if(level->bandwidth.measured.value < below->bandwidth.measured.value, &level->bandwidth.measured);
}

static void doubt_rate(Rate *rate) {
    doubt_if(true, &rate->measured);
    doubt_if(true, &rate->one_core);
}

/* Other virtual machines use a shared level too, and a hypervisor moves the cores between dies. What such a level gives
 * holds only for now. */
static void doubt_sharing(Level *level) {
    doubt_if(true, &level->latency_seconds);
    doubt_rate(&level->bandwidth);
    for (Pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
        doubt_rate(&level->patterns[pattern]);
}

/* All the cores do no worse than one of them. */
static void reconcile(Rate *rate) {
    if (rate->one_core.value > rate->measured.value)
        rate->measured = rate->one_core;
}

static void record_all(Probe *probe) {
    Target *target = probe->target;
    double clock_hz = 0;
    VEC_EACH (measurement, probe->plan)
        if (measurement->figures[0] == &target->clock_hz)
            clock_hz = fmax(clock_hz, measurement->timings.items[0].rate);
    VEC_EACH (measurement, probe->plan)
        record(probe, measurement, clock_hz);
    /* Half of the random branches go the unexpected way. */
    target->core.mispredict_cycles = difference(probe->random_branch_cycles, probe->steady_branch_cycles, 2);
    for (Precision precision = 0; precision < PRECISION_COUNT; precision++) {
        Figure *latency = target->core.latency_cycles[precision];
        latency[INSTRUCTION_SQRT] = difference(latency[INSTRUCTION_SQRT], latency[INSTRUCTION_ADD], 1);
        for (Unit unit = 0; unit < UNIT_COUNT; unit++)
            reconcile(&target->arithmetic[unit][precision].peak);
    }
    VEC_EACH (level, target->levels) {
        reconcile(&level->bandwidth);
        for (Pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
            reconcile(&level->patterns[pattern]);
    }
    for (size_t k = 1; k < target->levels.count; k++)
        check_level(&target->levels.items[k - 1], &target->levels.items[k]);
    VEC_EACH (level, target->levels)
        if (host_is_virtual() && level->shared_by.value > 1)
            doubt_sharing(level);
    doubt_if(host_is_virtual(), &target->core.transfer_seconds);
}

/* Narrows the topology to where this process may run, as under `taskset` or a batch system. */
static void keep_to_binding(hwloc_topology_t topology) {
    hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
    if (allowed && hwloc_get_cpubind(topology, allowed, HWLOC_CPUBIND_PROCESS) == 0)
        hwloc_topology_restrict(topology, allowed, 0);
    hwloc_bitmap_free(allowed);
}

static size_t largest_working_set(const Target *target, size_t threads) {
    size_t bytes = 0;
    for (size_t index = 0; index < target->levels.count; index++)
        bytes = (size_t)int_max((int64_t)bytes, (int64_t)working_set_bytes(target, index, threads));
    return bytes;
}

bool probe_host(Arena *arena, const ProbeRequest *request, ProbeResult *result, Error *err) {
    double start = crew_now();
    Arena scratch = {0};
    Probe probe = {.arena = &scratch, .kernels = host_kernels()};
    hwloc_topology_t topology;
    if (!probe.kernels) {
        error_set(err, NO_LOC, "the probe has loops only for x86-64 and AArch64");
        return error_remedy(err, "correct the estimate by hand: `rafter targets show host --format yaml` prints it");
    }
    if (!host_topology(&topology, true, err))
        return false;
    keep_to_binding(topology);
    Target *target = probe.target = host_describe(arena, topology);
    size_t shared_bytes = largest_working_set(target, (size_t)target->cores.value);
    size_t first_bytes = (size_t)int_max((int64_t)shared_bytes, (int64_t)largest_working_set(target, 1));
    for (size_t index = 0; index < target->levels.count; index++)
        first_bytes += working_set_bytes(target, index, 1);
    bool ok = crew_start(&scratch, &probe.crew, topology, first_bytes, shared_bytes, err);
    if (ok) {
        probe.crew.watching = host_is_virtual() ? probe.kernels : NULL;
        probe.near_cores =
            (size_t)int_max(1, (int64_t)probe.crew.members.count / (int64_t)figure_or(target->numa_domains, 1));
        plan_all(&probe);
        ok = run_plan(&probe, request, start, err);
    }
    if (ok) {
        record_all(&probe);
        target->estimated = false;
        target->machine = host_identity(arena);
        target->description = target->machine;
        *result = (ProbeResult){target, probe.crew.cpu_seconds < least_undisturbed_share * probe.crew.wall_seconds};
        if (result->disturbed)
            VEC_PUSH(arena, target->notes, "Other programs were running during the probe, so the roofs may be low.");
    }
    crew_release(&probe.crew);
    hwloc_topology_destroy(topology);
    arena_release(&scratch);
    return ok;
}
