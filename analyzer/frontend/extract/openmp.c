/* openmp.c: OpenMP's constructs, which arrive as the calls that markers.h lists, and the calls of its runtime.
 *
 * A region's body is run once, for a thread whose number is a symbol. The nodes of each construct are gathered in a
 * list of their own, and at the region's end they become the work of the whole team. */
#include "analyzer/frontend/extract/construct.h"

#include "analyzer/frontend/extract/library.h"
#include "models/base/text.h"
#include "models/nest/tree.h"

#include <string.h>

static const Expr *default_size(Extractor *ex) {
    if (!ex->team->default_size)
        ex->team->default_size = new_size(ex, (Size){.kind = SIZE_THREADS,
                                                     .name = "omp_get_max_threads()",
                                                     .bits = 32,
                                                     .has_default = true,
                                                     .default_value = 1});
    return ex->team->default_size;
}

static const Expr *max_threads(Extractor *ex) {
    return ex->team->max_threads ? ex->team->max_threads : default_size(ex);
}

static bool follows_from_sizes(const Expr *e) {
    return e && is_fixed(e) && !expr_has(e, EXPR_BASE) && e->kind != EXPR_UNKNOWN;
}

static const Expr *is_several(Extractor *ex, const Expr *threads) { return expr_less(ex->pool, ex->one, threads); }

/* A region inside one that has several threads gets one, as it does unless nesting is turned on. */
static const Expr *team_size(Extractor *ex, Construct *construct, const Expr *asked, const Expr *condition) {
    const Expr *widest = construct->widest;
    if (!follows_from_sizes(asked) || !follows_from_sizes(condition))
        construct->doubt = "this region's `if` or `num_threads` changes as the code runs, and is left out";
    const Expr *size = follows_from_sizes(asked) && asked != ex->zero
                           ? facts_simplify(ex, expr_max(ex->pool, asked, ex->one), ex->one)
                           : max_threads(ex);
    if (follows_from_sizes(condition))
        size = expr_select(ex->pool, expr_at_least(ex->pool, condition, ex->one), size, ex->one);
    return size == widest ? ex->one : expr_select(ex->pool, is_several(ex, widest), ex->one, size);
}

int openmp_region_line(const Extractor *ex) {
    const Construct *construct = ex->team ? ex->team->open : NULL;
    return construct && construct->region ? construct->region->loc.line : 0;
}

bool openmp_shares_loop(const Extractor *ex) {
    const Construct *construct = ex->team ? ex->team->open : NULL;
    return construct && construct->kind & CONSTRUCT_LOOP && construct->region && construct->region->size != ex->one &&
           construct->frame == ex->frame && construct->depth == ex->depth;
}

bool openmp_is_open(const Extractor *ex) { return ex->team && ex->team->open; }

bool openmp_has_threads_here(const Extractor *ex) {
    return ex->team && ex->team->open && ex->team->open->widest != ex->one;
}

static TeamSharing sharing_of(const Extractor *ex, unsigned kind, const Expr *chunk) {
    TeamSharing sharing = {.wait = kind & CONSTRUCT_NOWAIT ? WAIT_NONE : WAIT_BARRIER,
                           .chunk = follows_from_sizes(chunk) && chunk != ex->zero ? chunk : NULL};
    sharing.schedule = kind & CONSTRUCT_DYNAMIC  ? SHARED_ON_DEMAND
                       : kind & CONSTRUCT_GUIDED ? SHARED_SHRINKING
                       : sharing.chunk           ? SHARED_IN_TURN
                                                 : SHARED_IN_BLOCKS;
    return sharing;
}

static bool is_locked(const Extractor *ex, const Construct *construct) {
    return construct->kind & (CONSTRUCT_ATOMIC | CONSTRUCT_LOCKS) && !ex->kernel;
}

