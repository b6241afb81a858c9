#include "models/kernel/draws.h"

#include "models/base/random.h"
#include "models/count/registers.h"

#include <math.h>

/* Draws go on until they have evaluated so many parts of expressions. */
enum { LEAST_DRAWS = 256, MOST_DRAWS = 1 << 15, MOST_WORK = 1500000 };

typedef struct {
    const Bindings *bindings;
    const BranchProbabilities *probabilities;
    NodeMeasure *nodes;
    Case which;
    int64_t draw, work;
    int depth;
    const Expr *iterators[NEST_MAX_DEPTH];
    int64_t values[NEST_MAX_DEPTH];
} RunDraws;

static bool leaf_value(const Expr *leaf, int64_t *value, void *context) {
    const RunDraws *d = context;
    if (leaf->kind == EXPR_BRANCH) {
        Random random = {(uint64_t)d->draw << 32 | (uint64_t)leaf->value};
        *value = ldexp((double)(random_next(&random) >> 11), -53) < d->probabilities->taken[leaf->value][d->which];
        return true;
    }
    for (int k = d->depth; k-- > 0;)
        if (d->iterators[k] == leaf) {
            *value = d->values[k];
            return true;
        }
    return leaf->kind == EXPR_SIZE && bindings_evaluate(d->bindings, leaf, value);
}

static bool evaluate(RunDraws *d, const Expr *e, int64_t *value) {
    d->work += e->weight;
    return expr_evaluate(e, leaf_value, d, value);
}

/* From 0 to 1: the multiples of the square roots of primes fill a cube evenly (Richtmyer). The first draw is the first
 * iteration of every loop, so that what only the first thread does is seen. */
static double place_drawn(const RunDraws *d) {
    static const int primes[NEST_MAX_DEPTH] = {2,  3,  5,  7,  11, 13, 17, 19, 23, 29, 31, 37,
                                               41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89};
    double place = (double)d->draw * sqrt(primes[d->depth]);
    return place - floor(place);
}

static bool visit(RunDraws *d, const NodeList *body, Count weight) {
    VEC_EACH (item, *body) {
        const Node *node = *item;
        NodeMeasure *measure = &d->nodes[node->id];
        int64_t holds = 0, lower = 0, upper = 0;
        measure->runs[d->which] += weight;
        d->work++;
        if (node->kind == NODE_GUARD &&
            (!evaluate(d, node->guard.condition, &holds) || (holds && !visit(d, &node->guard.body, weight))))
            return false;
        if (node->kind != NODE_LOOP)
            continue;
        if (d->depth == NEST_MAX_DEPTH || !evaluate(d, node->loop.lower, &lower) ||
            !evaluate(d, node->loop.upper, &upper))
            return false;
        if (upper <= lower)
            continue;
        Count trips = (Count)upper - lower;
        d->iterators[d->depth] = node->loop.iterator;
        d->values[d->depth] = (int64_t)(lower + floorl(place_drawn(d) * trips));
        Count inside = d->draw ? weight * trips : weight;
        measure->iterations += d->which == CASE_ESTIMATE ? inside : 0;
        d->depth++;
        bool has_values = visit(d, &node->loop.body, inside);
        d->depth--;
        if (!has_values)
            return false;
    }
    return true;
}

bool draws_count_runs(Arena *arena, const Nest *nest, const Bindings *bindings,
                      const BranchProbabilities *probabilities, NodeMeasure *nodes) {
    RunDraws d = {bindings, probabilities, nodes, .draw = 0};
    NodeMeasure *first = d.nodes = ARENA_ARRAY(arena, NodeMeasure, nest->node_count);
    for (; d.draw <= LEAST_DRAWS || (d.draw <= MOST_DRAWS && d.work < MOST_WORK); d.draw++, d.nodes = nodes)
        for (d.which = 0; d.which < CASE_COUNT; d.which++)
            if (!visit(&d, &nest->body, 1))
                return false;
    Count *entered = ARENA_ARRAY(arena, Count, nest->node_count);
    for (size_t id = 0; id < nest->node_count; id++) {
        for (Case which = 0; which < CASE_COUNT; which++)
            nodes[id].runs[which] = fmaxl(roundl(nodes[id].runs[which] / (d.draw - 1)), first[id].runs[which]);
        nodes[id].iterations = fmaxl(roundl(nodes[id].iterations / (d.draw - 1)), first[id].iterations);
        entered[id] = nodes[id].runs[CASE_ESTIMATE];
    }
    registers_charge(arena, nest, entered, nodes);
    return true;
}
