/* Each scope's traffic and footprint, array by array. */
#include "models/cost/study.h"
#include "models/cost/threads.h"
#include "models/report/figures.h"

#include <stdlib.h>
#include <string.h>

static int by_share(const void *left, const void *right) {
    const ArrayCost *a = left, *b = right;
    if (a->share != b->share)
        return a->share > b->share ? -1 : 1;
    return strcmp(a->name, b->name);
}

static double footprint_in(const Footprint *footprint, const Array *array) {
    VEC_EACH (part, footprint->arrays)
        if (part->array == array_memory(array))
            return part->bytes;
    return 0;
}

/* Memory that several arrays use in turn counts for the first. */
static bool is_counted(const Nest *nest, const Array *array, LevelCost *const *levels_of) {
    for (size_t k = array_memory(array); k < nest->arrays.count; k++)
        if (levels_of[k] && array_memory(nest->arrays.items[k]) == array_memory(array))
            return true;
    return false;
}

/* `levels_of` is by array, and all NULL before and after. */
static void fill_scope(const Study *study, const Scope *scope, LevelCost **levels_of) {
    Cost *cost = study_cost(study, scope);
    const Footprint *footprint =
        scope->node ? &study->measure->nodes[scope->node->id].footprint : &study->measure->footprint;
    SITES_EACH (site, study->outline, scope) {
        if (!site_is_access(site) || !(site->runs > 0))
            continue;
        const Array *array = site->node->access.array;
        LevelCost *levels = levels_of[array->index];
        if (!levels) {
            double bytes = 0;
            if (!is_counted(study->outline->nest, array, levels_of))
                bytes = footprint_in(footprint, array) +
                        threads_copy_bytes(study->outline, study->measure, &study->machine, scope, array_memory(array));
            levels = levels_of[array->index] = ARENA_ARRAY(study->arena, LevelCost, cost->traffic.levels.count);
            VEC_PUSH(study->arena, cost->traffic.arrays, (ArrayCost){array->name, bytes, levels, 0});
        }
        const Flow *flows = study_flows(study, site);
        for (size_t k = 0; k < cost->traffic.levels.count; k++) {
            levels[k].name = cost->traffic.levels.items[k].name;
            levels[k].read_bytes += flows[k].read_bytes;
            levels[k].write_bytes += flows[k].write_bytes;
            levels[k].conflict_bytes += flows[k].conflict_bytes;
        }
    }
    SITES_EACH (site, study->outline, scope)
        if (site_is_access(site))
            levels_of[site->node->access.array->index] = NULL;
    size_t k = cost_deciding_level(cost);
    double total = level_bytes(&cost->traffic.levels.items[k]);
    VEC_EACH (array, cost->traffic.arrays)
        array->share = total > 0 ? level_bytes(&array->levels[k]) / total : 0;
    if (cost->traffic.arrays.count > 1)
        qsort(cost->traffic.arrays.items, cost->traffic.arrays.count, sizeof *cost->traffic.arrays.items, by_share);
}

void arrays_fill(const Study *study) {
    LevelCost **levels_of = ARENA_ARRAY(study->arena, LevelCost *, study->outline->nest->arrays.count);
    VEC_EACH (scope, study->outline->scopes)
        fill_scope(study, *scope, levels_of);
}