static void begin(Extractor *ex, KnownCall *call) {
    Construct *outer = ex->team->open, *construct = ARENA_NEW(&ex->scratch, Construct);
    const Expr *kind = call_argument(call, 0).expr, *collapse = call_argument(call, 3).expr;
    *construct = (Construct){.outer = outer,
                             .kind = kind ? (unsigned)kind->value : 0,
                             .collapse = collapse && collapse->kind == EXPR_CONSTANT ? collapse->value : 1,
                             .frame = ex->frame,
                             .depth = ex->depth,
                             .begin = call->instruction,
                             .loc = ex->loc,
                             .out = ex->out,
                             .began = ex->steps,
                             .first_assumption = ex->nest->assumptions.count,
                             .region = outer ? outer->region : NULL,
                             .widest = outer ? outer->widest : ex->one,
                             .is_replicated = outer && outer->is_replicated};
    construct->sharing = sharing_of(ex, construct->kind, call_argument(call, 4).expr);
    if (construct->kind & CONSTRUCT_REGION) {
        const Expr *size = team_size(ex, construct, call_argument(call, 1).expr, call_argument(call, 2).expr);
        construct->region = ARENA_NEW(&ex->scratch, TeamRegion);
        *construct->region = (TeamRegion){size, expr_fresh(ex->pool, EXPR_ITERATOR, true), ex->reach, .loc = ex->loc};
        construct->widest = construct->widest == ex->one ? size : expr_max(ex->pool, construct->widest, size);
        construct->is_replicated = size != ex->one;
    }
    construct->is_replicated &= !(construct->kind & CONSTRUCT_ONCE);
    VEC_EACH (object, ex->objects)
        VEC_PUSH(&ex->scratch, construct->before, (*object)->contents);
    ex->steps += ex->objects.count / 16;
    ex->team->open = construct;
    ex->out = ex->probes ? ex->out : &construct->nodes;
    if (is_locked(ex, construct))
        emit_lock(ex, construct->kind & CONSTRUCT_ATOMIC ? MOVE_ATOMIC : MOVE_CRITICAL);
}

/* Ending a construct */

/* Gives `threads` to the outermost loops in `nodes`, `levels` deep. `sharing` is NULL unless they share them.
 * Fortran's `workshare` shares the loops of array statements too. */
static void set_threads(const Extractor *ex, const NodeList *nodes, const Expr *threads, int64_t levels,
                        const TeamSharing *sharing) {
    bool is_shared = sharing;
    VEC_EACH (item, *nodes) {
        Node *node = *item;
        if (node->kind == NODE_GUARD) {
            set_threads(ex, &node->guard.body, threads, levels, sharing);
        } else if (node->kind == NODE_LOOP && levels > 0 && !node->loop.threads &&
                   (!is_shared || node->loop.origin == LOOP_SOURCE || ex->nest->language == LANGUAGE_FORTRAN)) {
            node->loop.threads = threads;
            node->loop.parallel = is_shared && !expr_is(threads, 1);
            node->loop.sharing = sharing ? *sharing : node->loop.sharing;
            set_threads(ex, &node->loop.body, threads, levels - 1, sharing);
        }
    }
}

static void list_once(Extractor *ex, TeamRegion *region, const NodeList *nodes) {
    VEC_EACH (node, *nodes)
        if ((*node)->kind == NODE_GUARD)
            list_once(ex, region, &(*node)->guard.body);
        else
            map_put(&ex->scratch, &region->once, *node, *node);
}

static void mark_used(const Expr *size, void *context) {
    Size *used = &((Nest *)context)->sizes.items[size->value];
    used->used |= used->kind != SIZE_THREADS;
}

