/* extents.h: how much of each array a nest may touch, and what it takes the contents for. */
#pragma once

#include "models/sizes/bindings.h"

typedef struct {
    int64_t before_bytes, bytes; /* from the array's start, backwards and forwards */
    Precision element;           /* of a floating-point access if there is one */
    bool is_touched;
    int64_t gather_stride; /* the most bytes by which one more of an index from data moves an access; or 0 */
    double ramp;           /* if it holds the starts of rows whose length depends on data: that length; else 0 */
} ArrayExtent;

/* Indexed like the nest's arrays. The extents err on the large side. */
ArrayExtent *extents_of(Arena *arena, const Nest *nest, const Bindings *bindings);
