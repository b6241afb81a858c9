/* footprints.h: the footprints of a nest's loops, with the accesses that are not in its stream. An access under a
 * data branch counts in full here; see likely.h. */
#pragma once

#include "models/count/measure.h"
#include "models/lower/lower.h"

/* Returns the function's. Unless `nodes` is NULL, also sets each loop's there; their runs must be set. */
Footprint footprints_measure(Arena *arena, const Nest *nest, const Lowered *lowered, int64_t line_bytes, Budget *budget,
                             NodeMeasure *nodes);

/* Of the largest of the `runs` of one loop, or of everything if `loop` is NULL. */
Footprint footprints_of_run(Arena *arena, const Lowered *lowered, const Node *loop, Count runs, int64_t line_bytes,
                            Budget *budget);
