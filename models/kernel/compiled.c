/* The thread's code is walked with its loops unrolled. Each access leaves a record of its address, as a constant plus a
 * hash of the part that the compiler cannot compute. Records with the same hash and no barrier or aliasing store
 * between them form a group, in which equal constants are one access, and aligned neighbours in shared memory a wide
 * one. */
#include "models/kernel/compiled.h"

#include "models/base/integer.h"
#include "models/nest/tree.h"

#include <stdlib.h>

/* Typical of NVIDIA's compiler. Sizes count accesses and operations. */
enum {
    MOST_UNROLLED_SIZE = 1024,
    MOST_ASKED_SIZE = 1 << 15, /* under `#pragma unroll` */
    USUAL_COPIES = 4,          /* of a short innermost loop that is not unrolled in full, */
    MOST_COPIED_SIZE = 64,     /* which is one of this size */
    CONDITION_PARTS = 16,      /* a guard adds 1 to a size for so many parts of its condition */
    WIDEST_ACCESS = 16,
    LOOP_INSTRUCTIONS = 3,  /* count, compare and branch */
    ENTRY_INSTRUCTIONS = 4, /* for each copy of a loop's body: its count is found, and the remainder tested */
    GUARD_INSTRUCTIONS = 1,
    CONSTANT_DIVISION = 3, /* a multiplication and shifts */
    VARIABLE_DIVISION = 20,
};

/* constant + symbol, where `symbol` is a polynomial in the hashes of what is not known, modulo 2^64. */
typedef struct {
    uint64_t constant, symbol;
    uint64_t multiple; /* its lowest set bit divides the unknown part; 0 if there is none */
} Form;

typedef struct {
    uint64_t group;
    int64_t constant, alignment;
    size_t order;
    const Node *node;
    bool is_forwarded; /* no access: it says that a store has left the value in a register */
} Record;

typedef struct {
    const Expr *iterator;
    Form value;
} BoundIterator;

typedef struct {
    double runs, kept, new_forms;
    uint64_t last_symbol;
} NodeTally;

typedef struct {
    Arena *arena;
    ExprPool *pool;
    const Nest *nest;
    const KernelShape *shape;
    CompiledNode *nodes;
    NodeTally *tallies;
    VEC(BoundIterator) iterators;
    VEC(Record) records;
    uint64_t (*epochs)[2]; /* by array, for loads and for stores: it changes where they may no longer be merged */
    Map forms, parts;      /* that have been computed */
    NodeList loops;        /* around the walk */
} Compiler;

bool compiled_may_alias(const Array *a, const Array *b) {
    return a == b || (a->space == SPACE_GLOBAL && b->space == SPACE_GLOBAL && !a->is_restrict && !b->is_restrict &&
                      !(a->kind == ARRAY_GLOBAL && b->kind == ARRAY_GLOBAL));
}

static bool is_memory_access(const Compiler *compiler, const Node *node) {
    return node->kind == NODE_ACCESS && !shape_in_registers(compiler->shape, node->access.array);
}

/* Returns the size of `body` once it is unrolled, and sets `has_loop` if a loop is left in it. */
static double choose_unrolling(Compiler *compiler, const NodeList *body, bool *has_loop) {
    double size = 0;
    VEC_EACH (item, *body) {
        const Node *node = *item;
        if (node->kind != NODE_LOOP) {
            size += node->kind == NODE_GUARD ? ceil((double)node->guard.condition->weight / CONDITION_PARTS) +
                                                   choose_unrolling(compiler, &node->guard.body, has_loop)
                                             : node->kind == NODE_OPERATION || is_memory_access(compiler, node);
            continue;
        }
        const Loop *loop = &node->loop;
        CompiledNode *own = &compiler->nodes[node->id];
        bool is_outer = false;
        double inner = fmax(choose_unrolling(compiler, &loop->body, &is_outer), 1);
        const Expr *trips = expr_sub(compiler->pool, loop->upper, loop->lower);
        own->is_unrolled = trips->kind == EXPR_CONSTANT && (!loop->unroll || trips->value <= loop->unroll) &&
                           (loop->unroll || !is_outer) &&
                           inner * (double)trips->value <= (loop->unroll ? MOST_ASKED_SIZE : MOST_UNROLLED_SIZE);
        int64_t asked = loop->unroll && loop->unroll <= MOST_COPIED_SIZE ? loop->unroll : USUAL_COPIES;
        own->copies = own->is_unrolled ? int_max(trips->value, 1) : is_outer || inner > MOST_COPIED_SIZE ? 1 : asked;
        *has_loop |= is_outer || !own->is_unrolled;
        size += inner * (double)own->copies;
    }
    return size;
}

