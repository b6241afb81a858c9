/* integer.c: integer instructions as mathematical integers. Index arithmetic is taken not to overflow, and an
 * Assumption records the sizes at which it would. Constants, masks and narrow counters do wrap. */
#include "analyzer/frontend/extract/extractor.h"
#include "analyzer/frontend/extract/library.h"
#include "analyzer/frontend/ir/null_test.h"

#include "models/base/integer.h"

#include <math.h>

#define HALF_RANGE (INT64_C(1) << 32)
enum { SMALL_NEGATIVE = 1 << 20 };

const IrType *integer_type(int64_t bytes) {
    static const IrType types[] = {
        {.kind = IR_INTEGER, .precision = PRECISION_INT8, .bits = 8, .lanes = 1, .bytes = 1},
        {.kind = IR_INTEGER, .precision = PRECISION_INT16, .bits = 16, .lanes = 1, .bytes = 2},
        {.kind = IR_INTEGER, .precision = PRECISION_INT32, .bits = 32, .lanes = 1, .bytes = 4},
        {.kind = IR_INTEGER, .precision = PRECISION_INT64, .bits = 64, .lanes = 1, .bytes = 8},
    };
    return &types[__builtin_ctzll((uint64_t)bytes)];
}

const Expr *pack_halves(Extractor *ex, const Expr *low, const Expr *high) {
    if (low->kind == EXPR_CONSTANT && low->value < 0)
        low = expr_offset(ex->pool, low, HALF_RANGE);
    return expr_add(ex->pool, low, expr_scale(ex->pool, high, HALF_RANGE));
}

/* The same low 32 bits, with the smallest coefficients. */
static const Expr *low_half(Extractor *ex, const Expr *e) {
    if (expr_divisor(e) != 1)
        return e;
    const Expr *low = expr_constant(ex->pool, (int32_t)expr_constant_term(e));
    for (size_t k = 0; k < expr_term_count(e); k++)
        low = expr_add(ex->pool, low,
                       expr_scale(ex->pool, expr_term(e, k).monomial, (int32_t)expr_term(e, k).coefficient));
    return low;
}

/* The low half as an unsigned number, which it is taken to be without wrapping. */
static const Expr *unsigned_low_half(Extractor *ex, const Expr *e) {
    const Expr *low = low_half(ex, e), *end = expr_constant(ex->pool, HALF_RANGE);
    if (low->kind == EXPR_CONSTANT)
        return expr_constant(ex->pool, (uint32_t)low->value);
    emit_assumption(ex, ASSUMPTION_MODELLED,
                    expr_or(ex->pool, expr_less(ex->pool, low, ex->zero), expr_at_least(ex->pool, low, end)),
                    "the low half of a 64-bit value carries into the high half here, which is not modelled");
    return low;
}

const Expr *packed_half(Extractor *ex, const Expr *packed, bool high) {
    if (!high)
        return low_half(ex, packed);
    return expr_floor_div(ex->pool, expr_sub(ex->pool, packed, unsigned_low_half(ex, packed)),
                          expr_constant(ex->pool, HALF_RANGE));
}

static bool is_packed(Extractor *ex, const Expr *e) { return e->kind != EXPR_CONSTANT && low_half(ex, e) != e; }

Value integer_operation(Extractor *ex, OpClass op_class, const IrType *type, const Value *operands, size_t count) {
    /* A sum is as narrow as the narrowest data in it, since the other operand is an accumulator; a product is not. */
    int bits = 0;
    uint32_t varies = 0;
    for (size_t k = 0; k < count; k++) {
        int own = operands[k].data_bits ? operands[k].data_bits : type->bits;
        if (operands[k].source && (!bits || (op_class == OP_ADD ? own < bits : own > bits)))
            bits = own;
        varies |= operands[k].varies;
    }
    if (!bits && type->lanes == 1)
        return (Value){.varies = varies};
    bits = bits && bits < type->bits ? bits : type->bits;
    Precision precision = ir_integer_precision(bits);
    Value result = emit_operation(
        ex, (Operation){op_class, precision, .lanes = type->lanes, .bits = (uint8_t)type->bits}, operands, count);
    result.data_bits = (uint8_t)bits;
    return result;
}

