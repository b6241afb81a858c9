/* pitch.h: sizes that are the distance from one row to the next, and so follow from the length of the rows. */
#pragma once

#include "models/sizes/bindings.h"

/* The accesses that each size is in: a large program has thousands of pitches. Borrows `nest`. */
typedef struct PitchIndex PitchIndex;
const PitchIndex *pitch_index(Arena *arena, const Nest *nest);

/* The least value of `size` at which the rows that it separates do not overlap; at least 1. A row is what an
 * access covers while that size is 0, so the sizes that separate rows further out must be 0 too. Sets it to 0. */
int64_t pitch_needed(const PitchIndex *index, Bindings *bindings, size_t size);

/* Sets each SIZE_ROW_PITCH to its longest row, in whole lines. */
void pitch_set_rows(const Nest *nest, Bindings *bindings);
/* The same, for a caller that has the index. */
void pitch_set_indexed_rows(const PitchIndex *index, Bindings *bindings);
