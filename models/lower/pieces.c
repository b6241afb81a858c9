#include "models/lower/pieces.h"

#include "models/lower/nonlinear.h"

void scope_block(AffineScope *scope, ObstacleKind kind) {
    if (!scope->obstacle.kind)
        scope->obstacle.kind = kind;
}

bool scope_spend(AffineScope *scope, int64_t steps) {
    scope->budget -= steps;
    if (scope->budget <= 0)
        scope_block(scope, OBSTACLE_TOO_MUCH_WORK);
    return !scope->obstacle.kind;
}

const Polytope *scope_where(AffineScope *scope, const Polytope *where, const Affine *constraints, size_t count) {
    if (!scope_spend(scope, POLYTOPE_STEPS + (int64_t)where->cut_count))
        return NULL;
    return polytope_where(scope->arena, where, constraints, count);
}

void scope_add(AffineScope *scope, Affine *sum, int64_t factor, const Affine *term) {
    if (!affine_add(sum, factor, term))
        scope_block(scope, OBSTACLE_TOO_LARGE);
}

static Affine scaled(AffineScope *scope, const Affine *form, int64_t factor) {
    Affine result = {0};
    scope_add(scope, &result, factor, form);
    return result;
}

static void push_constant(AffineScope *scope, const Polytope *where, long double value, Pieces *pieces) {
    if (value > -UNBOUNDED && value < UNBOUNDED)
        VEC_PUSH(scope->arena, *pieces, (Piece){where, {.constant = (int64_t)value}});
    else
        scope_block(scope, OBSTACLE_TOO_LARGE);
}

static void push_part(AffineScope *scope, const Polytope *where, const Affine *constraint, Polytopes *parts) {
    const Polytope *part = scope_where(scope, where, constraint, 1);
    if (part)
        VEC_PUSH(scope->arena, *parts, part);
}

static const Affine *iterator_value(const AffineScope *scope, const Expr *iterator) {
    for (int k = scope->loops.depth; k-- > 0;)
        if (scope->loops.iterators[k] == iterator)
            return &scope->values[k];
    return NULL;
}

/* Adds factor * e to `sum` if `e` is an iterator times sizes, as nearly all terms are. */
static bool add_plain_term(AffineScope *scope, Affine *sum, int64_t factor, const Expr *e) {
    const Affine *form = NULL;
    for (size_t f = 0; f < (e->kind == EXPR_PRODUCT ? e->count : 1); f++) {
        const Expr *part = e->kind == EXPR_PRODUCT ? e->args[f] : e;
        if (part->kind == EXPR_SIZE) {
            if (__builtin_mul_overflow(factor, scope->loops.bindings->sizes[part->value].value, &factor))
                return false;
            continue;
        }
        if (form || !iterator_value(scope, part))
            return false;
        form = iterator_value(scope, part);
    }
    scope_add(scope, sum, factor, form ? form : &(Affine){.constant = 1});
    return true;
}

/* start + factor * (the numerator of `sum`), leaving out the term `except`. */
static Pieces add_terms(AffineScope *scope, const Piece *start, int64_t factor, const Expr *sum, size_t except) {
    Pieces totals = {arena_copy(scope->arena, start, sizeof *start), 1, 1};
    scope_add(scope, &totals.items->value, factor, &(Affine){.constant = sum->value});
    for (size_t t = 0; t < sum->count && scope_spend(scope, (int64_t)totals.count); t++) {
        int64_t coefficient = scaled(scope, &(Affine){.constant = sum->coefficients[t]}, factor).constant;
        Affine plain = {0};
        if (t == except)
            continue;
        if (add_plain_term(scope, &plain, coefficient, sum->args[t])) {
            VEC_EACH (total, totals)
                scope_add(scope, &total->value, 1, &plain);
            continue;
        }
        Pieces next = {0};
        VEC_EACH (total, totals) {
            size_t first = next.count;
            pieces_of(scope, sum->args[t], total->where, &next);
            for (size_t n = first; n < next.count; n++) {
                next.items[n].value = scaled(scope, &next.items[n].value, coefficient);
                scope_add(scope, &next.items[n].value, 1, &total->value);
            }
        }
        totals = next;
    }
    return scope->obstacle.kind ? (Pieces){0} : totals;
}

