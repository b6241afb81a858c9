#include "models/reuse/sampling/eviction.h"

#include "models/reuse/geometry/touch.h"

#include <math.h>

enum {
    SLABS = 6,
    FINE_SLABS = 24,
    FEW_GRIDS = 64,       /* a window is redone with fine slabs only if it has no more than this */
    LONG_WINDOW = 48,     /* sites */
    SMALL_BLOCK = 16,     /* sites */
    ALIGNMENT_ERROR = 3,  /* lines by which the mean over alignments can be off */
    RECOUNT_MARGIN = 8,   /* and by which it can if many rows err alike; so near a capacity, it is counted exactly */
    HURRIED_GRIDS = 4096, /* past the budget, a window with more is left at its bounds */
    CHAIN_PROBES = 6,
};

#define STAIRS_ERROR 0.03
#define ROUGH_ERROR 0.06
#define ORDER_ERROR 0.02  /* even with an exact cover, as merged sites have lost the order of their references */
#define HURRIED_ERROR 0.5 /* of the count of a window that is only like the one in question */
#define PROBE_ERROR 0.1
#define PROBABILITY_TOLERANCE 0.04
#define LEAST_PROBABILITY 1e-6
#define BRINK_LINES 1.5
#define NEAR_SHARE 0.35
#define ASTRAY_SHARE 0.1
/* Over a long window, a cache with sets is taken to keep a line below the first of these multiples of its size, if the
 * arrays are few beside its ways, and to lose it above the second. */
#define SURELY_KEPT 0.25
#define SURELY_LOST 2.5

static double capacity(const CacheShape *shape) { return (double)shape->sets * (double)shape->ways; }
static bool is_indexed(const CacheShape *shape) { return shape->sets > 1 && !shape->hashed; }

EvictionJudge eviction_judge_new(Arena *arena, const SiteTable *table, const double *array_lines,
                                 const CacheTier *tiers, int tier_count) {
    int64_t ways = 0;
    for (int c = 0; c < tier_count; c++)
        ways = int_max(ways, is_indexed(&tiers[c].shape) ? tiers[c].shape.ways : 0);
    return (EvictionJudge){.arena = arena,
                           .tiers = tiers,
                           .tier_count = tier_count,
                           .window = window_new(arena, table, tiers[0].shape.line_bytes, array_lines),
                           .members = ARENA_ARRAY(arena, SetMember, ways + 1)};
}

/* The probability that a line is evicted in a window of `lines` distinct lines, itself included. In a hashed cache
 * that is P(X >= ways) for X ~ Binomial(lines - 1, 1 / sets). */
static double loss_probability(const CacheShape *shape, double lines) {
    if (!shape->hashed)
        return lines > capacity(shape) + 0.5;
    double others = lines - 1, odds = 1 / (double)(shape->sets - 1);
    if (others < (double)shape->ways || others * odds < 0.002 * (double)shape->ways)
        return 0;
    if (others * odds > 16 * (double)shape->ways + 64) /* the sum below is then under 1e-20 */
        return 1;
    double term = exp(-others * log1p(odds)), kept = 0;
    for (int64_t met = 0; met < shape->ways; met++) {
        kept += term;
        term *= odds * (others - (double)met) / (double)(met + 1);
    }
    return kept > 1 - LEAST_PROBABILITY ? 0 : 1 - kept;
}

/* Whether the first is clearly the greater. Below 1/4 the tolerance is relative: a small probability multiplies all of
 * the reuse, and can decide the traffic. */
static bool exceeds(double probability, double other) {
    return probability - other > LEAST_PROBABILITY + (probability < 0.25 ? 4 * probability : 1) * PROBABILITY_TOLERANCE;
}

static bool spares_iterations(const EvictionJudge *judge, const SiteBlock *loop, double iterations) {
    if (loop->has_inner_loops)
        return false;
    double sites = (double)(loop->end_site - loop->first_site);
    for (const CacheTier *tier = judge->tiers; tier < judge->tiers + judge->tier_count; tier++) {
        const CacheShape *shape = &tier->shape;
        double lines = 2 * sites + (double)loop->body_bytes / (double)shape->line_bytes;
        bool spared = is_indexed(shape) ? iterations * sites <= (double)shape->ways &&
                                              loop->body_bytes < (shape->sets - 1) * shape->line_bytes
                                        : loss_probability(shape, iterations * lines + 1) == 0;
        if (!spared && !tier->holds_all)
            return false;
    }
    return true;
}

