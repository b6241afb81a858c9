/* real.c: floating-point instructions. They count as written, so arithmetic on a variable counts even if its value is
 * known. Only in a callee do constants fold, as they do when it is inlined. */
#include "analyzer/frontend/extract/extractor.h"

#include "models/base/integer.h"
#include "models/base/text.h"

#include <float.h>
#include <math.h>

/* Literals and counters are followed as ratios if they are whole numbers of sixteenths, which reals hold exactly. */
enum { SIXTEENTHS = 16 };

static bool folds_here(const Extractor *ex) { return ex->frame->depth > 0; }

/* NaN stands for a literal whose value is not known. */
static Value literal_of(double value, const IrType *type) {
    return (Value){.is_literal = true,
                   .literal = type->precision == PRECISION_FP64   ? value
                              : type->precision == PRECISION_FP32 ? (float)value
                                                                  : NAN};
}

Value real_operation(Extractor *ex, Operation operation, const Value *operands, size_t count) {
    ex->accounted++;
    bool all_literal = count > 0 && folds_here(ex);
    for (size_t k = 0; k < count; k++)
        all_literal = all_literal && operands[k].is_literal;
    return all_literal ? (Value){.is_literal = true, .literal = NAN} : emit_operation(ex, operation, operands, count);
}

static bool is_identity(IrOpcode opcode, Value operand) {
    if (!operand.is_literal)
        return false;
    if (opcode == IR_FMUL || opcode == IR_FDIV)
        return operand.literal == 1;
    return operand.literal == 0 && (opcode == IR_FADD) == (signbit(operand.literal) != 0);
}

static Value with_ratio(Extractor *ex, Value value) {
    if (value.is_literal && fabs(value.literal) < (double)INT32_MAX &&
        value.literal * SIXTEENTHS == floor(value.literal * SIXTEENTHS)) {
        int64_t sixteenths = (int64_t)(value.literal * SIXTEENTHS), common = int_gcd(sixteenths, SIXTEENTHS);
        value.numerator = expr_constant(ex->pool, sixteenths / common);
        value.denominator = expr_constant(ex->pool, SIXTEENTHS / common);
    }
    return value;
}

static const Expr *is_too_large(Extractor *ex, Value a) {
    int64_t most = INT64_C(1) << ((a.is_single ? FLT_MANT_DIG : DBL_MANT_DIG) - a.is_rounded);
    ExprDivision whole = expr_divide(ex->pool, a.numerator, a.denominator);
    const Expr *e = whole.remainder == ex->zero && !a.is_rounded ? whole.quotient : a.numerator;
    return expr_or(ex->pool, a.rounds_when ? a.rounds_when : ex->zero,
                   expr_or(ex->pool, expr_less(ex->pool, expr_constant(ex->pool, most), e),
                           expr_less(ex->pool, e, expr_constant(ex->pool, -most))));
}

/* `result` is made from `a`. If it may be the smaller, it does not show that `a` was too large. */
static void pass_on_rounding(Extractor *ex, Value a, bool may_shrink, Value *result) {
    const Expr *when = may_shrink ? is_too_large(ex, a) : a.rounds_when;
    if (when)
        result->rounds_when = expr_or(ex->pool, when, result->rounds_when ? result->rounds_when : ex->zero);
}

/* A quotient of exact numbers rounds, but never across a whole number, and neither does its sum with an exact one. Any
 * more arithmetic may, as 1 / (1.0 / 93) does. */
static void follow_ratio(Extractor *ex, IrOpcode opcode, Value a, Value b, Value *result) {
    if (!a.numerator && !b.numerator)
        return;
    a = with_ratio(ex, a);
    b = with_ratio(ex, b);
    if (!a.numerator || !b.numerator || (opcode == IR_FDIV && !b.numerator->nonnegative))
        return;
    if (opcode == IR_FMUL || opcode == IR_FDIV ? a.is_rounded || b.is_rounded : a.is_rounded && b.is_rounded)
        return;
    result->is_rounded = a.is_rounded || b.is_rounded || (opcode == IR_FDIV && !expr_is_power_of_two(b.numerator));
    result->is_single |= a.is_single || b.is_single;
    const Expr *left = expr_mul(ex->pool, a.numerator, opcode == IR_FMUL ? b.numerator : b.denominator);
    const Expr *right = expr_mul(ex->pool, b.numerator, a.denominator);
    result->numerator = opcode == IR_FADD   ? expr_add(ex->pool, left, right)
                        : opcode == IR_FSUB ? expr_sub(ex->pool, left, right)
                                            : left;
    result->denominator = opcode == IR_FDIV ? right : expr_mul(ex->pool, a.denominator, b.denominator);
    bool may_shrink =
        opcode == IR_FSUB || opcode == IR_FDIV || (opcode == IR_FADD && !(left->nonnegative && right->nonnegative));
    pass_on_rounding(ex, a, may_shrink, result);
    pass_on_rounding(ex, b, may_shrink, result);
}

