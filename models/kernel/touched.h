/* touched.h: the footprints of a nest with launches, in global and constant memory. A loop in a kernel has that of all
 * the threads of one launch, since they run it together. */
#pragma once

#include "models/count/measure.h"

/* Sets the function's footprint, and each loop's in `nodes`, which has the runs. False if any is an estimate. */
bool touched_measure(Arena *arena, const Nest *nest, const Bindings *bindings, int64_t line_bytes, NodeMeasure *nodes,
                     Footprint *function);
