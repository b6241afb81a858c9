#include "analyzer/verify/inputs.h"

#include "analyzer/frontend/ir/descriptor.h"
#include "analyzer/verify/extents.h"
#include "analyzer/verify/reach.h"
#include "models/base/integer.h"
#include "models/base/map.h"
#include "models/base/text.h"

#include <math.h>
#include <string.h>

enum {
    POINTER_BYTES = 8,
    SPARE_BYTES = 64 << 10, /* for a pointer that the nest does not use */
    MOST_DEPTH = 5,         /* of pointers followed */
    LONGEST_FIELD_ARRAY = 64,
    SMALL_INDICES = 100,
    NONE = -1,
    FLANG_DESCRIPTOR_VERSION = 20180515,
};

/* Some bytes in a block, which may repeat as the items of an array do. */
typedef struct {
    int64_t block, offset, count, stride;
} Place;

typedef struct {
    Arena *arena;
    const Nest *nest;
    const Bindings *bindings;
    const ArrayExtent *extents;
    Map blocks;  /* from the name of an array to its slot, plus one */
    Map globals; /* that have slots, by symbol */
    int64_t index_range, largest_bytes;
    int depth;
    Inputs inputs;
} Planner;

static int64_t add_slot(Planner *p, Place place, Slot slot) {
    slot.parent = place.block;
    slot.offset = place.offset;
    slot.count = place.count;
    slot.stride = place.stride;
    VEC_PUSH(p->arena, p->inputs.slots, slot);
    return (int64_t)p->inputs.slots.count - 1;
}

static int64_t size_named(const Planner *p, const char *name) {
    for (size_t s = 0; s < p->nest->sizes.count; s++)
        if (text_equal(p->nest->sizes.items[s].name, name))
            return (int64_t)s;
    return NONE;
}

static const ArrayExtent *array_named(const Planner *p, const char *name) {
    VEC_EACH (array, p->nest->arrays)
        if (text_equal((*array)->name, name) && (*array)->kind != ARRAY_LOCAL && p->extents[(*array)->index].is_touched)
            return &p->extents[(*array)->index];
    return NULL;
}

static bool begins_name(const char *name, const char *prefix) {
    if (text_starts_with(name, "size(") || text_starts_with(name, "lbound(") || text_starts_with(name, "len("))
        name = strchr(name, '(') + 1;
    return text_starts_with(name, prefix) && strchr("-.[%(,)", name[strlen(prefix)]);
}

/* Whether the nest uses what has this name, or anything reached through it. */
static bool is_wanted(const Planner *p, const char *name) {
    VEC_EACH (size, p->nest->sizes)
        if (begins_name(size->name, name))
            return true;
    VEC_EACH (array, p->nest->arrays)
        if (begins_name((*array)->name, name))
            return true;
    return false;
}

static bool is_fortran(const Planner *p) { return p->nest->language == LANGUAGE_FORTRAN; }

static void add_size_slot(Planner *p, Place place, int64_t size, int64_t unit, Slot slot) {
    slot.value = p->bindings->sizes[size].value * unit;
    if (is_fortran(p) && p->depth <= 1) /* it may be read from input; what lies deeper may be freed */
        slot.other = p->nest->sizes.items[size].used;
    size_t index = (size_t)add_slot(p, place, slot);
    VEC_PUSH(p->arena, p->inputs.sizes, (SizeSlot){(size_t)size, index, unit});
}

static void add_filling(Planner *p, int64_t block, const ArrayExtent *extent, int64_t bytes) {
    int64_t item = int_max(1, precision_bits(extent->element) / 8), before = extent->before_bytes / item;
    Slot slot = {SLOT_INDICES, .bytes = item,
                 .value = item > 1 ? p->index_range : int_min(p->index_range, SMALL_INDICES)};
    if (!precision_is_integer(extent->element))
        slot = (Slot){SLOT_REALS, .bytes = item, .value = p->nest->branches.count > 0};
    else if (extent->ramp > 0)
        slot = (Slot){SLOT_RAMP, .bytes = item, .step = llround(extent->ramp * 1024)};
    add_slot(p, (Place){block, -before * item, before + bytes / item, item}, slot);
}

static int64_t bytes_of(const SourceType *type) { return type && type->bytes ? type->bytes : 1; }

