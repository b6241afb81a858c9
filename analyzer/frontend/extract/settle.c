/* settle.c: puts a nest's expressions in the form that nest.h promises. */
#include "analyzer/frontend/extract/extractor.h"
#include "models/nest/tree.h"

typedef struct {
    Extractor *ex;
    Node *node; /* being settled */
    NodeList loops;
    Map branches;                             /* a test to the condition that replaces it */
    size_t *branch_numbers, *unknown_numbers; /* from the extractor's indices to the nest's, plus one */
} Settler;

static const Expr *add_branch(Settler *s, SourceLoc loc, const Expr *test) {
    Extractor *ex = s->ex;
    const Expr *args[NEST_MAX_DEPTH];
    size_t count = 0;
    VEC_EACH (loop, s->loops)
        if (!test || expr_mentions(test, (*loop)->loop.iterator))
            args[count++] = (*loop)->loop.iterator;
    size_t *number = test && test->kind == EXPR_BRANCH ? &s->branch_numbers[test->value] : &(size_t){0};
    if (!*number) {
        VEC_PUSH(ex->arena, ex->nest->branches, (DataBranch){loc});
        *number = ex->nest->branches.count;
    }
    return expr_branch(ex->pool, *number - 1, args, count);
}

/* Distinct pointers are unequal, and none is null. Any other test of an address or of data becomes a data branch. */
static const Expr *settled_test(Settler *s, const Expr *test) {
    Extractor *ex = s->ex;
    const TestOrigin *origin = map_get(&ex->test_origins, test);
    if (!depends_on_data(test) && !expr_has(test, EXPR_BASE) && !expr_has(test, EXPR_VARIABLE))
        return expr_test_holds(ex->pool, test);
    if (test->kind == EXPR_ZERO && !depends_on_data(test) && !expr_has(test, EXPR_VARIABLE) &&
        !expr_has(test, EXPR_SELECT))
        return ex->zero;
    if (origin && origin->source)
        s->node->operands[0] = origin->source;
    const Expr *branch = map_get(&s->branches, test);
    if (!branch) {
        SourceLoc loc = test->kind == EXPR_BRANCH ? ex->branches.items[test->value]
                        : origin                  ? origin->loc
                                                  : s->node->loc;
        branch = add_branch(s, loc, test);
        branch = origin && !origin->is_positive ? expr_not(ex->pool, branch) : branch;
        map_put(&ex->scratch, &s->branches, test, branch);
    }
    return branch;
}

static const Expr *settled_condition(Settler *s, const Expr *condition) {
    if (condition->kind != EXPR_IF)
        return expr_is_condition(condition) ? condition : add_branch(s, s->node->loc, NULL);
    const Expr *test = settled_test(s, condition->args[0]);
    return expr_if(s->ex->pool, test, settled_condition(s, condition->args[1]),
                   settled_condition(s, condition->args[2]));
}

static bool in_kernel(const Settler *s) {
    VEC_EACH (loop, s->loops)
        if ((*loop)->loop.launch)
            return true;
    return false;
}

static const Expr *zero_iterator(ExprPool *pool, const Expr *iterator, void *context) {
    (void)iterator, (void)context;
    return expr_constant(pool, 0);
}

/* The loops that a gather's index runs over, numbered as one. A short or assumed inner loop is passed over: the entries
 * of a sparse row, or the corners of a cell, come back to the same elements as their neighbours'. But where an assumed
 * loop is longer than those around it, as over the members of a few regions, it is the sweep. In a kernel, a loop
 * whose trips differ among the threads strides over them all. */
static const Expr *position_in_sweep(const Settler *s, const Expr *data) {
    enum { SHORT_TRIPS = 32 };
    Extractor *ex = s->ex;
    const Expr *position = NULL, *length = NULL;
    VEC_EACH (entry, s->loops) {
        const Loop *loop = &(*entry)->loop;
        if (!expr_mentions(data, loop->iterator))
            continue;
        const Expr *trips = expr_sub(ex->pool, loop->upper, loop->lower),
                   *index = expr_sub(ex->pool, loop->iterator, loop->lower);
        bool is_assumed = trips->kind == EXPR_SIZE && ex->nest->sizes.items[trips->value].kind == SIZE_TRIPS;
        bool is_short = is_assumed || expr_has(trips, EXPR_ITERATOR) ||
                        (trips->kind == EXPR_CONSTANT && trips->value <= SHORT_TRIPS);
        if (!position) {
            position = index;
            length = trips;
        } else if (loop->origin != LOOP_LAUNCH && expr_has(trips, EXPR_ITERATOR) && in_kernel(s)) {
            position = expr_add(ex->pool, position, expr_mul(ex->pool, index, length));
            trips = expr_rewrite(ex->pool, trips, EXPR_KIND_BIT(EXPR_ITERATOR), zero_iterator, NULL);
            length = expr_mul(ex->pool, length, trips);
        } else if (!is_short || loop->origin == LOOP_LAUNCH) {
            position = expr_add(ex->pool, expr_mul(ex->pool, position, trips), index);
            length = expr_mul(ex->pool, length, trips);
        } else if (is_assumed && !expr_has(length, EXPR_ITERATOR)) {
            position = expr_select(ex->pool, expr_less(ex->pool, length, trips), index, position);
            length = expr_max(ex->pool, length, trips);
        }
    }
    return position ? position : ex->zero;
}

