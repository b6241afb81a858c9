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

const Rewrite *rewrite_nest(Arena *arena, const Nest *nest, StepList steps, const RewriteOptions *options, Error *err) {
    Nest *copy = nest_copy(arena, nest);
    Rewrite *result = ARENA_NEW(arena, Rewrite);
    *result = (Rewrite){.nest = copy, .legal = LEGAL_YES, .only_reshapes = true};
    Rewriter rewriter = {.arena = arena,
                         .original = nest,
                         .nest = copy,
                         .pool = copy->pool,
                         .options = options,
                         .result = result,
                         .err = err};
    VEC_EACH (step, steps) {
        const StepInfo *info = step_info(step->kind);
        rewriter.step = step;
        result->only_reshapes &= info->reshapes;
        if (info->move_code && !info->move_code(&rewriter))
            return NULL;
    }
    return storage_apply(&rewriter, steps) ? result : NULL;
}
