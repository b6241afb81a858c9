/* A target for this machine from its topology. The speeds are those of a typical out-of-order core. */
#include "hwdb/host/host.h"

#include "hwdb/read/defaults.h"
#include "models/base/text.h"

#include <errno.h>
#include <string.h>

static Figure reported(double value) { return value > 0 ? (Figure){value, BASIS_DATASHEET, "hwloc"} : UNKNOWN_FIGURE; }
static Figure guessed(double value) { return (Figure){value, BASIS_ESTIMATED, NULL}; }

bool host_topology(hwloc_topology_t *topology, bool thorough, Error *err) {
    if (hwloc_topology_init(topology) == 0) {
        if (!thorough) {
            /* That component moves this thread to every logical processor in turn. */
            hwloc_topology_set_components(*topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
#if HWLOC_API_VERSION >= 0x20800
            hwloc_topology_set_flags(*topology, HWLOC_TOPOLOGY_FLAG_NO_DISTANCES | HWLOC_TOPOLOGY_FLAG_NO_MEMATTRS |
                                                    HWLOC_TOPOLOGY_FLAG_NO_CPUKINDS);
#endif
        }
        if (hwloc_topology_load(*topology) == 0)
            return true;
        int cause = errno;
        hwloc_topology_destroy(*topology);
        errno = cause;
    }
    error_set(err, NO_LOC, "cannot read this machine's topology: %s", strerror(errno));
    return error_remedy(err, "name a machine with --target; `rafter targets list` shows them");
}

static int cores_within(hwloc_topology_t topology, hwloc_const_cpuset_t set) {
    int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
    int count = (int)hwloc_get_nbobjs_inside_cpuset_by_depth(topology, set, depth);
    return count > 0 ? count : 1;
}

static void add_cache(Arena *arena, Target *target, hwloc_topology_t topology, hwloc_obj_t object) {
    const struct hwloc_cache_attr_s *cache = &object->attr->cache;
    Level level = level_blank();
    level.name = arena_printf(arena, "L%u", cache->depth);
    level.bytes = reported((double)cache->size);
    level.shared_by = reported(cores_within(topology, object->cpuset));
    bool plausible_line =
        cache->linesize >= 16 && cache->linesize <= 1024 && !(cache->linesize & (cache->linesize - 1));
    level.line_bytes = plausible_line ? reported(cache->linesize) : guessed(64);
    if (cache->associativity * level.line_bytes.value <= level.bytes.value)
        level.ways = reported(cache->associativity);
    /* Below the second level, caches are sliced by a hash of the physical address. */
    level.hashed = cache->depth >= 3;
    level.victim = cache->depth >= 3 && text_equal(hwloc_obj_get_info_by_name(object, "Inclusive"), "0");
    if (level.bytes.value >= level.line_bytes.value)
        VEC_PUSH(arena, target->levels, level);
}

/* Some virtual machines and Arm boards report no caches. */
static void assume_caches(Arena *arena, Target *target) {
    static const double sizes[] = {32 << 10, 1 << 20};
    for (size_t k = 0; k < COUNT_OF(sizes); k++) {
        Level level = level_blank();
        level.name = arena_printf(arena, "L%zu", k + 1);
        level.bytes = guessed(sizes[k]);
        level.shared_by = guessed(1);
        level.line_bytes = guessed(64);
        VEC_PUSH(arena, target->levels, level);
    }
    VEC_PUSH(arena, target->notes, "The system reports no caches, so their sizes are guesses.");
}

static void add_levels(Arena *arena, Target *target, hwloc_topology_t topology) {
    for (hwloc_obj_t object = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0); object; object = object->parent)
        if (hwloc_obj_type_is_dcache(object->type))
            add_cache(arena, target, topology, object);
    if (!target->levels.count)
        assume_caches(arena, target);
    Level memory = level_blank();
    memory.name = "DRAM";
    memory.kind = LEVEL_MAIN;
    memory.bytes = reported((double)hwloc_get_root_obj(topology)->total_memory);
    memory.shared_by = target->cores;
    VEC_PUSH(arena, target->levels, memory);
}

/* Memories that are near no cores of their own, such as on-package or CXL ones, are not domains. */
static int count_domains(hwloc_topology_t topology) {
    hwloc_bitmap_t covered = hwloc_bitmap_alloc();
    int count = 0;
    for (hwloc_obj_t node = NULL; (node = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, node));)
        if (covered && !hwloc_bitmap_isincluded(node->cpuset, covered)) {
            hwloc_bitmap_or(covered, covered, node->cpuset);
            count++;
        }
    hwloc_bitmap_free(covered);
    return count;
}

