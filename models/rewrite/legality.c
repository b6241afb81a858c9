#include "models/rewrite/legality.h"

#include "models/base/text.h"
#include "models/dependence/pair.h"
#include "models/rewrite/preconditions.h"
#include "models/sizes/range.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

typedef struct {
    Rewriter *rewriter;
    const Reordering *reordering;
    const Reduction *reductions;
    bool has_data_loop; /* a partial result in integers may be what ends it */
    NodeList path;
    VEC(DependenceEnd) ends;
    Verdict verdict;
} Check;

__attribute__((format(printf, 4, 5))) static void object(Check *check, Legality legal, SourceLoc loc,
                                                         const char *format, ...) {
    if (check->verdict.legal == LEGAL_NO || check->verdict.legal == legal)
        return;
    va_list args;
    va_start(args, format);
    check->verdict.reason = arena_vprintf(check->rewriter->arena, format, args);
    va_end(args);
    check->verdict.legal = legal;
    check->verdict.loc = loc;
}

static const char *spelling(const Node *access) {
    return access->access.text ? access->access.text : access->access.array->name;
}

static bool same_time(const ExprList *a, const ExprList *b) {
    return a->count == b->count && (!a->count || memcmp(a->items, b->items, a->count * sizeof *a->items) == 0);
}

static ExprList new_time_of(Check *check, Node *access) {
    VEC_PUSH(check->rewriter->arena, check->path, access);
    ExprList time = check->reordering->new_time(&check->path, check->reordering->new_time_context);
    check->path.count--;
    return time;
}

static bool can_merge(const DependenceEnd *a, const DependenceEnd *b) {
    return a->access->array == b->access->array && a->access->offset == b->access->offset &&
           a->access->bytes == b->access->bytes && a->reduction == b->reduction && a->path.count && b->path.count &&
           VEC_LAST(a->path) == VEC_LAST(b->path) && same_time(&a->new_time, &b->new_time);
}

static bool may_enter(RangeScope *scope, const NodeList *path) {
    VEC_EACH (node, *path)
        if ((*node)->kind == NODE_LOOP ? !range_enter(scope, &(*node)->loop)
                                       : range_of(scope, (*node)->guard.condition).high == 0)
            return false;
    return true;
}

/* The sizes given say whether subscripts stay within their rows only of an access that runs at them. */
static bool never_runs_here(const Check *check) {
    RangeScope scope = {.bindings = check->rewriter->options->bindings};
    return scope.bindings && !(may_enter(&scope, &check->reordering->context) && may_enter(&scope, &check->path));
}

static void add_end(Check *check, Node *node, ReductionGroup reduction) {
    Arena *arena = check->rewriter->arena;
    DependenceEnd end = {.access = &node->access,
                         .new_time = new_time_of(check, node),
                         .reduction = reduction,
                         .position = check->ends.count,
                         .subscripts_tested = never_runs_here(check)};
    list_append(arena, &end.path, check->path);
    size_t at = 0;
    while (at < check->ends.count && !can_merge(&check->ends.items[at], &end))
        at++;
    if (at == check->ends.count)
        VEC_PUSH(arena, check->ends, end);
    *(node->access.write ? &check->ends.items[at].store : &check->ends.items[at].load) = node;
}

/* For each of `nodes`, the group of the reduction that it loads or stores for. The two must not be torn apart. */
static const ReductionGroup *find_reductions(Check *check, const NodeList *nodes) {
    Arena *arena = check->rewriter->arena;
    ReductionGroup *groups = ARENA_ARRAY(arena, ReductionGroup, nodes->count);
    for (size_t at = 0; at < nodes->count && !check->reordering->is_concurrent; at++) {
        if (!node_is_store(nodes->items[at]))
            continue;
        Reduction reduction = check->reductions[nodes->items[at]->id];
        size_t load_at = list_index(nodes, reduction.load);
        if (!reduction_commutes(reduction.kind) || load_at == nodes->count)
            continue;
        ExprList loaded = new_time_of(check, nodes->items[load_at]), stored = new_time_of(check, nodes->items[at]);
        if (same_time(&loaded, &stored))
            groups[at] = groups[load_at] = reduction.group;
    }
    return groups;
}

