#include "models/count/runs.h"

#include "models/count/registers.h"

#include <string.h>

/* Counting keeps nothing for each copy of an unrolled body, so it can afford many. */
enum { MOST_COPIES = 4096, SLABS = 512 };

typedef struct {
    const Node *owner;
    bool is_entry; /* the runs of a loop in which it iterates, instead of the runs of a body */
    Count times[CASE_COUNT];
} Tally;

typedef struct {
    const BranchProbabilities *probabilities;
    VEC(Tally) tallies;
} Counter;

static void tally(Descent *d, const Node *owner, bool is_entry, const Cells *region) {
    Counter *counter = d->context;
    Tally result = {owner, is_entry, {0}};
    VEC_EACH (cell, *region)
        for (Case which = 0; which < CASE_COUNT; which++)
            result.times[which] +=
                cell->points * d->share * probability_of(counter->probabilities, cell->condition, which);
    VEC_PUSH(d->arena, counter->tallies, result);
}

static void tally_body(Descent *d, const Node *owner, const Cells *region) {
    if (owner)
        tally(d, owner, false, region);
}

/* This only refines the register traffic, so it is no reason to reshape a loop. */
static void tally_entry(Descent *d, const Node *node, const Cells *region) {
    const Loop *loop = &node->loop;
    if (range_of(&d->scope.loops, loop->lower).high >= range_of(&d->scope.loops, loop->upper).low &&
        registers_hold_any(loop)) {
        Cells iterating = descent_where(d, region, expr_less(d->pool, loop->lower, loop->upper));
        if (!d->scope.obstacle.kind) {
            tally(d, node, true, &iterating);
            return;
        }
        d->scope.obstacle = (Obstacle){0};
    }
    tally(d, node, true, region);
}

static void set_runs(const NodeList *body, const Count *times, Count (*inside)[CASE_COUNT], NodeMeasure *nodes) {
    VEC_EACH (node, *body) {
        NodeMeasure *measure = &nodes[(*node)->id];
        memcpy(measure->runs, times, sizeof measure->runs);
        if (node_body(*node))
            set_runs(node_body(*node), inside[(*node)->id], inside, nodes);
        if ((*node)->kind == NODE_LOOP)
            measure->iterations = inside[(*node)->id][CASE_ESTIMATE];
    }
}

Gaps runs_count(Arena *arena, ExprPool *pool, const Nest *nest, const Bindings *bindings,
                const BranchProbabilities *probabilities, NodeMeasure *nodes) {
    return runs_count_within(arena, pool, nest, bindings, probabilities, nodes, BUDGET_CASES);
}

Gaps runs_count_within(Arena *arena, ExprPool *pool, const Nest *nest, const Bindings *bindings,
                       const BranchProbabilities *probabilities, NodeMeasure *nodes, int64_t steps) {
    static const Visitor visitor = {tally_body, tally_entry, NULL, MOST_COPIES, SLABS};
    Counter counter = {.probabilities = probabilities};
    Descent d = {arena, pool, &visitor, &counter, .results = &counter.tallies.count, .steps = steps};
    descend(&d, &nest->body, bindings);

    Count(*inside)[CASE_COUNT] = arena_alloc(arena, nest->node_count, sizeof *inside);
    Count *iterating_runs = ARENA_ARRAY(arena, Count, nest->node_count);
    VEC_EACH (entry, counter.tallies) {
        if (entry->is_entry)
            iterating_runs[entry->owner->id] += entry->times[CASE_ESTIMATE];
        for (Case which = 0; !entry->is_entry && which < CASE_COUNT; which++)
            inside[entry->owner->id][which] += entry->times[which];
    }
    set_runs(&nest->body, (Count[CASE_COUNT]){1, 1, 1}, inside, nodes);
    registers_charge(arena, nest, iterating_runs, nodes);
    return d.gaps;
}
