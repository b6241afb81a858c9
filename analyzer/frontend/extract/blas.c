/* blas.c: the common BLAS routines, by their C and Fortran names, as the loop nests that define them. Their counts are
 * the customary ones, which leave out the scaling by alpha and beta: 2mnk for a matrix product. */
#include "analyzer/frontend/extract/blas.h"

#include "analyzer/frontend/extract/library.h"
#include "models/base/text.h"

#include <string.h>

enum { MAX_RANK = 3, MAX_ARGUMENTS = 14, NONE = -1 };

/* Arguments are numbered as in CBLAS. Fortran has no order, and passes the rest by reference. */
typedef enum {
    BLAS_ORDER = 'o',
    BLAS_TRANSPOSE = 't',
    BLAS_TRIANGLE = 'u',
    BLAS_INTEGER = 'i',
    BLAS_ALPHA = 'a',
    BLAS_BETA = 'b',
    BLAS_ARRAY = 'p',
} BlasArgument;

/* A vector runs along one loop. A matrix has its rows along one and its columns along another. */
typedef struct {
    int pointer; /* the argument; its increment or leading dimension follows it */
    int rows, columns;
    int transpose; /* the argument that says so, or NONE */
} Operand;

typedef struct {
    const char *name, *arguments; /* a BlasArgument for each */
    int rank;
    int trips[MAX_RANK]; /* the argument that bounds each loop, outermost first */
    OpClass op_class;
    Operand inputs[2], output; /* a pointer of 0 is absent; with no output, the result is a sum */
    bool updates;
} Routine;

#define VECTOR(pointer, loop) {pointer, loop, NONE, NONE}

static const Routine routines[] = {
    {"gemm", "ottiiiapipibpi", 3, {3, 5, 4}, OP_FMA, {{7, 0, 1, 1}, {9, 1, 2, 2}}, {12, 0, 2, NONE}, true},
    {"syrk", "outiiapibpi", 3, {3, 4, 3}, OP_FMA, {{6, 0, 1, 2}, {6, 2, 1, 2}}, {9, 0, 2, NONE}, true},
    {"gemv", "otiiapipibpi", 2, {2, 3}, OP_FMA, {{5, 0, 1, NONE}, VECTOR(7, 1)}, VECTOR(10, 0), true},
    {"ger", "oiiapipipi", 2, {1, 2}, OP_FMA, {VECTOR(4, 0), VECTOR(6, 1)}, {8, 0, 1, NONE}, true},
    {"axpy", "iapipi", 1, {0}, OP_FMA, {VECTOR(2, 0)}, VECTOR(4, 0), true},
    {"scal", "iapi", 1, {0}, OP_MUL, {VECTOR(2, 0)}, VECTOR(2, 0), false},
    {"copy", "ipipi", 1, {0}, OP_MOVE, {VECTOR(1, 0)}, VECTOR(3, 0), false},
    {"dot", "ipipi", 1, {0}, OP_FMA, {VECTOR(1, 0), VECTOR(3, 0)}, {0}, false},
    {"nrm2", "ipi", 1, {0}, OP_FMA, {VECTOR(1, 0), VECTOR(1, 0)}, {0}, false},
    {"asum", "ipi", 1, {0}, OP_ADD, {VECTOR(1, 0)}, {0}, false},
};

typedef struct {
    Extractor *ex;
    const KnownCall *call;
    const Routine *routine;
    const IrType *element;
    const Expr *args[MAX_ARGUMENTS]; /* the integers and arrays */
    bool overwrites;                 /* beta is 0, so what the output held is not read */
    const char *doubt;
    const Expr *iterators[MAX_RANK];
} Nesting;

static const Expr *argument_is(const Nesting *n, int argument, int64_t value) {
    return expr_equal(n->ex->pool, n->args[argument], expr_constant(n->ex->pool, value));
}

