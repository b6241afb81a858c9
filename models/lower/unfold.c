#include "models/lower/unfold.h"

#include "models/base/integer.h"
#include "models/lower/instance.h"
#include "models/lower/pieces.h"
#include "models/lower/siblings.h"
#include "models/nest/copy.h"
#include "models/nest/shape.h"
#include "models/nest/tree.h"

enum { MOST_LEVELS = 96, MOST_UNROLLED_LEVELS = 4, MOST_MERGED_LEVELS = 16 };

/* Many copies are slow to model, and their samples are few. */
enum { MOST_EXACT_NODES = 800, MOST_NODES = 2500 };

typedef struct {
    int merged_levels; /* so many become one; 0 keeps every call exactly as it is */
    int rolled_levels; /* below these, calls are copied one by one, which takes no depth */
} UnfoldPlan;

typedef struct {
    Instantiator maker;
    UnfoldPlan plan;
    size_t most_nodes;
    int levels, depth; /* the most that were met */
    SourceLoc loc;     /* of a call */
    bool has_failed;
} Unfolder;

/* Where in the recursion a list of nodes lies. */
typedef struct {
    int level;
    const Node *call;     /* that led here; NULL at level 0 */
    NodeList loops;       /* around it in the nest */
    CallLoops pending;    /* also around it, but not yet in the nest, as the next level's may be merged with them */
    const Expr *position; /* the sum of the iterators of the calls' loops that are in `loops` */
    bool rounds_up;
} UnfoldPlace;

static Node *call_loop(const Unfolder *u, const Node *call, CallLoop loop) {
    Nest *nest = u->maker.nest;
    Node *node = nest_new_node(u->maker.arena, nest, NODE_LOOP, call->loc);
    node->call = call->call;
    node->statement = call->statement;
    node->loop = (Loop){loop.iterator,
                        expr_constant(nest->pool, 0),
                        expr_constant(nest->pool, loop.trips),
                        .label = "recursion",
                        .end = call->loc,
                        .origin = LOOP_ADDED,
                        .recurs = true};
    return node;
}

/* `place`, inside its pending loops. */
static UnfoldPlace settled(const Unfolder *u, UnfoldPlace place) {
    place.loops.capacity = place.loops.count;
    VEC_EACH (loop, place.pending) {
        VEC_PUSH(u->maker.arena, place.loops, call_loop(u, place.call, *loop));
        place.position = expr_add(u->maker.nest->pool, place.position, loop->iterator);
    }
    place.pending = (CallLoops){0};
    return place;
}

/* Appends `nodes`, inside the pending loops. */
static void emit(Unfolder *u, const UnfoldPlace *place, NodeList nodes, NodeList *out) {
    Arena *arena = u->maker.arena;
    if (!nodes.count)
        return;
    for (size_t k = 0; k < place->pending.count; k++) {
        Node *loop = call_loop(u, place->call, place->pending.items[k]);
        VEC_PUSH(arena, *out, loop);
        out = &loop->loop.body;
    }
    list_append(arena, out, nodes);
    if (place->call)
        u->depth =
            (int)int_max(u->depth, (int64_t)(place->loops.count + place->pending.count) + tree_loop_height(&nodes));
}

static bool has_open_guard(const NodeList *nodes) {
    VEC_EACH (node, *nodes)
        if (node_body(*node) && instance_first_call(*node) &&
            ((*node)->kind == NODE_GUARD || has_open_guard(node_body(*node))))
            return true;
    return false;
}

/* Whether all the calls of a pattern go on to make the same calls. Its iterators are tried without their sign, which
 * could decide a test here and leave those of a deeper level open. */
static bool is_uniform(const Unfolder *u, const Recursion *callee, const CallPattern *pattern) {
    Nest *nest = u->maker.nest;
    const Expr **arguments =
        arena_copy(u->maker.arena, pattern->arguments, callee->parameter_count * sizeof *arguments);
    VEC_EACH (loop, pattern->loops) {
        const Expr *any = expr_fresh(nest->pool, EXPR_ITERATOR, false);
        for (size_t k = 0; k < callee->parameter_count; k++)
            arguments[k] = arguments[k] ? expr_substitute(nest->pool, arguments[k], loop->iterator, any) : NULL;
    }
    size_t node_count = nest->node_count;
    NodeList body = instance_of(&u->maker, &callee->calls->loop.body, &(RecursiveCall){callee, arguments},
                                expr_constant(nest->pool, 0));
    nest->node_count = node_count;
    return !has_open_guard(&body);
}

