#include "models/base/text.h"
#include "models/nest/copy.h"
#include "models/rewrite/rewriter.h"

bool rewriter_fail(Rewriter *rewriter, SourceLoc loc, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *problem = arena_vprintf(rewriter->arena, format, args);
    va_end(args);
    return error_set(rewriter->err, loc, "in the step `%.200s`: %s", step_print(rewriter->arena, rewriter->step),
                     problem);
}

bool rewriter_spend(Rewriter *rewriter, int64_t steps) {
    rewriter->moves.left -= steps * rewriter->node_count;
    if (!budget_is_spent(&rewriter->moves))
        return true;
    rewriter_fail(rewriter, rewriter->nest->loc, "it takes more work than the budget allows");
    return error_remedy(rewriter->err, "name fewer loops, or a function that this one calls, with `--function`");
}

void rewriter_remark(Rewriter *rewriter, SourceLoc loc, const char *format, ...) {
    va_list args;
    va_start(args, format);
    Note note = note_new(NOTE_STEP_EFFECT, loc, arena_vprintf(rewriter->arena, format, args), NULL);
    va_end(args);
    VEC_EACH (said, rewriter->result->notes)
        if (text_equal(said->message, note.message))
            return;
    VEC_PUSH(rewriter->arena, rewriter->result->notes, note);
}

void rewriter_remark_computed(Rewriter *rewriter, const Node *loop, const CarriedVariable *variable) {
    rewriter_remark(rewriter, loop->loc,
                    "relies on `%s` being computed from the loops' variables, not updated as it is now",
                    variable->name);
}

void rewriter_object(Rewriter *rewriter, Legality legal, SourceLoc loc, const char *format, ...) {
    Rewrite *result = rewriter->result;
    if (result->legal == LEGAL_NO || result->legal == legal)
        return;
    va_list args;
    va_start(args, format);
    const char *reason = arena_vprintf(rewriter->arena, format, args);
    va_end(args);
    result->legal = legal;
    result->obstacle =
        (Note){.code = NOTE_STEP_OBSTACLE,
               .loc = loc,
               .message = arena_printf(rewriter->arena, "`%s` is %s: %s", step_print(rewriter->arena, rewriter->step),
                                       legal == LEGAL_NO ? "illegal" : "not proved legal", reason)};
}

ReshapedLoop reshaped_loop(const Node *node) {
    const Loop *loop = &node->loop;
    return (ReshapedLoop){.id = node->id,
                          .head_id = node->id,
                          .tail_id = node->id,
                          .loc = node->loc,
                          .variable = loop->variable,
                          .iterator = loop->iterator,
                          .lower = loop->lower,
                          .upper = loop->upper,
                          .is_concurrent = loop->parallel || loop->simd,
                          .counts_itself = loop->variable_value == loop->iterator,
                          .call = node->call};
}

static bool apply_steps(Rewriter *rewriter, StepList steps) {
    bool changes_storage = false;
    VEC_EACH (step, steps) {
        const StepInfo *info = step_info(step->kind);
        rewriter->step = step;
        rewriter->result->is_recorded &= info->reshapes || step->kind == STEP_PAD;
        changes_storage |= !info->reshapes;
        if (info->move_code && !info->move_code(rewriter))
            return false;
    }
    VEC_EACH (loop, rewriter->skewed)
        rewriter_remark(rewriter, (*loop)->loc, "changes no figure by that, until a `tile` names this loop");
    return !changes_storage || storage_apply(rewriter, steps);
}

static void count_node(Node *node, void *count) {
    (void)node;
    ++*(int64_t *)count;
}

int64_t rewrite_node_count(const Nest *nest) {
    int64_t count = 0;
    nodes_walk(&nest->body, count_node, &count);
    return count;
}

const Rewrite *rewrite_nest(Arena *arena, const Nest *nest, StepList steps, const RewriteOptions *options, Error *err) {
    Nest *copy = nest_copy(arena, nest);
    Rewrite *result = ARENA_NEW(arena, Rewrite);
    *result = (Rewrite){.nest = copy, .legal = LEGAL_YES, .is_recorded = true};
    Rewriter rewriter = {.arena = arena,
                         .original = nest,
                         .nest = copy,
                         .pool = copy->pool,
                         .options = options,
                         .result = result,
                         .err = err,
                         .node_count = rewrite_node_count(nest),
                         .moves = {.left = BUDGET_MOVES},
                         .proofs = {.left = BUDGET_PROOFS}};
    bool is_done = apply_steps(&rewriter, steps);
    arena_release(&rewriter.scratch);
    result->expense = BUDGET_COPY_STEPS * rewriter.node_count + (BUDGET_MOVES - rewriter.moves.left) +
                      (BUDGET_PROOFS - rewriter.proofs.left);
    if (options->budget)
        options->budget->left -= result->expense;
    return is_done ? result : NULL;
}
