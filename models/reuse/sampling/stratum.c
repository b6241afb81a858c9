#include "models/reuse/sampling/stratum.h"

#include "models/reuse/geometry/touch.h"

#include <math.h>

enum { CHUNK_ITERATIONS = 16, CHUNK_LINES = 2, LEAST_CHUNK = 3, LEAST_CHUNKS = 3 };

#define INDEPENDENT_SHARE 0.02

/* What became of one first touch. */
typedef struct {
    bool cold[FLOW_COUNT];
    Eviction eviction[FLOW_COUNT];
    bool has_carrier, same_iteration;
    uint32_t guessed; /* the tiers for which it is a guess: a search was given up, or it is another draw's */
    const SiteBlock *loop;
} DrawOutcome;

/* The strata of one scope, array and stretch of code. A subscript that is not affine can come as a thousand pieces,
 * and judging a draw of each against all the others would cost their square. So they share an allowance of work, and
 * while they are past it a draw is given the outcome of the last one that was judged. That is doubtful in the tiers
 * where outcomes have differed. */
struct StratumGroup {
    int64_t credit;
    DrawOutcome last;
    uint32_t lost, kept; /* the tiers in which some draw that was judged went that way */
};

static StratumGroup *group_of(Sampler *sampler, const AccessSite *site, DrawScope scope) {
    uintptr_t kind = ((site->array * (MAX_LEVELS + 1) + scope.fixed) * 2 + (scope.chunk != 0)) * 2 + site->write + 1;
    StratumGroup *group = map_get_pair(&sampler->groups, site->block[site->depth], (const void *)kind);
    if (!group) {
        group = ARENA_NEW(sampler->arena, StratumGroup);
        map_put_pair(sampler->arena, &sampler->groups, site->block[site->depth], (const void *)kind, group);
    }
    return group;
}

static LoopOutcomes *outcomes_in_loop(Sampler *sampler, const AccessSite *site, DrawScope scope) {
    intptr_t loops = scope.fixed + (scope.chunk != 0);
    const void *loop = loops ? site->block[loops - 1]->loop : NULL, *depth = (const void *)(loops + 1);
    loop = loop ? loop : sampler;
    LoopOutcomes *outcomes = map_get_pair(&sampler->loop_outcomes, loop, depth);
    if (!outcomes) {
        outcomes = ARENA_NEW(sampler->arena, LoopOutcomes);
        map_put_pair(sampler->arena, &sampler->loop_outcomes, loop, depth, outcomes);
    }
    return outcomes;
}

static void add_stratum(Sampler *sampler, Strata *strata, const AccessSite *site, DrawScope scope,
                        DrawScope outer_scope) {
    Stratum *stratum = ARENA_NEW(sampler->arena, Stratum);
    *stratum =
        (Stratum){.site = site, .scope = scope, .outer_scope = outer_scope, .group = group_of(sampler, site, scope)};
    stratum->in_loop = outcomes_in_loop(sampler, site, scope);
    if (strata->count && VEC_LAST(*strata)->site == site) {
        stratum->outer = VEC_LAST(*strata);
        stratum->outer->inner = stratum;
    }
    for (int flow = 0; flow < stratum_flows(stratum); flow++)
        stratum->tallies[flow] = ARENA_ARRAY(sampler->arena, FlowTally, sampler->judge.tier_count);
    VEC_PUSH(sampler->arena, *strata, stratum);
}

/* Whether two iterations of the loop at `level` can bring the site to the same unit. */
static bool can_return(const AccessSite *site, int level, int64_t unit_bytes) {
    const Interval *box = site->domain->box;
    int64_t extent = site->bytes;
    for (int k = level + 1; k < site->depth; k++)
        extent += int_abs(site->address.coefficient[k]) * (interval_length(box[k]) - 1);
    return interval_length(box[level]) > 1 && int_abs(site->address.coefficient[level]) < extent + unit_bytes - 1;
}

/* The bytes by which an iteration moves the address. A tile's loop does that through the bounds of the loop inside. */
static int64_t stride_of(const AccessSite *site, int level) {
    const int *first = site->domain->closure->first_bound;
    int64_t stride = site->address.coefficient[level];
    for (int k = level + 1; !stride && k < site->depth; k++)
        for (int b = first[k]; !stride && b < first[k + 1]; b++)
            if (site->domain->cuts[b].coefficient[k] == 1 && site->domain->cuts[b].coefficient[level] < -1)
                stride = stride_of(site, k) * site->domain->cuts[b].coefficient[level];
    return int_abs(stride);
}

