/* cover_walk.h: what the two halves of covering share: boxes in cover.c, and sloping edges in stairs.c. */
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
