/* A sum of partial sums becomes one sum over the same loops, and those go by falling stride. */
#include "models/base/integer.h"
#include "models/nest/copy.h"
#include "models/normal/former.h"

static Node *only_scalar(const Node *loop) {
    bool has_one = loop->kind == NODE_LOOP && loop->loop.scalars.count == 1 && !node_is_opaque(loop);
    return has_one ? loop->loop.scalars.items[0] : NULL;
}

/* Whether the loop's scalar is only ever added to in it. */
static bool is_sum(Former *former, const Node *loop) {
    const Node *scalar = only_scalar(loop), *value = scalar ? scalar->operands[1] : NULL;
    NodeList inside = tree_flatten(former->arena, &loop->loop.body), others = {0}, chain = {0};
    former->budget->left -= BUDGET_COPY_STEPS * (int64_t)inside.count;
    while (value && value != scalar && list_index(&inside, value) < inside.count) {
        VEC_PUSH(former->arena, chain, (Node *)value);
        if (value->kind == NODE_SCALAR)
            value = is_sum(former, value->scalar.loop) ? value->operands[0] : NULL;
        else if (node_is_class(value, OP_FMA))
            value = value->operands[2];
        else if (node_is_class(value, OP_ADD) && !value->operation.subtracts && !value->operation.is_ordered)
            value = value->operands[value->operands[1] == scalar];
        else
            value = node_is_move(value) && value->operation.move == MOVE_CHOOSES && !value->operands[2] &&
                            value->operands[1] == scalar
                        ? value->operands[0]
                        : NULL;
    }
    VEC_EACH (node, inside) {
        if (node_is_store(*node) || node_is_opaque(*node))
            return false;
        if (list_index(&chain, *node) == chain.count)
            VEC_PUSH(former->arena, others, *node);
    }
    return scalar && value == scalar && !uses_exist(&others, scalar);
}

/* The loop that is all of the body of `loop`, but for an add of its result, if it starts from a constant. */
static Node *inner_sum(const Node *loop, Node **add) {
    const NodeList *body = &loop->loop.body;
    const Node *outer = only_scalar(loop), *inner = outer && body->count ? only_scalar(body->items[0]) : NULL;
    *add = body->count == 2 ? body->items[1] : NULL;
    if (!inner || body->count > 2 || loop_trips(loop) <= 1)
        return NULL;
    if (!*add)
        return inner->operands[0] == outer && outer->operands[1] == inner ? body->items[0] : NULL;
    bool joins = node_is_class(*add, OP_ADD) && outer->operands[1] == *add && !inner->operands[0] &&
                 inner->scalar.precision == outer->scalar.precision &&
                 (*add)->operands[(*add)->operands[0] == outer] == inner;
    return joins ? body->items[0] : NULL;
}

/* The shortest step that a load makes in the loop. */
static int64_t least_stride(const NodeList *nodes, const Node *loop) {
    int64_t least = INT64_MAX;
    VEC_EACH (node, *nodes)
        if (node_is_load(*node) && access_stride(*node, loop))
            least = int_min(least, int_abs(access_stride(*node, loop)));
    return least;
}

/* The loops are perfectly nested, so they can trade all but their bodies and scalars. */
static void sort_loops(Former *former, const NodeList *loops) {
    NodeList nodes = tree_flatten(former->arena, &VEC_LAST(*loops)->loop.body);
    for (size_t pass = 1; pass < loops->count; pass++)
        for (size_t k = 1; k < loops->count; k++) {
            Node *outer = loops->items[k - 1], *inner = loops->items[k], was = *outer;
            if (loop_trips(inner) <= 0 || least_stride(&nodes, outer) >= least_stride(&nodes, inner))
                continue;
            outer->loc = inner->loc;
            outer->loop.iterator = inner->loop.iterator;
            outer->loop.upper = inner->loop.upper;
            outer->loop.variable = inner->loop.variable;
            inner->loc = was.loc;
            inner->loop.iterator = was.loop.iterator;
            inner->loop.upper = was.loop.upper;
            inner->loop.variable = was.loop.variable;
        }
}

/* Adds a constant to `value`, `times` over. */
static Node *add_before(Former *former, NodeList *list, const Node *loop, const Node *like, const Node *value,
                        int64_t times) {
    Node *add = nest_copy_shell(former->arena, former->nest, like);
    add->operation.lanes = times;
    add->operands[0] = value;
    add->operands[1] = NULL;
    list_insert(former->arena, list, list_index(list, loop), add);
    return add;
}

