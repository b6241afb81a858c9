/* Every stratum gets a few draws. Then those that take the most variance away for their cost are doubled, until the
 * totals are known well enough or the budget is spent. The budget is in steps of work and not in time, so that results
 * repeat. */
#include "models/reuse/sampling/estimate.h"

#include "models/reuse/sampling/distinct.h"

#include <math.h>
#include <string.h>

enum {
    BUDGET = 800000,
    BUDGET_PER_NEST = 80000,
    MOST_BUDGET = 16000000,
    OVERTIME = 6, /* budgets that may go to totals that are still far off */
    ROUGH_DIVISOR = 4,
    PILOT_DRAWS = 32,
    ALL_PILOT_DRAWS = 4096,
    MOST_DRAWS = 1 << 20,
    MOST_EMPTY_DRAWS = 1024,
    FEW_ACCEPTED = 4,
    ENOUGH_ACCEPTED = 32, /* to trust that a stratum never misses, though others in its loop come close */
    SHALLOW_DEPTH = 5,    /* deeper nests get half the OVERTIME_TOLERANCE: Sobol points gain little there */
};

/* Relative standard errors to aim for: of the whole, of the whole once the budget is spent, and of each nest.
 * The error of fills or write-backs is relative to max(their own total, LEAST_FLOW_SHARE * the total of both). */
#define TOLERANCE 0.005
#define OVERTIME_TOLERANCE 0.02
#define NEST_TOLERANCE 0.02
#define LEAST_FLOW_SHARE 0.25
/* A stratum may hold misses that none of its n draws has met. They are allowed for as one more draw that misses, of the
 * typical weight w: the variance grows by min((w / n)^2, UNSEEN_SHARE * total^2 / n). One that came near to a miss may
 * also hold as many as another in its loop was found to, which raises that limit. One that filled a cache to the brink
 * has no limit. */
#define UNSEEN_SHARE 0.02
#define DOUBT_ERRORS 2.5

typedef struct {
    double moved[FLOW_COUNT][MAX_TIERS];
    double variance[FLOW_COUNT][MAX_TIERS];
} FlowTotals;

typedef struct {
    double units[FLOW_COUNT]; /* touched, and written */
    double estimated[FLOW_COUNT][MAX_TIERS];
    uint32_t reloaded[FLOW_COUNT]; /* the tiers in which some draw missed that was not cold */
} ArrayTotals;

typedef struct {
    const EstimateRequest *request;
    Sampler *sampler;
    Strata strata;
    size_t *nest_of_site, nest_count;
    FlowTotals whole, *nests;
    ArrayTotals *arrays;
    double *gains;
    int depth; /* of the deepest site */
    int64_t budget;
    bool overtime; /* past the first budget; unseen misses are no longer allowed for */
} Estimator;

/* A nest is an outermost loop, not counting those that only repeat their body, as a time loop does. */
static void find_nests(Estimator *e) {
    const SiteTable *table = e->sampler->table;
    e->nest_of_site = ARENA_ARRAY(e->sampler->arena, size_t, table->sites.count);
    size_t end = 0;
    for (size_t index = 0; index < table->sites.count; index++) {
        const AccessSite *site = &table->sites.items[index];
        int level = 0;
        e->depth = (int)int_max(e->depth, site->depth);
        while (level < site->depth && site->block[level]->has_inner_loops && !site->address.coefficient[level] &&
               !site->domain->closure->dependents[level] && (!level || e->request->warm))
            level++;
        if (index >= end) {
            end = site->block[level]->end_site;
            e->nest_count++;
        }
        e->nest_of_site[index] = e->nest_count - 1;
    }
    e->nests = ARENA_ARRAY(e->sampler->arena, FlowTotals, e->nest_count);
}

/* An upper bound on the lines in one set: each array's span, laid over the sets. */
static double most_in_one_set(const SiteTable *table, const CacheShape *shape) {
    double lines = 0;
    for (size_t array = 0; array < table->array_count; array++) {
        Interval span = EMPTY_RANGE;
        VEC_EACH (site, table->of_array[array]) {
            Interval own = cover_span(*site, (*site)->domain->box);
            span = interval_join(span, (Interval){own.low & -shape->line_bytes, own.high});
        }
        if (span.low <= span.high)
            lines += ceil((double)interval_length(span) / (double)(shape->sets * shape->line_bytes));
    }
    return lines;
}

