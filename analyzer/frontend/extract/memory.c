/* memory.c: follows values through fields, small local objects and globals, which is what makes iterators, lambdas and
 * structures as clear as plain variables. A store at a varying offset is not followed: it clobbers the object. */
#include "analyzer/frontend/extract/kernel.h"

#include "analyzer/frontend/extract/view.h"
#include "models/base/integer.h"
#include "models/base/text.h"

#include <limits.h>
#include <string.h>

/* A Fortran structure may have hundreds of arrays, and the descriptor of each takes dozens of stores. */
enum { MAX_CELLS = 256, MAX_FORTRAN_CELLS = 16384, FEW_CELLS = 64, MAX_TABLE_ENTRIES = 32 };

typedef enum { CELL_VALUE, CELL_COPY, CELL_ZEROS, CELL_UNKNOWN } CellKind;

struct MemoryCell {
    CellKind kind;
    int64_t offset, bytes;
    const IrType *type;           /* of a CELL_VALUE */
    const PointerStore *pointers; /* of a CELL_COPY: those that had been stored in its source by then */
    int64_t version;              /* and the version of that source */
    Value value;                  /* for a CELL_COPY, the address that it was copied from */
    const Expr *when;             /* the condition under which it was written, */
    Value previous;               /* and what a CELL_VALUE holds otherwise */
    /* Of a constant that may be a default: the size that takes its place once input is stored there, or NULL until
     * then. All copies of the cell share it, so that it outlasts the parser's loop. */
    const Expr **setting;
    size_t room;           /* of the last in a list: the free places after it */
    bool arrays_are_stale; /* it holds only outside the structure's arrays, which have been stored to since */
};

static const IrType half_word = {.kind = IR_INTEGER, .precision = PRECISION_INT32, .bits = 32, .lanes = 1, .bytes = 4};

static bool overlaps(const MemoryCell *cell, int64_t offset, int64_t bytes) {
    return cell->offset < offset + bytes && offset < cell->offset + cell->bytes;
}

static bool lies_within(int64_t offset, int64_t bytes, int64_t outer_offset, int64_t outer_bytes) {
    return outer_offset <= offset && offset + bytes <= outer_offset + outer_bytes;
}

static const MemoryCell *newest_cell(const Object *object, int64_t offset, int64_t bytes) {
    for (size_t k = object->contents.count; k-- > 0;)
        if (overlaps(&object->contents.cells[k], offset, bytes))
            return &object->contents.cells[k];
    return NULL;
}

static bool is_overwritten(const Contents *contents, size_t index) {
    const MemoryCell *cell = &contents->cells[index];
    for (size_t k = index + 1; k < contents->count; k++)
        if (lies_within(cell->offset, cell->bytes, contents->cells[k].offset, contents->cells[k].bytes))
            return true;
    return false;
}

static bool has_descriptors(const Object *object) {
    const SourceType *type = object->type;
    while (type && type->kind == SOURCE_ARRAY)
        type = type->element;
    return type && type->kind == SOURCE_RECORD && type->language == LANGUAGE_FORTRAN;
}

void memory_record(Extractor *ex, Object *object, Write write) {
    object->version += write.clobbered != CLOBBERED_REALS && !(write.type && write.type->kind == IR_FLOAT);
    write.object = object;
    write.before = object->contents;
    if (ex->depth)
        VEC_PUSH(&ex->scratch, ex->writes, write);
}

void memory_undo(Extractor *ex, size_t count) {
    while (ex->writes.count > count) {
        const Write *write = &ex->writes.items[--ex->writes.count];
        write->object->contents = write->before;
    }
}

/* Once a loop has set the descriptors in an array of structures, the first element's stands for all. Gives the place of
 * such an integer there, or else -1. */
static int64_t shared_shape(Extractor *ex, const Object *object, const Expr *offset, const IrType *type,
                            bool is_written) {
    const SourceType *array = object->type;
    if (!type || type->kind != IR_INTEGER || !has_descriptors(object) || array->kind != SOURCE_ARRAY ||
        !array->element->bytes)
        return -1;
    int64_t first = int_floor_mod(expr_constant_term(offset), array->element->bytes);
    SourcePlace place = object_place(ex, object, first);
    const Expr *start = expr_constant(ex->pool, place.container_offset);
    if (place.descriptor && is_written && offset->kind != EXPR_CONSTANT)
        map_put_pair(&ex->scratch, &ex->shared_shapes, object, start, object);
    return place.descriptor && map_get_pair(&ex->shared_shapes, object, start) ? first : -1;
}