bool eviction_spares_iteration(const EvictionJudge *judge, const SiteBlock *loop) {
    return spares_iterations(judge, loop, 1);
}

/* Whether the bounds, widened by `margin` lines and `share` of the capacity, leave it open whether the line is evicted
 * in one of the `asked` tiers. */
static bool is_open(const EvictionJudge *judge, uint32_t asked, LineBounds lines, double margin, double share) {
    for (int c = 0; c < judge->tier_count; c++) {
        const CacheShape *shape = &judge->tiers[c].shape;
        double slack = shape->hashed || judge->tiers[c].aside ? 0 : margin + share * capacity(shape);
        if (asked >> c & 1 &&
            exceeds(loss_probability(shape, lines.most + slack), loss_probability(shape, lines.least - slack)))
            return true;
    }
    return false;
}

/* Opens the window and tightens it until every asked tier's answer is plain, even if it had `margin` more lines or
 * fewer. False if it stopped early, with so many lines that every tier evicts. */
static bool measure(EvictionJudge *judge, const IterationPoint *from, const IterationPoint *to, uint32_t asked,
                    int slabs, double margin) {
    Window *window = &judge->window;
    double enough = INFINITY;
    if (interval_length(window_sites(from, to)) >= LONG_WINDOW) {
        enough = 0;
        for (int c = 0; c < judge->tier_count; c++) {
            const CacheShape *shape = &judge->tiers[c].shape;
            if (!judge->tiers[c].holds_all)
                enough = fmax(enough, capacity(shape) * (shape->sets > 1 ? SURELY_LOST : 1) + 1);
        }
    }
    if (!window_open(window, from, to, slabs, enough))
        return false;
    bool exact = window->cover.quality == COVER_EXACT;
    bool coarse =
        !exact && !judge->hurried && margin == 0 && slabs < FINE_SLABS && window->cover.grids.count <= FEW_GRIDS;
    bool too_long = judge->hurried && window->cover.grids.count > HURRIED_GRIDS;
    while (!too_long &&
           is_open(judge, asked, window->lines, RECOUNT_MARGIN + margin + PROBE_ERROR * window->probed_lines,
                   coarse ? STAIRS_ERROR : 0)) {
        if (window_tighten(window))
            continue;
        if (coarse)
            return measure(judge, from, to, asked, FINE_SLABS, margin);
        if (margin == 0 && (exact || window->cover.grids.count <= FEW_GRIDS))
            window_count_exactly(window);
        break;
    }
    return true;
}

/* The point's outermost block below `level` that is small, as the point at which that block starts. */
static IterationPoint block_start(const IterationPoint *point, int level) {
    IterationPoint start = *point;
    const SiteBlock *const *block = point->site->block;
    while (level < point->depth && block[level]->end_site - block[level]->first_site > SMALL_BLOCK)
        level++;
    start.depth = level;
    start.order = block[level]->first_order;
    return start;
}

static bool spans_meet(const AccessSite *a, const AccessSite *b) {
    Interval both = interval_meet(cover_span(a, a->domain->box), cover_span(b, b->domain->box));
    return both.low <= both.high;
}

/* Whether two of the loop's sites move through the same bytes at different speeds, as `a[j][i]` and `a[j][0]` do with
 * `i`. How many lines they share then depends on the iteration. */
static bool has_drift(const SiteTable *table, const SiteBlock *loop, int level) {
    const AccessSite *first = &table->sites.items[loop->first_site];
    for (const AccessSite *site = first; site < table->sites.items + loop->end_site; site++) {
        const AccessSite *const *peers = table->of_array[site->array].items;
        for (size_t rank = site->rank; rank && peers[rank - 1] >= first; rank--)
            if (peers[rank - 1]->address.coefficient[level] != site->address.coefficient[level] &&
                spans_meet(peers[rank - 1], site))
                return true;
    }
    return false;
}

