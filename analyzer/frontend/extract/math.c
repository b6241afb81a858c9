/* math.c: libm, the intrinsics of the same names, and the helpers behind complex arithmetic. */
#include "analyzer/frontend/extract/extractor.h"

#include "models/base/text.h"

#include <math.h>
#include <string.h>

enum { ANY_COUNT = 0 }; /* a complex number travels in one argument or in two */

typedef struct {
    OpClass op_class;
    unsigned numbers; /* how many arguments it takes, apart from a pointer */
    const char *names;
    enum { WRITES_NOTHING, WRITES_INTEGER, WRITES_REAL } writes; /* through its last argument */
} MathFunction;

/* Each also has the suffixes `f` and `l`. */
static const MathFunction libm_functions[] = {
    {OP_SPECIAL, 1,
     .names = "sqrt cbrt rsqrt exp exp2 exp10 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh "
              "asinh acosh "
              "atanh erf erfc tgamma lgamma j0 j1 y0 y1"},
    {OP_SPECIAL, 2, .names = "hypot pow atan2 jn yn"},
    {OP_SPECIAL, ANY_COUNT,
     .names = "cabs carg cexp clog cpow csqrt csin ccos ctan csinh ccosh ctanh casin cacos catan"},
    {OP_SPECIAL, 1, .names = "lgamma_r lgammaf_r lgammal_r", .writes = WRITES_INTEGER},
    {OP_FMA, 3, .names = "fma"},
    {OP_DIV, 2, .names = "fmod remainder"},
    {OP_DIV, 2, .names = "remquo", .writes = WRITES_INTEGER},
    {OP_ADD, 2, .names = "fdim"},
    {OP_MIN, 2, .names = "fmin"},
    {OP_MAX, 2, .names = "fmax"},
    {OP_ABS, 1, .names = "fabs"},
    {OP_ABS, 2, .names = "copysign"},
    {OP_CONVERT, 1, .names = "floor ceil trunc round roundeven rint nearbyint lround llround lrint llrint ilogb logb"},
    {OP_CONVERT, 2, .names = "ldexp scalbn nextafter"},
    {OP_CONVERT, 1, .names = "frexp", .writes = WRITES_INTEGER},
    {OP_CONVERT, 1, .names = "modf", .writes = WRITES_REAL},
    {OP_COMPARE, 1, .names = "isnan isinf finite __isnan __isinf __finite __fpclassify __signbit"},
    {OP_MOVE, ANY_COUNT, .names = "creal cimag conj"},
};

/* These names are known only after `llvm.`, as are those above. */
static const MathFunction llvm_functions[] = {
    {OP_SPECIAL, ANY_COUNT, .names = "powi"},
    {OP_FMA, ANY_COUNT, .names = "fmuladd"},
    {OP_ADD, ANY_COUNT, .names = "fadd fsub"},
    {OP_MUL, ANY_COUNT, .names = "fmul"},
    {OP_DIV, ANY_COUNT, .names = "fdiv frem"},
    {OP_MIN, ANY_COUNT, .names = "minnum minimum minimumnum"},
    {OP_MAX, ANY_COUNT, .names = "maxnum maximum maximumnum"},
    {OP_CONVERT, ANY_COUNT, .names = "fptosi fptoui sitofp uitofp fpext fptrunc convert canonicalize"},
    {OP_COMPARE, ANY_COUNT, .names = "is fcmp fcmps"},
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
    if (!symbol_matches("__mul?c3 __div?c3", call->symbol) || call->count < 4)
        return false;
    bool divides = text_starts_with(call->symbol, "__div");
    const Value *parts = call->args + call->count - 4;
    Precision precision = call->instruction->operands[call->count - 1].type->precision;
    if (divides && call->count == 4 && ex->frame->function->language == LANGUAGE_FORTRAN && parts[3].is_literal &&
        parts[3].literal == 0) { /* by a real */
        call->result =
            emit_operation(ex, (Operation){OP_DIV, precision, .lanes = 2}, (Value[]){parts[0], parts[2], parts[1]}, 3);
        return true;
    }
    Value products = emit_operation(ex, (Operation){OP_MUL, precision, .lanes = divides ? 6 : 4},
                                    (Value[]){parts[0], parts[2], parts[1]}, 3);
    Value result =
        emit_operation(ex, (Operation){OP_ADD, precision, .lanes = divides ? 3 : 2}, (Value[]){products, parts[3]}, 2);
    if (divides)
        result = emit_operation(ex, (Operation){OP_DIV, precision, .lanes = 2}, &result, 1);
    const IrType *part = call->instruction->operands[call->count - 1].type;
    for (int64_t k = 0; k < 2 && call->count > 4; k++) /* some targets return it through a pointer */
        access_store(ex, (Value){.expr = expr_offset(ex->pool, call->args[0].expr, k * part->bytes)}, part, result,
                     (AccessFlags){0});
    call->result = result;
    return true;
}

