#include "models/sizes/fit.h"

#include "models/nest/names.h"
#include "models/nest/tree.h"
#include "models/sizes/followers.h"
#include "models/sizes/range.h"

#include <math.h>

enum { MOST_GROUPS = 100, LONGEST_ROW = 500, ENDLESS_TRIPS = 10 };
enum { PROBES = 2 }; /* of a half-full hash table: 1.5 for a hit and 2.5 for a miss (Knuth) */

typedef enum { FIT_AS_IT_IS, FIT_AS_LIMIT, FIT_AS_GROUP, FIT_AS_ROW, FIT_AS_INNER, FIT_AS_EXIT } FitKind;

typedef struct {
    FitKind kind;
    long double value, most; /* 0 until they are known */
} FittedSize;

typedef struct {
    const Nest *nest;
    RangeScope scope;
    FittedSize *sizes;
    long double *elements; /* of each array; 0 if that is not known */
    bool has_elements;     /* they have all been found, which takes a first walk */
    /* For each open loop: */
    FittedSize *lengths[NEST_MAX_DEPTH]; /* the group's length that bounds it, or NULL */
    const Loop *loops[NEST_MAX_DEPTH];
    long double groups[NEST_MAX_DEPTH]; /* if it has such a length, the number of groups; 0 if they are many */
} Fitter;

/* Each test that the guard needs is `e >= 0`. Where `e` rises with a limit, the limit must make up for its least. */
static void cover_subscripts(Fitter *f, const Expr *condition) {
    while (condition->kind == EXPR_IF && (expr_is(condition->args[1], 0) || expr_is(condition->args[2], 0))) {
        bool holds = expr_is(condition->args[2], 0);
        const Expr *test = condition->args[0], *e = test->kind == EXPR_NONNEGATIVE ? test->args[0] : NULL;
        for (size_t t = 0; e && expr_has(e, EXPR_ITERATOR) && t < expr_term_count(e); t++) {
            ExprTerm term = expr_term(e, t);
            FittedSize *limit = term.monomial->kind == EXPR_SIZE ? &f->sizes[term.monomial->value] : NULL;
            if (!limit || limit->kind != FIT_AS_LIMIT || term.coefficient != (holds ? 1 : -1))
                continue;
            ValueRange range = range_of(&f->scope, e);
            long double now = f->scope.bindings->sizes[term.monomial->value].value;
            limit->value = fmaxl(limit->value, now + (holds ? -range.low : range.high + 1));
        }
        condition = condition->args[holds ? 1 : 2];
    }
}

static bool has_cursor(const Nest *nest, const Expr *offset) {
    for (size_t t = 0; t < expr_term_count(offset); t++) {
        const Expr *term = expr_term(offset, t).monomial;
        if (term->kind == EXPR_DATA && nest->unknowns.items[term->value].kind == UNKNOWN_CURSOR)
            return true;
    }
    return false;
}

/* Of several loops over the same rows, any one's size may stand for their length; they are all equal so far. */
static bool scales_with_rows(const Fitter *f, const Expr *e) {
    bool scales = e->kind == EXPR_SIZE && f->sizes[e->value].kind == FIT_AS_ROW;
    for (size_t k = 0; !scales && (e->kind == EXPR_SUM || e->kind == EXPR_PRODUCT) && k < e->count; k++)
        scales = scales_with_rows(f, e->args[k]);
    return scales;
}

/* A sparse row starts where the one before ended, so all that the rows cover grows with their length. */
static void fit_row(Fitter *f, const Access *access) {
    const Expr *trips = f->scope.depth ? f->loops[f->scope.depth - 1]->upper : NULL;
    FittedSize *row = trips && trips->kind == EXPR_SIZE ? &f->sizes[trips->value] : NULL;
    int64_t bytes = 0;
    if (!row || row->kind != FIT_AS_ROW || !has_cursor(f->nest, access->offset) ||
        !scales_with_rows(f, access->orderly_offset) || !access->array->bytes ||
        !bindings_evaluate(f->scope.bindings, access->array->bytes, &bytes))
        return;
    long double covered = range_of(&f->scope, access->orderly_offset).high + access->bytes;
    long double length = (long double)bytes / covered * f->scope.bindings->sizes[trips->value].value;
    row->value = fminl(row->value ? row->value : LONGEST_ROW, length);
}

/* A loop over part of a row that has a constant pitch, as in a[16 * i + j], stays in that row. */
static long double padded_row_length(const Loop *loop, const Expr *offset) {
    enum { LEAST_PITCH = 4 }; /* steps; less is a sliding window */
    long double step = 0, pitch = INFINITY;
    for (size_t t = 0; t < expr_term_count(offset); t++) {
        ExprTerm term = expr_term(offset, t);
        if (term.monomial == loop->iterator)
            step = fabsl((long double)term.coefficient);
        else if (term.monomial->kind == EXPR_ITERATOR)
            pitch = fminl(pitch, fabsl((long double)term.coefficient));
    }
    return step > 0 && pitch >= LEAST_PITCH * step ? floorl(pitch / step) : INFINITY;
}

