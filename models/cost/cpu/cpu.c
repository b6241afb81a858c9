#include "models/cost/cpu/cpu.h"

#include "models/cost/cpu/branches.h"
#include "models/cost/cpu/core.h"
#include "models/cost/cpu/team.h"
#include "models/cost/cpu/transfer.h"
#include "models/cost/cpu/vectorizer.h"
#include "models/cost/threads.h"

/* cbrt(core^3 + transfer^3): the two never overlap perfectly when both are nearly always busy. An in-order core with a
 * cache does not overlap them at all. */
static double overlap(const Machine *machine, double core, double transfer) {
    double longer = fmax(core, transfer), ratio = longer > 0 ? fmin(core, transfer) / longer : 0;
    if (machine->cache_count == 0 || isnan(machine->clock_hz))
        return longer;
    return machine->target->core.in_order ? core + transfer : longer * cbrt(1 + ratio * ratio * ratio);
}

static int team_size(const Scope *scope, int most, bool everywhere) {
    if (scope->node->loop.parallel)
        return (int)fmax(fmin(most, ceil(threads_shared_trips(scope))), 1);
    if (scope->written_threads == 1)
        return 1;
    return everywhere && !threads_are_marked(scope) && threads_can_share(scope) ? most : 0;
}

/* Main memory's total bandwidth / what one core of this loop draws. Where memory is saturated already, a core would
 * draw more alone than it does now, so the target's figure for one core stands in. */
static double saturation_cores(const Machine *machine, const Cost *cost) {
    const LevelCost *memory = &VEC_LAST(cost->traffic.levels);
    double total = machine_saturated_bandwidth(machine), used = cost->roof.threads * machine->ranks;
    double one_core = target_main_memory(machine->target)->bandwidth.one_core.value;
    double per_core = (memory->read_bytes + memory->write_bytes) / cost->expected.seconds / cost->roof.threads;
    if (machine->cores == 1)
        return NAN;
    if (limit_is_level(cost->expected.held_by, machine_main_channel(machine)))
        per_core = used * one_core >= total || isnan(one_core) ? one_core : per_core;
    double cores = ceil(0.995 * total / per_core); /* what starting the threads costs asks for no further core */
    return cores <= machine->cores ? fmax(cores, 1) : NAN;
}

static void add_figures(const Machine *machine, Cost *cost) {
    cost->expected.cycles = cost->expected.seconds * machine->clock_hz;
    cost->expected.saturation_cores = saturation_cores(machine, cost);
}

#define CPU_MODEL                                                                                                      \
    .simd = vectorizer_verdict, .core_time = core_time, .transfer_time = transfer_time, .overlap = overlap,            \
    .default_threads = THREADS_AS_WRITTEN, .team_size = team_size, .team_time = team_time,                             \
    .reports_vector_bits = true, .threads_partition_caches = true, .emulates_integers = true,                          \
    .add_figures = add_figures, .add_remarks = branches_remark

const MachineModel cpu_model = {CPU_MODEL};
const MachineModel microcontroller_model = {CPU_MODEL, .memory_follows_clock = true};
