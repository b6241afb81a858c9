/* Putting a band's values in memory: first the scalars that its loops carry, then whatever passes between its pieces.
 */
#include "models/base/text.h"
#include "models/dependence/reduction.h"
#include "models/nest/bounds.h"
#include "models/nest/copy.h"
#include "models/rewrite/band.h"

/* The place in memory of one source variable, which each of several nested loops may carry. It starts as one element.
 */
typedef struct {
    Array *array;
    Access access;
    size_t depth;         /* in the band's path, of the outermost loop that carries it */
    const Node *carrier;  /* the innermost scalar that it stands for */
    NodeList accesses;    /* all of them */
    Node *update, *final; /* the store at the end of the innermost loop, and the load after the outermost */
} SpillSlot;
typedef VEC(SpillSlot *) CellList;

static SpillSlot *cell_new(Rewriter *rewriter, const Node *value) {
    SpillSlot *cell = ARENA_NEW(rewriter->arena, SpillSlot);
    const char *name = value->kind == NODE_SCALAR ? value->scalar.name : NULL;
    cell->array = nest_add_array(rewriter->arena, rewriter->nest,
                                 name ? name : arena_printf(rewriter->arena, "value@%d", value->loc.line), ARRAY_LOCAL);
    cell->array->loc = value->loc;
    cell->array->is_temporary = true;
    const Node *typical = value->kind == NODE_SCALAR && value->operands[1] ? value->operands[1] : value;
    Precision element = value->kind == NODE_SCALAR   ? value->scalar.precision
                        : value->kind == NODE_ACCESS ? value->access.element
                                                     : value->operation.precision;
    int lanes = typical->kind == NODE_ACCESS ? typical->access.lanes : 1;
    if (typical->kind == NODE_OPERATION && typical->operation.op_class != OP_SPECIAL && typical->operation.lanes > 1)
        lanes = (int)typical->operation.lanes;
    const Expr *zero = expr_constant(rewriter->pool, 0);
    cell->access = (Access){.array = cell->array,
                            .offset = zero,
                            .orderly_offset = zero,
                            .bytes = (int64_t)lanes * ((precision_bits(element) + 7) / 8),
                            .lanes = lanes,
                            .element = element,
                            .text = name};
    return cell;
}

static Node *cell_access(Rewriter *rewriter, SpillSlot *cell, const Node *near, NodeList *list, size_t index) {
    Node *node = nest_new_node(rewriter->arena, rewriter->nest, NODE_ACCESS, near->loc);
    node->call = near->call;
    node->statement = near->statement;
    node->access = cell->access;
    VEC_PUSH(rewriter->arena, cell->accesses, node);
    list_insert(rewriter->arena, list, index, node);
    return node;
}

static Node *cell_store(Rewriter *rewriter, SpillSlot *cell, const Node *near, NodeList *list, size_t index,
                        const Node *value) {
    Node *store = cell_access(rewriter, cell, near, list, index);
    store->access.write = true;
    store->operands[0] = value;
    return store;
}

static void cell_move(SpillSlot *cell, const Access *to) {
    cell->access = *to;
    cell->access.write = cell->access.non_temporal = false;
    VEC_EACH (node, cell->accesses) {
        bool write = (*node)->access.write;
        (*node)->access = cell->access;
        (*node)->access.write = write;
    }
}

static NodeList *siblings_at(const Band *band, size_t depth) {
    return depth ? tree_body(band->path.items[depth - 1]) : band->siblings;
}

static NodeList loops_above(Rewriter *rewriter, const Band *band, size_t depth) {
    return list_loops(rewriter->arena, list_slice(&band->path, 0, depth));
}

