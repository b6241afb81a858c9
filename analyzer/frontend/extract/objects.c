#include "analyzer/frontend/extract/kernel.h"

#include "analyzer/frontend/extract/view.h"
#include "models/base/integer.h"
#include "models/base/text.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

Object *new_object(Extractor *ex, const char *name, ArrayKind kind, const SourceType *type, Naming naming) {
    Object *object = ARENA_NEW(&ex->scratch, Object);
    *object = (Object){.array = ARENA_NEW(ex->arena, Array),
                       .base = expr_base(ex->pool, ex->objects.count),
                       .type = type,
                       .naming = naming,
                       .named_at_depth = -1};
    *object->array = (Array){.index = ex->objects.count, .name = name, .kind = kind, .loc = ex->loc};
    object->array->space = ex->kernel && kind == ARRAY_LOCAL ? SPACE_LOCAL : SPACE_GLOBAL;
    VEC_PUSH(&ex->scratch, ex->objects, object);
    return object;
}

Object *global_object(Extractor *ex, const IrGlobal *global) {
    Object *object = map_get(&ex->symbols, global);
    if (object)
        return object;
    object = new_object(ex, global->variable.name, ARRAY_GLOBAL, global->variable.type, NAMED_DIRECTLY);
    object->global = global;
    object->array->loc = global->variable.loc.line ? global->variable.loc : ex->loc;
    object->array->bytes = global->bytes ? expr_constant(ex->pool, global->bytes) : NULL;
    object->array->is_constant = global->is_constant;
    object = ex->kernel ? kernel_place_global(ex, object) : object;
    map_put(&ex->scratch, &ex->symbols, global, object);
    return object;
}

Object *function_object(Extractor *ex, const IrFunction *function) {
    Object *object = map_get(&ex->symbols, function);
    if (!object) {
        object = new_object(ex, function->name, ARRAY_GLOBAL, NULL, NAMED_DIRECTLY);
        object->function = function;
        map_put(&ex->scratch, &ex->symbols, function, object);
    }
    return object;
}

Object *allocate_object(Extractor *ex, ArrayKind kind, const Expr *bytes) {
    /* A helper's array lies in the same place at each call. */
    bool on_stack = stack_is_followed(ex, kind, bytes) && ex->frame->depth;
    for (const Frame *frame = ex->frame->caller; on_stack && frame; frame = frame->caller)
        on_stack = frame->function != ex->frame->function; /* each level of a recursion has its own */
    const Frame *owner = on_stack ? NULL : ex->frame;
    Object *object = map_get_pair(&ex->allocations, ex->instruction, owner);
    if (!object) {
        const IrVariable *variable = kind == ARRAY_LOCAL ? ex->instruction->variable : NULL;
        const char *name = variable ? variable->name : arena_printf(ex->arena, "block@%d", ex->loc.line);
        object = new_object(ex, name, kind, variable ? variable->type : NULL,
                            kind == ARRAY_LOCAL ? NAMED_DIRECTLY : NAMED_BY_POINTER);
        object->is_scratch = ex->instruction->is_scratch;
        object->in_container = kind == ARRAY_HEAP && ex->frame->function->is_library;
        object->named_at_depth = kind == ARRAY_LOCAL ? -1 : INT_MAX;
        if (variable && !ex->frame->function->is_library) {
            object->array->loc = variable->loc;
            object->array->column = variable->column;
        }
        map_put_pair(&ex->scratch, &ex->allocations, ex->instruction, owner, object);
    }
    if (stack_is_followed(ex, kind, bytes))
        stack_declare(ex, object, bytes);
    if (on_stack && !ex->probes)
        stack_enter_region(ex, object, openmp_region_line(ex));
    bool is_known = bytes && is_fixed(bytes) && !expr_has(bytes, EXPR_BASE) && bytes->kind != EXPR_UNKNOWN;
    object->array->bytes = is_known ? bytes : NULL;
    object->contents = (Contents){0};
    object->born = ex->steps;
    return object;
}

