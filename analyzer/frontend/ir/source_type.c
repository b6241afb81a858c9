#include "analyzer/frontend/ir/source_type.h"

#include "models/base/integer.h"
#include "models/base/text.h"

#include <fnmatch.h>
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

/* Members of Eigen's matrices and Kokkos's Views. The last three fields are patterns; the first row that fits counts.
 */
static const struct {
    const char *shown, *scope, *record, *member;
} library_members[] = {
    {"size()", "Eigen", "DenseStorage<*, -1, -1, 1, ?>", "m_rows"},
    {"size()", "Eigen", "DenseStorage<*, -1, 1, -1, ?>", "m_cols"},
    {"rows()", "Eigen", "@(DenseStorage|MapBase)<*", "m_rows"},
    {"cols()", "Eigen", "@(DenseStorage|MapBase)<*", "m_cols"},
    {"outerStride()", "Eigen", "Stride<*", "m_outer"},
    {"innerStride()", "Eigen", "Stride<*", "m_inner"},
    {"", "Eigen", "@(PlainObjectBase|DenseStorage|MapBase|Map|RefBase)<*", "m_@(storage|data|stride)"},
    {"", "internal", "variable_if_dynamic<*", "m_value"},
    {"", "internal", "plain_array<*", "array"},
    {"", "Kokkos", "View<*", "m_map"},
    {"", "Impl", "View@(Mapping|Offset)<*", "m_@(impl_handle|impl_offset|dim)"},
    {"stride()", "Impl", "ViewOffset<*Layout@(Left|Right)*", "m_stride"},
    {"extent(0)", "Impl", "ViewDimension0<*", "N0"},
    {"extent(1)", "Impl", "ViewDimension1<*", "N1"},
    {"extent(2)", "Impl", "ViewDimension2<*", "N2"},
    {"extent(3)", "Impl", "ViewDimension3<*", "N3"},
    {"extent(4)", "Impl", "ViewDimension4<*", "N4"},
    {"extent(5)", "Impl", "ViewDimension5<*", "N5"},
    {"extent(6)", "Impl", "ViewDimension6<*", "N6"},
    {"extent(7)", "Impl", "ViewDimension7<*", "N7"},
};

const char *source_member_shown(const char *scope, const char *record, const char *member) {
    for (size_t k = 0; k < COUNT_OF(library_members) && scope && record && member; k++)
        if (text_equal(scope, library_members[k].scope) && !fnmatch(library_members[k].member, member, FNM_EXTMATCH) &&
            !fnmatch(library_members[k].record, record, FNM_EXTMATCH))
            return library_members[k].shown;
    return NULL;
}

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

/* Past the first dimension whose extent is not known, an element is taken to be in the first row. */
static const char *subscripts_of(Arena *arena, const SourceType *array, int64_t index) {
    Text text = {.arena = arena};
    if (array->language == LANGUAGE_C || !array->bounds.count)
        return array->is_character ? arena_printf(arena, "(%" PRId64 ":%" PRId64 ")", index + 1, index + 1)
                                   : arena_printf(arena, "[%" PRId64 "]", index);
    VEC_EACH (bounds, array->bounds) {
        bool wraps = bounds->extent && bounds != &VEC_LAST(array->bounds);
        text_printf(&text, "%c%" PRId64, text.length ? ',' : '(',
                    bounds->lower + (wraps ? index % bounds->extent : index));
        index = wraps ? index / bounds->extent : 0;
    }
    text_printf(&text, ")");
    return text_string(&text);
}

SourcePlace source_place_at(Arena *arena, const SourceType *type, int64_t offset) {
    SourcePlace place = {0};
    Text path = {.arena = arena}, declared = {.arena = arena};
    int64_t rest = offset;
    bool is_member = false;
    for (int depth = 0; type && depth < MAX_NESTING; depth++) {
        if (type->kind == SOURCE_ARRAY && type->element && type->element->bytes) {
            const char *subscripts = subscripts_of(arena, type, rest / type->element->bytes);
            text_printf(&path, "%s", subscripts);
            text_printf(&declared, "%s", subscripts);
            place.in_row += rest - rest % type->element->bytes;
            rest %= type->element->bytes;
            type = type->element;
            place.in_array = true;
            place.in_member_array |= is_member;
            continue;
        }
        const SourceMember *member = type->kind == SOURCE_RECORD ? source_member_at(type, rest) : NULL;
        if (!member)
            break;
        if (type->descriptor) {
            place.descriptor = type->descriptor;
            place.container_offset = offset - rest;
            rest = member->offset; /* its small fields are no scalars of their own */
        }
        char selector = type->language == LANGUAGE_FORTRAN ? '%' : '.';
        if (source_member_is_public(member))
            text_printf(&declared, "%c%s", selector, member->name);
        if (source_member_is_public(member) && !text_equal(member->shown, ""))
            text_printf(&path, "%c%s", selector, member->shown ? member->shown : member->name);
        for (size_t k = 0; k < COUNT_OF(container_members); k++)
            if (text_equal(member->name, container_members[k].name)) {
                place.role = container_members[k].role;
                place.container_offset = offset - container_members[k].after * member->type->bytes;
            }
        is_member = true;
        rest -= member->offset;
        type = member->type;
    }
    if (type && type->kind != SOURCE_RECORD && type->kind != SOURCE_ARRAY && rest == 0)
        place.type = type;
    else if (rest)
        text_printf(&path, "+%" PRId64, rest);
    place.path = text_string(&path);
    place.declared = place.type ? text_string(&declared) : place.path;
    return place;
}

int64_t source_spare_bytes(const SourceType *record) {
    int64_t used = 0, end = 0, alignment = 1;
    VEC_EACH (member, record->members) {
        if (!member->type || !member->type->bytes || member->offset < end) /* a union, or bit fields */
            return 0;
        used += member->type->bytes;
        end = member->offset + member->type->bytes;
        alignment = int_max(alignment, int_gcd(member->type->bytes, sizeof(int64_t)));
    }
    return ((end + alignment - 1) / alignment - (used + alignment - 1) / alignment) * alignment;
}