/* The footprint gives the cold misses exactly, and tells which caches never evict. */
static void apply_footprint(Estimator *e, CacheTier *tiers, double *array_lines) {
    const SiteTable *table = e->sampler->table;
    Arena *arena = e->sampler->arena;
    const CacheShape *shape = &tiers[0].shape;
    Interval all = {0, (int64_t)table->sites.count - 1};
    ArrayLinesList arrays = {0};
    LineCounter counter;
    line_counter_init(&counter, arena, table, shape->sector_bytes);
    double lines = count_distinct_lines(&counter, all, NULL, 0, COUNT_CAREFULLY, &arrays);
    e->arrays = ARENA_ARRAY(arena, ArrayTotals, table->array_count);
    VEC_EACH (array, arrays) {
        e->arrays[array->array].units[FLOW_FILL] = e->request->warm ? 0 : array->lines;
        e->arrays[array->array].units[FLOW_WRITE_BACK] = e->request->warm ? 0 : array->written_lines;
    }
    if (shape->sector_bytes < shape->line_bytes) {
        line_counter_init(&counter, arena, table, shape->line_bytes);
        lines = count_distinct_lines(&counter, all, NULL, 0, COUNT_CAREFULLY, &arrays);
    }
    VEC_EACH (array, arrays)
        array_lines[array->array] = array->lines;
    for (CacheTier *tier = tiers; tier < tiers + e->request->tier_count; tier++) {
        bool indexed = tier->shape.sets > 1 && !tier->shape.hashed;
        tier->holds_all = (indexed ? most_in_one_set(table, &tier->shape) : lines) <= (double)tier->shape.ways + 0.5;
    }
}

/* A stratum of chunks is there for distant reuse, so it takes more draws to trust that it has none. */
static bool could_miss_unseen(const Stratum *stratum, LineFlow flow, int tier) {
    bool near = (stratum->near[flow] | (stratum->accepted < ENOUGH_ACCEPTED ? stratum->in_loop->near : 0)) >> tier & 1;
    for (; !near && stratum->accepted < (stratum->scope.chunk ? ENOUGH_ACCEPTED : FEW_ACCEPTED) && stratum->outer;
         stratum = stratum->outer)
        near = stratum->outer->near[flow] >> tier & 1;
    return near;
}

static double error_scale(const FlowTotals *totals, LineFlow flow, int tier) {
    double both = totals->moved[FLOW_FILL][tier] + totals->moved[FLOW_WRITE_BACK][tier];
    return fmax(totals->moved[flow][tier], LEAST_FLOW_SHARE * both) + 1;
}

/* The units of a stratum whose draws all fell beside it before the pilot's budget ended: as if the next one missed. A
 * scope has no more first touches than the one inside it. */
static double unfound_units(const Stratum *stratum) {
    double units = stratum->draws < MOST_EMPTY_DRAWS ? stratum->failed_weight / (double)stratum->draws : 0;
    for (const Stratum *inner = stratum->inner; inner; inner = inner->inner)
        if (inner->first_touches.sum > 0)
            return fmin(units, inner->first_touches.sum / (double)inner->draws);
    return units;
}

/* If `of_array` is set, only what the stratum adds to the variance of its array's total, which is nothing where that
 * total is the footprint. */
