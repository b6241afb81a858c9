#include "models/cost/traffic.h"

#include "models/base/integer.h"
#include "models/cost/compiler.h"
#include "models/cost/model.h"
#include "models/cost/threads.h"

typedef struct {
    Arena *arena;
    const Outline *outline;
    const Measure *measure;
    const Machine *machine;
    const CachePlan *plan;
    bool is_best;
    SiteTraffic *traffic;
} Router;

static const NodeMeasure *measure_of(const Router *router, const Site *site) {
    return &router->measure->nodes[site->node->id];
}

static SiteTraffic *traffic_of(const Router *router, const Site *site) {
    return &router->traffic[site_index(router->outline, site)];
}

static Exchange exchange_of(const Router *router, const Site *site, Case which, size_t model) {
    const Exchange *exchanges = measure_of(router, site)->exchanges[which];
    return exchanges ? exchanges[model] : (Exchange){0};
}

static bool is_threaded(const Router *router, const Scope *scope) {
    return scope->team && scope->threads > 1 && router->machine->model->threads_partition_caches;
}

/* Data that every thread reads, as b in a matrix product shared out by rows. */
static bool is_common(const Site *site) {
    return site_is_load(site) && !site->node->access.is_private && !(site->moves & scope_bit(site->scope->team));
}

/* How many of a cache's `instances` fetch a datum that `site` reads. Threads take neighbouring iterations of the
 * collapsed loops, so each loop that moves the address divides the instances that are left among its iterations, and
 * each that does not has them fetch the same data. */
static double copies_fetched(const Site *site, double instances) {
    double copies = 1;
    if (!site_is_load(site) || site->node->access.is_private)
        return copies;
    for (const Scope *scope = site->scope->team; scope && scope_holds(scope, site->scope);
         scope = threads_collapsed(scope)) {
        double parts = fmax(fmin(instances, scope_trips(scope)), 1);
        copies *= site->moves & scope_bit(scope) ? 1 : parts;
        instances /= parts;
    }
    return copies;
}

static size_t model_for(const Router *router, const Site *site, size_t level) {
    const LevelViews *views = &router->plan->levels[level];
    return is_threaded(router, site->scope) && !is_common(site) ? views->slice : views->whole;
}

/* The channel that supplies `site`'s misses in cache `level`. */
static size_t channel_below(const Router *router, const Site *site, size_t level) {
    const Machine *machine = router->machine;
    return level + 1 < machine->cache_count ? level + 1 : machine->home[site->node->access.array->index];
}

static bool passes_caches_by(const Router *router, const Site *site) {
    const Machine *machine = router->machine;
    return machine->cache_count == 0 || machine_is_uncached(machine, machine->home[site->node->access.array->index]);
}

/* Whether a store's place is always loaded earlier in the same body. */
static bool updates(const Router *router, const Site *store) {
    SITES_EACH (site, router->outline, store->scope)
        if (site < store && site_is_load(site) && site->node->access.array == store->node->access.array &&
            site->node->access.offset == store->node->access.offset && site->runs >= store->runs)
            return true;
    return false;
}

/* The share of a store's fills that happen. Where main memory is not read for stores, no cache fetches a line that a
 * stream of them overwrites whole, which leaves about one for each run of the inner loop. */
static double fetched_share(const Router *router, const Site *site, size_t level) {
    const Machine *machine = router->machine;
    const Level *memory = machine->channels.items[machine->home[site->node->access.array->index]].level;
    const Scope *loop = site->scope;
    if (!memory || !memory->no_write_allocate || !site_is_store(site) || !loop->parent)
        return 1;
    double bytes = (double)site->node->access.bytes;
    if (site->gathers || site->runs < loop->iterations || fabs(site->stride_bytes[loop->depth]) != bytes ||
        updates(router, site))
        return 1;
    double line_bytes = (double)router->plan->models.items[router->plan->levels[level].whole].line_bytes;
    return fmin(line_bytes / (scope_trips(loop) * bytes), 1);
}

static double usable_register_bytes(const Machine *machine) {
    return compiler_habits.tile_share * CORE_FIGURE(machine->target, register_bytes);
}

static double element_bytes(const Site *site) {
    return (double)site->node->access.bytes / fmax(site->node->access.lanes, 1);
}

/* The side of the square block of results that the registers hold. Accumulators are at least 32 bits wide. */
static double register_tile_side(const Router *router, const Site *site) {
    double side = sqrt(usable_register_bytes(router->machine) / fmax(element_bytes(site), 4));
    return fmax(side, figure_or(router->machine->target->matrix_tile, 1));
}