/* The adds that joined the partial sums now add up the constants that those started from, so their count stays. */
static void flatten(Former *former, NodeList *list, Node *outermost) {
    NodeList loops = {0};
    Node *joins = NULL, *add;
    int64_t runs = 1, count = 0;
    VEC_PUSH(former->arena, loops, outermost);
    for (Node *loop = outermost, *inner; (inner = inner_sum(loop, &add)) && is_sum(former, inner); loop = inner) {
        if (__builtin_mul_overflow(runs, loop_trips(loop), &runs) || runs > INT32_MAX ||
            (add && add->operation.lanes != 1))
            break;
        VEC_PUSH(former->arena, loops, inner);
        if (!add)
            continue;
        only_scalar(inner)->operands[0] = only_scalar(loop);
        only_scalar(loop)->operands[1] = only_scalar(inner);
        list_remove(&loop->loop.body, add);
        joins = add;
        count += runs;
    }
    sort_loops(former, &loops);
    if (!joins)
        return;
    Node *scalar = only_scalar(outermost);
    const Node *constants = add_before(former, list, outermost, joins, NULL, 1);
    if (count > 2)
        constants = add_before(former, list, outermost, joins, constants, count - 2);
    Node *start = add_before(former, list, outermost, joins, scalar->operands[0], 1);
    start->operands[1] = constants;
    scalar->operands[0] = start;
    former_say(former, outermost, "one sum");
}

/* `if (k == 0) sum = start` at the top of the loop goes before it. */
static void peel_start(Former *former, NodeList *list, Node *loop) {
    NodeList *body = &loop->loop.body;
    Node *scalar = only_scalar(loop), *guard = body->count > 1 ? body->items[0] : NULL;
    if (!guard || guard->kind != NODE_GUARD || loop_trips(loop) <= 0)
        return;
    ExprPool *pool = former->pool;
    const Expr *zero = expr_constant(pool, 0), *first = guard->guard.condition;
    Node *join = body->items[1];
    NodeList rest = list_slice(body, 2, body->count), users = tree_flatten(former->arena, &rest);
    if ((first != expr_at_least(pool, zero, loop->loop.iterator) &&
         first != expr_equal(pool, loop->loop.iterator, zero)) ||
        !node_is_move(join) || join->operation.move != MOVE_CHOOSES || join->operands[1] != scalar ||
        join->operands[2] || scalar->operands[1] == join || uses_exist(&users, scalar))
        return;
    VEC_EACH (node, guard->guard.body)
        if (!node_is_load(*node) || node_is_opaque(*node))
            return;
    nest_substitute(former->arena, former->nest, &guard->guard.body, loop->loop.iterator, zero);
    VEC_EACH (node, guard->guard.body)
        list_insert(former->arena, list, list_index(list, loop), *node);
    const Node *unread = scalar->operands[0];
    scalar->operands[0] = join->operands[0];
    uses_replace(&users, join, scalar);
    list_remove(body, guard);
    list_remove(body, join);
    NodeList everything = former_everything(former);
    if (node_is_load(unread) && !uses_exist(&everything, unread))
        list_remove(list, unread);
}

static bool is_format_change(const Node *node) {
    return node_is_class(node, OP_CONVERT) && !node->operation.is_rounding && node->operands[0];
}

/* A scalar that is only ever given narrow values, widened, may as well be narrow. Its start has to be a constant. */
static void narrow_scalar(Former *former, Node *scalar) {
    const Node *widened = scalar->operands[1];
    if (!is_format_change(widened) || widened->operands[0]->kind != NODE_OPERATION || scalar->operands[0])
        return;
    Precision narrow = widened->operands[0]->operation.precision;
    if (precision_is_integer(narrow) || precision_bits(narrow) >= precision_bits(scalar->scalar.precision))
        return;
    NodeList everything = former_everything(former), conversions = {0};
    VEC_EACH (user, everything) {
        if (!uses_exist(&(NodeList){user, 1, 1}, scalar))
            continue;
        if (!is_format_change(*user))
            return;
        VEC_PUSH(former->arena, conversions, *user);
    }
    VEC_PUSH(former->arena, conversions, (Node *)widened);
    scalar->scalar.precision = narrow;
    VEC_EACH (conversion, conversions) {
        bool is_needed = false;
        VEC_EACH (user, everything)
            is_needed |=
                *user != scalar && uses_exist(&(NodeList){user, 1, 1}, *conversion) &&
                narrow != (node_is_store(*user) ? (*user)->access.element : (*conversion)->operation.precision);
        if (is_needed)
            continue;
        uses_replace(&everything, *conversion, (*conversion)->operands[0]);
        tree_remove(former->arena, former->nest, *conversion);
    }
}

static void flatten_in(Former *former, NodeList *list) {
    for (size_t at = 0; at < list->count && !budget_is_spent(former->budget); at++) {
        Node *node = list->items[at];
        if (only_scalar(node))
            peel_start(former, list, node);
        if (only_scalar(node) && is_sum(former, node))
            flatten(former, list, node);
        at = list_index(list, node);
        if (node_body(node))
            flatten_in(former, tree_body(node));
    }
}

void flatten_sums(Former *former) {
    NodeList everything = former_everything(former);
    VEC_EACH (node, everything)
        if ((*node)->kind == NODE_SCALAR && !budget_is_spent(former->budget))
            narrow_scalar(former, *node);
    flatten_in(former, &former->nest->body);
}
