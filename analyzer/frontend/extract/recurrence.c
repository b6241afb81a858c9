/* recurrence.c: finds closed forms for all that a loop carries: one value at a time where closed_form.c can, else
 * together.
 */
#include "analyzer/frontend/extract/closed_form.h"

#include "models/base/text.h"
#include "models/expr/series.h"

enum { LONGEST_PERIOD = 4, MOST_LISTED = 16 };

static const Expr *closed_form_of(ExprPool *pool, const Expr *variable, void *context) {
    (void)pool;
    const CarriedList *all = context;
    VEC_EACH (carried, *all)
        if (carried->variable == variable)
            return carried->closed;
    return NULL;
}

const Expr *with_closed_forms(Extractor *ex, const CarriedList *carried, const Expr *e) {
    return expr_rewrite(ex->pool, e, EXPR_KIND_BIT(EXPR_VARIABLE), closed_form_of, (void *)carried);
}

static bool waits_on_others(const Solver *s, const Carried *self, const Expr *e) {
    VEC_EACH (other, *s->all)
        if (other != self && is_open(other) && expr_mentions(e, other->variable))
            return true;
    return false;
}

static Recurrence rule_of(const Solver *s, const Carried *carried) {
    return (Recurrence){carried->variable, carried->first.expr, with_closed_forms(s->ex, s->all, carried->next.expr)};
}

static bool solve_singly(const Solver *s) {
    bool progress = false;
    VEC_EACH (carried, *s->all) {
        if (!is_open(carried))
            continue;
        Recurrence rule = rule_of(s, carried);
        if (!waits_on_others(s, carried, rule.next))
            carried->closed = solve_recurrence(s, rule);
        progress |= !is_open(carried);
    }
    return progress;
}

/* values[index * stride], for an index below `count`. */
static const Expr *choose_by(const Solver *s, const Expr *index, const Expr *const *values, size_t stride, int count) {
    const Expr *jump = expr_sub(s->pool, values[stride], values[0]), *chosen = values[(size_t)(count - 1) * stride];
    if (count == 2 && jump->kind == EXPR_CONSTANT)
        return expr_add(s->pool, values[0], expr_mul(s->pool, jump, index));
    for (int k = count - 1; k-- > 0;)
        chosen = expr_select(s->pool, expr_less(s->pool, expr_constant(s->pool, k), index), chosen,
                             values[(size_t)k * stride]);
    return chosen;
}

/* Values that come back to where they began after a few iterations: swapped buffers, a sign that flips. */
static bool solve_cycles(const Solver *s) {
    size_t count = s->all->count;
    Arena *scratch = &s->ex->scratch;
    const Expr **states = ARENA_ARRAY(scratch, const Expr *, count *(LONGEST_PERIOD + 1));
    CarriedList trial = {arena_copy(scratch, s->all->items, count * sizeof(Carried)), count, count};
    for (size_t k = 0; k < count; k++)
        if (is_open(&s->all->items[k]) && !depends_on_data(s->all->items[k].next.expr) &&
            !expr_mentions(rule_of(s, &s->all->items[k]).next, s->t))
            states[k] = s->all->items[k].first.expr;
    for (int period = 1; period <= LONGEST_PERIOD; period++) {
        const Expr **before = states + (size_t)(period - 1) * count, **now = before + count;
        for (size_t k = 0; k < count; k++)
            trial.items[k].closed = is_open(&s->all->items[k]) ? before[k] : s->all->items[k].closed;
        for (size_t k = 0; k < count; k++)
            now[k] = before[k] ? with_closed_forms(s->ex, &trial, trial.items[k].next.expr) : NULL;
        /* A value is periodic if it has returned to its first value, and so has each that it depends on. */
        for (size_t k = 0; k < count; k++)
            trial.items[k].closed = now[k] && now[k] == states[k] ? now[k] : s->all->items[k].closed;
        Solver among = {s->ex, s->pool, &trial, s->t};
        bool found = false;
        for (size_t round = 0; round < count; round++)
            for (size_t k = 0; k < count; k++)
                if (is_open(&s->all->items[k]) && trial.items[k].closed &&
                    waits_on_others(&among, NULL, trial.items[k].next.expr))
                    trial.items[k].closed = NULL;
        for (size_t k = 0; k < count; k++)
            if (is_open(&s->all->items[k]) && trial.items[k].closed) {
                s->all->items[k].closed =
                    period == 1 ? states[k]
                                : choose_by(s, expr_floor_mod(s->pool, s->t, expr_constant(s->pool, period)),
                                            states + k, count, period);
                found = true;
            }
        if (found)
            return true;
    }
    return false;
}