static void collect(Check *check, const NodeList *nodes) {
    const ReductionGroup *reductions = find_reductions(check, nodes);
    for (size_t at = 0; at < nodes->count; at++) {
        Node *node = nodes->items[at];
        if (node->kind == NODE_ACCESS) {
            if (node->access.is_volatile)
                object(check, LEGAL_NO, node->loc, "`%s` is volatile, so its order is fixed", spelling(node));
            add_end(check, node, reductions[at]);
        } else if (node_body(node)) {
            VEC_PUSH(check->rewriter->arena, check->path, node);
            collect(check, node_body(node));
            check->path.count--;
        }
    }
}

static const char *distance_text(Arena *arena, const PairResult *result) {
    if (!result->loops.count)
        return "";
    Text names = {.arena = arena}, values = {.arena = arena};
    for (size_t k = 0; k < result->loops.count; k++) {
        const char *variable = result->loops.items[k]->loop.variable, *comma = k ? ", " : "";
        text_printf(&names, "%s%s", comma, variable ? variable : "?");
        text_printf(&values, "%s%" PRId64, comma, result->distance[k]);
    }
    return arena_printf(arena, " (a dependence of distance (%s) in (%s))", text_string(&values), text_string(&names));
}

static void name_dependence(Check *check, const DependenceEnd *first, const DependenceEnd *second,
                            const PairResult *result) {
    const Array *array = first->access->array;
    const char *distance = distance_text(check->rewriter->arena, result);
    const Node *later = second->store ? second->store : second->load;
    assert(later && (first->load || first->store));
    if (map_get(&check->rewriter->cells, array))
        object(check, LEGAL_NO, later->loc,
               "the scalar `%s` carries a value from one iteration to the next, and they would run in another order",
               array->name);
    else if (first->store && second->load)
        object(check, LEGAL_NO, second->load->loc, "`%s` would be read before `%s` at line %d has written it%s",
               spelling(second->load), spelling(first->store), first->store->loc.line, distance);
    else if (first->load)
        object(check, LEGAL_NO, later->loc, "`%s` would overwrite what `%s` at line %d has yet to read%s",
               spelling(later), spelling(first->load), first->load->loc.line, distance);
    else
        object(check, LEGAL_NO, later->loc, "`%s` would be overwritten by an earlier store, `%s` at line %d%s",
               spelling(later), spelling(first->store), first->store->loc.line, distance);
}

/* Whether a mean trip count stands in for what data makes of the address, as in the rows of a sparse matrix. */
static bool is_placed_by_mean(const Check *check, const DependenceEnd *end) {
    const Nest *nest = check->rewriter->nest;
    const Expr *offset = end->access->offset;
    VEC_EACH (node, end->path)
        if ((*node)->kind == NODE_LOOP && expr_mentions(offset, (*node)->loop.iterator) &&
            (preconditions_has_mean(nest, (*node)->loop.lower) || preconditions_has_mean(nest, (*node)->loop.upper)))
            return true;
    return preconditions_has_mean(nest, offset);
}

static bool bounds_a_loop(const NodeList *path, const Expr *size) {
    VEC_EACH (node, *path)
        if ((*node)->kind == NODE_LOOP &&
            (expr_mentions((*node)->loop.lower, size) || expr_mentions((*node)->loop.upper, size)))
            return true;
    return false;
}

/* Whether the size is in a stride of the access, or in a bound of the loops around it. */
static bool gives_shape(const DependenceEnd *end, const Expr *size) {
    for (size_t k = 0; k < expr_term_count(end->access->offset); k++) {
        const Expr *monomial = expr_term(end->access->offset, k).monomial;
        if (expr_has(monomial, EXPR_ITERATOR) && expr_mentions(monomial, size))
            return true;
    }
    return bounds_a_loop(&end->path, size);
}

/* Whether a store's rows are single elements, as in `y[i * step]`, so that nothing in the code says that they lie
 * apart. */
