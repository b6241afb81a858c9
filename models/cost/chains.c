#include "models/cost/chains.h"

#include "models/base/map.h"

#include <math.h>

/* How a site depends on the origin of the chain being traced. */
typedef struct {
    double length; /* negative if it does not */
    const Site *previous;
} Reach;

typedef struct {
    Arena *arena;
    Outline *outline;
    ChainList *chains;
    /* By site: */
    Reach *reach;
    const Site **forwarded; /* for a load, the store earlier in its iteration whose value it gets */
    bool *accumulates;      /* it is a load that only a reduction into the same place uses */
} ChainFinder;

static size_t index_of(const ChainFinder *finder, const Site *site) { return site_index(finder->outline, site); }

static void mark(Scope *scope, Carries carries) {
    if (carries > scope->carries)
        scope->carries = carries;
}

/* Rough latencies, enough to tell which of two paths is the longer. */
static double weight_of(const Site *site) {
    if (!site_is_operation(site))
        return site->node->kind == NODE_SCALAR ? scope_trips(site->scope) : 0;
    OpClass op_class = site->node->operation.op_class;
    return op_class == OP_DIV || op_class == OP_SPECIAL ? 4 : op_class == OP_MOVE ? 0.25 : 1;
}

static bool is_reached(const ChainFinder *finder, const Site *origin, const Site *site) {
    return site && site >= origin && finder->reach[index_of(finder, site)].length >= 0;
}

static void reach_through(ChainFinder *finder, const Site *origin, const Site *site, const Site *operand) {
    if (!operand || operand < origin || operand >= site)
        return;
    double length = finder->reach[index_of(finder, operand)].length;
    Reach *reach = &finder->reach[index_of(finder, site)];
    if (length >= 0 && length + weight_of(site) > reach->length)
        *reach = (Reach){length + weight_of(site), operand};
}

/* After its loop, a scalar holds its last update. */
static void reach_through_operand(ChainFinder *finder, const Site *origin, const Site *site, const Site *operand) {
    reach_through(finder, origin, site, operand);
    if (operand && operand->node->kind == NODE_SCALAR && !is_reached(finder, origin, operand) &&
        !scope_holds(operand->scope, site->scope))
        reach_through(finder, origin, site, site_operand(finder->outline, operand, 1));
}

/* Works out the reach of every site from `origin` to the end of `scope`. Operands come before their users. */
static void trace(ChainFinder *finder, const Scope *scope, const Site *origin) {
    const Outline *outline = finder->outline;
    finder->reach[index_of(finder, origin)] = (Reach){0};
    for (const Site *site = origin + 1; site < outline->sites.items + scope->end_site; site++) {
        finder->reach[index_of(finder, site)] = (Reach){.length = -1};
        int operands = site->node->kind == NODE_SCALAR ? 1 : NODE_MAX_OPERANDS;
        for (int k = 0; k < operands; k++)
            reach_through_operand(finder, origin, site, site_operand(outline, site, k));
        reach_through(finder, origin, site, finder->forwarded[index_of(finder, site)]);
    }
}

/* The reduction that `site` would be a step of: OP_MOVE if it suits any, OP_CLASS_COUNT if none. */
static OpClass reduction_step(const ChainFinder *finder, const Site *origin, const Site *site) {
    if (!site_is_operation(site))
        return OP_MOVE;
    bool uses[NODE_MAX_OPERANDS];
    for (int k = 0; k < NODE_MAX_OPERANDS; k++)
        uses[k] = is_reached(finder, origin, outline_site(finder->outline, site->node->operands[k]));
    const Operation *operation = &site->node->operation;
    switch (operation->op_class) {
    case OP_FMA:
        return uses[0] || uses[1] ? OP_CLASS_COUNT : OP_ADD;
    case OP_ADD:
        return uses[1] && (uses[0] || operation->subtracts) ? OP_CLASS_COUNT : OP_ADD;
    case OP_MUL:
    case OP_MIN:
    case OP_MAX:
        return uses[0] && uses[1] ? OP_CLASS_COUNT : operation->op_class;
    case OP_COMPARE:
        return OP_MAX;
    case OP_CONVERT:
    case OP_MOVE:
        return OP_MOVE;
    default:
        return OP_CLASS_COUNT;
    }
}

