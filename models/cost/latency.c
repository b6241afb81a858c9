#include "models/cost/latency.h"

#include "models/base/quantity.h"
#include "models/cost/compiler.h"
#include "models/cost/instructions.h"

static double chain_cycles(const Study *study, const Scope *scope, const Chain *chain);

/* The share of its loop's iterations in which a step runs. */
static double share_run(const Site *step) { return fmin(step->runs / step->scope->iterations, 1); }

/* A whole run of the inner loop that carries `scalar`. */
static double scalar_cycles(const Study *study, const Site *scalar) {
    VEC_EACH (chain, study->chains[scalar->scope->index])
        if (chain->origin == scalar)
            return scope_trips(scalar->scope) * chain_cycles(study, scalar->scope, chain);
    return 0;
}

/* A compiler keeps the previous iteration's result in a register, unless another store might change its place. */
static bool goes_through_memory(const Study *study, const Chain *chain) {
    const Site *load = chain->origin;
    if (!site_is_access(load))
        return false;
    const Array *array = load->node->access.array;
    SITES_EACH (site, study->outline, load->scope) {
        const Array *other = site_is_store(site) ? site->node->access.array : array;
        if (other != array && other->kind == ARRAY_ARGUMENT && !other->is_restrict && !array->is_restrict)
            return true;
    }
    return chain->distance > 1 || load->node->access.is_volatile;
}

/* For each iteration of `scope`. */
static double chain_cycles(const Study *study, const Scope *scope, const Chain *chain) {
    bool reordered = simd_may_reorder(study, scope, chain);
    if (!chain->path.count ||
        (code_traits(study, scope).interleaves_iterations && (reordered || simd_has_parallel_outer_loop(scope))))
        return 0;
    double cycles = 0;
    const Scope *counted = NULL; /* an inner loop whose whole run is in the sum already */
    for (size_t k = chain->path.count; k-- > 0;) {
        const Site *step = chain->path.items[k];
        if (counted && scope_holds(counted, step->scope))
            continue;
        if (site_is_operation(step)) {
            cycles += operation_latency_cycles(&study->machine, &step->node->operation) * share_run(step);
        } else if (step->node->kind == NODE_SCALAR && step->scope != scope) {
            cycles += scalar_cycles(study, step);
            counted = step->scope;
        }
    }
    if (goes_through_memory(study, chain))
        cycles += CORE_FIGURE(study->machine.target, forward_cycles);
    if (site_is_access(chain->origin)) /* once for each unrolled copy that uses the same place */
        cycles *= scope_extent(chain->origin->scope, ~chain->origin->moves & -(scope_bit(scope) << 1));
    Simd simd = study->machine.model->simd(study, scope_host(scope));
    if (reordered && simd.verdict == SIMD_YES && scope_is_innermost(scope))
        cycles /= simd.lanes * compiler_habits.partial_sums;
    return cycles / chain->distance;
}

/* An out-of-order core starts on a loop's next run while this one's chain drains, as far ahead as it can hold waiting
 * instructions: about a quarter of its window. Of a run of n instructions, n / (n + window / 4) stays exposed. */
static double exposed_share(const Study *study, const Scope *scope) {
    const Target *target = study->machine.target;
    if (target->core.in_order || !(scope->runs > 1))
        return 1;
    double instructions = 0;
    SITES_EACH (site, study->outline, scope)
        instructions += site_is_operation(site) ? site->charged / scope->runs : 0;
    return instructions / (instructions + CORE_FIGURE(target, window) / 4);
}

/* A chain that runs on through inner loops is reported at the innermost of them. */
static const Chain *innermost_part(const Study *study, const Scope **scope, const Chain *chain) {
    VEC_EACH (step, chain->path) {
        if ((*step)->node->kind != NODE_SCALAR || (*step)->scope == *scope)
            continue;
        VEC_EACH (inner, study->chains[(*step)->scope->index])
            if (inner->origin == *step && chain_cycles(study, (*step)->scope, inner) > 0) {
                *scope = (*step)->scope;
                return innermost_part(study, scope, inner);
            }
    }
    return chain;
}

Bottleneck latency_bottleneck(const Study *study, const Scope *scope) {
    const Chain *longest = NULL;
    double most = 0;
    VEC_EACH (chain, study->chains[scope->index]) {
        double cycles = chain_cycles(study, scope, chain);
        if (cycles > most) {
            most = cycles;
            longest = chain;
        }
    }
    if (!longest || isnan(study->machine.clock_hz))
        return (Bottleneck){0};
    bool shared_out = scope->team && (scope->team != scope || longest->is_reduction || scope->node->loop.parallel);
    double seconds = scope->iterations * most * exposed_share(study, scope) / study->machine.clock_hz /
                     (shared_out ? scope->threads : 1);
    longest = innermost_part(study, &scope, longest);
    return (Bottleneck){
        .seconds = seconds,
        .reason = arena_printf(study->arena, "each iteration waits %s cycles for `%s` from an earlier one%s",
                               quantity_plain(chain_cycles(study, scope, longest)).text, site_name(longest->origin),
                               longest->is_reduction && !simd_may_reorder(study, scope, longest)
                                   ? ", a reduction that may not be reordered"
                                   : ""),
        .loc =
            longest->origin->node->kind == NODE_SCALAR ? longest->path.items[0]->node->loc : longest->origin->node->loc,
    };
}
