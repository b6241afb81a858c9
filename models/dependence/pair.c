#include "models/dependence/pair.h"

#include "models/base/integer.h"
#include "models/nest/tree.h"

#include <isl/options.h>
#include <math.h>

/* isl counts allocations and pivots. This is up to a second's worth. */
enum { MOST_ISL_OPERATIONS = 4000000 };
/* Of those, for a search whose budget is nearly spent. */
static const double least_share = 0.05;
/* isl does not say how many operations it has used. So a search in n dimensions is charged SEARCH_STEPS * n * n steps
 * of the budget, and using them all up is charged SPENT_STEPS. */
enum { SPENT_STEPS = 200000000, SEARCH_STEPS = 300 };
/* The loops around two accesses. Each operation costs far more in more dimensions. */
enum { MOST_DIMENSIONS = 28 };
/* For values other than sizes that are not affine, but the same on both sides. */
enum { SPARE_SYMBOLS = 2 };

static PairSpace space_for(const PairTest *test, const DependenceEnd *first, const DependenceEnd *second,
                           const Expr *const *sizes) {
    return (PairSpace){.arena = test->arena,
                       .pool = test->pool,
                       .ctx = test->ctx,
                       .sizes = sizes,
                       .most_symbols =
                           (size_t)int_min((sizes ? 0 : (int64_t)test->size_count) + SPARE_SYMBOLS, SPACE_MAX_SYMBOLS),
                       .context = list_loops(test->arena, test->context),
                       .loops = {list_loops(test->arena, first->path), list_loops(test->arena, second->path)}};
}

/* In bytes, so that fields and vectors need no special case. */
static const Expr *offset_in_row(ExprPool *pool, const DependenceEnd *end) {
    const Access *access = end->access;
    const Expr *offset = access->offset;
    for (int k = 0; k + 1 < access->array->rank; k++)
        offset = expr_sub(pool, offset, expr_mul(pool, end->subscripts[k], access->array->stride_bytes[k]));
    return offset;
}

/* Where [start, end) sticks out of [0, limit). */
static isl_set *outside(PairSpace *space, const Expr *start, const Expr *end, const Expr *limit) {
    const Expr *zero = expr_constant(space->pool, 0);
    return isl_set_union(sets_compare(space, start, SIDE_FIRST, RELATION_LESS, zero, SIDE_FIRST),
                         sets_compare(space, limit, SIDE_FIRST, RELATION_LESS, end, SIDE_FIRST));
}

/* Subscripts can be compared one by one only if none runs over into the next. That is tested at the sizes given: it
 * cannot hold for all, since nothing in `a[i * lda + j]` says that a row is no longer than lda. */
static bool stays_in_bounds(const PairTest *test, const DependenceEnd *end) {
    const Access *access = end->access;
    const Expr *const *strides = access->array->stride_bytes;
    int rank = access->array->rank;
    ExprPool *pool = test->pool;
    PairSpace space = space_for(test, end, &(DependenceEnd){0}, test->sizes);
    const Expr *start = offset_in_row(pool, end);
    isl_set *beyond = outside(&space, start, expr_offset(pool, start, access->bytes), strides[rank - 2]);
    for (int k = 1; k + 1 < rank; k++) {
        start = expr_mul(pool, end->subscripts[k], strides[k]);
        beyond = isl_set_union(beyond, outside(&space, start, expr_add(pool, start, strides[k]), strides[k - 1]));
    }
    beyond = isl_set_intersect(beyond, sets_domain(&space, &test->context, SIDE_FIRST));
    beyond = isl_set_intersect(beyond, sets_domain(&space, &end->path, SIDE_FIRST));
    bool stays = isl_set_is_empty(beyond) == isl_bool_true;
    isl_set_free(beyond);
    return stays;
}

/* A flat address does not say whether it is near the end of one row or before the start of the next, so where the
 * front end's reading runs over, the rows on either side are tried. */