/* Outside unions reals and integers never alias, and a store into one of a structure's arrays stays inside its arrays.
 */
static bool clobbers(Extractor *ex, const Object *object, unsigned clobbered, int64_t offset, const IrType *type) {
    if (type && !ir_is_scalar_integer(type))
        return clobbered & (CLOBBERED_REALS | CLOBBERED_BY_CALL);
    if (has_descriptors(object) && shared_shape(ex, object, expr_constant(ex->pool, offset), type, false) >= 0)
        return clobbered & CLOBBERED_BY_CALL;
    return clobbered & (CLOBBERED_INTEGERS | CLOBBERED_BY_CALL) ||
           (clobbered & CLOBBERED_ARRAYS && object_place(ex, object, offset).in_array);
}

/* Whether an integer that is read there has the bits of a real which a loop may have stored. */
static bool holds_stored_real(Extractor *ex, const Object *object, const Expr *offset) {
    if (!(object->contents.clobbered & CLOBBERED_REALS))
        return false;
    const SourceType *declared = object_place(ex, object, expr_constant_term(offset)).type;
    return declared ? declared->is_real : object->type || object->array->kind == ARRAY_HEAP;
}

static bool touches_array(Extractor *ex, const Object *object, int64_t offset, int64_t bytes) {
    return object_place(ex, object, offset).in_array || object_place(ex, object, offset + bytes - 1).in_array;
}

/* A fill, a copy, or a word that holds two members, may cover both arrays and plain fields. */
static bool may_be_mixed(Extractor *ex, const Object *object, const MemoryCell *cell) {
    return cell->kind != CELL_VALUE || object_place(ex, object, cell->offset).in_array !=
                                           object_place(ex, object, cell->offset + cell->bytes - 1).in_array;
}

void memory_clobber(Extractor *ex, Object *object, unsigned clobbered, uint32_t in_loops) {
    Contents *contents = &object->contents;
    MemoryCell *kept = ARENA_ARRAY(&ex->scratch, MemoryCell, contents->count);
    size_t count = 0;
    for (size_t k = 0; k < contents->count; k++) {
        MemoryCell cell = contents->cells[k];
        cell.room = 0;
        bool is_mixed = clobbered & CLOBBERED_ARRAYS && may_be_mixed(ex, object, &cell);
        cell.arrays_are_stale |= is_mixed;
        if (!clobbers(ex, object, is_mixed ? clobbered & ~CLOBBERED_ARRAYS : clobbered, cell.offset, cell.type))
            kept[count++] = cell;
        else if (cell.setting && clobbered == CLOBBERED_BY_CALL)
            map_put(&ex->scratch, &ex->presets, expr_offset(ex->pool, object->base, cell.offset), cell.value.expr);
    }
    memory_record(ex, object, (Write){.clobbered = clobbered});
    if (kernel_shares(ex, object))
        in_loops |= ex->kernel->grid_loops;
    /* What a call fills in is read afresh, as sizes. */
    unsigned now = clobbered == CLOBBERED_BY_CALL && !in_loops ? clobbered : contents->clobbered | clobbered;
    *contents = (Contents){kept, count, now, contents->clobbered_in | in_loops,
                           clobbered == CLOBBERED_BY_CALL ? NULL : contents->pointers};
}

/* Copying a long list for each store would take quadratic time and memory, so it grows in place, where no older version
 * can see that. A cell that is overwritten by one of its own type stays in it, and is dropped when that one is. */
static MemoryCell *cells_with_room(Extractor *ex, const Contents *contents, MemoryCell *next) {
    MemoryCell *cells = (MemoryCell *)contents->cells, *last = &cells[contents->count - 1];
    next->room = last->room ? last->room - 1 : contents->count;
    if (!last->room)
        cells = memcpy(ARENA_ARRAY(&ex->scratch, MemoryCell, 2 * contents->count + 1), cells,
                       contents->count * sizeof *cells);
    last->room = 0;
    return cells;
}

