/* shapes.c: the shapes of Fortran's arrays that come from outside, which are sizes. */
#include "analyzer/frontend/extract/view.h"

#include "models/base/text.h"
#include "models/nest/tree.h"

#include <string.h>

/* Conformance */

static bool is_open_extent(const Extractor *ex, const Expr *e) {
    const Size *size = e->kind == EXPR_SIZE ? &ex->nest->sizes.items[e->value] : NULL;
    return size && size->is_extent && !size->fallback && !given_size_of(ex, size);
}

static const Expr *leader_of(const Extractor *ex, const Expr *e) {
    const Size *size = e->kind == EXPR_SIZE ? &ex->nest->sizes.items[e->value] : NULL;
    return size && size->is_extent && size->fallback ? size->fallback : e;
}

static bool can_be_followed(const Extractor *ex, const Expr *e) {
    return e->kind == EXPR_SIZE && !ex->nest->sizes.items[e->value].fallback;
}

static void follow(Extractor *ex, const Expr *extent, const Expr *leader) {
    VEC_EACH (size, ex->nest->sizes)
        if (size->fallback)
            size->fallback = expr_substitute(ex->pool, size->fallback, extent, leader);
    ex->nest->sizes.items[extent->value].fallback = leader;
}

static void find_switch(const Expr *test, void *found) { *(bool *)found |= !depends_on_loops(test); }

/* Whether nothing but the counters of loops decides that this point is reached. */
static bool surely_runs(Extractor *ex) {
    const Expr *facts = facts_here(ex);
    bool has_switch = depends_on_data(facts);
    expr_each(facts, EXPR_ZERO, find_switch, &has_switch);
    expr_each(facts, EXPR_NONNEGATIVE, find_switch, &has_switch);
    return !has_switch;
}

const Expr *view_conform(Extractor *ex, const Expr *a, const Expr *b) {
    const Expr *first = leader_of(ex, a), *second = leader_of(ex, b);
    if (first != second && surely_runs(ex)) {
        if (is_open_extent(ex, first) && can_be_followed(ex, second))
            follow(ex, first, second);
        else if (is_open_extent(ex, second) && can_be_followed(ex, first))
            follow(ex, second, first);
    }
    return is_open_extent(ex, b) && !is_open_extent(ex, leader_of(ex, a)) ? a : b;
}

/* Fields */

static int type_code(const SourceType *element) {
    return !element || element->kind == SOURCE_RECORD ? DESCRIPTOR_DERIVED
           : element->is_character                    ? DESCRIPTOR_CHARACTER
           : element->is_complex                      ? DESCRIPTOR_COMPLEX
           : element->is_real                         ? DESCRIPTOR_REAL
                                                      : DESCRIPTOR_INTEGER;
}

/* The bytes from DESCRIPTOR_VERSION on, as a little-endian word. */
static uint64_t head_of(const SourceDescriptor *descriptor) {
    return (uint64_t)descriptor->rank << 8 * (DESCRIPTOR_RANK - DESCRIPTOR_VERSION) |
           (uint64_t)type_code(descriptor->element) << 8 * (DESCRIPTOR_TYPE - DESCRIPTOR_VERSION) |
           (uint64_t)descriptor->attribute << 8 * (DESCRIPTOR_ATTRIBUTE - DESCRIPTOR_VERSION);
}

static Size dimension_size(Extractor *ex, const char *inquiry, const char *array, int dimension, int rank) {
    Size size = {.name = arena_printf(ex->arena, "%s(%s,%d)", inquiry, array, dimension + 1),
                 .loc = ex->loc,
                 .bits = 64,
                 .language = LANGUAGE_FORTRAN};
    if (rank == 1) {
        VEC_PUSH(ex->arena, size.aliases, size.name);
        size.name = arena_printf(ex->arena, "%s(%s)", inquiry, array);
    }
    return size;
}

