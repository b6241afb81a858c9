/* edits.h: changes to what an index lists, in C's and C++'s syntax. They leave every other line and column as it was.
 */
#pragma once

#include "analyzer/frontend/driver/driver.h"

typedef struct {
    const SourceText *source;
    Range range;
    const char *text;
    bool in_directive; /* it is inside a preprocessor's line */
} SourceEdit;
typedef VEC(SourceEdit) SourceEditList;

SourceEdit edit_set_constant(Arena *arena, const SourceText *source, const ConstantSyntax *constant, int64_t value);

/* Makes the compiler emit a function that nothing calls. */
SourceEdit edit_keep_function(const SourceText *source, const FunctionSyntax *function);

/* Makes the compiler emit the function or class that `name` spells, such as `f<float>`. `serial` tells several apart.
 */
SourceEdit edit_instantiate(Arena *arena, const SourceText *source, const char *name, bool is_class, size_t serial);

/* Sorts the edits, and replaces in `compilation` each file that they change. Of two that overlap, the first holds. */
void edits_apply(Arena *arena, SourceEditList *edits, Compilation *compilation);
