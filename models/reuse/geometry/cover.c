#include "models/reuse/geometry/cover_walk.h"

enum { MAX_COPIES = 32, SHEAR_SLABS = 16, LONG_ROW_LINES = 4 };

static inline void start_grid(Grid *grid, const AccessSite *site, const Interval *box) {
    int64_t base = site->address.constant;
    for (const SparseTerm *term = site->strides.terms; term < site->strides.terms + site->strides.count; term++)
        base += term->coefficient * (term->coefficient > 0 ? box[term->level].low : box[term->level].high);
    grid->base = base;
    grid->run = site->bytes;
    grid->rank = 0;
}

Interval cover_span(const AccessSite *site, const Interval *box) {
    Interval span = {site->address.constant, site->address.constant + site->bytes - 1};
    for (const SparseTerm *term = site->strides.terms; term < site->strides.terms + site->strides.count; term++) {
        span.low += term->coefficient * (term->coefficient > 0 ? box[term->level].low : box[term->level].high);
        span.high += term->coefficient * (term->coefficient > 0 ? box[term->level].high : box[term->level].low);
    }
    return span;
}

Hull cover_hull(const AccessSite *site, const Interval *box, int64_t line_bytes, bool keep_rows) {
    Hull hull;
    Grid *grid = &hull.grid;
    hull.left_out = 0;
    start_grid(grid, site, box);
    for (const SparseTerm *term = site->strides.terms; term < site->strides.terms + site->strides.count; term++) {
        int64_t stride = int_abs(term->coefficient), count = interval_length(box[term->level]);
        bool apart = keep_rows && stride >= LONG_ROW_LINES * line_bytes && stride >= grid_extent(grid, grid->rank);
        if (count == 1)
            continue;
        if (apart && grid->rank < GRID_MAX_RANK) {
            grid->stride[grid->rank] = stride;
            grid->count[grid->rank++] = count;
        } else if (!grid_repeat(grid, stride, count, line_bytes)) {
            Grid loose = *grid;
            grid_repeat_loosely(&loose, stride, count, line_bytes);
            double per_byte = 1.0 / (double)line_bytes;
            if (grid_lines(&loose, line_bytes, per_byte) < (double)count * grid_lines(grid, line_bytes, per_byte))
                *grid = loose;
            else
                hull.left_out |= 1U << term->level;
        }
    }
    return hull;
}

/* Where the grid that holds the repeats is larger than they can be together, they are set side by side instead: in the
 * wrong places, but about as many. */
static void repeat_roughly(Grid *grid, int64_t stride, int64_t count, int64_t line_bytes) {
    Grid loose = *grid;
    grid_repeat_loosely(&loose, stride, count, line_bytes);
    double per_byte = 1.0 / (double)line_bytes;
    double side_by_side = (double)grid->stride[grid->rank - 1] * (double)grid->count[grid->rank - 1] * (double)count;
    if (grid_lines(&loose, line_bytes, per_byte) <= (double)count * grid_lines(grid, line_bytes, per_byte) ||
        side_by_side >= (double)MAX_MAGNITUDE / MAX_COPIES)
        *grid = loose;
    else
        grid->count[grid->rank - 1] *= count;
}

static void add_grids(CoverWalk *walk, Grid grid, int next, int64_t copies);

/* A stride that is a little off a multiple of the rows' pitch shears the rows into a parallelogram, as `a[i + j][j]`
 * does. It is cut into upright slabs, each at its middle. One that drops by more than its height is made as narrow as a
 * row really is, and so much taller. False if the grid and the stride are not of that kind. */