/* The most iterations that the loop with these bounds makes: within a tile, the tile's size. */
static const Expr *extent_of(Rewriter *rewriter, const Band *band, Bounds bounds) {
    const Expr *extent = expr_sub(rewriter->pool, bounds.upper, bounds.lower), *fixed = NULL;
    ExprList terms = bounds_terms(rewriter->arena, rewriter->pool, extent, EXPR_MIN);
    VEC_EACH (term, terms)
        if ((*term)->kind == EXPR_CONSTANT && (!fixed || (*term)->value < fixed->value))
            fixed = *term;
    NodeList context = list_loops(rewriter->arena, band->context);
    return fixed ? fixed : bounds_extreme(rewriter->arena, rewriter->pool, extent, &context, true);
}

/* Gives the cell an element for each iteration of the band's loops above `depth`. */
static bool cell_expand(Rewriter *rewriter, Band *band, SpillSlot *cell, size_t depth) {
    ExprPool *pool = rewriter->pool;
    NodeList loops = loops_above(rewriter, band, depth);
    Access access = cell->access;
    const Expr **subscripts = ARENA_ARRAY(rewriter->arena, const Expr *, loops.count);
    const Expr *stride = expr_constant(pool, access.bytes);
    Expansion expansion = {.variable = access.text, .rank = (int)loops.count, .precision = access.element};
    bool is_fixed = cell->carrier && access.lanes == 1;
    for (size_t k = loops.count; k-- > 0;) {
        NodeList outer = list_slice(&loops, 0, k + 1);
        Bounds hull;
        const Expr *extent = bounds_hull(rewriter->arena, pool, &outer, &hull) ? extent_of(rewriter, band, hull) : NULL;
        if (!extent || loops.count > NEST_MAX_RANK)
            return rewriter_fail(rewriter, cell->array->loc, "`%s` needs a temporary array, whose shape is not known",
                                 cell->array->name);
        subscripts[k] = expr_sub(pool, loops.items[k]->loop.iterator, hull.lower);
        is_fixed &= extent->kind == EXPR_CONSTANT && hull.lower == loops.items[k]->loop.lower;
        expansion.extents[k] = extent->value;
        cell->array->stride_bytes[k] = stride;
        access.offset = expr_add(pool, access.offset, expr_mul(pool, subscripts[k], stride));
        stride = expr_mul(pool, stride, extent);
    }
    cell->array->rank = (int)loops.count;
    cell->array->bytes = stride;
    access.orderly_offset = access.offset;
    access.subscripts = subscripts;
    cell_move(cell, &access);
    if (is_fixed)
        VEC_PUSH(rewriter->arena, band->record.expansions, expansion);
    else
        VEC_PUSH(rewriter->arena, band->record.temporaries, cell->array->name);
    rewriter_remark(rewriter, cell->array->loc, "keeps `%s` in a temporary array", cell->array->name);
    return true;
}

/* An inner loop goes on with the variable of an outer one if it starts from it and hands its result back. */
static SpillSlot *cell_for(Rewriter *rewriter, CellList *cells, const Node *scalar, size_t depth) {
    SpillSlot *cell = NULL;
    VEC_EACH (known, *cells) {
        const Node *outer = (*known)->carrier;
        bool same_name =
            !scalar->scalar.name || !outer->scalar.name || text_equal(scalar->scalar.name, outer->scalar.name);
        if (!cell && outer->scalar.loop != scalar->scalar.loop && same_name &&
            outer->scalar.precision == scalar->scalar.precision &&
            value_depends_on(rewriter->arena, scalar->operands[0], outer) &&
            value_depends_on(rewriter->arena, outer->operands[1], scalar))
            cell = *known;
    }
    if (!cell) {
        cell = cell_new(rewriter, scalar);
        cell->depth = depth;
        VEC_PUSH(rewriter->arena, *cells, cell);
    }
    cell->carrier = scalar;
    return cell;
}

