/* Triangles, bands and partial tiles, as staircases of boxes. */
#include "models/reuse/geometry/cover_walk.h"

#include "models/base/map.h"

#include <math.h>

enum { GENTLE_SLOPE = 16, SAME_DIMENSION = 8 };

/* The ranges of the address's inner iterators when one iterator has one value. */
typedef struct {
    uint64_t hash;
    double width, low, high; /* summed over the iterators */
} CrossSection;

/* A bound on iterator `inner` that names `level` and another open iterator in between can cut a corner off the section
 * and leave all ranges as they are, as `i <= j` does once both are strip-mined. It may also name
 * `level` through an iterator that is not in the address. Mixes in how deep each such cut is. */
static uint64_t hash_corners(const CoverWalk *walk, int level, int inner, uint64_t hash) {
    const Closure *closure = walk->site->domain->closure;
    for (int b = closure->first_bound[inner]; b < closure->first_bound[inner + 1]; b++) {
        const SparseAffine *bound = &closure->bounds[b];
        int64_t least = bound->constant;
        bool names_level = false, names_open = false;
        for (const SparseTerm *term = bound->terms; bound->count > 2 && term < bound->terms + bound->count; term++) {
            Interval range = walk->bounding[term->level];
            bool passes_on =
                closure->dependents[level] >> term->level & 1 && !walk->site->address.coefficient[term->level];
            range = passes_on ? cover_widest(walk->site, term->level, range) : range;
            least += term->coefficient * (term->coefficient > 0 ? range.low : range.high);
            names_level |= term->level == level || passes_on;
            names_open |= term->level > level && term->level < inner && range.low < range.high;
        }
        if (names_level && names_open && least < 0)
            hash = hash_mix(hash, least);
    }
    return hash;
}

static CrossSection cross_section(CoverWalk *walk, int level, int64_t value) {
    const AccessSite *site = walk->site;
    CrossSection section = {0};
    walk->bounding[level] = (Interval){value, value};
    walk->cover->work++;
    site->budget->left -= site->depth - level;
    for (int k = level + 1; k < site->depth; k++) {
        Interval range = walk->bounding[k] = polytope_range(site->domain, k, walk->bounding, WHOLE_RANGE);
        if (range.low > range.high)
            return (CrossSection){.hash = (uint64_t)value + 1};
        if (!site->address.coefficient[k] ||
            site->domain->closure->first_bound[k] == site->domain->closure->first_bound[k + 1])
            continue;
        section.hash = hash_mix(hash_mix(hash_mix(section.hash, k), range.low), range.high);
        section.hash = hash_corners(walk, level, k, section.hash);
        section.width += (double)interval_length(range);
        section.low += (double)range.low;
        section.high += (double)range.high;
    }
    return section;
}

static void cover_slab(CoverWalk *walk, int level, Interval slab, int slabs) {
    walk->addressed[level] = walk->bounding[level] = slab;
    if (walk->site->address.coefficient[level]) {
        int64_t middle = slab.low + (slab.high - slab.low + (slab.low & 1)) / 2;
        walk->bounding[level] = (Interval){middle, middle};
    }
    cover_level(walk, level + 1, WHOLE_RANGE, slabs);
}

/* Whether an iterator and one whose bounds name it step along the same dimension of the array, as in `x[i - j]`. A
 * slab's middle row then says little about where the slab ends. */
static bool shares_dimension(const AccessSite *site, int level) {
    int64_t own = int_abs(site->address.coefficient[level]);
    for (int k = level + 1; own && k < site->depth; k++) {
        int64_t other = int_abs(site->address.coefficient[k]);
        if (site->domain->closure->dependents[level] >> k & 1 &&
            int_max(own, other) / SAME_DIMENSION < int_min(own, other))
            return true;
    }
    return false;
}

