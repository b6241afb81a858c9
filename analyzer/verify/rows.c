#include "analyzer/verify/rows.h"

#include "analyzer/system/file.h"
#include "models/base/text.h"

#include <limits.h>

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

/* Of a `do` loop's end only the line is known. */
static SourceLoc end_of(const Node *loop, Language language) {
    SourceLoc end = loop->loop.end;
    if (language == LANGUAGE_FORTRAN && end.column == 1)
        end.column = INT_MAX;
    return is_before(end, loop->loc) ? loop->loc : end;
}

static bool holds(const Node *loop, Language language, const Places *places) {
    for (const Call *call = loop->call; call; call = call->caller)
        if (!any_within(places, call->site, call->site))
            return false;
    return any_within(places, loop->loc, end_of(loop, language));
}

static int call_depth(const Node *loop) {
    int depth = 0;
    for (const Call *call = loop->call; call; call = call->caller)
        depth++;
    return depth;
}

/* 0 if none of the row's children holds the place. In Fortran a statement has one place, so a loop in a function that
 * it calls comes before its own; and of `do` loops that share a line, the last that has started is the one. */
static size_t child_holding(const Rows *rows, size_t row, Language language, const Places *places) {
    size_t found = 0;
    VEC_EACH (child, rows->items[row].children) {
        const Node *loop = rows->items[*child].loops.items[0];
        if (holds(loop, language, places) &&
            (!found ||
             (language == LANGUAGE_FORTRAN && call_depth(loop) >= call_depth(rows->items[found].loops.items[0]))))
            found = *child;
    }
    return found;
}

size_t rows_owner(const Rows *rows, Language language, const Places *places) {
    size_t owner = 0;
    for (size_t child; (child = child_holding(rows, owner, language, places));)
        owner = child;
    return owner;
}
