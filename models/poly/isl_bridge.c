#include "models/poly/isl_bridge.h"

#include "models/nest/bounds.h"

#include <isl/aff.h>
#include <isl/constraint.h>
#include <isl/local_space.h>
#include <isl/point.h>
#include <isl/space.h>
#include <isl/val.h>

static size_t first_dimension(const PairSpace *space, Side side) {
    return space->context.count + (side == SIDE_SECOND ? space->loops[SIDE_FIRST].count : 0);
}

static size_t first_symbol(const PairSpace *space) {
    return first_dimension(space, SIDE_SECOND) + space->loops[SIDE_SECOND].count;
}

static isl_space *dimensions(const PairSpace *space) {
    return isl_space_set_alloc(space->ctx, 0, (unsigned)(first_symbol(space) + space->most_symbols));
}

static isl_set *sets_universe(PairSpace *space) { return isl_set_universe(dimensions(space)); }

static isl_set *unconstrained(PairSpace *space) {
    space->inexact = true;
    return sets_universe(space);
}

static isl_pw_aff *variable(const PairSpace *space, int dimension) {
    if (dimension < 0)
        return NULL;
    return isl_pw_aff_var_on_domain(isl_local_space_from_space(dimensions(space)), isl_dim_set, (unsigned)dimension);
}

static isl_val *number(const PairSpace *space, int64_t value) { return isl_val_int_from_si(space->ctx, value); }

static isl_pw_aff *constant(const PairSpace *space, int64_t value) {
    return isl_pw_aff_from_aff(
        isl_aff_val_on_domain(isl_local_space_from_space(dimensions(space)), number(space, value)));
}

/* -1 if it is not in the space. */
static int iterator_dimension(const PairSpace *space, const Expr *e, Side side) {
    for (size_t k = 0; k < space->loops[side].count; k++)
        if (space->loops[side].items[k]->loop.iterator == e)
            return (int)(first_dimension(space, side) + k);
    for (size_t k = 0; k < space->context.count; k++)
        if (space->context.items[k]->loop.iterator == e)
            return (int)k;
    return -1;
}

/* A dimension for a value that no loop of either side changes; -1 for any other, or if none is left. */
static int symbol_dimension(PairSpace *space, const Expr *e, Side side) {
    if (expr_has(e, EXPR_UNKNOWN))
        return -1;
    VEC_EACH (loop, space->loops[side])
        if (expr_mentions(e, (*loop)->loop.iterator))
            return -1;
    size_t k = 0;
    while (k < space->symbol_count && space->symbols[k] != e)
        k++;
    if (k == space->most_symbols)
        return -1;
    if (k == space->symbol_count)
        space->symbols[space->symbol_count++] = e;
    space->inexact |= e->kind != EXPR_SIZE;
    return (int)(first_symbol(space) + k);
}

isl_set *sets_with_signs(PairSpace *space, isl_set *set) {
    for (size_t k = 0; k < space->symbol_count; k++)
        if (space->symbols[k]->nonnegative)
            set = isl_set_lower_bound_si(set, isl_dim_set, (unsigned)(first_symbol(space) + k), 0);
    return set;
}

static isl_pw_aff *affine(PairSpace *space, const Expr *e, Side side);
static isl_set *holds(PairSpace *space, const Expr *condition, Side side, bool *exact);

static isl_pw_aff *affine_sum(PairSpace *space, const Expr *e, Side side) {
    isl_pw_aff *sum = constant(space, e->value);
    for (size_t k = 0; k < e->count && sum; k++)
        sum = isl_pw_aff_add(sum,
                             isl_pw_aff_scale_val(affine(space, e->args[k], side), number(space, e->coefficients[k])));
    return e->divisor == 1 ? sum : isl_pw_aff_scale_down_val(sum, number(space, e->divisor));
}

