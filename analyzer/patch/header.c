#include "analyzer/patch/header.h"

#include "analyzer/frontend/driver/arguments.h"
#include "models/base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *text_between(Arena *arena, const char *text, const WordList *words, size_t from, size_t to) {
    size_t start = words->items[from].range.start;
    return arena_strndup(arena, text + start, words->items[to - 1].range.end - start);
}

/* Whether an operator outside all brackets binds less tightly than + does, or with `or_additive`, than * does. */
static bool has_weak_operator(const WordList *words, size_t from, size_t to, bool or_additive) {
    for (size_t at = from; at < to; at = words_skip(words, at)) {
        const Word *word = &words->items[at];
        if (word->kind == WORD_MARK && !word_is(words, at, "->") && !word_is(words, at, "::") &&
            (word->text[1] || !strchr(or_additive ? "([.*" : "([.*/%+-", word->text[0])))
            return true;
    }
    return false;
}

static const char *bracketed(Arena *arena, const char *text, bool as_factor) {
    WordList words = words_of_code(arena, text);
    return has_weak_operator(&words, 0, words.count, as_factor) ? arena_printf(arena, "(%s)", text) : text;
}

const char *header_operand(Arena *arena, const char *text) { return bracketed(arena, text, false); }

const char *header_factor(Arena *arena, const char *text) { return bracketed(arena, text, true); }

const char *header_extreme(Arena *arena, const char *a, char beats, const char *b) {
    return arena_printf(arena, "(%s %c %s ? %s : %s)", a, beats, b, a, b);
}

static bool read_step(Arena *arena, LoopHeader *header) {
    WordList words = words_of_code(arena, header->step);
    size_t mark = word_is(&words, 0, header->variable), amount = 2;
    if (words.count == 2 && word_is(&words, 1 - mark, header->variable)) {
        header->descends = word_is(&words, mark, "--");
        return header->descends || word_is(&words, mark, "++");
    }
    if (mark && word_is(&words, 1, "=") && word_is(&words, 2, header->variable))
        mark = 3, amount = 4;
    header->descends = word_is(&words, mark, mark == 3 ? "-" : "-=");
    if (!mark || amount >= words.count || (!header->descends && !word_is(&words, mark, mark == 3 ? "+" : "+=")) ||
        has_weak_operator(&words, amount, words.count, mark == 3) || word_is(&words, amount, "-"))
        return false;
    header->stride = text_between(arena, header->step, &words, amount, words.count);
    if (text_equal(header->stride, "1"))
        header->stride = NULL;
    return !header->stride || !words_mention(arena, header->stride, header->variable);
}

/* `variable < limit`, `limit > variable`, and their like. */
static bool read_limit(Arena *arena, const char *text, const WordList *words, size_t from, size_t to,
                       LoopHeader *header) {
    bool leads = word_is(words, from, header->variable);
    size_t mark = leads ? from + 1 : to - 2, start = leads ? from + 2 : from, end = leads ? to : to - 2;
    if (to < from + 3 || (!leads && !word_is(words, to - 1, header->variable)))
        return false;
    bool is_less = leads != header->descends, inclusive = word_is(words, mark, is_less ? "<=" : ">=");
    if (!inclusive && !word_is(words, mark, is_less ? "<" : ">") && (header->stride || !word_is(words, mark, "!=")))
        return false;
    for (size_t at = start; at < end; at = words_skip(words, at))
        if (has_weak_operator(words, at, at + 1, false) && !word_is(words, at, "<<") && !word_is(words, at, ">>"))
            return false;
    HeaderBound limit = {header_operand(arena, text_between(arena, text, words, start, end)), inclusive};
    VEC_PUSH(arena, header->limits, limit);
    return !words_mention(arena, limit.text, header->variable);
}

bool header_read(Arena *arena, const SourceText *source, const LoopSyntax *loop, LoopHeader *header) {
    if (!loop->is_plain_for || !loop->variable || range_is_empty(loop->first_value))
        return false;
    *header = (LoopHeader){.type = range_is_empty(loop->type) ? NULL : source_copy(arena, source, loop->type),
                           .variable = loop->variable,
                           .first = source_copy(arena, source, loop->first_value),
                           .step = source_copy(arena, source, loop->step)};
    if (text_equal(header->type, "auto") && argument_matches(header->first, "[0-9] [1-9][0-9]"))
        header->type = "int"; /* so that it outlasts a new first value */
    if (!read_step(arena, header) || words_usage(arena, source_copy(arena, source, loop->init)).changed.count != 1 ||
        (header->type && strpbrk(header->type, "*<")))
        return false;
    const char *condition = source_copy(arena, source, loop->condition);
    WordList words = words_of_code(arena, condition);
    size_t from = 0;
    for (size_t at = 0; at <= words.count; at = words_skip(&words, at))
        if (at == words.count || word_is(&words, at, "&&")) {
            if (!read_limit(arena, condition, &words, from, at, header))
                return false;
            from = at + 1;
        }
    return header->limits.count > 0;
}