static bool has_free_stride(const Check *check, const DependenceEnd *end) {
    const Array *array = end->access->array;
    if (!end->store || !end->subscripts || expr_has(end->subscripts[array->rank - 1], EXPR_ITERATOR))
        return false;
    const Expr *stride = array->stride_bytes[array->rank - 2];
    if (expr_offset(check->rewriter->pool, stride, -1)->nonnegative)
        return false;
    if (expr_term_count(stride) > 1 || expr_constant_term(stride) || expr_has(stride, EXPR_FLOOR_DIV) ||
        expr_has(stride, EXPR_TRUNC_DIV))
        return true;
    for (size_t k = 0; k < check->rewriter->nest->sizes.count; k++) {
        const Expr *size = expr_size(check->rewriter->pool, k);
        if (check->rewriter->nest->sizes.items[k].kind == SIZE_VARIABLE && expr_mentions(stride, size) &&
            !bounds_a_loop(&end->path, size) && !bounds_a_loop(&check->reordering->context, size))
            return true;
    }
    return false;
}

/* A proof by rows holds while subscripts stay in them. Nothing shows that where one access is shifted against the other
 * by a size that is only assumed. Returns its name, or NULL. */
static const char *assumed_shift(const Rewriter *rewriter, const DependenceEnd *first, const DependenceEnd *second) {
    const Bindings *bindings = rewriter->options->bindings;
    const Expr *a = first->access->offset, *b = second->access->offset;
    if (!bindings || rewriter->options->trusts_assumptions || a == b || !expr_has(a, EXPR_PRODUCT))
        return NULL;
    const Expr *shift = expr_sub(rewriter->pool, a, b);
    for (size_t k = 0; k < rewriter->nest->sizes.count; k++) {
        const Size *size = &rewriter->nest->sizes.items[k];
        const Expr *symbol = expr_size(rewriter->pool, k);
        if (size->kind == SIZE_VARIABLE && bindings->sizes[k].from == FROM_ASSUMED && expr_mentions(shift, symbol) &&
            !gives_shape(first, symbol) && !gives_shape(second, symbol))
            return size->name;
    }
    return NULL;
}

static void find_size_test(const Expr *select, void *found) {
    *(bool *)found |= !expr_has(select->args[0], EXPR_ITERATOR) && expr_has(select->args[0], EXPR_SIZE);
}

/* Whether the sizes choose its address, or keep it from running at all. What it would do otherwise is then unseen. */
static bool is_switched_by_sizes(const Check *check, const DependenceEnd *end) {
    RangeScope scope = {.bindings = check->rewriter->options->bindings};
    bool found = false;
    expr_each(end->access->offset, EXPR_SELECT, find_size_test, &found);
    for (size_t k = 0; scope.bindings && k < end->path.count && !found; k++) {
        const Node *node = end->path.items[k];
        found = node->kind == NODE_LOOP ? !range_enter(&scope, &node->loop)
                                        : range_of(&scope, node->guard.condition).high == 0;
    }
    return found;
}

