#include "analyzer/frontend/extract/kernel.h"
#include "analyzer/frontend/extract/library.h"

#include "models/base/text.h"

#include <string.h>

/* A constant address below this is a null pointer, and no register of a device. */
enum { FIRST_DEVICE_ADDRESS = 4096 };

typedef struct {
    Extractor *ex;
    AddressCase *cases;
    size_t count;
    bool follows_data; /* the choices that data makes are few enough to be told apart */
} Splitter;

/* A condition on which `e` picks its object, or `with_data` one that data decides; NULL if there is none. */
static const Expr *deciding_condition(const Expr *e, bool with_data) {
    if (e->kind == EXPR_DATA || !expr_has(e, EXPR_IF) || !(with_data || expr_has(e, EXPR_BASE)))
        return NULL;
    if (e->kind == EXPR_IF)
        return with_data && depends_on_data(e) ? e : NULL;
    if (e->kind == EXPR_SELECT && (expr_has(e, EXPR_BASE) || depends_on_data(e->args[0])))
        return e->args[0];
    for (size_t k = 0; k < e->count; k++) {
        const Expr *condition = deciding_condition(e->args[k], with_data);
        if (condition)
            return condition;
    }
    return NULL;
}

static void add_case(Splitter *s, const Expr *condition, Object *object, const Expr *offset) {
    if (s->count < MAX_ADDRESS_CASES)
        s->cases[s->count++] = (AddressCase){condition, object, offset};
}

/* Memory that no pointer of the function leads to: a device's registers, or wherever an integer was made to point. */
static Object *unnamed_memory(Extractor *ex) {
    Object *object = map_get(&ex->symbols, ex);
    if (!object) {
        object = new_object(ex, "memory", ARRAY_INDIRECT, NULL, NAMED_BY_POINTER);
        object->contents.clobbered = CLOBBERED_INTEGERS;
        object->array->may_alias = true;
        map_put(&ex->scratch, &ex->symbols, ex, object);
    }
    return object;
}

/* In a probe, a carried pointer is a bare variable. It is taken to stay in the object that it started in. */
static Object *object_behind(Extractor *ex, const Expr *address) {
    Object *object = object_of(ex, address);
    for (size_t k = 0; k < expr_term_count(address) && !object; k++) {
        const Expr *atom = expr_term(address, k).monomial;
        const Expr *first = atom->kind == EXPR_SELECT ? atom->args[1] : map_get(&ex->stand_ins, atom);
        if (atom->kind == EXPR_MIN || atom->kind == EXPR_MAX)
            first = atom->args[0];
        object = first ? object_behind(ex, first) : NULL;
    }
    return object;
}

static void split(Splitter *s, const Expr *address, const Expr *condition, int splits_left) {
    Extractor *ex = s->ex;
    const Expr *choice = deciding_condition(address, s->follows_data);
    if (choice && splits_left && s->count + 2 <= MAX_ADDRESS_CASES) {
        const Expr *sides[] = {choice, expr_not(ex->pool, choice)};
        for (size_t k = 0; k < COUNT_OF(sides); k++) {
            const Expr *both = expr_and(ex->pool, condition, sides[k]);
            if (expr_and(ex->pool, both, facts_here(ex)) != ex->zero)
                split(s, expr_assuming(ex->pool, address, sides[k]), both, splits_left - 1);
        }
        return;
    }
    Object *object = object_behind(ex, address);
    if (object && object->lies_at && object_of(ex, address)) {
        address = expr_substitute(ex->pool, address, object->base, object->lies_at);
        object = object_of(ex, address);
    }
    if (!object && condition != ex->one && !depends_on_data(address) && !expr_has(address, EXPR_VARIABLE))
        return; /* the side on which a pointer is still null */
    object = object ? object : unnamed_memory(ex);
    const Expr *offset = expr_sub(ex->pool, address, object->base);
    if (!expr_mentions(address, object->base))
        offset = address;
    if (deciding_condition(address, true) || expr_has(offset, EXPR_BASE) || offset->kind == EXPR_UNKNOWN) {
        static const IrType word = {.kind = IR_INTEGER, .bits = 64, .lanes = 1};
        offset =
            expr_scale(ex->pool, opaque_value(ex, (Value){.varies = all_open_loops(ex)}, &word).expr, word.bits / 8);
    }
    add_case(s, condition, object, offset);
}