/* How often the loop goes on, if that is a small constant; else -1. */
static int few_iterations(const Solver *s, const Expr *goes_on) {
    goes_on = with_closed_forms(s->ex, s->all, goes_on);
    for (int t = 0; t <= MOST_LISTED; t++) {
        const Expr *again = expr_substitute(s->pool, goes_on, s->t, expr_constant(s->pool, t));
        if (again != s->ex->one)
            return again == s->ex->zero ? t : -1;
    }
    return -1;
}

/* For any recurrence, a few iterations can be listed: a product over three dimensions, the offsets of four layers. */
static bool solve_by_listing(const Solver *s, const Expr *goes_on) {
    enum { HEAVIEST = 200 };
    int last = few_iterations(s, goes_on);
    size_t count = s->all->count;
    if (last < 1)
        return false;
    CarriedList now = {arena_copy(&s->ex->scratch, s->all->items, count * sizeof(Carried)), count, count};
    const Expr **states = ARENA_ARRAY(&s->ex->scratch, const Expr *, count *(size_t)(last + 1));
    for (size_t t = 0; t <= (size_t)last; t++) {
        for (size_t k = 0; k < count; k++)
            if (is_open(&s->all->items[k]))
                states[t * count + k] =
                    t ? expr_substitute(s->pool, with_closed_forms(s->ex, &now, now.items[k].next.expr), s->t,
                                        expr_constant(s->pool, (int64_t)t - 1))
                      : now.items[k].first.expr;
        for (size_t k = 0; k < count; k++)
            now.items[k].closed = states[t * count + k] ? states[t * count + k] : now.items[k].closed;
    }
    bool found = false;
    for (size_t k = 0; k < count; k++) {
        const Expr *final = states[(size_t)last * count + k];
        if (final && !depends_on_data(final) && final->kind != EXPR_UNKNOWN && final->weight <= HEAVIEST) {
            s->all->items[k].closed = choose_by(s, s->t, states + k, count, last + 1);
            found = true;
        }
    }
    return found;
}

/* Whether a minimum or maximum takes its argument `side` whenever another iteration follows. */
static bool usually_takes(const Solver *s, const Carried *carried, const Expr *atom, int side, const Expr *goes_on) {
    Extractor *ex = s->ex;
    const Expr *otherwise = expr_substitute(s->pool, rule_of(s, carried).next, atom, atom->args[!side]);
    if (expr_mentions(atom, carried->variable))
        return expr_substitute(s->pool, goes_on, carried->variable, otherwise) == ex->zero;
    const Expr *reach = ex->reach, *lead = expr_sub(s->pool, atom->args[side], atom->args[!side]);
    const Expr *again =
        expr_substitute(s->pool, with_closed_forms(ex, s->all, goes_on), s->t, expr_offset(s->pool, s->t, 1));
    if (waits_on_others(s, NULL, again))
        return false;
    ex->reach = expr_and(s->pool, reach, again);
    bool takes = facts_show_nonnegative(ex, expr_scale(s->pool, lead, atom->kind == EXPR_MAX ? 1 : -1));
    ex->reach = reach;
    return takes;
}

static void unclamp(const Solver *s, const Expr *atom, int side) {
    VEC_EACH (carried, *s->all) {
        const Expr *next = is_open(carried) ? rule_of(s, carried).next : NULL;
        if (next && expr_mentions(next, atom)) {
            carried->clamped = carried->clamped ? carried->clamped : next;
            carried->next.expr = expr_substitute(s->pool, next, atom, atom->args[side]);
        }
    }
}