/* Floating-point minima and maxima count as rounding: their order decides between zeros of either sign, and NaNs. */
static void check_pair(Check *check, PairTest *test, DependenceEnd *first, DependenceEnd *second) {
    const Node *node = second->store ? second->store : second->load;
    bool commute =
        first->reduction && first->reduction == second->reduction && first->access->element == second->access->element;
    bool rounds = !precision_is_integer(first->access->element);
    bool may_steer = commute && !rounds && check->has_data_loop;
    if (commute && !may_steer && (!rounds || check->verdict.reordered))
        return;
    PairResult result = pair_test(test, first, second);
    if (is_placed_by_mean(check, first) || is_placed_by_mean(check, second))
        result.kind = PAIR_MAY_SWAP;
    if (result.kind == PAIR_KEEPS_ORDER) {
        const char *shift = assumed_shift(check->rewriter, first, second);
        if (shift)
            object(check, LEGAL_UNPROVED, node->loc, "the proof needs the value of `%s`, which is only assumed", shift);
        check->verdict.at_positive_sizes |= result.needs_signs || has_free_stride(check, first);
        return;
    }
    if (result.kind == PAIR_KEEPS_ORDER_HERE && !check->rewriter->options->trusts_assumptions &&
        !preconditions_assumed_size(check->rewriter) &&
        (is_switched_by_sizes(check, first) || is_switched_by_sizes(check, second)))
        object(check, LEGAL_UNPROVED, node->loc, "whether `%s` has a dependence turns on a test of the sizes",
               spelling(node));
    else if (result.kind == PAIR_KEEPS_ORDER_HERE)
        check->verdict.at_these_sizes = true;
    else if (may_steer)
        object(check, LEGAL_UNPROVED, node->loc, "the partial results in `%s` may decide how long a loop runs",
               spelling(node));
    else if (commute)
        check->verdict.reordered = node;
    else if (result.kind == PAIR_SWAPS)
        name_dependence(check, first, second, &result);
    else if (result.kind == PAIR_SWAPS_ELSEWHERE)
        object(check, LEGAL_UNPROVED, node->loc,
               "it keeps the dependences on `%s` at these sizes, but not at all sizes", spelling(node));
    else if (result.kind == PAIR_MAY_SWAP)
        object(check, LEGAL_UNPROVED, node->loc, "`%s` may depend on line %d: a subscript or bound is not affine",
               spelling(node), (first->store ? first->store : first->load)->loc.line);
    else
        object(check, LEGAL_UNPROVED, node->loc, "the dependences are too many or too hard to decide");
}

static bool is_pointer(const Array *array) { return array->kind == ARRAY_ARGUMENT || array->kind == ARRAY_INDIRECT; }

bool rewrite_may_overlap(const Array *a, const Array *b) {
    bool a_reachable = is_pointer(a) || a->kind == ARRAY_GLOBAL, b_reachable = is_pointer(b) || b->kind == ARRAY_GLOBAL;
    return a_reachable && b_reachable && (is_pointer(a) || is_pointer(b)) && !a->is_restrict && !b->is_restrict;
}

/* Whether the site's array is declared in a loop whose iterations each move as a whole. */
static bool moves_with_its_array(const DependenceEnd *end) {
    bool is_declared = false;
    VEC_EACH (node, end->path) {
        if ((*node)->kind != NODE_LOOP)
            continue;
        if (loop_declares(*node, end->access->array)) {
            is_declared = true;
            continue;
        }
        VEC_EACH (time, end->new_time)
            if (expr_mentions(*time, (*node)->loop.iterator))
                return false;
    }
    return is_declared;
}

/* An array that lives for one iteration ties no iterations together. */
static void forget_private_arrays(Check *check) {
    Map shared = {0};
    VEC_EACH (end, check->ends)
        if (!moves_with_its_array(end))
            map_put(check->rewriter->arena, &shared, end->access->array, end);
    size_t kept = 0;
    VEC_EACH (end, check->ends)
        if (map_get(&shared, end->access->array))
            check->ends.items[kept++] = *end;
    check->ends.count = kept;
}

static void check_pairs(Check *check, PairTest *test) {
    Verdict *verdict = &check->verdict;
    VEC_EACH (first, check->ends)
        VEC_EACH (second, check->ends) {
            if (verdict->legal == LEGAL_NO || pair_test_is_spent(test) || test->steps > check->rewriter->proofs.left)
                return;
            const Array *a = first->access->array, *b = second->access->array;
            if (a == b && !a->may_alias && (first->store || second->store))
                check_pair(check, test, first, second);
            if (a != b && first->store && !verdict->may_overlap[0] && rewrite_may_overlap(a, b)) {
                verdict->may_overlap[0] = a;
                verdict->may_overlap[1] = b;
            }
        }
}

static bool shapes_an_access(const Check *check, const Expr *size) {
    VEC_EACH (end, check->ends)
        if (gives_shape(end, size))
            return true;
    return bounds_a_loop(&check->reordering->context, size);
}

