/* pointers.c: the pointers that the function itself stores in memory, as in a table of rows. A load either finds the
 * store that it reads, or yields rows that are marked as a guess. */
#include "analyzer/frontend/extract/loop.h"

#include "models/base/integer.h"
#include "models/expr/series.h"

#include <limits.h>

enum { MOST_SWEEPS = 4, MOST_SEARCHED = 256 };

/* A loop that has ended, over whose iterations a store was repeated. */
typedef struct {
    const Expr *iterator, *lower, *upper;
} StoreSweep;

struct PointerStore {
    const PointerStore *older;
    int64_t residue, modulus;   /* its offsets are residue + k * modulus */
    int64_t least;              /* and, if above 0, no less than this */
    const Expr *offset, *value; /* both NULL if they are not known */
    const Expr *when;
    size_t step;
    int sweep_count;
    StoreSweep sweeps[MOST_SWEEPS]; /* innermost first */
};

/* Rows never overlap, so the distance between them is left out. */
static int64_t modulus_of(const Extractor *ex, const Expr *offset) {
    int64_t modulus = 0;
    for (size_t k = 0; k < expr_term_count(offset); k++)
        if (!mentions_pitch(ex, expr_term(offset, k).monomial))
            modulus = int_gcd(modulus, expr_term(offset, k).coefficient);
    return expr_divisor(offset) == 1 ? modulus : 1;
}

static void push(Extractor *ex, Object *table, PointerStore store) {
    store.older = table->contents.pointers;
    store.step = ex->steps;
    if (store.offset) {
        store.residue = expr_constant_term(store.offset);
        store.modulus = modulus_of(ex, store.offset);
    }
    /* A store to a fixed place is recorded with its cell. */
    if (!store.offset || store.offset->kind != EXPR_CONSTANT)
        memory_record(ex, table, (Write){.offset = store.residue, .bytes = store.modulus, .is_pointer = true});
    table->contents.pointers = arena_copy(&ex->scratch, &store, sizeof store);
}

void pointers_forget(Extractor *ex, Object *table, int64_t residue, int64_t modulus, int64_t least) {
    push(ex, table, (PointerStore){.residue = residue, .modulus = modulus, .least = least});
}

void pointers_store(Extractor *ex, Object *table, const Expr *offset, const Expr *value) {
    Object *block = value && offset->kind != EXPR_CONSTANT ? object_of(ex, value) : NULL;
    if (block && block->named_at_depth == INT_MAX && !block->in_container) {
        bool is_fortran = table->type && table->type->language == LANGUAGE_FORTRAN;
        block->array->name = rows_name(
            ex, table, is_fortran ? object_place(ex, table, expr_constant_term(offset)) : (SourcePlace){.path = ""});
        block->named_at_depth = ex->frame->depth;
    }
    const PointerStore *last = table->contents.pointers;
    PointerStore store = {.offset = offset, .value = value, .when = ex->reach};
    bool in_this_pass = last && (!ex->depth || last->step > ex->began[ex->depth - 1]);
    if (value && in_this_pass && last->offset == offset && !last->sweep_count && ex->reach != ex->one) {
        store.value = expr_select(
            ex->pool, expr_assuming(ex->pool, ex->reach, expr_or(ex->pool, ex->reach, last->when)), value, last->value);
        store.when = expr_or(ex->pool, ex->reach, last->when);
    }
    push(ex, table, value ? store : (PointerStore){.modulus = 1});
}

static bool may_meet(Extractor *ex, const Object *table, const PointerStore *store, const Expr *offset) {
    bool is_single = store->offset && !store->sweep_count;
    const Expr *gap = is_single ? expr_sub(ex->pool, offset, store->offset) : offset;
    if (is_single && gap->kind == EXPR_CONSTANT)
        return gap == ex->zero;
    if (offset->kind == EXPR_CONSTANT && offset->value >= 0 && offset->value < store->least)
        return false;
    int64_t constant = expr_constant_term(offset), modulus = int_gcd(store->modulus, modulus_of(ex, offset));
    if (is_single && store->offset->kind == EXPR_CONSTANT && object_holds_fields(table) &&
        object_place(ex, table, constant).in_array && !object_place(ex, table, store->residue).in_array)
        return false;
    return modulus ? (constant - store->residue) % modulus == 0 : constant == store->residue;
}