static uint64_t as_unsigned(int64_t value, int bits) {
    return bits >= 64 ? (uint64_t)value : (uint64_t)value & ((UINT64_C(1) << bits) - 1);
}

const Expr *integer_constant(Extractor *ex, uint64_t value, int bits) {
    if (bits == 1)
        return expr_constant(ex->pool, (int64_t)(value & 1));
    int spare = bits >= 64 ? 0 : 64 - bits;
    int64_t wrapped = (int64_t)(value << spare) >> spare;
    return wrapped == INT64_MIN ? expr_unknown(ex->pool) : expr_constant(ex->pool, wrapped);
}

static bool stays_in_63_bits(IrOpcode opcode, int64_t a, int64_t b) {
    int64_t result;
    return a >= 0 && b >= 0 &&
           !(opcode == IR_ADD   ? __builtin_add_overflow(a, b, &result)
             : opcode == IR_MUL ? __builtin_mul_overflow(a, b, &result)
                                : opcode == IR_SHL && a > INT64_MAX >> b);
}

static const Expr *fold(Extractor *ex, IrOpcode opcode, int bits, int64_t a, int64_t b) {
    uint64_t left = as_unsigned(a, bits), right = as_unsigned(b, bits);
    bool divides = opcode >= IR_SDIV && opcode <= IR_UREM, shifts = opcode >= IR_SHL && opcode <= IR_ASHR;
    if ((divides && !right) || (shifts && right >= 64) || (bits > 64 && !stays_in_63_bits(opcode, a, b)))
        return expr_unknown(ex->pool);
    const uint64_t results[] = {
        [IR_ADD] = left + right,
        [IR_SUB] = left - right,
        [IR_MUL] = left * right,
        [IR_SDIV] = divides ? (uint64_t)(a / b) : 0,
        [IR_UDIV] = divides ? left / right : 0,
        [IR_SREM] = divides ? (uint64_t)(a % b) : 0,
        [IR_UREM] = divides ? left % right : 0,
        [IR_SHL] = shifts ? left << right : 0,
        [IR_LSHR] = shifts ? left >> right : 0,
        [IR_ASHR] = shifts ? (uint64_t)(a >> right) : 0,
        [IR_AND] = left & right,
        [IR_OR] = left | right,
        [IR_XOR] = left ^ right,
    };
    return integer_constant(ex, results[opcode], bits);
}

/* Subtracts two addresses. Where both choose their object on one condition, as swapped buffers do, the bases cancel on
 * each side of it. */
static const Expr *difference(Extractor *ex, const Expr *e, int splits_left) {
    for (size_t k = 0; k < expr_term_count(e) && splits_left; k++) {
        const Expr *atom = expr_term(e, k).monomial;
        if (atom->kind == EXPR_SELECT && (expr_has(atom->args[1], EXPR_BASE) || expr_has(atom->args[2], EXPR_BASE))) {
            const Expr *choice = atom->args[0];
            return expr_select(ex->pool, choice, difference(ex, expr_assuming(ex->pool, e, choice), splits_left - 1),
                               difference(ex, expr_assuming(ex->pool, e, expr_not(ex->pool, choice)), splits_left - 1));
        }
    }
    return e;
}

const Expr *cancel_bases(Extractor *ex, const Expr *e) {
    enum { MAX_SPLITS = 6 };
    return difference(ex, e, expr_has(e, EXPR_BASE) ? MAX_SPLITS : 0);
}

static const Expr *subtract(Extractor *ex, const Expr *a, const Expr *b) {
    return cancel_bases(ex, expr_sub(ex->pool, a, b));
}

static const Expr *mask(Extractor *ex, const Expr *a, const Expr *b) {
    if (expr_is(b, HALF_RANGE - 1))
        return unsigned_low_half(ex, a);
    if (expr_is(b, -HALF_RANGE))
        return expr_sub(ex->pool, a, unsigned_low_half(ex, a));
    /* Arrays start on a line boundary, so the low bits of an address are those of its offset. */
    const Object *object = object_of(ex, a);
    if (!object)
        return expr_bit_and(ex->pool, a, b);
    const Expr *offset = expr_bit_and(ex->pool, expr_sub(ex->pool, a, object->base), b);
    return b->nonnegative ? offset : expr_add(ex->pool, object->base, offset);
}

