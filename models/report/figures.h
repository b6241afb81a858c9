/* figures.h: the figures that follow from those in a report, so that no format or rule works them out for itself. */
#pragma once

#include "models/report/report.h"

#include <math.h>

/* The roofline: min(peak, intensity * bandwidth), and the intensity at which the two meet. */
static inline double roofline_rate(double peak, double bandwidth, double intensity) {
    return fmin(peak, intensity * bandwidth);
}
static inline double roofline_ridge(double peak, double bandwidth) { return peak / bandwidth; }

static inline double level_bytes(const LevelCost *level) { return level->read_bytes + level->write_bytes; }
static inline double level_conflict_share(const LevelCost *level) { return level->conflict_bytes / level_bytes(level); }

/* FLOPs and integer operations on data. */
static inline double cost_work(const Cost *cost) { return (double)(cost->work.flops + cost->work.int_ops); }
static inline double cost_precision_share(const Cost *cost, Precision precision) {
    return (double)cost->work.by_precision[precision] / cost_work(cost);
}
/* Whether enough of its work is on integers to show in three digits. */
static inline bool cost_has_integer_work(const Cost *cost) { return cost->work.int_ops > 0.001 * cost_work(cost); }
/* It does no arithmetic and touches no data. */
static inline bool cost_is_idle(const Cost *cost) {
    return cost_work(cost) == 0 && !(cost->traffic.footprint_bytes > 0);
}
/* Operations per second in the expected time; NaN without work or a time. */
double cost_expected_rate(const Cost *cost);
/* The same without the work that a compiler hoists, which counts as done but takes no time. */
static inline double cost_executed_peak_share(const Cost *cost) { return 1 / cost->expected.headroom; }
static inline double cost_executed_rate(const Cost *cost) { return cost->roof.peak / cost->expected.headroom; }
static inline double cost_expected_peak_share(const Cost *cost) { return cost_expected_rate(cost) / cost->roof.peak; }
/* The ceiling that sets the expected time, or NULL if a roof does. */
const Ceiling *cost_holding_ceiling(const Cost *cost);
/* Whether the expected time is so far over the roofline's that `held_by`, and not the roof, tells what holds it. */
static inline bool cost_is_under_roof(const Cost *cost) {
    return cost->roof.bound != BOUND_NONE && cost->expected.headroom >= 1.1;
}
/* What holds it, by that rule; and the same as a kind. */
static inline Limit cost_holder(const Cost *cost) {
    return cost_is_under_roof(cost) ? cost->expected.held_by : cost->roof.limit;
}
static inline Bound cost_holding_bound(const Cost *cost) {
    return cost_is_under_roof(cost) ? cost->expected.bound : cost->roof.bound;
}
/* The level that holds it, or else the one that sets its roof. */
static inline size_t cost_holding_level(const Cost *cost) {
    return cost_holder(cost).kind == LIMIT_LEVEL ? cost_holder(cost).level : cost_deciding_level(cost);
}
/* The array with most traffic at a level, or NULL if none has any; and an array's share of that traffic. */
const ArrayCost *cost_heaviest_array(const Cost *cost, size_t level);
static inline double array_share_at(const Cost *cost, const ArrayCost *array, size_t level) {
    return level_bytes(&array->levels[level]) / level_bytes(&cost->traffic.levels.items[level]);
}
/* NULL if the cost has no level by that name. */
const LevelCost *cost_level(const Cost *cost, const char *name);
/* Whether `level`, which is one of the cost's or NULL, sets the roofline's bound. */
bool cost_is_limited_by(const Cost *cost, const LevelCost *level);
/* The fewest cores that use up main memory's bandwidth; NaN unless it is memory-bound on fewer than that. */
double cost_cores_to_saturate(const Cost *cost);

/* The reuse distance over the capacity of one cache: above 1, the data does not fit. */
static inline double reuse_fill(const ReuseWorking *reuse, size_t cache) {
    return reuse->distance_bytes / reuse->capacity_bytes[cache];
}

/* The iterations of the innermost loops in `loop`, which may be one itself. */
double loop_innermost_iterations(const LoopReport *loop);

/* Its expected time without that of the loops in it; and the loop with most such time, which may be `loop` itself. */
double loop_own_seconds(const LoopReport *loop);
const LoopReport *loop_hottest(const LoopReport *loop);

/* A cost's first levels are these. Then come any regions that hold arrays, and last main memory. */
static inline size_t function_cache_count(const FunctionReport *function) { return function->target->levels.count - 1; }
bool function_assumes_sizes(const FunctionReport *function);
/* The levels of these functions of one target, in order, each once. */
StringList functions_level_names(Arena *arena, const FunctionReport *const *functions, size_t count);
