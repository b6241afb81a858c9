/* intrinsic.c: LLVM's own intrinsics, apart from those that mirror libm. */
#include "analyzer/frontend/extract/library.h"
#include "analyzer/frontend/extract/view.h"

#include "models/base/text.h"

#include <string.h>

typedef void IntrinsicHandler(Extractor *ex, KnownCall *call);

static void pass_first(Extractor *ex, KnownCall *call) {
    (void)ex;
    call->result = call->args[0];
}

static void thread_local_address(Extractor *ex, KnownCall *call) {
    if (openmp_has_threads_here(ex))
        emit_note(ex, NOTE_PRAGMA_ASSUMED, NULL, NULL,
                  "all threads are taken to use one copy of this thread-local variable");
    pass_first(ex, call);
}

static void give_zero(Extractor *ex, KnownCall *call) { call->result.expr = ex->zero; }

/* In Fortran it says that two extents are equal: see ir/flang_code.c. */
static void assume(Extractor *ex, KnownCall *call) {
    const IrInstruction *test = ir_definition(ex->frame->function->body, &call->instruction->operands[0]);
    if (ex->frame->function->language != LANGUAGE_FORTRAN || !test || test->opcode != IR_ICMP)
        return;
    const Expr *a = operand_value(ex, &test->operands[0]).expr, *b = operand_value(ex, &test->operands[1]).expr;
    if (a && b)
        view_conform(ex, a, b);
}

static void give_no_size(Extractor *ex, KnownCall *call) { call->result.expr = expr_constant(ex->pool, -1); }

static void mask_pointer(Extractor *ex, KnownCall *call) {
    call->result = integer_binary(ex, IR_AND, call->instruction->operands[1].type, call->args[0], call->args[1]);
}

static void start_arguments(Extractor *ex, KnownCall *call) {
    access_unknown_write(ex, call->args[0]);
    library_assume(ex, call, "pass the values as named parameters", "gives arguments that are not followed");
}

static void extreme(Extractor *ex, KnownCall *call) {
    bool is_max = strstr(call->symbol, "max");
    const Expr *a = call->args[0].expr, *b = call->args[1].expr;
    if (a && b && text_starts_with(call->symbol, "llvm.u")) {
        a = integer_unsigned(ex, call->args[0], call->instruction->type).expr;
        b = integer_unsigned(ex, call->args[1], call->instruction->type).expr;
    }
    call->result = integer_operation(ex, is_max ? OP_MAX : OP_MIN, call->instruction->type, call->args, 2);
    if (call->result.source)
        ((Node *)call->result.source)->operation.is_unsigned = text_starts_with(call->symbol, "llvm.u");
    call->result.expr = a && b ? (is_max ? expr_max : expr_min)(ex->pool, a, b) : NULL;
}

static IrOpcode named_arithmetic(const KnownCall *call) {
    return strstr(call->symbol, "mul.") ? IR_MUL : strstr(call->symbol, "sub.") ? IR_SUB : IR_ADD;
}

/* The flag is taken to be clear. Library code only fails on it. */
static void checked(Extractor *ex, KnownCall *call) {
    const IrType *type = call->instruction->operands[0].type;
    bool is_signed = text_starts_with(call->symbol, "llvm.s");
    IrOpcode opcode = named_arithmetic(call);
    Value *fields = ARENA_ARRAY(&ex->scratch, Value, 2), a = call->args[0], b = call->args[1];
    fields[0] = integer_binary(ex, opcode, type, a, b);
    fields[1].expr = ex->zero;
    call->result = (Value){.fields = fields, .source = fields[0].source};
    if (ex->frame->function->is_library)
        return;
    if (!a.expr || !b.expr || depends_on_data(a.expr) || depends_on_data(b.expr)) {
        fields[1] =
            opaque_value(ex, (Value){.varies = value_varies(ex, fields[0])}, call->instruction->type->fields[1]);
        return;
    }
    const Expr *left = is_signed ? a.expr : integer_unsigned(ex, a, type).expr;
    const Expr *right = is_signed ? b.expr : integer_unsigned(ex, b, type).expr;
    const Expr *exact = (opcode == IR_MUL ? expr_mul : opcode == IR_SUB ? expr_sub : expr_add)(ex->pool, left, right);
    int64_t end = INT64_C(1) << (type->bits >= 64 ? 62 : type->bits - is_signed);
    emit_assumption(ex, ASSUMPTION_MODELLED,
                    expr_or(ex->pool, expr_less(ex->pool, exact, expr_constant(ex->pool, is_signed ? -end : 0)),
                            expr_at_least(ex->pool, exact, expr_constant(ex->pool, end))),
                    "this overflows, but its flag is taken to be clear");
}

