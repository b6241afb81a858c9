#include "analyzer/patch/do_loops.h"

#include "analyzer/patch/do_band.h"
#include "models/base/integer.h"
#include "models/nest/tree.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const SourceSet *sources;
    const Nest *original;
    const Rewrite *rewrite;
    VEC(DoTree) trees;
    StringList names; /* of the new variables */
    PatchEditList *edits;
    Error *err;
} DoPatcher;

static const LoopSyntax *counted_loop(const DoPatcher *patcher, SourceLoc loc, const SourceText **source) {
    *source = sources_find(patcher->sources, loc.file);
    const LoopSyntax *loop = *source && (*source)->fortran ? source_loop_at(*source, loc) : NULL;
    if (loop && loop->is_plain_for)
        return loop;
    patch_refuse(patcher->err, loc, "this is not a `do` loop that counts a variable");
    return NULL;
}

static bool tree_holds(const DoPatcher *patcher, const DoTree *tree, SourceLoc loc) {
    return sources_find(patcher->sources, loc.file) == tree->source &&
           range_holds(tree->range, source_offset(tree->source, loc));
}

/* One tree for each loop that a step starts at, unless another step starts further out. */
static bool read_trees(DoPatcher *patcher) {
    VEC_EACH (reshape, patcher->rewrite->reshapes) {
        const SourceText *source, *other_source;
        const LoopSyntax *loop = NULL;
        for (size_t depth = reshape->before.count; depth-- > 0;) {
            loop = counted_loop(patcher, reshape->before.items[depth].loc, &source);
            if (!loop)
                return false;
        }
        bool is_new = loop != NULL;
        VEC_EACH (other, patcher->rewrite->reshapes) {
            const LoopSyntax *outer = counted_loop(patcher, other->before.items[0].loc, &other_source);
            if (!outer)
                return false;
            if (is_new && other_source == source && range_holds(outer->whole, loop->whole.start))
                is_new = outer == loop && other >= reshape;
        }
        DoTree tree;
        if (!is_new)
            continue;
        if (!do_tree_read(patcher->arena, source, loop, &tree, patcher->err))
            return false;
        VEC_PUSH(patcher->arena, patcher->trees, tree);
    }
    return true;
}

static bool is_loop(const DoTree *tree, const DoItem *item, const ReshapedLoop *loop) {
    return item->is_loop && (item->id ? item->id == loop->id + 1
                                      : item->statement->whole.start == source_offset(tree->source, loop->loc));
}

/* The block that holds the loop, and its place there; NULL if there is none. */
static DoBlock *find_loop(const DoTree *tree, DoBlock *block, const ReshapedLoop *loop, size_t *index) {
    for (size_t at = 0; at < block->count; at++) {
        *index = at;
        DoBlock *holder =
            is_loop(tree, block->items[at], loop) ? block : find_loop(tree, &block->items[at]->body, loop, index);
        if (holder)
            return holder;
    }
    return NULL;
}

static bool find_band(const DoPatcher *patcher, DoBand *band, DoItem *outermost) {
    VEC_EACH (loop, band->reshape->before) {
        DoBlock around = band->loops.count ? VEC_LAST(band->loops)->body : (DoBlock){&outermost, 1, 1};
        DoItem *found = NULL;
        VEC_EACH (item, around)
            found = tree_holds(patcher, band->tree, loop->loc) && is_loop(band->tree, *item, loop) ? *item : found;
        if (!found)
            return patch_refuse(band->err, loop->loc, "this loop does not stand directly in the one around it");
        found->id = loop->id + 1;
        VEC_PUSH(band->arena, band->loops, found);
    }
    return !band->reshape->has_guards || patch_refuse(band->err, band->reshape->before.items[0].loc,
                                                      "a condition would have to move between the loops");
}

