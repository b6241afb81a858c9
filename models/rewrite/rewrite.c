#include "models/base/text.h"
#include "models/nest/copy.h"
#include "models/rewrite/rewriter.h"

bool rewriter_fail(Rewriter *rewriter, SourceLoc loc, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *problem = arena_vprintf(rewriter->arena, format, args);
    va_end(args);
    return error_set(rewriter->err, loc, "in the step `%.200s`: %s", rewriter->step->text, problem);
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
    result->obstacle = (Note){.code = NOTE_STEP_OBSTACLE,
                              .loc = loc,
                              .message = arena_printf(rewriter->arena, "`%s` is %s: %s", rewriter->step->text,
                                                      legal == LEGAL_NO ? "illegal" : "not proved legal", reason)};
}

const Rewrite *rewrite_nest(Arena *arena, const Nest *nest, const char *steps, const RewriteOptions *options,
                            Error *err) {
    static bool (*const move_code[STEP_KIND_COUNT])(Rewriter *) = {
        [STEP_TILE] = step_tile, [STEP_ORDER] = step_order, [STEP_FUSE] = step_fuse, [STEP_DROP] = step_drop};
    StepList parsed = {0};
    if (!steps_parse(arena, steps, &parsed, err))
        return NULL;

    Nest *copy = nest_copy(arena, nest);
    Rewrite *result = ARENA_NEW(arena, Rewrite);
    *result = (Rewrite){.nest = copy, .legal = LEGAL_YES, .only_reshapes = true};
    Rewriter rewriter = {
        .arena = arena, .nest = copy, .pool = copy->pool, .options = options, .result = result, .err = err};
    VEC_EACH (step, parsed) {
        rewriter.step = step;
        result->only_reshapes &= step->kind == STEP_TILE || step->kind == STEP_ORDER;
        if (move_code[step->kind] && !move_code[step->kind](&rewriter))
            return NULL;
    }
    return steps_of_storage(&rewriter, &parsed) ? result : NULL;
}