static uint64_t lowest_bit(uint64_t bits) { return bits & -bits; }
static Form form_constant(int64_t value) { return (Form){.constant = (uint64_t)value}; }
static Form form_unknown(uint64_t hash) { return (Form){.symbol = hash | 1, .multiple = 1}; }
static uint64_t form_hash(uint64_t hash, Form form) { return hash_mix(hash_mix(hash, form.constant), form.symbol); }

static Form form_add(Form a, Form b) {
    return (Form){a.constant + b.constant, a.symbol + b.symbol, a.multiple | b.multiple};
}

static Form form_mul(Form a, Form b) {
    return (Form){a.constant * b.constant, a.constant * b.symbol + a.symbol * (b.constant + b.symbol),
                  lowest_bit(a.constant) * b.multiple | lowest_bit(a.multiple) * (b.constant | b.multiple)};
}

static const Form *bound_form(const Compiler *compiler, const Expr *iterator) {
    VEC_EACH (bound, compiler->iterators)
        if (bound->iterator == iterator)
            return &bound->value;
    return NULL;
}

static bool known_leaf(const Expr *leaf, int64_t *value, void *context) {
    const Form *form = bound_form(context, leaf);
    *value = form ? (int64_t)form->constant : 0;
    return form && !form->symbol;
}

static Form form_of(Compiler *compiler, const Expr *e) {
    int64_t value;
    if (e->kind == EXPR_ITERATOR && bound_form(compiler, e))
        return *bound_form(compiler, e);
    if (e->kind == EXPR_PRODUCT || (e->kind == EXPR_SUM && e->divisor == 1)) {
        Form form = form_constant(e->kind == EXPR_SUM ? e->value : 1);
        for (size_t k = 0; k < e->count; k++) {
            Form arg = form_of(compiler, e->args[k]);
            form = e->kind == EXPR_SUM ? form_add(form, form_mul(arg, form_constant(e->coefficients[k])))
                                       : form_mul(form, arg);
        }
        return form;
    }
    if (expr_evaluate(e, known_leaf, compiler, &value))
        return form_constant(value);
    uint64_t hash = hash_mix(hash_mix(1, e->kind), e->kind == EXPR_SUM ? e->id : (uint64_t)e->value);
    for (size_t k = 0; k < e->count; k++)
        hash = form_hash(hash, form_of(compiler, e->args[k]));
    return form_unknown(hash);
}

/* An address that differs from an earlier one by a constant needs no instruction. */
static void count_run(Compiler *compiler, const Node *node, uint64_t symbol) {
    NodeTally *tally = &compiler->tallies[node->id];
    tally->runs++;
    if (!symbol || symbol == tally->last_symbol)
        return;
    tally->last_symbol = symbol;
    const void *key = (const void *)(uintptr_t)symbol; // NOLINT(performance-no-int-to-ptr): it is only compared
    const void *array = node->kind == NODE_ACCESS ? node->access.array : NULL;
    tally->new_forms += !map_get_pair(&compiler->forms, key, array);
    map_put_pair(compiler->arena, &compiler->forms, key, array, node);
}

static void record_access(Compiler *compiler, const Node *node, uint64_t context) {
    const Access *access = &node->access;
    Form form = form_of(compiler, access->offset);
    count_run(compiler, node, form.symbol);
    VEC_EACH (array, compiler->nest->arrays)
        if (compiled_may_alias(*array, access->array))
            compiler->epochs[(*array)->index][!access->write]++;
    if (access->is_volatile || access->is_atomic || expr_has(access->offset, EXPR_UNKNOWN)) {
        compiler->tallies[node->id].kept++;
        return;
    }
    uint64_t place = hash_mix(hash_mix(context, access->array->index), form.symbol + (uint64_t)access->bytes);
    for (int write = 0; write <= access->write; write++) {
        Record record = {hash_mix(place, 2 * compiler->epochs[access->array->index][write] + write),
                         (int64_t)form.constant,
                         (int64_t)lowest_bit(form.multiple | WIDEST_ACCESS),
                         compiler->records.count,
                         node,
                         write != access->write};
        VEC_PUSH(compiler->arena, compiler->records, record);
    }
}