static void share_work(Extractor *ex, Construct *construct) {
    TeamRegion *region = construct->region;
    bool is_loop = construct->kind & CONSTRUCT_LOOP;
    if (!region) {
        if (is_loop)
            emit_note(ex, NOTE_PRAGMA_IGNORED, NULL, "analyse the function that has the region, or give `--threads`",
                      "this loop is not reached inside a parallel region, so it runs on one thread");
        return;
    }
    expr_each(region->size, EXPR_SIZE, mark_used, ex->nest);
    if (construct->sharing.chunk)
        expr_each(construct->sharing.chunk, EXPR_SIZE, mark_used, ex->nest);
    if (is_loop)
        set_threads(ex, &construct->nodes, region->size, construct->collapse, &construct->sharing);
    else if (construct->kind & CONSTRUCT_ONCE || region->size == ex->one)
        set_threads(ex, &construct->nodes, ex->one, 1, NULL);
    if (construct->kind & CONSTRUCT_ONCE || (construct->kind & CONSTRUCT_REGION && region->size == ex->one))
        list_once(ex, region, &construct->nodes);
}

/* The note goes beside the construct's nodes, and into each of its loops. */
static void note_doubt(Extractor *ex, const Construct *construct) {
    NodeList all = tree_flatten(&ex->scratch, &construct->nodes);
    Note note = note_new(NOTE_PRAGMA_ASSUMED, construct->loc, construct->doubt, NULL);
    emit_node(ex, NODE_NOTE)->note = note;
    VEC_EACH (loop, all)
        if ((*loop)->kind == NODE_LOOP) {
            Node *node = nest_new_node(ex->arena, ex->nest, NODE_NOTE, note.loc);
            node->note = note;
            list_insert(ex->arena, &(*loop)->loop.body, 0, node);
        }
}

/* The last loop that the team shares, outside all others, stands for the region's fork and join. */
static bool mark_join(const NodeList *nodes) {
    for (size_t k = nodes->count; k-- > 0;) {
        Node *node = nodes->items[k];
        if (node->kind == NODE_GUARD && mark_join(&node->guard.body))
            return true;
        if (node->kind == NODE_LOOP && node->loop.parallel && node->loop.body.count) {
            node->loop.sharing.wait = WAIT_JOIN;
            return true;
        }
    }
    return false;
}

static void replicate(Extractor *ex, Construct *construct) {
    TeamRegion *region = construct->region;
    NodeList all = tree_flatten(&ex->scratch, &construct->nodes);
    VEC_EACH (node, all) {
        if ((*node)->kind != NODE_ACCESS)
            continue;
        Object *object = ex->objects.items[(*node)->access.array->index];
        if (!copies_is_private(construct, object))
            continue;
        (*node)->access.is_private = true;
        if (object->array->kind == ARRAY_LOCAL && object->in_memory)
            stack_enter_region(ex, object, construct->loc.line);
        if (construct->is_replicated && object->array->kind == ARRAY_HEAP && !object->is_freed && !construct->doubt)
            construct->doubt = "each thread allocates blocks here and keeps them; where they lie is assumed";
    }
    if (construct->doubt)
        note_doubt(ex, construct);
    construct->nodes = team_replicate(ex, region, &construct->nodes);
    mark_join(&construct->nodes);
    for (size_t k = construct->first_assumption; k < ex->nest->assumptions.count; k++) {
        Assumption *assumption = &ex->nest->assumptions.items[k];
        /* Its loops may have got bounds that depend on the thread. */
        if (assumption->loops.count < NEST_MAX_DEPTH && (construct->tells_threads_apart || construct->is_replicated))
            list_insert(ex->arena, &assumption->loops, (size_t)ex->depth, team_loop(ex, region));
    }
}

/* Any thread may run a `single`, so what it allocates may lie elsewhere each time. */
static void doubt_own_arrays(Extractor *ex, Construct *construct) {
    NodeList all = tree_flatten(&ex->scratch, &construct->nodes);
    VEC_EACH (node, all)
        if ((*node)->kind == NODE_ACCESS && !construct->doubt && !is_register_access(ex, *node) &&
            copies_is_private(construct, ex->objects.items[(*node)->access.array->index]))
            construct->doubt = "the same thread is assumed to run this each time, so that its own arrays stay in place";
}