/* Where a ratio decides something: the real must have had the bits for it. */
static void watch_exactness(Extractor *ex, Value a) {
    emit_assumption(
        ex, ASSUMPTION_MODELLED, is_too_large(ex, a),
        "this number is too large for its floating-point type to hold exactly; its rounding is not modelled");
    emit_assumption(ex, ASSUMPTION_MODELLED, expr_equal(ex->pool, a.denominator, ex->zero),
                    "this number comes from a division by zero, which is not modelled");
}

void real_merge(Extractor *ex, const Expr *condition, Value yes, Value no, Value *merged) {
    if ((!yes.numerator && !no.numerator) || depends_on_data(condition))
        return;
    yes = with_ratio(ex, yes);
    no = with_ratio(ex, no);
    if (!yes.numerator || !no.numerator || yes.denominator != no.denominator)
        return;
    merged->numerator = expr_select(ex->pool, condition, yes.numerator, no.numerator);
    merged->denominator = yes.denominator;
    merged->is_rounded = yes.is_rounded || no.is_rounded;
    merged->is_single = yes.is_single || no.is_single;
    pass_on_rounding(ex, yes, false, merged);
    pass_on_rounding(ex, no, false, merged);
}

const Expr *real_sixteenths(Extractor *ex, Value value) {
    value = with_ratio(ex, value);
    return value.numerator && !value.is_rounded
               ? expr_quotient(ex->pool, expr_scale(ex->pool, value.numerator, SIXTEENTHS), value.denominator)
               : NULL;
}

Value real_counter(Extractor *ex, Value sixteenths, const IrType *type) {
    return (Value){.source = sixteenths.source,
                   .numerator = sixteenths.expr,
                   .denominator = expr_constant(ex->pool, SIXTEENTHS),
                   .varies = value_varies(ex, sixteenths),
                   .is_single = type->precision == PRECISION_FP32};
}

Value real_rounded(Extractor *ex, const char *name, Value argument, Value result) {
    bool rounds_up = text_starts_with(name, "ceil");
    if (!rounds_up && !text_starts_with(name, "floor"))
        return result;
    if (result.is_literal)
        result.literal = rounds_up ? ceil(argument.literal) : floor(argument.literal);
    if (!argument.numerator)
        return result;
    watch_exactness(ex, argument);
    result.is_single = argument.is_single;
    result.numerator = (rounds_up ? expr_ceil_div : expr_floor_div)(ex->pool, argument.numerator, argument.denominator);
    result.denominator = ex->one;
    return result;
}

Value real_binary(Extractor *ex, IrOpcode opcode, const IrType *type, Value a, Value b) {
    ex->accounted++;
    if (folds_here(ex) && is_identity(opcode, b))
        return a;
    if (folds_here(ex) && (opcode == IR_FMUL || opcode == IR_FADD) && is_identity(opcode, a))
        return b;
    OpClass op_class = opcode == IR_FMUL ? OP_MUL : opcode == IR_FDIV ? OP_DIV : OP_ADD;
    Operation operation = {op_class, type->precision, .lanes = type->lanes, .subtracts = opcode == IR_FSUB};
    /* A compiler multiplies by the reciprocal of a power of two, which is exact. */
    operation.is_fast = opcode == IR_FDIV && b.is_literal && fabs(frexp(b.literal, &(int){0})) == 0.5;
    Value result = real_operation(ex, operation, (Value[]){a, b}, 2);
    result.is_single = type->precision == PRECISION_FP32;
    follow_ratio(ex, opcode, a, b, &result);
    if (result.is_literal && opcode == IR_FDIV && b.literal != 0)
        result = literal_of(a.literal / b.literal, type);
    else if (result.is_literal && opcode != IR_FDIV)
        result = literal_of(
            opcode == IR_FMUL ? a.literal * b.literal : a.literal + (opcode == IR_FSUB ? -b.literal : b.literal), type);
    return result;
}

static bool compare_literals(IrPredicate predicate, double a, double b) {
    const bool results[] = {[IR_EQUAL] = a == b,   [IR_NOT_EQUAL] = a != b, [IR_LESS] = (a < b),
                            [IR_AT_MOST] = a <= b, [IR_GREATER] = (a > b),  [IR_AT_LEAST] = a >= b};
    return results[predicate];
}

