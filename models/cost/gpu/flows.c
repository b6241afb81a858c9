/* A kernel's traffic below the first level. The reuse model is asked about two streams: one multiprocessor's resident
 * blocks for the first cache, and the device's waves for the others. Each level's answer is then held between what must
 * move and what the level above asks for. */
#include "models/base/integer.h"
#include "models/base/quantity.h"
#include "models/cost/gpu/launch.h"
#include "models/kernel/neighbours.h"
#include "models/kernel/streams.h"
#include "models/kernel/warps.h"

/* A cache that loses nothing, and so shows each access's first touches. */
#define BOUNDLESS_BYTES (INT64_C(1) << 56)

/* A GPU's order is only roughly known, so a cache is also tried at this many times its size, and at as much less. */
static const double size_margin = 1.25;

/* What one access moves through one channel, in its own direction. */
typedef struct {
    double bytes, variance;
    double least, most;
} SiteShare;

typedef struct {
    const Study *study;
    SiteTraffic *traffic;
    Arena arena;
    SiteShare *shares; /* by site, for the channel in hand */
    double sector_bytes;
    KernelStream waves;
    KernelExchanges
        outer; /* for the caches below the first, in order, for a boundless one, and for the last with its margins */
    size_t boundless;
    KernelExchanges fetched; /* for the last cache alone, if main memory is read in more than sectors */
} FlowFinder;

static Flow *flows_of(const FlowFinder *f, const Site *site) {
    return f->traffic[site_index(f->study->outline, site)].flows;
}
static SiteShare *share_of(const FlowFinder *f, const Site *site) {
    return &f->shares[site_index(f->study->outline, site)];
}
static double *own_bytes(const Site *site, Flow *flow) {
    return site_is_store(site) ? &flow->write_bytes : &flow->read_bytes;
}
static bool is_in(const Site *site, MemorySpace space) {
    return site_is_access(site) && site->node->access.array->space == space;
}
static bool is_global(const Site *site) { return is_in(site, SPACE_GLOBAL) || is_in(site, SPACE_CONSTANT); }

static double cores_used(const Study *study, const KernelShape *shape) {
    return fmin(shape->blocks, study->machine.cores);
}
/* On each of those cores. */
static double blocks_resident(const Study *study, const KernelShape *shape) {
    return fmin((double)shape->resident_blocks, ceil(shape->blocks / study->machine.cores));
}

/* Stores need no fill, since a mask says which of a sector's bytes they wrote. */
static CacheModel cache_of(const Study *study, size_t level, double bytes) {
    CacheModel cache = study->plan.models.items[study->plan.levels[level].whole];
    cache.bytes = int_max((int64_t)bytes / cache.line_bytes, 1) * cache.line_bytes;
    cache.ways = cache.hashed ? cache.ways : 0;
    cache.write_through = cache.no_write_allocate = false;
    return cache;
}

static CacheModel boundless_like(CacheModel cache) {
    return (CacheModel){.bytes = BOUNDLESS_BYTES, .line_bytes = cache.line_bytes, .sector_bytes = cache.sector_bytes};
}

/* Of all instances of a cache below the first. */
static double device_cache_bytes(const Study *study, size_t level) {
    const Machine *machine = &study->machine;
    const Level *cache = machine->channels.items[level].level;
    return cache->bytes.value * ceil(machine->cores / cache->shared_by.value) *
           (level == 1 ? GPU_FIGURE(machine->target, l2_share) : 1);
}

static double moved(const KernelExchanges *answer, const Site *site, Case which, size_t cache) {
    const Exchange *exchanges = answer->nodes[site->node->id].exchanges[which];
    if (!exchanges)
        return 0;
    return site_is_store(site) ? exchanges[cache].write_back_bytes : exchanges[cache].fill_bytes;
}

static double variance_of(const KernelExchanges *answer, const Site *site, size_t cache) {
    const Exchange *exchanges = answer->nodes[site->node->id].exchanges[CASE_ESTIMATE];
    return exchanges ? exchanges[cache].variance : 0;
}

static bool is_alike(const Site *site, const Site *other) {
    return site_is_access(other) && other->node->access.array == site->node->access.array &&
           other->node->access.write == site->node->access.write;
}