static const Expr *bit_or(Extractor *ex, const Expr *a, const Expr *b) {
    if (expr_is_condition(a) && expr_is_condition(b))
        return expr_or(ex->pool, a, b);
    const Expr *half = expr_constant(ex->pool, HALF_RANGE);
    const Expr *other = expr_quotient(ex->pool, a, half) ? b : expr_quotient(ex->pool, b, half) ? a : NULL;
    bool packs = a == ex->zero || b == ex->zero || (other && unsigned_low_half(ex, other) == other);
    return expr_sub(ex->pool, expr_add(ex->pool, a, b), packs ? ex->zero : expr_bit_and(ex->pool, a, b));
}

static const Expr *divide(Extractor *ex, IrOpcode opcode, int bits, const Expr *a, const Expr *b) {
    bool is_signed = opcode == IR_SDIV || opcode == IR_SREM;
    if (!is_signed && b->kind == EXPR_CONSTANT && bits < 64)
        b = expr_constant(ex->pool, (int64_t)as_unsigned(b->value, bits));
    if (object_of(ex, a))
        a = expr_sub(ex->pool, a, object_of(ex, a)->base);
    bool floors = !is_signed || (facts_show_nonnegative(ex, b) && facts_show_nonnegative(ex, a));
    const Expr *quotient = floors ? expr_floor_div(ex->pool, a, b) : expr_trunc_div(ex->pool, a, b);
    return opcode == IR_SDIV || opcode == IR_UDIV ? quotient : expr_sub(ex->pool, a, expr_mul(ex->pool, b, quotient));
}

static const Expr *compute(Extractor *ex, IrOpcode opcode, int bits, const Expr *a, const Expr *b) {
    if (a->kind == EXPR_CONSTANT && b->kind == EXPR_CONSTANT)
        return fold(ex, opcode, bits, a->value, b->value);
    switch (opcode) {
    case IR_ADD:
        return expr_add(ex->pool, a, b);
    case IR_SUB:
        return resolve_distances(ex, subtract(ex, a, b));
    case IR_MUL:
        return expr_mul(ex->pool, a, b);
    case IR_SHL:
        return expr_mul(ex->pool, a, expr_power(ex->pool, 2, b));
    case IR_LSHR:
    case IR_ASHR:
        if (expr_is(b, 32) && is_packed(ex, a))
            return packed_half(ex, a, true);
        return expr_floor_div(ex->pool, a, expr_power(ex->pool, 2, b));
    case IR_AND:
        return mask(ex, a, b);
    case IR_OR:
        return bit_or(ex, a, b);
    case IR_XOR:
        return expr_bit_xor(ex->pool, a, b);
    default:
        return divide(ex, opcode, bits, a, b);
    }
}

static bool may_grow(const Expr *e) {
    bool grows = expr_has(e, EXPR_PRODUCT) || expr_has(e, EXPR_POWER);
    for (size_t k = 0; k < expr_term_count(e); k++)
        grows |= int_abs(expr_term(e, k).coefficient) > 1;
    return grows;
}

static void watch_overflow(Extractor *ex, const Expr *e, bool is_signed) {
    if (may_grow(e))
        emit_assumption(ex, ASSUMPTION_NO_OVERFLOW,
                        expr_less(ex->pool, expr_constant(ex->pool, is_signed ? INT32_MAX : UINT32_MAX), e),
                        "this index overflows its 32-bit type; the figures are for code that computes it in 64 bits");
}

/* Such a size is held as the number that it is, while a constant is held with its top bit for a sign. */
static bool is_unsigned_size(const Extractor *ex, const Expr *e, int bits) {
    return e->kind == EXPR_SIZE && bits > 1 && bits <= 32 && ex->nest->sizes.items[e->value].kind == SIZE_VARIABLE &&
           ex->nest->sizes.items[e->value].bits == bits && !map_get(&ex->signed_sizes, e);
}

/* Wrapping is left to assumptions, since integers that reach an address or a test hardly ever do. Library code is
 * careful with its own. */
