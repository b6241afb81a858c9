/* extract.c: the stages from a function's IR to its nest. */
#include "analyzer/frontend/extract/extractor.h"

#include "models/nest/shape.h"

enum { MAX_EXPRESSION_WORK = 40000000, MAX_STEPS = 4000000, MAX_NODES = 200000 };

static const Node *run_function(Extractor *ex, const IrFunction *function) {
    ex->frame = new_frame(ex, function);
    new_unknown(ex, (UnknownFacts){.kind = UNKNOWN_GATHER,
                                   .loc = function->loc}); /* number 0: for addresses with no closed form */
    for (size_t k = 0; k < function->body->parameters.count; k++)
        ex->frame->values[k] = parameter_value(ex, function, k);
    ex->frame->result.is_undefined = true;
    expr_pool_limit_work(ex->pool, MAX_EXPRESSION_WORK);
    run_region(ex, NULL);
    if (expr_pool_work(ex->pool) > MAX_EXPRESSION_WORK)
        give_up(ex, "40,000,000 steps of algebra");
    expr_pool_limit_work(ex->pool, SIZE_MAX);
    return ex->frame->result.source;
}

static void report_limit(Extractor *ex) {
    ex->loc = ex->limit_loc;
    ex->reach = ex->one;
    emit_note(ex, NOTE_NOT_EXTRACTED, ex->nest->name, "analyse the functions that it calls, or split it",
              "the analysis of `%s` stops here, at the limit on %s; the rest is left out", ex->nest->name,
              ex->limit_met);
}

static void mark_used(const Expr *size, void *nest) { ((Nest *)nest)->sizes.items[size->value].used = true; }

typedef struct {
    Extractor *ex;
    Map listed;
} Census;

static void number_node(Census *census, Node *node) {
    node->id = census->ex->nest->node_count++;
    map_put(&census->ex->scratch, &census->listed, node, node);
}

/* An operand may name a node that was pruned since, or that belongs to a pass over a loop that was run again. */
static void forget_lost_operands(Node *node, void *context) {
    const Census *census = context;
    for (size_t k = 0; k < NODE_MAX_OPERANDS; k++)
        if (!map_get(&census->listed, node->operands[k]))
            node->operands[k] = NULL;
    if (node->kind == NODE_LOOP)
        nodes_walk(&node->loop.scalars, forget_lost_operands, context);
}

/* Numbers the nodes densely, and lists the arrays and sizes that they use. */
static void take_census(Node *node, void *context) {
    Census *census = context;
    Nest *nest = census->ex->nest;
    const Expr *mentions[3] = {0};
    number_node(census, node);
    if (node->kind == NODE_LOOP) {
        VEC_EACH (scalar, node->loop.scalars)
            number_node(census, *scalar);
        mentions[0] = node->loop.lower;
        mentions[1] = node->loop.upper;
    } else if (node->kind == NODE_GUARD) {
        mentions[0] = node->guard.condition;
    } else if (node->kind == NODE_ACCESS) {
        Array *array = (Array *)node->access.array;
        if (!map_get(&census->listed, array)) {
            map_put(&census->ex->scratch, &census->listed, array, array);
            array->index = nest->arrays.count;
            VEC_PUSH(census->ex->arena, nest->arrays, array);
        }
        mentions[0] = node->access.offset;
        mentions[1] = node->access.orderly_offset;
    }
    for (size_t k = 0; mentions[k]; k++)
        expr_each(mentions[k], EXPR_SIZE, mark_used, nest);
}

Nest *extract_nest(Arena *arena, const IrFunction *function, const ExtractOptions *options) {
    Nest *nest = nest_new(arena, function->name, function->loc);
    Extractor ex = {
        .arena = arena, .options = options, .nest = nest, .pool = nest->pool, .loc = function->loc, .out = &nest->body};
    ex.most_steps = MAX_STEPS;
    ex.most_nodes = MAX_NODES;
    ex.zero = expr_constant(ex.pool, 0);
    ex.one = ex.reach = ex.known = expr_constant(ex.pool, 1);

    const Node *result = run_function(&ex, function);
    if (ex.limit_met)
        report_limit(&ex);
    prune_nest(&ex, result);
    settle_nest(&ex);
    prune_nest(&ex, result);
    nest->node_count = 0;
    Census census = {.ex = &ex};
    nodes_walk(&nest->body, take_census, &census);
    nodes_walk(&nest->body, forget_lost_operands, &census);
    nest_recover_shapes(arena, nest);

    arena_release(&ex.scratch);
    return nest;
}

bool extract_may_loop(const IrFunction *function) { return function->body && function->body->may_loop; }
