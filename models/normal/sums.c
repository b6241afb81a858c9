/* Rolls up a sum whose terms are written out: products that are alike, and whose loads step through their arrays in one
 * or more dimensions, become loops around one multiply-add. Partial sums that are only added up become one first. */
#include "models/nest/copy.h"
#include "models/normal/likeness.h"

#include <stdlib.h>

enum { MOST_TERMS = 128, MOST_LOADS = 8, MOST_DIMENSIONS = 4 };

/* By node id. */
typedef struct {
    int count;
    Node *last;
} ValueUses;

static ValueUses *count_uses(Former *former) {
    ValueUses *uses = ARENA_ARRAY(former->arena, ValueUses, former->nest->node_count);
    NodeList everything = former_everything(former);
    VEC_EACH (user, everything)
        for (int k = 0; k < NODE_MAX_OPERANDS; k++)
            if ((*user)->operands[k]) {
                ValueUses *own = &uses[(*user)->operands[k]->id];
                *own = (ValueUses){own->count + 1, *user};
            }
    return uses;
}

static bool is_plain(const Node *node, OpClass op_class) {
    return node_is_class(node, op_class) && node->operation.lanes == 1 && !node->operation.subtracts &&
           !node->operation.is_ordered && !node->operation.is_declared && !node->is_exclusive;
}

/* Whether `user` does nothing with `value` but add to it. */
static bool adds_to(const Node *user, const Node *value) {
    if (is_plain(user, OP_FMA))
        return user->operands[2] == value && user->operands[0] != value && user->operands[1] != value;
    return is_plain(user, OP_ADD) && (user->operands[0] == value) != (user->operands[1] == value);
}

/* The last of the adds after its loop that a scalar's final value goes into, and into nothing else; or NULL. */
static const Node *total_of(const ValueUses *uses, const Node *scalar, const NodeList *around) {
    const NodeList *body = &scalar->scalar.loop->loop.body;
    const Node *update = scalar->operands[1], *total = uses[scalar->id].last;
    if (uses[scalar->id].count != 2 || list_index(body, update) == body->count || !adds_to(update, scalar) ||
        uses[update->id].count != 1 || !is_plain(total, OP_ADD) || list_index(around, total) == around->count)
        return NULL;
    while (uses[total->id].count == 1 && is_plain(uses[total->id].last, OP_ADD) &&
           list_index(around, uses[total->id].last) < around->count)
        total = uses[total->id].last;
    return total;
}

/* The adds after the loop stay, with nothing to add, so that the count of operations does too. */
static void chain_partial_sums(Former *former, Node *loop, const NodeList *around) {
    const ValueUses *uses = count_uses(former);
    const NodeList *body = &loop->loop.body;
    NodeList kept = {0};
    Map sums = {0}; /* from a total to the first scalar that goes into it */
    VEC_EACH (part, loop->loop.scalars) {
        const Node *total = total_of(uses, *part, around);
        Node *sum = total ? map_get(&sums, total) : NULL, *update = (Node *)(*part)->operands[1];
        if (total && !sum)
            map_put(former->arena, &sums, total, *part);
        if (!sum || (*part)->operands[0] || sum->scalar.precision != (*part)->scalar.precision ||
            list_index(body, sum->operands[1]) > list_index(body, update)) {
            VEC_PUSH(former->arena, kept, *part);
            continue;
        }
        Node *add = uses[(*part)->id].last;
        NodeList users[] = {list_of(&update), list_of(&add)};
        uses_replace(&users[0], *part, sum->operands[1]);
        uses_replace(&users[1], *part, NULL);
        sum->operands[1] = update;
    }
    loop->loop.scalars = kept;
}

typedef struct {
    const Node *product;      /* a multiply, or a multiply-add */
    int64_t gaps[MOST_LOADS]; /* of its loads, from those of the first term */
} SumTerm;

typedef struct {
    Former *former;
    NodeList *list;
    const ValueUses *uses;
    Node *root;
    VEC(SumTerm) terms;
    const Node *start; /* the one addend that is no product; NULL for a constant */
    int start_count;
    NodeList parts; /* the adds, the multiplies, and the conversions between them */
    NodeList loads; /* of the first term found, in the order of the gaps */
    NodeList steps; /* what else that term computes for itself, operands first */
} WrittenSum;

static bool is_own(const WrittenSum *sum, const Node *node) {
    return node && (node == sum->root || sum->uses[node->id].count == 1) &&
           list_index(sum->list, node) < sum->list->count;
}

