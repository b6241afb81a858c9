/* The rule low-ceiling. Its remedies are not rewrite steps, so each is costed on a copy of the nest that is edited
 * here. */
#include "analyzer/advice/diagnosis.h"
#include "analyzer/report/wording.h"
#include "models/nest/copy.h"
#include "models/nest/tree.h"

#include <math.h>

static void allow_reordering(Node *node, void *context) {
    (void)context;
    if (node->kind == NODE_LOOP)
        node->loop.reorder = true;
}

static Remedy reordered(const Trial *trial) {
    Nest *copy = nest_copy(trial->arena, trial->nest);
    nodes_walk(&copy->body, allow_reordering, NULL);
    return trial_changed(trial, copy);
}

static bool was_loaded(const Trial *trial, const Scope *loop, const Site *store) {
    SITES_EACH (site, trial->outline, loop)
        if (site < store && site_is_access(site) && !site_is_store(site) &&
            site->node->access.array == store->node->access.array &&
            site->node->access.offset == store->node->access.offset)
            return true;
    return false;
}

/* Whether a hot loop updates a place that does not move. A compiler seldom dares to keep that in a register. */
static bool sums_in_memory(const Trial *trial) {
    ScopeList hot = trial_hot_loops(trial);
    VEC_EACH (loop, hot)
        SITES_EACH (site, trial->outline, *loop)
            if (site_is_store(site) && !(site->moves & scope_bit(*loop)) && was_loaded(trial, *loop, site))
                return true;
    return false;
}

static bool divides_by_invariant(const Outline *outline, const Site *site) {
    if (!site_is_class(site, OP_DIV) || precision_is_integer(site->node->operation.precision) ||
        !site_operand(outline, site, 0) || !(site->varies & scope_bit(scope_host(site->scope))))
        return false;
    const Site *divisor = site_operand(outline, site, 1);
    const Scope *loop = scope_host(site->scope);
    return !divisor || !scope_holds(loop, divisor->scope) || !(divisor->varies & scope_bit(loop));
}

static Remedy with_reciprocals(const Trial *trial, const Nest *nest, const Node **busiest) {
    Nest *copy = nest_copy(trial->arena, nest);
    NodeList nodes = tree_flatten(trial->arena, &copy->body);
    double most = 0;
    VEC_EACH (node, nodes) {
        const Site *site = outline_site(trial->outline, *node);
        if (!divides_by_invariant(trial->outline, site))
            continue;
        (*node)->operation.op_class = OP_MUL;
        if (site->runs > most) {
            most = site->runs;
            *busiest = site->node;
        }
    }
    return most > 0 ? trial_changed(trial, copy) : (Remedy){0};
}

/* With its chain broken, the nest would run at its roof or at the next ceiling that does not come from the chain. */
static Remedy without_chain(const Cost *cost) {
    double seconds = cost->roof.seconds;
    VEC_EACH (ceiling, cost->expected.ceilings)
        if (ceiling->kind != CEILING_LATENCY)
            seconds = fmax(seconds, ceiling->seconds);
    return (Remedy){.gain = cost->expected.seconds / seconds};
}

static Diagnosis held_by(const Trial *trial, const Ceiling *ceiling, const char *action, Remedy remedy, double least) {
    Diagnosis found = diagnosis_of_ceiling(trial, ceiling);
    found.help = action ? diagnosis_help(trial, action, &remedy) : NULL;
    found.remedy = remedy;
    found.changes_results = true;
    found.is_minor = remedy.gain < least;
    return found;
}

/* The function that keeps a hot loop from SIMD: the one that the ceiling names, or any in a loop with no sum. */
static const char *scalar_function(const Trial *trial, const Ceiling *ceiling) {
    ScopeList hot = trial_hot_loops(trial);
    bool may_sum = ceiling->kind == CEILING_LATENCY || sums_in_memory(trial);
    VEC_EACH (loop, hot)
        SITES_EACH (site, trial->outline, *loop)
            if (site_is_class(site, OP_SPECIAL) &&
                (((ceiling->kind == CEILING_NO_SIMD || ceiling->kind == CEILING_SPECIAL) &&
                  loc_equal(site->node->loc, ceiling->loc)) ||
                 (!may_sum && !(*loop)->node->loop.scalars.count)))
                return site->node->operation.name;
    return NULL;
}

