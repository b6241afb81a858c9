#include "models/search/kernel_edits.h"

#include "models/base/integer.h"
#include "models/kernel/simplify.h"
#include "models/nest/copy.h"
#include "models/nest/tree.h"

enum { ROW_ALIGNMENT = 32 }; /* elements, so that each row of a transposed array starts a line */

typedef struct KernelEdit KernelEdit;
struct KernelEdit {
    Nest *nest;
    Node *launch;
    Launch *header; /* of that launch, which may be changed */

    /* For a walk over the accesses to one array, or to dynamic shared memory if that is NULL: */
    const Array *array;
    void (*visit)(KernelEdit *edit, const RangeScope *scope, Access *access);
    const Expr *row;
    int64_t row_bytes, widest, narrowest, rows;
    double reach;
    bool has_failed;
};

static KernelEdit edit_begin(Arena *arena, const Nest *nest, const Node *launch) {
    KernelEdit edit = {.nest = nest_copy(arena, nest), .narrowest = INT64_MAX};
    NodeList path = tree_path(arena, edit.nest, launch->id);
    edit.launch = VEC_LAST(path);
    edit.launch->loop.launch = edit.header = arena_copy(arena, launch->loop.launch, sizeof(Launch));
    return edit;
}

static bool is_walked(const KernelEdit *edit, const Array *array) {
    return edit->array ? array->index == edit->array->index : array->space == SPACE_SHARED && !array->bytes;
}

static void walk(KernelEdit *edit, RangeScope *scope, const NodeList *nodes) {
    VEC_EACH (item, *nodes) {
        Node *node = *item;
        if (node->kind == NODE_ACCESS && is_walked(edit, node->access.array)) {
            edit->visit(edit, scope, &node->access);
        } else if (node->kind == NODE_GUARD) {
            walk(edit, scope, &node->guard.body);
        } else if (node->kind == NODE_LOOP && range_enter(scope, &node->loop)) {
            walk(edit, scope, &node->loop.body);
            scope->depth--;
        }
    }
}

static void edit_accesses(KernelEdit *edit, const Bindings *bindings,
                          void (*visit)(KernelEdit *edit, const RangeScope *scope, Access *access)) {
    edit->visit = visit;
    walk(edit, &(RangeScope){.bindings = bindings}, &edit->nest->body);
}

static void find_warp_work(Node *node, void *context) {
    *(bool *)context |= node->kind == NODE_OPERATION &&
                        (node->operation.is_matrix || (node_is_move(node) && node->operation.move == MOVE_SHUFFLE));
}

bool kernel_relies_on_warps(const Node *launch) {
    bool found = false;
    nodes_walk(&launch->loop.body, find_warp_work, &found);
    return found;
}

const Nest *kernel_exchange_threads(Arena *arena, const Nest *nest, const Node *launch) {
    if (kernel_relies_on_warps(launch) ||
        !nodes_move_with(&launch->loop.body, launch_loops(launch).block[1]->loop.iterator))
        return NULL;
    KernelEdit edit = edit_begin(arena, nest, launch);
    LaunchLoops loops = launch_loops(edit.launch);
    Loop *x = &loops.block[0]->loop, *y = &loops.block[1]->loop, before = *x;
    x->iterator = x->variable_value = y->iterator;
    x->upper = y->upper;
    y->iterator = y->variable_value = before.iterator;
    y->upper = before.upper;
    return edit.nest;
}

static void measure_widths(KernelEdit *edit, const RangeScope *scope, Access *access) {
    (void)scope;
    edit->widest = int_max(edit->widest, access->bytes);
    edit->narrowest = int_min(edit->narrowest, access->bytes);
}

static void count_rows(KernelEdit *edit, const RangeScope *scope, Access *access) {
    ExprDivision place = expr_divide(edit->nest->pool, access->offset, edit->row);
    ValueRange rows = range_of(scope, place.quotient), within = range_of(scope, place.remainder);
    edit->has_failed |= !(rows.high < INT32_MAX) || !(within.low >= 0) || expr_has(access->offset, EXPR_DATA);
    edit->rows = edit->has_failed ? 0 : int_max(edit->rows, (int64_t)rows.high + 1);
}

static void move_access(Access *access, const Expr *offset, const Expr *orderly_offset) {
    access->offset = offset;
    access->orderly_offset = orderly_offset;
    access->subscripts = NULL;
}

