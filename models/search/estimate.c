#include "models/search/estimate.h"

#include "models/base/integer.h"
#include "models/cost/compiler.h"
#include "models/cost/driver/cost.h"
#include "models/cost/model.h"
#include "models/target/target.h"

#include <string.h>

enum { MOST_MOVES = 24, LOOP_START_CYCLES = 12 };

/* Where a target gives none. They only rank tilings, so they are not among its defaults, which reports show. */
static const double ranking_simd_bits = 256, ranking_clock_hz = 3e9;

/* One thread's view: its share of each cache and of each bandwidth. A device's cores work on neighbouring tiles, so to
 * them a shared cache is whole. */
Hierarchy hierarchy_of(const Target *target, const AnalysisOptions *options, SchedulePolicy policy) {
    const MachineModel *model = cost_model(target);
    bool is_ideal = policy != POLICY_WRITTEN;
    double cores = target->cores.value, threads = options->threads == THREADS_ALL ? cores : fmax(options->threads, 1);
    threads = fmin(threads * fmax(options->ranks, 1), cores);
    Hierarchy hierarchy = {.fill = is_ideal ? compiler_habits.ideal_cache_fill : compiler_habits.written_cache_fill,
                           .vector_bytes = figure_or(target->core.simd_bits, ranking_simd_bits) / 8};
    if (!is_ideal && !model->stages_tiles)
        hierarchy.cycle_seconds = 1 / figure_or(target->clock_hz, ranking_clock_hz);
    hierarchy.cache_count = (int)int_min((int64_t)target->levels.count - 1, ESTIMATE_MAX_CACHES);
    double slower = 1e-11;
    for (int k = hierarchy.cache_count; k-- > 0;) {
        const Level *level = &target->levels.items[k], *below = level + 1;
        double bytes = is_ideal ? figure_or(level->scratchpad_bytes, level->bytes.value) : level->bytes.value;
        double rate = rate_roof(&below->bandwidth, options->nominal_roofs).value;
        if (model->threads_partition_caches) {
            bytes /= ceil(threads / ceil(cores / level->shared_by.value));
            rate = fmin(below->bandwidth.one_core.value, rate / (below->kind == LEVEL_MAIN ? threads : cores));
        }
        if (level->kind == LEVEL_SCRATCHPAD || (is_ideal && figure_known(level->scratchpad_bytes)))
            hierarchy.scratchpad_bytes = fmax(hierarchy.scratchpad_bytes, bytes);
        hierarchy.caches[k].bytes = bytes;
        hierarchy.caches[k].line_bytes = figure_or(level->line_bytes, 64);
        hierarchy.caches[k].seconds_per_byte = slower = rate > 0 ? 1 / rate : slower / 2;
    }
    return hierarchy;
}

/* The bytes, in whole lines, that a group touches in a box of iterations. Loops with short strides make a run; each
 * further loop repeats what there is so far, or extends it where they overlap, as a convolution's two do. */
static double group_bytes(const Kernel *kernel, const AccessGroup *group, const double *box, double line_bytes) {
    double run = group->bytes, pitch = 0, rows = 1, planes = 1;
    for (int at = 0; at < kernel->count; at++) {
        int k = group->by_stride[at];
        double stride = group->stride[k], more = box[k] + group->spread[k] - 1;
        if (stride == 0 || more == 0)
            continue;
        if (pitch == 0 && stride <= fmax(run, line_bytes)) {
            run += stride * more;
        } else if (stride <= pitch * rows) {
            rows += stride / pitch * more;
        } else {
            planes *= rows;
            pitch = stride;
            rows = more + 1;
        }
    }
    double partial_line = fmod(pitch, line_bytes) == 0 ? 0 : line_bytes / 2;
    return planes * rows * (run <= group->bytes ? line_bytes : ceil(run / line_bytes) * line_bytes + partial_line);
}