/* NULL unless both are ratios. */
static const Expr *compare_ratios(Extractor *ex, IrPredicate predicate, Value a, Value b) {
    a = with_ratio(ex, a);
    b = with_ratio(ex, b);
    if (!a.numerator || !b.numerator || (a.is_rounded && b.is_rounded))
        return NULL;
    watch_exactness(ex, a);
    watch_exactness(ex, b);
    const Expr *left = expr_mul(ex->pool, a.numerator, b.denominator),
               *right = expr_mul(ex->pool, b.numerator, a.denominator);
    const Expr *test = predicate <= IR_NOT_EQUAL                          ? expr_equal(ex->pool, left, right)
                       : predicate == IR_LESS || predicate == IR_AT_LEAST ? expr_less(ex->pool, left, right)
                                                                          : expr_less(ex->pool, right, left);
    test = predicate == IR_EQUAL || predicate == IR_LESS || predicate == IR_GREATER ? test : expr_not(ex->pool, test);
    return expr_is_condition(test) ? test : NULL;
}

Value real_compare(Extractor *ex, const IrInstruction *instruction, Value a, Value b) {
    const IrType *type = instruction->operands[0].type;
    bool is_scalar = type->lanes == 1;
    bool are_numbers = a.is_literal && b.is_literal && !isnan(a.literal) && !isnan(b.literal);
    /* Complex arithmetic compares a result with itself to recover from NaN, which it is taken never to need. */
    if (instruction->predicate >= IR_IS_NAN && is_scalar && (instruction->is_recovery || are_numbers))
        return (Value){.expr = expr_constant(ex->pool, instruction->predicate == IR_NOT_NAN)};
    if (is_scalar && are_numbers)
        return (Value){.expr = expr_constant(ex->pool, compare_literals(instruction->predicate, a.literal, b.literal))};
    Value result =
        emit_operation(ex, (Operation){OP_COMPARE, type->precision, .lanes = type->lanes}, (Value[]){a, b}, 2);
    const Expr *condition =
        is_scalar && instruction->predicate < IR_IS_NAN ? compare_ratios(ex, instruction->predicate, a, b) : NULL;
    if (condition)
        return (Value){.expr = condition};
    result = opaque_value(ex, result, instruction->type);
    result.source = is_scalar ? NULL : result.source; /* counting the outcomes is no arithmetic on data */
    return result;
}

/* Most integers that change and become reals are only data, so one that may have wrapped is not worth an assumption. */
static bool is_exact_integer(Extractor *ex, Value a, const IrType *type) {
    if (depends_on_data(a.expr) || expr_has(a.expr, EXPR_BASE))
        return false;
    if (a.is_modular && !is_fixed(a.expr) && type->bits >= 32) /* unless a test has shown it to be in range */
        return facts_show_nonnegative(ex, a.expr) &&
               facts_show_nonnegative(ex, expr_sub(ex->pool, expr_constant(ex->pool, INT32_MAX), a.expr));
    return is_fixed(a.expr) || (!a.is_modular && (!ex->instruction->is_unsigned || facts_show_nonnegative(ex, a.expr)));
}

Value real_convert(Extractor *ex, const IrType *from, const IrType *to, Value a) {
    if (from->kind == IR_FLOAT && to->kind == IR_FLOAT && a.is_literal)
        return literal_of(a.literal, to);
    if (a.expr && a.expr->kind == EXPR_CONSTANT && ex->instruction->is_unsigned)
        a = integer_unsigned(ex, a, from);
    if (folds_here(ex) && a.expr && a.expr->kind == EXPR_CONSTANT)
        return literal_of(a.expr->value < 0 && ex->instruction->is_unsigned ? NAN : (double)a.expr->value, to);
    if (a.is_literal && fabs(a.literal) < (double)INT32_MAX && to->lanes == 1)
        return (Value){.expr = integer_constant(ex, (uint64_t)(int64_t)a.literal, to->bits)};
    Precision precision = to->kind == IR_FLOAT ? to->precision : from->precision;
    Value result = emit_operation(
        ex, (Operation){OP_CONVERT, precision, .lanes = to->lanes, .is_rounding = from->kind != to->kind}, &a, 1);
    result.data_bits = to->kind == IR_INTEGER ? (uint8_t)to->bits : 0;
    if (to->kind != IR_FLOAT && a.numerator && to->lanes == 1) {
        watch_exactness(ex, a);
        bool floors = facts_show_nonnegative(ex, a.numerator);
        return (Value){.expr = (floors ? expr_floor_div : expr_trunc_div)(ex->pool, a.numerator, a.denominator),
                       .may_wrap = to->bits < 32};
    }
    result = opaque_value(ex, result, to);
    if (to->kind != IR_FLOAT || to->bits < 32 || to->lanes != 1)
        return result;
    if (a.expr && is_fixed(a.expr))
        integer_watch(ex, a, from, !ex->instruction->is_unsigned);
    if (a.numerator || (a.expr && is_exact_integer(ex, a, from))) {
        result.numerator = a.numerator ? a.numerator : a.expr;
        result.denominator = a.numerator ? a.denominator : ex->one;
        result.is_rounded = a.is_rounded;
        result.rounds_when = a.rounds_when;
        result.is_single = a.is_single || to->precision == PRECISION_FP32;
    }
    return result;
}