static bool is_reduction(const ChainFinder *finder, const Scope *scope, const Chain *chain, const Site *end) {
    OpClass kind = OP_MOVE;
    VEC_EACH (site, chain->path) {
        OpClass step = reduction_step(finder, chain->origin, *site);
        if (step == OP_CLASS_COUNT || (step != OP_MOVE && kind != OP_MOVE && step != kind))
            return false;
        kind = step == OP_MOVE ? kind : step;
    }
    SITES_EACH (site, finder->outline, scope)
        if (site_is_store(site) && site != end && is_reached(finder, chain->origin, site) &&
            !(site_is_store(end) && site->node->access.offset == end->node->access.offset &&
              site->node->access.array == end->node->access.array))
            return false;
    return true;
}

/* The chain from `origin` to `end`, whose value `origin` next takes; its path is empty if there is no such cycle. */
static Chain chain_between(ChainFinder *finder, const Scope *scope, const Site *origin, const Site *end,
                           double distance) {
    Chain chain = {.origin = origin, .distance = distance};
    if (!end || end <= origin || index_of(finder, end) >= scope->end_site)
        return chain;
    trace(finder, scope, origin);
    if (!is_reached(finder, origin, end))
        return chain;
    for (const Site *site = end; site != origin; site = finder->reach[index_of(finder, site)].previous)
        VEC_PUSH(finder->arena, chain.path, site);
    chain.is_reduction = is_reduction(finder, scope, &chain, end);
    return chain;
}

static void follow_scalar(ChainFinder *finder, const Site *scalar) {
    const Site *update = outline_site(finder->outline, scalar->node->operands[1]);
    Chain chain = chain_between(finder, scalar->scope, scalar, update, 1);
    if (!chain.path.count)
        return;
    VEC_PUSH(finder->arena, finder->chains[scalar->scope->index], chain);
    mark(scalar->scope, chain.is_reduction ? CARRIES_REDUCTION : CARRIES_SEQUENCE);
}

/* Splits the bytes between two accesses into iterations of each loop, the longest stride first. Returns the outermost
 * loop that has any, with their number; NULL if the two never meet. */
static Scope *carrier_of(const Site *store, double gap_bytes, double *distance) {
    Scope *carrier = NULL;
    for (LoopSet left = store->moves; left;) {
        Scope *widest = NULL;
        for (Scope *scope = store->scope; scope->node; scope = scope->parent)
            if (left & scope_bit(scope) &&
                (!widest || fabs(store->stride_bytes[scope->depth]) > fabs(store->stride_bytes[widest->depth])))
                widest = scope;
        if (!widest || !(fabs(store->stride_bytes[widest->depth]) > 0))
            break;
        left &= ~scope_bit(widest);
        double stride = store->stride_bytes[widest->depth], steps = round(gap_bytes / stride);
        if (steps == 0 || fabs(steps) >= scope_trips(widest))
            continue;
        gap_bytes -= steps * stride;
        if (!carrier || widest->depth < carrier->depth) {
            carrier = widest;
            *distance = steps;
        }
    }
    return fabs(gap_bytes) < (double)store->node->access.bytes ? carrier : NULL;
}

static void follow_same_place(ChainFinder *finder, const Site *load, const Site *store) {
    Chain chain = chain_between(finder, load->scope, load, store, 1);
    if (!chain.path.count)
        return;
    finder->accumulates[index_of(finder, load)] = chain.is_reduction;
    for (const Scope *scope = load->scope; scope->node; scope = scope->parent) {
        if (!(store->moves & scope_bit(scope)))
            VEC_PUSH(finder->arena, finder->chains[scope->index], chain);
        if (!scope->unrolled)
            break;
    }
}

