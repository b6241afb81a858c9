#include "models/lower/lower.h"

#include "models/base/budget.h"
#include "models/lower/curves.h"
#include "models/sizes/gathers.h"

#include <math.h>

enum {
    MOST_COPIES = 256,
    SLABS = 16,
    MAX_PLACEMENTS = 20000,
    PLACEMENT_STEPS = 16,
};

typedef struct {
    const Nest *nest;
    const BranchProbabilities *probabilities;
    int64_t line_bytes;
    int64_t *chord_widths; /* for each array */
    int64_t exact_rows;    /* 0 until a subscript needs it */
    bool only_affine;
    Lowered result;
} Lowering;

double placement_missing_bytes(const Placement *placement, double unit) {
    return (double)placement->points / placement->per_datum * ceil((double)placement->reference.bytes / unit) * unit;
}

double placement_thinned(const Placement *placement, double unit, double bytes, double taken) {
    if (bytes <= 0 || taken >= 1)
        return bytes;
    double decisions = fmax(1, (double)placement->points / placement->per_decision / (bytes / unit));
    return bytes * -expm1(decisions * log1p(-taken));
}

double placement_real_share(const Placement *placement) {
    const Node *loop = placement->loop;
    bool grows =
        placement->share != 1 && loop && expr_mentions(placement->reference.access->access.offset, loop->loop.iterator);
    return grows ? placement->share : 1;
}

/* How many points share a line while the levels that `e` depends on stay as they are. */
static double points_per_line(const Descent *d, const Piece *address, const Expr *e) {
    const Lowering *lowering = d->context;
    int first_free = 0;
    for (int k = 0; k < d->scope.loops.depth; k++)
        for (int level = first_free; level < address->where->depth; level++)
            if (d->scope.values[k].coefficient[level] && expr_mentions(e, d->scope.loops.iterators[k]))
                first_free = level + 1;
    double points = 1;
    for (int level = first_free; level < address->where->depth; level++) {
        double trips = (double)interval_length(address->where->box[level]);
        double lines = ceil(trips * (double)int_abs(address->value.coefficient[level]) / (double)lowering->line_bytes);
        points *= trips / fmin(trips, fmax(lines, 1));
    }
    return points;
}

static double span_of(const Descent *d, const Node *node) {
    const Access *access = &node->access;
    RangeScope scope = d->scope.loops;
    scope.unknowns = ((const Lowering *)d->context)->nest->unknowns.items;
    ValueRange range = range_of(&scope, access->offset);
    double span = (double)(range.high - range.low) + (double)access->bytes;
    int64_t declared;
    if (access->array->bytes && bindings_evaluate(d->scope.loops.bindings, access->array->bytes, &declared) &&
        declared > 0)
        return fmin(span, (double)declared);
    return isnan(span) ? INFINITY : span;
}

static void add_pattern(const Descent *d, const Node *node, const Expr *gather, Placement *placement) {
    const RangeScope *loops = &d->scope.loops;
    const Setting *pattern = gather_pattern(loops->bindings, node->loc);
    if (!pattern)
        return;
    placement->has_pattern = true;
    placement->window_bytes = 2 * pattern->value * (double)gather_element_bytes(&node->access);
    placement->sweeps = 1;
    for (int k = 0; k < loops->depth && !expr_mentions(gather, loops->iterators[k]); k++)
        placement->sweeps *= (double)range_extent(loops->ranges[k]);
}

