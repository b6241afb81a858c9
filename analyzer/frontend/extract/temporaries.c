/* temporaries.c: Flang works out each array expression into memory of its own, and copies it from there. Optimising
 * compilers do so only where the statement's meaning needs it, so the others are taken out of the nest again: the loops
 * that fill and read a temporary are fused, or a result is written where it is bound for. */
#include "analyzer/frontend/extract/extractor.h"

#include "models/base/integer.h"
#include "models/base/text.h"
#include "models/nest/copy.h"
#include "models/nest/tree.h"

Object *temporary_new(Extractor *ex, TemporaryKind kind, const Expr *bytes) {
    Object *object = allocate_object(ex, ARRAY_HEAP, bytes);
    if (!object->temporary)
        object->array->name = arena_printf(ex->arena, "temporary@%d", ex->loc.line);
    object->temporary = kind;
    object->array->is_compilers = true;
    object->named_at_depth = -1;
    object->follows_free |= ex->freed.count > 0;
    ex->has_temporaries = true;
    return object;
}

typedef VEC(const Expr *) ElementSubscripts;

void temporaries_note_element(Extractor *ex, const Expr *address, const Expr *const *at, int rank) {
    const Object *object = ex->probes || !rank ? NULL : object_of(ex, address);
    if (!object || object->temporary != TEMPORARY_RESULT)
        return;
    ElementSubscripts subscripts = {arena_copy(&ex->scratch, (const void *)at, (size_t)rank * sizeof *at), rank, rank};
    map_put_pair(&ex->scratch, &ex->temporary_elements, object->array, expr_sub(ex->pool, address, object->base),
                 arena_copy(&ex->scratch, &subscripts, sizeof subscripts));
}

static const Object *object_accessed(const Extractor *ex, const Node *node) {
    return node->kind == NODE_ACCESS ? ex->objects.items[node->access.array->index] : NULL;
}

static NodeList accesses_under(Extractor *ex, Node *node) {
    NodeList all = tree_flatten_node(&ex->scratch, node), accesses = {0};
    VEC_EACH (item, all)
        if ((*item)->kind == NODE_ACCESS)
            VEC_PUSH(&ex->scratch, accesses, *item);
    return accesses;
}

static bool touches(const NodeList *accesses, const Array *array, bool write) {
    VEC_EACH (node, *accesses)
        if ((*node)->access.array == array && (*node)->access.write == write)
            return true;
    return false;
}

/* Two loops of one statement, of which the second reads what the first put in a temporary. */
typedef struct {
    Extractor *ex;
    Node *producer, *consumer;
    NodeList produced, consumed; /* their accesses */
    const Object *temporary;
    int depth; /* of the loops that are fused */
    Node *first[NEST_MAX_DEPTH], *second[NEST_MAX_DEPTH];
} LoopPair;

/* Fusion */

/* The loop in `body` that touches the temporary, if no other node there does. */
static Node *inner_loop(const LoopPair *pair, const NodeList *body, bool write) {
    Node *found = NULL;
    VEC_EACH (node, *body) {
        NodeList accesses = accesses_under(pair->ex, *node);
        if (!touches(&accesses, pair->temporary->array, write))
            continue;
        if (found || (*node)->kind != NODE_LOOP)
            return NULL;
        found = *node;
    }
    return found;
}

/* Beside it there may be what does not change in it, such as a scalar factor. */
static bool has_one_loop(const NodeList *body) {
    size_t loops = 0;
    VEC_EACH (node, *body) {
        if ((*node)->kind == NODE_GUARD || ((*node)->kind == NODE_ACCESS && (*node)->access.write))
            return false;
        loops += (*node)->kind == NODE_LOOP;
    }
    return loops == 1;
}

static bool match_loops(LoopPair *pair) {
    Node *first = pair->producer, *second = pair->consumer;
    for (; first && second; pair->depth++) {
        pair->first[pair->depth] = first;
        pair->second[pair->depth] = second;
        second = inner_loop(pair, &second->loop.body, false);
        first = has_one_loop(&first->loop.body) || !second ? inner_loop(pair, &first->loop.body, true) : NULL;
    }
    return !first && !second;
}

