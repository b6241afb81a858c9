#include "models/lower/descent.h"

#include "models/base/budget.h"
#include "models/poly/points.h"

#include <math.h>

enum {
    MAX_DIGITS = 6,
    LONG_PERIOD = 32,
    SHORT_PERIOD = 4,    /* the inner half of a strip-mined loop is unrolled if it is no longer */
    COARSE_SAMPLES = 32, /* slabs, times the period that each is unrolled by */
};

/* A loop's shape: iterator = sum of stride * digit, outermost digit first. Each digit and those after it add up to less
 * than the stride before. */
typedef struct {
    int64_t stride;
    bool cut; /* unrolled, or in slabs */
    bool ignores_periods;
} Digit;

typedef struct {
    const Node *node;
    int count;
    Digit digits[MAX_DIGITS];
    int level_of[MAX_DIGITS]; /* in the attempt under way; -1 for an inner digit that is unrolled */
    Affine term[MAX_DIGITS];  /* the digit, over the levels */
} Shape;

static void visit_body(Descent *d, const Node *owner, const NodeList *nodes, const Cells *region);

void descent_add_part(Descent *d, Cells *region, const Cell *cell, const Polytope *where) {
    Cell part = {where, cell->condition, cell->points};
    if (!where || d->scope.obstacle.kind)
        return;
    if (where != cell->where && !points_count(where, &d->scope.budget, &part.points)) {
        scope_block(&d->scope, polytope_is_bounded(where) ? OBSTACLE_TOO_MUCH_WORK : OBSTACLE_TOO_LARGE);
    } else if (part.points > 0) {
        VEC_PUSH(d->scope.arena, *region, part);
    }
}

/* A test in `condition` that splits the polytope instead of getting a probability, or NULL. */
static const Expr *first_affine_test(Descent *d, const Expr *condition) {
    if (condition->kind != EXPR_IF || !scope_spend(&d->scope, 1) ||
        !(expr_has(condition, EXPR_NONNEGATIVE) || expr_has(condition, EXPR_ZERO)))
        return NULL;
    const Expr *test = condition->args[0];
    if (test->kind != EXPR_BRANCH && !(d->skips_periods && condition_period(test) > 1))
        return test;
    test = first_affine_test(d, condition->args[1]);
    return test ? test : first_affine_test(d, condition->args[2]);
}

static void note_part(const Expr *part, void *context) { *(const Expr **)context = part; }

static void add_where(Descent *d, const Cell *cell, const Polytope *where, const Expr *condition, Cells *region) {
    if (condition->kind == EXPR_UNKNOWN)
        scope_block(&d->scope, OBSTACLE_UNDEFINED);
    const Expr *test = first_affine_test(d, condition);
    if (!test) {
        Cell part = *cell;
        part.condition = expr_is(condition, 1) ? cell->condition : expr_and(d->pool, cell->condition, condition);
        if (!expr_is(part.condition, 0))
            descent_add_part(d, region, &part, where);
        return;
    }
    /* A test of a value that a data branch selects is one test for each outcome. */
    if (expr_has(test, EXPR_BRANCH)) {
        const Expr *branch = NULL;
        expr_each(test, EXPR_BRANCH, note_part, (void *)&branch);
        const Expr *yes = expr_substitute(d->pool, condition, branch, expr_constant(d->pool, 1));
        const Expr *no = expr_substitute(d->pool, condition, branch, expr_constant(d->pool, 0));
        add_where(d, cell, where, expr_if(d->pool, expr_test_holds(d->pool, branch), yes, no), region);
        return;
    }
    for (int outcome = 1; outcome >= 0; outcome--) {
        const Expr *rest = test == condition->args[0]
                               ? condition->args[2 - outcome]
                               : expr_substitute(d->pool, condition, test, expr_constant(d->pool, outcome));
        Polytopes parts = {0};
        if (!expr_is(rest, 0))
            pieces_test(&d->scope, test, outcome, where, &parts);
        VEC_EACH (part, parts)
            add_where(d, cell, *part, rest, region);
    }
}

Cells descent_where(Descent *d, const Cells *region, const Expr *condition) {
    Cells result = {0};
    VEC_EACH (cell, *region)
        add_where(d, cell, cell->where, condition, &result);
    return result;
}

bool descent_can_unroll(const Descent *d, long double extent) {
    return extent * d->copies <= d->visitor->most_copies && (!d->is_coarse || extent <= SCOPE_SHORT_LEVEL);
}

