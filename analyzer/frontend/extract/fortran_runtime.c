/* fortran_runtime.c: the functions of Flang's library other than the array intrinsics: allocation, arguments that are
 * copied, inquiries, input and output. One that no row has, or whose handler declines, is not known. */
#include "analyzer/frontend/extract/library.h"
#include "analyzer/frontend/extract/view.h"

#include "models/base/text.h"

#include <string.h>

static const char runtime_prefix[] = "_FortranA";

static bool do_nothing(Extractor *ex, KnownCall *call) {
    call->result.expr = ir_is_scalar_integer(call->instruction->type) ? ex->zero : NULL;
    return true;
}

static bool give_unknown(Extractor *ex, KnownCall *call) {
    const IrType *type = call->instruction->type;
    call->result = type->kind == IR_POINTER ? (Value){.expr = allocate_object(ex, ARRAY_HEAP, NULL)->base}
                                            : opaque_value(ex, (Value){.varies = all_open_loops(ex)}, type);
    return true;
}

static bool give_state(Extractor *ex, KnownCall *call) {
    library_keep_order(ex);
    return give_unknown(ex, call);
}

/* Allocation */

static bool set_bounds(Extractor *ex, KnownCall *call) {
    const Expr *dimension = call->args[1].expr, *lower = call->args[2].expr, *upper = call->args[3].expr;
    if (dimension->kind != EXPR_CONSTANT)
        return false;
    emit_assumption(
        ex, ASSUMPTION_MODELLED,
        expr_and(ex->pool, expr_less(ex->pool, upper, lower), expr_not(ex->pool, expr_equal(ex->pool, lower, ex->one))),
        "this array is empty, so its lower bound is 1, which is not modelled");
    view_set_word(ex, call->args[0], descriptor_field((int)dimension->value, DIMENSION_LOWER), lower);
    view_set_word(ex, call->args[0], descriptor_field((int)dimension->value, DIMENSION_EXTENT),
                  facts_clamp(ex, expr_offset(ex->pool, expr_sub(ex->pool, upper, lower), 1)));
    return true;
}

static void nullify_components(Extractor *ex, const Expr *address, const SourceType *type) {
    if (type && type->descriptor)
        view_nullify(ex, (Value){.expr = address});
    for (size_t k = 0; type && !type->descriptor && k < type->members.count; k++)
        nullify_components(ex, expr_offset(ex->pool, address, type->members.items[k].offset),
                           type->members.items[k].type);
}

/* The library calls these itself, so they cannot be followed. */
static void note_implicit_calls(Extractor *ex, const ArrayView *view) {
    if (view->type >= DESCRIPTOR_DERIVED && ex->frame->function->has_implicit_calls)
        emit_note(ex, NOTE_UNKNOWN_CALL, NULL, "call the procedure by its name",
                  "a final procedure, or a component's own assignment, may run here; its work is left out");
}

static void store_defaults(Extractor *ex, const ArrayView *view) {
    const IrType *element = view_element_type(ex, view);
    if (!view->rank)
        return;
    if (!element || !elements_fit(ex, view->rank)) {
        emit_note(ex, NOTE_UNKNOWN_CALL, NULL, NULL, "setting these structures' default values is left out");
        return;
    }
    ElementLoops loops = elements_begin(ex, "initialisation", view->rank, view->extent);
    view_store(ex, view, loops.at, opaque_value(ex, (Value){0}, element));
    elements_end(ex, &loops, (Value){0});
}

static bool has_defaults(Extractor *ex, Value descriptor) {
    const Object *holder = object_of(ex, descriptor.expr);
    const SourceDescriptor *declared =
        holder
            ? object_place(ex, holder, expr_constant_term(expr_sub(ex->pool, descriptor.expr, holder->base))).descriptor
            : NULL;
    return declared && declared->element && declared->element->has_defaults;
}

/* Components with a default value become sizes, and those that are allocatable start without memory. */
static bool initialize(Extractor *ex, KnownCall *call) {
    ArrayView view;
    if (!view_read(ex, call->args[0], &view))
        return false;
    const Object *object = view.base->kind == EXPR_BASE ? object_of(ex, view.base) : NULL;
    store_defaults(ex, &view);
    access_unknown_write(ex, (Value){.expr = view.base});
    if (object && !view.rank)
        nullify_components(ex, view.base, object->type);
    return do_nothing(ex, call);
}

