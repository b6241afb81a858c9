#include "models/kernel/tally.h"

#include "models/count/notes.h"
#include "models/count/runs.h"
#include "models/kernel/draws.h"
#include "models/kernel/order.h"
#include "models/kernel/touched.h"

#include <math.h>

enum { LAUNCH_STEPS = 200000, NODE_STEPS = 20 }; /* of counting */

static void note(Arena *arena, Measure *measure, NoteCode code, const Nest *nest, const char *message) {
    NodeList launches = launches_in(arena, &nest->body);
    if (!launches.count)
        VEC_PUSH(arena, measure->notes, (ScopedNote){note_new(code, nest->loc, message, NULL), NULL});
    VEC_EACH (launch, launches)
        VEC_PUSH(arena, measure->notes, (ScopedNote){note_new(code, nest->loc, message, NULL), *launch});
}

/* Returns a table with room for the nest's nodes. */
static NodeMeasure *count_runs(Arena *arena, Arena *scratch, Measure *measure, const Nest *nest,
                               const Bindings *bindings) {
    BranchProbabilities probabilities = branch_probabilities(scratch, nest, bindings);
    OrderedNest ordered = order_nest(scratch, nest, bindings, &(KernelOrder){0});
    const Nest *plain = ordered.nest;
    int64_t steps = LAUNCH_STEPS * ordered.launches + NODE_STEPS * (int64_t)nest->node_count;
    NodeMeasure *nodes = ARENA_ARRAY(arena, NodeMeasure, (plain ? plain : nest)->node_count);
    if (plain && !runs_count_within(scratch, plain->pool, plain, bindings, &probabilities, nodes, steps).count)
        return nodes;
    nodes = ARENA_ARRAY(arena, NodeMeasure, nest->node_count);
    if (draws_count_runs(scratch, nest, bindings, &probabilities, nodes)) {
        note(arena, measure, NOTE_KERNEL_ASSUMED, nest,
             "some conditions or bounds are too irregular to count exactly; a sample of threads stands for all");
        return nodes;
    }
    nodes = ARENA_ARRAY(arena, NodeMeasure, nest->node_count);
    Gaps gaps = runs_count(scratch, expr_pool_new(scratch, nest->pool), nest, bindings, &probabilities, nodes);
    notes_add_gaps(arena, measure, nest, &gaps, &(Lowered){0});
    return nodes;
}

const Measure *tally_launches(Arena *arena, const Nest *nest, const Bindings *bindings, int64_t line_bytes) {
    Arena scratch = {0};
    Measure *measure = ARENA_NEW(arena, Measure);
    NodeMeasure *nodes = count_runs(arena, &scratch, measure, nest, bindings);
    measure->nodes = nodes;
    notes_add_assumptions(arena, measure, nest, bindings);
    notes_add_broken_assumptions(arena, measure, nest, bindings);
    if (!touched_measure(arena, nest, bindings, line_bytes, nodes, &measure->footprint))
        note(arena, measure, NOTE_KERNEL_ASSUMED, nest,
             "some addresses are too irregular to follow exactly, so the footprints are estimates");
    if (isnan(measure->footprint.bytes))
        note(arena, measure, NOTE_PAST_LIMIT, nest, "the footprints are past the model's limits, and are left out");
    arena_release(&scratch);
    return measure;
}