static double stratum_variance(const Estimator *e, const Stratum *stratum, LineFlow flow, int tier,
                               const FlowTotals *totals, bool of_array) {
    const ArrayTotals *array = &e->arrays[stratum->site->array];
    bool is_footprint = of_array && !(array->reloaded[flow] >> tier & 1);
    double variance = is_footprint ? 0 : stratum->tallies[flow][tier].variance;
    bool settled = e->sampler->judge.tiers[tier].holds_all && (of_array || stratum->outer);
    bool all_cold = !stratum->outer && stratum->cold[flow] == stratum->own_touches.sum;
    if (!settled && stratum->first_touches.sum == 0)
        return variance + unfound_units(stratum) * unfound_units(stratum);
    if (settled || e->overtime || !could_miss_unseen(stratum, flow, tier) ||
        (is_footprint && all_cold && e->sampler->table->of_array[stratum->site->array].count == 1))
        return variance;
    double draws = (double)stratum->draws, scale = error_scale(totals, flow, tier);
    double event = stratum->first_touches.squares / stratum->first_touches.sum / draws;
    const DrawSum *lost = &stratum->tallies[flow][tier].lost;
    if (stratum->accepted > stratum->draws / 2 && lost->sum > 0) {
        /* If every draw lost the same share, as in a hashed cache, what can be unseen is a boundary between two
         * draws, which on average moves half a draw's loss: w * share / 2. */
        double share = lost->sum / stratum->own_touches.sum;
        event *= share == 1 || e->sampler->judge.tiers[tier].shape.hashed ? share / 2 : 1;
    }
    if (stratum->brink[flow] >> tier & 1)
        return variance + event * event;
    double like_others = lost->sum == 0 && stratum->near[flow] >> tier & 1 ? stratum->in_loop->most_lost[tier] : 0;
    return variance + fmin(event * event, fmax(UNSEEN_SHARE * scale * scale / draws, like_others * like_others));
}

static FlowTotals *nest_of(const Estimator *e, const Stratum *stratum) {
    return &e->nests[e->nest_of_site[stratum->site - e->sampler->table->sites.items]];
}

static void add_up(Estimator *e) {
    int tiers = e->request->tier_count;
    memset(&e->whole, 0, sizeof e->whole);
    memset(e->nests, 0, e->nest_count * sizeof e->nests[0]);
    for (size_t array = 0; array < e->sampler->table->array_count; array++)
        memset(e->arrays[array].estimated, 0, sizeof e->arrays[array].estimated);
    VEC_EACH (each, e->strata)
        memset((*each)->in_loop->most_lost, 0, tiers * sizeof(double));
    VEC_EACH (each, e->strata) {
        const Stratum *stratum = *each;
        ArrayTotals *array = &e->arrays[stratum->site->array];
        for (int c = 0; stratum->outer && c < tiers; c++)
            stratum->in_loop->most_lost[c] =
                fmax(stratum->in_loop->most_lost[c], stratum->tallies[FLOW_FILL][c].estimate);
        for (int flow = 0; flow < stratum_flows(stratum); flow++) {
            for (int c = 0; c < tiers; c++) {
                double moved = stratum->tallies[flow][c].estimate;
                e->whole.moved[flow][c] += moved;
                nest_of(e, stratum)->moved[flow][c] += moved;
                array->estimated[flow][c] += moved;
                array->reloaded[flow] |= (uint32_t)(stratum->tallies[flow][c].lost.sum > stratum->cold[flow]) << c;
            }
        }
    }
    VEC_EACH (each, e->strata) {
        FlowTotals *nest = nest_of(e, *each);
        for (int flow = 0; flow < stratum_flows(*each); flow++) {
            for (int c = 0; c < tiers; c++) {
                e->whole.variance[flow][c] += stratum_variance(e, *each, flow, c, &e->whole, true);
                nest->variance[flow][c] += e->nest_count > 1 ? stratum_variance(e, *each, flow, c, nest, false) : 0;
            }
        }
    }
    e->sampler->drawer.work += (int64_t)e->strata.count * tiers;
}

/* The stratum's part in the variances that are still too large, each over the variance that is allowed. */
static double excess_variance(const Estimator *e, const Stratum *stratum, const FlowTotals *totals, double tolerance) {
    double excess = 0;
    for (int flow = 0; flow < stratum_flows(stratum); flow++) {
        for (int c = 0; c < e->request->tier_count; c++) {
            double allowed = tolerance * error_scale(totals, flow, c) * (e->request->rough ? 2 : 1);
            if (!e->request->tiers[c].aside && totals->variance[flow][c] > allowed * allowed)
                excess += stratum_variance(e, stratum, flow, c, totals, totals == &e->whole) / (allowed * allowed);
        }
    }
    return excess;
}

