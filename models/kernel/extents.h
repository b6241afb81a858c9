/* extents.h: the sizes of a kernel that is analysed alone, its launch among them. */
#pragma once

#include "models/sizes/bindings.h"
#include "models/target/target.h"

/* Like bindings_resolve. Each part of the launch takes the user's value, else the source's, else an assumed one; sizes
 * that are assumed fit the launch. `err` is set if a formula has no value, and the part is then assumed. */
Bindings extents_resolve(Arena *arena, const Nest *nest, const SettingList *settings, const Target *target,
                         double largest_cache_bytes, Error *err);