static void demote(Rewriter *rewriter, const Band *band, size_t depth, Node *scalar, SpillSlot *cell) {
    Node *loop = band->path.items[depth];
    NodeList *body = &loop->loop.body, *siblings = siblings_at(band, depth);
    const Node *near = scalar->operands[1] ? scalar->operands[1] : scalar;
    cell_store(rewriter, cell, scalar, siblings, list_index(siblings, loop), scalar->operands[0]);
    cell->update = cell_store(rewriter, cell, near, body, body->count, scalar->operands[1]);
    Node *current = cell_access(rewriter, cell, near, body, 0);
    Node *final = cell_access(rewriter, cell, scalar, siblings, list_index(siblings, loop) + 1);
    if (depth == cell->depth)
        cell->final = final;
    list_remove(&loop->loop.scalars, scalar);
    NodeList inside = tree_flatten_node(rewriter->arena, loop);
    uses_replace(&inside, scalar, current);
    NodeList everything = tree_flatten(rewriter->arena, &rewriter->nest->body);
    uses_replace(&everything, scalar, final);
}

/* Whether `value` is what the cell holds anyway: a load of it, or with `joins`, a choice among such loads. */
static bool is_content(const SpillSlot *cell, const Node *value, bool joins) {
    if (node_is_load(value))
        return value->access.array == cell->access.array && value->access.offset == cell->access.offset;
    return joins && node_is_move(value) && !value->operands[2] && is_content(cell, value->operands[0], joins) &&
           is_content(cell, value->operands[1], joins);
}

static void remove_if_unused(Rewriter *rewriter, const Node *value) {
    NodeList everything = tree_flatten(rewriter->arena, &rewriter->nest->body);
    if (!value || uses_exist(&everything, value))
        return;
    tree_remove(rewriter->arena, rewriter->nest, value);
    for (int k = 0; k < NODE_MAX_OPERANDS && node_is_move(value); k++)
        remove_if_unused(rewriter, value->operands[k]);
}

/* Loops that only hand the variable on to an inner loop are left without code of their own. */
static void remove_copies(Rewriter *rewriter, const Band *band, const SpillSlot *cell) {
    VEC_EACH (node, cell->accesses)
        if (node_is_store(*node) && *node != cell->update &&
            is_content(cell, (*node)->operands[0], band->record.has_guards)) {
            tree_remove(rewriter->arena, rewriter->nest, *node);
            remove_if_unused(rewriter, (*node)->operands[0]);
        }
    VEC_EACH (node, cell->accesses)
        if (node_is_load(*node))
            remove_if_unused(rewriter, *node);
}

/* An accumulator can live where its result is stored, if each iteration has a place of its own there, and the band
 * touches that array in no other way than to fetch the first value. */
static bool can_hold(Rewriter *rewriter, const Band *band, const SpillSlot *cell, const Node *store) {
    const Access *place = &store->access;
    if (place->element != cell->access.element || place->bytes != cell->access.bytes || place->is_volatile ||
        expr_has(place->offset, EXPR_DATA) || map_get(&rewriter->cells, place->array) ||
        !value_depends_on(rewriter->arena, store->operands[0], cell->final))
        return false;
    NodeList loops = loops_above(rewriter, band, cell->depth);
    VEC_EACH (loop, loops)
        if (!expr_mentions(place->offset, (*loop)->loop.iterator))
            return false;
    const NodeList *siblings = siblings_at(band, cell->depth);
    NodeList nodes = tree_flatten_node(rewriter->arena, band->path.items[0]);
    VEC_EACH (node, nodes) {
        if ((*node)->kind != NODE_ACCESS || (*node)->access.array != place->array || *node == store)
            continue;
        if ((*node)->access.write || (*node)->access.offset != place->offset ||
            list_index(siblings, *node) > list_index(siblings, cell->accesses.items[0]))
            return false;
    }
    return true;
}