/* Covers a slab whose rows slide along one run by joining its first row to its last. False if they are not so. */
static bool cover_sliding_slab(CoverWalk *walk, int level, Interval slab, int slabs) {
    GridList *grids = &walk->cover->grids;
    size_t first = grids->count;
    if (int_abs(walk->site->address.coefficient[level]) > walk->cover->line_bytes)
        return false;
    cover_slab(walk, level, (Interval){slab.low, slab.low}, slabs);
    bool joins = grids->count == first + 1;
    cover_slab(walk, level, (Interval){slab.high, slab.high}, slabs);
    joins &= grids->count == first + 2 && !grids->items[first].rank && !grids->items[first + 1].rank;
    grids->count = first + joins;
    if (joins) {
        Grid *a = &grids->items[first], *b = a + 1;
        int64_t end = int_max(a->base + a->run, b->base + b->run);
        a->base = int_min(a->base, b->base);
        a->run = end - a->base;
    }
    return joins;
}

/* The mean offset in its line of a byte whose address is known modulo `alignment`. */
static double mean_offset(int64_t byte, int64_t alignment, int64_t line_bytes) {
    return (double)(byte & (alignment - 1)) + (double)(line_bytes - alignment) / 2;
}

/* A sloping edge where the iterator at `level` limits the one at `inner`. The walk's bounding ranges are those of one
 * row, in which the edge is at `value`, and in the next row it is `slope` further. `side` is -1 for a lower bound. */
typedef struct {
    int level, inner, side;
    int64_t value, slope;
} SlopingEdge;

/* A slab's edge is upright, so its rows are taken to end at all the alignments that the row pitch gives. The real edge
 * advances by another step, and if that is better aligned, as the diagonal of a matrix of 127 doubles is, it can be
 * half a line off in every row. Returns the steps by which to move the edge outwards to make up for that. */
static int64_t realign_edge(const CoverWalk *walk, SlopingEdge edge) {
    const AccessSite *site = walk->site;
    const int64_t *stride = site->address.coefficient;
    int64_t line = walk->cover->line_bytes, others = line, byte = site->address.constant;
    for (int k = 0; k < site->depth; k++) {
        const Interval *range = k < edge.level ? &walk->addressed[k] : &walk->bounding[k];
        byte += stride[k] * (k == edge.inner ? edge.value : range->low);
        if (k != edge.level && k != edge.inner && range->low < range->high)
            others = alignment_after(others, stride[k]);
    }
    bool by_rows = int_abs(stride[edge.inner]) < line;
    int64_t along = stride[by_rows ? edge.inner : edge.level];
    int64_t assumed = alignment_after(line, stride[by_rows ? edge.level : edge.inner]);
    if (!edge.slope || int_abs(edge.slope) > line)
        return 0;
    int64_t real = alignment_after(line, stride[edge.level] + edge.slope * (stride[edge.inner] % line));
    if (real <= assumed)
        return 0;
    if (others < real || int_abs(edge.slope) > 1) {
        cover_worsen(walk->cover, COVER_ROUGH);
        return 0;
    }
    int ends_run = (along > 0 ? 1 : -1) * edge.side * (by_rows ? 1 : (int)-edge.slope);
    byte += ends_run > 0 ? site->bytes - 1 : 0;
    return lrint(ends_run * (mean_offset(byte, assumed, line) - mean_offset(byte, real, line)) /
                 (double)int_abs(along));
}

static EdgeTrim find_trim(CoverWalk *walk, int level, int64_t row) {
    const AccessSite *site = walk->site;
    int64_t line = walk->cover->line_bytes;
    bool is_row = int_abs(site->address.coefficient[level]) >= line;
    for (int inner = level + 1; inner < site->depth; inner++) {
        const Polytope *domain = site->domain;
        if (!site->address.coefficient[inner] || (int_abs(site->address.coefficient[inner]) >= line) == is_row ||
            domain->closure->first_bound[inner] == domain->closure->first_bound[inner + 1])
            continue;
        if (cross_section(walk, level, row + 1).width == 0)
            break;
        Interval next = walk->bounding[inner];
        if (cross_section(walk, level, row).width == 0)
            break;
        Interval own = walk->bounding[inner];
        return (EdgeTrim){inner, realign_edge(walk, (SlopingEdge){level, inner, -1, own.low, next.low - own.low}),
                          realign_edge(walk, (SlopingEdge){level, inner, 1, own.high, next.high - own.high})};
    }
    return NO_TRIM;
}

