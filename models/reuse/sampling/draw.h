/* draw.h: samples of a site's first touches of each line.
 *
 * Misses are rare among accesses, but every miss is the first touch of its line in some loop's iteration. So a draw
 * picks an iteration and then a line, and solves for the access. */
#pragma once

#include "models/reuse/geometry/sites.h"
#include "models/reuse/sampling/sobol.h"

/* One iteration of a site's `fixed` outermost loops. With a `chunk`, only that many iterations of the next loop. */
typedef struct {
    int fixed;
    int64_t chunk;
} DrawScope;

typedef struct {
    Sobol sobol;
    int64_t unit_bytes; /* a line, or a sector */
    /* The outermost `held` iterators are not drawn, but have these values. */
    int held;
    int64_t held_at[MAX_LEVELS];
    int64_t work;
} Drawer;

typedef struct {
    IterationPoint point;
    Interval unit;  /* its bytes */
    Interval chunk; /* the iterations that the scope took of the loop inside the fixed ones */
    double weight;  /* its mean over all draws, with 0 for those that fail, is the number of first touches */
} FirstTouch;

/* Draw number `index` of the sequence that `seed` names. False if the site does not touch what was picked; then only
 * the weight is set. */
bool draw_first_touch(Drawer *drawer, const AccessSite *site, DrawScope scope, uint64_t seed, uint32_t index,
                      FirstTouch *touch);

/* Whether the site touched the same unit earlier in `outer`, the scope just outside the one that it was drawn from. */
bool draw_is_repeat(Drawer *drawer, const FirstTouch *touch, DrawScope outer);