static bool has_subscripts(const PairTest *test, DependenceEnd *end) {
    static const int shifts[] = {0, -1, 1};
    int rank = end->access->array->rank;
    for (size_t k = 0; k < COUNT_OF(shifts) && !end->subscripts_tested && end->access->subscripts && rank > 1; k++) {
        const Expr **subscripts = arena_copy(test->arena, end->access->subscripts, (size_t)rank * sizeof *subscripts);
        subscripts[rank - 2] = expr_offset(test->pool, subscripts[rank - 2], shifts[k]);
        end->subscripts = subscripts;
        if (stays_in_bounds(test, end))
            break;
        end->subscripts = NULL;
    }
    end->subscripts_tested = true;
    return end->subscripts;
}

static isl_set *same_bytes(PairSpace *space, const DependenceEnd *first, const DependenceEnd *second,
                           bool by_subscripts) {
    const Access *a = first->access, *b = second->access;
    ExprPool *pool = space->pool;
    const Expr *a_start = by_subscripts ? offset_in_row(pool, first) : a->offset;
    const Expr *b_start = by_subscripts ? offset_in_row(pool, second) : b->offset;
    const Expr *a_end = expr_offset(pool, a_start, a->bytes), *b_end = expr_offset(pool, b_start, b->bytes);
    isl_set *set = isl_set_intersect(sets_compare(space, a_start, SIDE_FIRST, RELATION_LESS, b_end, SIDE_SECOND),
                                     sets_compare(space, b_start, SIDE_SECOND, RELATION_LESS, a_end, SIDE_FIRST));
    for (int k = 0; by_subscripts && k + 1 < a->array->rank; k++)
        set = isl_set_intersect(set, sets_compare(space, first->subscripts[k], SIDE_FIRST, RELATION_EQUAL,
                                                  second->subscripts[k], SIDE_SECOND));
    return set;
}

/* The part of `set` where the second end's new time comes before the first's. Their first `from` parts are equal. */
static isl_set *keep_swapped(PairSpace *space, isl_set *set, const ExprList *first, const ExprList *second,
                             size_t from) {
    isl_set *swapped = isl_set_empty(isl_set_get_space(set));
    for (size_t k = from; k < first->count && k < second->count && isl_set_is_empty(set) == isl_bool_false; k++) {
        const Expr *a = first->items[k], *b = second->items[k];
        if (a == b && a->kind == EXPR_CONSTANT)
            continue;
        isl_set *less =
            isl_set_intersect(isl_set_copy(set), sets_compare(space, b, SIDE_SECOND, RELATION_LESS, a, SIDE_FIRST));
        if (isl_set_is_empty(less) == isl_bool_true)
            isl_set_free(less);
        else
            swapped = isl_set_union(swapped, less);
        set = isl_set_intersect(set, sets_compare(space, b, SIDE_SECOND, RELATION_EQUAL, a, SIDE_FIRST));
    }
    isl_set_free(set);
    return swapped;
}

/* Whether `e` has the same value at both ends where their first `count` iterators have. */
static bool is_shared(const Expr *e, const ExprList *iterators, size_t count) {
    if (e->kind == EXPR_ITERATOR) {
        for (size_t k = 0; k < count; k++)
            if (iterators->items[k] == e)
                return true;
        return false;
    }
    for (size_t k = 0; k < e->count; k++)
        if (!is_shared(e->args[k], iterators, count))
            return false;
    return !expr_has(e, EXPR_DATA) && !expr_has(e, EXPR_BRANCH) && !expr_has(e, EXPR_UNKNOWN);
}

/* For executions that agree in `level` iterators, and of which the first has the smaller next one: the first part of
 * the new times that may differ. SIZE_MAX if that part plainly keeps their order. */
static size_t deciding_part(const DependenceEnd *first, const DependenceEnd *second, const ExprList *iterators,
                            size_t level) {
    for (size_t k = 0; k < first->new_time.count && k < second->new_time.count; k++) {
        const Expr *a = first->new_time.items[k], *b = second->new_time.items[k];
        if (a == b && is_shared(a, iterators, level))
            continue;
        bool rises = a == b ? level < iterators->count && a == iterators->items[level]
                            : a->kind == EXPR_CONSTANT && b->kind == EXPR_CONSTANT && a->value < b->value;
        return rises ? SIZE_MAX : k;
    }
    return SIZE_MAX;
}

