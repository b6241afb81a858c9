#include "models/dependence/carried.h"

#include "models/dependence/distance.h"
#include "models/dependence/pair.h"
#include "models/nest/tree.h"

#include <math.h>

/* Pairs of accesses, each in one loop, that one nest may have tested. The rest count as independent. */
enum { MOST_TESTS = 20000 };
/* Those of them that isl may be asked about. The rest count as dependent. */
enum { MOST_EXACT_TESTS = 64 };

typedef VEC(AccessDomain) AccessDomains;

typedef struct {
    Arena *arena, *scratch;
    ExprPool *pool;
    LoopDependences *loops;
    const Reduction *reductions;
    const Node **forwarded;
    AccessDomains *accesses;    /* by array, in the order of the text */
    bool *is_written;           /* by array */
    Map last_store;             /* by array and offset */
    Map temporaries;            /* by loop and array */
    uint32_t *judged, *private; /* by load, a bit for each depth: whether is_private was worked out, and its answer */
    PairTest exact;
    size_t tests, exact_tests;
} CarriedFinder;

static void mark(CarriedFinder *f, const Node *loop, Carries carries) {
    if (carries > f->loops[loop->id].carries)
        f->loops[loop->id].carries = carries;
}

static const Expr *at_sizes(const CarriedFinder *f, const Expr *e) {
    return expr_with_sizes(f->pool, e, f->exact.sizes);
}

/* A loop over the tiles of a tile ends at floor(min(a, b) / d), which is the lesser of two affine bounds. */
static void add_upper_bound(CarriedFinder *f, LoopDomain *domain, const Expr *bound) {
    for (size_t k = 0; k < expr_term_count(bound) && expr_divisor(bound) == 1; k++) {
        const Expr *quotient = expr_term(bound, k).monomial;
        if (expr_term(bound, k).coefficient != 1 || quotient->kind != EXPR_FLOOR_DIV ||
            quotient->args[1]->kind != EXPR_CONSTANT)
            continue;
        const Expr *rest = expr_sub(f->pool, bound, quotient);
        ExprList dividends = bounds_terms(f->scratch, f->pool, quotient->args[0], EXPR_MIN);
        VEC_EACH (dividend, dividends)
            VEC_PUSH(f->scratch, domain->bounds,
                     expr_add(f->pool, rest, expr_floor_div(f->pool, *dividend, quotient->args[1])));
        return;
    }
    VEC_PUSH(f->scratch, domain->bounds, bound);
}

/* NULL if the loop never runs. */
static const LoopDomain *loop_domain(CarriedFinder *f, const LoopDomain *outer, const Node *node) {
    const Loop *loop = &node->loop;
    LoopDomain *domain = arena_copy(f->scratch, outer, sizeof *outer);
    if (!range_enter(&domain->ranges, loop))
        return NULL;
    const Expr *lower = at_sizes(f, loop->lower), *last = expr_offset(f->pool, at_sizes(f, loop->upper), -1);
    domain->node = node;
    domain->loops[++domain->depth] = domain;
    domain->needs = 1U << domain->depth | distance_loops_behind(outer, lower) | distance_loops_behind(outer, last);
    domain->bounds = bounds_terms(f->scratch, f->pool, expr_sub(f->pool, loop->iterator, lower), EXPR_MIN);
    ExprList uppers = bounds_terms(f->scratch, f->pool, expr_sub(f->pool, last, loop->iterator), EXPR_MIN);
    VEC_EACH (upper, uppers)
        add_upper_bound(f, domain, *upper);
    return domain;
}

static bool reduce_alike(const CarriedFinder *f, const Node *a, const Node *b) {
    return f->reductions[a->id].kind != REDUCTION_NONE && f->reductions[a->id].group == f->reductions[b->id].group;
}

/* A load that gets its value from its own iteration depends on no other, unless it sees a reduction's partial result.
 */