static void pieces_of_product(AffineScope *scope, const Expr *e, size_t done, Affine *factors, const Polytope *where,
                              Pieces *pieces) {
    if (done == e->count) {
        piece_product(scope, where, factors, done, pieces);
        return;
    }
    Pieces values = {0};
    pieces_of(scope, e->args[done], where, &values);
    VEC_EACH (value, values) {
        factors[done] = value->value;
        pieces_of_product(scope, e, done + 1, factors, value->where, pieces);
    }
}

static void pieces_of_extreme(AffineScope *scope, const Piece *a, const Piece *b, int sign, Pieces *pieces) {
    Affine a_wins = scaled(scope, &a->value, sign);
    scope_add(scope, &a_wins, -sign, &b->value);
    Affine b_wins = affine_complement(&a_wins);
    if (polytope_greatest(b->where, &a_wins) <= 0) {
        VEC_PUSH(scope->arena, *pieces, *b);
        return;
    }
    Piece results[] = {{scope_where(scope, b->where, &a_wins, 1), a->value},
                       {scope_where(scope, b->where, &b_wins, 1), b->value}};
    for (size_t r = 0; r < COUNT_OF(results); r++)
        if (results[r].where)
            VEC_PUSH(scope->arena, *pieces, results[r]);
}

static void pieces_of_bit_and(AffineScope *scope, const Piece *a, const Piece *b, Pieces *pieces) {
    int64_t mask;
    if (piece_constant(scope, a, &mask))
        piece_bit_and(scope, b, mask, pieces);
    else if (piece_need_constant(scope, b, &mask))
        piece_bit_and(scope, a, mask, pieces);
}

/* `a` and `b` are on the same polytope. */
static void pieces_of_pair(AffineScope *scope, ExprKind kind, const Piece *a, const Piece *b, Pieces *pieces) {
    int64_t divisor;
    if (kind == EXPR_MIN || kind == EXPR_MAX)
        pieces_of_extreme(scope, a, b, kind == EXPR_MAX ? 1 : -1, pieces);
    else if (kind == EXPR_BIT_AND)
        pieces_of_bit_and(scope, a, b, pieces);
    else if (!piece_need_constant(scope, b, &divisor) || !divisor)
        scope_block(scope, OBSTACLE_UNDEFINED);
    else
        (kind == EXPR_FLOOR_DIV ? piece_floor_div : piece_trunc_div)(scope, a, divisor, pieces);
}

static void pieces_of_binary(AffineScope *scope, const Expr *e, const Polytope *where, Pieces *pieces) {
    Pieces firsts = {0};
    pieces_of(scope, e->args[0], where, &firsts);
    VEC_EACH (first, firsts) {
        Pieces seconds = {0};
        pieces_of(scope, e->args[1], first->where, &seconds);
        VEC_EACH (second, seconds)
            pieces_of_pair(scope, e->kind, &(Piece){second->where, first->value}, second, pieces);
    }
}

static void pieces_of_power(AffineScope *scope, const Piece *exponent, int64_t base, Pieces *pieces) {
    int64_t times;
    if (!piece_need_constant(scope, exponent, &times))
        return;
    long double power = 1;
    for (; times > 0 && power < UNBOUNDED; times--)
        power *= base;
    push_constant(scope, exponent->where, power, pieces);
}

/* A logarithm takes few values: one piece for each. */
static void pieces_of_log(AffineScope *scope, const Piece *argument, int64_t base, Pieces *pieces) {
    const Polytope *rest = argument->where;
    int64_t power = 1;
    for (int value = -1; rest; value++) {
        Affine reached = {.constant = -power};
        scope_add(scope, &reached, 1, &argument->value);
        Affine below = affine_complement(&reached);
        const Polytope *part = scope_where(scope, rest, &below, 1);
        if (part)
            push_constant(scope, part, value, pieces);
        rest = scope_where(scope, rest, &reached, 1);
        power = power < (UNBOUNDED - 1) / base ? power * base : UNBOUNDED - 1;
    }
}