static const SourceType *item_of(const SourceType *type) {
    while (type && type->kind == SOURCE_ARRAY)
        type = type->element;
    return type;
}

typedef VEC(int64_t) Offsets;

static void list_scalars(Arena *arena, const SourceType *type, int64_t offset, Offsets *offsets) {
    if (!type)
        return;
    if (type->kind == SOURCE_RECORD && !type->descriptor) {
        VEC_EACH (member, type->members)
            list_scalars(arena, member->type, offset + member->offset, offsets);
    } else if (type->kind != SOURCE_ARRAY) {
        VEC_PUSH(arena, *offsets, offset);
    } else if (type->bytes / bytes_of(item_of(type)) <= LONGEST_FIELD_ARRAY) {
        for (int64_t at = 0; at < type->bytes; at += bytes_of(type->element))
            list_scalars(arena, type->element, offset + at, offsets);
    }
}

static void add_scalar(Planner *p, Place place, const char *name, SourcePlace field);

/* `name` is that of the object, or of the pointer to it if `by_pointer`. */
static void add_fields(Planner *p, int64_t block, const char *name, const SourceType *type, bool by_pointer) {
    Offsets offsets = {0};
    list_scalars(p->arena, type, 0, &offsets);
    VEC_EACH (offset, offsets) {
        SourcePlace field = source_place_at(p->arena, type, *offset);
        const char *own = arena_printf(p->arena, "%s%s%s", name, by_pointer ? "[0]" : "", field.path);
        if (*field.path == '.' && (by_pointer || text_equal(name, "this")))
            own = text_equal(name, "this") ? field.path + 1 : arena_printf(p->arena, "%s->%s", name, field.path + 1);
        own += *field.path == '%' && !*name; /* the variables of a host */
        if (field.type && (field.type->kind == SOURCE_SCALAR || is_fortran(p) || is_wanted(p, own)))
            add_scalar(p, (Place){block, *offset, 1, 0}, own, field);
    }
}

static int64_t add_block(Planner *p, Place place, const char *name, const SourceType *pointer, int64_t least_bytes);

/* In an array of pointers, or of records that hold them, each item points at its own row of one block. */
static void add_rows(Planner *p, int64_t table, const char *name, const SourceType *item, int64_t count) {
    Offsets offsets = {0};
    list_scalars(p->arena, item, 0, &offsets);
    VEC_EACH (offset, offsets) {
        SourcePlace field = source_place_at(p->arena, item, *offset);
        const char *rows = arena_printf(p->arena, "%s[]%s", name, *field.path == '.' ? field.path : "");
        int64_t pitch = size_named(p, arena_printf(p->arena, "pitch(%s)", rows));
        if (!source_type_points(field.type) || field.descriptor || pitch == NONE)
            continue;
        Place place = {table, *offset, count, bytes_of(item)};
        Slot slot = {SLOT_POINTER, .bytes = POINTER_BYTES, .step = p->bindings->sizes[pitch].value};
        intptr_t known = (intptr_t)map_get_string(&p->blocks, rows);
        slot.other = known ? known - 1 : add_block(p, (Place){.block = NONE}, rows, field.type, 0);
        int64_t length = size_named(p, arena_printf(p->arena, "%s.size()", rows));
        if (field.role == ROLE_CONTAINER_END && length != NONE)
            add_size_slot(p, place, length, bytes_of(field.type->element), slot);
        else
            add_slot(p, place, slot);
    }
}

static void add_contents(Planner *p, int64_t block, const char *name, const SourceType *type, int64_t bytes,
                         bool by_pointer) {
    const ArrayExtent *extent = type && type->descriptor ? NULL : array_named(p, name);
    const SourceType *item = item_of(type);
    bool holds_links = item && (item->kind == SOURCE_RECORD || source_type_points(item));
    if (extent && is_fortran(p) && item && item->is_bool)
        add_slot(p, (Place){block, 0, bytes / bytes_of(item), item->bytes},
                 (Slot){SLOT_INDICES, .bytes = item->bytes, .value = 2});
    else if (extent && !(holds_links && precision_is_integer(extent->element)))
        add_filling(p, block, extent, bytes);
    else if (is_fortran(p) && type && type->is_real && !type->is_complex)
        add_slot(p, (Place){block, 0, 1, 0}, (Slot){SLOT_REALS, .bytes = type->bytes});
    if (p->depth == MOST_DEPTH)
        return;
    p->depth++;
    add_fields(p, block, name, type, by_pointer);
    if (holds_links)
        add_rows(p, block, name, item, int_ceil_div(bytes, bytes_of(item)));
    p->depth--;
}

