/* chords.h: whether addresses that lie on chords of a curve still give an array's number of lines. */
#pragma once

#include "models/count/measure.h"
#include "models/lower/lower.h"

/* For each array that has one, an access whose neighbours may share lines more or less often than the chords show. */
NodeList chords_in_doubt(Arena *arena, const Nest *nest, const Lowered *lowered, const Footprint *footprint,
                         int64_t line_bytes);