static void unfold_nodes(Unfolder *u, const UnfoldPlace *place, const NodeList *nodes, NodeList *out);

static bool has_values(const Recursion *callee, const Expr *const *arguments) {
    for (size_t k = 0; k < callee->parameter_count; k++) {
        const Expr *parameter = callee->parameters[k], *argument = arguments[k];
        if (parameter && (!argument || argument->kind == EXPR_UNKNOWN ||
                          (parameter->nonnegative && expr_constant_term(argument) < 0)))
            return false;
    }
    return true;
}

static void unfold_pattern(Unfolder *u, UnfoldPlace place, const CallShape *shape, CallPattern pattern, NodeList *out) {
    const Recursion *callee = place.call->recursive_call->callee;
    pattern = siblings_merge(shape, place.pending, pattern);
    place.pending = pattern.loops;
    u->levels = (int)int_max(u->levels, ++place.level);
    u->has_failed |= place.level > MOST_LEVELS || u->maker.nest->node_count > u->most_nodes;
    if (u->has_failed)
        return;
    UnfoldPlace inside = settled(u, place);
    RecursiveCall call = {callee, pattern.arguments};
    NodeList body = instance_of(&u->maker, &callee->calls->loop.body, &call, inside.position), unfolded = {0};
    instance_add_assumptions(&u->maker, &call, inside.loops);
    u->has_failed |= has_open_guard(&body);
    if (u->plan.merged_levels && place.level % u->plan.merged_levels) {
        unfold_nodes(u, &place, &body, out);
    } else {
        unfold_nodes(u, &inside, &body, &unfolded);
        emit(u, &place, unfolded, out);
    }
}

static void unfold_calls(Unfolder *u, UnfoldPlace place, const NodeList *calls, NodeList *out) {
    place.call = calls->items[0];
    u->loc = place.call->loc;
    const Recursion *callee = place.call->recursive_call->callee;
    CallShape shape = {u->maker.arena, u->maker.nest->pool, callee->parameter_count};
    CallPatterns patterns = {0};
    VEC_EACH (call, *calls) {
        u->has_failed |= !has_values(callee, (*call)->recursive_call->arguments);
        VEC_PUSH(shape.arena, patterns, (CallPattern){.arguments = (*call)->recursive_call->arguments});
    }
    if (u->has_failed)
        return;
    /* Rounding each way in turn keeps the total near the true one. */
    if (u->plan.merged_levels)
        place.rounds_up ^= siblings_equalise(&shape, &patterns, place.rounds_up);
    CallPatterns rolled = place.level < u->plan.rolled_levels ? siblings_roll(&shape, patterns) : patterns;
    for (size_t k = 0; k < rolled.count && rolled.count < patterns.count; k++)
        rolled = is_uniform(u, callee, &rolled.items[k]) ? rolled : patterns;
    VEC_EACH (pattern, rolled)
        unfold_pattern(u, place, &shape, *pattern, out);
}

/* Takes the calls from `*at` on that can be run together, and puts the nodes between them into `between`. Moving
 * arithmetic changes no figure. */
static NodeList take_calls(const Unfolder *u, const NodeList *nodes, size_t *at, NodeList *between) {
    const Recursion *callee = nodes->items[*at]->recursive_call->callee;
    NodeList calls = {0};
    for (size_t k = *at; k < nodes->count; k++) {
        Node *node = nodes->items[k];
        if (node->recursive_call && node->recursive_call->callee == callee) {
            list_append(u->maker.arena, between, list_slice(nodes, *at + (calls.count > 0), k));
            VEC_PUSH(u->maker.arena, calls, node);
            *at = k;
        } else if (instance_first_call(node) ||
                   !(node->kind == NODE_OPERATION || node->kind == NODE_NOTE || u->plan.merged_levels)) {
            break;
        }
    }
    return calls;
}

