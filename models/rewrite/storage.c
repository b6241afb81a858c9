/* The steps that change how arrays are stored and in what precision arithmetic is done. */
#include "models/base/integer.h"
#include "models/base/terms.h"
#include "models/nest/copy.h"
#include "models/rewrite/lookup.h"
#include "models/rewrite/preconditions.h"

#include <assert.h>

enum { SCALE_BITS = 16 };

/* What the steps ask of one array. Its addresses are changed once, when all of them have been read. */
struct StorageFormat {
    NodeList accesses;
    Precision was, becomes;
    bool is_mixed; /* its elements are records with fields of several types */
    bool has_fields;
    bool is_untyped;     /* its accesses may all be moves of bytes */
    bool is_only_copied; /* they are: the size of its elements is not known */
    int64_t group;       /* elements to one scale, or 0 */
    int64_t kept, among; /* sparsity, or 0 */
};

typedef struct {
    Rewriter *rewriter;
    NodeList nodes;
    StorageFormat *formats; /* by array */
    size_t format_count;
    Map changed; /* the nodes whose precision is new */
} Storage;

/* A short memcpy or memset, an initialiser and the copy of a structure are each one access to a run of integers. */
static bool may_move_bytes(const Access *access) {
    return precision_is_integer(access->element) && (access->lanes > 1 || access->element == PRECISION_INT64);
}

/* memcpy and memset see bytes, whatever the array holds, so they count only where nothing else touches it. */
static void read_formats(Storage *storage, const NodeList *nodes, bool in_bulk, bool want_bytes) {
    VEC_EACH (node, *nodes) {
        bool is_bulk = (*node)->kind == NODE_LOOP && (*node)->loop.origin == LOOP_BULK;
        if (node_body(*node))
            read_formats(storage, node_body(*node), in_bulk || is_bulk, want_bytes);
        const Access *access = &(*node)->access;
        if ((*node)->kind != NODE_ACCESS || (in_bulk || may_move_bytes(access)) != want_bytes)
            continue;
        StorageFormat *format = &storage->formats[access->array->index];
        if (!format->accesses.count) {
            format->was = format->becomes = access->element;
            format->is_untyped = want_bytes;
            format->is_only_copied = true;
        }
        format->is_only_copied &= in_bulk;
        format->has_fields |= access->field != NULL;
        format->is_mixed |= !in_bulk && format->was != access->element && (!want_bytes || format->has_fields);
        VEC_PUSH(storage->rewriter->arena, format->accesses, *node);
    }
}

static bool lend_type(const StorageFormat *from, StorageFormat *to) {
    if (from->is_untyped || from->is_mixed || !to->is_untyped)
        return false;
    to->was = to->becomes = from->was;
    to->is_untyped = to->is_only_copied = false;
    return true;
}

/* An array that is seen only as bytes holds what it is copied to or from. */
static void follow_copies(Storage *storage) {
    for (bool learnt = true; learnt;) {
        learnt = false;
        VEC_EACH (node, storage->nodes) {
            const Node *load = (*node)->kind == NODE_ACCESS && (*node)->access.write ? (*node)->operands[0] : NULL;
            if (!load || !node_is_load(load) || load->access.element != (*node)->access.element)
                continue;
            StorageFormat *to = &storage->formats[(*node)->access.array->index],
                          *from = &storage->formats[load->access.array->index];
            learnt |= lend_type(from, to) || lend_type(to, from);
        }
    }
}

static Precision *precision_of(Node *node) {
    if (node->kind == NODE_OPERATION)
        return &node->operation.precision;
    if (node->kind == NODE_SCALAR)
        return &node->scalar.precision;
    return node->kind == NODE_ACCESS ? &node->access.element : NULL;
}

static void set_precision(Storage *storage, Node *node, Precision precision) {
    if (*precision_of(node) != precision)
        map_put(storage->rewriter->arena, &storage->changed, node, node);
    *precision_of(node) = precision;
}

/* Divides and special functions have no integer form. `type` leaves integer arithmetic alone, and `compute` does not.
 */
