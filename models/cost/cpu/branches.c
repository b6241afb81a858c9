/* A miss costs the target's penalty, and the wait for the comparison's operands, which the core starts on only after
 * the miss before. A compiler turns a branch around a few plain operations into a choice, which cannot miss. */
#include "models/cost/cpu/branches.h"

#include "models/cost/latency.h"

enum { MOST_CHOSEN_OPERATIONS = 4 };

typedef struct {
    const Study *study;
    VEC(size_t) kept; /* the data branches that stay branches, and that miss */
} BranchSearch;

typedef struct {
    const Bindings *bindings;
    bool varies;
} VaryingLength;

static void weigh_node(Node *node, void *context) {
    bool is_plain = node->kind == NODE_GUARD || (node->kind == NODE_OPERATION && node->operation.op_class != OP_DIV &&
                                                 node->operation.op_class != OP_SPECIAL);
    *(size_t *)context += is_plain ? 1 : MOST_CHOSEN_OPERATIONS + 1;
}

static void keep_branch(const Expr *branch, void *context) {
    BranchSearch *search = context;
    size_t index = (size_t)branch->value;
    VEC_EACH (known, search->kept)
        if (*known == index)
            return;
    if (search->study->options->bindings->branches[index].missed > 0)
        VEC_PUSH(search->study->arena, search->kept, index);
}

static void find_branches(BranchSearch *search, const NodeList *body) {
    VEC_EACH (item, *body) {
        const Node *node = *item;
        if (node->kind == NODE_GUARD && expr_has(node->guard.condition, EXPR_BRANCH)) {
            size_t weight = 0;
            nodes_walk(&node->guard.body, weigh_node, &weight);
            if (weight > MOST_CHOSEN_OPERATIONS)
                expr_each(node->guard.condition, EXPR_BRANCH, keep_branch, search);
        }
        if (node->kind == NODE_GUARD ||
            (node->kind == NODE_LOOP && search->study->outline->scope_of[node->id]->unrolled))
            find_branches(search, node_body(node));
    }
}

static bool any_misses(const Study *study) {
    for (size_t c = 0; c < study->outline->nest->branches.count; c++)
        if (study->options->bindings->branches[c].missed > 0)
            return true;
    return false;
}

static void note_varying(const Expr *size, void *context) {
    VaryingLength *length = context;
    const SizeValue *value = &length->bindings->sizes[size->value];
    length->varies |= value->from == FROM_RECORD && value->mean > 0;
}

double branches_exit_cycles(const Study *study, const Scope *scope) {
    VaryingLength length = {study->options->bindings, false};
    if (scope->node && length.bindings->has_means)
        expr_each(scope->node->loop.upper, EXPR_SIZE, note_varying, &length);
    const Loop *loop = scope->node ? &scope->node->loop : NULL;
    length.varies |= loop && !scope->bounded_by && scope_is_innermost(scope) && scope->parent->node &&
                     (expr_mentions(loop->lower, scope->parent->node->loop.iterator) ||
                      expr_mentions(loop->upper, scope->parent->node->loop.iterator));
    return length.varies ? fmax(scope->runs * CORE_FIGURE(study->machine.target, mispredict_cycles), 0) : 0;
}

Mispredictions branches_missed(const Study *study, const Scope *scope) {
    Mispredictions result = {0};
    BranchSearch search = {.study = study};
    double penalty = CORE_FIGURE(study->machine.target, mispredict_cycles), most = 0;
    if (scope->node && !scope->unrolled && !isnan(penalty) && any_misses(study))
        find_branches(&search, &scope->node->loop.body);
    const double *ready = search.kept.count ? latency_ready_cycles(study->arena, study, scope) : NULL;
    VEC_EACH (branch, search.kept)
        SITES_EACH (site, study->outline, scope) {
            if (!site_is_class(site, OP_COMPARE) || !body_holds(scope, site) ||
                !loc_equal(site->node->loc, study->outline->nest->branches.items[*branch].loc))
                continue;
            double share = study->options->bindings->branches[*branch].missed;
            double cycles =
                site->charged * share * (penalty + ready[site_index(study->outline, site) - scope->first_site]);
            result.cycles += cycles;
            if (cycles > most) {
                most = cycles;
                result.worst = site;
                result.worst_share = share;
            }
        }
    return result;
}
