#include "models/kernel/digits.h"

#include "models/base/integer.h"
#include "models/kernel/compiled.h"
#include "models/kernel/simplify.h"
#include "models/nest/tree.h"
#include "models/poly/affine.h"

#include <math.h>

enum { MOST_SPLITS_TRIED = 12 };

RangeScope digits_scope(const LaunchDigits *digits) {
    RangeScope scope = *digits->host;
    for (int axis = 0; axis < LAUNCH_AXES; axis++)
        for (int k = 0; k < digits->axes[axis].count && scope.depth < NEST_MAX_DEPTH; k++) {
            LaunchDigit digit = digits->axes[axis].digits[k];
            scope.iterators[scope.depth] = digit.iterator;
            scope.ranges[scope.depth++] = (ValueRange){0, digit.extent - 1};
        }
    return scope;
}

NodeList digits_guard(const LaunchDigits *digits, const Expr *condition, NodeList body) {
    if (expr_is(condition, 1) || !body.count)
        return body;
    Node *guard = nest_new_node(digits->arena, digits->nest, NODE_GUARD, body.items[0]->loc);
    guard->guard = (Guard){condition, body};
    NodeList list = {0};
    VEC_PUSH(digits->arena, list, guard);
    return list;
}

static const Expr *rewritten(const LaunchDigits *digits, const RangeScope *scope, const Expr *e, const Expr *iterator,
                             const Expr *by) {
    ExprPool *pool = digits->nest->pool;
    return simplify_exactly(pool, scope, iterator ? expr_substitute(pool, e, iterator, by) : e);
}

NodeList digits_rewrite(const LaunchDigits *digits, RangeScope *scope, const NodeList *nodes, const Expr *iterator,
                        const Expr *by) {
    AccessFilter *filter = digits->filter;
    NodeList list = {0};
    Node *barrier = NULL; /* since the last node that was kept */
    VEC_EACH (item, *nodes) {
        Node *node = *item;
        bool is_leaf = !node_body(node);
        if (is_leaf && !filter) {
            VEC_PUSH(digits->arena, list, node);
            continue;
        }
        barrier = node_is_barrier(node) && list.count ? node : barrier;
        if (is_leaf && (node->kind != NODE_ACCESS || !filter(&node->access, digits->filter_context)))
            continue;
        node = arena_copy(digits->arena, node, sizeof *node);
        int depth = scope->depth;
        bool is_reached = true;
        if (node->kind == NODE_ACCESS) {
            Access *access = &node->access;
            bool is_orderly = access->offset == access->orderly_offset;
            access->offset = rewritten(digits, scope, access->offset, iterator, by);
            access->orderly_offset =
                is_orderly ? access->offset : rewritten(digits, scope, access->orderly_offset, iterator, by);
        } else if (node->kind == NODE_GUARD) {
            node->guard.condition = rewritten(digits, scope, node->guard.condition, iterator, by);
            is_reached = !expr_is(node->guard.condition, 0);
        } else {
            node->loop.lower = rewritten(digits, scope, node->loop.lower, iterator, by);
            node->loop.upper = rewritten(digits, scope, node->loop.upper, iterator, by);
            is_reached = range_enter(scope, &node->loop) || depth == NEST_MAX_DEPTH;
        }
        if (node_body(node))
            *tree_body(node) =
                is_reached ? digits_rewrite(digits, scope, node_body(node), iterator, by) : (NodeList){0};
        scope->depth = depth;
        if (filter && node_body(node) && !node_body(node)->count)
            continue;
        if (barrier)
            VEC_PUSH(digits->arena, list, barrier);
        barrier = NULL;
        VEC_PUSH(digits->arena, list, node);
    }
    return list;
}

static void replace(LaunchDigits *digits, const Expr *iterator, const Expr *by) {
    RangeScope scope = digits_scope(digits);
    digits->body = digits_rewrite(digits, &scope, &digits->body, iterator, by);
}

static void split(LaunchDigits *digits, int axis, int place, int64_t period) {
    ExprPool *pool = digits->nest->pool;
    LaunchDigit *list = digits->axes[axis].digits, whole = list[place];
    for (int k = digits->axes[axis].count++; k > place; k--)
        list[k] = list[k - 1];
    list[place] = (LaunchDigit){expr_fresh(pool, EXPR_ITERATOR, true), period};
    list[place + 1] = (LaunchDigit){expr_fresh(pool, EXPR_ITERATOR, true), int_ceil_div(whole.extent, period)};
    if (whole.extent % period)
        digits->body =
            digits_guard(digits, expr_less(pool, whole.iterator, expr_constant(pool, whole.extent)), digits->body);
    replace(digits, whole.iterator,
            expr_add(pool, list[place].iterator, expr_scale(pool, list[place + 1].iterator, period)));
}