/* When an outer loop walks along the lines, the line that ends one row and starts the next comes back only a whole
 * loop later. Such rare, distant reuse would be lost among the near, so chunks of the loop get a stratum. */
static int64_t chunk_for(const AccessSite *site, int level, int64_t unit_bytes) {
    int64_t stride = stride_of(site, level);
    if (level == site->depth - 1 || !stride || stride >= unit_bytes)
        return 0;
    int64_t chunk = int_min(int_max(CHUNK_ITERATIONS, CHUNK_LINES * unit_bytes / stride),
                            interval_length(site->domain->box[level]) / LEAST_CHUNKS);
    return chunk >= LEAST_CHUNK ? chunk : 0;
}

Strata strata_plan(Sampler *sampler) {
    Strata strata = {0};
    int root = sampler->drawer.held;
    bool all_held = true;
    for (int c = 0; c < sampler->judge.tier_count; c++)
        all_held &= sampler->judge.tiers[c].holds_all;
    VEC_EACH (site, sampler->table->sites) {
        add_stratum(sampler, &strata, site, (DrawScope){root, 0}, (DrawScope){0});
        for (int k = root; k < site->depth && (!all_held || sampler->examples_wanted); k++) {
            if (!can_return(site, k, sampler->drawer.unit_bytes) ||
                eviction_spares_iteration(&sampler->judge, site->block[k]))
                continue;
            DrawScope whole = {k, 0}, chunk = {k, chunk_for(site, k, sampler->drawer.unit_bytes)};
            if (chunk.chunk)
                add_stratum(sampler, &strata, site, chunk, whole);
            add_stratum(sampler, &strata, site, (DrawScope){k + 1, 0}, chunk);
        }
    }
    return strata;
}

static Carrier *carrier_of(Sampler *sampler, Stratum *stratum, const DrawOutcome *outcome) {
    Carrier *carrier = stratum->carriers;
    while (carrier && (carrier->loop != outcome->loop || carrier->same_iteration != outcome->same_iteration))
        carrier = carrier->next;
    if (!carrier) {
        carrier = ARENA_NEW(sampler->arena, Carrier);
        *carrier =
            (Carrier){.next = stratum->carriers, .loop = outcome->loop, .same_iteration = outcome->same_iteration};
        carrier->examples = ARENA_ARRAY(sampler->arena, IterationPoint, 2 * (size_t)sampler->examples_wanted);
        stratum->carriers = carrier;
    }
    return carrier;
}

/* Reuse within one stretch of code has no carrier. */
static void find_carrier(Sampler *sampler, Stratum *stratum, const IterationPoint *from, const IterationPoint *to,
                         DrawOutcome *outcome) {
    int level = points_agree(from, to);
    bool carried = points_share_loop(from, to, level);
    outcome->has_carrier = carried || from->site->block[level] != to->site->block[level];
    if (!outcome->has_carrier)
        return;
    outcome->loop = carried ? to->site->block[level] : level ? to->site->block[level - 1] : NULL;
    outcome->same_iteration = !carried;
    Carrier *carrier = carrier_of(sampler, stratum, outcome);
    if (carrier->example_count < sampler->examples_wanted) {
        IterationPoint *pair = carrier->examples + 2 * (size_t)carrier->example_count++;
        pair[0] = *from;
        pair[1] = *to;
    }
}

static void add_draw(DrawSum *sums, int block, double weight, double share) {
    double term = weight * share;
    sums->sum += term;
    sums->squares += term * term;
    sums->times_weight += term * weight;
    sums->blocks[block] += term;
}

