/* Makes a band of `do` loops a perfect nest in the text, as the rewrite made it in the nest. */
#include "analyzer/patch/do_band.h"
#include "models/nest/tree.h"

#include <string.h>
#include <strings.h>

static bool same_name(const char *a, const char *b) { return language_same_name(LANGUAGE_FORTRAN, a, b); }

const char *do_target(Arena *arena, const DoItem *item) {
    if (item->is_loop)
        return item->control.variable;
    StatementHead head = statement_head(item->statement);
    return head.kind == STATEMENT_ASSIGNMENT ? statement_name(arena, item->statement, head.start) : NULL;
}

const Loop *do_compiled(const DoBand *band, const DoItem *loop) {
    NodeList nodes = tree_flatten(band->arena, &band->original->body);
    SourceLoc loc = do_item_loc(band, loop);
    VEC_EACH (node, nodes)
        if (loop->syntax && (*node)->kind == NODE_LOOP && (*node)->loop.origin == LOOP_SOURCE &&
            (*node)->loc.line == loc.line && text_equal((*node)->loc.file, band->reshape->before.items[0].loc.file))
            return &(*node)->loop;
    return NULL;
}

const LoopLocal *do_local(const DoBand *band, const DoItem *loop, const char *name) {
    const Loop *compiled = do_compiled(band, loop);
    for (size_t k = 0; compiled && k < compiled->locals.count; k++)
        if (same_name(compiled->locals.items[k].name, name))
            return &compiled->locals.items[k];
    return NULL;
}

/* Whether the variable has no value that outlives an iteration of the band's outermost loop from the source. */
static bool is_private(const DoBand *band, const char *name) {
    VEC_EACH (loop, band->loops)
        if ((*loop)->syntax) {
            const LoopLocal *local = do_local(band, *loop, name);
            return local && !local->is_live;
        }
    return false;
}

/* An unconditional assignment, taken apart; `target` is NULL for any other item. */
typedef struct {
    const char *target, *value;
} DoAssignment;

static DoAssignment assignment_of(Arena *arena, const DoItem *item) {
    StatementHead head = statement_head(item->statement);
    const char *equals = strchr(item->text, '=');
    if (item->is_loop || head.kind != STATEMENT_ASSIGNMENT || head.start ||
        strcspn(item->statement->code, "=") != head.subject)
        return (DoAssignment){0};
    return (DoAssignment){arena_strndup(arena, item->statement->code, head.subject), equals + 1};
}

/* Accumulators */

/* The statement is read again from its new text. */
static void rename_in(const DoBand *band, DoItem *item, const char *name, const char *by) {
    Text text = {.arena = band->arena};
    const char *rest = item->text, *found = rest;
    for (size_t length; (found = do_next_name(found, &length)); found += length)
        if (length == strlen(name) && !strncasecmp(found, name, length)) {
            text_printf(&text, "%.*s%s", (int)(found - rest), rest, by);
            rest = found + length;
        }
    text_printf(&text, "%s", rest);
    item->text = text_string(&text);
    item->is_fresh = true;
    const SourceText *source = source_new(band->arena, "", item->text, text.length);
    FortranStatement *statement = fortran_text_read(band->arena, source, (SourceForm){0}, NULL).statements.items;
    statement->whole = item->statement->whole;
    item->statement = statement;
}

/* Its comments go to the item that follows, or to the loop's end. */
static void remove_item(const DoBand *band, const DoItem *item) {
    VEC_EACH (loop, band->loops) {
        DoBlock kept = {0};
        StringList lines = {0};
        VEC_EACH (other, (*loop)->body) {
            strings_append(band->arena, &lines, (*other)->above.items, (*other)->above.count);
            if (*other == item)
                continue;
            (*other)->above = lines;
            lines = (StringList){0};
            VEC_PUSH(band->arena, kept, *other);
        }
        strings_append(band->arena, &lines, (*loop)->before_end.items, (*loop)->before_end.count);
        (*loop)->before_end = lines;
        (*loop)->body = kept;
    }
}