static const Expr *same_iteration(const LoopPair *pair, int level) {
    const Loop *first = &pair->first[level]->loop;
    ExprPool *pool = pair->ex->pool;
    return expr_add(pool, expr_sub(pool, first->iterator, first->lower), pair->second[level]->loop.lower);
}

static const Expr *offset_once_fused(const LoopPair *pair, const Node *access) {
    const Expr *offset = access->access.offset;
    for (int k = pair->depth; k-- > 0;)
        offset = expr_substitute(pair->ex->pool, offset, pair->second[k]->loop.iterator, same_iteration(pair, k));
    return offset;
}

static bool moves_with(const LoopPair *pair, const Expr *e) {
    for (int k = 0; k < pair->depth; k++)
        if (expr_mentions(e, pair->first[k]->loop.iterator))
            return true;
    return false;
}

/* Whether the loops run up through the memory of `offset`, so that what lies ahead has not been written yet. */
static bool runs_upwards(const LoopPair *pair, const Expr *offset) {
    const Expr *outer_step = NULL;
    for (int k = 0; k < pair->depth; k++) {
        const Expr *line[2];
        if (expr_polynomial_in(pair->ex->pool, offset, pair->first[k]->loop.iterator, line, 1) != 1 ||
            !line[1]->nonnegative || (outer_step && expr_quotient(pair->ex->pool, line[1], outer_step)))
            return false;
        outer_step = line[1];
    }
    return true;
}

/* Of a loop that runs at all. */
static const Expr *last_step(Extractor *ex, const Node *loop) {
    const Expr *trips = expr_sub(ex->pool, loop->loop.upper, loop->loop.lower);
    if (trips->kind == EXPR_MAX && trips->count == 2 && trips->args[0] == ex->zero)
        trips = trips->args[1];
    return expr_offset(ex->pool, trips, -1);
}

/* Whether what lies `gap` bytes from `place`, which runs upwards, is still ahead of it or out of its reach. */
static bool is_never_overwritten(const LoopPair *pair, const Expr *gap, const Expr *place) {
    ExprPool *pool = pair->ex->pool;
    const Expr *behind = expr_offset(pool, expr_scale(pool, gap, -1), -1), *line[2];
    bool is_ahead = gap->nonnegative;
    for (int k = 0; k < pair->depth; k++) {
        expr_polynomial_in(pool, place, pair->first[k]->loop.iterator, line, 1);
        const Expr *span = expr_mul(pool, line[1], last_step(pair->ex, pair->first[k]));
        is_ahead |= expr_sub(pool, gap, span)->nonnegative;
        behind = expr_sub(pool, behind, span);
    }
    return is_ahead || (!moves_with(pair, behind) && behind->nonnegative);
}

/* Whether the two step past each other, as the components of a structure or the odd and even elements do. */
static bool interleave(const LoopPair *pair, const Expr *gap, const Expr *place, int64_t bytes) {
    int64_t period = 0;
    for (int k = 0; k < pair->depth; k++) {
        const Expr *line[2];
        if (expr_polynomial_in(pair->ex->pool, place, pair->first[k]->loop.iterator, line, 1) != 1 ||
            expr_divisor(line[1]) != 1)
            return false;
        for (size_t t = 0; t < expr_term_count(line[1]); t++)
            period = int_gcd(period, expr_term(line[1], t).coefficient);
        period = int_gcd(period, expr_constant_term(line[1]));
    }
    int64_t apart = gap->kind == EXPR_CONSTANT && period ? int_floor_mod(gap->value, period) : 0;
    return apart >= bytes && period - apart >= bytes;
}