static bool hides_other_type(const Contents *contents, const MemoryCell *cell) {
    for (const MemoryCell *old = contents->cells; old < contents->cells + contents->count; old++)
        if (lies_within(old->offset, old->bytes, cell->offset, cell->bytes) &&
            (!cell->type || !old->type || old->type->kind != cell->type->kind))
            return true;
    return false;
}

static void add_cell(Extractor *ex, Object *object, MemoryCell cell) {
    Contents *contents = &object->contents;
    bool is_agreed = cell.kind == CELL_VALUE && kernel_agrees(ex, object, cell.value);
    if (kernel_shares(ex, object) && !is_agreed)
        cell = (MemoryCell){.kind = CELL_UNKNOWN, .offset = cell.offset, .bytes = cell.bytes};
    bool is_long = contents->count >= FEW_CELLS && has_descriptors(object);
    bool grows = is_long && !hides_other_type(contents, &cell);
    if (contents->count >= (is_long ? MAX_FORTRAN_CELLS : MAX_CELLS)) {
        memory_clobber(ex, object, CLOBBERED_REALS | CLOBBERED_INTEGERS, 0);
        pointers_forget(ex, object, 0, 1, 0);
        return;
    }
    MemoryCell *cells =
        grows ? cells_with_room(ex, contents, &cell) : ARENA_ARRAY(&ex->scratch, MemoryCell, contents->count + 1);
    size_t count = grows ? contents->count : 0;
    for (size_t k = count; k < contents->count; k++)
        if (!lies_within(contents->cells[k].offset, contents->cells[k].bytes, cell.offset, cell.bytes))
            cells[count++] = contents->cells[k];
    if (count)
        cells[count - 1].room = 0;
    cell.when = is_agreed ? ex->one : ex->reach;
    cells[count++] = cell;
    memory_record(ex, object, (Write){.offset = cell.offset, .bytes = cell.bytes, .type = cell.type});
    contents->cells = cells;
    contents->count = count;
    ex->steps += count / (grows ? FEW_CELLS : 4);
}

/* Loads of one array share their unknown, so that a[i] here and a[i] there are the same value until a store intervenes.
 */
static Value unknown_content(Extractor *ex, const Object *object, const Expr *offset, const IrType *type,
                             const Node *source) {
    uint32_t by_address = value_varies(ex, (Value){.expr = offset});
    Value value = {.source = source, .varies = (by_address | object->contents.clobbered_in) & all_open_loops(ex)};
    if (!ir_is_scalar_integer(type))
        return value;
    size_t number = (size_t)map_get_pair(&ex->load_unknowns, object, type);
    if (!number) {
        number = 1 + new_unknown(ex, (UnknownFacts){.kind = UNKNOWN_GATHER,
                                                    .loc = ex->loc,
                                                    .unit = type->bytes,
                                                    .loaded_from = object,
                                                    .bits = type->bits});
        map_put_pair(&ex->scratch, &ex->load_unknowns, object, type, (void *)number);
    }
    const Expr *args[NEST_MAX_DEPTH + 2] = {offset, expr_constant(ex->pool, object->version)};
    value.expr = expr_data(ex->pool, number - 1, args, append_iterators(ex, value.varies & ~by_address, args, 2));
    return value.expr->kind == EXPR_UNKNOWN ? opaque_value(ex, value, type) : value;
}

static Value cell_value(Extractor *ex, const MemoryCell *cell) {
    const Expr *when = cell->when == ex->reach ? ex->one : expr_assuming(ex->pool, cell->when, facts_here(ex));
    Value value = cell->setting && *cell->setting ? (Value){.expr = *cell->setting} : cell->value;
    return merge_values(ex, when, value, cell->previous, cell->type);
}

static Value read_halves(Extractor *ex, Object *object, const Expr *offset) {
    Value low = memory_read(ex, object, offset, &half_word);
    Value high = memory_read(ex, object, expr_offset(ex->pool, offset, half_word.bytes), &half_word);
    return (Value){.expr = pack_halves(ex, low.expr, high.expr), .source = low.source ? low.source : high.source};
}

static bool is_double_word(const IrType *type) {
    return type->kind == IR_INTEGER && type->lanes == 1 && type->bytes == 8;
}

