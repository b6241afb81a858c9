#include "models/lower/siblings.h"

#include "models/base/integer.h"

/* Two sizes differ only by rounding if the difference is at most this part of them. */
enum { ROUNDING_SHARE = 16 };

static bool is_near(int64_t a, int64_t b) { return int_abs(a - b) <= int_max(int_abs(a), int_abs(b)) / ROUNDING_SHARE; }

static const Expr *difference(const CallShape *shape, const CallPattern *from, const CallPattern *to, size_t k) {
    return from->arguments[k] ? expr_sub(shape->pool, to->arguments[k], from->arguments[k])
                              : expr_constant(shape->pool, 0);
}

/* Whether in each run of `trips` calls every argument steps as it does from the first call to the second. */
static bool steps_evenly(const CallShape *shape, const CallPatterns *calls, size_t trips) {
    for (size_t k = 0; k < shape->argument_count; k++) {
        const Expr *step = difference(shape, &calls->items[0], &calls->items[1], k);
        for (size_t c = 1; c < calls->count; c++)
            if (step->kind != EXPR_CONSTANT ||
                (c % trips && difference(shape, &calls->items[c - 1], &calls->items[c], k) != step))
                return false;
    }
    return true;
}

static CallPattern with_loop(const CallShape *shape, const CallPattern *first, CallLoop loop) {
    CallPattern rolled = {.arguments = ARENA_ARRAY(shape->arena, const Expr *, shape->argument_count)};
    VEC_PUSH(shape->arena, rolled.loops, loop);
    VEC_EACH (inner, first->loops)
        VEC_PUSH(shape->arena, rolled.loops, *inner);
    for (size_t k = 0; k < shape->argument_count; k++)
        if (first->arguments[k])
            rolled.arguments[k] =
                expr_add(shape->pool, first->arguments[k],
                         expr_mul(shape->pool, difference(shape, first, first + 1, k), loop.iterator));
    return rolled;
}

CallPatterns siblings_roll(const CallShape *shape, CallPatterns calls) {
    size_t trips = calls.count;
    while (trips > 1 && (calls.count % trips || !steps_evenly(shape, &calls, trips)))
        trips--;
    if (trips <= 1)
        return calls;
    CallLoop loop = {expr_fresh(shape->pool, EXPR_ITERATOR, true), (int64_t)trips};
    CallPatterns rolled = {0};
    for (size_t c = 0; c < calls.count; c += trips)
        VEC_PUSH(shape->arena, rolled, with_loop(shape, &calls.items[c], loop));
    return siblings_roll(shape, rolled);
}

/* Argument `k` less argument `from`, or less nothing if the two are the same; NULL unless that is a number. */
static const Expr *extent_of(const CallShape *shape, const CallPattern *call, size_t k, size_t from) {
    if (!call->arguments[k] || !call->arguments[from])
        return NULL;
    const Expr *extent =
        k == from ? call->arguments[k] : expr_sub(shape->pool, call->arguments[k], call->arguments[from]);
    return extent->kind == EXPR_CONSTANT ? extent : NULL;
}

/* A size is an argument, or the distance from an earlier one, as with `low` and `high`. */
static bool equalise_extent(const CallShape *shape, CallPatterns *calls, const CallPattern *model, size_t k,
                            size_t from) {
    const Expr *wanted = extent_of(shape, model, k, from);
    VEC_EACH (call, *calls) {
        const Expr *own = extent_of(shape, call, k, from);
        if (!wanted || !own || !is_near(own->value, wanted->value))
            return false;
    }
    VEC_EACH (call, *calls)
        call->arguments[k] = k == from ? wanted : expr_add(shape->pool, call->arguments[from], wanted);
    return true;
}

bool siblings_equalise(const CallShape *shape, CallPatterns *calls, bool like_last) {
    const CallPattern *model = like_last ? &VEC_LAST(*calls) : calls->items;
    const CallPattern *other = like_last ? calls->items : &VEC_LAST(*calls);
    bool changed = false;
    for (size_t k = 0; k < shape->argument_count; k++) {
        const Expr *before = other->arguments[k];
        for (size_t back = 0; back <= k && !equalise_extent(shape, calls, model, k, k - back);)
            back++;
        changed |= other->arguments[k] != before;
    }
    return changed;
}

static bool step_along(const CallShape *shape, const Expr *argument, const Expr *iterator, int64_t *step) {
    const Expr *line[2];
    int degree = argument ? expr_polynomial_in(shape->pool, argument, iterator, line, 1) : 0;
    *step = degree == 1 ? line[1]->value : 0;
    return degree == 0 || (degree == 1 && line[1]->kind == EXPR_CONSTANT);
}

/* Two loops are digits of one number if, in every argument, one steps as far as the other's whole run. It is the inner
 * that steps further where indices are bit-reversed. */
static bool merge_loops(const CallShape *shape, CallLoop *outer, CallLoop inner, const Expr **arguments) {
    int64_t *steps = ARENA_ARRAY(shape->arena, int64_t, shape->argument_count);
    for (size_t k = 0; k < shape->argument_count; k++) {
        int64_t far = 0, near = 0;
        if (!step_along(shape, arguments[k], outer->iterator, &far) ||
            !step_along(shape, arguments[k], inner.iterator, &near))
            return false;
        bool is_in_order = is_near(far, near * inner.trips);
        if (!is_in_order && !is_near(near, far * outer->trips))
            return false;
        steps[k] = is_in_order ? near : far;
    }
    CallLoop merged = {expr_fresh(shape->pool, EXPR_ITERATOR, true), outer->trips * inner.trips};
    const Expr *zero = expr_constant(shape->pool, 0);
    for (size_t k = 0; k < shape->argument_count; k++) {
        if (!arguments[k])
            continue;
        const Expr *start = expr_substitute(shape->pool, arguments[k], outer->iterator, zero);
        arguments[k] = expr_add(shape->pool, expr_substitute(shape->pool, start, inner.iterator, zero),
                                expr_scale(shape->pool, merged.iterator, steps[k]));
    }
    *outer = merged;
    return true;
}

CallPattern siblings_merge(const CallShape *shape, CallLoops outer, CallPattern call) {
    const int64_t most_trips = INT64_C(1) << 40;
    CallPattern merged = {.arguments =
                              arena_copy(shape->arena, call.arguments, shape->argument_count * sizeof(Expr *))};
    for (size_t k = 0; k < outer.count; k++)
        VEC_PUSH(shape->arena, merged.loops, outer.items[k]);
    VEC_EACH (inner, call.loops) {
        size_t k = 0;
        while (k < outer.count && !(merged.loops.items[k].trips < most_trips &&
                                    merge_loops(shape, &merged.loops.items[k], *inner, merged.arguments)))
            k++;
        if (k == outer.count)
            VEC_PUSH(shape->arena, merged.loops, *inner);
    }
    return merged;
}