/* The part of `set` where the first end runs first as written, and second in the new order. */
static isl_set *keep_reordered(PairSpace *space, isl_set *set, const DependenceEnd *first, const DependenceEnd *second,
                               const ExprList *iterators) {
    isl_set *reordered = isl_set_empty(isl_set_get_space(set));
    size_t levels = iterators->count + (first->position < second->position);
    for (size_t level = 0; level < levels && isl_set_is_empty(set) == isl_bool_false; level++) {
        const Expr *it = level < iterators->count ? iterators->items[level] : NULL;
        size_t from = deciding_part(first, second, iterators, level);
        if (from != SIZE_MAX) {
            isl_set *part = isl_set_copy(set);
            if (it)
                part = isl_set_intersect(part, sets_compare(space, it, SIDE_FIRST, RELATION_LESS, it, SIDE_SECOND));
            reordered = isl_set_union(reordered, keep_swapped(space, part, &first->new_time, &second->new_time, from));
        }
        if (it)
            set = isl_set_intersect(set, sets_compare(space, it, SIDE_FIRST, RELATION_EQUAL, it, SIDE_SECOND));
    }
    isl_set_free(set);
    return reordered;
}

/* The executions of two bodies. */
typedef struct {
    PairSpace space;
    isl_set *domain;
} BodyPair;

static BodyPair *body_pair(PairTest *test, const DependenceEnd *first, const DependenceEnd *second,
                           const Expr *const *sizes) {
    const void *first_body = first->path.count ? VEC_LAST(first->path) : (const void *)test;
    const void *second_body = second->path.count ? VEC_LAST(second->path) : (const void *)test;
    BodyPair *both = map_get_pair(&test->body_pairs, first_body, second_body);
    if (!both) {
        both = ARENA_ARRAY(test->arena, BodyPair, 2);
        map_put_pair(test->arena, &test->body_pairs, first_body, second_body, both);
    }
    BodyPair *bodies = &both[sizes != NULL];
    if (bodies->domain)
        return bodies;
    bodies->space = space_for(test, first, second, sizes);
    isl_set *set = sets_domain(&bodies->space, &test->context, SIDE_FIRST);
    set = isl_set_intersect(set, sets_domain(&bodies->space, &first->path, SIDE_FIRST));
    bodies->domain = isl_set_intersect(set, sets_domain(&bodies->space, &second->path, SIDE_SECOND));
    VEC_PUSH(test->arena, test->kept, bodies->domain);
    return bodies;
}

PairTest pair_test_new(Arena *arena, ExprPool *pool, const Nest *nest, const Bindings *bindings, NodeList context) {
    PairTest test = {.arena = arena, .pool = pool, .context = context};
    const Expr **sizes = ARENA_ARRAY(arena, const Expr *, nest->sizes.count);
    for (size_t k = 0; k < nest->sizes.count; k++) {
        sizes[k] = bindings ? expr_constant(pool, bindings->sizes[k].value) : NULL;
        test.size_count += nest->sizes.items[k].used;
    }
    test.sizes = bindings ? sizes : NULL;
    return test;
}

bool pair_test_is_spent(const PairTest *test) { return test->ctx && isl_ctx_last_error(test->ctx) == isl_error_quota; }

void pair_test_end(PairTest *test) {
    VEC_EACH (set, test->kept)
        isl_set_free(*set);
    isl_ctx_free(test->ctx);
}

static void start_isl(PairTest *test) {
    if (test->ctx)
        return;
    test->ctx = isl_ctx_alloc();
    isl_options_set_on_error(test->ctx, ISL_ON_ERROR_CONTINUE);
    double share = test->budget ? fmin(fmax((double)test->budget->left / SPENT_STEPS, least_share), 1) : 1;
    isl_ctx_set_max_operations(test->ctx, (unsigned long)(share * MOST_ISL_OPERATIONS));
}

bool pair_never_runs(Arena *arena, ExprPool *pool, const Nest *nest, NodeList path) {
    PairTest test = pair_test_new(arena, pool, nest, NULL, (NodeList){0});
    start_isl(&test);
    PairSpace space = space_for(&test, &(DependenceEnd){.path = path}, &(DependenceEnd){0}, NULL);
    isl_set *set = sets_with_signs(&space, sets_domain(&space, &path, SIDE_FIRST));
    bool is_empty = isl_set_is_empty(set) == isl_bool_true;
    isl_set_free(set);
    pair_test_end(&test);
    return is_empty;
}