static bool iterations_are_alike(EvictionJudge *judge, const SiteBlock *loop, int level) {
    enum { UNALIKE = 1, ALIKE };
    uintptr_t known = loop->steady ? (uintptr_t)map_get(&judge->alike_loops, loop) : UNALIKE;
    if (!known) {
        known = has_drift(judge->window.table, loop, level) ? UNALIKE : ALIKE;
        map_put(judge->arena, &judge->alike_loops, loop, (void *)known);
    }
    return known == ALIKE;
}

/* Windows that differ only in the iteration of a loop around both ends are alike if its iterations are. */
static uintptr_t hash_ends(EvictionJudge *judge, const IterationPoint *from, const IterationPoint *to) {
    uint64_t hash = hash_mix(0, (uint64_t)(from->order + 1) << 32 | (uint64_t)to->order);
    int k = 0;
    for (; k <= points_agree(from, to) && points_share_loop(from, to, k); k++)
        hash = hash_mix(hash_mix(hash, to->at[k] - from->at[k]),
                        iterations_are_alike(judge, to->site->block[k], k) ? 0 : to->at[k]);
    for (int level = k; level < from->depth; level++)
        hash = hash_mix(hash, from->at[level]);
    for (int level = k; level < to->depth; level++)
        hash = hash_mix(hash, to->at[level]);
    return (uintptr_t)hash | 1;
}

/* Once the budget is spent, windows are taken to be alike if their ends are the same to within a quarter of their
 * length. A program of n sites then has O(n / length) kinds of each power-of-two length, so the work is linear in n. */
static uintptr_t hash_ends_roughly(const IterationPoint *from, const IterationPoint *to) {
    int level = points_agree(from, to);
    int64_t iterations = points_share_loop(from, to, level) ? to->at[level] - from->at[level] : 0;
    int shift = 61 - __builtin_clzll((uint64_t)interval_length(window_sites(from, to)) | LONG_WINDOW);
    uint64_t hash = hash_mix(hash_mix(1, (uint64_t)__builtin_clzll((uint64_t)(2 * iterations + 1))), shift);
    for (int end = 0; end < 2; end++) {
        const IterationPoint *point = end ? to : from;
        hash = hash_mix(hash, (uint64_t)point->order >> shift);
        for (int k = level + (iterations > 0); k < point->depth; k++) {
            Interval range = point->site->domain->box[k];
            hash = hash_mix(hash, (uint64_t)((point->at[k] - range.low) / (interval_length(range) / 4 + 1)));
        }
    }
    return (uintptr_t)hash | 1;
}

/* Bounds that are shared by all long windows that start in one small block and end in another. */
typedef struct {
    LineBounds lines; /* strictly between the blocks, and with both blocks whole */
    size_t arrays;
    int judged; /* windows judged in full; `probability` is the sum of their results */
    double probability[MAX_TIERS];
} Bracket;

static double block_lines(EvictionJudge *judge, const IterationPoint *start) {
    IterationPoint end = *start;
    end.order = start->site->block[start->depth]->last_order;
    window_open(&judge->window, start, &end, SLABS, INFINITY);
    return judge->window.lines.most;
}

static Bracket *bracket_of(EvictionJudge *judge, const IterationPoint *from, const IterationPoint *to, uint32_t asked) {
    int level = points_agree(from, to);
    level += points_share_loop(from, to, level);
    IterationPoint start = block_start(from, level), end = block_start(to, level);
    const void *key = (const void *)hash_ends(judge, &start, &end);
    Bracket *bracket = map_get(&judge->brackets, key);
    judge->work += 4;
    if (!bracket && judge->hurried) {
        key = (const void *)hash_ends_roughly(&start, &end);
        bracket = map_get(&judge->brackets, key);
    }
    if (bracket)
        return bracket;
    bracket = ARENA_NEW(judge->arena, Bracket);
    map_put(judge->arena, &judge->brackets, key, bracket);
    double ends = block_lines(judge, &start) + block_lines(judge, &end);
    start.order = from->site->block[start.depth]->last_order + 1;
    end.order--;
    bool whole = measure(judge, &start, &end, asked, SLABS, ends);
    const Window *between = &judge->window;
    bracket->lines = (LineBounds){between->lines.least, (whole ? between->lines.most : between->lines.least) + ends};
    bracket->arrays = between->arrays.count + 2;
    return bracket;
}

