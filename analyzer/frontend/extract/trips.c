/* trips.c: from the condition for going on to the number of iterations. Below, t counts iterations from 0. */
#include "analyzer/frontend/extract/limit.h"
#include "analyzer/frontend/extract/loop.h"

enum { MAX_SPLITS = 4, MAX_TURNS = 24 };

/* A condition that picks a branch of a minimum, maximum or choice in `e` that moves with the loop; or NULL. */
static const Expr *moving_choice(const Counting *s, const Expr *e, const Expr **atom) {
    if (!expr_mentions(e, s->iterator))
        return NULL;
    *atom = e;
    if (e->kind == EXPR_SELECT || e->kind == EXPR_IF)
        return e->kind == EXPR_IF ? e : e->args[0];
    if (e->kind == EXPR_MIN || e->kind == EXPR_MAX)
        return expr_at_least(s->pool, e->args[e->kind == EXPR_MIN], e->args[e->kind != EXPR_MIN]);
    for (size_t k = 0; k < e->count && e->kind != EXPR_DATA; k++) {
        const Expr *choice = moving_choice(s, e->args[k], atom);
        if (choice)
            return choice;
    }
    return NULL;
}

/* The same condition, with such choices taken out of its tests and made tests of their own. */
static const Expr *without_choices(const Counting *s, const Expr *condition, int splits_left) {
    if (condition->kind != EXPR_IF)
        return condition;
    const Expr *atom = NULL, *test = expr_test_holds(s->pool, condition->args[0]);
    const Expr *choice =
        splits_left && !depends_on_data(test) ? moving_choice(s, condition->args[0]->args[0], &atom) : NULL;
    if (choice) {
        const Expr *const *branches =
            atom->kind == EXPR_IF ? (const Expr *[]){s->ex->one, s->ex->zero} : atom->args + atom->count - 2;
        test = without_choices(s,
                               expr_if(s->pool, choice, expr_substitute(s->pool, test, atom, branches[0]),
                                       expr_substitute(s->pool, test, atom, branches[1])),
                               splits_left - 1);
    }
    return expr_if(s->pool, test, without_choices(s, condition->args[1], splits_left),
                   without_choices(s, condition->args[2], splits_left));
}

static bool all_tests_solvable(const Counting *s, const Expr *condition) {
    if (condition->kind != EXPR_IF)
        return condition->kind == EXPR_CONSTANT;
    return limit_of(s, condition->args[0], false).kind != LIMIT_UNSOLVED && all_tests_solvable(s, condition->args[1]) &&
           all_tests_solvable(s, condition->args[2]);
}

static bool is_solvable(const Counting *s, const Expr *test, bool holds) {
    if (!depends_on_data(test))
        return all_tests_solvable(s, without_choices(s, expr_test_holds(s->pool, test), MAX_SPLITS)) ||
               limit_of(s, test, holds).kind != LIMIT_UNSOLVED;
    return limit_of(s, test, holds).kind != LIMIT_UNSOLVED;
}

/* `condition`, weakened until it has only tests that can be solved: it holds wherever it may for some data. */
static const Expr *solvable_part(const Counting *s, const Expr *condition) {
    if (condition->kind != EXPR_IF)
        return condition;
    const Expr *test = condition->args[0];
    const Expr *yes = solvable_part(s, condition->args[1]), *no = solvable_part(s, condition->args[2]);
    if (yes == no)
        return yes;
    bool holds = expr_and(s->pool, yes, expr_not(s->pool, no)) != s->ex->zero;
    /* Waiting for an index to equal some data is an early exit, not a bound. */
    if (!is_solvable(s, test, holds) ||
        (test->kind == EXPR_ZERO && depends_on_data(test) && expr_or(s->pool, yes, no) != s->ex->one))
        return expr_or(s->pool, yes, no);
    return expr_if(s->pool, expr_test_holds(s->pool, test), yes, no);
}

/* A range from offsets[i] to offsets[i + 1] follows on from the one before, so offsets[i] is about i times its length.
 */
static void note_running_offsets(const Counting *s, const Expr *count, const Expr *trips) {
    if (expr_term_count(count) != 2)
        return;
    const Expr *a = expr_term(count, 0).monomial, *b = expr_term(count, 1).monomial;
    if (a->kind != EXPR_DATA || b->kind != EXPR_DATA || a->value != b->value || !a->count || !b->count)
        return;
    UnknownFacts *facts = &s->ex->unknowns.items[a->value];
    const Expr *apart = expr_sub(s->pool, a->args[0], b->args[0]);
    if (facts->unit && (expr_is(apart, facts->unit) || expr_is(apart, -facts->unit))) {
        facts->kind = UNKNOWN_CURSOR;
        facts->scale = trips;
    }
}

