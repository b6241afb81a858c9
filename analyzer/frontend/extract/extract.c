/* extract.c: the stages from a function's IR to its nest. */
#include "analyzer/frontend/extract/kernel.h"

#include "analyzer/frontend/extract/view.h"
#include "models/base/budget.h"
#include "models/base/integer.h"
#include "models/base/text.h"
#include "models/nest/host.h"
#include "models/nest/shape.h"
#include "models/nest/tree.h"

Extractor extractor_new(Arena *arena, Nest *nest, const ExtractOptions *options) {
    Extractor ex = {
        .arena = arena, .options = options, .nest = nest, .pool = nest->pool, .loc = nest->loc, .out = &nest->body};
    ex.zero = expr_constant(ex.pool, 0);
    ex.one = ex.reach = ex.known = expr_constant(ex.pool, 1);
    return ex;
}

const Node *extractor_run(Extractor *ex, const IrFunction *function, size_t most_algebra) {
    ex->frame = new_frame(ex, function);
    new_unknown(ex, (UnknownFacts){.kind = UNKNOWN_GATHER,
                                   .loc = function->loc}); /* number 0: for addresses with no closed form */
    for (size_t k = 0; k < function->body->parameters.count; k++) {
        ex->frame->values[k] = parameter_value(ex, function, k);
        witness_value(ex, k, function->body->parameters.items[k].type, ex->frame->values[k]);
    }
    ex->frame->result.is_undefined = true;
    ex->frame->facts = ex->one;
    expr_pool_limit_work(ex->pool, most_algebra);
    if (function->is_kernel)
        kernel_run(ex);
    else
        run_region(ex, NULL);
    if (expr_pool_work(ex->pool) > most_algebra)
        give_up(ex, "steps of algebra");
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

void sizes_mark_used(Nest *nest, const Expr *e) { expr_each(e, EXPR_SIZE, mark_used, nest); }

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
    const Expr *mentions[4] = {0};
    number_node(census, node);
    if (node->kind == NODE_LOOP) {
        VEC_EACH (scalar, node->loop.scalars)
            number_node(census, *scalar);
        mentions[0] = node->loop.lower;
        mentions[1] = node->loop.upper;
        mentions[2] = node->loop.launch ? node->loop.launch->shared_bytes : NULL;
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
    } else if (node->kind == NODE_NOTE) {
        mentions[0] = node->message_bytes;
    }
    for (size_t k = 0; node->recursive_call && k < node->recursive_call->callee->parameter_count; k++)
        if (node->recursive_call->arguments[k])
            expr_each(node->recursive_call->arguments[k], EXPR_SIZE, mark_used, nest);
    for (size_t k = 0; mentions[k]; k++)
        expr_each(mentions[k], EXPR_SIZE, mark_used, nest);
}

/* The first array to use a piece of memory stands for it. */
static void mark_overlays(Extractor *ex) {
    Map first_users = {0};
    for (int pass = 0; pass < 2; pass++)
        VEC_EACH (object, ex->objects) {
            Array *array = (*object)->array;
            if (!nest_lists_array(ex->nest, array))
                continue;
            const Array *first = map_get(&first_users, object_memory(*object));
            if (pass)
                array->overlays = array->index - first->index;
            else if (!first || array->index < first->index)
                map_put(&ex->scratch, &first_users, object_memory(*object), array);
        }
}

static bool overlap(const IrGlobal *a, const IrGlobal *b) {
    return a->common && b->common && text_equal(a->common->symbol, b->common->symbol) &&
           a->common_offset < b->common_offset + b->bytes && b->common_offset < a->common_offset + a->bytes;
}

/* Procedures may lay out one COMMON block in different ways. */
static void note_shared_storage(Extractor *ex) {
    ObjectList members = {0};
    VEC_EACH (object, ex->objects) {
        if (!(*object)->global || !(*object)->global->common)
            continue;
        VEC_EACH (other, members)
            if (overlap((*object)->global, (*other)->global)) {
                ex->loc = (*object)->array->loc;
                ex->reach = ex->one;
                (*object)->array->may_alias = true;
                emit_note(ex, NOTE_UNKNOWN_POINTER, (*object)->array->name, "declare the block alike everywhere",
                          "`%s` and `%s` share their place in a COMMON block, but are taken to be apart",
                          (*other)->array->name, (*object)->array->name);
            }
        VEC_PUSH(&ex->scratch, members, *object);
    }
}

