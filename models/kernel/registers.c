#include "models/kernel/registers.h"

#include "models/base/integer.h"
#include "models/nest/tree.h"

#include <math.h>

/* Typical of NVIDIA's compiler. */
enum {
    REGISTER_BYTES = 4,
    MOST_UNROLLED_TRIPS = 128, /* unless the source asks for more */
    USUAL_UNROLLING = 4,       /* of an innermost loop, whose loads are then issued together */
    FIXED_REGISTERS = 8,       /* the stack pointer, the thread's indices and temporaries for addresses */
    ADDRESS_REGISTERS = 2,
    MOST_EARLY_LOADS = 22, /* fitted to the variants of a convolution */
    FIRST_STEP = 64,
};

typedef struct {
    bool *in_memory;
    NodeList unrolled; /* the loops around the walk that can be */
    Arena *arena;
} LocalSearch;

typedef struct {
    const NodeList *unrolled;
    bool is_constant;
} ConstantTest;

static void test_iterator(const Expr *iterator, void *context) {
    ConstantTest *test = context;
    bool is_unrolled = false;
    VEC_EACH (loop, *test->unrolled)
        is_unrolled |= (*loop)->loop.iterator == iterator;
    test->is_constant &= is_unrolled;
}

static bool is_constant_once_unrolled(const LocalSearch *search, const Expr *e) {
    ConstantTest test = {&search->unrolled, !expr_has(e, EXPR_SIZE) && !expr_has(e, EXPR_DATA) &&
                                                !expr_has(e, EXPR_BRANCH) && !expr_has(e, EXPR_UNKNOWN)};
    expr_each(e, EXPR_ITERATOR, test_iterator, &test);
    return test.is_constant;
}

static bool can_unroll(const LocalSearch *search, const Loop *loop) {
    double trips = (double)expr_constant_term(loop->upper) - (double)expr_constant_term(loop->lower);
    return is_constant_once_unrolled(search, loop->lower) && is_constant_once_unrolled(search, loop->upper) &&
           trips <= (loop->unroll ? loop->unroll : MOST_UNROLLED_TRIPS);
}

static void search_locals(LocalSearch *search, const NodeList *body) {
    VEC_EACH (item, *body) {
        Node *node = *item;
        const Array *array = node->kind == NODE_ACCESS ? node->access.array : NULL;
        if (array && array->space == SPACE_LOCAL)
            search->in_memory[array->index] |= !array->bytes || array->bytes->kind != EXPR_CONSTANT ||
                                               node->access.is_volatile ||
                                               !is_constant_once_unrolled(search, node->access.offset);
        size_t depth = search->unrolled.count;
        if (node->kind == NODE_LOOP && can_unroll(search, &node->loop))
            VEC_PUSH(search->arena, search->unrolled, node);
        if (node_body(node))
            search_locals(search, node_body(node));
        search->unrolled.count = depth;
    }
}

const bool *registers_find_local_memory(Arena *arena, const Nest *nest, const NodeList *body) {
    LocalSearch search = {ARENA_ARRAY(arena, bool, nest->arrays.count), .arena = arena};
    search_locals(&search, body);
    return search.in_memory;
}

/* Positions count the nodes in order, from 1. A value is live from `start` until before `end`. */
typedef struct {
    size_t start, end;
    int64_t registers;
} LiveRange;

typedef struct {
    Arena *arena;
    const bool *in_memory;
    LiveRange *values, *arrays; /* by node id, and by array: its elements or its address */
    VEC(LiveRange) loops;       /* those around the walk */
    size_t position;
} LiveValues;

static int64_t registers_for(int64_t bytes) { return int_ceil_div(bytes, REGISTER_BYTES); }

/* What is made outside a loop and used inside it lasts until the loop ends. */
static void use(const LiveValues *live, LiveRange *range) {
    range->end = range->end > live->position ? range->end : live->position;
    VEC_EACH (loop, live->loops)
        if (loop->start >= range->start && loop->end > range->end)
            range->end = loop->end;
}

