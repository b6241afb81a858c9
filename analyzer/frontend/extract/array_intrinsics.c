/* array_intrinsics.c: Fortran's reductions and transformations of arrays, as the loops that define them. Flang's
 * library gets each array as a descriptor, and allocates a result that is one. */
#include "analyzer/frontend/extract/library.h"
#include "analyzer/frontend/extract/view.h"

#include "models/base/text.h"

#include <string.h>

enum { ABSENT = -1 };

typedef struct Intrinsic Intrinsic;

typedef struct {
    Extractor *ex;
    KnownCall *call;
    const Intrinsic *intrinsic;
    ArrayView array, other, mask; /* the last two have no base unless they are passed */
    int dimension;                /* from 0; or ABSENT */
} IntrinsicCall;

/* Arguments go by their position in the library's function. A result that is not returned is the first. */
struct Intrinsic {
    const char *symbols, *label;
    bool (*emit)(IntrinsicCall *c);
    int array, other, mask, dimension;
    OpClass op_class;
    int kind; /* the argument that has the kind of a location or a count; 0 if the result is of the array's type */
    bool takes_root, stops_early, is_circular;
};

static const Expr *number_at(const IntrinsicCall *c, int argument) {
    return call_argument(c->call, (size_t)argument).expr;
}

/* Allocates the result, of the shape in `view`. */
static void give_result(const IntrinsicCall *c, ArrayView *view, TemporaryKind kind) {
    for (int k = 0; k < view->rank; k++)
        view->lower[k] = c->ex->one;
    view->base = temporary_new(c->ex, kind, view_pack(c->ex, view))->base;
    view_write(c->ex, c->call->args[0], view);
}

/* Reductions */

static Value arithmetic(Extractor *ex, OpClass op_class, const IrType *type, const Value *operands, size_t count) {
    if (type->kind != IR_FLOAT)
        return opaque_value(ex, integer_operation(ex, op_class, type, operands, count), type);
    bool is_complex_product = type->lanes == 2 && (op_class == OP_MUL || op_class == OP_FMA);
    if (!is_complex_product)
        return emit_operation(ex, (Operation){op_class, type->precision, .lanes = type->lanes}, operands, count);
    Value product = emit_complex_product(ex, type->precision, operands[0], operands[1]);
    return op_class == OP_MUL ? product : arithmetic(ex, OP_ADD, type, (Value[]){operands[2], product}, 2);
}

/* Adds the product of an element of each array to the third operand. A real scales both parts of a complex number. */
static Value multiply_add(const IntrinsicCall *c, const IrType *type, const Value operands[3]) {
    Extractor *ex = c->ex;
    const ArrayView *other = c->other.base ? &c->other : &c->array;
    if (type->kind == IR_FLOAT && view_element_type(ex, &c->array)->lanes != view_element_type(ex, other)->lanes)
        return emit_operation(ex, (Operation){OP_FMA, type->precision, .lanes = 2}, operands, 3);
    return arithmetic(ex, OP_FMA, type, operands, 3);
}

/* Of the one or two arrays, that whose elements are of the result's type. */
static const ArrayView *wider_operand(const IntrinsicCall *c) {
    const ArrayView *a = &c->array, *b = &c->other;
    bool takes_b =
        b->base && (b->type == a->type ? b->element_bytes->value > a->element_bytes->value : b->type > a->type);
    return takes_b ? b : a;
}

/* Narrows `reach` to where the mask is true. */
static void apply_mask(const IntrinsicCall *c, const Expr *const *at) {
    if (!c->mask.base)
        return;
    Extractor *ex = c->ex;
    Value mask = view_load(ex, &c->mask, at);
    ex->reach = expr_and(ex->pool, ex->reach, new_branch(ex, value_varies(ex, mask), mask.source));
}