static Value element_address(const Nesting *n, Operand operand) {
    ExprPool *pool = n->ex->pool;
    const Expr *stride = n->args[operand.pointer + 1], *row = n->iterators[operand.rows], *index;
    if (operand.columns != NONE) {
        const Expr *column = n->iterators[operand.columns], *by_rows = argument_is(n, 0, BLAS_ROW_MAJOR);
        if (operand.transpose != NONE)
            by_rows =
                expr_if(pool, argument_is(n, operand.transpose, BLAS_NO_TRANSPOSE), by_rows, expr_not(pool, by_rows));
        else if (n->routine->arguments[1] == BLAS_TRIANGLE) /* the loops run over the lower one */
            by_rows = expr_if(pool, argument_is(n, 1, BLAS_UPPER), expr_not(pool, by_rows), by_rows);
        index = expr_select(pool, by_rows, expr_add(pool, expr_mul(pool, row, stride), column),
                            expr_add(pool, expr_mul(pool, column, stride), row));
    } else {
        if (strcmp(n->routine->name, "gemv") == 0) /* transposing the matrix swaps the vectors' loops */
            row = expr_select(pool, argument_is(n, 1, BLAS_NO_TRANSPOSE), row, n->iterators[!operand.rows]);
        index = expr_mul(pool, row, expr_max(pool, stride, expr_scale(pool, stride, -1)));
    }
    return (Value){.expr = expr_add(pool, n->args[operand.pointer], expr_scale(pool, index, n->element->bytes))};
}

/* Where beta is 0, the first term of each sum is added to nothing. */
static Value load_output(const Nesting *n) {
    Extractor *ex = n->ex;
    const Expr *reach = ex->reach, *term = n->iterators[1];
    if (strcmp(n->routine->name, "gemv") == 0)
        term = expr_select(ex->pool, argument_is(n, 1, BLAS_NO_TRANSPOSE), term, n->iterators[0]);
    if (n->overwrites)
        ex->reach = expr_and(ex->pool, reach, expr_less(ex->pool, ex->zero, term));
    Value sum = access_load(ex, element_address(n, n->routine->output), n->element, (AccessFlags){0});
    ex->reach = reach;
    return sum;
}

static Value emit_body(const Nesting *n) {
    const Routine *routine = n->routine;
    Extractor *ex = n->ex;
    Value operands[NODE_MAX_OPERANDS] = {0};
    for (size_t k = 0; k < COUNT_OF(routine->inputs); k++)
        if (routine->inputs[k].pointer)
            operands[k] = access_load(ex, element_address(n, routine->inputs[k]), n->element, (AccessFlags){0});
    if (routine->updates)
        operands[2] = load_output(n);
    Value result = emit_operation(ex, (Operation){routine->op_class, n->element->precision, .lanes = 1}, operands, 3);
    if (routine->output.pointer)
        access_store(ex, element_address(n, routine->output), n->element, result, (AccessFlags){0});
    return (Value){.source = result.source};
}

static Value emit_loops(Nesting *n, int level) {
    if (level == n->routine->rank || level == MAX_RANK)
        return emit_body(n);
    const Expr *trips = n->args[n->routine->trips[level]];
    if (level == 2 && strcmp(n->routine->name, "syrk") == 0) /* one triangle of the result */
        trips = expr_offset(n->ex->pool, n->iterators[0], 1);
    SavedContext scope = enter_implied_loop(n->ex, LOOP_ROUTINE, n->call->symbol, trips, &n->iterators[level]);
    if (!n->ex->probes)
        n->ex->loops[n->ex->depth - 1]->loop.variable = level == 0                      ? "rows"
                                                        : level + 1 == n->routine->rank ? "columns"
                                                                                        : "depth";
    Value result = emit_loops(n, level + 1);
    leave_loop(n->ex, scope);
    return result;
}

