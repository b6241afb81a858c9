/* widths.c: SROA takes the copy of a `float4` apart, and leaves that of a large structure whole. A GPU's compiler goes
 * by alignment in both cases. */
#include "analyzer/frontend/extract/kernel.h"

#include "models/base/integer.h"
#include "models/nest/tree.h"

enum { WIDEST_BYTES = 16, NODES_SEARCHED = 64 };

static bool is_plain_access(const Node *node) {
    return node->kind == NODE_ACCESS && node->access.array->space != SPACE_LOCAL && !node->access.is_atomic &&
           !node->access.is_volatile;
}

static int64_t known_alignment(const Extractor *ex, const Node *node) {
    return int_min((int64_t)(intptr_t)map_get(&ex->alignments, node), WIDEST_BYTES);
}

static Node *copy_node(Extractor *ex, const Node *node) {
    Node *copy = nest_new_node(ex->arena, ex->nest, node->kind, node->loc);
    size_t id = copy->id;
    *copy = *node;
    copy->id = id;
    return copy;
}

static void split(Extractor *ex, Node *node, NodeList *out) {
    Access *access = &node->access;
    int64_t bytes = access->bytes, alignment = known_alignment(ex, node);
    int64_t width = int_gcd(bytes, alignment ? alignment : WIDEST_BYTES);
    VEC_PUSH(ex->arena, *out, node);
    if (width == bytes)
        return;
    if (precision_bits(access->element) > 8 * width)
        access->element = ir_integer_precision(8 * (int)width);
    access->bytes = width;
    access->lanes = 8 * (int)width / precision_bits(access->element);
    for (int64_t at = width; at < bytes; at += width) {
        Node *piece = copy_node(ex, node);
        piece->access.offset = expr_offset(ex->pool, access->offset, at);
        VEC_PUSH(ex->arena, *out, piece);
    }
}

/* Whether accesses like `anchor` may not move past it. */
static bool separates(const Node *node, const Node *anchor) {
    if (node->kind == NODE_ACCESS)
        return node->access.write != anchor->access.write && node->access.array->space == anchor->access.array->space &&
               (node->access.array == anchor->access.array || !node->access.array->is_restrict);
    return node->kind != NODE_OPERATION || node->operation.move == MOVE_BARRIER;
}

/* Sets `parts` to the places in the list of the accesses that fill `width` bytes from that at `first`. Returns how many
 * they are, or 0. */
static size_t find_parts(Extractor *ex, const NodeList *nodes, size_t first, int64_t width,
                         size_t parts[WIDEST_BYTES]) {
    const Node *anchor = nodes->items[first];
    size_t start = first, count = 0;
    while (start && first - start < NODES_SEARCHED && !separates(nodes->items[start - 1], anchor))
        start--;
    unsigned missing = (1U << width) - 1;
    for (size_t k = start; k < nodes->count && k < first + NODES_SEARCHED && !separates(nodes->items[k], anchor); k++) {
        const Node *node = nodes->items[k];
        if (!is_plain_access(node) || node->access.array != anchor->access.array)
            continue;
        const Expr *at = expr_sub(ex->pool, node->access.offset, anchor->access.offset);
        if (at->kind != EXPR_CONSTANT || at->value < 0 || at->value > width - node->access.bytes)
            continue;
        unsigned own = ((1U << node->access.bytes) - 1) << at->value;
        if ((missing & own) == own) {
            missing &= ~own;
            parts[count++] = k;
        }
    }
    return missing ? 0 : count;
}

static void make_move(Node *node, const Node *first, const Node *second) {
    Operation move = {OP_MOVE, node->access.element, .lanes = 1};
    node->kind = NODE_OPERATION;
    node->operation = move;
    node->operands[0] = first;
    node->operands[1] = second;
}

/* The first load reads for all, and the last store writes for all. The others become moves that pass the values on. */
static void merge(Extractor *ex, NodeList *nodes, Access whole, const size_t *parts, size_t count) {
    Node *kept = nodes->items[parts[whole.write ? count - 1 : 0]];
    const Node *gathered = NULL;
    for (size_t k = 0; k < count; k++) {
        Node *part = nodes->items[parts[k]];
        if (part == kept)
            continue;
        make_move(part, whole.write ? part->operands[0] : kept, gathered);
        gathered = whole.write ? part : NULL;
    }
    if (whole.write) {
        Node *all = copy_node(ex, kept);
        make_move(all, kept->operands[0], gathered);
        kept->operands[0] = all;
        list_insert(ex->arena, nodes, parts[count - 1], all);
    }
    kept->access = whole;
}

static void merge_from(Extractor *ex, NodeList *nodes, size_t first) {
    Access whole = nodes->items[first]->access;
    for (int64_t width = known_alignment(ex, nodes->items[first]); width > whole.bytes; width /= 2) {
        size_t parts[WIDEST_BYTES], count = find_parts(ex, nodes, first, width, parts);
        if (count) {
            whole.lanes *= (int)(width / whole.bytes);
            whole.bytes = width;
            merge(ex, nodes, whole, parts, count);
            return;
        }
    }
}

void widths_settle(Extractor *ex, NodeList *nodes) {
    NodeList pieces = {0};
    VEC_EACH (item, *nodes) {
        Node *node = *item;
        if (node_body(node))
            widths_settle(ex, (NodeList *)node_body(node));
        if (is_plain_access(node))
            split(ex, node, &pieces);
        else
            VEC_PUSH(ex->arena, pieces, node);
    }
    *nodes = pieces;
    for (size_t k = 0; k < nodes->count; k++)
        if (is_plain_access(nodes->items[k]))
            merge_from(ex, nodes, k);
}