/* A search that starts where data says, steps on and wraps around is the linear probing of a hash table. */
static bool is_probing(const Loop *loop, const Expr *offset) {
    const Expr *wraps =
        expr_find_factor(offset, EXPR_KIND_BIT(EXPR_FLOOR_DIV) | EXPR_KIND_BIT(EXPR_TRUNC_DIV), loop->iterator);
    const Expr *index = loop->leaves_early && wraps ? wraps->args[0] : NULL;
    for (size_t t = 0; index && expr_has(index, EXPR_DATA) && t < expr_term_count(index); t++)
        if (expr_term(index, t).monomial == loop->iterator)
            return true;
    return false;
}

static void fit_inner_trips(Fitter *f, const Access *access) {
    const Loop *loop = f->scope.depth ? f->loops[f->scope.depth - 1] : NULL;
    FittedSize *row = loop && loop->upper->kind == EXPR_SIZE ? &f->sizes[loop->upper->value] : NULL;
    if (!row || (row->kind != FIT_AS_ROW && row->kind != FIT_AS_INNER))
        return;
    long double most = !expr_has(access->offset, EXPR_DATA) ? padded_row_length(loop, access->offset)
                       : is_probing(loop, access->offset)   ? PROBES
                                                            : INFINITY;
    if (most < (row->value ? row->value : f->scope.bindings->sizes[loop->upper->value].value))
        row->value = most;
}

static void fit_access(Fitter *f, const Access *access) {
    long double *elements = &f->elements[access->array->index];
    bool gathers = expr_has(access->offset, EXPR_DATA), is_grouped = false;
    for (int k = 0; k < f->scope.depth; k++) {
        FittedSize *length = f->lengths[k];
        if (!length || !expr_mentions(access->offset, f->loops[k]->iterator))
            continue;
        is_grouped = true;
        if (!f->has_elements || !*elements || !f->groups[k])
            continue;
        length->value = fmaxl(length->value, *elements / f->groups[k]);
        if (!gathers)
            length->most = length->most ? fminl(length->most, *elements) : *elements;
    }
    if (f->has_elements)
        return;
    int64_t bytes = 0;
    if (access->array->bytes && bindings_evaluate(f->scope.bindings, access->array->bytes, &bytes) && bytes > 0)
        *elements = (long double)bytes / access->bytes;
    else if (!is_grouped && !gathers && expr_has(access->offset, EXPR_ITERATOR))
        *elements = fmaxl(*elements, range_of(&f->scope, access->offset).high / access->bytes + 1);
}

static bool is_data_loop(const Nest *nest, const Loop *loop) {
    for (size_t t = 0; t < expr_term_count(loop->upper); t++) {
        const Expr *term = expr_term(loop->upper, t).monomial;
        if (term->kind == EXPR_SIZE && nest->sizes.items[term->value].kind == SIZE_TRIPS)
            return true;
    }
    return false;
}

static bool holds_data_loop(const Nest *nest, const NodeList *body) {
    VEC_EACH (node, *body)
        if (((*node)->kind == NODE_LOOP && is_data_loop(nest, &(*node)->loop)) ||
            (node_body(*node) && holds_data_loop(nest, node_body(*node))))
            return true;
    return false;
}

/* The groups are counted by the loops around that do more than repeat. 0 if there are none, or many, or if the
 * loop is but one dimension of what data bounds. */
static long double count_groups(const Fitter *f, int depth) {
    long double groups = 0;
    if (holds_data_loop(f->nest, &f->loops[depth]->body))
        return 0;
    while (depth-- > 0) {
        if (!nodes_move_with(&f->loops[depth]->body, f->loops[depth]->iterator))
            continue;
        if (is_data_loop(f->nest, f->loops[depth]))
            return 0;
        groups = fmaxl(groups, 1) * range_extent(f->scope.ranges[depth]);
    }
    return groups <= MOST_GROUPS ? groups : 0;
}

static FittedSize *length_of(const Fitter *f, const Loop *loop) {
    if (loop->upper->kind != EXPR_SIZE || !f->scope.bindings->sizes[loop->upper->value].follows)
        return NULL;
    FittedSize *length = &f->sizes[size_followed(&f->nest->sizes.items[loop->upper->value])];
    return length->kind == FIT_AS_GROUP ? length : NULL;
}

