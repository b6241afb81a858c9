/* That two addresses meet is one linear relation. It is split into one for each dimension of the array (Maslov,
 * "Delinearization", 1992). Relations that share a loop form a polytope together with the bounds of their loops, and
 * Fourier-Motzkin elimination shows that it is empty, or projects it onto the distance. */
#include "models/dependence/distance.h"

#include "models/poly/closure.h"

#include <math.h>

/* The loops of both accesses: bit d is the first one's at depth d, and bit SECOND + d the second one's. A loop that
 * they share has the first one's bit. */
typedef uint64_t PairLoops;
enum { SECOND = 32 };

typedef struct {
    const Expr *atom;
    int side; /* 0 or 1; 0 if it has the same value for both accesses */
    int64_t factor;
} PairTerm;

/* low <= the sum of the terms <= high */
typedef struct {
    VEC(PairTerm) terms;
    long double low, high;
    PairLoops loops;
} PairRelation;

typedef struct {
    Arena *arena;
    ExprPool *pool;
    const AccessDomain *sides[2];
    int shared, depth;
    bool is_exact;
    VEC(PairRelation) relations;
    /* The polytope being built. Its first variable is the distance. */
    PairTerm variables[MAX_LEVELS];
    int variable_count;
    AffineList constraints;
} DistanceTest;

uint32_t distance_loops_behind(const LoopDomain *loop, const Expr *e) {
    uint32_t loops = 0;
    for (int depth = 0; depth <= loop->depth && expr_has(e, EXPR_ITERATOR); depth++)
        if (expr_mentions(e, loop->loops[depth]->node->loop.iterator))
            loops |= loop->loops[depth]->needs;
    return loops;
}

static PairLoops pair_loops(const DistanceTest *t, const Expr *e, int side) {
    PairLoops loops = distance_loops_behind(t->sides[side]->loop, e), shared = ((PairLoops)1 << t->shared) - 1;
    return (loops & shared) | (loops & ~shared) << (side * SECOND);
}

static ValueRange range_of_term(const DistanceTest *t, PairTerm term) {
    ValueRange range = range_of(&t->sides[term.side]->loop->ranges, term.atom);
    long double low = range.low * term.factor, high = range.high * term.factor;
    return (ValueRange){fminl(low, high), fmaxl(low, high)};
}

/* Keeps the terms in the order of their factors' sizes. */
static void add_term(const DistanceTest *t, PairRelation *relation, PairTerm term) {
    size_t kept = 0;
    VEC_EACH (other, relation->terms) {
        if (other->atom == term.atom && other->side == term.side)
            term.factor += other->factor;
        else
            relation->terms.items[kept++] = *other;
    }
    relation->terms.count = kept;
    if (!term.factor)
        return;
    VEC_PUSH(t->arena, relation->terms, term);
    for (PairTerm *at = &VEC_LAST(relation->terms); kept-- && int_abs(at[-1].factor) > int_abs(term.factor); at--) {
        at[0] = at[-1];
        at[-1] = term;
    }
}

/* Adds `factor` times `e`. A sum with a divisor stays whole. */
static void add_expr(const DistanceTest *t, PairRelation *relation, int64_t factor, const Expr *e, int side) {
    bool is_whole = expr_divisor(e) != 1 || e->kind == EXPR_UNKNOWN;
    long double constant = is_whole ? 0 : (long double)factor * expr_constant_term(e);
    relation->low -= constant;
    relation->high -= constant;
    for (size_t k = 0; k < (is_whole ? 1 : expr_term_count(e)); k++) {
        ExprTerm term = is_whole ? (ExprTerm){1, e} : expr_term(e, k);
        bool is_own = pair_loops(t, term.monomial, side) >> SECOND;
        add_term(t, relation, (PairTerm){term.monomial, is_own, factor * term.coefficient});
    }
}

static PairRelation relation_of(const DistanceTest *t, const Expr *e, int side, long double high) {
    PairRelation relation = {.high = high};
    add_expr(t, &relation, 1, e, side);
    return relation;
}

static void keep_relation(DistanceTest *t, PairRelation relation) {
    VEC_EACH (term, relation.terms)
        relation.loops |= pair_loops(t, term->atom, term->side);
    VEC_PUSH(t->arena, t->relations, relation);
}

/* Where the terms with small factors span less than one step of the others, the two groups must balance separately.
 * False if they cannot. */