static bool is_between(const DoBand *band, const DoItem *item) {
    for (size_t depth = 0; depth + 1 < band->loops.count; depth++)
        VEC_EACH (other, band->loops.items[depth]->body)
            if (*other == item)
                return !item->is_loop;
    return false;
}

/* Its first use must set it and its last must store it, and only the first may read the element's array. */
static bool move_accumulator(const DoBand *band, const Expansion *sum) {
    Arena *arena = band->arena;
    DoBlock all = do_flatten(arena, &band->loops.items[0]->body), uses = {0};
    size_t length = 0;
    const char *array = sum->variable && sum->element ? do_next_name(sum->element, &length) : NULL;
    if (!array)
        return patch_refuse(band->err, band->reshape->before.items[0].loc, "`%s` would need a temporary array",
                            sum->variable ? sum->variable : "a value");
    array = arena_strndup(arena, array, length);
    VEC_EACH (item, all)
        if (do_mentions((*item)->text, sum->variable) || do_mentions((*item)->text, array))
            VEC_PUSH(arena, uses, *item);
    DoAssignment first = {0}, last = {0};
    if (uses.count > 1 && is_between(band, uses.items[0]) && is_between(band, VEC_LAST(uses))) {
        first = assignment_of(arena, uses.items[0]);
        last = assignment_of(arena, VEC_LAST(uses));
    }
    bool fits = uses.count > 1 && same_name(first.target, sum->variable) && same_name(last.target, sum->element) &&
                !do_mentions(last.value, array) && is_private(band, sum->variable);
    VEC_EACH (use, uses)
        fits = fits && !(*use)->is_loop && !strpbrk((*use)->text, "'\"") && !(*use)->shares_line &&
               statement_head((*use)->statement).kind != STATEMENT_CALL &&
               (use == uses.items || use == &VEC_LAST(uses) || !do_mentions((*use)->text, array));
    if (!fits)
        return patch_refuse(band->err, band->reshape->before.items[0].loc,
                            "`%s` cannot be replaced by `%s`: it is not simply set, updated and then stored there",
                            sum->variable, sum->element);
    if (same_name(first.value, sum->element))
        remove_item(band, uses.items[0]);
    if (same_name(last.value, sum->variable))
        remove_item(band, VEC_LAST(uses));
    VEC_EACH (use, uses)
        if (do_mentions((*use)->text, sum->variable))
            rename_in(band, *use, sum->variable, sum->element);
    return true;
}

/* Scalars */

static size_t place_of(const DoBlock *block, const DoItem *item) {
    size_t at = 0;
    while (at < block->count && block->items[at] != item)
        at++;
    return at;
}

/* Whether `scalar = value` gives the same in the innermost body, and nothing but that body and `sunk` needs it. */
static bool can_sink(const DoBand *band, const DoBlock *sunk, const DoItem *item) {
    Arena *arena = band->arena;
    DoAssignment assignment = assignment_of(arena, item);
    DoBlock all = do_flatten(arena, &band->loops.items[0]->body),
            body = do_flatten(arena, &VEC_LAST(band->loops)->body);
    if (!do_is_plain(arena, assignment.value) || !is_private(band, assignment.target) || item->shares_line)
        return false;
    VEC_EACH (other, all) {
        const char *target = do_target(arena, *other);
        bool is_earlier = other < all.items + place_of(&all, item), is_sunk = place_of(sunk, *other) < sunk->count;
        bool is_around = is_earlier && (is_sunk || place_of(&band->loops, *other) < band->loops.count);
        bool is_passed = statement_head((*other)->statement).kind == STATEMENT_CALL;
        if (is_passed || (target && !is_around && do_mentions(assignment.value, target)))
            return false;
        if (*other != item && do_mentions((*other)->text, assignment.target) &&
            (same_name(target, assignment.target) || is_earlier || (!is_sunk && place_of(&body, *other) == body.count)))
            return false;
    }
    return true;
}

