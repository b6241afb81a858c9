/* cover_walk.h: what the parts of covering share: boxes in cover.c, sloping edges in stairs.c, thin bands in
 * thin_band.c. */
#pragma once

#include "models/reuse/geometry/cover.h"

/* Steps to add at each end of one iterator's range, which may be negative. */
typedef struct {
    int level;
    int64_t low, high;
} EdgeTrim;

#define NO_TRIM ((EdgeTrim){.level = -1})

typedef struct {
    Cover *cover;
    const AccessSite *site;
    EdgeTrim trim;
    int64_t slopes_until;           /* with less than this left of the budget, sloping edges are no longer followed */
    Interval addressed[MAX_LEVELS]; /* each iterator's values, as the address sees them */
    Interval bounding[MAX_LEVELS];  /* and as the inner bounds do: within a slab, only its middle row */
} CoverWalk;

static inline void cover_worsen(Cover *cover, CoverQuality quality) {
    cover->quality = quality > cover->quality ? quality : cover->quality;
}

/* Iterator `level` lies in `wanted`, and those inside it take all their values. */
void cover_level(CoverWalk *walk, int level, Interval wanted, int slabs);

/* The same for an iterator that slants the site. False, with nothing covered, if in this range it turns out not to. */
bool cover_slant(CoverWalk *walk, int level, Interval range, int slabs);

/* Inner iterators whose ranges slide past their own length within one slab, so that stairs would fall apart. */
typedef struct {
    uint32_t thin;  /* bit k: iterator k is one; 0 if there is no band */
    int64_t period; /* the steps after which they have all moved by whole numbers */
} ThinBand;

/* For slabs of iterator `level` that are `width` wide, which is less than `range` is. */
ThinBand thin_band_find(CoverWalk *walk, int level, Interval range, int64_t width);
void thin_band_cover(CoverWalk *walk, int level, ThinBand band, Interval slab, int slabs);

/* An iterator that is not in the address is held at the end where the inner ranges are largest, if there is one. */
static inline Interval cover_widest(const AccessSite *site, int level, Interval range) {
    Trend trend = site->domain->closure->trend[level];
    return (Interval){trend == TREND_GROW ? range.high : range.low, trend == TREND_SHRINK ? range.low : range.high};
}