/* `f(:)%u`, if `start` is in the first element of an array of structures; else NULL. */
static const char *common_name(Extractor *ex, const Object *object, int64_t start) {
    const SourceType *element = object->type->kind == SOURCE_ARRAY ? object->type->element : NULL;
    return element && start < element->bytes ? rows_name(ex, object, object_place(ex, object, start)) : NULL;
}

static Size shape_size(Extractor *ex, const char *inquiry, const Object *object, SourcePlace place, int dimension) {
    int rank = place.descriptor->rank;
    Size size = dimension_size(ex, inquiry, place_name(ex, object, place.container_offset), dimension, rank);
    const char *all = common_name(ex, object, place.container_offset);
    if (all) {
        Size common = dimension_size(ex, inquiry, all, dimension, rank);
        strings_append(ex->arena, &size.aliases, common.aliases.items, common.aliases.count);
        VEC_PUSH(ex->arena, size.aliases, common.name);
    }
    return size;
}

const Expr *view_initial_field(Extractor *ex, Object *object, int64_t offset, SourcePlace place, const IrType *type) {
    const SourceDescriptor *descriptor = place.descriptor;
    const IrType *word = integer_type(DESCRIPTOR_WORD);
    int64_t start = place.container_offset, within = offset - start;
    const char *array = place_name(ex, object, start);
    if (within >= DESCRIPTOR_VERSION && within < DESCRIPTOR_DIMENSIONS)
        return integer_constant(ex, head_of(descriptor) >> 8 * (within - DESCRIPTOR_VERSION), type->bits);
    if (within == DESCRIPTOR_ELEMENT_BYTES && descriptor->is_polymorphic && descriptor->rank)
        emit_note(ex, NOTE_VALUE_NOT_MODELLED, NULL, "analyse a caller that passes it",
                  "the elements of `%s` are assumed to have the size of their declared type", array);
    if (within == DESCRIPTOR_ELEMENT_BYTES && descriptor->element && descriptor->element->bytes)
        return expr_constant(ex->pool, descriptor->element->bytes);
    if (within == DESCRIPTOR_ELEMENT_BYTES)
        return new_size(ex, (Size){.name = arena_printf(ex->arena, "len(%s)", array), .loc = ex->loc, .bits = 64});
    int64_t index = (within - DESCRIPTOR_DIMENSIONS) / DESCRIPTOR_WORD;
    int dimension = (int)(index / DIMENSION_WORDS);
    if (within < DESCRIPTOR_DIMENSIONS || dimension >= descriptor->rank)
        return ex->zero;
    if (index % DIMENSION_WORDS == DIMENSION_EXTENT) {
        Size size = shape_size(ex, "size", object, place, dimension);
        size.is_extent = true;
        return new_size(ex, size);
    }
    if (index % DIMENSION_WORDS == DIMENSION_LOWER) {
        Size size = shape_size(ex, "lbound", object, place, dimension);
        Size negated = shape_size(ex, "-lbound", object, place, dimension);
        const Setting *plain = given_size_of(ex, &size), *below = given_size_of(ex, &negated);
        if (below && (!plain || below->from < plain->from))
            return expr_scale(ex->pool, new_size(ex, negated), -1);
        return plain ? new_size(ex, size) : ex->one;
    }
    if (!dimension)
        return initial_value(ex, object, expr_constant(ex->pool, start + DESCRIPTOR_ELEMENT_BYTES), word);
    return expr_mul(
        ex->pool,
        initial_value(ex, object, expr_constant(ex->pool, start + descriptor_field(dimension - 1, DIMENSION_STRIDE)),
                      word),
        initial_value(ex, object, expr_constant(ex->pool, start + descriptor_field(dimension - 1, DIMENSION_EXTENT)),
                      word));
}

static const Expr *shape_field(Extractor *ex, Object *object, SourcePlace place, int dimension, DimensionWord word) {
    return initial_value(ex, object,
                         expr_constant(ex->pool, place.container_offset + descriptor_field(dimension, word)),
                         integer_type(DESCRIPTOR_WORD));
}

