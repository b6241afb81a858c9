#include "models/rewrite/lookup.h"

#include "models/base/text.h"
#include "models/nest/short_names.h"

#include <string.h>

enum { MOST_MATCHES = 512, MOST_TRIES = 100000 };

static bool name_fits(Language language, const StepItem *item, const Node *loop) {
    if (item->name ? !language_same_name(language, item->name, loop->loop.variable) : loop->loop.origin == LOOP_ADDED)
        return false;
    return (!item->line || item->line == loop->loc.line) && (!item->column || item->column == loop->loc.column);
}

static StepItem item_among(Language language, const NodeList *loops, const Node *loop) {
    StepItem item = {
        .has_id = true, .id = loop->id, .name = loop->loop.variable, .line = loop->loop.variable ? 0 : loop->loc.line};
    VEC_EACH (other, *loops) {
        if (!name_fits(language, &item, *other) || loc_equal((*other)->loc, loop->loc))
            continue;
        item.line = loop->loc.line;
        if ((*other)->loc.line == loop->loc.line)
            item.column = loop->loc.column;
    }
    return item;
}

static NodeList all_loops(Arena *arena, const Nest *nest) {
    return list_loops(arena, tree_flatten(arena, &nest->body));
}

StepItem rewrite_loop_item(Arena *arena, const Nest *nest, const Node *loop) {
    NodeList loops = all_loops(arena, nest);
    return item_among(nest->language, &loops, loop);
}

StepItem rewrite_array_item(const Array *array) {
    return (StepItem){.has_id = true, .id = array->index, .name = array->name};
}

static const Node *loop_with_id(const NodeList *loops, size_t id) {
    VEC_EACH (loop, *loops)
        if ((*loop)->id == id)
            return *loop;
    return NULL;
}

/* Those of `loops` that come from the same source loop as `original`, which may be NULL. There are none if no name fits
 * it: a rewrite must be one that a user can ask for. */
static NodeList copies_of(Arena *arena, Language language, const NodeList *loops, const Node *original) {
    NodeList copies = {0};
    if (!original || (original->loop.variable && !step_can_spell(original->loop.variable, false)))
        return copies;
    VEC_EACH (loop, *loops)
        if (loc_equal((*loop)->loc, original->loc) &&
            name_fits(language, &(StepItem){.name = original->loop.variable}, *loop))
            VEC_PUSH(arena, copies, *loop);
    return copies;
}

bool rewrite_transfer(Arena *arena, const Nest *from, const Nest *to, StepList *steps) {
    NodeList old_loops = all_loops(arena, from), new_loops = all_loops(arena, to);
    StepList moved = {0};
    VEC_EACH (step, *steps) {
        if (!step_info(step->kind)->reshapes)
            return false;
        Step copy = {.kind = step->kind};
        VEC_EACH (item, step->items) {
            NodeList copies = copies_of(arena, to->language, &new_loops, loop_with_id(&old_loops, item->id));
            if (!copies.count)
                return false;
            const Node *same = loop_with_id(&copies, item->id);
            StepItem found = item_among(to->language, &new_loops, same ? same : copies.items[0]);
            memcpy(found.numbers, item->numbers, sizeof found.numbers);
            found.number_count = item->number_count;
            VEC_PUSH(arena, copy.items, found);
        }
        VEC_PUSH(arena, moved, copy);
    }
    *steps = moved;
    return true;
}

static bool fail_no_loop(Rewriter *rewriter, const NodeList *loops, const StepItem *item) {
    Arena *arena = rewriter->arena;
    const Nest *nest = rewriter->nest;
    StringList names = {0};
    VEC_EACH (loop, *loops) {
        StepItem other = item->line ? (StepItem){.name = (*loop)->loop.variable, .line = (*loop)->loc.line}
                                    : item_among(nest->language, loops, *loop);
        VEC_PUSH(arena, names, step_item_name(arena, &other));
    }
    const char *wanted = step_item_name(arena, item);
    if (item->name || !item->line)
        rewriter_fail(rewriter, nest->loc, "`%s` has no loop `%s`", nest->name, wanted);
    else
        rewriter_fail(rewriter, nest->loc, "`%s` has no loop at line %s", nest->name, wanted + 1);
    return names.count && error_remedy(rewriter->err, "its loops are %s", strings_nearest(arena, &names, wanted, 12));
}