static Value accumulate(const IntrinsicCall *c, const Expr *const *at, Value total) {
    Extractor *ex = c->ex;
    const IrType *type = view_element_type(ex, wider_operand(c));
    OpClass op_class = c->intrinsic->op_class;
    const Expr *reach = ex->reach;
    apply_mask(c, at);
    Value element = view_load(ex, &c->array, at), next;
    if (op_class == OP_FMA)
        next = multiply_add(c, type, (Value[]){element, c->other.base ? view_load(ex, &c->other, at) : element, total});
    else if (op_class == OP_MOVE)
        next = emit_operation(ex, (Operation){OP_MOVE, type->precision, .lanes = 1, .move = MOVE_OR},
                              (Value[]){total, element}, 2);
    else
        next = arithmetic(ex, op_class, type, (Value[]){total, element}, 2);
    const Expr *taken = ex->reach;
    ex->reach = reach;
    return merge_values(ex, expr_assuming(ex->pool, taken, reach), next, total, type);
}

static Value finish(const IntrinsicCall *c, Value total) {
    Precision precision = view_element_type(c->ex, &c->array)->precision;
    if (c->intrinsic->takes_root)
        return emit_operation(c->ex, (Operation){OP_SPECIAL, precision, .lanes = 1, .name = "sqrt"}, &total, 1);
    return total;
}

static void note_early_stop(const IntrinsicCall *c) {
    if (c->intrinsic->stops_early)
        emit_note(c->ex, NOTE_CALL_ASSUMED, c->intrinsic->label, NULL, "`%s` is assumed to read the whole array",
                  c->intrinsic->label);
}

static Value reduce_all(const IntrinsicCall *c) {
    Extractor *ex = c->ex;
    if (c->other.base)
        view_conform(ex, c->other.extent[0], c->array.extent[0]);
    note_early_stop(c);
    ElementLoops loops = elements_begin(ex, c->intrinsic->label, c->array.rank, c->array.extent);
    Value next = accumulate(c, loops.at, elements_carry(ex, &loops, view_element_type(ex, wider_operand(c))));
    return finish(c, elements_end(ex, &loops, next));
}

static bool reduce_to_scalar(IntrinsicCall *c) {
    Value total = reduce_all(c);
    if (c->intrinsic->array)
        access_store(c->ex, c->call->args[0], view_element_type(c->ex, wider_operand(c)), total, (AccessFlags){0});
    else
        c->call->result = opaque_value(c->ex, total, c->call->instruction->type);
    return true;
}

/* Locations and counts are integers of the kind that the call names. */
static ArrayView result_like(const IntrinsicCall *c) {
    ArrayView result = c->array;
    if (c->intrinsic->kind) {
        result.type = DESCRIPTOR_INTEGER;
        result.element_bytes = number_at(c, c->intrinsic->kind);
    }
    return result;
}

static bool locate(IntrinsicCall *c) {
    Extractor *ex = c->ex;
    ArrayView result = result_like(c);
    if (!view_element_type(ex, &result))
        return false;
    Value found = reduce_all(c);
    result.rank = 1;
    result.extent[0] = expr_constant(ex->pool, c->array.rank);
    give_result(c, &result, TEMPORARY_RESULT);
    for (int k = 0; k < c->array.rank; k++)
        view_store(ex, &result, (const Expr *[]){expr_constant(ex->pool, k)},
                   opaque_value(ex, found, view_element_type(ex, &result)));
    return true;
}

static bool reduce_dimension(IntrinsicCall *c) {
    Extractor *ex = c->ex;
    ArrayView result = result_like(c);
    int along = c->dimension;
    if (along == ABSENT || along >= c->array.rank || !view_element_type(ex, &result))
        return false;
    result.rank--;
    for (int k = along; k < result.rank; k++)
        result.extent[k] = result.extent[k + 1];
    give_result(c, &result, TEMPORARY_RESULT);
    note_early_stop(c);
    ElementLoops outer = elements_begin(ex, c->intrinsic->label, result.rank, result.extent);
    ElementLoops inner = elements_begin(ex, c->intrinsic->label, 1, &c->array.extent[along]);
    const Expr *at[DESCRIPTOR_MAX_RANK];
    for (int k = 0; k < c->array.rank; k++)
        at[k] = k == along ? inner.at[0] : outer.at[k - (k > along)];
    Value next = accumulate(c, at, elements_carry(ex, &inner, view_element_type(ex, &c->array)));
    Value total = finish(c, elements_end(ex, &inner, next));
    view_store(ex, &result, outer.at, opaque_value(ex, total, view_element_type(ex, &result)));
    elements_end(ex, &outer, (Value){0});
    return true;
}

/* Products */

