#include "models/reuse/sampling/distinct.h"

#include "models/base/map.h"
#include "models/reuse/geometry/touch.h"

#include <math.h>
#include <stdlib.h>

enum {
    QUICK_SLABS = 6,
    CAREFUL_SLABS = 128,
    MOST_STEPS = 1024, /* of staircases: a union's cost grows with their square */
    MOST_SITES = 256,  /* likewise that of sampling; more that overlap get the quick count, if it is good */
    PHASED_GRIDS = 160,
    FEW_LINES = 2048,
    FIRST_DRAWS = DRAW_BLOCKS,
    LEAST_DRAWS = 256,
    MOST_DRAWS = 1 << 16,
    DRAW_BUDGET = 1500000,
    MOST_PROBES = 500000, /* sites times lines */
};

#define PROBED_SHARE 0.004
#define COARSE_SHARE 0.1 /* of the count of many sites, that may come from the probes of a union */
#define FULL_SHARE 0.99
#define TOLERANCE 0.0025
#define COARSE_ERROR 0.015 /* a sampled count that is left with a larger standard error is coarse */

void line_counter_init(LineCounter *counter, Arena *arena, const SiteTable *table, int64_t line_bytes) {
    *counter = (LineCounter){.table = table,
                             .cover = {.arena = arena, .line_bytes = line_bytes},
                             .grid_union = {.arena = arena, .line_bytes = line_bytes},
                             .drawer = {.unit_bytes = line_bytes}};
    sobol_init(&counter->drawer.sobol);
}

static bool any_touches(LineCounter *counter, size_t site_count, Interval line) {
    Drawer *drawer = &counter->drawer;
    RunPart part = {drawer->held_at, drawer->held, WHOLE_RANGE};
    int64_t found[MAX_LEVELS];
    while (site_count--)
        if (touch_find(counter->sites.items[site_count], part, line, SEEK_EARLIEST, found, &drawer->work))
            return true;
    return false;
}

/* The lines of one site that no site before it touches, summed over equal blocks of draws. */
typedef struct {
    uint32_t draws;
    double blocks[DRAW_BLOCKS];
    double sum, heaviest, variance;
} FreshLines;

static void double_draws(LineCounter *counter, size_t site, FreshLines *fresh) {
    Drawer *drawer = &counter->drawer;
    uint32_t draws = fresh->draws ? 2 * fresh->draws : FIRST_DRAWS;
    blocks_pair(fresh->blocks);
    for (; fresh->draws < draws; fresh->draws++) {
        FirstTouch touch;
        if (draw_first_touch(drawer, counter->sites.items[site], (DrawScope){drawer->held, 0}, site, fresh->draws,
                             &touch) &&
            !any_touches(counter, site, touch.unit)) {
            fresh->blocks[fresh->draws / (draws / DRAW_BLOCKS)] += touch.weight;
            fresh->sum += touch.weight;
            fresh->heaviest = fmax(fresh->heaviest, touch.weight);
        }
    }
    double unseen = fresh->heaviest / draws;
    fresh->variance = blocks_variance(fresh->blocks, draws) + unseen * unseen;
}

static double sample_lines(LineCounter *counter) {
    size_t count = counter->sites.count;
    FreshLines *sites = ARENA_ARRAY(counter->cover.arena, FreshLines, count);
    int64_t limit = counter->drawer.work + DRAW_BUDGET;
    for (int draws = FIRST_DRAWS; draws <= LEAST_DRAWS && counter->drawer.work < limit; draws *= 2)
        for (size_t s = 0; s < count; s++)
            double_draws(counter, s, &sites[s]);
    for (;;) {
        double lines = 0, variance = 0;
        size_t worst = 0;
        for (size_t s = 0; s < count; s++) {
            lines += sites[s].sum / sites[s].draws;
            variance += sites[s].variance;
            if (sites[s].variance / sites[s].draws > sites[worst].variance / sites[worst].draws)
                worst = s;
        }
        if (sqrt(variance) <= TOLERANCE * lines || counter->drawer.work > limit || sites[worst].draws >= MOST_DRAWS ||
            budget_is_spent(counter->table->budget)) {
            counter->table->budget->shortcuts += sqrt(variance) > COARSE_ERROR * lines;
            return lines;
        }
        double_draws(counter, worst, &sites[worst]);
    }
}

