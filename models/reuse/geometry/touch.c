#include "models/reuse/geometry/touch.h"

#include <string.h>

/* A search that visits MAX_NODES boxes gives up and finds nothing. Only strides that nearly cancel get that far. */
enum { MAX_ROUNDS = 12, MAX_NODES = 400 };

/* Returns what the last round did, so NARROWED_SOME means that the box has not settled. */
static Narrowing propagate(const AccessSite *site, Interval starts, Interval *box, int64_t *work) {
    const SparseAffine *address = &site->strides, *bounds = site->domain->closure->bounds;
    int bound_count = (int)site->domain->cut_count;
    unsigned narrowed = NARROWED_SOME;
    for (int round = 0; narrowed == NARROWED_SOME && round < MAX_ROUNDS; round++) {
        *work += 2 + bound_count;
        narrowed = box_narrow(address, 1, address->constant - starts.low, box);
        narrowed |= box_narrow(address, -1, starts.high - address->constant, box);
        for (int b = 0; b < bound_count && narrowed < NARROWED_TO_EMPTY; b++)
            narrowed |= box_narrow(&bounds[b], 1, bounds[b].constant, box);
    }
    return narrowed >= NARROWED_TO_EMPTY ? NARROWED_TO_EMPTY : narrowed;
}

bool touch_narrow(const AccessSite *site, Interval starts, Interval *box, int64_t *work) {
    return propagate(site, starts, box, work) != NARROWED_TO_EMPTY;
}

typedef struct {
    const AccessSite *site;
    Interval starts;
    SeekEnd end;
    int nodes_left;
    int64_t work;
    int64_t *found;
} TouchSearch;

/* The lexicographic extreme of the box: propagate, then try the best value of the outermost open iterator, and
 * bisect the rest. */
static bool search(TouchSearch *s, Interval *box) {
    const AccessSite *site = s->site;
    Narrowing narrowed = s->nodes_left-- > 0 ? propagate(site, s->starts, box, &s->work) : NARROWED_TO_EMPTY;
    if (narrowed == NARROWED_TO_EMPTY)
        return false;
    bool latest = s->end == SEEK_LATEST, settled = narrowed == NARROWED_NOTHING;
    int k = 0;
    for (; k < site->depth; k++) {
        if (box[k].low < box[k].high &&
            (!settled || site->address.coefficient[k] || site->domain->closure->dependents[k]))
            break;
        s->found[k] = box[k].low = box[k].high = latest ? box[k].high : box[k].low;
    }
    if (k == site->depth)
        return settled || search(s, box);
    int64_t low = box[k].low + !latest, high = box[k].high - latest, middle = low + (high - low) / 2;
    int64_t best = latest ? high + 1 : low - 1;
    Interval lower = {low, middle}, upper = {middle + 1, high};
    Interval parts[] = {{best, best}, latest ? upper : lower, latest ? lower : upper};
    for (size_t p = 0; p < COUNT_OF(parts); p++) {
        if (parts[p].low > parts[p].high)
            continue;
        Interval inner[MAX_LEVELS];
        memcpy(inner, box, site->depth * sizeof box[0]);
        inner[k] = parts[p];
        if (search(s, inner))
            return true;
    }
    return false;
}

bool touch_find(const AccessSite *site, RunPart part, Interval bytes, SeekEnd end, int64_t *found, int64_t *work) {
    Interval box[MAX_LEVELS], starts = {bytes.low - site->bytes + 1, bytes.high};
    int64_t base = site->address.constant, least = base, most = base;
    ++*work;
    if (--site->budget->left < 0)
        return false;
    for (int k = 0; k < site->depth; k++) {
        Interval side = site->domain->box[k];
        if (k <= part.fixed)
            side = interval_meet(side, k < part.fixed ? (Interval){part.at[k], part.at[k]} : part.next);
        if (side.low > side.high)
            return false;
        int64_t stride = site->address.coefficient[k];
        least += stride * (stride > 0 ? side.low : side.high);
        most += stride * (stride > 0 ? side.high : side.low);
        box[k] = side;
    }
    if (least > starts.high || most < starts.low)
        return false;
    if (site->stride_unit > interval_length(starts) &&
        floor_quotient(starts.high - base, site->stride_unit) * site->stride_unit < starts.low - base)
        return false;
    TouchSearch s = {.site = site, .starts = starts, .end = end, .nodes_left = MAX_NODES};
    s.found = found;
    bool touched = search(&s, box);
    *work += s.work;
    site->budget->left -= s.work;
    site->budget->given_up += !touched && s.nodes_left < 0;
    return touched;
}

/* A walk away from a point, backwards or forwards, over the sites of its array. */
typedef struct {
    const IterationPoint *from;
    const TouchQuery *query;
    const SiteList *sites;
    bool backwards;
    size_t first, end; /* the ranks of the sites that have been passed */
    bool any;
    IterationPoint *best;
    int64_t work;
} TouchWalk;

