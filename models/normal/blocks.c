/* The way back from the normal form, where a loop takes one row through several nests: strip-mining and distribution.
 * What a row hands from nest to nest gets a place for each row of the block. */
#include "models/base/integer.h"
#include "models/base/terms.h"
#include "models/base/text.h"
#include "models/nest/copy.h"
#include "models/nest/shape.h"
#include "models/normal/independence.h"

/* The bytes from the array's start to the end of what one iteration touches; 0 if that is not known. */
static int64_t reach_of(Former *former, const NodePlaces *places, const Array *array) {
    int64_t most = 0;
    VEC_EACH (place, *places) {
        if (!node_accesses(place->node, array))
            continue;
        const Expr *end = expr_offset(former->pool, place->node->access.offset, place->node->access.bytes);
        VEC_EACH (loop, place->path) {
            int64_t stride = (*loop)->kind == NODE_LOOP ? access_stride(place->node, *loop) : 0;
            if (stride > 0 && former_most_trips(former, *loop) > 0)
                end = expr_substitute(former->pool, end, (*loop)->loop.iterator,
                                      expr_constant(former->pool, former_most_trips(former, *loop) - 1));
        }
        if (end->kind != EXPR_CONSTANT)
            return 0;
        most = int_max(most, end->value);
    }
    return most;
}

/* An array that the loop stores to. */
typedef struct {
    const Array *array;
    int64_t row_bytes;
    bool is_reused; /* by every iteration */
} RowStore;
typedef VEC(RowStore) RowStores;

/* Empty if the loop cannot be distributed. */
static RowStores stores_of(Former *former, Node *loop) {
    NodePlaces places = former_places(former, list_of(&loop));
    NodeList dimension = list_of(&loop);
    RowStores stores = {0};
    Map seen = {0};
    if (loop_trips(loop) <= 1 || loop->loop.scalars.count || !dimension_is_independent(former, &places, &dimension))
        return stores;
    VEC_EACH (place, places) {
        if (node_is_opaque(place->node))
            return (RowStores){0};
        if (!node_is_store(place->node) || map_get(&seen, place->node->access.array))
            continue;
        RowStore store = {place->node->access.array, int_abs(access_stride(place->node, loop)), false};
        map_put(former->arena, &seen, store.array, store.array);
        if (!store.row_bytes)
            store = (RowStore){store.array, reach_of(former, &places, store.array), true};
        if (!store.row_bytes)
            return (RowStores){0};
        VEC_PUSH(former->arena, stores, store);
    }
    return stores;
}

static void expand(Former *former, Node *rows, const RowStore *store) {
    Array *copies = former_new_array(former, store->array->name, store->array->loc);
    NodeList inside = tree_flatten(former->arena, &rows->loop.body);
    VEC_EACH (node, inside)
        if (node_accesses(*node, store->array)) {
            (*node)->access.array = copies;
            access_shift(former, *node, expr_scale(former->pool, rows->loop.iterator, store->row_bytes));
        }
    assume_unread(former, store->array, rows->loc);
    strings_add_once(former->arena, &former->form.changes,
                     arena_printf(former->arena, "a new `%s` has a %s for each", copies->name,
                                  language_terms(former->nest->language)->row));
}

/* A store of `value` to a new array with an element for each iteration of `rows`. */
static Node *spill(Former *former, const Node *rows, const Node *value) {
    const char *name = value->kind == NODE_SCALAR ? value->scalar.name : NULL;
    Precision element = value->kind == NODE_SCALAR   ? value->scalar.precision
                        : value->kind == NODE_ACCESS ? value->access.element
                                                     : value->operation.precision;
    int64_t bytes = int_ceil_div(precision_bits(element), 8);
    const Expr *offset = expr_scale(former->pool, rows->loop.iterator, bytes);
    Node *store = former_new_node(former, NODE_ACCESS, value);
    store->operands[0] = value;
    name = name ? name : arena_printf(former->arena, "value@%d", value->loc.line);
    store->access = (Access){.array = former_new_array(former, name, value->loc),
                             .offset = offset,
                             .orderly_offset = offset,
                             .bytes = bytes,
                             .lanes = 1,
                             .element = element,
                             .write = true};
    return store;
}

