#include "models/cost/caches.h"

#include "models/base/integer.h"
#include "models/cost/model.h"

/* `cache` with `factor` times the room. Its sets stay as they are, since they decide what conflicts; with less than one
 * way left to a thread, or with whole instances added, sets no longer mean much. */
static CacheModel resized(CacheModel cache, double factor) {
    if (factor == 1)
        return cache;
    double ways = cache.ways * factor;
    int64_t lines = cache.bytes / cache.line_bytes;
    if (cache.ways && ways >= 1 && factor < 2) {
        lines = lines / cache.ways * (int64_t)round(ways);
        cache.ways = (int)round(ways);
    } else if (cache.hashed && cache.ways) {
        lines = int_max((int64_t)((double)lines * factor / cache.ways), 1) * cache.ways;
    } else {
        lines = int_max((int64_t)((double)lines * factor), 1);
        cache.ways = 0;
    }
    cache.bytes = lines * cache.line_bytes;
    return cache;
}

static CacheModel model_of(const Target *target, const Level *level, bool is_scratchpad) {
    CacheModel cache = {.line_bytes =
                            (int64_t)figure_or(level->line_bytes, CORE_FIGURE(target, scratchpad_line_bytes))};
    cache.sector_bytes = (int64_t)figure_or(level->sector_bytes, 0);
    double bytes = is_scratchpad ? figure_or(level->scratchpad_bytes, level->bytes.value) : level->bytes.value;
    cache.bytes = int_max((int64_t)bytes / cache.line_bytes, 1) * cache.line_bytes;
    if (is_scratchpad)
        return cache;
    cache.ways = (int)figure_or(level->ways, 0);
    cache.hashed = level->hashed;
    cache.write_through = level->write_through;
    cache.no_write_allocate = level->no_write_allocate;
    return cache;
}

static size_t add_model(Arena *arena, CachePlan *plan, size_t first_of_level, CacheModel cache) {
    for (size_t k = first_of_level; k < plan->models.count; k++)
        if (plan->models.items[k].bytes == cache.bytes)
            return k;
    VEC_PUSH(arena, plan->models, cache);
    return plan->models.count - 1;
}

CachePlan caches_plan(Arena *arena, const Machine *machine, int threads, bool tuned) {
    CachePlan plan = {.levels = ARENA_ARRAY(arena, LevelViews, machine->cache_count)};
    const MachineModel *model = machine->model;
    int slices = model->threads_partition_caches ? threads : 1;
    double whole_above = 0, slice_above = 0;
    for (size_t k = 0; k < machine->cache_count; k++) {
        const Level *level = machine->channels.items[k].level;
        LevelViews *views = &plan.levels[k];
        bool is_scratchpad = level->kind == LEVEL_SCRATCHPAD || (tuned && figure_known(level->scratchpad_bytes));
        CacheModel cache = model_of(machine->target, level, is_scratchpad);
        cache.write_through &= !(tuned && model->stages_tiles);
        views->stores_without_fill =
            is_scratchpad || (model->masks_stores && cache.no_write_allocate && !cache.write_through);
        cache.no_write_allocate &= !views->stores_without_fill;
        double whole = (double)cache.bytes / machine_sharers(machine, level, 1);
        double slice = (double)cache.bytes / machine_sharers(machine, level, slices);
        whole_above = whole += level->victim ? whole_above : 0;
        slice_above = slice += level->victim ? slice_above : 0;
        double pooled = slice * slices;
        size_t first = plan.models.count;
        views->whole = add_model(arena, &plan, first, resized(cache, whole / (double)cache.bytes));
        views->slice = add_model(arena, &plan, first, resized(cache, slice / (double)cache.bytes));
        views->pooled = add_model(arena, &plan, first, resized(cache, pooled / (double)cache.bytes));
    }
    return plan;
}

double caches_largest_bytes(const Target *target) {
    double largest = 0;
    VEC_EACH (level, target->levels)
        if (level->kind != LEVEL_MAIN)
            largest = fmax(largest, level->bytes.value * ceil(target->cores.value / level->shared_by.value));
    return largest;
}

/* With no cache there are no lines, and a word is the unit. */
int64_t caches_footprint_line_bytes(const Target *target) {
    if (target->levels.count == 1)
        return 4;
    const Level *last = &target->levels.items[target->levels.count - 2];
    return (int64_t)figure_or(last->sector_bytes,
                              figure_or(last->line_bytes, CORE_FIGURE(target, scratchpad_line_bytes)));
}
