/* A kernel's expected time is that of its busiest multiprocessor, which runs its blocks in waves.
 *
 * Work that alternates between one shared pipe and waiting is the machine-repair model of queueing theory, solved by
 * mean value analysis (Reiser and Lavenberg 1980). It is used twice: the warps of a block share the pipes in
 * each phase, which gives the time of a block alone; and the resident blocks share the busiest pipe of the whole. With
 * many warps this tends to that pipe's throughput, and with few to their latency. */
#include "models/cost/gpu/phases.h"
#include "models/cost/streams.h"

#include <inttypes.h>

/* Fitted to short blocks on an A100: */
static const double blocks_per_cycle = 0.8; /* that the device starts */
static const double turnover_cycles = 400;  /* from a block's end until the next one runs in its place */

static const double least_skew = 2.5; /* less may be the samples' noise */
static const double notable = 1.25;   /* what adds less than this factor to a time is not named as its cause */

typedef struct {
    const Study *study;
    const Scope *scope;
    const KernelShape *shape;
    KernelPhases phases;
    double launches, blocks; /* over one call */
    double queue;            /* the blocks of one launch on the busiest multiprocessor */
} Timing;

/* The busiest pipe or channel, and its cycles for each block. */
typedef struct {
    double cycles;
    Pipe pipe; /* PIPE_COUNT for a channel */
    size_t channel;
} Busiest;

/* What the whole device shares is busy with other multiprocessors' blocks too. */
static double pipe_cycles(const Timing *timing, const KernelPhase *phase, Pipe pipe) {
    return phase->demand.cycles[pipe] / (pipe == PIPE_ATOMICS ? timing->launches * timing->queue : timing->blocks);
}

static double channel_cycles(const Timing *timing, const KernelPhase *phase, size_t channel) {
    const Machine *machine = &timing->study->machine;
    const Flow *flow = &phase->flows[channel], *all = &timing->phases.total.flows[channel];
    Pattern pattern = streams_pattern(all->read_bytes, all->write_bytes);
    double seconds = flow_bytes(flow) / machine_pattern_bandwidth(machine, channel, machine->cores, pattern);
    return fmax(seconds * machine->clock_hz / (timing->launches * timing->queue), 0);
}

static Busiest busiest_of(const Timing *timing, const KernelPhase *phase) {
    Busiest busiest = {0};
    for (Pipe pipe = 0; pipe < PIPE_COUNT; pipe++)
        if (pipe_cycles(timing, phase, pipe) > busiest.cycles)
            busiest = (Busiest){pipe_cycles(timing, phase, pipe), pipe, 0};
    for (size_t channel = 1; channel < timing->study->machine.channels.count; channel++)
        if (channel_cycles(timing, phase, channel) > busiest.cycles)
            busiest = (Busiest){channel_cycles(timing, phase, channel), PIPE_COUNT, channel};
    return busiest;
}

/* The pipes of one server work side by side on the same instructions or bytes. */
typedef enum { SERVER_ARITHMETIC, SERVER_FIRST_LEVEL, SERVER_MEMORY, SERVER_COUNT } Server;

/* The time in which each of `count` customers gets its `services`, and spends `away` elsewhere. */
static double round_time(int64_t count, const double services[SERVER_COUNT], double away) {
    double queued[SERVER_COUNT] = {0}, time = 0;
    for (int64_t k = 1; k <= count; k++) {
        time = away;
        for (Server server = 0; server < SERVER_COUNT; server++)
            time += services[server] * (1 + queued[server]);
        for (Server server = 0; server < SERVER_COUNT && time > 0; server++)
            queued[server] = (double)k * services[server] * (1 + queued[server]) / time;
    }
    return time;
}

static double lone_block_cycles(const Timing *timing) {
    double cycles = scope_is_launch(timing->scope) ? turnover_cycles : 0;
    VEC_EACH (phase, timing->phases.phases) {
        double warps = round(phase->busy_warps), services[SERVER_COUNT] = {0};
        for (Pipe pipe = 0; pipe < PIPE_COUNT; pipe++) {
            double *service = &services[pipe <= PIPE_ISSUE      ? SERVER_ARITHMETIC
                                        : pipe <= PIPE_CONSTANT ? SERVER_FIRST_LEVEL
                                                                : SERVER_MEMORY];
            *service = fmax(*service, pipe_cycles(timing, phase, pipe) / warps);
        }
        for (size_t channel = 1; channel < timing->study->machine.channels.count; channel++)
            services[SERVER_MEMORY] = fmax(services[SERVER_MEMORY], channel_cycles(timing, phase, channel) / warps);
        cycles += round_time((int64_t)warps, services, phase->wait_cycles / timing->blocks);
    }
    return cycles;
}

