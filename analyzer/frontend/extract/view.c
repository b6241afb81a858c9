#include "analyzer/frontend/extract/view.h"

#include "models/base/integer.h"
#include "models/base/text.h"
#include "models/nest/tree.h"

#include <string.h>

static const IrType pointer = {.kind = IR_POINTER, .precision = PRECISION_INT64, .bits = 64, .lanes = 1, .bytes = 8};

const Expr *view_field(Extractor *ex, Value descriptor, int64_t offset, const IrType *type) {
    const Expr *value = access_peek(ex, (Value){.expr = expr_offset(ex->pool, descriptor.expr, offset)}, type);
    return value ? value : opaque_value(ex, (Value){.varies = all_open_loops(ex)}, type).expr;
}

bool view_read(Extractor *ex, Value descriptor, ArrayView *view) {
    const IrType *word = integer_type(DESCRIPTOR_WORD), *byte = integer_type(1);
    if (!descriptor.expr || descriptor.expr == ex->zero)
        return false;
    const Expr *rank = view_field(ex, descriptor, DESCRIPTOR_RANK, byte),
               *type = view_field(ex, descriptor, DESCRIPTOR_TYPE, byte);
    const Expr *attribute = view_field(ex, descriptor, DESCRIPTOR_ATTRIBUTE, byte);
    if (rank->kind != EXPR_CONSTANT || type->kind != EXPR_CONSTANT || (uint64_t)rank->value > DESCRIPTOR_MAX_RANK)
        return false;
    *view = (ArrayView){view_field(ex, descriptor, DESCRIPTOR_BASE, &pointer),
                        view_field(ex, descriptor, DESCRIPTOR_ELEMENT_BYTES, word), (int)rank->value, (int)type->value,
                        .attribute = attribute->kind == EXPR_CONSTANT ? (int)attribute->value : DESCRIPTOR_OTHER};
    for (int k = 0; k < view->rank; k++) {
        view->lower[k] = view_field(ex, descriptor, descriptor_field(k, DIMENSION_LOWER), word);
        view->extent[k] = view_field(ex, descriptor, descriptor_field(k, DIMENSION_EXTENT), word);
        view->stride[k] = view_field(ex, descriptor, descriptor_field(k, DIMENSION_STRIDE), word);
    }
    return true;
}

static void set_field(Extractor *ex, Value descriptor, int64_t offset, const IrType *type, const Expr *value) {
    access_poke(ex, (Value){.expr = expr_offset(ex->pool, descriptor.expr, offset)}, type, (Value){.expr = value});
}

void view_set_word(Extractor *ex, Value descriptor, int64_t offset, const Expr *value) {
    set_field(ex, descriptor, offset, integer_type(DESCRIPTOR_WORD), value);
}

void view_write(Extractor *ex, Value descriptor, const ArrayView *view) {
    const IrType *word = integer_type(DESCRIPTOR_WORD), *byte = integer_type(1);
    ArrayView old;
    if (!view_read(ex, descriptor, &old) || old.rank != view->rank || old.type != view->type ||
        old.element_bytes != view->element_bytes) {
        set_field(ex, descriptor, DESCRIPTOR_ELEMENT_BYTES, word, view->element_bytes);
        set_field(ex, descriptor, DESCRIPTOR_RANK, byte, expr_constant(ex->pool, view->rank));
        set_field(ex, descriptor, DESCRIPTOR_TYPE, byte, expr_constant(ex->pool, view->type));
    }
    set_field(ex, descriptor, DESCRIPTOR_BASE, &pointer, view->base);
    for (int k = 0; k < view->rank; k++) {
        set_field(ex, descriptor, descriptor_field(k, DIMENSION_LOWER), word, view->lower[k]);
        set_field(ex, descriptor, descriptor_field(k, DIMENSION_EXTENT), word, view->extent[k]);
        set_field(ex, descriptor, descriptor_field(k, DIMENSION_STRIDE), word, view->stride[k]);
    }
}

void view_nullify(Extractor *ex, Value descriptor) { set_field(ex, descriptor, DESCRIPTOR_BASE, &pointer, ex->zero); }

const Expr *view_pack(Extractor *ex, ArrayView *view) {
    const Expr *bytes = view->element_bytes;
    for (int k = 0; k < view->rank; k++) {
        view->stride[k] = bytes;
        bytes = expr_mul(ex->pool, bytes, view->extent[k]);
    }
    return bytes;
}

const Expr *view_element_count(Extractor *ex, const ArrayView *view) {
    const Expr *count = ex->one;
    for (int k = 0; k < view->rank; k++)
        count = expr_mul(ex->pool, count, view->extent[k]);
    return count;
}

/* Elements */

static const IrType *real_type(Extractor *ex, int64_t bytes) {
    Precision precision = bytes == 2   ? PRECISION_FP16
                          : bytes == 4 ? PRECISION_FP32
                          : bytes == 8 ? PRECISION_FP64
                                       : PRECISION_FP128;
    IrType type = {IR_FLOAT, precision, 8 * (int)bytes, 1, .bytes = bytes};
    return arena_copy(&ex->scratch, &type, sizeof type);
}