/* Makes one digit of an axis's lowest two. */
static void merge(LaunchDigits *digits, int axis) {
    ExprPool *pool = digits->nest->pool;
    LaunchDigit low = digits->axes[axis].digits[0], high = digits->axes[axis].digits[1];
    const Expr *sum = expr_fresh(pool, EXPR_ITERATOR, true), *period = expr_constant(pool, low.extent);
    digits->axes[axis].digits[0] = (LaunchDigit){sum, low.extent * high.extent};
    digits->axes[axis].digits[1] = digits->axes[axis].digits[2];
    digits->axes[axis].count--;
    replace(digits, low.iterator, expr_sub(pool, sum, expr_mul(pool, period, high.iterator)));
    replace(digits, high.iterator, expr_floor_div(pool, sum, period));
}

typedef struct {
    const Expr *iterator;
    int64_t period;
} DigitPeriod;

/* What the code still divides. */
typedef struct {
    const LaunchDigits *digits;
    RangeScope scope;
    Map seen;
    double bits; /* the logarithms of how many values the quotients take, added up */
    VEC(DigitPeriod) periods;
} QuotientSurvey;

static void survey_expr(QuotientSurvey *survey, const Expr *e) {
    Arena *arena = survey->digits->arena;
    if (!(expr_has(e, EXPR_FLOOR_DIV) || expr_has(e, EXPR_TRUNC_DIV)) || e->kind == EXPR_DATA ||
        e->kind == EXPR_BRANCH || map_get(&survey->seen, e))
        return;
    map_put(arena, &survey->seen, e, e);
    for (size_t k = 0; k < e->count; k++)
        survey_expr(survey, e->args[k]);
    if ((e->kind != EXPR_FLOOR_DIV && e->kind != EXPR_TRUNC_DIV) || e->args[1]->kind != EXPR_CONSTANT)
        return;
    survey->bits += fmin(log2((double)range_extent(range_of(&survey->scope, e))), 64);
    for (size_t t = 0; t < expr_term_count(e->args[0]); t++) {
        ExprTerm term = expr_term(e->args[0], t);
        if (term.monomial->kind == EXPR_ITERATOR && e->args[1]->value % term.coefficient == 0)
            VEC_PUSH(arena, survey->periods,
                     (DigitPeriod){term.monomial, int_abs(e->args[1]->value / term.coefficient)});
    }
}

static void survey_nodes(QuotientSurvey *survey, const NodeList *nodes) {
    VEC_EACH (item, *nodes) {
        const Node *node = *item;
        int depth = survey->scope.depth;
        if (node->kind == NODE_ACCESS && survey->digits->filter) {
            survey_expr(survey, node->access.orderly_offset);
        } else if (node->kind == NODE_GUARD) {
            survey_expr(survey, node->guard.condition);
        } else if (node->kind == NODE_LOOP) {
            /* Lowering multiplies out the quotient that a bound is. */
            RangeScope *scope = &survey->scope;
            const Expr *runs = expr_less(survey->digits->nest->pool, node->loop.iterator, node->loop.upper);
            survey_expr(survey, node->loop.lower);
            survey_expr(survey, simplify_exactly(survey->digits->nest->pool, scope, runs));
            range_enter(scope, &node->loop);
        }
        if (node_body(node))
            survey_nodes(survey, node_body(node));
        survey->scope.depth = depth;
    }
}

static QuotientSurvey survey_of(const LaunchDigits *digits) {
    QuotientSurvey survey = {.digits = digits, .scope = digits_scope(digits)};
    survey_nodes(&survey, &digits->body);
    return survey;
}

static bool split_if_possible(LaunchDigits *digits, DigitPeriod by) {
    if (digits->axes[0].count + digits->axes[1].count + digits->axes[2].count >= MOST_LAUNCH_DIGITS)
        return false;
    for (int axis = 0; axis < LAUNCH_AXES; axis++)
        for (int k = 0; k < digits->axes[axis].count; k++) {
            LaunchDigit digit = digits->axes[axis].digits[k];
            if (digit.iterator == by.iterator && by.period > 1 && by.period < digit.extent) {
                split(digits, axis, k, by.period);
                return true;
            }
        }
    return false;
}