/* Whether `early`, of the producer, and `late` keep their order in the fused loops, wherever they meet. */
static bool keeps_order(const LoopPair *pair, const Node *early, const Node *late) {
    Extractor *ex = pair->ex;
    const Object *a = ex->objects.items[early->access.array->index], *b = ex->objects.items[late->access.array->index];
    if (!early->access.write && !late->access.write)
        return true;
    if (a != b)
        return !a->has_aliases || !b->has_aliases;
    const Expr *place = offset_once_fused(pair, late), *gap = expr_sub(ex->pool, early->access.offset, place);
    if (a->temporary && depends_on_data(place) && depends_on_data(early->access.offset))
        return true; /* under a mask, both step through it alike */
    if (depends_on_data(place) || moves_with(pair, gap) || !moves_with(pair, place))
        return false;
    if (gap == ex->zero || a->temporary)
        return gap == ex->zero;
    const Expr *mirrored = expr_scale(ex->pool, place, -1);
    return map_get(&ex->aligned_loops, pair->consumer) ||
           interleave(pair, gap, place, int_max(early->access.bytes, late->access.bytes)) ||
           (runs_upwards(pair, place) && is_never_overwritten(pair, gap, place)) ||
           (runs_upwards(pair, mirrored) && is_never_overwritten(pair, expr_scale(ex->pool, gap, -1), mirrored));
}

static bool can_fuse(LoopPair *pair) {
    if (pair->temporary->temporary != TEMPORARY_ELEMENTAL || !match_loops(pair))
        return false;
    VEC_EACH (early, pair->produced)
        VEC_EACH (late, pair->consumed)
            if (!keeps_order(pair, *early, *late))
                return false;
    return true;
}

static void move_assumptions(const LoopPair *pair, int level) {
    VEC_EACH (assumption, pair->ex->nest->assumptions)
        VEC_EACH (loop, assumption->loops)
            if (*loop == pair->second[level]) {
                assumption->violated = expr_substitute(pair->ex->pool, assumption->violated, (*loop)->loop.iterator,
                                                       same_iteration(pair, level));
                *loop = pair->first[level];
            }
}

/* The consumer's nodes take the places of the producer's, which keep their iterators. */
static void fuse(const LoopPair *pair) {
    Extractor *ex = pair->ex;
    for (int k = pair->depth; k-- > 0;) {
        Node *first = pair->first[k], *second = pair->second[k];
        nest_substitute(ex->arena, ex->nest, &second->loop.body, second->loop.iterator, same_iteration(pair, k));
        move_assumptions(pair, k);
        if (k + 1 < pair->depth) {
            size_t at = list_index(&second->loop.body, pair->second[k + 1]);
            list_remove(&second->loop.body, pair->second[k + 1]);
            VEC_EACH (node, first->loop.body)
                list_insert(ex->arena, &second->loop.body, at++, *node);
            first->loop.body = second->loop.body;
        } else {
            list_append(ex->arena, &first->loop.body, second->loop.body);
        }
        VEC_EACH (scalar, second->loop.scalars)
            (*scalar)->scalar.loop = first;
        list_append(ex->arena, &first->loop.scalars, second->loop.scalars);
        first->loop.has_effects |= second->loop.has_effects;
        first->loop.sharing = second->loop.sharing;
        if (second->loop.origin == LOOP_SOURCE) {
            first->loop.origin = LOOP_SOURCE;
            first->loop.label = NULL;
        }
    }
}

/* Results */

/* The store of a consumer that only copies the whole temporary; else NULL. */
static const Node *copying_store(LoopPair *pair) {
    Node *loop = pair->consumer;
    for (pair->depth = 0; loop->kind == NODE_LOOP; loop = loop->loop.body.items[0]) {
        pair->second[pair->depth++] = loop;
        const NodeList *body = &loop->loop.body;
        if (body->count == 2 && pair->consumed.count == 2 && body->items[1]->operands[0] == body->items[0] &&
            body->items[1] == pair->consumed.items[1] && body->items[1]->access.write &&
            !depends_on_data(body->items[1]->access.offset))
            return body->items[1];
        if (body->count != 1)
            break;
    }
    return NULL;
}

static const ElementSubscripts *subscripts_of(const LoopPair *pair, const Node *node) {
    return map_get_pair(&pair->ex->temporary_elements, node->access.array, node->access.offset);
}

