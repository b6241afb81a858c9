/* Caches that have the same line, sector and write policy share one set of samples. A write policy decides which
 * references a cache sees, and which stores go through the write buffer, itself a small cache. */
#include "models/reuse/reuse.h"

#include "models/reuse/steps.h"

#include <limits.h>
#include <math.h>

/* Merging loses the order of accesses within the merged bytes, so they stay a small part of the smallest cache. */
enum { MERGED_SHARE = 32, MOST_REACH = 1 << 20 };

typedef enum {
    KIND_LOAD = 1,
    KIND_STORE = 2,       /* to an array that may have been loaded by then */
    KIND_BLIND_STORE = 4, /* to one that cannot have been */
    KIND_STREAMING_STORE = 8,
} ReferenceKind;

typedef struct {
    Arena *arena;
    const Stream *stream;
    const ReuseRequest *request;
    int *first_load; /* for each array, the outermost position of its first load, or INT_MAX */
    Reuse *reuse;
    Exchange *exchanges;
    Budget *budget;
} Prediction;

typedef struct {
    CacheTier tiers[MAX_TIERS];
    size_t cache_of_tier[MAX_TIERS];
    int count;
} TierGroup;

typedef struct {
    unsigned kinds;
    bool take[FLOW_COUNT];
    bool warm, with_steps;
} SamplingPass;

static ReferenceList choose(Arena *arena, const Prediction *p, unsigned kinds) {
    ReferenceList chosen = {0};
    for (size_t index = 0; index < p->stream->references.count; index++) {
        const Reference *reference = &p->stream->references.items[index];
        int latest = p->request->warm ? INT_MAX - 1 : reference->position[0];
        ReferenceKind store = p->first_load[reference->array] <= latest ? KIND_STORE : KIND_BLIND_STORE;
        if (kinds & (!reference->write ? KIND_LOAD : reference->non_temporal ? KIND_STREAMING_STORE : store))
            VEC_PUSH(arena, chosen, index);
    }
    return chosen;
}

static SiteOptions site_options(const TierGroup *group, bool warm) {
    const CacheShape *first = &group->tiers[0].shape;
    int64_t reach = MOST_REACH, lines = UNBOUNDED;
    for (const CacheTier *tier = group->tiers; tier < group->tiers + group->count; tier++) {
        int64_t held = tier->shape.sets * tier->shape.ways;
        reach = int_min(reach, tier->shape.sets == 1 ? held / 2 : tier->shape.hashed ? held / 8 : tier->shape.ways);
        lines = int_min(lines, held);
    }
    return (SiteOptions){.repeated = warm,
                         .unit_bytes = first->sector_bytes,
                         .line_bytes = first->line_bytes,
                         .reach = (int)int_max(1, reach),
                         .widest_bytes = int_max(1, lines / MERGED_SHARE) * first->line_bytes};
}

/* A tier that is aside is the fully associative twin of the one before it. */
static void charge(Prediction *p, const AccessSite *site, const SiteEstimate *traffic, const TierGroup *group,
                   const SamplingPass *pass) {
    double unit = (double)group->tiers[0].shape.sector_bytes;
    for (int t = 0; t < group->count; t++) {
        for (int flow = 0; flow < 1 + site->write; flow++) {
            size_t owner = flow == FLOW_FILL ? site->fill_owner : site->write_owner;
            Exchange *exchange = &p->exchanges[owner * p->request->cache_count + group->cache_of_tier[t]];
            if (!pass->take[flow])
                continue;
            if (group->tiers[t].aside) {
                exchange->conflict_bytes += unit * fmax(0, traffic[t - 1].moved[flow] - traffic[t].moved[flow]);
                continue;
            }
            *(flow == FLOW_FILL ? &exchange->fill_bytes : &exchange->write_back_bytes) += unit * traffic[t].moved[flow];
            /* A site's fills and write-backs come from the same draws, and err together. */
            double together = sqrt(traffic[t].variance[FLOW_FILL] * traffic[t].variance[FLOW_WRITE_BACK]);
            exchange->variance += unit * unit * (traffic[t].variance[flow] + together);
            if (flow == FLOW_FILL || !pass->take[FLOW_FILL])
                exchange->variance += unit * unit * traffic[t].count_variance;
        }
    }
}

static bool run_pass(Prediction *p, const TierGroup *group, SamplingPass pass) {
    Arena scratch = {0};
    ReferenceList chosen = choose(&scratch, p, pass.kinds);
    SiteOptions options = site_options(group, pass.warm);
    options.budget = p->budget;
    SiteTable table;
    bool built = sites_build(&scratch, p->stream, &chosen, &options, &table);
    if (built && table.sites.count) {
        EstimateRequest request = {group->tiers, group->count, pass.warm, p->request->rough, pass.with_steps};
        int64_t shortcuts = p->budget->shortcuts;
        Estimate estimate = estimate_traffic(&scratch, &table, &request);
        for (size_t index = 0; index < table.sites.count; index++)
            charge(p, &table.sites.items[index], &estimate.traffic[index * group->count], group, &pass);
        p->reuse->is_coarse |= p->budget->shortcuts > shortcuts;
        if (pass.with_steps)
            steps_add(p->arena, p->reuse, p->request->cache_count, &estimate, group->cache_of_tier);
    }
    arena_release(&scratch);
    return built && !budget_is_spent(p->budget);
}

