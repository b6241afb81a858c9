#include "models/rewrite/preconditions.h"

#include "models/base/text.h"
#include "models/lower/assumptions.h"
#include "models/nest/short_names.h"

typedef struct {
    const Nest *nest;
    bool (*is_wanted)(const Nest *nest, size_t index);
    bool found;
} LeafSearch;

static void visit_leaf(const Expr *leaf, void *context) {
    LeafSearch *search = context;
    search->found |= search->is_wanted(search->nest, (size_t)leaf->value);
}

static bool has_leaf(const Nest *nest, const Expr *e, ExprKind kind, bool (*is_wanted)(const Nest *, size_t)) {
    LeafSearch search = {nest, is_wanted, false};
    expr_each(e, kind, visit_leaf, &search);
    return search.found;
}

static bool is_mean(const Nest *nest, size_t size) { return nest->sizes.items[size].kind == SIZE_TRIPS; }
static bool is_cursor(const Nest *nest, size_t unknown) { return nest->unknowns.items[unknown].kind == UNKNOWN_CURSOR; }

bool preconditions_has_mean(const Nest *nest, const Expr *e) { return has_leaf(nest, e, EXPR_SIZE, is_mean); }

Doubt preconditions_of_loop(const Rewriter *rewriter, const Node *loop) {
    if (loop->loop.leaves_early)
        return (Doubt){"the loop may be left early, depending on data", loop->loc};
    if (preconditions_has_mean(rewriter->nest, loop->loop.lower) ||
        preconditions_has_mean(rewriter->nest, loop->loop.upper))
        return (Doubt){"the loop's trip count depends on data", loop->loc};
    return (Doubt){0};
}

const Node *preconditions_data_loop(const Rewriter *rewriter, const NodeList *nodes) {
    NodeList loops = list_loops(rewriter->arena, tree_flatten(rewriter->arena, nodes));
    VEC_EACH (loop, loops)
        if (preconditions_of_loop(rewriter, *loop).reason)
            return *loop;
    return NULL;
}

const char *preconditions_assumed_size(const Rewriter *rewriter) {
    const Bindings *bindings = rewriter->options->bindings;
    for (size_t k = 0; bindings && !rewriter->options->trusts_assumptions && k < rewriter->nest->sizes.count; k++) {
        const Size *size = &rewriter->nest->sizes.items[k];
        if (size->used && size->kind == SIZE_VARIABLE && bindings->sizes[k].from == FROM_ASSUMED)
            return size->name;
    }
    return NULL;
}

/* Of the notes that lower the certainty, only that on a pointer which would merely skip code leaves the order alone. */
static bool is_harmless(const Rewriter *rewriter, const Note *note) {
    bool is_of_null = note->code == NOTE_NULL_DIVERTS || note->code == NOTE_NULL_DECIDES;
    return (note->kind == NOTE_REMARK && note->code != NOTE_COMMUNICATION) || note->code == NOTE_NOT_NULL ||
           (is_of_null && rewriter->options->trusts_assumptions);
}

static bool is_not_given(const Rewriter *rewriter, const char *name) {
    const Bindings *bindings = rewriter->options->bindings;
    for (size_t k = 0; bindings && !rewriter->options->trusts_assumptions && k < rewriter->nest->sizes.count; k++)
        if (bindings->sizes[k].from == FROM_ASSUMED && size_name_fit(&rewriter->nest->sizes.items[k], name) != FIT_NONE)
            return true;
    return false;
}

static const char *reason_in(Rewriter *rewriter, const Node *node) {
    if (node->kind == NODE_NOTE && node->note.code == NOTE_SIZE_DECIDES && is_not_given(rewriter, node->note.subject))
        return arena_printf(rewriter->arena, "other code runs here if `%s` is negative", node->note.subject);
    if (node->kind == NODE_NOTE && node->note.code == NOTE_MODE_SET)
        return "it moves arithmetic across a change of the floating-point mode";
    if (node->kind == NODE_NOTE && !is_harmless(rewriter, &node->note))
        return arena_printf(rewriter->arena, "it moves code whose effects are %s (%s)",
                            node->note.kind == NOTE_OMITTED ? "unknown" : "only assumed", node->note.message);
    if (node->kind == NODE_LOOP && node->loop.has_effects)
        return "the loop prints, reads input, draws random numbers or asks for its thread, and their order may matter";
    if (node->kind == NODE_LOOP && node->loop.recurs)
        return "it is part of a recursion, which is known only at these sizes";
    if (node->kind != NODE_ACCESS)
        return NULL;
    if (node->access.array->may_alias)
        return arena_printf(rewriter->arena, "the pointer to `%s` could not be followed, so it may lead into any array",
                            node->access.text ? node->access.text : node->access.array->name);
    return has_leaf(rewriter->nest, node->access.offset, EXPR_DATA, is_cursor)
               ? "an index moves on by amounts that depend on data"
               : NULL;
}