/* The value of the iteration that stored to `offset`, with the condition that there was one; NULL if it is not found.
 */
static const Expr *swept_value(Extractor *ex, const PointerStore *store, const Expr *offset, const Expr **exists) {
    const Expr *place = store->offset, *value = store->value, *start = place;
    for (int k = 0; k < store->sweep_count; k++)
        start = expr_substitute(ex->pool, start, store->sweeps[k].iterator, ex->zero);
    const Expr *rest = expr_sub(ex->pool, offset, start), *line[2];
    *exists = store->when;
    for (int k = 0; k < store->sweep_count; k++) {
        const StoreSweep *sweep = &store->sweeps[k];
        *exists = expr_and(ex->pool, *exists,
                           expr_and(ex->pool, expr_at_least(ex->pool, sweep->iterator, sweep->lower),
                                    expr_less(ex->pool, sweep->iterator, sweep->upper)));
    }
    for (int k = store->sweep_count; k-- > 0;) {
        const Expr *iterator = store->sweeps[k].iterator;
        if (expr_polynomial_in(ex->pool, place, iterator, line, 1) != 1)
            return NULL;
        ExprDivision division = expr_divide(ex->pool, rest, line[1]);
        rest = division.remainder;
        place = expr_substitute(ex->pool, place, iterator, division.quotient);
        value = expr_substitute(ex->pool, value, iterator, division.quotient);
        *exists = expr_substitute(ex->pool, *exists, iterator, division.quotient);
    }
    return place == offset && expr_is_condition(*exists) && !depends_on_data(store->when) ? value : NULL;
}

/* NULL if it is not known; `*is_stored` then says whether the function may have stored it at all. */
static const Expr *stored_value(Extractor *ex, const Object *table, const PointerStore *store, const Expr *offset,
                                bool *is_stored) {
    for (int searched = 0; store && searched < MOST_SEARCHED; store = store->older, searched++)
        if (may_meet(ex, table, store, offset))
            break;
    *is_stored = store;
    if (!store || !store->offset)
        return NULL;
    if (!store->sweep_count)
        return store->offset == offset && facts_imply(ex, store->when) ? store->value : NULL;
    const Expr *exists, *value = swept_value(ex, store, offset, &exists);
    if (!value || exists == ex->zero)
        return NULL;
    emit_assumption(ex, ASSUMPTION_MODELLED, expr_not(ex->pool, exists),
                    arena_printf(&ex->scratch, "this reads a pointer in `%s` that the loop which fills it does not set",
                                 table->array->name));
    return value;
}

const Expr *pointers_load(Extractor *ex, Object *table, const PointerStore *stores, const Expr *offset,
                          const IrType *type) {
    bool is_stored;
    const Expr *value = stored_value(ex, table, stores, offset, &is_stored);
    if (value)
        return value;
    value = row_pointer(ex, table, offset, type);
    if (is_stored && object_of(ex, value))
        object_of(ex, value)->array->may_alias = true;
    return value;
}

/* Lets a store over one loop take in the entry before its first: where that was set by hand to what the loop would give
 * it, or where each entry is the one before plus a step, as in `r[i] = r[i - 1] + n`. */
static void take_in_first(Extractor *ex, Object *table, PointerStore *store) {
    StoreSweep *only = &store->sweeps[0];
    const Expr *i = only->iterator, *before = expr_offset(ex->pool, only->lower, -1);
    const PointerStore *first = table->contents.pointers;
    if (!first || first->sweep_count || first->offset != expr_substitute(ex->pool, store->offset, i, before) ||
        !facts_imply(ex, first->when))
        return;
    const Object *rows = object_of(ex, store->value);
    const IrType pointer = {.kind = IR_POINTER, .lanes = 1, .bytes = store->modulus};
    if (rows && rows->array->may_alias) {
        const Expr *previous =
            row_pointer(ex, table, expr_substitute(ex->pool, store->offset, i, expr_offset(ex->pool, i, -1)), &pointer);
        const Expr *step = expr_sub(ex->pool, store->value, previous), *t = expr_fresh(ex->pool, EXPR_VARIABLE, true);
        const Expr *sum =
            expr_has(step, EXPR_BASE) || mentions_pitch(ex, step)
                ? NULL
                : series_sum(ex->pool, expr_substitute(ex->pool, step, i, expr_add(ex->pool, only->lower, t)), t);
        if (sum)
            store->value =
                expr_add(ex->pool, first->value, expr_substitute(ex->pool, sum, t, expr_sub(ex->pool, i, before)));
    }
    if (expr_substitute(ex->pool, store->value, i, before) == first->value)
        only->lower = before;
}