static void widen(TouchWalk *walk, const SiteBlock *block) {
    const AccessSite **sites = walk->sites->items;
    while (walk->first > 0 && sites[walk->first - 1]->first >= block->first_order)
        walk->first--;
    while (walk->end < walk->sites->count && sites[walk->end]->first <= block->last_order)
        walk->end++;
}

static void try_site(TouchWalk *walk, const AccessSite *site, int order, RunPart part) {
    if (walk->query->writes_only && !site->write)
        return;
    IterationPoint touch;
    if (!touch_find(site, part, walk->query->bytes, walk->backwards ? SEEK_LATEST : SEEK_EARLIEST, touch.at,
                    &walk->work))
        return;
    touch.site = site;
    touch.depth = site->depth;
    touch.order = order;
    if (!walk->any || (walk->backwards ? point_before(walk->best, &touch) : point_before(&touch, walk->best)))
        *walk->best = touch;
    walk->any = true;
}

static const AccessSite *nth_nearest(const TouchWalk *walk, size_t first, size_t end, size_t n) {
    return walk->sites->items[walk->backwards ? end - 1 - n : first + n];
}

/* The point's own stretch of code. A merged site has two places in it, and either may be the nearer. */
static void walk_stretch(TouchWalk *walk) {
    const IterationPoint *from = walk->from;
    for (size_t n = 0; n < walk->end - walk->first; n++) {
        const AccessSite *site = nth_nearest(walk, walk->first, walk->end, n);
        if (walk->backwards ? site->first >= from->order : site->last <= from->order)
            continue;
        bool use_last = walk->backwards ? site->last < from->order : site->first <= from->order;
        int order = use_last ? site->last : site->first;
        if (!walk->any || (order > walk->best->order) == walk->backwards)
            try_site(walk, site, order, (RunPart){from->at, from->depth, WHOLE_RANGE});
    }
}

/* The other blocks at `level`, in the same iteration of the loop around them. */
static void walk_siblings(TouchWalk *walk, int level) {
    const SiteBlock *parent = level ? walk->from->site->block[level - 1] : NULL;
    size_t first = walk->backwards ? 0 : walk->end, end = walk->backwards ? walk->first : walk->sites->count;
    for (size_t n = 0; n < end - first; n++) {
        const AccessSite *site = nth_nearest(walk, first, end, n);
        if ((parent && (site->depth < level || site->block[level - 1] != parent)) ||
            (walk->any && site->block[level] != walk->best->site->block[level]))
            return;
        try_site(walk, site, walk->backwards ? site->last : site->first, (RunPart){walk->from->at, level, WHOLE_RANGE});
    }
}

/* The other iterations of the loop at `level`. */
static void walk_iterations(TouchWalk *walk, int level) {
    int64_t nearest = walk->from->at[level] + (walk->backwards ? -1 : 1);
    int64_t farthest = walk->backwards ? -UNBOUNDED : UNBOUNDED;
    for (size_t n = 0; n < walk->end - walk->first; n++) {
        const AccessSite *site = nth_nearest(walk, walk->first, walk->end, n);
        if (walk->any)
            farthest = walk->best->at[level];
        if (walk->any && farthest == nearest && site->block[level + 1] != walk->best->site->block[level + 1])
            return;
        Interval range = walk->backwards ? (Interval){farthest, nearest} : (Interval){nearest, farthest};
        try_site(walk, site, walk->backwards ? site->last : site->first, (RunPart){walk->from->at, level, range});
    }
}

/* From the innermost level outwards, the first that has any touch has the nearest. */
static bool nearest_touch(const SiteTable *table, const IterationPoint *point, const TouchQuery *query, bool backwards,
                          IterationPoint *found, int64_t *work) {
    const AccessSite *site = point->site;
    TouchWalk walk = {point, query, &table->of_array[site->array], backwards, site->rank, site->rank + 1, false,
                      found, 0};
    for (int level = point->depth; level >= 0 && !walk.any; level--) {
        widen(&walk, site->block[level]);
        if (level > query->skip_level)
            continue;
        if (level < query->skip_level || !query->skip_block) {
            if (level == point->depth)
                walk_stretch(&walk);
            else
                walk_iterations(&walk, level);
        }
        if (!walk.any)
            walk_siblings(&walk, level);
    }
    *work += walk.work;
    return walk.any;
}

bool touch_before(const SiteTable *table, const IterationPoint *point, const TouchQuery *query, IterationPoint *found,
                  int64_t *work) {
    return nearest_touch(table, point, query, true, found, work);
}

bool touch_after(const SiteTable *table, const IterationPoint *point, const TouchQuery *query, IterationPoint *found,
                 int64_t *work) {
    return nearest_touch(table, point, query, false, found, work);
}