static void add_placement(Descent *d, const Node *node, PlacementKind kind, const Cell *cell, const Affine *address) {
    Lowering *lowering = d->context;
    const Access *access = &node->access;
    Piece piece = {cell->where, *address};
    if (polytope_least(cell->where, address) <= -MAX_MAGNITUDE ||
        polytope_greatest(cell->where, address) >= MAX_MAGNITUDE)
        scope_block(&d->scope, OBSTACLE_TOO_LARGE);
    if (lowering->result.placements.count == MAX_PLACEMENTS)
        scope_block(&d->scope, OBSTACLE_TOO_MUCH_WORK);
    if (!scope_spend(&d->scope, PLACEMENT_STEPS))
        return;
    Placement placement = {.kind = kind, .loop = d->innermost, .points = cell->points, .condition = cell->condition};
    placement.reference = (Reference){.access = node,
                                      .array = array_memory(access->array),
                                      .write = access->write,
                                      .non_temporal = access->non_temporal,
                                      .is_approximate = d->scope.has_chords,
                                      .bytes = access->bytes,
                                      .address = *address,
                                      .domain = polytope_copy(d->arena, cell->where)};
    for (int k = 0; k <= cell->where->depth; k++)
        placement.reference.position[k] = d->position[k];
    for (int k = 0; k < cell->where->depth; k++)
        placement.reference.loop[k] = d->loop[k];
    placement.share = d->share;
    placement.per_decision = expr_is(cell->condition, 1) ? 1 : points_per_line(d, &piece, cell->condition);
    const Expr *gather = gather_in(lowering->nest, access->offset);
    if (kind != PLACED_EXACTLY) {
        placement.span_bytes = span_of(d, node);
        placement.per_datum = points_per_line(d, &piece, gather && kind == PLACED_IN_ORDER ? gather : access->offset);
    }
    if (gather)
        add_pattern(d, node, gather, &placement);
    VEC_PUSH(d->arena, lowering->result.placements, placement);
}

static bool can_happen(const BranchProbabilities *probabilities, const Expr *condition) {
    return probability_of(probabilities, condition, CASE_ESTIMATE) > 0;
}

/* Whether the access is better taken as scattered than the obstacle removed. */
static bool gives_up(const Descent *d, const Access *access) {
    const Obstacle *obstacle = &d->scope.obstacle;
    if (obstacle->kind != OBSTACLE_NOT_AFFINE)
        return obstacle->kind == OBSTACLE_UNDEFINED;
    const LevelState *level = &d->scope.levels[obstacle->level];
    return level->extent > SCOPE_SHORT_LEVEL || !descent_can_unroll(d, level->extent) ||
           expr_has(access->offset, EXPR_DATA);
}

/* In a slab, the address with the slab's level held shows how far it ranges, where its interval would be far too wide.
 */
static void narrow_span(Descent *d, const Expr *offset, const Cell *cell, Placement *placement) {
    Pieces addresses = {0};
    pieces_of(&d->scope, offset, cell->where, &addresses);
    ValueRange range = {INFINITY, -INFINITY};
    VEC_EACH (address, addresses)
        range = (ValueRange){fminl(range.low, polytope_least(address->where, &address->value)),
                             fmaxl(range.high, polytope_greatest(address->where, &address->value))};
    if (addresses.count && !d->scope.obstacle.kind)
        placement->span_bytes =
            fmin(placement->span_bytes, (double)(range.high - range.low) + (double)placement->reference.bytes);
    d->scope.obstacle = (Obstacle){0};
}

static void note_branch(const Expr *branch, void *context) { *(const Expr **)context = branch; }

static void place(Descent *d, const Node *node, PlacementKind kind, const Expr *offset, const Cell *cell) {
    Lowering *lowering = d->context;
    if (!can_happen(lowering->probabilities, cell->condition) || !scope_spend(&d->scope, 1))
        return;
    if (expr_has(offset, EXPR_BRANCH) && !expr_has(offset, EXPR_DATA)) {
        const Expr *branch = NULL;
        expr_each(offset, EXPR_BRANCH, note_branch, (void *)&branch);
        const Expr *holds = expr_test_holds(d->pool, branch);
        for (int outcome = 1; outcome >= 0; outcome--) {
            const Expr *condition = expr_and(d->pool, cell->condition, outcome ? holds : expr_not(d->pool, holds));
            place(d, node, kind, expr_substitute(d->pool, offset, branch, expr_constant(d->pool, outcome)),
                  &(Cell){cell->where, condition, cell->points});
        }
        return;
    }
    Pieces addresses = {0};
    d->scope.has_chords = false;
    if (!lowering->exact_rows && !lowering->only_affine && !lower_is_affine(offset))
        lowering->exact_rows = curves_exact_rows(d->pool, lowering->nest);
    d->scope.exact_rows = lowering->exact_rows;
    d->scope.chord_width = &lowering->chord_widths[node->access.array->index];
    if (kind != PLACED_NOWHERE)
        pieces_of(&d->scope, offset, cell->where, &addresses);
    d->scope.chord_width = NULL;
    if (kind == PLACED_NOWHERE || gives_up(d, &node->access)) {
        bool in_slab = d->scope.obstacle.kind == OBSTACLE_NOT_AFFINE && d->scope.levels[d->scope.obstacle.level].held;
        d->scope.obstacle = (Obstacle){0};
        add_placement(d, node, PLACED_NOWHERE, cell, &(Affine){.constant = 0});
        if (in_slab && !d->scope.obstacle.kind)
            narrow_span(d, offset, cell, &VEC_LAST(lowering->result.placements));
        return;
    }
    VEC_EACH (address, addresses) {
        Cells part = {0};
        descent_add_part(d, &part, cell, address->where);
        if (part.count)
            add_placement(d, node, kind, part.items, &address->value);
    }
}

