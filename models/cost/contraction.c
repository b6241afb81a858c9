#include "models/cost/contraction.h"

#include "models/nest/names.h"

/* Follows the operand that changes in all the loops that `site` does, as `a[i][k]` in `alpha * a[i][k]`. */
static const Site *load_behind(const Outline *outline, const Site *site) {
    while (site && site_is_operation(site)) {
        const Site *main = NULL;
        for (int k = 0; k < NODE_MAX_OPERANDS && !main; k++) {
            const Site *operand = site_operand(outline, site, k);
            main = operand && operand->varies == site->varies ? operand : NULL;
        }
        site = main;
    }
    return site && site_is_load(site) ? site : NULL;
}

/* The loops around `scope` in which the accumulator stays the same sum. */
static LoopSet summing_loops(const Outline *outline, const Site *accumulator) {
    while (accumulator && site_is_operation(accumulator)) /* an earlier term of the same sum */
        accumulator = site_operand(outline, accumulator, site_is_class(accumulator, OP_FMA) ? 2 : 0);
    if (accumulator && site_is_load(accumulator))
        return ~accumulator->moves;
    LoopSet loops = 0;
    for (; accumulator && accumulator->node->kind == NODE_SCALAR; accumulator = site_operand(outline, accumulator, 0))
        loops |= scope_bit(accumulator->scope);
    return loops;
}

static bool writes_to(const Outline *outline, const Scope *scope, const Site *load) {
    SITES_EACH (site, outline, scope)
        if (site_is_store(site) && site->node->access.array == load->node->access.array)
            return true;
    return false;
}

/* The loops around `scope` that reach new values of `factor`. A sequence does so only if it steps through an array; and
 * unless `in_any_order`, only if its earlier iterations do not compute that array, as a recurrent network's do. */
static LoopSet loops_over(const Outline *outline, const Scope *scope, const Site *factor, bool in_any_order) {
    LoopSet loops = 0;
    for (; scope->node; scope = scope->parent)
        if (scope->carries != CARRIES_SEQUENCE ||
            (factor && factor->moves & scope_bit(scope) && (in_any_order || !writes_to(outline, scope, factor))))
            loops |= scope_bit(scope);
    return loops;
}

static const Contraction *recognise(Arena *arena, const Outline *outline, const Site *product, const Site *addend,
                                    bool in_any_order) {
    const Site *a = site_operand(outline, product, 0), *b = site_operand(outline, product, 1);
    if (!a || !b || !addend)
        return NULL;
    const Site *factors[] = {load_behind(outline, a), load_behind(outline, b)};
    addend = site_past_conversions(outline, addend);
    LoopSet summing = summing_loops(outline, addend);
    Contraction contraction = {
        .factors = {factors[0], factors[1]},
        .accumulator = addend,
        .rows = a->varies & ~b->varies & ~summing & loops_over(outline, product->scope, factors[0], in_any_order),
        .columns = b->varies & ~a->varies & ~summing & loops_over(outline, product->scope, factors[1], in_any_order),
        .depth = a->varies & b->varies & summing,
    };
    const Site *sources[] = {site_past_conversions(outline, a), site_past_conversions(outline, b)};
    contraction.precision = product->node->operation.precision;
    if (sources[0] && sources[1] && site_is_load(sources[0]) && site_is_load(sources[1]) &&
        sources[0]->node->access.element == sources[1]->node->access.element &&
        precision_is_integer(sources[0]->node->access.element) == precision_is_integer(contraction.precision) &&
        precision_bits(sources[0]->node->access.element) < precision_bits(contraction.precision))
        contraction.precision = sources[0]->node->access.element;
    if (!contraction.rows || !contraction.columns || !contraction.depth)
        return NULL;
    return arena_copy(arena, &contraction, sizeof contraction);
}

const Contraction *const *contractions_find(Arena *arena, const Outline *outline, bool in_any_order) {
    const Contraction **found = ARENA_ARRAY(arena, const Contraction *, outline->sites.count);
    VEC_EACH (site, outline->sites) {
        const Contraction **here = &found[site_index(outline, site)];
        if (site_is_class(site, OP_FMA))
            *here = recognise(arena, outline, site, site_operand(outline, site, 2), in_any_order);
        for (int k = 0; k < 2 && site_is_class(site, OP_ADD) && !*here; k++) {
            const Site *product = site_past_conversions(outline, site_operand(outline, site, k));
            if (site_is_class(product, OP_MUL))
                found[site_index(outline, product)] = *here =
                    recognise(arena, outline, product, site_operand(outline, site, 1 - k), in_any_order);
        }
    }
    return found;
}

static bool is_constant(const Site *factor) { return factor && factor->node->access.array->is_constant; }

static bool is_named_weights(const Site *factor) {
    return factor && name_suggests(factor->node->access.array->name, NAMED_WEIGHTS);
}

/* The innermost loop that steps from tile to tile decides, or with no tiles the innermost loop: the operand that does
 * not change in it stays. The weights are the one factor that is constant, else the one that is named so, else the
 * second. */
const char *contraction_stationary(Arena *arena, const Contraction *contraction, const Scope *scope) {
    LoopSet loops = contraction->rows | contraction->columns | contraction->depth;
    const Scope *decider = NULL;
    for (; scope->node; scope = scope->parent)
        if (loops & scope_bit(scope) && scope_trips(scope) > 1 &&
            (!decider || (scope->steps_tiles && !decider->steps_tiles)))
            decider = scope;
    const Site *staying = contraction->accumulator;
    const char *role = "output", *guess = "";
    if (decider && !(contraction->depth & scope_bit(decider))) {
        int factor = (contraction->rows & scope_bit(decider)) != 0;
        const Site *first = contraction->factors[0], *second = contraction->factors[1];
        bool by_name =
            is_constant(first) == is_constant(second) && is_named_weights(first) && !is_named_weights(second);
        int weights = !by_name && (!is_constant(first) || is_constant(second));
        if (by_name)
            guess =
                arena_printf(arena, " (`%s` is taken for the weights by its name)", first->node->access.array->name);
        staying = contraction->factors[factor];
        role = factor == weights ? "weight" : "input";
    }
    if (!staying || site_is_operation(staying))
        return arena_printf(arena, "%s-stationary%s", role, guess);
    const char *name = site_is_access(staying) ? staying->node->access.array->name : site_name(staying);
    return arena_printf(arena, "%s-stationary: `%s` stays put%s", role, name, guess);
}
