/* simulate.h: a stream's exact traffic, found by running every access through the simulator. For tests: its time
 * grows with the number of accesses. */
#pragma once

#include "models/reuse/reuse.h"

/* [reference * cache_count + cache]. NULL if the stream is past the model's limits. */
const Exchange *simulate_stream(Arena *arena, const Stream *stream, const ReuseRequest *request);
