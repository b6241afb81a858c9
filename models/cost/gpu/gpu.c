/* A kernel has a thread for each independent iteration, under any scheduling policy. While one thread waits for a
 * result or a miss another runs, so what is left is throughput: of the arithmetic, and of each level. Threads take
 * neighbouring iterations at the same time, so a cache that they share sees much the order that one thread would make;
 * and nothing stays in their own caches between kernels. */
#include "models/cost/gpu/gpu.h"

#include "models/cost/gpu/launch.h"
#include "models/cost/incore.h"
#include "models/cost/streams.h"
#include "models/cost/threads.h"

static Flow whole_flow(const Study *study, const Site *access, size_t channel) {
    return study_flows(study, access)[channel];
}

/* The levels work at the same time, so the slowest sets the pace. */
static TransferTime transfer_time(const Study *study, const Scope *scope) {
    double first = streams_seconds(study, scope, 0, whole_flow);
    TransferTime time = {.first_seconds = first};
    for (size_t channel = 1; channel < study->machine.channels.count; channel++) {
        double seconds = streams_seconds(study, scope, channel, whole_flow);
        if (machine_is_uncached(&study->machine, channel)) {
            time.first_seconds += seconds;
        } else if (seconds > time.seconds) {
            time.seconds = seconds;
            time.channel = seconds > first ? channel : 0;
        }
    }
    return time;
}

static CoreTime launch_core_time(const Study *study, const Scope *scope) {
    return study_shape(study, scope) ? study->times[scope->index].core : incore_arithmetic_time(study, scope);
}

static TransferTime launch_transfer_time(const Study *study, const Scope *scope) {
    return study_shape(study, scope) ? study->times[scope->index].transfer : transfer_time(study, scope);
}

static double overlap(const Machine *machine, double core, double transfer) {
    (void)machine;
    return fmax(core, transfer);
}

static int team_size(const Scope *scope, int most, bool everywhere) {
    return everywhere && threads_can_share(scope) ? most : 0;
}

/* A sequence at the top of a function stays on the host, and launches each nest in it. An ideal schedule moves it into
 * the kernel where each thread can run through it alone. */
static bool stays_on_host(const Scope *scope) {
    return !scope->node || (scope->depth == 1 && !scope->team && !(scope->tuned && scope->can_move_inwards));
}

static double launches(const Scope *scope) {
    return !stays_on_host(scope) && stays_on_host(scope->parent) ? scope->runs : 0;
}

static int launch_team_size(const Scope *scope, int most, bool everywhere) {
    (void)everywhere;
    return node_is_launch(scope->node) ? most : 0;
}

static double written_launches(const Scope *scope) { return node_is_launch(scope->node) ? scope->runs : 0; }

#define KERNEL_MODEL                                                                                                   \
    .simd = simd_by_dependences, .overlap = overlap,                                                                   \
    .as_written = {.fuses_multiply_adds = true,                                                                        \
                   .keeps_integers_narrow = true,                                                                      \
                   .reorders_reductions = true,                                                                        \
                   .interleaves_iterations = true},                                                                    \
    .default_threads = THREADS_ALL, .launched = "a kernel", .masks_stores = true, .stages_tiles = true,                \
    .has_dataflow = true

const MachineModel gpu_model = {KERNEL_MODEL,
                                .core_time = incore_arithmetic_time,
                                .transfer_time = transfer_time,
                                .team_size = team_size,
                                .launches = launches,
                                .caveat = "occupancy and coalescing are not modelled"};
const MachineModel accelerator_model = {KERNEL_MODEL, .core_time = incore_arithmetic_time,
                                        .transfer_time = transfer_time, .team_size = team_size, .launches = launches};
const MachineModel launch_model = {KERNEL_MODEL, .core_time = launch_core_time, .transfer_time = launch_transfer_time,
                                   .team_size = launch_team_size, .launches = written_launches};