static bool bracket_decides(const EvictionJudge *judge, uint32_t asked, const Bracket *bracket) {
    for (int c = 0; c < judge->tier_count; c++) {
        const CacheShape *shape = &judge->tiers[c].shape;
        bool kept = bracket->lines.most <= SURELY_KEPT * capacity(shape) && 2 * (int64_t)bracket->arrays <= shape->ways;
        if (asked >> c & 1 && is_indexed(shape) && !kept && bracket->lines.least < SURELY_LOST * capacity(shape))
            return false;
    }
    return !is_open(judge, asked, bracket->lines, 0, 0);
}

static void judge_by_count(const EvictionJudge *judge, uint32_t asked, LineBounds lines, Eviction *eviction) {
    eviction->lines = (lines.least + lines.most) / 2;
    for (int c = 0; c < judge->tier_count; c++) {
        const CacheShape *shape = &judge->tiers[c].shape;
        if (!(asked >> c & 1))
            continue;
        eviction->probability[c] = loss_probability(shape, eviction->lines);
        eviction->near |= (uint32_t)(eviction->lines > NEAR_SHARE * capacity(shape)) << c;
        bool is_full = shape->sets == 1 && !judge->tiers[c].aside && lines.least > capacity(shape) - BRINK_LINES;
        eviction->brink |= (uint32_t)(is_full && eviction->probability[c] == 0) << c;
    }
}

/* LRU's inclusion property: if a cache keeps the line, so does one with a multiple of its sets and no fewer ways.
 * Returns the tiers in which the line's set is just full. */
static uint32_t judge_by_sets(EvictionJudge *judge, uint32_t asked, SetMember line, Eviction *eviction) {
    const CacheShape *keeper = NULL;
    uint32_t full = 0;
    for (int c = 0; c < judge->tier_count; c++) {
        const CacheShape *shape = &judge->tiers[c].shape;
        if (!(asked >> c & 1) || judge->window.lines.most <= (double)shape->ways ||
            (keeper && shape->ways >= keeper->ways && shape->sets % keeper->sets == 0))
            continue;
        SetCensus census = {.line_bytes = shape->line_bytes,
                            .sets = shape->sets,
                            .set = int_floor_mod(line.number, shape->sets),
                            .count = 1,
                            .enough = shape->ways + 1,
                            .members = judge->members};
        census.members[0] = line;
        window_census(&judge->window, &census);
        judge->work += census.work;
        judge->window.table->budget->left -= census.work;
        eviction->probability[c] = census.count > shape->ways;
        eviction->near |= (uint32_t)(2 * census.count > shape->ways) << c;
        if (census.count <= shape->ways)
            keeper = shape;
        full |= (uint32_t)(census.count == shape->ways) << c;
    }
    return full;
}

/* References to the very same bytes do not count: the first and the last of them tell all. */
static bool has_merged_site(const SiteTable *table, Interval sites) {
    for (int64_t index = sites.low; index <= sites.high; index++)
        if (table->sites.items[index].bytes != table->sites.items[index].unmerged_bytes)
            return true;
    return false;
}

/* A site that merging widened is taken to touch all its bytes from its first reference to its last, though a line may
 * get only some of them. So a window that ends at it may be longer, by a line of each site that runs in between. */
static double lines_at_merged_end(const SiteTable *table, const AccessSite *end) {
    const SiteBlock *stretch = end->block[end->depth];
    double lines = 0;
    for (size_t index = stretch->first_site; end->bytes != end->unmerged_bytes && index < stretch->end_site; index++) {
        const AccessSite *site = &table->sites.items[index];
        lines += site != end && site->first < end->last && site->last > end->first;
    }
    return lines;
}

static uint32_t open_tiers(const EvictionJudge *judge, uint32_t asked, LineBounds lines, double margin, double share) {
    uint32_t open = 0;
    for (int c = 0; c < judge->tier_count; c++)
        if (!is_indexed(&judge->tiers[c].shape) && is_open(judge, asked & 1U << c, lines, margin, share))
            open |= 1U << c;
    return open;
}

/* The tiers whose answer the error in the open window's count could change. In a cache with sets, the error would have
 * to fall in the line's own set, and that has to be nearly full. */