static void set_arithmetic(Storage *storage, Precision precision, bool integers_too) {
    VEC_EACH (item, storage->nodes) {
        Node *node = *item;
        if (node->kind != NODE_OPERATION && node->kind != NODE_SCALAR)
            continue;
        bool is_integer = precision_is_integer(*precision_of(node)) && !map_get(&storage->changed, node);
        OpClass op_class = node->kind == NODE_OPERATION ? node->operation.op_class : OP_ADD;
        if (is_integer && !(integers_too && op_class <= OP_FMA))
            continue;
        if (!precision_is_integer(precision) || (op_class != OP_DIV && op_class != OP_SPECIAL))
            set_precision(storage, node, precision);
    }
}

static void retype_all(Storage *storage, Precision precision) {
    set_arithmetic(storage, precision, false);
    for (StorageFormat *format = storage->formats; format != storage->formats + storage->format_count; format++) {
        if (!format->accesses.count)
            continue;
        if (format->is_mixed || format->is_only_copied)
            rewriter_remark(storage->rewriter, format->accesses.items[0]->loc, "leaves `%s` as it is: %s",
                            format->accesses.items[0]->access.array->name,
                            format->is_mixed ? "its fields have different types" : "only its bytes are copied or set");
        else if (!precision_is_integer(format->was))
            format->becomes = precision;
    }
}

/* Rows grow, and with them every outer stride. */
bool step_pad(Rewriter *rewriter, const StepItem *item, Array *array, StorageFormat *format) {
    const NodeList *accesses = &format->accesses;
    ExprPool *pool = rewriter->pool;
    if (array->rank < 2)
        return rewriter_fail(rewriter, accesses->items[0]->loc, "`%s` is not indexed by %ss, so it has none to pad",
                             array->name, language_terms(rewriter->nest->language)->row);
    preconditions_check_dimensions(rewriter, accesses);
    const Expr *row = array->stride_bytes[array->rank - 2], *growth[NEST_MAX_RANK] = {0};
    const Expr *padding = expr_scale(pool, array->stride_bytes[array->rank - 1], item->numbers[0]);
    for (int k = 0; k + 1 < array->rank; k++) {
        const Expr *rows = expr_quotient(pool, array->stride_bytes[k], row);
        growth[k] = expr_mul(pool, rows ? rows : expr_floor_div(pool, array->stride_bytes[k], row), padding);
    }
    VEC_EACH (node, *accesses) {
        Access *access = &(*node)->access;
        if (!access->subscripts)
            return rewriter_fail(rewriter, (*node)->loc, "the %s of `%s` that is accessed here is not known",
                                 language_terms(rewriter->nest->language)->row, array->name);
        for (int k = 0; k + 1 < array->rank; k++) {
            const Expr *further = expr_mul(pool, access->subscripts[k], growth[k]);
            access->offset = expr_add(pool, access->offset, further);
            access->orderly_offset =
                expr_has(further, EXPR_DATA) ? access->orderly_offset : expr_add(pool, access->orderly_offset, further);
        }
    }
    if (array->bytes)
        array->bytes = expr_add(pool, array->bytes, expr_mul(pool, expr_floor_div(pool, array->bytes, row), padding));
    for (int k = 0; k + 1 < array->rank; k++)
        array->stride_bytes[k] = expr_add(pool, array->stride_bytes[k], growth[k]);
    VEC_PUSH(rewriter->arena, rewriter->result->paddings, (RowPadding){array, item->numbers[0]});
    return true;
}

bool step_stream(Rewriter *rewriter, const StepItem *item, Array *array, StorageFormat *format) {
    (void)item;
    const NodeList *accesses = &format->accesses;
    bool is_written = false;
    VEC_EACH (node, *accesses) {
        is_written |= (*node)->access.write;
        (*node)->access.non_temporal |= (*node)->access.write;
        if (!(*node)->access.write)
            rewriter_remark(rewriter, (*node)->loc, "streams `%s` past the caches, though it is also read",
                            array->name);
    }
    return is_written || rewriter_fail(rewriter, accesses->items[0]->loc, "`%s` is never written", array->name);
}

static bool check_one_type(Rewriter *rewriter, const Array *array, const StorageFormat *format) {
    return !format->is_mixed || rewriter_fail(rewriter, format->accesses.items[0]->loc,
                                              "the fields of `%s` have different types", array->name);
}

