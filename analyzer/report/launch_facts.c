#include "analyzer/report/launch_facts.h"

#include "analyzer/report/wording.h"
#include "models/base/text.h"
#include "models/kernel/shape.h"

#include <inttypes.h>

__attribute__((format(printf, 4, 5))) static void add(Arena *arena, LaunchFacts *facts, const char *topic,
                                                      const char *format, ...) {
    va_list args;
    va_start(args, format);
    VEC_PUSH(arena, *facts, (LaunchFact){topic, arena_vprintf(arena, format, args)});
    va_end(args);
}

static const char *extents(Arena *arena, const int64_t *axes) {
    Text text = {.arena = arena};
    for (int axis = 0; axis < (axes[2] != 1 ? 3 : axes[1] != 1 ? 2 : 1); axis++)
        text_printf(&text, "%s%" PRId64, axis ? "x" : "", axes[axis]);
    return text_string(&text);
}

static void add_counters(Arena *arena, LaunchFacts *facts, const KernelCost *gpu) {
    StringList parts = {0};
    if (gpu->sectors_per_request > 0)
        VEC_PUSH(
            arena, parts,
            arena_printf(arena, "%s sectors for each global request", quantity_plain(gpu->sectors_per_request).text));
    if (gpu->shared_load_wavefronts + gpu->shared_store_wavefronts > 0)
        VEC_PUSH(arena, parts,
                 arena_printf(arena, "%s wavefronts of shared loads and %s of stores",
                              wording_count(gpu->shared_load_wavefronts).text,
                              wording_count(gpu->shared_store_wavefronts).text));
    if (gpu->active_lane_share < 1)
        VEC_PUSH(arena, parts, arena_printf(arena, "%s of lanes active", wording_percent(gpu->active_lane_share).text));
    if (parts.count)
        add(arena, facts, "warps", "%s", strings_join(arena, &parts, ", "));
}

static void add_shape(Arena *arena, LaunchFacts *facts, const KernelShape *shape) {
    add(arena, facts, "launch", "%s blocks of %s threads, in %s waves", extents(arena, shape->grid),
        extents(arena, shape->block), quantity_plain(shape->waves).text);
    add(arena, facts, "thread", "%s%" PRId64 " registers%s%s", shape->estimates_registers ? "about " : "",
        shape->registers,
        shape->spilled_registers ? arena_printf(arena, ", %" PRId64 " more spilled", shape->spilled_registers) : "",
        shape->local_bytes
            ? arena_printf(arena, ", %s of local memory", quantity_bytes((double)shape->local_bytes).text)
            : "");
    if (shape->shared_bytes)
        add(arena, facts, "block", "%s of shared memory", quantity_bytes((double)shape->shared_bytes).text);
    add(arena, facts, "occupancy", "%s: %" PRId64 " block%s on a multiprocessor, limited by %s",
        wording_percent(shape->occupancy).text, shape->resident_blocks, shape->resident_blocks == 1 ? "" : "s",
        occupancy_limit_name(shape->limit));
}

LaunchFacts launch_facts(Arena *arena, const KernelCost *gpu) {
    LaunchFacts facts = {0};
    add_shape(arena, &facts, gpu->shape);
    add_counters(arena, &facts, gpu);
    return facts;
}
