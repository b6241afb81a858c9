#include "models/target/target.h"

#include <string.h>
#include <strings.h>

static void forget(Figure *figures, size_t count) {
    for (size_t k = 0; k < count; k++)
        figures[k] = UNKNOWN_FIGURE;
}

Rate rate_blank(void) { return (Rate){UNKNOWN_FIGURE, UNKNOWN_FIGURE, UNKNOWN_FIGURE}; }

static void forget_core(Core *core) {
    core->simd_bits = core->warp_lanes = core->issue_width = core->window = UNKNOWN_FIGURE;
    core->forward_cycles = core->mispredict_cycles = core->gather_cycles = core->register_bytes = UNKNOWN_FIGURE;
    forget(core->loads_per_cycle, COUNT_OF(core->loads_per_cycle));
    forget(core->stores_per_cycle, COUNT_OF(core->stores_per_cycle));
    forget(core->slots, INSTRUCTION_COUNT);
    forget(core->least_latency_cycles, INSTRUCTION_COUNT);
    forget(core->integer_latency_cycles, INSTRUCTION_COUNT);
    forget(core->entry_cycles, COUNT_OF(core->entry_cycles));
    core->pointer_entry_cycles = core->index_divide_cycles = core->exposed_transfer = UNKNOWN_FIGURE;
    core->misses.sparse = core->misses.dense = core->misses.stores = core->misses.across_loops = UNKNOWN_FIGURE;
    core->prefetch.streams = core->prefetch.gap_lines = core->prefetch.training_lines = UNKNOWN_FIGURE;
    core->prefetch.resumed_rows = core->tlb.entries = core->tlb.walk_cycles = UNKNOWN_FIGURE;
    core->call_cycles = core->atomic_cycles = core->transfer_seconds = core->load_cycles = UNKNOWN_FIGURE;
    core->page_bytes = core->scratchpad_line_bytes = UNKNOWN_FIGURE;
    for (Precision precision = 0; precision < PRECISION_COUNT; precision++)
        forget(core->latency_cycles[precision], INSTRUCTION_COUNT);
}

Target *target_new(Arena *arena) {
    Target *target = ARENA_NEW(arena, Target);
    target->cores = target->clock_hz = target->matrix_tile = target->sparse_speedup = UNKNOWN_FIGURE;
    target->launch_seconds = target->numa_domains = target->remote_bandwidth = target->watts = UNKNOWN_FIGURE;
    forget_core(&target->core);
    for (size_t at = 0; at < sizeof target->gpu; at += sizeof(Figure))
        memcpy((char *)&target->gpu + at, &UNKNOWN_FIGURE, sizeof(Figure));
    for (Unit unit = 0; unit < UNIT_COUNT; unit++)
        for (Precision precision = 0; precision < PRECISION_COUNT; precision++) {
            Arithmetic *arithmetic = &target->arithmetic[unit][precision];
            arithmetic->peak = rate_blank();
            arithmetic->joules_per_op = UNKNOWN_FIGURE;
            forget(arithmetic->cycles, INSTRUCTION_COUNT);
        }
    return target;
}

Level level_blank(void) {
    Level level = {.bandwidth = rate_blank()};
    level.bytes = level.shared_by = level.scratchpad_bytes = level.line_bytes = level.sector_bytes = UNKNOWN_FIGURE;
    level.ways = level.latency_seconds = level.joules_per_byte = UNKNOWN_FIGURE;
    for (Pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
        level.patterns[pattern] = rate_blank();
    return level;
}

Region region_blank(void) {
    return (Region){.bytes = UNKNOWN_FIGURE, .bandwidth = rate_blank(), .joules_per_byte = UNKNOWN_FIGURE};
}

const Region *target_region(const Target *target, const char *name) {
    VEC_EACH (region, target->regions)
        if (strcasecmp(region->name, name) == 0)
            return region;
    return NULL;
}

double target_lanes(const Target *target, Unit unit, Precision precision) {
    if (unit == UNIT_SCALAR)
        return 1;
    if (figure_known(target->core.warp_lanes))
        return target->core.warp_lanes.value;
    double lanes = target->core.simd_bits.value / precision_bits(precision);
    return lanes < 1 ? 1 : lanes;
}

Figure target_best_peak(const Target *target, Precision precision, bool nominal) {
    Figure best = UNKNOWN_FIGURE;
    for (Unit unit = 0; unit < UNIT_COUNT; unit++) {
        Figure peak = rate_roof(&target->arithmetic[unit][precision].peak, nominal);
        if (peak.value >= figure_or(best, 0))
            best = peak;
    }
    return best;
}

double target_ridge(const Target *target, Unit unit, Precision precision, bool nominal) {
    return rate_roof(&target->arithmetic[unit][precision].peak, nominal).value /
           rate_roof(&target_main_memory(target)->bandwidth, nominal).value;
}

const char *basis_name(Basis basis) {
    static const char *const names[BASIS_COUNT] = {"unstated", "measured",   "datasheet",
                                                   "derived",  "unverified", "estimated"};
    return names[basis];
}

const char *device_kind_name(DeviceKind kind) {
    static const char *const names[DEVICE_KIND_COUNT] = {"cpu", "gpu", "accelerator", "microcontroller"};
    return names[kind];
}

const char *level_kind_name(LevelKind kind) {
    static const char *const names[LEVEL_KIND_COUNT] = {"cache", "scratchpad", "main"};
    return names[kind];
}

const char *unit_name(Unit unit) {
    static const char *const names[UNIT_COUNT] = {"scalar", "vector", "matrix"};
    return names[unit];
}

const char *instruction_name(Instruction instruction) {
    static const char *const names[INSTRUCTION_COUNT] = {"add", "mul", "fma", "div",  "sqrt",   "exp",
                                                         "log", "sin", "pow", "tanh", "special"};
    return names[instruction];
}

const char *pattern_name(Pattern pattern) {
    static const char *const names[PATTERN_COUNT] = {"load", "store", "copy", "update", "triad"};
    return names[pattern];
}