/* Cuts the body of `rows` after its first loop. The values that the rest needs go through memory. */
static NodeList cut_after_first_loop(Former *former, Node *rows) {
    NodeList *body = &rows->loop.body, rest = {0}, head = {0};
    size_t end = list_index(body, list_loops(former->arena, *body).items[0]) + 1;
    while (end < body->count && node_is_store(body->items[end]))
        end++;
    list_append(former->arena, &head, list_slice(body, 0, end));
    list_append(former->arena, &rest, list_slice(body, end, body->count));
    NodeList made = tree_flatten(former->arena, &head), users = tree_flatten(former->arena, &rest);
    former->budget->left -= (int64_t)(made.count * users.count);
    VEC_EACH (value, made) {
        if (!uses_exist(&users, *value))
            continue;
        Node *store = spill(former, rows, *value), *load = nest_copy_shell(former->arena, former->nest, store);
        load->access.write = false;
        load->operands[0] = NULL;
        uses_replace(&users, *value, load);
        VEC_PUSH(former->arena, head, store);
        list_insert(former->arena, &rest, 0, load);
    }
    *body = head;
    return rest;
}

static void distribute(Former *former, Node *blocks, Node *rows) {
    while (list_loops(former->arena, rows->loop.body).count > 1) {
        Node *next = nest_copy_shell(former->arena, former->nest, rows);
        next->loop.body = cut_after_first_loop(former, rows);
        next->loop.iterator = expr_fresh(former->pool, EXPR_ITERATOR, true);
        nest_substitute(former->arena, former->nest, &next->loop.body, rows->loop.iterator, next->loop.iterator);
        VEC_PUSH(former->arena, blocks->loop.body, next);
        rows = next;
    }
}

static void block_loop(Former *former, Node *loop, double bytes) {
    RowStores stores = stores_of(former, loop);
    double row_bytes = 0;
    VEC_EACH (store, stores)
        row_bytes += (double)store->row_bytes;
    int64_t size = 1;
    while (size < loop_trips(loop) && 2 * (double)size * row_bytes <= bytes)
        size *= 2;
    if (!stores.count || size == 1)
        return;
    size = int_min(size, loop_trips(loop));
    former_say(former, loop, arena_printf(former->arena, "distributed in blocks of %lld iterations", (long long)size));
    Node *rows = former_strip_mine(former, loop, size);
    VEC_EACH (store, stores)
        if (store->is_reused)
            expand(former, rows, store);
    distribute(former, loop, rows);
    former->form.nest = former->nest;
    former->moves++;
}

static void block_in(Former *former, const NodeList *list, double bytes) {
    VEC_EACH (node, *list) {
        if (!node_body(*node) || budget_is_spent(former->budget))
            continue;
        int64_t moves = former->moves;
        block_in(former, node_body(*node), bytes);
        if ((*node)->kind == NODE_LOOP && former->moves == moves && tree_loop_height(node_body(*node)) > 1 &&
            list_loops(former->arena, (*node)->loop.body).count > 1)
            block_loop(former, *node, bytes);
    }
}

NormalForm normal_in_blocks(Arena *arena, const NormalForm *form, const Bindings *bindings, double bytes,
                            Budget *budget) {
    Former former = former_new(arena, form->nest, bindings, budget);
    strings_append(arena, &former.form.changes, form->changes.items, form->changes.count);
    VEC_EACH (note, form->assumed)
        VEC_PUSH(arena, former.form.assumed, *note);
    block_in(&former, &former.nest->body, bytes);
    simplify_nest(&former);
    nest_recover_shapes(arena, former.nest);
    return former.form;
}