void integer_watch(Extractor *ex, Value a, const IrType *type, bool is_signed) {
    const Expr *e = a.expr;
    if (ex->probes || type->kind != IR_INTEGER || type->bits == 1 || e->kind == EXPR_CONSTANT || depends_on_data(e) ||
        expr_is_condition(e))
        return;
    if (!is_signed && (a.is_modular || a.is_users || !ex->frame->function->is_library) &&
        !facts_show_nonnegative(ex, e))
        emit_assumption(ex, ASSUMPTION_MODELLED, expr_less(ex->pool, e, ex->zero),
                        "an unsigned value wraps below 0 here, which is not modelled");
    a.is_modular |= is_signed && is_unsigned_size(ex, e, type->bits);
    if (!a.is_modular && type->bits == 32)
        watch_overflow(ex, e, is_signed);
    if (!a.is_modular || (type->bits >= 64 && !may_grow(e)))
        return;
    int64_t end = INT64_C(1) << (type->bits >= 64 ? 62 : type->bits - is_signed);
    const Expr *beyond = expr_at_least(ex->pool, e, expr_constant(ex->pool, end));
    if (is_signed && !e->nonnegative)
        beyond = expr_or(ex->pool, beyond, expr_less(ex->pool, e, expr_constant(ex->pool, -end)));
    emit_assumption(ex, ASSUMPTION_MODELLED, beyond,
                    "a value passes the range of its type and wraps here, which is not modelled");
}

/* Arithmetic on data seldom reaches an address, so its expression is kept only while it is small. */
static bool is_worth_keeping(const Expr *e) {
    enum { HEAVIEST_WITH_DATA = 96, HEAVIEST = 2000 };
    return e->kind != EXPR_UNKNOWN &&
           e->weight <= (expr_has(e, EXPR_DATA) && e->kind != EXPR_IF ? HEAVIEST_WITH_DATA : HEAVIEST);
}

Value integer_binary(Extractor *ex, IrOpcode opcode, const IrType *type, Value a, Value b) {
    enum { HASH_MULTIPLIER = 1 << 28 };
    OpClass op_class = opcode <= IR_SUB ? OP_ADD : opcode == IR_MUL ? OP_MUL : OP_MOVE;
    Value result = integer_operation(ex, op_class, type, (Value[]){a, b}, 2);
    bool is_slow = opcode >= IR_SDIV && opcode <= IR_UREM && b.expr && b.expr->kind != EXPR_CONSTANT;
    for (int k = 0; is_slow && !result.source && !ex->probes && k < ex->depth; k++)
        ex->loops[k]->loop.divides |= (value_varies(ex, a) | value_varies(ex, b)) >> k & 1;
    if (result.source) {
        Operation *operation = &((Node *)result.source)->operation;
        operation->subtracts = opcode == IR_SUB;
        operation->move = opcode == IR_AND   ? MOVE_AND
                          : opcode == IR_OR  ? MOVE_OR
                          : opcode == IR_XOR ? MOVE_XOR
                          : is_slow          ? MOVE_DIVIDES
                                             : MOVE_MIXES;
    }
    if (!a.expr || !b.expr)
        return result;
    if (opcode == IR_LSHR || opcode == IR_UDIV || opcode == IR_UREM)
        a = b.expr->kind == EXPR_CONSTANT && a.expr->kind == EXPR_CONSTANT ? a : integer_unsigned(ex, a, type);
    bool is_huge = a.expr->kind == EXPR_CONSTANT && a.expr->value < 0 && b.expr->kind != EXPR_CONSTANT;
    if (is_huge && (opcode == IR_LSHR || opcode == IR_UDIV || opcode == IR_UREM) && !ex->frame->function->is_library)
        return opaque_value(ex, (Value){.source = result.source, .varies = value_varies(ex, b)}, type);
    bool shrinks = (opcode >= IR_SDIV && opcode <= IR_UREM) || opcode == IR_LSHR || opcode == IR_ASHR;
    if (shrinks) { /* the result would hide it */
        bool is_signed = opcode == IR_SDIV || opcode == IR_SREM || opcode == IR_ASHR;
        if (opcode != IR_UREM || !expr_is_power_of_two(b.expr))
            integer_watch(ex, a, type, is_signed);
        integer_watch(ex, b, type, is_signed);
    }
    if (opcode == IR_ASHR && expr_is(b.expr, type->bits - 1) && a.expr->nonnegative) /* a test of the sign */
        size_watch_settled(ex, a.expr);
    result.expr = compute(ex, opcode, type->bits, a.expr, b.expr);
    /* `n * m / n` has become `m`, so nothing else shows that it fails at n = 0. */
    if (opcode >= IR_SDIV && opcode <= IR_UREM && b.expr->kind != EXPR_CONSTANT &&
        !expr_has(result.expr, EXPR_TRUNC_DIV) && !expr_has(result.expr, EXPR_FLOOR_DIV))
        emit_assumption(ex, ASSUMPTION_MODELLED, expr_equal(ex->pool, b.expr, ex->zero), "this divides by zero");
    result.may_wrap = a.may_wrap || b.may_wrap;
    bool is_masked =
        opcode == IR_AND && ((!b.is_modular && b.expr->nonnegative) || (!a.is_modular && a.expr->nonnegative));
    bool wraps = ex->instruction && ex->instruction->is_modular && !ex->frame->function->is_library;
    result.is_modular = !shrinks && !is_masked && (wraps || a.is_modular || b.is_modular);
    /* Nobody indexes with such a stride: it is a hash, and meant to overflow. */
    const Expr *factor = a.expr->kind == EXPR_CONSTANT ? a.expr : b.expr;
    bool hashes = opcode == IR_MUL && type->bits == 32 && factor->kind == EXPR_CONSTANT &&
                  result.expr->kind != EXPR_CONSTANT &&
                  (factor->value > HASH_MULTIPLIER || factor->value < -HASH_MULTIPLIER);
    if (!hashes && is_worth_keeping(result.expr))
        return result;
    result.expr = NULL;
    result.varies = value_varies(ex, a) | value_varies(ex, b);
    return opaque_value(ex, result, type);
}

