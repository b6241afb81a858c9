#include "models/count/traffic.h"

#include "models/base/map.h"

#include <math.h>

/* The accesses of one loop body to the same line or so. Only the first to happen pays, so what counts for them all is
 * the probability that any does. */
typedef struct {
    const Expr *touched, *written;
    const Node *first, *first_write;
} Neighbours;

typedef struct {
    Arena *scratch;
    const TrafficInput *in;
    Map neighbours;
    Neighbours **groups; /* by placement */
    Map loop_fills;      /* from a loop to the bytes that its own accesses fill, for each cache */
    double *table_bytes; /* for each array, what accesses outside the stream have been charged for filling it, */
    double *dirty_bytes; /* and for writing it back */
} Charger;

static Neighbours *find_neighbours(Charger *c, const Placement *p) {
    enum { LINE_BYTES = 64 };
    const Expr *offset = p->reference.access->access.offset;
    int64_t constant = expr_divisor(offset) == 1 ? expr_constant_term(offset) : 0;
    const Expr *line = expr_offset(c->in->pool, offset, -int_floor_mod(constant, LINE_BYTES));
    const char *key = arena_printf(c->scratch, "%zu %zu %u %La", p->loop ? p->loop->id + 1 : 0, p->reference.array,
                                   line->id, p->points);
    Neighbours *found = map_get_string(&c->neighbours, key);
    if (!found) {
        const Expr *never = expr_constant(c->in->pool, 0);
        found = arena_copy(c->scratch, &(Neighbours){never, never, p->reference.access, NULL}, sizeof *found);
        map_put_string(c->scratch, &c->neighbours, key, found);
    }
    return found;
}

static const Neighbours *neighbours_of(const Charger *c, const Placement *p) {
    return c->groups[p - c->in->lowered->placements.items];
}

static const Exchange *streamed(const TrafficInput *in, const Placement *p, size_t cache) {
    static const Exchange nothing;
    if (!in->reuse || p->kind == PLACED_NOWHERE)
        return &nothing;
    return &in->reuse->exchanges[p->index * in->request->cache_count + cache];
}

static void survey(Charger *c, const Placement *p) {
    Neighbours *neighbours = c->groups[p - c->in->lowered->placements.items] = find_neighbours(c, p);
    neighbours->touched = expr_or(c->in->pool, neighbours->touched, p->condition);
    if (p->reference.write) {
        neighbours->written = expr_or(c->in->pool, neighbours->written, p->condition);
        neighbours->first_write = neighbours->first_write ? neighbours->first_write : p->reference.access;
    }
    const void *key = p->loop ? (const void *)p->loop : c;
    double *fills = map_get(&c->loop_fills, key);
    if (!fills) {
        fills = ARENA_ARRAY(c->scratch, double, c->in->request->cache_count);
        map_put(c->scratch, &c->loop_fills, key, fills);
    }
    for (size_t cache = 0; p->kind == PLACED_EXACTLY && cache < c->in->request->cache_count; cache++)
        fills[cache] += streamed(c->in, p, cache)->fill_bytes;
}

static double transfer_bytes(const CacheModel *cache) {
    return (double)(cache->sector_bytes ? cache->sector_bytes : cache->line_bytes);
}

/* How often a uniformly random access to a table of `table` lines misses in an LRU cache of `capacity` lines, through
 * which `others` more lines pass for each access. This is Che's approximation: a line stays for the time t in which
 * table * (1 - exp(-t / table)) + others * t lines arrive, and misses if it is not drawn again within it. */
static double random_miss_rate(double accesses, double table, double others, double capacity) {
    enum { MOST_STEPS = 64 };
    if (table * -expm1(-accesses / table) + others * accesses <= capacity)
        return 0;
    double time = 0, step = INFINITY;
    for (int k = 0; k < MOST_STEPS && step > 1e-12 * time; k++) { /* Newton's method: the function is concave */
        double drawn = -expm1(-time / table);
        step = (capacity - table * drawn - others * time) / (1 - drawn + others);
        time += step;
    }
    return exp(-time / table);
}

static double table_bytes_of(const Charger *c, const Placement *p) {
    if (isfinite(p->span_bytes))
        return p->span_bytes;
    VEC_EACH (array, c->in->footprint->arrays)
        if (array->array == p->reference.array)
            return array->bytes;
    return (double)p->reference.bytes;
}

/* The share of a scattered access's transfers that miss, besides those of one orderly pass. A window that moves is a
 * table of its own size, past which the lines that it moves over stream too. Where the stream does not hold the access,
 * each sweep after the first fetches the table again, unless a whole sweep fits. */