static bool add_sheared(CoverWalk *walk, const Grid *grid, int next, int64_t copies) {
    const SparseTerm *term = &walk->site->strides.terms[next];
    int64_t stride = int_abs(term->coefficient), count = interval_length(walk->addressed[term->level]);
    int64_t pitch = grid->stride[0], drop = (stride + pitch / 2) / pitch * pitch, shift = stride - drop;
    int64_t slabs = int_min(copies, SHEAR_SLABS), width = (count + slabs - 1) / slabs;
    if (grid->rank != 1 || slabs == 1 || int_abs(shift) >= grid->run + walk->cover->line_bytes ||
        grid->run + int_abs(shift) * width > pitch)
        return false;
    for (int64_t first = 0; first < count; first += width) {
        int64_t last = int_min(count, first + width) - 1;
        int64_t steps = last - first + 1,
                columns = int_min(steps, int_max(1, grid->count[0] * pitch / int_max(drop, 1)));
        int64_t rows = grid->count[0] * steps / columns, inset = (steps - columns) / 2;
        Grid slab = {.base = grid->base + drop * ((first + last) / 2) - pitch * ((rows - grid->count[0]) / 2) +
                             shift * (shift > 0 ? first + inset : last - inset),
                     .run = grid->run + int_abs(shift) * (columns - 1)};
        grid_repeat(&slab, pitch, rows, walk->cover->line_bytes);
        add_grids(walk, slab, next + 1, copies / slabs);
    }
    return true;
}

/* Adds the grid, repeated along the address's strides from `next` on. Where two strides interleave, the one with
 * fewer steps is taken one step at a time, into at most `copies` grids. */
static void add_grids(CoverWalk *walk, Grid grid, int next, int64_t copies) {
    Cover *cover = walk->cover;
    const SparseAffine *strides = &walk->site->strides;
    cover->work++;
    for (; next < strides->count; next++) {
        int64_t stride = int_abs(strides->terms[next].coefficient);
        int64_t count = interval_length(walk->addressed[strides->terms[next].level]);
        if (count == 1 || grid_repeat(&grid, stride, count, cover->line_bytes))
            continue;
        bool lower_is_fewer = grid.count[grid.rank - 1] < count;
        int64_t steps = lower_is_fewer ? grid.count[grid.rank - 1] : count;
        if (steps > copies) {
            cover_worsen(cover, COVER_ROUGH);
            if (add_sheared(walk, &grid, next, copies))
                return;
            repeat_roughly(&grid, stride, count, cover->line_bytes);
            continue;
        }
        if (lower_is_fewer)
            stride = grid.stride[--grid.rank];
        for (int64_t step = 0; step < steps; step++, grid.base += stride)
            add_grids(walk, grid, next + !lower_is_fewer, copies / steps);
        return;
    }
    VEC_PUSH(cover->arena, cover->grids, grid);
}

/* Nearly every box is one grid, and this is the model's hottest path, so that grid is built in place. */
static inline void add_box(CoverWalk *walk) {
    Cover *cover = walk->cover;
    GridList *grids = &cover->grids;
    const SparseAffine *strides = &walk->site->strides;
    if (grids->count == grids->capacity)
        grids->items = vec_grow(cover->arena, grids->items, grids->count, &grids->capacity, sizeof(Grid));
    Grid *grid = &grids->items[grids->count];
    start_grid(grid, walk->site, walk->addressed);
    for (int next = 0; next < strides->count; next++) {
        int64_t count = interval_length(walk->addressed[strides->terms[next].level]);
        if (count > 1 && !grid_repeat(grid, int_abs(strides->terms[next].coefficient), count, cover->line_bytes)) {
            add_grids(walk, *grid, next, MAX_COPIES);
            return;
        }
    }
    grids->count++;
    cover->work++;
}

/* Stairs within stairs multiply with each level. Past its budget, the rest of a shape is taken for the box around it.
 */
static bool can_follow_slope(CoverWalk *walk) {
    Budget *budget = walk->site->budget;
    if (budget->left >= walk->slopes_until)
        return true;
    budget->shortcuts++;
    cover_worsen(walk->cover, COVER_ROUGH);
    return false;
}

/* A domain with holes has outer values with no point under them, which only taking one value at a time leaves out. */
static bool skip_holes(CoverWalk *walk, int level, Interval range, int slabs) {
    if (interval_length(range) > MAX_COPIES || walk->site->budget->left < walk->slopes_until)
        return false;
    for (int64_t value = range.low; value <= range.high; value++) {
        walk->addressed[level] = walk->bounding[level] = (Interval){value, value};
        cover_level(walk, level + 1, WHOLE_RANGE, slabs);
    }
    return true;
}

