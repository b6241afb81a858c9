/* The bound for contractions is of the kind that Hong and Kung (1981) gave for the matrix product.
 *
 * Cut any schedule into segments that each move 2M bytes, M being the size of the cache. A segment can use at most 3M
 * bytes of the two factors and the result. If every loop moves at least two of the three, x, y and z elements of them
 * meet in at most sqrt(x y z) multiply-adds (Loomis and Whitney), and in more by the root of the number of iterations
 * that share one element, as a convolution's do. The best split of the 3M bytes gives each operand a third, and an
 * array that is several operands serves them all with the same bytes. For a plain product of words this makes
 * 2 n^3 / sqrt(M) - 2M. */
#include "models/cost/io_bound.h"

#include "models/report/figures.h"

#include <math.h>

enum { OPERANDS = 3, MAX_LOOPS = 8 * sizeof(LoopSet) };

/* The first store after the product in a loop around it, which is where its sum goes. */
static const Site *result_of(const Outline *outline, const Site *product) {
    for (const Site *site = product; site < outline->sites.items + outline->sites.count; site++)
        if (site_is_store(site) && scope_holds(site->scope, product->scope))
            return site;
    return NULL;
}

static double element_bytes(const Site *site) {
    const Access *access = &site->node->access;
    return (double)access->bytes / fmax(1, access->lanes) / fmax(1, (double)access->packing);
}

/* At most how many iterations of `loops` meet in one element. Going up the strides, a loop whose stride is shorter
 * than all that the loops before it span can reach an element in that many ways. NaN if a stride is unknown. */
static double sharing(const Site *site, LoopSet loops) {
    const Scope *sorted[MAX_LOOPS];
    int count = 0;
    for (const Scope *scope = site->scope; scope->node; scope = scope->parent) {
        double stride = fabs(site->stride_bytes[scope->depth]);
        if (isnan(stride))
            return NAN;
        if (!(loops & scope_bit(scope)) || stride == 0)
            continue;
        int at = count++;
        for (; at > 0 && fabs(site->stride_bytes[sorted[at - 1]->depth]) > stride; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = scope;
    }
    double span = element_bytes(site), ways = 1;
    for (int k = 0; k < count; k++) {
        double stride = fabs(site->stride_bytes[sorted[k]->depth]), trips = fmax(1, scope_trips(sorted[k]));
        ways *= fmin(trips, ceil(span / stride));
        span += stride * (trips - 1);
    }
    return ways;
}

/* A loop that moves fewer than two operands is held at one iteration: the bound for part of the work holds for all. */
static double contraction_io_bound(const Study *study, const Site *product, double cache_bytes) {
    const Contraction *contraction = study->contractions[site_index(study->outline, product)];
    const Site *operands[OPERANDS] = {contraction->factors[0], contraction->factors[1],
                                      result_of(study->outline, product)};
    for (int k = 0; k < OPERANDS; k++)
        if (!operands[k] || operands[k]->gathers)
            return 0;
    LoopSet a = operands[0]->moves, b = operands[1]->moves, c = operands[2]->moves;
    LoopSet loops = (a & b) | (a & c) | (b & c);
    double products = product->runs * fmax(1, product->node->operation.lanes) / scope_extent(product->scope, ~loops);
    double in_segment_squared = 1;
    for (int k = 0; k < OPERANDS; k++) {
        int roles = 0;
        for (int other = 0; other < OPERANDS; other++)
            roles += operands[other]->node->access.array == operands[k]->node->access.array;
        in_segment_squared *= roles * cache_bytes / element_bytes(operands[k]) * sharing(operands[k], loops);
    }
    return fmax(0, 2 * cache_bytes * (products / sqrt(in_segment_squared) - 1));
}

double io_bound_bytes(const Study *study, double cache_bytes, bool *contraction) {
    const Outline *outline = study->outline;
    double contractions = 0;
    VEC_EACH (nest, outline->scopes.items[0]->children) {
        double largest = 0;
        SITES_EACH (site, outline, *nest) {
            if (site_is_operation(site) && site->runs > 0 && study->contractions[site_index(outline, site)])
                largest = fmax(largest, contraction_io_bound(study, site, cache_bytes));
        }
        contractions += largest;
    }
    double footprint = study->measure->footprint.bytes;
    if (study->options->warm)
        footprint -= fmin(footprint, cache_bytes * study->costs[0]->roof.threads);
    if (contraction)
        *contraction = contractions > footprint;
    return contractions > footprint ? contractions : footprint;
}

void io_bounds_fill(const Study *study, FunctionReport *report) {
    for (size_t k = 0; k < study->machine.cache_count && k + 1 < report->cost.traffic.levels.count; k++) {
        const LevelCost *below = &report->cost.traffic.levels.items[k + 1];
        IoBound bound = {.cache = report->cost.traffic.levels.items[k].name,
                         .level = below->name,
                         .cache_bytes = (double)study->plan.models.items[study->plan.levels[k].whole].bytes,
                         .traffic_bytes = level_bytes(below)};
        bound.least_bytes = io_bound_bytes(study, bound.cache_bytes, &bound.from_contraction);
        bound.excess = bound.least_bytes > 0 ? bound.traffic_bytes / bound.least_bytes : NAN;
        VEC_PUSH(study->arena, report->io_bounds, bound);
    }
}