/* Reordering also frees the compiler to call a function on whole vectors. */
static const char *reordering_action(const Trial *trial, const Ceiling *ceiling) {
    const char *function = scalar_function(trial, ceiling);
    if (function)
        return arena_printf(trial->arena, "let the compiler vectorise `%s`, with -ffast-math", function);
    return arena_printf(trial->arena, "%s with `%s simd reduction(...)` or -ffast-math",
                        sums_in_memory(trial) ? "sum into a local variable, and allow reordering" : "allow reordering,",
                        diagnosis_terms(trial)->openmp);
}

static const Ceiling *ceiling_of_kind(const Cost *cost, CeilingKind kind) {
    VEC_EACH (ceiling, cost->expected.ceilings)
        if (ceiling->kind == kind)
            return ceiling;
    return NULL;
}

/* A chain through a function, as in `s = log(exp(s) + x)`, is no reduction. What reordering gains is then elsewhere. */
static bool leaves_chain(const Ceiling *ceiling, const Remedy *reorder) {
    const Ceiling *after =
        ceiling->kind == CEILING_LATENCY ? ceiling_of_kind(&reorder->report->cost, ceiling->kind) : NULL;
    return after && loc_equal(after->loc, ceiling->loc) && after->seconds * worthwhile_gain > ceiling->seconds;
}

static Diagnosis for_functions(const Trial *trial, Remedy reorder) {
    const Ceiling *special = ceiling_of_kind(&trial->base->cost, CEILING_SPECIAL);
    special = special ? special : ceiling_of_kind(&trial->base->cost, CEILING_NO_SIMD);
    if (!special || !scalar_function(trial, special))
        return (Diagnosis){0};
    return held_by(trial, special, reordering_action(trial, special), reorder, inexact_gain);
}

/* How many independent runs a hot loop has that stores its choices, as dynamic programming over many inputs does. */
static double independent_runs(const Trial *trial) {
    ScopeList hot = trial_hot_loops(trial);
    bool chooses = false, stores = false;
    double runs = 0;
    if (!hot.count)
        return 0;
    SITES_EACH (site, trial->outline, hot.items[0]) {
        chooses |= site_is_class(site, OP_COMPARE);
        stores |= site_is_store(site) && !site->gathers;
    }
    for (const Scope *scope = hot.items[0]->parent; scope->node; scope = scope->parent)
        runs = fmax(runs, scope->carries == CARRIES_NOTHING ? scope_trips(scope) : 0);
    return chooses && stores ? runs : 0;
}

/* A chain through a gather is as slow as its table is large. One with no loop around it may be the only one, and short.
 */
static Diagnosis for_recurrence(const Trial *trial, const Ceiling *ceiling, const char *action, Remedy remedy) {
    Diagnosis found = held_by(trial, ceiling, action, remedy, new_algorithm_gain);
    ScopeList hot = trial_hot_loops(trial);
    VEC_EACH (loop, hot) {
        found.hangs_on_sizes |= !(*loop)->parent->node;
        SITES_EACH (site, trial->outline, *loop)
            found.hangs_on_sizes |= (site->gathers & scope_bit(*loop)) != 0;
    }
    return found;
}

