/* importer.h: what the files that read one LLVM module share. */
#pragma once

#include "analyzer/frontend/ir/ir.h"
#include "analyzer/frontend/ir/values.h"
#include "models/base/map.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

typedef struct FlangImport FlangImport;

typedef struct {
    Arena *arena; /* for the result */
    Arena scratch;
    LLVMContextRef context;
    LLVMTargetDataRef layout;
    IrUnit *unit;
    FlangImport *flang; /* see flang.h; NULL for Clang's code */
    Map types, source_types, files, scopes;
    Map symbols; /* LLVM's functions and globals to ours */
    VEC(const IrVariable *) variables;
    Map parameters;     /* LLVM's arguments to the IrParameter that debug information gives them */
    Map slots, blocks;  /* of the function being read; a slot is kept plus one */
    Map aliased;        /* by function: its StringList */
    Map used_variables; /* by function, and by variable: what variables.c lists */
} Importer;

/* debug.c: names, places and types from debug information. */

/* Before SROA, while each variable still has its alloca: tags values with their variables, in a way that survives it.
 * Returns what becomes the body's `aliased`. */
StringList debug_tag_variables(Importer *in, LLVMValueRef function);
void debug_tag_value(Importer *in, LLVMValueRef value, const IrVariable *variable);
/* The first description holds. */
void debug_describe_parameter(Importer *in, LLVMValueRef argument, IrParameter parameter);
const IrVariable *debug_variable_of(const Importer *in, LLVMValueRef value);
void debug_describe_function(Importer *in, LLVMValueRef function, IrFunction *out);
void debug_describe_global(Importer *in, LLVMValueRef global, IrGlobal *out);
SourceLoc debug_instruction_loc(Importer *in, LLVMValueRef instruction);
IrScope *debug_instruction_scope(Importer *in, LLVMValueRef instruction);
/* Empty unless `branch` closes a `for`, `while` or `do` loop. */
SourceSpan debug_loop_span(Importer *in, LLVMValueRef branch);

/* operand.c: types, constants and globals. */

const IrType *import_type(Importer *in, LLVMTypeRef type);
IrOperand import_operand(Importer *in, LLVMValueRef value);
void import_initialiser(Importer *in, LLVMValueRef global, IrGlobal *out);
/* Turns a getelementptr into the operands, indices and bytes of an IR_ADDRESS. */
void import_address(Importer *in, LLVMValueRef address, IrInstruction *out);

/* variables.c: the first comes after debug_tag_variables and before SROA, the second right after import_body. */

void variables_list_uses(Importer *in, LLVMValueRef function);
void variables_give_to_loops(Importer *in, LLVMValueRef function, IrBody *body);

/* sharing.c: the first comes before SROA, for each function that may be called. */

void sharing_mark_variables(Importer *in, LLVMValueRef callee);
bool sharing_is_marked(LLVMValueRef instruction);
/* Whether all that becomes of a load is the next value of its own place, as in `count += 2`. */
bool sharing_only_updates(LLVMValueRef load);

/* kernels.c: the others are only for a unit that the first finds to be a GPU's. */

void kernels_describe(Importer *in, LLVMModuleRef module);
/* Before SROA. */
void kernels_align_copies(Importer *in, LLVMValueRef function);
void kernels_describe_instruction(LLVMValueRef instruction, IrInstruction *out);
int kernels_unroll_factor(Importer *in, LLVMValueRef branch);

/* body.c */

IrBody *import_body(Importer *in, LLVMValueRef function);
