/* shape.h: one launch at given sizes on a target: what a block needs, how many run at once, or why none can. */
#pragma once

#include "models/sizes/launches.h"
#include "models/target/target.h"

typedef enum {
    OCCUPANCY_THREADS,
    OCCUPANCY_BLOCKS,
    OCCUPANCY_REGISTERS,
    OCCUPANCY_SHARED,
    OCCUPANCY_LIMIT_COUNT,
} OccupancyLimit;

typedef struct KernelShape KernelShape;
struct KernelShape {
    const Node *launch;
    int64_t grid[LAUNCH_AXES], block[LAUNCH_AXES];
    bool varies; /* with the host's loops; the figures are then those of the largest extents */
    double blocks;
    int64_t threads, warps, warp_lanes; /* of a block; and the threads in a full warp */

    int64_t registers;
    bool estimates_registers;
    int64_t spilled_registers;                 /* estimated: values that are live beyond what a thread may have */
    const bool *in_local_memory;               /* by array; the other SPACE_LOCAL arrays are in registers */
    int64_t local_bytes;                       /* of a thread: those arrays and the spills */
    int64_t static_shared_bytes, shared_bytes; /* of a block; the second includes the dynamic ones */

    /* Of one multiprocessor: */
    int64_t room[OCCUPANCY_LIMIT_COUNT]; /* the blocks that each limit alone allows; INT64_MAX for any number */
    int64_t resident_blocks;             /* the least of them, but at least 1 */
    OccupancyLimit limit;                /* the first that is so low */
    double occupancy;                    /* resident warps over the most that it can hold */
    double cache_bytes;                  /* of L1, that their shared memory leaves */
    double waves;                        /* blocks over the resident blocks of the whole device */

    Error failure; /* set if it cannot run */
};

/* `registers` is the number that the user gave, or 0. On a target that is no GPU, only the extents and `failure` are
 * set. */
const KernelShape *shape_of(Arena *arena, const Nest *nest, const Node *launch, const Bindings *bindings,
                            const Target *target, int64_t registers);

const char *occupancy_limit_name(OccupancyLimit limit);

/* Whether accesses to `array` are no loads and stores at all. */
static inline bool shape_in_registers(const KernelShape *shape, const Array *array) {
    return array->space == SPACE_LOCAL && !shape->in_local_memory[array->index];
}
