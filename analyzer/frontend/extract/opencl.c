/* opencl.c: OpenCL C's built-in functions, which Clang declares under mangled names for every type. Most are handed on
 * as the intrinsic that does the same to each lane. */
#include "analyzer/frontend/extract/kernel.h"

#include <string.h>

/* `name` is the function's, and `as` that of its row. False if this overload is not understood. */
typedef bool BuiltinHandler(Extractor *ex, KnownCall *call, const char *name, const char *as);

static Value arithmetic(Extractor *ex, const IrType *type, IrOpcode opcode, Value a, Value b) {
    return (type->kind == IR_FLOAT ? real_binary : integer_binary)(ex, opcode, type, a, b);
}

static bool as_intrinsic(Extractor *ex, KnownCall *call, const char *name, const char *as) {
    KnownCall same = *call;
    same.symbol = arena_printf(&ex->scratch, "llvm.%s.", as ? as : name);
    for (size_t k = 0; k < call->count; k++)
        if (argument_type(call, k)->kind == IR_POINTER) { /* it also writes a result there, as libm's does */
            same.symbol = call->instruction->type->lanes == 1 ? name : "";
            break;
        }
    bool is_known = (text_starts_with(same.symbol, "llvm.") && call_intrinsic(ex, &same)) || call_math(ex, &same);
    call->result = same.result;
    return is_known;
}

static Value extreme(Extractor *ex, const KnownCall *call, Value a, Value b, bool is_max) {
    bool is_real = call->instruction->type->kind == IR_FLOAT;
    KnownCall pair = *call;
    pair.args = (Value[]){a, b};
    pair.count = 2;
    as_intrinsic(ex, &pair, is_real ? (is_max ? "maxnum" : "minnum") : is_max ? "smax" : "smin", NULL);
    return pair.result;
}

static bool bound(Extractor *ex, KnownCall *call, const char *name, const char *as) {
    (void)as;
    call->result = extreme(ex, call, call->args[0], call->args[1], !text_equal(name, "min"));
    if (call->count > 2)
        call->result = extreme(ex, call, call->result, call->args[2], false);
    return true;
}

static bool multiply_integers(Extractor *ex, KnownCall *call, const char *name, const char *as) {
    (void)name, (void)as;
    call->result = integer_binary(ex, IR_MUL, call->instruction->type, call->args[0], call->args[1]);
    if (call->count > 2)
        call->result = integer_binary(ex, IR_ADD, call->instruction->type, call->result, call->args[2]);
    return true;
}

static bool magnitude(Extractor *ex, KnownCall *call, const char *name, const char *as) {
    (void)name, (void)as;
    const IrType *type = call->instruction->type;
    Value a = call->count > 1 ? integer_binary(ex, IR_SUB, type, call->args[0], call->args[1]) : call->args[0];
    call->result = integer_operation(ex, OP_ABS, type, &a, 1);
    call->result.expr = a.expr ? expr_max(ex->pool, a.expr, expr_scale(ex->pool, a.expr, -1)) : NULL;
    return true;
}

static bool compute(Extractor *ex, KnownCall *call, Operation operation) {
    const IrType *type = call->instruction->type;
    operation.precision = type->precision;
    operation.lanes = type->lanes;
    call->result = opaque_value(ex, emit_operation(ex, operation, call->args, call->count), type);
    return true;
}

static bool special(Extractor *ex, KnownCall *call, const char *name, const char *as) {
    const char *fast = strchr(name, '_');
    name = arena_strdup(ex->arena, as ? as : fast ? fast + 1 : name);
    if (symbol_matches("divide recip", name))
        return compute(ex, call, (Operation){OP_DIV, .is_fast = true});
    return compute(ex, call, (Operation){OP_SPECIAL, .name = name, .is_fast = fast});
}

static bool move(Extractor *ex, KnownCall *call, const char *name, const char *as) {
    (void)name, (void)as;
    return compute(ex, call, (Operation){.op_class = OP_MOVE});
}

static bool convert(Extractor *ex, KnownCall *call, const char *name, const char *as) {
    const IrType *from = argument_type(call, 0), *to = call->instruction->type;
    bool is_plain = !strchr(name + strlen("convert_"), '_');
    if (from->kind == IR_INTEGER && to->kind == IR_INTEGER) {
        if (!is_plain || to->bits != from->bits)
            return move(ex, call, name, as);
        call->result = call->args[0];
    } else if (is_plain) {
        call->result = real_convert(ex, from, to, call->args[0]);
    } else {
        return compute(ex, call, (Operation){OP_CONVERT, .is_rounding = true});
    }
    return true;
}

static bool mix(Extractor *ex, KnownCall *call, const char *name, const char *as) {
    (void)name, (void)as;
    const IrType *type = call->instruction->type;
    Value operands[] = {arithmetic(ex, type, IR_FSUB, call->args[1], call->args[0]), call->args[2], call->args[0]};
    call->result = emit_operation(ex, (Operation){OP_FMA, type->precision, .lanes = type->lanes}, operands, 3);
    return true;
}

