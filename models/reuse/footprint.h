/* footprint.h: the distinct bytes that a stream touches, in whole lines. */
#pragma once

#include "models/base/budget.h"
#include "models/lower/stream.h"

typedef struct {
    size_t array;
    double bytes, written_bytes;
} ArrayFootprint;

typedef struct {
    double bytes, written_bytes;
    VEC(ArrayFootprint) arrays; /* those that are touched */
    bool is_coarse; /* to stay within the budget, shapes were simplified or the search for the largest was cut short */
} Footprint;

/* Of one execution of `loop` (the largest, if they differ), or of the whole stream if `loop` is NULL. Exact
 * for boxes and small shapes, and otherwise within 1%. NaN if the stream is past the model's limits or
 * `budget` runs out. */
Footprint footprint_of(Arena *arena, const Stream *stream, const Node *loop, int64_t line_bytes, Budget *budget);
