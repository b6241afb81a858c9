/* compilers.h: which compiler stands for a file's build, what its flags alone say, and running it. */
#pragma once

#include "analyzer/built/assembly.h"
#include "analyzer/built/remarks.h"
#include "analyzer/frontend/frontend.h"
#include "models/target/target.h"

typedef enum { FAMILY_GCC, FAMILY_CLANG, FAMILY_OTHER } CompilerFamily;

typedef struct {
    const SourceUnit *unit;
    const Target *target;
    CompilerFamily family;
    const char *name;    /* for reports */
    const char *program; /* NULL if this system has none that may be run */
    bool is_arm, is_cross;
    char level; /* what follows `-O` */
} UnitCompiler;

typedef struct {
    Build build; /* with no loops */
    Assembly assembly;
    VectorRemarks remarks;
} UnitOutput;

/* False, with `err` set, unless the compiler that the user named is of the two families, and no file is Fortran. */
bool compiler_check_named(Arena *arena, const Frontend *frontend, Error *err);
/* False if the times of this file are for no particular build. */
bool compiler_choose(Arena *arena, const FrontendRequest *request, const SourceUnit *unit, const Target *target,
                     UnitCompiler *compiler);
/* With `runs`, the compiler is run once; otherwise, or if that fails, the output has only what the flags say. */
UnitOutput compiler_output(Arena *arena, const UnitCompiler *compiler, bool runs);