static bool keep_dimensions(DistanceTest *t, PairRelation address) {
    ValueRange span = {0, 0};
    PairRelation part = {0};
    for (size_t k = 0; k < address.terms.count; k++) {
        int64_t step = 0;
        for (size_t later = k; later < address.terms.count; later++)
            step = int_gcd(step, address.terms.items[later].factor);
        long double least = ceill((address.low - span.high) / step), most = floorl((address.high - span.low) / step);
        if (least > most)
            return false;
        if (least == most) {
            part.low = address.low - least * step;
            part.high = address.high - least * step;
            keep_relation(t, part);
            address.low = address.high = least * step;
            part = (PairRelation){0};
            span = (ValueRange){0, 0};
        }
        ValueRange range = range_of_term(t, address.terms.items[k]);
        span = (ValueRange){span.low + range.low, span.high + range.high};
        VEC_PUSH(t->arena, part.terms, address.terms.items[k]);
    }
    part.low = address.low;
    part.high = address.high;
    keep_relation(t, part);
    return true;
}

/* Keeps the tests that a guard needs whatever the others give. What runs under a branch on data counts as running. */
static void keep_guard(DistanceTest *t, const Expr *condition, int side) {
    while (condition->kind == EXPR_IF) {
        const Expr *test = condition->args[0];
        bool holds = expr_is(condition->args[2], 0), fails = expr_is(condition->args[1], 0);
        if (test->kind == EXPR_NONNEGATIVE && (holds || fails))
            keep_relation(
                t, relation_of(t, holds ? test->args[0] : expr_sub(t->pool, expr_constant(t->pool, -1), test->args[0]),
                               side, INFINITY));
        else if (test->kind == EXPR_ZERO && holds)
            keep_relation(t, relation_of(t, test->args[0], side, 0));
        else
            t->is_exact &= !expr_has(condition, EXPR_NONNEGATIVE) && !expr_has(condition, EXPR_ZERO);
        if (!holds && !fails)
            return;
        condition = condition->args[holds ? 1 : 2];
    }
}

static void constrain(DistanceTest *t, const PairRelation *relation);

/* -1 if the polytope has no room for it. */
static int variable_of(DistanceTest *t, const Expr *atom, int side) {
    for (int k = 1; k < t->variable_count; k++)
        if (t->variables[k].atom == atom && t->variables[k].side == side)
            return k;
    if (t->variable_count == MAX_LEVELS)
        return -1;
    int variable = t->variable_count++;
    PairTerm term = t->variables[variable] = (PairTerm){atom, side, 1};
    ValueRange range = range_of_term(t, term);
    constrain(t, &(PairRelation){{&term, 1, 1}, range.low, range.high, 0});
    bool floors = atom->kind == EXPR_FLOOR_DIV && atom->args[1]->kind == EXPR_CONSTANT && atom->args[1]->value > 0;
    if (floors) {
        PairRelation remainder = relation_of(t, atom->args[0], side, atom->args[1]->value - 1);
        add_expr(t, &remainder, -atom->args[1]->value, atom, side);
        constrain(t, &remainder);
    }
    t->is_exact &= floors || atom->kind == EXPR_ITERATOR;
    return variable;
}

static void constrain_form(DistanceTest *t, Affine form, long double low, long double high) {
    t->is_exact &= (fabsl(low) < MAX_MAGNITUDE || isinf(low)) && (fabsl(high) < MAX_MAGNITUDE || isinf(high));
    if (fabsl(low) < MAX_MAGNITUDE) {
        form.constant = -(int64_t)low;
        VEC_PUSH(t->arena, t->constraints, form);
    }
    if (fabsl(high) < MAX_MAGNITUDE) {
        for (int k = 0; k < t->variable_count; k++)
            form.coefficient[k] = -form.coefficient[k];
        form.constant = (int64_t)high;
        VEC_PUSH(t->arena, t->constraints, form);
    }
}

static void constrain(DistanceTest *t, const PairRelation *relation) {
    Affine form = {0};
    VEC_EACH (term, relation->terms) {
        int variable = variable_of(t, term->atom, term->side);
        t->is_exact &= variable >= 0;
        if (variable < 0)
            return;
        form.coefficient[variable] = term->factor;
    }
    constrain_form(t, form, relation->low, relation->high);
}

static void constrain_loops(DistanceTest *t, PairLoops loops) {
    for (int bit = 0; bit < 2 * NEST_MAX_DEPTH; bit++) {
        int depth = bit / 2, side = bit % 2;
        if (!(loops >> (side * SECOND + depth) & 1))
            continue;
        VEC_EACH (bound, t->sides[side]->loop->loops[depth]->bounds) {
            PairRelation relation = relation_of(t, *bound, side, INFINITY);
            constrain(t, &relation);
        }
    }
}

/* Elimination may leave values with no integer point under them. This looks for one at `distance`, greedily. */
static bool has_point(const Polytope *closed, int64_t distance) {
    Interval point[MAX_LEVELS] = {{distance, distance}};
    for (int level = 1; level < closed->depth; level++) {
        point[level] = polytope_range(closed, level, point, WHOLE_RANGE);
        if (point[level].low > point[level].high)
            return false;
        point[level].high = point[level].low;
    }
    return true;
}

