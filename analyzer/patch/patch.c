#include "analyzer/patch/patch.h"

#include "analyzer/patch/clauses.h"
#include "analyzer/patch/copies.h"
#include "analyzer/patch/do_loops.h"
#include "analyzer/patch/hoisting.h"
#include "analyzer/patch/operands.h"
#include "analyzer/patch/patcher.h"
#include "models/base/text.h"
#include "models/nest/tree.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static int earlier_first(const void *a, const void *b) {
    const Root *left = a, *right = b;
    int by_file = strcmp(left->source->path, right->source->path);
    return by_file ? by_file : (left->range.start > right->range.start) - (left->range.start < right->range.start);
}

/* A word whose value depends on where it stands, or on the indentation of the next line; NULL if there is none. */
static const Word *immovable_word(Arena *arena, const SourceText *source, Range range) {
    WordList words = words_read(arena, source->text, range);
    for (size_t at = 0; at < words.count; at++) {
        const Word *word = &words.items[at];
        bool is_raw = word_is_among(&words, at, " R LR uR UR u8R ") && source->text[word->range.end] == '"';
        if (is_raw || word_is_among(&words, at, " __LINE__ __COUNTER__ ") ||
            (word->kind == WORD_LITERAL && strchr(word->text, '\n')))
            return word;
    }
    return NULL;
}

/* The text of one loop, with the pragmas that go with it. */
static bool root_of(Patcher *patcher, SourceLoc loc, Root *root) {
    const SourceText *source = sources_find(patcher->sources, loc.file);
    const LoopSyntax *loop = source ? source_loop_at(source, loc) : NULL;
    if (!loop || !loop->is_plain_for)
        return patch_refuse(patcher->err, loc, "this is not an ordinary `for` loop");
    if (strlen(source->text) != source->length || (strchr(source->text, '\r') && !strchr(source->text, '\n')))
        return patch_refuse(patcher->err, loc, "a diff cannot hold a NUL byte, or lines that end in a bare CR");
    const Word *fixed = immovable_word(patcher->arena, source, loop->whole);
    if (fixed)
        return patch_refuse(patcher->err, source_loc(source, fixed->range.start),
                            "`__LINE__`, `__COUNTER__` and raw or continued strings may change when they move");
    *root = (Root){source, loop->whole, .loop_start = loop->whole.start};
    VEC_EACH (directive, source->directives)
        if (directive->subject.start == loop->whole.start && directive->whole.start < root->range.start &&
            directive->is_pragma && clauses_bind_statement(patcher->arena, directive->text))
            root->range.start = directive->whole.start;
    return true;
}

/* Several nests need braces where the one that they replace was the body of an `if` or a loop. */
static bool stands_alone(Arena *arena, const Root *root) {
    WordList before = words_of_code(arena, source_copy(arena, root->source, (Range){0, root->range.start}));
    return before.count && !strchr(";{}", VEC_LAST(before).text[0]);
}

/* Loops that are to be fused are one root. An earlier step may have made both of one loop's text, or have fused
 * the loops around them, in one of the `earlier` roots. */
static bool join_second_loop(Patcher *patcher, const Reshape *fusion, const RootList *earlier, Root *root) {
    Root second = {0};
    SourceLoc loc = fusion->before.items[1].loc;
    if (!root_of(patcher, loc, &second))
        return false;
    if (fusion->spans_calls || second.source != root->source)
        return patch_refuse(patcher->err, loc, "the loops are in different functions");
    VEC_EACH (other, *earlier)
        if (other->source == root->source && range_holds(other->range, root->loop_start) &&
            range_holds(other->range, second.loop_start))
            return true;
    if (second.range.start >= root->range.end && stands_alone(patcher->arena, root))
        return patch_refuse(patcher->err, loc, "the first loop is the body of a statement that this one is not in");
    root->range.end = second.range.end > root->range.end ? second.range.end : root->range.end;
    return true;
}