/* No object is at address 0. A pointer that changes with data or with a loop may be a list's end, so its test stays. */
static const Expr *settle_null_test(ExprPool *pool, const Expr *test, void *context) {
    Extractor *ex = context;
    const Expr *tested = test->args[0], *opposite = expr_scale(pool, tested, -1);
    const Object *object = object_of(ex, tested) ? object_of(ex, tested) : object_of(ex, opposite);
    if (!object || !is_fixed(tested) || (object_of(ex, tested) && object_of(ex, opposite)))
        return NULL;
    bool may_be_null = object->array->kind == ARRAY_ARGUMENT || object->array->kind == ARRAY_INDIRECT;
    static const NoteCode codes[] = {
        [NULL_SKIPS] = NOTE_NOT_NULL, [NULL_DIVERTS] = NOTE_NULL_DIVERTS, [NULL_DECIDES] = NOTE_NULL_DECIDES};
    if (object->is_from_library && !ex->instruction->is_safeguard)
        emit_note(ex, NOTE_CALL_ASSUMED, NULL, NULL, "this result of a library's function is taken not to be null");
    if (object->function && object->function->is_weak)
        emit_note(ex, NOTE_CALL_ASSUMED, object->array->name, "give the file that defines it",
                  "the weak function `%s` is assumed to be linked in", object->array->name);
    if (may_be_null && !ex->probes && !ex->frame->function->is_library && !ex->instruction->is_safeguard)
        emit_note(ex,
                  codes[ir_null_effect(&ex->scratch, ex->frame->function->body, ex->instruction, !ex->frame->caller)],
                  object->array->name, "analyse a caller that passes it", "`%s` is taken not to be null",
                  object->array->name);
    return ex->zero;
}

/* a < b for unsigned a and b. A negative `a` has wrapped to a large number, which is how `(unsigned)i < n` checks both
 * ends of a range. */