static void count_choice(const Expr *select, void *count) { *(int *)count += depends_on_data(select->args[0]); }

size_t address_cases(Extractor *ex, const Expr *address, AddressCase cases[MAX_ADDRESS_CASES]) {
    enum { MAX_SPLITS = 10, MAX_DATA_CHOICES = 4 };
    int choices = 0;
    if (depends_on_data(address))
        expr_each(address, EXPR_SELECT, count_choice, &choices);
    Splitter s = {ex, cases, 0, choices <= MAX_DATA_CHOICES};
    split(&s, address, ex->one, MAX_SPLITS);
    return s.count;
}

Value address_value(Extractor *ex, const IrInstruction *instruction) {
    Value address = operand_value(ex, &instruction->operands[0]);
    if (!address.expr)
        return address;
    address.expr = expr_offset(ex->pool, address.expr, instruction->bytes);
    for (size_t k = 1; k < instruction->operand_count; k++) {
        Value index = operand_value(ex, &instruction->operands[k]);
        const IrIndex *shape = &instruction->indices[k - 1];
        if (!index.expr)
            return (Value){.source = index.source, .varies = index.varies};
        Object *object = shape->over_structs ? object_of(ex, address.expr) : NULL;
        if (object && !object->type)
            object->struct_bytes = shape->stride_bytes;
        address.expr = expr_add(ex->pool, address.expr, expr_scale(ex->pool, index.expr, shape->stride_bytes));
        bool is_carried =
            address.source && address.source->kind == NODE_SCALAR; /* that is what an iteration waits for */
        address.source = index.source && !is_carried ? index.source : address.source;
        if (shape->extent > 1 && !ex->probes && !depends_on_data(index.expr)) {
            const Expr *beyond = expr_at_least(ex->pool, index.expr, expr_constant(ex->pool, shape->extent));
            address.out_of_bounds = expr_or(ex->pool, beyond, address.out_of_bounds ? address.out_of_bounds : ex->zero);
        }
    }
    return address;
}

static void check_bounds(Extractor *ex, Value address, const AddressCase *place, const IrType *type) {
    const Array *array = place->object->array;
    const Expr *violated = address.out_of_bounds;
    if (ex->probes || place->offset->kind == EXPR_CONSTANT)
        return;
    if (!violated && array->bytes && array->bytes->kind == EXPR_CONSTANT)
        violated = expr_less(ex->pool, array->bytes, expr_offset(ex->pool, place->offset, type->bytes));
    if (violated)
        emit_assumption(
            ex, ASSUMPTION_IN_BOUNDS, violated,
            arena_printf(&ex->scratch, "a subscript of `%s` goes past its declared dimension", array->name));
}

/* The variable that the current load or store starts from. A descriptor that a library call reads has its array's name.
 */
static const char *variable_accessed(Extractor *ex, const Object *object) {
    const IrBody *body = ex->frame->function->body;
    const IrInstruction *step = ex->instruction;
    const IrOperand *address =
        step->opcode == IR_LOAD || step->opcode == IR_STORE ? &step->operands[step->opcode == IR_STORE] : NULL;
    while (address && (step = ir_definition(body, address)) && step->opcode != IR_ALLOCA)
        address = step->opcode == IR_ADDRESS || step->opcode == IR_LOAD || step->opcode == IR_EXTRACT ||
                          step->opcode == IR_COPY
                      ? step->operands
                      : NULL;
    const IrVariable *variable = !address                          ? NULL
                                 : address->kind == OPERAND_GLOBAL ? &address->global->variable
                                 : address->kind != OPERAND_SLOT   ? NULL
                                 : step                            ? step->variable
                                                                   : body->parameters.items[address->slot].variable;
    return variable && variable->loc.line
               ? variable->name
               : arena_strndup(ex->arena, object->array->name, strcspn(object->array->name, "(%"));
}

