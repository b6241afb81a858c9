/* launch.h: a GPU kernel in a nest.
 *
 * A launch is six loops of origin LOOP_LAUNCH, each the only node in the body of the one before: over the blocks in z,
 * y and x, then over a block's threads in z, y and x. They count from 0, so their upper bounds are the grid and the
 * block. The innermost body is what one thread does. The nest thus counts work as any other does, but its order is not
 * the machine's, where the threads go through that body side by side. */
#pragma once

#include "models/nest/nest.h"

enum { LAUNCH_AXES = 3 }; /* x, y and z, in that order */

/* One for each part of a launch; the first six are in the order of its axes. */
typedef enum {
    LAUNCH_GRID,
    LAUNCH_BLOCK = LAUNCH_GRID + LAUNCH_AXES,
    LAUNCH_SHARED = LAUNCH_BLOCK + LAUNCH_AXES,
    LAUNCH_PART_COUNT,
} LaunchPart;

struct Launch {
    const char *name;         /* of the kernel, demangled */
    const Expr *shared_bytes; /* the dynamic shared memory of a block, over sizes alone */
    /* Of a kernel that is analysed alone, whose parts are each a SIZE_LAUNCH: what the host's code or the kernel's
     * attributes make of each, over the other sizes; NULL, or negative at sizes where they do not say. */
    const Expr *defaults[LAUNCH_PART_COUNT];
    bool has_any_grid;                  /* a compiler chooses its shape, so the limits on a grid's axes do not hold */
    int64_t most_threads, least_blocks; /* from __launch_bounds__; 0 if it has none */
};

typedef struct {
    Node *grid[LAUNCH_AXES], *block[LAUNCH_AXES];
    NodeList *body; /* of one thread */
} LaunchLoops;

static inline bool node_is_launch(const Node *node) { return node && node->kind == NODE_LOOP && node->loop.launch; }
LaunchLoops launch_loops(const Node *launch);
/* Six new loops with an empty body, in no body yet. `extents` are the grid's, then the block's. */
Node *launch_new(Arena *arena, Nest *nest, const Launch *launch, const Expr *const extents[LAUNCH_SHARED],
                 SourceLoc loc);
/* The launches in and under `nodes`, in order. */
NodeList launches_in(Arena *arena, const NodeList *nodes);
/* As the size for it is named: `gridDim.x`. */
const char *launch_part_name(int part);