static bool move_to_destination(Rewriter *rewriter, Band *band, SpillSlot *cell) {
    const NodeList *siblings = siblings_at(band, cell->depth);
    for (size_t at = list_index(siblings, cell->final); at < siblings->count; at++) {
        Node *store = siblings->items[at];
        if (!node_is_store(store) || !can_hold(rewriter, band, cell, store))
            continue;
        VEC_PUSH(rewriter->arena, band->record.expansions,
                 (Expansion){.variable = cell->access.text, .element = store->access.text});
        rewriter_remark(rewriter, store->loc, "accumulates `%s` in `%s`", cell->array->name,
                        store->access.text ? store->access.text : store->access.array->name);
        cell_move(cell, &store->access);
        VEC_PUSH(rewriter->arena, cell->accesses, store);
        remove_copies(rewriter, band, cell);
        return true;
    }
    return false;
}

/* `if (c) sum += x` touches the cell only where c holds. */
static void guard_update(Rewriter *rewriter, SpillSlot *cell, NodeList *body) {
    const Node *join = cell->update->operands[0];
    if (!node_is_move(join) || join->operands[2])
        return;
    int old = is_content(cell, join->operands[1], false);
    Node *load = (Node *)join->operands[old];
    const Node *value = join->operands[1 - old];
    NodeList nodes = tree_flatten(rewriter->arena, body);
    VEC_EACH (guard, *body) {
        if ((*guard)->kind != NODE_GUARD || list_index(&(*guard)->guard.body, value) == (*guard)->guard.body.count)
            continue;
        Map inside = tree_members(rewriter->arena, &(*guard)->guard.body);
        VEC_EACH (user, nodes)
            if (*user != join && *user != cell->update && !map_get(&inside, *user) &&
                (uses_exist(&(NodeList){user, 1, 1}, load) || uses_exist(&(NodeList){user, 1, 1}, join)))
                return;
        if (!is_content(cell, load, false) || list_index(body, load) == body->count)
            return;
        cell->update->operands[0] = value;
        list_insert(rewriter->arena, &(*guard)->guard.body, 0, load);
        VEC_PUSH(rewriter->arena, (*guard)->guard.body, cell->update);
        list_remove(body, load);
        list_remove(body, cell->update);
        list_remove(body, join);
        return;
    }
}

/* An accumulator that starts afresh inside the band gets an element for each start. Any other scalar stays the one
 * variable that the source has, so that an order which mixes up its values is found illegal. */
static bool settle(Rewriter *rewriter, Band *band, SpillSlot *cell) {
    NodeList everything = tree_flatten(rewriter->arena, &rewriter->nest->body);
    NodeList *body = tree_body((Node *)cell->carrier->scalar.loop);
    if (cell->depth > 0 && reduction_at(rewriter->arena, &everything, body, cell->update).kind != REDUCTION_NONE) {
        guard_update(rewriter, cell, body);
        return move_to_destination(rewriter, band, cell) || cell_expand(rewriter, band, cell, cell->depth);
    }
    VEC_PUSH(rewriter->arena, band->registers, cell->array);
    VEC_PUSH(rewriter->arena, band->record.scalars, cell->array->name);
    return true;
}

static bool spill_scalars(Rewriter *rewriter, Band *band) {
    typedef struct {
        Node *scalar;
        SpillSlot *cell;
        size_t depth;
    } Carried;
    VEC(Carried) carried = {0};
    CellList cells = {0};
    for (size_t depth = 0; depth < band->path.count; depth++)
        if (band->path.items[depth]->kind == NODE_LOOP)
            VEC_EACH (scalar, band->path.items[depth]->loop.scalars)
                VEC_PUSH(rewriter->arena, carried,
                         (Carried){*scalar, cell_for(rewriter, &cells, *scalar, depth), depth});
    VEC_EACH (each, carried) {
        demote(rewriter, band, each->depth, each->scalar, each->cell);
        map_put(rewriter->arena, &rewriter->cells, each->cell->array, each->cell);
    }
    VEC_EACH (cell, cells)
        remove_copies(rewriter, band, *cell);
    VEC_EACH (cell, cells)
        if (!settle(rewriter, band, *cell))
            return false;
    return true;
}