Object *object_of(const Extractor *ex, const Expr *address) {
    for (size_t k = 0; k < expr_term_count(address) && expr_has(address, EXPR_BASE); k++) {
        ExprTerm term = expr_term(address, k);
        if (term.monomial->kind == EXPR_BASE && term.coefficient == expr_divisor(address))
            return ex->objects.items[term.monomial->value];
    }
    return NULL;
}

/* The size of one of the things that it is a run of; 0 if that is not known. */
static int64_t item_bytes(const Object *object) {
    const SourceType *type = object->type;
    while (type && type->kind == SOURCE_ARRAY)
        type = type->element;
    return type ? type->bytes : 0;
}

SourcePlace object_place(Extractor *ex, const Object *object, int64_t offset) {
    int64_t bytes = object->type ? object->type->bytes : 0;
    bool repeats = bytes && (object->naming == NAMED_BY_POINTER || offset < 0);
    int64_t within = repeats ? int_floor_mod(offset, bytes) : offset;
    SourcePlace place = source_place_at(&ex->scratch, object->type, within);
    place.container_offset += offset - within;
    return place;
}

const char *place_name(Extractor *ex, const Object *object, int64_t offset) {
    const char *name = object->array->name, *path = object_place(ex, object, offset).path;
    int64_t index = object->type && object->type->bytes ? int_floor_div(offset, object->type->bytes) : 0;
    if (object->naming == NAMED_AS_THIS && (*path == '.' || *path == '%'))
        return arena_strdup(ex->arena, path + 1);
    if (object->naming != NAMED_BY_POINTER)
        return arena_printf(ex->arena, "%s%s", name, path);
    if (index == 0 && *path == '.')
        return arena_printf(ex->arena, "%s->%s", name, path + 1);
    return arena_printf(ex->arena, "%s[%" PRId64 "]%s", name, index, path);
}

bool object_holds_fields(const Object *object) {
    if (!object->type)
        return object->array->kind != ARRAY_HEAP && !(object->global && object->global->bytes > 8);
    return object->type->kind == SOURCE_RECORD ||
           (object->naming == NAMED_DIRECTLY && object->type->kind != SOURCE_ARRAY);
}

static const IrOperand *initialiser_at(const Object *object, const Expr *offset, const IrType *type) {
    if (!object->global || offset->kind != EXPR_CONSTANT || object->contents.clobbered & ~CLOBBERED_REALS)
        return NULL;
    VEC_EACH (initial, object->global->initials)
        if (initial->offset == offset->value && initial->value.type->bytes == type->bytes)
            return &initial->value;
    return NULL;
}

static const Expr *pointee(Extractor *ex, const char *name, SourcePlace place) {
    const SourceType *pointer_type = place.type;
    bool is_typed = source_type_points(pointer_type);
    Naming naming = is_typed && pointer_type->kind == SOURCE_REFERENCE ? NAMED_DIRECTLY : NAMED_BY_POINTER;
    Object *object = new_object(ex, name, ARRAY_INDIRECT, is_typed ? pointer_type->element : NULL, naming);
    object->described_by = place.descriptor;
    object->has_aliases = place.descriptor && place.descriptor->has_aliases;
    object->array->is_restrict = is_typed && pointer_type->language == LANGUAGE_FORTRAN && !object->has_aliases;
    return object->base;
}

/* A container's size is named after the container, and its end lies that many elements past its start. */
static const Expr *container_end(Extractor *ex, const Expr *start) {
    const Object *data = object_of(ex, start);
    if (!data)
        return start;
    const Expr *size = map_get_pair(&ex->distances, data, NULL);
    if (!size) {
        const char *name = arena_printf(ex->arena, "%s.size()", data->array->name);
        size = new_size(ex, (Size){.name = name, .loc = data->array->loc, .bits = 64});
        map_put_pair(&ex->scratch, &ex->distances, data, NULL, size);
    }
    const Expr *bytes = expr_scale(ex->pool, size, data->type && data->type->bytes ? data->type->bytes : 1);
    if (start == data->base)
        data->array->bytes = bytes;
    return expr_add(ex->pool, start, bytes);
}