static bool write_in_place(LoopPair *pair) {
    Extractor *ex = pair->ex;
    const Node *store = pair->temporary->temporary == TEMPORARY_RESULT ? copying_store(pair) : NULL;
    if (!store)
        return false;
    const Object *target = object_accessed(ex, store);
    VEC_EACH (node, pair->produced) {
        const Object *object = object_accessed(ex, *node);
        const ElementSubscripts *at = subscripts_of(pair, *node);
        if (object == target || (object->has_aliases && target->has_aliases) ||
            (object == pair->temporary && (!at || at->count != (size_t)pair->depth)))
            return false;
    }
    VEC_EACH (node, pair->produced) {
        if (object_accessed(ex, *node) != pair->temporary)
            continue;
        const ElementSubscripts *at = subscripts_of(pair, *node);
        const Expr *offset = store->access.offset;
        for (int k = 0; k < pair->depth; k++)
            offset = expr_substitute(ex->pool, offset, pair->second[k]->loop.iterator, at->items[pair->depth - 1 - k]);
        (*node)->access.array = store->access.array;
        (*node)->access.text = store->access.text;
        (*node)->access.offset = (*node)->access.orderly_offset = offset;
    }
    return true;
}

/* The pass */

static const Object *shared_temporary(const LoopPair *pair) {
    VEC_EACH (node, pair->consumed) {
        const Object *object = object_accessed(pair->ex, *node);
        if (object->temporary && !(*node)->access.write && touches(&pair->produced, object->array, true))
            return object;
    }
    return NULL;
}

/* What lies between the two loops, such as the subscripts of the target, goes before both. */
static bool can_precede(const LoopPair *pair, Node *node) {
    NodeList all = tree_flatten_node(&pair->ex->scratch, node);
    VEC_EACH (item, all)
        if ((*item)->kind == NODE_LOOP ||
            ((*item)->kind == NODE_ACCESS &&
             (touches(&pair->produced, (*item)->access.array, true) ||
              ((*item)->access.write && touches(&pair->produced, (*item)->access.array, false)))))
            return false;
    return true;
}

/* The mask of a `where` construct is on a line of its own. */
static bool holds_mask(const LoopPair *pair) {
    VEC_EACH (node, pair->produced)
        if ((*node)->access.array == pair->temporary->array && !precision_is_integer((*node)->access.element))
            return false;
    NodeList all = tree_flatten_node(&pair->ex->scratch, pair->consumer);
    VEC_EACH (node, all)
        if ((*node)->kind == NODE_GUARD)
            return true;
    return false;
}

/* Joins `consumer` to the last loop in `kept`, which then ends that list. */
static bool join(Extractor *ex, NodeList *kept, Node *consumer) {
    size_t at = kept->count;
    while (at && kept->items[at - 1]->kind != NODE_LOOP)
        at--;
    if (!at--)
        return false;
    LoopPair pair = {ex, kept->items[at], consumer, .consumed = accesses_under(ex, consumer)};
    bool reads_temporary = false;
    VEC_EACH (node, pair.consumed)
        reads_temporary |= object_accessed(ex, *node)->temporary && (*node)->loc.line >= consumer->loc.line &&
                           (*node)->call == consumer->call;
    /* A procedure or an `associate` that is given an expression gets all of it in memory. */
    if (!reads_temporary || pair.producer->call != consumer->call)
        return false;
    pair.produced = accesses_under(ex, pair.producer);
    pair.temporary = shared_temporary(&pair);
    for (size_t k = at + 1; k < kept->count && pair.temporary; k++)
        pair.temporary = can_precede(&pair, kept->items[k]) ? pair.temporary : NULL;
    if (!pair.temporary)
        return false;
    if (pair.producer->loc.line != consumer->loc.line && !holds_mask(&pair))
        return false;
    if (can_fuse(&pair))
        fuse(&pair);
    else if (!write_in_place(&pair))
        return false;
    list_remove(kept, pair.producer);
    VEC_PUSH(ex->arena, *kept, pair.producer);
    return true;
}

static void join_loops(Extractor *ex, NodeList *body) {
    NodeList kept = {0};
    VEC_EACH (node, *body) {
        if (node_body(*node))
            join_loops(ex, (NodeList *)node_body(*node));
        Node *last = *node;
        while (last->kind == NODE_LOOP && join(ex, &kept, last))
            last = kept.items[--kept.count];
        VEC_PUSH(ex->arena, kept, last);
    }
    *body = kept;
}

/* Where the accesses to one temporary are. */
typedef struct {
    NodeList accesses;
    const Node *loop; /* the innermost around the first */
    bool is_scattered;
} TemporaryUses;