static int64_t add_block(Planner *p, Place place, const char *name, const SourceType *pointer, int64_t least_bytes) {
    const SourceType *type = pointer ? pointer->element : NULL;
    const ArrayExtent *extent = type && type->descriptor ? NULL : array_named(p, name);
    int64_t bytes = extent ? extent->bytes : type ? SPARE_BYTES : p->largest_bytes;
    bytes = int_max(int_max(bytes, least_bytes), bytes_of(type));

    int64_t before = extent ? extent->before_bytes : 0;
    int64_t block = add_slot(p, place, (Slot){SLOT_BLOCK, .bytes = POINTER_BYTES, .value = bytes, .other = before});
    p->inputs.bytes += (double)bytes + (double)before;
    map_put_string(p->arena, &p->blocks, name, (void *)(intptr_t)(block + 1));
    add_contents(p, block, name, type, bytes, !pointer || pointer->kind == SOURCE_POINTER);
    return block;
}

/* A pointer may be the end of another's array: a container's, or that of a size named `end-begin`. */
static bool add_end(Planner *p, Place place, const char *name, SourcePlace field) {
    int64_t size = size_named(p, arena_printf(p->arena, "%s.size()", name));
    intptr_t start = field.role == ROLE_CONTAINER_END ? (intptr_t)map_get_string(&p->blocks, name) : 0;
    for (size_t s = 0; !start && s < p->nest->sizes.count; s++) {
        const char *other = p->nest->sizes.items[s].name;
        if (text_starts_with(other, name) && other[strlen(name)] == '-') {
            start = (intptr_t)map_get_string(&p->blocks, other + strlen(name) + 1);
            size = (int64_t)s;
        }
    }
    if (!start)
        return false;
    Slot slot = {SLOT_POINTER, .bytes = POINTER_BYTES, .value = p->inputs.slots.items[start - 1].value,
                 .other = start - 1};
    if (size == NONE)
        add_slot(p, place, slot);
    else
        add_size_slot(p, place, size, bytes_of(field.type->element), slot);
    return true;
}

/* Descriptors */

/* Flang's codes, which count up with the size. */
static int64_t type_code_of(const SourceType *element) {
    enum { INTEGER_1 = 7, LOGICAL_2 = 13, REAL_4 = 27, COMPLEX_4 = 34, DERIVED = 42 };
    if (!element || element->kind == SOURCE_RECORD || element->is_character)
        return element && element->is_character ? DESCRIPTOR_CHARACTER : DERIVED;
    int doublings = __builtin_ctzll((uint64_t)bytes_of(element));
    return element->is_complex ? COMPLEX_4 + doublings - 3
           : element->is_real  ? REAL_4 + doublings - 2
           : !element->is_bool ? INTEGER_1 + doublings
           : doublings         ? LOGICAL_2 + doublings - 1
                               : DESCRIPTOR_LOGICAL;
}

static int64_t inquiry_size(const Planner *p, const char *inquiry, const char *array, int dimension, int rank) {
    return size_named(p, rank == 1 ? arena_printf(p->arena, "%s(%s)", inquiry, array)
                                   : arena_printf(p->arena, "%s(%s,%d)", inquiry, array, dimension + 1));
}

/* Returns its value, which is that of `size` unless that is NONE. */
static int64_t add_word(Planner *p, Place descriptor, int64_t offset, int64_t size, int64_t value) {
    Place place = {descriptor.block, descriptor.offset + offset, 1, 0};
    Slot slot = {SLOT_INTEGER, .bytes = DESCRIPTOR_WORD, .value = value};
    if (size == NONE)
        add_slot(p, place, slot);
    else
        add_size_slot(p, place, size, 1, slot);
    return VEC_LAST(p->inputs.slots).value;
}

/* The array is contiguous. An extent that is no size is 1, but for the last, which takes in all that is touched. An
 * allocatable or a pointer that the nest does not find in use has no memory. */
