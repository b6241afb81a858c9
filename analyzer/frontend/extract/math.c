/* math.c: libm, the intrinsics of the same names, and the helpers behind complex arithmetic. */
#include "analyzer/frontend/extract/extractor.h"

#include "models/base/text.h"

#include <string.h>

static const struct {
    OpClass op_class;
    const char *names;
} functions[] = {
    {OP_SPECIAL,
     "sqrt cbrt rsqrt hypot exp exp2 exp10 expm1 log log2 log10 log1p pow powi sin cos tan asin acos atan "
     "atan2 sinh cosh tanh asinh acosh atanh erf erfc tgamma lgamma j0 j1 jn y0 y1 yn cabs carg cexp clog cpow "
     "csqrt csin ccos ctan csinh ccosh ctanh casin cacos catan"},
    {OP_FMA, "fma fmuladd"},
    {OP_DIV, "fmod remainder"},
    {OP_ADD, "fdim"},
    {OP_MIN, "fmin minnum minimum minimumnum"},
    {OP_MAX, "fmax maxnum maximum maximumnum"},
    {OP_ABS, "fabs copysign"},
    {OP_CONVERT, "floor ceil trunc round roundeven rint nearbyint lround llround lrint llrint ldexp scalbn frexp modf "
                 "ilogb logb nextafter fptosi fptoui convert canonicalize"},
    {OP_COMPARE, "is isnan isinf finite fpclassify signbit"},
    {OP_MOVE, "creal cimag conj nan"},
};

/* The word in `names` that is the first `length` characters of `name`, copied; or NULL. */
static const char *find_word(Extractor *ex, const char *names, const char *name, size_t length) {
    for (const char *word = names; *word; word += strspn(word, " ")) {
        size_t word_length = strcspn(word, " ");
        if (word_length == length && strncmp(word, name, length) == 0)
            return ex->probes ? "" : arena_strndup(ex->arena, word, length);
        word += word_length;
    }
    return NULL;
}

/* The floating-point type that a call works in. */
static const IrType *working_type(const KnownCall *call) {
    const IrType *type = call->instruction->type;
    for (size_t k = 0; type->kind != IR_FLOAT && k <= call->count; k++)
        type = type->field_count ? type->fields[0] : call->instruction->operands[k].type;
    return type;
}

static void write_results(Extractor *ex, const KnownCall *call, const IrType *type, Value result) {
    for (size_t k = 0; k < call->count; k++)
        if (call->instruction->operands[k].type->kind == IR_POINTER)
            access_store(ex, call->args[k], type, result, (AccessFlags){0});
}

/* (a + bi)(c + di) is four multiplies and two adds. A quotient also forms c^2 + d^2, and divides both parts by it. */
static bool call_complex(Extractor *ex, KnownCall *call) {
    bool divides = text_starts_with(call->symbol, "__div");
    if ((!divides && !text_starts_with(call->symbol, "__mul")) || !text_ends_with(call->symbol, "c3") ||
        call->count < 4)
        return false;
    const Value *parts = call->args + call->count - 4;
    Precision precision = call->instruction->operands[call->count - 1].type->precision;
    Value products = emit_operation(ex, (Operation){OP_MUL, precision, .lanes = divides ? 6 : 4},
                                    (Value[]){parts[0], parts[2], parts[1]}, 3);
    Value result =
        emit_operation(ex, (Operation){OP_ADD, precision, .lanes = divides ? 3 : 2}, (Value[]){products, parts[3]}, 2);
    if (divides)
        result = emit_operation(ex, (Operation){OP_DIV, precision, .lanes = 2}, &result, 1);
    call->result = result;
    return true;
}

static bool call_sine_and_cosine(Extractor *ex, KnownCall *call) {
    if (!text_starts_with(call->symbol, "sincos") || call->count != 3)
        return false;
    const IrType *type = call->instruction->operands[0].type;
    write_results(
        ex, call, type,
        emit_operation(ex, (Operation){OP_SPECIAL, type->precision, .lanes = 2, .name = "sin"}, call->args, 1));
    return true;
}

bool call_math(Extractor *ex, KnownCall *call) {
    if (call_complex(ex, call) || call_sine_and_cosine(ex, call))
        return true;
    const IrType *type = working_type(call);
    const char *name =
        call->symbol + (text_starts_with(call->symbol, "llvm.") ? strlen("llvm.") : strspn(call->symbol, "_"));
    size_t length = strcspn(name, ".");
    bool has_suffix = length > 1 && (name[length - 1] == 'f' || name[length - 1] == 'l');
    for (size_t k = 0; k < COUNT_OF(functions) && type->kind == IR_FLOAT; k++) {
        const char *word = find_word(ex, functions[k].names, name, length);
        word = word || !has_suffix ? word : find_word(ex, functions[k].names, name, length - 1);
        if (!word)
            continue;
        /* A complex number may travel as a vector of two. */
        int lanes = text_starts_with(call->symbol, "llvm.") ? type->lanes : 1;
        Operation operation = {functions[k].op_class, type->precision, .lanes = lanes, .is_rounding = true};
        operation.name = operation.op_class == OP_SPECIAL ? word : NULL;
        Value result = real_operation(ex, operation, call->args, call->count);
        if (call->count == 1)
            result = real_rounded(ex, name, call->args[0], result);
        call->result =
            call->instruction->type->kind == IR_FLOAT ? result : opaque_value(ex, result, call->instruction->type);
        return true;
    }
    return false;
}
