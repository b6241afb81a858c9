/* array_stacks.c: what Flang's library collects piece by piece. A `forall` that may overlap itself pushes its values or
 * its targets in one nest of loops, and takes them out in another. An array constructor appends its items. */
#include "analyzer/frontend/extract/view.h"

#include "models/base/text.h"

/* The words of a stack or a constructor. */
enum { STACK_BYTES_USED = 0, STACK_RESULT = 8, STACK_IS_GROWING = 16 };

/* What an iteration pushed, in terms of the loops that were open. */
typedef struct {
    ArrayView view;
    int depth;
    const Node *loops[NEST_MAX_DEPTH];
} PushedView;

static const Expr *get_word(Extractor *ex, Value stack, int64_t word) {
    return view_field(ex, stack, word, integer_type(DESCRIPTOR_WORD));
}

/* Copies `item` to the end of what has been collected at `start`, and returns it there. */
static ArrayView append(Extractor *ex, Value stack, const Expr *start, const ArrayView *item) {
    ArrayView copy = *item;
    const Expr *used = get_word(ex, stack, STACK_BYTES_USED);
    copy.base = expr_add(ex->pool, start, used);
    view_set_word(ex, stack, STACK_BYTES_USED, expr_add(ex->pool, used, view_pack(ex, &copy)));
    array_copy(ex, NULL, &copy, item);
    return copy;
}

static bool can_append(Extractor *ex, const ArrayView *item) {
    return item->type < DESCRIPTOR_CHARACTER && view_element_type(ex, item) && elements_fit(ex, item->rank);
}

/* forall */

bool saved_begin(Extractor *ex, KnownCall *call) {
    call->result.expr = allocate_object(ex, ARRAY_LOCAL, expr_constant(ex->pool, DESCRIPTOR_WORD))->base;
    view_set_word(ex, call->result, STACK_BYTES_USED, ex->zero);
    return true;
}

bool saved_push(Extractor *ex, KnownCall *call) {
    const Object *stack = call->args[0].expr ? object_of(ex, call->args[0].expr) : NULL;
    bool copies = text_ends_with(call->symbol, "Value");
    PushedView pushed = {.depth = ex->depth};
    if (!stack || !view_read(ex, call->args[1], &pushed.view) || (copies && !can_append(ex, &pushed.view)))
        return false;
    if (copies)
        pushed.view = append(ex, call->args[0], temporary_new(ex, TEMPORARY_ELEMENTAL, NULL)->base, &pushed.view);
    for (int k = 0; k < ex->depth; k++)
        pushed.loops[k] = ex->loops[k];
    map_put(&ex->scratch, &ex->saved_views, stack, arena_copy(&ex->scratch, &pushed, sizeof pushed));
    return true;
}

/* Both nests have the same iterations, so each takes out what its counterpart pushed. */
static const Expr *in_this_iteration(Extractor *ex, const PushedView *pushed, const Expr *e) {
    if (ex->probes && depends_on_loops(e)) {
        const Object *object = object_of(ex, e);
        Value any = opaque_value(ex, (Value){.varies = all_open_loops(ex)}, integer_type(DESCRIPTOR_WORD));
        return object ? expr_add(ex->pool, object->base, any.expr) : any.expr;
    }
    for (int k = ex->depth - 1; !ex->probes && k >= 0 && pushed->loops[k] != ex->loops[k]; k--) {
        const Loop *then = &pushed->loops[k]->loop, *now = &ex->loops[k]->loop;
        e = expr_substitute(ex->pool, e, then->iterator,
                            expr_add(ex->pool, then->lower, expr_sub(ex->pool, now->iterator, now->lower)));
    }
    return e;
}

bool saved_take(Extractor *ex, KnownCall *call) {
    const Object *stack = call->args[0].expr ? object_of(ex, call->args[0].expr) : NULL;
    const PushedView *pushed = stack ? map_get(&ex->saved_views, stack) : NULL;
    if (!pushed || pushed->depth != ex->depth || (ex->depth && !ex->probes && !pushed->loops[ex->depth - 1]))
        return false;
    ArrayView view = pushed->view;
    view.base = in_this_iteration(ex, pushed, view.base);
    for (int k = 0; k < view.rank; k++) {
        view.lower[k] = in_this_iteration(ex, pushed, view.lower[k]);
        view.extent[k] = in_this_iteration(ex, pushed, view.extent[k]);
        view.stride[k] = in_this_iteration(ex, pushed, view.stride[k]);
    }
    view_write(ex, call->args[2], &view);
    return true;
}

/* Array constructors */

/* The result has its memory already if Flang could work out its length. */
bool constructor_begin(Extractor *ex, KnownCall *call) {
    ArrayView result;
    if (!view_read(ex, call->args[1], &result) || !object_of(ex, call->args[1].expr) || result.rank != 1 ||
        !can_append(ex, &result))
        return false;
    view_set_word(ex, call->args[0], STACK_BYTES_USED, ex->zero);
    view_set_word(ex, call->args[0], STACK_RESULT, call->args[1].expr);
    view_set_word(ex, call->args[0], STACK_IS_GROWING, result.base == ex->zero ? ex->one : ex->zero);
    if (result.base == ex->zero) {
        object_of(ex, call->args[1].expr)->is_scratch = false; /* a loop may carry its extent */
        result.base = temporary_new(ex, TEMPORARY_KEPT, NULL)->base;
        result.lower[0] = ex->one;
        result.extent[0] = ex->zero;
        view_pack(ex, &result);
        view_write(ex, call->args[1], &result);
    }
    return true;
}

bool constructor_append(Extractor *ex, KnownCall *call) {
    Value descriptor = {.expr = get_word(ex, call->args[0], STACK_RESULT)};
    ArrayView result;
    if (!object_of(ex, descriptor.expr) || !view_read(ex, descriptor, &result))
        return false;
    ArrayView item = {call->args[1].expr, result.element_bytes, .type = result.type};
    if (!item.base || (text_ends_with(call->symbol, "Value") && !view_read(ex, call->args[1], &item)) ||
        !can_append(ex, &item))
        return false;
    append(ex, call->args[0], result.base, &item);
    if (get_word(ex, call->args[0], STACK_IS_GROWING) == ex->one)
        view_set_word(ex, descriptor, descriptor_field(0, DIMENSION_EXTENT),
                      expr_add(ex->pool, result.extent[0], view_element_count(ex, &item)));
    return true;
}
