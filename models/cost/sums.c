#include "models/cost/sums.h"

static bool passes_sum_on(const Site *user, int operand) {
    if (user->node->kind == NODE_SCALAR || site_is_store(user))
        return operand == (user->node->kind == NODE_SCALAR);
    if (site_is_class(user, OP_MOVE))
        return user->node->operation.move == MOVE_CHOOSES && operand < 2;
    return site_is_class(user, OP_FMA) ? operand == 2 : site_is_class(user, OP_ADD) || site_is_class(user, OP_CONVERT);
}

/* What follows a scalar is the user of its final value, outside its loop. */
static const Site **find_onward(Arena *arena, const Outline *outline) {
    const Site **onward = ARENA_ARRAY(arena, const Site *, outline->sites.count);
    VEC_EACH (user, outline->sites)
        for (int k = 0; k < NODE_MAX_OPERANDS; k++) {
            const Site *value = site_operand(outline, user, k);
            if (value && passes_sum_on(user, k) &&
                (value->node->kind != NODE_SCALAR || !scope_holds(value->scope, user->scope)))
                onward[site_index(outline, value)] = user;
        }
    return onward;
}

static const int *count_uses(Arena *arena, const Outline *outline) {
    int *uses = ARENA_ARRAY(arena, int, outline->sites.count);
    VEC_EACH (user, outline->sites)
        for (int k = 0; k < NODE_MAX_OPERANDS; k++)
            if (site_operand(outline, user, k))
                uses[site_index(outline, site_operand(outline, user, k))]++;
    return uses;
}

SumGraph sums_graph(Arena *arena, const Outline *outline) {
    return (SumGraph){outline, find_onward(arena, outline), count_uses(arena, outline)};
}

/* The loops in which an update adds to one element, up to one that starts the array afresh. */
static LoopSet updating_loops(const Outline *outline, const Site *update) {
    LoopSet loops = 0;
    for (const Scope *scope = update->scope; scope->node; scope = scope->parent) {
        if (update->moves & scope_bit(scope))
            continue;
        SITES_EACH (site, outline, scope)
            if (site_is_store(site) && site->node->access.array == update->node->access.array &&
                outline->dependences.reductions[site->node->id].kind == REDUCTION_NONE)
                return loops;
        loops |= scope_bit(scope);
    }
    return loops;
}

SumPath sums_follow(const SumGraph *graph, const Site *product) {
    const Outline *outline = graph->outline;
    SumPath path = {0};
    bool is_own = true;
    const Site *site = product;
    for (size_t steps = 0; site && steps < outline->sites.count; steps++) {
        bool sums = outline->dependences.reductions[site->node->id].kind == REDUCTION_SUM;
        if (site_is_operation(site)) {
            is_own &= !path.first || !site_is_class(site, OP_ADD);
        } else if (sums && scope_holds(site->scope, product->scope)) {
            LoopSet loops = site_is_store(site) ? updating_loops(outline, site) : scope_bit(site->scope);
            path = (SumPath){path.first ? path.first : site, site, path.own | (is_own ? loops : 0), path.all | loops};
        } else {
            break;
        }
        site = graph->onward[site_index(outline, site)];
    }
    return path;
}

bool sums_take_all(const SumGraph *graph, const Site *product) {
    const Outline *outline = graph->outline;
    const Site *first = sums_follow(graph, product).first;
    if (!first || (site_is_class(product, OP_MUL) && graph->uses[site_index(outline, product)] > 1))
        return false;
    if (!site_is_store(first))
        return true;
    const Access *sum = &first->node->access;
    SITES_EACH (site, outline, first->scope)
        if (site_is_load(site) && site->node->access.array == sum->array && site->node->access.offset == sum->offset &&
            outline->dependences.reductions[site->node->id].kind == REDUCTION_NONE)
            return false;
    const Site *stored = site_operand(outline, first, 0);
    return !stored || graph->uses[site_index(outline, stored)] == 1;
}