Node *emit_access(Extractor *ex, const AddressCase *place, const IrType *type, bool write) {
    enum { SMALL_BLOCK_BYTES = 128 };
    if (!ex->probes && (place->offset->kind != EXPR_CONSTANT ||
                        (place->object->allocation && place->offset->value >= SMALL_BLOCK_BYTES)))
        place->object->in_memory = true;
    bool is_unnamed = place->object == map_get(&ex->symbols, ex);
    if (is_unnamed && (place->offset->kind != EXPR_CONSTANT || place->offset->value < FIRST_DEVICE_ADDRESS))
        emit_note(ex, NOTE_UNKNOWN_POINTER, NULL, "pass the array as an argument, or allocate it before the loop",
                  "the array behind this address is not known; all such accesses are taken to share one");
    if (!is_unnamed && place->object->array->may_alias)
        emit_note(ex, NOTE_UNKNOWN_POINTER, place->object->array->name,
                  "compute the address from the block that it lies in",
                  "the program itself sets the pointers to `%s`, and they cannot be followed; each is assumed to "
                  "lead to a row of its own",
                  place->object->array->name);
    if ((write || ex->depth) && place->object->is_from_library)
        library_assume_own_memory(ex);
    const IrType *element = type->field_count ? type->fields[0] : type;
    Node *node = emit_node(ex, NODE_ACCESS);
    node->access = (Access){.array = place->object->array,
                            .offset = place->offset,
                            .bytes = type->bytes,
                            .lanes = type->field_count ? (int)type->field_count : type->lanes,
                            .element = element->precision,
                            .write = write};
    if (ex->frame->function->language == LANGUAGE_FORTRAN && !ex->probes)
        node->access.text = variable_accessed(ex, place->object);
    if (ex->kernel && !ex->probes)
        map_put(&ex->scratch, &ex->alignments, node, (void *)(intptr_t)ex->instruction->alignment);
    if (write && place->object->array->space == SPACE_CONSTANT) /* a parameter, of which the thread then has a copy */
        place->object->array->space = SPACE_LOCAL;
    return node;
}

static Value load_case(Extractor *ex, Value address, const AddressCase *place, const IrType *type, AccessFlags flags) {
    Object *object = place->object;
    Value value = memory_read(ex, object, place->offset, type);
    if (((flags.is_volatile || flags.is_atomic) && object->array->kind != ARRAY_LOCAL) || library_sets(object))
        value = opaque_value(ex, (Value){.varies = all_open_loops(ex)}, type);
    value.is_set_up |= object->is_set_up && type->kind == IR_INTEGER;
    input_note_load(ex, object, place->offset, value);
    if (value.expr && !depends_on_data(value.expr))
        openmp_note_read(ex, object, place->offset,
                         ex->instruction->only_updates || ex->instruction->opcode == IR_UPDATE);
    /* It may be read in a macro, a helper or a lambda, where the loop's text does not show it. */
    if (!ex->probes && place->offset->kind == EXPR_CONSTANT && (object->contents.count || object->global))
        for (int k = 0; k < ex->depth; k++)
            strings_add_once(ex->arena, &ex->loops[k]->loop.mentioned, object->array->name);
    bool is_data = !type->is_descriptor && (!value.expr || value.source || depends_on_data(value.expr));
    bool is_element = type->kind != IR_POINTER && !type->is_descriptor && !object_holds_fields(object);
    ex->accounted++;
    if (!is_data && !is_element && is_fixed(place->offset))
        return value; /* a size or an array's address, which stays in a register */

    Node like = {.kind = NODE_ACCESS,
                 .access = {.array = object->array, .offset = place->offset, .bytes = type->bytes}};
    Node *node = flags.is_volatile || flags.is_atomic ? NULL : emitted_before_branch(ex, &like);
    if (!node) {
        check_bounds(ex, address, place, type);
        node = emit_access(ex, place, type, false);
        node->access.is_volatile = flags.is_volatile;
        node->access.is_atomic = flags.is_atomic;
        node->operands[0] = value.source;
        node->operands[1] = address.source;
        if (!ex->probes && value.expr && is_fixed(value.expr) && memory_is_stored(ex, object, place->offset, type))
            map_put(&ex->scratch, &ex->read_back, node, value.source ? (Node *)value.source : node);
    }
    if (is_data || object->array->kind != ARRAY_LOCAL) {
        value.data_bits = value.source && value.data_bits ? value.data_bits : (uint8_t)type->bits;
        value.source = node;
    }
    for (size_t k = 0; k < type->field_count && object->array->kind != ARRAY_LOCAL; k++)
        if (value.fields && !value.fields[k].expr)
            ((Value *)value.fields)[k].source = node;
    return value;
}