/* The same for the registers and the first level together, which no tiling of the loops alone can express. */
static double core_tile_side(const Router *router, const Site *site) {
    double bytes = (double)router->plan->models.items[router->plan->levels[0].whole].bytes;
    return sqrt((usable_register_bytes(router->machine) + compiler_habits.tile_share * bytes) /
                fmax(element_bytes(site), 2));
}

/* Register blocking: bytes as written / reuse. The reuse is the product of the trips of the loops that leave the
 * address unchanged; for a value that is only read, it is at most one `side` of a tile. */
static double blocked_bytes(const Router *router, const Site *site, double side) {
    bool is_update = router->outline->dependences.reductions[site->node->id].kind != REDUCTION_NONE;
    LoopSet still = 0;
    for (const Scope *scope = site->scope; scope->node; scope = scope->parent) {
        bool is_summed = scope->carries == CARRIES_REDUCTION ||
                         (scope->carries == CARRIES_SEQUENCE && scope->can_move_inwards && is_update);
        if ((scope->carries != CARRIES_SEQUENCE || scope->can_move_inwards) && !(site->moves & scope_bit(scope)) &&
            (is_summed || (site_is_load(site) && !(site->varies & scope_bit(scope)))))
            still |= scope_bit(scope);
    }
    double reuse = scope_extent(site->scope, still);
    if (site_is_load(site) && !(site->varies & still))
        reuse = fmin(reuse, side);
    return site->runs * (double)site->node->access.bytes / fmax((double)site->node->access.packing, 1) / reuse;
}

/* Lowers `flow` to `bytes`, but not under what passes through it from `below`. */
static void lower_flow(Flow *flow, const Flow *below, double bytes) {
    flow->read_bytes = fmin(flow->read_bytes, fmax(bytes, below->read_bytes));
    flow->write_bytes = fmin(flow->write_bytes, fmax(bytes, below->write_bytes));
    flow->conflict_bytes = fmin(flow->conflict_bytes, flow_bytes(flow));
}

/* Once short loops are unrolled, a local array that only they index is as good as a few scalars. */
double traffic_register_bytes(const Measure *measure, const Site *access) {
    const NodeMeasure *measured = &measure->nodes[access->node->id];
    const Scope *host = scope_host(access->scope);
    double bytes = (double)(measured->register_read_bytes + measured->register_write_bytes);
    bool stays = access->node->access.array->kind == ARRAY_LOCAL && host != access->scope &&
                 !(access->moves & scope_bit(host)) && !access->node->access.is_volatile && scope_is_innermost(host);
    return stays ? bytes / fmax(scope_trips(host), 1) : bytes;
}

/* A library, and the best schedule, copy each tile to a buffer of its own, where its rows cannot conflict. */
static bool packs_tiles(const Router *router, const Site *site) {
    return site->scope->tuned && (router->is_best || !router->outline->scopes.items[0]->tuned);
}

static Exchange without_conflicts(Exchange exchange) {
    double bytes = exchange.fill_bytes + exchange.write_back_bytes;
    double kept = bytes > 0 ? fmin(fmax(1 - exchange.conflict_bytes / bytes, 0), 1) : 1;
    return (Exchange){exchange.fill_bytes * kept, exchange.write_back_bytes * kept, exchange.variance * kept * kept, 0};
}

/* The least case also takes branches differently, so the two are compared for each run. */
static double avoidable_share(const Router *router, const Site *site, size_t model) {
    double least_runs = (double)measure_of(router, site)->runs[CASE_LEAST];
    Exchange least = exchange_of(router, site, CASE_LEAST, model);
    Exchange estimate = exchange_of(router, site, CASE_ESTIMATE, model);
    double bytes = estimate.fill_bytes + estimate.write_back_bytes;
    if (!site->gathers || !(least_runs > 0) || !(bytes > 0))
        return 0;
    return fmax(1 - (least.fill_bytes + least.write_back_bytes) * site->runs / least_runs / bytes, 0);
}

/* What is kept in a register over a loop of threads, or of a private array, is kept by each thread for itself. */
static double core_bytes(const Router *router, const Site *site) {
    const Access *access = &site->node->access;
    const Scope *team = site->scope->team;
    double bytes = traffic_register_bytes(router->measure, site);
    bool is_each = is_threaded(router, site->scope) && !(site->moves & scope_bit(team)) &&
                   (access->is_private || (team->node->loop.origin == LOOP_ADDED && team->written_threads));
    if (!is_each)
        return bytes;
    double once = fmin(bytes, team->runs * (double)access->bytes * scope_extent(site->scope, site->moves));
    return fmax(bytes, fmin(once * team->threads, site->runs * (double)access->bytes));
}

