/* module.h: the user's files as one LLVM module, with the hooks that the recorder needs around one function. */
#pragma once

#include "analyzer/frontend/ir/values.h"
#include "analyzer/system/file.h"
#include "models/base/vec.h"

#include <llvm-c/Core.h>

typedef struct {
    Arena *arena;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMValueRef function; /* under test */
    LLVMTypeRef pointer, int32, int64;
    const char *complaint; /* LLVM's last */
} Module;

/* Links `count` units of bitcode, the first of which defines `symbol` if that is not NULL. Dispose of `m`
 * whether or not this succeeds. */
bool module_link(Arena *arena, Module *m, const Bytes *units, size_t count, const char *symbol, Error *err);
void module_dispose(Module *m);

/* Makes the function tell the recorder of its calls and arguments, and lists `globals` for it. Unless `from_main`, the
 * program's `main` becomes one that calls it on the recorder's arguments. */
void module_add_hooks(Module *m, const StringList *globals, bool from_main);
void module_define_counters(Module *m, size_t count);
LLVMValueRef module_define(Module *m, const char *name, LLVMValueRef value);
/* Lets the passes drop what `main` does not reach. */
void module_drop_unreached(Module *m);

/* Drops dead code, and turns variables into values as the front end does. */
bool module_promote(Module *m, Error *err);
/* Runs LLVM passes, named as `opt` names them. */
bool module_run_passes(Module *m, const char *passes, Error *err);
bool module_write(Module *m, const char *path, Error *err);

/* A call to a function of the recorder, at the builder's place. */
void module_call(Module *m, const char *name, LLVMValueRef *arguments, unsigned count);
/* A counter's address, and an addition to it, likewise. */
LLVMValueRef module_counter(Module *m, size_t counter);
void module_count(Module *m, size_t counter, LLVMValueRef amount);

const char *module_file(const Module *m, LLVMMetadataRef scope);
SourceLoc module_place(const Module *m, LLVMMetadataRef location);
LLVMValueRef module_metadata(const Module *m, LLVMValueRef instruction, const char *kind);
/* Where its loop starts, if `branch` closes an iteration; else NULL. Its first way leads back to the loop's head. */
LLVMMetadataRef module_loop_start(const Module *m, LLVMValueRef branch);
LLVMAttributeRef module_attribute(const Module *m, const char *name);
