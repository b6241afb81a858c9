/* assume.h: values for the sizes that nobody gave. */
#pragma once

#include "models/sizes/bindings.h"

/* Sets every size that is FROM_ASSUMED. Sizes that are small by their role get a typical value. The extents of the
 * data then grow together until the data outgrows the cache, short of whatever would overflow an index, pass a
 * declared dimension or keep a loop from running. */
void assume_sizes(const Nest *nest, Bindings *bindings, double largest_cache_bytes);