/* A warp makes one request for all the cases, where the nest has an access for each. */
static void note_lane_choice(Extractor *ex, const AddressCase *cases, size_t count) {
    bool differs = false;
    for (size_t k = 0; ex->kernel && count > 1 && k < count; k++)
        for (int part = LAUNCH_BLOCK; part < LAUNCH_SHARED; part++)
            differs |= cases[k].object->array->space != SPACE_LOCAL &&
                       expr_mentions(cases[k].condition, ex->kernel->indices[part]);
    if (differs)
        emit_note(ex, NOTE_KERNEL_ASSUMED, NULL, NULL,
                  "each thread chooses this array; a warp is assumed to make a request to each, where a GPU makes one");
}

Value access_load(Extractor *ex, Value address, const IrType *type, AccessFlags flags) {
    AddressCase cases[MAX_ADDRESS_CASES];
    size_t count = address.expr && type->bytes ? address_cases(ex, address.expr, cases) : 0;
    if (!count)
        return opaque_value(ex, address, type);
    note_lane_choice(ex, cases, count);
    const Expr *reach = ex->reach;
    Value loaded = {.is_undefined = true};
    for (size_t k = 0; k < count; k++) {
        ex->reach = expr_and(ex->pool, reach, cases[k].condition);
        Value value = load_case(ex, address, &cases[k], type, flags);
        ex->reach = reach;
        loaded = merge_values(ex, cases[k].condition, value, loaded, type);
    }
    return loaded;
}

static void remember_store(Extractor *ex, const AddressCase *place, const IrType *type, Value value) {
    const Expr *reach = ex->reach,
               *holds = value.expr ? openmp_store_holds(ex, place->object, place->offset, value.expr) : reach;
    if (!holds)
        value = opaque_value(ex, (Value){.source = value.source, .varies = all_open_loops(ex)}, type);
    ex->reach = holds ? holds : reach;
    memory_write(ex, place->object, place->offset, type, value);
    ex->reach = reach;
}

void access_store(Extractor *ex, Value address, const IrType *type, Value value, AccessFlags flags) {
    AddressCase cases[MAX_ADDRESS_CASES];
    size_t count = address.expr && type->bytes ? address_cases(ex, address.expr, cases) : 0;
    if (!count)
        return;
    if (type->is_descriptor) {
        ex->accounted++;
        access_poke(ex, address, type, value);
        return;
    }
    note_lane_choice(ex, cases, count);
    const Expr *reach = ex->reach;
    for (size_t k = 0; k < count; k++) {
        ex->reach = expr_and(ex->pool, reach, cases[k].condition);
        check_bounds(ex, address, &cases[k], type);
        remember_store(ex, &cases[k], type, value);
        Node *node = emit_access(ex, &cases[k], type, true);
        node->access.is_volatile = flags.is_volatile;
        node->access.is_atomic = flags.is_atomic;
        node->access.non_temporal = flags.non_temporal;
        node->immediates = emit_immediates(ex, &value, 1);
        node->operands[0] = value.source;
        node->operands[1] = address.source;
    }
    ex->reach = reach;
    if (cases[0].object->array->kind != ARRAY_LOCAL || cases[0].object->in_memory)
        ex->statement++;
}

