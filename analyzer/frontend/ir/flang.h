/* flang.h: the part of the importer that is for Flang's code alone. */
#pragma once

#include "analyzer/frontend/ir/declarations.h"
#include "analyzer/frontend/ir/importer.h"

struct FlangImport {
    const FortranSource *source;
    Declarations declarations;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    const IrFunction *function;         /* that is being read, */
    const DeclaredProcedure *procedure; /* and its declaration; either may be NULL */
    Map procedures;                     /* by function */
    Map variables;                      /* by the argument, alloca or other address that is their place */
    Map common_members;                 /* by their name for the linker */
    Map is_common;                      /* by IrGlobal: the whole blocks */
};

/* flang_symbols.c: procedures, globals and files. */

/* Before all else, and after. */
void flang_begin(Importer *in, LLVMModuleRef module, const FortranSource *source);
void flang_end(Importer *in);
/* `name` as it is first written from `line` on. */
const char *flang_spelling(const Importer *in, const char *name, int line);
const char *flang_file_name(const Importer *in, const char *directory, const char *name);
/* A variable that shares its storage by EQUIVALENCE has the type of a union. */
const SourceType *flang_type_of(Importer *in, const DeclaredEntity *entity);
/* These come after their counterparts in debug.c. */
void flang_describe_function(Importer *in, LLVMValueRef function, IrFunction *out);
void flang_describe_global(Importer *in, IrGlobal *out);
/* Before any of the function's code is read. */
void flang_enter_function(Importer *in, LLVMValueRef function);
/* Makes an address in a COMMON block one in the variable that the function declares there. */
IrOperand flang_common_member(Importer *in, IrOperand address);

/* flang_variables.c: in place of what debug.c does with a variable's declaration. */

/* Before the declarations. */
void flang_describe_dummies(Importer *in, LLVMValueRef function);
void flang_declare(Importer *in, LLVMValueRef storage, IrVariable variable);
/* The variable whose place `address` is; or NULL. */
const IrVariable *flang_variable_at(Importer *in, LLVMValueRef address);

/* flang_code.c */

/* After the declarations. */
void flang_edit_code(Importer *in, LLVMValueRef function);
bool flang_is_counter(const Importer *in, LLVMValueRef phi);
/* The function of this name, which is declared if the module lacks it. */
LLVMValueRef flang_function_named(const Importer *in, const char *name, LLVMTypeRef signature);

/* flang_arithmetic.c and flang_markers.c: the builder stands before the instruction, which each may erase. */

void flang_edit_sum(Importer *in, LLVMValueRef sum);
void flang_expand_power(Importer *in, LLVMValueRef call);
void flang_edit_marker(Importer *in, LLVMValueRef call);
