/* field.c: the member of a struct that an access lies in. An offset is a sum of terms and a constant. Going down the
 * object's type, each array takes the terms that are multiples of its element's size, and the constant picks members.
 */
#include "analyzer/frontend/extract/extractor.h"

#include "models/base/integer.h"

enum { MAX_TYPE_NESTING = 64 };

typedef struct {
    VEC(ExprTerm) terms; /* that no array has taken yet */
    int64_t constant;
} FieldSearch;

/* Takes the terms that step over whole elements, and returns whether there were any. */
static bool take_subscript(FieldSearch *search, int64_t element_bytes) {
    size_t kept = 0, count = search->terms.count;
    VEC_EACH (term, search->terms)
        if (term->coefficient % element_bytes)
            search->terms.items[kept++] = *term;
    search->terms.count = kept;
    search->constant = int_floor_mod(search->constant, element_bytes);
    return kept < count;
}

/* The constant is that of each loop's first iteration, so that `v[j - 1]` lies in `v` and not in the member before. */
static FieldSearch split_offset(Extractor *ex, const Expr *offset, const NodeList *loops) {
    FieldSearch search = {0};
    for (size_t k = loops->count; k-- > 0;) {
        const Loop *loop = &loops->items[k]->loop;
        if (loop->lower->kind == EXPR_CONSTANT && loop->lower->value)
            offset = expr_substitute(ex->pool, offset, loop->iterator, expr_add(ex->pool, loop->iterator, loop->lower));
    }
    search.constant = expr_constant_term(offset);
    for (size_t k = 0; k < expr_term_count(offset) && expr_divisor(offset) == 1; k++)
        if (!mentions_pitch(ex, expr_term(offset, k).monomial))
            VEC_PUSH(&ex->scratch, search.terms, expr_term(offset, k));
    return search;
}

/* A struct that ends in a flexible array member is never an element. */
static bool can_repeat(const SourceType *type) {
    const SourceType *last = type->members.count ? VEC_LAST(type->members).type : NULL;
    return type->bytes && !(last && last->kind == SOURCE_ARRAY && !last->bytes);
}

static StructField declared_field(Extractor *ex, FieldSearch *search, const Object *object, int64_t bytes) {
    StructField field = {0};
    const SourceType *type = object->type;
    bool is_element = object->naming != NAMED_DIRECTLY;
    for (int depth = 0; type && depth < MAX_TYPE_NESTING; depth++) {
        if (is_element && can_repeat(type) && take_subscript(search, type->bytes) && type->kind == SOURCE_RECORD)
            field = (StructField){
                .offset_bytes = search->constant, .struct_bytes = type->bytes, .spare_bytes = source_spare_bytes(type)};
        is_element = type->kind == SOURCE_ARRAY;
        if (is_element) {
            type = type->element;
            continue;
        }
        const SourceMember *member = source_member_at(type, search->constant);
        if (!member || (member->type->bytes && member->type->bytes < bytes))
            break;
        if (field.struct_bytes && source_member_is_public(member))
            field.name = field.name ? arena_printf(&ex->scratch, "%s.%s", field.name, member->name) : member->name;
        search->constant -= member->offset;
        type = member->type;
    }
    return field.name && !search->terms.count ? field : (StructField){0};
}

const StructField *field_at(Extractor *ex, const Object *object, const Expr *offset, int64_t bytes,
                            const NodeList *loops) {
    if (offset->kind == EXPR_CONSTANT || (!object->type && bytes >= object->struct_bytes))
        return NULL;
    FieldSearch search = split_offset(ex, offset, loops);
    StructField field = {0};
    if (object->type)
        field = declared_field(ex, &search, object, bytes);
    else if (take_subscript(&search, object->struct_bytes))
        field = (StructField){.offset_bytes = search.constant, .struct_bytes = object->struct_bytes};
    field.name = field.name ? arena_strdup(ex->arena, field.name) : NULL;
    return field.struct_bytes ? arena_copy(ex->arena, &field, sizeof field) : NULL;
}
