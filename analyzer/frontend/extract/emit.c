#include "analyzer/frontend/extract/extractor.h"

#include "models/base/text.h"

#include <string.h>

void give_up(Extractor *ex, const char *limit) {
    if (ex->limit_met)
        return;
    ex->limit_met = limit;
    ex->limit_loc = ex->loc;
}

static Node *place_node(Extractor *ex, NodeList *list, NodeKind kind) {
    Node *node = nest_new_node(ex->arena, ex->nest, kind, ex->loc);
    ex->accounted++;
    node->call = ex->frame->call;
    node->statement = ex->statement;
    node->is_exclusive = ex->exclusions > 0;
    VEC_PUSH(ex->arena, *list, node);
    if (node->id > ex->most_nodes)
        give_up(ex, "accesses and operations, callees included");
    return node;
}

Node *emit_node(Extractor *ex, NodeKind kind) {
    if (ex->probes)
        return &ex->probe_node;
    if (ex->reach == ex->one)
        return place_node(ex, ex->out, kind);
    Node *guard = ex->out->count ? VEC_LAST(*ex->out) : NULL;
    if (!guard || guard->kind != NODE_GUARD || guard->guard.condition != ex->reach) {
        guard = place_node(ex, ex->out, NODE_GUARD);
        guard->guard.condition = ex->reach;
    }
    return place_node(ex, &guard->guard.body, kind);
}

static bool is_like(const Node *node, const Node *like) {
    if (node->kind != like->kind)
        return false;
    if (node->kind == NODE_ACCESS)
        return node->access.array == like->access.array && node->access.offset == like->access.offset &&
               node->access.bytes == like->access.bytes;
    return node->operation.op_class == like->operation.op_class && node->operands[0] == like->operands[0];
}

Node *emitted_before_branch(Extractor *ex, const Node *like) {
    enum { NODES_SEARCHED = 64 };
    if (ex->probes || !depends_on_data(ex->reach))
        return NULL;
    for (size_t k = ex->out->count, searched = 0; k-- > 0;) {
        Node **item = &ex->out->items[k];
        bool is_guard = (*item)->kind == NODE_GUARD;
        NodeList nodes = is_guard ? (*item)->guard.body : (NodeList){item, 1, 1};
        for (size_t j = nodes.count; j-- > 0;) {
            Node *node = nodes.items[j];
            bool overwrites = like->kind == NODE_ACCESS && node->kind == NODE_ACCESS && node->access.write &&
                              node->access.array == like->access.array;
            bool waits = node->kind == NODE_OPERATION && node->operation.move == MOVE_BARRIER;
            if (node->kind == NODE_LOOP || overwrites || waits || ++searched > NODES_SEARCHED)
                return NULL;
            if (is_like(node, like) && (!is_guard || facts_imply(ex, (*item)->guard.condition)))
                return node;
        }
    }
    return NULL;
}

const Expr *emit_immediates(Extractor *ex, const Value *operands, size_t count) {
    enum { WEIGHT = 31, LITERAL_BITS = 20 };
    const Expr *sum = NULL;
    for (size_t k = 0; k < count && k < NODE_MAX_OPERANDS && !ex->probes; k++) {
        const Expr *own = operands[k].source ? NULL : operands[k].expr;
        uint64_t bits = 0;
        memcpy(&bits, &operands[k].literal, sizeof bits);
        if (operands[k].is_literal && bits)
            own = expr_constant(ex->pool, (int64_t)(hash_mix(1, bits) >> (64 - LITERAL_BITS)));
        if (own && !depends_on_data(own) && !expr_has(own, EXPR_BASE) && !expr_has(own, EXPR_VARIABLE))
            sum = expr_add(ex->pool, sum ? sum : ex->zero, expr_scale(ex->pool, own, 1 + WEIGHT * (int64_t)k));
    }
    return sum;
}

Value emit_operation(Extractor *ex, Operation operation, const Value *operands, size_t count) {
    bool may_repeat = operation.op_class == OP_ABS && count == 1 && operands[0].source;
    Node *node =
        may_repeat ? emitted_before_branch(
                         ex, &(Node){.kind = NODE_OPERATION, .operands = {operands[0].source}, .operation = operation})
                   : NULL;
    node = node ? node : emit_node(ex, NODE_OPERATION);
    node->operation = operation;
    node->immediates = emit_immediates(ex, operands, count);
    Value result = {.source = node};
    for (size_t k = 0; k < count; k++) {
        if (k < NODE_MAX_OPERANDS)
            node->operands[k] = operands[k].source;
        result.varies |= value_varies(ex, operands[k]);
    }
    return result;
}

