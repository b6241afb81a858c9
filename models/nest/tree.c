#include "models/nest/tree.h"

#include "models/base/text.h"

#include <string.h>

NodeList list_slice(const NodeList *list, size_t from, size_t to) {
    return from < to ? (NodeList){list->items + from, to - from, to - from} : (NodeList){0};
}

size_t list_index(const NodeList *list, const Node *node) {
    size_t index = 0;
    while (index < list->count && list->items[index] != node)
        index++;
    return index;
}

void list_insert(Arena *arena, NodeList *list, size_t index, Node *node) {
    VEC_PUSH(arena, *list, node);
    memmove(list->items + index + 1, list->items + index, (list->count - 1 - index) * sizeof *list->items);
    list->items[index] = node;
}

void list_append(Arena *arena, NodeList *list, NodeList more) {
    VEC_EACH (node, more)
        VEC_PUSH(arena, *list, *node);
}

void list_remove(NodeList *list, const Node *node) {
    size_t index = list_index(list, node);
    if (index < list->count)
        memmove(list->items + index, list->items + index + 1, (--list->count - index) * sizeof *list->items);
}

NodeList list_loops(Arena *arena, NodeList list) {
    NodeList loops = {0};
    VEC_EACH (node, list)
        if ((*node)->kind == NODE_LOOP)
            VEC_PUSH(arena, loops, *node);
    return loops;
}

static void flatten(Arena *arena, const NodeList *nodes, NodeList *flat) {
    VEC_EACH (node, *nodes) {
        VEC_PUSH(arena, *flat, *node);
        if ((*node)->kind == NODE_LOOP)
            list_append(arena, flat, (*node)->loop.scalars);
        if (node_body(*node))
            flatten(arena, node_body(*node), flat);
    }
}

NodeList tree_flatten(Arena *arena, const NodeList *nodes) {
    NodeList flat = {0};
    flatten(arena, nodes, &flat);
    return flat;
}

NodeList tree_flatten_node(Arena *arena, Node *node) { return tree_flatten(arena, &(NodeList){&node, 1, 1}); }

Map tree_members(Arena *arena, const NodeList *nodes) {
    Map members = {0};
    NodeList flat = tree_flatten(arena, nodes);
    VEC_EACH (node, flat)
        map_put(arena, &members, *node, *node);
    return members;
}

static bool find_path(Arena *arena, const NodeList *nodes, size_t id, NodeList *path) {
    VEC_EACH (node, *nodes) {
        VEC_PUSH(arena, *path, *node);
        if ((*node)->id == id || (node_body(*node) && find_path(arena, node_body(*node), id, path)))
            return true;
        path->count--;
    }
    return false;
}

NodeList tree_path(Arena *arena, const Nest *nest, size_t id) {
    NodeList path = {0};
    find_path(arena, &nest->body, id, &path);
    return path;
}

NodeList *tree_siblings(Nest *nest, const NodeList *path, size_t depth) {
    return depth == 0 ? &nest->body : tree_body(path->items[depth - 1]);
}

void tree_remove(Arena *arena, Nest *nest, const Node *node) {
    NodeList path = tree_path(arena, nest, node->id);
    if (path.count)
        list_remove(tree_siblings(nest, &path, path.count - 1), node);
}

void uses_replace(const NodeList *users, const Node *from, const Node *to) {
    VEC_EACH (user, *users)
        for (int k = 0; k < NODE_MAX_OPERANDS; k++)
            if ((*user)->operands[k] == from)
                (*user)->operands[k] = to;
}

bool uses_exist(const NodeList *users, const Node *value) {
    VEC_EACH (user, *users)
        for (int k = 0; k < NODE_MAX_OPERANDS; k++)
            if ((*user)->operands[k] == value)
                return true;
    return false;
}

bool value_depends_on(Arena *arena, const Node *value, const Node *source) {
    Map seen = {0};
    VEC(const Node *) pending = {0};
    VEC_PUSH(arena, pending, value);
    while (pending.count) {
        const Node *node = pending.items[--pending.count];
        if (node == source)
            return true;
        if (!node || map_get(&seen, node))
            continue;
        map_put(arena, &seen, node, node);
        for (int k = 0; k < NODE_MAX_OPERANDS; k++)
            VEC_PUSH(arena, pending, node->operands[k]);
    }
    return false;
}

static bool comes_before(SourceLoc a, SourceLoc b) {
    return text_equal(a.file, b.file) && (a.line < b.line || (a.line == b.line && a.column && a.column < b.column));
}

/* What the header declares lasts through all iterations, so without the body's start only later lines count. */
bool loop_declares(const Node *loop, const Array *array) {
    if (loop->kind != NODE_LOOP || loop->loop.origin != LOOP_SOURCE || array->kind != ARRAY_LOCAL ||
        array->is_temporary)
        return false;
    bool has_body = loop->loop.body_start.line;
    SourceLoc at = array->loc;
    at.column = has_body && array->column ? array->column : at.column;
    return comes_before(has_body ? loop->loop.body_start : loop->loc, at) && comes_before(at, loop->loop.end);
}

int tree_loop_height(const NodeList *nodes) {
    int height = 0;
    VEC_EACH (node, *nodes) {
        int own = node_body(*node) ? tree_loop_height(node_body(*node)) + ((*node)->kind == NODE_LOOP) : 0;
        height = own > height ? own : height;
    }
    return height;
}

static bool node_mentions(const Node *node, const Expr *iterator, unsigned places) {
    if (node->kind == NODE_LOOP)
        return places & MENTION_BOUND &&
               (expr_mentions(node->loop.lower, iterator) || expr_mentions(node->loop.upper, iterator));
    if (node->kind == NODE_GUARD)
        return places & MENTION_GUARD && expr_mentions(node->guard.condition, iterator);
    return node->kind == NODE_ACCESS && places & MENTION_ADDRESS && expr_mentions(node->access.offset, iterator);
}

bool nodes_mention(const NodeList *nodes, const Expr *iterator, unsigned places) {
    VEC_EACH (node, *nodes)
        if (node_mentions(*node, iterator, places) ||
            (node_body(*node) && nodes_mention(node_body(*node), iterator, places)))
            return true;
    return false;
}
