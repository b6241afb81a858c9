#include "analyzer/verify/rows.h"

#include "analyzer/system/file.h"
#include "models/base/text.h"

static bool same_file(SourceLoc a, SourceLoc b) {
    return a.file && b.file && text_equal(path_name(a.file), path_name(b.file));
}

bool place_is(SourceLoc a, SourceLoc b) { return a.line == b.line && a.column == b.column && same_file(a, b); }

static bool is_before(SourceLoc a, SourceLoc b) { return a.line != b.line ? a.line < b.line : a.column < b.column; }

static bool same_loop(const Node *a, const Node *b) {
    const Call *x = a->call, *y = b->call;
    for (; x && y && place_is(x->site, y->site); y = y->caller)
        x = x->caller;
    return !x && !y && place_is(a->loc, b->loc);
}

static size_t row_for(Arena *arena, Rows *rows, size_t parent, const Node *loop) {
    if (parent && same_loop(rows->items[parent].loops.items[0], loop))
        return parent;
    size_t found = 0;
    VEC_EACH (child, rows->items[parent].children)
        found = same_loop(rows->items[*child].loops.items[0], loop) ? *child : found;
    if (!found) {
        found = rows->count;
        Row row = {.parent = parent, .depth = rows->items[parent].depth + 1};
        VEC_PUSH(arena, *rows, row);
        VEC_PUSH(arena, rows->items[parent].children, found);
    }
    VEC_PUSH(arena, rows->items[found].loops, loop);
    return found;
}

static void add_rows(Arena *arena, Rows *rows, size_t parent, const NodeList *body) {
    VEC_EACH (node, *body)
        if (node_body(*node))
            add_rows(arena, rows,
                     (*node)->kind == NODE_LOOP && !is_loop_over_threads(*node) ? row_for(arena, rows, parent, *node)
                                                                                : parent,
                     node_body(*node));
}

Rows rows_of(Arena *arena, const Nest *nest) {
    Rows rows = {0};
    VEC_PUSH(arena, rows, (Row){0});
    if (!nest->recurses) /* a run cannot tell the levels of a recursion apart */
        add_rows(arena, &rows, 0, &nest->body);
    return rows;
}

static bool any_within(const Places *places, SourceLoc start, SourceLoc end) {
    VEC_EACH (place, *places)
        if (same_file(*place, start) && !is_before(*place, start) && !is_before(end, *place))
            return true;
    return false;
}

static bool holds(const Node *loop, const Places *places) {
    for (const Call *call = loop->call; call; call = call->caller)
        if (!any_within(places, call->site, call->site))
            return false;
    return any_within(places, loop->loc, is_before(loop->loop.end, loop->loc) ? loop->loc : loop->loop.end);
}

size_t rows_owner(const Rows *rows, const Places *places) {
    size_t owner = 0;
    for (size_t k = 0; k < rows->items[owner].children.count;) {
        size_t child = rows->items[owner].children.items[k++];
        if (holds(rows->items[child].loops.items[0], places)) {
            owner = child;
            k = 0;
        }
    }
    return owner;
}