/* A step such as `i = min(i + tile, n)`, or a pointer's way through a tile, is cut short only in the last iteration.
 * Every iteration then starts as if no step were, and only the value after the loop differs. */
static bool solve_clamped(const Solver *s, const IrLoop *loop, const Expr *goes_on) {
    const unsigned extremes = EXPR_KIND_BIT(EXPR_MIN) | EXPR_KIND_BIT(EXPR_MAX);
    if (loop->exits.count != 1 || loop->exits.items[0]->from != loop->header || goes_on->kind != EXPR_IF)
        return false;
    VEC_EACH (carried, *s->all) {
        const Expr *next = is_open(carried) ? rule_of(s, carried).next : s->ex->zero;
        const Expr *atom = carried->variable ? expr_find_factor(next, extremes, carried->variable) : NULL;
        atom = atom ? atom : expr_find_factor(next, extremes, s->t);
        for (int side = 0; atom && side < 2; side++)
            if (usually_takes(s, carried, atom, side, goes_on)) {
                unclamp(s, atom, side);
                return true;
            }
    }
    return false;
}

/* The step of a cursor when every branch on data goes the way that moves it most. */
static const Expr *furthest(ExprPool *pool, const Expr *part, void *context) {
    const Extractor *ex = context;
    if (part->kind == EXPR_DATA) {
        const UnknownFacts *facts = &ex->unknowns.items[part->value];
        return facts->kind == UNKNOWN_CURSOR && facts->scale == ex->one ? part->args[0] : NULL;
    }
    if (part->kind != EXPR_SELECT)
        return NULL;
    const Expr *gap = expr_sub(pool, part->args[1], part->args[2]);
    if (gap->nonnegative)
        return part->args[1];
    return expr_scale(pool, gap, -1)->nonnegative ? part->args[2] : NULL;
}

static const Expr *always(ExprPool *pool, const Expr *condition, void *context) {
    (void)condition;
    (void)context;
    return expr_constant(pool, 1);
}

/* How far a value that moves with the data has come at most; NULL if it may jump anywhere. It either steps forward, or
 * marks a place that the loop has passed, as the index of the largest element does. */
static const Expr *advance_of(const Solver *s, const Carried *carried, Recurrence rule) {
    const Expr *next =
        expr_rewrite(s->pool, rule.next, EXPR_KIND_BIT(EXPR_DATA) | EXPR_KIND_BIT(EXPR_SELECT), furthest, s->ex);
    bool marks = next->kind == EXPR_SELECT && (next->args[1] == rule.x || next->args[2] == rule.x);
    if (marks)
        next = next->args[next->args[1] == rule.x ? 2 : 1];
    else if (!expr_has(next, EXPR_SELECT))
        next = expr_rewrite(s->pool, next, EXPR_KIND_BIT(EXPR_IF), always, NULL);
    const Expr *moved = expr_sub(s->pool, next, marks ? rule.first : rule.x);
    if (expr_mentions(moved, rule.x) || waits_on_others(s, carried, moved) || depends_on_data(moved) ||
        expr_has(moved, EXPR_BASE))
        return NULL;
    return marks ? expr_substitute(s->pool, moved, s->t, expr_offset(s->pool, s->t, -1))
                 : series_sum(s->pool, moved, s->t);
}

uint32_t varies_with_starts(const Extractor *ex, const CarriedList *all) {
    uint32_t varies = 0;
    VEC_EACH (carried, *all)
        varies |= value_varies(ex, carried->first);
    return varies;
}

static void give_up_on(const Solver *s, Carried *carried) {
    enum { NODE_BYTES = 64 };
    Extractor *ex = s->ex;
    Recurrence rule = rule_of(s, carried);
    const Expr *advance = advance_of(s, carried, rule);
    carried->has_no_closed_form = true;
    UnknownFacts facts = {advance ? UNKNOWN_CURSOR : UNKNOWN_GATHER, ex->loc, ex->one, .unit = 1,
                          .bits = carried->type->bits};
    const Expr *args[NEST_MAX_DEPTH + 2] = {advance ? advance : s->t, s->t};
    size_t count = append_iterators(ex, advance ? 0 : varies_with_starts(ex, s->all), args, 2);
    const Expr *data = expr_data(s->pool, new_unknown(ex, facts), args, count);
    if (advance)
        carried->closed = expr_add(s->pool, rule.first, data);
    else if (carried->type->kind == IR_POINTER) /* it follows links, from node to node */
        carried->closed = expr_add(s->pool, rule.first, expr_scale(s->pool, data, NODE_BYTES));
    else
        carried->closed = data;
}

