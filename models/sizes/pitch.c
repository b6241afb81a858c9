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
    long double needed;
} PitchSearch;

static bool is_size(const Expr *e, size_t index) { return e->kind == EXPR_SIZE && (size_t)e->value == index; }

/* The bytes by which one more of the size moves the next row: the least of its terms' other constant factors. 0 if
 * the size is no factor of any term. */
static long double unit_bytes(const PitchSearch *search, const Expr *offset) {
    long double unit = 0;
    for (size_t t = 0; t < expr_term_count(offset); t++) {
        ExprTerm term = expr_term(offset, t);
        long double bytes = fabsl((long double)term.coefficient / expr_divisor(offset));
        bool is_product = term.monomial->kind == EXPR_PRODUCT, found = false;
        for (size_t f = 0; f < (is_product ? term.monomial->count : 1); f++) {
            const Expr *factor = is_product ? term.monomial->args[f] : term.monomial;
            found = found || is_size(factor, search->index);
            if (factor->kind == EXPR_SIZE && !is_size(factor, search->index))
                bytes *= search->scope.bindings->sizes[factor->value].value;
        }
        if (found && bytes > 0 && (unit == 0 || bytes < unit))
            unit = bytes;
    }
    return unit;
}

static void search_access(PitchSearch *search, const Access *access) {
    const Expr *offset = expr_has(access->offset, EXPR_DATA) ? access->orderly_offset : access->offset;
    long double unit = unit_bytes(search, offset);
    if (unit == 0)
        return;
    ValueRange row = range_of(&search->scope, offset);
    long double bytes = row.high + access->bytes - (search->from_start ? fminl(row.low, 0) : row.low);
    if (isfinite(bytes))
        search->needed = fmaxl(search->needed, ceill(bytes / (search->from_start ? 1 : unit)));
}

static void search_body(PitchSearch *search, const NodeList *body) {
    VEC_EACH (node, *body) {
        if ((*node)->kind == NODE_ACCESS) {
            search_access(search, &(*node)->access);
        } else if ((*node)->kind == NODE_GUARD) {
            search_body(search, &(*node)->guard.body);
        } else if ((*node)->kind == NODE_LOOP && range_enter(&search->scope, &(*node)->loop)) {
            search_body(search, &(*node)->loop.body);
            search->scope.depth--;
        }
    }
}

int64_t pitch_needed(const Nest *nest, Bindings *bindings, size_t index) {
    bindings->sizes[index].value = 0;
    PitchSearch search = {{.bindings = bindings}, index, nest->sizes.items[index].kind == SIZE_ROW_PITCH, 1};
    search_body(&search, &nest->body);
    return (int64_t)fminl(search.needed, longest_row);
}

void pitch_set_rows(const Nest *nest, Bindings *bindings) {
    for (size_t s = 0; s < nest->sizes.count; s++)
        if (nest->sizes.items[s].kind == SIZE_ROW_PITCH)
            bindings->sizes[s].value = 0;
    for (size_t s = 0; s < nest->sizes.count; s++)
        if (nest->sizes.items[s].kind == SIZE_ROW_PITCH)
            bindings->sizes[s].value = int_ceil_div(pitch_needed(nest, bindings, s), LINE_BYTES) * LINE_BYTES;
}
