#include "models/kernel/order.h"

#include "models/base/integer.h"
#include "models/kernel/compiled.h"
#include "models/kernel/simplify.h"
#include "models/lower/lower.h"
#include "models/nest/tree.h"
#include "models/sizes/gathers.h"

#include <math.h>

typedef enum { TIER_THREAD, TIER_BLOCK, TIER_GROUP, TIER_COUNT } DigitTier; /* what a digit counts */
typedef VEC(LaunchDigit) DigitList;

typedef struct {
    Arena *arena;
    const KernelOrder *order;
    OrderedNest result;
    ExprPool *pool;
    RangeScope host;
    bool has_failed;

    /* Of the launch in hand: */
    LaunchDigits digits;
    DigitList tiers[TIER_COUNT]; /* fastest first */
    RangeScope scope;
} Orderer;

static NodeList looped(const Orderer *o, LaunchDigit digit, NodeList body) {
    if (!body.count)
        return body;
    Node *node = nest_new_node(o->arena, o->result.nest, NODE_LOOP, body.items[0]->loc);
    node->loop = (Loop){digit.iterator, expr_constant(o->pool, 0), expr_constant(o->pool, digit.extent), body,
                        .origin = LOOP_ADDED};
    NodeList list = {0};
    VEC_PUSH(o->arena, list, node);
    return list;
}

static NodeList once(const Orderer *o, NodeList body) {
    return looped(o, (LaunchDigit){expr_fresh(o->pool, EXPR_ITERATOR, true), 1}, body);
}

static NodeList over_tier(const Orderer *o, DigitTier tier, NodeList body) {
    VEC_EACH (digit, o->tiers[tier])
        body = looped(o, *digit, body);
    return body;
}

static double axis_numbers(const LaunchDigits *digits, int axis) {
    double numbers = 1;
    for (int k = 0; k < digits->axes[axis].count; k++)
        numbers *= (double)digits->axes[axis].digits[k].extent;
    return numbers;
}

static void sort_digits(Orderer *o, int64_t group_blocks) {
    LaunchDigits *digits = &o->digits;
    double left = (double)group_blocks;
    o->result.group_blocks = 1;
    for (DigitTier tier = 0; tier < TIER_COUNT; tier++)
        o->tiers[tier] = (DigitList){0};
    for (int axis = 0; axis < LAUNCH_AXES; axis++) {
        int in_block = 0, in_group = 0;
        if (group_blocks) {
            int64_t block = 0, group = 0, blocks = (int64_t)fmax(1, fmin(round(left), (double)digits->grid[axis]));
            double numbers = axis_numbers(digits, axis);
            in_block = digits_cut(digits, axis, digits->block[axis], &block);
            o->result.blurs_blocks |= block != digits->block[axis] || axis_numbers(digits, axis) != numbers;
            in_group = digits_cut(digits, axis, block * blocks, &group);
            o->result.group_blocks *= (double)group / (double)digits->block[axis];
            left = blocks < digits->grid[axis] ? 1 : left / (double)blocks;
        }
        for (int k = 0; k < digits->axes[axis].count; k++)
            VEC_PUSH(o->arena, o->tiers[(k >= in_block) + (k >= in_group)], digits->axes[axis].digits[k]);
    }
}

static bool differs_in_group(const Orderer *o, const Expr *e) {
    for (DigitTier tier = TIER_THREAD; tier < TIER_GROUP; tier++)
        VEC_EACH (digit, o->tiers[tier])
            if (expr_mentions(e, digit->iterator))
                return true;
    return false;
}

static const Expr *bound_at(Orderer *o, long double value) {
    o->has_failed |= !(fabsl(value) < UNBOUNDED);
    return expr_constant(o->pool, o->has_failed ? 0 : (int64_t)value);
}

static NodeList in_lockstep(Orderer *o, const NodeList *nodes, const Expr *active);

/* Each thread starts at its own first iteration, and the loop goes on until the last one has finished. */
static void add_loop_in_lockstep(Orderer *o, const Node *original, const Expr *active, NodeList *list) {
    Node *node = arena_copy(o->arena, original, sizeof *node);
    Loop *loop = &node->loop;
    const Expr *old = NULL, *value = NULL;
    if (differs_in_group(o, loop->lower)) {
        old = loop->iterator;
        loop->iterator = expr_fresh(o->pool, EXPR_ITERATOR, true);
        value = expr_add(o->pool, loop->iterator, loop->lower);
        loop->upper = expr_sub(o->pool, loop->upper, loop->lower);
        loop->lower = expr_constant(o->pool, 0);
    }
    if (differs_in_group(o, loop->upper)) {
        active = expr_and(o->pool, active, expr_less(o->pool, loop->iterator, loop->upper));
        loop->upper = bound_at(o, range_of(&o->scope, loop->upper).high);
    }
    int depth = o->scope.depth;
    if (!range_enter(&o->scope, loop) && depth < NEST_MAX_DEPTH)
        return;
    if (old)
        loop->body = digits_rewrite(&o->digits, &o->scope, &loop->body, old, value);
    loop->body = in_lockstep(o, &loop->body, simplify_exactly(o->pool, &o->scope, active));
    o->scope.depth = depth;
    VEC_PUSH(o->arena, *list, node);
}