bool lookup_loops(Rewriter *rewriter) {
    Arena *arena = rewriter->arena;
    NodeList loops = all_loops(arena, rewriter->nest);
    NodeList *meant = rewriter->loops = ARENA_ARRAY(arena, NodeList, rewriter->step->items.count);
    VEC_EACH (item, rewriter->step->items) {
        if (item->has_id)
            *meant = copies_of(arena, rewriter->nest->language, &loops, loop_with_id(&loops, item->id));
        else
            VEC_EACH (loop, loops)
                if (name_fits(rewriter->nest->language, item, *loop))
                    VEC_PUSH(arena, *meant, *loop);
        if (!meant++->count)
            return fail_no_loop(rewriter, &loops, item);
    }
    return true;
}

bool lookup_means(const Rewriter *rewriter, size_t item, const Node *loop) {
    return list_index(&rewriter->loops[item], loop) < rewriter->loops[item].count;
}

/* One way to assign nested loops to the items. */
typedef struct {
    LoopChain chain;
    Node **loops; /* for each item */
    bool on_side; /* one of them is a copy that distribution made */
} LoopMatch;

typedef struct {
    Rewriter *rewriter;
    NodeList open;  /* the loops around the place that the search has reached */
    size_t *depths; /* in `open`, for each item placed so far */
    size_t tries;
    VEC(LoopMatch) matches;
} LoopSearch;

static void record_match(LoopSearch *search) {
    Arena *arena = search->rewriter->arena;
    size_t count = search->rewriter->step->items.count, *heights = ARENA_ARRAY(arena, size_t, count);
    LoopMatch match = {{VEC_LAST(search->open), heights}, ARENA_ARRAY(arena, Node *, count), false};
    bool reaches_innermost = false;
    for (size_t k = 0; k < count; k++) {
        heights[k] = search->open.count - 1 - search->depths[k];
        reaches_innermost |= heights[k] == 0;
        match.loops[k] = search->open.items[search->depths[k]];
        match.on_side |= map_get(&search->rewriter->side_loops, match.loops[k]) != NULL;
    }
    if (reaches_innermost && search->matches.count < MOST_MATCHES)
        VEC_PUSH(arena, search->matches, match);
}

