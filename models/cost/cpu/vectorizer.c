#include "models/cost/cpu/vectorizer.h"

#include "models/nest/tree.h"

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
    if (node_is_lock(site->node))
        return SIMD_LOCK;
    if (node_is_move(site->node) && site->node->operation.move == MOVE_DIVIDES && site->varies & scope_bit(host))
        return SIMD_DIVISION;
    /* A scale for each group of elements is loaded once for many. */
    if (site->divided & scope_bit(host) &&
        8 * fabs(site->stride_bytes[host->depth]) >= (double)site->node->access.bytes)
        return SIMD_INDEX;
    if (!site_is_store(site))
        return SIMD_YES;
    return site->gathers & scope_bit(host) ? SIMD_SCATTER : crosses_a_load(study, host, site) ? SIMD_OVERLAP : SIMD_YES;
}

static Simd by_source(const Study *study, const Scope *host) {
    Simd simd = simd_by_dependences(study, host);
    if (host->tuned || simd.verdict == SIMD_OUTER)
        return simd;
    SITES_EACH (site, study->outline, host)
        if (site_is_access(site) && site->node->access.lanes > 1)
            return (Simd){SIMD_EXPLICIT, site, 1, .across = host};
    if (simd.verdict != SIMD_YES)
        return simd;
    double lanes = simd_lanes(study, host);
    SITES_EACH (site, study->outline, host)
        if (verdict_on(study, host, site) != SIMD_YES)
            return (Simd){verdict_on(study, host, site), site, lanes, .across = host};
    return host->node->loop.leaves_early || host->node->loop.may_fail ? (Simd){SIMD_EXIT, NULL, lanes, .across = host}
                                                                      : simd;
}

static double full_bits(const Study *study) { return study->machine.target->core.simd_bits.value; }

/* A loop that the compiler has not seen, or not with its present freedom to reorder, goes by the flags. */
static double built_bits(const Build *build, const Node *node) {
    const BuiltLoop *built = build_loop(build, node);
    if (built)
        return built->vector_bits;
    bool is_asked_for = node->loop.simd || node->loop.reorder;
    return build->refusal == REFUSAL_UNSTATED || (build->refusal == REFUSAL_CHEAP_ONLY && is_asked_for)
               ? build->vector_bits
               : 0;
}

static bool follows_build(const Study *study, const Scope *host) {
    return study->options->build && host->node && !host->tuned && host->node->loop.origin != LOOP_BULK;
}

/* Vector code that is guarded by a check for overlap, or that still adds in order, gains nothing by it. */
Simd vectorizer_verdict(const Study *study, const Scope *host) {
    const Build *build = study->options->build;
    Simd simd = by_source(study, host);
    if (!follows_build(study, host) || simd.verdict == SIMD_OUTER || simd.verdict == SIMD_EXPLICIT)
        return simd;
    double bits = built_bits(build, host->node);
    simd.lanes = fmax(simd.lanes * fmin((bits > 0 ? bits : build->vector_bits) / full_bits(study), 1), 1);
    simd.is_built = bits > 0 && build_loop(build, host->node);
    if (simd.is_built && build_loop(build, host->node)->spans_outer && host->parent->node)
        return (Simd){SIMD_YES, NULL, simd.lanes, host->parent, true};
    if (bits == 0 && simd.verdict == SIMD_YES)
        simd.verdict = SIMD_REFUSED;
    else if (simd.is_built && simd.verdict != SIMD_RECURRENCE && simd.verdict != SIMD_REDUCTION &&
             simd.verdict != SIMD_OVERLAP)
        simd.verdict = SIMD_YES;
    return simd;
}

double vectorizer_bits(const Study *study, const Scope *host, const Simd *simd, bool is_wide) {
    if (host->node && is_loop_over_threads(host->node))
        return 0;
    if (simd->verdict == SIMD_EXPLICIT)
        return 8 * (double)simd->cause->node->access.bytes;
    if (follows_build(study, host) && (simd->is_built || is_wide))
        return fmin(built_bits(study->options->build, host->node), full_bits(study));
    return is_wide && simd->lanes > 1 ? full_bits(study) * simd->lanes / simd_lanes(study, host) : 0;
}