static bool ends_step(const Node *node) {
    for (size_t k = 0; node->kind == NODE_GUARD && k < node->guard.body.count; k++)
        if (ends_step(node->guard.body.items[k]))
            return true;
    return node->kind == NODE_LOOP || node_is_barrier(node);
}

/* What lies between two loops or barriers is one step of the group, which its `active` threads take one after the
 * other. */
static NodeList in_lockstep(Orderer *o, const NodeList *nodes, const Expr *active) {
    NodeList list = {0}, step = {0};
    for (size_t k = 0; k <= nodes->count; k++) {
        Node *node = k < nodes->count ? nodes->items[k] : NULL;
        if (node && !ends_step(node)) {
            VEC_PUSH(o->arena, step, node);
            continue;
        }
        step = over_tier(o, TIER_THREAD, digits_guard(&o->digits, active, step));
        list_append(o->arena, &list, over_tier(o, TIER_BLOCK, step));
        step = (NodeList){0};
        if (node && node->kind == NODE_LOOP)
            add_loop_in_lockstep(o, node, active, &list);
        else if (node && node->kind == NODE_GUARD)
            list_append(o->arena, &list,
                        in_lockstep(o, &node->guard.body, expr_and(o->pool, active, node->guard.condition)));
    }
    return list;
}

/* Calls `visit` on each node before those under it, with the loops around it in scope. */
static void walk(Orderer *o, const NodeList *nodes, void (*visit)(Orderer *, Node *, void *), void *context) {
    VEC_EACH (node, *nodes) {
        int depth = o->scope.depth;
        visit(o, *node, context);
        if ((*node)->kind == NODE_LOOP)
            range_enter(&o->scope, &(*node)->loop);
        if (node_body(*node))
            walk(o, node_body(*node), visit, context);
        o->scope.depth = depth;
    }
}

static void roughen(Orderer *o, Node *node, void *context) {
    (void)context;
    if (node->kind == NODE_GUARD) {
        node->guard.condition = simplify_to_hull(o->pool, node->guard.condition);
    } else if (node->kind == NODE_ACCESS) {
        node->access.offset = simplify_to_middle(o->pool, &o->scope, node->access.offset);
        node->access.orderly_offset = simplify_to_middle(o->pool, &o->scope, node->access.orderly_offset);
    } else if (node->kind == NODE_LOOP) {
        Loop *loop = &node->loop;
        const Expr *inside = expr_and(o->pool, expr_at_least(o->pool, loop->iterator, loop->lower),
                                      expr_less(o->pool, loop->iterator, loop->upper));
        if (lower_is_affine(loop->lower) && lower_is_affine(loop->upper))
            return;
        loop->lower = bound_at(o, range_of(&o->scope, loop->lower).low);
        loop->upper = bound_at(o, range_of(&o->scope, loop->upper).high);
        loop->body = digits_guard(&o->digits, simplify_exactly(o->pool, &o->scope, inside), loop->body);
    }
}

/* The copies of an array lie side by side in it. */
typedef struct {
    long double reach;             /* of any address, to either side of 0 */
    const Expr *of_run, *of_block; /* where the copy starts */
    DigitList near;                /* the digits and iterators that differ among neighbouring blocks */
} ArrayCopies;

static void raise_reach(Orderer *o, Node *node, void *context) {
    ArrayCopies *copies = context;
    if (node->kind != NODE_ACCESS)
        return;
    ValueRange range = range_of(&o->scope, node->access.orderly_offset);
    long double reach = fmaxl(-range.low, range.high + (long double)node->access.bytes);
    copies->reach = isfinite(reach) ? fmaxl(copies->reach, reach) : copies->reach;
}

static bool differs_nearby(const ArrayCopies *copies, const Expr *e) {
    VEC_EACH (digit, copies->near)
        if (expr_mentions(e, digit->iterator))
            return true;
    return false;
}

static void move_to_copy(Orderer *o, Node *node, void *context) {
    ArrayCopies *copies = context;
    if (node->kind == NODE_LOOP && differs_nearby(copies, node->loop.lower))
        VEC_PUSH(o->arena, copies->near, (LaunchDigit){.iterator = node->loop.iterator});
    if (node->kind != NODE_ACCESS)
        return;
    Access *access = &node->access;
    bool gathers = gather_in(o->result.nest, access->offset);
    bool differs = !gathers && differs_nearby(copies, access->offset);
    o->result.is_common[node->id] = !differs;
    if (gathers)
        return;
    access->offset = expr_add(o->pool, access->offset, differs ? copies->of_block : copies->of_run);
    access->orderly_offset = expr_add(o->pool, access->orderly_offset, differs ? copies->of_block : copies->of_run);
}