/* The same place in the first element, if `offset` moves from element to element. */
static int64_t first_in_array(const Object *object, const Expr *offset) {
    const SourceType *element = object->type->kind == SOURCE_ARRAY ? object->type->element : NULL;
    int64_t start = expr_constant_term(offset);
    return offset->kind != EXPR_CONSTANT && element && element->bytes ? int_floor_mod(start, element->bytes) : start;
}

/* What lies where the function has stored nothing that is still known. */
static Value read_unwritten(Extractor *ex, Object *object, const PointerStore *pointers, const Expr *offset,
                            const IrType *type) {
    unsigned clobbered = object->contents.clobbered;
    if (!ir_is_scalar_integer(type))
        return unknown_content(ex, object, offset, type, NULL);
    if (object->global && text_starts_with(object->global->symbol, "_ZGV")) /* the guard of a static's initialiser */
        return (Value){.expr = ex->zero};
    bool is_clobbered = clobbers(ex, object, clobbered & ~CLOBBERED_BY_CALL, expr_constant_term(offset), type);
    is_clobbered |= type->kind == IR_INTEGER && holds_stored_real(ex, object, offset);
    if (object->type && object->type->language == LANGUAGE_FORTRAN && type->kind == IR_INTEGER && !is_clobbered) {
        SourcePlace place = object_place(ex, object, first_in_array(object, offset));
        if (place.descriptor) /* those in an array of structures are taken to be alike */
            return (Value){.expr = offset->kind == EXPR_CONSTANT
                                       ? initial_value(ex, object, offset, type)
                                       : view_common_field(ex, object, first_in_array(object, offset), type)};
        is_clobbered = place.type && place.type->is_character && !object->array->is_constant &&
                       !given_size(ex, object->array->name);
    }
    if (is_clobbered || !is_fixed(offset) || (type->kind == IR_POINTER && pointers && offset->kind != EXPR_CONSTANT))
        return type->kind == IR_POINTER ? (Value){.expr = pointers_load(ex, object, pointers, offset, type)}
                                        : unknown_content(ex, object, offset, type, NULL);
    if (object->array->kind == ARRAY_LOCAL && !(clobbered & CLOBBERED_BY_CALL))
        return (Value){.expr = ex->zero, .is_undefined = true};
    object->gave_first_value = true;
    if (is_double_word(type) && offset->kind == EXPR_CONSTANT) {
        const SourceType *declared = object_place(ex, object, offset->value).type;
        if (declared && declared->bytes == half_word.bytes)
            return read_halves(ex, object, offset);
    }
    return (Value){.expr = initial_value(ex, object, offset, type)};
}

static Value read_cell(Extractor *ex, Object *object, const MemoryCell *cell, const Expr *offset, const IrType *type) {
    bool covers = lies_within(offset->value, type->bytes, cell->offset, cell->bytes);
    if (cell->arrays_are_stale && touches_array(ex, object, offset->value, type->bytes))
        return type->kind == IR_POINTER
                   ? (Value){.expr = pointers_load(ex, object, object->contents.pointers, offset, type)}
                   : unknown_content(ex, object, offset, type, NULL);
    if (cell->kind == CELL_VALUE) {
        Value value = cell_value(ex, cell);
        if (covers && cell->bytes == type->bytes && ir_is_scalar_integer(cell->type) == ir_is_scalar_integer(type))
            return value;
        if (covers && is_double_word(cell->type) && type->kind == IR_INTEGER && type->bytes == half_word.bytes &&
            value.expr)
            return (Value){.expr = packed_half(ex, value.expr, offset->value != cell->offset), .source = value.source};
        if (is_double_word(type) && cell->bytes == half_word.bytes)
            return read_halves(ex, object, offset);
    } else if (covers && cell->kind != CELL_UNKNOWN && facts_imply(ex, cell->when)) {
        if (type->kind == IR_INTEGER && holds_stored_real(ex, object, offset))
            return unknown_content(ex, object, offset, type, NULL);
        if (cell->kind == CELL_ZEROS)
            return (Value){.expr = ir_is_scalar_integer(type) ? ex->zero : NULL};
        Object *from = object_of(ex, cell->value.expr);
        const Expr *there =
            expr_offset(ex->pool, expr_sub(ex->pool, cell->value.expr, from->base), offset->value - cell->offset);
        int64_t version = from->version;
        from->version = cell->version;
        Value value = read_unwritten(ex, from, cell->pointers, there, type);
        from->version = version;
        value.source = value.expr && !depends_on_data(value.expr) ? NULL : cell->value.source;
        return value;
    }
    return opaque_value(ex, (Value){.source = cell->value.source, .varies = all_open_loops(ex)}, type);
}

