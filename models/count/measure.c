#include "models/count/measure.h"

#include "models/count/footprints.h"
#include "models/count/likely.h"
#include "models/count/notes.h"
#include "models/count/runs.h"
#include "models/count/traffic.h"

#include <math.h>

enum { USUAL_LINE_BYTES = 64 };

/* Gives the note to every outermost loop that has accesses, or else to the function. */
static void note_traffic(Arena *arena, Measure *measure, const Stream *stream, Note note) {
    const Node *noted = NULL;
    VEC_EACH (reference, stream->references) {
        const Node *node = reference->domain->depth ? reference->loop[0] : noted;
        if (node != noted)
            VEC_PUSH(arena, measure->notes, (ScopedNote){note, node});
        noted = node;
    }
    if (!noted)
        VEC_PUSH(arena, measure->notes, (ScopedNote){note, NULL});
}

static void predict_reuse(Arena *arena, Measure *measure, const Nest *nest, const Stream *stream,
                          const MeasureRequest *request) {
    if (!request->reuse.cache_count)
        return;
    Error err = {0};
    int64_t allowed = budget_limit(BUDGET_REUSE, request->short_budget);
    Budget budget = {.left = allowed};
    measure->reuse = reuse_recall(arena, request->memo, stream, &request->reuse, &budget, &err);
    measure->steps += allowed - budget.left;
    if (!measure->reuse)
        note_traffic(arena, measure, stream,
                     note_new(NOTE_PAST_LIMIT, nest->loc,
                              arena_printf(arena, "the traffic below the caches is left out: %s", err.message),
                              err.remedy[0] ? arena_strdup(arena, err.remedy) : NULL));
    else if (measure->reuse->is_coarse)
        note_traffic(arena, measure, stream,
                     note_new(NOTE_COARSE, nest->loc,
                              "the traffic is a coarse estimate: it rests on counts of lines that are only approximate",
                              "`rafter verify` simulates the traffic exactly"));
}

typedef struct {
    Arena *arena;
    Measure *measure;
    SourceLoc loc;
} FootprintNotes;

static void note_footprint(const FootprintNotes *notes, const Footprint *footprint, const Node *loop) {
    const char *remedy = "analyse this function alone, or one that it calls, with `--function`, or give smaller sizes";
    Note note =
        isnan(footprint->bytes)
            ? note_new(NOTE_PAST_LIMIT, notes->loc, "footprints that are past the model's limits are left out", remedy)
            : note_new(NOTE_COARSE, notes->loc,
                       "some footprints are coarse estimates, as exact ones take more work than the budget allows",
                       NULL);
    if (isnan(footprint->bytes) || footprint->is_coarse)
        VEC_PUSH(notes->arena, notes->measure->notes, (ScopedNote){note, loop});
}

static void note_loop_footprint(Node *node, void *context) {
    const FootprintNotes *notes = context;
    if (node->kind == NODE_LOOP)
        note_footprint(notes, &notes->measure->nodes[node->id].footprint, node);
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
    int64_t allowed = budget_limit(BUDGET_FOOTPRINTS, request->short_budget);
    Budget budget = {.left = allowed};
    if (!request->skip_footprints || has_scattered(&lowered))
        measure->footprint =
            footprints_measure(arena, nest, &lowered, line_bytes, &budget, request->skip_footprints ? NULL : nodes);
    FootprintNotes notes = {arena, measure, nest->loc};
    note_footprint(&notes, &measure->footprint, NULL);
    nodes_walk(&nest->body, note_loop_footprint, &notes);
    notes_add_chords(arena, measure, nest, &lowered, line_bytes);
    notes_add_shared_stack(arena, measure, nest);
    Likely likely =
        likely_footprint(&scratch, pool, &lowered, &probabilities, &measure->footprint, line_bytes, &budget);
    measure->steps = lowered.steps + allowed - budget.left;
    predict_reuse(arena, measure, nest, &lowered.stream, request);
    traffic_charge(
        arena, nest,
        &(TrafficInput){pool, &lowered, &probabilities, &request->reuse, measure->reuse, &measure->footprint, &likely},
        nodes);
    likely_apply(&likely, nest, &measure->footprint, nodes);
    arena_release(&scratch);
    return measure;
}
