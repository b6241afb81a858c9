/* ptx.c: inline assembly that has one instruction with an effect. In LLVM's text, `$N` counts the results first, and
 * then the arguments. */
#include "analyzer/frontend/extract/kernel.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Extractor *ex;
    KnownCall *call;
    const char *opcode, *operands;
} PtxInstruction;

static const char blanks[] = " \t\r\n";
static const char without_effect[] =
    ".reg* cp.async.commit_group cp.async.wait_* membar.* fence.* prefetch* bar.warp.sync";

/* The type that the opcode's last suffix names, with the lanes of its `.v2` or `.v4`; of no bytes if there is none. */
static const IrType *named_type(const PtxInstruction *ptx) {
    const char *suffix = strrchr(ptx->opcode, '.'), *vector = strstr(ptx->opcode, ".v");
    suffix = suffix ? suffix + 1 : "";
    int bits = (int)strtol(suffix + strcspn(suffix, "123456789"), NULL, 10);
    bool is_brain = text_starts_with(suffix, "bf"), is_real = *suffix == 'f' || is_brain;
    IrType type = {is_real ? IR_FLOAT : IR_INTEGER, ir_integer_precision(bits), bits <= 128 ? bits : 0, .lanes = 1};
    if (is_real)
        type.precision = is_brain     ? PRECISION_BF16
                         : bits == 16 ? PRECISION_FP16
                         : bits == 32 ? PRECISION_FP32
                                      : PRECISION_FP64;
    while (vector && !isdigit((unsigned char)vector[2]))
        vector = strstr(vector + 1, ".v");
    type.lanes = (vector ? vector[2] - '0' : 1) * (text_ends_with(suffix, "x2") ? 2 : 1);
    type.bytes = (int64_t)type.bits / 8 * type.lanes;
    return arena_copy(&ptx->ex->scratch, &type, sizeof type);
}

/* Reads `$N` or a number, and moves past it. It has no `expr` or `source` if it is neither. */
static Value read_term(const PtxInstruction *ptx, const char **at) {
    const IrType *type = ptx->call->instruction->type;
    size_t results = type->field_count ? type->field_count : type->kind != IR_VOID;
    *at += strspn(*at, " \t\r\n,+[{");
    bool is_argument = **at == '$';
    char *end;
    long number = strtol(*at + is_argument, &end, 0);
    if (end == *at + is_argument)
        return (Value){0};
    *at = end + strspn(end, blanks);
    return is_argument ? call_argument(ptx->call, (size_t)number - results)
                       : (Value){.expr = expr_constant(ptx->ex->pool, number)};
}

/* Reads the next `[$N]` or `[$N + offset]`. It has no `expr` if there is none. */
static Value read_address(const PtxInstruction *ptx, const char **at) {
    *at += strcspn(*at, "[");
    Value address = read_term(ptx, at);
    const Expr *offset = **at == '+' ? read_term(ptx, at).expr : ptx->ex->zero;
    if (!address.expr || !offset || **at != ']')
        return (Value){0};
    ++*at;
    address.expr = expr_add(ptx->ex->pool, address.expr, offset);
    return address;
}

static bool give(const PtxInstruction *ptx, Value result) {
    ptx->call->result = opaque_value(ptx->ex, result, ptx->call->instruction->type);
    return true;
}

static bool load_as(const PtxInstruction *ptx, const IrType *type) {
    const char *at = ptx->operands;
    Value address = read_address(ptx, &at);
    AccessFlags flags = {.is_volatile = strstr(ptx->opcode, "volatile") || strstr(ptx->opcode, "acquire")};
    return address.expr && type->bytes && give(ptx, access_load(ptx->ex, address, type, flags));
}

static bool load(const PtxInstruction *ptx) { return load_as(ptx, named_type(ptx)); }

