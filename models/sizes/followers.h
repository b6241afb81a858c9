/* followers.h: sizes that take the value of another, which is their fallback. */
#pragma once

#include "models/sizes/bindings.h"

/* Gives each size that `follows` the value of its fallback. */
void followers_update(const Nest *nest, Bindings *bindings);

/* Whether the size with this index is the fallback of one that follows it. */
bool size_is_followed(const Nest *nest, const Bindings *bindings, size_t index);

/* The size that the one with this index follows, or else that one itself. */
size_t size_leader(const Nest *nest, const Bindings *bindings, size_t index);

/* Whether its value is left to be chosen: nobody gave it, and it has no fallback. */
bool size_is_open(const Nest *nest, const Bindings *bindings, size_t index);
