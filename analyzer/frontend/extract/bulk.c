/* bulk.c: a short copy or fill of fixed length is one access, and moves a structure. Any other is a loop. */
#include "analyzer/frontend/extract/extractor.h"

#include "models/base/text.h"

enum { LONGEST_STRUCTURE_BYTES = 512, LONGEST_RECORD_BYTES = 4096 };

/* The widest step that divides `bytes`. */
static const IrType *step_for(Extractor *ex, const Expr *bytes) {
    int64_t step = sizeof(int64_t);
    while (step > 1 && !expr_quotient(ex->pool, bytes, expr_constant(ex->pool, step)))
        step /= 2;
    return integer_type(step);
}

/* The pointer and the extents of a library's array stay in registers, as they do when they are read one by one. */
static bool is_descriptor(Extractor *ex, const AddressCase *place) {
    if (!ex->frame->function->is_library || place->offset->kind != EXPR_CONSTANT)
        return false;
    SourcePlace first = object_place(ex, place->object, place->offset->value);
    return source_type_points(first.type) && !text_equal(first.path, first.declared);
}

/* What the structure holds afterwards. */
static void set_contents(Extractor *ex, const AddressCase *to, const AddressCase *from, bool zeros, int64_t bytes,
                         const Node *load) {
    if (from && object_holds_fields(from->object))
        openmp_note_read(ex, from->object, NULL, false);
    if (to->offset->kind != EXPR_CONSTANT ||
        openmp_store_holds(ex, to->object, to->offset, from ? from->offset : NULL) != ex->reach)
        memory_clobber(ex, to->object, CLOBBERED_REALS | CLOBBERED_INTEGERS, 0);
    else if (from)
        memory_copy(ex, to->object, to->offset->value, from->object, from->offset, bytes, load);
    else
        memory_fill(ex, to->object, to->offset->value, bytes, zeros);
}

static void move_structure(Extractor *ex, const AddressCase *to, const AddressCase *from, bool zeros,
                           const Expr *bytes) {
    IrType whole = *step_for(ex, bytes);
    whole.lanes = (int)(bytes->value / whole.bytes);
    whole.bytes = bytes->value;
    /* An initialiser that the compiler copies from a constant of its own is part of the code. */
    bool is_initialiser =
        from && from->object->array->is_constant && from->offset->kind == EXPR_CONSTANT &&
        (!from->object->global || symbol_matches("__const* .* constinit* _QQ*", from->object->global->symbol)) &&
        to->object->array->kind == ARRAY_LOCAL;
    Node *load = from && !is_initialiser && !is_descriptor(ex, from) ? emit_access(ex, from, &whole, false) : NULL;
    if (load && from->object->array->kind == ARRAY_LOCAL && from->offset->kind == EXPR_CONSTANT)
        load->operands[0] =
            memory_read(ex, from->object, from->offset, &(IrType){.kind = IR_FLOAT, .lanes = 1, .bytes = whole.bytes})
                .source;
    set_contents(ex, to, from, zeros, whole.bytes, load);
    emit_access(ex, to, &whole, true)->operands[0] = load;
}

/* A range whose length varies stays in the array member that it starts in, unless it is whole structures long. */
static void forget_range(Extractor *ex, const AddressCase *to, const Expr *bytes) {
    Object *object = to->object;
    bool has_fields = object_holds_fields(object) && object->type;
    openmp_note_write(ex, object, to->offset == ex->zero ? NULL : to->offset);
    if (has_fields && to->offset->kind == EXPR_CONSTANT && bytes->kind == EXPR_CONSTANT) {
        memory_clobber(ex, object, CLOBBERED_REALS, 0);
        memory_fill(ex, object, to->offset->value, bytes->value, false);
        return;
    }
    bool in_member =
        has_fields && to->offset != ex->zero && bytes->kind != EXPR_CONSTANT &&
        !(object->type->bytes && expr_quotient(ex->pool, bytes, expr_constant(ex->pool, object->type->bytes))) &&
        stays_in_arrays(ex, object, to->offset, 1, bytes);
    memory_clobber(ex, object, CLOBBERED_REALS | (in_member ? CLOBBERED_ARRAYS : CLOBBERED_INTEGERS), 0);
}

/* Gives the loop's load, if it has one. */
static const Node *move_array(Extractor *ex, const char *label, AddressCase to, const AddressCase *from,
                              const Expr *bytes) {
    if (ex->depth == NEST_MAX_DEPTH) {
        give_up(ex, "loops nested 24 deep");
        return NULL;
    }
    const IrType *step = step_for(ex, bytes);
    const Expr *iterator, *trips = expr_floor_div(ex->pool, bytes, expr_constant(ex->pool, step->bytes));
    SavedContext scope = enter_implied_loop(ex, LOOP_BULK, label, trips, &iterator);
    const Expr *advance = expr_scale(ex->pool, iterator, step->bytes);
    const Node *load = NULL;
    if (from)
        load = emit_access(ex, &(AddressCase){ex->one, from->object, expr_add(ex->pool, from->offset, advance)}, step,
                           false);
    to.offset = expr_add(ex->pool, to.offset, advance);
    emit_access(ex, &to, step, true)->operands[0] = load;
    leave_loop(ex, scope);
    return load;
}

/* A large structure that is copied into a local keeps what is known of its fields. */
static void move_long(Extractor *ex, const char *label, const AddressCase *to, const AddressCase *from, bool zeros,
                      const Expr *bytes) {
    bool is_record = bytes->kind == EXPR_CONSTANT && bytes->value > 0 && bytes->value <= LONGEST_RECORD_BYTES &&
                     to->object->array->kind == ARRAY_LOCAL && object_holds_fields(to->object);
    if (!is_record) {
        forget_range(ex, to, bytes);
        move_array(ex, label, *to, from, bytes);
    } else if (from && (!from->object->array->is_constant || from->offset->kind != EXPR_CONSTANT)) {
        set_contents(ex, to, from, zeros, bytes->value, move_array(ex, label, *to, from, bytes));
    } else {
        move_structure(ex, to, from, zeros, bytes);
    }
}

void bulk_write(Extractor *ex, const char *label, Value to, const Value *from, Value byte, Value bytes) {
    AddressCase targets[MAX_ADDRESS_CASES], sources[MAX_ADDRESS_CASES] = {{.condition = ex->one}};
    if (bytes.expr == ex->zero)
        return;
    if (!to.expr || !bytes.expr || (from && !from->expr)) {
        emit_note(ex, NOTE_UNKNOWN_INSTRUCTION, NULL, NULL, "this `%s` cannot be modelled, and is left out", label);
        return;
    }
    size_t target_count = address_cases(ex, to.expr, targets);
    size_t source_count = from ? address_cases(ex, from->expr, sources) : 1;
    bool is_short =
        bytes.expr->kind == EXPR_CONSTANT && bytes.expr->value > 0 && bytes.expr->value <= LONGEST_STRUCTURE_BYTES;
    const Expr *reach = ex->reach;
    for (size_t i = 0; i < target_count; i++)
        for (size_t j = 0; j < source_count; j++) {
            ex->reach = expr_and(ex->pool, reach, expr_and(ex->pool, targets[i].condition, sources[j].condition));
            if (ex->reach == ex->zero)
                continue;
            pointers_forget(ex, targets[i].object, 0, 1, 0);
            if (is_short)
                move_structure(ex, &targets[i], from ? &sources[j] : NULL, byte.expr == ex->zero, bytes.expr);
            else
                move_long(ex, label, &targets[i], from ? &sources[j] : NULL, byte.expr == ex->zero, bytes.expr);
        }
    ex->reach = reach;
}
