/* Sets of bytes are built from each iterator's range over all values of the outer ones. That is right for the usual
 * tile, `for (i = ii; i < ii + 32; i++)`, but would fill the holes between tiles that do not meet, the square around a
 * chain of diagonal blocks, and the sweep of `a[i - t]`. Counting such an iterator from its lower bound makes each of
 * these a plain box, and keeps the order of the iterations. */
#include "models/reuse/geometry/draft.h"

#include <math.h>
#include <string.h>

/* An iterator that runs from `start`, a form in the outer ones, for `width` values. */
typedef struct {
    DenseForm start;
    int64_t width;
} SlidingRange;

static bool are_opposite(const Form *a, const Form *b) {
    bool opposite = a->count == b->count;
    for (int t = 0; opposite && t < a->count; t++)
        opposite = a->terms[t].level == b->terms[t].level && a->terms[t].factor == -b->terms[t].factor;
    return opposite;
}

static bool find_sliding_range(const ClosedPolytope *domain, int level, SlidingRange *range) {
    range->width = UNBOUNDED;
    for (int l = domain->first_bound[level]; l < domain->first_bound[level + 1]; l++) {
        const Form *lower = &domain->bounds[l];
        for (int u = domain->first_bound[level]; u < domain->first_bound[level + 1]; u++) {
            int64_t width = lower->constant + domain->bounds[u].constant + 1;
            if (lower->terms[lower->count - 1].factor != 1 || !are_opposite(lower, &domain->bounds[u]) ||
                width >= range->width)
                continue;
            *range = (SlidingRange){.width = width};
            for (int t = 0; t < lower->count - 1; t++)
                range->start.factor[lower->terms[t].level] = -lower->terms[t].factor;
        }
    }
    return range->width < UNBOUNDED;
}

/* Whether some step of the start is longer than all that the shorter steps and the width cover. */
static bool leaves_holes(const ClosedPolytope *domain, int level, const SlidingRange *range) {
    for (int k = 0; k < level; k++) {
        int64_t step = int_abs(range->start.factor[k]), covered = range->width;
        for (int other = 0; other < level; other++)
            if (int_abs(range->start.factor[other]) < step)
                covered += int_abs(range->start.factor[other]) * (interval_length(domain->box[other]) - 1);
        if (step > covered)
            return true;
    }
    return false;
}

/* Whether the range jumps from block to block with an outer iterator that moves the address in another way too. */
static bool chains_blocks(const AccessSite *site, int level, const SlidingRange *range) {
    for (int k = 0; k < level; k++) {
        if (!site->address.factor[level] || int_abs(range->start.factor[k]) < range->width)
            continue;
        if (site->address.factor[k])
            return true;
        SlidingRange other;
        for (int m = k + 1; m < site->depth; m++)
            if (m != level && site->address.factor[m] && find_sliding_range(site->domain, m, &other) &&
                int_abs(other.start.factor[k]) >= other.width)
                return true;
    }
    return false;
}

static int terms_saved(const DenseForm *address, int level, const SlidingRange *range) {
    int saved = 0;
    for (int k = 0; k < level; k++) {
        Int128 after = address->factor[k] + (Int128)address->factor[level] * range->start.factor[k];
        saved += (address->factor[k] != 0) - (after != 0);
    }
    return saved;
}

static bool can_substitute(const DenseForm *form, int level, const SlidingRange *range) {
    double size = 0;
    for (int k = 0; k < level; k++)
        size += fabs((double)form->factor[k] + (double)form->factor[level] * (double)range->start.factor[k]);
    return size < (double)MAX_MAGNITUDE;
}

static void substitute(DenseForm *form, int level, const SlidingRange *range) {
    for (int k = 0; k < level; k++)
        form->factor[k] += form->factor[level] * range->start.factor[k];
}

/* The drafts from `first` up to `end` are those of one loop at `level`. A range that only some of them have comes from
 * a guard, and counting from it would put holes in the others. */
static bool rebase_loop(SiteDraft *first, const SiteDraft *end, int level) {
    SlidingRange range;
    if (!find_sliding_range(first->site.domain, level, &range))
        return false;
    bool needed = leaves_holes(first->site.domain, level, &range), possible = true;
    int saved = 0;
    for (const SiteDraft *draft = first; draft < end; draft++) {
        SlidingRange own;
        possible &= find_sliding_range(draft->site.domain, level, &own) &&
                    !memcmp(own.start.factor, range.start.factor, sizeof own.start.factor);
        needed |= chains_blocks(&draft->site, level, &range);
        saved += terms_saved(&draft->site.address, level, &range);
        possible &= can_substitute(&draft->site.address, level, &range);
        VEC_EACH (form, draft->constraints) {
            possible &= can_substitute(form, level, &range);
        }
    }
    if (!possible || (!needed && saved <= 0))
        return false;
    for (SiteDraft *draft = first; draft < end; draft++) {
        substitute(&draft->site.address, level, &range);
        VEC_EACH (form, draft->constraints) {
            substitute(form, level, &range);
        }
    }
    return true;
}

/* Inner loops go first, so that each start is still a form in the outer iterators as they were. */
bool drafts_rebase(SiteDrafts *drafts) {
    bool changed = false;
    for (int level = MAX_LEVELS - 1; level > 0; level--) {
        for (size_t first = 0, end = 1; first < drafts->count; first = end++) {
            SiteDraft *draft = &drafts->items[first];
            if (draft->site.depth <= level)
                continue;
            while (end < drafts->count && drafts_common_depth(draft, &drafts->items[end]) > level)
                end++;
            changed |= rebase_loop(draft, drafts->items + end, level);
        }
    }
    return changed;
}

uint32_t iterators_leaving_holes(const ClosedPolytope *domain) {
    uint32_t iterators = 0;
    for (int level = 1; level < domain->depth && level < MAX_LEVELS; level++) {
        SlidingRange range;
        if (!find_sliding_range(domain, level, &range) || !leaves_holes(domain, level, &range))
            continue;
        for (int k = 0; k < level; k++)
            iterators |= (uint32_t)(range.start.factor[k] != 0) << k;
    }
    return iterators;
}
