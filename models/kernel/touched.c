#include "models/kernel/touched.h"

#include "models/count/footprints.h"
#include "models/count/likely.h"
#include "models/kernel/streams.h"
#include "models/nest/tree.h"

#include <math.h>

enum { LAUNCH_STEPS = 4000000 }; /* of geometry, for each launch */

typedef struct {
    Arena *arena;
    const Nest *nest;
    const KernelStream *stream;
    NodeMeasure *nodes;
    int64_t line_bytes;
    Budget budget;
    bool is_exact;
} KernelFootprints;

/* The placements of the accesses among `members`. `by_range` takes them out of the stream, to fill their ranges. */
static Lowered part_of(Arena *arena, const KernelFootprints *walk, const NodeList *members, bool by_range) {
    bool *is_member = ARENA_ARRAY(arena, bool, walk->nest->node_count);
    VEC_EACH (node, *members)
        is_member[(*node)->id] = true;
    Lowered part = {.stream.array_count = walk->nest->arrays.count};
    VEC_EACH (original, walk->stream->lowered.placements) {
        Placement p = *original;
        const Reference *reference = &p.reference;
        if (!is_member[reference->access->id])
            continue;
        if (by_range && p.kind != PLACED_NOWHERE) {
            p.per_datum = p.kind == PLACED_EXACTLY ? 1 : p.per_datum;
            p.kind = PLACED_NOWHERE;
            p.span_bytes = (double)(polytope_greatest(reference->domain, &reference->address) -
                                    polytope_least(reference->domain, &reference->address) + reference->bytes);
        }
        p.index = part.stream.references.count;
        if (p.kind != PLACED_NOWHERE)
            VEC_PUSH(arena, part.stream.references, *reference);
        VEC_PUSH(arena, part.placements, p);
    }
    return part;
}

static const Node *twin_in(const Lowered *part, const Node *loop) {
    VEC_EACH (p, part->placements)
        for (int k = 0; loop && k < p->reference.domain->depth; k++)
            if (p->reference.loop[k] && p->reference.loop[k]->id == loop->id)
                return p->reference.loop[k];
    return NULL;
}

/* A rough stream may hold accesses that never happen, but no real one touches more than its own lines. */
static void hold_to_runs(const KernelFootprints *walk, const NodeList *members, Count runs, Footprint *footprint) {
    double line = (double)walk->line_bytes;
    footprint->bytes = footprint->written_bytes = 0;
    VEC_EACH (part, footprint->arrays) {
        double most[2] = {0}; /* by loads, and by stores */
        VEC_EACH (node, *members)
            if ((*node)->kind == NODE_ACCESS && array_memory((*node)->access.array) == part->array)
                most[(*node)->access.write] += ceil((double)(walk->nodes[(*node)->id].runs[CASE_MOST] / runs)) *
                                               ceil((double)(*node)->access.bytes / line) * line;
        footprint->bytes += part->bytes = fmin(part->bytes, most[0] + most[1]);
        footprint->written_bytes += part->written_bytes = fmin(part->written_bytes, most[1]);
    }
}

/* Of `body` in one run of `loop`, or in the whole function if that is NULL. */
static Footprint footprint_in(KernelFootprints *walk, const NodeList *body, const Node *loop) {
    Arena scratch = {0};
    NodeList members = tree_flatten(&scratch, body);
    Count runs = loop ? fmaxl(1, walk->nodes[loop->id].runs[CASE_MOST]) : 1;
    Lowered part = part_of(&scratch, walk, &members, false);
    const Node *twin = twin_in(&part, loop);
    Footprint footprint = {0};
    if (part.placements.count)
        footprint = footprints_of_run(walk->arena, &part, twin, runs, walk->line_bytes, &walk->budget);
    if (isnan(footprint.bytes)) {
        part = part_of(&scratch, walk, &members, true);
        footprint = footprints_of_run(walk->arena, &part, twin, runs, walk->line_bytes, &(Budget){LAUNCH_STEPS, 0, 0});
        footprint.is_coarse = true;
    }
    if (footprint.is_coarse || !walk->stream->is_exact) {
        walk->is_exact = false;
        hold_to_runs(walk, &members, runs, &footprint);
    }
    arena_release(&scratch);
    return footprint;
}

static void count_global(Node *node, void *count) {
    *(size_t *)count += node->kind == NODE_ACCESS && access_is_global(&node->access, NULL);
}

static size_t global_accesses(const NodeList *body) {
    size_t count = 0;
    nodes_walk(body, count_global, &count);
    return count;
}

/* `around` is the footprint of the loop that holds `body`, with `accesses` in all. */
static void measure_loops(KernelFootprints *walk, const NodeList *body, const Node *launch, const Footprint *around,
                          size_t accesses) {
    VEC_EACH (item, *body) {
        const Node *node = *item;
        if (node->kind == NODE_GUARD)
            measure_loops(walk, &node->guard.body, launch, around, accesses);
        if (node->kind != NODE_LOOP)
            continue;
        NodeMeasure *measure = &walk->nodes[node->id];
        size_t own = global_accesses(&node->loop.body);
        bool is_same = own == accesses && (launch || (node_is_launch(node) && measure->runs[CASE_MOST] == 1));
        measure->footprint = is_same ? *around : footprint_in(walk, &node->loop.body, launch ? launch : node);
        measure_loops(walk, &node->loop.body, node_is_launch(node) ? node : launch, &measure->footprint, own);
    }
}

bool touched_measure(Arena *arena, const Nest *nest, const Bindings *bindings, int64_t line_bytes, NodeMeasure *nodes,
                     Footprint *function) {
    Arena scratch = {0};
    KernelStream stream =
        kernel_stream(&scratch, nest, bindings, (KernelOrder){.filter = access_is_global}, line_bytes);
    KernelFootprints walk = {arena, nest, &stream, nodes, line_bytes, {LAUNCH_STEPS * stream.ordered.launches, 0, 0},
                             true};
    *function = (Footprint){.bytes = NAN, .written_bytes = NAN};
    if (stream.ordered.nest) {
        *function = footprint_in(&walk, &nest->body, NULL);
        Likely likely = likely_footprint(&scratch, stream.ordered.nest->pool, &stream.lowered, &stream.probabilities,
                                         function, line_bytes, &(Budget){LAUNCH_STEPS, 0, 0});
        measure_loops(&walk, &nest->body, NULL, function, global_accesses(&nest->body));
        for (size_t id = 0; id < nest->node_count; id++) { /* loops that had the same each get their own */
            Footprint *own = &nodes[id].footprint;
            if (own->arrays.count)
                own->arrays.items = arena_copy(arena, own->arrays.items, own->arrays.count * sizeof *own->arrays.items);
            own->arrays.capacity = own->arrays.count;
        }
        likely_apply(&likely, nest, function, nodes);
    }
    for (size_t id = 0; !stream.ordered.nest && id < nest->node_count; id++)
        nodes[id].footprint = *function;
    arena_release(&scratch);
    return walk.is_exact;
}