static isl_pw_aff *indicator(PairSpace *space, const Expr *condition, Side side) {
    bool exact = true;
    isl_set *set = holds(space, condition, side, &exact);
    if (exact)
        return isl_set_indicator_function(set);
    isl_set_free(set);
    return NULL;
}

static isl_pw_aff *affine_or_null(PairSpace *space, const Expr *e, Side side) {
    switch (e->kind) {
    case EXPR_CONSTANT:
        return constant(space, e->value);
    case EXPR_ITERATOR:
        return variable(space, iterator_dimension(space, e, side));
    case EXPR_SUM:
        return affine_sum(space, e, side);
    case EXPR_MIN:
        return isl_pw_aff_min(affine(space, e->args[0], side), affine(space, e->args[1], side));
    case EXPR_MAX:
        return isl_pw_aff_max(affine(space, e->args[0], side), affine(space, e->args[1], side));
    case EXPR_FLOOR_DIV:
    case EXPR_TRUNC_DIV:
        if (e->args[1]->kind != EXPR_CONSTANT || e->args[1]->value <= 0)
            return NULL;
        if (e->kind == EXPR_TRUNC_DIV)
            return isl_pw_aff_tdiv_q(affine(space, e->args[0], side), constant(space, e->args[1]->value));
        return isl_pw_aff_floor(
            isl_pw_aff_scale_down_val(affine(space, e->args[0], side), number(space, e->args[1]->value)));
    case EXPR_SELECT:
        return isl_pw_aff_cond(indicator(space, e->args[0], side), affine(space, e->args[1], side),
                               affine(space, e->args[2], side));
    case EXPR_IF:
        return indicator(space, e, side);
    default:
        return NULL;
    }
}

/* NULL if it is not affine. isl passes NULL on, and frees the other arguments. */
static isl_pw_aff *affine(PairSpace *space, const Expr *e, Side side) {
    isl_pw_aff *value = affine_or_null(space, e, side);
    return value ? value : variable(space, symbol_dimension(space, e, side));
}

/* A branch on data can go either way: what may run counts as running, so that is not inexact. */
static isl_set *holds(PairSpace *space, const Expr *condition, Side side, bool *exact) {
    if (condition->kind == EXPR_CONSTANT)
        return condition->value ? sets_universe(space) : isl_set_empty(dimensions(space));
    if (condition->kind != EXPR_IF || isl_ctx_last_error(space->ctx) == isl_error_quota) {
        *exact = false;
        return unconstrained(space);
    }
    const Expr *test = condition->args[0];
    isl_set *yes = holds(space, condition->args[1], side, exact), *no = holds(space, condition->args[2], side, exact);
    isl_pw_aff *value = test->kind == EXPR_BRANCH ? NULL : affine(space, test->args[0], side);
    if (!value) {
        *exact = false;
        space->inexact |= test->kind != EXPR_BRANCH;
        return isl_set_coalesce(isl_set_union(yes, no));
    }
    isl_set *passes = test->kind == EXPR_ZERO ? isl_pw_aff_zero_set(value) : isl_pw_aff_nonneg_set(value);
    no = isl_set_subtract(no, isl_set_copy(passes));
    return isl_set_union(isl_set_intersect(yes, passes), no);
}

static const Expr *at_sizes(const PairSpace *space, const Expr *e) {
    return space->sizes ? expr_with_sizes(space->pool, e, space->sizes) : e;
}

