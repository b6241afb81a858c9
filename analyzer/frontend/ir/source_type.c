#include "analyzer/frontend/ir/source_type.h"

#include "models/base/text.h"

#include <inttypes.h>

enum { MAX_NESTING = 64 };

/* Members of libstdc++'s and libc++'s containers. `after` counts the pointers that come before. */
static const struct {
    const char *name;
    PlaceRole role;
    int after;
} container_members[] = {
    {"_M_finish", ROLE_CONTAINER_END, 1},
    {"_M_end_of_storage", ROLE_CONTAINER_END, 2},
    {"__end_", ROLE_CONTAINER_END, 1},
    {"__end_cap_", ROLE_CONTAINER_END, 2},
    {"__cap_", ROLE_CONTAINER_END, 2},
    {"_M_extent_value", ROLE_CONTAINER_SIZE, 0},
    {"_M_size", ROLE_CONTAINER_SIZE, 0},
    {"__size_", ROLE_CONTAINER_SIZE, 0},
    {"_M_string_length", ROLE_CONTAINER_SIZE, 0},
    {"_M_len", ROLE_CONTAINER_SIZE, 0},
};

bool source_member_is_public(const SourceMember *member) {
    return member->name && !text_starts_with(member->name, "_M_") && !text_starts_with(member->name, "__");
}

static bool holds_data(const SourceType *type, int depth) {
    if (!type || type->kind != SOURCE_RECORD || depth > MAX_NESTING)
        return type != NULL;
    VEC_EACH (member, type->members)
        if (holds_data(member->type, depth + 1))
            return true;
    return false;
}

/* Empty classes share their offset with the member that matters. An array of unknown size reaches to the end. */
const SourceMember *source_member_at(const SourceType *record, int64_t offset) {
    VEC_EACH (member, record->members)
        if (member->offset <= offset && holds_data(member->type, 0) &&
            (offset < member->offset + member->type->bytes ||
             (!member->type->bytes && member == &VEC_LAST(record->members))))
            return member;
    return NULL;
}

SourcePlace source_place_at(Arena *arena, const SourceType *type, int64_t offset) {
    SourcePlace place = {0};
    Text path = {.arena = arena};
    int64_t rest = offset;
    for (int depth = 0; type && depth < MAX_NESTING; depth++) {
        if (type->kind == SOURCE_ARRAY && type->element && type->element->bytes) {
            text_printf(&path, "[%" PRId64 "]", rest / type->element->bytes);
            rest %= type->element->bytes;
            type = type->element;
            place.in_array = true;
            continue;
        }
        const SourceMember *member = type->kind == SOURCE_RECORD ? source_member_at(type, rest) : NULL;
        if (!member)
            break;
        if (source_member_is_public(member))
            text_printf(&path, ".%s", member->name);
        for (size_t k = 0; k < COUNT_OF(container_members); k++)
            if (text_equal(member->name, container_members[k].name)) {
                place.role = container_members[k].role;
                place.container_offset = offset - container_members[k].after * member->type->bytes;
            }
        rest -= member->offset;
        type = member->type;
    }
    if (type && type->kind != SOURCE_RECORD && type->kind != SOURCE_ARRAY && rest == 0)
        place.type = type;
    else if (rest)
        text_printf(&path, "+%" PRId64, rest);
    place.path = text_string(&path);
    return place;
}
