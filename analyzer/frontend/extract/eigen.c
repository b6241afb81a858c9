/* eigen.c: Eigen's tuned products, as the BLAS routines that they equal. All else in Eigen is followed as scalar code:
 * see clang/stand_ins/rafter_prelude.hpp. */
#include "analyzer/frontend/extract/dispatch.h"

#include "analyzer/frontend/extract/blas.h"
#include "models/base/text.h"

#include <string.h>

/* Eigen adds up in packets, and so in another order. */
static bool reduce(Extractor *ex, const IrFunction *function, KnownCall *call) {
    return dispatch_follow(ex, function, call, LOOPS_REORDERED, NEST_MAX_DEPTH, NULL);
}

static const Expr *option(Extractor *ex, int64_t value) { return expr_constant(ex->pool, value); }

static bool emit(Extractor *ex, const IrFunction *function, KnownCall *call, const char *name, const Expr *const *args,
                 size_t count) {
    bool is_single = strstr(function->name, ", float, ");
    return blas_emit(ex, call, name, is_single ? PRECISION_FP32 : PRECISION_FP64, args, count);
}

/* The template's arguments: the index; the scalar, order and conjugation of each factor; the result's order and step.
 * An order of 1 is by rows. A result by rows is computed as its transpose, by another call. */
static bool multiply_matrices(Extractor *ex, const IrFunction *function, KnownCall *call) {
    enum { ROWS, COLUMNS, DEPTH, LEFT, LEFT_STRIDE, RIGHT, RIGHT_STRIDE, RESULT, RESULT_STEP, RESULT_STRIDE, COUNT };
    const char *name = function->name;
    if (call->count < COUNT || !symbol_matches("*<*,?double,??,?false,?double,??,?false,?0,?1>::run "
                                               "*<*,?float,??,?false,?float,??,?false,?0,?1>::run",
                                               name))
        return false;
    const char *left = strstr(name, ", false"), *right = strstr(left + 1, ", false");
    const Value *a = call->args;
    const Expr *args[] = {option(ex, BLAS_COLUMN_MAJOR),
                          option(ex, BLAS_NO_TRANSPOSE + (left[-1] == '1')),
                          option(ex, BLAS_NO_TRANSPOSE + (right[-1] == '1')),
                          a[ROWS].expr,
                          a[COLUMNS].expr,
                          a[DEPTH].expr,
                          ex->one,
                          a[LEFT].expr,
                          a[LEFT_STRIDE].expr,
                          a[RIGHT].expr,
                          a[RIGHT_STRIDE].expr,
                          ex->one,
                          a[RESULT].expr,
                          a[RESULT_STRIDE].expr};
    return emit(ex, function, call, "gemm", args, COUNT_OF(args));
}

/* A mapper holds a pointer, and then a stride. */
static const Expr *mapper_field(Extractor *ex, const KnownCall *call, size_t mapper, bool is_stride) {
    const IrOperand *operands = call->instruction->operands;
    const IrType *pointer = operands[mapper].type;
    Value address = {.expr = expr_offset(ex->pool, call->args[mapper].expr, is_stride ? pointer->bytes : 0)};
    return access_load(ex, address, is_stride ? operands[0].type : pointer, (AccessFlags){0}).expr;
}

static bool multiply_vector(Extractor *ex, const IrFunction *function, KnownCall *call) {
    enum { ROWS, COLUMNS, MATRIX, VECTOR, RESULT, RESULT_STEP, COUNT };
    const char *name = function->name;
    if (call->count < COUNT ||
        !symbol_matches("*,?double,?Eigen*>,??,?false,?double,?Eigen* *,?float,?Eigen*>,??,?false,?float,?Eigen*",
                        name))
        return false;
    /* By columns it is the transpose of a matrix by rows, so that the inner loop runs along memory either way. */
    bool by_rows = strstr(name, ", false")[-1] == '1';
    const Value *a = call->args;
    const Expr *args[] = {option(ex, BLAS_ROW_MAJOR),
                          option(ex, BLAS_NO_TRANSPOSE + !by_rows),
                          a[by_rows ? ROWS : COLUMNS].expr,
                          a[by_rows ? COLUMNS : ROWS].expr,
                          ex->one,
                          mapper_field(ex, call, MATRIX, false),
                          mapper_field(ex, call, MATRIX, true),
                          mapper_field(ex, call, VECTOR, false),
                          mapper_field(ex, call, VECTOR, true),
                          ex->one,
                          a[RESULT].expr,
                          a[RESULT_STEP].expr};
    return emit(ex, function, call, "gemv", args, COUNT_OF(args));
}

/* An assignment resizes its destination if need be. In a loop that would make the size and the block of a matrix from
 * outside change with the iterations, so it is taken to have its shape already. Its rows and columns, those that are
 * not constant, follow its pointer. */