/* What one run of a loop touches. */
typedef struct {
    double held, moved; /* `moved` counts what is written twice */
    double outputs;     /* what is written outside the innermost loop, or not changed by it */
    double iterations;
} Touched;

static Touched touched_in(const Kernel *kernel, const double *box, double line_bytes) {
    Touched touched = {.iterations = 1};
    for (int k = 0; k < kernel->count; k++)
        touched.iterations *= box[k];
    VEC_EACH (group, kernel->groups) {
        double bytes = group_bytes(kernel, group, box, line_bytes);
        touched.held += bytes;
        touched.moved += group->written ? 2 * bytes : bytes;
        touched.outputs += group->written ? bytes : 0;
    }
    return touched;
}

bool estimate_fits(const Kernel *kernel, const Hierarchy *hierarchy, const Tiling *tiling) {
    if (hierarchy->scratchpad_bytes == 0)
        return true;
    TiledLoop loops[TILING_ALL_LOOPS];
    int count = tiling_loops(kernel, tiling, loops);
    double box[KERNEL_MAX_LOOPS] = {1, 1, 1, 1, 1, 1, 1, 1};
    for (int at = 0; at < count; at++)
        box[loops[at].loop] = loops[at].extent;
    return count == kernel->count - tiling->first ||
           touched_in(kernel, box, hierarchy->caches[0].line_bytes).held <= hierarchy->scratchpad_bytes;
}

/* The first loop around which the nest must be distributed, or `count`. */
static int distributed_at(const Kernel *kernel, const TiledLoop *loops, int count) {
    for (int at = 0; at < count; at++)
        for (int inner = at + 1; inner < count; inner++)
            for (int k = loops[inner].loop; k < loops[at].loop; k++)
                if (kernel->has_more[k])
                    return at;
    return count;
}

/* A unit stride is loaded a vector at a time. A sum along the innermost loop, or any other stride, rules SIMD out. */
static double core_cycles(const Kernel *kernel, const Hierarchy *hierarchy, const TiledLoop *innermost) {
    double accesses = 0, lanes = hierarchy->vector_bytes, least = 0;
    VEC_EACH (group, kernel->groups) {
        double stride = group->stride[innermost->loop];
        accesses += stride > 0 ? fmax(group->accesses, 2 * group->written) : 0;
        if (stride > 0)
            lanes = stride > group->bytes ? 1 : fmin(lanes, fmax(hierarchy->vector_bytes / group->bytes, 1));
        if (stride == 0 && group->written)
            least = 3;
    }
    return fmax(accesses / 2 / lanes, least) + LOOP_START_CYCLES / innermost->extent;
}

/* A cache keeps the reuse that a loop carries if one iteration of that loop fits in it. Then each run of the loop moves
 * what it touches once. Distribution adds passes over the outputs, unless they stay in the cache. Each tile loop is
 * charged a little, so that none is there for nothing. */
double estimate_seconds(const Kernel *kernel, const Hierarchy *hierarchy, const Tiling *tiling) {
    TiledLoop loops[TILING_ALL_LOOPS];
    int count = tiling_loops(kernel, tiling, loops), split = distributed_at(kernel, loops, count);
    double seconds = hierarchy->cycle_seconds * core_cycles(kernel, hierarchy, &loops[count - 1]);
    Touched touched[TILING_ALL_LOOPS + 1];
    for (int cache = 0; cache < hierarchy->cache_count; cache++) {
        double line_bytes = hierarchy->caches[cache].line_bytes,
               room = hierarchy->caches[cache].bytes * hierarchy->fill;
        if (cache == 0 || line_bytes != hierarchy->caches[cache - 1].line_bytes) {
            double box[KERNEL_MAX_LOOPS] = {1, 1, 1, 1, 1, 1, 1, 1};
            touched[count] = touched_in(kernel, box, line_bytes);
            for (int at = count; at-- > 0;) {
                box[loops[at].loop] = loops[at].extent;
                touched[at] = touched_in(kernel, box, line_bytes);
            }
        }
        int at = count;
        while (at > 0 && touched[at].held <= room)
            at--;
        double bytes = touched[at].moved / touched[at].iterations;
        if (split < count && touched[split].held > room)
            bytes += 3 * touched[split].outputs / touched[split].iterations;
        seconds += bytes * hierarchy->caches[cache].seconds_per_byte;
    }
    int changes = count - (kernel->count - tiling->first) + (split < count);
    for (int at = tiling->first; at < kernel->count; at++)
        changes += tiling->order[TILING_LEVELS][at] < at;
    return seconds * (1 + 0.01 * changes);
}