/* Eight lanes give the rows of each matrix, of 16 bytes. */
static bool load_matrices(const PtxInstruction *ptx) {
    static const IrType row = {IR_FLOAT, PRECISION_FP16, 16, .lanes = 8, .bytes = 16};
    Extractor *ex = ptx->ex;
    const Expr *reach = ex->reach;
    if (!strstr(ptx->opcode, ".x4"))
        ex->reach = expr_and(
            ex->pool, reach,
            expr_less(ex->pool, kernel_lane(ex), expr_constant(ex->pool, strstr(ptx->opcode, ".x2") ? 16 : 8)));
    bool is_known = load_as(ptx, &row);
    ex->reach = reach;
    return is_known;
}

static bool store(const PtxInstruction *ptx) {
    const char *at = ptx->operands;
    const IrType *type = named_type(ptx);
    Value address = read_address(ptx, &at), values[NODE_MAX_OPERANDS];
    if (!address.expr || !type->bytes)
        return false;
    for (size_t k = 0; k < COUNT_OF(values); k++)
        values[k] = read_term(ptx, &at);
    if (text_starts_with(ptx->opcode, "st.")) {
        Value value = emit_operation(ptx->ex, (Operation){OP_MOVE, type->precision, .lanes = 1}, values, 3);
        access_store(ptx->ex, address, type, opaque_value(ptx->ex, value, type), (AccessFlags){0});
    } else {
        ptx->call->result =
            device_atomic(ptx->ex, strstr(ptx->opcode, ".add") ? OP_ADD : OP_MOVE, address, type, values[0]);
    }
    return true;
}

static bool copy(const PtxInstruction *ptx) {
    const char *at = ptx->operands;
    Value to = read_address(ptx, &at), from = read_address(ptx, &at), bytes = read_term(ptx, &at);
    if (!to.expr || !from.expr || !bytes.expr || (*at && read_term(ptx, &at).expr != bytes.expr))
        return false;
    bulk_write(ptx->ex, "cp.async", to, &from, (Value){0}, bytes);
    return true;
}

static bool compute(const PtxInstruction *ptx, Operation operation) {
    return operation.lanes > 0 && give(ptx, emit_operation(ptx->ex, operation, ptx->call->args, ptx->call->count));
}

static bool multiply_matrices(const PtxInstruction *ptx) {
    static const struct {
        const char *types;
        Precision precision;
    } inputs[] = {{"*.tf32.*", PRECISION_TF32}, {"*.bf16.*", PRECISION_BF16}, {"*.e?m?.*", PRECISION_FP8},
                  {"*.f16.*", PRECISION_FP16},  {"*.f64.*", PRECISION_FP64},  {"*.s8.* *.u8.*", PRECISION_INT8}};
    enum { WARP_THREADS = 32, MOST_SIDE = 256 };
    char *at = strstr(ptx->opcode, ".m") + 1;
    int64_t product = 1;
    for (const char *side = "mnk"; *side; side++) {
        long length = *at == *side ? strtol(at + 1, &at, 10) : 0;
        product *= length > 0 && length <= MOST_SIDE ? length : 0;
    }
    for (size_t k = 0; k < COUNT_OF(inputs); k++)
        if (symbol_matches(inputs[k].types, ptx->opcode))
            return compute(
                ptx, (Operation){OP_FMA, inputs[k].precision, .lanes = product / WARP_THREADS, .is_matrix = true});
    return false;
}

static bool barrier(const PtxInstruction *ptx) {
    device_exchange(ptx->ex, ptx->call, MOVE_BARRIER);
    return true;
}

static bool shuffle(const PtxInstruction *ptx) {
    device_exchange(ptx->ex, ptx->call, MOVE_SHUFFLE);
    return true;
}

