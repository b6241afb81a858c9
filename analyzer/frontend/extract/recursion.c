/* recursion.c: a call of a function that is already running.
 *
 * On sizes, a function that calls itself once is followed level by level, on symbols. One that calls itself several
 * times is run once more, over symbols for its parameters; models/lower/unfold.h puts that summary together when the
 * sizes are known. On data, the first recursive call stands for all. */
#include "analyzer/frontend/extract/extractor.h"

#include "models/nest/tree.h"

#include <string.h>

enum { MOST_LEVELS = 32, MOST_SUMMARIES = 4 };

typedef struct {
    Recursion *recursion;
    Object **objects; /* that each pointer parameter leads into */
    bool is_probe;    /* it has no nodes */
} Summary;

typedef struct {
    Object *object;
    unsigned clobbered;
    bool holds_pointers;
} Effect;

/* What the calls under one outermost frame share. */
struct RecursionState {
    VEC(Summary) summaries;
    VEC(Effect) effects;
    size_t lessons; /* counts the changes to `effects` */
    bool is_repeating;
};

/* Whether every call passes parameter `index` on as it is. */
static bool is_passed_on(const IrFunction *function, size_t index) {
    bool found = false;
    VEC_EACH (site, function->body->callers) {
        if (site->caller != function)
            continue;
        const IrOperand *operand = &site->call->operands[index];
        if (index + 1 >= site->call->operand_count || operand->kind != OPERAND_SLOT || operand->slot != index)
            return false;
        found = true;
    }
    return found;
}

static bool calls_itself_once(const IrFunction *function) {
    int calls = 0;
    VEC_EACH (site, function->body->callers)
        calls += site->caller != function ? 0 : site->call->is_in_loop ? 2 : 1;
    return calls == 1;
}

static Object *pointed_into(Extractor *ex, const Expr *address) {
    AddressCase cases[MAX_ADDRESS_CASES];
    return address && address_cases(ex, address, cases) == 1 ? cases[0].object : NULL;
}

static bool is_parameter_object(Extractor *ex, const Frame *frame, const Object *object) {
    for (size_t k = 0; k < frame->function->body->parameters.count; k++)
        if (frame->function->body->parameters.items[k].type->kind == IR_POINTER &&
            pointed_into(ex, frame->values[k].expr) == object)
            return true;
    return false;
}

/* A pointer from outside is taken not to be null, so a walk down a linked structure passes no test at all. */
static bool is_on_data(Extractor *ex, const Frame *running, const KnownCall *call) {
    const Expr *tests = expr_assuming(ex->pool, facts_here(ex), running->facts);
    bool changes = false, leaves = false;
    for (size_t k = 0; k < running->function->body->parameters.count && k < call->count; k++) {
        const Expr *argument = call->args[k].expr;
        if (!argument || argument == running->values[k].expr)
            continue;
        if (depends_on_data(argument))
            return true;
        changes = true;
        if (running->function->body->parameters.items[k].type->kind == IR_POINTER)
            leaves |= !is_parameter_object(ex, running, pointed_into(ex, argument));
    }
    return depends_on_data(tests) || !changes || (leaves && tests == ex->one);
}

static Value repeat(Extractor *ex, RecursionState *state, const IrFunction *function, const KnownCall *call) {
    if (!state->is_repeating) {
        emit_note(ex, NOTE_CALL_ASSUMED, function->name, NULL,
                  "`%s` recurses on data; every call below this one is assumed to do what the first does",
                  function->name);
        const Expr *iterator = NULL;
        SavedContext scope = enter_implied_loop(ex, LOOP_ADDED, "recursion", expr_unknown(ex->pool), &iterator);
        state->is_repeating = true;
        if (!ex->probes)
            VEC_PUSH(&ex->scratch, ex->standing_for_many, ex->loops[ex->depth - 1]);
        call_follow(ex, function, call, true);
        state->is_repeating = false;
        leave_loop(ex, scope);
    }
    return call_unknown_result(ex, call, (Value){0});
}

/* Summaries */