static const Expr *stand_in(Settler *s, const Expr *e);

/* Outermost first, since a gather through a gather runs over the loops of the inner one. */
static const Expr *stand_in_for_data(Settler *s, const Expr *data) {
    Extractor *ex = s->ex;
    const UnknownFacts *facts = &ex->unknowns.items[data->value];
    if (facts->kind != UNKNOWN_CURSOR || !data->count)
        return position_in_sweep(s, data);
    const Expr *index = expr_floor_div(ex->pool, stand_in(s, data->args[0]), expr_constant(ex->pool, facts->unit));
    return expr_mul(ex->pool, facts->scale, index);
}

static const Expr *outermost_data(const Expr *e) {
    for (size_t k = 0; k < e->count && e->kind != EXPR_DATA; k++)
        if (expr_has(e->args[k], EXPR_DATA))
            return outermost_data(e->args[k]);
    return e;
}

static const Expr *stand_in(Settler *s, const Expr *e) {
    while (expr_has(e, EXPR_DATA)) {
        const Expr *data = outermost_data(e);
        e = expr_substitute(s->ex->pool, e, data, stand_in_for_data(s, data));
    }
    return e;
}

/* In the nest, an EXPR_DATA has the nest's number. Its args keep only what they say about the loops. */
static const Expr *renumbered_data(ExprPool *pool, const Expr *data, void *context) {
    Settler *s = context;
    Extractor *ex = s->ex;
    size_t *number = &s->unknown_numbers[data->value];
    if (!*number) {
        const UnknownFacts *facts = &ex->unknowns.items[data->value];
        int64_t values = facts->bits == 8 || facts->bits == 16 ? INT64_C(1) << facts->bits : 0;
        VEC_PUSH(ex->arena, ex->nest->unknowns, (Unknown){facts->kind, s->node->loc, values});
        *number = ex->nest->unknowns.count;
    }
    const unsigned foreign = EXPR_KIND_BIT(EXPR_BRANCH) | EXPR_KIND_BIT(EXPR_BASE) | EXPR_KIND_BIT(EXPR_VARIABLE);
    if (!(data->kinds & foreign))
        return expr_data(pool, *number - 1, data->args, data->count);
    const Expr *args[NEST_MAX_DEPTH];
    size_t count = 0;
    VEC_EACH (loop, s->loops)
        if (expr_mentions(data, (*loop)->loop.iterator))
            args[count++] = (*loop)->loop.iterator;
    return expr_data(pool, *number - 1, args, count);
}

static bool is_plain(const Expr *e) {
    return !depends_on_data(e) && !expr_has(e, EXPR_BASE) && !expr_has(e, EXPR_VARIABLE) && e->kind != EXPR_UNKNOWN;
}

static bool differs_among_threads(const Settler *s, const Expr *e) {
    VEC_EACH (loop, s->loops)
        if ((*loop)->loop.origin == LOOP_LAUNCH && expr_mentions(e, (*loop)->loop.iterator))
            return true;
    return false;
}

/* Whether `value` may be in no order: it comes from a thread's own data, from another thread, or from a hash. */
static bool may_scatter(const Settler *s, const Node *value, Map *seen) {
    if (!value || map_get(seen, value))
        return false;
    map_put(&s->ex->scratch, seen, value, value);
    if (value->kind == NODE_ACCESS)
        return value->access.array->space == SPACE_LOCAL || expr_has(value->access.offset, EXPR_DATA) ||
               differs_among_threads(s, value->access.offset);
    if (node_is_move(value) && (value->operation.move == MOVE_XOR || value->operation.move == MOVE_SHUFFLE))
        return true;
    for (int k = 0; k < NODE_MAX_OPERANDS; k++)
        if (may_scatter(s, value->operands[k], seen))
            return true;
    return false;
}

