#include "models/dependence/reduction.h"

#include "models/base/integer.h"
#include "models/nest/tree.h"

typedef struct {
    NodeList users;
    const Node *loop;     /* the innermost around it; a scalar lies in its own loop */
    size_t position, end; /* in the text, of it and of what follows all that it holds */
    const Node *origin;   /* the last load or scalar of which it was found to hold a partial result */
} NodeUses;

typedef struct {
    Arena *arena;
    NodeList nodes; /* in the order of the text */
    NodeUses *uses; /* by node id */
    /* Of the value being traced: */
    const Node *origin;
    ReductionKind kind;
    const Operation *step; /* the last of that kind */
    bool is_masked;        /* it is compared, or goes through a move that need not keep it */
} ReductionFinder;

static void index_nodes(ReductionFinder *f, const NodeList *nodes, const Node *loop) {
    VEC_EACH (item, *nodes) {
        Node *node = *item;
        NodeUses *own = &f->uses[node->id];
        own->loop = loop;
        own->position = f->nodes.count;
        VEC_PUSH(f->arena, f->nodes, node);
        for (int k = 0; k < NODE_MAX_OPERANDS; k++)
            if (node->operands[k])
                VEC_PUSH(f->arena, f->uses[node->operands[k]->id].users, node);
        if (node->kind == NODE_LOOP) {
            index_nodes(f, &node->loop.scalars, node);
            index_nodes(f, &node->loop.body, node);
        } else if (node->kind == NODE_GUARD) {
            index_nodes(f, &node->guard.body, loop);
        }
        own->end = f->nodes.count;
    }
}

static bool is_partial(const ReductionFinder *f, const Node *node) {
    return node && f->uses[node->id].origin == f->origin;
}

static ReductionKind kind_of(const Operation *operation, int operand) {
    static const ReductionKind bitwise[] = {
        [MOVE_AND] = REDUCTION_AND, [MOVE_OR] = REDUCTION_OR, [MOVE_XOR] = REDUCTION_XOR};
    if (operation->is_ordered || operation->is_declared)
        return REDUCTION_NONE;
    switch (operation->op_class == OP_MOVE && operation->move == MOVE_ADDS ? OP_ADD : operation->op_class) {
    case OP_MOVE:
        return operation->move < COUNT_OF(bitwise) ? bitwise[operation->move] : REDUCTION_NONE;
    case OP_ADD:
        return operation->subtracts && operand == 1 ? REDUCTION_NONE : REDUCTION_SUM;
    case OP_FMA:
        return operand == 2 ? REDUCTION_SUM : REDUCTION_NONE;
    case OP_MUL:
        return REDUCTION_PRODUCT;
    case OP_MIN:
        return REDUCTION_MIN;
    case OP_MAX:
        return REDUCTION_MAX;
    default:
        return REDUCTION_NONE;
    }
}

/* Sums wrap, and numbers compare, in a way of their own for each width and sign. */
static bool are_alike(const Operation *a, const Operation *b) {
    return precision_is_integer(a->precision) == precision_is_integer(b->precision) &&
           a->is_unsigned == b->is_unsigned && (!a->bits || !b->bits || a->bits == b->bits || a->op_class == OP_MOVE) &&
           (precision_is_integer(a->precision) || a->lanes == 1 || a->precision == b->precision);
}

/* Dropping high bits goes with sums, products and masks, but changes which number is the greater. */
static bool is_narrowed(const Operation *step, Precision kept) {
    return (step->op_class == OP_MIN || step->op_class == OP_MAX) && step->lanes == 1 &&
           step->bits > precision_bits(kept);
}

/* Whether `node`, which uses a partial result, passes one on. A choice between two joins a conditional update with the
 * value that was there before. */
static bool continues(ReductionFinder *f, const Node *node) {
    int uses = 0, operand = 0;
    for (int k = 0; k < NODE_MAX_OPERANDS; k++)
        if (is_partial(f, node->operands[k])) {
            uses++;
            operand = k;
        }
    if (node->kind == NODE_SCALAR)
        return is_partial(f, node->operands[0]);
    if (node->kind != NODE_OPERATION)
        return false;
    bool is_float = !precision_is_integer(node->operation.precision);
    if (node_is_move(node) && (node->operation.move == MOVE_CHOOSES || is_float ||
                               (node->operation.move == MOVE_MIXES && node->operation.lanes > 1))) {
        f->is_masked |= uses == 1 || node->operation.move != MOVE_CHOOSES || operand == 2;
        return true;
    }
    if (node->operation.op_class == OP_CONVERT)
        return is_float && !node->operation.is_rounding;
    ReductionKind kind = uses == 1 ? kind_of(&node->operation, operand) : REDUCTION_NONE;
    if (kind == REDUCTION_NONE ||
        (f->kind != REDUCTION_NONE && (f->kind != kind || !are_alike(f->step, &node->operation))))
        return false;
    f->kind = kind;
    f->step = &node->operation;
    return true;
}

static void add_users(ReductionFinder *f, NodeList *pending, const Node *node) {
    VEC_EACH (user, f->uses[node->id].users) {
        size_t at = pending->count;
        while (at && f->uses[pending->items[at - 1]->id].position < f->uses[(*user)->id].position)
            at--;
        if (!at || pending->items[at - 1] != *user)
            list_insert(f->arena, pending, at, *user);
    }
}

/* Follows the value of `origin` through its users, in the order of the text, to `end`: the store of an update, or a
 * scalar itself. What uses a scalar after its loop gets the final value. */