/* For shapes that grids describe badly. A few lines are tried one by one, and more are sampled. */
static double probe_lines(LineCounter *counter, Interval span) {
    if (budget_is_spent(counter->table->budget))
        return 0;
    if (interval_length(span) > FEW_LINES)
        return sample_lines(counter);
    double lines = 0;
    for (int64_t line = span.low, bytes = counter->drawer.unit_bytes; line <= span.high; line++)
        lines += any_touches(counter, counter->sites.count, (Interval){line * bytes, line * bytes + bytes - 1});
    return lines;
}

/* Too many sites for each to be sampled, of which `guess` is a poor count. Lines from all over their span are tried,
 * which settles it if those are all that there are, or nearly all are touched. */
static double probe_many_sites(LineCounter *counter, Interval span, double guess) {
    int64_t length = interval_length(span), bytes = counter->drawer.unit_bytes, touched = 0;
    int64_t probes = int_min(length, int_max(LEAST_DRAWS, MOST_PROBES / (int64_t)counter->sites.count));
    if (guess < FULL_SHARE * (double)length && probes < length) {
        counter->table->budget->shortcuts++;
        return guess;
    }
    for (int64_t k = 0, step = length / probes, longer = length % probes; k < probes; k++) {
        int64_t line = span.low + k * step + k * longer / probes + (int64_t)(hash_mix(1, k) % (uint64_t)step);
        touched += any_touches(counter, counter->sites.count, (Interval){line * bytes, line * bytes + bytes - 1});
    }
    counter->table->budget->shortcuts += probes < length && (double)touched < FULL_SHARE * (double)probes;
    return (double)length * (double)touched / (double)probes;
}

/* Ranges taken over several outer iterators at once can reach past a corner of the domain, and then an end of one of
 * the site's grids, those from `first` on, is not really touched. */
static bool overreaches(LineCounter *counter, const AccessSite *site, size_t first) {
    const GridList *grids = &counter->cover.grids;
    RunPart part = {counter->drawer.held_at, counter->drawer.held, WHOLE_RANGE};
    int64_t found[MAX_LEVELS], *work = &counter->drawer.work;
    if (first == grids->count || !site->domain->cut_count || counter->cover.quality != COVER_EXACT)
        return false;
    for (const Grid *grid = grids->items + first; grid < grids->items + grids->count; grid++) {
        int64_t last = grid->base + grid_extent(grid, grid->rank) - 1;
        if (!touch_find(site, part, (Interval){grid->base, grid->base}, SEEK_EARLIEST, found, work) ||
            !touch_find(site, part, (Interval){last, last}, SEEK_EARLIEST, found, work))
            return true;
    }
    return false;
}

/* Of the counter's `sites`, which all lie in `span`, in lines of one array. */
static double count_cluster(LineCounter *counter, Interval span, CountingCare care) {
    Cover *cover = &counter->cover;
    GridUnion *grid_union = &counter->grid_union;
    bool careful = care == COUNT_CAREFULLY && counter->sites.count <= MOST_SITES;
    Budget *budget = counter->table->budget;
    int64_t shortcuts = budget->shortcuts, union_work = grid_union->work;
    cover->grids.count = 0;
    cover->quality = COVER_EXACT;
    cover->slabs = careful ? CAREFUL_SLABS : QUICK_SLABS;
    VEC_EACH (site, counter->sites) {
        size_t first = cover->grids.count;
        cover_run(cover, *site, counter->drawer.held_at, counter->drawer.held);
        bool few = cover->quality != COVER_EXACT && interval_length(span) <= FEW_LINES;
        if (careful && (few || cover->quality == COVER_ROUGH ||
                        cover->grids.count > MOST_STEPS + counter->sites.count || overreaches(counter, *site, first))) {
            budget->shortcuts = shortcuts; /* the cover is not used */
            return probe_lines(counter, span);
        }
    }
    if (!cover->grids.count)
        return 0;
    grid_union->exact_phases = cover->quality == COVER_EXACT && cover->grids.count <= PHASED_GRIDS;
    double lines = grid_union_lines(grid_union, cover->grids.items, cover->grids.count);
    budget->left -= grid_union->work - union_work;
    if (careful || care == COUNT_QUICKLY)
        return careful && grid_union->probed_lines > PROBED_SHARE * lines ? probe_lines(counter, span) : lines;
    bool is_good = cover->quality != COVER_ROUGH && grid_union->probed_lines <= COARSE_SHARE * lines;
    return is_good ? lines : probe_many_sites(counter, span, lines);
}

