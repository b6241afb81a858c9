#include "models/kernel/shape.h"

#include "models/base/integer.h"
#include "models/kernel/registers.h"
#include "models/nest/tree.h"
#include "models/sizes/range.h"

#include <inttypes.h>

enum { REGISTER_BYTES = 4, LEAST_REGISTERS = 16 };

static const int64_t most_extent = INT64_C(1) << 40; /* far past any launch; it keeps sums from overflowing */

static int64_t round_up(int64_t value, double unit) { return int_ceil_div(value, (int64_t)unit) * (int64_t)unit; }

static int64_t largest(const RangeScope *scope, const Expr *e, bool *varies) {
    ValueRange range = range_of(scope, e);
    *varies |= range.low != range.high;
    return (int64_t)fminl(fmaxl(range.high, 0), most_extent);
}

static void find_extents(Arena *arena, const Nest *nest, const Bindings *bindings, KernelShape *shape) {
    RangeScope scope = {.bindings = bindings};
    NodeList path = tree_path(arena, nest, shape->launch->id);
    VEC_EACH (node, path)
        if (*node != shape->launch && (*node)->kind == NODE_LOOP)
            range_enter(&scope, &(*node)->loop);
    LaunchLoops loops = launch_loops(shape->launch);
    double threads = shape->blocks = 1;
    for (int axis = 0; axis < LAUNCH_AXES; axis++) {
        shape->grid[axis] = largest(&scope, loops.grid[axis]->loop.upper, &shape->varies);
        shape->block[axis] = largest(&scope, loops.block[axis]->loop.upper, &shape->varies);
        shape->blocks *= (double)shape->grid[axis];
        threads *= (double)shape->block[axis];
    }
    shape->threads = (int64_t)fmin(threads, (double)most_extent);
    const Expr *dynamic = shape->launch->loop.launch->shared_bytes;
    shape->shared_bytes = dynamic ? largest(&scope, dynamic, &shape->varies) : 0;
}

static void find_memories(Arena *arena, const Nest *nest, const Bindings *bindings, KernelShape *shape) {
    const NodeList *body = launch_loops(shape->launch).body;
    shape->in_local_memory = registers_find_local_memory(arena, nest, body);
    bool *seen = ARENA_ARRAY(arena, bool, nest->arrays.count);
    NodeList nodes = tree_flatten(arena, body);
    VEC_EACH (node, nodes) {
        const Array *array = (*node)->kind == NODE_ACCESS ? (*node)->access.array : NULL;
        int64_t bytes = 0;
        if (!array || seen[array->index] || !array->bytes || !bindings_evaluate(bindings, array->bytes, &bytes))
            continue;
        seen[array->index] = true;
        bytes = int_min(bytes, most_extent);
        shape->static_shared_bytes += array->space == SPACE_SHARED ? bytes : 0;
        shape->local_bytes += shape->in_local_memory[array->index] ? bytes : 0;
    }
    shape->shared_bytes += shape->static_shared_bytes;
}

/* A warp's registers all lie in the share of one scheduler. */
static int64_t scheduler_registers(const Target *target) {
    return (int64_t)(CORE_FIGURE(target, register_bytes) / REGISTER_BYTES / GPU_FIGURE(target, schedulers));
}

/* The most that each thread may have, if `warps` are to be resident. */
static int64_t registers_allowed(const Target *target, const KernelShape *shape, int64_t warps) {
    int64_t unit = (int64_t)GPU_FIGURE(target, allocation.registers);
    int64_t each = scheduler_registers(target) / int_ceil_div(warps, (int64_t)GPU_FIGURE(target, schedulers));
    return int_min(each / unit * unit / shape->warp_lanes, (int64_t)GPU_FIGURE(target, most.thread_registers));
}

/* An estimate never keeps a block from running. */
static void find_registers(const Nest *nest, const Target *target, int64_t given, KernelShape *shape) {
    const Launch *launch = shape->launch->loop.launch;
    int64_t bounded = int_ceil_div(launch->most_threads, shape->warp_lanes) * int_max(launch->least_blocks, 1);
    int64_t allowed = registers_allowed(target, shape, int_max(bounded, 1));
    int64_t wanted = registers_wanted(nest, launch_loops(shape->launch).body, shape->in_local_memory);
    int64_t fitting = int_min(allowed, registers_allowed(target, shape, shape->warps));
    int64_t taken = registers_taken(launch_loops(shape->launch).body, shape->in_local_memory, wanted);
    shape->estimates_registers = !given;
    shape->registers =
        given ? int_min(given, INT32_MAX) : int_max(int_min(int_max(taken, LEAST_REGISTERS), fitting), 1);
    shape->spilled_registers = given && given < allowed ? 0 : int_max(wanted - allowed, 0);
    shape->local_bytes += shape->spilled_registers * REGISTER_BYTES;
}