static void end(Extractor *ex, KnownCall *call) {
    (void)call;
    Construct *construct = ex->team->open;
    if (!construct || construct->frame != ex->frame)
        return;
    ex->loc = construct->loc;
    ex->exclusions -= is_locked(ex, construct);
    copies_drop(ex, construct);
    if (!ex->probes) {
        if (construct->region && construct->region->size != ex->one && construct->kind & CONSTRUCT_ONCE && ex->depth)
            doubt_own_arrays(ex, construct);
        if (construct->doubt && !(construct->kind & CONSTRUCT_REGION))
            note_doubt(ex, construct);
        share_work(ex, construct);
        if (construct->region && construct->kind & CONSTRUCT_ONCE)
            copies_share_blocks(ex, construct);
        if (construct->kind & CONSTRUCT_REGION)
            replicate(ex, construct);
        ex->out = construct->out;
        list_append(ex->arena, ex->out, construct->nodes);
    }
    copies_leave(ex, construct);
    ex->team->open = construct->outer;
}

/* The importer has put a call of rafter_omp_original before it, where that is needed. */
static void pass_over(Extractor *ex, KnownCall *call) {
    (void)ex;
    (void)call;
}

/* The runtime */

static void get_thread_num(Extractor *ex, KnownCall *call) {
    Construct *construct = ex->team->open;
    call->result.expr = ex->zero;
    if (!construct || !construct->region || construct->region->size == ex->one)
        return;
    library_keep_order(ex);
    call->result.expr = construct->region->thread;
    while (!(construct->kind & CONSTRUCT_REGION))
        construct = construct->outer;
    construct->tells_threads_apart = true;
}

static void get_num_threads(Extractor *ex, KnownCall *call) {
    const Construct *construct = ex->team->open;
    call->result.expr = construct && construct->region ? construct->region->size : ex->one;
}

static void get_max_threads(Extractor *ex, KnownCall *call) { call->result.expr = max_threads(ex); }

static void in_parallel(Extractor *ex, KnownCall *call) {
    call->result.expr = ex->team->open ? is_several(ex, ex->team->open->widest) : ex->zero;
}

static void set_num_threads(Extractor *ex, KnownCall *call) {
    const Expr *size = call_argument(call, 0).expr, *here = facts_here(ex);
    if (follows_from_sizes(size) && follows_from_sizes(here) && !ex->depth && !ex->team->open)
        ex->team->max_threads = expr_select(ex->pool, here, expr_max(ex->pool, size, ex->one), max_threads(ex));
    else
        emit_note(ex, NOTE_CALL_ASSUMED, call->name, "call it once, before the loops",
                  "this call of `%s` is assumed to leave the number of threads as it was", call->name);
}

static void set_policy(Extractor *ex, KnownCall *call) {
    const Expr *value = call_argument(call, 0).expr;
    if (value != (strstr(call->symbol, "levels") ? ex->one : ex->zero))
        emit_note(ex, NOTE_CALL_ASSUMED, call->name, NULL, "`%s` is assumed not to change the size of any team",
                  call->name);
}

static const struct {
    void (*handler)(Extractor *ex, KnownCall *call);
    const char *symbols;
} functions[] = {
    {begin, "*rafter_omp_begin*"},
    {copies_list, "*rafter_omp_copy*"},
    {copies_original, "*rafter_omp_original* rafter_omp_first_"},
    {end, "*rafter_omp_end*"},
    {pass_over, "rafter_omp_restore_"},
    {get_thread_num, "omp_get_thread_num"},
    {get_num_threads, "omp_get_num_threads"},
    {get_max_threads, "omp_get_max_threads"},
    {in_parallel, "omp_in_parallel"},
    {set_num_threads, "omp_set_num_threads"},
    {set_policy, "omp_set_dynamic omp_set_nested omp_set_max_active_levels"},
};

bool call_openmp(Extractor *ex, KnownCall *call) {
    for (size_t k = 0; k < COUNT_OF(functions) && strstr(call->symbol, "omp_"); k++)
        if (symbol_matches(functions[k].symbols, call->symbol)) {
            ex->team = ex->team ? ex->team : ARENA_NEW(&ex->scratch, struct Team);
            functions[k].handler(ex, call);
            return true;
        }
    return false;
}