static bool sink_scalars(const DoBand *band) {
    DoBlock sunk = {0};
    for (size_t depth = 0; depth + 1 < band->loops.count; depth++) {
        DoItem *loop = band->loops.items[depth];
        for (size_t at = 0; loop->body.items[at] != band->loops.items[depth + 1]; at++) {
            const char *target = assignment_of(band->arena, loop->body.items[at]).target;
            if (target && !strchr(target, '(') && do_local(band, loop, target))
                VEC_PUSH(band->arena, sunk, loop->body.items[at]);
        }
    }
    VEC_EACH (item, sunk)
        if (!can_sink(band, &sunk, *item))
            return patch_refuse(band->err, do_item_loc(band, *item),
                                "`%s` is set between the loops, and could not be set in the innermost instead",
                                do_target(band->arena, *item));
    VEC_EACH (item, sunk) {
        StringList above = (*item)->above;
        (*item)->above = (StringList){0};
        remove_item(band, *item);
        (*item)->above = above;
    }
    VEC_EACH (item, VEC_LAST(band->loops)->body)
        VEC_PUSH(band->arena, sunk, *item);
    VEC_LAST(band->loops)->body = sunk;
    return true;
}

/* The head and the tail */

/* Only what is in memory passes from one nest to the next. */
static bool check_piece(const DoBand *band, const DoItem *piece) {
    DoBlock all = do_flatten(band->arena, &piece->body);
    VEC_EACH (item, all) {
        const char *target = do_target(band->arena, *item);
        if ((*item)->is_loop && target)
            continue;
        if (!target || (*item)->is_loop)
            return patch_refuse(band->err, do_item_loc(band, *item),
                                "only assignments and counted loops can stand between loops that move");
        VEC_EACH (loop, band->loops)
            if (do_local(band, *loop, target))
                return patch_refuse(band->err, do_item_loc(band, *item),
                                    "`%s` is set between the loops, and would not keep its value", target);
    }
    return true;
}

/* A copy of the loops from `depth` on that holds the head or the tail; NULL if that is empty. */
static DoItem *split_off(const DoBand *band, size_t depth, bool is_head) {
    if (depth + 1 == band->loops.count)
        return NULL;
    const DoItem *loop = band->loops.items[depth];
    DoItem *inner = split_off(band, depth + 1, is_head);
    size_t middle = place_of(&loop->body, band->loops.items[depth + 1]);
    DoBlock body = {0};
    if (inner && !is_head)
        VEC_PUSH(band->arena, body, inner);
    for (size_t at = is_head ? 0 : middle + 1; at < (is_head ? middle : loop->body.count); at++)
        VEC_PUSH(band->arena, body, loop->body.items[at]);
    if (inner && is_head)
        VEC_PUSH(band->arena, body, inner);
    const ReshapedLoop *record = &band->reshape->before.items[depth];
    DoItem copy = {loop->statement,
                   loop->text,
                   .is_fresh = true,
                   .depth = loop->depth,
                   .is_loop = true,
                   .control = loop->control,
                   .body = body,
                   .syntax = loop->syntax,
                   .id = (is_head ? record->head_id : record->tail_id) + 1};
    if (copy.id == loop->id)
        copy.id = SIZE_MAX; /* it has no node */
    return body.count ? arena_copy(band->arena, &copy, sizeof copy) : NULL;
}

bool do_distribute(const DoBand *band, DoPieces *pieces) {
    const Reshape *reshape = band->reshape;
    if (reshape->temporaries.count)
        return patch_refuse(band->err, reshape->before.items[0].loc, "`%s` would need a temporary array",
                            reshape->temporaries.items[0]);
    VEC_EACH (expansion, reshape->expansions)
        if (!move_accumulator(band, expansion))
            return false;
    if (!sink_scalars(band))
        return false;
    *pieces = (DoPieces){split_off(band, 0, true), split_off(band, 0, false)};
    return (!pieces->head || check_piece(band, pieces->head)) && (!pieces->tail || check_piece(band, pieces->tail));
}
