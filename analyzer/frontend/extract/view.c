#include "analyzer/frontend/extract/view.h"

#include "models/base/integer.h"
#include "models/nest/tree.h"

static const IrType pointer = {.kind = IR_POINTER, .precision = PRECISION_INT64, .bits = 64, .lanes = 1, .bytes = 8};

const Expr *view_field(Extractor *ex, Value descriptor, int64_t offset, const IrType *type) {
    const Expr *value = access_peek(ex, (Value){.expr = expr_offset(ex->pool, descriptor.expr, offset)}, type);
    return value ? value : opaque_value(ex, (Value){.varies = all_open_loops(ex)}, type).expr;
}

bool view_read(Extractor *ex, Value descriptor, ArrayView *view) {
    const IrType *word = integer_type(DESCRIPTOR_WORD), *byte = integer_type(1);
    if (!descriptor.expr || descriptor.expr == ex->zero)
        return false;
    const Expr *rank = view_field(ex, descriptor, DESCRIPTOR_RANK, byte),
               *type = view_field(ex, descriptor, DESCRIPTOR_TYPE, byte);
    const Expr *attribute = view_field(ex, descriptor, DESCRIPTOR_ATTRIBUTE, byte);
    if (rank->kind != EXPR_CONSTANT || type->kind != EXPR_CONSTANT || (uint64_t)rank->value > DESCRIPTOR_MAX_RANK)
        return false;
    *view = (ArrayView){view_field(ex, descriptor, DESCRIPTOR_BASE, &pointer),
                        view_field(ex, descriptor, DESCRIPTOR_ELEMENT_BYTES, word), (int)rank->value, (int)type->value,
                        .attribute = attribute->kind == EXPR_CONSTANT ? (int)attribute->value : DESCRIPTOR_OTHER};
    for (int k = 0; k < view->rank; k++) {
        view->lower[k] = view_field(ex, descriptor, descriptor_field(k, DIMENSION_LOWER), word);
        view->extent[k] = view_field(ex, descriptor, descriptor_field(k, DIMENSION_EXTENT), word);
        view->stride[k] = view_field(ex, descriptor, descriptor_field(k, DIMENSION_STRIDE), word);
    }
    return true;
}

static void set_field(Extractor *ex, Value descriptor, int64_t offset, const IrType *type, const Expr *value) {
    access_poke(ex, (Value){.expr = expr_offset(ex->pool, descriptor.expr, offset)}, type, (Value){.expr = value});
}

void view_set_word(Extractor *ex, Value descriptor, int64_t offset, const Expr *value) {
    set_field(ex, descriptor, offset, integer_type(DESCRIPTOR_WORD), value);
}

void view_write(Extractor *ex, Value descriptor, const ArrayView *view) {
    const IrType *word = integer_type(DESCRIPTOR_WORD), *byte = integer_type(1);
    ArrayView old;
    if (!view_read(ex, descriptor, &old) || old.rank != view->rank || old.type != view->type ||
        old.element_bytes != view->element_bytes) {
        set_field(ex, descriptor, DESCRIPTOR_ELEMENT_BYTES, word, view->element_bytes);
        set_field(ex, descriptor, DESCRIPTOR_RANK, byte, expr_constant(ex->pool, view->rank));
        set_field(ex, descriptor, DESCRIPTOR_TYPE, byte, expr_constant(ex->pool, view->type));
    }
    set_field(ex, descriptor, DESCRIPTOR_BASE, &pointer, view->base);
    for (int k = 0; k < view->rank; k++) {
        set_field(ex, descriptor, descriptor_field(k, DIMENSION_LOWER), word, view->lower[k]);
        set_field(ex, descriptor, descriptor_field(k, DIMENSION_EXTENT), word, view->extent[k]);
        set_field(ex, descriptor, descriptor_field(k, DIMENSION_STRIDE), word, view->stride[k]);
    }
}

void view_set_dynamic_type(Extractor *ex, Value descriptor, int rank, const Expr *description) {
    set_field(ex, descriptor, descriptor_field(rank, DIMENSION_LOWER), &pointer, description);
}

void view_copy_dynamic_type(Extractor *ex, Value to, Value from) {
    ArrayView target, source;
    if (view_read(ex, to, &target) && view_read(ex, from, &source) && source.type >= DESCRIPTOR_DERIVED)
        view_set_dynamic_type(ex, to, target.rank,
                              view_field(ex, from, descriptor_field(source.rank, DIMENSION_LOWER), &pointer));
}

void view_nullify(Extractor *ex, Value descriptor) { set_field(ex, descriptor, DESCRIPTOR_BASE, &pointer, ex->zero); }