/* Without write allocation, what a cache holds follows from the loads alone. A store to an array not yet loaded
 * always misses. Any other is taken to be written back as often as if it had allocated, which is exact when it
 * follows a load of its line. */
static bool predict_group(Prediction *p, const TierGroup *group) {
    const CacheModel *policy = &p->request->caches[group->cache_of_tier[0]];
    bool warm = p->request->warm, allocates = !policy->no_write_allocate, keeps_dirty = !policy->write_through;
    unsigned stores = KIND_STORE | KIND_BLIND_STORE;
    SamplingPass fills = {
        KIND_LOAD | (allocates ? stores : 0), {true, allocates && keeps_dirty}, warm, !p->request->rough};
    SamplingPass write_backs = {KIND_LOAD | KIND_STORE, {false, true}, warm, false};
    SamplingPass buffered = {KIND_STREAMING_STORE, {false, true}, false, false};
    buffered.kinds |= !keeps_dirty ? stores : !allocates ? KIND_BLIND_STORE : 0;
    TierGroup buffers = {.count = 0};
    for (int t = 0; t < group->count; t++) {
        if (group->tiers[t].aside)
            continue;
        buffers.cache_of_tier[buffers.count] = group->cache_of_tier[t];
        buffers.tiers[buffers.count++].shape = cache_write_buffer_shape(policy);
    }
    return run_pass(p, group, fills) && (allocates || !keeps_dirty || run_pass(p, group, write_backs)) &&
           run_pass(p, &buffers, buffered);
}

static bool can_share_samples(const CacheModel *a, const CacheModel *b) {
    return a->line_bytes == b->line_bytes && cache_shape(a).sector_bytes == cache_shape(b).sector_bytes &&
           a->write_through == b->write_through && a->no_write_allocate == b->no_write_allocate;
}

static TierGroup gather_group(const ReuseRequest *request, size_t first, bool *grouped) {
    TierGroup group = {.count = 0};
    for (size_t c = first; c < request->cache_count; c++) {
        CacheShape shape = cache_shape(&request->caches[c]);
        if (grouped[c] || !can_share_samples(&request->caches[first], &request->caches[c]) ||
            group.count + (shape.sets > 1) >= MAX_TIERS)
            continue;
        grouped[c] = true;
        group.cache_of_tier[group.count] = c;
        group.tiers[group.count++] = (CacheTier){.shape = shape};
        if (shape.sets == 1)
            continue;
        CacheShape twin = {1, shape.sets * shape.ways, shape.line_bytes, shape.sector_bytes, false};
        group.cache_of_tier[group.count] = c;
        group.tiers[group.count++] = (CacheTier){.shape = twin, .aside = true};
    }
    return group;
}

const Reuse *reuse_predict(Arena *arena, const Stream *stream, const ReuseRequest *request, Budget *budget,
                           Error *err) {
    for (size_t c = 0; c < request->cache_count; c++)
        if (!cache_check(&request->caches[c], err))
            return NULL;
    Prediction p = {.arena = arena,
                    .stream = stream,
                    .request = request,
                    .budget = budget,
                    .first_load = ARENA_ARRAY(arena, int, stream->array_count),
                    .reuse = ARENA_NEW(arena, Reuse),
                    .exchanges = ARENA_ARRAY(arena, Exchange, stream->references.count * request->cache_count)};
    p.reuse->exchanges = p.exchanges;
    for (size_t array = 0; array < stream->array_count; array++)
        p.first_load[array] = INT_MAX;
    VEC_EACH (reference, stream->references) {
        if (!reference->write && reference->position[0] < p.first_load[reference->array])
            p.first_load[reference->array] = reference->position[0];
    }
    bool *grouped = ARENA_ARRAY(arena, bool, request->cache_count);
    for (size_t c = 0; c < request->cache_count; c++) {
        if (grouped[c])
            continue;
        TierGroup group = gather_group(request, c, grouped);
        if (predict_group(&p, &group))
            continue;
        bool is_spent = budget_is_spent(budget);
        error_set(err, NO_LOC,
                  is_spent ? "it takes more work than the budget allows"
                           : "at these sizes an address or a loop bound passes 2^61");
        error_remedy(err, is_spent ? "analyse this function alone, or one that it calls, with `--function`; `rafter "
                                     "verify` simulates the traffic"
                                   : "give smaller sizes with --set");
        return NULL;
    }
    return p.reuse;
}