/* PAIR_KEEPS_ORDER, PAIR_MAY_SWAP, PAIR_SWAPS or PAIR_TOO_HARD: at the given sizes, or at any. */
static PairResult search(PairTest *test, DependenceEnd *first, DependenceEnd *second, const Expr *const *sizes) {
    if (list_loops(test->arena, first->path).count + list_loops(test->arena, second->path).count > MOST_DIMENSIONS)
        return (PairResult){.kind = PAIR_TOO_HARD};
    start_isl(test);
    bool by_subscripts = has_subscripts(test, first) && has_subscripts(test, second);
    const BodyPair *bodies = body_pair(test, first, second, sizes);
    PairSpace space = bodies->space;
    /* With rows of a fixed length, loops of any length always run into the next row. */
    space.inexact |= !sizes && !by_subscripts && first->access->array->rank != 1;

    PairResult result = {0};
    ExprList iterators = {0};
    for (size_t k = 0; k < first->path.count && k < second->path.count; k++)
        if (first->path.items[k] == second->path.items[k] && first->path.items[k]->kind == NODE_LOOP) {
            VEC_PUSH(test->arena, result.loops, first->path.items[k]);
            VEC_PUSH(test->arena, iterators, first->path.items[k]->loop.iterator);
        }

    isl_set *set = same_bytes(&space, first, second, by_subscripts);
    set = keep_reordered(&space, isl_set_intersect(set, isl_set_copy(bodies->domain)), first, second, &iterators);
    isl_bool is_empty = isl_set_is_empty(set);
    if (is_empty == isl_bool_false && space.symbol_count) {
        set = sets_with_signs(&space, set);
        is_empty = isl_set_is_empty(set);
        result.needs_signs = !sizes && is_empty == isl_bool_true;
    }
    size_t dimensions =
        space.context.count + space.loops[SIDE_FIRST].count + space.loops[SIDE_SECOND].count + space.most_symbols;
    test->steps = pair_test_is_spent(test) ? int_max(test->steps, SPENT_STEPS)
                                           : test->steps + SEARCH_STEPS * (int64_t)(dimensions * dimensions);
    if (is_empty == isl_bool_error || pair_test_is_spent(test)) {
        result.kind = PAIR_TOO_HARD;
    } else if (is_empty == isl_bool_false) {
        result.kind = space.inexact ? PAIR_MAY_SWAP : PAIR_SWAPS;
        result.distance = ARENA_ARRAY(test->arena, int64_t, iterators.count);
        if (!sizes || !sets_sample_distance(&space, set, iterators.count, result.distance))
            result.loops.count = 0;
    }
    isl_set_free(set);
    return result;
}

/* Whether the times' leading constants put `first` first whatever the iterators are. */
static bool plainly_keeps_order(const DependenceEnd *first, const DependenceEnd *second) {
    for (size_t k = 0; k < first->new_time.count && k < second->new_time.count; k++) {
        const Expr *a = first->new_time.items[k], *b = second->new_time.items[k];
        if (a->kind != EXPR_CONSTANT || b->kind != EXPR_CONSTANT || a != b)
            return a->kind == EXPR_CONSTANT && b->kind == EXPR_CONSTANT && a->value < b->value;
    }
    return true;
}

PairResult pair_test_here(PairTest *test, DependenceEnd *first, DependenceEnd *second) {
    return search(test, first, second, test->sizes);
}

PairResult pair_test(PairTest *test, DependenceEnd *first, DependenceEnd *second) {
    if (plainly_keeps_order(first, second))
        return (PairResult){.kind = PAIR_KEEPS_ORDER};
    PairResult anywhere = search(test, first, second, NULL);
    if (anywhere.kind == PAIR_KEEPS_ORDER || anywhere.kind == PAIR_TOO_HARD)
        return anywhere;
    PairResult here = pair_test_here(test, first, second);
    if (here.kind == PAIR_KEEPS_ORDER)
        here.kind = anywhere.kind == PAIR_SWAPS ? PAIR_SWAPS_ELSEWHERE : PAIR_KEEPS_ORDER_HERE;
    return here;
}
