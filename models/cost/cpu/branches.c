/* A miss costs the target's penalty, and the wait for the comparison's operands, which the core starts on only after
 * the miss before. A compiler turns a branch around a few plain operations into a choice, which cannot miss. */
#include "models/cost/cpu/branches.h"

#include "models/base/quantity.h"
#include "models/cost/latency.h"

enum { MOST_CHOSEN_OPERATIONS = 4 };

typedef struct {
    const Study *study;
    bool has_no_pattern; /* nor have the branches of which nothing is known */
    VEC(size_t) kept;    /* the data branches that stay branches, and that miss */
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

static double missed_share(const BranchSearch *search, size_t index) {
    const BranchProbability *branch = &search->study->options->bindings->branches[index];
    if (search->has_no_pattern)
        return branch->from == FROM_ASSUMED ? fmin(branch->taken, 1 - branch->taken) : 0;
    return branch->missed;
}

static void keep_branch(const Expr *branch, void *context) {
    BranchSearch *search = context;
    size_t index = (size_t)branch->value;
    VEC_EACH (known, search->kept)
        if (*known == index)
            return;
    if (missed_share(search, index) > 0)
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

static bool any_misses(const BranchSearch *search) {
    for (size_t c = 0; c < search->study->outline->nest->branches.count; c++)
        if (missed_share(search, c) > 0)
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

static Mispredictions count_misses(const Study *study, const Scope *scope, bool has_no_pattern) {
    Mispredictions result = {0};
    BranchSearch search = {.study = study, .has_no_pattern = has_no_pattern};
    double penalty = CORE_FIGURE(study->machine.target, mispredict_cycles), most = 0;
    if (scope->node && !scope->unrolled && !isnan(penalty) && any_misses(&search))
        find_branches(&search, &scope->node->loop.body);
    const double *ready = search.kept.count ? latency_ready_cycles(study->arena, study, scope) : NULL;
    VEC_EACH (branch, search.kept)
        SITES_EACH (site, study->outline, scope) {
            if (!site_is_class(site, OP_COMPARE) || !body_holds(scope, site) ||
                !loc_equal(site->node->loc, study->outline->nest->branches.items[*branch].loc))
                continue;
            double share = missed_share(&search, *branch);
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

Mispredictions branches_missed(const Study *study, const Scope *scope) { return count_misses(study, scope, false); }

void branches_remark(const Study *study) {
    double seconds = study_cost(study, study->outline->scopes.items[0])->expected.seconds;
    VEC_EACH (scope, study->outline->scopes) {
        bool is_users = (*scope)->node && (*scope)->node->loop.origin == LOOP_SOURCE;
        if (!is_users || (*scope)->tuned || study_cost(study, *scope)->expected.vector_bits > 0)
            continue;
        Mispredictions missed = count_misses(study, *scope, true);
        double lost = missed.cycles / machine_busy_hz(&study->machine, (*scope)->threads);
        if (!missed.worst || !(lost >= seconds))
            continue;
        SourceLoc loc = missed.worst->node->loc;
        const char *message = arena_printf(
            study->arena, "this branch is taken to be predicted; on data with no pattern its misses would add %s",
            quantity_seconds(lost).text);
        const char *remedy = arena_printf(study->arena, "for such data, give its share with `--taken %d=P`", loc.line);
        notes_add(study, *scope, note_new(NOTE_TARGET_CAVEAT, loc, message, remedy));
    }
}