/* Makes each split that leaves less to divide, and returns how much is left. */
static double split_by_periods(LaunchDigits *digits) {
    QuotientSurvey survey = survey_of(digits);
    for (size_t next = 0, tries = 0; next < survey.periods.count && tries < MOST_SPLITS_TRIED;) {
        LaunchDigits trial = *digits;
        if (!split_if_possible(&trial, survey.periods.items[next++]))
            continue;
        tries++;
        QuotientSurvey after = survey_of(&trial);
        if (after.bits < survey.bits) {
            *digits = trial;
            survey = after;
            next = 0;
        }
    }
    return survey.bits;
}

/* If one loop holds all the accesses, makes its iterations more threads along x. That axis is not yet split. */
static bool take_in_loop(LaunchDigits *digits) {
    ExprPool *pool = digits->nest->pool;
    const Expr *condition = expr_constant(pool, 1);
    NodeList body = digits->body;
    for (; body.count == 1 && body.items[0]->kind == NODE_GUARD; body = body.items[0]->guard.body)
        condition = expr_and(pool, condition, body.items[0]->guard.condition);
    if (!digits->filter || body.count != 1 || body.items[0]->kind != NODE_LOOP || !digits->axes[0].count)
        return false;
    const Loop *loop = &body.items[0]->loop;
    RangeScope scope = digits_scope(digits);
    long double trips = range_of(&scope, loop->upper).high;
    if (!expr_is(loop->lower, 0) || !(trips > 1 && trips * digits->grid[0] * digits->block[0] < MAX_MAGNITUDE))
        return false;
    digits->body =
        digits_guard(digits, expr_and(pool, condition, expr_less(pool, loop->iterator, loop->upper)), loop->body);
    digits->axes[0].digits[digits->axes[0].count++] = (LaunchDigit){loop->iterator, (int64_t)trips};
    digits->takes_in_loop = true;
    while (digits->axes[0].count > 1)
        merge(digits, 0);
    return true;
}

static bool add_digit(LaunchDigits *digits, int axis, const Loop *loop, int64_t *extent) {
    ExprPool *pool = digits->nest->pool;
    ValueRange range = range_of(digits->host, loop->upper);
    if (!(range.high <= UINT32_MAX))
        return false;
    *extent = (int64_t)fmaxl(range.high, 1);
    if (range.low < *extent)
        digits->body = digits_guard(digits, expr_less(pool, loop->iterator, loop->upper), digits->body);
    digits->axes[axis].digits[digits->axes[axis].count++] = (LaunchDigit){loop->iterator, *extent};
    return true;
}

bool digits_find(LaunchDigits *digits, const Node *launch) {
    LaunchLoops loops = launch_loops(launch);
    digits->body = *loops.body;
    for (int axis = 0; axis < LAUNCH_AXES; axis++)
        if (!add_digit(digits, axis, &loops.block[axis]->loop, &digits->block[axis]) ||
            !add_digit(digits, axis, &loops.grid[axis]->loop, &digits->grid[axis]) ||
            (double)digits->grid[axis] * (double)digits->block[axis] >= MAX_MAGNITUDE)
            return false;
    replace(digits, NULL, NULL);
    for (int axis = 0; axis < LAUNCH_AXES; axis++) {
        if (digits->block[axis] == 1)
            digits->axes[axis].digits[0] = digits->axes[axis].digits[1];
        digits->axes[axis].count = (digits->block[axis] > 1) + (digits->grid[axis] > 1);
    }
    /* Merging loses sight of the blocks, so it has to gain much. */
    LaunchDigits unsplit = *digits;
    double least = split_by_periods(digits);
    for (int axis = 0; axis < LAUNCH_AXES && least > 0; axis++) {
        if (unsplit.axes[axis].count < 2)
            continue;
        LaunchDigits merged = unsplit;
        merge(&merged, axis);
        LaunchDigits trial = merged;
        double left = split_by_periods(&trial);
        if (left < least / 2) {
            least = left;
            *digits = trial;
            unsplit = merged;
        }
    }
    if (least > 0 && take_in_loop(&unsplit) && split_by_periods(&unsplit) < least / 2)
        *digits = unsplit;
    return true;
}

int digits_cut(LaunchDigits *digits, int axis, int64_t threads, int64_t *spanned) {
    int count = 0;
    for (*spanned = 1; count < digits->axes[axis].count; count++) {
        int64_t wanted = (threads + *spanned / 2) / *spanned;
        if (wanted <= 1)
            break;
        if (wanted < digits->axes[axis].digits[count].extent) {
            split(digits, axis, count, wanted);
            *spanned *= wanted;
            return count + 1;
        }
        *spanned *= digits->axes[axis].digits[count].extent;
    }
    return count;
}
