/* Under a static schedule, the work of each thread's block of iterations is summed from samples. The other schedules
 * mix the iterations, so only their last round is uneven. */
#include "models/cost/cpu/balance.h"

#include "models/cost/compiler.h"
#include "models/cost/instructions.h"
#include "models/cost/threads.h"

enum { SAMPLES = 256, LEAST_SAMPLES_EACH = 2 };

/* One iteration of the team's loop. The loops inside are at their middles, and those around at their probes. */
typedef struct {
    const Study *study;
    const Scope *team;
    int depth;
    const Expr *iterators[NEST_MAX_DEPTH + 1];
    int64_t values[NEST_MAX_DEPTH + 1];
} WorkSample;

static bool sampled_leaf(const Expr *leaf, int64_t *value, void *context) {
    const WorkSample *sample = context;
    for (int k = 0; k < sample->depth; k++)
        if (sample->iterators[k] == leaf) {
            *value = sample->values[k];
            return true;
        }
    for (const Scope *scope = sample->team->parent; scope->node; scope = scope->parent)
        if (scope->node->loop.iterator == leaf) {
            *value = scope->probe;
            return true;
        }
    *value = leaf->kind == EXPR_SIZE ? sample->study->options->bindings->sizes[leaf->value].value : 1;
    return true;
}

static int64_t value_in(WorkSample *sample, const Expr *e) {
    int64_t value = 0;
    return expr_evaluate(e, sampled_leaf, sample, &value) ? value : 0;
}

static double work_of(WorkSample *sample, const NodeList *body);

static double iteration_work(WorkSample *sample, const Loop *loop, int64_t value) {
    sample->iterators[sample->depth] = loop->iterator;
    sample->values[sample->depth++] = value;
    double work = 1 + work_of(sample, &loop->body);
    sample->depth--;
    return work;
}

/* About how many instructions it takes. A branch on data is the same to all threads. */
static double work_of(WorkSample *sample, const NodeList *body) {
    double work = 0;
    VEC_EACH (item, *body) {
        const Node *node = *item;
        if (node->kind == NODE_LOOP) {
            double lower = (double)value_in(sample, node->loop.lower);
            double trips = (double)value_in(sample, node->loop.upper) - lower;
            work += trips > 0 ? trips * iteration_work(sample, &node->loop, (int64_t)(lower + trips / 2)) : 0;
        } else if (node->kind == NODE_GUARD) {
            bool runs = expr_has(node->guard.condition, EXPR_BRANCH) || value_in(sample, node->guard.condition);
            work += runs ? work_of(sample, &node->guard.body) : 0;
        } else if (node->kind == NODE_OPERATION) {
            work += fmax(compiler_habits.library_time[operation_instruction(&node->operation)], 1);
        } else {
            work += node->kind == NODE_ACCESS;
        }
    }
    return work;
}

typedef struct {
    const Expr *iterator;
    bool found;
} ControlSearch;

static void find_control(Node *node, void *context) {
    ControlSearch *search = context;
    if (node->kind == NODE_LOOP)
        search->found |=
            expr_mentions(node->loop.lower, search->iterator) || expr_mentions(node->loop.upper, search->iterator);
    else if (node->kind == NODE_GUARD && !expr_has(node->guard.condition, EXPR_BRANCH))
        search->found |= expr_mentions(node->guard.condition, search->iterator);
}

/* NaN if all iterations do the same. The samples are spaced by the golden ratio, so that they keep step with no period.
 */
static double block_factor(const Study *study, const Scope *team) {
    const Loop *loop = &team->node->loop;
    ControlSearch search = {loop->iterator, false};
    nodes_walk(&loop->body, find_control, &search);
    WorkSample sample = {study, team, .depth = 0};
    double lower = (double)value_in(&sample, loop->lower), trips = (double)value_in(&sample, loop->upper) - lower;
    if (!search.found || trips < team->threads)
        return NAN;
    double most = 0, total = 0;
    for (int thread = 0; thread < team->threads; thread++) {
        double first = floor(trips * thread / team->threads),
               length = floor(trips * (thread + 1) / team->threads) - first;
        int count = (int)fmin(length, fmax((double)SAMPLES / team->threads, LEAST_SAMPLES_EACH));
        double work = 0, step = length / count;
        for (int k = 0; k < count; k++) {
            double within = 0.25 + 0.5 * fmod(0.618034 * (k + thread), 1);
            work += step * iteration_work(&sample, loop, (int64_t)(lower + first + floor((k + within) * step)));
        }
        most = fmax(most, work);
        total += work;
    }
    return most * team->threads / total;
}

TeamBalance balance_of_team(const Study *study, const Scope *team) {
    static const double least_uneven = 1.1; /* less may be the samples' noise */
    double trips = threads_shared_trips(team), threads = team->threads;
    double chunk = fmin(threads_chunk(team, study->options->bindings), ceil(trips)), rounds = trips / chunk / threads;
    /* Where the number of iterations varies from run to run, the last round is half full on average. */
    double counted = trips == floor(trips) ? ceil(rounds) : fmax(rounds + (threads - 1) / threads / 2, 1);
    TeamBalance balance = {rounds > 0 ? counted / rounds : 1, false};
    bool is_in_blocks = team->node->loop.sharing.schedule == SHARED_IN_BLOCKS && !threads_collapsed(team);
    double of_blocks = is_in_blocks && !threads_are_dealt(team) ? block_factor(study, team) : NAN;
    return of_blocks > least_uneven * balance.factor ? (TeamBalance){of_blocks, true} : balance;
}