/* An address that overflows or leaves its array spoils only the loops that it is in. A wrong trip count or value may
 * reach any code after it. */
static bool bears_on(const Assumption *assumption, const NodeList *nodes) {
    if (!assumption->loops.count || assumption->kind == ASSUMPTION_LOOP_ENDS || assumption->kind == ASSUMPTION_MODELLED)
        return true;
    VEC_EACH (node, *nodes)
        if ((*node)->kind == NODE_LOOP && (*node)->loop.iterator == VEC_LAST(assumption->loops)->loop.iterator)
            return true;
    return false;
}

static void find_deciding_null(Node *node, void *found) {
    if (node->kind == NODE_NOTE && node->note.code == NOTE_NULL_DECIDES)
        *(Node **)found = node;
}

Doubt preconditions_of_region(Rewriter *rewriter, const NodeList *context, const NodeList *region) {
    NodeList nodes = tree_flatten(rewriter->arena, region);
    Node *deciding = NULL;
    nodes_walk(&rewriter->original->body, find_deciding_null, (void *)&deciding);
    if (deciding)
        VEC_PUSH(rewriter->arena, nodes, deciding);
    VEC_EACH (node, nodes) {
        const char *reason = reason_in(rewriter, *node);
        if (reason)
            return (Doubt){reason, (*node)->loc};
    }
    list_append(rewriter->arena, &nodes, *context);
    const Bindings *bindings = rewriter->options->bindings;
    VEC_EACH (assumption, rewriter->original->assumptions)
        if (bindings && bears_on(assumption, &nodes) && assumption_is_broken(rewriter->original, assumption, bindings))
            return (Doubt){arena_printf(rewriter->arena, "at these sizes, %s", assumption->message), assumption->loc};
    return (Doubt){0};
}

void preconditions_check_counted(Rewriter *rewriter, const NodeList *loops) {
    VEC_EACH (loop, *loops) {
        Doubt doubt = preconditions_of_loop(rewriter, *loop);
        if (is_loop_over_threads(*loop))
            doubt = (Doubt){"a loop would move into or out of a region that every thread runs", (*loop)->loc};
        if (doubt.reason)
            rewriter_object(rewriter, LEGAL_UNPROVED, doubt.loc, "%s", doubt.reason);
    }
}

/* A variable that the loop overwrites or counts in, that later code reads, and whose last value the nest has as a
 * formula, so that no dependence shows which iteration must come last; or NULL. */
static const char *absorbed_last_value(const Loop *loop) {
    VEC_EACH (local, loop->locals) {
        bool has_scalar = false;
        VEC_EACH (variable, loop->carried)
            has_scalar |= !variable->is_computed && text_equal(variable->name, local->name);
        if ((local->is_overwritten || text_equal(local->name, loop->variable)) && local->is_read_after && !has_scalar)
            return local->name;
    }
    return NULL;
}

void preconditions_check_variables(Rewriter *rewriter, const NodeList *loops) {
    VEC_EACH (loop, *loops) {
        const char *name = absorbed_last_value(&(*loop)->loop);
        if (name)
            rewriter_object(rewriter, LEGAL_UNPROVED, (*loop)->loc,
                            "`%s` may be read after the loops, and could have another value there", name);
        VEC_EACH (variable, (*loop)->loop.carried)
            if (variable->is_computed && rewriter->result->legal == LEGAL_YES)
                rewriter_remark_computed(rewriter, *loop, variable);
    }
}

void preconditions_check_dimensions(Rewriter *rewriter, const NodeList *accesses) {
    const Bindings *bindings = rewriter->options->bindings;
    VEC_EACH (assumption, rewriter->original->assumptions) {
        bool is_of_array = false;
        VEC_EACH (node, *accesses)
            is_of_array |= assumption->kind == ASSUMPTION_IN_BOUNDS && loc_equal(assumption->loc, (*node)->loc);
        if (is_of_array && bindings && assumption_is_broken(rewriter->original, assumption, bindings))
            rewriter_object(rewriter, LEGAL_UNPROVED, assumption->loc, "at these sizes, %s", assumption->message);
    }
}