static void add_access(CarriedFinder *f, AccessDomain access) {
    const Node *node = access.node;
    const Array *array = node->access.array;
    const AccessDomain *store = map_get_pair(&f->last_store, array, node->access.offset);
    access.offset = at_sizes(f, node->access.offset);
    if (node->access.write) {
        map_put_pair(f->scratch, &f->last_store, array, node->access.offset,
                     arena_copy(f->scratch, &access, sizeof access));
    } else if (store && store->loop == access.loop) {
        f->forwarded[node->id] = store->node;
        for (int depth = 0; depth <= access.loop->depth; depth++)
            map_put_pair(f->scratch, &f->temporaries, access.loop->loops[depth]->node, array, array);
        if (f->reductions[store->node->id].kind == REDUCTION_NONE || reduce_alike(f, store->node, node))
            return;
    }
    VEC_PUSH(f->scratch, f->accesses[array->index], access);
}

/* A scalar that does not feed its own next value can be worked out again by whoever starts in mid-loop. */
static void add_scalars(CarriedFinder *f, const Node *loop) {
    VEC_EACH (scalar, loop->loop.scalars) {
        if (f->reductions[(*scalar)->id].kind != REDUCTION_NONE)
            mark(f, loop, CARRIES_REDUCTION);
        else if ((*scalar)->operands[1] != *scalar && value_depends_on(f->scratch, (*scalar)->operands[1], *scalar))
            mark(f, loop, CARRIES_SEQUENCE);
    }
}

static bool holds_one_loop(const Loop *loop) {
    const Node *only = loop->body.count == 1 ? loop->body.items[0] : NULL;
    return only && only->kind == NODE_LOOP && !loop->scalars.count && !only->loop.scalars.count;
}

/* `place` has all but the access itself. Its lists are full, so that a push copies them. */
static void collect(CarriedFinder *f, const NodeList *nodes, AccessDomain place) {
    place.path.capacity = place.path.count;
    place.conditions.capacity = place.conditions.count;
    VEC_EACH (item, *nodes) {
        AccessDomain inner = place;
        Node *node = *item;
        inner.node = node;
        if (node->kind == NODE_ACCESS && place.loop->node && f->is_written[node->access.array->index])
            add_access(f, inner);
        if (!node_body(node))
            continue;
        VEC_PUSH(f->scratch, inner.path, node);
        if (node->kind == NODE_GUARD)
            VEC_PUSH(f->scratch, inner.conditions, at_sizes(f, node->guard.condition));
        else
            inner.loop = loop_domain(f, place.loop, node);
        if (!inner.loop ||
            (node->kind == NODE_GUARD && range_of(&place.loop->ranges, VEC_LAST(inner.conditions)).high == 0))
            continue;
        if (node->kind == NODE_LOOP) {
            add_scalars(f, node);
            f->loops[node->id].can_move_inwards = inner.loop->depth == 0 && holds_one_loop(&node->loop);
        }
        collect(f, node_body(node), inner);
    }
}

static Distance distance_at(CarriedFinder *f, const AccessDomain *first, const AccessDomain *second, int shared,
                            int depth) {
    if (++f->tests > MOST_TESTS)
        return (Distance){DISTANCE_UNKNOWN, WHOLE_RANGE};
    Arena scratch = {0};
    Distance distance = distance_between(&scratch, f->pool, first, second, shared, depth);
    arena_release(&scratch);
    return distance;
}

/* Whether running the loop at `depth` backwards would make the two change places. */
static bool meet_exactly(CarriedFinder *f, const AccessDomain *a, const AccessDomain *b, int depth) {
    for (int k = 0; k <= depth; k++)
        if (a->loop->loops[k]->node->loop.launch) /* a kernel is costed as written, so little rests on the answer */
            return true;
    if (++f->exact_tests > MOST_EXACT_TESTS)
        return true;
    ExprList backwards = {0};
    for (int k = 0; k <= depth; k++)
        VEC_PUSH(f->scratch, backwards,
                 expr_scale(f->pool, a->loop->loops[k]->node->loop.iterator, k == depth ? -1 : 1));
    DependenceEnd ends[] = {{.access = &a->node->access, .path = a->path, .new_time = backwards},
                            {.access = &b->node->access, .path = b->path, .new_time = backwards}};
    return pair_test_here(&f->exact, &ends[0], &ends[1]).kind != PAIR_KEEPS_ORDER ||
           pair_test_here(&f->exact, &ends[1], &ends[0]).kind != PAIR_KEEPS_ORDER;
}

