#include "models/rewrite/legality.h"

#include "models/base/text.h"
#include "models/dependence/pair.h"

#include <assert.h>
#include <inttypes.h>
#include <isl/ctx.h>
#include <isl/options.h>
#include <string.h>

/* isl counts allocations and pivots. This is about half a second's worth. */
enum { MOST_ISL_OPERATIONS = 4000000 };

typedef struct {
    Rewriter *rewriter;
    const Reordering *reordering;
    NodeList everything, path;
    VEC(DependenceEnd) sites;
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

static void add_site(Check *check, Node *node, ReductionKind reduction) {
    Arena *arena = check->rewriter->arena;
    DependenceEnd site = {.access = &node->access,
                          .new_time = new_time_of(check, node),
                          .reduction = reduction,
                          .position = check->sites.count};
    list_append(arena, &site.path, check->path);
    size_t at = 0;
    while (at < check->sites.count && !can_merge(&check->sites.items[at], &site))
        at++;
    if (at == check->sites.count)
        VEC_PUSH(arena, check->sites, site);
    *(node->access.write ? &check->sites.items[at].store : &check->sites.items[at].load) = node;
}

/* For each of `nodes`, the kind of reduction that it loads or stores for. The two must not be torn apart. */
static const ReductionKind *find_reductions(Check *check, const NodeList *nodes) {
    Arena *arena = check->rewriter->arena;
    ReductionKind *kinds = ARENA_ARRAY(arena, ReductionKind, nodes->count);
    for (size_t at = 0; at < nodes->count; at++) {
        if (!node_is_store(nodes->items[at]))
            continue;
        Reduction reduction = reduction_at(arena, &check->everything, nodes, nodes->items[at]);
        if (reduction.kind == REDUCTION_NONE)
            continue;
        size_t load_at = list_index(nodes, reduction.load);
        ExprList loaded = new_time_of(check, nodes->items[load_at]), stored = new_time_of(check, nodes->items[at]);
        if (same_time(&loaded, &stored))
            kinds[at] = kinds[load_at] = reduction.kind;
    }
    return kinds;
}

static void check_cursor(const Expr *data, void *context) {
    Check *check = context;
    const Unknown *unknown = &check->rewriter->nest->unknowns.items[data->value];
    if (unknown->kind == UNKNOWN_CURSOR)
        object(check, LEGAL_UNPROVED, unknown->loc, "an index moves on by amounts that depend on data");
}

static void collect(Check *check, const NodeList *nodes) {
    const ReductionKind *reductions = find_reductions(check, nodes);
    for (size_t at = 0; at < nodes->count; at++) {
        Node *node = nodes->items[at];
        if (node->kind == NODE_NOTE && node->note.kind == NOTE_OMITTED) {
            object(check, LEGAL_UNPROVED, node->loc, "it moves code whose effects are unknown (%s)",
                   node->note.message);
        } else if (node->kind == NODE_ACCESS) {
            if (node->access.is_volatile)
                object(check, LEGAL_NO, node->loc, "`%s` is volatile, so its order is fixed", spelling(node));
            expr_each(node->access.offset, EXPR_DATA, check_cursor, check);
            add_site(check, node, reductions[at]);
        } else if (node_body(node)) {
            if (node->kind == NODE_LOOP && node->loop.has_effects)
                object(check, LEGAL_UNPROVED, node->loc,
                       "the loop prints, reads input or draws random numbers, and their order may matter");
            VEC_PUSH(check->rewriter->arena, check->path, node);
            collect(check, node_body(node));
            check->path.count--;
        }
    }
}

static const char *distance_text(Arena *arena, const Conflict *conflict) {
    if (!conflict->loops.count)
        return "";
    Text names = {.arena = arena}, values = {.arena = arena};
    for (size_t k = 0; k < conflict->loops.count; k++) {
        const char *variable = conflict->loops.items[k]->loop.variable, *comma = k ? ", " : "";
        text_printf(&names, "%s%s", comma, variable ? variable : "?");
        text_printf(&values, "%s%" PRId64, comma, conflict->distance[k]);
    }
    return arena_printf(arena, " (a dependence of distance (%s) in (%s))", text_string(&values), text_string(&names));
}

static void name_dependence(Check *check, const DependenceEnd *first, const DependenceEnd *second,
                            const Conflict *conflict) {
    const Array *array = first->access->array;
    const char *distance = distance_text(check->rewriter->arena, conflict);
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

static void check_pair(Check *check, ConflictTest *test, DependenceEnd *first, DependenceEnd *second) {
    const Node *node = second->store ? second->store : second->load;
    bool commute = first->reduction != REDUCTION_NONE && first->reduction == second->reduction;
    bool rounds = !precision_is_integer(first->access->element) && first->reduction <= REDUCTION_PRODUCT;
    if (commute && (!rounds || check->verdict.reordered))
        return;
    Conflict conflict = conflict_between(test, first, second);
    if (conflict.kind == CONFLICT_NONE)
        return;
    if (conflict.kind == CONFLICT_NONE_HERE)
        check->verdict.at_these_sizes = true;
    else if (commute)
        check->verdict.reordered = node;
    else if (conflict.kind == CONFLICT_CERTAIN)
        name_dependence(check, first, second, &conflict);
    else if (conflict.kind == CONFLICT_OTHER_SIZES)
        object(check, LEGAL_UNPROVED, node->loc,
               "it keeps the dependences on `%s` at these sizes, but not at all sizes", spelling(node));
    else if (conflict.kind == CONFLICT_POSSIBLE)
        object(check, LEGAL_UNPROVED, node->loc, "`%s` may depend on line %d: a subscript or bound is not affine",
               spelling(node), (first->store ? first->store : first->load)->loc.line);
    else
        object(check, LEGAL_UNPROVED, node->loc, "the dependences are too many or too hard to decide");
}

static bool is_pointer(const Array *array) { return array->kind == ARRAY_ARGUMENT || array->kind == ARRAY_INDIRECT; }

static bool may_overlap(const Array *a, const Array *b) {
    bool a_reachable = is_pointer(a) || a->kind == ARRAY_GLOBAL, b_reachable = is_pointer(b) || b->kind == ARRAY_GLOBAL;
    return a_reachable && b_reachable && (is_pointer(a) || is_pointer(b)) && !a->is_restrict && !b->is_restrict;
}

/* Whether the site's array is declared in a loop whose iterations each move as a whole. */
static bool moves_with_its_array(const DependenceEnd *site) {
    bool is_declared = false;
    VEC_EACH (node, site->path) {
        if ((*node)->kind != NODE_LOOP)
            continue;
        if (loop_declares(*node, site->access->array)) {
            is_declared = true;
            continue;
        }
        VEC_EACH (time, site->new_time)
            if (expr_mentions(*time, (*node)->loop.iterator))
                return false;
    }
    return is_declared;
}

/* An array that lives for one iteration ties no iterations together. */
static void forget_private_arrays(Check *check) {
    Map shared = {0};
    VEC_EACH (site, check->sites)
        if (!moves_with_its_array(site))
            map_put(check->rewriter->arena, &shared, site->access->array, site);
    size_t kept = 0;
    VEC_EACH (site, check->sites)
        if (map_get(&shared, site->access->array))
            check->sites.items[kept++] = *site;
    check->sites.count = kept;
}

static void check_pairs(Check *check, ConflictTest *test) {
    Verdict *verdict = &check->verdict;
    VEC_EACH (first, check->sites)
        VEC_EACH (second, check->sites) {
            if (verdict->legal == LEGAL_NO || isl_ctx_last_error(test->ctx) == isl_error_quota)
                return;
            const Array *a = first->access->array, *b = second->access->array;
            if (a == b && (first->store || second->store))
                check_pair(check, test, first, second);
            if (a != b && first->store && !verdict->may_overlap[0] && may_overlap(a, b)) {
                verdict->may_overlap[0] = a;
                verdict->may_overlap[1] = b;
            }
        }
}

Verdict dependence_check(Rewriter *rewriter, const Reordering *reordering) {
    Check check = {.rewriter = rewriter, .reordering = reordering, .verdict = {.legal = LEGAL_YES}};
    check.everything = tree_flatten(rewriter->arena, &rewriter->nest->body);
    collect(&check, &reordering->region);
    forget_private_arrays(&check);

    ConflictTest test = {.arena = rewriter->arena,
                         .pool = rewriter->pool,
                         .ctx = isl_ctx_alloc(),
                         .bindings = rewriter->options->bindings,
                         .context = reordering->context};
    VEC_EACH (size, rewriter->nest->sizes)
        test.size_count += size->used;
    isl_options_set_on_error(test.ctx, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(test.ctx, MOST_ISL_OPERATIONS);
    check_pairs(&check, &test);
    if (isl_ctx_last_error(test.ctx) == isl_error_quota)
        object(&check, LEGAL_UNPROVED, reordering->region.items[0]->loc,
               "the dependences are too many or too hard to decide");
    conflict_test_end(&test);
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
        rewriter_remark(rewriter, rewriter->nest->loc,
                        "relies on pointers such as `%s` and `%s` not overlapping, which `restrict` would promise",
                        verdict->may_overlap[0]->name, verdict->may_overlap[1]->name);
    }
    if (verdict->at_these_sizes)
        rewriter_remark(rewriter, rewriter->nest->loc, "is proved legal for these sizes only");
}