static SavedContext enter_product_loop(Extractor *ex, const char *name, const Expr *trips, const Expr **iterator) {
    SavedContext scope = enter_implied_loop(ex, LOOP_ROUTINE, "matmul", trips, iterator);
    if (!ex->probes)
        ex->loops[ex->depth - 1]->loop.variable = name;
    return scope;
}

typedef struct {
    ArrayView source;
    SourceLoc statement;
} Transposition;

/* A product reads a transposed factor where it lies, as compilers have it do. By a later statement it may have changed.
 */
static bool look_through_transpose(Extractor *ex, ArrayView *factor) {
    const Transposition *made = factor->base->kind == EXPR_BASE && factor->rank == 2
                                    ? map_get(&ex->saved_views, object_of(ex, factor->base))
                                    : NULL;
    if (!made || !loc_equal(made->statement, ex->loc))
        return false;
    const ArrayView *source = &made->source;
    factor->base = source->base;
    factor->stride[0] = source->stride[1];
    factor->stride[1] = source->stride[0];
    return true;
}

/* Column by column, as BLAS's routines are. A vector on the left is one row, and on the right one column. */
static bool multiply(IntrinsicCall *c) {
    Extractor *ex = c->ex;
    const ArrayView *a = &c->array, *b = &c->other;
    if (!b->base || !elements_fit(ex, 3))
        return false;
    bool is_by_rows = look_through_transpose(ex, &c->array);
    look_through_transpose(ex, &c->other);
    ArrayView result = *wider_operand(c);
    result.rank = a->rank + b->rank - 2;
    result.extent[0] = a->extent[0];
    result.extent[a->rank - 1] = b->rank == 2 ? b->extent[1] : ex->one;
    view_conform(ex, b->extent[0], a->extent[a->rank - 1]);
    give_result(c, &result, TEMPORARY_RESULT);
    emit_assumption(ex, ASSUMPTION_MODELLED,
                    expr_and(ex->pool, expr_less(ex->pool, a->extent[a->rank - 1], ex->one),
                             expr_less(ex->pool, ex->zero, result.extent[0])),
                    "this product of no terms sets its result to 0, which is not modelled");
    const Expr *row = NULL, *column = NULL, *depth;
    SavedContext scopes[3];
    int open = 0;
    if (b->rank == 2)
        scopes[open++] = enter_product_loop(ex, "columns", b->extent[1], &column);
    if (is_by_rows)
        scopes[open++] = enter_product_loop(ex, "rows", a->extent[0], &row);
    scopes[open++] = enter_product_loop(ex, "depth", a->extent[a->rank - 1], &depth);
    if (a->rank == 2 && !is_by_rows)
        scopes[open++] = enter_product_loop(ex, "rows", a->extent[0], &row);
    const Expr *const at[] = {row ? row : column, column}, *reach = ex->reach;
    Value operands[] = {view_load(ex, a, (const Expr *[]){row ? row : depth, depth}),
                        view_load(ex, b, (const Expr *[]){depth, column}),
                        {0}};
    ex->reach = expr_and(ex->pool, reach, expr_less(ex->pool, ex->zero, depth));
    operands[2] = view_load(ex, &result, at);
    ex->reach = reach;
    view_store(ex, &result, at, multiply_add(c, view_element_type(ex, &result), operands));
    while (open)
        leave_loop(ex, scopes[--open]);
    return true;
}

/* Transformations */

static bool transpose(IntrinsicCall *c) {
    ArrayView result = c->array;
    result.extent[0] = c->array.extent[1];
    result.extent[1] = c->array.extent[0];
    give_result(c, &result, TEMPORARY_ELEMENTAL);
    map_put(&c->ex->scratch, &c->ex->saved_views, object_of(c->ex, result.base),
            arena_copy(&c->ex->scratch, &(Transposition){c->array, c->ex->loc}, sizeof(Transposition)));
    ElementLoops loops = elements_begin(c->ex, c->intrinsic->label, result.rank, result.extent);
    view_store(c->ex, &result, loops.at, view_load(c->ex, &c->array, (const Expr *[]){loops.at[1], loops.at[0]}));
    elements_end(c->ex, &loops, (Value){0});
    return true;
}