/* Whether another store of the body may hit the same places in another iteration. */
static bool has_rival(const StoredPointers *body, const PointerStore *store) {
    for (const PointerStore *other = body->newest; other && other->step > body->since; other = other->older) {
        int64_t modulus = int_gcd(store->modulus, other->modulus), gap = store->residue - other->residue;
        if (other->offset != store->offset && (modulus ? gap % modulus == 0 : !gap))
            return true;
    }
    return false;
}

static bool is_replaced(const StoredPointers *body, const PointerStore *store) {
    const PointerStore *later = body->newest;
    while (later != store && later->offset != store->offset)
        later = later->older;
    return later != store && store->offset;
}

static const Expr *offset_in_loop(Extractor *ex, const StoredPointers *body, const CarriedList *carried,
                                  const Expr *offset) {
    offset = with_closed_forms(ex, carried, offset);
    return object_of(ex, offset) == body->table ? expr_sub(ex->pool, offset, body->table->base) : offset;
}

/* 0 unless `offset` starts at a constant and only grows with `counter`, which starts at 0. */
static int64_t least_offset(Extractor *ex, const Expr *offset, const Expr *counter) {
    const Expr *line[2];
    bool grows = expr_polynomial_in(ex->pool, offset, counter, line, 1) == 1 && line[1]->nonnegative;
    return grows && line[0]->kind == EXPR_CONSTANT ? line[0]->value : 0;
}

int64_t pointers_least_offset(Extractor *ex, const StoredPointers *body, const CarriedList *carried,
                              const Expr *counter) {
    int64_t least = INT64_MAX;
    for (const PointerStore *store = body->newest; store && store->step > body->since; store = store->older)
        least = int_min(least, store->offset && !store->sweep_count
                                   ? least_offset(ex, offset_in_loop(ex, body, carried, store->offset), counter)
                                   : 0);
    return least == INT64_MAX ? 0 : least;
}

/* False unless every iteration makes the store. */
static bool sweep_store(Extractor *ex, const StoredPointers *body, const LoopPasses *passes, PointerStore *store) {
    if (!store->offset || store->sweep_count == MOST_SWEEPS || has_rival(body, store))
        return false;
    store->offset = offset_in_loop(ex, body, passes->carried, store->offset);
    store->value = with_closed_forms(ex, passes->carried, store->value);
    for (int k = 0; k < store->sweep_count; k++) {
        store->sweeps[k].lower = with_closed_forms(ex, passes->carried, store->sweeps[k].lower);
        store->sweeps[k].upper = with_closed_forms(ex, passes->carried, store->sweeps[k].upper);
    }
    const Expr *when = with_closed_forms(ex, passes->carried, store->when);
    const Expr *upper = expr_offset(ex->pool, expr_add(ex->pool, passes->lower, passes->count), when == ex->one);
    store->sweeps[store->sweep_count++] = (StoreSweep){passes->iterator, passes->lower, upper};
    store->when = ex->reach;
    if (store->sweep_count == 1)
        take_in_first(ex, body->table, store);
    return expr_assuming(ex->pool, when, passes->in_range) == ex->one;
}

void pointers_end_loop(Extractor *ex, const StoredPointers *body, const LoopPasses *passes) {
    VEC(PointerStore) kept = {0};
    for (const PointerStore *old = body->newest; old && old->step > body->since; old = old->older) {
        if ((old->offset && old->offset->kind == EXPR_CONSTANT) || is_replaced(body, old))
            continue;
        PointerStore store = *old;
        if (!sweep_store(ex, body, passes, &store))
            store = (PointerStore){.residue = old->residue, .modulus = old->modulus};
        store.least = body->least;
        VEC_PUSH(&ex->scratch, kept, store);
    }
    ex->steps++;
    while (kept.count)
        push(ex, body->table, kept.items[--kept.count]);
}
