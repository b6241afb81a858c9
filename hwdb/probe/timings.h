/* timings.h: whether repeated timings of one loop agree. Noise only ever slows a loop, so the best one counts. */
#pragma once

#include "models/base/vec.h"

#include <stdbool.h>

typedef VEC(double) Timings; /* rates, the highest first */

void timings_add(Arena *arena, Timings *timings, double rate);
/* Whether the best was nearly met again, and most are not far below it. */
bool timings_agree(const Timings *timings);
