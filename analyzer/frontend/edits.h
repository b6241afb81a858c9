/* edits.h: changes to what an index lists, in C's and C++'s syntax and in Fortran's. They leave every other line as it
 * was, and in C every column.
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

/* Sorts the edits, and replaces in `compilation` each file that they change. Of two that overlap, the first holds.
 * `sources` is the compilation's index, or NULL if it has none yet. */
void edits_apply(Arena *arena, const SourceSet *sources, SourceEditList *edits, Compilation *compilation);

/* fortran_edits.c */

void fortran_edit_constant(Arena *arena, const SourceText *source, const ConstantSyntax *constant, int64_t value,
                           SourceEditList *edits);
/* The markers of one directive. */
void fortran_mark(Arena *arena, const SourceText *source, const Directive *directive, SourceEditList *edits);
/* Whether there are lines with `!$`, which only an edit makes code. */
bool fortran_has_conditional_lines(const SourceSet *sources);
/* Adds that edit, even if there is no other, and clears the columns that Flang would read once a line has grown. */
void fortran_edit_columns(Arena *arena, const SourceSet *sources, SourceEditList *edits, Compilation *compilation);
