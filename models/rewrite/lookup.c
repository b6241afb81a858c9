#include "models/rewrite/lookup.h"

#include "models/base/text.h"

#include <string.h>

enum { MOST_READINGS = 512, MOST_TRIES = 100000 };

static bool same_place(SourceLoc a, SourceLoc b) {
    return a.line == b.line && a.column == b.column && text_equal(a.file, b.file);
}

bool lookup_matches(const StepItem *item, const Node *loop) {
    if (item->name ? !text_equal(item->name, loop->loop.variable) : loop->loop.origin == LOOP_ADDED)
        return false;
    return (!item->line || item->line == loop->loc.line) && (!item->column || item->column == loop->loc.column);
}

const char *lookup_item_name(Arena *arena, const StepItem *item) {
    Text text = {.arena = arena};
    text_printf(&text, "%s", item->name ? item->name : "");
    if (item->line)
        text_printf(&text, "@%d", item->line);
    if (item->column)
        text_printf(&text, ":%d", item->column);
    return text_string(&text);
}

static const char *name_among(Arena *arena, const NodeList *loops, const Node *loop) {
    StepItem item = {.name = loop->loop.variable, .line = loop->loop.variable ? 0 : loop->loc.line};
    VEC_EACH (other, *loops) {
        if (!lookup_matches(&item, *other) || same_place((*other)->loc, loop->loc))
            continue;
        item.line = loop->loc.line;
        if ((*other)->loc.line == loop->loc.line)
            item.column = loop->loc.column;
    }
    return lookup_item_name(arena, &item);
}

static NodeList all_loops(Arena *arena, const Nest *nest) {
    return list_loops(arena, tree_flatten(arena, &nest->body));
}

const char *rewrite_loop_name(Arena *arena, const Nest *nest, const Node *loop) {
    NodeList loops = all_loops(arena, nest);
    return name_among(arena, &loops, loop);
}

bool lookup_loops_exist(Rewriter *rewriter) {
    Arena *arena = rewriter->arena;
    NodeList loops = all_loops(arena, rewriter->nest);
    VEC_EACH (item, rewriter->step->items) {
        bool found = false;
        VEC_EACH (loop, loops)
            found |= lookup_matches(item, *loop);
        if (found)
            continue;
        StringList names = {0};
        VEC_EACH (loop, loops) {
            StepItem placed = {.name = (*loop)->loop.variable, .line = (*loop)->loc.line};
            VEC_PUSH(arena, names, item->line ? lookup_item_name(arena, &placed) : name_among(arena, &loops, *loop));
        }
        const char *wanted = lookup_item_name(arena, item);
        if (item->name)
            rewriter_fail(rewriter, rewriter->nest->loc, "`%s` has no loop `%s`", rewriter->nest->name, wanted);
        else
            rewriter_fail(rewriter, rewriter->nest->loc, "`%s` has no loop at line %s", rewriter->nest->name,
                          wanted + 1);
        return names.count &&
               error_remedy(rewriter->err, "its loops are %s", strings_nearest(arena, &names, wanted, 12));
    }
    return true;
}

/* One way to read the items. */
typedef struct {
    LoopChain chain;
    Node **loops; /* for each item */
    bool on_side;
} NameReading;

typedef struct {
    Rewriter *rewriter;
    NodeList open;  /* the loops around the place that the search has reached */
    size_t *depths; /* in `open`, for each item placed so far */
    size_t tries;
    VEC(NameReading) readings;
} LoopSearch;

static void record_reading(LoopSearch *search) {
    Arena *arena = search->rewriter->arena;
    size_t count = search->rewriter->step->items.count, *heights = ARENA_ARRAY(arena, size_t, count);
    NameReading reading = {{VEC_LAST(search->open), heights}, ARENA_ARRAY(arena, Node *, count), false};
    bool reaches_innermost = false;
    for (size_t k = 0; k < count; k++) {
        heights[k] = search->open.count - 1 - search->depths[k];
        reaches_innermost |= heights[k] == 0;
        reading.loops[k] = search->open.items[search->depths[k]];
        reading.on_side |= map_get(&search->rewriter->side_loops, reading.loops[k]) != NULL;
    }
    if (reaches_innermost && search->readings.count < MOST_READINGS)
        VEC_PUSH(arena, search->readings, reading);
}