/* What it would move if every execution missed. One that is not aligned to its width may straddle lines. */
static double most_bytes(const Router *router, const Site *site, size_t level) {
    const Access *access = &site->node->access;
    double line = (double)router->plan->models.items[router->plan->levels[level].whole].line_bytes;
    int64_t aligned = int_gcd((int64_t)fmin(element_bytes(site), line), expr_constant_term(access->offset));
    for (size_t k = 0; k < expr_term_count(access->offset); k++)
        aligned = int_gcd(aligned, expr_term(access->offset, k).coefficient);
    return site->runs * line * ceil((double)(access->bytes - aligned) / line + 1);
}

/* A sampled estimate may pass what is possible. A site may stand for its neighbours in the same loop, so the limit is
 * theirs together. */
static double limited(const Router *router, const Site *site, size_t level, double bytes, bool is_write_back) {
    double most = most_bytes(router, site, level);
    SITES_EACH (other, router->outline, site->scope) {
        if (most >= bytes)
            break;
        if (other != site && site_is_access(other) && other->node->access.array == site->node->access.array &&
            (!is_write_back || site_is_store(other)))
            most += most_bytes(router, other, level);
    }
    return fmin(bytes, most);
}

static void route_access(const Router *router, const Site *site) {
    const Machine *machine = router->machine;
    Flow *flows = traffic_of(router, site)->flows = ARENA_ARRAY(router->arena, Flow, machine->channels.count);
    bool direct = passes_caches_by(router, site);
    Flow *first = &flows[direct ? machine->home[site->node->access.array->index] : 0];
    *(site_is_store(site) ? &first->write_bytes : &first->read_bytes) = core_bytes(router, site);
    for (size_t level = 0; level < machine->cache_count && !direct; level++) {
        Exchange exchange = exchange_of(router, site, CASE_ESTIMATE, model_for(router, site, level));
        if (router->plan->levels[level].stores_without_fill && site_is_store(site) && !updates(router, site))
            exchange.fill_bytes = 0;
        exchange.fill_bytes =
            limited(router, site, level, exchange.fill_bytes, false) * fetched_share(router, site, level);
        exchange.write_back_bytes = limited(router, site, level, exchange.write_back_bytes, true);
        exchange.conflict_bytes = fmin(exchange.conflict_bytes, exchange.fill_bytes + exchange.write_back_bytes);
        if (packs_tiles(router, site))
            exchange = without_conflicts(exchange);
        flows[channel_below(router, site, level)] =
            (Flow){exchange.fill_bytes, exchange.write_back_bytes, exchange.conflict_bytes, exchange.variance,
                   avoidable_share(router, site, model_for(router, site, level))};
    }
    if (!site->scope->tuned)
        return;
    if (router->is_best && machine->model->stages_tiles && machine->cache_count > 1 && !direct && !site->gathers)
        lower_flow(&flows[1], &flows[channel_below(router, site, 1)],
                   blocked_bytes(router, site, core_tile_side(router, site)));
    lower_flow(first, direct ? &(Flow){0} : &flows[channel_below(router, site, 0)],
               blocked_bytes(router, site, register_tile_side(router, site)));
}

/* What one array's accesses in a parallel loop move below one cache. */
typedef struct {
    double own, pooled;
    double copies; /* how often each line is brought in, at least */
} TeamBytes;

/* The factor by which threads change traffic that was worked out for one of them. Reuse inside the parallel loop has
 * only a thread's slice to live in, but the loop's first touches, `first` bytes in all, hit if the data has stayed in
 * the slices of all. Data that several threads read is fetched once for each instance of the cache that they use. */
static double team_factor(TeamBytes bytes, double first) {
    if (!(bytes.own > 0))
        return 1;
    if (bytes.copies > 1)
        return fmax(1, bytes.copies * fmin(first, bytes.own) / bytes.own);
    return fmin(1, (fmax(bytes.own - first, 0) + fmin(first, bytes.pooled)) / bytes.own);
}

static bool accesses(const Site *site, const ArrayFootprint *array) {
    return site_is_access(site) && array_memory(site->node->access.array) == array->array;
}

