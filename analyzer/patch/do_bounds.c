/* The bounds of `do` loops that move. Fortran works them out once, as a loop starts, so a loop in another place may
 * find other values. */
#include "analyzer/frontend/driver/arguments.h"
#include "analyzer/patch/do_band.h"
#include "models/base/integer.h"
#include "models/nest/bounds.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { MOST_OFFSET = 8 };

static const char *skip_blanks(const char *text) { return text + strspn(text, " \t"); }

bool do_is_plain(Arena *arena, const char *text) {
    for (const char *bracket = text; (bracket = strchr(bracket, '(')); bracket++) {
        const char *end = bracket;
        while (end > text && end[-1] == ' ')
            end--;
        const char *start = end;
        while (start > text && (is_word_character(start[-1]) || start[-1] == '%'))
            start--;
        if (start < end && !argument_matches(text_lowered(arena, start, (size_t)(end - start)),
                                             "min max min0 max0 abs iabs mod modulo size lbound ubound int real dble"))
            return false;
    }
    return true;
}

static const char *bounds_text(Arena *arena, const DoControl *control) {
    return arena_printf(arena, "%s, %s, %s", control->first, strings_join(arena, &control->lasts, ", "),
                        control->step ? control->step : "1");
}

/* Whether it has the name other than to ask for an array's shape. */
static bool reads_value(Arena *arena, const char *text, const char *name) {
    const char *before = "";
    for (size_t length; (text = do_next_name(text, &length)); text += length) {
        const char *word = text_lowered(arena, text, length);
        if (language_same_name(LANGUAGE_FORTRAN, word, name) && !argument_matches(before, "size lbound ubound"))
            return true;
        before = word;
    }
    return false;
}

/* `a = ...` may give an allocatable array another shape. Components of one variable are told apart. */
static bool changes(Arena *arena, const DoItem *item, const char *bounds) {
    const char *target = do_target(arena, item), *code = item->statement->code;
    StatementHead head = statement_head(item->statement);
    if (item->is_loop)
        return target && do_mentions(bounds, target);
    if (target && head.subject > head.start && code[head.subject - 1] == ')' && code[head.subject + 1] != '>')
        return false; /* plain bounds read no element */
    if (target)
        return do_mentions(bounds, target);
    const char *rest = item->text;
    for (size_t length; head.kind == STATEMENT_CALL && (rest = do_next_name(rest, &length)); rest += length)
        if (reads_value(arena, bounds, arena_strndup(arena, rest, length)))
            return true;
    return false;
}

bool do_check_bounds(const DoBand *band) {
    Arena *arena = band->arena;
    DoBlock all = do_flatten(arena, &(DoBlock){band->loops.items, 1, 1});
    VEC_EACH (loop, band->loops) {
        const char *bounds = bounds_text(arena, &(*loop)->control);
        if (!do_is_plain(arena, bounds)) {
            patch_refuse(band->err, do_item_loc(band, *loop), "this loop's bounds read an array or call a function");
            return error_remedy(band->err, "put them in variables before the loops");
        }
        VEC_EACH (item, all) {
            bool is_around = false;
            for (DoItem *const *outer = band->loops.items; outer != loop; outer++)
                is_around |= *outer == *item;
            if (!is_around && changes(arena, *item, bounds))
                return patch_refuse(band->err, do_item_loc(band, *item),
                                    "this may change the bounds of the loop over `%s`", (*loop)->control.variable);
        }
    }
    return true;
}

static bool is_optional(const DoBand *band, const char *name) {
    const SourceText *source = band->tree->source;
    VEC_EACH (statement, source->fortran->statements)
        if (argument_matches(statement->code, "optional* *,optional*::*") &&
            do_mentions(do_spelled(band->arena, source, statement, 0, statement->length), name))
            return true;
    return false;
}

/* Whether `bounds` divide by a variable, or reach through a pointer or an optional argument that `reached` does not. */
static bool may_trap(const DoBand *band, const char *bounds, const char *reached) {
    for (const char *slash = bounds; (slash = strchr(slash, '/')); slash++)
        if (!isdigit((unsigned char)*skip_blanks(slash + 1)))
            return true;
    for (size_t length; (bounds = do_next_name(bounds, &length)); bounds += length) {
        const char *name = text_lowered(band->arena, bounds, length), *after = skip_blanks(bounds + length);
        bool is_deep = *after == '%' && after[1 + strcspn(after + 1, "%,()+-*/")] == '%';
        if (is_deep || argument_matches(name, "mod modulo") ||
            ((*after == '%' || is_optional(band, name)) && !do_mentions(reached, name)))
            return true;
    }
    return false;
}

/* Whether the new loop at `at` is no longer inside some loop that it was in. */
static bool moves_out(const DoBand *band, size_t at) {
    const ReshapedLoop *after = band->reshape->after.items;
    for (size_t depth = 0; depth < do_band_depth(band, &after[at]); depth++) {
        bool is_around = false;
        for (size_t outer = 0; outer < at; outer++)
            is_around |= do_band_depth(band, &after[outer]) == depth;
        if (!is_around)
            return true;
    }
    return false;
}