static const char *leaf_name(const Expr *leaf, void *context) {
    const Extractor *ex = context;
    return leaf->kind == EXPR_SIZE ? ex->nest->sizes.items[leaf->value].name : "?";
}

/* Where loaded values index the next load, each name would hold several copies of the last; a number then stands in. */
static const char *subscript_name(Extractor *ex, const Expr *index) {
    enum { MOST_CHARACTERS = 200 };
    const char *text = expr_format(&ex->scratch, index, leaf_name, ex);
    return strlen(text) <= MOST_CHARACTERS ? text : arena_printf(&ex->scratch, "...%zu", ex->nest->sizes.count);
}

static const char *element_name(Extractor *ex, const Object *object, const Expr *offset, int64_t bytes) {
    const SourceType *array = object->type && object->type->bounds.count ? object->type : NULL;
    bool has_components = array && array->element->kind == SOURCE_RECORD && array->element->bytes;
    int64_t item = has_components ? array->element->bytes : bytes;
    const Expr *index = expr_floor_div(ex->pool, offset, expr_constant(ex->pool, item));
    if (!array)
        return arena_printf(ex->arena, "%s[%s]", object->array->name, subscript_name(ex, index));
    int64_t within = int_floor_mod(expr_constant_term(offset), item);
    return arena_printf(ex->arena, "%s(%s)%s", object->array->name,
                        subscript_name(ex, expr_offset(ex->pool, index, array->bounds.items[0].lower)),
                        has_components ? source_place_at(&ex->scratch, array->element, within).path : "");
}

static const Expr *declared_size(Extractor *ex, Size size, const SourceType *type) {
    const Expr *e = new_size(ex, size);
    if (size.bits > 1 && !(type && type->is_unsigned))
        size_may_be_negative(ex, e);
    return e;
}

static const Expr *initial_integer(Extractor *ex, Object *object, const Expr *offset, const IrType *type) {
    Size size = {.loc = object->global && object->type ? object->array->loc : ex->loc, .bits = type->bits};
    if (offset->kind != EXPR_CONSTANT) {
        size.name = element_name(ex, object, offset, type->bytes);
        return declared_size(ex, size, object_place(ex, object, expr_constant_term(offset)).type);
    }
    SourcePlace place = object_place(ex, object, offset->value);
    if (place.descriptor)
        return view_initial_field(ex, object, offset->value, place, type);
    size.name = place_name(ex, object, offset->value);
    if (object->global && !*place.path)
        VEC_EACH (name, object->global->other_names)
            if (!language_same_name(LANGUAGE_FORTRAN, *name, size.name))
                VEC_PUSH(ex->arena, size.aliases, *name);
    if (place.role == ROLE_CONTAINER_SIZE)
        size.name = arena_printf(ex->arena, "%s.size()", size.name);
    if (!text_equal(place.declared, place.path) && object->naming != NAMED_AS_THIS)
        VEC_PUSH(ex->arena, size.aliases,
                 arena_printf(ex->arena, "%s%s%s", object->array->name, object->naming == NAMED_BY_POINTER ? "->" : ".",
                              place.declared + 1));
    else if (!text_equal(place.declared, place.path))
        VEC_PUSH(ex->arena, size.aliases, arena_strdup(ex->arena, place.declared + 1));
    if (place.type && place.type->is_bool)
        size.bits = 1;
    if (object->naming == NAMED_AS_THIS && ex->nest->language == LANGUAGE_C)
        VEC_PUSH(ex->arena, size.aliases, arena_printf(ex->arena, "this->%s", size.name));
    else if (object->naming == NAMED_BY_POINTER && offset == ex->zero && !*place.path)
        VEC_PUSH(ex->arena, size.aliases, arena_printf(ex->arena, "*%s", object->array->name));
    /* A global that starts as 0 is waiting to be set. */
    const IrOperand *initial = initialiser_at(object, offset, type);
    size.has_default = initial && initial->kind == OPERAND_INTEGER && initial->integer > 0;
    size.default_value = size.has_default ? initial->integer : 0;
    size.fallback = map_get(&ex->presets, expr_add(ex->pool, object->base, offset));
    if (size.has_default && object->global && object->global->is_device) { /* the host may have overwritten it */
        size.fallback = expr_constant(ex->pool, size.default_value);
        size.has_default = false;
    }
    return declared_size(ex, size, place.type);
}