static bool allocate(Extractor *ex, KnownCall *call) {
    ArrayView view, source;
    bool has_source = text_ends_with(call->symbol, "Source");
    if (!view_read(ex, call->args[0], &view) ||
        (has_source && (!view_read(ex, call->args[1], &source) || !view_element_type(ex, &view) ||
                        view.type >= DESCRIPTOR_DERIVED || !elements_fit(ex, view.rank))))
        return false;
    const Object *held = view.base->kind == EXPR_BASE ? object_of(ex, view.base) : NULL;
    if (held && held->array->kind == ARRAY_HEAP && view.attribute == DESCRIPTOR_ALLOCATABLE)
        return false; /* it fails */
    view.base = heap_new_block(ex, view_pack(ex, &view)).expr;
    view_write(ex, call->args[0], &view);
    object_of(ex, view.base)->has_aliases = view.attribute == DESCRIPTOR_POINTER;
    if (has_source)
        array_copy(ex, NULL, &view, &source);
    else if (has_defaults(ex, call->args[0]))
        store_defaults(ex, &view);
    return do_nothing(ex, call);
}

static bool take_mold(Extractor *ex, KnownCall *call) {
    ArrayView view, mold;
    if (!view_read(ex, call->args[0], &view) || !view_read(ex, call->args[1], &mold))
        return false;
    view.type = mold.type;
    view.element_bytes = mold.element_bytes;
    for (int k = 0; k < mold.rank && k < view.rank; k++) {
        view.lower[k] = mold.lower[k];
        view.extent[k] = mold.extent[k];
    }
    view_write(ex, call->args[0], &view);
    view_copy_dynamic_type(ex, call->args[0], call->args[1]);
    return true;
}

/* The second argument is the description of a derived type. */
static bool set_type(Extractor *ex, KnownCall *call) {
    ArrayView view;
    if (!call->args[1].expr || !view_read(ex, call->args[0], &view))
        return false;
    const Expr *bytes = view_field(ex, call->args[1], TYPE_DESCRIPTION_BYTES, integer_type(DESCRIPTOR_WORD));
    view.type = DESCRIPTOR_STRUCTURE;
    view.element_bytes = bytes->kind == EXPR_CONSTANT ? bytes : view.element_bytes;
    view.base = text_ends_with(call->symbol, "NullifyDerived") ? ex->zero : view.base;
    view_write(ex, call->args[0], &view);
    view_set_dynamic_type(ex, call->args[0], view.rank, call->args[1].expr);
    return bytes->kind == EXPR_CONSTANT;
}

static bool destroy(Extractor *ex, KnownCall *call) {
    ArrayView view;
    if (!view_read(ex, call->args[0], &view))
        return false;
    note_implicit_calls(ex, &view);
    return true;
}

static bool set_length(Extractor *ex, KnownCall *call) {
    view_set_word(ex, call->args[0], DESCRIPTOR_ELEMENT_BYTES, call->args[1].expr);
    return true;
}

static bool deallocate(Extractor *ex, KnownCall *call) {
    ArrayView view;
    if (!view_read(ex, call->args[0], &view))
        return false;
    if (view.base == ex->zero) /* it fails */
        return give_unknown(ex, call);
    note_implicit_calls(ex, &view);
    heap_release(ex, view.base);
    view_nullify(ex, call->args[0]);
    return do_nothing(ex, call);
}

static bool nullify(Extractor *ex, KnownCall *call) {
    view_nullify(ex, call->args[0]);
    return true;
}

static bool associate(Extractor *ex, KnownCall *call) {
    ArrayView view;
    if (!view_read(ex, call->args[1], &view))
        return false;
    view_write(ex, call->args[0], &view);
    view_copy_dynamic_type(ex, call->args[0], call->args[1]);
    return do_nothing(ex, call);
}

