/* region.c: runs blocks in order, and works out the condition under which each is reached. */
#include "analyzer/frontend/extract/dispatch.h"

#include "models/base/text.h"

static const Expr *taken(const Extractor *ex, const IrEdge *edge, Entries entries) {
    const IrLoop *loop = edge->to->loop;
    bool goes_back = loop && loop->header == edge->to && ir_loop_contains(loop, edge->from);
    const Expr *condition = ex->frame->edges[edge->index];
    return condition && goes_back == (entries == ENTRIES_BACK) ? condition : ex->zero;
}

const Expr *entry_condition(Extractor *ex, const IrBlock *block, Entries entries) {
    const Expr *condition = ex->zero;
    VEC_EACH (edge, block->entries)
        condition = expr_or(ex->pool, condition, taken(ex, *edge, entries));
    if (!expr_is_condition(condition) && !ex->limit_met) {
        give_up(ex, "the branches that can be told apart");
        ex->limit_is_local = true;
    }
    return ex->limit_met ? ex->zero : condition;
}

Value phi_value(Extractor *ex, const IrInstruction *phi, const IrBlock *block, Entries entries) {
    Value merged = {.is_undefined = true, .expr = ir_is_scalar_integer(phi->type) ? ex->zero : NULL};
    const Expr *so_far = ex->zero;
    ex->instruction = phi;
    for (size_t k = phi->operand_count; k-- > 0;) {
        const Expr *condition = ex->zero;
        VEC_EACH (edge, phi->incoming[k]->edges)
            if ((*edge)->to == block)
                condition = expr_or(ex->pool, condition, taken(ex, *edge, entries));
        if (condition == ex->zero)
            continue;
        so_far = expr_or(ex->pool, so_far, condition);
        merged = merge_values(ex, expr_assuming(ex->pool, condition, so_far), operand_value(ex, &phi->operands[k]),
                              merged, phi->type);
    }
    return merged;
}

static void move_to(Extractor *ex, SourceLoc loc) {
    if (!loc.line || ex->frame->function->is_library)
        return;
    ex->loc = loc;
}

static const Expr *case_condition(Extractor *ex, const IrBlock *block, Value selector, const IrEdge *edge) {
    if (block->selector.type->bits == 1)
        return expr_is_condition(selector.expr) ? selector.expr : new_branch(ex, all_open_loops(ex), selector.source);
    integer_watch(ex, selector, block->selector.type, true);
    const Expr *condition = expr_equal(ex->pool, selector.expr, expr_constant(ex->pool, edge->value));
    if (condition == ex->zero && edge->value < 0 && !edge->is_pruned)
        size_watch_settled(ex, selector.expr);
    return expr_is_condition(condition) ? condition : new_branch(ex, all_open_loops(ex), selector.source);
}

/* A failure ends the program unless it is caught, so one that depends on data is of no concern. */
static void watch_pruned_edge(Extractor *ex, const IrEdge *edge, const Expr *condition) {
    const char *message = edge->to->is_rare ? "a container grows here; the copying that this takes is not counted"
                          : ex->frame->catches
                              ? "an exception may be thrown here and caught; the figures are for a run without it"
                              : "at these sizes the code fails here; the figures are for a run that goes on";
    if (!depends_on_data(condition) && !expr_has(condition, EXPR_BASE))
        emit_assumption(ex, ASSUMPTION_MODELLED, condition, message);
    else if (edge->to->is_rare || ex->frame->catches)
        emit_note(ex, NOTE_PATH_ASSUMED, NULL, NULL, "%s", message);
}

/* A branch to a call such as `exit` stays in the compiled loop, unlike one to a place that cannot be reached. */
static void mark_failing_loops(Extractor *ex, const IrEdge *edge, const Expr *condition) {
    uint32_t varies = depends_on_data(condition) ? value_varies(ex, operand_value(ex, &edge->from->selector)) : 0;
    VEC_EACH (instruction, edge->to->instructions)
        for (int k = 0; instruction->opcode == IR_CALL && k < ex->depth; k++)
            ex->loops[k]->loop.may_fail |= varies >> k != 0;
}

static void watch_pruned_edges(Extractor *ex, const IrBlock *block) {
    bool is_watched = false;
    VEC_EACH (edge, block->edges)
        is_watched |= (*edge)->is_pruned && ((*edge)->to->is_rare || ex->frame->catches ||
                                             !ex->frame->function->is_library || dispatch_is_setting_up(ex));
    bool is_eigen = block->edges.count == 2 && (block->edges.items[0]->is_pruned || block->edges.items[1]->is_pruned) &&
                    text_starts_with(ex->frame->function->name, "Eigen::");
    if (!(is_watched || is_eigen) || ex->probes || ex->reach == ex->zero || block->edges.count < 2)
        return;
    const Expr *rest = ex->one;
    VEC_EACH (edge, block->edges) {
        const Expr *condition =
            (*edge)->is_otherwise ? rest : case_condition(ex, block, operand_value(ex, &block->selector), *edge);
        rest = expr_and(ex->pool, rest, expr_not(ex->pool, condition));
        if ((*edge)->is_pruned && is_watched) {
            watch_pruned_edge(ex, *edge, condition);
            mark_failing_loops(ex, *edge, condition);
        }
        if ((*edge)->is_pruned && is_eigen)
            eigen_take_assertion(ex, expr_not(ex->pool, condition));
    }
}