static void place_items(LoopSearch *search, size_t placed) {
    const Step *step = search->rewriter->step;
    if (placed == step->items.count) {
        record_match(search);
        return;
    }
    for (size_t depth = 0; depth < search->open.count && search->tries < MOST_TRIES; depth++) {
        bool fits = lookup_means(search->rewriter, placed, search->open.items[depth]);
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

/* The last item that the matches disagree on is the deepest, usually, and naming it settles the others. */
static bool check_unambiguous(LoopSearch *search, const LoopMatch *first, bool skip_sides) {
    Rewriter *rewriter = search->rewriter;
    Arena *arena = rewriter->arena;
    for (size_t k = rewriter->step->items.count; k-- > 0;) {
        NodeList candidates = {0};
        bool differs = false;
        VEC_EACH (match, search->matches) {
            if (skip_sides && match->on_side)
                continue;
            differs |= !loc_equal(match->loops[k]->loc, first->loops[k]->loc) ||
                       (match != first && match->chain.innermost == first->chain.innermost &&
                        match->loops[k] != first->loops[k]);
            VEC_PUSH(arena, candidates, match->loops[k]);
        }
        if (!differs)
            continue;
        StringList names = {0};
        VEC_EACH (loop, candidates) {
            StepItem item = rewrite_loop_item(arena, rewriter->nest, *loop);
            VEC_PUSH(arena, names, step_item_name(arena, &item));
        }
        const char *name = step_item_name(arena, &rewriter->step->items.items[k]);
        rewriter_fail(rewriter, first->loops[k]->loc, "`%s` is ambiguous: it fits more than one loop", name);
        return error_remedy(rewriter->err, "say which: %s", strings_nearest(arena, &names, name, 12));
    }
    return true;
}

bool lookup_chains(Rewriter *rewriter, LoopChainList *chains) {
    if (!lookup_loops(rewriter))
        return false;
    Arena *arena = rewriter->arena;
    LoopSearch search = {.rewriter = rewriter, .depths = ARENA_ARRAY(arena, size_t, rewriter->step->items.count)};
    const Node *around = rewriter->options->around;
    NodeList allowed = around ? tree_path(arena, rewriter->nest, around->id) : (NodeList){0};
    search_in(&search, &rewriter->nest->body, around ? &allowed : NULL);
    if (!search.matches.count) {
        rewriter_fail(rewriter, rewriter->nest->loc, "these loops are not nested in one another");
        return error_remedy(rewriter->err, "name the loops of one nest, and give each other nest a step of its own");
    }

    const LoopMatch *first = search.matches.items;
    VEC_EACH (match, search.matches)
        if (first->on_side && !match->on_side)
            first = match;
    if (!check_unambiguous(&search, first, !first->on_side))
        return false;
    VEC_EACH (match, search.matches)
        if (match->on_side == first->on_side)
            VEC_PUSH(arena, *chains, match->chain);
    return true;
}

/* `a` also names `a[]`, the rows that it points to; and then only those, since they hold the data. */
static void add_accesses(const Rewriter *rewriter, const NodeList *nodes, const char *name, NodeList *accesses) {
    Arena *arena = rewriter->arena;
    const char *spellings[] = {arena_printf(arena, "%s[][]", name), arena_printf(arena, "%s[]", name), name};
    size_t before = accesses->count;
    for (size_t k = 0; k < COUNT_OF(spellings) && accesses->count == before; k++)
        VEC_EACH (node, *nodes)
            if ((*node)->kind == NODE_ACCESS &&
                language_same_name(rewriter->nest->language, (*node)->access.array->name, spellings[k]))
                VEC_PUSH(arena, *accesses, *node);
}

static const char *without_rows(Arena *arena, const char *name) {
    size_t length = strlen(name);
    while (length > 2 && !strncmp(name + length - 2, "[]", 2))
        length -= 2;
    return arena_strndup(arena, name, length);
}

bool lookup_accesses(Rewriter *rewriter, const StepItem *item, NodeList *accesses) {
    Arena *arena = rewriter->arena;
    const char *name = item->has_id ? rewriter->nest->arrays.items[item->id]->name : item->name;
    if (!step_can_spell(name, true))
        return rewriter_fail(rewriter, rewriter->nest->loc, "one of the arrays has no name that a step can use");
    NodeList nodes = tree_flatten(arena, &rewriter->nest->body);
    add_accesses(rewriter, &nodes, name, accesses);
    if (accesses->count)
        return true;
    StringList names = {0}, fitting = {0};
    VEC_EACH (node, nodes)
        if ((*node)->kind == NODE_ACCESS && (*node)->access.array->name)
            strings_add_once(arena, &names, (*node)->access.array->name);
    VEC_EACH (full, names)
        if (path_ends_like(rewriter->nest->language, without_rows(arena, *full), name))
            strings_add_once(arena, &fitting, without_rows(arena, *full));
    if (fitting.count > 1 && !strchr(name, '*')) {
        rewriter_fail(rewriter, rewriter->nest->loc, "`%s` is ambiguous: it fits more than one array", name);
        return error_remedy(rewriter->err, "say which: %s", strings_nearest(arena, &fitting, name, 12));
    }
    VEC_EACH (full, fitting)
        add_accesses(rewriter, &nodes, *full, accesses);
    if (accesses->count)
        return true;
    rewriter_fail(rewriter, rewriter->nest->loc, "`%s` uses no array `%s`", rewriter->nest->name, name);
    return names.count && error_remedy(rewriter->err, "its arrays are %s", strings_nearest(arena, &names, name, 12));
}