static uint32_t tiers_in_doubt(const EvictionJudge *judge, const IterationPoint *from, const IterationPoint *to,
                               uint32_t asked, uint32_t at_last_way) {
    const Window *window = &judge->window;
    CoverQuality quality = window->cover.quality;
    double share = quality == COVER_EXACT ? 0 : quality == COVER_STAIRS ? STAIRS_ERROR : ROUGH_ERROR;
    double order_error = has_merged_site(window->table, window_sites(from, to))
                             ? fmin(ALIGNMENT_ERROR, ORDER_ERROR * window->lines.most)
                             : 0;
    double margin = (quality == COVER_EXACT ? order_error : ALIGNMENT_ERROR) + PROBE_ERROR * window->probed_lines;
    LineBounds lines = window->lines;
    lines.least -= window->porous_lines;
    lines.most += lines_at_merged_end(window->table, from->site) + lines_at_merged_end(window->table, to->site);
    return (quality == COVER_EXACT ? 0 : at_last_way) | open_tiers(judge, asked, lines, margin, share);
}

/* The tiers with sets in which lines that lie astray could decide. */
static uint32_t tiers_left_to_chance(const EvictionJudge *judge, uint32_t indexed, const Eviction *eviction) {
    const Window *window = &judge->window;
    uint32_t open = 0;
    for (int c = 0; c < judge->tier_count && window->astray_lines > ASTRAY_SHARE * window->lines.most; c++)
        open |= (uint32_t)(window->lines.least < SURELY_LOST * capacity(&judge->tiers[c].shape)) << c;
    return open & indexed & eviction->near;
}

static Eviction judge_in_full(EvictionJudge *judge, const IterationPoint *from, const IterationPoint *to, Interval line,
                              uint32_t asked) {
    Eviction eviction = {0};
    uint32_t indexed = 0;
    for (int c = 0; c < judge->tier_count; c++)
        indexed |= (uint32_t)is_indexed(&judge->tiers[c].shape) << c;
    bool is_whole = measure(judge, from, to, asked & ~indexed, SLABS, 0);
    if (!is_whole)
        indexed = 0;
    judge_by_count(judge, asked & ~indexed, judge->window.lines, &eviction);
    SetMember member = {to->site->array, floor_quotient(line.low, interval_length(line))};
    uint32_t full = judge_by_sets(judge, asked & indexed, member, &eviction);
    eviction.doubtful = is_whole ? tiers_in_doubt(judge, from, to, asked, full) |
                                       tiers_left_to_chance(judge, asked & indexed, &eviction)
                                 : 0;
    return eviction;
}

/* Answers for the tiers in which `known` is not yet certain. */
static Eviction judge_gap(EvictionJudge *judge, const IterationPoint *from, const IterationPoint *to, Interval line,
                          const Eviction *known) {
    Eviction eviction = {.lines = 1};
    uint32_t live = 0, asked = 0;
    for (int c = 0; c < judge->tier_count; c++) {
        live |= (uint32_t)!judge->tiers[c].holds_all << c;
        asked |= (uint32_t)(!known || known->probability[c] < 1 - PROBABILITY_TOLERANCE) << c;
    }
    asked &= live;
    int inner = to->depth - 1;
    if (!asked || (inner >= 0 && points_agree(from, to) >= inner && points_share_loop(from, to, inner) &&
                   spares_iterations(judge, to->site->block[inner], (double)(to->at[inner] - from->at[inner] + 1))))
        return eviction;
    if (interval_length(window_sites(from, to)) < LONG_WINDOW ||
        from->site->block[from->depth] == to->site->block[to->depth])
        return judge_in_full(judge, from, to, line, asked);
    Bracket *bracket = bracket_of(judge, from, to, live);
    judge_by_count(judge, asked, bracket->lines, &eviction);
    eviction.doubtful = judge->hurried ? open_tiers(judge, asked, bracket->lines, 0, HURRIED_ERROR) : 0;
    if (bracket_decides(judge, asked, bracket))
        return eviction;
    if (!judge->hurried || !bracket->judged) {
        eviction = judge_in_full(judge, from, to, line, live);
        bracket->judged++;
        for (int c = 0; c < judge->tier_count; c++)
            bracket->probability[c] += eviction.probability[c];
        return eviction;
    }
    for (int c = 0; c < judge->tier_count; c++)
        eviction.probability[c] = bracket->probability[c] / bracket->judged;
    return eviction;
}

