/* trace.h: what a nest does in a sample of its iterations, with checksums for values.
 *
 * Two nests with the same loops have the same trace if they touch the same places and compute the same from them. So it
 * shows what the text of a patch cannot: a variable that a macro, a reference or a helper changes. */
#pragma once

#include "models/base/text.h"
#include "models/sizes/bindings.h"

typedef struct {
    /* "load of byte 8 of `a` (sample 2)", "value left in byte 8 of `a` (checksum 1f)"; sorted. Local arrays are left
     * out: a patch names and declares them in its own way. */
    StringList events;
    bool is_whole;            /* it is within the limit on work */
    bool has_undefined_bound; /* a loop's bound divides by zero or overflows */
} Trace;

/* Unless `tells_iterations`, an access is one event however often it happens. */
Trace trace_nest(Arena *arena, const Nest *nest, const Bindings *bindings, bool tells_iterations);