/* Where a node is: under `holder`, which is in the body of the band's path at `depth`. */
typedef struct {
    BandPiece piece;
    size_t depth;
    const Node *holder;
} Whereabouts;

static Map locate_nodes(Rewriter *rewriter, const Band *band) {
    Map located = {0};
    for (size_t depth = 0; depth < band->path.count; depth++) {
        BandPiece piece = depth + 1 == band->path.count ? PIECE_MAIN : PIECE_HEAD;
        VEC_EACH (holder, *node_body(band->path.items[depth])) {
            if (piece == PIECE_HEAD && *holder == band->path.items[depth + 1]) {
                piece = PIECE_TAIL;
                continue;
            }
            Whereabouts *place = ARENA_NEW(rewriter->arena, Whereabouts);
            *place = (Whereabouts){piece, depth, *holder};
            NodeList nodes = tree_flatten_node(rewriter->arena, *holder);
            VEC_EACH (node, nodes)
                map_put(rewriter->arena, &located, *node, place);
        }
    }
    return located;
}

static bool can_load_again(const NodeList *nodes, const Node *value) {
    if (!node_is_load(value) || value->access.is_volatile || value->operands[1])
        return false;
    VEC_EACH (node, *nodes)
        if (node_is_store(*node) && (*node)->access.array == value->access.array)
            return false;
    return true;
}

/* Makes `value` available at `use`, in another piece: by loading it again, or through a temporary array. */
static const Node *carry_over(Rewriter *rewriter, Band *band, const Node *value, const Whereabouts *made,
                              const Whereabouts *use) {
    NodeList *from = tree_body(band->path.items[made->depth]), *to = tree_body(band->path.items[use->depth]);
    NodeList nodes = tree_flatten_node(rewriter->arena, band->path.items[0]);
    if (made->holder == value && made->depth <= use->depth && can_load_again(&nodes, value)) {
        Node *load = nest_copy_shell(rewriter->arena, rewriter->nest, value);
        list_insert(rewriter->arena, to, list_index(to, use->holder), load);
        return load;
    }
    SpillSlot *cell = cell_new(rewriter, value);
    cell_store(rewriter, cell, value, from, list_index(from, made->holder) + 1, value);
    const Node *load = cell_access(rewriter, cell, value, to, list_index(to, use->holder));
    return cell_expand(rewriter, band, cell, 1 + (made->depth < use->depth ? made->depth : use->depth)) ? load : NULL;
}

static bool spill_crossings(Rewriter *rewriter, Band *band) {
    Map located = locate_nodes(rewriter, band), carried[PIECE_TAIL + 1] = {0};
    NodeList nodes = tree_flatten_node(rewriter->arena, band->path.items[0]), loads = {0};
    VEC_EACH (user, nodes)
        for (int k = 0; k < NODE_MAX_OPERANDS; k++) {
            const Node *value = (*user)->operands[k];
            const Whereabouts *use = map_get(&located, *user), *made = value ? map_get(&located, value) : NULL;
            if (!use || !made || use->piece == made->piece)
                continue;
            const Node *around = band->path.items[use->depth];
            const Node *copy = map_get_pair(&carried[use->piece], value, around);
            copy = copy ? copy : carry_over(rewriter, band, value, made, use);
            if (!copy)
                return false;
            map_put_pair(rewriter->arena, &carried[use->piece], value, around, copy);
            (*user)->operands[k] = copy;
            if (node_is_load(value))
                VEC_PUSH(rewriter->arena, loads, (Node *)value);
        }
    VEC_EACH (load, loads)
        remove_if_unused(rewriter, *load);
    return true;
}

bool band_spill(Rewriter *rewriter, Band *band) {
    return spill_scalars(rewriter, band) && spill_crossings(rewriter, band);
}
