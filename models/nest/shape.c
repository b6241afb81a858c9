/* The strides are what the iterators are multiplied by, kept as a chain in which each divides the one before. An offset
 * is then divided by each in turn. */
#include "models/nest/shape.h"

#include "models/base/integer.h"

enum { MAX_CANDIDATES = 32, SHORTEST_ROW = 2 };

typedef struct {
    VEC(const Expr *) strides;
    int64_t element_bytes;
} StrideCandidates;

typedef struct {
    Arena *arena;
    Arena scratch;
    ExprPool *pool;
    StrideCandidates *candidates; /* by array */
    NodeList loops;
} Shaper;

/* The rate at which `e` grows with the loop's own variable, so that a tile loop's step is not taken for a row. */
static const Expr *stride_along(const Shaper *s, const Expr *e, const Loop *loop) {
    const Expr *line[2], *step[2];
    if (expr_polynomial_in(s->pool, e, loop->iterator, line, 1) != 1 || expr_has(line[1], EXPR_ITERATOR) ||
        expr_has(line[1], EXPR_DATA))
        return NULL;
    const Expr *stride = line[1];
    if (loop->variable_value && expr_polynomial_in(s->pool, loop->variable_value, loop->iterator, step, 1) == 1) {
        const Expr *per_unit = expr_quotient(s->pool, stride, step[1]);
        stride = per_unit ? per_unit : stride;
    }
    const Expr *opposite = expr_scale(s->pool, stride, -1);
    return opposite->nonnegative ? opposite : stride;
}

static void add_candidate(Shaper *s, StrideCandidates *candidates, const Expr *stride) {
    VEC_EACH (known, candidates->strides)
        if (*known == stride)
            return;
    if (candidates->strides.count < MAX_CANDIDATES)
        VEC_PUSH(&s->scratch, candidates->strides, stride);
}

static void collect(Shaper *s, const NodeList *nodes) {
    VEC_EACH (entry, *nodes) {
        Node *node = *entry;
        if (node->kind == NODE_LOOP)
            VEC_PUSH(&s->scratch, s->loops, node);
        if (node_body(node))
            collect(s, node_body(node));
        s->loops.count -= node->kind == NODE_LOOP;
        if (node->kind != NODE_ACCESS)
            continue;
        StrideCandidates *candidates = &s->candidates[node->access.array->index];
        candidates->element_bytes =
            int_gcd(candidates->element_bytes, int_max(1, node->access.bytes / node->access.lanes));
        for (size_t k = s->loops.count; k-- > 0;) { /* of two strides that do not nest, the inner loop's is kept */
            const Expr *stride = stride_along(s, node->access.offset, &s->loops.items[k]->loop);
            if (stride)
                add_candidate(s, candidates, stride);
        }
    }
}

/* The smallest candidate that is a proper multiple of `inner`; NULL if there is none. */
static const Expr *next_stride(const Shaper *s, const StrideCandidates *candidates, const Expr *inner) {
    const Expr *best = NULL;
    VEC_EACH (stride, candidates->strides) {
        const Expr *extent = expr_quotient(s->pool, *stride, inner);
        if (!extent || (extent->kind == EXPR_CONSTANT && extent->value < SHORTEST_ROW))
            continue;
        const Expr *ratio = best ? expr_quotient(s->pool, best, *stride) : NULL;
        /* Of n and the n + 1 of a diagonal, n is the row. */
        bool is_plainer =
            best && !expr_quotient(s->pool, *stride, best) && expr_sub(s->pool, best, *stride)->nonnegative;
        if (!best || ratio || is_plainer)
            best = *stride;
    }
    return best;
}

static void shape_array(const Shaper *s, Array *array) {
    const StrideCandidates *candidates = &s->candidates[array->index];
    const Expr *chain[NEST_MAX_RANK], *stride = expr_constant(s->pool, int_max(1, candidates->element_bytes));
    for (array->rank = 0; stride && array->rank < NEST_MAX_RANK; stride = next_stride(s, candidates, stride))
        chain[array->rank++] = stride;
    for (int k = 0; k < array->rank; k++)
        array->stride_bytes[k] = chain[array->rank - 1 - k];
}

/* Takes from `*rest` the multiple of `stride` that it holds. Against a constant stride, a constant goes to the nearest
 * row, so that a[i][j - 1] does not become a[i - 1][j + n - 1]; and a diagonal's n + 1 is a row and a column. */
static const Expr *take_subscript(const Shaper *s, const Expr **rest, const Expr *stride, bool is_last) {
    if (stride->kind != EXPR_CONSTANT) {
        ExprDivision division = expr_divide(s->pool, *rest, stride);
        *rest = division.remainder;
        return division.quotient;
    }
    int64_t bytes = stride->value, half = 0;
    const Expr *subscript = expr_constant(s->pool, 0);
    for (size_t k = 0; k < expr_term_count(*rest); k++) {
        ExprTerm term = expr_term(*rest, k);
        subscript = expr_add(s->pool, subscript, expr_scale(s->pool, term.monomial, term.coefficient / bytes));
        half = term.coefficient % bytes && !is_last ? bytes / 2 : half;
    }
    subscript = expr_offset(s->pool, subscript, int_floor_div(expr_constant_term(*rest) + half, bytes));
    *rest = expr_sub(s->pool, *rest, expr_mul(s->pool, subscript, stride));
    return subscript;
}

static void split_offset(Node *node, void *context) {
    Shaper *s = context;
    if (node->kind != NODE_ACCESS || expr_divisor(node->access.offset) != 1)
        return;
    const Array *array = node->access.array;
    const Expr **subscripts = ARENA_ARRAY(s->arena, const Expr *, array->rank), *rest = node->access.offset;
    for (int k = 0; k < array->rank; k++)
        subscripts[k] = take_subscript(s, &rest, array->stride_bytes[k], k == array->rank - 1);
    if (rest->kind == EXPR_CONSTANT)
        node->access.subscripts = subscripts;
}

void nest_recover_shapes(Arena *arena, Nest *nest) {
    Shaper s = {.arena = arena, .pool = nest->pool};
    s.candidates = ARENA_ARRAY(&s.scratch, StrideCandidates, nest->arrays.count);
    collect(&s, &nest->body);
    VEC_EACH (array, nest->arrays)
        shape_array(&s, *array);
    nodes_walk(&nest->body, split_offset, &s);
    arena_release(&s.scratch);
}