static void place_items(LoopSearch *search, size_t placed) {
    const Step *step = search->rewriter->step;
    if (placed == step->items.count) {
        record_reading(search);
        return;
    }
    for (size_t depth = 0; depth < search->open.count && search->tries < MOST_TRIES; depth++) {
        bool fits = lookup_matches(&step->items.items[placed], search->open.items[depth]);
        for (size_t k = 0; k < placed; k++)
            fits &= search->depths[k] != depth;
        if (fits) {
            search->tries++;
            search->depths[placed] = depth;
            place_items(search, placed + 1);
        }
    }
}

static void search_in(LoopSearch *search, const NodeList *nodes, const NodeList *allowed) {
    VEC_EACH (node, *nodes) {
        if (!node_body(*node) || (allowed && list_index(allowed, *node) == allowed->count))
            continue;
        bool is_loop = (*node)->kind == NODE_LOOP;
        if (is_loop) {
            VEC_PUSH(search->rewriter->arena, search->open, *node);
            place_items(search, 0);
        }
        search_in(search, node_body(*node), allowed);
        search->open.count -= is_loop;
    }
}

/* The last item that the readings disagree on is the deepest, usually, and naming it settles the others. */
static bool check_unambiguous(LoopSearch *search, const NameReading *first, bool skip_sides) {
    Rewriter *rewriter = search->rewriter;
    Arena *arena = rewriter->arena;
    for (size_t k = rewriter->step->items.count; k-- > 0;) {
        StringList names = {0};
        bool differs = false;
        VEC_EACH (reading, search->readings) {
            if (skip_sides && reading->on_side)
                continue;
            differs |= !same_place(reading->loops[k]->loc, first->loops[k]->loc) ||
                       (reading != first && reading->chain.innermost == first->chain.innermost &&
                        reading->loops[k] != first->loops[k]);
            VEC_PUSH(arena, names, rewrite_loop_name(arena, rewriter->nest, reading->loops[k]));
        }
        if (!differs)
            continue;
        const char *name = lookup_item_name(arena, &rewriter->step->items.items[k]);
        rewriter_fail(rewriter, first->loops[k]->loc, "`%s` is ambiguous: it fits more than one loop", name);
        return error_remedy(rewriter->err, "say which: %s", strings_nearest(arena, &names, name, 12));
    }
    return true;
}

bool lookup_chains(Rewriter *rewriter, LoopChainList *chains) {
    if (!lookup_loops_exist(rewriter))
        return false;
    Arena *arena = rewriter->arena;
    LoopSearch search = {.rewriter = rewriter, .depths = ARENA_ARRAY(arena, size_t, rewriter->step->items.count)};
    const Node *around = rewriter->options->around;
    NodeList allowed = around ? tree_path(arena, rewriter->nest, around->id) : (NodeList){0};
    search_in(&search, &rewriter->nest->body, around ? &allowed : NULL);
    if (!search.readings.count) {
        rewriter_fail(rewriter, rewriter->nest->loc, "these loops are not nested in one another");
        return error_remedy(rewriter->err, "name the loops of one nest, and give each other nest a step of its own");
    }

    const NameReading *first = search.readings.items;
    VEC_EACH (reading, search.readings)
        if (first->on_side && !reading->on_side)
            first = reading;
    if (!check_unambiguous(&search, first, !first->on_side))
        return false;
    VEC_EACH (reading, search.readings)
        if (reading->on_side == first->on_side)
            VEC_PUSH(arena, *chains, reading->chain);
    return true;
}

/* `a` also names `a[]`, the rows that it points to; and then only those, since they hold the data. */
bool lookup_accesses(Rewriter *rewriter, const char *name, NodeList *accesses) {
    Arena *arena = rewriter->arena;
    NodeList nodes = tree_flatten(arena, &rewriter->nest->body);
    const char *spellings[] = {arena_printf(arena, "%s[][]", name), arena_printf(arena, "%s[]", name), name};
    StringList names = {0};
    for (size_t k = 0; k < COUNT_OF(spellings) && !accesses->count; k++)
        VEC_EACH (node, nodes) {
            if ((*node)->kind != NODE_ACCESS || !(*node)->access.array->name)
                continue;
            VEC_PUSH(arena, names, (*node)->access.array->name);
            if (strcmp(VEC_LAST(names), spellings[k]) == 0)
                VEC_PUSH(arena, *accesses, *node);
        }
    if (accesses->count)
        return true;
    rewriter_fail(rewriter, rewriter->nest->loc, "`%s` uses no array `%s`", rewriter->nest->name, name);
    return names.count && error_remedy(rewriter->err, "its arrays are %s", strings_nearest(arena, &names, name, 12));
}