static bool spread(IntrinsicCall *c) {
    enum { COPIES = 3 };
    ArrayView result = c->array;
    int added = c->dimension;
    if (added == ABSENT || added > result.rank || result.rank == DESCRIPTOR_MAX_RANK)
        return false;
    for (int k = result.rank++; k > added; k--)
        result.extent[k] = result.extent[k - 1];
    result.extent[added] = facts_clamp(c->ex, number_at(c, COPIES));
    give_result(c, &result, TEMPORARY_RESULT);
    ElementLoops loops = elements_begin(c->ex, c->intrinsic->label, result.rank, result.extent);
    const Expr *at[DESCRIPTOR_MAX_RANK];
    for (int k = 0; k < c->array.rank; k++)
        at[k] = loops.at[k + (k >= added)];
    view_store(c->ex, &result, loops.at, view_load(c->ex, &c->array, at));
    elements_end(c->ex, &loops, (Value){0});
    return true;
}

/* The amount is a number for a vector, and otherwise a descriptor, which must be a scalar's. */
static const Expr *shift_of(const IntrinsicCall *c) {
    enum { AMOUNT = 2 };
    ArrayView amount;
    if (c->intrinsic->dimension == ABSENT)
        return number_at(c, AMOUNT);
    return view_read(c->ex, c->call->args[AMOUNT], &amount) && !amount.rank && view_element_type(c->ex, &amount)
               ? view_load(c->ex, &amount, NULL).expr
               : NULL;
}

/* An element comes from `shift` further on, or else from round the end, or from the boundary. */
static bool shift(IntrinsicCall *c) {
    Extractor *ex = c->ex;
    int along = c->intrinsic->dimension == ABSENT ? 0 : c->dimension;
    const Expr *amount = along == ABSENT || along >= c->array.rank || c->other.rank ? NULL : shift_of(c);
    if (!amount || depends_on_data(amount))
        return false;
    bool is_circular = c->intrinsic->is_circular;
    const Expr *extent = c->array.extent[along];
    if (is_circular)
        amount = expr_floor_mod(ex->pool, amount, expr_max(ex->pool, extent, ex->one));
    ArrayView result = c->array;
    give_result(c, &result, TEMPORARY_RESULT);
    ElementLoops loops = elements_begin(ex, c->intrinsic->label, result.rank, result.extent);
    const Expr *at[DESCRIPTOR_MAX_RANK], *reach = ex->reach;
    memcpy((void *)at, (const void *)loops.at, sizeof at);
    at[along] = expr_add(ex->pool, at[along], amount);
    const Expr *is_inside =
        expr_and(ex->pool, expr_at_least(ex->pool, at[along], ex->zero), expr_less(ex->pool, at[along], extent));
    if (is_circular)
        at[along] = expr_select(ex->pool, expr_less(ex->pool, at[along], extent), at[along],
                                expr_sub(ex->pool, at[along], extent));
    else
        ex->reach = expr_and(ex->pool, reach, is_inside);
    Value element = view_load(ex, &c->array, at);
    ex->reach = reach;
    view_store(ex, &result, loops.at, element);
    elements_end(ex, &loops, (Value){0});
    return true;
}

/* Without padding or another order, the elements are copied as they come. */
static bool reshape(IntrinsicCall *c) {
    enum { PAD = 3, ORDER = 4 };
    Extractor *ex = c->ex;
    const Expr *rank = c->other.base ? c->other.extent[0] : NULL;
    if (!rank || rank->kind != EXPR_CONSTANT || rank->value > DESCRIPTOR_MAX_RANK || number_at(c, PAD) != ex->zero ||
        number_at(c, ORDER) != ex->zero)
        return false;
    ArrayView result = c->array, copy = c->array;
    result.rank = (int)rank->value;
    for (int k = 0; k < result.rank; k++)
        result.extent[k] = access_peek(
            ex, (Value){.expr = expr_add(ex->pool, c->other.base, expr_scale(ex->pool, c->other.stride[0], k))},
            view_element_type(ex, &c->other));
    const Expr *unread = expr_sub(ex->pool, view_element_count(ex, &c->array), view_element_count(ex, &result));
    emit_assumption(ex, ASSUMPTION_MODELLED, expr_less(ex->pool, ex->zero, unread),
                    "`reshape` is taken to read all of its source");
    give_result(c, &result, TEMPORARY_KEPT);
    copy.base = result.base;
    view_pack(ex, &copy);
    array_copy(ex, c->intrinsic->label, &copy, &c->array);
    return true;
}