static double missed_share(const Charger *c, const Placement *p, size_t k, double most) {
    const CacheModel *cache = &c->in->request->caches[k];
    const double *fills = map_get(&c->loop_fills, p->loop ? (const void *)p->loop : c);
    double unit = transfer_bytes(cache), table = ceil(table_bytes_of(c, p) / unit);
    double accesses = most / unit, others = fills[k] / most, capacity = (double)cache->bytes / unit;
    if (!p->has_pattern || p->window_bytes >= table * unit)
        return random_miss_rate(accesses, table, others, capacity);
    double window = ceil(p->window_bytes / unit), passed = fmin(1, table * p->sweeps / accesses);
    double missed = window > 1 ? random_miss_rate(accesses, window, others + passed, capacity) : 0;
    if (p->kind == PLACED_NOWHERE && accesses > table && table + others * accesses / p->sweeps > capacity)
        missed += (1 - missed) * fmin(1, table * (p->sweeps - 1) / (accesses - table));
    return missed;
}

/* Adds to `least`, the traffic of a scattered access at its best, what it costs in case `which`. */
static Exchange scattered(Charger *c, const Placement *p, size_t k, Case which, Exchange least) {
    const CacheModel *cache = &c->in->request->caches[k];
    double most = placement_missing_bytes(p, transfer_bytes(cache));
    double missed = which == CASE_ESTIMATE || p->has_pattern ? missed_share(c, p, k, most) : which == CASE_MOST;
    const Neighbours *neighbours = neighbours_of(c, p);
    if (neighbours->first == p->reference.access && !(p->reference.write && cache->no_write_allocate))
        least.fill_bytes += missed * fmax(0, most - least.fill_bytes);
    if (neighbours->first_write == p->reference.access)
        least.write_back_bytes += missed * fmax(0, most - least.write_back_bytes);
    return least;
}

/* At best, each line of a table is fetched once. Returns what `p` adds to the bytes charged for that so far. */
static double first_touches(const Charger *c, const Placement *p, double *charged) {
    enum { LINE_BYTES = 64 };
    double table = ceil(table_bytes_of(c, p) / LINE_BYTES) * LINE_BYTES;
    double added = fmax(0, fmin(placement_missing_bytes(p, LINE_BYTES), table - charged[p->reference.array]));
    charged[p->reference.array] += added;
    return added;
}

static void add_exchange(Exchange *total, const Exchange *part, double fill_bytes, double write_back_bytes) {
    double before = part->fill_bytes + part->write_back_bytes;
    double scale = before > 0 ? (fill_bytes + write_back_bytes) / before : 1;
    total->fill_bytes += fill_bytes;
    total->write_back_bytes += write_back_bytes;
    total->variance += part->variance * scale * scale;
    total->conflict_bytes += part->conflict_bytes * scale;
}

static void charge_uncertain(Charger *c, const Placement *p, Exchange **totals) {
    const TrafficInput *in = c->in;
    const Neighbours *neighbours = neighbours_of(c, p);
    Exchange table = {0};
    if (p->kind == PLACED_NOWHERE) {
        table.fill_bytes = first_touches(c, p, c->table_bytes);
        table.write_back_bytes = p->reference.write ? first_touches(c, p, c->dirty_bytes) : 0;
    }
    double share = placement_real_share(p);
    for (Case which = 0; which < CASE_COUNT; which++) {
        double touched = probability_of(in->probabilities, neighbours->touched, which);
        double written = probability_of(in->probabilities, neighbours->written, which);
        for (size_t k = 0; k < in->request->cache_count; k++) {
            const CacheModel *cache = &in->request->caches[k];
            Exchange part = *streamed(in, p, k);
            if (p->kind == PLACED_NOWHERE && !(in->request->warm && in->footprint->bytes <= (double)cache->bytes))
                part = table;
            if (p->kind != PLACED_EXACTLY)
                part = scattered(c, p, k, which, part);
            add_exchange(&totals[which][k], &part,
                         share * placement_thinned(p, transfer_bytes(cache), part.fill_bytes, touched),
                         share * placement_thinned(p, transfer_bytes(cache), part.write_back_bytes,
                                                   p->reference.write ? written : touched));
        }
    }
}

/* Where the first touch of a line shows: as a fill, unless it is a store that makes none, or only `writes` count. */
static double *first_touch_bytes(Exchange *exchange, const Reference *reference, const CacheModel *cache, bool writes) {
    bool is_write_back = writes || (reference->write && (cache->no_write_allocate || reference->non_temporal));
    return is_write_back ? &exchange->write_back_bytes : &exchange->fill_bytes;
}