static void add_place(Orderer *o, const Expr **start, long double *stride, const Expr *iterator, long double extent) {
    *start = expr_add(o->pool, *start, expr_mul(o->pool, iterator, bound_at(o, *stride)));
    *stride *= extent;
}

static void give_copies(Orderer *o) {
    enum { LEAST_BYTES = 4096 }; /* more than any line */
    ArrayCopies copies = {.reach = LEAST_BYTES, .of_run = expr_constant(o->pool, 0)};
    walk(o, &o->digits.body, raise_reach, &copies);
    long double stride = exp2l(ceill(log2l(copies.reach)) + 1), blocks = 1;
    copies.of_block = bound_at(o, stride);
    for (int axis = 0; axis < LAUNCH_AXES; axis++)
        for (int k = 0; k < o->digits.axes[axis].count; k++) {
            LaunchDigit digit = o->digits.axes[axis].digits[k];
            bool is_thread = false;
            VEC_EACH (thread, o->tiers[TIER_THREAD])
                is_thread |= thread->iterator == digit.iterator;
            if (is_thread)
                continue;
            if (blocks < o->order->private_among)
                VEC_PUSH(o->arena, copies.near, digit);
            blocks *= digit.extent;
            add_place(o, &copies.of_block, &stride, digit.iterator, digit.extent);
        }
    stride *= 2;
    for (int k = o->host.depth; k-- > 0;)
        add_place(o, &copies.of_run, &stride, o->host.iterators[k], range_extent(o->host.ranges[k]));
    copies.of_block = expr_add(o->pool, copies.of_block, copies.of_run);
    walk(o, &o->digits.body, move_to_copy, &copies);
}

static Node *without_threads(const Orderer *o, const Node *loop, int levels) {
    Node *node = arena_copy(o->arena, loop, sizeof *node);
    node->loop.body = (NodeList){0};
    if (levels > 1)
        VEC_PUSH(o->arena, node->loop.body, without_threads(o, loop->loop.body.items[0], levels - 1));
    return node;
}

static void add_launch(Orderer *o, const Node *launch, NodeList *list) {
    const KernelOrder *order = o->order;
    o->digits =
        (LaunchDigits){o->arena, o->result.nest, &o->host, order->filter, .filter_context = order->filter_context};
    o->has_failed |= !digits_find(&o->digits, launch);
    if (o->has_failed)
        return;
    o->result.launches++;
    o->result.blurs_blocks |= o->digits.takes_in_loop;
    o->result.takes_in_loop |= o->digits.takes_in_loop;
    sort_digits(o, order->group_blocks ? order->group_blocks[launch->id] : 0);
    o->scope = digits_scope(&o->digits);
    if (order->is_rough)
        walk(o, &o->digits.body, roughen, NULL);
    if (order->private_among)
        give_copies(o);
    NodeList body = o->digits.body;
    if (!order->filter) { /* the loop of one iteration keeps a value in a register from passing to the next thread */
        VEC_PUSH(o->arena, *list, without_threads(o, launch, LAUNCH_SHARED));
        list_append(o->arena, list, over_tier(o, TIER_GROUP, once(o, body)));
        return;
    }
    if (order->group_blocks)
        body = in_lockstep(o, &body, expr_constant(o->pool, 1));
    body = once(o, over_tier(o, TIER_GROUP, body));
    if (body.count)
        body.items[0]->id = launch->id;
    list_append(o->arena, list, body);
}

static NodeList on_host(Orderer *o, const NodeList *nodes) {
    NodeList list = {0};
    VEC_EACH (item, *nodes) {
        Node *node = *item;
        if (node_is_launch(node)) {
            if (!o->order->only || o->order->only == node)
                add_launch(o, node, &list);
            continue;
        }
        if (node_body(node)) {
            int depth = o->host.depth;
            node = arena_copy(o->arena, node, sizeof *node);
            if (node->kind == NODE_GUARD || range_enter(&o->host, &node->loop))
                *tree_body(node) = on_host(o, node_body(node));
            o->host.depth = depth;
        }
        if (!o->order->filter || (node_body(node) && node_body(node)->count))
            VEC_PUSH(o->arena, list, node);
    }
    return list;
}

OrderedNest order_nest(Arena *arena, const Nest *nest, const Bindings *bindings, const KernelOrder *order) {
    Orderer o = {arena, order, .pool = expr_pool_new(arena, nest->pool), .host = {.bindings = bindings}};
    o.result.nest = arena_copy(arena, nest, sizeof *nest);
    o.result.nest->pool = o.pool;
    o.result.is_common = ARENA_ARRAY(arena, bool, nest->node_count);
    o.result.nest->body = on_host(&o, &nest->body);
    return o.has_failed ? (OrderedNest){0} : o.result;
}
