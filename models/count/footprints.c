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

static Footprint footprint_with_scattered(Arena *arena, const Lowered *lowered, const Node *loop, Count runs,
                                          int64_t line_bytes) {
    Footprint footprint = footprint_of(arena, &lowered->stream, loop, line_bytes);
    for (size_t k = 0; lowered->stream.references.count < lowered->placements.count && k < lowered->placements.count;
         k++) {
        const Placement *p = &lowered->placements.items[k];
        if (p->kind != PLACED_NOWHERE || !lies_in(p, loop))
            continue;
        double line = (double)line_bytes,
               bytes = fmin(p->span_bytes, placement_missing_bytes(p, line) / fmax(1, (double)runs));
        ArrayFootprint *entry = entry_for(arena, &footprint, p->reference.array);
        raise_to(&entry->bytes, &footprint.bytes, ceil(bytes / line) * line);
        if (p->reference.write)
            raise_to(&entry->written_bytes, &footprint.written_bytes, ceil(bytes / line) * line);
    }
    return footprint;
}

typedef struct {
    Arena *arena;
    const Lowered *lowered;
    int64_t line_bytes;
    NodeMeasure *nodes;
} FootprintWalk;

static void measure_loop(Node *node, void *context) {
    FootprintWalk *walk = context;
    NodeMeasure *measure = &walk->nodes[node->id];
    if (node->kind == NODE_LOOP)
        measure->footprint =
            footprint_with_scattered(walk->arena, walk->lowered, node, measure->runs[CASE_MOST], walk->line_bytes);
}

Footprint footprints_measure(Arena *arena, const Nest *nest, const Lowered *lowered, int64_t line_bytes,
                             NodeMeasure *nodes) {
    if (nodes)
        nodes_walk(&nest->body, measure_loop, &(FootprintWalk){arena, lowered, line_bytes, nodes});
    return footprint_with_scattered(arena, lowered, NULL, 1, line_bytes);
}