static bool may_be_carried(const AccessDomain *store, int depth, Distance distance) {
    if (distance.kind == DISTANCE_UNKNOWN)
        return !(distance_loops_behind(store->loop, store->offset) >> depth & 1);
    return distance.range.low <= distance.range.high && (distance.range.low || distance.range.high);
}

static bool lie_in_one_loop(const AccessDomain *a, const AccessDomain *b, int depth) {
    return depth <= a->loop->depth && depth <= b->loop->depth && a->loop->loops[depth] == b->loop->loops[depth];
}

static bool has_zero(Interval range) { return range.low <= 0 && range.high >= 0; }

/* About how many bytes it touches in one iteration of the loop at `depth`. */
static long double bytes_within(const AccessDomain *access, int depth) {
    const RangeScope *ranges = &access->loop->ranges;
    long double bytes = access->node->access.bytes;
    for (int inner = depth + 1; inner <= access->loop->depth; inner++)
        if (expr_mentions(access->offset, ranges->iterators[inner]))
            bytes *= range_extent(ranges->ranges[inner]);
    return fminl(bytes, range_extent(range_of(ranges, access->offset)) - 1 + access->node->access.bytes);
}

/* Whether `load` reads a temporary of the loop at `depth`: one that it declares, or of which it first writes anew at
 * least half as much. A stencil's boundary values are no such part. */
static bool is_private(CarriedFinder *f, const AccessDomain *load, int depth) {
    const Array *array = load->node->access.array;
    const Node *loop = load->loop->loops[depth]->node;
    size_t id = load->node->id;
    if (f->judged[id] >> depth & 1)
        return f->private[id] >> depth & 1;
    long double written = 0, needed = expr_has(load->offset, EXPR_DATA) ? 1 : bytes_within(load, depth) / 2;
    bool is_temporary = loop_declares(loop, array);
    for (const AccessDomain *store = f->accesses[array->index].items; store < load && !is_temporary; store++) {
        if (store->node->access.write && f->reductions[store->node->id].kind == REDUCTION_NONE &&
            lie_in_one_loop(store, load, depth) && has_zero(distance_at(f, store, load, depth, depth).range) &&
            may_be_carried(store, depth, distance_at(f, store, store, depth, depth)))
            written += bytes_within(store, depth);
        is_temporary = written >= needed;
    }
    if (is_temporary)
        map_put_pair(f->scratch, &f->temporaries, loop, array, array);
    f->judged[id] |= 1U << depth;
    f->private[id] |= (uint32_t)is_temporary << depth;
    return is_temporary;
}

/* A loop that stores its results to the same place again and again repeats the work, and the last iteration's stay. */
static void follow_store(CarriedFinder *f, const AccessDomain *store) {
    const Array *array = store->node->access.array;
    if (array->kind == ARRAY_LOCAL || f->reductions[store->node->id].kind != REDUCTION_NONE)
        return;
    uint32_t moves = distance_loops_behind(store->loop, store->offset);
    VEC_EACH (condition, store->conditions)
        moves |= distance_loops_behind(store->loop, *condition);
    for (int depth = 0; depth < store->loop->depth; depth++) {
        const Node *loop = store->loop->loops[depth]->node;
        if (!(moves >> depth & 1) && range_extent(store->loop->ranges.ranges[depth]) > 1 &&
            !map_get_pair(&f->temporaries, loop, array))
            mark(f, loop, CARRIES_SEQUENCE);
    }
}

