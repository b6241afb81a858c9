/* neighbours.h: what the blocks on one multiprocessor have in common, if blocks are dealt out in turn. It follows the
 * first iterations of a few such blocks, within a bounded amount of work. */
#pragma once

#include "models/kernel/shape.h"

typedef struct {
    const bool *is_followed; /* by id: the loads to look at */
    int64_t cores, sector_bytes;
    int64_t reach; /* a block can find the sectors of so many before it */
} NeighbourRequest;

/* By array: the share of a block's sectors that such an earlier block read too. */
const double *neighbours_shares(Arena *arena, const Nest *nest, const KernelShape *shape, const Bindings *bindings,
                                NeighbourRequest request);