static void apply_effects(Extractor *ex, const RecursionState *state) {
    VEC_EACH (effect, state->effects) {
        memory_clobber(ex, effect->object, effect->clobbered, all_open_loops(ex));
        if (effect->holds_pointers)
            pointers_forget(ex, effect->object, 0, 1, 0);
    }
}

static void learn_effect(Extractor *ex, RecursionState *state, const Write *write) {
    Effect *effect = NULL;
    VEC_EACH (known, state->effects)
        effect = known->object == write->object ? known : effect;
    if (!effect) {
        VEC_PUSH(&ex->scratch, state->effects, (Effect){.object = write->object});
        effect = &VEC_LAST(state->effects);
    }
    bool is_real = write->type && write->type->kind == IR_FLOAT;
    unsigned clobbered = write->clobbered ? write->clobbered : CLOBBERED_REALS | (is_real ? 0 : CLOBBERED_INTEGERS);
    bool is_pointer = write->is_pointer || (write->type && write->type->kind == IR_POINTER) ||
                      (write->bytes && !write->type); /* a copy may hold one */
    state->lessons += (clobbered & ~effect->clobbered) || is_pointer > effect->holds_pointers;
    effect->clobbered |= clobbered;
    effect->holds_pointers |= is_pointer;
}

/* NULL if the parameter keeps its value, or is not followed. */
static const Expr *parameter_symbol(Extractor *ex, const IrFunction *function, size_t index, Value argument) {
    const IrParameter *parameter = &function->body->parameters.items[index];
    if (!ir_is_scalar_integer(parameter->type) || !argument.expr || is_passed_on(function, index))
        return NULL;
    const SourceType *declared = parameter->variable ? parameter->variable->type : NULL;
    return expr_fresh(ex->pool, EXPR_ITERATOR,
                      parameter->type->kind == IR_INTEGER && parameter->type->bits >= 32 && declared &&
                          declared->is_unsigned);
}

static KnownCall call_on_symbols(Extractor *ex, const IrFunction *function, const Summary *summary, KnownCall call) {
    Value *args = arena_copy(&ex->scratch, call.args, call.count * sizeof *args);
    for (size_t k = 0; k < summary->recursion->parameter_count; k++) {
        const Expr *symbol = summary->recursion->parameters[k];
        const IrType *type = function->body->parameters.items[k].type;
        if (symbol && summary->objects[k])
            args[k] = (Value){.expr = expr_add(ex->pool, summary->objects[k]->base, symbol)};
        else if (symbol)
            args[k] = (Value){.expr = type->bits == 1 ? expr_at_least(ex->pool, symbol, ex->one) : symbol,
                              .is_modular = symbol->nonnegative,
                              .may_wrap = type->bits > 1 && type->bits < 32};
        else if (!is_passed_on(function, k))
            args[k] = opaque_value(ex, (Value){.varies = all_open_loops(ex)}, type);
    }
    call.args = args;
    return call;
}

/* Each level has blocks and stack arrays of its own, which one summary cannot tell apart. */
static void doubt_own_arrays(Extractor *ex, const NodeList *body, size_t began) {
    NodeList nodes = tree_flatten(&ex->scratch, body);
    VEC_EACH (node, nodes) {
        const Object *object = (*node)->kind == NODE_ACCESS ? ex->objects.items[(*node)->access.array->index] : NULL;
        if (object && object->born > began && !is_register_access(ex, *node)) {
            emit_note(ex, NOTE_BLOCK_ASSUMED, NULL, NULL, "all levels of the recursion are assumed to use one `%s`",
                      object->array->name);
            return;
        }
    }
}

static void doubt_stored_pointers(Extractor *ex, const RecursionState *state) {
    VEC_EACH (effect, state->effects)
        if (effect->holds_pointers && !(effect->object->type && effect->object->type->kind == SOURCE_SCALAR))
            emit_note(ex, NOTE_UNKNOWN_POINTER, effect->object->array->name, "pass the pointer as an argument",
                      "the recursion changes a pointer in `%s`; where it leads in each call is assumed",
                      effect->object->array->name);
}

