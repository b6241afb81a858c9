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

/* `known` has the results for the shared parts of the diagram. */
static double probability(Arena *arena, Map *known, const BranchProbabilities *probabilities, const Expr *condition,
                          Case which) {
    if (condition->kind != EXPR_IF)
        return !expr_is(condition, 0);
    const double *earlier = map_get(known, condition);
    if (earlier)
        return *earlier;
    const Expr *test = condition->args[0];
    double taken = test->kind == EXPR_BRANCH ? probabilities->taken[test->value][which]
                   : test->kind == EXPR_ZERO ? 1 / (double)int_max(2, condition_period(test))
                                             : 0.5;
    double result = taken * probability(arena, known, probabilities, condition->args[1], which) +
                    (1 - taken) * probability(arena, known, probabilities, condition->args[2], which);
    if (condition->args[1]->kind == EXPR_IF || condition->args[2]->kind == EXPR_IF)
        map_put(arena, known, condition, arena_copy(arena, &result, sizeof result));
    return result;
}

double probability_of(const BranchProbabilities *probabilities, const Expr *condition, Case which) {
    Arena arena = {0};
    double result = probability(&arena, &(Map){0}, probabilities, condition, which);
    arena_release(&arena);
    return result;
}

typedef struct {
    BranchProbabilities probabilities;
    double *gain; /* for each data branch, how much more there is to do if it is taken */
    const Node *guard;
    double size; /* of the guard's body */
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
        double reached = probability_of(&weighing->probabilities, weighing->guard->guard.condition, CASE_ESTIMATE);
        weighing->gain[branch->value] += (outcome ? 1 : -1) * reached * weighing->size;
    }
    *taken = before;
}

static void weigh_guard(Node *node, void *context) {
    BranchWeighing *weighing = context;
    if (node->kind != NODE_GUARD || !expr_has(node->guard.condition, EXPR_BRANCH))
        return;
    weighing->guard = node;
    weighing->size = size_of(&node->guard.body);
    expr_each(node->guard.condition, EXPR_BRANCH, weigh_branch, weighing);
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