Eviction eviction_between(EvictionJudge *judge, const IterationPoint *from, const IterationPoint *to, Interval line) {
    return judge_gap(judge, from, to, line, NULL);
}

/* From one touch of a line to a later one, with what would happen if there were none in between. That bounds what
 * happens in any gap inside it. */
typedef struct {
    IterationPoint from, to;
    Eviction bound;
} TouchSpan;

static bool could_raise(const EvictionJudge *judge, const Eviction *bound, const Eviction *eviction) {
    for (int c = 0; c < judge->tier_count; c++)
        if (exceeds(bound->probability[c], eviction->probability[c]))
            return true;
    return false;
}

static void add_closeness(Eviction *eviction, const Eviction *part) {
    eviction->near |= part->near;
    eviction->brink |= part->brink;
    eviction->doubtful |= part->doubtful;
}

/* The gap that lies across the middle of the span, at the outermost level where its ends differ. */
static bool find_middle_gap(EvictionJudge *judge, const TouchSpan *span, Interval line, IterationPoint *from,
                            IterationPoint *to) {
    IterationPoint cut = span->to;
    int level = points_agree(&span->from, &cut);
    bool carried = points_share_loop(&span->from, &cut, level);
    if (carried)
        cut.at[level] -= (cut.at[level] - span->from.at[level] - 1) / 2;
    bool one_stretch = !carried && span->from.site->block[level] == cut.site->block[level];
    TouchQuery before = {.bytes = line, .skip_level = level, .skip_block = !carried && !one_stretch};
    TouchQuery after = {.bytes = line, .skip_level = MAX_LEVELS};
    return touch_before(judge->window.table, &cut, &before, from, &judge->work) &&
           touch_after(judge->window.table, from, &after, to, &judge->work);
}

/* The gap that evicts the line can lie anywhere along the chain of its touches, so the chain is bisected, longest
 * span first. */
void eviction_along(EvictionJudge *judge, const IterationPoint *from, const IterationPoint *to, Interval line,
                    Eviction *eviction) {
    TouchSpan spans[CHAIN_PROBES + 2];
    int count = 0;
    if (point_before(from, to))
        spans[count++] = (TouchSpan){*from, *to, judge_gap(judge, from, to, line, eviction)};
    for (int probes = 0; count && probes < CHAIN_PROBES;) {
        int longest = 0;
        for (int s = 1; s < count; s++)
            longest = spans[s].bound.lines > spans[longest].bound.lines ? s : longest;
        TouchSpan span = spans[longest];
        spans[longest] = spans[--count];
        IterationPoint before, after;
        if (!could_raise(judge, &span.bound, eviction)) {
            add_closeness(eviction, &span.bound); /* in another iteration, a span like this one may lose the line */
            continue;
        }
        if (!find_middle_gap(judge, &span, line, &before, &after))
            continue;
        probes++;
        bool more_before = point_before(&span.from, &before), more_after = point_before(&after, &span.to);
        Eviction gap = more_before || more_after ? judge_gap(judge, &before, &after, line, eviction) : span.bound;
        for (int c = 0; c < judge->tier_count; c++)
            eviction->probability[c] = fmax(eviction->probability[c], gap.probability[c]);
        add_closeness(eviction, &gap);
        if (!could_raise(judge, &span.bound, eviction))
            continue;
        if (more_before)
            spans[count++] = (TouchSpan){span.from, before, judge_gap(judge, &span.from, &before, line, eviction)};
        if (more_after)
            spans[count++] = (TouchSpan){after, span.to, judge_gap(judge, &after, &span.to, line, eviction)};
    }
}

double eviction_distance(EvictionJudge *judge, const IterationPoint *from, const IterationPoint *to) {
    Window *window = &judge->window;
    window_open(window, from, to, SLABS, INFINITY);
    while (window->lines.most > (1 + STAIRS_ERROR) * window->lines.least && window_tighten(window))
        continue;
    return (window->lines.least + window->lines.most) / 2;
}
