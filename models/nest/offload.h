/* offload.h: the loops that OpenMP or OpenACC offloads, as the launches that a compiler makes of them.
 *
 * Up to three spread loops that lie directly inside each other become the grid, with blocks of 128 threads along the
 * innermost: that is the default of nvc and of Clang. If they hold further spread loops, each of their iterations is a
 * block instead, whose threads share those loops while its first thread does the rest. */
#pragma once

#include "models/nest/nest.h"

/* For a nest with marked loops and copies, and no launch: sets `offloaded`, and takes the copies out of `nest`. */
void nest_offload(Arena *arena, Nest *nest);
