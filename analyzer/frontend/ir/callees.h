/* callees.h: the functions that a call through a pointer may reach, as far as the program shows them. */
#pragma once

#include "analyzer/frontend/ir/ir.h"

/* Lists where the linked program keeps the addresses of its functions. */
void ir_find_kept_functions(Arena *arena, IrProgram *program);

/* Whether the parameters of `function`, which has a body, are of the kinds and widths that `call` passes. */
bool ir_takes_arguments(const IrFunction *function, const IrInstruction *call);

/* Those that take the arguments of `call`, and that are kept in the global, the field or the slot of a virtual table
 * from which `caller` loads its pointer. Fields are told apart by their offsets alone, so this is a guess. */
IrFunctionList ir_possible_callees(Arena *arena, const IrProgram *program, const IrFunction *caller,
                                   const IrInstruction *call);