static void pieces_of_unary(AffineScope *scope, const Expr *e, const Polytope *where, Pieces *pieces) {
    Pieces arguments = {0};
    pieces_of(scope, e->args[0], where, &arguments);
    VEC_EACH (argument, arguments)
        (e->kind == EXPR_POWER ? pieces_of_power : pieces_of_log)(scope, argument, e->value, pieces);
}

static void pieces_of_select(AffineScope *scope, const Expr *e, const Polytope *where, Pieces *pieces) {
    Pieces conditions = {0};
    pieces_of(scope, e->args[0], where, &conditions);
    VEC_EACH (condition, conditions)
        pieces_of(scope, e->args[condition->value.constant ? 1 : 2], condition->where, pieces);
}

static void pieces_of_condition(AffineScope *scope, const Expr *e, const Polytope *where, Pieces *pieces) {
    for (int branch = 1; branch <= 2; branch++) {
        Polytopes parts = {0};
        pieces_test(scope, e->args[0], branch == 1, where, &parts);
        VEC_EACH (part, parts)
            pieces_of(scope, e->args[branch], *part, pieces);
    }
}

static void pieces_of_sum(AffineScope *scope, const Expr *e, const Polytope *where, Pieces *pieces) {
    Pieces totals = add_terms(scope, &(Piece){.where = where}, 1, e, e->count);
    VEC_EACH (total, totals) {
        if (e->divisor == 1)
            VEC_PUSH(scope->arena, *pieces, *total);
        else
            piece_floor_div(scope, total, e->divisor, pieces);
    }
}

void pieces_of(AffineScope *scope, const Expr *e, const Polytope *where, Pieces *pieces) {
    int64_t value;
    Affine plain = {0};
    if (!scope_spend(scope, POLYTOPE_STEPS))
        return;
    if (!expr_has(e, EXPR_ITERATOR) && bindings_evaluate(scope->loops.bindings, e, &value))
        push_constant(scope, where, value, pieces);
    else if (add_plain_term(scope, &plain, 1, e))
        VEC_PUSH(scope->arena, *pieces, (Piece){where, plain});
    else if (e->kind == EXPR_SUM)
        pieces_of_sum(scope, e, where, pieces);
    else if (e->kind == EXPR_PRODUCT)
        pieces_of_product(scope, e, 0, ARENA_ARRAY(scope->arena, Affine, e->count), where, pieces);
    else if (e->kind == EXPR_SELECT)
        pieces_of_select(scope, e, where, pieces);
    else if (e->kind == EXPR_IF)
        pieces_of_condition(scope, e, where, pieces);
    else if (e->kind == EXPR_POWER || e->kind == EXPR_LOG)
        pieces_of_unary(scope, e, where, pieces);
    else if (e->kind == EXPR_FLOOR_DIV || e->kind == EXPR_TRUNC_DIV || e->kind == EXPR_MIN || e->kind == EXPR_MAX ||
             e->kind == EXPR_BIT_AND)
        pieces_of_binary(scope, e, where, pieces);
    else
        scope_block(scope, OBSTACLE_UNDEFINED);
}

/* Whether factor * e + rest >= 0 can be stated without splitting `e` into pieces. */
static bool is_convex(int64_t factor, const Expr *e) {
    if (!expr_has(e, EXPR_ITERATOR))
        return false;
    if (e->kind == EXPR_MIN || e->kind == EXPR_MAX)
        return (factor > 0) == (e->kind == EXPR_MIN);
    return (e->kind == EXPR_FLOOR_DIV || e->kind == EXPR_TRUNC_DIV) && int_abs(factor) == 1;
}

static void require_of_sum(AffineScope *scope, int64_t factor, const Expr *e, const Affine *rest, const Polytope *where,
                           Polytopes *parts) {
    size_t last = e->count;
    int64_t last_factor = 0;
    for (size_t t = 0; t < e->count && last == e->count; t++)
        if (!__builtin_mul_overflow(factor, e->coefficients[t], &last_factor) && is_convex(last_factor, e->args[t]))
            last = t;
    Pieces totals = add_terms(scope, &(Piece){where, scaled(scope, rest, e->divisor)}, factor, e, last);
    VEC_EACH (total, totals) {
        if (last < e->count)
            pieces_require(scope, last_factor, e->args[last], &total->value, total->where, parts);
        else
            push_part(scope, total->where, &total->value, parts);
    }
}