static bool find_roots(Patcher *patcher, const Rewrite *rewrite) {
    RootList all = {0};
    VEC_EACH (reshape, rewrite->reshapes) {
        Root root = {0};
        if (!root_of(patcher, reshape->before.items[0].loc, &root) ||
            (reshape->kind == RESHAPE_FUSION && !join_second_loop(patcher, reshape, &all, &root)))
            return false;
        VEC_PUSH(patcher->arena, all, root);
    }
    if (all.count)
        qsort(all.items, all.count, sizeof(Root), earlier_first);
    VEC_EACH (root, all) {
        Root *last = patcher->roots.count ? &VEC_LAST(patcher->roots) : NULL;
        if (last && last->source == root->source && root->range.start < last->range.end)
            last->range.end = root->range.end > last->range.end ? root->range.end : last->range.end;
        else
            VEC_PUSH(patcher->arena, patcher->roots, *root);
    }
    VEC_EACH (root, patcher->roots) {
        root->block = block_read(patcher->arena, root->source, root->range);
        root->around = surroundings_new(patcher->arena, patcher->sources, root->source, root->loop_start);
        if (!clauses_check_outside(&root->around, root->range.start, source_loc(root->source, root->loop_start),
                                   patcher->err))
            return false;
    }
    return true;
}

/* The block that holds the loop, and its place there. The loops around it will have to be written afresh. */
static Block *find_loop(Block *block, const ReshapedLoop *loop, size_t offset, size_t *index) {
    for (size_t at = 0; at < block->count; at++) {
        Statement *statement = block->items[at];
        *index = at;
        if (statement_is_loop(statement, loop->id, offset))
            return block;
        Block *inner = find_loop(&statement->body, loop, offset, index);
        if (inner) {
            statement->text = NULL;
            return inner;
        }
    }
    return NULL;
}

/* Whether the loop's bounds, as written, use a variable that will not have its value there. */
static bool uses_any(Arena *arena, const Statement *loop, const StringList *names) {
    Usage usage = words_usage(arena, loop->opening);
    return strings_share(&usage.needed, names);
}

/* The same for the variables that are set between the loops `around` and it. */
static bool uses_head(Arena *arena, const Block *around, const Statement *loop) {
    VEC_EACH (outer, *around)
        VEC_EACH (item, (*outer)->body) {
            Usage usage = words_usage(arena, (*item)->opening ? "" : (*item)->text);
            if (uses_any(arena, loop, &usage.changed))
                return true;
        }
    return false;
}

/* The statements of the reshape's loops, each directly in the one before. */
static bool find_band(Patcher *patcher, const Root *root, Statement *outermost, const Reshape *reshape, Block *loops) {
    VEC_EACH (loop, reshape->before) {
        Statement *found =
            patcher_find(patcher, root, loops->count ? &VEC_LAST(*loops)->body : &(Block){&outermost, 1, 1}, loop);
        if (!found)
            return false;
        const LoopSyntax *syntax = source_loop_at(root->source, loop->loc);
        if (syntax && syntax->needs_its_scope && loop != &VEC_LAST(reshape->before))
            return patch_refuse(patcher->err, loop->loc,
                                "this loop's body would be split, and declares a type, a `using` or an object that "
                                "must last to its end");
        if (found->has_header && !uses_head(patcher->arena, loops, found))
            spelling_learn(&patcher->spelling, loop, &found->header);
        VEC_PUSH(patcher->arena, *loops, found);
    }
    return !reshape->has_guards ||
           patch_refuse(patcher->err, reshape->before.items[0].loc, "a condition would have to move between the loops");
}

static Statement *statement_with_id(const Block *loops, size_t id) {
    VEC_EACH (loop, *loops)
        if ((*loop)->id == id + 1)
            return *loop;
    return NULL;
}