static bool check_jumps(const DoBand *band) {
    VEC_EACH (loop, band->loops)
        if ((*loop)->has_exit || ((*loop)->has_cycle && loop != &VEC_LAST(band->loops)))
            return patch_refuse(band->err, do_item_loc(band, *loop),
                                "this loop has an `exit` or `cycle`, which would then belong to another");
    return true;
}

/* 0 unless it is a plain number. */
static int64_t step_of(const DoControl *control) {
    char *end = NULL;
    int64_t step = control->step ? strtoll(control->step, &end, 10) : 1;
    return (end && *end) || step < -INT32_MAX || step > INT32_MAX ? 0 : step;
}

/* `hull` has the range that the tiles cover, and `point` becomes the loop within one. */
static DoItem *tile_loop(DoPatcher *patcher, const DoBand *band, const ReshapedLoop *loop, DoControl hull,
                         DoItem *point) {
    Arena *arena = band->arena;
    DoControl *within = &point->control;
    int64_t step = step_of(within), span = loop->tile <= INT32_MAX ? loop->tile * step : INT64_MAX;
    if (!step || !point->syntax) {
        patch_refuse(band->err, loop->loc,
                     "a loop is tiled only if it is the source's own, and its step a plain number");
        return NULL;
    }
    if (int_abs(span) > INT32_MAX / 2 ||
        (loop->upper->kind == EXPR_CONSTANT && loop->upper->value > INT32_MAX - loop->tile &&
         loop->upper->value <= INT32_MAX)) {
        patch_refuse(band->err, loop->loc, "the last tile's bound would overflow an `integer`");
        return NULL;
    }
    hull.variable = do_tile_name(band->tree, patcher->sources, &patcher->names, within->variable);
    hull.step = arena_printf(arena, "%" PRId64, span);
    VEC_PUSH(arena, patcher->names, hull.variable);
    if (!do_declare(band->tree, point->syntax, hull.variable, patcher->edits, band->err))
        return NULL;
    StringList lasts = {0};
    VEC_PUSH(arena, lasts,
             arena_printf(arena, "%s %c %" PRId64, hull.variable, step < 0 ? '-' : '+', int_abs(span - step)));
    strings_append(arena, &lasts, within->lasts.items, within->lasts.count);
    within->lasts = lasts;
    within->first =
        text_equal(hull.first, within->first)
            ? hull.variable
            : arena_printf(arena, "%s(%s, %s)", do_keyword(band->tree, "max"), hull.variable, within->first);
    point->text = do_control_text(band->tree, within);
    DoItem tiles = {point->statement,      do_control_text(band->tree, &hull),
                    .depth = point->depth, .is_loop = true,
                    .control = hull,       .id = loop->id + 1};
    return arena_copy(arena, &tiles, sizeof tiles);
}

/* The reshape's loops in their new order, not yet nested. The band's own are left as they are. */
static bool arrange(DoPatcher *patcher, const DoBand *band, DoBlock *arranged) {
    DoItem *copies = ARENA_ARRAY(band->arena, DoItem, band->loops.count);
    for (size_t depth = 0; depth < band->loops.count; depth++)
        copies[depth] = *band->loops.items[depth];
    VEC_EACH (loop, band->reshape->after) {
        DoItem *item = &copies[do_band_depth(band, loop)];
        DoControl control = item->control;
        if (loop->bounds_changed && !do_respell(band, loop, &control))
            return false;
        if (loop->tile) {
            item = tile_loop(patcher, band, loop, control, item);
        } else if (loop->bounds_changed) {
            item->control = control;
            item->text = do_control_text(band->tree, &control);
        }
        if (!item)
            return false;
        VEC_PUSH(band->arena, *arranged, item);
    }
    return do_check_arranged(band, arranged);
}

/* What stood above and below the outermost loop stays outside all the new nests, and the comments at the end of the
 * innermost body stay with that. */
