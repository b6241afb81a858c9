#include "models/nest/host.h"

#include "models/nest/launch.h"
#include "models/nest/tree.h"

typedef struct {
    Arena *arena;
    const Node *first_loop; /* of those that were dropped */
} HostSweep;

static bool bears_on_device(const Node *node) {
    return node->kind == NODE_NOTE && (node->note.kind == NOTE_OMITTED || node->note.code == NOTE_KERNEL_ASSUMED ||
                                       node->note.code == NOTE_COPY_TO_DEVICE || node->note.code == NOTE_COPY_TO_HOST);
}

/* Returns whether anything for the device is left. Other notes stay if it is, or if only guards are around them. */
static bool sweep(HostSweep *host, NodeList *nodes) {
    NodeList kept = {0};
    bool is_needed = false;
    VEC_EACH (item, *nodes) {
        Node *node = *item;
        bool holds = node_is_launch(node) || bears_on_device(node) || (node_body(node) && sweep(host, tree_body(node)));
        if (node->kind == NODE_LOOP && !node_is_launch(node)) {
            node->loop.scalars.count = 0;
            host->first_loop = holds || host->first_loop ? host->first_loop : node;
        }
        if (holds || node->kind == NODE_NOTE || (node->kind == NODE_GUARD && node->guard.body.count))
            VEC_PUSH(host->arena, kept, node);
        is_needed |= holds;
    }
    *nodes = kept;
    return is_needed;
}

void host_drop_work(Arena *arena, Nest *nest) {
    HostSweep host = {arena, NULL};
    sweep(&host, &nest->body);
    if (host.first_loop) {
        Node *node = nest_new_node(arena, nest, NODE_NOTE, host.first_loop->loc);
        node->note =
            note_new(NOTE_KERNEL_ASSUMED, node->loc,
                     "loops on the host, such as this, are taken to cost nothing: the figures are those of the "
                     "launches and the copies",
                     NULL);
        VEC_PUSH(arena, nest->body, node);
    }
    Arena scratch = {0};
    NodeList all = tree_flatten(&scratch, &nest->body);
    Map members = tree_members(&scratch, &nest->body);
    VEC_EACH (node, all)
        for (size_t k = 0; k < NODE_MAX_OPERANDS; k++)
            if (!map_get(&members, (*node)->operands[k]))
                (*node)->operands[k] = NULL;
    size_t count = 0;
    VEC_EACH (assumption, nest->assumptions)
        if (!assumption->loops.count || map_get(&members, VEC_LAST(assumption->loops)))
            nest->assumptions.items[count++] = *assumption;
    nest->assumptions.count = count;
    arena_release(&scratch);
}