/* In the stream, the first access to a line pays for it, however unlikely that access is, and the later ones hit. What
 * an array then lacks of its likely footprint goes to the accesses that may have come first instead, by how much more
 * they touch than they have paid for. */
static void charge_first_touches(Charger *c, const Nest *nest, Exchange *(*totals)[CASE_COUNT], size_t k, bool writes) {
    const TrafficInput *in = c->in;
    const LikelyBytes *likely = writes ? &in->likely->written : &in->likely->touched;
    Arena arena = {0};
    double *moved = ARENA_ARRAY(&arena, double, nest->arrays.count),
           *room = ARENA_ARRAY(&arena, double, nest->arrays.count);
    double *unpaid = ARENA_ARRAY(&arena, double, nest->node_count);
    bool *is_listed = ARENA_ARRAY(&arena, bool, nest->node_count);
    VEC(const Reference *) accesses = {0};
    for (size_t p = 0; p < in->lowered->placements.count; p++) {
        const Reference *reference = &in->lowered->placements.items[p].reference;
        if (!is_listed[reference->access->id])
            VEC_PUSH(&arena, accesses, reference);
        is_listed[reference->access->id] = true;
        unpaid[reference->access->id] += likely->first_bytes[p];
    }
    VEC_EACH (each, accesses) {
        size_t id = (*each)->access->id;
        double paid = *first_touch_bytes(&totals[id][CASE_ESTIMATE][k], *each, &in->request->caches[k], writes);
        moved[(*each)->array] += paid;
        unpaid[id] = fmax(0, unpaid[id] - paid);
        room[(*each)->array] += unpaid[id];
    }
    VEC_EACH (each, accesses) {
        size_t id = (*each)->access->id, array = (*each)->array;
        if (unpaid[id] > 0)
            *first_touch_bytes(&totals[id][CASE_ESTIMATE][k], *each, &in->request->caches[k], writes) +=
                unpaid[id] * fmin(1, fmax(0, likely->bytes[array] - moved[array]) / room[array]);
    }
    arena_release(&arena);
}

static bool is_certain(const Placement *p) {
    return p->kind == PLACED_EXACTLY && expr_is(p->condition, 1) && p->share == 1;
}

typedef struct {
    NodeMeasure *nodes;
    const Exchange *nothing;
} Defaults;

static void set_default(Node *node, void *context) {
    Defaults *defaults = context;
    for (Case which = 0; node->kind == NODE_ACCESS && which < CASE_COUNT; which++)
        defaults->nodes[node->id].exchanges[which] = defaults->nothing;
}

void traffic_charge(Arena *arena, const Nest *nest, const TrafficInput *in, NodeMeasure *nodes) {
    size_t caches = in->request->cache_count;
    nodes_walk(&nest->body, set_default, &(Defaults){nodes, ARENA_ARRAY(arena, Exchange, caches)});
    Arena scratch = {0};
    Charger c = {&scratch, in, .groups = ARENA_ARRAY(&scratch, Neighbours *, in->lowered->placements.count),
                 .table_bytes = ARENA_ARRAY(&scratch, double, nest->arrays.count),
                 .dirty_bytes = ARENA_ARRAY(&scratch, double, nest->arrays.count)};
    bool all_certain = true;
    VEC_EACH (p, in->lowered->placements)
        all_certain = all_certain && is_certain(p);
    for (size_t p = 0; !all_certain && p < in->lowered->placements.count; p++)
        survey(&c, &in->lowered->placements.items[p]);

    Exchange *(*totals)[CASE_COUNT] = arena_alloc(&scratch, nest->node_count, sizeof *totals);
    VEC_EACH (p, in->lowered->placements) {
        size_t id = p->reference.access->id;
        for (Case which = 0; which < CASE_COUNT; which++) {
            if (!totals[id][which])
                totals[id][which] = which && all_certain ? totals[id][0] : ARENA_ARRAY(arena, Exchange, caches);
            nodes[id].exchanges[which] = totals[id][which];
        }
        if (!is_certain(p)) {
            charge_uncertain(&c, p, totals[id]);
            continue;
        }
        for (size_t k = 0; k < caches; k++) {
            const Exchange *part = streamed(in, p, k);
            for (Case which = 0; which < (all_certain ? 1 : CASE_COUNT); which++)
                add_exchange(&totals[id][which][k], part, part->fill_bytes, part->write_back_bytes);
        }
    }
    for (size_t k = 0; in->reuse && in->likely->touched.bytes && !in->request->warm && k < caches; k++) {
        charge_first_touches(&c, nest, totals, k, true);
        charge_first_touches(&c, nest, totals, k, false);
    }
    arena_release(&scratch);
}