static void find_uses(Extractor *ex, const NodeList *body, const Node *loop, TemporaryUses *by_object) {
    VEC_EACH (node, *body) {
        const Object *object = object_accessed(ex, *node);
        if (node_body(*node))
            find_uses(ex, node_body(*node), (*node)->kind == NODE_LOOP ? *node : loop, by_object);
        if (!object || !object->temporary)
            continue;
        TemporaryUses *uses = &by_object[object->array->index];
        uses->loop = uses->accesses.count ? uses->loop : loop;
        uses->is_scattered |= uses->loop != loop;
        VEC_PUSH(&ex->scratch, uses->accesses, *node);
    }
}

/* A temporary that one iteration writes once and then reads is a register. */
static bool is_register(const TemporaryUses *uses) {
    const Access *first = &uses->accesses.items[0]->access;
    bool is_one_value = !uses->is_scattered && first->write;
    for (size_t k = 1; k < uses->accesses.count; k++) {
        const Access *other = &uses->accesses.items[k]->access;
        is_one_value &= !other->write && (other->offset == first->offset || depends_on_data(first->offset));
    }
    return is_one_value;
}

static void drop_access(Node *node) {
    Precision precision = node->access.element;
    node->kind = NODE_OPERATION;
    node->operation = (Operation){OP_MOVE, precision, .lanes = 1};
}

static void make_register(Extractor *ex, const TemporaryUses *uses) {
    const Node *store = uses->accesses.items[0];
    NodeList users =
        uses->loop ? tree_flatten_node(&ex->scratch, (Node *)uses->loop) : tree_flatten(&ex->scratch, &ex->nest->body);
    VEC_EACH (node, uses->accesses)
        if (*node != store)
            uses_replace(&users, *node, store->operands[0]);
    bool was_looked_through = uses->accesses.count == 1 && map_get(&ex->saved_views, object_accessed(ex, store));
    if (was_looked_through && store->operands[0] && store->operands[0]->kind == NODE_ACCESS)
        drop_access((Node *)store->operands[0]);
    VEC_EACH (node, uses->accesses)
        drop_access(*node);
}

/* A few elements lie on the stack, wherever that is. */
static bool is_small(const Object *object) {
    enum { SMALL_BYTES = 256 };
    const Expr *bytes = object->array->bytes;
    return object->temporary == TEMPORARY_TEXT ||
           (bytes && bytes->kind == EXPR_CONSTANT && bytes->value <= SMALL_BYTES);
}

static void doubt_reuse(Extractor *ex, NodeList *body, SourceLoc loc, const char *what, const Object *earlier,
                        const char *remedy) {
    Node *note = nest_new_node(ex->arena, ex->nest, NODE_NOTE, loc);
    note->note = note_about(
        NOTE_BLOCK_ASSUMED, earlier->array->name, loc,
        arena_printf(ex->arena, "this %s is assumed not to get the memory that `%s` had", what, earlier->array->name),
        remedy);
    list_insert(ex->arena, body, 0, note);
}

void temporaries_remove(Extractor *ex) {
    join_loops(ex, &ex->nest->body);
    TemporaryUses *by_object = ARENA_ARRAY(&ex->scratch, TemporaryUses, ex->objects.count);
    find_uses(ex, &ex->nest->body, NULL, by_object);
    const Object *last = NULL;
    VEC_EACH (item, ex->objects) {
        const TemporaryUses *uses = &by_object[(*item)->array->index];
        if (uses->accesses.count && is_register(uses)) {
            make_register(ex, uses);
        } else if (uses->accesses.count && !is_small(*item)) {
            SourceLoc loc = uses->accesses.items[0]->loc;
            const Object *earlier = last || !ex->freed.count || !(*item)->follows_free ? last : ex->freed.items[0];
            if (earlier)
                doubt_reuse(ex, uses->loop ? &((Node *)uses->loop)->loop.body : &ex->nest->body, loc, "temporary array",
                            earlier, "assign the expression to an array of your own");
            last = *item;
        } else if (last && last->released && last->released <= (*item)->born && (*item)->allocation &&
                   (*item)->in_memory && !(*item)->temporary) {
            doubt_reuse(ex, &ex->nest->body, (*item)->array->loc, "block", last,
                        "allocate the work space once, at the start");
        }
    }
}