/* A flag such as `done` keeps its first value until it is given one that ends the loop. */
static void simplify_flag(const Solver *s, Carried *flag, const Expr *goes_on) {
    const Expr *next = flag->next.expr;
    if (next->kind != EXPR_SELECT || (next->args[1] != flag->variable && next->args[2] != flag->variable))
        return;
    const Expr *other = next->args[next->args[1] == flag->variable ? 2 : 1];
    if (expr_substitute(s->pool, goes_on, flag->variable, other) == s->ex->zero)
        flag->next.expr = expr_substitute(s->pool, next, flag->variable, flag->first.expr);
}

void solve_recurrences(Extractor *ex, const IrLoop *loop, CarriedList *carried, const Expr *counter,
                       const Expr *goes_on) {
    Solver s = {ex, ex->pool, carried, counter};
    VEC_EACH (one, *carried)
        if (one->variable) {
            one->probed = one->next.expr;
            one->next.expr = one->next.expr ? expr_assuming(s.pool, one->next.expr, goes_on) : expr_unknown(s.pool);
            simplify_flag(&s, one, goes_on);
        }
    for (size_t k = 0; k < carried->count; k++)
        while (is_open(&carried->items[k]))
            if (!solve_singly(&s) && !solve_clamped(&s, loop, goes_on) && !solve_cycles(&s) &&
                !solve_by_listing(&s, goes_on))
                give_up_on(&s, &carried->items[k]);
    VEC_EACH (one, *carried)
        if (one->clamped) {
            const Expr *after = with_closed_forms(ex, carried, one->clamped);
            one->clamped = at_first(&s, one->first.expr,
                                    expr_substitute(s.pool, after, counter, expr_offset(s.pool, counter, -1)));
        }
}

/* Objects lie far apart. */
static const Expr *placed_apart(ExprPool *pool, const Expr *base, void *context) {
    enum { OBJECT_BITS = 40 };
    (void)context;
    return expr_constant(pool, base->value << OBJECT_BITS);
}

/* A local of the loop's body, or a temporary, holds nothing from one iteration to the next. */
static bool ends_with_iteration(const Extractor *ex, const Carried *carried) {
    const Object *object = carried->object;
    return object && object->array->kind == ARRAY_LOCAL &&
           (!object->type || text_starts_with(object->array->name, "__") ||
            (object->array->loc.line > ex->loc.line && frame_variable(ex->frame, object->array)));
}

void check_recurrences(Extractor *ex, const CarriedList *carried, const Expr *counter, const Expr *pass) {
    static const char message[] = "a value that this loop carries is taken to change as it does in its first iteration";
    VEC_EACH (one, *carried) {
        if (!one->probed || !one->next.expr || one->has_no_closed_form || depends_on_data(one->closed) ||
            ends_with_iteration(ex, one))
            continue;
        const Expr *expected = expr_substitute(ex->pool, with_closed_forms(ex, carried, one->probed), counter, pass);
        const Expr *gap = expr_sub(ex->pool, expr_assuming(ex->pool, one->next.expr, ex->reach),
                                   expr_assuming(ex->pool, expected, ex->reach));
        if (gap == ex->zero || depends_on_data(expected))
            continue;
        gap = expr_rewrite(ex->pool, cancel_bases(ex, gap), EXPR_KIND_BIT(EXPR_BASE), placed_apart, NULL);
        if (one->type->bits <= NARROW_BITS)
            gap = expr_floor_mod(ex->pool, gap, expr_constant(ex->pool, INT64_C(1) << one->type->bits));
        emit_assumption(ex, ASSUMPTION_MODELLED,
                        depends_on_data(gap) ? ex->one : expr_not(ex->pool, expr_equal(ex->pool, gap, ex->zero)),
                        message);
    }
}