bool step_type(Rewriter *rewriter, const StepItem *item, Array *array, StorageFormat *format) {
    format->becomes = item->precision;
    format->group = item->numbers[0];
    return check_one_type(rewriter, array, format);
}

bool step_sparse(Rewriter *rewriter, const StepItem *item, Array *array, StorageFormat *format) {
    format->kept = item->numbers[0];
    format->among = item->numbers[1];
    array->density = (double)format->kept / (double)format->among;
    return check_one_type(rewriter, array, format);
}

bool step_place(Rewriter *rewriter, const StepItem *item, Array *array, StorageFormat *format) {
    (void)format;
    nest_separate_array(rewriter->nest, array);
    array->region = item->region;
    return true;
}

static bool apply_item(Storage *storage, const StepItem *item) {
    Rewriter *rewriter = storage->rewriter;
    if (!item->name && !item->has_id) {
        if (rewriter->step->kind == STEP_TYPE)
            retype_all(storage, item->precision);
        else
            set_arithmetic(storage, item->precision, true);
        return true;
    }
    NodeList accesses = {0};
    if (!lookup_accesses(rewriter, item, &accesses))
        return false;
    VEC_EACH (node, accesses) {
        size_t index = (*node)->access.array->index;
        StorageFormat *format = &storage->formats[index];
        if (*node == format->accesses.items[0] &&
            !step_info(rewriter->step->kind)
                 ->change_storage(rewriter, item, rewriter->nest->arrays.items[index], format))
            return false;
    }
    return true;
}

static const Expr *scaled(ExprPool *pool, const Expr *bytes, int64_t numerator, int64_t denominator) {
    return expr_floor_div(pool, expr_scale(pool, bytes, numerator), expr_constant(pool, denominator));
}

/* Makes the array numerator / denominator times as large. Where an access then covers no whole number of bytes, as
 * many neighbours as it takes share their bytes. */
static void resize(ExprPool *pool, Array *array, const NodeList *accesses, int64_t numerator, int64_t denominator) {
    int64_t common = int_gcd(numerator, denominator);
    numerator /= common;
    denominator /= common;
    bool is_packed = false;
    VEC_EACH (node, *accesses) {
        Access *access = &(*node)->access;
        assert(access->bytes > 0 && denominator > 0);
        int64_t packing = denominator / int_gcd(access->bytes, denominator), span = access->bytes * packing;
        access->bytes = span / denominator * numerator;
        access->packing = packing;
        is_packed |= packing > 1;
        const Expr **offsets[] = {&access->offset, &access->orderly_offset};
        for (size_t k = 0; k < COUNT_OF(offsets); k++)
            *offsets[k] = packing == 1 ? scaled(pool, *offsets[k], numerator, denominator)
                                       : expr_scale(pool, scaled(pool, *offsets[k], 1, span), access->bytes);
    }
    for (int k = 0; k < array->rank && !is_packed; k++)
        array->stride_bytes[k] = scaled(pool, array->stride_bytes[k], numerator, denominator);
    if (array->bytes)
        array->bytes = scaled(pool, array->bytes, numerator, denominator);
}

static void insert_beside(Rewriter *rewriter, const Node *node, Node *added, bool after) {
    NodeList path = tree_path(rewriter->arena, rewriter->nest, node->id);
    NodeList *siblings = tree_siblings(rewriter->nest, &path, path.count - 1);
    list_insert(rewriter->arena, siblings, list_index(siblings, node) + after, added);
}

/* An array that is accessed wherever `array` is, with `bits` for every `elements` of its elements. */
static void add_companion(Rewriter *rewriter, const Array *array, const StorageFormat *format, const char *suffix,
                          int64_t bits, int64_t elements) {
    Array *companion = nest_add_array(rewriter->arena, rewriter->nest, NULL, array->kind);
    size_t index = companion->index;
    *companion = *array;
    companion->index = index;
    companion->overlays = 0;
    companion->name = arena_printf(rewriter->arena, "%s.%s", array->name, suffix);
    companion->density = 0;
    NodeList accesses = {0};
    VEC_EACH (node, format->accesses) {
        Node *copy = nest_copy_shell(rewriter->arena, rewriter->nest, *node);
        copy->access.array = companion;
        copy->access.text = companion->name;
        copy->access.element = format->becomes;
        insert_beside(rewriter, *node, copy, false);
        VEC_PUSH(rewriter->arena, accesses, copy);
    }
    resize(rewriter->pool, companion, &accesses, bits, elements * precision_bits(format->was));
}