/* The body runs as an iteration of a loop over the calls, just inside the loops around the outermost one. */
static void run_summary(Extractor *ex, const Frame *root, Summary summary, const KnownCall *call) {
    RecursionState *state = root->recursion;
    Recursion *recursion = summary.recursion;
    Extractor outside = *ex;
    ex->depth = root->loop_depth;
    ex->reach = ex->known = ex->one;
    recursion->calls = nest_new_node(ex->arena, ex->nest, NODE_LOOP, ex->loc);
    Loop *calls = &recursion->calls->loop;
    *calls = (Loop){expr_fresh(ex->pool, EXPR_ITERATOR, true), ex->zero, ex->one, .origin = LOOP_ADDED};
    size_t writes = ex->writes.count, assumptions = ex->nest->assumptions.count, began = ex->steps++;
    SavedContext scope = enter_loop(ex, ex->probes ? NULL : recursion->calls, calls->iterator);
    VEC_PUSH(&ex->scratch, ex->standing_for_many, recursion->calls);
    apply_effects(ex, state);
    KnownCall symbolic = call_on_symbols(ex, root->function, &summary, *call);
    const Node *result = call_follow(ex, root->function, &symbolic, true).source;
    if (result && !ex->probes)
        VEC_PUSH(&ex->scratch, ex->results, (Node *)result);
    doubt_own_arrays(ex, &calls->body, began);
    doubt_stored_pointers(ex, state);
    for (size_t k = writes; k < ex->writes.count; k++)
        if (ex->writes.items[k].object->born <= began)
            learn_effect(ex, state, &ex->writes.items[k]);
    memory_undo(ex, writes);
    leave_loop(ex, scope);
    for (size_t k = assumptions; k < ex->nest->assumptions.count; k++) {
        Assumption assumption = ex->nest->assumptions.items[k];
        assumption.loops = list_slice(&assumption.loops, (size_t)root->loop_depth + 1, assumption.loops.count);
        VEC_PUSH(ex->arena, recursion->assumptions, assumption);
    }
    ex->nest->assumptions.count = assumptions;
    ex->depth = outside.depth;
    ex->reach = outside.reach;
    ex->known = outside.known;
    memcpy(ex->iterators, outside.iterators, sizeof ex->iterators);
    memcpy(ex->loops, outside.loops, sizeof ex->loops);
    memcpy(ex->began, outside.began, sizeof ex->began);
}

/* NULL if there would be too many. What the calls write must be forgotten before they run, so the first summary, and
 * any that it needs, is made again until no more such writes turn up. */
static const Recursion *summary_for(Extractor *ex, const Frame *root, Object **objects, const KnownCall *call) {
    RecursionState *state = root->recursion;
    size_t count = root->function->body->parameters.count;
    if (state->summaries.count && state->summaries.items[0].is_probe && !ex->probes)
        state->summaries.count = 0;
    VEC_EACH (summary, state->summaries)
        if (!memcmp(summary->objects, objects, count * sizeof *objects))
            return summary->recursion;
    size_t before = state->summaries.count, listed = ex->nest->recursions.count;
    while (state->summaries.count < MOST_SUMMARIES) {
        Recursion *recursion = ARENA_NEW(ex->arena, Recursion);
        const Expr **parameters = ARENA_ARRAY(ex->arena, const Expr *, count);
        for (size_t k = 0; k < count; k++)
            parameters[k] = parameter_symbol(ex, root->function, k, call->args[k]);
        *recursion = (Recursion){.parameters = parameters, .parameter_count = count};
        Summary summary = {recursion, objects, ex->probes > 0};
        VEC_PUSH(&ex->scratch, state->summaries, summary);
        if (!ex->probes)
            VEC_PUSH(ex->arena, ex->nest->recursions, recursion);
        size_t lessons = state->lessons;
        run_summary(ex, root, summary, call);
        if (before || lessons == state->lessons || ex->limit_met)
            return recursion;
        state->summaries.count = 0;
        ex->nest->recursions.count = listed;
    }
    return NULL;
}