static void share_array(const Router *router, const Scope *team, const ArrayFootprint *array, size_t level) {
    const Machine *machine = router->machine;
    double instances = machine_instances_used(machine, machine->channels.items[level].level, team->threads);
    TeamBytes reads = {.copies = INFINITY}, writes = {.copies = 1};
    bool is_private = threads_use_copies(router->outline, team, array->array);
    SITES_EACH (site, router->outline, team) {
        if (!accesses(site, array))
            continue;
        Exchange own = exchange_of(router, site, CASE_ESTIMATE, model_for(router, site, level));
        Exchange pooled = exchange_of(router, site, CASE_ESTIMATE, router->plan->levels[level].pooled);
        reads = (TeamBytes){reads.own + own.fill_bytes, reads.pooled + pooled.fill_bytes,
                            fmin(reads.copies, copies_fetched(site, instances))};
        writes = (TeamBytes){writes.own + own.write_back_bytes, writes.pooled + pooled.write_back_bytes, 1};
    }
    if (is_private)
        reads.copies = writes.copies = team->threads;
    double runs = is_private ? 1 : team->runs;
    double read_factor = team_factor(reads, runs * array->bytes);
    double write_factor = team_factor(writes, runs * array->written_bytes);
    SITES_EACH (site, router->outline, team) {
        if (!accesses(site, array) || passes_caches_by(router, site))
            continue;
        Flow *flow = &traffic_of(router, site)->flows[channel_below(router, site, level)];
        flow->read_bytes = limited(router, site, level, flow->read_bytes * read_factor, false);
        flow->write_bytes = limited(router, site, level, flow->write_bytes * write_factor, true);
        flow->conflict_bytes = fmin(flow->conflict_bytes, flow_bytes(flow));
    }
}

/* What could stay in registers is still loaded and stored as often as it misses. */
static void load_what_misses(const Router *router, const Site *site) {
    if (passes_caches_by(router, site))
        return;
    Flow *flows = traffic_of(router, site)->flows;
    double *own = site_is_store(site) ? &flows->write_bytes : &flows->read_bytes;
    for (size_t level = 0; level < router->machine->cache_count; level++) {
        const Flow *below = &flows[channel_below(router, site, level)];
        double line = (double)router->plan->models.items[router->plan->levels[level].whole].line_bytes;
        double misses = fmin(fmax(below->read_bytes, below->write_bytes) / line, site->runs);
        *own = fmax(*own, misses * fmin((double)site->node->access.bytes, line));
    }
}

/* Scales the least and the most traffic by the factor that threads and schedule have applied to the estimate. */
static void spread_cases(const Router *router, const Site *site) {
    const Machine *machine = router->machine;
    SiteTraffic *traffic = traffic_of(router, site);
    double measured[CASE_COUNT], estimate = flow_bytes(&traffic->flows[machine_main_channel(machine)]);
    if (machine->home[site->node->access.array->index] != machine_main_channel(machine))
        return;
    for (Case which = 0; which < CASE_COUNT; which++) {
        measured[which] = (double)measure_of(router, site)->runs[which];
        if (machine->cache_count) {
            Exchange exchange = exchange_of(router, site, which, model_for(router, site, machine->cache_count - 1));
            measured[which] = exchange.fill_bytes + exchange.write_back_bytes;
        }
    }
    for (Case which = 0; which < CASE_COUNT; which++) {
        if (measured[CASE_ESTIMATE] > 0)
            traffic->memory_bytes[which] = estimate * measured[which] / measured[CASE_ESTIMATE];
        else if (machine->cache_count)
            traffic->memory_bytes[which] = measured[which];
    }
}

const SiteTraffic *traffic_find(Arena *arena, const Outline *outline, const Measure *measure, const Machine *machine,
                                const CachePlan *plan, SchedulePolicy policy) {
    Router router = {arena,
                     outline,
                     measure,
                     machine,
                     plan,
                     policy == POLICY_BEST,
                     ARENA_ARRAY(arena, SiteTraffic, outline->sites.count)};
    VEC_EACH (site, outline->sites)
        if (site_is_access(site))
            route_access(&router, site);
    VEC_EACH (scope, outline->scopes) {
        if ((*scope)->team != *scope || !is_threaded(&router, *scope))
            continue;
        VEC_EACH (array, measure->nodes[(*scope)->node->id].footprint.arrays)
            for (size_t level = 0; level < machine->cache_count; level++)
                share_array(&router, *scope, array, level);
    }
    VEC_EACH (site, outline->sites)
        if (site_is_access(site)) {
            load_what_misses(&router, site);
            spread_cases(&router, site);
        }
    return router.traffic;
}