/* What a size's sign settled leaves no trace in the values that follow from it. An extent is plainly not negative. */
static void find_settled_sign(Node *node, void *context) {
    Check *check = context;
    const Nest *nest = check->rewriter->nest;
    for (size_t k = 0; node->kind == NODE_NOTE && node->note.code == NOTE_SIZE_DECIDES && k < nest->sizes.count; k++)
        check->verdict.at_positive_sizes |= text_equal(nest->sizes.items[k].name, node->note.subject) &&
                                            !shapes_an_access(check, expr_size(check->rewriter->pool, k));
}

Verdict dependence_check(Rewriter *rewriter, const Reordering *reordering) {
    Check check = {.rewriter = rewriter, .reordering = reordering, .verdict = {.legal = LEGAL_YES}};
    Verdict over_budget = {LEGAL_UNPROVED, reordering->region.items[0]->loc,
                           .reason = "the proof takes more work than the budget allows"};
    rewriter->proofs.left -= BUDGET_PASS_STEPS * rewriter->node_count;
    if (budget_is_spent(&rewriter->proofs))
        return over_budget;
    Arena scratch = {0};
    check.reductions = reductions_find(&scratch, rewriter->nest);
    check.has_data_loop = preconditions_data_loop(rewriter, &reordering->region);
    Doubt doubt = preconditions_of_region(rewriter, &reordering->context, &reordering->region);
    if (doubt.reason)
        object(&check, LEGAL_UNPROVED, doubt.loc, "%s", doubt.reason);
    collect(&check, &reordering->region);
    forget_private_arrays(&check);
    nodes_walk(&rewriter->nest->body, find_settled_sign, &check);

    PairTest test = pair_test_new(rewriter->arena, rewriter->pool, rewriter->nest, rewriter->options->bindings,
                                  reordering->context);
    test.budget = rewriter->options->budget;
    rewriter->proofs.left -= (int64_t)(check.ends.count * check.ends.count);
    check_pairs(&check, &test);
    rewriter->proofs.left -= test.steps;
    if (budget_is_spent(&rewriter->proofs))
        object(&check, LEGAL_UNPROVED, over_budget.loc, "%s", over_budget.reason);
    if (pair_test_is_spent(&test))
        object(&check, LEGAL_UNPROVED, reordering->region.items[0]->loc,
               "the dependences are too many or too hard to decide");
    if (check.verdict.at_these_sizes && preconditions_assumed_size(rewriter))
        object(&check, LEGAL_UNPROVED, reordering->region.items[0]->loc,
               "the proof needs the sizes' values, and `%s` is only assumed", preconditions_assumed_size(rewriter));
    pair_test_end(&test);
    arena_release(&scratch);
    return check.verdict;
}

void dependence_report(Rewriter *rewriter, const Verdict *verdict) {
    if (verdict->legal != LEGAL_YES) {
        rewriter_object(rewriter, verdict->legal, verdict->loc, "%s", verdict->reason);
        return;
    }
    if (verdict->reordered) {
        rewriter->result->reorders_reduction = true;
        rewriter_remark(rewriter, verdict->reordered->loc,
                        "reorders the floating-point reduction into `%s`, which changes its rounding",
                        spelling(verdict->reordered));
    }
    if (verdict->may_overlap[0] && !rewriter->result->assumes_no_overlap) {
        rewriter->result->assumes_no_overlap = true;
        rewriter_remark(rewriter, rewriter->nest->loc, "relies on pointers such as `%s` and `%s` not overlapping%s",
                        verdict->may_overlap[0]->name, verdict->may_overlap[1]->name,
                        rewriter->nest->language == LANGUAGE_C ? ", which `restrict` would promise" : "");
    }
    if (verdict->at_positive_sizes && !verdict->at_these_sizes && !rewriter->result->assumes_positive_sizes) {
        rewriter->result->assumes_positive_sizes = true;
        rewriter_remark(rewriter, rewriter->nest->loc, "is proved legal only where shifts and strides are positive");
    }
    if (verdict->at_these_sizes)
        rewriter_remark(rewriter, rewriter->nest->loc, "is proved legal for these sizes only");
}