static void find_occupancy(const Target *target, KernelShape *shape) {
    const Level *first = target->levels.items;
    int64_t most_warps = int_max((int64_t)GPU_FIGURE(target, resident.threads) / shape->warp_lanes, 1);
    int64_t warp_registers = round_up(shape->registers * shape->warp_lanes, GPU_FIGURE(target, allocation.registers));
    int64_t shared =
        round_up(shape->shared_bytes + (int64_t)fmax(GPU_FIGURE(target, allocation.reserved_shared_bytes), 0),
                 GPU_FIGURE(target, allocation.shared_bytes));
    double scratchpad = figure_or(first->scratchpad_bytes, GPU_FIGURE(target, most.opt_in_shared_bytes));
    shape->room[OCCUPANCY_THREADS] = most_warps / shape->warps;
    shape->room[OCCUPANCY_BLOCKS] = (int64_t)GPU_FIGURE(target, resident.blocks);
    shape->room[OCCUPANCY_REGISTERS] =
        scheduler_registers(target) / warp_registers * (int64_t)GPU_FIGURE(target, schedulers) / shape->warps;
    shape->room[OCCUPANCY_SHARED] = shared ? (int64_t)scratchpad / shared : INT64_MAX;
    for (OccupancyLimit limit = 0; limit < OCCUPANCY_LIMIT_COUNT; limit++)
        shape->limit = shape->room[limit] < shape->room[shape->limit] ? limit : shape->limit;
    shape->resident_blocks = int_max(shape->room[shape->limit], 1);
    shape->occupancy = fmin((double)(shape->resident_blocks * shape->warps) / (double)most_warps, 1);
    shape->waves = shape->blocks / ((double)shape->resident_blocks * target->cores.value);
    shape->cache_bytes =
        figure_or(target->gpu.l1_cache_bytes, fmax(first->bytes.value - (double)(shape->resident_blocks * shared), 0));
}

static bool fail(KernelShape *shape, const char *reason, const char *remedy) {
    error_set(&shape->failure, shape->launch->loc, "`%s` cannot run: %s", shape->launch->loop.launch->name, reason);
    return error_remedy(&shape->failure, "%s", remedy);
}

static bool within(Arena *arena, KernelShape *shape, const char *what, int64_t needed, const char *who, double most,
                   const char *remedy) {
    return !((double)needed > most) ||
           fail(shape, arena_printf(arena, "it has %" PRId64 " %s, and %s allows %.0f", needed, what, who, most),
                remedy);
}

static bool check(Arena *arena, const Target *target, KernelShape *shape) {
    const char *name = target->name, *smaller = "launch it with a smaller block (`--block`)";
    const char *less_shared = "use smaller tiles, or less dynamic shared memory (`--shared`)";
    int64_t bound = shape->launch->loop.launch->most_threads;
    if (!shape->threads)
        return fail(shape, "its block has no threads", "give each axis of the block (`--block`) at least 1");
    if (!(shape->blocks > 0))
        return fail(shape, "its grid has no blocks",
                    "give each axis of the grid (`--grid`) at least 1; division rounds down, so write (n+255)/256");
    double most_shared =
        fmin(GPU_FIGURE(target, most.opt_in_shared_bytes), target->levels.items[0].scratchpad_bytes.value);
    return within(arena, shape, "threads in a block", shape->threads, name, GPU_FIGURE(target, most.block_threads),
                  smaller) &&
           within(arena, shape, "threads in a block", shape->threads, "its `__launch_bounds__`",
                  bound ? (double)bound : NAN, smaller) &&
           within(arena, shape, "threads along z", shape->block[2], name, GPU_FIGURE(target, most.block_z),
                  "put the longest axis of the block along x") &&
           within(arena, shape, "blocks along x", shape->grid[0], name, INT32_MAX,
                  "let each thread loop over several elements") &&
           within(arena, shape, "blocks along y or z", int_max(shape->grid[1], shape->grid[2]), name,
                  shape->launch->loop.launch->has_any_grid ? INFINITY : GPU_FIGURE(target, most.grid_yz),
                  "put the longest axis of the grid along x") &&
           within(arena, shape, "bytes of static shared memory in a block", shape->static_shared_bytes, name,
                  GPU_FIGURE(target, most.shared_bytes), "use smaller tiles, or dynamic shared memory") &&
           within(arena, shape, "bytes of shared memory in a block", shape->shared_bytes, name, most_shared,
                  less_shared) &&
           within(arena, shape, "registers for each thread", shape->registers,
                  arena_printf(arena, "a block of %" PRId64 " on %s", shape->threads, name),
                  (double)registers_allowed(target, shape, shape->warps),
                  "use a smaller block (`--block`), or fewer registers (`--registers`, `__launch_bounds__`)");
}

const KernelShape *shape_of(Arena *arena, const Nest *nest, const Node *launch, const Bindings *bindings,
                            const Target *target, int64_t registers) {
    KernelShape *shape = ARENA_NEW(arena, KernelShape);
    shape->launch = launch;
    find_extents(arena, nest, bindings, shape);
    if (target->kind != DEVICE_GPU) {
        fail(shape, arena_printf(arena, "it is a GPU kernel, and the target, %s, is no GPU", target->name),
             "name a GPU, as in `--target a100-sxm`; `rafter targets` lists them");
        return shape;
    }
    shape->warp_lanes = (int64_t)CORE_FIGURE(target, warp_lanes);
    shape->warps = int_max(int_ceil_div(shape->threads, shape->warp_lanes), 1);
    find_memories(arena, nest, bindings, shape);
    find_registers(nest, target, registers, shape);
    find_occupancy(target, shape);
    check(arena, target, shape);
    return shape;
}

const char *occupancy_limit_name(OccupancyLimit limit) {
    static const char *const names[OCCUPANCY_LIMIT_COUNT] = {"threads", "blocks", "registers", "shared memory"};
    return names[limit];
}