/* With all digits chosen: applies the loop's bounds, and visits its body. */
static void visit_iterations(Descent *d, const Shape *shape, const Cells *outer) {
    AffineScope *scope = &d->scope;
    const Loop *loop = &shape->node->loop;
    Affine value = {0}, within[2 * MAX_DIGITS] = {0};
    size_t within_count = 0;
    for (int k = shape->count; k-- > 0;) {
        scope_add(scope, &value, shape->digits[k].stride, &shape->term[k]);
        if (k > 0) {
            within[within_count].constant = shape->digits[k - 1].stride - 1;
            scope_add(scope, &within[within_count++], -1, &value);
        }
    }
    scope->values[scope->loops.depth - 1] = value;
    Affine past = affine_complement(&value);
    Cells region = {0};
    VEC_EACH (cell, *outer) {
        const Polytope *where = scope_where(scope, cell->where, within, within_count);
        Polytopes started = {0}, running = {0};
        if (where)
            pieces_require(scope, -1, loop->lower, &value, where, &started);
        VEC_EACH (part, started)
            pieces_require(scope, 1, loop->upper, &past, *part, &running);
        VEC_EACH (part, running)
            descent_add_part(d, &region, &(Cell){.condition = cell->condition}, *part);
    }
    if (region.count)
        visit_body(d, shape->node, &loop->body, &region);
}

static void visit_digit(Descent *d, Shape *shape, int digit, const Cells *outer);

/* Visits the digit's values from `low` to `high` as one run of its level, with memory of their own. */
static void visit_values(Descent *d, Shape *shape, int digit, const Cells *outer, int64_t low, int64_t high) {
    Arena arena = {0}, *outside = d->scope.arena;
    d->scope.arena = &arena;
    int level = shape->level_of[digit];
    Cells region = {0};
    shape->term[digit] = (Affine){.constant = low == high ? low : 0};
    if (level >= 0) {
        shape->term[digit].coefficient[level] = low != high;
        d->scope.levels[level] = (LevelState){high - low + 1.0L, shape->digits[digit].cut, low + (high - low) / 2,
                                              shape->digits[digit].ignores_periods};
        VEC_EACH (cell, *outer)
            VEC_PUSH(&arena, region,
                     (Cell){polytope_extend(&arena, cell->where, (Interval){low, high}), cell->condition, 0});
    }
    visit_digit(d, shape, digit + 1, level >= 0 ? &region : outer);
    d->scope.arena = outside;
    arena_release(&arena);
}

static ValueRange digit_range(const Descent *d, const Shape *shape, int digit) {
    int64_t stride = shape->digits[digit].stride;
    if (digit > 0)
        return (ValueRange){0, int_ceil_div(shape->digits[digit - 1].stride, stride) - 1};
    ValueRange whole = d->scope.loops.ranges[d->scope.loops.depth - 1];
    return (ValueRange){fmaxl(floorl(whole.low / stride), -UNBOUNDED + 1),
                        fminl(floorl(whole.high / stride), UNBOUNDED - 1)};
}

/* Slabs are narrowest at the start, where terms such as n / i change fastest. */
static int64_t slab_start(int64_t extent, int64_t part, int64_t parts) {
    long double share = (long double)part / parts;
    return part + (int64_t)((extent - parts) * share * share * share);
}

static void visit_digit(Descent *d, Shape *shape, int digit, const Cells *outer) {
    if (digit == shape->count) {
        visit_iterations(d, shape, outer);
        return;
    }
    ValueRange range = digit_range(d, shape, digit);
    int64_t low = (int64_t)range.low, high = (int64_t)range.high, extent = high - low + 1, parts = 1;
    bool is_short = digit > 0 && extent <= SHORT_PERIOD && descent_can_unroll(d, extent);
    int64_t slabs = d->is_coarse ? COARSE_SAMPLES / shape->digits[digit].stride : d->visitor->slabs;
    if (is_short || shape->digits[digit].cut)
        parts = descent_can_unroll(d, extent) ? extent : int_max(1, int_min(extent, slabs / d->copies));
    d->most_parts = int_max(d->most_parts, parts);
    if (shape->digits[digit].cut && parts < extent)
        VEC_PUSH(d->arena, d->gaps, (Gap){shape->node, OBSTACLE_NOT_AFFINE});

    int level = outer->items->where->depth;
    shape->level_of[digit] = digit > 0 && parts == extent ? -1 : level;
    if (shape->level_of[digit] >= 0) {
        if (level == STREAM_MAX_DEPTH) {
            scope_block(&d->scope, OBSTACLE_TOO_DEEP);
            return;
        }
        d->loop[level] = digit ? NULL : shape->node;
        d->position[level + 1] = 0;
    }
    d->copies *= parts;
    for (int64_t part = 0; part < parts && scope_spend(&d->scope, 1); part++)
        visit_values(d, shape, digit, outer, low + slab_start(extent, part, parts),
                     low + slab_start(extent, part + 1, parts) - 1);
    d->copies /= parts;
    if (shape->level_of[digit] >= 0)
        d->position[level]++;
}