/* The waits of the block that does most, where one does far more than the others. */
static double straggler_cycles(const Timing *timing) {
    double cycles = 0;
    VEC_EACH (phase, timing->phases.phases)
        cycles += phase->skew > least_skew ? phase->skew * phase->wait_cycles / timing->blocks : 0;
    return cycles;
}

static double seconds_of(const Timing *timing, double block_cycles) {
    return block_cycles * timing->queue * timing->launches / timing->study->machine.clock_hz;
}

static const char *cause_reason(const Timing *timing, CeilingKind kind) {
    Arena *arena = timing->study->arena;
    const Node *node = timing->phases.culprits[kind];
    const WarpNode *own = node ? &study_cost(timing->study, scope_launch(timing->scope))->gpu->nodes[node->id] : NULL;
    const char *name = node && node->kind == NODE_ACCESS ? site_name(outline_site(timing->study->outline, node)) : "";
    if (own && kind == CEILING_BANK_CONFLICT)
        return arena_printf(arena, "a warp's `%s` takes %.3g turns of the banks, where %.3g would do", name,
                            own->each.turns, own->ideal.turns);
    if (own && kind == CEILING_UNCOALESCED)
        return arena_printf(arena, "a warp's `%s` reaches %.3g sectors, where %.3g would hold its data", name,
                            own->each.sectors, own->ideal.sectors);
    static const char *const reasons[CEILING_COUNT] = {
        [CEILING_SHARED] = "shared memory and shuffles serve only so many requests in a cycle",
        [CEILING_LOAD_STORE] = "a multiprocessor takes only so many loads and stores in a cycle",
        [CEILING_SPILLS] = "what does not fit a thread's registers is loaded and stored",
        [CEILING_ATOMICS] = "atomic updates are slower than stores, and take turns at one address",
        [CEILING_DIVIDE] = "a division takes many instructions",
        [CEILING_SPECIAL] = "special functions take many instructions, or a narrow unit",
        [CEILING_CONVERT] = "conversions run on a narrow unit",
        [CEILING_NO_FMA] = "not all of its arithmetic is multiply-adds",
        [CEILING_ISSUE] = "addresses, tests, loads and stores take issue slots too",
        [CEILING_DIVERGENCE] = "many lanes sit out the instructions of their warp",
        [CEILING_LAUNCH] = "the device starts only so many blocks in a cycle",
    };
    return reasons[kind];
}

static void add_ceiling(const Timing *timing, CoreTime *core, CeilingKind kind, double seconds, const char *reason) {
    const Node *culprit = timing->phases.culprits[kind];
    if (seconds > fmax(core->peak_seconds * 1.01, core->bottlenecks[kind].seconds))
        core->bottlenecks[kind] = (Bottleneck){seconds, reason ? reason : cause_reason(timing, kind),
                                               culprit ? culprit->loc : timing->scope->node->loc};
}

/* The first of `kinds` that is a notable part of `cycles`, else the largest. */
static CeilingKind main_cause(const PipeDemand *demand, double cycles, const CeilingKind *kinds, size_t count,
                              size_t wastes) {
    CeilingKind largest = kinds[0];
    for (size_t k = 0; k < count; k++) {
        if (k == wastes && demand->causes[largest] > cycles * (1 - 1 / notable))
            break;
        largest = demand->causes[kinds[k]] > demand->causes[largest] ? kinds[k] : largest;
    }
    return largest;
}

static CeilingKind pipe_cause(const Timing *timing, Pipe pipe) {
    /* The first four of these, and three of the next, are avoidable. */
    static const CeilingKind of_memory[] = {CEILING_BANK_CONFLICT, CEILING_UNCOALESCED, CEILING_ATOMICS,
                                            CEILING_SPILLS,        CEILING_SHARED,      CEILING_LOAD_STORE};
    static const CeilingKind of_arithmetic[] = {CEILING_DIVIDE, CEILING_SPECIAL, CEILING_CONVERT};
    const PipeDemand *demand = &timing->phases.total.demand;
    if (pipe == PIPE_LOAD_STORE)
        return main_cause(demand, demand->cycles[pipe], of_memory, COUNT_OF(of_memory), 4);
    if (pipe == PIPE_PORT && demand->causes[CEILING_UNCOALESCED] > 0)
        return CEILING_UNCOALESCED;
    if (pipe > PIPE_LOAD_STORE)
        return pipe == PIPE_ATOMICS ? CEILING_ATOMICS : CEILING_LOAD_STORE;
    if (timing->phases.idle_lane_instructions > demand->instructions / 2)
        return CEILING_DIVERGENCE;
    CeilingKind slow = main_cause(demand, 0, of_arithmetic, COUNT_OF(of_arithmetic), COUNT_OF(of_arithmetic));
    if (demand->causes[slow] > (pipe == PIPE_SPECIAL ? 0 : demand->instructions * (1 - 1 / notable)))
        return slow;
    return pipe == PIPE_FLOAT || pipe == PIPE_DOUBLE || pipe == PIPE_MATRIX ? CEILING_NO_FMA : CEILING_ISSUE;
}

