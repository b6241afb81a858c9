#include "models/cost/contraction.h"

#include "models/cost/product.h"
#include "models/cost/sums.h"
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

typedef struct {
    Arena *arena;
    const Outline *outline;
    bool in_any_order;
    SumGraph sums; /* made only where some code is tuned */
    const Contraction **found;
} ContractionFinder;

/* A matrix unit converts its factors, adds, and keeps its sums in a wider format, at no further cost. */
static void absorb(const ContractionFinder *finder, const Site *product, const SumPath *path,
                   const Contraction *contraction) {
    const Outline *outline = finder->outline;
    bool is_summed = false;
    for (const Site *site = product; site && (!is_summed || site_is_class(site, OP_ADD));
         site = finder->sums.onward[site_index(outline, site)]) {
        is_summed |= site == path->last;
        if (!site_is_operation(site) || (site != product && site_is_class(site, OP_FMA)))
            continue;
        finder->found[site_index(outline, site)] = contraction;
        for (int k = 0; k < NODE_MAX_OPERANDS; k++)
            for (const Site *from = site_operand(outline, site, k), *next; (next = site_converted_from(outline, from));
                 from = next)
                if (precision_is_integer(site_precision(next)) == precision_is_integer(contraction->precision) &&
                    !(site_is_class(from, OP_ADD) && site != product) && !finder->found[site_index(outline, from)])
                    finder->found[site_index(outline, from)] = contraction;
    }
}

static Contraction shape_of_product(const ContractionFinder *finder, const Site *product, LoopSet summing,
                                    LoopSet all_summing) {
    const Outline *outline = finder->outline;
    const Site *a = site_operand(outline, product, 0), *b = site_operand(outline, product, 1);
    const Site *factors[] = {load_behind(outline, a), load_behind(outline, b)};
    if (!a || !b)
        return (Contraction){0};
    const Scope *scope = product->scope;
    return (Contraction){
        .factors = {factors[0], factors[1]},
        .scope = scope,
        .rows = a->varies & ~b->varies & ~summing & loops_over(outline, scope, factors[0], finder->in_any_order),
        .columns = b->varies & ~a->varies & ~summing & loops_over(outline, scope, factors[1], finder->in_any_order),
        .depth = a->varies & b->varies & all_summing,
    };
}

static const Contraction *keep_if_whole(const ContractionFinder *finder, const Contraction *contraction) {
    bool is_whole = contraction->rows && contraction->columns && contraction->depth;
    return is_whole ? arena_copy(finder->arena, contraction, sizeof *contraction) : NULL;
}

static const Contraction *recognise(const ContractionFinder *finder, const Site *product, const Site *addend) {
    if (!addend || (product->scope->tuned && !finder->in_any_order && !sums_take_all(&finder->sums, product)))
        return NULL;
    addend = site_past_conversions(finder->outline, addend);
    LoopSet summing = summing_loops(finder->outline, addend);
    Contraction contraction = shape_of_product(finder, product, summing, summing);
    contraction.accumulator = addend;
    contraction.precision = product_written_precision(finder->outline, product);
    return keep_if_whole(finder, &contraction);
}

static void recognise_as_written(const ContractionFinder *finder, const Site *site) {
    const Outline *outline = finder->outline;
    const Contraction **here = &finder->found[site_index(outline, site)];
    if (site_is_class(site, OP_FMA))
        *here = recognise(finder, site, site_operand(outline, site, 2));
    for (int k = 0; k < 2 && site_is_class(site, OP_ADD) && !*here; k++) {
        const Site *product = site_past_conversions(outline, site_operand(outline, site, k));
        if (site_is_class(product, OP_MUL))
            finder->found[site_index(outline, product)] = *here =
                recognise(finder, product, site_operand(outline, site, 1 - k));
    }
}

/* Tuned code may regroup its sums, so the product may reach its accumulator in any way. */
static void recognise_regrouped(const ContractionFinder *finder, const Site *product) {
    if (!sums_take_all(&finder->sums, product))
        return;
    SumPath path = sums_follow(&finder->sums, product);
    Contraction contraction = shape_of_product(finder, product, path.own, path.all);
    contraction.accumulator = path.first;
    contraction.precision = product_precision(finder->outline, product);
    const Contraction *kept = keep_if_whole(finder, &contraction);
    if (kept)
        absorb(finder, product, &path, kept);
}

const Contraction *const *contractions_find(Arena *arena, const Outline *outline, bool in_any_order) {
    ContractionFinder finder = {arena, outline, in_any_order,
                                .found = ARENA_ARRAY(arena, const Contraction *, outline->sites.count)};
    VEC_EACH (scope, outline->scopes)
        if ((*scope)->tuned && !in_any_order && !finder.sums.outline)
            finder.sums = sums_graph(arena, outline);
    VEC_EACH (site, outline->sites)
        recognise_as_written(&finder, site);
    VEC_EACH (site, outline->sites)
        if (finder.sums.onward && site->scope->tuned && site_is_product(site))
            recognise_regrouped(&finder, site);
    return finder.found;
}

Contraction contraction_attempt(Arena *arena, const Outline *outline, const Site *product, bool in_any_order) {
    ContractionFinder finder = {arena, outline, in_any_order, .sums = sums_graph(arena, outline)};
    SumPath path = sums_follow(&finder.sums, product);
    return shape_of_product(&finder, product, path.own, path.all);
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