static const Expr *unsigned_less(Extractor *ex, int bits, const Expr *a, const Expr *b, bool a_may_wrap) {
    if (a->kind == EXPR_CONSTANT && b->kind == EXPR_CONSTANT)
        return expr_constant(ex->pool, as_unsigned(a->value, bits) < as_unsigned(b->value, bits));
    const Expr *range = expr_constant(ex->pool, bits <= 32 ? INT64_C(1) << bits : 0);
    if (bits <= 32 && b->kind == EXPR_CONSTANT && b->value < 0) {
        const Expr *is_below = expr_less(ex->pool, a, expr_add(ex->pool, b, range));
        return expr_and(ex->pool, is_below,
                        expr_or(ex->pool, expr_at_least(ex->pool, a, ex->zero), expr_less(ex->pool, a, b)));
    }
    if (bits <= 32 && a->kind == EXPR_CONSTANT && a->value < 0)
        return expr_less(ex->pool, expr_add(ex->pool, a, range), b);
    /* Read as signed, a number is below one with its top bit set unless it lies between that and 0. */
    if (b->kind == EXPR_CONSTANT && b->value < 0)
        return ex->frame->function->is_library
                   ? ex->one
                   : expr_or(ex->pool, expr_at_least(ex->pool, a, ex->zero), expr_less(ex->pool, a, b));
    if (a->kind == EXPR_CONSTANT && a->value < 0)
        return ex->zero;
    const Expr *less = expr_less(ex->pool, subtract(ex, a, b), ex->zero);
    if (!a_may_wrap || depends_on_data(a) || facts_show_nonnegative(ex, a))
        return less;
    return expr_and(ex->pool, less, expr_at_least(ex->pool, a, ex->zero));
}

/* Whether the first operand of an unsigned comparison is modelled below 0 too. A loop that runs while its counter is
 * above a bound is meant to end before that. */
static bool may_be_negative(const Extractor *ex, const IrInstruction *compare) {
    bool is_above = compare->predicate == IR_GREATER || compare->predicate == IR_AT_LEAST;
    return !(is_above && compare->decides_exit) && !ex->frame->function->is_library;
}

typedef struct {
    const Extractor *ex;
    bool is_found;
} UnsignedSearch;

static void find_unsigned_size(const Expr *size, void *context) {
    UnsignedSearch *search = context;
    search->is_found |= is_unsigned_size(search->ex, size, 32);
}

/* Constants are read as signed and unsigned sizes as they are, so the same bits may be 2^32 apart. */
static void watch_top_bit(Extractor *ex, const IrInstruction *compare, const Expr *a, const Expr *b) {
    const Expr *gap = expr_sub(ex->pool, a, b), *range = expr_constant(ex->pool, HALF_RANGE);
    bool is_plain =
        (a->kind == EXPR_SIZE || b->kind == EXPR_SIZE) && (a->kind == EXPR_CONSTANT || b->kind == EXPR_CONSTANT);
    if (is_plain || ex->probes || (compare->decides_exit && !is_fixed(gap)) || ex->frame->function->is_library ||
        depends_on_data(gap) || (a->nonnegative && b->nonnegative))
        return;
    UnsignedSearch search = {.ex = ex};
    expr_each(gap, EXPR_SIZE, find_unsigned_size, &search);
    if (search.is_found)
        emit_assumption(ex, ASSUMPTION_MODELLED,
                        expr_or(ex->pool, expr_at_least(ex->pool, gap, range),
                                expr_at_least(ex->pool, expr_scale(ex->pool, gap, -1), range)),
                        "this compares unsigned values with their top bit set, which is not modelled");
}

static void watch_comparison(Extractor *ex, const IrInstruction *compare, Value a, Value b) {
    const IrType *type = compare->operands[0].type;
    if (compare->predicate == IR_EQUAL || compare->predicate == IR_NOT_EQUAL) {
        if (a.is_modular || b.is_modular)
            integer_watch(ex, (Value){.expr = expr_sub(ex->pool, a.expr, b.expr), .is_modular = true}, type, true);
        else if (type->kind == IR_INTEGER && type->bits == 32)
            watch_top_bit(ex, compare, a.expr, b.expr);
        return;
    }
    bool is_signed = !compare->is_unsigned || (may_be_negative(ex, compare) && !a.expr->nonnegative);
    if (a.is_modular || !is_signed || !compare->is_unsigned)
        integer_watch(ex, a, type, is_signed);
    integer_watch(ex, b, type, !compare->is_unsigned);
}

