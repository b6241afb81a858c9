#include "models/cost/io_bound.h"
#include "models/report/figures.h"

#include <math.h>

/* Sizes double, with a step between each pair while that makes no more than MOST_POINTS. */
enum { LEAST_LINES = 16, MOST_POINTS = 32, MOST_DOUBLINGS = 40 };

void curve_fill(const Study *study, FunctionReport *report) {
    int64_t line_bytes = caches_footprint_line_bytes(study->machine.target), least = LEAST_LINES * line_bytes;
    double footprint = study->measure->footprint.bytes;
    if (!(footprint > 0))
        return;
    int doublings = (int)fmin(MOST_DOUBLINGS, fmax(1, ceil(log2(footprint / (double)least))));
    VEC(CacheModel) caches = {0};
    for (int k = 0; k <= doublings; k++) {
        VEC_PUSH(study->arena, caches, (CacheModel){.bytes = least << k, .line_bytes = line_bytes});
        if (k < doublings && 2 * doublings < MOST_POINTS)
            VEC_PUSH(study->arena, caches, (CacheModel){.bytes = (least << k) / 2 * 3, .line_bytes = line_bytes});
    }
    MeasureRequest request = {
        .reuse = {.caches = caches.items, .cache_count = caches.count, .warm = study->options->warm},
        .footprint_line_bytes = line_bytes,
        .skip_footprints = true};
    const Measure *measure = measure_nest(study->arena, study->outline->nest, &report->bindings, &request);
    for (size_t c = 0; c < caches.count; c++) {
        CurvePoint point = {.cache_bytes = (double)caches.items[c].bytes};
        VEC_EACH (site, study->outline->sites) {
            const Exchange *exchanges = measure->nodes[site->node->id].exchanges[CASE_ESTIMATE];
            if (site_is_access(site) && exchanges)
                point.traffic_bytes += exchanges[c].fill_bytes + exchanges[c].write_back_bytes;
        }
        point.least_bytes = io_bound_bytes(study, point.cache_bytes, NULL);
        point.intensity = point.traffic_bytes > 0 ? cost_work(&report->cost) / point.traffic_bytes : NAN;
        VEC_PUSH(study->arena, report->curve, point);
    }
}
