#include "analyzer/frontend/extract/dispatch.h"

#include "models/base/text.h"
#include "models/nest/tree.h"

typedef struct {
    Extractor *ex;
    size_t first_node, began;
    unsigned how;
    Note doubt;
} LoopMarking;

/* What an iteration declares, each thread has for itself. */
static void mark_private(Node *node, void *context) {
    const LoopMarking *marking = context;
    const Object *object = node->kind == NODE_ACCESS ? marking->ex->objects.items[node->access.array->index] : NULL;
    if (object && object->born >= marking->began && (object->array->kind == ARRAY_LOCAL || object->is_freed))
        node->access.is_private = true;
}

static void mark_loops(LoopMarking *marking, const NodeList *nodes, int levels) {
    Extractor *ex = marking->ex;
    for (size_t k = nodes->count; k-- > 0 && levels > 0;) {
        Node *node = nodes->items[k];
        if (node->kind == NODE_GUARD)
            mark_loops(marking, &node->guard.body, levels);
        if (node->id < marking->first_node)
            return;
        if (node->kind != NODE_LOOP || node->loop.origin == LOOP_SOURCE)
            continue;
        Loop *loop = &node->loop;
        loop->parallel |= marking->how & LOOPS_SHARED;
        loop->simd |= marking->how & LOOPS_SIMD && !(marking->how & LOOPS_APPROXIMATE);
        loop->reorder |= marking->how & LOOPS_REORDERED;
        mark_loops(marking, &loop->body, levels - 1);
        if (marking->how & LOOPS_SHARED)
            nodes_walk(&loop->body, mark_private, marking);
        if (marking->how & LOOPS_APPROXIMATE) {
            Node *note = nest_new_node(ex->arena, ex->nest, NODE_NOTE, marking->doubt.loc);
            note->note = marking->doubt;
            list_insert(ex->arena, &loop->body, 0, note);
        }
    }
}

bool dispatch_follow(Extractor *ex, const IrFunction *function, KnownCall *call, unsigned how, int levels,
                     const char *claim) {
    if (!function->body || frame_is_running(ex, function))
        return false;
    LoopMarking marking = {ex, .first_node = ex->nest->node_count, .began = ex->steps, .how = how};
    if (how & LOOPS_APPROXIMATE && !ex->probes) {
        const char *routine = ex->frame->routine ? ex->frame->routine : "the library";
        const char *message = arena_printf(ex->arena, "`%s` %s", routine, claim);
        marking.doubt = note_about(NOTE_CALL_ASSUMED, routine, ex->loc, message, NULL);
        emit_node(ex, NODE_NOTE)->note = marking.doubt;
    }
    call->result = call_follow(ex, function, call, false);
    if (!ex->probes)
        mark_loops(&marking, ex->out, levels);
    return true;
}

void dispatch_share(Extractor *ex, size_t first_node) {
    if (!ex->probes)
        mark_loops(&(LoopMarking){ex, first_node, ex->steps, .how = LOOPS_SHARED}, ex->out, 1);
}

bool dispatch_skip(Extractor *ex, const IrFunction *function, KnownCall *call) {
    (void)function;
    call->result.expr = ex->zero;
    return true;
}

bool dispatch_doubt(Extractor *ex, const IrFunction *function, KnownCall *call) {
    return dispatch_follow(ex, function, call, LOOPS_APPROXIMATE, NEST_MAX_DEPTH,
                           "is not modelled in this form; how it divides its work is assumed");
}

bool dispatch_set_up(Extractor *ex, const IrFunction *function, KnownCall *call) {
    return dispatch_follow(ex, function, call, 0, 0, NULL);
}

/* The stand-ins' markers */

static bool marked_loops(Extractor *ex, const IrFunction *function, KnownCall *call) {
    const Expr *how = call_argument(call, call->count - 2).expr, *levels = call_argument(call, call->count - 1).expr;
    if (!how || !levels || how->kind != EXPR_CONSTANT || levels->kind != EXPR_CONSTANT)
        return dispatch_doubt(ex, function, call);
    return dispatch_follow(ex, function, call, (unsigned)how->value, (int)levels->value,
                           "is assumed to do the work of its plain sequential form");
}

static bool always(Extractor *ex, const IrFunction *function, KnownCall *call) {
    (void)function;
    const Expr *condition = call_argument(call, 0).expr;
    call->result.expr = condition && expr_is_condition(condition) && facts_imply(ex, condition) ? ex->one : ex->zero;
    return true;
}

static const DispatchRow marker_rows[] = {
    {marked_loops, "rafter_marker::loops<*"},
    {always, "rafter_marker::always"},
    {0},
};

/* These are reached only in a file that did not compile with the stand-ins. */
static const DispatchRow algorithm_rows[] = {{dispatch_doubt, "__pstl::__internal::__pattern_*"}, {0}};

static const struct {
    const char *prefix;
    const DispatchRow *rows;
} libraries[] = {
    {"rafter_marker::", marker_rows},
    {"__pstl::", algorithm_rows},
    {"Kokkos::", kokkos_rows},
    {"Eigen::", eigen_rows},
};

static const DispatchRow *find_row(Extractor *ex, const IrFunction *function) {
    for (size_t k = 0; k < COUNT_OF(libraries); k++) {
        if (!text_starts_with(function->name, libraries[k].prefix))
            continue;
        const DispatchRow *row = map_get(&ex->library_rows, function);
        if (!row) {
            for (row = libraries[k].rows; row->handler && !symbol_matches(row->names, function->name); row++)
                continue;
            map_put(&ex->scratch, &ex->library_rows, function, row);
        }
        return row->handler ? row : NULL;
    }
    return NULL;
}

bool dispatch_is_setting_up(Extractor *ex) {
    const DispatchRow *row = ex->frame->function->is_library ? find_row(ex, ex->frame->function) : NULL;
    return row && row->handler == dispatch_set_up;
}

/* The strings that Kokkos handles are labels. */
static bool handles_label(const Extractor *ex, const IrFunction *function) {
    return text_starts_with(ex->frame->function->name, "Kokkos::") && ex->frame->function->is_library &&
           symbol_matches("_ZNSt7__cxx1112basic_stringI* _ZNSt3__112basic_stringI*", function->symbol);
}

bool call_dispatch(Extractor *ex, const IrFunction *function, KnownCall *call) {
    if (handles_label(ex, function)) {
        call->result = call_argument(call, 0);
        return true;
    }
    const DispatchRow *row = find_row(ex, function);
    return row && row->handler(ex, function, call);
}