static bool respell(Patcher *patcher, const ReshapedLoop *loop, const Statement *statement, LoopHeader *header) {
    return (statement->has_header && spelling_bounds(&patcher->spelling, loop, header)) ||
           patch_refuse(patcher->err, loop->loc,
                        "this loop needs new bounds, which are written only in the source's own names, and for a "
                        "signed variable that counts up by 1");
}

static Statement *tile_loop(Patcher *patcher, const Root *root, const ReshapedLoop *loop, Statement *point) {
    LoopHeader range = point->header;
    if (!point->has_header || (range.descends && !header_is_signed(&range))) {
        patch_refuse(patcher->err, loop->loc, "`%s` does not plainly count an integer towards a limit", point->opening);
        return NULL;
    }
    if (loop->upper->kind == EXPR_CONSTANT && loop->upper->value > INT32_MAX - loop->tile &&
        loop->upper->value <= INT32_MAX) {
        patch_refuse(patcher->err, loop->loc, "the last tile's bound would overflow an `int`");
        return NULL;
    }
    if (loop->bounds_changed && !respell(patcher, loop, point, &range))
        return NULL;
    if (range.stride)
        range.stride = operand_signed(&root->around, point->offset, NULL, range.stride);
    Statement *tiles = ARENA_NEW(patcher->arena, Statement);
    const char *variable = surroundings_unused_name(&root->around, loop->variable);
    tiles->header =
        header_tile(patcher->arena, &range, &point->header, variable, loop->tile, patcher_index_type(patcher));
    tiles->has_header = true;
    tiles->id = loop->id + 1;
    tiles->opening = header_write(patcher->arena, &tiles->header);
    point->opening = header_write(patcher->arena, &point->header);
    if (!range.stride && !range.descends)
        spelling_learn_tile(&patcher->spelling, loop, variable);
    clauses_hand_over(patcher->arena, point, tiles, loop->tile);
    return tiles;
}

static bool new_bounds(Patcher *patcher, const ReshapedLoop *loop, Statement *statement) {
    if (!respell(patcher, loop, statement, &statement->header))
        return false;
    statement->opening = header_write(patcher->arena, &statement->header);
    return true;
}

/* The reshape's loops in their new order, not yet nested. No bound may use the variable of a loop further in. */
static bool arrange(Patcher *patcher, const Root *root, const Reshape *reshape, const Block *loops,
                    const StringList *left_behind, Block *arranged) {
    for (size_t at = 0; at < loops->count; at++) {
        const ReshapedLoop *loop = &reshape->before.items[at];
        if (!uses_any(patcher->arena, loops->items[at], left_behind))
            continue;
        if (loop->upper->kind == EXPR_CONSTANT)
            return patch_refuse(patcher->err, loop->loc,
                                "this loop's bounds use a constant that is defined between the loops");
        if (!new_bounds(patcher, loop, loops->items[at]))
            return false;
    }
    VEC_EACH (loop, reshape->after) {
        Statement *statement = statement_with_id(loops, loop->tile ? loop->split_id : loop->id);
        if (loop->tile)
            statement = tile_loop(patcher, root, loop, statement);
        else if (loop->bounds_changed && !new_bounds(patcher, loop, statement))
            return false;
        if (!statement)
            return false;
        VEC_PUSH(patcher->arena, *arranged, statement);
    }
    StringList inner_variables = {0};
    for (size_t at = arranged->count; at-- > 0;) {
        if (uses_any(patcher->arena, arranged->items[at], &inner_variables))
            return patch_refuse(patcher->err, reshape->after.items[at].loc,
                                "this loop's bounds use the variable of a loop that would be inside it");
        Usage usage = words_usage(patcher->arena, arranged->items[at]->opening);
        VEC_EACH (name, usage.changed) {
            if (strings_contain(&inner_variables, *name))
                return patch_refuse(patcher->err, reshape->after.items[at].loc,
                                    "two of the loops call their variable `%s`", *name);
            VEC_PUSH(patcher->arena, inner_variables, *name);
        }
    }
    return true;
}