static const Expr *comparison(Extractor *ex, const IrInstruction *compare, const Expr *a, const Expr *b) {
    IrPredicate predicate = compare->predicate;
    if (predicate == IR_EQUAL || predicate == IR_NOT_EQUAL) {
        int bits = compare->operands[0].type->bits;
        if (is_unsigned_size(ex, a, bits) && b->kind == EXPR_CONSTANT && b->value < 0)
            b = expr_constant(ex->pool, (int64_t)as_unsigned(b->value, bits));
        if (is_unsigned_size(ex, b, bits) && a->kind == EXPR_CONSTANT && a->value < 0)
            a = expr_constant(ex->pool, (int64_t)as_unsigned(a->value, bits));
        const Expr *equal = expr_equal(ex->pool, subtract(ex, a, b), ex->zero);
        if (expr_has(equal, EXPR_BASE))
            equal = expr_rewrite(ex->pool, equal, EXPR_KIND_BIT(EXPR_ZERO), settle_null_test, ex);
        return predicate == IR_EQUAL ? equal : expr_not(ex->pool, equal);
    }
    bool negated = predicate == IR_GREATER || predicate == IR_AT_LEAST;
    bool includes_equal = predicate == IR_AT_MOST || predicate == IR_GREATER;
    const IrType *type = compare->operands[0].type;
    const Expr *less, *bound = includes_equal ? expr_offset(ex->pool, b, 1) : b;
    if (compare->is_unsigned && type->kind != IR_POINTER && includes_equal && (expr_is(b, -1) || expr_is(b, INT64_MAX)))
        less = ex->one;
    else if (compare->is_unsigned && type->kind != IR_POINTER)
        /* A loop that runs while its counter is above a bound ends before it can wrap, and library code is taken not to
         * wrap. */
        less = unsigned_less(ex, type->bits, a, bound, may_be_negative(ex, compare));
    else
        less = expr_less(ex->pool, subtract(ex, a, bound), ex->zero);
    return negated ? expr_not(ex->pool, less) : less;
}

/* Whether a loop ends when a call finds no more lines, words or entries. */
static bool awaits_end_of_input(const Extractor *ex, const IrInstruction *compare) {
    const IrInstruction *from = compare->decides_exit && compare->operands[0].type->kind == IR_POINTER
                                    ? ir_definition(ex->frame->function->body, &compare->operands[0])
                                    : NULL;
    const IrFunction *callee = from && from->is_in_loop ? ir_callee(from) : NULL;
    return callee && symbol_matches("fgets strtok strtok_r strsep strchr strstr readdir", callee->symbol);
}

Value integer_compare(Extractor *ex, const IrInstruction *instruction, Value a, Value b) {
    const IrType *type = instruction->operands[0].type;
    Value result = integer_operation(ex, instruction->decides_exit ? OP_MOVE : OP_COMPARE, type, (Value[]){a, b}, 2);
    if (awaits_end_of_input(ex, instruction)) {
        result.varies = all_open_loops(ex);
        return opaque_value(ex, result, instruction->type);
    }
    const Object *left = a.expr ? object_of(ex, a.expr) : NULL, *right = b.expr ? object_of(ex, b.expr) : NULL;
    if (left && right && left != right && (left->is_from_library || right->is_from_library) &&
        !instruction->is_safeguard)
        library_assume_own_memory(ex);
    const Expr *condition = a.expr && b.expr ? comparison(ex, instruction, a.expr, b.expr) : NULL;
    if (!condition || !expr_is_condition(condition)) {
        result.varies = value_varies(ex, a) | value_varies(ex, b);
        return opaque_value(ex, result, instruction->type);
    }
    watch_comparison(ex, instruction, a, b);
    if (condition->kind == EXPR_IF && !ex->probes && (depends_on_data(condition) || expr_has(condition, EXPR_BASE))) {
        TestOrigin origin = {ex->loc, condition->args[2] == ex->zero, result.source};
        map_put(&ex->scratch, &ex->test_origins, condition->args[0], arena_copy(&ex->scratch, &origin, sizeof origin));
    }
    result.expr = condition;
    return result;
}

