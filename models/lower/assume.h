/* assume.h: values for the sizes that nobody gave. Each trial is lowered, to see whether it breaks an assumption. */
#pragma once

#include "models/sizes/bindings.h"

/* Sets every size that is FROM_ASSUMED. Sizes that are small by their role get a typical value. The extents of the
 * data then grow together until the data outgrows the cache, short of whatever would overflow an index, pass a
 * declared dimension or keep a loop from running. */
void assume_sizes(const Nest *nest, Bindings *bindings, double largest_cache_bytes);

/* bindings_given, completed by assume_sizes and the row pitches. */
Bindings bindings_resolve(Arena *arena, const Nest *nest, const SettingList *settings, double largest_cache_bytes);