typedef struct {
    const Expr *count;     /* the least of the bounds that are known; NULL if there is none */
    const Expr *data;      /* a bound that depends on data; NULL if there is none */
    const Expr *condition; /* without which it stops at once */
    bool is_exact;         /* `count` is never negative */
} TripBounds;

static const Expr *least_of(const Counting *s, const Expr *a, const Expr *b) { return a ? expr_min(s->pool, a, b) : b; }

static void require_progress(const Counting *s, const ValueLimit *limit) {
    if (limit->step->kind != EXPR_CONSTANT && limit->step->kind != EXPR_POWER)
        emit_assumption(s->ex, ASSUMPTION_LOOP_ENDS, expr_less(s->pool, limit->step, s->ex->one),
                        "this loop's step does not lead towards its bound, so it may never end");
}

/* For a conjunction of tests. `!=` comes second: it bounds the loop only where the counter meets its goal. */
static bool bounds_of_conjunction(const Counting *s, const Expr *condition, TripBounds *bounds) {
    for (int pass = 0; pass < 2; pass++)
        for (const Expr *rest = condition; rest->kind == EXPR_IF;) {
            bool holds = rest->args[2] == s->ex->zero;
            if (!holds && rest->args[1] != s->ex->zero)
                return false;
            ValueLimit limit = limit_of(s, rest->args[0], holds);
            rest = rest->args[holds ? 1 : 2];
            if (limit.kind == LIMIT_UNSOLVED)
                return false;
            if ((limit.kind == LIMIT_UNLESS) != pass)
                continue;
            if (limit.kind == LIMIT_IF_EVER) {
                bounds->condition = expr_and(s->pool, bounds->condition, limit.condition);
                continue;
            }
            require_progress(s, &limit);
            if (depends_on_data(limit.count)) {
                bounds->data = limit.count;
            } else if (limit.kind == LIMIT_UNTIL) {
                bounds->count = least_of(s, bounds->count, limit.count);
            } else if (bounds->count) {
                bounds->count =
                    expr_select(s->pool, limit.condition, least_of(s, bounds->count, limit.count), bounds->count);
            } else {
                emit_assumption(s->ex, ASSUMPTION_LOOP_ENDS, expr_not(s->pool, limit.condition),
                                "this loop's counter never meets the value that would end it");
                bounds->count = limit.count;
                bounds->is_exact = true;
            }
        }
    return true;
}

/* For tests joined by `||` too, each of which stops holding at some t or never changes. NULL if that is not so, or if
 * it may go on for ever. */
static const Expr *count_of_diagram(const Counting *s, const Expr *condition) {
    if (condition->kind != EXPR_IF)
        return condition == s->ex->zero ? condition : NULL;
    const Expr *test = condition->args[0];
    bool holds = expr_and(s->pool, condition->args[2], expr_not(s->pool, condition->args[1])) == s->ex->zero;
    const Expr *during = condition->args[holds ? 1 : 2], *after = condition->args[holds ? 2 : 1];
    const Expr *while_true = count_of_diagram(s, during), *afterwards = count_of_diagram(s, after);
    ValueLimit limit = limit_of(s, test, holds);
    if (!afterwards || (!while_true && during != s->ex->one))
        return NULL;
    if (limit.kind == LIMIT_IF_EVER && !expr_mentions(test, s->iterator))
        return while_true ? expr_select(s->pool, limit.condition, while_true, afterwards) : NULL;
    if (limit.kind != LIMIT_UNTIL || expr_and(s->pool, after, expr_not(s->pool, during)) != s->ex->zero)
        return NULL;
    require_progress(s, &limit);
    return expr_max(s->pool, afterwards, least_of(s, while_true, limit.count));
}

/* The tests that every way of going on passes. */
static const Expr *common_tests(const Counting *s, const Expr *condition) {
    if (condition->kind != EXPR_IF)
        return condition;
    const Expr *yes = condition->args[1], *no = condition->args[2], *rest = common_tests(s, expr_or(s->pool, yes, no));
    if (yes != s->ex->zero && no != s->ex->zero)
        return rest;
    return expr_if(s->pool, expr_test_holds(s->pool, condition->args[0]), yes == s->ex->zero ? yes : rest,
                   no == s->ex->zero ? no : rest);
}

/* The iterations at which some test changes its outcome. */
typedef struct {
    const Expr *items[MAX_TURNS];
    size_t count;
} Turns;