static void add_terms(WrittenSum *sum, const Node *node) {
    Arena *arena = sum->former->arena;
    const Node *product = node;
    if (is_own(sum, node) && is_plain(node, OP_CONVERT) && !node->operation.is_rounding)
        product = node->operands[0];
    if (!is_own(sum, product) || sum->parts.count > (size_t)3 * MOST_TERMS ||
        !(is_plain(product, OP_MUL) || is_plain(node, OP_FMA) || is_plain(node, OP_ADD))) {
        sum->start = node;
        sum->start_count++;
        return;
    }
    VEC_PUSH(arena, sum->parts, (Node *)node);
    if (product != node)
        VEC_PUSH(arena, sum->parts, (Node *)product);
    if (is_plain(node, OP_ADD)) {
        add_terms(sum, node->operands[0]);
        add_terms(sum, node->operands[1]);
        return;
    }
    VEC_PUSH(arena, sum->terms, (SumTerm){.product = product});
    if (is_plain(node, OP_FMA))
        add_terms(sum, node->operands[2]);
}

/* Whether the load gives the same anywhere from its place to the sum. */
static bool can_load_later(const WrittenSum *sum, const Node *load) {
    Former *former = sum->former;
    NodeList path = tree_path(former->arena, former->nest, load->id);
    NodePlaces places = former_places(former, *tree_siblings(former->nest, &path, path.count - 1));
    return !load->operands[1] && !places_store_to(&places, load->access.array);
}

static bool measure_term(WrittenSum *sum, const Map *everything, SumTerm *term) {
    const Node *first = sum->terms.items[0].product;
    Likeness likeness = {.former = sum->former};
    if (first->operation.precision != term->product->operation.precision || !first->operands[0] ||
        !first->operands[1] || !likeness_match(&likeness, everything, first->operands[0], term->product->operands[0]) ||
        !likeness_match(&likeness, everything, first->operands[1], term->product->operands[1]))
        return false;
    VEC_EACH (pair, likeness.pairs) {
        if (pair->first == pair->other)
            continue;
        bool is_load = node_is_load(pair->first);
        NodeList *list = is_load ? &sum->loads : &sum->steps;
        size_t at = list_index(list, pair->first);
        if (pair->first->kind == NODE_SCALAR || (is_load && at == MOST_LOADS) ||
            (is_load && at == list->count && !can_load_later(sum, pair->first)) ||
            (node_is_work(pair->first) && !(is_own(sum, pair->first) && is_own(sum, pair->other))))
            return false;
        if (at == list->count)
            VEC_PUSH(sum->former->arena, *list, (Node *)pair->first);
        if (is_load)
            term->gaps[at] = likeness_gap_bytes(&likeness, *pair);
    }
    return true;
}

static int by_gaps(const void *left, const void *right) {
    const SumTerm *a = left, *b = right;
    for (int k = 0; k < MOST_LOADS; k++)
        if (a->gaps[k] != b->gaps[k])
            return a->gaps[k] < b->gaps[k] ? -1 : 1;
    return 0;
}

/* Whether every `step`th term is in a run of `length` that goes evenly, as the first run does. */
static bool has_runs(const WrittenSum *sum, size_t step, size_t length) {
    const SumTerm *terms = sum->terms.items;
    for (size_t at = 0; at < sum->terms.count; at += step) {
        size_t within = at / step % length;
        for (int k = 0; k < MOST_LOADS; k++)
            if (terms[at].gaps[k] - terms[at - within * step].gaps[k] !=
                (int64_t)within * (terms[step].gaps[k] - terms[0].gaps[k]))
                return false;
    }
    return sum->terms.count % (step * length) == 0;
}

/* The trips of the loops that go through the sorted terms, innermost first. Returns their number, or 0. */
static int find_dimensions(const WrittenSum *sum, size_t trips[MOST_DIMENSIONS]) {
    int count = 0;
    for (size_t step = 1; step < sum->terms.count; step *= trips[count++]) {
        if (count == MOST_DIMENSIONS)
            return 0;
        trips[count] = sum->terms.count / step;
        while (trips[count] > 1 && !has_runs(sum, step, trips[count]))
            trips[count]--;
        if (trips[count] <= 1)
            return 0;
    }
    return count;
}

/* Takes a value out of the nest if nothing uses it, and then its operands. */
static void release(Former *former, ValueUses *uses, const Node *value) {
    if (!value || uses[value->id].count || value->kind == NODE_SCALAR)
        return;
    tree_remove(former->arena, former->nest, value);
    for (int k = 0; k < NODE_MAX_OPERANDS; k++)
        if (value->operands[k] && --uses[value->operands[k]->id].count == 0)
            release(former, uses, value->operands[k]);
}

/* The first term's loads and operations once more, and the multiply-add, which is last. */
static NodeList one_term(const WrittenSum *sum, const Node *product) {
    Former *former = sum->former;
    NodeList originals = {0}, body = {0};
    list_append(former->arena, &originals, sum->loads);
    list_append(former->arena, &originals, sum->steps);
    VEC_EACH (node, originals)
        VEC_PUSH(former->arena, body, nest_copy_shell(former->arena, former->nest, *node));
    Node *fused = nest_copy_shell(former->arena, former->nest, product);
    fused->operation.op_class = OP_FMA;
    VEC_PUSH(former->arena, body, fused);
    for (size_t k = 0; k < originals.count; k++)
        uses_replace(&body, originals.items[k], body.items[k]);
    return body;
}