/* Changes the shape as the obstacle asks, if it is about one of this loop's levels. */
static bool reshape(Descent *d, Shape *shape, int first_level) {
    Obstacle *obstacle = &d->scope.obstacle;
    if ((obstacle->kind != OBSTACLE_PERIOD && obstacle->kind != OBSTACLE_NOT_AFFINE) || obstacle->level < first_level)
        return false;
    int k = 0;
    while (k + 1 < shape->count && shape->level_of[k] != obstacle->level)
        k++;
    Digit *digit = &shape->digits[k];
    int64_t stride;
    bool is_sampled =
        d->is_coarse && shape->count > 1 && !k && range_extent(digit_range(d, shape, 0)) > SCOPE_SHORT_LEVEL;
    if (obstacle->kind == OBSTACLE_PERIOD && shape->count < MAX_DIGITS && !is_sampled &&
        !__builtin_mul_overflow(digit->stride, obstacle->period, &stride) && stride < UNBOUNDED) {
        for (int later = shape->count++; later > k; later--)
            shape->digits[later] = shape->digits[later - 1];
        digit->stride = stride;
    } else if (!digit->cut) {
        digit->cut = true;
    } else if (obstacle->kind == OBSTACLE_PERIOD && !digit->ignores_periods) {
        digit->ignores_periods = true;
    } else {
        obstacle->kind = OBSTACLE_TOO_MUCH_WORK;
        return false;
    }
    *obstacle = (Obstacle){0};
    return true;
}

typedef struct {
    const Bindings *bindings;
    double share;
} TripRounding;

static void apply_rounding(const Expr *size, void *context) {
    TripRounding *rounding = context;
    const SizeValue *value = &rounding->bindings->sizes[size->value];
    rounding->share *= value->mean > 0 ? value->mean / (double)value->value : 1;
}

/* The share of a loop's iterations that are real, if its trip count is a mean that was rounded up. */
static double real_share(Descent *d, const Loop *loop) {
    TripRounding rounding = {d->scope.loops.bindings, 1};
    if (rounding.bindings->has_means)
        expr_each(expr_sub(d->pool, loop->upper, loop->lower), EXPR_SIZE, apply_rounding, &rounding);
    return rounding.share;
}

static void visit_loop(Descent *d, const Node *node, const Cells *entry) {
    if (!range_enter(&d->scope.loops, &node->loop)) {
        if (d->scope.loops.depth == NEST_MAX_DEPTH)
            scope_block(&d->scope, OBSTACLE_TOO_DEEP);
        return;
    }
    const Node *around = d->innermost;
    double share = d->share;
    d->innermost = node;
    d->share *= real_share(d, &node->loop);
    Shape shape = {.node = node, .count = 1, .digits = {{.stride = 1}}};
    size_t results = *d->results, gaps = d->gaps.count;
    do {
        *d->results = results;
        d->gaps.count = gaps;
        visit_digit(d, &shape, 0, entry);
    } while (reshape(d, &shape, entry->items->where->depth));
    d->innermost = around;
    d->share = share;
    d->scope.loops.depth--;
}

static void note_loop(Node *node, void *found) { *(bool *)found |= node->kind == NODE_LOOP; }

static void raise_period(const Expr *test, void *longest) {
    *(int64_t *)longest = int_max(*(int64_t *)longest, condition_period(test));
}

/* Strip-mining by several periods at once, as for i % 7 == 0 || i % 11 == 0, makes too many pieces. Counting does
 * without it if no loop follows; addresses cannot, and take such tests for data branches. */