static bool move_allocation(Extractor *ex, KnownCall *call) {
    ArrayView old;
    if (!view_read(ex, call->args[0], &old) || !associate(ex, call))
        return false;
    if (old.base != ex->zero)
        note_implicit_calls(ex, &old);
    if (old.base->kind == EXPR_BASE)
        heap_release(ex, old.base);
    view_nullify(ex, call->args[1]);
    return true;
}

/* Assignment, and arguments that must be contiguous */

static bool assign(Extractor *ex, KnownCall *call) {
    ArrayView view;
    call->name = "assignment";
    if (view_read(ex, call->args[0], &view))
        note_implicit_calls(ex, &view);
    return array_assign(ex, call->args[0], call->args[1]);
}

static bool is_contiguous(Extractor *ex, KnownCall *call) {
    ArrayView view, packed;
    if (!view_read(ex, call->args[0], &view))
        return false;
    packed = view;
    view_pack(ex, &packed);
    const Expr *holds = ex->one;
    for (int k = 0; k < view.rank; k++)
        holds = expr_and(ex->pool, holds,
                         expr_or(ex->pool, expr_equal(ex->pool, view.stride[k], packed.stride[k]),
                                 expr_at_least(ex->pool, ex->one, view.extent[k])));
    call->result.expr = holds;
    return expr_is_condition(holds) || give_unknown(ex, call);
}

static bool copy_in(Extractor *ex, KnownCall *call) {
    ArrayView argument;
    if (!view_read(ex, call->args[1], &argument) || !view_element_type(ex, &argument) ||
        !elements_fit(ex, argument.rank))
        return false;
    ArrayView copy = argument;
    copy.base = temporary_new(ex, TEMPORARY_KEPT, view_pack(ex, &copy))->base;
    view_write(ex, call->args[0], &copy);
    array_copy(ex, "copy-in", &copy, &argument);
    return true;
}

static bool copy_out(Extractor *ex, KnownCall *call) {
    ArrayView argument, copy;
    if (call->args[0].expr == ex->zero)
        return true;
    if (!view_read(ex, call->args[0], &argument) || !view_read(ex, call->args[1], &copy) ||
        !view_element_type(ex, &copy) || !elements_fit(ex, copy.rank))
        return false;
    array_copy(ex, "copy-out", &argument, &copy);
    return true;
}

/* Inquiries and scalar functions */

static bool inquire(Extractor *ex, KnownCall *call) {
    ArrayView view;
    const Expr *dimension = text_ends_with(call->symbol, "Dim") ? call->args[1].expr : NULL;
    if (!view_read(ex, call->args[0], &view) ||
        (dimension && (dimension->kind != EXPR_CONSTANT || dimension->value < 1 || dimension->value > view.rank)))
        return false;
    call->result.expr = !dimension                       ? view_element_count(ex, &view)
                        : strstr(call->symbol, "Lbound") ? view.lower[dimension->value - 1]
                                                         : view.extent[dimension->value - 1];
    return true;
}

static bool compute(Extractor *ex, KnownCall *call) {
    const IrType *type = call->instruction->operands[0].type;
    bool divides = strstr(call->symbol, "Mod");
    Operation operation = {divides ? OP_DIV : OP_CONVERT, type->precision, .lanes = 1, .is_rounding = true};
    if (type->kind != IR_FLOAT)
        return false;
    call->result = opaque_value(ex, real_operation(ex, operation, call->args, 1 + divides), call->instruction->type);
    return true;
}

/* A small constant power of a complex number is multiplied out, by repeated squaring. */
static bool raise_complex(Extractor *ex, KnownCall *call) {
    enum { MOST_MULTIPLIED_POWER = 64 };
    const Expr *power = call->args[call->count - 1].expr;
    const IrType *type = call->instruction->operands[0].type;
    if (type->kind != IR_FLOAT)
        return false;
    Value result = call->args[0], base = call->args[call->count - 2];
    bool is_multiplied =
        power && power->kind == EXPR_CONSTANT && power->value > 0 && power->value <= MOST_MULTIPLIED_POWER;
    for (int64_t left = is_multiplied ? power->value : 0; left > 1; left = left % 2 ? left - 1 : left / 2)
        result = emit_complex_product(ex, type->precision, result, base);
    if (!is_multiplied)
        result = emit_operation(ex, (Operation){OP_SPECIAL, type->precision, .lanes = 1, .name = "cpow"}, call->args,
                                call->count);
    call->result = opaque_value(ex, result, call->instruction->type);
    return true;
}

