/* instruction.c: hands each instruction to the part that knows it. */
#include "analyzer/frontend/extract/kernel.h"

#include <math.h>

static Value extract_field(Extractor *ex, const IrInstruction *instruction, Value whole) {
    for (size_t k = 0; k < instruction->path_length; k++) {
        if (!whole.fields)
            return opaque_value(ex, whole, instruction->type);
        whole = whole.fields[instruction->path[k]];
    }
    return whole;
}

static Value insert_field(Extractor *ex, const IrType *type, Value whole, const unsigned *path, size_t length,
                          Value part) {
    if (!length)
        return part;
    Value result = {.source = part.source ? part.source : whole.source, .varies = whole.varies | part.varies};
    if (!type->field_count)
        return result;
    Value *fields = ARENA_ARRAY(&ex->scratch, Value, type->field_count);
    for (size_t k = 0; k < type->field_count; k++)
        fields[k] = whole.fields ? whole.fields[k] : (Value){.source = whole.source, .varies = whole.varies};
    fields[*path] = insert_field(ex, type->fields[*path], fields[*path], path + 1, length - 1, part);
    result.fields = fields;
    return result;
}

static bool may_hold_lanes(const Node *node) {
    return node && (node->kind == NODE_ACCESS      ? node->access.lanes > 1
                    : node->kind == NODE_OPERATION ? node->operation.lanes > 1
                                                   : true);
}

/* Passes on the data in its operands, through a node only if they have several sources or a loop moves their lanes. */
static Value move(Extractor *ex, const IrType *type, const Value *operands, size_t count) {
    Value result = {0};
    bool several = false;
    for (size_t k = 0; k < count; k++) {
        several |= result.source && operands[k].source && operands[k].source != result.source;
        if (operands[k].source) {
            result.source = operands[k].source;
            result.data_bits = operands[k].data_bits;
        }
        result.varies |= value_varies(ex, operands[k]);
    }
    if (several || (ex->depth && type->lanes > 1 && may_hold_lanes(result.source)))
        result.source =
            emit_operation(ex, (Operation){OP_MOVE, type->precision, .lanes = type->lanes}, operands, count).source;
    return opaque_value(ex, result, type);
}

static Value reinterpret(Extractor *ex, const IrInstruction *instruction, Value value) {
    const IrType *from = instruction->operands[0].type, *to = instruction->type;
    if (ir_is_scalar_integer(from) && ir_is_scalar_integer(to))
        return value;
    if (from == to && value.is_literal)
        return (Value){.is_literal = true, .literal = NAN};
    value.data_bits = 0;
    return opaque_value(ex, value, to);
}

static Value allocate(Extractor *ex, const IrInstruction *instruction, Value count) {
    const SourceType *type = instruction->variable ? instruction->variable->type : NULL;
    bool is_array = type && type->kind == SOURCE_ARRAY;
    if (instruction->is_in_loop && !is_array)
        emit_note(ex, NOTE_BLOCK_ASSUMED, NULL, "declare an array of that length",
                  "`alloca` in a loop is assumed to give the same memory each time");
    return (Value){.expr =
                       allocate_object(ex, ARRAY_LOCAL, expr_scale(ex->pool, count.expr, instruction->bytes))->base};
}

static Value update(Extractor *ex, const IrInstruction *instruction, Value address, Value operand) {
    const IrType *type = instruction->operands[1].type;
    if (ex->kernel)
        return device_atomic(ex, instruction->update, address, type, operand);
    emit_lock(ex, MOVE_ATOMIC);
    Value old = access_load(ex, address, type, (AccessFlags){0});
    Value changed = type->kind == IR_FLOAT ? real_binary(ex, IR_FADD, type, old, operand)
                                           : integer_operation(ex, OP_ADD, type, (Value[]){old, operand}, 2);
    if (changed.source && instruction->update != OP_ADD)
        ((Node *)changed.source)->operation.is_ordered = true;
    changed.varies = all_open_loops(ex);
    access_store(ex, address, type, opaque_value(ex, changed, type), (AccessFlags){0});
    ex->exclusions--;
    return opaque_value(ex, changed, instruction->type);
}

static void leave(Extractor *ex, const IrInstruction *instruction, Value value) {
    Frame *frame = ex->frame;
    if (instruction->operand_count)
        frame->result = merge_values(ex, ex->reach, value, frame->result, instruction->operands[0].type);
}