static void add_described(Planner *p, Place place, const char *name, SourcePlace field) {
    const SourceDescriptor *descriptor = field.descriptor;
    const ArrayExtent *extent = array_named(p, name);
    int rank = descriptor->rank;
    add_word(p, place, DESCRIPTOR_VERSION, NONE,
             FLANG_DESCRIPTOR_VERSION | (int64_t)rank << 8 * (DESCRIPTOR_RANK - DESCRIPTOR_VERSION) |
                 type_code_of(descriptor->element) << 8 * (DESCRIPTOR_TYPE - DESCRIPTOR_VERSION) |
                 (int64_t)descriptor->attribute << 8 * (DESCRIPTOR_ATTRIBUTE - DESCRIPTOR_VERSION));
    int64_t bytes = add_word(p, place, DESCRIPTOR_ELEMENT_BYTES, size_named(p, arena_printf(p->arena, "len(%s)", name)),
                             bytes_of(descriptor->element));
    DescribedInput input = {name, .first_word = p->inputs.slots.count, .rank = rank, .element_bytes = bytes};
    bool is_in_use = descriptor->attribute == DESCRIPTOR_OTHER;
    VEC_EACH (array, p->nest->arrays)
        is_in_use |= (*array)->kind == ARRAY_INDIRECT && begins_name((*array)->name, name) &&
                     p->extents[(*array)->index].is_touched;
    for (int k = 0; k < rank; k++) {
        int64_t lower = inquiry_size(p, "lbound", name, k, rank), size = inquiry_size(p, "size", name, k, rank);
        if (size != NONE && !p->nest->sizes.items[size].used)
            size = NONE;
        is_in_use |= size != NONE;
        input.has_own_bounds |= descriptor->attribute != DESCRIPTOR_OTHER && lower == NONE;
        add_word(p, place, descriptor_field(k, DIMENSION_LOWER), lower, 1);
        int64_t count = add_word(p, place, descriptor_field(k, DIMENSION_EXTENT), size,
                                 extent && k + 1 == rank ? int_ceil_div(extent->bytes, int_max(bytes, 1)) : 1);
        add_word(p, place, descriptor_field(k, DIMENSION_STRIDE), NONE, bytes);
        bytes = (int64_t)fmin((double)bytes * (double)count, 0x1p60);
    }
    if (!is_in_use)
        return;
    add_block(p, place, name, field.type, bytes);
    if (extent)
        VEC_PUSH(p->arena, p->inputs.described, input);
}

static void add_scalar(Planner *p, Place place, const char *name, SourcePlace field) {
    if (field.descriptor) {
        add_described(p, place, name, field);
        return;
    }
    const char *length = arena_printf(p->arena, "%s.size()", name);
    if (source_type_points(field.type)) {
        int64_t size = size_named(p, length);
        if (!add_end(p, place, name, field))
            add_block(p, place, name, field.type,
                      size == NONE ? 0 : p->bindings->sizes[size].value * bytes_of(field.type->element));
        return;
    }
    int64_t size = size_named(p, field.role == ROLE_CONTAINER_SIZE ? length : name);
    if (size != NONE && field.type->bytes <= RUN_ARGUMENT_BYTES)
        add_size_slot(p, place, size, 1, (Slot){SLOT_INTEGER, .bytes = field.type->bytes});
}

static void add_parameter(Planner *p, const IrParameter *parameter, int64_t offset) {
    const IrVariable *variable = parameter->variable;
    Place place = {0, offset, 1, 0};
    if (!ir_is_scalar_integer(parameter->type))
        return;
    int64_t length = !variable && is_fortran(p) ? size_named(p, parameter->name) : NONE; /* of a text */
    if (length != NONE)
        add_size_slot(p, place, length, 1, (Slot){SLOT_INTEGER, .bytes = parameter->type->bytes});
    if (!variable || parameter->is_whole_object) {
        SourceType *reference = ARENA_NEW(p->arena, SourceType);
        *reference = (SourceType){.kind = SOURCE_REFERENCE, .element = variable ? variable->type : NULL};
        if (parameter->type->kind == IR_POINTER)
            add_block(p, place, parameter->is_host ? "" : variable ? variable->name : parameter->name, reference, 0);
        return;
    }
    /* A small structure travels in pieces, each with one or more of its fields. */
    for (int64_t at = 0; at < parameter->type->bytes; at++, place.offset++) {
        SourcePlace field = source_place_at(p->arena, variable->type, parameter->offset + at);
        if (field.type)
            add_scalar(p, place, arena_printf(p->arena, "%s%s", variable->name, field.path), field);
    }
}

