#include "models/count/footprints.h"

#include <math.h>

static bool lies_in(const Placement *p, const Node *loop) {
    for (int k = 0; loop && k < p->reference.domain->depth; k++)
        if (p->reference.loop[k] == loop)
            return true;
    return !loop;
}

static ArrayFootprint *entry_for(Arena *arena, Footprint *footprint, size_t array) {
    VEC_EACH (entry, footprint->arrays)
        if (entry->array == array)
            return entry;
    VEC_PUSH(arena, footprint->arrays, (ArrayFootprint){.array = array});
    return &VEC_LAST(footprint->arrays);
}

static void raise_to(double *part, double *total, double bytes) {
    *total += fmax(0, bytes - *part);
    *part = fmax(*part, bytes);
}

/* The placements, and the stream's references, from a loop's first to its last. */
typedef struct {
    size_t first, end, first_reference, end_reference;
} LoopStretch;

typedef struct {
    Arena *arena;
    const Lowered *lowered;
    int64_t line_bytes;
    Budget *budget;
    NodeMeasure *nodes;
    LoopStretch *stretches; /* by node id */
} FootprintWalk;

static Footprint footprint_with_scattered(const FootprintWalk *walk, const Node *loop, LoopStretch stretch,
                                          Count runs) {
    Stream part = walk->lowered->stream;
    part.references.items =
        stretch.first_reference ? part.references.items + stretch.first_reference : part.references.items;
    part.references.count = stretch.end_reference - stretch.first_reference;
    Footprint footprint = footprint_of(walk->arena, &part, loop, walk->line_bytes, walk->budget);
    for (size_t k = stretch.first; k < stretch.end; k++) {
        const Placement *p = &walk->lowered->placements.items[k];
        if (p->kind != PLACED_NOWHERE || !lies_in(p, loop))
            continue;
        double line = (double)walk->line_bytes,
               bytes = fmin(p->span_bytes, placement_missing_bytes(p, line) / fmax(1, (double)runs));
        ArrayFootprint *entry = entry_for(walk->arena, &footprint, p->reference.array);
        raise_to(&entry->bytes, &footprint.bytes, ceil(bytes / line) * line);
        if (p->reference.write)
            raise_to(&entry->written_bytes, &footprint.written_bytes, ceil(bytes / line) * line);
    }
    return footprint;
}

static void find_stretches(const Lowered *lowered, LoopStretch *stretches) {
    for (size_t k = 0; k < lowered->placements.count; k++) {
        const Placement *p = &lowered->placements.items[k];
        for (int level = 0; level < p->reference.domain->depth; level++) {
            if (!p->reference.loop[level])
                continue;
            LoopStretch *stretch = &stretches[p->reference.loop[level]->id];
            if (!stretch->end)
                *stretch = (LoopStretch){.first = k, .first_reference = p->index};
            stretch->end = k + 1;
            stretch->end_reference = p->index + (p->kind != PLACED_NOWHERE);
        }
    }
}

static void measure_loop(Node *node, void *context) {
    FootprintWalk *walk = context;
    NodeMeasure *measure = &walk->nodes[node->id];
    if (node->kind == NODE_LOOP)
        measure->footprint = footprint_with_scattered(walk, node, walk->stretches[node->id], measure->runs[CASE_MOST]);
}

/* Raises each loop's footprint to those of the loops inside it. The search for its largest run can miss the few runs in
 * which an inner loop is entered; how much more it then touches is not known, so the result is coarse. */
static void cover_inner_loops(const FootprintWalk *walk, const NodeList *body, Footprint *outer) {
    VEC_EACH (node, *body) {
        if (!node_body(*node))
            continue;
        Footprint *inner = (*node)->kind == NODE_LOOP ? &walk->nodes[(*node)->id].footprint : NULL;
        cover_inner_loops(walk, node_body(*node), inner ? inner : outer);
        if (!inner || !outer || !(inner->bytes > outer->bytes))
            continue;
        outer->is_coarse |= inner->bytes > 1.02 * outer->bytes + 2 * (double)walk->line_bytes;
        VEC_EACH (part, inner->arrays) {
            ArrayFootprint *entry = entry_for(walk->arena, outer, part->array);
            raise_to(&entry->bytes, &outer->bytes, part->bytes);
            raise_to(&entry->written_bytes, &outer->written_bytes, part->written_bytes);
        }
    }
}

Footprint footprints_of_run(Arena *arena, const Lowered *lowered, const Node *loop, Count runs, int64_t line_bytes,
                            Budget *budget) {
    FootprintWalk walk = {arena, lowered, line_bytes, budget, NULL, NULL};
    LoopStretch all = {0, lowered->placements.count, 0, lowered->stream.references.count};
    return footprint_with_scattered(&walk, loop, all, runs);
}

Footprint footprints_measure(Arena *arena, const Nest *nest, const Lowered *lowered, int64_t line_bytes, Budget *budget,
                             NodeMeasure *nodes) {
    FootprintWalk walk = {arena, lowered, line_bytes, budget, nodes, NULL};
    Footprint whole = footprints_of_run(arena, lowered, NULL, 1, line_bytes, budget);
    if (!nodes)
        return whole;
    Arena scratch = {0};
    walk.stretches = ARENA_ARRAY(&scratch, LoopStretch, nest->node_count);
    find_stretches(lowered, walk.stretches);
    nodes_walk(&nest->body, measure_loop, &walk);
    cover_inner_loops(&walk, &nest->body, NULL);
    arena_release(&scratch);
    return whole;
}