static bool keep_shape(Extractor *ex, const IrFunction *function, KnownCall *call) {
    enum { STORAGE, ROWS = 2, COLUMNS, COUNT };
    (void)function;
    Object *object = call->count == COUNT && call->args[STORAGE].expr ? object_of(ex, call->args[STORAGE].expr) : NULL;
    if (!ex->depth || !object || object->array->kind == ARRAY_LOCAL || object->array->kind == ARRAY_HEAP)
        return false;
    const IrType *pointer = call->instruction->operands[STORAGE].type, *index = call->instruction->operands[ROWS].type;
    const Expr *start = expr_sub(ex->pool, call->args[STORAGE].expr, object->base), *differs = NULL;
    if (start->kind != EXPR_CONSTANT || memory_is_stored(ex, object, start, pointer))
        return false;
    for (int64_t field = 0; field < 2; field++) {
        int64_t offset = start->value + pointer->bytes + field * index->bytes;
        const char *path = object_place(ex, object, offset).declared;
        if (!symbol_matches("*.m_storage.m_rows *.m_storage.m_cols", path))
            break;
        const Expr *old = memory_read(ex, object, expr_constant(ex->pool, offset), index).expr;
        const Expr *wanted = call->args[text_ends_with(path, "rows") ? ROWS : COLUMNS].expr;
        if (!old || !wanted || !is_fixed(old) || !is_fixed(wanted))
            return false;
        differs =
            expr_or(ex->pool, differs ? differs : ex->zero, expr_not(ex->pool, expr_equal(ex->pool, old, wanted)));
    }
    if (differs)
        emit_assumption(ex, ASSUMPTION_MODELLED, differs,
                        "a matrix is resized here; the figures are for the shape that it had");
    return differs;
}

typedef struct {
    const Expr *items[8];
    size_t count;
} FewSizes;

static void list_size(const Expr *size, void *context) {
    FewSizes *sizes = context;
    if (sizes->count < COUNT_OF(sizes->items))
        sizes->items[sizes->count++] = size;
}

/* The one that was met later follows, with all that follows it. The first takes their names as aliases,
 * so that a value for any is one for all. */
static void equate(Extractor *ex, const Expr *a, const Expr *b) {
    Size *sizes = ex->nest->sizes.items;
    a = sizes[a->value].fallback ? sizes[a->value].fallback : a;
    b = sizes[b->value].fallback ? sizes[b->value].fallback : b;
    if (a == b || a->kind != EXPR_SIZE || b->kind != EXPR_SIZE)
        return;
    const Expr *first = a->value < b->value ? a : b, *later = first == a ? b : a;
    if (sizes[later->value].kind != SIZE_VARIABLE || sizes[later->value].has_default)
        return;
    VEC_EACH (size, ex->nest->sizes)
        if (size->fallback)
            size->fallback = expr_substitute(ex->pool, size->fallback, later, first);
    sizes[later->value].fallback = first;
    strings_add_once(ex->arena, &sizes[first->value].aliases, sizes[later->value].name);
    VEC_EACH (size, ex->nest->sizes)
        if (size->fallback == first && strings_contain(&sizes[later->value].aliases, size->name))
            strings_add_once(ex->arena, &sizes[first->value].aliases, size->name);
}

/* A statement that runs only at some sizes says nothing of the others. */
void eigen_take_assertion(Extractor *ex, const Expr *condition) {
    const Frame *outermost = ex->frame;
    while (outermost->caller && outermost->caller->function->is_library)
        outermost = outermost->caller;
    if (!is_fixed(condition) || expr_has(outermost->facts, EXPR_SIZE) || depends_on_data(outermost->facts))
        return;
    FewSizes sizes = {0};
    expr_each(condition, EXPR_SIZE, list_size, &sizes);
    for (size_t i = 0; i < sizes.count; i++)
        for (size_t j = 0; j < i; j++) {
            const Expr *equal = expr_equal(ex->pool, sizes.items[i], sizes.items[j]);
            if (condition != ex->zero && expr_and(ex->pool, condition, expr_not(ex->pool, equal)) == ex->zero)
                equate(ex, sizes.items[i], sizes.items[j]);
        }
}

/* The blocks' sizes come from the caches of the machine that runs it. Skipping that leaves one block, which is doubted
 * wherever the kernel that would use it is reached. */
const DispatchRow eigen_rows[] = {
    {multiply_matrices, "Eigen::internal::general_matrix_matrix_product<*>::run"},
    {multiply_vector, "Eigen::internal::general_matrix_vector_product<*>::run"},
    {keep_shape, "Eigen::DenseStorage<*>::resize"},
    {reduce, "Eigen::internal::redux_impl<*>::run*"},
    {dispatch_skip, "Eigen::internal::computeProductBlockingSizes<* Eigen::internal::throw_std_bad_alloc "
                    "Eigen::internal::check_rows_cols_for_overflow<* Eigen::internal::check_size_for_overflow<*"},
    {dispatch_doubt, "Eigen::internal::gebp_kernel<*>::operator()"},
    {0},
};