/* Returns the registers that its result needs. */
static int64_t visit_access(const LiveValues *live, const Access *access) {
    const Array *array = access->array;
    LiveRange *range = &live->arrays[array->index];
    bool is_held = array->space == SPACE_LOCAL && !live->in_memory[array->index];
    if (is_held || live->loops.count) {
        range->start = range->start ? range->start : live->loops.count ? live->loops.items[0].start : live->position;
        range->registers = is_held                        ? registers_for(array->bytes->value)
                           : array->space == SPACE_GLOBAL ? ADDRESS_REGISTERS
                                                          : 1;
        use(live, range);
    }
    return is_held || access->write ? 0 : registers_for(access->bytes);
}

static void visit_body(LiveValues *live, const NodeList *body, int64_t copies);

static void visit_loop(LiveValues *live, Node *node) {
    const Loop *loop = &node->loop;
    LiveRange span = {live->position, live->position + tree_flatten_node(live->arena, node).count, 1};
    live->values[node->id] = span;
    VEC_EACH (scalar, loop->scalars) {
        span.registers = registers_for(int_ceil_div(precision_bits((*scalar)->scalar.precision), 8));
        live->values[(*scalar)->id] = span;
        live->position++;
    }
    VEC_PUSH(live->arena, live->loops, span);
    int64_t copies = loop->unroll ? int_min(loop->unroll, USUAL_UNROLLING) : USUAL_UNROLLING;
    visit_body(live, &loop->body, tree_loop_height(&loop->body) ? 1 : copies);
    live->loops.count--;
}

static void visit_body(LiveValues *live, const NodeList *body, int64_t copies) {
    VEC_EACH (item, *body) {
        Node *node = *item;
        size_t here = ++live->position;
        for (int k = 0; k < NODE_MAX_OPERANDS; k++)
            if (node->operands[k])
                use(live, &live->values[node->operands[k]->id]);
        LiveRange *value = &live->values[node->id];
        if (node->kind == NODE_LOOP)
            visit_loop(live, node);
        else if (node->kind == NODE_GUARD)
            visit_body(live, &node->guard.body, copies);
        else if (node->kind == NODE_ACCESS)
            *value = (LiveRange){here, here + 1, copies * visit_access(live, &node->access)};
        else if (node->kind == NODE_OPERATION)
            *value = (LiveRange){here, here + 1, precision_bits(node->operation.precision) > 32 ? 2 : 1};
    }
}

int64_t registers_wanted(const Nest *nest, const NodeList *body, const bool *in_local_memory) {
    Arena arena = {0};
    size_t count = nest->node_count + nest->arrays.count;
    LiveRange *ranges = ARENA_ARRAY(&arena, LiveRange, count);
    LiveValues live = {&arena, in_local_memory, ranges, .arrays = ranges + nest->node_count};
    visit_body(&live, body, 1);
    int64_t *change = ARENA_ARRAY(&arena, int64_t, live.position + 2), held = 0, most = 0;
    for (size_t k = 0; k < count; k++) {
        change[ranges[k].start] += ranges[k].registers;
        change[ranges[k].end] -= ranges[k].registers;
    }
    for (size_t at = 0; at <= live.position; at++) {
        held += change[at];
        most = int_max(most, held);
    }
    arena_release(&arena);
    return FIXED_REGISTERS + most;
}

/* The most loads that one loop in `body` has, once those with a constant count are unrolled. */
static double unrolled_loads(const NodeList *body, const bool *in_memory, double *most) {
    double loads = 0;
    VEC_EACH (item, *body) {
        const Node *node = *item;
        double inner = node_body(node) ? unrolled_loads(node_body(node), in_memory, most) : 0;
        if (node_is_load(node))
            loads += node->access.array->space != SPACE_LOCAL || in_memory[node->access.array->index];
        else if (node->kind != NODE_LOOP)
            loads += inner;
        else if (node->loop.lower->kind == EXPR_CONSTANT && node->loop.upper->kind == EXPR_CONSTANT) {
            inner *= (double)node->loop.upper->value - (double)node->loop.lower->value;
            *most = fmax(*most, inner);
            loads += inner;
        }
    }
    return loads;
}

int64_t registers_taken(const NodeList *body, const bool *in_local_memory, int64_t wanted) {
    double loads = 0;
    unrolled_loads(body, in_local_memory, &loads);
    int64_t step = FIRST_STEP;
    while (step < wanted)
        step *= 2;
    return int_min(wanted + (int64_t)fmin(loads / 2, MOST_EARLY_LOADS), step);
}
