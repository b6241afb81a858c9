#include "models/sizes/pitch.h"

#include "models/base/integer.h"
#include "models/sizes/range.h"

#include <math.h>

enum { LINE_BYTES = 64 };
static const long double longest_row = 0x1p40L;

typedef struct {
    RangeScope scope;
    size_t index;
    bool from_start; /* a row reaches from offset 0, not from the first byte touched */
    bool in_bytes;
    long double needed;
} PitchSearch;

static bool is_size(const Expr *e, size_t index) { return e->kind == EXPR_SIZE && (size_t)e->value == index; }

/* The bytes by which one more of the size moves the next row: the least of its terms' other constant factors. 0 if
 * the size is no factor of any term. */
static long double unit_bytes(const PitchSearch *search, const Expr *offset) {
    long double unit = 0;
    bool is_packed = false;
    for (size_t t = 0; t < expr_term_count(offset); t++) {
        ExprTerm term = expr_term(offset, t);
        long double bytes = fabsl((long double)term.coefficient / expr_divisor(offset));
        bool is_product = term.monomial->kind == EXPR_PRODUCT, found = false;
        int iterators = 0;
        for (size_t f = 0; f < (is_product ? term.monomial->count : 1); f++) {
            const Expr *factor = is_product ? term.monomial->args[f] : term.monomial;
            found = found || is_size(factor, search->index);
            iterators += factor->kind == EXPR_ITERATOR;
            int64_t value = 0;
            if (!is_size(factor, search->index) && !expr_has(factor, EXPR_ITERATOR) &&
                bindings_evaluate(search->scope.bindings, factor, &value))
                bytes *= value;
        }
        if (found && bytes > 0 && (unit == 0 || bytes < unit))
            unit = bytes;
        is_packed |= found && iterators > 1;
    }
    return is_packed ? 2 * unit : unit; /* j * (j + 1) / 2 has two halves */
}

static const Expr *offset_in_order(const Access *access) {
    return expr_has(access->offset, EXPR_DATA) ? access->orderly_offset : access->offset;
}

static void search_access(PitchSearch *search, const Access *access) {
    const Expr *offset = offset_in_order(access);
    long double unit = unit_bytes(search, offset);
    if (unit == 0)
        return;
    ValueRange row = range_of(&search->scope, offset);
    long double bytes = row.high + access->bytes - (search->from_start ? fminl(row.low, 0) : row.low);
    if (isfinite(bytes))
        search->needed = fmaxl(search->needed, ceill(bytes / (search->in_bytes ? 1 : unit)));
}

/* An access, and the loops around it from the inside out. */
typedef struct PitchPlace PitchPlace;
struct PitchPlace {
    const Node *node;
    const PitchPlace *around;
};

typedef VEC(const PitchPlace *) PitchPlaces;

struct PitchIndex {
    Arena *arena;
    const Nest *nest;
    PitchPlaces *of_size;    /* the accesses that each size is in */
    const PitchPlace *place; /* the one being indexed */
};

static void index_size(const Expr *size, void *context) {
    PitchIndex *index = context;
    VEC_PUSH(index->arena, index->of_size[size->value], index->place);
}

static void index_body(PitchIndex *index, const NodeList *body, const PitchPlace *around) {
    VEC_EACH (item, *body) {
        const Node *node = *item;
        if (node->kind == NODE_LOOP || node->kind == NODE_ACCESS)
            index->place = arena_copy(index->arena, &(PitchPlace){node, around}, sizeof(PitchPlace));
        if (node->kind == NODE_ACCESS)
            expr_each(offset_in_order(&node->access), EXPR_SIZE, index_size, index);
        else if (node_body(node))
            index_body(index, node_body(node), node->kind == NODE_LOOP ? index->place : around);
    }
}

static bool enter_loops(RangeScope *scope, const PitchPlace *loop) {
    return !loop || (enter_loops(scope, loop->around) && range_enter(scope, &loop->node->loop));
}

const PitchIndex *pitch_index(Arena *arena, const Nest *nest) {
    PitchIndex *index = ARENA_NEW(arena, PitchIndex);
    *index = (PitchIndex){arena, nest, .of_size = ARENA_ARRAY(arena, PitchPlaces, nest->sizes.count)};
    index_body(index, &nest->body, NULL);
    return index;
}

int64_t pitch_needed(const PitchIndex *index, Bindings *bindings, size_t size) {
    bindings->sizes[size].value = 0;
    const Size *pitch = &index->nest->sizes.items[size];
    bool in_bytes = pitch->kind == SIZE_ROW_PITCH;
    PitchSearch search = {{.bindings = bindings}, size, in_bytes || pitch->is_extent, in_bytes, 1};
    VEC_EACH (place, index->of_size[size]) {
        search.scope.depth = 0;
        if (enter_loops(&search.scope, (*place)->around))
            search_access(&search, &(*place)->node->access);
    }
    return (int64_t)fminl(search.needed, longest_row);
}

void pitch_set_indexed_rows(const PitchIndex *index, Bindings *bindings) {
    const Nest *nest = index->nest;
    for (size_t s = 0; s < nest->sizes.count; s++)
        if (nest->sizes.items[s].kind == SIZE_ROW_PITCH)
            bindings->sizes[s].value = 0;
    for (size_t s = 0; s < nest->sizes.count; s++)
        if (nest->sizes.items[s].kind == SIZE_ROW_PITCH)
            bindings->sizes[s].value = int_ceil_div(pitch_needed(index, bindings, s), LINE_BYTES) * LINE_BYTES;
}

void pitch_set_rows(const Nest *nest, Bindings *bindings) {
    bool has_rows = false;
    VEC_EACH (size, nest->sizes)
        has_rows = has_rows || size->kind == SIZE_ROW_PITCH;
    Arena scratch = {0};
    if (has_rows)
        pitch_set_indexed_rows(pitch_index(&scratch, nest), bindings);
    arena_release(&scratch);
}
