#include "models/count/measure.h"

#include "models/count/footprints.h"
#include "models/count/notes.h"
#include "models/count/runs.h"
#include "models/count/traffic.h"

enum { USUAL_LINE_BYTES = 64 };

static const Reuse *predict_reuse(Arena *arena, Measure *measure, const Nest *nest, const Stream *stream,
                                  const ReuseRequest *request) {
    Error err = {0};
    const Reuse *reuse = request->cache_count ? reuse_predict(arena, stream, request, &err) : NULL;
    if (!error_is_set(&err))
        return reuse;
    Note note = note_new(NOTE_PAST_LIMIT, nest->loc,
                         arena_printf(arena, "the traffic below the caches is left out: %s", err.message),
                         err.remedy[0] ? arena_strdup(arena, err.remedy) : NULL);
    const Node *noted = NULL;
    VEC_EACH (reference, stream->references) {
        const Node *node = reference->domain->depth ? reference->loop[0] : noted;
        if (node != noted)
            VEC_PUSH(arena, measure->notes, (ScopedNote){note, node});
        noted = node;
    }
    if (!noted)
        VEC_PUSH(arena, measure->notes, (ScopedNote){note, NULL});
    return NULL;
}

static bool has_scattered(const Lowered *lowered) {
    VEC_EACH (placement, lowered->placements)
        if (placement->kind != PLACED_EXACTLY)
            return true;
    return false;
}

const Measure *measure_nest(Arena *arena, const Nest *nest, const Bindings *bindings, const MeasureRequest *request) {
    Arena scratch = {0};
    ExprPool *pool = expr_pool_new(&scratch, nest->pool);
    Measure *measure = ARENA_NEW(arena, Measure);
    NodeMeasure *nodes = ARENA_ARRAY(arena, NodeMeasure, nest->node_count);
    measure->nodes = nodes;
    int64_t line_bytes = request->footprint_line_bytes ? request->footprint_line_bytes : USUAL_LINE_BYTES;

    BranchProbabilities probabilities = branch_probabilities(&scratch, nest, bindings);
    Gaps gaps = runs_count(&scratch, pool, nest, bindings, &probabilities, nodes);
    Lowered lowered = lower_nest(&scratch, pool, nest, bindings, &probabilities, line_bytes);
    notes_add_assumptions(arena, measure, nest, bindings);
    notes_add_gaps(arena, measure, nest, &gaps, &lowered);
    if (!request->skip_footprints)
        notes_add_broken_assumptions(arena, measure, nest, bindings);
    if (!request->skip_footprints || has_scattered(&lowered))
        measure->footprint =
            footprints_measure(arena, nest, &lowered, line_bytes, request->skip_footprints ? NULL : nodes);
    measure->reuse = predict_reuse(arena, measure, nest, &lowered.stream, &request->reuse);
    traffic_charge(
        arena, nest,
        &(TrafficInput){pool, &lowered, &probabilities, &request->reuse, measure->reuse, &measure->footprint}, nodes);
    arena_release(&scratch);
    return measure;
}