/* The most that an expression can be, going by the types of its sizes; infinite if they do not bound it. */
static double largest_value(const Extractor *ex, const Expr *e) {
    if (e->kind == EXPR_CONSTANT || !e->nonnegative)
        return e->nonnegative ? (double)e->value : INFINITY;
    if (e->kind == EXPR_SIZE)
        return ldexp(1, ex->nest->sizes.items[e->value].bits) - 1;
    if (e->kind == EXPR_FLOOR_DIV)
        return largest_value(ex, e->args[0]) / (e->args[1]->kind == EXPR_CONSTANT ? (double)e->args[1]->value : 1);
    return INFINITY;
}

/* Whether it may be outside the range of its narrow type. Data is not: it was stored in one. */
static bool needs_wrapping(const Extractor *ex, Value a, const IrType *type) {
    return a.may_wrap && largest_value(ex, a.expr) >= ldexp(1, type->bits) && type->bits <= NARROW_BITS &&
           !expr_has(a.expr, EXPR_VARIABLE) && !depends_on_data(a.expr) && !expr_is_condition(a.expr);
}

Value integer_unsigned(Extractor *ex, Value a, const IrType *type) {
    if (a.expr->kind == EXPR_CONSTANT && a.expr->value < 0)
        return type->bits < 64
                   ? (Value){.expr = expr_constant(ex->pool, (int64_t)as_unsigned(a.expr->value, type->bits))}
               : a.expr->value < -SMALL_NEGATIVE ? opaque_value(ex, (Value){0}, type)
                                                 : a;
    if (needs_wrapping(ex, a, type)) {
        a.expr = expr_floor_mod(ex->pool, a.expr, expr_constant(ex->pool, INT64_C(1) << type->bits));
        a.is_modular = false;
    }
    a.may_wrap = false;
    return a;
}

static const Expr *signed_wrapped(Extractor *ex, const Expr *e, int bits) {
    int64_t half = INT64_C(1) << (bits - 1);
    return expr_offset(
        ex->pool, expr_floor_mod(ex->pool, expr_offset(ex->pool, e, half), expr_constant(ex->pool, 2 * half)), -half);
}

/* Whether it holds data, and does not show that it fits a byte. */
static bool is_wide_data(const Extractor *ex, const Expr *e) {
    return expr_has(e, EXPR_DATA) && !expr_is_condition(e) &&
           (e->kind != EXPR_DATA || ex->unknowns.items[e->value].bits != 8);
}

Value integer_resize(Extractor *ex, const IrInstruction *instruction, Value a) {
    int from = instruction->operands[0].type->bits, to = instruction->type->bits;
    const Expr *e = a.expr;
    if (!e)
        return a;
    if (instruction->opcode == IR_TRUNC) {
        if (e->kind == EXPR_CONSTANT)
            a.expr = integer_constant(ex, (uint64_t)e->value, to);
        else if (to == 1)
            a.expr = expr_not(ex->pool, expr_equal(ex->pool, e, ex->zero));
        else if (to <= 32 && is_packed(ex, e))
            a.expr = packed_half(ex, e, false);
        a.may_wrap = to <= NARROW_BITS;
        a.is_modular = to > 1 && (a.is_modular || !ex->frame->function->is_library);
        return a;
    }
    bool is_signed = instruction->opcode == IR_SEXT;
    const IrOperand *operand = &instruction->operands[0];
    const IrInstruction *origin =
        operand->kind == OPERAND_SLOT ? ex->frame->function->body->definitions[operand->slot] : NULL;
    if (a.source && origin && origin->opcode == IR_TRUNC) /* bits are lost, as by a mask */
        a.source = integer_operation(ex, OP_MOVE, instruction->type, &a, 1).source;
    if (from == 8 && origin && origin->type->lanes == 1 && is_wide_data(ex, e))
        a = opaque_value(ex, a, operand->type);
    else if (from == 1)
        a.expr = is_signed ? expr_scale(ex->pool, e, -1) : e;
    else if (!is_signed && (e->kind == EXPR_CONSTANT || from <= NARROW_BITS))
        a = integer_unsigned(ex, a, instruction->operands[0].type);
    else if (needs_wrapping(ex, a, instruction->operands[0].type))
        a = (Value){.expr = signed_wrapped(ex, e, from), .source = a.source, .varies = a.varies};
    integer_watch(ex, a, operand->type, is_signed);
    a.may_wrap = a.is_modular = false;
    return a;
}
