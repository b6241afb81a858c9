/* cover.h: the bytes that a site touches in part of its run, as grids. */
#pragma once

#include "models/reuse/geometry/grid.h"
#include "models/reuse/geometry/sites.h"

typedef enum {
    COVER_EXACT,
    COVER_STAIRS, /* a sloping edge became steps that are small beside the shape */
    COVER_ROUGH,  /* steps as large as the shape, or holes filled */
} CoverQuality;

/* Set the first three fields and zero the rest. Calls add to `grids` and `work`, and can only worsen `quality`. */
typedef struct {
    Arena *arena;
    int64_t line_bytes;
    int slabs; /* a triangle is cut into about this many */
    GridList grids;
    CoverQuality quality;
    int64_t filled_holes; /* counts the ranges that were covered whole, though some values may have no point */
    int64_t work;
} Cover;

/* While the site's `fixed` outermost iterators are those in `at`. */
void cover_run(Cover *cover, const AccessSite *site, const int64_t *at, int fixed);

/* From one iteration point to another, both included. */
void cover_window(Cover *cover, const AccessSite *site, const IterationPoint *from, const IterationPoint *to);

/* A grid that holds all that a site touches once it is repeated along the strides of the iterators `left_out`. Those
 * interleave with its own so sparsely that one grid for all would be mostly holes. */
typedef struct {
    Grid grid;
    uint32_t left_out;
} Hull;

/* In a box of iterators. If `keep_rows` is set, long rows stay apart even where they meet. */
Hull cover_hull(const AccessSite *site, const Interval *box, int64_t line_bytes, bool keep_rows);

/* From the first byte to the last that the site touches in a box of iterators. */
Interval cover_span(const AccessSite *site, const Interval *box);
