/* tree.h: finding one's way in a nest, and editing its lists. A path is the nodes from a list down to one node. */
#pragma once

#include "models/base/map.h"
#include "models/nest/nest.h"

static inline NodeList *tree_body(Node *node) { return node->kind == NODE_LOOP ? &node->loop.body : &node->guard.body; }
static inline bool node_is_load(const Node *node) { return node && node->kind == NODE_ACCESS && !node->access.write; }
static inline bool node_is_store(const Node *node) { return node && node->kind == NODE_ACCESS && node->access.write; }
static inline bool node_is_move(const Node *node) {
    return node && node->kind == NODE_OPERATION && node->operation.op_class == OP_MOVE;
}
static inline bool node_is_lock(const Node *node) {
    return node_is_move(node) && (node->operation.move == MOVE_ATOMIC || node->operation.move == MOVE_CRITICAL);
}

/* A view of part of `list`, not to be pushed to. */
NodeList list_slice(const NodeList *list, size_t from, size_t to);
/* `list->count` if it is not there. */
size_t list_index(const NodeList *list, const Node *node);
void list_insert(Arena *arena, NodeList *list, size_t index, Node *node);
void list_append(Arena *arena, NodeList *list, NodeList more);
void list_remove(NodeList *list, const Node *node);
/* The loops in it. */
NodeList list_loops(Arena *arena, NodeList list);

/* Every node in and under `nodes`, in order; a loop is followed by its scalars, then by its body. */
NodeList tree_flatten(Arena *arena, const NodeList *nodes);
NodeList tree_flatten_node(Arena *arena, Node *node);
/* The same nodes as the keys of a table. */
Map tree_members(Arena *arena, const NodeList *nodes);

/* The path from the nest's body to the node with this id, which is no scalar; empty if there is none. */
NodeList tree_path(Arena *arena, const Nest *nest, size_t id);
/* The list that holds `path->items[depth]`. */
NodeList *tree_siblings(Nest *nest, const NodeList *path, size_t depth);
/* Takes a node that is no scalar out of the nest. */
void tree_remove(Arena *arena, Nest *nest, const Node *node);

/* `users` is a flat list. */
void uses_replace(const NodeList *users, const Node *from, const Node *to);
bool uses_exist(const NodeList *users, const Node *value);
/* Whether `value` is `source`, or is computed from it. */
bool value_depends_on(Arena *arena, const Node *value, const Node *source);

/* Whether `array` is a local variable of the body of `loop`, so that each iteration has one of its own. */
bool loop_declares(const Node *loop, const Array *array);

/* How many loops lie inside each other in and under `nodes`. */
int tree_loop_height(const NodeList *nodes);

/* Where an iterator can stand. */
enum { MENTION_ADDRESS = 1, MENTION_BOUND = 2, MENTION_GUARD = 4 };
/* Whether `iterator` stands in one of the `places`, in or under `nodes`. */
bool nodes_mention(const NodeList *nodes, const Expr *iterator, unsigned places);
static inline bool nodes_move_with(const NodeList *nodes, const Expr *iterator) {
    return nodes_mention(nodes, iterator, MENTION_ADDRESS);
}
