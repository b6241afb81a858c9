/* program.h: compiled code, copied out of LLVM into plain data that any number of threads can read. */
#pragma once

#include "analyzer/frontend/ir/fortran.h"
#include "models/base/error.h"
#include "models/base/language.h"
#include "models/base/vec.h"

#include <stdint.h>

typedef struct IrUnit IrUnit;
typedef struct IrBody IrBody;
typedef struct IrFunction IrFunction;

struct IrFunction {
    const char *symbol; /* as the linker knows it */
    const char *name;   /* demangled and qualified, with template arguments, without parameters */
    SourceLoc loc;
    Language language;
    bool has_implicit_calls;   /* its file knows Fortran types with a final procedure or an assignment of their own */
    IrBody *body;              /* NULL if no unit defines it */
    bool is_library;           /* defined in a system header */
    bool is_artificial;        /* a lambda's body, or written by the compiler */
    bool is_internal;          /* static */
    bool is_weak;              /* declared so: if nothing defines it, its address is null */
    bool is_device, is_kernel; /* compiled for a GPU; and launched there */
    bool is_opencl;
    bool is_host, launches;             /* compiled for the host of a file's kernels; and it or a callee starts one */
    IrFunction *other_side;             /* a kernel's stub on the host, and the reverse; or NULL */
    int64_t required_block[3];          /* of a kernel, or 0 */
    int64_t most_threads, least_blocks; /* of a kernel, as in Launch */
    IrFunction *resolved;               /* after linking: the function that a call reaches; itself if none other */
};
typedef VEC(IrFunction *) IrFunctionList;

typedef struct IrKeptFunction IrKeptFunction;

typedef struct {
    VEC(IrUnit *) units;
    VEC(IrKeptFunction) kept_functions; /* see callees.h */
    IrFunctionList functions;           /* those with a body, an inline function once, by unit and then by line */
} IrProgram;

/* Reads the bitcode of one translation unit, compiled with debug information, `-fdebug-compilation-dir=.` and no LLVM
 * passes. `fortran` is NULL for Clang's. Safe to call from several threads. NULL, with `err` set, if it is not bitcode
 * that this LLVM can read. */
IrUnit *ir_import(Arena *arena, const char *bitcode, size_t length, const FortranSource *fortran, Error *err);

/* Adds the host's side of a file to that of its device. */
void ir_add_host(Arena *arena, IrUnit *unit, const IrUnit *host);

/* The functions that `unit` defines or declares. */
const IrFunctionList *ir_unit_functions(const IrUnit *unit);

/* Resolves calls and globals between the units. A name defined twice, such as `main`, is no error: each unit keeps
 * its own. `is_library_file` tells the system headers, in which no place is ever reported. */
IrProgram *ir_link(Arena *arena, IrUnit *const *units, size_t count,
                   bool (*is_library_file)(const char *path, void *context), void *context);