static bool summarise(Extractor *ex, const Frame *root, KnownCall *call) {
    const IrFunction *function = root->function;
    size_t count = function->body->parameters.count;
    if (call->count < count || root->loop_depth + 1 >= NEST_MAX_DEPTH)
        return false;
    Object **objects = ARENA_ARRAY(&ex->scratch, Object *, count);
    const Expr **arguments = ARENA_ARRAY(ex->arena, const Expr *, count);
    for (size_t k = 0; k < count; k++) {
        bool stays = is_passed_on(function, k);
        /* A call by way of another function may change it after all. */
        if (stays &&
            (call->args[k].expr != root->values[k].expr || call->args[k].numerator != root->values[k].numerator))
            return false;
        arguments[k] = stays ? NULL : call->args[k].expr;
        if (!arguments[k] || function->body->parameters.items[k].type->kind != IR_POINTER)
            continue;
        objects[k] = pointed_into(ex, arguments[k]);
        if (!objects[k])
            return false;
        arguments[k] = expr_sub(ex->pool, arguments[k], objects[k]->base);
    }
    const Recursion *callee = summary_for(ex, root, objects, call);
    if (!callee)
        return false;
    Node *node = emit_node(ex, NODE_NOTE);
    if (!ex->probes) {
        const char *message = arena_printf(
            ex->arena, "the recursive call to `%s` is left out: at these sizes its calls are too many or too unlike",
            function->name);
        node->note = note_about(NOTE_UNKNOWN_CALL, function->name, ex->loc, message, "try sizes that split evenly");
        node->recursive_call = arena_copy(ex->arena, &(RecursiveCall){callee, arguments}, sizeof(RecursiveCall));
    }
    apply_effects(ex, root->recursion);
    /* The result is data whatever its type. */
    Value result = emit_operation(ex, (Operation){OP_MOVE, PRECISION_FP64, .lanes = 1}, NULL, 0);
    result.varies = all_open_loops(ex);
    call->result = opaque_value(ex, result, call->instruction->type);
    return true;
}

/* A helper that is running outside a summary starts afresh inside it: the cycle is the summarised function's. */
static Frame *running_frames(const Extractor *ex, const IrFunction *function, Frame **nearest, int *levels) {
    Frame *root = NULL;
    bool is_outside = false;
    for (Frame *frame = ex->frame; frame; frame = frame->caller) {
        if (frame->function == function && (!is_outside || frame->recursion)) {
            *nearest = root ? *nearest : frame;
            root = frame;
            ++*levels;
        }
        is_outside |= frame->stands_for_many;
    }
    return root;
}

bool call_recursion(Extractor *ex, const IrFunction *function, KnownCall *call) {
    Frame *nearest = NULL;
    int levels = 0;
    Frame *root = running_frames(ex, function, &nearest, &levels);
    if (!root)
        return false;
    ex->nest->recurses = true;
    root->recursion = root->recursion ? root->recursion : ARENA_NEW(&ex->scratch, RecursionState);
    bool is_single = calls_itself_once(function) && ex->frame == nearest && !nearest->stands_for_many;
    bool has_room = ex->depth < NEST_MAX_DEPTH;
    if (has_room && (root->recursion->is_repeating || is_on_data(ex, nearest, call)))
        call->result = repeat(ex, root->recursion, function, call);
    else if (is_single && levels < MOST_LEVELS)
        call->result = call_follow(ex, function, call, false);
    else if (is_single || !has_room || !summarise(ex, root, call))
        call->result = call_leave_out(
            ex, call, arena_printf(&ex->scratch, "the recursive calls to `%s` from here on are left out", call->name),
            "write this recursion as a loop");
    return true;
}

static void list_loop(Node *node, void *context) {
    Extractor *ex = context;
    if (node->kind == NODE_LOOP)
        map_put_string(&ex->scratch, &ex->recurring_loops, loc_key(&ex->scratch, node->loc), node);
}

static void mark_loop(Node *node, void *context) {
    Extractor *ex = context;
    if (node->kind == NODE_LOOP && map_get_string(&ex->recurring_loops, loc_key(&ex->scratch, node->loc)))
        node->loop.recurs = true;
}

void recursion_mark_loops(Extractor *ex) {
    VEC_EACH (standing, ex->standing_for_many)
        nodes_walk(&(*standing)->loop.body, list_loop, ex);
    if (ex->recurring_loops.count)
        nodes_walk(&ex->nest->body, mark_loop, ex);
}