/* `cycles` are those of the busiest multiprocessor in one launch, and `steady` those for each block in a full wave.
 * Returns whether either holds the time up by a notable factor. */
static bool add_idle_ceilings(const Timing *timing, CoreTime *core, double busy, double cycles, double steady) {
    const KernelShape *shape = timing->shape;
    Arena *arena = timing->study->arena;
    double cores = timing->study->machine.cores, blocks = timing->blocks / timing->launches;
    double seconds = seconds_of(timing, cycles / timing->queue);
    double waiting = steady / busy, tail = cycles / (steady * blocks / cores);
    if (cycles < notable * busy * timing->queue && (tail < notable || core->seconds == 0))
        return false;
    if (tail > waiting)
        add_ceiling(timing, core, CEILING_TAIL, seconds,
                    arena_printf(arena, "its blocks make %.3g waves, and the last does not fill the device",
                                 blocks / cores / (double)shape->resident_blocks));
    else
        add_ceiling(timing, core, CEILING_OCCUPANCY, seconds,
                    arena_printf(arena, "%" PRId64 " warps on a multiprocessor, limited by %s, do not hide the waits",
                                 shape->resident_blocks * shape->warps, occupancy_limit_name(shape->limit)));
    return true;
}

static KernelTime time_of(const Timing *timing) {
    const Study *study = timing->study;
    Busiest busiest = busiest_of(timing, &timing->phases.total);
    if (!(busiest.cycles > 0))
        return (KernelTime){0};
    int64_t resident = timing->shape->resident_blocks;
    const double service[SERVER_COUNT] = {busiest.cycles};
    double away = fmax(lone_block_cycles(timing) - busiest.cycles, 0), wave = round_time(resident, service, away);
    double cycles = floor(timing->queue / (double)resident) * wave +
                    round_time((int64_t)fmod(timing->queue, (double)resident), service, away);
    double seconds = seconds_of(timing, cycles / timing->queue);
    KernelTime time = {.core.peak_seconds = study_cost(study, timing->scope)->roof.compute_seconds};
    for (Pipe pipe = 0; pipe < PIPE_COUNT; pipe++)
        add_ceiling(timing, &time.core, pipe_cause(timing, pipe),
                    seconds_of(timing, pipe_cycles(timing, &timing->phases.total, pipe)), NULL);
    time.core.seconds = busiest.pipe == PIPE_COUNT ? 0 : seconds;
    if (add_idle_ceilings(timing, &time.core, busiest.cycles, cycles, wave / (double)resident))
        time.core.seconds = seconds;
    else if (busiest.pipe == PIPE_COUNT)
        time.transfer = (TransferTime){.seconds = seconds, .channel = busiest.channel};
    double straggling = seconds_of(timing, straggler_cycles(timing) / timing->queue);
    if (straggling > seconds)
        add_ceiling(timing, &time.core, CEILING_TAIL, time.core.seconds = seconds = straggling,
                    "one block has far more to do than the others");
    double starting = scope_is_launch(timing->scope) ? timing->blocks / blocks_per_cycle / study->machine.clock_hz : 0;
    if (starting > seconds)
        add_ceiling(timing, &time.core, CEILING_LAUNCH, time.core.seconds = starting, NULL);
    return time;
}

void launch_time_fill(Study *study) {
    KernelTime *times = ARENA_ARRAY(study->arena, KernelTime, study->outline->scopes.count);
    VEC_EACH (item, study->outline->scopes) {
        const Scope *scope = *item;
        const KernelShape *shape = study_shape(study, scope);
        if (!shape || error_is_set(&shape->failure))
            continue;
        const Scope *launch = scope_launch(scope);
        Timing timing = {study, scope, shape, .launches = launch->runs, .blocks = launch_blocks(study, launch)};
        if (scope != launch && scope->node->loop.origin == LOOP_LAUNCH) {
            times[scope->index] = times[launch->index];
        } else if (timing.blocks > 0 && study->machine.clock_hz > 0) {
            Arena scratch = {0};
            timing.queue = ceil(timing.blocks / timing.launches / study->machine.cores);
            timing.phases = phases_of(&scratch, study, scope);
            times[scope->index] = time_of(&timing);
            arena_release(&scratch);
        } else if (timing.blocks > 0) {
            notes_add(study, scope,
                      note_new(NOTE_KERNEL_OMITTED, launch->node->loc,
                               "the target has no clock, so this kernel's time is only the roofline's",
                               "give it a `clock`"));
        }
    }
    study->times = times;
    expected_fill(study);
}