/* Its sizes go by their last alias from now on: see shape_size. */
const Expr *view_common_field(Extractor *ex, Object *object, int64_t offset, const IrType *type) {
    SourcePlace place = object_place(ex, object, offset);
    for (int k = 0; k < place.descriptor->rank && common_name(ex, object, place.container_offset); k++)
        for (DimensionWord word = DIMENSION_LOWER; word <= DIMENSION_EXTENT; word++) {
            const Expr *field = shape_field(ex, object, place, k, word);
            Size *size = field->kind == EXPR_SIZE ? &ex->nest->sizes.items[field->value] : NULL;
            if (!size || !size->aliases.count || strstr(size->name, "(:)%"))
                continue;
            const char *first = size->name;
            size->name = VEC_LAST(size->aliases);
            VEC_LAST(size->aliases) = first;
        }
    return initial_value(ex, object, expr_constant(ex->pool, offset), type);
}

/* The finished nest */

static void note_layout(Extractor *ex, bool is_own(const SourceDescriptor *descriptor), const char *claim,
                        const char *remedy) {
    enum { MOST_NAMED = 4 };
    StringList names = {0};
    VEC_EACH (object, ex->objects)
        if ((*object)->described_by && (*object)->described_by->rank && is_own((*object)->described_by) &&
            (*object)->in_memory)
            strings_add_once(&ex->scratch, &names, (*object)->array->name);
    if (!names.count)
        return;
    size_t count = names.count;
    names.count = count > MOST_NAMED ? MOST_NAMED - 1 : count;
    const char *others = count > names.count ? arena_printf(&ex->scratch, " and %zu more", count - names.count) : "";
    Node *node = nest_new_node(ex->arena, ex->nest, NODE_NOTE, ex->nest->loc);
    node->note = note_new(NOTE_LAYOUT_TAKEN, node->loc,
                          arena_printf(ex->arena, "`%s`%s %s taken %s", strings_join(&ex->scratch, &names, "`, `"),
                                       others, count > 1 ? "are" : "is", claim),
                          remedy);
    list_insert(ex->arena, &ex->nest->body, 0, node);
}

static bool may_be_strided(const SourceDescriptor *descriptor) {
    return descriptor->attribute != DESCRIPTOR_ALLOCATABLE;
}
static bool has_own_bounds(const SourceDescriptor *descriptor) { return descriptor->attribute != DESCRIPTOR_OTHER; }

static void declare_shape(Extractor *ex, Object *object, SourcePlace place) {
    for (int k = 0; place.descriptor && k < place.descriptor->rank; k++)
        for (DimensionWord word = DIMENSION_LOWER; word <= DIMENSION_EXTENT; word++)
            shape_field(ex, object, place, k, word);
}

/* Integer arguments, and the shapes of the arrays that were met, can be given even if the code never reads them. */
static void declare_sizes(Extractor *ex) {
    for (size_t k = 0; k < ex->objects.count; k++) {
        Object *object = ex->objects.items[k];
        const SourceType *type = object->type;
        if (!type || type->language != LANGUAGE_FORTRAN)
            continue;
        for (size_t read = 0, count = object->read_places.count; read < count; read++)
            if (object->read_places.items[read].offset->kind == EXPR_CONSTANT && object->array->kind != ARRAY_LOCAL)
                declare_shape(ex, object, object_place(ex, object, object->read_places.items[read].offset->value));
        if (object->array->kind != ARRAY_ARGUMENT)
            continue;
        if (type->descriptor)
            declare_shape(ex, object, object_place(ex, object, 0));
        else if (type->kind == SOURCE_SCALAR && !type->is_real && !type->is_character && !object->read_places.count &&
                 type->bytes <= DESCRIPTOR_WORD && !object->is_set_up)
            initial_value(ex, object, ex->zero, integer_type(type->bytes));
    }
}

void view_finish_shapes(Extractor *ex) {
    declare_sizes(ex);
    note_layout(ex, has_own_bounds, "to have lower bounds of 1, unless they are given", "--set 'lbound(NAME,DIM)=N'");
    note_layout(ex, may_be_strided, "to be contiguous", NULL);
}