static bool add_turn(Turns *turns, const Expr *turn) {
    for (size_t k = 0; k < turns->count; k++)
        if (turns->items[k] == turn)
            return true;
    if (turns->count == MAX_TURNS)
        return false;
    turns->items[turns->count++] = turn;
    return true;
}

static bool find_turns(const Counting *s, const Expr *condition, Turns *turns) {
    if (condition->kind != EXPR_IF)
        return true;
    ValueLimit limit = limit_of(s, condition->args[0], false);
    if (limit.kind == LIMIT_IF_EVER)
        limit = limit_of(s, condition->args[0], true);
    if (limit.kind == LIMIT_UNSOLVED || (limit.count && !add_turn(turns, limit.count)) ||
        (limit.kind == LIMIT_UNLESS && !add_turn(turns, expr_offset(s->pool, limit.count, 1))))
        return false;
    return find_turns(s, condition->args[1], turns) && find_turns(s, condition->args[2], turns);
}

/* Any condition first fails at t = 0, where one of its tests turns, or at `latest`. NULL if it has too many tests. */
static const Expr *first_failure(const Counting *s, const Expr *condition, const Expr *latest) {
    Turns turns = {{s->ex->zero}, 1};
    if (!find_turns(s, condition, &turns))
        return NULL;
    const Expr *first = latest;
    for (size_t k = 0; k < turns.count; k++) {
        const Expr *turn = turns.items[k];
        const Expr *holds = expr_substitute(s->pool, condition, s->iterator, expr_add(s->pool, s->lower, turn));
        const Expr *fails = expr_and(s->pool, expr_at_least(s->pool, turn, s->ex->zero), expr_not(s->pool, holds));
        first = expr_min(s->pool, first, expr_select(s->pool, fails, turn, latest));
    }
    return first;
}

/* Weakens `*in_range` to what the bounds stand for, if they cannot stand for all of it. */
static TripBounds find_bounds(const Counting *s, const Expr **in_range) {
    const TripBounds none = {.condition = s->ex->one};
    const Expr *plain = without_choices(s, *in_range, MAX_SPLITS), *common = common_tests(s, *in_range);
    TripBounds bounds = none;
    if (plain == s->ex->zero)
        return (TripBounds){plain, .condition = s->ex->one};
    if (bounds_of_conjunction(s, plain, &bounds))
        return bounds;
    bounds = none;
    bounds.count = depends_on_data(plain) ? NULL : count_of_diagram(s, plain);
    if (bounds.count)
        return bounds;
    if (!bounds_of_conjunction(s, common_tests(s, without_choices(s, common, MAX_SPLITS)), &bounds))
        bounds = none;
    const Expr *first = bounds.count && !depends_on_data(plain) ? first_failure(s, plain, bounds.count) : NULL;
    if (first)
        bounds.count = first;
    else
        *in_range = common;
    return bounds;
}

Trips solve_trips(Extractor *ex, const IrLoop *loop, const Expr *goes_on, const Expr *iterator, const Expr *lower) {
    Counting s = {ex, ex->pool, iterator, lower, expr_fresh(ex->pool, EXPR_VARIABLE, true)};
    const Expr *in_range = solvable_part(&s, goes_on);
    TripBounds bounds = find_bounds(&s, &in_range);
    Trips trips = {bounds.count, in_range, expr_assuming(s.pool, goes_on, in_range),
                   .leaves_early = in_range != goes_on};
    if (bounds.data || !bounds.count || bounds.count->kind == EXPR_UNKNOWN || given_trips(ex, loop)) {
        const Expr *assumed = trips_size(ex, loop, SIZE_TRIPS, ex->loc);
        if (!ex->probes && !ex->nest->sizes.items[assumed->value].fallback)
            ex->nest->sizes.items[assumed->value].fallback = input_records(ex, loop);
        bounds_record(ex, assumed, trips.leaves_early ? NULL : bounds.data);
        if (bounds.data)
            note_running_offsets(&s, bounds.data, assumed);
        trips = (Trips){least_of(&s, bounds.data ? bounds.count : NULL, assumed), goes_on, ex->one, .is_assumed = true,
                        .leaves_early = trips.leaves_early};
    } else if (trips.leaves_early) {
        trips.count = expr_min(s.pool, trips.count, trips_size(ex, loop, SIZE_TRIP_CAP, ex->loc));
    }
    trips.count = expr_select(s.pool, bounds.condition, trips.count, ex->zero);
    trips.is_exact = bounds.is_exact;
    return trips;
}
