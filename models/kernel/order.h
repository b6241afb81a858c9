/* order.h: a nest with launches, at given sizes, as an ordinary nest that runs in the order of a GPU.
 *
 * Blocks run in groups, which follow each other in launch order. The threads of a group go through the kernel's loops
 * in lockstep, so the loops over groups lie outside those, and the loops over a group's blocks and threads inside. A
 * group is a box of the grid, with the nearest number of blocks that a box can have. Nodes keep their ids. */
#pragma once

#include "models/kernel/digits.h"

typedef struct {
    AccessFilter *filter;
    const void *filter_context;
    const Node *only; /* the one launch to keep, or NULL for all */
    /* By a launch's id, the blocks in a group. If it is NULL, the threads run one after the other. */
    const int64_t *group_blocks;
    /* If above 0, an access that differs among so many neighbouring blocks gets a copy of its array for each block. Any
     * other gets one for each run of the launch. */
    int64_t private_among;
    /* Gives up exactness to be affine: see simplify.h. It may then run accesses that the kernel does not. */
    bool is_rough;
} KernelOrder;

typedef struct {
    /* With a filter, each launch is a loop of one iteration with the launch's id, and the host has only its loops and
     * guards. Without, a launch's six loops are left empty, and its threads follow them. NULL if a launch is too large.
     */
    Nest *nest;
    int64_t launches;
    bool blurs_blocks;   /* the digits have no boundary where a block ends */
    bool takes_in_loop;  /* a grid-stride loop has become more threads, so its waves are not the real ones */
    double group_blocks; /* that a group of the last launch really has */
    bool *is_common;     /* by id, with `private_among`: the accesses that have no copy for each block */
} OrderedNest;

OrderedNest order_nest(Arena *arena, const Nest *nest, const Bindings *bindings, const KernelOrder *order);