static void record_body(Compiler *compiler, const NodeList *body, uint64_t context);

static void record_loop(Compiler *compiler, const Node *node, uint64_t context) {
    const CompiledNode *own = &compiler->nodes[node->id];
    Form first = form_of(compiler, node->loop.lower);
    if (!own->is_unrolled) {
        context = hash_mix(hash_mix(context, node->id), compiler->records.count);
        first = form_add(first, form_mul(form_unknown(context), form_constant(own->copies)));
    }
    VEC_PUSH(compiler->arena, compiler->iterators, (BoundIterator){.iterator = node->loop.iterator});
    for (int64_t copy = 0; copy < own->copies; copy++) {
        VEC_LAST(compiler->iterators).value = form_add(first, form_constant(copy));
        record_body(compiler, &node->loop.body, context);
    }
    compiler->iterators.count--;
}

/* `context` is a hash of the guards and loops around `body`. */
static void record_body(Compiler *compiler, const NodeList *body, uint64_t context) {
    VEC_EACH (item, *body) {
        const Node *node = *item;
        if (node->kind == NODE_LOOP) {
            record_loop(compiler, node, context);
        } else if (node->kind == NODE_GUARD) {
            Form holds = form_of(compiler, node->guard.condition);
            count_run(compiler, node, holds.symbol);
            if (holds.symbol || holds.constant)
                record_body(compiler, &node->guard.body, holds.symbol ? form_hash(context, holds) : context);
        } else if (is_memory_access(compiler, node)) {
            record_access(compiler, node, context);
        } else if (node_is_barrier(node)) {
            for (size_t k = 0; k < 2 * compiler->nest->arrays.count; k++)
                compiler->epochs[k / 2][k % 2] += compiler->nest->arrays.items[k / 2]->space != SPACE_CONSTANT;
        }
    }
}

