#include "models/lower/probability.h"

#include "models/base/integer.h"
#include "models/base/map.h"

static void join_period(const Expr *quotient, void *context) {
    int64_t *period = context, divisor = int_abs(quotient->args[1]->value);
    if (quotient->args[1]->kind == EXPR_CONSTANT && expr_has(quotient, EXPR_ITERATOR) &&
        __builtin_mul_overflow(*period / int_gcd(*period, divisor), divisor, period))
        *period = INT64_MAX;
}

int64_t condition_period(const Expr *e) {
    int64_t period = 1;
    expr_each(e, EXPR_FLOOR_DIV, join_period, &period);
    expr_each(e, EXPR_TRUNC_DIV, join_period, &period);
    return period;
}

/* One test of a diagram. `yes` and `no` index the steps before it; 0 and 1 stand for false and true. */
typedef struct {
    const Expr *test;
    size_t yes, no;
    double taken; /* unless the test is a data branch */
    double holds; /* the probability of the diagram from here on */
} DiagramStep;

/* A diagram laid out so that one pass evaluates it. */
typedef struct {
    Arena arena;
    Map places;
    VEC(DiagramStep) steps;
} FlatDiagram;

/* Returns the index of `condition`. */
static size_t flatten(FlatDiagram *flat, const Expr *condition) {
    while (flat->steps.count < 2)
        VEC_PUSH(&flat->arena, flat->steps, (DiagramStep){0});
    flat->steps.items[1].holds = 1;
    if (condition->kind != EXPR_IF)
        return !expr_is(condition, 0);
    size_t place = (size_t)map_get(&flat->places, condition);
    if (place)
        return place;
    DiagramStep step = {condition->args[0], .yes = flatten(flat, condition->args[1])};
    step.no = flatten(flat, condition->args[2]);
    step.taken = step.test->kind == EXPR_ZERO ? 1 / (double)int_max(2, condition_period(step.test)) : 0.5;
    place = flat->steps.count;
    VEC_PUSH(&flat->arena, flat->steps, step);
    if (step.yes > 1 || step.no > 1)
        map_put(&flat->arena, &flat->places, condition, (void *)place);
    return place;
}

static double probability(const FlatDiagram *flat, size_t root, const BranchProbabilities *probabilities, Case which) {
    DiagramStep *steps = flat->steps.items;
    for (DiagramStep *step = steps + 2; step <= steps + root; step++) {
        double taken = step->test->kind == EXPR_BRANCH ? probabilities->taken[step->test->value][which] : step->taken;
        step->holds = taken * steps[step->yes].holds + (1 - taken) * steps[step->no].holds;
    }
    return steps[root].holds;
}

double probability_of(const BranchProbabilities *probabilities, const Expr *condition, Case which) {
    if (condition->kind != EXPR_IF)
        return !expr_is(condition, 0);
    FlatDiagram flat = {0};
    double result = probability(&flat, flatten(&flat, condition), probabilities, which);
    arena_release(&flat.arena);
    return result;
}

typedef struct {
    BranchProbabilities probabilities;
    double *gain;          /* for each data branch, how much more there is to do if it is taken */
    FlatDiagram condition; /* of the guard that is being weighed */
    size_t root;
    double size; /* of its body */
} BranchWeighing;

static double size_of(const NodeList *nodes) {
    enum { TYPICAL_TRIPS = 16 };
    double size = 0;
    VEC_EACH (node, *nodes)
        size += node_body(*node) ? size_of(node_body(*node)) * ((*node)->kind == NODE_LOOP ? TYPICAL_TRIPS : 1) : 1;
    return size;
}

static void weigh_branch(const Expr *branch, void *context) {
    BranchWeighing *weighing = context;
    double *taken = &weighing->probabilities.taken[branch->value][CASE_ESTIMATE], before = *taken;
    for (int outcome = 0; outcome < 2; outcome++) {
        *taken = outcome;
        double reached = probability(&weighing->condition, weighing->root, &weighing->probabilities, CASE_ESTIMATE);
        weighing->gain[branch->value] += (outcome ? 1 : -1) * reached * weighing->size;
    }
    *taken = before;
}

static void weigh_guard(Node *node, void *context) {
    BranchWeighing *weighing = context;
    if (node->kind != NODE_GUARD || !expr_has(node->guard.condition, EXPR_BRANCH))
        return;
    weighing->condition = (FlatDiagram){0};
    weighing->root = flatten(&weighing->condition, node->guard.condition);
    weighing->size = size_of(&node->guard.body);
    expr_each(node->guard.condition, EXPR_BRANCH, weigh_branch, weighing);
    arena_release(&weighing->condition.arena);
}

BranchProbabilities branch_probabilities(Arena *arena, const Nest *nest, const Bindings *bindings) {
    BranchProbabilities probabilities = {arena_alloc(arena, nest->branches.count, sizeof *probabilities.taken)};
    for (size_t c = 0; c < nest->branches.count; c++)
        for (int which = 0; which < CASE_COUNT; which++)
            probabilities.taken[c][which] = bindings->branches[c].taken;
    BranchWeighing weighing = {.probabilities = probabilities,
                               .gain = ARENA_ARRAY(arena, double, nest->branches.count)};
    nodes_walk(&nest->body, weigh_guard, &weighing);
    for (size_t c = 0; c < nest->branches.count; c++) {
        if (bindings->branches[c].from != FROM_ASSUMED)
            continue;
        probabilities.taken[c][CASE_MOST] = weighing.gain[c] >= 0;
        probabilities.taken[c][CASE_LEAST] = weighing.gain[c] < 0;
    }
    return probabilities;
}
