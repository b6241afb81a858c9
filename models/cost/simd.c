#include "models/cost/simd.h"

#include "models/cost/instructions.h"

static Precision precision_of(const Site *site) {
    if (site_is_access(site))
        return site->node->access.element;
    return site_is_operation(site) ? site->node->operation.precision : site->node->scalar.precision;
}

bool simd_has_other_loop(const Scope *scope) {
    for (scope = scope->parent; scope && scope->node; scope = scope->parent)
        if (scope->carries != CARRIES_SEQUENCE && scope_trips(scope) > 1)
            return true;
    return false;
}

bool simd_may_reorder(const Study *study, const Scope *scope, const Chain *chain) {
    const Loop *loop = &scope->node->loop;
    return chain->is_reduction && (loop->reorder || loop->simd || simd_is_free(study, scope) ||
                                   precision_is_integer(precision_of(chain->origin)));
}

static double lanes_of(const Study *study, const Scope *host) {
    double lanes = INFINITY;
    SITES_EACH (site, study->outline, host)
        if (site->node->kind != NODE_SCALAR && site->varies & scope_bit(host) && !site_is_class(site, OP_MOVE)) {
            bool widened = site_is_operation(site) && operation_is_widened(study, site);
            Precision precision = widened ? PRECISION_INT32 : precision_of(site);
            lanes = fmin(lanes, target_lanes(study->machine.target, UNIT_VECTOR, precision));
        }
    return isfinite(lanes) ? lanes : 1;
}

/* Whether a compiler's check at run time, which compares whole ranges, keeps a load and a store of one array apart. A
 * place that is summed into has to stay in memory beside such loads, unless the code says that it need not. */
static bool may_overlap(const Scope *host, const Site *load, const Site *store) {
    double load_stride = load->stride_bytes[host->depth], store_stride = store->stride_bytes[host->depth];
    if (fabs(load_stride) == fabs(store_stride))
        return false;
    if (store_stride == 0)
        return !host->node->loop.reorder;
    double steps = (load->address[0] - store->address[0]) / store_stride;
    return load_stride != 0 || (steps >= -host->before_probe && steps <= host->after_probe);
}

static bool crosses_a_load(const Study *study, const Scope *host, const Site *store) {
    SITES_EACH (load, study->outline, host)
        if (site_is_load(load) && load->runs > 0 && load->node->access.array == store->node->access.array &&
            may_overlap(host, load, store))
            return true;
    return false;
}

static SimdVerdict verdict_on(const Study *study, const Scope *host, const Site *site) {
    const Loop *loop = &host->node->loop;
    if (!(site->runs > 0) || loop->simd)
        return SIMD_YES;
    if (site_is_class(site, OP_SPECIAL) && site->varies & scope_bit(host) && !loop->reorder)
        return SIMD_CALL;
    /* A scale for each group of elements is loaded once for many. */
    if (site->divided & scope_bit(host) &&
        8 * fabs(site->stride_bytes[host->depth]) >= (double)site->node->access.bytes)
        return SIMD_INDEX;
    if (!site_is_store(site))
        return SIMD_YES;
    return site->gathers & scope_bit(host) ? SIMD_SCATTER : crosses_a_load(study, host, site) ? SIMD_OVERLAP : SIMD_YES;
}

/* The unrolled loop in which a chain has neighbours of its own, as the partial sums acc[0..7] are; or NULL. */
static const Scope *loop_of_neighbours(const Site *origin) {
    for (const Scope *scope = origin->scope; site_is_access(origin) && scope->unrolled; scope = scope->parent)
        if (scope->carries == CARRIES_NOTHING &&
            fabs(origin->stride_bytes[scope->depth]) == (double)origin->node->access.bytes)
            return scope;
    return NULL;
}

Simd simd_of(const Study *study, const Scope *host) {
    bool is_free = simd_is_free(study, host);
    if (!scope_is_innermost(host))
        return (Simd){is_free ? SIMD_YES : SIMD_OUTER, NULL, 1, host};
    const Loop *loop = &host->node->loop;
    double lanes = lanes_of(study, host);
    Simd simd = {SIMD_YES, NULL, lanes, host};
    SITES_EACH (site, study->outline, host)
        if (site_is_access(site) && site->node->access.lanes > 1 && !is_free)
            return (Simd){SIMD_EXPLICIT, site, 1, host};
    VEC_EACH (chain, study->chains[host->index]) {
        if (loop->simd || chain->distance >= lanes || simd_may_reorder(study, host, chain) ||
            (is_free && (simd_has_other_loop(host) || !chain->path.count)))
            continue;
        const Scope *neighbours = loop_of_neighbours(chain->origin);
        if (neighbours) {
            simd.across = neighbours;
            simd.lanes = fmin(lanes, exp2(floor(log2(fmax(scope_trips(neighbours), 1)))));
            continue;
        }
        return (Simd){chain->is_reduction ? SIMD_REDUCTION : SIMD_RECURRENCE, chain->origin, lanes, host};
    }
    if (is_free)
        return simd;
    SITES_EACH (site, study->outline, host)
        if (verdict_on(study, host, site) != SIMD_YES)
            return (Simd){verdict_on(study, host, site), site, lanes, host};
    return loop->leaves_early ? (Simd){SIMD_EXIT, NULL, lanes, host} : simd;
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
    case SIMD_OUTER:
        return "code outside the innermost loops gets no SIMD";
    default:
        return "SIMD would not pay for itself";
    }
}
