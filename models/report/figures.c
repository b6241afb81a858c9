#include "models/report/figures.h"

#include "models/base/text.h"

const LevelCost *cost_level(const Cost *cost, const char *name) {
    VEC_EACH (level, cost->traffic.levels)
        if (text_equal(level->name, name))
            return level;
    return NULL;
}

StringList functions_level_names(Arena *arena, const FunctionReport *const *functions, size_t count) {
    StringList names = {0};
    for (size_t k = 0; k < count; k++)
        for (size_t level = 0; level + 1 < functions[k]->cost.traffic.levels.count; level++)
            strings_add_once(arena, &names, functions[k]->cost.traffic.levels.items[level].name);
    if (count)
        VEC_PUSH(arena, names, target_main_memory(functions[0]->target)->name);
    return names;
}

double cost_expected_rate(const Cost *cost) {
    return cost_work(cost) > 0 && cost->expected.seconds > 0 ? cost_work(cost) / cost->expected.seconds : NAN;
}

const Ceiling *cost_holding_ceiling(const Cost *cost) {
    VEC_EACH (ceiling, cost->expected.ceilings)
        if (ceiling->holds)
            return ceiling;
    return NULL;
}

const ArrayCost *cost_heaviest_array(const Cost *cost, size_t level) {
    const ArrayCost *most = NULL;
    VEC_EACH (array, cost->traffic.arrays)
        if (level_bytes(&array->levels[level]) > (most ? level_bytes(&most->levels[level]) : 0))
            most = array;
    return most;
}

bool cost_is_limited_by(const Cost *cost, const LevelCost *level) {
    return level && limit_is_level(cost->roof.limit, (size_t)(level - cost->traffic.levels.items));
}

double cost_cores_to_saturate(const Cost *cost) {
    double cores = cost->expected.saturation_cores;
    return cost->roof.bound == BOUND_MEMORY && cores >= 1 && cores > cost->roof.threads ? ceil(cores) : NAN;
}

double loop_innermost_iterations(const LoopReport *loop) {
    double sum = loop->loops.count ? 0 : (double)loop->iterations;
    VEC_EACH (inner, loop->loops)
        sum += loop_innermost_iterations(*inner);
    return sum;
}

bool function_assumes_sizes(const FunctionReport *function) {
    VEC_EACH (size, function->sizes)
        if (size->value.from == FROM_ASSUMED)
            return true;
    return false;
}

double loop_own_seconds(const LoopReport *loop) {
    double seconds = loop->cost.expected.seconds;
    VEC_EACH (inner, loop->loops)
        seconds -= (*inner)->cost.expected.seconds;
    return seconds;
}

const LoopReport *loop_hottest(const LoopReport *loop) {
    const LoopReport *hottest = loop;
    VEC_EACH (inner, loop->loops) {
        const LoopReport *other = loop_hottest(*inner);
        hottest = loop_own_seconds(other) > loop_own_seconds(hottest) ? other : hottest;
    }
    return hottest;
}