/* Whether the two meet in different iterations of the loop at depth 1, in any iterations of the one around it. */
static bool tie_inner_loop(CarriedFinder *f, const AccessDomain *store, const AccessDomain *load) {
    Distance distance = distance_at(f, store, load, 0, 1);
    return (distance.kind == DISTANCE_UNKNOWN || may_be_carried(store, 1, distance)) && !is_private(f, load, 1);
}

/* Goes inwards for as long as the two may meet within one iteration. */
static void follow_pair(CarriedFinder *f, const AccessDomain *store, const AccessDomain *load) {
    Carries carries = reduce_alike(f, store->node, load->node) ? CARRIES_REDUCTION : CARRIES_SEQUENCE;
    bool *can_move = &f->loops[store->loop->loops[0]->node->id].can_move_inwards;
    *can_move = *can_move && !(lie_in_one_loop(store, load, 1) && tie_inner_loop(f, store, load));
    for (int depth = 0; lie_in_one_loop(store, load, depth); depth++) {
        const Node *loop = store->loop->loops[depth]->node;
        bool is_news = carries > f->loops[loop->id].carries, is_listed = store->loop == load->loop;
        if (!is_news && !is_listed)
            continue;
        Distance distance = distance_at(f, store, load, depth, depth);
        if (may_be_carried(store, depth, distance)) {
            if (is_news && !is_private(f, load, depth) &&
                (distance.kind != DISTANCE_AT_MOST || meet_exactly(f, store, load, depth)))
                mark(f, loop, carries);
            if (is_listed)
                VEC_PUSH(f->arena, f->loops[loop->id].dependences,
                         (Dependence){store->node, load->node, distance.range.low, distance.range.high});
        }
        if (!has_zero(distance.range))
            return;
    }
}

/* Only the accesses of one outermost loop can depend on each other through it, and they are neighbours. */
static void follow_array(CarriedFinder *f, const AccessDomains *accesses) {
    size_t first = 0;
    VEC_EACH (load, *accesses) {
        while (!lie_in_one_loop(&accesses->items[first], load, 0))
            first++;
        for (size_t k = first; !load->node->access.write && f->tests <= MOST_TESTS && k < accesses->count &&
                               lie_in_one_loop(&accesses->items[k], load, 0);
             k++)
            if (accesses->items[k].node->access.write)
                follow_pair(f, &accesses->items[k], load);
    }
    VEC_EACH (store, *accesses)
        if (store->node->access.write)
            follow_store(f, store);
}

static void note_store(Node *node, void *is_written) {
    if (node_is_store(node))
        ((bool *)is_written)[node->access.array->index] = true;
}

Dependences dependences_find(Arena *arena, const Nest *nest, const Bindings *bindings) {
    Arena scratch = {0};
    CarriedFinder f = {.arena = arena,
                       .scratch = &scratch,
                       .pool = expr_pool_new(&scratch, nest->pool),
                       .loops = ARENA_ARRAY(arena, LoopDependences, nest->node_count),
                       .reductions = reductions_find(arena, nest),
                       .forwarded = ARENA_ARRAY(arena, const Node *, nest->node_count),
                       .accesses = ARENA_ARRAY(&scratch, AccessDomains, nest->arrays.count),
                       .is_written = ARENA_ARRAY(&scratch, bool, nest->arrays.count),
                       .judged = ARENA_ARRAY(&scratch, uint32_t, nest->node_count),
                       .private = ARENA_ARRAY(&scratch, uint32_t, nest->node_count)};
    f.exact = pair_test_new(&scratch, f.pool, nest, bindings, (NodeList){0});
    nodes_walk(&nest->body, note_store, f.is_written);
    collect(&f, &nest->body, (AccessDomain){.loop = &(LoopDomain){.depth = -1, .ranges = {.bindings = bindings}}});
    for (size_t array = 0; array < nest->arrays.count; array++)
        follow_array(&f, &f.accesses[array]);
    pair_test_end(&f.exact);
    arena_release(&scratch);
    return (Dependences){f.loops, f.reductions, f.forwarded};
}