/* Texts, input and output */

/* Texts are names and messages, too short to count. The result is taken to be as long as the argument. */
static bool copy_text(Extractor *ex, KnownCall *call) {
    ArrayView text;
    if (!view_read(ex, call->args[1], &text))
        return false;
    text.base = temporary_new(ex, TEMPORARY_TEXT, view_pack(ex, &text))->base;
    view_write(ex, call->args[0], &text);
    return true;
}

static bool compare_text(Extractor *ex, KnownCall *call) {
    const IrType *byte = integer_type(1);
    bool are_letters = call->args[2].expr == ex->one && call->args[3].expr == ex->one;
    const Expr *a = are_letters ? access_peek(ex, call->args[0], byte) : NULL;
    const Expr *b = are_letters ? access_peek(ex, call->args[1], byte) : NULL;
    call->result.expr = a && b ? expr_sub(ex->pool, a, b) : NULL;
    return call->result.expr || give_unknown(ex, call);
}

static bool transfer_array(Extractor *ex, Value descriptor, const char *label, bool is_written) {
    ArrayView view;
    if (!view_read(ex, descriptor, &view) || !elements_fit(ex, view.rank))
        return false;
    if (view.rank && view_element_type(ex, &view)) {
        ElementLoops loops = elements_begin(ex, label, view.rank, view.extent);
        library_keep_order(ex);
        if (is_written)
            view_store(ex, &view, loops.at,
                       opaque_value(ex, (Value){.varies = all_open_loops(ex)}, view_element_type(ex, &view)));
        else
            view_load(ex, &view, loops.at);
        elements_end(ex, &loops, (Value){0});
    }
    if (is_written)
        access_fresh_write(ex, (Value){.expr = view.base});
    return true;
}

static bool transfer(Extractor *ex, KnownCall *call) {
    bool reads = strstr(call->symbol, "Input");
    return transfer_array(ex, call->args[1], reads ? "read" : "write", reads) && give_state(ex, call);
}

static bool draw_numbers(Extractor *ex, KnownCall *call) {
    library_keep_order(ex);
    return transfer_array(ex, call->args[0], "random_number", true);
}

/* Whatever it gets the address of, other than its unit's state and constants, it sets. */
static bool read_items(Extractor *ex, KnownCall *call) {
    for (size_t k = text_starts_with(call->symbol, "_FortranAio"); k < call->count; k++)
        if (call->instruction->operands[k].type->kind == IR_POINTER)
            access_fresh_write(ex, call->args[k]);
    return give_state(ex, call);
}

/* The same of what its descriptors lead to. */
static bool read_described(Extractor *ex, KnownCall *call) {
    for (size_t k = 0; k < call->count; k++) {
        const Object *object = call->args[k].expr ? object_of(ex, call->args[k].expr) : NULL;
        ArrayView view;
        if (object && !object->array->is_constant && view_read(ex, call->args[k], &view))
            access_fresh_write(ex, (Value){.expr = view.base});
    }
    return give_state(ex, call);
}

static bool write_to_text(Extractor *ex, KnownCall *call) {
    access_fresh_write(ex, call->args[0]);
    return give_state(ex, call);
}

static bool read_namelist(Extractor *ex, KnownCall *call) {
    emit_note(ex, NOTE_CALL_ASSUMED, NULL, "give the sizes that it sets with `--set`",
              "this namelist is assumed to leave its variables as they are");
    return give_state(ex, call);
}

/* `stop` with a message or a code is a failure. */
static bool stop(Extractor *ex, KnownCall *call) {
    bool fails = !symbol_matches("*StopStatement *Exit", call->symbol) || call->args[0].expr != ex->zero ||
                 (call->count > 1 && call->args[1].expr != ex->zero);
    call->name = "stop";
    library_leave_program(ex, call, fails);
    return true;
}

