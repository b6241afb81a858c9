/* source_type.h: types as the source declares them, which is how a place in memory gets its name. */
#pragma once

#include "models/base/language.h"
#include "models/base/vec.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum { SOURCE_SCALAR, SOURCE_POINTER, SOURCE_REFERENCE, SOURCE_ARRAY, SOURCE_RECORD } SourceTypeKind;

typedef struct SourceType SourceType;

typedef struct {
    const char *name; /* NULL for a base class or an anonymous member */
    int64_t offset;
    const SourceType *type;
    const char *shown; /* of a library's private member: the accessor that stands for it in paths, or ""; else NULL */
} SourceMember;

/* One dimension of a Fortran array. The extent is 0 unless it is a constant. */
typedef struct {
    int64_t lower, extent;
} SourceBounds;

/* What the declaration says of the array or scalar behind a descriptor. */
typedef struct {
    int rank, attribute;
    const SourceType *element; /* or NULL */
    bool has_aliases;          /* it is a pointer or a target */
    bool is_polymorphic;
} SourceDescriptor;

/* Typedefs and qualifiers are looked through. NULL is void, or not known. */
struct SourceType {
    SourceTypeKind kind;
    int64_t bytes; /* 0 if not known */
    Language language;
    bool is_bool, is_unsigned, is_real;
    bool is_complex, is_character; /* in Fortran; the first is also real, and a text is an array of the second */
    bool has_defaults;             /* a Fortran record, or an array of them, with a component's default value */
    bool has_union;                /* it is one, or holds one */
    const SourceType *element;     /* of a pointer, reference or array */
    VEC(SourceMember) members;
    VEC(SourceBounds) bounds;           /* of a Fortran array, which is one type for all its dimensions */
    const SourceDescriptor *descriptor; /* of a record that is one; see descriptor.h */
};

/* What a standard container's private member stands for. */
typedef enum { ROLE_PLAIN, ROLE_CONTAINER_SIZE, ROLE_CONTAINER_END } PlaceRole;

/* The scalar at some offset in an object. */
typedef struct {
    const char *path;       /* from the object: `.rows`, `.dims[1]`, `%dims(2)`, or "" */
    const char *declared;   /* the path with a library's members as they are declared */
    const SourceType *type; /* NULL if there is no scalar there */
    PlaceRole role;
    int64_t container_offset;           /* for ROLE_CONTAINER_END: where the container's first pointer is */
    const SourceDescriptor *descriptor; /* that it is a field of, and that starts at `container_offset`; or NULL */
    bool in_array, in_member_array;
    int64_t in_row; /* how far it is from the place with all its subscripts at 0 */
} SourcePlace;

/* The path leaves out the standard library's private members, so a vector's data goes by the vector's name. */
SourcePlace source_place_at(Arena *arena, const SourceType *type, int64_t offset);

/* For SourceMember's `shown`. `scope` is the namespace around the record. */
const char *source_member_shown(const char *scope, const char *record, const char *member);

/* The member that covers `offset`, or NULL. */
const SourceMember *source_member_at(const SourceType *record, int64_t offset);
/* Whether it has a name, and not one of the standard library's own. */
bool source_member_is_public(const SourceMember *member);

static inline bool source_type_points(const SourceType *type) {
    return type && (type->kind == SOURCE_POINTER || type->kind == SOURCE_REFERENCE);
}

/* The padding between a record's members that ordering them by size would save. */
int64_t source_spare_bytes(const SourceType *record);