/* An index that a thread works out from its own number and from what all threads read alike, such as a tensor's
 * strides, a scale or a counter, is taken to be orderly, unless it looks up a table. Its parts become one cursor. */
static void settle_computed_index(Settler *s, Access *access) {
    Extractor *ex = s->ex;
    const Node *index = s->node->operands[1];
    bool is_table = access->array->space != SPACE_GLOBAL || access->array->kind == ARRAY_GLOBAL ||
                    expr_has(access->offset, EXPR_MIN);
    if (!index || is_table || !expr_has(access->offset, EXPR_DATA) || !in_kernel(s) || may_scatter(s, index, &(Map){0}))
        return;
    const Expr *rest = access->offset, *args[NEST_MAX_DEPTH];
    while (expr_has(rest, EXPR_DATA))
        rest = expr_substitute(ex->pool, rest, outermost_data(rest), ex->zero);
    const Expr *computed = expr_sub(ex->pool, access->offset, rest);
    /* With iterators in the rest, the index picks rows, of which each is a gather of its own. */
    if (!is_plain(rest) || expr_has(rest, EXPR_ITERATOR) || !differs_among_threads(s, computed))
        return;
    size_t count = 0;
    VEC_EACH (loop, s->loops)
        if (expr_mentions(computed, (*loop)->loop.iterator))
            args[count++] = (*loop)->loop.iterator;
    VEC_PUSH(ex->arena, ex->nest->unknowns, (Unknown){UNKNOWN_CURSOR, s->node->loc, 0});
    const Expr *data = expr_data(ex->pool, ex->nest->unknowns.count - 1, args, count);
    int64_t element = access->field ? access->field->struct_bytes : access->bytes;
    access->offset = expr_add(ex->pool, rest, expr_scale(ex->pool, data, element));
    access->orderly_offset = expr_add(ex->pool, rest, expr_scale(ex->pool, position_in_sweep(s, data), element));
}

static void settle_access(Settler *s, Access *access) {
    Extractor *ex = s->ex;
    access->field = field_at(ex, ex->objects.items[access->array->index], access->offset, access->bytes, &s->loops);
    access->orderly_offset = stand_in(s, access->offset);
    if (!is_plain(access->orderly_offset)) {
        const Expr *args[NEST_MAX_DEPTH];
        for (size_t k = 0; k < s->loops.count; k++)
            args[k] = s->loops.items[k]->loop.iterator;
        access->offset = expr_scale(ex->pool, expr_data(ex->pool, 0, args, s->loops.count), access->bytes);
        access->orderly_offset = stand_in(s, access->offset);
    }
    access->offset = expr_rewrite(ex->pool, access->offset, EXPR_KIND_BIT(EXPR_DATA), renumbered_data, s);
    settle_computed_index(s, access);
}

static void settle_nodes(Settler *s, const NodeList *nodes) {
    Extractor *ex = s->ex;
    VEC_EACH (entry, *nodes) {
        Node *node = s->node = *entry;
        if (node->kind == NODE_ACCESS) {
            settle_access(s, &node->access);
        } else if (node->recursive_call) {
            for (size_t k = 0; k < node->recursive_call->callee->parameter_count; k++) {
                const Expr **argument = &node->recursive_call->arguments[k];
                *argument = *argument && is_plain(*argument) ? *argument : NULL;
            }
        } else if (node->kind == NODE_GUARD) {
            node->guard.condition = settled_condition(s, node->guard.condition);
            settle_nodes(s, &node->guard.body);
        } else if (node->kind == NODE_LOOP) {
            /* Where rows lie is the model's choice, so the distance between two of them bounds nothing. */
            if (!is_plain(node->loop.upper) || mentions_pitch(ex, node->loop.upper))
                node->loop.upper = expr_add(ex->pool, node->loop.lower, trips_size(ex, node, SIZE_TRIPS, node->loc));
            VEC_PUSH(&ex->scratch, s->loops, node);
            settle_nodes(s, &node->loop.body);
            s->loops.count--;
        }
    }
}

void settle_nest(Extractor *ex) {
    Settler s = {.ex = ex,
                 .branch_numbers = ARENA_ARRAY(&ex->scratch, size_t, ex->branches.count),
                 .unknown_numbers = ARENA_ARRAY(&ex->scratch, size_t, ex->unknowns.count)};
    settle_nodes(&s, &ex->nest->body);
}