/* The last edge that may be taken is taken whenever no other is. */
static void take_edges(Extractor *ex, const IrBlock *block) {
    const IrEdge *last = NULL;
    bool skips = false;
    move_to(ex, block->branch_loc);
    VEC_EACH (edge, block->edges) {
        bool is_skipped = !(*edge)->is_pruned && input_ends_early(ex, *edge);
        ex->frame->edges[(*edge)->index] = (*edge)->is_pruned || is_skipped ? NULL : ex->zero;
        last = ex->frame->edges[(*edge)->index] ? *edge : last;
        skips |= is_skipped;
    }
    if (skips)
        emit_note(ex, NOTE_PATH_ASSUMED, NULL, NULL, "the command line is assumed not to end the program here");
    watch_pruned_edges(ex, block);
    VEC_EACH (entry, block->edges) {
        const IrEdge *edge = *entry;
        if (!ex->frame->edges[edge->index])
            continue;
        const Expr *condition = ex->one, *reach = ex->reach;
        if (edge != last && reach != ex->zero) {
            condition = case_condition(ex, block, operand_value(ex, &block->selector), edge);
            const Expr *implied = expr_assuming(ex->pool, condition, facts_here(ex));
            condition = implied->kind == EXPR_CONSTANT ? implied : condition;
        }
        ex->reach = expr_and(ex->pool, reach, condition);
        if (edge->is_tangled && ex->reach != ex->zero)
            emit_note(ex, NOTE_IRREDUCIBLE_LOOP, NULL, "write it as a loop with one way in",
                      "this jump makes a loop with two ways in; only one pass through it is counted");
        ex->frame->edges[edge->index] = edge->is_tangled ? NULL : ex->reach;
        ex->reach = expr_and(ex->pool, reach, expr_not(ex->pool, condition));
    }
}

static void run_block(Extractor *ex, const IrBlock *block, bool is_header) {
    for (size_t k = 0; k < block->instructions.count && ex->reach != ex->zero && !ex->limit_met; k++) {
        const IrInstruction *instruction = &block->instructions.items[k];
        if (++ex->steps > ex->most_steps)
            give_up(ex, "steps of work, callees included");
        ex->instruction = instruction;
        move_to(ex, instruction->loc);
        if (instruction->opcode != IR_PHI)
            run_instruction(ex, instruction);
        else if (!is_header)
            ex->frame->values[instruction->slot] =
                name_result(ex, instruction, phi_value(ex, instruction, block, ENTRIES_FORWARD));
        if (instruction->opcode == IR_PHI)
            witness_value(ex, instruction->slot, instruction->type, ex->frame->values[instruction->slot]);
    }
    take_edges(ex, block);
}

/* A loop of the function's own that is never reached still appears, with no iterations. */
static void emit_unreached(Extractor *ex, const IrLoop *loop, NodeList *out) {
    Node *node = nest_new_node(ex->arena, ex->nest, NODE_LOOP, loop->span.start);
    node->loop = (Loop){.iterator = expr_fresh(ex->pool, EXPR_ITERATOR, true),
                        .lower = ex->zero,
                        .upper = ex->zero,
                        .end = loop->span.end};
    VEC_PUSH(ex->arena, *out, node);
    VEC_EACH (block, loop->region)
        if ((*block)->loop != loop)
            emit_unreached(ex, (*block)->loop, &node->loop.body);
}

static void skip_loop(Extractor *ex, const IrLoop *loop) {
    VEC_EACH (edge, loop->exits)
        ex->frame->edges[(*edge)->index] = NULL;
    if (!ex->probes && ex->frame->depth == 0 && !ex->limit_met)
        emit_unreached(ex, loop, ex->out);
}

void run_region(Extractor *ex, const IrLoop *loop) {
    const IrRegion *region = loop ? &loop->region : &ex->frame->function->body->region;
    const Expr *reach = ex->reach;
    for (size_t k = 0; k < region->count; k++) {
        const IrBlock *block = region->items[k];
        ex->reach = k ? entry_condition(ex, block, ENTRIES_FORWARD) : reach;
        if (block->loop == loop) {
            run_block(ex, block, k == 0);
        } else if (ex->reach == ex->zero) {
            skip_loop(ex, block->loop);
        } else {
            move_to(ex, block->loop->span.start);
            run_loop(ex, block->loop);
        }
    }
    ex->reach = reach;
}