/* dot, length, distance and normalize, by their definitions. */
static bool geometry(Extractor *ex, KnownCall *call, const char *name, const char *as) {
    (void)as;
    const IrType *type = argument_type(call, 0);
    Value pair[] = {call->args[0], call->args[call->count - 1]};
    if (text_ends_with(name, "distance"))
        pair[0] = pair[1] = arithmetic(ex, type, IR_FSUB, pair[0], pair[1]);
    Value sum = emit_operation(ex, (Operation){OP_MUL, type->precision, .lanes = 1}, pair, 2);
    if (type->lanes > 1)
        sum = emit_operation(ex, (Operation){OP_FMA, type->precision, .lanes = type->lanes - 1},
                             (Value[]){pair[0], pair[1], sum}, 3);
    bool scales = text_ends_with(name, "normalize");
    Operation root = {OP_SPECIAL, type->precision, .lanes = 1, .name = scales ? "rsqrt" : "sqrt",
                      .is_fast = text_starts_with(name, "fast_")};
    call->result = text_equal(name, "dot") ? sum : emit_operation(ex, root, &sum, 1);
    if (scales)
        call->result = arithmetic(ex, type, IR_FMUL, pair[0], call->result);
    return true;
}

static bool move_vector(Extractor *ex, KnownCall *call, const char *name, const char *as) {
    (void)as;
    bool writes = text_starts_with(name, "vstore");
    IrType *type = arena_copy(&ex->scratch, writes ? argument_type(call, 0) : call->instruction->type, sizeof *type);
    const Expr *index = call->args[call->count - 2].expr;
    Value address = call->args[call->count - 1];
    if (!index || !address.expr)
        return false;
    type->bytes = (int64_t)type->lanes * type->bits / 8;
    address.expr = expr_add(ex->pool, address.expr, expr_scale(ex->pool, index, type->bytes));
    if (writes)
        access_store(ex, address, type, call->args[0], (AccessFlags){0});
    else
        call->result = access_load(ex, address, type, (AccessFlags){0});
    return true;
}

static bool atomic(Extractor *ex, KnownCall *call, const char *name, const char *as) {
    (void)as;
    OpClass op_class = symbol_matches("*add* *sub* *inc *dec", name) ? OP_ADD
                       : strstr(name, "_min")                        ? OP_MIN
                       : strstr(name, "_max")                        ? OP_MAX
                                                                     : OP_MOVE;
    call->result = device_atomic(ex, op_class, call->args[0], call->instruction->type, call_argument(call, 1));
    return true;
}

static bool exchange(Extractor *ex, KnownCall *call, const char *name, const char *as) {
    (void)as;
    if (!text_ends_with(name, "fence"))
        device_exchange(ex, call, text_ends_with(name, "barrier") ? MOVE_BARRIER : MOVE_SHUFFLE);
    return true;
}

/* The first row that matches holds. */
static const struct {
    BuiltinHandler *handler;
    size_t least_arguments;
    const char *names, *as;
} builtins[] = {
    {exchange, 1, "barrier work_group_barrier *mem_fence sub_group_shuffle* sub_group_broadcast", NULL},
    {atomic, 1, "atom_* atomic_add atomic_sub atomic_inc atomic_dec atomic_m?? atomic_and atomic_*or atomic_*xchg",
     NULL},
    {atomic, 2, "atomic_fetch_* atomic_exchange*", NULL},
    {move_vector, 2, "vload? vload16 vstore? vstore16", NULL},
    {convert, 1, "convert_*", NULL},
    {bound, 2, "min max clamp", NULL},
    {multiply_integers, 2, "mul24 mad24", NULL},
    {magnitude, 1, "abs abs_diff", NULL},
    {special, 1, "native_* half_* *pi rootn", NULL},
    {special, 2, "pown powr", "pow"},
    {mix, 3, "mix", NULL},
    {geometry, 1, "dot *length *distance *normalize", NULL},
    {move, 1, "select bitselect shuffle shuffle2 rotate upsample any all sign step popcount clz mul_hi", NULL},
    {as_intrinsic, 3, "mad", "fmuladd"},
    {as_intrinsic, 1, "isfinite isnormal signbit", "is"},
    {as_intrinsic, 2, "isequal isnotequal isgreater* isless*", "fcmp"},
    {as_intrinsic, 1, "*", NULL},
};

bool call_opencl(Extractor *ex, KnownCall *call) {
    if (!text_starts_with(call->symbol, "_Z") || !ex->frame->function->is_opencl)
        return false;
    for (size_t k = 0; k < COUNT_OF(builtins); k++)
        if (call->count >= builtins[k].least_arguments && symbol_matches(builtins[k].names, call->name))
            return builtins[k].handler(ex, call, call->name, builtins[k].as);
    return false;
}