static void take_exit(const Expr *size, void *context) {
    Fitter *f = context;
    if (f->sizes[size->value].kind == FIT_AS_EXIT)
        f->sizes[size->value].value = ENDLESS_TRIPS;
}

static void fit_exit(Fitter *f, const Loop *loop, long double trips) {
    if (fabsl(trips - INT32_MAX) <= 1 || trips > 0x1p48L)
        expr_each(loop->upper, EXPR_SIZE, take_exit, f);
}

/* As `while (x > half) x -= box` does, it only adds until a test fails. */
static bool only_wraps(const NodeList *body) {
    VEC_EACH (item, *body) {
        const Node *node = *item;
        OpClass op = node->kind == NODE_OPERATION ? node->operation.op_class : OP_MUL;
        if (node->kind == NODE_GUARD ? !only_wraps(&node->guard.body) : op != OP_ADD && op < OP_COMPARE)
            return false;
    }
    return true;
}

static void fit_wrap(Fitter *f, const Loop *loop) {
    const Expr *trips = expr_term_count(loop->upper) == 1 ? expr_term(loop->upper, 0).monomial : loop->upper;
    if (f->scope.depth > 1 && trips->kind == EXPR_SIZE && f->sizes[trips->value].kind == FIT_AS_ROW &&
        loop->scalars.count && only_wraps(&loop->body))
        f->sizes[trips->value].value = 1;
}

static void fit_body(Fitter *f, const NodeList *body) {
    VEC_EACH (item, *body) {
        const Node *node = *item;
        int depth = f->scope.depth;
        if (node->kind == NODE_ACCESS) {
            fit_access(f, &node->access);
            fit_row(f, &node->access);
            fit_inner_trips(f, &node->access);
        } else if (node->kind == NODE_GUARD) {
            cover_subscripts(f, node->guard.condition);
            if (expr_has(node->guard.condition, EXPR_ITERATOR) || range_of(&f->scope, node->guard.condition).high > 0)
                fit_body(f, &node->guard.body);
        } else if (node->kind == NODE_LOOP && range_enter(&f->scope, &node->loop)) {
            f->loops[depth] = &node->loop;
            fit_wrap(f, &node->loop);
            fit_exit(f, &node->loop, range_extent(f->scope.ranges[depth]));
            f->lengths[depth] = length_of(f, &node->loop);
            f->groups[depth] = f->lengths[depth] && f->has_elements ? count_groups(f, depth) : 0;
            fit_body(f, &node->loop.body);
            f->scope.depth--;
        }
    }
}

bool fit_to_extents(const Nest *nest, Bindings *bindings, const SizeRole *roles) {
    Arena arena = {0};
    Fitter f = {nest, .scope = {.bindings = bindings}, .sizes = ARENA_ARRAY(&arena, FittedSize, nest->sizes.count),
                .elements = ARENA_ARRAY(&arena, long double, nest->arrays.count)};
    bool needs_walk = false, has_groups = false, has_changed = false;
    for (size_t s = 0; s < nest->sizes.count; s++) {
        const Size *size = &nest->sizes.items[s];
        if (bindings->sizes[s].from != FROM_ASSUMED)
            continue;
        if (bindings->sizes[s].follows) {
            f.sizes[size_followed(size)].kind = FIT_AS_GROUP;
            has_groups = true;
        } else if (size->kind == SIZE_TRIPS && roles[s].role == ROLE_INNER_TRIPS && !size->fallback) {
            f.sizes[s].kind = nest->is_program ? FIT_AS_ROW : FIT_AS_INNER;
            needs_walk = true;
        } else if (size->kind == SIZE_TRIP_CAP && nest->is_program) {
            f.sizes[s].kind = FIT_AS_EXIT;
            needs_walk = true;
        } else if (roles[s].role == ROLE_FLAG && !roles[s].is_by_name && !size->fallback && size->bits >= 32) {
            f.sizes[s].kind = FIT_AS_LIMIT;
            needs_walk |= roles[s].is_tested;
        }
    }
    if (needs_walk || has_groups)
        fit_body(&f, &nest->body);
    f.has_elements = true;
    if (has_groups)
        fit_body(&f, &nest->body);
    for (size_t s = 0; s < nest->sizes.count; s++) {
        long double value = f.sizes[s].most ? fminl(f.sizes[s].value, f.sizes[s].most) : f.sizes[s].value;
        if (value <= INT32_MAX && value >= (f.sizes[s].kind == FIT_AS_LIMIT ? bindings->sizes[s].value : 1)) {
            has_changed |= bindings->sizes[s].value != (int64_t)value;
            bindings->sizes[s].value = (int64_t)value;
        }
    }
    followers_update(nest, bindings);
    arena_release(&arena);
    return has_changed;
}