/* The access's part, by runs, of what all runs of the launch touch in its array. */
static double footprint_share(const Study *study, const Scope *launch, const Site *site) {
    double runs = 0, bytes = 0;
    SITES_EACH (other, study->outline, launch)
        runs += is_alike(site, other) ? other->runs : 0;
    VEC_EACH (part, study->measure->nodes[launch->node->id].footprint.arrays)
        if (part->array == array_memory(site->node->access.array))
            bytes = site_is_store(site) ? part->written_bytes : part->bytes;
    return runs > 0 ? launch->runs * bytes * site->runs / runs : 0;
}

/* The sectors of its requests. An atomic's load is one request with the store that follows it. */
static double requested(const FlowFinder *f, const Scope *launch, const Site *site) {
    const Site *end = f->study->outline->sites.items + launch->end_site, *asker = site;
    while (site->node->access.is_atomic && asker + 1 < end && !site_is_store(asker))
        asker++;
    return flow_bytes(flows_of(f, asker));
}

/* Sets the flows of `first` and of the like accesses after it. One access may pay for the sectors of others, and ask
 * for theirs once they are merged, so the bounds hold for their sum; what one has no room for goes to the others. */
static void settle_array(const FlowFinder *f, const Scope *launch, const Site *first, size_t channel) {
    const Outline *outline = f->study->outline;
    double wanted = 0, least = 0, most = 0, placed = 0;
    SITES_EACH (site, outline, launch) {
        if (!is_alike(first, site))
            continue;
        if (site < first)
            return;
        const SiteShare *share = share_of(f, site);
        wanted += share->bytes;
        least += share->least;
        most += share->most;
        placed += fmin(share->bytes, share->most);
    }
    double total = fmax(fmin(wanted, most), least);
    SITES_EACH (site, outline, launch) {
        if (!is_alike(first, site))
            continue;
        const SiteShare *share = share_of(f, site);
        double bytes = fmin(share->bytes, share->most);
        if (total > most)
            bytes = most > 0 ? total * share->most / most : share->least;
        else if (total > placed)
            bytes += (total - placed) * (share->most - bytes) / (most - placed);
        Flow *flow = &flows_of(f, site)[channel];
        *own_bytes(site, flow) = bytes;
        flow->variance = wanted > most ? 0 : share->variance;
    }
}

static void settle(const FlowFinder *f, const Scope *launch, size_t channel) {
    SITES_EACH (site, f->study->outline, launch)
        if (is_global(site))
            settle_array(f, launch, site, channel);
}

static void note_estimate(const Study *study, const Scope *launch, const char *message) {
    notes_add(study, launch, note_new(NOTE_KERNEL_ASSUMED, launch->node->loc, message, NULL));
}

static void note_answer(const Study *study, const Scope *launch, const KernelStream *stream,
                        const KernelExchanges *answer, const char *failure) {
    if (!answer->nodes)
        note_estimate(study, launch, failure);
    else if (!stream->is_exact || answer->is_coarse)
        note_estimate(study, launch, "this kernel is too irregular to follow exactly, so its traffic is an estimate");
}

/* What an access moves whatever the caches keep. A rough stream may hold accesses that never happen. */
static double first_touches(const FlowFinder *f, const Site *site) {
    return f->outer.nodes && f->waves.is_exact && !expr_has(site->node->access.offset, EXPR_DATA)
               ? moved(&f->outer, site, CASE_ESTIMATE, f->boundless)
               : 0;
}

static bool passes_first_cache(const Access *access, const void *context) {
    const Level *cache = context;
    return access->array->space == SPACE_GLOBAL && !access->is_atomic && !access->is_volatile &&
           !(access->write && cache->no_write_allocate);
}

/* The answer's caches `smaller` and the next are the one before `channel`, less and more its margin. */
static void note_edge(const FlowFinder *f, const Scope *launch, const KernelExchanges *answer, size_t smaller,
                      size_t channel) {
    const double most_share = 0.05; /* of the channel's traffic, with no note */
    const Study *study = f->study;
    double gap = 0, total = 0;
    SITES_EACH (site, study->outline, launch) {
        if (!answer->nodes || !is_global(site))
            continue;
        total += flow_bytes(&flows_of(f, site)[channel]);
        if (!expr_has(site->node->access.offset, EXPR_DATA))
            gap += moved(answer, site, CASE_ESTIMATE, smaller) - moved(answer, site, CASE_ESTIMATE, smaller + 1);
    }
    if (gap > most_share * total)
        note_estimate(study, launch,
                      arena_printf(study->arena,
                                   "what this kernel reuses is about the size of %s, so its traffic depends on the "
                                   "order of its warps",
                                   study->machine.channels.items[channel - 1].level->name));
}

