/* tally.h: what count/measure.h finds, for a nest with launches and without caches. The work does not grow with the
 * grid. */
#pragma once

#include "models/count/measure.h"

const Measure *tally_launches(Arena *arena, const Nest *nest, const Bindings *bindings, int64_t line_bytes);
