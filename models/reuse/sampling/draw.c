#include "models/reuse/sampling/draw.h"

#include "models/reuse/geometry/cover.h"
#include "models/reuse/geometry/touch.h"

/* The first dimensions of the sequence are the most even. They go to the iterators that change what is touched, then
 * to the line, and the other iterators get what is left. */
typedef struct {
    const Sobol *sobol;
    uint64_t seed;
    uint32_t index;
    double weight;
    int next_shaping, line_dimension, next_other;
} Picker;

static int64_t pick(Picker *picker, int dimension, int64_t choices) {
    if (choices == 1)
        return 0;
    picker->weight *= (double)choices;
    double coordinate = sobol_coordinate(picker->sobol, picker->seed, picker->index, dimension);
    return int_min(choices - 1, (int64_t)(coordinate * (double)choices));
}

static bool shapes(const AccessSite *site, int level) {
    return site->address.coefficient[level] || site->domain->closure->dependents[level];
}

static bool pick_iteration(const Drawer *drawer, Picker *picker, const AccessSite *site, DrawScope scope,
                           Interval *box) {
    int picked = scope.fixed + (scope.chunk != 0);
    for (int k = drawer->held; k < picked; k++)
        picker->line_dimension += shapes(site, k);
    picker->next_other = picker->line_dimension + 1;
    for (int k = 0; k < site->depth; k++) {
        Interval wanted = k < drawer->held ? (Interval){drawer->held_at[k], drawer->held_at[k]} : WHOLE_RANGE;
        Interval range = polytope_range(site->domain, k, box, wanted);
        if (range.low > range.high)
            return false;
        if (k >= drawer->held && k < picked) {
            int dimension = shapes(site, k) ? picker->next_shaping++ : picker->next_other++;
            int64_t step = k < scope.fixed ? 1 : scope.chunk;
            range.low += step * pick(picker, dimension, quotient(range.high - range.low, step) + 1);
            range.high = int_min(range.high, range.low + step - 1);
        }
        box[k] = range;
    }
    return true;
}

/* Also picks the iterators that the hull leaves out, and holds them in `box`. */
static Interval pick_run(Picker *picker, const AccessSite *site, const Hull *hull, Interval *box) {
    const Grid *grid = &hull->grid;
    int64_t start = grid->base;
    for (int k = grid->rank - 1; k >= 0; k--) {
        int dimension = k == grid->rank - 1 ? picker->line_dimension : picker->next_other++;
        start += grid->stride[k] * pick(picker, dimension, grid->count[k]);
    }
    for (int k = 0; hull->left_out >> k; k++) {
        if (!(hull->left_out >> k & 1))
            continue;
        int64_t steps = pick(picker, picker->next_other++, interval_length(box[k])),
                stride = site->address.coefficient[k];
        start += steps * int_abs(stride);
        box[k].low = box[k].high = stride > 0 ? box[k].low + steps : box[k].high - steps;
    }
    return (Interval){start, start + grid->run - 1};
}

/* A run of the hull can be far longer than what a triangle or a band has in that row. */
static bool shrink_run(Drawer *drawer, const AccessSite *site, const Interval *box, Interval *run) {
    Interval row[MAX_LEVELS];
    for (int k = 0; k < site->depth; k++)
        row[k] = box[k];
    if (!touch_narrow(site, (Interval){run->low, run->high - site->bytes + 1}, row, &drawer->work))
        return false;
    *run = interval_meet(*run, cover_span(site, row));
    return run->low <= run->high;
}

static int64_t address_at(const AccessSite *site, const int64_t *at) {
    int64_t address = site->address.constant;
    for (int k = 0; k < site->depth; k++)
        address += site->address.coefficient[k] * at[k];
    return address;
}

static bool pick_touch(Drawer *drawer, Picker *picker, const AccessSite *site, DrawScope scope, FirstTouch *touch) {
    Interval box[MAX_LEVELS] = {0};
    drawer->work += 5;
    if (!pick_iteration(drawer, picker, site, scope, box))
        return false;
    Interval chunk = scope.chunk ? box[scope.fixed] : WHOLE_RANGE;
    bool sloping = false;
    for (int k = scope.fixed; k < site->depth; k++)
        sloping |=
            site->slanted >> k & 1 && (site->address.coefficient[k] || site->domain->closure->trend[k] == TREND_MIXED);
    Hull hull = cover_hull(site, box, drawer->unit_bytes, sloping);
    Interval run = pick_run(picker, site, &hull, box);
    if (hull.grid.rank && site->slanted >> scope.fixed && !shrink_run(drawer, site, box, &run))
        return false;

    int64_t unit = drawer->unit_bytes, first = floor_quotient(run.low, unit);
    int dimension = hull.grid.rank ? picker->next_other : picker->line_dimension;
    int64_t start = unit * (first + pick(picker, dimension, floor_quotient(run.high, unit) - first + 1));
    IterationPoint *point = &touch->point;
    touch->unit = (Interval){start, start + unit - 1};
    touch->chunk = chunk;
    point->site = site;
    point->depth = site->depth;
    point->order = site->first;
    int64_t at[MAX_LEVELS];
    for (int k = 0; k < scope.fixed; k++)
        at[k] = box[k].low;
    if (!touch_find(site, (RunPart){at, scope.fixed, touch->chunk}, touch->unit, SEEK_EARLIEST, point->at,
                    &drawer->work))
        return false;
    /* A unit that two runs share belongs to the one that touches it first. */
    for (int k = 0; k < site->depth; k++)
        if (hull.left_out >> k & 1 && point->at[k] != box[k].low)
            return false;
    int64_t address = address_at(site, point->at);
    return address >= run.low && address <= run.high;
}

bool draw_first_touch(Drawer *drawer, const AccessSite *site, DrawScope scope, uint64_t seed, uint32_t index,
                      FirstTouch *touch) {
    Picker picker = {.sobol = &drawer->sobol, .seed = seed, .index = index, .weight = 1};
    bool is_touched = pick_touch(drawer, &picker, site, scope, touch);
    touch->weight = picker.weight;
    return is_touched;
}

bool draw_is_repeat(Drawer *drawer, const FirstTouch *touch, DrawScope outer) {
    const IterationPoint *point = &touch->point;
    int level = outer.fixed;
    Interval earlier = {-UNBOUNDED, (touch->chunk.low > -UNBOUNDED ? touch->chunk.low : point->at[level]) - 1};
    if (outer.chunk) {
        Interval box[MAX_LEVELS];
        polytope_slice(point->site->domain, point->at, level, box);
        int64_t start = box[level].low;
        earlier.low = start + quotient(point->at[level] - start, outer.chunk) * outer.chunk;
    }
    int64_t found[MAX_LEVELS];
    return touch_find(point->site, (RunPart){point->at, level, earlier}, touch->unit, SEEK_LATEST, found,
                      &drawer->work);
}