static void tally(Sampler *sampler, Stratum *stratum, int block, double weight, const DrawOutcome *outcome) {
    int tier_count = sampler->judge.tier_count;
    for (int flow = 0; flow < stratum_flows(stratum); flow++) {
        bool cold = outcome->cold[flow];
        const Eviction *eviction = &outcome->eviction[flow];
        stratum->near[flow] |= cold ? UINT32_MAX : eviction->near;
        stratum->brink[flow] |= cold ? 0 : eviction->brink;
        stratum->cold[flow] += cold ? weight : 0;
        stratum->in_loop->near |= cold ? 0 : eviction->near;
        for (uint32_t left = outcome->guessed | (cold ? 0 : eviction->doubtful); left; left &= left - 1) {
            int c = __builtin_ctz(left);
            stratum->tallies[flow][c].doubtful += weight;
            stratum->tallies[flow][c].doubtful_lost += weight * (cold ? 1 : eviction->probability[c]);
        }
        for (int c = 0; c < tier_count; c++)
            if (cold || eviction->probability[c] > 0) {
                add_draw(&stratum->tallies[flow][c].lost, block, weight, cold ? 1 : eviction->probability[c]);
                stratum->in_loop->lost |= (uint32_t)!cold << c;
            }
    }
    if (!outcome->has_carrier)
        return;
    Carrier *carrier = carrier_of(sampler, stratum, outcome);
    carrier->weight += weight;
    carrier->weighted_lines += weight * outcome->eviction[FLOW_FILL].lines;
    for (int c = 0; c < tier_count; c++)
        carrier->missed[c] += weight * outcome->eviction[FLOW_FILL].probability[c];
}

/* A touch fills its unit if the line was evicted at any time since the unit was last touched. A store will be written
 * back if the line was evicted at any time since the unit was last written, even if a load has refilled it. */
static void judge_touch(Sampler *sampler, Stratum *stratum, const FirstTouch *touch, DrawOutcome *outcome) {
    EvictionJudge *judge = &sampler->judge;
    const IterationPoint *now = &touch->point;
    int64_t line_bytes = judge->tiers[0].shape.line_bytes, start = touch->unit.low & -line_bytes;
    Interval line = {start, start + line_bytes - 1};
    TouchQuery query = {.bytes = touch->unit, .skip_level = MAX_LEVELS};
    IterationPoint touched, other;
    outcome->has_carrier = false;
    outcome->cold[FLOW_FILL] = outcome->cold[FLOW_WRITE_BACK] =
        !touch_before(sampler->table, now, &query, &touched, &judge->work);
    if (outcome->cold[FLOW_FILL])
        return;
    TouchQuery any_sector = {.bytes = line, .skip_level = MAX_LEVELS};
    bool sectored =
        sampler->drawer.unit_bytes < line_bytes && touch_before(sampler->table, now, &any_sector, &other, &judge->work);
    outcome->eviction[FLOW_FILL] = eviction_between(judge, sectored ? &other : &touched, now, line);
    if (sectored)
        eviction_along(judge, &touched, &other, line, &outcome->eviction[FLOW_FILL]);
    if (sampler->examples_wanted)
        find_carrier(sampler, stratum, &touched, now, outcome);
    if (!stratum->site->write)
        return;
    outcome->eviction[FLOW_WRITE_BACK] = outcome->eviction[FLOW_FILL];
    if (touched.site->write)
        return;
    query.writes_only = true;
    outcome->cold[FLOW_WRITE_BACK] = !touch_before(sampler->table, now, &query, &other, &judge->work);
    if (!outcome->cold[FLOW_WRITE_BACK])
        eviction_along(judge, &other, &touched, line, &outcome->eviction[FLOW_WRITE_BACK]);
}

static const DrawOutcome *outcome_of(Sampler *sampler, Stratum *stratum, const FirstTouch *touch) {
    StratumGroup *group = stratum->group;
    group->credit += sampler->allowance;
    DrawOutcome *outcome = &group->last;
    if (group->credit <= 0) {
        outcome->guessed |= group->lost & group->kept;
        return outcome;
    }
    int64_t work_before = sampler_work(sampler), given_up = sampler->table->budget->given_up;
    judge_touch(sampler, stratum, touch, outcome);
    outcome->guessed = sampler->table->budget->given_up > given_up ? (1U << sampler->judge.tier_count) - 1 : 0;
    group->credit -= sampler_work(sampler) - work_before;
    for (int c = 0; c < sampler->judge.tier_count && !outcome->cold[FLOW_FILL]; c++)
        *(outcome->eviction[FLOW_FILL].probability[c] > 0.5 ? &group->lost : &group->kept) |= 1U << c;
    return outcome;
}

