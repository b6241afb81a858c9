/* blas.c: the common CBLAS routines as the loop nests that define them. Their counts are the customary ones, which
 * leave out the scaling by alpha and beta: 2mnk for a matrix product. */
#include "analyzer/frontend/extract/extractor.h"

#include <string.h>

enum { ROW_MAJOR = 101, NO_TRANSPOSE = 111, MAX_RANK = 3, NONE = -1 };

/* A vector runs along one loop. A matrix has its rows along one and its columns along another. */
typedef struct {
    int pointer; /* the argument; its increment or leading dimension follows it */
    int rows, columns;
    int transpose; /* the argument that says so, or NONE */
} Operand;

typedef struct {
    const char *name;
    int argument_count, rank;
    int trips[MAX_RANK]; /* the argument that bounds each loop, outermost first */
    OpClass op_class;
    Operand inputs[2], output; /* a pointer of 0 is absent; with no output, the result is a sum */
    bool updates;
} Routine;

#define VECTOR(pointer, loop) {pointer, loop, NONE, NONE}

static const Routine routines[] = {
    {"gemm", 14, 3, {3, 5, 4}, OP_FMA, {{7, 0, 1, 1}, {9, 1, 2, 2}}, {12, 0, 2, NONE}, true},
    {"syrk", 11, 3, {3, 4, 3}, OP_FMA, {{6, 0, 1, 2}, {6, 2, 1, 2}}, {9, 0, 2, NONE}, true},
    {"gemv", 12, 2, {2, 3}, OP_FMA, {{5, 0, 1, NONE}, VECTOR(7, 1)}, VECTOR(10, 0), true},
    {"ger", 10, 2, {1, 2}, OP_FMA, {VECTOR(4, 0), VECTOR(6, 1)}, {8, 0, 1, NONE}, true},
    {"axpy", 6, 1, {0}, OP_FMA, {VECTOR(2, 0)}, VECTOR(4, 0), true},
    {"scal", 4, 1, {0}, OP_MUL, {VECTOR(2, 0)}, VECTOR(2, 0), false},
    {"copy", 5, 1, {0}, OP_MOVE, {VECTOR(1, 0)}, VECTOR(3, 0), false},
    {"dot", 5, 1, {0}, OP_FMA, {VECTOR(1, 0), VECTOR(3, 0)}, {0}, false},
    {"nrm2", 3, 1, {0}, OP_FMA, {VECTOR(1, 0), VECTOR(1, 0)}, {0}, false},
    {"asum", 3, 1, {0}, OP_ADD, {VECTOR(1, 0)}, {0}, false},
};

typedef struct {
    Extractor *ex;
    const KnownCall *call;
    const Routine *routine;
    const IrType *element;
    const Expr *iterators[MAX_RANK];
} Nesting;

static const Expr *argument_is(const Nesting *n, int argument, int64_t value) {
    return expr_equal(n->ex->pool, n->call->args[argument].expr, expr_constant(n->ex->pool, value));
}

static Value element_address(const Nesting *n, Operand operand) {
    ExprPool *pool = n->ex->pool;
    const Expr *stride = n->call->args[operand.pointer + 1].expr, *row = n->iterators[operand.rows], *index;
    if (operand.columns != NONE) {
        const Expr *column = n->iterators[operand.columns], *by_rows = argument_is(n, 0, ROW_MAJOR);
        if (operand.transpose != NONE)
            by_rows = expr_if(pool, argument_is(n, operand.transpose, NO_TRANSPOSE), by_rows, expr_not(pool, by_rows));
        index = expr_select(pool, by_rows, expr_add(pool, expr_mul(pool, row, stride), column),
                            expr_add(pool, expr_mul(pool, column, stride), row));
    } else {
        if (strcmp(n->routine->name, "gemv") == 0) /* transposing the matrix swaps the vectors' loops */
            row = expr_select(pool, argument_is(n, 1, NO_TRANSPOSE), row, n->iterators[!operand.rows]);
        index = expr_mul(pool, row, expr_max(pool, stride, expr_scale(pool, stride, -1)));
    }
    return (Value){.expr =
                       expr_add(pool, n->call->args[operand.pointer].expr, expr_scale(pool, index, n->element->bytes))};
}

static Value emit_body(const Nesting *n) {
    const Routine *routine = n->routine;
    Extractor *ex = n->ex;
    Value operands[NODE_MAX_OPERANDS] = {0};
    for (size_t k = 0; k < COUNT_OF(routine->inputs); k++)
        if (routine->inputs[k].pointer)
            operands[k] = access_load(ex, element_address(n, routine->inputs[k]), n->element, (AccessFlags){0});
    if (routine->updates)
        operands[2] = access_load(ex, element_address(n, routine->output), n->element, (AccessFlags){0});
    Value result = emit_operation(ex, (Operation){routine->op_class, n->element->precision, .lanes = 1}, operands, 3);
    if (routine->output.pointer)
        access_store(ex, element_address(n, routine->output), n->element, result, (AccessFlags){0});
    return (Value){.source = result.source};
}

static Value emit_loops(Nesting *n, int level) {
    if (level == n->routine->rank || level == MAX_RANK)
        return emit_body(n);
    const Expr *trips = n->call->args[n->routine->trips[level]].expr;
    if (level == 2 && strcmp(n->routine->name, "syrk") == 0) /* one triangle of the result */
        trips = expr_offset(n->ex->pool, n->iterators[0], 1);
    SavedContext scope = enter_implied_loop(n->ex, LOOP_ROUTINE, n->call->symbol, trips, &n->iterators[level]);
    n->ex->loops[n->ex->depth - 1]->loop.variable = level == 0                      ? "rows"
                                                    : level + 1 == n->routine->rank ? "columns"
                                                                                    : "depth";
    Value result = emit_loops(n, level + 1);
    leave_loop(n->ex, scope);
    return result;
}

bool call_blas(Extractor *ex, KnownCall *call) {
    static const IrType single = {.kind = IR_FLOAT, .precision = PRECISION_FP32, .bits = 32, .lanes = 1, .bytes = 4};
    static const IrType twice = {.kind = IR_FLOAT, .precision = PRECISION_FP64, .bits = 64, .lanes = 1, .bytes = 8};
    if (!symbol_matches("cblas_s* cblas_d*", call->symbol) || ex->depth + MAX_RANK > NEST_MAX_DEPTH)
        return false;
    const char *type = call->symbol + strlen("cblas_");
    for (size_t k = 0; k < call->count; k++)
        if (!call->args[k].expr && call->instruction->operands[k].type->kind != IR_FLOAT)
            return false;
    for (size_t k = 0; k < COUNT_OF(routines); k++)
        if (strcmp(type + 1, routines[k].name) == 0 && call->count == (size_t)routines[k].argument_count) {
            Nesting nesting = {ex, call, &routines[k], *type == 's' ? &single : &twice, {0}};
            call->result = emit_loops(&nesting, 0);
            call->result.varies = all_open_loops(ex);
            return true;
        }
    return false;
}
