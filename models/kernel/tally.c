#include "models/kernel/tally.h"

#include "models/count/footprints.h"
#include "models/count/likely.h"
#include "models/count/notes.h"
#include "models/count/runs.h"
#include "models/kernel/draws.h"
#include "models/kernel/streams.h"

#include <math.h>

enum { COUNTING_STEPS = 200000, FOOTPRINT_STEPS = 4000000 };

static void note(Arena *arena, Measure *measure, NoteCode code, const Nest *nest, const char *message) {
    NodeList launches = launches_in(arena, &nest->body);
    VEC_EACH (launch, launches)
        VEC_PUSH(arena, measure->notes, (ScopedNote){note_new(code, nest->loc, message, NULL), *launch});
}

/* Returns a table with room for the nest's nodes. */
static NodeMeasure *count_runs(Arena *arena, Arena *scratch, Measure *measure, const Nest *nest,
                               const Bindings *bindings) {
    BranchProbabilities probabilities = branch_probabilities(scratch, nest, bindings);
    const Nest *plain = order_nest(scratch, nest, bindings, &(KernelOrder){0}).nest;
    NodeMeasure *nodes = ARENA_ARRAY(arena, NodeMeasure, (plain ? plain : nest)->node_count);
    if (plain && !runs_count_within(scratch, plain->pool, plain, bindings, &probabilities, nodes,
                                    COUNTING_STEPS + 20 * (int64_t)nest->node_count)
                      .count)
        return nodes;
    nodes = ARENA_ARRAY(arena, NodeMeasure, nest->node_count);
    if (draws_count_runs(scratch, nest, bindings, &probabilities, nodes)) {
        note(arena, measure, NOTE_KERNEL_ASSUMED, nest,
             "the conditions and bounds in this kernel are too irregular to count; a sample of threads stands for all");
        return nodes;
    }
    nodes = ARENA_ARRAY(arena, NodeMeasure, nest->node_count);
    Gaps gaps = runs_count(scratch, expr_pool_new(scratch, nest->pool), nest, bindings, &probabilities, nodes);
    notes_add_gaps(arena, measure, nest, &gaps, &(Lowered){0});
    return nodes;
}

static void measure_footprints(Arena *arena, Arena *scratch, Measure *measure, const Nest *nest,
                               const Bindings *bindings, int64_t line_bytes) {
    NodeMeasure *nodes = (NodeMeasure *)measure->nodes;
    KernelStream stream = kernel_stream(scratch, nest, bindings, (KernelOrder){.filter = access_is_global}, line_bytes);
    Budget budget = {.left = FOOTPRINT_STEPS};
    const Nest *ordered = stream.ordered.nest;
    measure->footprint = (Footprint){.bytes = NAN, .written_bytes = NAN};
    NodeMeasure *found = ARENA_ARRAY(scratch, NodeMeasure, (ordered ? ordered : nest)->node_count);
    if (ordered) {
        for (size_t id = 0; id < nest->node_count; id++)
            found[id] = nodes[id];
        measure->footprint = footprints_measure(arena, ordered, &stream.lowered, line_bytes, &budget, found);
        Likely likely = likely_footprint(scratch, ordered->pool, &stream.lowered, &stream.probabilities,
                                         &measure->footprint, line_bytes, &budget);
        likely_apply(&likely, ordered, &measure->footprint, found);
    }
    bool is_coarse = !stream.is_exact || measure->footprint.is_coarse;
    for (size_t id = 0; id < nest->node_count; id++) {
        nodes[id].footprint = ordered ? found[id].footprint : measure->footprint;
        is_coarse |= nodes[id].footprint.is_coarse || isnan(nodes[id].footprint.bytes);
    }
    if (isnan(measure->footprint.bytes))
        note(arena, measure, NOTE_PAST_LIMIT, nest, "the footprint is past the model's limits, and is left out");
    else if (is_coarse)
        note(arena, measure, NOTE_KERNEL_ASSUMED, nest,
             "this kernel's addresses are too irregular to follow exactly, so its footprints are estimates");
}

const Measure *tally_launches(Arena *arena, const Nest *nest, const Bindings *bindings, int64_t line_bytes) {
    Arena scratch = {0};
    Measure *measure = ARENA_NEW(arena, Measure);
    measure->nodes = count_runs(arena, &scratch, measure, nest, bindings);
    notes_add_assumptions(arena, measure, nest, bindings);
    notes_add_broken_assumptions(arena, measure, nest, bindings);
    measure_footprints(arena, &scratch, measure, nest, bindings, line_bytes);
    arena_release(&scratch);
    return measure;
}