/* Which blocks share a multiprocessor is the hardware's choice. `is_followed` has the loads that the blocks are taken
 * not to share, and `uneven` the bytes that rest on their all doing alike. */
static void note_placement(const FlowFinder *f, const Scope *launch, const bool *is_followed, double uneven) {
    const double most_share = 0.03; /* of L2's traffic, with no note */
    const Study *study = f->study;
    const KernelShape *shape = study_shape(study, launch);
    double read = 0, total = 0, saved = 0;
    SITES_EACH (site, study->outline, launch) {
        read += is_followed[site->node->id] ? flows_of(f, site)[1].read_bytes : 0;
        total += is_global(site) ? flow_bytes(&flows_of(f, site)[1]) : 0;
    }
    if (uneven > most_share * total)
        note_estimate(study, launch,
                      "some blocks load more than others; each multiprocessor is assumed to have busy ones, and L2 "
                      "moves less if not");
    if (!(read > most_share * total))
        return;
    double kept = shape->cache_bytes * launch_blocks(study, launch) / read;
    int64_t reach = (int64_t)fmin(fmax(kept, (double)shape->resident_blocks - 1), INT32_MAX);
    Arena arena = {0};
    NeighbourRequest request = {is_followed, (int64_t)study->machine.cores, (int64_t)f->sector_bytes, reach};
    const double *shared = neighbours_shares(&arena, study->outline->nest, shape, study->options->bindings, request);
    SITES_EACH (site, study->outline, launch)
        if (is_followed[site->node->id])
            saved += flows_of(f, site)[1].read_bytes * shared[site->node->access.array->index];
    arena_release(&arena);
    if (saved > most_share * total)
        note_estimate(study, launch,
                      "blocks on one multiprocessor may read the same data; they are assumed not to, and L2 moves "
                      "less if they do");
}

/* The model's L1 gives a whole line to each tag. A real one keeps more where few of a line's sectors are in use. */
static void note_sparse_lines(const FlowFinder *f, const Scope *launch, const KernelExchanges *answer,
                              int64_t line_bytes) {
    const double most_share = 0.05; /* of L2's traffic, with no note */
    const Study *study = f->study;
    double again = 0, total = 0;
    SITES_EACH (site, study->outline, launch) {
        if (!answer->nodes || !is_global(site))
            continue;
        total += flow_bytes(&flows_of(f, site)[1]);
        RequestCost each = study_cost(study, launch)->gpu->nodes[site->node->id].each;
        if (site_is_load(site) && each.lines > 1 &&
            2 * each.sectors * f->sector_bytes <= each.lines * (double)line_bytes)
            again += fmin(moved(answer, site, CASE_ESTIMATE, 0), flows_of(f, site)[1].read_bytes) -
                     moved(answer, site, CASE_ESTIMATE, 1);
    }
    if (again > most_share * total)
        note_estimate(study, launch,
                      "this kernel's loads use little of each line, and are assumed to overfill L1 with whole lines; "
                      "L2 moves less if it keeps sectors");
}

/* Blocks that share a multiprocessor lie far apart in the grid, and are taken to share only what a whole wave does.
 * The stream is as if one multiprocessor ran them all, so the others' first touches of that are added. */
