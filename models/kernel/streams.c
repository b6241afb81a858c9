#include "models/kernel/streams.h"

#include "models/base/integer.h"
#include "models/count/footprints.h"
#include "models/count/likely.h"
#include "models/count/traffic.h"
#include "models/sizes/gathers.h"

#include <math.h>

/* For each launch in a stream: steps of lowering, of geometry, and the pieces that accesses may fall into beyond two
 * each. */
enum { LOWERING_STEPS = 60000, REUSE_STEPS = 8000000, FOOTPRINT_STEPS = 1000000, MOST_EXTRA_PIECES = 96 };
enum { ACCESS_STEPS = 200 }; /* more of lowering, for each access */

bool access_is_global(const Access *access, const void *context) {
    (void)context;
    return access->array->space == SPACE_GLOBAL || access->array->space == SPACE_CONSTANT;
}

static bool is_irregular(const Placement *p) {
    return p->kind == PLACED_NOWHERE && !expr_has(p->reference.access->access.offset, EXPR_DATA);
}

/* The points of a gather that share a line and a datum lie along the loops that the datum does not change with,
 * wherever those are in the nest. A loop of the thread's own that leaves the address alone repeats the gather instead.
 */
static void share_data(const Nest *nest, Placement *p, int64_t line_bytes) {
    const Reference *reference = &p->reference;
    const Expr *offset = reference->access->access.offset, *gather = gather_in(nest, offset);
    if (!gather || p->kind != PLACED_IN_ORDER)
        return;
    double points = 1;
    for (int k = 0; k < reference->domain->depth; k++) {
        const Node *loop = reference->loop[k];
        if (!loop || !expr_mentions(offset, loop->loop.iterator) || expr_mentions(gather, loop->loop.iterator))
            continue;
        double trips = (double)interval_length(reference->domain->box[k]);
        double lines = ceil(trips * (double)int_abs(reference->address.coefficient[k]) / (double)line_bytes);
        points *= trips / fmin(trips, fmax(lines, 1));
    }
    p->per_datum = fmax(p->per_datum, points);
}

static void count_access(Node *node, void *count) { *(size_t *)count += node->kind == NODE_ACCESS; }

static bool leaves_out(const Gaps *gaps) {
    VEC_EACH (gap, *gaps)
        if (gap->why != OBSTACLE_NOT_AFFINE && gap->why != OBSTACLE_PERIOD)
            return true;
    return false;
}

KernelStream kernel_stream(Arena *arena, const Nest *nest, const Bindings *bindings, KernelOrder order,
                           int64_t line_bytes) {
    KernelStream stream = {order_nest(arena, nest, bindings, &order),
                           .probabilities = branch_probabilities(arena, nest, bindings)};
    const Nest *ordered = stream.ordered.nest;
    if (!ordered)
        return stream;
    size_t accesses = 0;
    nodes_walk(&ordered->body, count_access, &accesses);
    int64_t launches = int_max(1, stream.ordered.launches);
    LoweringLimits limits = {
        order.is_rough ? BUDGET_CASES : LOWERING_STEPS * launches + ACCESS_STEPS * (int64_t)accesses, order.is_rough};
    stream.lowered =
        lower_nest_within(arena, ordered->pool, ordered, bindings, &stream.probabilities, line_bytes, limits);
    stream.is_exact = !order.is_rough && !stream.lowered.gaps.count &&
                      stream.lowered.placements.count <= 2 * accesses + MOST_EXTRA_PIECES * (size_t)launches;
    VEC_EACH (p, stream.lowered.placements)
        stream.is_exact &= !is_irregular(p);
    if (!stream.is_exact && !order.is_rough) {
        order.is_rough = true;
        return kernel_stream(arena, nest, bindings, order, line_bytes);
    }
    if (leaves_out(&stream.lowered.gaps))
        stream.ordered.nest = NULL;
    return stream;
}

static bool depends_on_data(const Lowered *lowered) {
    VEC_EACH (p, lowered->placements)
        if (p->kind != PLACED_EXACTLY || !expr_is(p->condition, 1))
            return true;
    return false;
}

KernelExchanges kernel_exchanges(Arena *arena, const KernelStream *stream, const ReuseRequest *request) {
    const Nest *nest = stream->ordered.nest;
    Lowered own = stream->lowered, *lowered = &own;
    Budget budget = {.left = REUSE_STEPS * stream->ordered.launches};
    const Reuse *reuse = nest ? reuse_predict(arena, &lowered->stream, request, &budget, &(Error){0}) : NULL;
    if (!reuse)
        return (KernelExchanges){0};
    Footprint footprint = {0};
    Likely likely = {0};
    if (depends_on_data(lowered)) {
        int64_t unit = cache_shape(request->caches).sector_bytes;
        own.placements.items = arena_copy(arena, own.placements.items, own.placements.count * sizeof(Placement));
        VEC_EACH (p, own.placements)
            share_data(nest, p, unit);
        budget = (Budget){.left = FOOTPRINT_STEPS * stream->ordered.launches};
        footprint = footprints_measure(arena, nest, lowered, unit, &budget, NULL);
        if (isnan(footprint.bytes))
            return (KernelExchanges){0};
        likely = likely_footprint(arena, nest->pool, lowered, &stream->probabilities, &footprint, unit, &budget);
    }
    NodeMeasure *nodes = ARENA_ARRAY(arena, NodeMeasure, nest->node_count);
    traffic_charge(arena, nest,
                   &(TrafficInput){nest->pool, lowered, &stream->probabilities, request, reuse, &footprint, &likely},
                   nodes);
    bool *irregular = ARENA_ARRAY(arena, bool, nest->node_count);
    VEC_EACH (p, lowered->placements)
        irregular[p->reference.access->id] |= is_irregular(p);
    return (KernelExchanges){nodes, irregular, reuse->is_coarse};
}