bool do_check_arranged(const DoBand *band, const DoBlock *arranged) {
    const char *reached = bounds_text(band->arena, &band->loops.items[0]->control);
    for (size_t at = 0; at < arranged->count; at++) {
        const char *bounds = bounds_text(band->arena, &arranged->items[at]->control);
        SourceLoc loc = band->reshape->after.items[at].loc;
        for (size_t inner = at; inner < arranged->count; inner++)
            if (do_mentions(bounds, arranged->items[inner]->control.variable))
                return patch_refuse(band->err, loc,
                                    "this loop's bounds use the variable of a loop that would be inside it");
        if (moves_out(band, at) && may_trap(band, bounds, reached)) {
            patch_refuse(band->err, loc, "this loop's bounds could trap when a loop around it has no iterations");
            return error_remedy(band->err, "if they cannot, put them in variables before the loops");
        }
    }
    return true;
}

/* New bounds */

typedef struct {
    const Expr *value;
    const char *text;
} DoWord;

typedef struct {
    const DoBand *band;
    ExprPool *pool;
    VEC(DoWord) words;
} DoSpeller;

static bool names_only_counters(const DoBand *band, const char *text) {
    for (size_t length; (text = do_next_name(text, &length)); text += length) {
        bool is_counter = false;
        VEC_EACH (loop, band->loops)
            is_counter |= do_mentions(arena_strndup(band->arena, text, length), (*loop)->control.variable);
        if (!is_counter)
            return false;
    }
    return true;
}

/* False if the words could be confused, so that a patch would hold only for the present values of the parameters. */
static bool learn(DoSpeller *speller, const Expr *value, const char *text) {
    if (names_only_counters(speller->band, text))
        return true;
    VEC_EACH (word, speller->words)
        if (expr_sub(speller->pool, word->value, value)->kind == EXPR_CONSTANT) {
            size_t length = 0, other_length = 0;
            const char *name = do_next_name(text, &length), *other = do_next_name(word->text, &other_length);
            if (!other || !do_mentions(word->text, arena_strndup(speller->band->arena, name, length)) ||
                do_next_name(name + length, &length) || do_next_name(other + other_length, &other_length) ||
                strpbrk(text, "*/") || strpbrk(word->text, "*/"))
                return language_same_name(LANGUAGE_FORTRAN, word->text, text);
        }
    VEC_PUSH(speller->band->arena, speller->words, (DoWord){value, text});
    return !expr_has(value, EXPR_ITERATOR) && (value->kind != EXPR_CONSTANT || value->value > 2 * (int64_t)MOST_OFFSET);
}

/* A number, a word give or take a little, or the least or greatest of such; else NULL. */
static const char *spell(const DoSpeller *speller, const Expr *e) {
    Arena *arena = speller->band->arena;
    if (e->kind == EXPR_CONSTANT && int_abs(e->value) <= MOST_OFFSET)
        return arena_printf(arena, "%" PRId64, e->value);
    const DoWord *nearest = NULL;
    int64_t least = MOST_OFFSET + 1;
    VEC_EACH (word, speller->words) {
        const Expr *more = expr_sub(speller->pool, e, word->value);
        if (more->kind == EXPR_CONSTANT && int_abs(more->value) < int_abs(least)) {
            nearest = word;
            least = more->value;
        }
    }
    if (nearest)
        return !least ? nearest->text
                      : arena_printf(arena, "%s %c %" PRId64, nearest->text, least < 0 ? '-' : '+', int_abs(least));
    if (e->kind == EXPR_CONSTANT) {
        VEC_EACH (word, speller->words)
            if (word->value->kind == EXPR_CONSTANT)
                return NULL;
        return arena_printf(arena, "%" PRId64, e->value);
    }
    if (e->kind != EXPR_MAX)
        return NULL;
    const char *a = spell(speller, e->args[0]), *b = spell(speller, e->args[1]);
    return a && b ? arena_printf(arena, "%s(%s, %s)", do_keyword(speller->band->tree, "max"), a, b) : NULL;
}

bool do_respell(const DoBand *band, const ReshapedLoop *loop, DoControl *control) {
    DoSpeller speller = {.band = band, .pool = expr_pool_new(band->arena, band->pool)};
    bool is_known = true;
    for (size_t depth = 0; depth < band->loops.count; depth++) {
        const ReshapedLoop *old = &band->reshape->before.items[depth];
        const DoControl *own = &band->loops.items[depth]->control;
        is_known = is_known && old->counts_itself && own->lasts.count == 1 && learn(&speller, old->lower, own->first) &&
                   learn(&speller, expr_offset(speller.pool, old->upper, -1), own->lasts.items[0]);
        VEC_PUSH(band->arena, speller.words, (DoWord){old->iterator, own->variable});
    }
    control->first = is_known ? spell(&speller, loop->lower) : NULL;
    control->lasts = (StringList){0};
    ExprList ends = bounds_terms(band->arena, speller.pool, loop->upper, EXPR_MIN);
    VEC_EACH (end, ends) {
        VEC_PUSH(band->arena, control->lasts, spell(&speller, expr_offset(speller.pool, *end, -1)));
        is_known = is_known && VEC_LAST(control->lasts);
    }
    return (is_known && control->first) ||
           patch_refuse(band->err, loop->loc,
                        "this loop needs new bounds, which are written only from those of loops that count up by 1, "
                        "and where they would hold for other values of the parameters");
}