static void transpose_access(KernelEdit *edit, const RangeScope *scope, Access *access) {
    (void)scope;
    ExprPool *pool = edit->nest->pool;
    ExprDivision place = expr_divide(pool, access->offset, edit->row);
    const Expr *offset =
        expr_add(pool, expr_scale(pool, place.quotient, edit->widest), expr_scale(pool, place.remainder, edit->rows));
    edit->has_failed |= expr_has(offset, EXPR_UNKNOWN);
    move_access(access, offset, offset);
}

const Nest *kernel_transpose_array(Arena *arena, const Nest *nest, const Bindings *bindings, const Node *launch,
                                   const Access *access) {
    KernelEdit edit = edit_begin(arena, nest, launch);
    const Expr *terms[2], *thread = launch_loops(edit.launch).block[0]->loop.iterator;
    if (expr_polynomial_in(edit.nest->pool, access->offset, thread, terms, 1) != 1 ||
        !bindings_evaluate(bindings, terms[1], &edit.row_bytes) || edit.row_bytes <= access->bytes)
        return NULL;
    edit.array = access->array;
    edit.row = terms[1];
    edit_accesses(&edit, bindings, measure_widths);
    edit_accesses(&edit, bindings, count_rows);
    if (edit.has_failed || edit.widest != edit.narrowest)
        return NULL;
    edit.rows = int_ceil_div(edit.rows, ROW_ALIGNMENT) * ROW_ALIGNMENT;
    edit_accesses(&edit, bindings, transpose_access);
    edit.nest->arrays.items[access->array->index]->bytes = NULL;
    return edit.has_failed ? NULL : edit.nest;
}

static const Expr *padded(const KernelEdit *edit, const RangeScope *scope, const Expr *offset) {
    ExprPool *pool = edit->nest->pool;
    const Expr *row = simplify_exactly(pool, scope, expr_floor_div(pool, offset, edit->row));
    return expr_add(pool, offset, expr_scale(pool, row, edit->widest));
}

static void pad_access(KernelEdit *edit, const RangeScope *scope, Access *access) {
    move_access(access, padded(edit, scope, access->offset), padded(edit, scope, access->orderly_offset));
    edit->has_failed |= expr_has(access->offset, EXPR_UNKNOWN);
}

const Nest *kernel_pad_shared(Arena *arena, const Nest *nest, const Bindings *bindings, const Node *launch,
                              const Array *array, int64_t row_bytes, int64_t *gap_bytes) {
    KernelEdit edit = edit_begin(arena, nest, launch);
    ExprPool *pool = edit.nest->pool;
    edit.array = array;
    edit.row = expr_constant(pool, row_bytes);
    edit_accesses(&edit, bindings, measure_widths);
    if (!edit.widest || row_bytes % edit.widest)
        return NULL;
    edit_accesses(&edit, bindings, pad_access);
    const Expr **bytes = array->bytes ? &edit.nest->arrays.items[array->index]->bytes : &edit.header->shared_bytes;
    if (*bytes)
        *bytes = expr_add(pool, *bytes, expr_scale(pool, expr_floor_div(pool, *bytes, edit.row), edit.widest));
    *gap_bytes = edit.widest;
    return edit.has_failed ? NULL : edit.nest;
}

const Nest *kernel_bound_launch(Arena *arena, const Nest *nest, const Node *launch, int64_t threads, int64_t blocks) {
    KernelEdit edit = edit_begin(arena, nest, launch);
    edit.header->most_threads = threads;
    edit.header->least_blocks = blocks;
    return edit.nest;
}

const Nest *kernel_set_shared(Arena *arena, const Nest *nest, const Node *launch, int64_t bytes) {
    KernelEdit edit = edit_begin(arena, nest, launch);
    VEC_EACH (array, edit.nest->arrays)
        if ((*array)->space == SPACE_SHARED)
            (*array)->bytes = NULL;
    edit.header->shared_bytes = expr_constant(edit.nest->pool, bytes);
    return edit.nest;
}

static void measure_reach(KernelEdit *edit, const RangeScope *scope, Access *access) {
    edit->reach = fmax(edit->reach, (double)(range_of(scope, access->offset).high + access->bytes));
}

double kernel_dynamic_reach(const Nest *nest, const Bindings *bindings) {
    KernelEdit survey = {.visit = measure_reach};
    walk(&survey, &(RangeScope){.bindings = bindings}, &nest->body);
    return isfinite(survey.reach) ? survey.reach : 0;
}