/* How many elements are kept depends on the mask, so they are taken to stay in their places. */
static bool pack(IntrinsicCall *c) {
    Extractor *ex = c->ex;
    if (!c->mask.base)
        return false;
    emit_note(ex, NOTE_CALL_ASSUMED, "pack", NULL, "the result of `pack` is assumed to be as long as its source");
    ArrayView result = c->array, copy = c->array;
    result.rank = 1;
    result.extent[0] = view_element_count(ex, &c->array);
    give_result(c, &result, TEMPORARY_KEPT);
    copy.base = result.base;
    view_pack(ex, &copy);
    ElementLoops loops = elements_begin(ex, c->intrinsic->label, copy.rank, copy.extent);
    apply_mask(c, loops.at);
    view_store(ex, &copy, loops.at, view_load(ex, &c->array, loops.at));
    elements_end(ex, &loops, (Value){0});
    return true;
}

static bool unpack(IntrinsicCall *c) {
    Extractor *ex = c->ex;
    if (!c->mask.base || !c->other.base || !elements_fit(ex, c->mask.rank))
        return false;
    emit_note(ex, NOTE_CALL_ASSUMED, "unpack", NULL, "`unpack` is assumed to read all of its vector and its field");
    ArrayView result = c->mask;
    result.type = c->array.type;
    result.element_bytes = c->array.element_bytes;
    give_result(c, &result, TEMPORARY_KEPT);
    ElementLoops vector = elements_begin(ex, c->intrinsic->label, 1, c->array.extent);
    elements_end(ex, &vector, view_load(ex, &c->array, vector.at));
    ElementLoops loops = elements_begin(ex, c->intrinsic->label, result.rank, result.extent);
    view_load(ex, &c->mask, loops.at);
    view_store(ex, &result, loops.at, view_load(ex, &c->other, loops.at));
    elements_end(ex, &loops, (Value){0});
    return true;
}

#define NO ABSENT