bool lower_is_affine(const Expr *e) {
    if (e->kind == EXPR_UNKNOWN)
        return false;
    if (!expr_has(e, EXPR_ITERATOR) || e->kind == EXPR_ITERATOR || e->kind == EXPR_BRANCH)
        return true;
    bool is_choice = e->kind == EXPR_SELECT || e->kind == EXPR_IF;
    if ((e->kind != EXPR_SUM && e->kind != EXPR_PRODUCT && !is_choice) || expr_divisor(e) != 1)
        return false;
    size_t varying = 0;
    for (size_t k = 0; k < e->count; k++) {
        if (!lower_is_affine(e->args[k]))
            return false;
        varying += expr_has(e->args[k], EXPR_ITERATOR);
    }
    return e->kind != EXPR_PRODUCT || varying == 1;
}

static void place_access(Descent *d, const Node *node, const Cells *region) {
    const Lowering *lowering = d->context;
    const Access *access = &node->access;
    const Expr *offset = expr_has(access->offset, EXPR_DATA) ? access->orderly_offset : access->offset;
    PlacementKind kind = gather_in(lowering->nest, access->offset) ? PLACED_IN_ORDER : PLACED_EXACTLY;
    if (kind == PLACED_IN_ORDER && range_extent(range_of(&d->scope.loops, offset)) > span_of(d, node))
        kind = PLACED_NOWHERE;
    if (lowering->only_affine && !lower_is_affine(offset))
        kind = PLACED_NOWHERE;
    offset = curve_simplified(d->pool, offset);
    for (size_t c = 0; access->bytes > 0 && c < region->count; c++)
        place(d, node, kind, offset, &region->items[c]);
}

Lowered lower_nest(Arena *arena, ExprPool *pool, const Nest *nest, const Bindings *bindings,
                   const BranchProbabilities *probabilities, int64_t line_bytes) {
    return lower_nest_within(arena, pool, nest, bindings, probabilities, line_bytes,
                             (LoweringLimits){.steps = BUDGET_CASES});
}

Lowered lower_nest_within(Arena *arena, ExprPool *pool, const Nest *nest, const Bindings *bindings,
                          const BranchProbabilities *probabilities, int64_t line_bytes, LoweringLimits limits) {
    static const Visitor visitor = {.access = place_access, .most_copies = MOST_COPIES, .slabs = SLABS};
    Lowering lowering = {nest, probabilities, line_bytes,
                         .chord_widths = ARENA_ARRAY(arena, int64_t, nest->arrays.count),
                         .only_affine = limits.only_affine};
    Lowered *result = &lowering.result;
    Descent d = {arena, pool, &visitor, &lowering, .results = &result->placements.count, .steps = limits.steps};
    descend(&d, &nest->body, bindings);
    result->gaps = d.gaps;
    result->steps = BUDGET_CASE_STEPS * (limits.steps - d.scope.budget);
    result->stream.array_count = nest->arrays.count;
    VEC_EACH (placement, result->placements) {
        placement->index = result->stream.references.count;
        if (placement->kind != PLACED_NOWHERE)
            VEC_PUSH(arena, result->stream.references, placement->reference);
    }
    return *result;
}
