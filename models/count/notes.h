/* notes.h: what the user must be told about a measure. Each function appends to `measure->notes`, and needs the runs
 * of `measure->nodes`. */
#pragma once

#include "models/count/measure.h"
#include "models/lower/lower.h"

/* The nest's own notes and the assumed sizes, trip counts, branch probabilities and gathers, where they are reached. */
void notes_add_assumptions(Arena *arena, Measure *measure, const Nest *nest, const Bindings *bindings);
void notes_add_broken_assumptions(Arena *arena, Measure *measure, const Nest *nest, const Bindings *bindings);
/* Where counting, or else the stream, is not exact. */
void notes_add_gaps(Arena *arena, Measure *measure, const Nest *nest, const Gaps *in_counts, const Lowered *lowered);
/* Where addresses on chords may give the wrong number of lines. The footprint must be set. */
void notes_add_chords(Arena *arena, Measure *measure, const Nest *nest, const Lowered *lowered, int64_t line_bytes);
/* Where the place of arrays on the stack is a guess that shows in the function's footprint, which must be set. */
void notes_add_shared_stack(Arena *arena, Measure *measure, const Nest *nest);
