/* fit.h: assumed sizes whose values follow from those of the others. */
#pragma once

#include "models/sizes/bindings.h"

/* Gives each size that `follows` the value of its fallback. */
void fit_followers(const Nest *nest, Bindings *bindings);

/* Whether the size with this index is the fallback of one that follows it. */
bool fit_is_followed(const Nest *nest, const Bindings *bindings, size_t index);

/* The size that the one with this index follows, or else that one itself. */
size_t fit_leader(const Nest *nest, const Bindings *bindings, size_t index);

/* Whether its value is left to be chosen: nobody gave it, and it has no fallback. */
bool fit_is_open(const Nest *nest, const Bindings *bindings, size_t index);

/* `settings`, with what follows for MPI's sizes from `ranks`, which is 0 if it was not given. */
SettingList fit_ranks(Arena *arena, const SettingList *settings, int ranks);

/* Sets three kinds of assumed size, once the extents have their values.
 * - A limit is only ever tested against a subscript, as `h` is in `if (y * stride + r < h)`. It covers that subscript.
 * - A group's length bounds loops inside a short loop over the groups, such as the regions of a mesh. The groups
 *   together cover the largest array that those loops use, and each stays within the arrays that they walk.
 * - The rows of a sparse matrix fill the array that a program has for them.
 * Returns whether any value changed. */
bool fit_to_extents(const Nest *nest, Bindings *bindings, const SizeRole *roles);