static void add_global(Planner *p, const IrGlobal *global) {
    const char *name = global->variable.name;
    const SourceType *type = global->variable.type;
    VEC_EACH (other, global->other_names)
        name = is_wanted(p, name) ? name : *other;
    if (global->is_constant || !type || !is_wanted(p, name) || map_get_string(&p->globals, global->symbol))
        return;
    map_put_string(p->arena, &p->globals, global->symbol, global);
    int64_t block =
        add_slot(p, (Place){.block = NONE},
                 (Slot){SLOT_GLOBAL, .value = (int64_t)p->inputs.globals.count, .other = global->common_offset});
    VEC_PUSH(p->arena, p->inputs.globals, global->common ? global->common->symbol : global->symbol);
    if (is_fortran(p) && type->is_real && !type->is_complex && !global->initials.count)
        add_slot(p, (Place){block, 0, 1, 0}, (Slot){SLOT_REALS, .bytes = type->bytes});
    const ArrayExtent *extent = array_named(p, name);
    if (type->kind == SOURCE_ARRAY && extent && !global->initials.count && item_of(type) &&
        item_of(type)->kind == SOURCE_SCALAR)
        add_filling(p, block, &(ArrayExtent){.element = extent->element, .ramp = extent->ramp}, global->bytes);
    add_fields(p, block, name, type, false);
    if (type->kind == SOURCE_ARRAY && item_of(type))
        add_rows(p, block, name, item_of(type), global->bytes / bytes_of(item_of(type)));
}

/* Any integer may be an index, so all stay below the length of the shortest array that is gathered from. */
static void survey_arrays(Planner *p) {
    p->index_range = INT32_MAX;
    p->largest_bytes = SPARE_BYTES;
    VEC_EACH (array, p->nest->arrays) {
        const ArrayExtent *extent = &p->extents[(*array)->index];
        int64_t bytes = extent->bytes, declared;
        p->largest_bytes = int_max(p->largest_bytes, bytes);
        if ((*array)->bytes && bindings_evaluate(p->bindings, (*array)->bytes, &declared))
            bytes = int_min(bytes, declared);
        if (extent->gather_stride)
            p->index_range = int_min(p->index_range, int_max(1, bytes / extent->gather_stride));
    }
    p->index_range = p->index_range == INT32_MAX ? SMALL_INDICES : p->index_range;
}

Inputs inputs_of(Arena *arena, const Nest *nest, const Bindings *bindings, const IrFunction *function,
                 IrUnit *const *units, size_t unit_count) {
    Planner p = {arena, nest, bindings, .extents = extents_of(arena, nest, bindings)};
    survey_arrays(&p);
    add_slot(&p, (Place){.block = NONE}, (Slot){.kind = SLOT_ARGUMENTS});
    if (is_fortran(&p) && text_equal(function->symbol, "main"))
        return p.inputs; /* its variables are set after it starts */
    for (size_t k = 0; k < function->body->parameters.count; k++)
        add_parameter(&p, &function->body->parameters.items[k], (int64_t)k * RUN_ARGUMENT_BYTES);
    /* Every procedure's saved variables are globals, so many share a name. */
    Map reached = is_fortran(&p) ? reach_globals(arena, function, units, unit_count) : (Map){0};
    for (size_t u = 0; u < unit_count; u++)
        VEC_EACH (global, units[u]->globals)
            if (!is_fortran(&p) || map_get_string(&reached, (*global)->symbol))
                add_global(&p, *global);
    VEC_EACH (array, nest->arrays)
        if (is_fortran(&p) && ((*array)->kind == ARRAY_INDIRECT || (*array)->kind == ARRAY_ARGUMENT) &&
            p.extents[(*array)->index].is_touched && !map_get_string(&p.blocks, (*array)->name))
            p.inputs.missing = *array;
    return p.inputs;
}