/* A group has one 16-bit scale, and each element that sparsity keeps says where in its group it belongs. */
static void apply_format(Storage *storage, Array *array, const StorageFormat *format) {
    Rewriter *rewriter = storage->rewriter;
    if (!format->accesses.count || (format->becomes == format->was && !format->group && !format->kept))
        return;
    if (format->group)
        add_companion(rewriter, array, format, "scales", SCALE_BITS, format->group);
    if (format->kept) {
        int64_t position_bits = 1;
        while (INT64_C(1) << position_bits < format->among)
            position_bits++;
        add_companion(rewriter, array, format, "positions", format->kept * position_bits, format->among);
    }
    VEC_EACH (node, format->accesses)
        if ((*node)->access.element == format->was)
            set_precision(storage, *node, format->becomes);
    resize(rewriter->pool, array, &format->accesses, precision_bits(format->becomes) * int_max(format->kept, 1),
           precision_bits(format->was) * int_max(format->among, 1));
}

/* tf32 is a way to multiply fp32 values, not a way to store them. */
static bool same_format(Precision a, Precision b) {
    return (a == PRECISION_TF32 ? PRECISION_FP32 : a) == (b == PRECISION_TF32 ? PRECISION_FP32 : b);
}

static Node *conversion(Rewriter *rewriter, const Node *value, const Node *access, Precision precision) {
    Node *node = nest_new_node(rewriter->arena, rewriter->nest, NODE_OPERATION, access->loc);
    node->call = access->call;
    node->statement = access->statement;
    node->operands[0] = value;
    node->operation = (Operation){.op_class = OP_CONVERT, .precision = precision, .lanes = access->access.lanes};
    insert_beside(rewriter, access, node, access == value);
    return node;
}

/* Converts where memory and arithmetic have come to differ, and no longer where they have come to agree. A load is
 * converted once, however many use it. */
static void convert(Storage *storage) {
    Map converted = {0};
    VEC_EACH (item, storage->nodes)
        for (int k = 0; *item && k < (node_is_store(*item) ? 1 : NODE_MAX_OPERANDS); k++) {
            Node *user = *item, *value = (Node *)user->operands[k];
            if (!value || !precision_of(user) || node_is_load(user) ||
                (!map_get(&storage->changed, user) && !map_get(&storage->changed, value)))
                continue;
            Precision from = *precision_of(value), to = *precision_of(user);
            if (user->kind == NODE_OPERATION && user->operation.op_class == OP_CONVERT) {
                if (same_format(from, to))
                    user->operation.op_class = OP_MOVE;
            } else if (!same_format(from, to) && node_is_store(user)) {
                user->operands[k] = conversion(storage->rewriter, value, user, precision_is_integer(from) ? to : from);
            } else if (!same_format(from, to) && node_is_load(value)) {
                if (!map_get(&converted, value))
                    map_put(storage->rewriter->arena, &converted, value,
                            conversion(storage->rewriter, value, value, to));
                user->operands[k] = map_get(&converted, value);
            }
        }
}

bool storage_apply(Rewriter *rewriter, StepList steps) {
    Nest *nest = rewriter->nest;
    Storage storage = {.rewriter = rewriter,
                       .nodes = tree_flatten(rewriter->arena, &nest->body),
                       .formats = ARENA_ARRAY(rewriter->arena, StorageFormat, nest->arrays.count),
                       .format_count = nest->arrays.count};
    read_formats(&storage, &nest->body, false, false);
    read_formats(&storage, &nest->body, false, true);
    follow_copies(&storage);
    VEC_EACH (step, steps) {
        rewriter->step = step;
        for (size_t k = 0; !step_info(step->kind)->move_code && k < step->items.count; k++)
            if (!apply_item(&storage, &step->items.items[k]))
                return false;
    }
    for (size_t index = 0; index < storage.format_count; index++)
        apply_format(&storage, nest->arrays.items[index], &storage.formats[index]);
    convert(&storage);
    return true;
}