void cover_level(CoverWalk *walk, int level, Interval wanted, int slabs) {
    const AccessSite *site = walk->site;
    site->budget->left -= 1 + site->depth - level;
    if (site->budget->left < 0)
        return;
    for (; level < site->depth; level++, wanted = WHOLE_RANGE) {
        Interval range = polytope_range(site->domain, level, walk->bounding, wanted);
        if (range.low > range.high)
            return;
        range = site->address.coefficient[level] ? range : cover_widest(site, level, range);
        bool has_holes =
            site->domain->closure->porous && site->domain->closure->dependents[level] && range.low < range.high;
        if (has_holes && skip_holes(walk, level, range, slabs))
            return;
        bool slants = site->slanted >> level & 1 && range.low < range.high;
        bool is_followed = slants && can_follow_slope(walk);
        if (is_followed && cover_slant(walk, level, range, slabs))
            return;
        walk->cover->filled_holes += has_holes;
        walk->addressed[level] = walk->bounding[level] = range;
        /* All its rows are alike, and bounds taken over all at once could reach past a corner. */
        if (is_followed && site->address.coefficient[level])
            walk->bounding[level].high = range.low;
        if (level == walk->trim.level && range.low - walk->trim.low <= range.high + walk->trim.high)
            walk->addressed[level] = (Interval){range.low - walk->trim.low, range.high + walk->trim.high};
    }
    add_box(walk);
}

static bool hold(CoverWalk *walk, int level, int64_t value) {
    Interval range = polytope_range(walk->site->domain, level, walk->bounding, (Interval){value, value});
    walk->addressed[level] = walk->bounding[level] = range;
    return range.low <= range.high;
}

void cover_run(Cover *cover, const AccessSite *site, const int64_t *at, int fixed) {
    CoverWalk walk = {.cover = cover, .site = site, .trim = NO_TRIM, .slopes_until = site->budget->left - BUDGET_COVER};
    for (int k = 0; k < fixed; k++)
        if (!hold(&walk, k, at[k]))
            return;
    if (site->domain->closure->porous)
        cover_worsen(cover, COVER_ROUGH);
    cover_level(&walk, fixed, WHOLE_RANGE, cover->slabs);
}

static bool is_in_loop_of(const AccessSite *site, const IterationPoint *point, int level) {
    return level < point->depth && site->block[level] == point->site->block[level];
}

/* The outer iterators are held at the points' values. An end is NULL once it no longer limits the site. */
static void cover_between(CoverWalk *walk, int level, const IterationPoint *from, const IterationPoint *to) {
    const AccessSite *site = walk->site;
    Cover *cover = walk->cover;
    if (from && !is_in_loop_of(site, from, level)) {
        if (site->last < from->order)
            return;
        from = NULL;
    }
    if (to && !is_in_loop_of(site, to, level)) {
        if (site->first > to->order)
            return;
        to = NULL;
    }
    Interval range = {from ? from->at[level] : -UNBOUNDED, to ? to->at[level] : UNBOUNDED};
    cover->work++;
    if ((!from && !to) || level == site->depth - 1) {
        range.low += from && site->last < from->order;
        range.high -= to && site->first > to->order;
        cover_level(walk, level, range, cover->slabs);
        return;
    }
    if (range.low == range.high) {
        if (hold(walk, level, range.low))
            cover_between(walk, level + 1, from, to);
        return;
    }
    size_t before = cover->grids.count;
    cover_level(walk, level, (Interval){range.low + (from != NULL), range.high - (to != NULL)}, cover->slabs);
    if (cover->grids.count > before && !site->address.coefficient[level] && !site->domain->closure->dependents[level])
        return; /* all iterations touch the same, so a whole one covers the two partial ones */
    if (from && hold(walk, level, range.low))
        cover_between(walk, level + 1, from, NULL);
    if (to && hold(walk, level, range.high))
        cover_between(walk, level + 1, NULL, to);
}

void cover_window(Cover *cover, const AccessSite *site, const IterationPoint *from, const IterationPoint *to) {
    CoverWalk walk;
    walk.cover = cover;
    walk.site = site;
    walk.trim = NO_TRIM;
    walk.slopes_until = site->budget->left - BUDGET_COVER;
    cover_between(&walk, 0, from, to);
}