/* `code` if the character at `address` is `letter` in either case, else the code after it. */
static const Expr *read_option(Extractor *ex, Value address, char letter, int64_t code) {
    static const IrType byte = {.kind = IR_INTEGER, .precision = PRECISION_INT8, .bits = 8, .lanes = 1, .bytes = 1};
    ExprPool *pool = ex->pool;
    const Expr *given = access_peek(ex, address, &byte);
    if (!given)
        return NULL;
    const Expr *is_letter = expr_or(pool, expr_equal(pool, given, expr_constant(pool, letter)),
                                    expr_equal(pool, given, expr_constant(pool, letter - 'A' + 'a')));
    return expr_select(pool, is_letter, expr_constant(pool, code), expr_constant(pool, code + 1));
}

typedef enum { FACTOR_GENERAL, FACTOR_ZERO, FACTOR_UNCLEAR } BlasFactor;

/* A factor passed by reference is 0 if it is that constant, or a local of the caller's that is never anything else. */
static BlasFactor factor_behind(const Extractor *ex, const IrOperand *pointer) {
    if (pointer->kind == OPERAND_GLOBAL) {
        const IrGlobal *global = pointer->global->resolved;
        const IrOperand *first = global->initials.count ? &global->initials.items[0].value : NULL;
        bool is_zero = first && first->kind == OPERAND_REAL && first->real == 0;
        return !is_zero ? FACTOR_GENERAL : global->is_constant ? FACTOR_ZERO : FACTOR_UNCLEAR;
    }
    const IrBody *body = ex->frame->function->body;
    if (pointer->kind != OPERAND_SLOT)
        return FACTOR_GENERAL;
    const IrInstruction *local = body->definitions[pointer->slot];
    if (!local || local->opcode != IR_ALLOCA) {
        const Object *object = object_of(ex, ex->frame->values[pointer->slot].expr);
        return object && object->array->kind == ARRAY_ARGUMENT ? FACTOR_GENERAL : FACTOR_UNCLEAR;
    }
    size_t stores = 0, zeros = 0;
    VEC_EACH (block, body->blocks)
        VEC_EACH (store, (*block)->instructions)
            if (store->opcode == IR_STORE && store->operands[1].kind == OPERAND_SLOT &&
                store->operands[1].slot == pointer->slot) {
                const IrOperand *stored = &store->operands[0];
                Value value = stored->kind == OPERAND_SLOT
                                  ? ex->frame->values[stored->slot]
                                  : (Value){.is_literal = stored->kind == OPERAND_REAL, .literal = stored->real};
                stores++;
                zeros += value.is_literal && value.literal == 0;
            }
    return !zeros ? FACTOR_GENERAL : zeros == stores ? FACTOR_ZERO : FACTOR_UNCLEAR;
}

static void take_factor(Nesting *n, BlasArgument role, BlasFactor factor) {
    if (role == BLAS_ALPHA && factor == FACTOR_ZERO)
        n->doubt = "is assumed to do all its work, though alpha is 0";
    if (role == BLAS_BETA && factor == FACTOR_UNCLEAR)
        n->doubt = "is assumed to read its output, though beta may be 0";
    n->overwrites |= role == BLAS_BETA && factor == FACTOR_ZERO;
}

static bool take_c_arguments(Nesting *n) {
    const char *roles = n->routine->arguments;
    if (n->call->count != strlen(roles))
        return false;
    for (size_t k = 0; roles[k]; k++) {
        Value value = n->call->args[k];
        bool is_factor = roles[k] == BLAS_ALPHA || roles[k] == BLAS_BETA;
        if (n->call->instruction->operands[k].type->kind != (is_factor                ? IR_FLOAT
                                                             : roles[k] == BLAS_ARRAY ? IR_POINTER
                                                                                      : IR_INTEGER))
            return false;
        n->args[k] = value.expr;
        take_factor(n, roles[k], value.is_literal && value.literal == 0 ? FACTOR_ZERO : FACTOR_GENERAL);
    }
    return true;
}