const Expr *view_pack(Extractor *ex, ArrayView *view) {
    const Expr *bytes = view->element_bytes;
    for (int k = 0; k < view->rank; k++) {
        view->stride[k] = bytes;
        bytes = expr_mul(ex->pool, bytes, view->extent[k]);
    }
    return bytes;
}

const Expr *view_element_count(Extractor *ex, const ArrayView *view) {
    const Expr *count = ex->one;
    for (int k = 0; k < view->rank; k++)
        count = expr_mul(ex->pool, count, view->extent[k]);
    return count;
}

/* Elements */

static const IrType *real_type(Extractor *ex, int64_t bytes) {
    Precision precision = bytes == 2   ? PRECISION_FP16
                          : bytes == 4 ? PRECISION_FP32
                          : bytes == 8 ? PRECISION_FP64
                                       : PRECISION_FP128;
    IrType type = {IR_FLOAT, precision, 8 * (int)bytes, 1, .bytes = bytes};
    return arena_copy(&ex->scratch, &type, sizeof type);
}

/* Both parts of a complex number, and all of a structure or a text, move as the lanes of one vector. */
const IrType *view_element_type(Extractor *ex, const ArrayView *view) {
    enum { LONGEST_ELEMENT_BYTES = 4096 };
    int64_t bytes = view->element_bytes->kind == EXPR_CONSTANT ? view->element_bytes->value : 0;
    if (bytes <= 0 || bytes > LONGEST_ELEMENT_BYTES)
        return NULL;
    bool is_real = view->type >= DESCRIPTOR_REAL && view->type < DESCRIPTOR_LOGICAL;
    int64_t part = is_real ? bytes >> (view->type >= DESCRIPTOR_COMPLEX) : int_gcd(bytes, DESCRIPTOR_WORD);
    const IrType *scalar = is_real ? real_type(ex, part) : integer_type(part);
    if (part == bytes)
        return scalar;
    IrType *whole = arena_copy(&ex->scratch, scalar, sizeof *scalar);
    whole->lanes = (int)(bytes / part);
    whole->bytes = bytes;
    return whole;
}

static Value element_address(Extractor *ex, const ArrayView *view, const Expr *const *at) {
    const Expr *address = view->base;
    for (int k = 0; k < view->rank; k++)
        address = expr_add(ex->pool, address, expr_mul(ex->pool, at[k], view->stride[k]));
    return (Value){.expr = address};
}

Value view_load(Extractor *ex, const ArrayView *view, const Expr *const *at) {
    Value address = element_address(ex, view, at);
    temporaries_note_element(ex, address.expr, at, view->rank);
    return access_load(ex, address, view_element_type(ex, view), (AccessFlags){0});
}

void view_store(Extractor *ex, const ArrayView *view, const Expr *const *at, Value value) {
    Value address = element_address(ex, view, at);
    temporaries_note_element(ex, address.expr, at, view->rank);
    access_store(ex, address, view_element_type(ex, view), value, (AccessFlags){0});
}

ElementLoops elements_begin(Extractor *ex, const char *label, int rank, const Expr *const *extents) {
    ElementLoops loops = {.rank = rank};
    for (int k = rank; k-- > 0;) {
        loops.scopes[k] = enter_implied_loop(ex, label ? LOOP_LIBRARY : LOOP_SOURCE, label, extents[k], &loops.at[k]);
        if (!ex->probes)
            ex->loops[ex->depth - 1]->loop.reorder = false;
    }
    return loops;
}

Value elements_carry(Extractor *ex, ElementLoops *loops, const IrType *type) {
    Value carried = {.source = ex->probes ? &ex->probe_node : NULL, .varies = all_open_loops(ex)};
    for (int k = loops->rank; k-- > 0 && !ex->probes;) {
        Node *loop = ex->loops[ex->depth - 1 - k], *scalar = nest_new_node(ex->arena, ex->nest, NODE_SCALAR, ex->loc);
        scalar->call = ex->frame->call;
        scalar->scalar = (Scalar){NULL, type->precision, loop};
        scalar->operands[0] = carried.source;
        VEC_PUSH(ex->arena, loop->loop.scalars, scalar);
        carried.source = loops->scalars[k] = scalar;
    }
    return opaque_value(ex, carried, type);
}

Value elements_end(Extractor *ex, const ElementLoops *loops, Value next) {
    for (int k = 0; k < loops->rank; k++) {
        leave_loop(ex, loops->scopes[k]);
        if (loops->scalars[k]) {
            loops->scalars[k]->operands[1] = next.source;
            next.source = loops->scalars[k];
        }
    }
    return (Value){.source = next.source, .varies = all_open_loops(ex)};
}
