/* members.c: whether a store at a changing offset stays in the arrays of a structure. */
#include "analyzer/frontend/extract/extractor.h"

#include "models/base/integer.h"

typedef struct {
    int64_t start, end;
} MemberStretch;

/* Narrows `stretch`, which lies around `at`, to leave out each member that is in no array. */
static void avoid_members(const SourceType *type, int64_t start, int64_t at, MemberStretch *stretch) {
    if (type->kind == SOURCE_RECORD) {
        VEC_EACH (member, type->members)
            if (member->type)
                avoid_members(member->type, start + member->offset, at, stretch);
    } else if (type->kind != SOURCE_ARRAY && start <= at) {
        stretch->start = int_max(stretch->start, start + type->bytes);
    } else if (type->kind != SOURCE_ARRAY) {
        stretch->end = int_min(stretch->end, start);
    }
}

/* In a probe, the offset at which a carried pointer started. */
static int64_t starting_offset(const Extractor *ex, const Expr *offset) {
    int64_t start = expr_constant_term(offset);
    for (size_t k = 0; ex->probes && k < expr_term_count(offset); k++) {
        const Expr *first = map_get(&ex->stand_ins, expr_term(offset, k).monomial);
        start += first && expr_term(offset, k).coefficient == 1 ? starting_offset(ex, first) : 0;
    }
    return start;
}

bool stays_in_arrays(Extractor *ex, const Object *object, const Expr *offset, int64_t step, const Expr *bytes) {
    const SourceType *record = object->type;
    if (!record || record->kind != SOURCE_RECORD || !record->bytes || record->has_union)
        return false;
    int64_t start = starting_offset(ex, offset);
    SourcePlace place = object_place(ex, object, start);
    if (!place.in_array || (bytes == ex->one && place.type && place.type->bytes > 1))
        return false;
    /* Whole structures are stepped over. */
    const Expr *within = offset;
    for (size_t k = 0; k < expr_term_count(offset) && expr_divisor(offset) == 1; k++) {
        ExprTerm term = expr_term(offset, k);
        if (term.coefficient % record->bytes == 0)
            within = expr_sub(ex->pool, within, expr_scale(ex->pool, term.monomial, term.coefficient));
        else if (term.coefficient % step && depends_on_data(term.monomial)) /* it is no subscript */
            return false;
    }
    int64_t at = int_floor_mod(start, record->bytes);
    MemberStretch stretch = {INT64_MIN, INT64_MAX};
    avoid_members(record, 0, at, &stretch);
    within = expr_offset(ex->pool, within, at - start);
    const Expr *before =
        stretch.start > 0 ? expr_less(ex->pool, within, expr_constant(ex->pool, stretch.start)) : ex->zero;
    const Expr *beyond = stretch.end < INT64_MAX ? expr_less(ex->pool, expr_constant(ex->pool, stretch.end),
                                                             expr_add(ex->pool, within, bytes))
                                                 : ex->zero;
    if (!ex->probes)
        emit_assumption(ex, ASSUMPTION_MODELLED, expr_or(ex->pool, before, beyond),
                        arena_printf(&ex->scratch,
                                     "this store is taken to stay in the arrays of `%s`, but reaches another member",
                                     object->array->name));
    return true;
}