/* The declarations and nests that take the band's place. */
static Block assemble(Arena *arena, const DistributedCode *pieces, const Block *arranged, Statement *remainder) {
    Block body = pieces->body, result = pieces->arrays;
    for (size_t at = arranged->count; at-- > 0;) {
        Statement *loop = arranged->items[at];
        loop->had_braces = false;
        loop->body = body;
        body = (Block){0};
        VEC_PUSH(arena, body, loop);
    }
    assert(arranged->count);
    Statement *nests[] = {pieces->head, arranged->items[0], pieces->tail, remainder};
    for (size_t k = 0; k < COUNT_OF(nests); k++)
        if (nests[k])
            VEC_PUSH(arena, result, nests[k]);
    return result;
}

static bool patch_band(Patcher *patcher, StatementPlace place, const Reshape *reshape) {
    Arena *arena = patcher->arena;
    const Root *root = place.root;
    Statement *outermost = place.block->items[place.index], *remainder = NULL;
    Block loops = {0}, arranged = {0};
    DistributedCode pieces;
    if (!find_band(patcher, root, outermost, reshape, &loops) ||
        !distribute_text(&root->around, &loops, reshape, &pieces, patcher->err) ||
        !clauses_check(&root->around, &loops, reshape, &pieces, patcher->err) ||
        (reshape->is_unrolled && !patch_remainder(patcher, root, outermost, reshape, &remainder)) ||
        !arrange(patcher, root, reshape, &loops, &pieces.left_behind, &arranged) ||
        !hoisting_check(&root->around, reshape, &loops, &arranged, patcher->err))
        return false;
    if (reshape->is_unrolled) {
        outermost->header.limits.count = 1; /* the tile's edge */
        outermost->opening = header_write(arena, &outermost->header);
    }
    statements_replace(arena, place, 1, assemble(arena, &pieces, &arranged, remainder));
    return true;
}

static bool replay(Patcher *patcher, const Reshape *reshape) {
    static bool (*const kinds[])(Patcher *, StatementPlace, const Reshape *) = {[RESHAPE_BAND] = patch_band,
                                                                                [RESHAPE_TIME_TILES] = patch_time_tiles,
                                                                                [RESHAPE_FUSION] = patch_fusion,
                                                                                [RESHAPE_COPIES] = patch_copies};
    const ReshapedLoop *first = reshape->before.items;
    const SourceText *source = sources_find(patcher->sources, first->loc.file);
    size_t offset = source_offset(source, first->loc), index = 0;
    VEC_EACH (root, patcher->roots) {
        if (root->source != source || !range_holds(root->range, offset))
            continue;
        patcher->spelling.in_helper = first->call != NULL;
        patcher->spelling.around = &root->around;
        Block *block = find_loop(&root->block, first, offset, &index);
        if (!block)
            return patch_refuse(patcher->err, first->loc, "this loop lies in another statement that a step moves");
        if (!kinds[reshape->kind](patcher, (StatementPlace){root, block, index}, reshape))
            return false;
    }
    return true;
}

/* The indentation that the source adds for one level, as far as the nest shows it. */
static const char *indent_step(Arena *arena, const Root *root, const char *indent) {
    WordList words = words_read(arena, root->source->text, root->range);
    VEC_EACH (word, words) {
        const char *deeper = block_indent_at(arena, root->source, word->range.start);
        if (word->kind < WORD_COMMENT && strlen(deeper) > strlen(indent) && text_starts_with(deeper, indent))
            return deeper + strlen(indent);
    }
    return "    ";
}

/* A nest that an `else` follows needs braces, if it may now end in an `if`. */
static bool precedes_else(Arena *arena, const Root *root) {
    WordList after =
        words_of_code(arena, source_copy(arena, root->source, (Range){root->range.end, root->around.function.end}));
    return word_is(&after, 0, "else") && words_mention(arena, block_text(arena, &root->block), "if");
}