Diagnosis diagnose_ceiling(const Trial *trial) {
    const Cost *cost = &trial->base->cost;
    const Ceiling *ceiling = cost_holding_ceiling(cost);
    if (ceiling && ceiling->kind == CEILING_SPECIAL && trial->is_ranked)
        return held_by(trial, ceiling, reordering_action(trial, ceiling), reordered(trial), inexact_gain);
    if (!ceiling || cost->expected.headroom < inexact_gain ||
        (ceiling->kind != CEILING_LATENCY && ceiling->kind != CEILING_DIVIDE && ceiling->kind != CEILING_NO_SIMD))
        return (Diagnosis){0};
    const Node *divide = NULL;
    Remedy reciprocal = with_reciprocals(trial, trial->nest, &divide), reorder = reordered(trial);
    if (divide && reciprocal.gain >= inexact_gain &&
        (ceiling->kind == CEILING_DIVIDE || reciprocal.gain * worthwhile_gain > reorder.gain)) {
        Diagnosis found =
            held_by(trial, ceiling, "the divisor does not change in the loop, so multiply by its reciprocal",
                    reciprocal, inexact_gain);
        found.span = diagnosis_span(divide);
        return found;
    }
    if (divide && ceiling->kind == CEILING_DIVIDE && reorder.nest)
        return held_by(trial, ceiling,
                       "build with -ffast-math, which multiplies by the reciprocal of a divisor that does not change, "
                       "and frees the loop for SIMD",
                       with_reciprocals(trial, reorder.nest, &divide), inexact_gain);
    ScopeList hot = trial_hot_loops(trial);
    if (ceiling->kind == CEILING_NO_SIMD && hot.count && diagnosis_hands_values_on(trial, hot.items[0]->node))
        return held_by(trial, ceiling, NULL, (Remedy){0}, inexact_gain);
    if (reorder.gain >= worthwhile_gain)
        return leaves_chain(ceiling, &reorder)
                   ? for_functions(trial, reorder)
                   : held_by(trial, ceiling, reordering_action(trial, ceiling), reorder, inexact_gain);
    /* A recurrence in integers is a hash or a generator, and is meant to be one. */
    if (ceiling->kind == CEILING_LATENCY && cost->work.flops > cost->work.int_ops)
        return for_recurrence(trial, ceiling,
                              arena_printf(trial->arena,
                                           "work on several independent chains at once, such as %ss or colours",
                                           diagnosis_terms(trial)->row),
                              without_chain(cost));
    double lanes = fmin(independent_runs(trial), trial->target->core.simd_bits.value / precision_bits(PRECISION_INT32));
    if (ceiling->kind == CEILING_LATENCY && lanes > 1)
        return held_by(trial, ceiling,
                       "the runs of an outer loop are independent, so do several at once, one in each lane of a vector",
                       (Remedy){.gain = fmin(lanes, cost->expected.headroom)}, new_algorithm_gain);
    return held_by(trial, ceiling, NULL, (Remedy){0}, inexact_gain);
}

static bool is_double_operation(const Node *node) {
    return node->kind == NODE_OPERATION && node->operation.precision == PRECISION_FP64;
}

/* The busiest FLOP in double, if floats are all the floating-point data that there is. A double that a loop carries is
 * there on purpose, for accuracy. */
static const Site *accidental_double(const Outline *outline) {
    const Site *busiest = NULL;
    bool has_floats = false;
    VEC_EACH (site, outline->sites) {
        const Node *node = site->node;
        if ((site_is_access(site) && node->access.element == PRECISION_FP64) ||
            (node->kind == NODE_SCALAR && node->scalar.precision == PRECISION_FP64))
            return NULL;
        has_floats |= site_is_access(site) && node->access.element == PRECISION_FP32;
        if (is_double_operation(node) && operation_flops(&node->operation) > 0 &&
            site->charged > (busiest ? busiest->charged : 0))
            busiest = site;
    }
    return has_floats ? busiest : NULL;
}

static bool is_float_value(const Node *node) {
    if (node && node->kind == NODE_ACCESS)
        return !precision_is_integer(node->access.element);
    return node &&
           !precision_is_integer(node->kind == NODE_SCALAR ? node->scalar.precision : node->operation.precision);
}

static void stay_in_float(Node *node, void *context) {
    (void)context;
    if (is_double_operation(node))
        node->operation.precision = PRECISION_FP32;
    if (node->kind == NODE_OPERATION && node->operation.op_class == OP_CONVERT &&
        node->operation.precision == PRECISION_FP32 && is_float_value(node->operands[0]))
        node->operation.op_class = OP_MOVE;
}

Diagnosis diagnose_double(const Trial *trial) {
    const Site *site = accidental_double(trial->outline);
    if (!site)
        return (Diagnosis){0};
    Nest *copy = nest_copy(trial->arena, trial->nest);
    nodes_walk(&copy->body, stay_in_float, NULL);
    Remedy remedy = trial_changed(trial, copy);
    const char *action = trial->function->language == LANGUAGE_FORTRAN
                             ? "write constants as `0.5`, not `0.5d0`, and give variables the kind of the data"
                             : "write constants as `0.5f` and call the float functions, such as `sqrtf`";
    return (Diagnosis){
        .rule = RULE_LOW_CEILING,
        .span = diagnosis_span(site->node),
        .subject = "double",
        .message = arena_printf(trial->arena, "this arithmetic is done in %s although all the data is %s",
                                diagnosis_terms(trial)->fp64, diagnosis_terms(trial)->fp32),
        .help = remedy.gain > slight_gain ? diagnosis_help(trial, action, &remedy) : action,
        .remedy = remedy,
        .is_minor = remedy.gain < worthwhile_gain,
    };
}