static void roll_up(WrittenSum *sum, const Node *product, const size_t *trips, int dimensions) {
    Former *former = sum->former;
    const SumTerm *terms = sum->terms.items;
    NodeList term = one_term(sum, product), body = term;
    Node *result = VEC_LAST(term);
    const Node **start = &result->operands[2];
    for (size_t k = 0; k < sum->loads.count; k++)
        access_shift(former, term.items[k], expr_constant(former->pool, terms[0].gaps[k]));
    size_t step = 1;
    for (int dimension = 0; dimension < dimensions; step *= trips[dimension++]) {
        Node *loop = former_new_loop(former, sum->root, NULL, (int64_t)trips[dimension]);
        for (size_t k = 0; k < sum->loads.count; k++)
            access_shift(former, term.items[k],
                         expr_scale(former->pool, loop->loop.iterator, terms[step].gaps[k] - terms[0].gaps[k]));
        Node *scalar = former_new_node(former, NODE_SCALAR, sum->root);
        scalar->scalar = (Scalar){.precision = sum->root->operation.precision, .loop = loop};
        if (sum->start && sum->start->kind == NODE_SCALAR)
            scalar->scalar = (Scalar){sum->start->scalar.name, sum->start->scalar.precision, loop};
        else if (node_is_load(sum->start))
            scalar->scalar.precision = sum->start->access.element;
        scalar->operands[1] = result;
        *start = result = scalar;
        start = &scalar->operands[0];
        VEC_PUSH(former->arena, loop->loop.scalars, scalar);
        loop->loop.body = body;
        body = (NodeList){0};
        VEC_PUSH(former->arena, body, loop);
    }
    *start = sum->start;
    list_insert(former->arena, sum->list, list_index(sum->list, sum->root), body.items[0]);
    NodeList everything = former_everything(former);
    uses_replace(&everything, sum->root, result);
    release(former, count_uses(former), sum->root);
    former_say(former, sum->root, "rolled up");
}

static bool reroll_sum(WrittenSum *sum) {
    add_terms(sum, sum->root);
    if (sum->start_count != 1 || sum->terms.count < 2 || sum->terms.count > MOST_TERMS)
        return false;
    Map everything = tree_members(sum->former->arena, &sum->former->nest->body);
    sum->former->budget->left -= BUDGET_COPY_STEPS * (int64_t)everything.count;
    for (size_t k = 1; k < sum->terms.count; k++)
        if (!measure_term(sum, &everything, &sum->terms.items[k]))
            return false;
    const Node *product = sum->terms.items[0].product;
    qsort(sum->terms.items, sum->terms.count, sizeof(SumTerm), by_gaps);
    size_t trips[MOST_DIMENSIONS];
    int dimensions = find_dimensions(sum, trips);
    if (dimensions)
        roll_up(sum, product, trips, dimensions);
    return dimensions;
}

/* In `out += sum`, where `sum` has a start of its own, it is the latter that is rolled up. */
static bool reroll_total(Former *former, NodeList *list, const ValueUses *uses, Node *total) {
    WrittenSum whole = {.former = former, .list = list, .uses = uses, .root = total};
    if (reroll_sum(&whole))
        return true;
    for (int k = 0; k < 2 && is_plain(total, OP_ADD); k++) {
        Node *part = (Node *)total->operands[k];
        if (is_own(&whole, part) && (is_plain(part, OP_ADD) || is_plain(part, OP_FMA)) &&
            reroll_sum(&(WrittenSum){.former = former, .list = list, .uses = uses, .root = part}))
            return true;
    }
    return false;
}

static void reroll_in(Former *former, NodeList *list, const ValueUses **uses) {
    NodeList nodes = {0};
    list_append(former->arena, &nodes, *list);
    VEC_EACH (item, nodes) {
        Node *node = *item;
        if (budget_is_spent(former->budget))
            return;
        if (node->kind == NODE_LOOP && node->loop.scalars.count > 1) {
            chain_partial_sums(former, node, list);
            *uses = count_uses(former);
        }
        if (node_body(node))
            reroll_in(former, tree_body(node), uses);
        const ValueUses *own = &(*uses)[node->id];
        bool goes_on = own->count == 1 && adds_to(own->last, node) && list_index(list, own->last) < list->count;
        if ((is_plain(node, OP_ADD) || is_plain(node, OP_FMA)) && own->count && !goes_on &&
            reroll_total(former, list, *uses, node))
            *uses = count_uses(former);
    }
}

void reroll_sums(Former *former) {
    const ValueUses *uses = count_uses(former);
    reroll_in(former, &former->nest->body, &uses);
}
