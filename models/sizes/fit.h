/* fit.h: assumed sizes that are fitted to the extents. */
#pragma once

#include "models/sizes/bindings.h"

/* Sets these kinds of assumed size, once the extents have their values.
 * - A limit is only ever tested against a subscript, as `h` is in `if (y * stride + r < h)`. It covers that subscript.
 * - A group's length bounds loops inside a short loop over the groups, such as the regions of a mesh. The groups
 *   together cover the largest array that those loops use, and each stays within the arrays that they walk.
 * - The rows of a sparse matrix fill the array that a program has for them.
 * - An inner loop that data ends stays within a row of constant pitch, and is short if it probes a hash table.
 * - In a program, a loop whose bound is as good as none, such as INT_MAX, takes its early exit.
 * - In a program, an inner loop that only adds to a variable until it is in range runs once.
 * Returns whether any value changed. */
bool fit_to_extents(const Nest *nest, Bindings *bindings, const SizeRole *roles);