static ReductionKind trace(ReductionFinder *f, const Node *origin, const Node *end) {
    bool is_scalar = origin->kind == NODE_SCALAR;
    Precision kept = is_scalar ? origin->scalar.precision : origin->access.element;
    bool is_integer = precision_is_integer(kept);
    NodeUses within = is_scalar ? f->uses[origin->scalar.loop->id] : (NodeUses){.end = f->nodes.count};
    f->origin = f->uses[origin->id].origin = origin;
    f->kind = REDUCTION_NONE;
    f->is_masked = false;
    NodeList pending = {0}, inner_scalars = {0};
    add_users(f, &pending, origin);
    while (pending.count && f->uses[VEC_LAST(pending)->id].position < within.end) {
        Node *node = pending.items[--pending.count];
        if (node == end || is_partial(f, node) || f->uses[node->id].position < within.position)
            continue;
        if (node->kind == NODE_OPERATION && node->operation.op_class == OP_COMPARE) {
            f->is_masked = true;
            continue;
        }
        /* Rounding to an integer after each term makes the order matter. */
        if (!continues(f, node) ||
            (is_integer && node->kind == NODE_OPERATION && !precision_is_integer(node->operation.precision)))
            return REDUCTION_NONE;
        if (node->kind == NODE_SCALAR)
            VEC_PUSH(f->arena, inner_scalars, node);
        f->uses[node->id].origin = origin;
        add_users(f, &pending, node);
    }
    VEC_EACH (scalar, inner_scalars)
        if (!is_partial(f, (*scalar)->operands[1]))
            return REDUCTION_NONE;
    if (!is_partial(f, end->operands[is_scalar]) || (!is_scalar && is_partial(f, end->operands[1])))
        return REDUCTION_NONE;
    if (f->kind != REDUCTION_NONE && is_narrowed(f->step, kept))
        return REDUCTION_NONE;
    if (!f->is_masked)
        return f->kind;
    return f->kind == REDUCTION_NONE || f->kind == REDUCTION_MIN || f->kind == REDUCTION_MAX ? REDUCTION_CHOICE
                                                                                             : REDUCTION_NONE;
}

static int lane_bits(const Operation *step) { return step->bits ? step->bits : precision_bits(step->precision); }

static ReductionGroup group_of(ReductionKind kind, const Operation *step) {
    if (kind >= REDUCTION_AND)
        return kind;
    unsigned arithmetic = precision_is_integer(step->precision) ? 1 + step->is_unsigned : 0;
    return kind + (REDUCTION_CHOICE + 1) * (arithmetic + 3 * (step->lanes > 1 ? (unsigned)lane_bits(step) : 0));
}

/* Whether two runs of an update may meet in part of a number, so that one's carries are the other's digits. Rows, and
 * the halves of a packed triangle's terms, are taken to line up. */
static bool may_straddle(const Access *access, const Operation *step) {
    int64_t bytes = step->lanes > 1 && step->bits ? step->bits / 8 : access->bytes / access->lanes;
    bool straddles = false;
    for (size_t k = 0; bytes > 1 && k < expr_term_count(access->offset); k++) {
        ExprTerm term = expr_term(access->offset, k);
        if (term.monomial->kind == EXPR_PRODUCT && term.coefficient % bytes)
            return false;
        straddles |=
            term.monomial->kind != EXPR_SIZE && term.coefficient % bytes && int_abs(term.coefficient) < access->bytes;
    }
    return straddles;
}

static bool plainly_apart(ExprPool *pool, const Access *a, const Access *b) {
    const Expr *gap = expr_sub(pool, b->offset, a->offset);
    return gap->kind == EXPR_CONSTANT && (gap->value >= a->bytes || gap->value <= -b->bytes);
}

/* `earlier` holds the accesses to the array of `store` that come before it. */
static Reduction update_by(ReductionFinder *f, ExprPool *pool, const NodeList *earlier, const Node *store) {
    const Node *loop = f->uses[store->id].loop;
    size_t start = loop ? f->uses[loop->id].position : 0;
    for (size_t at = earlier->count; at > 0 && f->uses[earlier->items[at - 1]->id].position >= start; at--) {
        const Node *other = earlier->items[at - 1];
        if (other->access.write && !plainly_apart(pool, &other->access, &store->access))
            break;
        bool is_same = other->access.offset == store->access.offset && other->access.bytes == store->access.bytes;
        if (!is_same || f->uses[other->id].loop != loop || f->uses[other->id].origin == other)
            continue;
        ReductionKind kind = trace(f, other, store);
        if (kind != REDUCTION_NONE && (kind >= REDUCTION_AND || !may_straddle(&store->access, f->step)))
            return (Reduction){kind, group_of(kind, f->step), other};
    }
    return (Reduction){0};
}

const Reduction *reductions_find(Arena *arena, const Nest *nest) {
    Arena scratch = {0};
    ExprPool *pool = expr_pool_new(&scratch, nest->pool);
    ReductionFinder f = {.arena = &scratch, .uses = ARENA_ARRAY(&scratch, NodeUses, nest->node_count)};
    index_nodes(&f, &nest->body, NULL);
    Reduction *reductions = ARENA_ARRAY(arena, Reduction, nest->node_count);
    NodeList *accesses = ARENA_ARRAY(&scratch, NodeList, nest->arrays.count);
    VEC_EACH (item, f.nodes) {
        Node *node = *item;
        if (node->kind == NODE_SCALAR)
            reductions[node->id].kind = trace(&f, node, node);
        if (node->kind != NODE_ACCESS)
            continue;
        NodeList *earlier = &accesses[node->access.array->index];
        Reduction update = node->access.write ? update_by(&f, pool, earlier, node) : (Reduction){0};
        if (update.load)
            reductions[node->id] = reductions[update.load->id] = update;
        VEC_PUSH(&scratch, *earlier, node);
    }
    arena_release(&scratch);
    return reductions;
}