static void unfold_nodes(Unfolder *u, const UnfoldPlace *place, const NodeList *nodes, NodeList *out) {
    NodeList own = {0};
    for (size_t k = 0; k < nodes->count && !u->has_failed; k++) {
        Node *node = nodes->items[k];
        if (node->recursive_call) {
            emit(u, place, own, out);
            own = (NodeList){0};
            NodeList calls = take_calls(u, nodes, &k, &own);
            unfold_calls(u, *place, &calls, out);
            continue;
        }
        if (instance_first_call(node)) {
            UnfoldPlace inside = settled(u, *place);
            if (node->kind == NODE_LOOP)
                VEC_PUSH(u->maker.arena, inside.loops, node);
            NodeList body = {0};
            unfold_nodes(u, &inside, node_body(node), &body);
            *tree_body(node) = body;
        }
        VEC_PUSH(u->maker.arena, own, node);
    }
    emit(u, place, own, out);
}

static Unfolder attempt(Arena *arena, const Nest *nest, const Bindings *bindings, UnfoldPlan plan) {
    Nest *copy = nest_copy(arena, nest);
    copy->node_count = copy->recursions.count = 0;
    Unfolder u = {{arena, copy, bindings, ARENA_ARRAY(arena, bool, nest->sizes.count)},
                  plan,
                  .most_nodes = nest->node_count + (plan.merged_levels ? MOST_NODES : MOST_EXACT_NODES)};
    NodeList body = instance_of(&u.maker, &nest->body, NULL, NULL);
    copy->body = (NodeList){0};
    unfold_nodes(&u, &(UnfoldPlace){.position = expr_constant(copy->pool, 0)}, &body, &copy->body);
    return u;
}

static bool fits(const Unfolder *u) { return !u->has_failed && u->depth <= STREAM_MAX_DEPTH; }

/* A note holds for the loops around it, so each innermost one gets its own. */
static void note_approximation(Node *node, void *context) {
    const Unfolder *u = context;
    if (node->kind != NODE_LOOP || !node->loop.recurs || tree_loop_height(&node->loop.body))
        return;
    Node *note = nest_new_node(u->maker.arena, u->maker.nest, NODE_NOTE, u->loc);
    note->note = note_new(NOTE_COARSE, u->loc,
                          "the recursion is too deep or too uneven to follow call by call, so neighbouring levels are "
                          "merged and halves are taken as equal",
                          NULL);
    VEC_PUSH(u->maker.arena, node->loop.body, note);
}

static const Nest *finish(Unfolder *u) {
    Arena *arena = u->maker.arena;
    Nest *nest = u->maker.nest;
    for (size_t s = 0; s < nest->sizes.count; s++) {
        if (!u->maker.is_fixed[s])
            continue;
        const Expr *value = expr_constant(nest->pool, u->maker.bindings->sizes[s].value);
        VEC_PUSH(
            arena, nest->assumptions,
            (Assumption){ASSUMPTION_MODELLED, u->loc, "the recursion was unfolded for other sizes",
                         .violated = expr_not(nest->pool, expr_equal(nest->pool, expr_size(nest->pool, s), value))});
    }
    if (u->plan.merged_levels)
        nodes_walk(&nest->body, note_approximation, u);
    nest_recover_shapes(arena, nest);
    return nest;
}

const Nest *unfold_recursion(Arena *arena, const Nest *nest, const Bindings *bindings) {
    if (!nest->recursions.count)
        return nest;
    Unfolder u = attempt(arena, nest, bindings, (UnfoldPlan){.rolled_levels = MOST_LEVELS});
    for (int unrolled = 1, levels = u.levels; unrolled <= MOST_UNROLLED_LEVELS && !u.has_failed && !fits(&u);
         unrolled++)
        u = attempt(arena, nest, bindings, (UnfoldPlan){.rolled_levels = levels - unrolled});
    for (int merged = 1; merged <= MOST_MERGED_LEVELS && !fits(&u); merged++)
        u = attempt(arena, nest, bindings, (UnfoldPlan){merged, MOST_LEVELS});
    return fits(&u) ? finish(&u) : nest;
}