static void fill_second_level(FlowFinder *f, const Scope *launch) {
    const Study *study = f->study;
    const KernelShape *shape = study_shape(study, launch);
    const Level *level = study->machine.channels.items[0].level;
    const Nest *nest = study->outline->nest;
    Arena arena = {0};
    int64_t *groups = ARENA_ARRAY(&arena, int64_t, nest->node_count);
    double resident = blocks_resident(study, shape), cores = cores_used(study, shape);
    groups[launch->node->id] = (int64_t)resident;
    KernelOrder order = {passes_first_cache, level, launch->node, groups, .private_among = (int64_t)(resident * cores)};
    KernelStream stream = kernel_stream(&arena, nest, study->options->bindings, order, (int64_t)f->sector_bytes);
    CacheModel cache = cache_of(study, 0, shape->cache_bytes * stream.ordered.group_blocks / resident);
    CacheModel caches[] = {cache, boundless_like(cache), cache_of(study, 0, (double)cache.bytes / size_margin),
                           cache_of(study, 0, (double)cache.bytes * size_margin)};
    KernelExchanges answer =
        kernel_exchanges(&arena, &stream, &(ReuseRequest){caches, COUNT_OF(caches), .rough = true});
    note_answer(study, launch, &stream, &answer,
                "the reuse in this kernel takes too much work to follow; all its requests are assumed to miss L1");
    if (stream.ordered.blurs_blocks && stream.lowered.placements.count)
        note_estimate(study, launch,
                      "the blocks cut across this kernel's rows; its L2 traffic is that of blocks which do not");
    bool *is_followed = ARENA_ARRAY(&arena, bool, nest->node_count);
    double uneven = 0;
    SITES_EACH (site, study->outline, launch) {
        if (!is_global(site))
            continue;
        const Access *access = &site->node->access;
        SiteShare *share = share_of(f, site);
        double asked = *own_bytes(site, flows_of(f, site));
        *share = (SiteShare){asked, .least = access->is_atomic ? 0 : first_touches(f, site), .most = asked};
        if (is_in(site, SPACE_CONSTANT))
            share->bytes = share->most =
                fmin(cores * footprint_share(study, launch, site), site->runs * f->sector_bytes);
        if (access->write || !passes_first_cache(access, level) || !answer.nodes || answer.is_irregular[site->node->id])
            continue;
        double copies = stream.ordered.is_common[site->node->id] ? cores : 1;
        share->bytes = fmax(moved(&answer, site, CASE_ESTIMATE, 0), copies * moved(&answer, site, CASE_ESTIMATE, 1));
        share->variance = variance_of(&answer, site, 0);
        is_followed[site->node->id] = !stream.ordered.is_common[site->node->id];
        double skew = study_cost(study, launch)->gpu->nodes[site->node->id].of_runs.skew;
        uneven += (fmin(share->bytes, asked) - moved(&answer, site, CASE_ESTIMATE, 1)) * (1 - 1 / fmax(skew, 1));
    }
    settle(f, launch, 1);
    note_placement(f, launch, is_followed, uneven);
    note_edge(f, launch, &answer, 2, 1);
    note_sparse_lines(f, launch, &answer, cache.line_bytes);
    arena_release(&arena);
}

static void predict_outer(FlowFinder *f) {
    const Study *study = f->study;
    const Nest *nest = study->outline->nest;
    int64_t *groups = ARENA_ARRAY(&f->arena, int64_t, nest->node_count);
    VEC_EACH (scope, study->outline->scopes)
        if (scope_is_launch(*scope))
            groups[(*scope)->node->id] = study_shape(study, *scope)->resident_blocks * study->machine.cores;
    VEC(CacheModel) caches = {0};
    for (size_t level = 1; level < study->machine.cache_count; level++)
        VEC_PUSH(&f->arena, caches, cache_of(study, level, device_cache_bytes(study, level)));
    CacheModel last = caches.count ? VEC_LAST(caches) : cache_of(study, 0, 0);
    f->boundless = caches.count;
    VEC_PUSH(&f->arena, caches, boundless_like(last));
    VEC_PUSH(&f->arena, caches, cache_of(study, f->boundless, (double)last.bytes / size_margin));
    VEC_PUSH(&f->arena, caches, cache_of(study, f->boundless, (double)last.bytes * size_margin));
    KernelOrder order = {.filter = access_is_global, .group_blocks = groups};
    f->waves = kernel_stream(&f->arena, nest, study->options->bindings, order, (int64_t)f->sector_bytes);
    ReuseRequest request = {caches.items, caches.count, study->options->warm, .rough = true};
    f->outer = kernel_exchanges(&f->arena, &f->waves, &request);
    double fetch_bytes = fmin(GPU_FIGURE(study->machine.target, fetch_bytes), (double)last.line_bytes);
    if (!f->outer.nodes || !f->boundless || fetch_bytes < 2 * (double)cache_shape(&last).sector_bytes)
        return;
    last.sector_bytes = (int64_t)exp2(floor(log2(fetch_bytes)));
    request.caches = &last;
    request.cache_count = 1;
    f->fetched = kernel_exchanges(&f->arena, &f->waves, &request);
}