/* An edge with a corner in it, as a wavefront's has, needs another trim on each side, and gets none. */
static EdgeTrim find_steady_trim(CoverWalk *walk, int level, Interval range) {
    int64_t quarter = (range.high - range.low) / 4;
    EdgeTrim early = find_trim(walk, level, range.low + quarter),
             late = find_trim(walk, level, range.high - 1 - quarter);
    if (early.level == late.level && early.low == late.low && early.high == late.high)
        return early;
    cover_worsen(walk->cover, COVER_ROUGH);
    return NO_TRIM;
}

/* Slabs have odd widths, so that each has a middle row, and lie on an absolute grid, so that the staircases of two
 * sites agree where they overlap. `slope` is the change from row to row, as a share of a row. */
static void cover_stairs(CoverWalk *walk, int level, Interval range, int slabs, double slope) {
    int64_t length = interval_length(range), width = 1;
    if (length <= 0)
        return;
    while (width * slabs < length)
        width = width == 1 ? 3 : 2 * width - 1;
    bool addressed = walk->site->address.coefficient[level], sliding = width > 1 && shares_dimension(walk->site, level);
    if (width > 1)
        cover_worsen(walk->cover, addressed && slope * (double)width * GENTLE_SLOPE < 1 ? COVER_STAIRS : COVER_ROUGH);
    int inner_slabs = (int)int_max(addressed ? 2 : int_min(slabs, 6), slabs / ((length + width - 1) / width));
    EdgeTrim outer_trim = walk->trim;
    ThinBand band = width > 1 ? thin_band_find(walk, level, range, int_min(width, length - 1)) : (ThinBand){0};
    if (addressed && width > 1 && !band.thin)
        walk->trim = find_steady_trim(walk, level, range);
    for (int64_t low = floor_quotient(range.low, width) * width; low <= range.high; low += width) {
        Interval slab = interval_meet(range, (Interval){low, low + width - 1});
        if (sliding && cover_sliding_slab(walk, level, slab, inner_slabs))
            continue;
        if (sliding)
            cover_worsen(walk->cover, COVER_ROUGH);
        if (band.thin)
            thin_band_cover(walk, level, band, slab, inner_slabs);
        else
            cover_slab(walk, level, slab, inner_slabs);
    }
    walk->trim = outer_trim;
}

/* The value nearest to `end` whose section is still `hash`, which is that of `inside`. Mostly only the very end
 * differs, as a partial tile does, or nothing is alike, as in a triangle. */
static int64_t last_alike(CoverWalk *walk, int level, int64_t inside, int64_t end, uint64_t hash) {
    int64_t step = end > inside ? 1 : -1;
    if (inside + step == end || cross_section(walk, level, inside + step).hash != hash)
        return inside;
    for (int64_t next = end - step; next != inside; next = inside + (end - inside) / 2)
        *(cross_section(walk, level, next).hash == hash ? &inside : &end) = next;
    return inside;
}

/* The stretch around the middle in which nothing changes is one slab, and only the ends need stairs. */
bool cover_slant(CoverWalk *walk, int level, Interval range, int slabs) {
    int64_t centre = range.low + (range.high - range.low) / 2;
    CrossSection first = cross_section(walk, level, range.low), last = cross_section(walk, level, range.high);
    CrossSection middle = cross_section(walk, level, centre);
    if (first.hash == middle.hash && last.hash == middle.hash)
        return false;
    Interval flat = {first.hash == middle.hash ? range.low : last_alike(walk, level, centre, range.low, middle.hash),
                     last.hash == middle.hash ? range.high : last_alike(walk, level, centre, range.high, middle.hash)};
    double moved = fabs(first.low - middle.low) + fabs(first.high - middle.high) + fabs(last.low - middle.low) +
                   fabs(last.high - middle.high);
    double slope = moved / (double)interval_length(range) / (middle.width + 1);
    if (flat.low == flat.high) {
        cover_stairs(walk, level, range, slabs, slope);
        return true;
    }
    cover_stairs(walk, level, (Interval){range.low, flat.low - 1}, slabs, slope);
    cover_slab(walk, level, flat, slabs);
    cover_stairs(walk, level, (Interval){flat.high + 1, range.high}, slabs, slope);
    return true;
}