static DoBlock assemble(const DoBand *band, const DoBlock *arranged, DoPieces pieces) {
    assert(band->loops.count && arranged->count);
    const DoItem *outermost = band->loops.items[0], *innermost = VEC_LAST(band->loops);
    bool keeps_lines = do_keeps_directives(band);
    DoBlock body = innermost->body, nests = {0};
    for (size_t at = arranged->count; at-- > 0;) {
        DoItem *loop = arranged->items[at];
        if (loop->id == outermost->id && !keeps_lines)
            loop->above = loop->below = (StringList){0};
        if (loop->id == innermost->id)
            loop->before_end = (StringList){0};
        loop->is_fresh = true;
        loop->body = body;
        body = (DoBlock){0};
        VEC_PUSH(band->arena, body, loop);
    }
    StringList *last_lines = &VEC_LAST(*arranged)->before_end, others = *last_lines;
    *last_lines = innermost->before_end;
    strings_append(band->arena, last_lines, others.items, others.count);
    DoItem *all[] = {pieces.head, arranged->items[0], pieces.tail};
    for (size_t k = 0; k < COUNT_OF(all); k++)
        if (all[k])
            VEC_PUSH(band->arena, nests, all[k]);
    if (!keeps_lines && nests.count) {
        nests.items[0]->above = outermost->above;
        nests.items[0]->depth = outermost->depth;
        VEC_LAST(nests)->below = outermost->below;
    }
    return nests;
}

static bool patch_band(DoPatcher *patcher, const DoTree *tree, const Reshape *reshape, DoBlock *block, size_t index) {
    DoBand band = {patcher->arena, tree, patcher->original, patcher->rewrite->nest->pool, reshape, .err = patcher->err};
    DoBlock arranged = {0}, result = {0};
    DoPieces pieces;
    if (!find_band(patcher, &band, block->items[index]) || !check_jumps(&band) || !do_check_counters(&band) ||
        !do_check_bounds(&band) || !do_distribute(&band, &pieces) ||
        !do_check_directives(&band, pieces.head || pieces.tail) || !arrange(patcher, &band, &arranged))
        return false;
    DoBlock nests = assemble(&band, &arranged, pieces);
    for (size_t at = 0; at < block->count; at++)
        for (size_t k = 0; k < (at == index ? nests.count : 1); k++)
            VEC_PUSH(patcher->arena, result, at == index ? nests.items[k] : block->items[at]);
    *block = result;
    return true;
}

static bool patch_tree(DoPatcher *patcher, DoTree *tree) {
    VEC_EACH (reshape, patcher->rewrite->reshapes) {
        const ReshapedLoop *first = reshape->before.items;
        size_t index = 0;
        if (!tree_holds(patcher, tree, first->loc))
            continue;
        DoBlock *block = find_loop(tree, &tree->block, first, &index);
        if (!block)
            return patch_refuse(patcher->err, first->loc, "this loop lies in another statement that a step moves");
        if (!patch_band(patcher, tree, reshape, block, index))
            return false;
    }
    VEC_PUSH(patcher->arena, *patcher->edits, (PatchEdit){tree->source, tree->range, do_tree_write(tree)});
    return true;
}

bool patch_do_loops(Arena *arena, const SourceSet *sources, const Nest *original, const Rewrite *rewrite,
                    PatchEditList *edits, Error *err) {
    bool is_writable = rewrite->is_recorded && !rewrite->paddings.count;
    VEC_EACH (reshape, rewrite->reshapes)
        is_writable &= reshape->kind == RESHAPE_BAND && !reshape->is_unrolled;
    if (!is_writable)
        return patch_refuse(err, original->loc, "in Fortran, only the steps `order` and `tile` can be written as one");
    DoPatcher patcher = {arena, sources, original, rewrite, .edits = edits, .err = err};
    if (!read_trees(&patcher))
        return false;
    VEC_EACH (tree, patcher.trees)
        if (!patch_tree(&patcher, tree))
            return false;
    return true;
}