/* Where the answer is for what `site` moves through `channel`. */
static const KernelExchanges *answer_for(const FlowFinder *f, const Site *site, size_t channel, size_t *cache) {
    bool is_fetched = channel == f->study->machine.cache_count && site_is_load(site) && f->fetched.nodes;
    *cache = is_fetched || channel < 2 ? 0 : channel - 2;
    return is_fetched ? &f->fetched : &f->outer;
}

/* An address that is irregular, but no data, is taken to go through its range once. */
static Case likeliest(const KernelExchanges *answer, const Site *site) {
    return answer->is_irregular[site->node->id] ? CASE_LEAST : CASE_ESTIMATE;
}

/* `channel` supplies the cache before it, which is not the first. */
static void fill_outer_level(FlowFinder *f, const Scope *launch, size_t channel) {
    const Study *study = f->study;
    SITES_EACH (site, study->outline, launch) {
        if (!is_global(site))
            continue;
        size_t cache = 0;
        const KernelExchanges *answer = answer_for(f, site, channel, &cache);
        double above = *own_bytes(site, &flows_of(f, site)[channel - 1]);
        if (channel == 2 && site->node->access.is_atomic)
            above = requested(f, launch, site);
        SiteShare *share = share_of(f, site);
        *share = (SiteShare){.least = first_touches(f, site), .most = above};
        if (answer == &f->fetched)
            share->most *= GPU_FIGURE(study->machine.target, fetch_bytes) / f->sector_bytes;
        share->bytes =
            answer->nodes ? moved(answer, site, likeliest(answer, site), cache) : footprint_share(study, launch, site);
        share->variance = answer->nodes ? variance_of(answer, site, cache) : 0;
    }
    settle(f, launch, channel);
}

/* The store's part, by requests, of one pass of every thread through its array. */
static double local_first_stores(const FlowFinder *f, const Scope *launch, const Site *site) {
    const Study *study = f->study;
    const KernelShape *shape = study_shape(study, launch);
    const Expr *declared = site->node->access.array->bytes;
    int64_t bytes = 0;
    if (!site_is_store(site) || !declared || !bindings_evaluate(study->options->bindings, declared, &bytes))
        return 0;
    double asked = 0;
    SITES_EACH (other, study->outline, launch)
        asked += is_alike(site, other) ? flows_of(f, other)->write_bytes : 0;
    double pass = launch->runs * shape->blocks * (double)shape->threads * (double)bytes;
    return flows_of(f, site)->write_bytes * fmin(1, pass / asked);
}

/* Each resident thread has local memory of its own, which the next one in its place takes over. A cache that is too
 * small for them all writes back each thread's arrays, and otherwise hits as often as it has room. */
static void fill_local(const FlowFinder *f, const Scope *launch) {
    const Study *study = f->study;
    const KernelShape *shape = study_shape(study, launch);
    double of_block = (double)shape->local_bytes * (double)shape->threads;
    double of_core = of_block * blocks_resident(study, shape);
    double of_device = fmin(of_core * study->machine.cores, of_block * shape->blocks);
    if (shape->spilled_registers)
        note_estimate(study, launch, "this kernel's registers are estimated to spill; that is assumed to stay in L1");
    SITES_EACH (site, study->outline, launch) {
        if (!is_in(site, SPACE_LOCAL) || !(flow_bytes(flows_of(f, site)) > 0))
            continue;
        Flow *flows = flows_of(f, site);
        double missed = site_is_store(site) ? 1 : fmax(0, 1 - shape->cache_bytes / of_core);
        *own_bytes(site, &flows[1]) = flow_bytes(flows) * missed;
        for (size_t level = 1; level < study->machine.cache_count; level++) {
            missed = fmax(0, fmin(missed, 1 - device_cache_bytes(study, level) / of_device));
            *own_bytes(site, &flows[level + 1]) =
                missed > 0 ? fmax(flow_bytes(flows) * missed, local_first_stores(f, launch, site)) : 0;
        }
        notes_add(study, site->scope,
                  note_new(NOTE_KERNEL_ASSUMED, launch->node->loc,
                           "local memory is assumed to hit in each cache as often as that has room for it", NULL));
    }
}