static Value compute(Extractor *ex, const IrInstruction *instruction, const Value *in) {
    const IrType *type = instruction->type;
    AccessFlags flags = {.is_volatile = instruction->is_volatile, .non_temporal = instruction->non_temporal};
    switch (instruction->opcode) {
    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL:
    case IR_FDIV:
        return real_binary(ex, instruction->opcode, type, in[0], in[1]);
    case IR_FREM:
        return real_operation(ex, (Operation){OP_DIV, type->precision, .lanes = type->lanes}, in, 2);
    case IR_FNEG:
        return real_operation(ex, (Operation){OP_NEGATE, type->precision, .lanes = type->lanes}, in, 1);
    case IR_SUBTRAHEND:
        return in[0].source ? emit_operation(ex, (Operation){OP_MOVE, type->precision, .lanes = type->lanes}, in, 1)
                            : reinterpret(ex, instruction, in[0]);
    case IR_ICMP:
        return integer_compare(ex, instruction, in[0], in[1]);
    case IR_FCMP:
        return real_compare(ex, instruction, in[0], in[1]);
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_SEXT:
        return integer_resize(ex, instruction, in[0]);
    case IR_CONVERT:
        return real_convert(ex, instruction->operands[0].type, type, in[0]);
    case IR_COPY:
        if (instruction->differs_by_thread && type->kind == IR_FLOAT)
            return opaque_value(ex, in[0], type);
        if (instruction->differs_by_thread && (in[0].is_undefined || openmp_is_open(ex)))
            return opaque_value(
                ex, (Value){.source = in[0].source, .varies = all_open_loops(ex), .data_bits = in[0].data_bits}, type);
        return reinterpret(ex, instruction, in[0]);
    case IR_SELECT:
        if (in[0].expr)
            return merge_values(ex, expr_assuming(ex->pool, in[0].expr, facts_here(ex)), in[1], in[2], type);
        return move(ex, type, in, 3);
    case IR_SHUFFLE:
        return move(ex, type, in, 3);
    case IR_EXTRACT:
        return extract_field(ex, instruction, in[0]);
    case IR_INSERT:
        return insert_field(ex, type, in[0], instruction->path, instruction->path_length, in[1]);
    case IR_ALLOCA:
        return allocate(ex, instruction, in[0]);
    case IR_LOAD:
        return access_load(ex, in[0], type, flags);
    case IR_STORE:
        access_store(ex, in[1], instruction->operands[0].type, in[0], flags);
        return (Value){0};
    case IR_UPDATE:
        return update(ex, instruction, in[0], in[1]);
    case IR_RETURN:
        leave(ex, instruction, in[0]);
        return (Value){0};
    case IR_UNSUPPORTED:
        emit_note(ex, NOTE_UNKNOWN_INSTRUCTION, NULL, NULL, "%s here cannot be modelled, and is left out",
                  instruction->text);
        return opaque_value(ex, (Value){.varies = all_open_loops(ex)}, type);
    default:
        return integer_binary(ex, instruction->opcode, type, in[0], in[1]);
    }
}

/* Scalable vectors have no type here. */
static bool has_unsized_operand(const IrInstruction *instruction) {
    bool unsized =
        instruction->opcode >= IR_FADD && instruction->opcode <= IR_FNEG && instruction->type->kind == IR_VOID;
    return unsized || (instruction->opcode == IR_LOAD && instruction->type->kind == IR_VOID) ||
           (instruction->opcode == IR_STORE && instruction->operands[0].type->kind == IR_VOID);
}

/* The rest only compute addresses, conditions and values, which count where they are used. */
static bool must_be_accounted(IrOpcode opcode) {
    return (opcode >= IR_FADD && opcode <= IR_FDIV) || (opcode >= IR_LOAD && opcode <= IR_CALL);
}

/* Whatever touches memory, computes on reals or calls, and leaves no trace, is reported here. */
void run_instruction(Extractor *ex, const IrInstruction *instruction) {
    Value result, in[NODE_MAX_OPERANDS] = {0};
    size_t accounted = ex->accounted;
    if (has_unsized_operand(instruction)) {
        emit_note(ex, NOTE_UNKNOWN_INSTRUCTION, NULL, "compile with -msve-vector-bits=N, or analyse the scalar version",
                  "vectors whose length is chosen at run time are left out");
        result = (Value){0};
    } else if (instruction->opcode == IR_CALL) {
        result = run_call(ex, instruction);
    } else if (instruction->opcode == IR_ADDRESS) {
        result = address_value(ex, instruction);
    } else {
        for (size_t k = 0; k < instruction->operand_count && k < COUNT_OF(in); k++)
            in[k] = operand_value(ex, &instruction->operands[k]);
        result = compute(ex, instruction, in);
        result.is_set_up |= in[0].is_set_up || in[1].is_set_up || in[2].is_set_up;
    }
    if (accounted == ex->accounted && must_be_accounted(instruction->opcode))
        emit_note(ex, NOTE_UNKNOWN_INSTRUCTION, NULL, NULL,
                  "an access or call through an address that is null or cannot be followed is left out");
    ex->frame->values[instruction->slot] = name_result(ex, instruction, result);
    witness_value(ex, instruction->slot, instruction->type, ex->frame->values[instruction->slot]);
}