/* The lengths of the options' texts may follow. */
static bool take_fortran_arguments(Nesting *n) {
    static const IrType integer = {
        .kind = IR_INTEGER, .precision = PRECISION_INT32, .bits = 32, .lanes = 1, .bytes = 4};
    static const IrType wide = {.kind = IR_INTEGER, .precision = PRECISION_INT64, .bits = 64, .lanes = 1, .bytes = 8};
    Extractor *ex = n->ex;
    size_t skipped = n->routine->arguments[0] == BLAS_ORDER;
    const char *roles = n->routine->arguments + skipped;
    if (n->call->count < strlen(roles))
        return false;
    n->args[0] = expr_constant(ex->pool, BLAS_COLUMN_MAJOR);
    for (size_t k = 0; k < n->call->count; k++)
        if ((n->call->instruction->operands[k].type->kind == IR_POINTER) != (k < strlen(roles)))
            return false;
    for (size_t k = 0; roles[k]; k++) {
        Value address = n->call->args[k];
        const Expr *value = address.expr;
        if (roles[k] == BLAS_INTEGER) {
            const Object *object = object_of(ex, value);
            const SourceType *declared = object ? object_place(ex, object, expr_constant_term(value)).type : NULL;
            value = access_peek(ex, address, declared && declared->bytes == wide.bytes ? &wide : &integer);
        } else if (roles[k] == BLAS_TRANSPOSE || roles[k] == BLAS_TRIANGLE) {
            value = roles[k] == BLAS_TRIANGLE ? read_option(ex, address, 'U', BLAS_UPPER)
                                              : read_option(ex, address, 'N', BLAS_NO_TRANSPOSE);
        } else if (roles[k] != BLAS_ARRAY) {
            take_factor(n, roles[k], factor_behind(ex, &n->call->instruction->operands[k]));
        }
        if (!value)
            return false;
        n->args[skipped + k] = value;
    }
    return true;
}

static const IrType single = {.kind = IR_FLOAT, .precision = PRECISION_FP32, .bits = 32, .lanes = 1, .bytes = 4};
static const IrType twice = {.kind = IR_FLOAT, .precision = PRECISION_FP64, .bits = 64, .lanes = 1, .bytes = 8};

bool blas_emit(Extractor *ex, KnownCall *call, const char *name, Precision precision, const Expr *const *args,
               size_t count) {
    Nesting nesting = {ex, call, routines, .element = precision == PRECISION_FP32 ? &single : &twice};
    while (!text_equal(nesting.routine->name, name))
        nesting.routine++;
    for (size_t k = 0; k < count; k++) {
        if (!args[k])
            return false;
        nesting.args[k] = args[k];
    }
    if (ex->depth + MAX_RANK > NEST_MAX_DEPTH)
        return false;
    call->result = emit_loops(&nesting, 0);
    return true;
}

bool call_blas(Extractor *ex, KnownCall *call) {
    bool is_c = text_starts_with(call->symbol, "cblas_");
    const char *type = call->symbol + (is_c ? strlen("cblas_") : 0);
    if ((*type != 's' && *type != 'd') || ex->depth + MAX_RANK > NEST_MAX_DEPTH)
        return false;
    for (size_t k = 0; k < COUNT_OF(routines); k++) {
        const char *suffix = text_starts_with(type + 1, routines[k].name) ? type + 1 + strlen(routines[k].name) : NULL;
        if (!suffix || (*suffix && !symbol_matches("_ 64_ _64 _64_", suffix)))
            continue;
        Nesting nesting = {ex, call, &routines[k], .element = *type == 's' ? &single : &twice};
        if (!(is_c ? take_c_arguments : take_fortran_arguments)(&nesting))
            return false;
        if (nesting.doubt)
            library_assume(ex, call, NULL, nesting.doubt);
        call->result = emit_loops(&nesting, 0);
        call->result.varies = all_open_loops(ex);
        return true;
    }
    return false;
}