/* The largest tile, about as long in every loop, that fits in `room` and in the tiles around it. */
static void fit_cube(const Kernel *kernel, Tiling *tiling, int level, double room, double line_bytes) {
    for (int64_t side = 1 << 16; side >= 2; side /= 2) {
        double box[KERNEL_MAX_LOOPS];
        for (int k = 0; k < kernel->count; k++) {
            bool is_split =
                k >= tiling->first && k < kernel->movable && kernel->trips[k] >= fmax(2.0 * (double)side, 8);
            tiling->tile[level][k] = is_split ? side : 0;
            box[k] = k < tiling->first ? 1 : is_split ? (double)side : kernel->trips[k];
        }
        if (touched_in(kernel, box, line_bytes).held <= room)
            return;
    }
}

static double descend(const Kernel *kernel, const Hierarchy *hierarchy, Tiling *tiling, int first_level,
                      unsigned variations) {
    Arena scratch = {0};
    TilingList neighbours = {0};
    TiledLoop loops[TILING_ALL_LOOPS];
    bool is_too_deep = tiling->first + tiling_loops(kernel, tiling, loops) > TILING_MAX_LOOPS;
    double best = is_too_deep || !estimate_fits(kernel, hierarchy, tiling)
                      ? INFINITY
                      : estimate_seconds(kernel, hierarchy, tiling),
           before = INFINITY;
    for (int move = 0; move < MOST_MOVES && (move == 0 || best < before) && !budget_is_spent(hierarchy->budget);
         move++) {
        before = best;
        neighbours.count = 0;
        tiling_neighbours(&scratch, kernel, tiling, first_level, variations, &neighbours);
        hierarchy->budget->left -= (int64_t)(neighbours.count * kernel->groups.count) * kernel->count * kernel->count;
        VEC_EACH (neighbour, neighbours) {
            double seconds = estimate_seconds(kernel, hierarchy, neighbour);
            if (seconds < best * 0.998 && estimate_fits(kernel, hierarchy, neighbour)) {
                best = seconds;
                *tiling = *neighbour;
            }
        }
    }
    arena_release(&scratch);
    return best;
}

/* Descends from the untiled nest, and from cubes for each run of neighbouring caches. */
Tiling estimate_best(const Kernel *kernel, const Hierarchy *hierarchy, const Tiling *start, int levels, bool reorders) {
    levels = (int)int_min(int_min(levels, TILING_LEVELS), hierarchy->cache_count);
    int first_level = TILING_LEVELS - levels;
    unsigned variations = VARY_TILES | VARY_TILE_ORDER | (reorders ? VARY_ORDER : 0);
    Tiling best = *start;
    double least = descend(kernel, hierarchy, &best, first_level, variations);
    for (int nearest = 0; levels > 0 && nearest + levels <= hierarchy->cache_count; nearest++) {
        Tiling tiling = *start;
        for (int level = first_level; level < TILING_LEVELS; level++) {
            int cache = nearest + TILING_LEVELS - 1 - level;
            fit_cube(kernel, &tiling, level, hierarchy->caches[cache].bytes * hierarchy->fill,
                     hierarchy->caches[cache].line_bytes);
        }
        double seconds = descend(kernel, hierarchy, &tiling, first_level, variations);
        if (seconds < least) {
            least = seconds;
            best = tiling;
        }
    }
    return best;
}
