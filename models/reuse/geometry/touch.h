/* touch.h: when a site touches given bytes, solved exactly. Each query adds its cost to `*work`. */
#pragma once

#include "models/reuse/geometry/sites.h"

typedef enum { SEEK_EARLIEST, SEEK_LATEST } SeekEnd;

/* Part of a site's run: its `fixed` outermost iterators are those in `at`, and the next lies in `next`. */
typedef struct {
    const int64_t *at;
    int fixed;
    Interval next;
} RunPart;

/* Shrinks `box` towards the points of the domain whose address lies in `starts`. False if it finds that none does. */
bool touch_narrow(const AccessSite *site, Interval starts, Interval *box, int64_t *work);

/* The earliest or latest iteration in `part` at which the site touches any of `bytes`. False if there is none. */
bool touch_find(const AccessSite *site, RunPart part, Interval bytes, SeekEnd end, int64_t *found, int64_t *work);

typedef struct {
    Interval bytes; /* of the point's array */
    bool writes_only;
    /* Leaves out the rest of the iteration that the point is in at this level, or if `skip_block` is set, all of its
     * block at this level. MAX_LEVELS leaves out nothing. */
    int skip_level;
    bool skip_block;
} TouchQuery;

/* The last touch by any site before `point`, and the first after it. False if there is none. */
bool touch_before(const SiteTable *table, const IterationPoint *point, const TouchQuery *query, IterationPoint *found,
                  int64_t *work);
bool touch_after(const SiteTable *table, const IterationPoint *point, const TouchQuery *query, IterationPoint *found,
                 int64_t *work);
