/* The steps that put an array's elements in another order. They keep the results if all its other users follow. */
#include "models/base/terms.h"
#include "models/base/text.h"
#include "models/nest/copy.h"
#include "models/rewrite/lookup.h"
#include "models/rewrite/preconditions.h"
#include "models/sizes/range.h"

#include <math.h>

typedef bool LayoutChange(Rewriter *rewriter, Array *array, const NodeList *accesses);

static bool change_each(Rewriter *rewriter, LayoutChange *change) {
    VEC_EACH (item, rewriter->step->items) {
        NodeList named = {0};
        if (!lookup_accesses(rewriter, item, &named))
            return false;
        for (size_t index = 0, count = rewriter->nest->arrays.count; index < count; index++) {
            Array *array = rewriter->nest->arrays.items[index];
            NodeList accesses = {0};
            VEC_EACH (node, named)
                if ((*node)->access.array == array)
                    VEC_PUSH(rewriter->arena, accesses, *node);
            if (!accesses.count)
                continue;
            if (array->may_alias)
                rewriter_object(rewriter, LEGAL_UNPROVED, accesses.items[0]->loc, "`%s` may be part of another array",
                                array->name);
            rewriter_remark(rewriter, array->loc, "relies on all other code that uses `%s` changing with it",
                            array->name);
            if (!change(rewriter, array, &accesses))
                return false;
        }
    }
    return true;
}

/* One member of a struct, and the array that it gets. */
typedef struct {
    int64_t offset, bytes;
    Array *array;
} SplitMember;
typedef VEC(SplitMember) SplitMembers;

/* `bytes` of structs, as bytes of one member; NULL unless they are whole structs. */
static const Expr *narrowed(ExprPool *pool, const Expr *bytes, int64_t struct_bytes, int64_t member_bytes) {
    const Expr *structs = bytes ? expr_quotient(pool, bytes, expr_constant(pool, struct_bytes)) : NULL;
    return structs ? expr_scale(pool, structs, member_bytes) : NULL;
}

/* NULL if the access covers a part of what another does. */
static Array *member_array(Rewriter *rewriter, SplitMembers *members, const Access *access, int64_t offset,
                           int64_t struct_bytes) {
    VEC_EACH (member, *members)
        if (member->offset < offset + access->bytes && offset < member->offset + member->bytes)
            return member->offset == offset && member->bytes == access->bytes ? member->array : NULL;
    Array *array = nest_add_array(rewriter->arena, rewriter->nest, NULL, access->array->kind);
    size_t index = array->index;
    *array = *access->array;
    array->index = index;
    array->overlays = 0;
    char selector = language_terms(rewriter->nest->language)->selector;
    array->name = access->field && access->field->name
                      ? arena_printf(rewriter->arena, "%s%c%s", access->array->name, selector, access->field->name)
                      : arena_printf(rewriter->arena, "%s%c#%d", access->array->name, selector, (int)offset);
    VEC_EACH (member, *members) /* the elements of a member array have one name */
        if (text_equal(member->array->name, array->name))
            array->name = arena_printf(rewriter->arena, "%s#%d", array->name, (int)offset);
    array->bytes = narrowed(rewriter->pool, array->bytes, struct_bytes, access->bytes);
    for (int k = 0; k < array->rank; k++) {
        array->stride_bytes[k] = narrowed(rewriter->pool, array->stride_bytes[k], struct_bytes, access->bytes);
        array->rank = array->stride_bytes[k] ? array->rank : 0;
    }
    VEC_PUSH(rewriter->arena, *members, (SplitMember){offset, access->bytes, array});
    return array;
}

static bool split(Rewriter *rewriter, Array *array, const NodeList *accesses) {
    ExprPool *pool = rewriter->pool;
    int64_t struct_bytes = 0;
    VEC_EACH (node, *accesses)
        struct_bytes = struct_bytes || !(*node)->access.field ? struct_bytes : (*node)->access.field->struct_bytes;
    if (!struct_bytes)
        return rewriter_fail(rewriter, accesses->items[0]->loc, "`%s` is not an array of structs", array->name);
    SplitMembers members = {0};
    VEC_EACH (node, *accesses) {
        Access *access = &(*node)->access;
        int64_t offset = (expr_constant_term(access->offset) % struct_bytes + struct_bytes) % struct_bytes;
        const Expr *at = narrowed(pool, expr_offset(pool, access->offset, -offset), struct_bytes, access->bytes);
        const Expr *orderly =
            narrowed(pool, expr_offset(pool, access->orderly_offset, -offset), struct_bytes, access->bytes);
        Array *own = at && orderly && offset + access->bytes <= struct_bytes && access->bytes < struct_bytes
                         ? member_array(rewriter, &members, access, offset, struct_bytes)
                         : NULL;
        if (!own)
            return rewriter_fail(rewriter, (*node)->loc, "this access of `%s` is not to one fixed %s", array->name,
                                 language_terms(rewriter->nest->language)->member);
        access->array = own;
        access->offset = at;
        access->orderly_offset = orderly;
        access->subscripts = own->rank ? access->subscripts : NULL;
        access->field = NULL;
    }
    return true;
}

bool step_split(Rewriter *rewriter) { return change_each(rewriter, split); }

