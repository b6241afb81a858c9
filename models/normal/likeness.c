#include "models/normal/likeness.h"

#include "models/base/text.h"

static const Expr *gap_between(const Likeness *likeness, NodePair pair) {
    return expr_sub(likeness->former->pool, pair.other->access.offset, pair.first->access.offset);
}

int64_t likeness_gap_bytes(const Likeness *likeness, NodePair pair) { return gap_between(likeness, pair)->value; }

static bool do_the_same(const Likeness *likeness, const Node *a, const Node *b) {
    if (a->kind != b->kind || a->immediates != b->immediates || node_is_opaque(a) || node_is_opaque(b))
        return false;
    if (a->kind == NODE_SCALAR)
        return a->scalar.loop == b->scalar.loop && a->scalar.precision == b->scalar.precision;
    if (a->kind == NODE_ACCESS)
        return a->access.array == b->access.array && a->access.write == b->access.write &&
               a->access.bytes == b->access.bytes && a->access.element == b->access.element &&
               gap_between(likeness, (NodePair){a, b})->kind == EXPR_CONSTANT;
    const Operation *x = &a->operation, *y = &b->operation;
    return a->kind == NODE_OPERATION && x->op_class == y->op_class && x->precision == y->precision &&
           x->lanes == y->lanes && x->subtracts == y->subtracts && x->is_ordered == y->is_ordered &&
           x->move == y->move && text_equal(x->name, y->name);
}

bool likeness_match(Likeness *likeness, const Map *scope, const Node *first, const Node *other) {
    if (!first || !other || !map_get(scope, first) || !map_get(scope, other))
        return first == other;
    const Node *known = map_get(&likeness->images, first);
    if (known)
        return known == other;
    Former *former = likeness->former;
    former->budget->left -= BUDGET_COPY_STEPS;
    map_put(former->arena, &likeness->images, first, other);
    if (!do_the_same(likeness, first, other))
        return false;
    for (int k = 0; k < NODE_MAX_OPERANDS; k++)
        if (!likeness_match(likeness, scope, first->operands[k], other->operands[k]))
            return false;
    VEC_PUSH(former->arena, likeness->pairs, (NodePair){first, other});
    return true;
}