static bool entry_is_known(const Object *object, int64_t offset, const IrType *type) {
    const MemoryCell *cell = newest_cell(object, offset, type->bytes);
    if (!cell)
        return object->array->is_constant && object->global->initials.count;
    return cell->kind != CELL_UNKNOWN && !(cell->kind == CELL_VALUE && !cell->value.expr);
}

/* A short table whose entries are all known, such as a stencil's offsets or two buffers, is a choice among them. */
static Value read_changing(Extractor *ex, Object *object, const Expr *offset, const IrType *type) {
    const Expr *bytes = object->array->bytes;
    int64_t entries = bytes && bytes->kind == EXPR_CONSTANT ? bytes->value / type->bytes : 0;
    bool is_table = ir_is_scalar_integer(type) && entries && entries <= MAX_TABLE_ENTRIES && !depends_on_data(offset) &&
                    !(object->contents.clobbered & ~CLOBBERED_REALS);
    int64_t first = 0, end = entries;
    if (is_table && type->kind == IR_INTEGER && input_is_program(ex)) { /* its tables have room to spare */
        while (first < end && !entry_is_known(object, first * type->bytes, type))
            first++;
        while (first < end && !entry_is_known(object, (end - 1) * type->bytes, type))
            end--;
        is_table = end - first > 1 || entries == 1;
    }
    for (int64_t k = first; k < end && is_table; k++)
        is_table = entry_is_known(object, k * type->bytes, type);
    const Expr *chosen = NULL;
    Value any = {0};
    for (int64_t k = end; k-- > first && is_table;) {
        const Expr *at = expr_constant(ex->pool, k * type->bytes);
        Value value = memory_read(ex, object, at, type);
        const Expr *entry = value.expr;
        bool has_top_bit = entry->kind == EXPR_CONSTANT && entry->value < 0;
        any.may_wrap |= value.may_wrap;
        any.is_modular |= value.is_modular;
        any.is_users |= value.is_users || has_top_bit;
        is_table = !depends_on_data(entry);
        chosen = chosen ? expr_select(ex->pool, expr_less(ex->pool, at, offset), chosen, entry) : entry;
    }
    if (is_table && chosen && end - first < entries)
        emit_assumption(ex, ASSUMPTION_MODELLED,
                        expr_or(ex->pool, expr_less(ex->pool, offset, expr_constant(ex->pool, first * type->bytes)),
                                expr_at_least(ex->pool, offset, expr_constant(ex->pool, end * type->bytes))),
                        "this reads an entry that the program has not set; it is taken to be the nearest that is set");
    if (is_table && chosen)
        return (Value){
            .expr = chosen, .may_wrap = any.may_wrap, .is_modular = any.is_modular, .is_users = any.is_users};
    if (type->kind != IR_POINTER && (object->contents.count || object->array->kind == ARRAY_LOCAL))
        return unknown_content(ex, object, offset, type, NULL);
    return object->array->kind == ARRAY_LOCAL && type->lanes == 1
               ? (Value){.expr = pointers_load(ex, object, object->contents.pointers, offset, type)}
               : read_unwritten(ex, object, object->contents.pointers, offset, type);
}

Value memory_read(Extractor *ex, Object *object, const Expr *offset, const IrType *type) {
    if (type->field_count) {
        Value *fields = ARENA_ARRAY(&ex->scratch, Value, type->field_count);
        for (size_t k = 0; k < type->field_count; k++)
            fields[k] = memory_read(ex, object, expr_offset(ex->pool, offset, type->field_offsets[k]), type->fields[k]);
        return (Value){.fields = fields, .source = fields[0].source, .varies = fields[0].varies};
    }
    int64_t shared = shared_shape(ex, object, offset, type, false);
    offset = shared < 0 ? offset : expr_constant(ex->pool, shared);
    if (offset->kind != EXPR_CONSTANT)
        return read_changing(ex, object, offset, type);
    const MemoryCell *cell = newest_cell(object, offset->value, type->bytes);
    return cell ? read_cell(ex, object, cell, offset, type)
                : read_unwritten(ex, object, object->contents.pointers, offset, type);
}