static bool can_double(const Estimator *e, const Stratum *stratum) {
    return stratum->draws < MOST_DRAWS && !budget_is_spent(e->sampler->table->budget) &&
           sampler_work(e->sampler) + stratum->cost <= e->budget;
}

/* Doubles every stratum that gains at least half as much as the best. False if none is worth it. */
static bool refine(Estimator *e) {
    double overtime_tolerance = e->depth > SHALLOW_DEPTH ? OVERTIME_TOLERANCE / 2 : OVERTIME_TOLERANCE;
    double best = 0;
    for (size_t s = 0; s < e->strata.count; s++) {
        const Stratum *stratum = e->strata.items[s];
        double excess = excess_variance(e, stratum, &e->whole, e->overtime ? overtime_tolerance : TOLERANCE);
        excess += e->overtime ? 0 : excess_variance(e, stratum, nest_of(e, stratum), NEST_TOLERANCE);
        e->gains[s] = can_double(e, stratum) ? excess / (double)stratum->cost : 0;
        best = fmax(best, e->gains[s]);
    }
    for (size_t s = 0; best > 0 && s < e->strata.count; s++) {
        Stratum *stratum = e->strata.items[s];
        if (2 * e->gains[s] >= best && can_double(e, stratum))
            stratum_draw(e->sampler, stratum, 2 * stratum->draws);
    }
    return best > 0;
}

static void draw_pilot(Estimator *e) {
    int64_t draws = e->request->rough ? PILOT_DRAWS / 2 : PILOT_DRAWS;
    while (draws > DRAW_BLOCKS && draws * (int64_t)e->strata.count > ALL_PILOT_DRAWS)
        draws /= 2;
    for (int64_t done = DRAW_BLOCKS; done <= draws; done *= 2) {
        VEC_EACH (stratum, e->strata) {
            e->sampler->judge.hurried = sampler_work(e->sampler) > e->budget;
            stratum_draw(e->sampler, *stratum, done);
        }
        if (2 * sampler_work(e->sampler) > e->budget)
            break;
    }
    e->sampler->judge.hurried = false;
    /* Draws that all fell beside a thin shape show no variance. */
    VEC_EACH (stratum, e->strata)
        while ((*stratum)->first_touches.sum == 0 && (*stratum)->draws < MOST_EMPTY_DRAWS &&
               2 * sampler_work(e->sampler) < e->budget)
            stratum_draw(e->sampler, *stratum, 2 * (*stratum)->draws);
}

/* In units: the draws that could have gone the other way, those of them that missed, and misses that no draw met. */
typedef struct {
    double doubtful, lost, unseen;
} SampleDoubt;

/* Strata that have met no miss are drawn least, so in a loop where others have, their unseen misses err together. */
static void add_stratum_doubt(const Estimator *e, const Stratum *stratum, int tier, SampleDoubt *doubt) {
    for (int flow = 0; flow < stratum_flows(stratum); flow++) {
        const FlowTally *tally = &stratum->tallies[flow][tier];
        doubt->doubtful += tally->doubtful / (double)stratum->draws;
        doubt->lost += tally->doubtful_lost / (double)stratum->draws;
        if (tally->lost.sum == 0 && stratum->in_loop->lost >> tier & 1)
            doubt->unseen += sqrt(stratum_variance(e, stratum, flow, tier, &e->whole, true));
    }
}

/* An error in counting lines is no noise: where a working set is about as large as a cache, it sends all the doubtful
 * draws the same way. So their weights add up before they are squared, and the sum is stated as DOUBT_ERRORS standard
 * errors, which the sites share in proportion. The error is read as a share of the traffic, so doubtful misses are set
 * against what would be left without them. Unseen misses are hardly more than the seen ones. An error larger than the
 * traffic itself bounds nothing, and makes the estimate coarse. */
