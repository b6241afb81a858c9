#include "analyzer/patch/trace.h"

#include "models/base/map.h"
#include "models/nest/tree.h"

#include <inttypes.h>

/* A loop is sampled in its first iterations and its last; in a deep nest, in its first two. */
enum { MOST_SAMPLES = 4, LEAST_SAMPLES = 2, SHALLOW_DEPTH = 6, MOST_VISITS = 1 << 22 };

typedef struct {
    const Array *array;
    int64_t offset;
    uint64_t value;
    bool is_written;
} TraceCell;

typedef struct {
    Arena *arena;
    const Bindings *bindings;
    Map iterators; /* to their values */
    Map memory, seen;
    VEC(TraceCell *) cells;
    uint64_t *values; /* by node id */
    size_t visits;
    Trace trace;
} NestTracer;

static bool leaf_value(const Expr *leaf, int64_t *value, void *context) {
    const NestTracer *t = context;
    const int64_t *known =
        leaf->kind == EXPR_SIZE ? &t->bindings->sizes[leaf->value].value : map_get(&t->iterators, leaf);
    *value = known ? *known : 0;
    return known;
}

static void add_event(NestTracer *t, const char *event) {
    if (!map_get_string(&t->seen, event))
        VEC_PUSH(t->arena, t->trace.events, event);
    map_put_string(t->arena, &t->seen, event, event);
}

static uint64_t operand_of(const NestTracer *t, const Node *node, int k) {
    return node->operands[k] ? t->values[node->operands[k]->id] : 0;
}

static uint64_t immediates_of(NestTracer *t, const Node *node) {
    int64_t value = 0;
    return node->immediates && expr_evaluate(node->immediates, leaf_value, t, &value) ? (uint64_t)value : 0;
}

/* What a store or a scalar starts from. */
static uint64_t first_operand(NestTracer *t, const Node *node) {
    return operand_of(t, node, 0) + immediates_of(t, node);
}

static TraceCell *cell_at(NestTracer *t, const Array *array, int64_t offset) {
    const void *key = (const void *)(uintptr_t)offset;
    TraceCell *cell = map_get_pair(&t->memory, array, key);
    if (!cell) {
        uint64_t value = hash_mix(1, (uint64_t)offset);
        for (const char *c = array->name; *c; c++)
            value = hash_mix(value, (unsigned char)*c);
        cell = arena_copy(t->arena, &(TraceCell){array, offset, .value = value}, sizeof *cell);
        map_put_pair(t->arena, &t->memory, array, key, cell);
        VEC_PUSH(t->arena, t->cells, cell);
    }
    return cell;
}

/* All that a gather or scatter reaches is one cell, at offset -1. */
static void run_access(NestTracer *t, const Node *node, int64_t sample) {
    const Access *access = &node->access;
    int64_t offset = 0;
    bool is_placed = expr_evaluate(access->offset, leaf_value, t, &offset);
    TraceCell *cell = cell_at(t, access->array, is_placed ? offset : -1);
    cell->is_written |= access->write;
    if (access->write)
        cell->value = first_operand(t, node) + (is_placed ? 0 : hash_mix(cell->value, operand_of(t, node, 1)));
    else
        t->values[node->id] = is_placed ? cell->value : hash_mix(cell->value, operand_of(t, node, 1));
    if (is_placed && access->array->kind != ARRAY_LOCAL)
        add_event(t, arena_printf(t->arena, "%s of byte %" PRId64 " of `%s` (sample %" PRId64 ")",
                                  access->write ? "store" : "load", offset, access->array->name, sample));
}

/* A choice stands for the operand that was made last, since both sides of a branch on data are run. A comparison is an
 * event of its own, as its result goes only to such a branch. */
