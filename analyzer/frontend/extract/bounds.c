/* bounds.c: one unknown for a bound that is data, however many loops it bounds.
 *
 * Each loop keeps a size of its own, which `--trips` can give and which tells rewrites that it is only a mean. The
 * bound becomes one more size, which those fall back on. */
#include "analyzer/frontend/extract/extractor.h"

#include "models/base/text.h"
#include "models/nest/short_names.h"

/* One value of data; or the entries of one array, or of one field in it, between two stores. */
typedef struct {
    const IrVariable *variable; /* the first that holds it, or NULL */
    StringList names;           /* of all that do */
    size_t unknown;
    int loops;
    const Expr *size;
} DataBound;

typedef struct {
    DataBound *bound; /* NULL once the loop has run to different bounds */
    int64_t offset;   /* its trips are so many more */
} BoundUse;

static DataBound *bound_of(Extractor *ex, const Expr *data) {
    const Expr *key[2] = {ex->zero, ex->zero};
    if (ex->unknowns.items[data->value].loaded_from && data->count >= 2) {
        key[0] = is_fixed(data->args[0]) ? data->args[0] : expr_constant(ex->pool, expr_constant_term(data->args[0]));
        key[1] = data->args[1];
    }
    const Expr *kind = expr_data(ex->pool, (size_t)data->value, key, COUNT_OF(key));
    DataBound *bound = map_get(&ex->data_bounds, kind);
    if (!bound) {
        bound = ARENA_NEW(&ex->scratch, DataBound);
        bound->unknown = (size_t)data->value;
        map_put(&ex->scratch, &ex->data_bounds, kind, bound);
    }
    return bound;
}

void bounds_name(Extractor *ex, const Expr *data, const IrVariable *variable) {
    if (ex->probes)
        return;
    DataBound *bound = bound_of(ex, data);
    bound->variable = bound->variable ? bound->variable : variable;
    strings_add_once(&ex->scratch, &bound->names, variable->name);
}

void bounds_record(Extractor *ex, const Expr *trips, const Expr *count) {
    if (ex->probes)
        return;
    BoundUse use = {0};
    const Expr *data = count ? expr_offset(ex->pool, count, -expr_constant_term(count)) : NULL;
    if (data && data->kind == EXPR_DATA)
        use = (BoundUse){bound_of(ex, data), expr_constant_term(count)};
    BoundUse *known = map_get(&ex->data_bounds, trips);
    if (!known)
        map_put(&ex->scratch, &ex->data_bounds, trips, arena_copy(&ex->scratch, &use, sizeof use));
    else if (known->bound != use.bound || known->offset != use.offset)
        known->bound = NULL;
}

static const BoundUse *use_of(Extractor *ex, size_t index) {
    const Size *size = &ex->nest->sizes.items[index];
    const BoundUse *use =
        size->kind == SIZE_TRIPS && size->used ? map_get(&ex->data_bounds, expr_size(ex->pool, index)) : NULL;
    return use && use->bound ? use : NULL;
}

/* `own_sizes` counts those that the nest had before any bound became one. */
static const Expr *size_of_bound(Extractor *ex, DataBound *bound, size_t own_sizes) {
    const UnknownFacts *facts = &ex->unknowns.items[bound->unknown];
    if (bound->size || (!bound->variable && !facts->loaded_from))
        return bound->size;
    Size size = {.name = bound->variable ? bound->variable->name
                                         : arena_printf(ex->arena, "%s[]", facts->loaded_from->array->name),
                 .loc = bound->variable ? bound->variable->loc : facts->loc,
                 .bits = 64};
    bool is_taken = false;
    for (size_t s = 0; s < own_sizes; s++)
        is_taken = is_taken || size_name_fit(&ex->nest->sizes.items[s], size.name) <= FIT_ALIAS;
    if (is_taken)
        size.name = arena_printf(ex->arena, "%s@%d", size.name, size.loc.line);
    strings_append(ex->arena, &size.locals, bound->names.items, bound->names.count);
    return bound->size = new_size(ex, size);
}

void bounds_share(Extractor *ex) {
    size_t count = ex->nest->sizes.count;
    for (size_t s = 0; s < count; s++)
        if (use_of(ex, s))
            use_of(ex, s)->bound->loops++;
    for (size_t s = 0; s < count; s++) {
        const BoundUse *use = use_of(ex, s);
        const Expr *shared = use && use->bound->loops > 1 ? size_of_bound(ex, use->bound, count) : NULL;
        if (shared)
            ex->nest->sizes.items[s].fallback = expr_offset(ex->pool, shared, use->offset);
        else if (use && !use->offset)
            strings_append(ex->arena, &ex->nest->sizes.items[s].locals, use->bound->names.items,
                           use->bound->names.count);
    }
}