static void add_doubt(const Estimator *e, SiteEstimate *traffic) {
    int tiers = e->request->tier_count;
    for (int c = 0; c < tiers; c++) {
        SampleDoubt all = {0};
        VEC_EACH (stratum, e->strata)
            add_stratum_doubt(e, *stratum, c, &all);
        if (all.doubtful + all.unseen == 0 || e->sampler->judge.tiers[c].holds_all)
            continue;
        double moved = e->whole.moved[FLOW_FILL][c] + e->whole.moved[FLOW_WRITE_BACK][c];
        double counting = fmax(all.doubtful, all.lost * moved / fmax(moved - all.lost, 1));
        double error = hypot(counting, fmin(all.unseen, moved)) / DOUBT_ERRORS;
        e->sampler->table->budget->shortcuts += !e->request->tiers[c].aside && error > moved;
        VEC_EACH (stratum, e->strata) {
            SampleDoubt own = {0};
            add_stratum_doubt(e, *stratum, c, &own);
            traffic[((*stratum)->site - e->sampler->table->sites.items) * tiers + c].count_variance +=
                error * error * (own.doubtful + own.unseen) / (all.doubtful + all.unseen);
        }
    }
}

/* An array moves no less than its footprint, and exactly that if none of its lines was lost. */
static const SiteEstimate *collect(const Estimator *e) {
    const SiteTable *table = e->sampler->table;
    int tiers = e->request->tier_count;
    SiteEstimate *traffic = ARENA_ARRAY(e->sampler->arena, SiteEstimate, table->sites.count * tiers);
    VEC_EACH (each, e->strata) {
        const Stratum *stratum = *each;
        ArrayTotals *array = &e->arrays[stratum->site->array];
        for (int flow = 0; flow < stratum_flows(stratum); flow++) {
            for (int c = 0; c < tiers; c++) {
                SiteEstimate *own = &traffic[(stratum->site - table->sites.items) * tiers + c];
                double units = array->units[flow], total = array->estimated[flow][c];
                double moved = stratum->tallies[flow][c].estimate;
                if (total == 0) {
                    moved = units;
                    array->estimated[flow][c] = units;
                } else if (total < units || !(array->reloaded[flow] >> c & 1)) {
                    moved *= units / total;
                }
                own->moved[flow] += moved;
                own->variance[flow] += stratum_variance(e, stratum, flow, c, &e->whole, true);
            }
        }
    }
    add_doubt(e, traffic);
    return traffic;
}

Estimate estimate_traffic(Arena *arena, const SiteTable *table, const EstimateRequest *request) {
    Sampler *sampler = ARENA_NEW(arena, Sampler);
    CacheTier *tiers = arena_copy(arena, request->tiers, request->tier_count * sizeof tiers[0]);
    double *array_lines = ARENA_ARRAY(arena, double, table->array_count);
    *sampler = (Sampler){.arena = arena,
                         .table = table,
                         .drawer = {.unit_bytes = tiers[0].shape.sector_bytes, .held = request->warm, .held_at = {1}},
                         .judge = eviction_judge_new(arena, table, array_lines, tiers, request->tier_count)};
    if (request->with_carriers)
        sampler->examples_wanted = table->sites.count < ALL_PILOT_DRAWS / PILOT_DRAWS ? CARRIER_EXAMPLES : 1;
    sobol_init(&sampler->drawer.sobol);
    Estimator e = {.request = request, .sampler = sampler};
    find_nests(&e);
    apply_footprint(&e, tiers, array_lines);
    e.budget = int_min(MOST_BUDGET, BUDGET + BUDGET_PER_NEST * ((int64_t)e.nest_count - 1));
    e.budget /= request->rough ? ROUGH_DIVISOR : 1;
    e.strata = strata_plan(sampler);
    e.gains = ARENA_ARRAY(arena, double, e.strata.count);
    sampler->allowance = 1 + MOST_BUDGET / (request->rough ? ROUGH_DIVISOR : 1) / DRAW_BLOCKS / (int64_t)e.strata.count;
    draw_pilot(&e);
    add_up(&e);
    while (refine(&e))
        add_up(&e);
    e.overtime = true;
    e.budget = int_min(MOST_BUDGET, e.budget * (request->rough ? 2 : OVERTIME));
    do
        add_up(&e);
    while (refine(&e));
    e.overtime = false;
    return (Estimate){collect(&e), sampler, e.strata};
}
