#include "models/cost/chains.h"

/* Of one loop. A body with more is held by its throughput. */
enum { MOST_CHAINS = 512 };

/* How a site depends on the origin of the chain being traced. */
typedef struct {
    double length; /* negative if it does not */
    const Site *previous;
} Reach;

typedef struct {
    Arena *arena;
    const Outline *outline;
    ChainList *chains;
    Reach *reach; /* by site */
} ChainFinder;

static size_t index_of(const ChainFinder *finder, const Site *site) { return site_index(finder->outline, site); }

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
    if (operand && operand < site && operand->node->kind == NODE_SCALAR && !is_reached(finder, origin, operand) &&
        !scope_holds(operand->scope, site->scope))
        reach_through(finder, origin, site, site_operand(finder->outline, operand, 1));
}

/* Works out the reach of every site from `origin` to `end`. Operands come before their users. */
static void trace(ChainFinder *finder, const Site *origin, const Site *end) {
    const Outline *outline = finder->outline;
    finder->reach[index_of(finder, origin)] = (Reach){0};
    for (const Site *site = origin + 1; site <= end; site++) {
        finder->reach[index_of(finder, site)] = (Reach){.length = -1};
        int operands = site->node->kind == NODE_SCALAR ? 1 : NODE_MAX_OPERANDS;
        for (int k = 0; k < operands; k++)
            reach_through_operand(finder, origin, site, site_operand(outline, site, k));
        reach_through(finder, origin, site, outline_site(outline, outline->dependences.forwarded[site->node->id]));
    }
}

/* The chain from `origin` to `end`, whose value `origin` next takes; its path is empty if there is no such cycle. */
static Chain chain_between(ChainFinder *finder, const Scope *scope, const Site *origin, const Site *end,
                           double distance) {
    Chain chain = {.origin = origin, .distance = distance};
    if (!end || end <= origin || index_of(finder, end) >= scope->end_site)
        return chain;
    trace(finder, origin, end);
    if (!is_reached(finder, origin, end))
        return chain;
    for (const Site *site = end; site != origin; site = finder->reach[index_of(finder, site)].previous)
        VEC_PUSH(finder->arena, chain.path, site);
    return chain;
}

static void add_chain(ChainFinder *finder, const Scope *scope, Chain chain, bool may_reduce) {
    chain.is_reduction = may_reduce && !(site_is_access(chain.origin) && chain.origin->node->access.is_volatile) &&
                         finder->outline->dependences.reductions[chain.origin->node->id].kind != REDUCTION_NONE;
    VEC_PUSH(finder->arena, finder->chains[scope->index], chain);
}

/* A core waits only for what an innermost loop carries, once short loops are unrolled. A load waits for a store that is
 * a fixed number of iterations earlier, or for the update of the place where it stays. */
static void follow_dependence(ChainFinder *finder, const Scope *scope, const Dependence *dependence) {
    const Site *load = outline_site(finder->outline, dependence->load),
               *store = outline_site(finder->outline, dependence->store);
    const Reduction *reductions = finder->outline->dependences.reductions;
    if (finder->chains[scope->index].count >= MOST_CHAINS || !(load->runs > 0 && store->runs > 0) || store < load ||
        scope->depth < scope_host(load->scope)->depth)
        return;
    if (dependence->least == dependence->most && dependence->least > 0) {
        add_chain(finder, scope, chain_between(finder, load->scope, load, store, (double)dependence->least), false);
    } else if (load->node->access.offset == store->node->access.offset && !(store->moves & scope_bit(scope))) {
        Chain chain = chain_between(finder, load->scope, load, store, 1);
        if (chain.path.count)
            add_chain(finder, scope, chain, reductions[load->node->id].kind == reductions[store->node->id].kind);
    }
}

const ChainList *chains_find(Arena *arena, const Outline *outline) {
    ChainFinder finder = {arena, outline, ARENA_ARRAY(arena, ChainList, outline->scopes.count),
                          ARENA_ARRAY(arena, Reach, outline->sites.count)};
    VEC_EACH (site, outline->sites) {
        if (!(site->runs > 0) || site->node->kind != NODE_SCALAR)
            continue;
        Chain chain = chain_between(&finder, site->scope, site, site_operand(outline, site, 1), 1);
        if (chain.path.count)
            add_chain(&finder, site->scope, chain, true);
    }
    VEC_EACH (scope, outline->scopes)
        if ((*scope)->node)
            VEC_EACH (dependence, outline->dependences.loops[(*scope)->node->id].dependences)
                follow_dependence(&finder, *scope, dependence);
    return finder.chains;
}
