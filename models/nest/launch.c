#include "models/nest/launch.h"

#include "models/nest/tree.h"

LaunchLoops launch_loops(const Node *launch) {
    LaunchLoops loops = {0};
    Node *node = (Node *)launch;
    for (int k = 0; k < 2 * LAUNCH_AXES; k++) {
        node = k ? node->loop.body.items[0] : node;
        (k < LAUNCH_AXES ? loops.grid : loops.block)[LAUNCH_AXES - 1 - k % LAUNCH_AXES] = node;
    }
    loops.body = &node->loop.body;
    return loops;
}

Node *launch_new(Arena *arena, Nest *nest, const Launch *launch, const Expr *const extents[LAUNCH_SHARED],
                 SourceLoc loc) {
    static const char *const indices[LAUNCH_SHARED] = {"blockIdx.x",  "blockIdx.y",  "blockIdx.z",
                                                       "threadIdx.x", "threadIdx.y", "threadIdx.z"};
    Node *inner = NULL;
    for (int k = 0; k < LAUNCH_SHARED; k++) {
        int part = (k + LAUNCH_BLOCK) % LAUNCH_SHARED;
        Node *node = nest_new_node(arena, nest, NODE_LOOP, loc);
        const Expr *iterator = expr_fresh(nest->pool, EXPR_ITERATOR, true);
        node->loop = (Loop){.iterator = iterator,
                            .lower = expr_constant(nest->pool, 0),
                            .upper = extents[part],
                            .variable = indices[part],
                            .variable_value = iterator,
                            .end = loc,
                            .origin = LOOP_LAUNCH};
        if (inner)
            VEC_PUSH(arena, node->loop.body, inner);
        inner = node;
    }
    inner->loop.launch = launch;
    inner->loop.label = launch->name;
    return inner;
}

NodeList launches_in(Arena *arena, const NodeList *nodes) {
    NodeList all = tree_flatten(arena, nodes), launches = {0};
    VEC_EACH (node, all)
        if (node_is_launch(*node))
            VEC_PUSH(arena, launches, *node);
    return launches;
}

const char *launch_part_name(int part) {
    static const char *const names[LAUNCH_PART_COUNT] = {"gridDim.x",  "gridDim.y",  "gridDim.z",   "blockDim.x",
                                                         "blockDim.y", "blockDim.z", "shared_bytes"};
    return names[part];
}