const Expr *place_size(Extractor *ex, Object *object, int64_t offset, const IrType *type, const Expr *fallback) {
    const Expr *e = initial_integer(ex, object, expr_constant(ex->pool, offset), type);
    Size *size = &ex->nest->sizes.items[e->value];
    size->fallback = fallback ? fallback : size->has_default ? expr_constant(ex->pool, size->default_value) : NULL;
    size->has_default = false;
    object->is_set_up = true;
    if (input_place_is_spent(ex, object, expr_constant(ex->pool, offset)))
        *size = (Size){.name = arena_printf(ex->arena, "%s@%d", size->name, ex->loc.line),
                       .loc = ex->loc,
                       .bits = size->bits,
                       .fallback = fallback};
    return e;
}

/* The pointers of a member array are rows of one table. */
static int64_t first_of_member(Extractor *ex, const Object *object, int64_t field) {
    return field - object_place(ex, object, field).in_row;
}

static bool starts_with_pointers(const Object *object) {
    return object->global && object->global->starts_with_pointers;
}

static const Expr *initial_pointer(Extractor *ex, Object *object, const Expr *offset, const IrType *type) {
    bool is_table = !object_holds_fields(object) ||
                    (object->type && object->type->kind == SOURCE_POINTER && object->naming == NAMED_BY_POINTER);
    const Expr *field = expr_constant(
        ex->pool,
        item_bytes(object) ? first_of_member(ex, object, int_floor_mod(offset->value, item_bytes(object))) : 0);
    if (offset->kind != EXPR_CONSTANT || is_table || map_get_pair(&ex->rows, object, field))
        return row_pointer(ex, object, offset, type);
    SourcePlace place = object_place(ex, object, offset->value);
    if (place.role == ROLE_CONTAINER_END)
        return container_end(ex, initial_value(ex, object, expr_constant(ex->pool, place.container_offset), type));
    const Expr *start = pointee(ex, place_name(ex, object, offset->value), place);
    object_of(ex, start)->is_from_library =
        object->contents.clobbered & CLOBBERED_BY_CALL && object->array->kind == ARRAY_LOCAL;
    object_of(ex, start)->array->may_alias |= starts_with_pointers(object) && !initialiser_at(object, offset, type);
    const Expr *earlier = map_get_pair(&ex->single_rows, object, field);
    map_put_pair(&ex->scratch, &ex->single_rows, object, field, offset == field && !earlier ? start : ex->zero);
    return start;
}

const Expr *initial_value(Extractor *ex, Object *object, const Expr *offset, const IrType *type) {
    const IrOperand *initial = initialiser_at(object, offset, type);
    if (initial && object->global->is_constant)
        return operand_value(ex, initial).expr;
    bool points = initial && initial->kind == OPERAND_GLOBAL &&
                  (!initial->global->resolved->text || object->global->is_only_read);
    SourcePlace place = points ? object_place(ex, object, offset->value) : (SourcePlace){0};
    bool is_type = place.descriptor && offset->value != place.container_offset + DESCRIPTOR_BASE;
    points &= !is_type || !place.descriptor->is_polymorphic;
    if (points && !object->global->is_only_read && !is_type)
        emit_note(ex, NOTE_UNKNOWN_POINTER, object->array->name, "declare it `const`",
                  "`%s` is assumed to point where it was initialised to", place_name(ex, object, offset->value));
    if (points || (initial && initial->kind == OPERAND_FUNCTION && object->global->is_only_read))
        return operand_value(ex, initial).expr;
    const Expr *address = expr_add(ex->pool, object->base, offset);
    const void *kind = (const void *)(intptr_t)(type->kind == IR_POINTER ? -1 : type->bytes);
    const Expr *value = map_get_pair(&ex->initial_values, address, kind);
    if (!value) {
        value = (type->kind == IR_POINTER ? initial_pointer : initial_integer)(ex, object, offset, type);
        map_put_pair(&ex->scratch, &ex->initial_values, address, kind, value);
        VEC_PUSH(&ex->scratch, object->read_places, (ReadPlace){offset, type->bytes, ex->depth > 0});
    }
    return value;
}