/* A core moves two vectors a cycle from L1, 32 bytes from L2 and 16 from further caches. It draws 15 GB/s from main
 * memory, and a machine is built with about 4 GB/s for each core over two channels' worth. */
static void guess_bandwidths(Target *target) {
    double cores = target->cores.value, clock = target->clock_hz.value;
    VEC_EACH (level, target->levels) {
        size_t depth = (size_t)(level - target->levels.items);
        double one_core = clock * (depth == 0 ? target->core.simd_bits.value / 4 : depth == 1 ? 32 : 16);
        double all = cores * one_core;
        if (level->kind == LEVEL_MAIN) {
            one_core = 15e9;
            all = fmin(cores * one_core, 20e9 + cores * 4e9);
        }
        level->bandwidth.nominal = guessed(all);
        level->bandwidth.one_core = guessed(one_core);
    }
}

/* Two arithmetic pipes; an integer multiply and its add are separate instructions, and only one pipe multiplies. */
static void guess_core(Target *target, HostSimd simd) {
    static const struct {
        Precision precision;
        double div_cycles, sqrt_cycles, div_latency;
    } formats[] = {{PRECISION_FP64, 4, 6, 14}, {PRECISION_FP32, 3, 4, 11}};
    Core *core = &target->core;
    core->has_fma = simd != SIMD_BASELINE && simd != SIMD_AVX;
    core->simd_bits = (Figure){simd_bits(simd), BASIS_DATASHEET, "feature flags"};
    core->register_bytes = core->simd_bits;
    core->register_bytes.value *= simd == SIMD_AVX512 || simd == SIMD_NEON ? 4 : 2;
    core->issue_width = guessed(4);
    for (Unit unit = UNIT_SCALAR; unit <= UNIT_VECTOR; unit++) {
        core->loads_per_cycle[unit] = guessed(2);
        core->stores_per_cycle[unit] = guessed(1);
        double rate = target->cores.value * target->clock_hz.value;
        for (Precision precision = PRECISION_INT64; precision <= PRECISION_INT8; precision++)
            target->arithmetic[unit][precision].peak.nominal =
                guessed(2 * rate * target_lanes(target, unit, precision));
        for (size_t k = 0; k < COUNT_OF(formats); k++) {
            Arithmetic *arithmetic = &target->arithmetic[unit][formats[k].precision];
            double lanes = target_lanes(target, unit, formats[k].precision);
            double passes = unit == UNIT_VECTOR ? simd_bits(simd) / 128 : 1;
            arithmetic->peak.nominal = guessed((core->has_fma ? 4 : 2) * rate * lanes);
            arithmetic->cycles[INSTRUCTION_DIV] = guessed(formats[k].div_cycles * passes);
            arithmetic->cycles[INSTRUCTION_SQRT] = guessed(formats[k].sqrt_cycles * passes);
            Figure *latency = core->latency_cycles[formats[k].precision];
            latency[INSTRUCTION_ADD] = latency[INSTRUCTION_MUL] = latency[INSTRUCTION_FMA] = guessed(4);
            latency[INSTRUCTION_DIV] = guessed(formats[k].div_latency);
        }
    }
}

Target *host_describe(Arena *arena, hwloc_topology_t topology) {
    Target *target = target_new(arena);
    target->name = "host";
    target->description = arena_printf(arena, "this machine: %s", host_identity(arena));
    target->is_host = target->estimated = true;
    target->cores = reported(cores_within(topology, hwloc_get_root_obj(topology)->cpuset));
    target->numa_domains = reported(fmin(count_domains(topology), target->cores.value));
    double clock = host_clock_hz();
    target->clock_hz = guessed(isnan(clock) ? 3e9 : clock);
    guess_core(target, host_simd());
    add_levels(arena, target, topology);
    guess_bandwidths(target);
    defaults_attach(arena, target);
    return target;
}

Target *host_estimate(Arena *arena, Error *err) {
    hwloc_topology_t topology;
    if (!host_topology(&topology, false, err))
        return NULL;
    Target *target = host_describe(arena, topology);
    hwloc_topology_destroy(topology);
    return target;
}