/* Where most first touches are the stratum's own, their number is better known as the difference between this scope's
 * and the outer one's, which are both smooth. The draws then only have to give the share that is lost. */
static bool counts_by_difference(const Stratum *stratum) {
    return stratum && stratum->outer && stratum->draws && 2 * stratum->own_touches.sum > stratum->first_touches.sum;
}

static double lost_share(const Stratum *stratum, LineFlow flow, int tier) {
    return counts_by_difference(stratum) ? stratum->tallies[flow][tier].lost.sum / stratum->own_touches.sum : 0;
}

/* Counted by difference, the estimate is share * (first - the outer stratum's first), with share = lost / own. Its
 * variance is by the delta method: to first order a draw adds lost - share * own + (share - the inner stratum's share)
 * * first to its site's total. INDEPENDENT_SHARE of the variance of independent draws is added, in case the blocks
 * agree by luck. */
static void update_tally(Stratum *stratum, LineFlow flow, int tier) {
    FlowTally *tally = &stratum->tallies[flow][tier];
    const DrawSum *lost = &tally->lost, *own = &stratum->own_touches, *first = &stratum->first_touches;
    double draws = (double)stratum->draws, share = lost_share(stratum, flow, tier);
    double inner_share = lost_share(stratum->inner, flow, tier), step = share - inner_share;
    tally->estimate = lost->sum / draws;
    if (share > 0)
        tally->estimate =
            share * fmax(0, first->sum / draws - stratum->outer->first_touches.sum / (double)stratum->outer->draws);
    double blocks[DRAW_BLOCKS];
    for (int b = 0; b < DRAW_BLOCKS; b++)
        blocks[b] = lost->blocks[b] - share * own->blocks[b] + step * first->blocks[b];
    double mean = (lost->sum - share * own->sum + step * first->sum) / draws;
    double squares = lost->squares - 2 * inner_share * lost->times_weight + inner_share * inner_share * own->squares +
                     step * step * (first->squares - own->squares);
    tally->variance =
        blocks_variance(blocks, draws) + INDEPENDENT_SHARE * fmax(0, squares / draws - mean * mean) / draws;
}

static void update_tallies(Stratum *stratum, int tier_count) {
    for (int flow = 0; stratum && stratum->draws && flow < stratum_flows(stratum); flow++)
        for (int c = 0; c < tier_count; c++)
            update_tally(stratum, flow, c);
}

void stratum_draw(Sampler *sampler, Stratum *stratum, int64_t draws) {
    int64_t work_before = sampler_work(sampler);
    const AccessSite *site = stratum->site;
    int tier_count = sampler->judge.tier_count;
    uint64_t seed = ((uint64_t)site->first * (MAX_LEVELS + 1) + stratum->scope.fixed) * 2 + (stratum->scope.chunk != 0);
    blocks_pair(stratum->first_touches.blocks);
    blocks_pair(stratum->own_touches.blocks);
    for (int flow = 0; flow < stratum_flows(stratum); flow++)
        for (int c = 0; c < tier_count; c++)
            blocks_pair(stratum->tallies[flow][c].lost.blocks);
    for (; stratum->draws < draws; stratum->draws++) {
        FirstTouch touch;
        if (!draw_first_touch(&sampler->drawer, site, stratum->scope, seed, (uint32_t)stratum->draws, &touch)) {
            stratum->failed_weight = fmax(stratum->failed_weight, touch.weight);
            continue;
        }
        int block = (int)quotient(stratum->draws, draws / DRAW_BLOCKS);
        add_draw(&stratum->first_touches, block, touch.weight, 1);
        if (stratum->outer && !draw_is_repeat(&sampler->drawer, &touch, stratum->outer_scope))
            continue;
        add_draw(&stratum->own_touches, block, touch.weight, 1);
        stratum->accepted++;
        tally(sampler, stratum, block, touch.weight, outcome_of(sampler, stratum, &touch));
    }
    update_tallies(stratum->outer, tier_count);
    update_tallies(stratum, tier_count);
    update_tallies(stratum->inner, tier_count);
    stratum->cost += sampler_work(sampler) - work_before;
}