const Expr *access_peek(Extractor *ex, Value address, const IrType *type) {
    AddressCase cases[MAX_ADDRESS_CASES];
    const Expr *chosen = NULL;
    for (size_t k = address.expr ? address_cases(ex, address.expr, cases) : 0; k-- > 0;) {
        const Expr *value = memory_read(ex, cases[k].object, cases[k].offset, type).expr;
        chosen = chosen && value ? expr_select(ex->pool, cases[k].condition, value, chosen) : value;
    }
    return chosen;
}

void access_poke(Extractor *ex, Value address, const IrType *type, Value value) {
    AddressCase cases[MAX_ADDRESS_CASES];
    const Expr *reach = ex->reach;
    for (size_t k = address.expr ? address_cases(ex, address.expr, cases) : 0; k-- > 0;) {
        ex->reach = expr_and(ex->pool, reach, cases[k].condition);
        remember_store(ex, &cases[k], type, value);
    }
    ex->reach = reach;
}

/* The length of the largest member structure that starts at `offset`, which is not 0; else 0. */
static int64_t inner_record_bytes(const Object *object, int64_t offset) {
    for (const SourceType *type = object->type; type && type->kind == SOURCE_RECORD;) {
        const SourceMember *member = source_member_at(type, offset);
        if (!member)
            return 0;
        offset -= member->offset;
        type = member->type;
        if (!offset && type->kind == SOURCE_RECORD)
            return type->bytes;
    }
    return 0;
}

/* The length of the member array of characters that starts at `offset`, other than a first member; else 0. */
static int64_t text_member_bytes(const Object *object, const Expr *offset) {
    const SourceType *type = object->type;
    int64_t rest = offset->kind == EXPR_CONSTANT ? offset->value : 0;
    if (rest <= 0 || !type || type->has_union)
        return 0;
    while (type->kind == SOURCE_RECORD) {
        const SourceMember *member = source_member_at(type, rest);
        if (!member)
            return 0;
        rest -= member->offset;
        type = member->type;
        if (type->kind == SOURCE_ARRAY && !member->offset) /* it may stand for the structure that starts with it */
            return 0;
    }
    return !rest && type->kind == SOURCE_ARRAY && type->element && type->element->bytes == 1 ? type->bytes : 0;
}

static void write_unseen(Extractor *ex, Value address, bool is_fresh) {
    AddressCase cases[MAX_ADDRESS_CASES];
    size_t count = address.expr && address.expr->kind != EXPR_CONSTANT ? address_cases(ex, address.expr, cases) : 0;
    for (size_t k = 0; k < count; k++) {
        Object *object = cases[k].object;
        const Expr *offset = cases[k].offset;
        /* The address of one field, as in fread(&m->rows, ...), leaves the others alone. */
        SourcePlace place = object_place(ex, object, expr_constant_term(offset));
        bool is_one_field = offset->kind == EXPR_CONSTANT && offset->value && place.type && !place.in_array &&
                            object_holds_fields(object);
        if (is_one_field && inner_record_bytes(object, offset->value)) {
            memory_fill(ex, object, offset->value, inner_record_bytes(object, offset->value), false);
            continue;
        }
        bool was_used = is_fresh && input_place_was_loaded(ex, object, offset);
        if (is_one_field && !ex->depth && !was_used && memory_open_default(ex, object, offset->value))
            continue;
        if (is_one_field) {
            memory_fill(ex, object, offset->value, place.type->bytes, false);
        } else if (text_member_bytes(object, offset)) {
            memory_fill(ex, object, offset->value, text_member_bytes(object, offset), false);
        } else if (!object->array->is_constant && !object->function) {
            memory_clobber(ex, object, CLOBBERED_BY_CALL, 0);
            if (is_fresh)
                memory_forget_read_places(ex, object);
        }
    }
}

void access_unknown_write(Extractor *ex, Value address) { write_unseen(ex, address, false); }
void access_fresh_write(Extractor *ex, Value address) { write_unseen(ex, address, true); }