struct SiteSpan {
    const AccessSite *site;
    Interval lines;
};

static int compare_spans(const void *left, const void *right) {
    const SiteSpan *a = left, *b = right;
    if (a->lines.low != b->lines.low)
        return a->lines.low < b->lines.low ? -1 : 1;
    return a->site->first - b->site->first;
}

/* A program that carves its buffers out of one allocation has many sites in one array. Those whose spans do not
 * overlap are counted apart. */
static double count_spans(LineCounter *counter, bool writes_only, CountingCare care) {
    double lines = 0;
    Interval cluster = {0, -UNBOUNDED};
    counter->sites.count = 0;
    VEC_EACH (span, counter->spans) {
        if (writes_only && !span->site->write)
            continue;
        if (span->lines.low > cluster.high) {
            lines += count_cluster(counter, cluster, care);
            counter->sites.count = 0;
            cluster.low = span->lines.low;
        }
        cluster.high = int_max(cluster.high, span->lines.high);
        VEC_PUSH(counter->cover.arena, counter->sites, span->site);
    }
    return lines + count_cluster(counter, cluster, care);
}

static ArrayLines count_array(LineCounter *counter, const AccessSite *first, const AccessSite *last,
                              CountingCare care) {
    const SiteList *all = &counter->table->of_array[first->array];
    const Drawer *drawer = &counter->drawer;
    bool all_write = true;
    counter->spans.count = 0;
    for (size_t rank = first->rank; rank < all->count && all->items[rank] <= last; rank++) {
        const AccessSite *site = all->items[rank];
        Interval box[MAX_LEVELS];
        if (!polytope_slice(site->domain, drawer->held_at, drawer->held, box))
            continue;
        Interval bytes = cover_span(site, box);
        Interval lines = {floor_quotient(bytes.low, drawer->unit_bytes),
                          floor_quotient(bytes.high, drawer->unit_bytes)};
        VEC_PUSH(counter->cover.arena, counter->spans, (SiteSpan){site, lines});
        all_write &= site->write;
    }
    if (counter->spans.count > 1)
        qsort(counter->spans.items, counter->spans.count, sizeof(SiteSpan), compare_spans);
    ArrayLines result = {.array = first->array, .lines = count_spans(counter, false, care)};
    if (care == COUNT_CAREFULLY)
        result.written_lines = all_write ? result.lines : fmin(result.lines, count_spans(counter, true, care));
    return result;
}

double count_distinct_lines(LineCounter *counter, Interval sites, const int64_t *at, int fixed, CountingCare care,
                            ArrayLinesList *arrays) {
    const SiteTable *table = counter->table;
    counter->drawer.held = fixed;
    for (int k = 0; k < fixed; k++)
        counter->drawer.held_at[k] = at[k];
    arrays->count = 0;
    double total = 0;
    for (int64_t index = sites.low; index <= sites.high; index++) {
        const AccessSite *site = &table->sites.items[index];
        if (site->rank && table->of_array[site->array].items[site->rank - 1] >= &table->sites.items[sites.low])
            continue;
        ArrayLines lines = count_array(counter, site, &table->sites.items[sites.high], care);
        total += lines.lines;
        if (lines.lines > 0)
            VEC_PUSH(counter->cover.arena, *arrays, lines);
    }
    return total;
}