static bool call_sine_and_cosine(Extractor *ex, KnownCall *call) {
    if (!symbol_matches("sincos sincosf sincosl", call->symbol) || call->count != 3 ||
        call->instruction->operands[0].type->kind != IR_FLOAT)
        return false;
    const IrType *type = call->instruction->operands[0].type;
    write_results(
        ex, call, type,
        emit_operation(ex, (Operation){OP_SPECIAL, type->precision, .lanes = 2, .name = "sin"}, call->args, 1));
    return true;
}

/* A function that only shares its name with one of libm's takes other arguments. */
static bool fits(const MathFunction *function, const KnownCall *call) {
    size_t pointers = function->writes != WRITES_NOTHING;
    if (function->numbers != ANY_COUNT && call->count != function->numbers + pointers)
        return false;
    for (size_t k = 0; k < call->count; k++)
        if ((call->instruction->operands[k].type->kind == IR_POINTER) != (k + pointers >= call->count))
            return false;
    return true;
}

/* Compilers make a product of `pow(x, 2)` whatever their flags, since that is exact. */
static bool is_square(const KnownCall *call, const char *word) {
    const IrOperand *exponent = call->count == 2 ? &call->instruction->operands[1] : NULL;
    return text_equal(word, "pow") && exponent && exponent->kind == OPERAND_REAL && exponent->real == 2;
}

static void emit_math(Extractor *ex, KnownCall *call, const MathFunction *function, const char *name,
                      const char *word) {
    static const IrType integer = {
        .kind = IR_INTEGER, .precision = PRECISION_INT32, .bits = 32, .lanes = 1, .bytes = 4};
    const IrType *type = working_type(call), *returned = call->instruction->type;
    bool is_intrinsic = text_starts_with(call->symbol, "llvm.");
    size_t count = call->count - (!is_intrinsic && function->writes != WRITES_NOTHING);
    /* A complex number may travel as a vector of two. */
    Operation operation = {function->op_class,
                           type->precision,
                           .lanes = is_intrinsic ? type->lanes : 1,
                           .subtracts = text_starts_with(name, "fsub"),
                           .is_ordered = text_equal(word, "fdim"),
                           .is_rounding = true};
    operation.name = operation.op_class != OP_SPECIAL ? NULL : function->writes != WRITES_NOTHING ? "lgamma" : word;
    Operation product = {OP_MUL, type->precision, .lanes = operation.lanes};
    Value result = is_square(call, word) ? real_operation(ex, product, (Value[]){call->args[0], call->args[0]}, 2)
                                         : real_operation(ex, operation, call->args, count);
    if (call->count == 1)
        result = real_rounded(ex, name, call->args[0], result);
    if (count < call->count) {
        const IrType *written = function->writes == WRITES_INTEGER ? &integer : type;
        write_results(ex, call, written, opaque_value(ex, result, written));
    }
    call->result = returned->kind == IR_FLOAT ? result : opaque_value(ex, result, returned);
}

static bool call_listed(Extractor *ex, KnownCall *call, const char *name, const MathFunction *functions, size_t count) {
    bool is_intrinsic = name != call->symbol;
    size_t length = is_intrinsic ? strcspn(name, ".") : strlen(name);
    bool has_suffix = !is_intrinsic && length > 1 && (name[length - 1] == 'f' || name[length - 1] == 'l');
    for (size_t k = 0; k < count; k++) {
        const char *word = find_word(ex, functions[k].names, name, length);
        word = word || !has_suffix ? word : find_word(ex, functions[k].names, name, length - 1);
        if (word && (is_intrinsic || fits(&functions[k], call))) {
            emit_math(ex, call, &functions[k], name, word);
            return true;
        }
    }
    return false;
}

bool call_math(Extractor *ex, KnownCall *call) {
    static const char strict[] = "llvm.experimental.constrained.";
    if (call_complex(ex, call) || call_sine_and_cosine(ex, call))
        return true;
    if (working_type(call)->kind != IR_FLOAT)
        return false;
    if (symbol_matches("nan nanf nanl", call->symbol) && call->count == 1 &&
        call->instruction->operands[0].type->kind == IR_POINTER) {
        call->result = (Value){.is_literal = true, .literal = NAN};
        return true;
    }
    const char *name = call->symbol;
    name += text_starts_with(name, strict) ? strlen(strict) : text_starts_with(name, "llvm.") ? strlen("llvm.") : 0;
    return (name != call->symbol && call_listed(ex, call, name, llvm_functions, COUNT_OF(llvm_functions))) ||
           call_listed(ex, call, name, libm_functions, COUNT_OF(libm_functions));
}