/* Solves the relations that are tied to `loops`, and takes them off the list. Unless `is_asked`, the range that it
 * returns tells only whether there is a solution. */
static Interval solve(DistanceTest *t, PairLoops loops, bool is_asked) {
    for (PairLoops before = 0; before != loops;) {
        before = loops;
        VEC_EACH (relation, t->relations)
            loops |= relation->loops & loops ? relation->loops : 0;
    }
    t->variable_count = 1;
    t->constraints.count = 0;
    constrain_loops(t, loops);
    size_t kept = 0;
    VEC_EACH (relation, t->relations) {
        if (relation->loops & ~loops)
            t->relations.items[kept++] = *relation;
        else
            constrain(t, relation);
    }
    t->relations.count = kept;
    Affine distance = {.coefficient = {1}};
    for (int side = 0; side < 2 && is_asked; side++) {
        int variable = variable_of(t, t->sides[0]->loop->loops[t->depth]->node->loop.iterator, side);
        if (variable < 0)
            return WHOLE_RANGE;
        distance.coefficient[variable] = side ? -1 : 1;
    }
    constrain_form(t, distance, 0, 0);
    Polytope system = {.depth = t->variable_count, .cut_count = t->constraints.count, .cuts = t->constraints.items};
    for (int k = 0; k < system.depth; k++)
        system.box[k] = WHOLE_RANGE;
    const Polytope *closed = NULL;
    bool fits = polytope_close(t->arena, &system, &closed);
    t->is_exact &=
        fits && (!closed || (has_point(closed, closed->box[0].low) && has_point(closed, closed->box[0].high)));
    return !fits ? WHOLE_RANGE : closed ? closed->box[0] : EMPTY_RANGE;
}

static bool is_piecewise_affine(const Expr *e) {
    const unsigned beyond = EXPR_KIND_BIT(EXPR_UNKNOWN) | EXPR_KIND_BIT(EXPR_DATA) | EXPR_KIND_BIT(EXPR_BRANCH) |
                            EXPR_KIND_BIT(EXPR_PRODUCT) | EXPR_KIND_BIT(EXPR_POWER) | EXPR_KIND_BIT(EXPR_LOG) |
                            EXPR_KIND_BIT(EXPR_BIT_AND);
    return !(e->kinds & beyond);
}

static bool exclude_each_other(const DistanceTest *t) {
    VEC_EACH (first, t->sides[0]->conditions)
        VEC_EACH (second, t->sides[1]->conditions)
            if (*first != *second && !(pair_loops(t, *second, 1) >> SECOND) &&
                expr_is(expr_and(t->pool, *first, *second), 0))
                return true;
    return false;
}

Distance distance_between(Arena *arena, ExprPool *pool, const AccessDomain *first, const AccessDomain *second,
                          int shared, int depth) {
    DistanceTest t = {
        .arena = arena, .pool = pool, .sides = {first, second}, .shared = shared, .depth = depth, .is_exact = true};
    const Distance never = {DISTANCE_EXACT, EMPTY_RANGE};
    if (exclude_each_other(&t))
        return never;
    PairRelation address = {.low = 1 - second->node->access.bytes, .high = first->node->access.bytes - 1};
    add_expr(&t, &address, 1, second->offset, 1);
    add_expr(&t, &address, -1, first->offset, 0);
    VEC_EACH (term, address.terms)
        if (!is_piecewise_affine(term->atom))
            return (Distance){DISTANCE_UNKNOWN, WHOLE_RANGE};
    if (address.terms.count ? !keep_dimensions(&t, address) : address.low > 0 || address.high < 0)
        return never;
    for (int side = 0; side < 2; side++) {
        VEC_EACH (condition, t.sides[side]->conditions)
            keep_guard(&t, *condition, side);
        /* A loop whose bounds move may be empty in some iterations of those around it. */
        for (int inner = 0; inner <= t.sides[side]->loop->depth; inner++) {
            const LoopDomain *loop = t.sides[side]->loop->loops[inner];
            if (loop->needs != 1U << inner)
                VEC_PUSH(arena, t.relations, (PairRelation){.loops = pair_loops(&t, loop->node->loop.iterator, side)});
        }
    }
    const Expr *iterator = first->loop->loops[depth]->node->loop.iterator;
    Interval range = solve(&t, pair_loops(&t, iterator, 0) | pair_loops(&t, iterator, 1), true);
    while (t.relations.count && range.low <= range.high)
        if (interval_length(interval_meet(solve(&t, t.relations.items[0].loops, false), (Interval){0, 0})) <= 0)
            return never;
    return (Distance){t.is_exact ? DISTANCE_EXACT : DISTANCE_AT_MOST, range};
}