/* Adds `sign` times `e` to a constraint. NULL unless `e` is a plain sum of iterators and sizes. */
static isl_constraint *add_linear(PairSpace *space, isl_constraint *constraint, const Expr *e, Side side, int sign) {
    for (size_t k = 0; k < expr_term_count(e) && constraint; k++) {
        ExprTerm term = expr_term(e, k);
        int dimension = term.monomial->kind == EXPR_ITERATOR ? iterator_dimension(space, term.monomial, side)
                        : term.monomial->kind == EXPR_SIZE   ? symbol_dimension(space, term.monomial, side)
                                                             : -1;
        if (dimension < 0 || expr_divisor(e) != 1)
            return isl_constraint_free(constraint);
        isl_val *sum = isl_val_add(isl_constraint_get_coefficient_val(constraint, isl_dim_set, dimension),
                                   isl_val_mul(number(space, sign), number(space, term.coefficient)));
        constraint = isl_constraint_set_coefficient_val(constraint, isl_dim_set, dimension, sum);
    }
    if (!constraint || e->kind == EXPR_UNKNOWN)
        return isl_constraint_free(constraint);
    isl_val *sum = isl_val_add(isl_constraint_get_constant_val(constraint),
                               isl_val_mul(number(space, sign), number(space, expr_constant_term(e))));
    return isl_constraint_set_constant_val(constraint, sum);
}

/* Most comparisons are one linear constraint, which is far quicker to write down than to derive. */
isl_set *sets_compare(PairSpace *space, const Expr *a, Side a_side, Relation relation, const Expr *b, Side b_side) {
    a = at_sizes(space, a);
    b = at_sizes(space, b);
    isl_local_space *local = isl_local_space_from_space(dimensions(space));
    isl_constraint *linear = relation == RELATION_EQUAL
                                 ? isl_constraint_alloc_equality(local)
                                 : isl_constraint_set_constant_si(isl_constraint_alloc_inequality(local), -1);
    linear = add_linear(space, add_linear(space, linear, a, a_side, -1), b, b_side, 1);
    if (linear)
        return isl_set_from_basic_set(isl_basic_set_from_constraint(linear));

    isl_pw_aff *left = affine(space, a, a_side), *right = affine(space, b, b_side);
    if (left && right)
        return relation == RELATION_LESS ? isl_pw_aff_lt_set(left, right) : isl_pw_aff_eq_set(left, right);
    isl_pw_aff_free(left);
    isl_pw_aff_free(right);
    return unconstrained(space);
}

static isl_set *within_bounds(PairSpace *space, isl_set *set, const Loop *loop, Side side) {
    ExprList lowers = bounds_terms(space->arena, space->pool, loop->lower, EXPR_MAX);
    ExprList uppers = bounds_terms(space->arena, space->pool, loop->upper, EXPR_MIN);
    VEC_EACH (lower, lowers) {
        const Expr *below = expr_offset(space->pool, *lower, -1);
        set = isl_set_intersect(set, sets_compare(space, below, side, RELATION_LESS, loop->iterator, side));
    }
    VEC_EACH (upper, uppers)
        set = isl_set_intersect(set, sets_compare(space, loop->iterator, side, RELATION_LESS, *upper, side));
    return set;
}

isl_set *sets_domain(PairSpace *space, const NodeList *path, Side side) {
    isl_set *set = sets_universe(space);
    VEC_EACH (node, *path) {
        if ((*node)->kind == NODE_LOOP)
            set = within_bounds(space, set, &(*node)->loop, side);
        else if ((*node)->kind == NODE_GUARD)
            set = isl_set_intersect(set, holds(space, at_sizes(space, (*node)->guard.condition), side, &(bool){true}));
    }
    return set;
}

bool sets_sample_distance(const PairSpace *space, isl_set *set, size_t count, int64_t *distance) {
    isl_point *point = isl_set_sample_point(isl_set_copy(set));
    bool found = isl_point_is_void(point) == isl_bool_false;
    for (size_t k = 0; k < count && found; k++) {
        isl_val *apart = isl_val_sub(
            isl_point_get_coordinate_val(point, isl_dim_set, (int)(first_dimension(space, SIDE_SECOND) + k)),
            isl_point_get_coordinate_val(point, isl_dim_set, (int)(first_dimension(space, SIDE_FIRST) + k)));
        distance[k] = isl_val_get_num_si(apart);
        isl_val_free(apart);
    }
    isl_point_free(point);
    return found;
}
