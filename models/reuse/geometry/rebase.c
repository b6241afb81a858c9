/* Sets of bytes are built from each iterator's range over all values of the outer ones. That is right for the usual
 * tile, `for (i = ii; i < ii + 32; i++)`, but would fill the holes between tiles that do not meet, the square around a
 * chain of diagonal blocks, and the sweep of `a[i - t]`. Counting such an iterator from its lower bound makes each of
 * these a plain box, and keeps the order of the iterations. */
#include "models/reuse/geometry/draft.h"

#include <math.h>

/* An iterator that runs from `start`, a form in the outer ones, for `width` values. */
typedef struct {
    Affine start;
    int64_t width;
} SlidingRange;

static bool find_sliding_range(const Polytope *domain, int level, SlidingRange *range) {
    const int *first = domain->closure->first_bound;
    range->width = UNBOUNDED;
    for (int l = first[level]; l < first[level + 1]; l++) {
        for (int u = first[level]; u < first[level + 1]; u++) {
            const Affine *lower = &domain->cuts[l], *upper = &domain->cuts[u];
            int64_t width = lower->constant + upper->constant + 1;
            if (lower->coefficient[level] != 1 || !affine_is_parallel(lower, upper, -1, level + 1) ||
                width >= range->width)
                continue;
            *range = (SlidingRange){.width = width};
            for (int k = 0; k < level; k++)
                range->start.coefficient[k] = -lower->coefficient[k];
        }
    }
    return range->width < UNBOUNDED;
}

/* Whether some step of the start is longer than all that the shorter steps and the width cover. */
static bool leaves_holes(const Polytope *domain, int level, const SlidingRange *range) {
    for (int k = 0; k < level; k++) {
        int64_t step = int_abs(range->start.coefficient[k]), covered = range->width;
        for (int other = 0; other < level; other++)
            if (int_abs(range->start.coefficient[other]) < step)
                covered += int_abs(range->start.coefficient[other]) * (interval_length(domain->box[other]) - 1);
        if (step > covered)
            return true;
    }
    return false;
}

/* Whether the range jumps from block to block with an outer iterator that moves the address in another way too. */
static bool chains_blocks(const AccessSite *site, int level, const SlidingRange *range) {
    for (int k = 0; k < level; k++) {
        if (!site->address.coefficient[level] || int_abs(range->start.coefficient[k]) < range->width)
            continue;
        if (site->address.coefficient[k])
            return true;
        SlidingRange other;
        for (int m = k + 1; m < site->depth; m++)
            if (m != level && site->address.coefficient[m] && find_sliding_range(site->domain, m, &other) &&
                int_abs(other.start.coefficient[k]) >= other.width)
                return true;
    }
    return false;
}

static int terms_saved(const Affine *address, int level, const SlidingRange *range) {
    int saved = 0;
    for (int k = 0; k < level; k++) {
        Int128 after = address->coefficient[k] + (Int128)address->coefficient[level] * range->start.coefficient[k];
        saved += (address->coefficient[k] != 0) - (after != 0);
    }
    return saved;
}

static bool can_substitute(const Affine *form, int level, const SlidingRange *range) {
    double size = 0;
    for (int k = 0; k < level; k++)
        size +=
            fabs((double)form->coefficient[k] + (double)form->coefficient[level] * (double)range->start.coefficient[k]);
    return size < (double)MAX_MAGNITUDE;
}

/* The drafts from `first` up to `end` are those of one loop at `level`. A range that only some of them have comes from
 * a guard, and counting from it would put holes in the others. */
static bool rebase_loop(Arena *arena, SiteDraft *first, const SiteDraft *end, int level) {
    SlidingRange range;
    if (!find_sliding_range(first->site.domain, level, &range))
        return false;
    bool needed = leaves_holes(first->site.domain, level, &range), possible = true;
    int saved = 0;
    for (const SiteDraft *draft = first; draft < end; draft++) {
        SlidingRange own;
        possible &= find_sliding_range(draft->site.domain, level, &own) &&
                    affine_is_parallel(&own.start, &range.start, 1, level);
        needed |= chains_blocks(&draft->site, level, &range);
        saved += terms_saved(&draft->site.address, level, &range);
        possible &= can_substitute(&draft->site.address, level, &range);
        for (size_t c = 0; c < draft->domain->cut_count; c++)
            possible &= can_substitute(&draft->domain->cuts[c], level, &range);
    }
    if (!possible || (!needed && saved <= 0))
        return false;
    for (SiteDraft *draft = first; draft < end; draft++) {
        affine_add(&draft->site.address, draft->site.address.coefficient[level], &range.start);
        draft->domain = polytope_skew(arena, draft->domain, level, &range.start);
    }
    return true;
}

/* Inner loops go first, so that each start is still a form in the outer iterators as they were. */
bool drafts_rebase(Arena *arena, SiteDrafts *drafts) {
    bool changed = false;
    for (int level = MAX_LEVELS - 1; level > 0; level--) {
        for (size_t first = 0, end = 1; first < drafts->count; first = end++) {
            SiteDraft *draft = &drafts->items[first];
            if (draft->site.depth <= level)
                continue;
            while (end < drafts->count && drafts_common_depth(draft, &drafts->items[end]) > level)
                end++;
            changed |= rebase_loop(arena, draft, drafts->items + end, level);
        }
    }
    return changed;
}

uint32_t iterators_leaving_holes(const Polytope *domain) {
    uint32_t iterators = 0;
    for (int level = 1; level < domain->depth && level < MAX_LEVELS; level++) {
        SlidingRange range;
        if (!find_sliding_range(domain, level, &range) || !leaves_holes(domain, level, &range))
            continue;
        for (int k = 0; k < level; k++)
            iterators |= (uint32_t)(range.start.coefficient[k] != 0) << k;
    }
    return iterators;
}