static int by_address(const void *left, const void *right) {
    const Record *a = left, *b = right;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    if (a->constant != b->constant)
        return a->constant < b->constant ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* How many records from `first` on make one instruction. They are distinct and sorted. */
static int64_t merged_count(const Record *first, const Record *end) {
    const Access *access = &first->node->access;
    for (int64_t width = first->alignment; access->array->space == SPACE_SHARED && width > access->bytes; width /= 2) {
        int64_t count = width / access->bytes;
        if (first->constant % width == 0 && count <= end - first && first[count - 1].group == first->group &&
            first[count - 1].constant == first->constant + width - access->bytes)
            return count;
    }
    return 1;
}

static void merge_records(Compiler *compiler) {
    Record *records = compiler->records.items, *end = records, previous = {0};
    if (!compiler->records.count)
        return;
    qsort(records, compiler->records.count, sizeof *records, by_address);
    VEC_EACH (record, compiler->records) {
        bool repeats = previous.node && previous.group == record->group && previous.constant == record->constant;
        previous = *record;
        if (!repeats && !record->is_forwarded)
            *end++ = previous;
    }
    for (const Record *record = records; record < end;) {
        int64_t count = merged_count(record, end);
        CompiledNode *own = &compiler->nodes[record->node->id];
        compiler->tallies[record->node->id].kept++;
        own->bytes = int_max(own->bytes, count * record->node->access.bytes);
        record += count;
    }
}

typedef struct {
    ExprPool *pool;
    const Access *access;
    bool is_pinned;
} HoistTest;

/* The same element, or ones that certainly differ. */
static bool is_apart_by_constant(ExprPool *pool, const Access *a, const Access *b) {
    return a->array == b->array && expr_sub(pool, a->offset, b->offset)->kind == EXPR_CONSTANT;
}

static void test_hoisting(Node *node, void *context) {
    HoistTest *test = context;
    const Access *own = test->access, *other = node->kind == NODE_ACCESS ? &node->access : NULL;
    test->is_pinned |= other ? (own->write || other->write) && compiled_may_alias(own->array, other->array) &&
                                   !is_apart_by_constant(test->pool, own, other)
                             : node_is_barrier(node) && own->array->space != SPACE_CONSTANT;
}

/* Within an unrolled loop the records have merged it already. */
static const Node *hoisted_from(const Compiler *compiler, const Access *access) {
    HoistTest test = {compiler->pool, access,
                      access->is_volatile || access->is_atomic || expr_has(access->offset, EXPR_UNKNOWN)};
    const Node *outermost = NULL;
    for (size_t k = compiler->loops.count; k-- > 0 && !test.is_pinned;) {
        const Node *loop = compiler->loops.items[k];
        if (expr_mentions(access->offset, loop->loop.iterator))
            break;
        nodes_walk(&loop->loop.body, test_hoisting, &test);
        outermost = test.is_pinned || compiler->nodes[loop->id].is_unrolled ? outermost : loop;
    }
    return outermost;
}

/* The instructions for the parts of `e` that are not computed yet, and that change in `loop` if there is one. */
static double part_instructions(Compiler *compiler, const Expr *e, const Node *loop) {
    if (!e->count || e->kind == EXPR_DATA || e->kind == EXPR_BRANCH || map_get(&compiler->parts, e) ||
        (loop && !expr_mentions(e, loop->loop.iterator)))
        return 0;
    map_put(compiler->arena, &compiler->parts, e, e);
    double count = e->kind == EXPR_IF || e->kind == EXPR_PRODUCT ? 0 : 1; /* those are part of a test or of a sum */
    if (e->kind == EXPR_SUM && !loop)
        count = (double)e->count;
    if (e->kind == EXPR_FLOOR_DIV || e->kind == EXPR_TRUNC_DIV) {
        uint64_t by = (uint64_t)e->args[1]->value;
        ExprKind kind = e->args[1]->kind;
        bool is_shift = (kind == EXPR_CONSTANT || kind == EXPR_POWER) && by == lowest_bit(by);
        count = is_shift ? 1 : kind == EXPR_CONSTANT ? CONSTANT_DIVISION : VARIABLE_DIVISION;
    }
    for (size_t k = 0; k < e->count; k++)
        count += part_instructions(compiler, e->args[k], loop);
    return count;
}

/* `rolled` is the innermost loop that is left around `body`, or NULL. */
static void finish_body(Compiler *compiler, const NodeList *body, const Node *rolled) {
    VEC_EACH (item, *body) {
        Node *node = *item;
        CompiledNode *own = &compiler->nodes[node->id];
        const NodeTally *tally = &compiler->tallies[node->id];
        double runs = fmax(tally->runs, 1), fresh = tally->new_forms / runs;
        if (node->kind == NODE_LOOP) {
            own->index_instructions = own->is_unrolled ? 0 : (double)LOOP_INSTRUCTIONS / (double)own->copies;
            own->entry_instructions =
                own->is_unrolled ? 0 : ENTRY_INSTRUCTIONS * (double)int_min(own->copies, USUAL_COPIES);
            VEC_PUSH(compiler->arena, compiler->loops, node);
            finish_body(compiler, &node->loop.body, own->is_unrolled ? rolled : node);
            compiler->loops.count--;
        } else if (node->kind == NODE_GUARD) {
            own->index_instructions =
                fresh * (GUARD_INSTRUCTIONS + part_instructions(compiler, node->guard.condition, rolled));
            finish_body(compiler, &node->guard.body, rolled);
        } else if (is_memory_access(compiler, node)) {
            const Access *access = &node->access;
            bool moves = !rolled || expr_mentions(access->offset, rolled->loop.iterator);
            own->kept = tally->runs > 0 ? tally->kept / runs : 1;
            own->bytes = int_max(own->bytes, access->bytes);
            own->hoisted = hoisted_from(compiler, access);
            own->index_instructions = fresh * (part_instructions(compiler, access->offset, rolled) +
                                               (moves && access->array->space == SPACE_GLOBAL)); /* for 64 bits */
        }
    }
}

const CompiledNode *compiled_thread(Arena *arena, const Nest *nest, const KernelShape *shape) {
    Arena scratch = {0};
    const NodeList *body = launch_loops(shape->launch).body;
    Compiler compiler = {&scratch,
                         expr_pool_new(&scratch, nest->pool),
                         nest,
                         shape,
                         ARENA_ARRAY(arena, CompiledNode, nest->node_count),
                         ARENA_ARRAY(&scratch, NodeTally, nest->node_count),
                         .epochs = (uint64_t(*)[2])ARENA_ARRAY(&scratch, uint64_t, 2 * nest->arrays.count)};
    choose_unrolling(&compiler, body, &(bool){false});
    record_body(&compiler, body, 0);
    merge_records(&compiler);
    finish_body(&compiler, body, NULL);
    arena_release(&scratch);
    return compiler.nodes;
}