bool memory_is_stored(Extractor *ex, const Object *object, const Expr *offset, const IrType *type) {
    const MemoryCell *cell = offset->kind == EXPR_CONSTANT ? newest_cell(object, offset->value, type->bytes) : NULL;
    return cell && cell->kind == CELL_VALUE && cell->offset == offset->value && cell->bytes == type->bytes &&
           (cell->when == ex->reach || facts_imply(ex, cell->when));
}

bool memory_mentions(const Object *object, const Expr *atom) {
    for (size_t k = 0; k < object->contents.count; k++) {
        const MemoryCell *cell = &object->contents.cells[k];
        const Expr *parts[] = {cell->when, cell->value.expr, cell->previous.expr};
        for (size_t part = 0; part < COUNT_OF(parts); part++)
            if (parts[part] && expr_mentions(parts[part], atom))
                return true;
    }
    return false;
}

/* Whether a real that is stored in it may be read as an integer: it has a union, or is declared to hold no reals. */
static bool mixes_types(Extractor *ex, const Object *object, const Expr *offset, const IrType *stored) {
    const SourceType *type = object->type;
    if (type && !type->has_union && stored->kind == IR_FLOAT && stored->lanes > 1 && !ex->probes)
        type = object_place(ex, object, expr_constant_term(offset)).type;
    while (type && type->kind == SOURCE_ARRAY)
        type = type->element;
    return type && (type->has_union || (stored->kind == IR_FLOAT && type->kind == SOURCE_SCALAR && !type->is_real));
}

static void write_changing(Extractor *ex, Object *object, const Expr *offset, const IrType *type, Value value) {
    unsigned clobbered = type->kind == IR_FLOAT ? CLOBBERED_REALS : CLOBBERED_INTEGERS;
    if (mixes_types(ex, object, offset, type))
        clobbered = CLOBBERED_REALS | CLOBBERED_INTEGERS;
    const SourceType *record = object->type && object->type->kind == SOURCE_RECORD ? object->type : NULL;
    const Expr *moving = expr_offset(ex->pool, offset, -expr_constant_term(offset));
    bool is_within = clobbered == CLOBBERED_INTEGERS && record && record->bytes &&
                     !expr_quotient(ex->pool, moving, expr_constant(ex->pool, record->bytes));
    if (is_within && stays_in_arrays(ex, object, offset, type->bytes, expr_constant(ex->pool, type->bytes)))
        clobbered = CLOBBERED_ARRAYS;
    bool is_bytewise = is_within && type->bytes == 1 && clobbered != CLOBBERED_ARRAYS; /* it may reach a pointer */
    object->holds_data |= !value.expr || depends_on_data(value.expr);
    memory_clobber(ex, object, clobbered, 0);
    if (type->kind == IR_POINTER ||
        (type->kind == IR_INTEGER && object->contents.pointers && (!record || record->has_union || is_bytewise)))
        pointers_store(ex, object, offset, type->kind == IR_POINTER && !kernel_shares(ex, object) ? value.expr : NULL);
}

/* A block from the heap takes the name of the place that keeps its address. */
static void name_block(Extractor *ex, const Object *holder, int64_t offset, const Expr *address) {
    Object *block = address && address->kind == EXPR_BASE ? object_of(ex, address) : NULL;
    if (!block || block->named_at_depth != INT_MAX || !holder->type ||
        (holder->array->kind == ARRAY_HEAP &&
         (!input_is_program(ex) || holder->in_container || !object_holds_fields(holder))))
        return;
    SourcePlace place = object_place(ex, holder, offset);
    if (holder->array->kind == ARRAY_LOCAL && text_starts_with(holder->array->name, "__"))
        return;
    block->array->name = place_name(ex, holder, offset);
    block->type = source_type_points(place.type) ? place.type->element : NULL;
    block->naming = place.descriptor ? NAMED_DIRECTLY : block->naming;
    block->named_at_depth = ex->frame->depth;
}

bool memory_open_default(Extractor *ex, Object *object, int64_t offset) {
    const MemoryCell *cell = newest_cell(object, offset, 1);
    if (!cell || !cell->setting || cell->offset != offset)
        return false;
    if (!*cell->setting) {
        *cell->setting = place_size(ex, object, offset, cell->type, cell->value.expr);
        ex->revisions++;
    }
    return true;
}