/* Both parts of a complex number, and all of a structure or a text, move as the lanes of one vector. */
const IrType *view_element_type(Extractor *ex, const ArrayView *view) {
    enum { LONGEST_ELEMENT_BYTES = 4096 };
    int64_t bytes = view->element_bytes->kind == EXPR_CONSTANT ? view->element_bytes->value : 0;
    if (bytes <= 0 || bytes > LONGEST_ELEMENT_BYTES)
        return NULL;
    bool is_real = view->type >= DESCRIPTOR_REAL && view->type < DESCRIPTOR_LOGICAL;
    int64_t part = is_real ? bytes >> (view->type >= DESCRIPTOR_COMPLEX) : int_gcd(bytes, DESCRIPTOR_WORD);
    const IrType *scalar = is_real ? real_type(ex, part) : integer_type(part);
    if (part == bytes)
        return scalar;
    IrType *whole = arena_copy(&ex->scratch, scalar, sizeof *scalar);
    whole->lanes = (int)(bytes / part);
    whole->bytes = bytes;
    return whole;
}

static Value element_address(Extractor *ex, const ArrayView *view, const Expr *const *at) {
    const Expr *address = view->base;
    for (int k = 0; k < view->rank; k++)
        address = expr_add(ex->pool, address, expr_mul(ex->pool, at[k], view->stride[k]));
    return (Value){.expr = address};
}

Value view_load(Extractor *ex, const ArrayView *view, const Expr *const *at) {
    Value address = element_address(ex, view, at);
    temporaries_note_element(ex, address.expr, at, view->rank);
    return access_load(ex, address, view_element_type(ex, view), (AccessFlags){0});
}

void view_store(Extractor *ex, const ArrayView *view, const Expr *const *at, Value value) {
    Value address = element_address(ex, view, at);
    temporaries_note_element(ex, address.expr, at, view->rank);
    access_store(ex, address, view_element_type(ex, view), value, (AccessFlags){0});
}

ElementLoops elements_begin(Extractor *ex, const char *label, int rank, const Expr *const *extents) {
    ElementLoops loops = {.rank = rank};
    for (int k = rank; k-- > 0;) {
        loops.scopes[k] = enter_implied_loop(ex, label ? LOOP_LIBRARY : LOOP_SOURCE, label, extents[k], &loops.at[k]);
        if (!ex->probes)
            ex->loops[ex->depth - 1]->loop.reorder = false;
    }
    return loops;
}

Value elements_carry(Extractor *ex, ElementLoops *loops, const IrType *type) {
    Value carried = {.source = ex->probes ? &ex->probe_node : NULL, .varies = all_open_loops(ex)};
    for (int k = loops->rank; k-- > 0 && !ex->probes;) {
        Node *loop = ex->loops[ex->depth - 1 - k], *scalar = nest_new_node(ex->arena, ex->nest, NODE_SCALAR, ex->loc);
        scalar->call = ex->frame->call;
        scalar->scalar = (Scalar){NULL, type->precision, loop};
        scalar->operands[0] = carried.source;
        VEC_PUSH(ex->arena, loop->loop.scalars, scalar);
        carried.source = loops->scalars[k] = scalar;
    }
    return opaque_value(ex, carried, type);
}

Value elements_end(Extractor *ex, const ElementLoops *loops, Value next) {
    for (int k = 0; k < loops->rank; k++) {
        leave_loop(ex, loops->scopes[k]);
        if (loops->scalars[k]) {
            loops->scalars[k]->operands[1] = next.source;
            next.source = loops->scalars[k];
        }
    }
    return (Value){.source = next.source, .varies = all_open_loops(ex)};
}

/* Descriptors from outside */

static Size *open_extent(Extractor *ex, const Expr *extent) {
    Size *size = extent->kind == EXPR_SIZE ? &ex->nest->sizes.items[extent->value] : NULL;
    bool is_followed = false;
    VEC_EACH (other, ex->nest->sizes)
        is_followed |= size && size_followed(other) == (size_t)extent->value;
    return size && size->is_extent && !size->fallback && !is_followed && !given_size_of(ex, size) ? size : NULL;
}

static bool can_be_followed(const Extractor *ex, const Expr *extent) {
    return extent->kind == EXPR_SIZE && !ex->nest->sizes.items[extent->value].fallback;
}

void view_conform(Extractor *ex, const Expr *a, const Expr *b) {
    if (a == b)
        return;
    if (open_extent(ex, a) && can_be_followed(ex, b))
        open_extent(ex, a)->fallback = b;
    else if (open_extent(ex, b) && can_be_followed(ex, a))
        open_extent(ex, b)->fallback = a;
}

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
    const char *path = element && start < element->bytes ? strchr(object_place(ex, object, start).path, '%') : NULL;
    return path ? arena_printf(&ex->scratch, "%s(:)%s", object->array->name, path) : NULL;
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
        return given_size_of(ex, &size) ? new_size(ex, size) : ex->one;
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

void view_note_layouts(Extractor *ex) {
    declare_sizes(ex);
    note_layout(ex, has_own_bounds, "to have lower bounds of 1, unless they are given", "--set 'lbound(NAME,DIM)=N'");
    note_layout(ex, may_be_strided, "to be contiguous", NULL);
}
