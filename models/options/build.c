#include "models/options/build.h"

const BuiltLoop *build_loop(const Build *build, const Node *node) {
    if (!build || !node)
        return NULL;
    VEC_EACH (loop, build->loops)
        if (loc_equal(loop->loc, node->loc) && loop->reorder == node->loop.reorder)
            return loop;
    return NULL;
}

static void count_node(Node *node, void *count) { *(size_t *)count += node->kind != NODE_NOTE; }

size_t build_node_count(const Node *loop) {
    size_t count = 0;
    nodes_walk(&loop->loop.body, count_node, &count);
    return count;
}