/* Names are without the library's prefix. The first row that has the name counts. */
static const struct {
    bool (*handler)(Extractor *ex, KnownCall *call);
    size_t least_arguments;
    const char *names;
} functions[] = {
    {set_bounds, 4, "AllocatableSetBounds PointerSetBounds"},
    {allocate, 2, "AllocatableAllocate PointerAllocate AllocatableAllocateSource PointerAllocateSource"},
    {take_mold, 2, "AllocatableApplyMold PointerApplyMold"},
    {set_length, 2, "AllocatableInitCharacter* PointerNullifyCharacter"},
    {deallocate, 1, "AllocatableDeallocate* PointerDeallocate*"},
    {nullify, 1, "PointerNullifyIntrinsic"},
    {set_type, 2, "AllocatableInitDerivedForAllocate PointerNullifyDerived"},
    {destroy, 1, "Destroy"},
    {associate, 2, "PointerAssociate"},
    {move_allocation, 2, "MoveAlloc"},
    {initialize, 1, "Initialize"},
    {do_nothing, 0,
     "DestroyWithoutFinalization ProgramStart ProgramEndStatement DestroyValueStack DestroyDescriptorStack"},
    {saved_begin, 0, "CreateValueStack CreateDescriptorStack"},
    {saved_push, 2, "PushValue PushDescriptor"},
    {saved_take, 3, "ValueAt DescriptorAt"},
    {constructor_begin, 2, "InitArrayConstructorVector"},
    {constructor_append, 2, "PushArrayConstructorValue PushArrayConstructorSimpleScalar"},
    {assign, 2, "Assign AssignTemporary AssignExplicitLengthCharacter AssignSimple"},
    {is_contiguous, 1, "IsContiguous"},
    {copy_in, 2, "CopyInAssign"},
    {copy_out, 2, "CopyOutAssign"},
    {inquire, 2, "Size SizeDim LboundDim"},
    {compute, 1, "ModReal* ModuloReal* Exponent* Fraction* Spacing* RRSpacing* Scale* SetExponent* Nearest*"},
    {raise_complex, 2, "cpow? zpow?"},
    {give_unknown, 0,
     "PointerIsAssociated* ClassIs SameTypeAs ExtendsTypeOf Index? Scan? Verify? LenTrim? Selected*Kind*"},
    {copy_text, 2, "Trim Adjustl Adjustr"},
    {compare_text, 4, "CharacterCompareScalar1"},
    {transfer, 2, "ioOutputDescriptor ioInputDescriptor"},
    {draw_numbers, 1, "RandomNumber"},
    {read_namelist, 0, "ioInputNamelist"},
    {write_to_text, 1, "ioBeginInternalListOutput ioBeginInternalFormattedOutput"},
    {read_items, 1,
     "ioInputInteger ioInputReal* ioInputComplex* ioInputAscii ioInputLogical ioInquire* ioGetNewUnit ioGetIoMsg"},
    {read_described, 0, "GetCommand GetCommandArgument GetEnvVariable RandomSeed* Etime"},
    {read_items, 0, "DateAndTime"},
    {give_state, 0,
     "ioBegin* ioSet* ioOutput* ioEnableHandlers ioEndIoStatement ioGetSize ioGetIoLength ioCheckUnitNumberInRange* "
     "CpuTime "
     "SystemClock* ArgumentCount RandomInit PauseStatement*"},
    {stop, 1, "StopStatement* Exit ReportFatalUserError"},
};

bool call_fortran_runtime(Extractor *ex, KnownCall *call) {
    if (!text_starts_with(call->symbol, runtime_prefix))
        return false;
    const char *name = call->name = call->symbol + strlen(runtime_prefix);
    size_t row = 0;
    while (row < COUNT_OF(functions) && !symbol_matches(functions[row].names, name))
        row++;
    if (row < COUNT_OF(functions) ? call->count >= functions[row].least_arguments && functions[row].handler(ex, call)
                                  : call_array_intrinsic(ex, call, name))
        return true;
    call->result = call_leave_out(
        ex, call, arena_printf(&ex->scratch, "this use of `%s` is not modelled, and is left out", call->name),
        "write it as a `do` loop");
    return true;
}