/* Whether the place holds a size that stands for the input, so that nothing need be stored. */
static bool take_input(Extractor *ex, Object *object, const Expr *offset, const IrType *type, Value *value) {
    bool is_another = input_is_another(ex, object, offset, value->expr);
    if (!is_another && !ex->depth && input_place_was_loaded(ex, object, offset) && object_holds_fields(object))
        emit_note(ex, NOTE_PATH_ASSUMED, NULL, "keep each value in a variable of its own",
                  "`%s` was used before this sets it; it is assumed to have had the same value",
                  place_name(ex, object, offset->value));
    if (!is_another && memory_open_default(ex, object, offset->value))
        return true;
    if (value->expr->kind == EXPR_CONSTANT || !object_holds_fields(object))
        return false;
    if (!is_another && object->array->kind == ARRAY_GLOBAL && !newest_cell(object, offset->value, type->bytes)) {
        const Expr *held = memory_read(ex, object, offset, type).expr;
        Size *size = held->kind == EXPR_SIZE ? &ex->nest->sizes.items[held->value] : NULL;
        if (size && size->has_default)
            size->fallback = expr_constant(ex->pool, size->default_value);
        if (size)
            size->has_default = false;
        object->is_set_up = true;
        return size;
    }
    if (!ex->depth)
        value->expr = place_size(ex, object, offset->value, type, NULL);
    return false;
}

/* What a program works out from data before its loops is a size in a field, as it would be in a variable. */
static bool is_program_size(Extractor *ex, const Object *object, Value value) {
    return !ex->depth && value.expr && expr_has(value.expr, EXPR_DATA) && !expr_has(value.expr, EXPR_BASE) &&
           !ex->frame->function->is_library && object->type && object_holds_fields(object) && input_is_program(ex);
}

void memory_write(Extractor *ex, Object *object, const Expr *offset, const IrType *type, Value value) {
    for (size_t k = 0; k < type->field_count; k++)
        memory_write(ex, object, expr_offset(ex->pool, offset, type->field_offsets[k]), type->fields[k],
                     value.fields ? value.fields[k] : opaque_value(ex, value, type->fields[k]));
    if (type->field_count)
        return;
    int64_t shared = shared_shape(ex, object, offset, type, true);
    if (shared >= 0) {
        offset = expr_constant(ex->pool, shared);
        emit_note(ex, NOTE_UNKNOWN_POINTER, object->array->name, NULL,
                  "the arrays in the elements of `%s` are assumed to have the shape of the last that is set",
                  object->array->name);
    }
    if (offset->kind != EXPR_CONSTANT) {
        write_changing(ex, object, offset, type, value);
        return;
    }
    bool is_followed =
        type->kind != IR_FLOAT || object->array->kind == ARRAY_LOCAL || mixes_types(ex, object, offset, type);
    if (!is_followed && !newest_cell(object, offset->value, type->bytes))
        return;
    bool is_number = type->kind == IR_INTEGER && type->lanes == 1;
    if (is_number && input_sets(ex, value) && take_input(ex, object, offset, type, &value))
        return;
    if (is_number && type->bits >= 32 && is_program_size(ex, object, value))
        value.expr = place_size(ex, object, offset->value, type, NULL);
    if (type->kind == IR_POINTER)
        input_register_option(ex, object, value.expr);
    value.was_zero |= value.is_literal && value.literal == 0;
    value.is_literal = false;
    value.numerator = value.denominator = value.rounds_when = NULL;
    MemoryCell cell = {.kind = CELL_VALUE, .offset = offset->value, .bytes = type->bytes, .type = type, .value = value};
    cell.previous.is_undefined = true;
    if (is_number && !ex->depth && value.expr && value.expr->kind == EXPR_CONSTANT && value.expr->value >= 0)
        cell.setting = ARENA_NEW(&ex->scratch, const Expr *);
    if (ex->reach != ex->one) {
        const Expr *reach = ex->reach;
        ex->reach = expr_not(ex->pool, reach);
        const MemoryCell *old = newest_cell(object, cell.offset, cell.bytes);
        if (old && old->kind == CELL_VALUE && old->when == reach && old->type == type && old->offset == cell.offset)
            cell.previous = old->previous;
        else if (facts_here(ex) != ex->zero)
            cell.previous = memory_read(ex, object, offset, type);
        ex->reach = reach;
    }
    name_block(ex, object, offset->value, value.expr);
    add_cell(ex, object, cell);
    if (type->kind == IR_POINTER)
        pointers_store(ex, object, offset, kernel_shares(ex, object) ? NULL : value.expr);
}

