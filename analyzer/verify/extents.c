#include "analyzer/verify/extents.h"

#include "models/base/integer.h"
#include "models/sizes/range.h"

#include <math.h>

typedef struct {
    const Nest *nest;
    RangeScope scope;
    ArrayExtent *extents;
    int64_t copies;
    ExprPool *pool;
} ExtentWalk;

static int64_t clamped(long double bytes) { return isfinite(bytes) ? (int64_t)fminl(fmaxl(bytes, 0), 0x1p60L) : 0; }

typedef struct {
    ExtentWalk *walk;
    const Access *access;
} Gather;

static void note_gather(const Expr *data, void *context) {
    Gather *gather = context;
    ExtentWalk *walk = gather->walk;
    const Expr *line[2];
    if (walk->nest->unknowns.items[data->value].kind != UNKNOWN_GATHER)
        return;
    int64_t *longest = &walk->extents[gather->access->array->index].gather_stride, stride = gather->access->bytes;
    if (expr_polynomial_in(walk->pool, gather->access->offset, data, line, 1) == 1)
        bindings_evaluate(walk->scope.bindings, line[1], &stride);
    *longest = int_max(*longest, int_abs(stride));
}

static void add_access(ExtentWalk *walk, const Access *access) {
    ArrayExtent *extent = &walk->extents[access->array->index];
    ValueRange range =
        range_of(&walk->scope, expr_has(access->offset, EXPR_DATA) ? access->orderly_offset : access->offset);
    extent->before_bytes = int_max(extent->before_bytes, clamped(-range.low));
    extent->bytes = int_max(extent->bytes, clamped(range.high) + access->bytes);
    if (!extent->is_touched || !precision_is_integer(access->element))
        extent->element = access->element;
    expr_each(access->offset, EXPR_DATA, note_gather, &(Gather){walk, access});
    extent->is_touched = true;
}

typedef struct {
    ExtentWalk *walk;
    double trips;
} RowLoop;

static void note_trips(const Expr *size, void *context) {
    RowLoop *loop = context;
    const SizeValue *value = &loop->walk->scope.bindings->sizes[size->value];
    if (loop->walk->nest->sizes.items[size->value].kind == SIZE_TRIPS)
        loop->trips = value->mean > 0 ? value->mean : (double)value->value;
}

/* Two neighbouring integers, read next to a loop whose trip count depends on data, are taken for its bounds. */
static void find_row_starts(ExtentWalk *walk, const NodeList *body, const Node *loop) {
    enum { NEAR = 8 };
    RowLoop row = {walk, 0};
    expr_each(loop->loop.upper, EXPR_SIZE, note_trips, &row);
    const Access *reads[2 * NEAR];
    size_t count = 0;
    for (int inside = 0; row.trips > 0 && inside < 2; inside++)
        VEC_EACH (node, *(inside ? &loop->loop.body : body))
            if ((*node)->kind == NODE_ACCESS && !(*node)->access.write &&
                precision_is_integer((*node)->access.element) &&
                !expr_mentions((*node)->access.offset, loop->loop.iterator) && count < COUNT_OF(reads))
                reads[count++] = &(*node)->access;
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b < count; b++)
            if (reads[a]->array == reads[b]->array &&
                expr_constant_term(reads[a]->offset) + reads[a]->bytes == expr_constant_term(reads[b]->offset))
                walk->extents[reads[a]->array->index].ramp = row.trips;
}

static void walk_body(ExtentWalk *walk, const NodeList *body);

/* A doubling loop is taken step by step, since ranges over all its steps would be far too wide. */
static void walk_loop(ExtentWalk *walk, const Loop *loop) {
    enum { MOST_COPIES = 4096 };
    ValueRange *range = &walk->scope.ranges[walk->scope.depth - 1], whole = *range;
    if (!expr_has(loop->upper, EXPR_LOG) || range_extent(whole) * walk->copies > MOST_COPIES) {
        walk_body(walk, &loop->body);
        return;
    }
    int64_t steps = (int64_t)range_extent(whole);
    walk->copies *= steps;
    for (int64_t step = 0; step < steps; step++) {
        range->low = range->high = whole.low + step;
        walk_body(walk, &loop->body);
    }
    walk->copies /= steps;
}

static void walk_body(ExtentWalk *walk, const NodeList *body) {
    VEC_EACH (item, *body) {
        const Node *node = *item;
        if (node->kind == NODE_ACCESS) {
            add_access(walk, &node->access);
        } else if (node->kind == NODE_GUARD) {
            walk_body(walk, &node->guard.body);
        } else if (node->kind == NODE_LOOP && range_enter(&walk->scope, &node->loop)) {
            find_row_starts(walk, body, node);
            walk_loop(walk, &node->loop);
            walk->scope.depth--;
        }
    }
}

ArrayExtent *extents_of(Arena *arena, const Nest *nest, const Bindings *bindings) {
    ExtentWalk walk = {nest,
                       {.bindings = bindings},
                       ARENA_ARRAY(arena, ArrayExtent, nest->arrays.count),
                       1,
                       expr_pool_new(arena, nest->pool)};
    walk_body(&walk, &nest->body);
    return walk.extents;
}