/* Sampling may fall short of what must move at least once. */
static void raise_to_footprint(const FlowFinder *f, const ArrayFootprint *part, size_t channel) {
    const Outline *outline = f->study->outline;
    double read = 0, written = 0;
    VEC_EACH (site, outline->sites)
        if (site_is_access(site) && array_memory(site->node->access.array) == part->array) {
            read += flows_of(f, site)[channel].read_bytes;
            written += flows_of(f, site)[channel].write_bytes;
        }
    VEC_EACH (site, outline->sites)
        if (site_is_access(site) && array_memory(site->node->access.array) == part->array) {
            Flow *flow = &flows_of(f, site)[channel];
            flow->read_bytes *= read > 0 ? fmax(1, (part->bytes - part->written_bytes) / read) : 1;
            flow->write_bytes *= written > 0 ? fmax(1, part->written_bytes / written) : 1;
        }
}

/* The least and the most stand to the estimate as they do in the stream, for all the like accesses together. */
static void fill_cases(const FlowFinder *f, const Scope *launch) {
    const Study *study = f->study;
    SITES_EACH (site, study->outline, launch) {
        if (!site_is_access(site))
            continue;
        size_t cache = 0;
        const KernelExchanges *answer = answer_for(f, site, study->machine.cache_count, &cache);
        double bytes = flow_bytes(&flows_of(f, site)[machine_main_channel(&study->machine)]);
        double likely = 0, cases[CASE_COUNT] = {0};
        SITES_EACH (other, study->outline, launch) {
            if (!answer->nodes || !(bytes > 0))
                break;
            for (Case which = 0; is_alike(site, other) && which < CASE_COUNT; which++)
                cases[which] += moved(answer, other, which, cache);
            likely += is_alike(site, other) ? moved(answer, other, likeliest(answer, other), cache) : 0;
        }
        for (Case which = 0; which < CASE_COUNT; which++)
            f->traffic[site_index(study->outline, site)].memory_bytes[which] =
                which != CASE_ESTIMATE && likely > 0 ? bytes * cases[which] / likely : bytes;
    }
}

/* A constant that all lanes share is an operand, and no instruction. */
static double instructions_in(const WarpNode *nodes, const NodeList *body) {
    double count = 0;
    VEC_EACH (item, *body) {
        const Node *node = *item;
        const CompiledNode *own = &nodes[node->id].compiled;
        if (node_body(node))
            count += instructions_in(nodes, node_body(node)) * (node->kind == NODE_LOOP ? (double)own->copies : 1);
        else if (node->kind == NODE_ACCESS && node->access.array->space != SPACE_CONSTANT)
            count += own->kept + own->index_instructions;
        else
            count += node->kind == NODE_OPERATION && node->operation.op_class != OP_MOVE;
    }
    return count;
}

/* Code that outgrows its cache is read again for each block; the multiprocessors that share it are taken to be in step.
 */
static void fill_code(const Study *study, const Scope *launch) {
    const Target *target = study->machine.target;
    KernelCost *gpu = study_cost(study, launch)->gpu;
    double bytes =
        instructions_in(gpu->nodes, launch_loops(launch->node).body) * GPU_FIGURE(target, code.instruction_bytes);
    if (!(bytes > GPU_FIGURE(target, code.cache_bytes)) || study->machine.cache_count < 2)
        return;
    gpu->code_bytes = launch->runs * ceil(gpu->shape->blocks / GPU_FIGURE(target, code.shared_by)) * bytes;
    note_estimate(study, launch,
                  arena_printf(study->arena,
                               "its code, about %s when unrolled, outgrows the cache for instructions; what it reads "
                               "from L2 is an estimate",
                               quantity_bytes(bytes).text));
}

/* Blocks drift apart, and a wave is no box. That hardly matters unless the same data is fetched over and over. */
static void note_refetching(const FlowFinder *f, const Scope *launch) {
    enum { MOST_PASSES = 3 };
    const Study *study = f->study;
    double read = 0;
    SITES_EACH (site, study->outline, launch)
        if (is_global(site) && !expr_has(site->node->access.offset, EXPR_DATA))
            read += flows_of(f, site)[study->machine.cache_count].read_bytes;
    if (study->machine.cache_count > 1 &&
        read > MOST_PASSES * launch->runs * study->measure->nodes[launch->node->id].footprint.bytes)
        note_estimate(
            study, launch,
            "this kernel fetches its data many times; its blocks are assumed to stay in step, and main memory "
            "moves more if they drift apart");
}

