#include "models/cost/cpu/vectorizer.h"

static bool depend(const Study *study, const Scope *host, const Site *load, const Site *store) {
    VEC_EACH (dependence, study->outline->dependences.loops[host->node->id].dependences)
        if (dependence->load == load->node && dependence->store == store->node)
            return true;
    return false;
}

/* Whether a compiler's check at run time, which compares whole ranges, fails to keep a load and a store of one array
 * apart. For a load that stays put, the check is as exact as the dependence test. A place that is summed into has to
 * stay in memory beside such loads, unless the code says that it need not. */
static bool may_overlap(const Study *study, const Scope *host, const Site *load, const Site *store) {
    double load_stride = load->stride_bytes[host->depth], store_stride = store->stride_bytes[host->depth];
    if (fabs(load_stride) == fabs(store_stride))
        return false;
    if (store_stride == 0)
        return !host->node->loop.reorder;
    return load_stride != 0 || depend(study, host, load, store);
}

static bool crosses_a_load(const Study *study, const Scope *host, const Site *store) {
    SITES_EACH (load, study->outline, host)
        if (site_is_load(load) && load->runs > 0 && load->node->access.array == store->node->access.array &&
            may_overlap(study, host, load, store))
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

Simd vectorizer_verdict(const Study *study, const Scope *host) {
    Simd simd = simd_by_dependences(study, host);
    if (host->tuned || simd.verdict == SIMD_OUTER)
        return simd;
    SITES_EACH (site, study->outline, host)
        if (site_is_access(site) && site->node->access.lanes > 1)
            return (Simd){SIMD_EXPLICIT, site, 1, host};
    if (simd.verdict != SIMD_YES)
        return simd;
    double lanes = simd_lanes(study, host);
    SITES_EACH (site, study->outline, host)
        if (verdict_on(study, host, site) != SIMD_YES)
            return (Simd){verdict_on(study, host, site), site, lanes, host};
    return host->node->loop.leaves_early || host->node->loop.may_fail ? (Simd){SIMD_EXIT, NULL, lanes, host} : simd;
}