static bool move(const PtxInstruction *ptx) {
    if (strstr(ptx->operands, "%laneid"))
        ptx->call->result.expr = kernel_lane(ptx->ex);
    else if (strchr(ptx->operands, '%'))
        give(ptx, (Value){.varies = all_open_loops(ptx->ex)});
    else if (ptx->call->count == 1 && ptx->call->instruction->operands[0].type == ptx->call->instruction->type)
        ptx->call->result = ptx->call->args[0];
    else
        return compute(ptx, (Operation){OP_MOVE, named_type(ptx)->precision, .lanes = 1});
    return true;
}

static const struct {
    bool (*run)(const PtxInstruction *ptx);
    const char *opcodes;
} handlers[] = {
    {load, "ld.* ldu.*"},
    {load_matrices, "ldmatrix.*.m8n8.*"},
    {store, "st.* atom.* red.*"},
    {copy, "cp.async.ca.* cp.async.cg.*"},
    {multiply_matrices, "mma.sync.aligned.m1* mma.sync.aligned.m8n8k4.*.f64 mma.sync.aligned.m8n8k16.*"},
    {barrier, "bar.sync barrier.sync*"},
    {shuffle, "shfl.* vote.* redux.*"},
    {move, "mov.*"},
};

static const struct {
    OpClass op_class;
    const char *opcodes, *name;
} arithmetic[] = {
    {OP_ADD, "add.* addc.* sub.* subc.*", NULL},
    {OP_MUL, "mul.*", NULL},
    {OP_FMA, "fma.* mad.* madc.*", NULL},
    {OP_DIV, "div.* rcp.*", NULL},
    {OP_MIN, "min.*", NULL},
    {OP_MAX, "max.*", NULL},
    {OP_ABS, "abs.*", NULL},
    {OP_NEGATE, "neg.*", NULL},
    {OP_CONVERT, "cvt.*", NULL},
    {OP_MOVE, "lop3.* prmt.* bfe.* bfi.* bfind.* shf.* shl.* shr.* and.* or.* xor.* not.* popc.* clz.* brev.*", NULL},
    {OP_SPECIAL, "sqrt.*", "sqrt"},
    {OP_SPECIAL, "rsqrt.*", "rsqrt"},
    {OP_SPECIAL, "ex2.*", "exp2"},
    {OP_SPECIAL, "lg2.*", "log2"},
    {OP_SPECIAL, "sin.*", "sin"},
    {OP_SPECIAL, "cos.*", "cos"},
    {OP_SPECIAL, "tanh.*", "tanh"},
};

static bool run_ptx(const PtxInstruction *ptx) {
    for (size_t k = 0; k < COUNT_OF(handlers); k++)
        if (symbol_matches(handlers[k].opcodes, ptx->opcode))
            return handlers[k].run(ptx);
    const IrType *type = named_type(ptx);
    for (size_t k = 0; k < COUNT_OF(arithmetic); k++)
        if (symbol_matches(arithmetic[k].opcodes, ptx->opcode))
            return compute(ptx, (Operation){arithmetic[k].op_class, type->precision, .lanes = type->lanes,
                                            .subtracts = text_starts_with(ptx->opcode, "sub"),
                                            .is_ordered = symbol_matches("*.sat* *.hi* *.cc*", ptx->opcode),
                                            .name = arithmetic[k].name, .is_fast = strstr(ptx->opcode, ".approx")});
    return false;
}

bool call_ptx(Extractor *ex, KnownCall *call, const char *text) {
    PtxInstruction ptx = {.ex = ex, .call = call};
    for (char *rest = arena_strdup(&ex->scratch, text); rest;) {
        char *statement = strsep(&rest, ";");
        statement += strspn(statement, " \t\r\n{}");
        const char *opcode = arena_strndup(&ex->scratch, statement, strcspn(statement, " \t\r\n[{$"));
        if (!*statement || symbol_matches(without_effect, opcode))
            continue;
        if (ptx.opcode)
            return false;
        ptx.opcode = opcode;
        ptx.operands = statement + strlen(opcode);
    }
    return ptx.opcode ? run_ptx(&ptx) : give(&ptx, (Value){0});
}