/* Two limits are written as their minimum, which every compiler can vectorise. */
const char *header_write(Arena *arena, const LoopHeader *header) {
    Text text = {.arena = arena};
    text_printf(&text, "for (%s%s%s = %s; ", header->type ? header->type : "", header->type ? " " : "",
                header->variable, header->first);
    char nearer = header->descends ? '>' : '<';
    for (size_t at = 0; at < header->limits.count; at++) {
        const HeaderBound *limit = &header->limits.items[at];
        text_printf(&text, "%s%s %c%s ", at ? " && " : "", header->variable, nearer, limit->inclusive ? "=" : "");
        if (at + 1 < header->limits.count && limit[1].inclusive == limit->inclusive) {
            text_printf(&text, "%s", header_extreme(arena, limit->text, nearer, limit[1].text));
            at++;
        } else {
            text_printf(&text, "%s", limit->text);
        }
    }
    text_printf(&text, "; %s)", header->step);
    return text_string(&text);
}

const char *header_type(const LoopHeader *header) {
    const char *type = header->type ? header->type : header->declared_type;
    return !type || !*type ? NULL : text_starts_with(type, "register ") ? type + strlen("register ") : type;
}

bool header_same_type(const LoopHeader *a, const LoopHeader *b) {
    return header_type(a) && text_equal(header_type(a), header_type(b)) &&
           (!text_equal(header_type(a), "auto") || text_equal(a->first, b->first));
}

bool header_type_is_signed(const char *type) {
    static const char *const types[] = {"int",     "long",    "long long", "long int",
                                        "int32_t", "int64_t", "ptrdiff_t", "ssize_t"};
    for (size_t k = 0; k < COUNT_OF(types); k++)
        if (text_equal(type, types[k]))
            return true;
    return false;
}

bool header_is_signed(const LoopHeader *header) { return header_type_is_signed(header_type(header)); }

const char *header_end(Arena *arena, const LoopHeader *header) {
    const char *end = NULL;
    VEC_EACH (limit, header->limits) {
        const char *own = limit->inclusive ? arena_printf(arena, "%s + 1", limit->text) : limit->text;
        end = end ? header_extreme(arena, end, '<', own) : own;
    }
    return end;
}

static bool read_number(const char *text, int64_t *number) {
    char *end = NULL;
    *number = strtoll(text, &end, 10);
    return *text != '0' && !*end && *number > 0 && *number <= INT32_MAX;
}

/* Whether `limit` is the edge of a tile around this one that holds a whole number of tiles of `span`. */
static bool is_reached_exactly(const LoopHeader *range, const HeaderBound *limit, int64_t span) {
    size_t length = strlen(range->first);
    int64_t outer = 0;
    return text_starts_with(limit->text, range->first) &&
           text_starts_with(limit->text + length, range->descends ? " - " : " + ") &&
           read_number(limit->text + length + 3, &outer) && (outer + limit->inclusive) % span == 0;
}

LoopHeader header_tile(Arena *arena, const LoopHeader *range, LoopHeader *point, const char *variable, int64_t tile,
                       const char *fallback_type) {
    int64_t stride = 1;
    bool is_number = !range->stride || read_number(range->stride, &stride);
    const char *span = is_number ? arena_printf(arena, "%" PRId64, tile * stride)
                                 : arena_printf(arena, "%" PRId64 " * %s", tile, bracketed(arena, range->stride, true));
    const char *type = header_type(range);
    LoopHeader tiles = *range;
    tiles.type = type && !range->is_narrow && !strstr(type, "static") ? type : fallback_type;
    tiles.is_narrow = false;
    tiles.variable = variable;
    tiles.stride = span;
    tiles.step = arena_printf(arena, "%s %c= %s", variable, range->descends ? '-' : '+', span);

    HeaderBound edge = {NULL, is_number && VEC_LAST(point->limits).inclusive};
    edge.text = arena_printf(arena, "%s %c %s", variable, range->descends ? '-' : '+',
                             edge.inclusive ? arena_printf(arena, "%" PRId64, tile * stride - 1) : span);
    LoopHeader within = *point;
    within.limits.count = within.limits.capacity = 0;
    VEC_PUSH(arena, within.limits, edge);
    VEC_EACH (limit, point->limits)
        if (!is_number || !is_reached_exactly(range, limit, tile * stride))
            VEC_PUSH(arena, within.limits, *limit);
    const char *first = header_operand(arena, point->first);
    within.first = text_equal(point->first, range->first)
                       ? variable
                       : arena_printf(arena, "%s > %s ? %s : %s", variable, first, variable, first);
    *point = within;
    return tiles;
}
