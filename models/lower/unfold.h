/* unfold.h: a nest's recursive calls, turned into loops at given sizes.
 *
 * The calls that one level makes are a loop, or a few nested loops, if their arguments step evenly. The levels then
 * nest like tiles, and the other models see the true order of accesses. Where that would be too deep, neighbouring
 * levels are merged into one, and halves that differ by rounding are taken as equal; a note then makes the result
 * `assumed`. */
#pragma once

#include "models/sizes/bindings.h"

/* A nest with the same sizes, which holds at `bindings` only. It is `nest` itself if that has no recursive calls, or if
 * they cannot be unfolded; each then stays a note. */
const Nest *unfold_recursion(Arena *arena, const Nest *nest, const Bindings *bindings);