typedef struct {
    const Expr *first, *pitch;
} RowTable;

const char *rows_name(Extractor *ex, const Object *table, SourcePlace place) {
    const char *component = strchr(place.path, '%');
    return component ? arena_printf(ex->arena, "%s(:)%s", table->array->name, component)
                     : arena_printf(ex->arena, "%s[]%s", table->array->name, *place.path == '.' ? place.path : "");
}

const Expr *row_pointer(Extractor *ex, Object *table, const Expr *offset, const IrType *type) {
    int64_t item = item_bytes(table) ? item_bytes(table) : type->bytes;
    int64_t field = first_of_member(ex, table, int_floor_mod(expr_constant_term(offset), item));
    const Expr *within = expr_constant(ex->pool, field);
    const Expr *index = expr_quotient(ex->pool, expr_sub(ex->pool, offset, within), expr_constant(ex->pool, item));
    SourcePlace place = object_place(ex, table, field);
    if (place.role == ROLE_CONTAINER_END)
        return container_end(
            ex, row_pointer(ex, table, expr_offset(ex->pool, offset, place.container_offset - field), type));
    if (!index || place.in_member_array)
        index = expr_floor_div(ex->pool, expr_sub(ex->pool, offset, within), expr_constant(ex->pool, type->bytes));
    RowTable *rows = map_get_pair(&ex->rows, table, within);
    if (!rows) {
        const char *name = rows_name(ex, table, place);
        rows = ARENA_NEW(&ex->scratch, RowTable);
        /* `p->data` is the first of `p[i].data`. Any other that was met alone is among them too, at a place not known.
         */
        const Expr *single = map_get_pair(&ex->single_rows, table, within);
        if (single && map_get_pair(&ex->distances, object_of(ex, single), NULL))
            single = NULL; /* a container, whose own size has a name */
        rows->first = single && single != ex->zero ? single : pointee(ex, name, place);
        object_of(ex, rows->first)->array->may_alias |= single == ex->zero || starts_with_pointers(table);
        rows->pitch = new_size(ex, (Size){.kind = SIZE_ROW_PITCH,
                                          .name = arena_printf(ex->arena, "pitch(%s)", name),
                                          .loc = ex->loc,
                                          .bits = 64});
        map_put_pair(&ex->scratch, &ex->rows, table, within, rows);
    }
    return expr_add(ex->pool, rows->first, expr_mul(ex->pool, index, rows->pitch));
}

const Expr *resolve_distances(Extractor *ex, const Expr *e) {
    const Object *end = object_of(ex, e), *start = end ? object_of(ex, expr_scale(ex->pool, e, -1)) : NULL;
    if (!start)
        return e;
    /* Of two arguments or fields, the one met later is the end. */
    bool is_backwards = end->array->index < start->array->index;
    const Object *first = is_backwards ? end : start, *last = is_backwards ? start : end;
    const Expr *size = map_get_pair(&ex->distances, first, last);
    if (!size) {
        const char *name = arena_printf(ex->arena, "%s-%s", last->array->name, first->array->name);
        size = new_size(ex, (Size){.name = name, .loc = last->array->loc, .bits = 64});
        map_put_pair(&ex->scratch, &ex->distances, first, last, size);
    }
    int64_t item = first->type && first->type->bytes ? first->type->bytes : 1;
    const Expr *address = expr_add(ex->pool, first->base, expr_scale(ex->pool, size, item));
    if (!last->lies_at && !first->lies_at)
        ex->objects.items[last->base->value]->lies_at = address;
    return expr_substitute(ex->pool, e, last->base, address);
}