static void saturating(Extractor *ex, KnownCall *call) {
    const IrType *type = call->instruction->type;
    Value result = integer_operation(ex, OP_ADD, type, call->args, 2);
    if (result.source)
        ((Node *)result.source)->operation.is_ordered = true;
    call->result = opaque_value(ex, result, type);
}

static void move_bits(Extractor *ex, KnownCall *call) {
    const IrType *type = call->instruction->type;
    Value result = integer_operation(ex, OP_MOVE, type, call->args, call->count);
    for (size_t k = 0; k < call->count; k++)
        result.varies |= value_varies(ex, call->args[k]);
    call->result = opaque_value(ex, result, type);
}

static void leading_zeros(Extractor *ex, KnownCall *call) {
    const Expr *a = call->args[0].expr;
    move_bits(ex, call);
    if (!a || depends_on_data(a) || (a->kind == EXPR_CONSTANT && a->value < 0))
        return;
    integer_watch(ex, (Value){.expr = a, .is_modular = true}, call->instruction->type, false);
    call->result.expr =
        expr_sub(ex->pool, expr_constant(ex->pool, call->instruction->type->bits - 1), expr_log(ex->pool, 2, a));
}

/* The lowest set bit of a is a & -a. */
static void trailing_zeros(Extractor *ex, KnownCall *call) {
    const Expr *a = call->args[0].expr;
    move_bits(ex, call);
    if (a && !depends_on_data(a))
        call->result.expr = expr_log(ex->pool, 2, expr_bit_and(ex->pool, a, expr_scale(ex->pool, a, -1)));
}

static void reduce(Extractor *ex, KnownCall *call) {
    const IrType *vector = call->instruction->operands[call->count - 1].type;
    OpClass op_class = strstr(call->symbol, "add")   ? OP_ADD
                       : strstr(call->symbol, "mul") ? OP_MUL
                       : strstr(call->symbol, "max") ? OP_MAX
                       : strstr(call->symbol, "min") ? OP_MIN
                                                     : OP_MOVE;
    Operation operation = {op_class, vector->precision, .lanes = vector->lanes > 1 ? vector->lanes - 1 : 1};
    call->result = opaque_value(ex, emit_operation(ex, operation, call->args, call->count), call->instruction->type);
}

/* The whole vector; mask.c narrows it. */
static void masked_load(Extractor *ex, KnownCall *call) {
    call->result = access_load(ex, call->args[0], call->instruction->type, (AccessFlags){0});
}

static void masked_store(Extractor *ex, KnownCall *call) {
    access_store(ex, call->args[1], call->instruction->operands[0].type, call->args[0], (AccessFlags){0});
}

static const struct {
    IntrinsicHandler *handler;
    const char *names;
} intrinsics[] = {
    {pass_first, "expect* launder.* strip.* ssa.copy* annotation* ptr.annotation* arithmetic.fence*"},
    {thread_local_address, "threadlocal.address*"},
    {mask_pointer, "ptrmask.*"},
    {start_arguments, "va_start* va_copy*"},
    {assume, "assume"},
    {give_zero, "lifetime.* dbg.* stacksave* stackrestore* prefetch* is.constant* invariant.* "
                "experimental.noalias* va_end* "
                "donothing sideeffect var.annotation* fake.use"},
    {give_no_size, "objectsize*"},
    {extreme, "smax.* smin.* umax.* umin.*"},
    {checked, "*.with.overflow.*"},
    {saturating, "?add.sat.* ?sub.sat.*"},
    {leading_zeros, "ctlz.*"},
    {trailing_zeros, "cttz.*"},
    {move_bits, "ctpop.* bswap.* bitreverse.* fsh?.* ?shl.sat.* ?cmp.* vector.insert* vector.extract*"},
    {reduce, "vector.reduce.*"},
    {masked_load, "masked.load.* masked.expandload.*"},
    {masked_store, "masked.store.* masked.compressstore.*"},
};

bool call_intrinsic(Extractor *ex, KnownCall *call) {
    if (call_library(ex, call))
        return true;
    const char *name = call->symbol + strlen("llvm.");
    for (size_t k = 0; k < COUNT_OF(intrinsics) && !text_starts_with(name, "fmuladd"); k++)
        if (symbol_matches(intrinsics[k].names, name)) {
            intrinsics[k].handler(ex, call);
            return true;
        }
    return false;
}
