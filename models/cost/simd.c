#include "models/cost/simd.h"

#include "models/cost/instructions.h"
#include "models/cost/model.h"

bool simd_has_parallel_outer_loop(const Scope *scope) {
    for (scope = scope->parent; scope && scope->node; scope = scope->parent)
        if (scope->carries != CARRIES_SEQUENCE && scope_trips(scope) > 1)
            return true;
    return false;
}

bool simd_may_reorder(const Study *study, const Scope *scope, const Chain *chain) {
    const Loop *loop = &scope->node->loop;
    return chain->is_reduction && (loop->reorder || loop->simd || code_traits(study, scope).reorders_reductions ||
                                   precision_is_integer(site_precision(chain->origin)));
}

double simd_lanes(const Study *study, const Scope *host) {
    double lanes = INFINITY;
    SITES_EACH (site, study->outline, host)
        if (site->node->kind != NODE_SCALAR && site->varies & scope_bit(host) && !site_is_class(site, OP_MOVE)) {
            bool widened = site_is_operation(site) && operation_is_widened(study, site);
            Precision precision = widened ? PRECISION_INT32 : site_precision(site);
            lanes = fmin(lanes, target_lanes(study->machine.target, UNIT_VECTOR, precision));
        }
    return isfinite(lanes) ? lanes : 1;
}

/* The unrolled loop whose iterations are independent chains in adjacent elements, as the partial sums acc[0..7] are; or
 * NULL. */
static const Scope *loop_of_neighbours(const Site *origin) {
    for (const Scope *scope = origin->scope; site_is_access(origin) && scope->unrolled; scope = scope->parent)
        if (scope->carries == CARRIES_NOTHING &&
            fabs(origin->stride_bytes[scope->depth]) == (double)origin->node->access.bytes)
            return scope;
    return NULL;
}

Simd simd_by_dependences(const Study *study, const Scope *host) {
    bool interleaves = code_traits(study, host).interleaves_iterations;
    if (!scope_is_innermost(host))
        return (Simd){interleaves ? SIMD_YES : SIMD_OUTER, NULL, 1, .across = host};
    const Loop *loop = &host->node->loop;
    double lanes = simd_lanes(study, host);
    Simd simd = {SIMD_YES, NULL, lanes, .across = host};
    VEC_EACH (chain, study->chains[host->index]) {
        if (loop->simd || chain->distance >= lanes || simd_may_reorder(study, host, chain) ||
            (interleaves && (simd_has_parallel_outer_loop(host) || !chain->path.count)))
            continue;
        const Scope *neighbours = loop_of_neighbours(chain->origin);
        if (neighbours) {
            simd.across = neighbours;
            simd.lanes = fmin(lanes, exp2(floor(log2(fmax(scope_trips(neighbours), 1)))));
            continue;
        }
        return (Simd){chain->is_reduction ? SIMD_REDUCTION : SIMD_RECURRENCE, chain->origin, lanes, .across = host};
    }
    return simd;
}

const char *simd_obstacle(Arena *arena, const Simd *simd) {
    switch (simd->verdict) {
    case SIMD_EXPLICIT:
        return "its vectors are narrower than the target's";
    case SIMD_RECURRENCE:
        return arena_printf(arena, "`%s` comes from an earlier iteration, so there is no SIMD", site_name(simd->cause));
    case SIMD_REDUCTION:
        return arena_printf(arena, "the reduction into `%s` may not be reordered, so there is no SIMD",
                            site_name(simd->cause));
    case SIMD_CALL:
        return arena_printf(arena, "`%s` is called for one element at a time, so there is no SIMD",
                            simd->cause->node->operation.name ? simd->cause->node->operation.name : "a function");
    case SIMD_SCATTER:
        return arena_printf(arena, "data decides where `%s` is stored, so there is no SIMD", site_name(simd->cause));
    case SIMD_INDEX:
        return arena_printf(arena, "the subscript of `%s` takes a division, so there is no SIMD",
                            site_name(simd->cause));
    case SIMD_OVERLAP:
        return arena_printf(arena, "`%s` may overwrite what the loop loads later, so there is no SIMD",
                            site_name(simd->cause));
    case SIMD_EXIT:
        return "the loop may end early on data, so there is no SIMD";
    case SIMD_DIVISION:
        return "integers are divided, so there is no SIMD";
    case SIMD_LOCK:
        return "it has an atomic update or a lock, so there is no SIMD";
    case SIMD_REFUSED:
        return "this build leaves the loop without SIMD";
    case SIMD_OUTER:
        return "code outside the innermost loops gets no SIMD";
    default:
        return "SIMD would not pay for itself";
    }
}
