/* A chord moves each row by some elements. That does not show if the rows abut, are long, or are single elements.
 * Otherwise the number of lines depends on where in a line each row starts, and squares favour some places. */
#include "models/count/chords.h"

#include <math.h>

enum { LONG_ROW_LINES = 16, MOST_ELEMENT_BYTES = 8 };
static const double abutting_share = 0.9; /* of the bytes from the first row to the last */

typedef struct {
    const Node *first;
    double longest_row, low, high; /* in bytes */
    bool has_neighbours;
} CurvedRows;

static void count_part(const Expr *part, void *count) {
    (void)part;
    ++*(int *)count;
}

static bool has_several_iterators(const Expr *offset) {
    int count = 0;
    expr_each(offset, EXPR_ITERATOR, count_part, &count);
    return count > 1;
}

static void add_rows(CurvedRows *rows, const Reference *reference, double line_bytes) {
    const Polytope *domain = reference->domain;
    double row = (double)reference->bytes;
    for (int k = 0; k < domain->depth; k++) {
        Affine level = {0};
        level.coefficient[k] = 1;
        double stride = fabs((double)reference->address.coefficient[k]);
        if (stride <= line_bytes)
            row += stride * (double)(polytope_greatest(domain, &level) - polytope_least(domain, &level));
    }
    if (!rows->first)
        *rows = (CurvedRows){reference->access, .low = INFINITY, .high = -INFINITY};
    rows->longest_row = fmax(rows->longest_row, row);
    rows->low = fmin(rows->low, (double)polytope_least(domain, &reference->address));
    rows->high = fmax(rows->high, (double)polytope_greatest(domain, &reference->address));
    const Expr *offset = reference->access->access.offset;
    rows->has_neighbours = rows->has_neighbours || row > MOST_ELEMENT_BYTES || offset != rows->first->access.offset ||
                           has_several_iterators(offset);
}

NodeList chords_in_doubt(Arena *arena, const Nest *nest, const Lowered *lowered, const Footprint *footprint,
                         int64_t line_bytes) {
    CurvedRows *arrays = ARENA_ARRAY(arena, CurvedRows, nest->arrays.count);
    VEC_EACH (placement, lowered->placements)
        if (placement->kind == PLACED_EXACTLY && placement->reference.is_approximate)
            add_rows(&arrays[placement->reference.array], &placement->reference, (double)line_bytes);
    NodeList doubted = {0};
    VEC_EACH (part, footprint->arrays) {
        const CurvedRows *rows = &arrays[part->array];
        if (rows->has_neighbours && rows->longest_row < LONG_ROW_LINES * (double)line_bytes &&
            part->bytes < abutting_share * (rows->high - rows->low))
            VEC_PUSH(arena, doubted, (Node *)rows->first);
    }
    return doubted;
}
