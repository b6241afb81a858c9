#include "analyzer/frontend/ir/callees.h"

#include "models/base/text.h"

/* An object points past the first two entries of its virtual table. */
enum { VIRTUAL_TABLE_HEAD = 2 };

struct IrKeptFunction {
    IrFunction *function;
    const IrGlobal *global; /* or NULL */
    int64_t offset;
};

static IrKeptFunction place_of(const IrFunction *function, const IrOperand *address) {
    if (address->kind == OPERAND_GLOBAL)
        return (IrKeptFunction){NULL, address->global->resolved, address->integer};
    const IrInstruction *from = ir_definition(function->body, address);
    return (IrKeptFunction){.offset = from && from->opcode == IR_ADDRESS ? from->bytes : 0};
}

static void keep(Arena *arena, IrProgram *program, IrKeptFunction place, const IrOperand *value) {
    place.function = value->kind == OPERAND_FUNCTION ? value->function->resolved : NULL;
    if (place.function && place.function->body && !place.function->is_library)
        VEC_PUSH(arena, program->kept_functions, place);
}

static void keep_stored(Arena *arena, IrProgram *program, const IrFunction *function, const IrInstruction *store) {
    IrKeptFunction place = place_of(function, &store->operands[1]);
    const IrInstruction *choice = ir_definition(function->body, &store->operands[0]);
    keep(arena, program, place, &store->operands[0]);
    for (size_t k = 0; choice && (choice->opcode == IR_SELECT || choice->opcode == IR_PHI) && k < choice->operand_count;
         k++)
        keep(arena, program, place, &choice->operands[k]);
}

void ir_find_kept_functions(Arena *arena, IrProgram *program) {
    VEC_EACH (unit, program->units)
        VEC_EACH (global, (*unit)->globals)
            VEC_EACH (initial, (*global)->initials) {
                int64_t head =
                    text_starts_with((*global)->symbol, "_ZTV") ? VIRTUAL_TABLE_HEAD * initial->value.type->bytes : 0;
                keep(arena, program, (IrKeptFunction){NULL, (*global)->resolved, initial->offset - head},
                     &initial->value);
            }
    VEC_EACH (function, program->functions)
        VEC_EACH (block, (*function)->body->blocks)
            VEC_EACH (instruction, (*block)->instructions)
                if (instruction->opcode == IR_STORE)
                    keep_stored(arena, program, *function, instruction);
}

bool ir_takes_arguments(const IrFunction *function, const IrInstruction *call) {
    bool fits = function->body->parameters.count + 1 == call->operand_count;
    for (size_t k = 0; fits && k < function->body->parameters.count; k++) {
        const IrType *taken = function->body->parameters.items[k].type, *given = call->operands[k].type;
        fits = taken->kind == given->kind && taken->bytes == given->bytes;
    }
    return fits;
}

IrFunctionList ir_possible_callees(Arena *arena, const IrProgram *program, const IrFunction *caller,
                                   const IrInstruction *call) {
    IrFunctionList callees = {0};
    const IrInstruction *load = ir_definition(caller->body, &call->operands[call->operand_count - 1]);
    if (!load || load->opcode != IR_LOAD)
        return callees;
    IrKeptFunction place = place_of(caller, &load->operands[0]);
    VEC_EACH (kept, program->kept_functions) {
        bool is_new = kept->offset == place.offset && (!place.global || kept->global == place.global) &&
                      ir_takes_arguments(kept->function, call);
        VEC_EACH (known, callees)
            is_new = is_new && *known != kept->function;
        if (is_new)
            VEC_PUSH(arena, callees, kept->function);
    }
    return callees;
}
