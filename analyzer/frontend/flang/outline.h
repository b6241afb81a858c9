/* outline.h: what an index lists of one Fortran file, from its statements. */
#pragma once

#include "analyzer/frontend/flang/kinds.h"

/* Sets the statements, procedures, loops, accesses, constants and renumberings of `source`. */
void outline_read(Arena *arena, const FortranText *text, SourceText *source);

/* directives.c: after that, sets its `rafter:` comments and its pragmas. A directive of OpenMP or OpenACC becomes the
 * pragma that says the same in C, with the statements up to its `end` for a subject. */
void directives_read(Arena *arena, const FortranText *text, SourceForm form, SourceText *source);