static const char *root_text(Arena *arena, const Root *root, const char *indent) {
    Layout layout = {indent, indent_step(arena, root, indent)};
    bool declares = words_usage(arena, root->block.items[0]->opening ? "" : root->block.items[0]->text).declared.count;
    if (root->block.count == 1 ? !precedes_else(arena, root) : !declares && !stands_alone(arena, root))
        return block_write(arena, &root->block, layout);
    layout.indent = arena_printf(arena, "%s%s", indent, layout.step);
    return arena_printf(arena, "%s{\n%s%s}\n", indent, block_write(arena, &root->block, layout), indent);
}

static bool is_blank(const SourceText *source, Range range) {
    return range.start + strspn(source->text + range.start, " \t") >= range.end;
}

/* What shares the nest's first and last line is kept, on lines of its own. */
static bool add_edit(Patcher *patcher, const Root *root, PatchEditList *edits) {
    Arena *arena = patcher->arena;
    const SourceText *source = root->source;
    int last_line = source_loc(source, root->range.end - 1).line;
    Range first = source_line(source, source_loc(source, root->range.start).line),
          last = source_line(source, last_line);
    Range before = {first.start, root->range.start}, after = {root->range.end, last.end};
    if (edits->count && VEC_LAST(*edits).source == source && VEC_LAST(*edits).range.end > first.start)
        return patch_refuse(patcher->err, source_loc(source, root->range.start), "two nests share this line");
    const char *indent = block_indent_at(arena, source, root->loop_start), *text = root_text(arena, root, indent);
    text = arena_strndup(arena, text, strlen(text) - 1);
    if (!is_blank(source, before))
        text = arena_printf(arena, "%s\n%s", source_copy(arena, source, before), text);
    if (!is_blank(source, after))
        text = arena_printf(arena, strstr(strrchr(text, '\n') ? strrchr(text, '\n') : text, "//") ? "%s\n%s" : "%s%s",
                            text, source_copy(arena, source, after));

    const char *ending = strstr(source->text, "\r\n") ? "\r\n" : "\n";
    size_t end = (size_t)last_line < source->line_starts.count ? source->line_starts.items[last_line] : source->length;
    Text lines = {.arena = arena};
    for (; *text; text++)
        text_append(&lines, *text == '\n' ? ending : text, *text == '\n' ? strlen(ending) : 1);
    text_append(&lines, source->text + last.end, end - last.end);
    VEC_PUSH(arena, *edits, (PatchEdit){source, {first.start, end}, text_string(&lines)});
    return true;
}

static int earlier_edit_first(const void *a, const void *b) {
    const PatchEdit *left = a, *right = b;
    return earlier_first(&(Root){left->source, left->range, .loop_start = 0},
                         &(Root){right->source, right->range, .loop_start = 0});
}

static void sort_edits(PatchEditList *edits) {
    if (edits->count)
        qsort(edits->items, edits->count, sizeof(PatchEdit), earlier_edit_first);
}

