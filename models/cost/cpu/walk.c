#include "models/cost/cpu/walk.h"

#include <math.h>

bool walk_jumps(const Target *target, const Site *access, double line_bytes) {
    const Scope *host = scope_host(access->scope);
    return access->gathers & scope_bit(host) || (host->node && !(fabs(access->stride_bytes[host->depth]) <=
                                                                 CORE_FIGURE(target, prefetch.gap_lines) * line_bytes));
}

double walk_run_bytes(const Target *target, const Site *access, double line_bytes) {
    double span = (double)access->node->access.bytes, streams = 1;
    for (const Scope *scope = access->scope; scope->node; scope = scope->parent) {
        double stride = fabs(access->stride_bytes[scope->depth]);
        if (access->gathers & scope_bit(scope) || (stride == 0 && access->moves & scope_bit(scope)))
            return span;
        bool is_first = span < line_bytes;
        if (stride <= span + (is_first ? CORE_FIGURE(target, prefetch.gap_lines) : 1) * line_bytes) {
            span += stride * fmax(scope_trips(scope) - 1, 0);
            continue;
        }
        streams *= scope_trips(scope);
        if (streams > CORE_FIGURE(target, prefetch.streams) || isnan(stride))
            return span;
    }
    return streams > 1 ? span : INFINITY;
}

bool walk_is_interrupted(const Target *target, const Outline *outline, const Scope *loop) {
    enum { MOST_STREAMS = 64 };
    if (!loop->node || !loop->parent->node || loop->parent->children.count < 2 || loop->unrolled ||
        !scope_is_innermost(loop))
        return false;
    const Site *streams[MOST_STREAMS];
    size_t count = 0, most = (size_t)fmin(CORE_FIGURE(target, prefetch.streams), MOST_STREAMS - 1);
    SITES_EACH (site, outline, loop->parent) {
        const Scope *host = scope_host(site->scope);
        if (!site_is_access(site) || !(site->runs > 0) || host->parent != loop->parent ||
            !(site->moves & scope_bit(host)))
            continue;
        double half_run = fabs(site->stride_bytes[host->depth]) * scope_trips(host) / 2;
        size_t k = 0;
        while (k < count && (streams[k]->node->access.array != site->node->access.array ||
                             fabs(streams[k]->address - site->address) > half_run))
            k++;
        if (k == count)
            streams[count++] = site;
        if (count > most)
            return true;
    }
    return false;
}

/* A loop that steps from tile to tile moves the access by the length of a tile. */
static double step_bytes(const Site *access, const Scope *loop) {
    double stride = fabs(access->stride_bytes[loop->depth]);
    for (const Scope *inner = access->scope; inner != loop && stride == 0; inner = inner->parent)
        if (inner->bounded_by & scope_bit(loop))
            stride = step_bytes(access, inner) * scope_trips(inner);
    return stride;
}

/* The pages that one run of `outermost` touches: short steps lengthen each piece, and long ones make more pieces. */
static double pages_in(const Site *access, const Scope *outermost, double page_bytes) {
    double span = (double)access->node->access.bytes, pieces = 1, reach = span;
    for (const Scope *scope = access->scope; scope != outermost->parent; scope = scope->parent) {
        double step = step_bytes(access, scope), more = fmax(scope_trips(scope) - 1, 0);
        reach += step * more;
        if (step < page_bytes)
            span += step * more;
        else
            pieces *= more + 1;
    }
    return fmin(pieces * (1 + span / page_bytes), 1 + reach / page_bytes);
}

/* Pages stay from one iteration of a loop to the next if one iteration's pages fit. A gather's pages are not known. */
double walk_page_misses(const Site *access, double page_bytes, double entries) {
    const Scope *scope = access->scope;
    if (!scope->node || access->gathers)
        return 0;
    while (scope->parent->node && pages_in(access, scope, page_bytes) <= entries)
        scope = scope->parent;
    return fmin(scope->runs * pages_in(access, scope, page_bytes), access->runs);
}
