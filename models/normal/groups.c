/* Rows that data chooses, as the tokens of one expert are. They are taken to be distinct, which is the most traffic
 * that they can make, and so may as well be neighbours. A group whose length is data gets the mean length. */
#include "models/base/terms.h"
#include "models/base/text.h"
#include "models/normal/former.h"

enum { SHORTEST_ROW_BYTES = 128 };

static const Expr *mean_value(ExprPool *pool, const Expr *size, void *context) {
    const Former *former = context;
    SizeValue value = former->bindings->sizes[size->value];
    return former->nest->sizes.items[size->value].kind == SIZE_TRIPS && value.mean == 0
               ? expr_constant(pool, value.value)
               : NULL;
}

static const Expr *with_means(Former *former, const Expr *e) {
    return expr_rewrite(former->pool, e, EXPR_KIND_BIT(EXPR_SIZE), mean_value, former);
}

/* The one index from data in the access, if it picks a row; else NULL. */
static const Expr *row_index(const Node *access) {
    const Expr *offset = access->access.offset, *index = NULL;
    for (size_t k = 0; k < expr_term_count(offset); k++) {
        ExprTerm term = expr_term(offset, k);
        if (!expr_has(term.monomial, EXPR_DATA))
            continue;
        if (index || term.monomial->kind != EXPR_DATA || term.coefficient < SHORTEST_ROW_BYTES)
            return NULL;
        index = term.monomial;
    }
    return index;
}

/* The offset with the number of the row in place of `index`; NULL unless the loops around it have known lengths. */
static const Expr *in_order(Former *former, const NodePlace *place, const Expr *index) {
    ExprPool *pool = former->pool;
    const Expr *row = expr_constant(pool, 0);
    VEC_EACH (around, place->path) {
        if ((*around)->kind != NODE_LOOP)
            continue;
        const Loop *loop = &(*around)->loop;
        const Expr *trips = with_means(former, loop->upper);
        if (trips->kind != EXPR_CONSTANT || !expr_is(loop->lower, 0) || loop->leaves_early)
            return NULL;
        if (expr_mentions(index, loop->iterator))
            row = expr_add(pool, expr_mul(pool, row, trips), loop->iterator);
    }
    if (former->nest->unknowns.items[index->value].kind == UNKNOWN_CURSOR)
        return with_means(former, place->node->access.orderly_offset);
    return expr_substitute(pool, place->node->access.offset, index, row);
}

/* Whether all accesses to the array go by `index`, so that none can meet another in a way that the order would hide. */
static bool is_only_index(const NodePlaces *all, const Array *array, const Expr *index) {
    VEC_EACH (place, *all)
        if (node_accesses(place->node, array) && row_index(place->node) != index)
            return false;
    return true;
}

/* Whether the rows have a factor in common, which tiles could reuse; and no declared size limits their number. */
static bool is_in_group(const NodePlaces *all, const NodePlace *row, const Expr *index) {
    const Node *rows = NULL;
    VEC_EACH (around, row->path)
        if ((*around)->kind == NODE_LOOP && expr_mentions(row->node->access.offset, (*around)->loop.iterator) &&
            (expr_mentions(index, (*around)->loop.iterator) || expr_has((*around)->loop.upper, EXPR_SIZE)))
            rows = *around;
    VEC_EACH (place, *all) {
        size_t at = list_index(&place->path, rows);
        if (rows && node_is_load(place->node) && at + 2 < place->path.count &&
            !expr_mentions(place->node->access.offset, rows->loop.iterator))
            return !row->node->access.array->bytes;
    }
    return false;
}

/* Where a list of rows is read makes no dependence, as long as nothing stores to it. */
static void order_lists(Former *former, const NodePlaces *all) {
    VEC_EACH (place, *all) {
        Access *access = node_is_load(place->node) ? &place->node->access : NULL;
        for (size_t k = 0; access && k < expr_term_count(access->offset); k++) {
            const Expr *index = expr_term(access->offset, k).monomial;
            if (index->kind == EXPR_DATA && former->nest->unknowns.items[index->value].kind == UNKNOWN_CURSOR &&
                !places_store_to(all, access->array))
                access->offset = access->orderly_offset = with_means(former, access->orderly_offset);
        }
    }
}

void order_chosen_rows(Former *former) {
    NodePlaces all = former_places(former, former->nest->body);
    const Expr **offsets = ARENA_ARRAY(former->arena, const Expr *, all.count);
    for (size_t k = 0; k < all.count; k++) {
        const Node *node = all.items[k].node;
        const Expr *index = node->kind == NODE_ACCESS ? row_index(node) : NULL;
        if (index && is_in_group(&all, &all.items[k], index) && is_only_index(&all, node->access.array, index))
            offsets[k] = in_order(former, &all.items[k], index);
    }
    for (size_t k = 0; k < all.count; k++) {
        Node *node = all.items[k].node;
        if (!offsets[k])
            continue;
        node->access.offset = node->access.orderly_offset = offsets[k];
        node->operands[1] = NULL;
        VEC_EACH (around, all.items[k].path)
            if ((*around)->kind == NODE_LOOP)
                (*around)->loop.upper = with_means(former, (*around)->loop.upper);
        const char *message = arena_printf(
            former->arena, "the best schedule assumes that data chooses distinct %ss of `%s`, in equal groups",
            language_terms(former->nest->language)->row, node->access.array->name);
        VEC_PUSH(former->arena, former->form.assumed, note_new(NOTE_INDEX_ASSUMED, node->loc, message, NULL));
    }
    if (former->form.assumed.count)
        order_lists(former, &all);
}