void emit_lock(Extractor *ex, MoveKind kind) {
    ex->exclusions++;
    emit_operation(ex, (Operation){OP_MOVE, PRECISION_INT32, .lanes = 1, .move = kind}, NULL, 0);
}

void emit_note(Extractor *ex, NoteCode code, const char *subject, const char *remedy, const char *format, ...) {
    if (ex->probes)
        return;
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(ex->arena, format, args);
    va_end(args);
    emit_node(ex, NODE_NOTE)->note = note_about(code, subject, ex->loc, message, remedy);
}

/* The part of `condition` that data cannot decide: it holds wherever `condition` does for some data. */
static const Expr *without_data(Extractor *ex, const Expr *condition) {
    const unsigned unsettled = EXPR_KIND_BIT(EXPR_DATA) | EXPR_KIND_BIT(EXPR_BRANCH) | EXPR_KIND_BIT(EXPR_BASE);
    if (condition->kind != EXPR_IF || !(condition->kinds & unsettled))
        return condition;
    const Expr *test = condition->args[0];
    const Expr *yes = without_data(ex, condition->args[1]), *no = without_data(ex, condition->args[2]);
    if (test->kinds & unsettled)
        return expr_or(ex->pool, yes, no);
    return expr_if(ex->pool, expr_test_holds(ex->pool, test), yes, no);
}

void emit_assumption(Extractor *ex, AssumptionKind kind, const Expr *violated, const char *message) {
    if (ex->probes || violated == ex->zero || depends_on_data(violated) || expr_has(violated, EXPR_BASE))
        return;
    const Expr *loop = ex->depth ? ex->iterators[ex->depth - 1] : NULL;
    violated = without_data(ex, expr_and(ex->pool, violated, facts_here(ex)));
    if (violated == ex->zero || !expr_is_condition(violated) || map_get_pair(&ex->assumptions, violated, loop))
        return;
    map_put_pair(&ex->scratch, &ex->assumptions, violated, loop, violated);
    Assumption assumption = {
        .kind = kind, .loc = ex->loc, .message = arena_strdup(ex->arena, message), .violated = violated};
    for (int k = 0; k < ex->depth; k++)
        VEC_PUSH(ex->arena, assumption.loops, ex->loops[k]);
    VEC_PUSH(ex->arena, ex->nest->assumptions, assumption);
}

SavedContext enter_loop(Extractor *ex, Node *loop, const Expr *iterator) {
    SavedContext scope = {ex->reach, ex->known, ex->out};
    ex->known = facts_here(ex);
    ex->reach = ex->one;
    if (loop && !ex->probes)
        ex->out = &loop->loop.body;
    ex->loops[ex->depth] = loop;
    ex->began[ex->depth] = ex->steps++;
    ex->iterators[ex->depth++] = iterator;
    ex->statement++;
    return scope;
}

void leave_loop(Extractor *ex, SavedContext scope) {
    ex->depth--;
    ex->reach = scope.reach;
    ex->known = scope.known;
    ex->out = scope.out;
    ex->statement++;
}

SavedContext enter_implied_loop(Extractor *ex, LoopOrigin origin, const char *label, const Expr *trips,
                                const Expr **iterator) {
    trips = resolve_distances(ex, trips);
    if (depends_on_data(trips) || expr_has(trips, EXPR_BASE) || trips->kind == EXPR_UNKNOWN)
        trips = trips_size(ex, ex->instruction, SIZE_TRIPS, ex->loc);
    *iterator = expr_fresh(ex->pool, ex->probes ? EXPR_VARIABLE : EXPR_ITERATOR, true);
    Node *node = emit_node(ex, NODE_LOOP);
    node->loop = (Loop){.iterator = *iterator,
                        .lower = ex->zero,
                        .upper = trips,
                        .label = ex->frame->routine ? ex->frame->routine : label,
                        .end = ex->loc,
                        .origin = origin,
                        .reorder = true};
    SavedContext scope = enter_loop(ex, ex->probes ? NULL : node, *iterator);
    ex->known = expr_and(ex->pool, ex->known, expr_less(ex->pool, *iterator, trips));
    return scope;
}

Value emit_complex_product(Extractor *ex, Precision precision, Value a, Value b) {
    Value products = emit_operation(ex, (Operation){OP_MUL, precision, .lanes = 4}, (Value[]){a, b}, 2);
    return emit_operation(ex, (Operation){OP_ADD, precision, .lanes = 2}, &products, 1);
}