/* Each real wave strides through all the data, so neighbours may meet only after a cache has lost them. */
static void note_striding(const FlowFinder *f, const Scope *launch) {
    const Study *study = f->study;
    if (f->waves.ordered.takes_in_loop && f->boundless && study_shape(study, launch)->waves > 1 &&
        study->measure->nodes[launch->node->id].footprint.bytes > device_cache_bytes(study, f->boundless))
        note_estimate(study, launch,
                      "this kernel strides through its data in several waves; they are assumed to go together, and "
                      "main memory moves more if they share data");
}

/* Between loops and barriers, the streams take a thread's loads together, and a GPU takes a warp's in turn with other
 * warps'. That matters if several loads are scattered over more lines than the cache at `level` has. */
static void note_scattering(const FlowFinder *f, const Scope *launch, size_t level) {
    enum { MOST_LINES = 4 };        /* of a request that is not scattered */
    const double most_share = 0.05; /* of the traffic, with no note */
    const Study *study = f->study;
    const KernelShape *shape = study_shape(study, launch);
    const WarpNode *nodes = study_cost(study, launch)->gpu->nodes;
    double loads = 0, lines = 0, hits = 0, total = 0;
    SITES_EACH (site, study->outline, launch) {
        const Flow *flows = flows_of(f, site);
        const WarpNode *own = &nodes[site->node->id];
        total += is_global(site) ? flow_bytes(&flows[level + 1]) : 0;
        if (!is_in(site, SPACE_GLOBAL) || !site_is_load(site) || own->each.lines <= MOST_LINES)
            continue;
        loads += own->compiled.kept;
        lines += own->compiled.kept * own->each.lines;
        hits += flows[level].read_bytes - flows[level + 1].read_bytes;
    }
    double warps = blocks_resident(study, shape) * (double)shape->warps * (level ? cores_used(study, shape) : 1);
    CacheModel cache = cache_of(study, level, level ? device_cache_bytes(study, level) : shape->cache_bytes);
    if (loads > 1 && hits > most_share * total && warps * lines * (double)cache.line_bytes > (double)cache.bytes)
        note_estimate(study, launch,
                      arena_printf(study->arena,
                                   "this kernel's scattered loads overfill %s, so its traffic depends on the order of "
                                   "its warps",
                                   study->machine.channels.items[level].level->name));
}

static void fill_launch(FlowFinder *f, const Scope *launch) {
    const Study *study = f->study;
    const Machine *machine = &study->machine;
    fill_second_level(f, launch);
    for (size_t channel = 2; channel <= machine->cache_count; channel++) {
        const Level *cache = machine->channels.items[channel - 1].level;
        if (cache->shared_by.value < machine->cores)
            note_estimate(study, launch,
                          arena_printf(study->arena, "the parts of %s are assumed to work as one cache", cache->name));
        fill_outer_level(f, launch, channel);
    }
    note_answer(study, launch, &f->waves, &f->outer,
                "the reuse in this kernel takes too much work to follow; main memory is assumed to move its data once");
    note_refetching(f, launch);
    note_striding(f, launch);
    for (size_t level = 0; level < machine->cache_count; level++)
        note_scattering(f, launch, level);
    if (f->boundless)
        note_edge(f, launch, &f->outer, f->boundless + 1, machine->cache_count);
    fill_local(f, launch);
    fill_code(study, launch);
}

void launch_flows_fill(const Study *study, SiteTraffic *traffic) {
    FlowFinder f = {study, traffic, .sector_bytes = (double)caches_footprint_line_bytes(study->machine.target)};
    f.shares = ARENA_ARRAY(&f.arena, SiteShare, study->outline->sites.count);
    if (study->machine.cache_count)
        predict_outer(&f);
    VEC_EACH (scope, study->outline->scopes)
        if (study->machine.cache_count && scope_is_launch(*scope) && (*scope)->runs > 0 &&
            !error_is_set(&study_shape(study, *scope)->failure))
            fill_launch(&f, *scope);
    for (size_t channel = 1; f.waves.is_exact && !study->options->warm && channel <= study->machine.cache_count;
         channel++)
        VEC_EACH (part, study->measure->footprint.arrays)
            raise_to_footprint(&f, part, channel);
    VEC_EACH (scope, study->outline->scopes)
        if (scope_is_launch(*scope))
            fill_cases(&f, *scope);
    arena_release(&f.arena);
}