/* A padding changes part of a line, and several may share one. */
static bool add_paddings(Patcher *patcher, const Rewrite *rewrite, PatchEditList *edits) {
    Arena *arena = patcher->arena;
    PatchEditList parts = {0};
    VEC_EACH (padding, rewrite->paddings)
        if (!patch_padding(patcher, padding, &parts))
            return false;
    sort_edits(&parts);
    for (size_t at = 0; at < parts.count;) {
        const SourceText *source = parts.items[at].source;
        size_t line = (size_t)source_loc(source, parts.items[at].range.start).line;
        Range whole = {source->line_starts.items[line - 1],
                       line < source->line_starts.count ? source->line_starts.items[line] : source->length};
        Text text = {.arena = arena};
        size_t copied = whole.start;
        for (; at < parts.count && parts.items[at].source == source && parts.items[at].range.start < whole.end; at++) {
            if (parts.items[at].range.end >= whole.end || parts.items[at].range.start < copied)
                return patch_refuse(patcher->err, source_loc(source, copied),
                                    "a dimension spans lines, or is padded twice");
            text_printf(&text, "%s%s", source_copy(arena, source, (Range){copied, parts.items[at].range.start}),
                        parts.items[at].text);
            copied = parts.items[at].range.end;
        }
        text_printf(&text, "%s", source_copy(arena, source, (Range){copied, whole.end}));
        VEC_PUSH(arena, *edits, (PatchEdit){source, whole, text_string(&text)});
    }
    sort_edits(edits);
    for (size_t at = 1; at < edits->count; at++)
        if (edits->items[at].source == edits->items[at - 1].source &&
            edits->items[at].range.start < edits->items[at - 1].range.end)
            return patch_refuse(patcher->err, source_loc(edits->items[at].source, edits->items[at].range.start),
                                "a padded array is declared within loops that move");
    return true;
}

static bool is_fortran(const SourceSet *sources, const Nest *original, const Rewrite *rewrite) {
    VEC_EACH (reshape, rewrite->reshapes) {
        const SourceText *source = sources_find(sources, reshape->before.items[0].loc.file);
        if (source && source->language == LANGUAGE_FORTRAN)
            return true;
    }
    return original->language == LANGUAGE_FORTRAN;
}

/* The rewrite has the reshapes of only one inlined copy of each loop. */
static bool edit_text(Arena *arena, const SourceSet *sources, const Nest *original, const Rewrite *rewrite,
                      PatchEditList *edits, Error *err) {
    if (is_fortran(sources, original, rewrite)) {
        bool is_made = patch_do_loops(arena, sources, original, rewrite, edits, err);
        sort_edits(edits);
        return is_made;
    }
    if (!rewrite->is_recorded)
        return patch_refuse(err, original->loc,
                            "only the steps `tile`, `order`, `skew`, `unroll`, `fuse` and `pad` can be written as one");
    Patcher patcher = {arena, sources, original, err, .spelling = spelling_new(arena, original, rewrite)};
    if (!find_roots(&patcher, rewrite))
        return false;
    VEC_EACH (reshape, rewrite->reshapes)
        if (!replay(&patcher, reshape))
            return false;
    VEC_EACH (root, patcher.roots)
        if (!add_edit(&patcher, root, edits))
            return false;
    return add_paddings(&patcher, rewrite, edits);
}

static bool are_same_edits(const PatchEditList *a, const PatchEditList *b) {
    bool are_same = a->count == b->count;
    for (size_t k = 0; are_same && k < a->count; k++)
        are_same = a->items[k].source == b->items[k].source && a->items[k].range.start == b->items[k].range.start &&
                   a->items[k].range.end == b->items[k].range.end && text_equal(a->items[k].text, b->items[k].text);
    return are_same;
}

/* A helper has one text for all its calls, so each of its inlined copies must ask for the same edits. */
bool patch_edits(Arena *arena, const SourceSet *sources, const Nest *original, const Rewrite *rewrite,
                 PatchEditList *edits, Error *err) {
    if (rewrite->legal != LEGAL_YES)
        return patch_refuse(err, rewrite->obstacle.loc, "%s", rewrite->obstacle.message);
    RewriteList copies = copies_of_rewrite(arena, original, rewrite);
    if (!edit_text(arena, sources, original, &copies.items[0], edits, err))
        return false;
    for (size_t k = 1; k < copies.count; k++) {
        PatchEditList other = {0};
        if (!edit_text(arena, sources, original, &copies.items[k], &other, err))
            return false;
        if (!are_same_edits(edits, &other))
            return patch_refuse(err, original->loc, "the calls of a helper need different changes to its loops");
    }
    return true;
}