/* For d > 0, floor(u / d) >= -rest is u + d rest >= 0, and floor(u / d) <= rest is d rest + d - 1 - u >= 0. Where u is
 * negative, C's quotient is floor((u + d - 1) / d). */
static void require_of_quotient(AffineScope *scope, int64_t sign, const Expr *e, int64_t divisor, const Affine *rest,
                                const Polytope *where, Polytopes *parts) {
    const Expr *dividend = e->args[0];
    Affine times = scaled(scope, rest, divisor);
    scope_add(scope, &times, sign < 0, &(Affine){.constant = divisor - 1});
    if (e->kind == EXPR_FLOOR_DIV || range_of(&scope->loops, dividend).low >= 0) {
        pieces_require(scope, sign, dividend, &times, where, parts);
        return;
    }
    Polytopes above = {0}, below = {0};
    pieces_require(scope, 1, dividend, &(Affine){.constant = 0}, where, &above);
    VEC_EACH (part, above)
        pieces_require(scope, sign, dividend, &times, *part, parts);
    pieces_require(scope, -1, dividend, &(Affine){.constant = -1}, where, &below);
    scope_add(scope, &times, sign, &(Affine){.constant = divisor - 1});
    VEC_EACH (part, below)
        pieces_require(scope, sign, dividend, &times, *part, parts);
}

static void require_of_pieces(AffineScope *scope, int64_t factor, const Expr *e, const Affine *rest,
                              const Polytope *where, Polytopes *parts) {
    Pieces values = {0};
    pieces_of(scope, e, where, &values);
    VEC_EACH (value, values) {
        Affine constraint = *rest;
        scope_add(scope, &constraint, factor, &value->value);
        push_part(scope, value->where, &constraint, parts);
    }
}

void pieces_require(AffineScope *scope, int64_t factor, const Expr *e, const Affine *rest, const Polytope *where,
                    Polytopes *parts) {
    if (e->kind == EXPR_SUM && expr_has(e, EXPR_ITERATOR)) {
        require_of_sum(scope, factor, e, rest, where, parts);
    } else if (!is_convex(factor, e)) {
        require_of_pieces(scope, factor, e, rest, where, parts);
    } else if (e->kind == EXPR_MIN || e->kind == EXPR_MAX) {
        Polytopes firsts = {0};
        pieces_require(scope, factor, e->args[0], rest, where, &firsts);
        VEC_EACH (first, firsts)
            pieces_require(scope, factor, e->args[1], rest, *first, parts);
    } else {
        Pieces divisors = {0};
        pieces_of(scope, e->args[1], where, &divisors);
        VEC_EACH (piece, divisors) {
            int64_t divisor;
            if (piece_constant(scope, piece, &divisor) && divisor > 0)
                require_of_quotient(scope, factor, e, divisor, rest, piece->where, parts);
            else
                require_of_pieces(scope, factor, e, rest, piece->where, parts);
        }
    }
}

void pieces_test(AffineScope *scope, const Expr *test, bool outcome, const Polytope *where, Polytopes *parts) {
    if (test->kind == EXPR_BRANCH) {
        scope_block(scope, OBSTACLE_UNDEFINED);
        return;
    }
    if (test->kind == EXPR_NONNEGATIVE) {
        pieces_require(scope, outcome ? 1 : -1, test->args[0], &(Affine){.constant = outcome ? 0 : -1}, where, parts);
        return;
    }
    Pieces values = {0};
    pieces_of(scope, test->args[0], where, &values);
    VEC_EACH (value, values) {
        Affine sides[2] = {value->value, scaled(scope, &value->value, -1)};
        const Polytope *zero = outcome ? scope_where(scope, value->where, sides, 2) : NULL;
        if (zero)
            VEC_PUSH(scope->arena, *parts, zero);
        for (int side = 0; !outcome && side < 2; side++) {
            Affine beyond = affine_complement(&sides[side]);
            push_part(scope, value->where, &beyond, parts);
        }
    }
}
