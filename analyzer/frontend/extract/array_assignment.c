/* array_assignment.c: `a = b`, which Flang leaves to its library whatever the expression that gave `b`. */
#include "analyzer/frontend/extract/view.h"

enum { MOST_LISTED_ELEMENTS = 8 };

/* A few integers, such as the sides of a grid, stay known one by one. */
static bool is_short_list(Extractor *ex, const ArrayView *view) {
    return view->rank == 1 && view->extent[0]->kind == EXPR_CONSTANT &&
           view->extent[0]->value <= MOST_LISTED_ELEMENTS && ir_is_scalar_integer(view_element_type(ex, view));
}

static void copy_list(Extractor *ex, const ArrayView *to, const ArrayView *from) {
    Value values[MOST_LISTED_ELEMENTS];
    for (int64_t k = 0; k < to->extent[0]->value; k++)
        values[k] = view_load(ex, from, (const Expr *[]){expr_constant(ex->pool, k)});
    for (int64_t k = 0; k < to->extent[0]->value; k++)
        view_store(ex, to, (const Expr *[]){expr_constant(ex->pool, k)}, values[k]);
}

void array_copy(Extractor *ex, const char *label, const ArrayView *to, const ArrayView *from) {
    if (is_short_list(ex, to)) {
        copy_list(ex, to, from);
        return;
    }
    Value scalar = from->rank ? (Value){0} : view_load(ex, from, NULL);
    const Expr *extents[DESCRIPTOR_MAX_RANK];
    for (int k = 0; k < to->rank; k++)
        extents[k] = from->rank ? view_conform(ex, to->extent[k], from->extent[k]) : to->extent[k];
    ElementLoops loops = elements_begin(ex, label, to->rank, extents);
    if (!ex->probes && to->rank && ex->instruction->is_aligned)
        map_put(&ex->scratch, &ex->aligned_loops, ex->loops[ex->depth - to->rank], ex);
    view_store(ex, to, loops.at, from->rank ? view_load(ex, from, loops.at) : scalar);
    elements_end(ex, &loops, (Value){0});
}

/* An allocatable takes the shape of what is assigned to it. One from outside is taken to have that shape already. */
static void reallocate(Extractor *ex, Value descriptor, ArrayView *to, const ArrayView *from) {
    const Object *block = object_of(ex, to->base);
    const Expr *differs = ex->zero;
    for (int k = 0; block && !block->described_by && k < from->rank; k++)
        differs = expr_or(ex->pool, differs, expr_not(ex->pool, expr_equal(ex->pool, to->extent[k], from->extent[k])));
    if (block && differs != ex->one) {
        emit_assumption(ex, ASSUMPTION_MODELLED, differs,
                        "this assignment changes the array's shape; it is taken to keep its memory and its layout");
        return;
    }
    for (int k = 0; k < from->rank; k++) {
        to->lower[k] = from->lower[k];
        to->extent[k] = from->extent[k];
    }
    if (to->type == DESCRIPTOR_CHARACTER)
        to->element_bytes = from->element_bytes;
    if (block)
        emit_note(ex, NOTE_BLOCK_ASSUMED, NULL, NULL, "this array is assumed not to get back the memory that it had");
    const Expr *bytes = view_pack(ex, to);
    /* One that an earlier iteration may have allocated keeps its memory. */
    to->base = to->base == ex->zero ? heap_new_block(ex, bytes).expr : allocate_object(ex, ARRAY_HEAP, bytes)->base;
    view_write(ex, descriptor, to);
}

static bool holds_allocatables(const SourceType *type) {
    while (type && type->kind == SOURCE_ARRAY)
        type = type->element;
    if (!type || type->descriptor)
        return !type || type->descriptor->attribute == DESCRIPTOR_ALLOCATABLE;
    VEC_EACH (member, type->members)
        if (holds_allocatables(member->type))
            return true;
    return false;
}

/* Assigning a structure copies the arrays that it owns too. */
static bool may_copy_deeply(const Extractor *ex, const ArrayView *to, const ArrayView *from) {
    const Object *target = object_of(ex, to->base), *source = object_of(ex, from->base);
    return to->type >= DESCRIPTOR_DERIVED && holds_allocatables(target ? target->type : NULL) &&
           holds_allocatables(source ? source->type : NULL);
}

bool array_assign(Extractor *ex, Value to_descriptor, Value from_descriptor) {
    ArrayView to, from;
    if (!view_read(ex, to_descriptor, &to) || !view_read(ex, from_descriptor, &from) ||
        (from.rank && from.rank != to.rank) || may_copy_deeply(ex, &to, &from) || !elements_fit(ex, to.rank + 1) ||
        (to.rank && (!view_element_type(ex, &to) || !view_element_type(ex, &from))))
        return false;
    if (to.attribute == DESCRIPTOR_ALLOCATABLE && to.rank == from.rank)
        reallocate(ex, to_descriptor, &to, &from);
    if (!to.rank) {
        bulk_write(ex, "assignment", (Value){.expr = to.base}, &(Value){.expr = from.base}, (Value){0},
                   (Value){.expr = expr_min(ex->pool, to.element_bytes, from.element_bytes)});
        return true;
    }
    /* Sections of one array that may overlap go by way of a temporary, unless temporaries.c finds that they need none.
     */
    if (from.rank && object_of(ex, to.base) == object_of(ex, from.base) && !ex->instruction->is_aligned) {
        ArrayView copy = from;
        copy.base = temporary_new(ex, TEMPORARY_ELEMENTAL, view_pack(ex, &copy))->base;
        array_copy(ex, NULL, &copy, &from);
        from = copy;
    }
    array_copy(ex, NULL, &to, &from);
    return true;
}