/* One more than the largest value that `subscript` has at either end of the loops around `node`. */
static const Expr *extent_of(Rewriter *rewriter, const Node *node, const Expr *subscript) {
    ExprPool *pool = rewriter->pool;
    NodeList path = tree_path(&rewriter->scratch, rewriter->nest, node->id);
    for (size_t depth = path.count; depth-- > 0;) {
        const Loop *loop = path.items[depth]->kind == NODE_LOOP ? &path.items[depth]->loop : NULL;
        const Expr *line[2];
        if (!loop || !expr_mentions(subscript, loop->iterator))
            continue;
        bool is_even =
            expr_polynomial_in(pool, subscript, loop->iterator, line, 1) == 1 && line[1]->kind == EXPR_CONSTANT;
        if (!is_even)
            return NULL;
        subscript = expr_substitute(pool, subscript, loop->iterator,
                                    line[1]->value > 0 ? expr_offset(pool, loop->upper, -1) : loop->lower);
    }
    return expr_has(subscript, EXPR_DATA) || expr_has(subscript, EXPR_ITERATOR) ? NULL
                                                                                : expr_offset(pool, subscript, 1);
}

/* Of the last dimension but one: as declared, or else as far as the code goes. NULL if neither is known. */
static const Expr *row_count(Rewriter *rewriter, const Array *array, const NodeList *accesses) {
    const Expr *plane = array->rank > 2 ? array->stride_bytes[array->rank - 3] : array->bytes;
    const Expr *rows = plane ? expr_quotient(rewriter->pool, plane, array->stride_bytes[array->rank - 2]) : NULL;
    if (rows || array->rank > 2)
        return rows;
    VEC_EACH (node, *accesses) {
        const Expr *extent = extent_of(rewriter, *node, (*node)->access.subscripts[0]);
        if (!extent)
            return NULL;
        rows = rows ? expr_max(rewriter->pool, rows, extent) : extent;
    }
    return rows;
}

/* Whether, at the sizes given, it may start before the first row or column, or run on into the next row. One that is
 * under a condition, or whose subscript is data, is taken not to. */
static bool leaves_its_row(Rewriter *rewriter, const Node *node) {
    const Array *array = node->access.array;
    RangeScope scope = {.bindings = rewriter->options->bindings};
    NodeList path = tree_path(&rewriter->scratch, rewriter->nest, node->id);
    for (size_t at = 0; at + 1 < path.count; at++)
        if (path.items[at]->kind != NODE_LOOP || !range_enter(&scope, &path.items[at]->loop))
            return false;
    ValueRange rows = range_of(&scope, node->access.subscripts[array->rank - 2]);
    ValueRange columns = range_of(&scope, node->access.subscripts[array->rank - 1]);
    long double length = range_of(&scope, array->stride_bytes[array->rank - 2]).high /
                         (long double)array->stride_bytes[array->rank - 1]->value;
    return (isfinite(rows.low) && rows.low < 0) ||
           (isfinite(range_extent(columns)) && (columns.low < 0 || columns.high >= length));
}

static bool transpose(Rewriter *rewriter, Array *array, const NodeList *accesses) {
    ExprPool *pool = rewriter->pool;
    int row = array->rank - 2, column = array->rank - 1;
    if (array->rank < 2)
        return rewriter_fail(rewriter, accesses->items[0]->loc, "`%s` is not indexed by rows and columns", array->name);
    const Expr *element = array->stride_bytes[column];
    VEC_EACH (node, *accesses) {
        const Access *access = &(*node)->access;
        if (!access->subscripts || access->offset != access->orderly_offset || element->kind != EXPR_CONSTANT ||
            access->bytes > element->value)
            return rewriter_fail(rewriter, (*node)->loc, "this access of `%s` is not to one known row and column",
                                 array->name);
        if (rewriter->options->bindings && leaves_its_row(rewriter, *node))
            rewriter_object(rewriter, LEGAL_UNPROVED, (*node)->loc, "this access of `%s` may leave its %ss",
                            array->name, language_terms(rewriter->nest->language)->row);
    }
    preconditions_check_dimensions(rewriter, accesses);
    const Expr *rows = row_count(rewriter, array, accesses);
    if (!rows)
        return rewriter_fail(rewriter, accesses->items[0]->loc, "how many %ss `%s` has is not known",
                             language_terms(rewriter->nest->language)->row, array->name);
    const Expr *pitch = expr_mul(pool, rows, element);
    VEC_EACH (node, *accesses) {
        Access *access = &(*node)->access;
        const Expr **subscripts = (const Expr **)arena_copy(rewriter->arena, (const void *)access->subscripts,
                                                            array->rank * sizeof *subscripts);
        const Expr *was_row = subscripts[row], *was_column = subscripts[column];
        const Expr *moved = expr_add(pool, expr_mul(pool, was_row, expr_sub(pool, element, array->stride_bytes[row])),
                                     expr_mul(pool, was_column, expr_sub(pool, pitch, element)));
        access->offset = access->orderly_offset = expr_add(pool, access->offset, moved);
        subscripts[row] = was_column;
        subscripts[column] = was_row;
        access->subscripts = subscripts;
    }
    array->stride_bytes[row] = pitch;
    return true;
}

bool step_transpose(Rewriter *rewriter) { return change_each(rewriter, transpose); }