static void follow_pair(ChainFinder *finder, const Site *load, const Site *store) {
    double gap_bytes = store->address[0] - load->address[0], distance = 0;
    if (gap_bytes != store->address[1] - load->address[1] || load->moves != store->moves)
        return;
    for (int depth = 1; depth <= load->scope->depth; depth++)
        if (load->stride_bytes[depth] != store->stride_bytes[depth])
            return;
    if (gap_bytes == 0) {
        follow_same_place(finder, load, store);
        return;
    }
    Scope *carrier = carrier_of(store, gap_bytes, &distance);
    if (!carrier)
        return;
    LoopSet sequential = scope_bit(carrier);
    for (Scope *scope = carrier; scope->node; scope = scope->parent)
        if (sequential & scope_bit(scope)) {
            mark(scope, CARRIES_SEQUENCE);
            sequential |= scope->bounded_by;
        }
    if (distance > 0 && load < store && carrier->depth >= scope_host(load->scope)->depth) {
        Chain chain = chain_between(finder, load->scope, load, store, distance);
        chain.is_reduction = false;
        VEC_PUSH(finder->arena, finder->chains[carrier->index], chain);
    }
}

/* Whether a condition that stays the same throughout their loop lets only one of the two run. */
static bool exclude_each_other(const ChainFinder *finder, const Site *load, const Site *store) {
    return load->condition != store->condition && !expr_mentions(load->condition, load->scope->node->loop.iterator) &&
           expr_is(expr_and(finder->outline->pool, load->condition, store->condition), 0);
}

static void follow_load(ChainFinder *finder, const Site *load) {
    if (finder->forwarded[index_of(finder, load)] || !load->scope->node)
        return;
    SITES_EACH (store, finder->outline, load->scope)
        if (store->scope == load->scope && site_is_store(store) && store->runs > 0 &&
            store->node->access.array == load->node->access.array && !exclude_each_other(finder, load, store))
            follow_pair(finder, load, store);
}

static void find_forwarding(ChainFinder *finder) {
    Map last_store = {0};
    VEC_EACH (site, finder->outline->sites) {
        if (!site_is_access(site))
            continue;
        const Access *access = &site->node->access;
        const Site *store = map_get_pair(&last_store, access->array, access->offset);
        if (access->write)
            map_put_pair(finder->arena, &last_store, access->array, access->offset, site);
        else if (store && store->scope == site->scope)
            finder->forwarded[index_of(finder, site)] = store;
    }
}

/* A loop that writes the same part of an array in every iteration carries it if it reads that array first, as a time
 * loop does. If it writes first, the array is a temporary. */
static void mark_overwriting_loops(ChainFinder *finder) {
    Map first_store = {0};
    VEC_EACH (site, finder->outline->sites)
        for (Scope *scope = site->scope; site_is_store(site) && site->runs > 0 && scope->node; scope = scope->parent)
            if (!(site->moves & scope_bit(scope)) && !map_get_pair(&first_store, scope, site->node->access.array))
                map_put_pair(finder->arena, &first_store, scope, site->node->access.array, site);
    VEC_EACH (site, finder->outline->sites)
        for (Scope *scope = site->scope; site_is_load(site) && site->runs > 0 && scope->node; scope = scope->parent) {
            const Site *store = map_get_pair(&first_store, scope, site->node->access.array);
            if (store && site < store)
                mark(scope, finder->accumulates[index_of(finder, site)] ? CARRIES_REDUCTION : CARRIES_SEQUENCE);
        }
}

const ChainList *chains_find(Arena *arena, Outline *outline) {
    size_t count = outline->sites.count;
    ChainFinder finder = {
        .arena = arena,
        .outline = outline,
        .chains = ARENA_ARRAY(arena, ChainList, outline->scopes.count),
        .reach = ARENA_ARRAY(arena, Reach, count),
        .forwarded = ARENA_ARRAY(arena, const Site *, count),
        .accumulates = ARENA_ARRAY(arena, bool, count),
    };
    find_forwarding(&finder);
    VEC_EACH (site, outline->sites) {
        if (site->runs > 0 && site->node->kind == NODE_SCALAR)
            follow_scalar(&finder, site);
        else if (site->runs > 0 && site_is_load(site))
            follow_load(&finder, site);
    }
    mark_overwriting_loops(&finder);
    return finder.chains;
}
