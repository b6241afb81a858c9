/* declared_types.c: from the dump's `REAL(8)` and `0_8:int(n,kind=8),1_8:3_8` to source types. */
#include "analyzer/frontend/ir/declarations.h"

#include "analyzer/frontend/ir/descriptor.h"
#include "models/base/integer.h"
#include "models/base/text.h"

#include <stdlib.h>
#include <string.h>

static SourceType *new_type(Declarations *all, SourceType type) {
    type.language = LANGUAGE_FORTRAN;
    return arena_copy(all->arena, &type, sizeof type);
}

static int by_offset(const void *a, const void *b) {
    int64_t left = ((const SourceMember *)a)->offset, right = ((const SourceMember *)b)->offset;
    return (left > right) - (left < right);
}

static const SourceType *derived_type(Declarations *all, const DeclaredScope *user, const char *name) {
    DeclaredScope *scope = NULL;
    for (; user && !scope; user = user->parent)
        scope = map_get_string(&user->types, name);
    scope = scope ? scope : map_get_string(&all->types, name);
    if (!scope || scope->record)
        return scope ? scope->record : NULL;
    SourceType *record = scope->record = new_type(all, (SourceType){.kind = SOURCE_RECORD, .bytes = scope->bytes});
    VEC_EACH (item, scope->entities) {
        const DeclaredEntity *component = *item;
        const SourceType *type = declared_type(all, component);
        record->has_defaults |= component->attributes & DECLARED_INITIALISED || (type && type->has_defaults);
        bool is_parent =
            !component->offset && text_equal(component->type, arena_printf(all->arena, "TYPE(%s)", component->name));
        if (type)
            VEC_PUSH(all->arena, record->members,
                     (SourceMember){is_parent ? NULL : all->spelling(component->name, all->context), component->offset,
                                    .type = type});
    }
    if (record->members.count)
        qsort(record->members.items, record->members.count, sizeof(SourceMember), by_offset);
    return record;
}

/* A constant such as `-3_8`, if that is all up to one of `stops` or the end. */
static bool read_constant(const char *text, const char *stops, int64_t *value) {
    char *end;
    int64_t read = strtoll(text, &end, 10);
    bool is_constant = end > text && *end == '_' && strchr(stops, end[1 + strspn(end + 1, "0123456789")]);
    *value = is_constant ? read : *value;
    return is_constant;
}

static int64_t real_bytes(int64_t kind) { return kind == 3 ? 2 : kind == 10 ? 16 : kind; }

static const SourceType *element_type(Declarations *all, const DeclaredEntity *entity) {
    const char *type = entity->type, *inner = type ? strchr(type, '(') : NULL;
    if (!inner++)
        return NULL;
    int64_t kind = strtoll(inner, NULL, 10), length = 0;
    if (text_starts_with(type, "TYPE") || text_starts_with(type, "CLASS"))
        return derived_type(all, entity->scope, arena_strndup(all->arena, inner, strcspn(inner, "()")));
    if (text_starts_with(type, "CHARACTER")) {
        read_constant(inner, ",)", &length);
        const SourceType *character = new_type(all, (SourceType){.bytes = 1, .is_character = true});
        return length == 1
                   ? character
                   : new_type(all, (SourceType){SOURCE_ARRAY, length, .is_character = true, .element = character});
    }
    bool is_complex = text_starts_with(type, "COMPLEX"), is_real = is_complex || text_starts_with(type, "REAL");
    return new_type(all, (SourceType){.bytes = is_real ? real_bytes(kind) << is_complex : kind,
                                      .is_bool = text_starts_with(type, "LOGICAL"),
                                      .is_real = is_real,
                                      .is_complex = is_complex});
}

/* The first `stop` outside parentheses, or the end. */
static const char *find_outside(const char *at, char stop) {
    for (int depth = 0; *at && (depth || *at != stop); at++)
        depth += (*at == '(') - (*at == ')');
    return at;
}

/* The type of its data; NULL if that is not known. */
static const SourceType *declared_data_type(Declarations *all, const DeclaredEntity *entity) {
    const SourceType *element = element_type(all, entity);
    if (!entity->shape || !element)
        return element;
    SourceType *array = new_type(
        all, (SourceType){SOURCE_ARRAY, element->bytes, .has_defaults = element->has_defaults, .element = element});
    for (const char *at = entity->shape; *at; at = find_outside(at, ','), at += *at != '\0') {
        const char *colon = find_outside(at, ':');
        int64_t lower = 1, upper = 0;
        bool is_constant = read_constant(at, ":", &lower) && *colon && read_constant(colon + 1, ",", &upper);
        SourceBounds bounds = {lower, is_constant ? int_max(upper - lower + 1, 0) : 0};
        VEC_PUSH(all->arena, array->bounds, bounds);
        if (__builtin_mul_overflow(array->bytes, bounds.extent, &array->bytes))
            array->bytes = 0;
    }
    return array;
}

/* An assumed shape has no upper bounds, and an assumed rank is `..`. */
bool declared_has_descriptor(const DeclaredEntity *entity) {
    return entity->attributes & (DECLARED_POINTER | DECLARED_ALLOCATABLE) ||
           (entity->type && text_starts_with(entity->type, "CLASS")) ||
           (entity->shape && (text_ends_with(entity->shape, ":") || text_equal(entity->shape, "..")));
}

const SourceType *declared_descriptor_type(Declarations *all, const DeclaredEntity *entity) {
    const SourceType *data = declared_data_type(all, entity);
    int rank = data && entity->shape ? (int)data->bounds.count : 0;
    SourceDescriptor descriptor = {.rank = rank,
                                   .element = rank ? data->element : data,
                                   .attribute = entity->attributes & DECLARED_POINTER       ? DESCRIPTOR_POINTER
                                                : entity->attributes & DECLARED_ALLOCATABLE ? DESCRIPTOR_ALLOCATABLE
                                                                                            : DESCRIPTOR_OTHER,
                                   .has_aliases = entity->attributes & (DECLARED_POINTER | DECLARED_TARGET),
                                   .is_polymorphic = entity->type && text_starts_with(entity->type, "CLASS")};
    if (entity->shape && (!rank || text_equal(entity->shape, "..")))
        return NULL;
    int64_t bytes = descriptor_field(rank, DIMENSION_LOWER);
    SourceType *type = new_type(
        all, (SourceType){SOURCE_RECORD, declared_has_descriptor(entity) ? int_max(bytes, entity->bytes) : bytes,
                          .descriptor = arena_copy(all->arena, &descriptor, sizeof descriptor)});
    const SourceType *base = new_type(all, (SourceType){SOURCE_REFERENCE, DESCRIPTOR_WORD, .element = data});
    const SourceType *word = new_type(all, (SourceType){.bytes = DESCRIPTOR_WORD});
    for (int64_t offset = 0; offset < type->bytes; offset += DESCRIPTOR_WORD)
        VEC_PUSH(all->arena, type->members, (SourceMember){.offset = offset, .type = offset ? word : base});
    return type;
}

const SourceType *declared_type(Declarations *all, const DeclaredEntity *entity) {
    return declared_has_descriptor(entity) ? declared_descriptor_type(all, entity) : declared_data_type(all, entity);
}
