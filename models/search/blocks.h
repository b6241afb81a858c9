/* blocks.h: other blocks for a kernel that is analysed alone, with a grid that covers the same problem.
 *
 * Along an axis on which the kernel multiplies blockIdx by blockDim, the grid keeps its threads; along any other it
 * keeps its blocks. Dynamic shared memory grows as the reach of its subscripts does. */
#pragma once

#include "models/kernel/shape.h"
#include "models/options/options.h"
#include "models/search/comparison.h"

/* `bindings` under `block`. */
Bindings blocks_rebind(Arena *arena, const Nest *kernel, const Bindings *bindings, const int64_t block[LAUNCH_AXES]);

/* Why the kernel's code is bound to the block that it has, in words; NULL if nothing shows that it is. */
const char *blocks_obstacle(Arena *arena, const Nest *nest);

/* `base`, then the blocks that can run and do the same work, ranked. There is no obstacle. With `is_quick`, only a few
 * are tried. */
Comparison *blocks_search(Arena *arena, const FunctionReport *base, const AnalysisOptions *options, bool is_quick);

/* The same for a person: the original, the best `shown` others (0: five), and what they rely on. */
Comparison *blocks_tune(Arena *arena, const FunctionReport *base, const AnalysisOptions *options, size_t shown);