static void finish_nest(Extractor *ex, const Node *result) {
    Nest *nest = ex->nest;
    if (ex->limit_met)
        report_limit(ex);
    recursion_mark_loops(ex);
    VEC_EACH (recursion, nest->recursions) /* summaries are finished along with the rest */
        VEC_PUSH(ex->arena, nest->body, (*recursion)->calls);
    prune_nest(ex, result);
    if (ex->uses_device && !ex->frame->function->is_kernel)
        host_drop_work(ex->arena, nest);
    if (ex->uses_device)
        widths_settle(ex, &nest->body);
    settle_nest(ex);
    if (ex->has_temporaries)
        temporaries_remove(ex);
    view_finish_shapes(ex);
    note_shared_storage(ex);
    prune_nest(ex, result);
    nest->node_count = 0;
    Census census = {.ex = ex};
    nodes_walk(&nest->body, take_census, &census);
    nodes_walk(&nest->body, forget_lost_operands, &census);
    stack_lay_out(ex);
    mark_overlays(ex);
    bounds_share(ex);
    input_drop_zeros(ex);
    VEC_EACH (recursion, nest->recursions)
        list_remove(&nest->body, (*recursion)->calls);
    nest_recover_shapes(ex->arena, nest);
}

/* The start of so large a function says little about it, and would be costly to analyse and to print. */
static Nest *refuse(Arena *arena, const IrFunction *function, const char *limit, bool is_short) {
    Nest *nest = nest_new(arena, function->name, function->loc);
    Node *node = nest_new_node(arena, nest, NODE_NOTE, function->loc);
    const char *message = arena_printf(arena, "`%s` is left out: it passes the limit on %s%s", nest->name, limit,
                                       is_short ? ", which is low as its file has used up its budget" : "");
    node->note = note_about(NOTE_NOT_EXTRACTED, nest->name, function->loc, message,
                            is_short ? "analyse it alone, with `--function`"
                                     : "analyse the functions that it calls, or split it");
    VEC_PUSH(arena, nest->body, node);
    return nest;
}

/* The most of something that costs `each`. */
static size_t most_allowed(const ExtractAllowance *allowance, int64_t usual, int64_t each) {
    return (size_t)(allowance ? int_min(usual, allowance->effort / each) : usual);
}

static Extraction extract_within(Arena *arena, const IrFunction *function, const ExtractOptions *options,
                                 const ExtractAllowance *allowance) {
    Arena own = {0};
    Nest *nest = nest_new(&own, function->name, function->loc);
    nest->language = function->language;
    nest->is_program = text_equal(function->symbol, "main");
    Extractor ex = extractor_new(&own, nest, options);
    ex.allowance = allowance;
    expr_pool_move_table(ex.pool, &ex.scratch);
    ex.most_steps = most_allowed(allowance, BUDGET_INSTRUCTIONS, BUDGET_INSTRUCTION_EFFORT);
    ex.most_nodes = most_allowed(allowance, BUDGET_NODES, BUDGET_NODE_EFFORT);

    size_t most_algebra = most_allowed(allowance, BUDGET_ALGEBRA, 1);
    const Node *result = extractor_run(&ex, function, most_algebra);
    size_t algebra = expr_pool_work(ex.pool);
    size_t effort = algebra + BUDGET_INSTRUCTION_EFFORT * ex.steps + BUDGET_NODE_EFFORT * nest->node_count;
    bool is_refused =
        ex.limit_met && (ex.steps > ex.most_steps || nest->node_count > ex.most_nodes || algebra > most_algebra);
    if (is_refused) {
        bool is_short =
            ex.steps <= BUDGET_INSTRUCTIONS && nest->node_count <= BUDGET_NODES && algebra <= BUDGET_ALGEBRA;
        nest = refuse(arena, function, ex.limit_met, is_short);
        arena_release(&own);
    } else {
        finish_nest(&ex, result);
        effort += nest->branches.count > BUDGET_MANY_BRANCHES ? BUDGET_NODE_EFFORT * nest->node_count : 0;
        if (function->is_kernel && function->other_side)
            defaults_take_from_host(&ex, (Launch *)nest->body.items[0]->loop.launch);
        expr_pool_move_table(ex.pool, &own);
        arena_adopt(arena, &own);
        nest->pool = expr_pool_new(arena, nest->pool); /* the first one allocates from `own` */
    }
    arena_release(&ex.scratch);
    return (Extraction){nest, (int64_t)effort, ex.offload && !ex.uses_device && !is_refused, is_refused};
}

/* Callees that are each affordable may be too much together. */
Extraction extract_nest(Arena *arena, const IrFunction *function, const ExtractOptions *options,
                        const ExtractAllowance *allowance) {
    Extraction first = extract_within(arena, function, options, allowance);
    if (!first.is_refused || !allowance || !allowance->summaries->count)
        return first;
    ExtractAllowance sparing = *allowance;
    sparing.callee_effort = int_min(allowance->callee_effort, allowance->effort / BUDGET_RETRY_DIVISOR);
    if (sparing.callee_effort == allowance->callee_effort)
        return first;
    Extraction second = extract_within(arena, function, options, &sparing);
    second.effort += first.effort;
    return second;
}

bool extract_may_loop(const IrFunction *function) {
    return function->body && (function->is_device ? function->is_kernel
                              : function->is_host ? function->launches
                                                  : function->body->may_loop);
}