/* The first row that has the name counts. */
static const Intrinsic intrinsics[] = {
    {"SumDim", "sum", reduce_dimension, 1, NO, 5, 2, .op_class = OP_ADD},
    {"ProductDim", "product", reduce_dimension, 1, NO, 5, 2, .op_class = OP_MUL},
    {"MaxvalDim", "maxval", reduce_dimension, 1, NO, 5, 2, .op_class = OP_MAX},
    {"MinvalDim", "minval", reduce_dimension, 1, NO, 5, 2, .op_class = OP_MIN},
    {"Norm2Dim", "norm2", reduce_dimension, 1, NO, NO, 2, .op_class = OP_FMA, .takes_root = true},
    {"CountDim", "count", reduce_dimension, 1, NO, NO, 2, .op_class = OP_ADD, .kind = 3},
    {"AnyDim", "any", reduce_dimension, 1, NO, NO, 2, .op_class = OP_MOVE, .stops_early = true},
    {"AllDim", "all", reduce_dimension, 1, NO, NO, 2, .op_class = OP_MOVE, .stops_early = true},
    {"MaxlocDim", "maxloc", reduce_dimension, 1, NO, 6, 3, .op_class = OP_MAX, .kind = 2},
    {"MinlocDim", "minloc", reduce_dimension, 1, NO, 6, 3, .op_class = OP_MIN, .kind = 2},
    {"FindlocDim", "findloc", reduce_dimension, 1, NO, 7, 4, .op_class = OP_COMPARE, .kind = 3, .stops_early = true},
    {"SumReal* SumInteger*", "sum", reduce_to_scalar, 0, NO, 4, NO, .op_class = OP_ADD},
    {"CppSumComplex*", "sum", reduce_to_scalar, 1, NO, 5, NO, .op_class = OP_ADD},
    {"ProductReal* ProductInteger*", "product", reduce_to_scalar, 0, NO, 4, NO, .op_class = OP_MUL},
    {"CppProductComplex*", "product", reduce_to_scalar, 1, NO, 5, NO, .op_class = OP_MUL},
    {"MaxvalReal* MaxvalInteger*", "maxval", reduce_to_scalar, 0, NO, 4, NO, .op_class = OP_MAX},
    {"MinvalReal* MinvalInteger*", "minval", reduce_to_scalar, 0, NO, 4, NO, .op_class = OP_MIN},
    {"Norm2_*", "norm2", reduce_to_scalar, 0, NO, NO, NO, .op_class = OP_FMA, .takes_root = true},
    {"Count", "count", reduce_to_scalar, 0, NO, NO, NO, .op_class = OP_ADD, .kind = 3},
    {"Any", "any", reduce_to_scalar, 0, NO, NO, NO, .op_class = OP_MOVE, .stops_early = true},
    {"All", "all", reduce_to_scalar, 0, NO, NO, NO, .op_class = OP_MOVE, .stops_early = true},
    {"DotProductReal* DotProductInteger*", "dot_product", reduce_to_scalar, 0, 1, NO, NO, .op_class = OP_FMA},
    {"CppDotProductComplex*", "dot_product", reduce_to_scalar, 1, 2, NO, NO, .op_class = OP_FMA},
    {"MaxlocReal* MaxlocInteger*", "maxloc", locate, 1, NO, 5, NO, .op_class = OP_MAX, .kind = 2},
    {"MinlocReal* MinlocInteger*", "minloc", locate, 1, NO, 5, NO, .op_class = OP_MIN, .kind = 2},
    {"Findloc", "findloc", locate, 1, NO, 6, NO, .op_class = OP_COMPARE, .kind = 3, .stops_early = true},
    {"MatmulReal* MatmulInteger* MatmulComplex*", "matmul", multiply, 1, 2, NO, NO, .op_class = OP_FMA},
    {"Transpose", "transpose", transpose, 1, NO, NO, NO, .op_class = OP_MOVE},
    {"Spread", "spread", spread, 1, NO, NO, 2, .op_class = OP_MOVE},
    {"CshiftVector", "cshift", shift, 1, NO, NO, NO, .op_class = OP_MOVE, .is_circular = true},
    {"Cshift", "cshift", shift, 1, NO, NO, 3, .op_class = OP_MOVE, .is_circular = true},
    {"EoshiftVector", "eoshift", shift, 1, 3, NO, NO, .op_class = OP_MOVE},
    {"Eoshift", "eoshift", shift, 1, 3, NO, 4, .op_class = OP_MOVE},
    {"Reshape", "reshape", reshape, 1, 2, NO, NO, .op_class = OP_MOVE},
    {"Pack", "pack", pack, 1, NO, 2, NO, .op_class = OP_MOVE},
    {"Unpack", "unpack", unpack, 1, 3, 2, NO, .op_class = OP_MOVE},
};

/* An optional array that is absent has no descriptor, or one with no base. */
static bool read_optional(const IntrinsicCall *c, int argument, ArrayView *view) {
    if (argument == ABSENT || number_at(c, argument) == c->ex->zero)
        return true;
    if (!view_read(c->ex, call_argument(c->call, (size_t)argument), view))
        return false;
    view->base = view->base == c->ex->zero ? NULL : view->base;
    return !view->base || view_element_type(c->ex, view);
}

bool call_array_intrinsic(Extractor *ex, KnownCall *call, const char *name) {
    IntrinsicCall c = {ex, call, intrinsics, .dimension = ABSENT};
    while (c.intrinsic < intrinsics + COUNT_OF(intrinsics) && !symbol_matches(c.intrinsic->symbols, name))
        c.intrinsic++;
    if (c.intrinsic == intrinsics + COUNT_OF(intrinsics))
        return false;
    call->name = c.intrinsic->label;
    const Expr *dimension = c.intrinsic->dimension == ABSENT ? NULL : number_at(&c, c.intrinsic->dimension);
    if (dimension && dimension->kind == EXPR_CONSTANT && dimension->value >= 1 &&
        dimension->value <= DESCRIPTOR_MAX_RANK)
        c.dimension = (int)dimension->value - 1;
    return read_optional(&c, c.intrinsic->array, &c.array) && c.array.base && elements_fit(ex, c.array.rank + 1) &&
           read_optional(&c, c.intrinsic->other, &c.other) && read_optional(&c, c.intrinsic->mask, &c.mask) &&
           c.intrinsic->emit(&c);
}