static void visit_guard(Descent *d, const Node *node, const Cells *region) {
    int64_t period = condition_period(node->guard.condition), longest = 1;
    bool holds_loop = false;
    if (period > SHORT_PERIOD) {
        expr_each(node->guard.condition, EXPR_ZERO, raise_period, &longest);
        expr_each(node->guard.condition, EXPR_NONNEGATIVE, raise_period, &longest);
        nodes_walk(&node->guard.body, note_loop, &holds_loop);
    }
    d->scope.may_add_quotients = period > SHORT_PERIOD && !d->visitor->access && !holds_loop;
    d->skips_periods = period > LONG_PERIOD && period > longest && d->visitor->access;
    if (d->skips_periods)
        VEC_PUSH(d->arena, d->gaps, (Gap){node, OBSTACLE_PERIOD});
    Cells inside = descent_where(d, region, node->guard.condition);
    d->scope.may_add_quotients = d->skips_periods = false;
    if (inside.count)
        visit_body(d, node, &node->guard.body, &inside);
}

static void visit_node(Descent *d, const Node *node, const Cells *region) {
    if (node->kind == NODE_LOOP) {
        if (d->visitor->loop)
            d->visitor->loop(d, node, region);
        visit_loop(d, node, region);
    } else if (node->kind == NODE_GUARD) {
        visit_guard(d, node, region);
    } else if (node->kind == NODE_ACCESS && d->visitor->access) {
        d->visitor->access(d, node, region);
        d->position[region->items->where->depth]++;
    }
}

/* Obstacles that no other shape would remove leave a gap. Running out of work ends the whole of the outermost loop. */
static void record_gap(Descent *d, const Node *node) {
    ObstacleKind why = d->scope.obstacle.kind;
    if (why == OBSTACLE_NONE || why == OBSTACLE_PERIOD || why == OBSTACLE_NOT_AFFINE ||
        (why == OBSTACLE_TOO_MUCH_WORK && d->innermost))
        return;
    VEC_PUSH(d->arena, d->gaps, (Gap){node, why});
    d->scope.obstacle = (Obstacle){0};
}

/* An outermost loop has a budget of its own. If unrolling a long level spent that, a few slabs are tried instead. */
static void visit_outermost(Descent *d, const Node *node, const Cells *region) {
    size_t results = *d->results, gaps = d->gaps.count;
    int64_t kept_back = int_max(0, d->scope.budget - BUDGET_NEST_CASES);
    d->scope.budget -= kept_back;
    d->most_parts = 0;
    visit_node(d, node, region);
    if (d->scope.budget <= 0 && d->most_parts > SCOPE_SHORT_LEVEL && kept_back >= BUDGET_NEST_CASES) {
        *d->results = results;
        d->gaps.count = gaps;
        d->scope.obstacle = (Obstacle){0};
        d->scope.budget += BUDGET_NEST_CASES;
        kept_back -= BUDGET_NEST_CASES;
        d->is_coarse = true;
        visit_node(d, node, region);
        d->is_coarse = false;
    }
    d->scope.budget += kept_back;
}

static void visit_body(Descent *d, const Node *owner, const NodeList *nodes, const Cells *region) {
    if (d->visitor->body && !d->scope.obstacle.kind)
        d->visitor->body(d, owner, region);
    for (size_t n = 0; n < nodes->count && !d->scope.obstacle.kind; n++) {
        if (nodes->items[n]->kind == NODE_OPERATION || nodes->items[n]->kind == NODE_NOTE)
            continue;
        Arena arena = {0}, *outside = d->scope.arena;
        d->scope.arena = &arena;
        if (!d->innermost && nodes->items[n]->kind == NODE_LOOP)
            visit_outermost(d, nodes->items[n], region);
        else
            visit_node(d, nodes->items[n], region);
        d->scope.arena = outside;
        arena_release(&arena);
        record_gap(d, nodes->items[n]);
    }
}

void descend(Descent *d, const NodeList *nodes, const Bindings *bindings) {
    d->scope =
        (AffineScope){.arena = d->arena, .loops = {.bindings = bindings}, .budget = d->steps ? d->steps : BUDGET_CASES};
    d->copies = 1;
    d->share = 1;
    Cell once = {&(Polytope){0}, expr_constant(d->pool, 1), 1};
    Cells region = {&once, 1, 1};
    visit_body(d, NULL, nodes, &region);
}
