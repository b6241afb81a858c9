/* Copies between host and device. Each takes the link's latency and its bytes' time, and overlaps nothing. */
#include "models/base/quantity.h"
#include "models/cost/gpu/launch.h"
#include "models/nest/tree.h"
#include "models/report/figures.h"

static void add_copy(const Study *study, const Node *node, SourceLoc *places) {
    const Target *target = study->machine.target;
    const Scope *scope = study->outline->scope_of[node->id];
    Count runs = study->measure->nodes[node->id].runs[CASE_ESTIMATE];
    int64_t each = 0;
    if (!(runs > 0))
        return;
    if (!node->message_bytes || !bindings_evaluate(study->options->bindings, node->message_bytes, &each))
        notes_add(study, scope,
                  note_new(NOTE_KERNEL_OMITTED, node->loc,
                           "the size of this copy is not known, so its bytes are left out", NULL));
    double bytes = (double)runs * fmax((double)each, 0);
    for (; scope; scope = scope->parent) {
        LinkCost *link = &study_cost(study, scope)->link;
        if (bytes >= link->bytes)
            places[scope->index] = node->loc;
        link->copies += runs;
        link->bytes += bytes;
        link->seconds +=
            (double)runs * GPU_FIGURE(target, link.latency_seconds) + bytes / GPU_FIGURE(target, link.bandwidth);
    }
}

static void add_time(const Study *study, Cost *cost, SourceLoc place) {
    ExpectedCost *expected = &cost->expected;
    bool holds = cost->link.seconds > expected->seconds;
    const char *reason =
        arena_printf(study->arena, "%s cross between host and device at %s", quantity_bytes(cost->link.bytes).text,
                     quantity_si(GPU_FIGURE(study->machine.target, link.bandwidth), "B/s").text);
    Ceiling ceiling = {
        CEILING_TRANSFER, reason, place, cost->link.seconds, cost_work(cost) / cost->link.seconds, holds};
    VEC_EACH (other, expected->ceilings)
        other->holds &= !holds;
    VEC_PUSH(study->arena, expected->ceilings, ceiling);
    for (Ceiling *at = &VEC_LAST(expected->ceilings); at > expected->ceilings.items && at[-1].seconds < ceiling.seconds;
         at--) {
        at[0] = at[-1];
        at[-1] = ceiling;
    }
    if (holds) {
        expected->held_by = (Limit){.kind = LIMIT_CEILING, .ceiling = CEILING_TRANSFER};
        expected->bound = BOUND_MEMORY;
    }
    expected->seconds += cost->link.seconds;
    expected->headroom = cost->roof.seconds > 0 ? expected->seconds / cost->roof.seconds : NAN;
}

void launch_copies_fill(const Study *study) {
    const Outline *outline = study->outline;
    SourceLoc *places = ARENA_ARRAY(study->arena, SourceLoc, outline->scopes.count);
    NodeList nodes = tree_flatten(study->arena, &outline->nest->body);
    VEC_EACH (node, nodes)
        if (node_is_copy(*node))
            add_copy(study, *node, places);
    const Cost *whole = study->costs[0];
    for (size_t k = 0; whole->link.seconds > 0 && k < outline->scopes.count; k++) {
        Cost *cost = study->costs[k];
        if (cost->link.seconds > 0)
            add_time(study, cost, places[k]);
        cost->expected.time_share = cost->expected.seconds / whole->expected.seconds;
    }
}
