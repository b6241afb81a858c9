/* Thin bands and diagonals. An upright slab has as many points as the piece of band that it stands for, but in the few
 * rows of its middle, and so in far fewer lines. Here the middle section is repeated along the band instead. */
#include "models/reuse/geometry/cover_walk.h"

#include <math.h>

enum { LONGEST_PERIOD = 64 };

/* Fills `ranges` from `level` inwards. False if no point has this value. */
static bool section_at(const CoverWalk *walk, int level, int64_t value, Interval *ranges) {
    const AccessSite *site = walk->site;
    walk->cover->work++;
    site->budget->left -= site->depth - level;
    for (int k = 0; k < site->depth; k++) {
        ranges[k] = k < level    ? walk->bounding[k]
                    : k == level ? (Interval){value, value}
                                 : polytope_range(site->domain, k, ranges, WHOLE_RANGE);
        if (ranges[k].low > ranges[k].high)
            return false;
    }
    return true;
}

/* A bound `a * k >= b * level + ...` moves k by a whole number in a / gcd(a, b) steps. */
static int64_t period_of(const Polytope *domain, int level) {
    int64_t period = 1;
    for (int k = level + 1; k < domain->depth; k++) {
        for (int b = domain->closure->first_bound[k]; b < domain->closure->first_bound[k + 1]; b++) {
            int64_t own = int_abs(domain->cuts[b].coefficient[k]);
            int64_t steps = own ? own / int_gcd(own, domain->cuts[b].coefficient[level]) : 1;
            period = period / int_gcd(period, steps) * int_min(steps, LONGEST_PERIOD + 1);
            if (period > LONGEST_PERIOD || steps > LONGEST_PERIOD)
                return UNBOUNDED;
        }
    }
    return period;
}

/* A band that slides along its rows, one row to a step, has as many lines in upright slabs, unless it skips steps. */
ThinBand thin_band_find(CoverWalk *walk, int level, Interval range, int64_t width) {
    const AccessSite *site = walk->site;
    const Closure *closure = site->domain->closure;
    if (closure->trend[level] != TREND_MIXED)
        return (ThinBand){0};
    Interval before[MAX_LEVELS], after[MAX_LEVELS];
    int64_t start = range.low + (range.high - range.low - width) / 2, own = int_abs(site->address.coefficient[level]);
    bool skips = !section_at(walk, level, start, before) || !section_at(walk, level, start + width, after);
    uint32_t thin = 0;
    for (int k = level + 1; k < site->depth; k++) {
        int64_t stride = int_abs(site->address.coefficient[k]);
        if (stride && (closure->porous || stride > own) &&
            (skips || before[k].high < after[k].low || after[k].high < before[k].low))
            thin |= 1U << k;
    }
    if (__builtin_popcount(thin) + (own != 0) < 2)
        return (ThinBand){0};
    ThinBand band = {thin, period_of(site->domain, level)};
    if (band.period <= LONGEST_PERIOD || width <= LONGEST_PERIOD)
        return band;
    site->budget->shortcuts++;
    return (ThinBand){0};
}

/* The bytes by which the section moves in a period, over `periods` of them from `first`. */
static int64_t stride_along(const CoverWalk *walk, int level, ThinBand band, int64_t first, int64_t periods) {
    const int64_t *coefficient = walk->site->address.coefficient;
    Interval before[MAX_LEVELS] = {0}, after[MAX_LEVELS] = {0};
    if (!periods)
        return 0;
    int64_t stride = band.period * coefficient[level];
    if (!section_at(walk, level, first, before) || !section_at(walk, level, first + periods * band.period, after))
        return stride;
    for (int k = 0; k < walk->site->depth; k++) {
        double moved = (double)(after[k].low - before[k].low) + (double)(after[k].high - before[k].high);
        stride += band.thin >> k & 1 ? coefficient[k] * lrint(moved / 2 / (double)periods) : 0;
    }
    return stride;
}

/* Each phase of the period is covered as its own site, in which iterator `level` counts periods from the middle. */
void thin_band_cover(CoverWalk *walk, int level, ThinBand band, Interval slab, int slabs) {
    const AccessSite *site = walk->site;
    AccessSite skewed = *site;
    SparseTerm terms[MAX_LEVELS];
    cover_worsen(walk->cover, COVER_ROUGH);
    for (int64_t first = slab.low; first <= slab.high && first - slab.low < band.period; first++) {
        int64_t periods = (slab.high - first) / band.period, middle = first + periods / 2 * band.period;
        skewed.address.constant = site->address.constant + site->address.coefficient[level] * middle;
        skewed.address.coefficient[level] = stride_along(walk, level, band, first, periods);
        site_sort_strides(&skewed, terms);
        walk->addressed[level] = (Interval){-(periods / 2), periods - periods / 2};
        walk->bounding[level] = (Interval){middle, middle};
        walk->site = &skewed;
        cover_level(walk, level + 1, WHOLE_RANGE, slabs);
        walk->site = site;
    }
}