void memory_fill(Extractor *ex, Object *object, int64_t offset, int64_t bytes, bool with_zeros) {
    add_cell(ex, object,
             (MemoryCell){.kind = with_zeros ? CELL_ZEROS : CELL_UNKNOWN, .offset = offset, .bytes = bytes});
}

/* A program's parser may check in its loop what it has just read, which is a size all the same. So is a place whose
 * value the user gives. */
void memory_forget_read_places(Extractor *ex, Object *object) {
    VEC_EACH (place, object->read_places) {
        if ((place->in_loop && ex->depth && input_is_program(ex)) ||
            (place->offset->kind == EXPR_CONSTANT && given_size(ex, place_name(ex, object, place->offset->value))))
            continue;
        if (place->offset->kind == EXPR_CONSTANT)
            memory_fill(ex, object, place->offset->value, place->bytes, false);
        else
            memory_clobber(ex, object, CLOBBERED_INTEGERS, 0);
    }
}

/* Known values are copied one by one. The rest is looked up in the source when it is read. */
void memory_copy(Extractor *ex, Object *to, int64_t to_offset, Object *from, const Expr *from_offset, int64_t bytes,
                 const Node *source) {
    Contents there = from->contents;
    int64_t start = from_offset->value, covered = 0;
    bool is_fixed_place = from_offset->kind == EXPR_CONSTANT;
    Value *values = ARENA_ARRAY(&ex->scratch, Value, there.count);
    for (size_t k = 0; k < there.count && is_fixed_place; k++) {
        const MemoryCell *cell = &there.cells[k];
        if (cell->kind == CELL_VALUE && lies_within(cell->offset, cell->bytes, start, bytes) &&
            !is_overwritten(&there, k)) {
            values[k] = memory_read(ex, from, expr_constant(ex->pool, cell->offset), cell->type);
            covered += newest_cell(from, cell->offset, cell->bytes) == cell ? cell->bytes : 0;
        }
    }
    if (covered < bytes) {
        MemoryCell rest = {.kind = is_fixed_place || !there.count ? CELL_COPY : CELL_UNKNOWN,
                           .offset = to_offset,
                           .bytes = bytes,
                           .pointers = there.pointers,
                           .version = from->version};
        rest.value = (Value){.expr = expr_add(ex->pool, from->base, from_offset), .source = source};
        add_cell(ex, to, rest);
        if (object_holds_fields(from) && !ex->probes)
            VEC_PUSH(&ex->scratch, from->read_places, (ReadPlace){from_offset, bytes, ex->depth > 0});
    }
    for (size_t k = 0; k < there.count && is_fixed_place; k++) {
        MemoryCell cell = there.cells[k];
        if (!overlaps(&cell, start, bytes) || is_overwritten(&there, k))
            continue;
        if (cell.kind == CELL_VALUE && lies_within(cell.offset, cell.bytes, start, bytes)) {
            if (from->array->kind != ARRAY_LOCAL && (values[k].source || !values[k].expr))
                values[k].source = source;
            memory_write(ex, to, expr_constant(ex->pool, to_offset + cell.offset - start), cell.type, values[k]);
            continue;
        }
        int64_t first = int_max(cell.offset, start), end = int_min(cell.offset + cell.bytes, start + bytes);
        bool holds = cell.kind != CELL_VALUE && facts_imply(ex, cell.when) &&
                     (from->type == to->type || !holds_stored_real(ex, from, from_offset)) &&
                     (!cell.arrays_are_stale || (from->type == to->type && start == to_offset));
        MemoryCell part = {.kind = holds ? cell.kind : CELL_UNKNOWN,
                           .arrays_are_stale = cell.arrays_are_stale,
                           .offset = to_offset + first - start,
                           .bytes = end - first,
                           .pointers = cell.pointers,
                           .version = cell.version,
                           .value = cell.value};
        if (part.kind == CELL_COPY)
            part.value.expr = expr_offset(ex->pool, cell.value.expr, first - cell.offset);
        add_cell(ex, to, part);
    }
}