static void run_operation(NestTracer *t, const Node *node, const size_t *made_at) {
    const Operation *operation = &node->operation;
    uint64_t value = hash_mix(hash_mix(1, operation->op_class), immediates_of(t, node));
    for (int k = 0; k < NODE_MAX_OPERANDS; k++)
        value = hash_mix(value, operand_of(t, node, k));
    if (node_is_move(node) && operation->move == MOVE_CHOOSES) {
        size_t times[2];
        for (int k = 0; k < 2; k++)
            times[k] = node->operands[k] ? made_at[node->operands[k]->id] : 0;
        value = operand_of(t, node, times[1] > times[0]) + immediates_of(t, node);
    }
    t->values[node->id] = value;
    if (operation->op_class == OP_COMPARE)
        add_event(t, arena_printf(t->arena, "values that are compared (checksum %" PRIx64 ")", value));
}

typedef struct {
    int64_t sample; /* it has a digit for each loop around, which tells its iteration */
    int64_t weight; /* of the next digit */
    int64_t samples;
    size_t *made_at; /* by node id: the visit that last gave it a value */
} TracePlace;

static void run_nodes(NestTracer *t, const NodeList *nodes, TracePlace place);

static void run_loop(NestTracer *t, const Node *node, TracePlace place) {
    const Loop *loop = &node->loop;
    int64_t lower = 0, upper = 0;
    VEC_EACH (scalar, loop->scalars) {
        t->values[(*scalar)->id] = first_operand(t, *scalar);
        place.made_at[(*scalar)->id] = t->visits;
    }
    if (!expr_evaluate(loop->lower, leaf_value, t, &lower) || !expr_evaluate(loop->upper, leaf_value, t, &upper)) {
        t->trace.has_undefined_bound = true;
        return;
    }
    int64_t *at = ARENA_NEW(t->arena, int64_t);
    uint64_t *next = ARENA_ARRAY(t->arena, uint64_t, loop->scalars.count);
    map_put(t->arena, &t->iterators, loop->iterator, at);
    for (int64_t k = 0; k < place.samples && lower + k < upper; k++) {
        *at = k == MOST_SAMPLES - 1 ? upper - 1 : lower + k;
        run_nodes(
            t, &loop->body,
            (TracePlace){place.sample + k * place.weight, place.weight * place.samples, place.samples, place.made_at});
        for (size_t s = 0; s < loop->scalars.count; s++)
            next[s] = operand_of(t, loop->scalars.items[s], 1);
        for (size_t s = 0; s < loop->scalars.count; s++) {
            t->values[loop->scalars.items[s]->id] = next[s];
            place.made_at[loop->scalars.items[s]->id] = t->visits;
        }
    }
}

static void run_nodes(NestTracer *t, const NodeList *nodes, TracePlace place) {
    VEC_EACH (item, *nodes) {
        const Node *node = *item;
        int64_t holds = 1;
        if (++t->visits > MOST_VISITS)
            return;
        place.made_at[node->id] = t->visits;
        if (node->kind == NODE_ACCESS)
            run_access(t, node, place.sample);
        else if (node->kind == NODE_OPERATION)
            run_operation(t, node, place.made_at);
        else if (node->kind == NODE_LOOP)
            run_loop(t, node, place);
        else if (node->kind == NODE_GUARD && (!expr_evaluate(node->guard.condition, leaf_value, t, &holds) || holds))
            run_nodes(t, &node->guard.body, place);
    }
}

Trace trace_nest(Arena *arena, const Nest *nest, const Bindings *bindings, bool tells_iterations) {
    NestTracer t = {arena, bindings, .values = ARENA_ARRAY(arena, uint64_t, nest->node_count)};
    int64_t samples = tree_loop_height(&nest->body) <= SHALLOW_DEPTH ? MOST_SAMPLES : LEAST_SAMPLES;
    run_nodes(&t, &nest->body,
              (TracePlace){0, tells_iterations, samples, ARENA_ARRAY(arena, size_t, nest->node_count)});
    VEC_EACH (cell, t.cells)
        if ((*cell)->is_written && (*cell)->array->kind != ARRAY_LOCAL)
            add_event(&t, arena_printf(arena, "value left in byte %" PRId64 " of `%s` (checksum %" PRIx64 ")",
                                       (*cell)->offset, (*cell)->array->name, (*cell)->value));
    strings_sort(&t.trace.events);
    t.trace.is_whole = t.visits <= MOST_VISITS;
    return t.trace;
}
