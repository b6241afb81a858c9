#include "analyzer/patch/words.h"

#include "models/base/text.h"

#include <ctype.h>
#include <string.h>

static bool is_name_part(char c) { return isalnum((unsigned char)c) || c == '_' || c == '$' || (c & 0x80); }

static size_t end_of_line(const char *text, size_t at, size_t end) {
    for (; at < end && text[at] != '\n' && text[at] != '\r'; at++)
        if (text[at] == '\\')
            at += text[at + 1] == '\r' && text[at + 2] == '\n' ? 2 : 1;
    return at;
}

static size_t end_of_word(const char *text, size_t at, size_t end, WordKind *kind) {
    static const char *const marks[] = {"<<=", ">>=", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=",
                                        "&&",  "||",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "::"};
    const char *here = text + at;
    *kind = *here == '#' ? WORD_DIRECTIVE : WORD_COMMENT;
    if (*here == '#' || text_starts_with(here, "//"))
        return end_of_line(text, at, end);
    if (text_starts_with(here, "/*"))
        return strstr(here + 2, "*/") ? (size_t)(strstr(here + 2, "*/") + 2 - text) : end;
    *kind = is_name_part(*here) && !isdigit((unsigned char)*here) ? WORD_NAME : WORD_LITERAL;
    if (is_name_part(*here)) {
        while (at < end && (is_name_part(text[at]) || (*kind == WORD_LITERAL && strchr(".'", text[at]))))
            at++;
        return at;
    }
    if (*here == '"' || *here == '\'') {
        for (at++; at < end && text[at] != *here; at++)
            at += text[at] == '\\';
        return at + 1;
    }
    *kind = WORD_MARK;
    for (size_t k = 0; k < COUNT_OF(marks); k++)
        if (text_starts_with(here, marks[k]))
            return at + strlen(marks[k]);
    return at + 1;
}

WordList words_read(Arena *arena, const char *text, Range range) {
    WordList words = {0};
    for (size_t at = range.start; at < range.end;) {
        if (isspace((unsigned char)text[at]) || text[at] == '\\') {
            at++;
            continue;
        }
        Word word = {.range.start = at};
        at = end_of_word(text, at, range.end, &word.kind);
        word.range.end = at < range.end ? at : range.end;
        word.text = arena_strndup(arena, text + word.range.start, word.range.end - word.range.start);
        VEC_PUSH(arena, words, word);
    }
    return words;
}

WordList words_of_code(Arena *arena, const char *text) {
    WordList all = words_read(arena, text, (Range){0, strlen(text)}), code = {0};
    VEC_EACH (word, all)
        if (word->kind < WORD_COMMENT)
            VEC_PUSH(arena, code, *word);
    return code;
}

bool word_is(const WordList *words, size_t at, const char *text) {
    return at < words->count && strcmp(words->items[at].text, text) == 0;
}

bool word_is_among(const WordList *words, size_t at, const char *choices) {
    if (at >= words->count)
        return false;
    const char *text = words->items[at].text;
    for (const char *found = choices; (found = strstr(found + 1, text));)
        if (found[-1] == ' ' && found[strlen(text)] == ' ')
            return true;
    return false;
}

bool words_same(const WordList *a, size_t a_from, const WordList *b, size_t b_from, size_t count) {
    for (size_t k = 0; k < count; k++)
        if (b_from + k >= b->count || !word_is(a, a_from + k, b->items[b_from + k].text))
            return false;
    return true;
}

size_t words_skip(const WordList *words, size_t at) {
    int depth = 0;
    do {
        depth += word_is_among(words, at, " ( [ { ") - word_is_among(words, at, " ) ] } ");
        at++;
    } while (depth > 0 && at < words->count);
    return at;
}

bool word_is_variable(const WordList *words, size_t at) {
    return at < words->count && words->items[at].kind == WORD_NAME && !word_is_among(words, at - 1, " . -> :: ");
}

bool words_have(const WordList *words, size_t from, size_t to, const char *name) {
    for (size_t at = from; at < to; at++)
        if (word_is_variable(words, at) && word_is(words, at, name))
            return true;
    return false;
}

bool words_mention(Arena *arena, const char *text, const char *name) {
    WordList words = words_of_code(arena, text);
    return words_have(&words, 0, words.count, name);
}

const char *words_rename(Arena *arena, const char *text, const char *name, const char *by) {
    WordList words = words_of_code(arena, text);
    Text renamed = {.arena = arena};
    size_t done = 0;
    for (size_t at = 0; at < words.count; at++)
        if (words_have(&words, at, at + 1, name)) {
            text_append(&renamed, text + done, words.items[at].range.start - done);
            text_printf(&renamed, "%s", by);
            done = words.items[at].range.end;
        }
    text_printf(&renamed, "%s", text + done);
    return text_string(&renamed);
}

/* A declaration is a type and a name with nothing between them but stars and the like. */
size_t words_declarator(const WordList *words, size_t at) {
    if (!word_is_variable(words, at) || word_is_among(words, at, " return else do goto case delete throw new "))
        return 0;
    size_t names = 0;
    for (int angles = 0; at < words->count; at++) {
        angles += word_is(words, at, "<") - word_is(words, at, ">") - 2 * word_is(words, at, ">>");
        if (word_is_among(words, at, " ; { } ") ||
            (angles == 0 && words->items[at].kind != WORD_NAME && !word_is_among(words, at, " * & :: > >> ")))
            break;
        names += angles == 0 && word_is_variable(words, at);
    }
    return names >= 2 && word_is_variable(words, at - 1) && word_is_among(words, at, " = ; , [ { ( : ") ? at - 1 : 0;
}

size_t words_next_code(const WordList *words, size_t at) {
    while (at < words->count && words->items[at].kind >= WORD_COMMENT)
        at++;
    return at;
}

size_t words_end_of_expression(const WordList *words, size_t at, size_t end) {
    while (at < end && !word_is_among(words, at, " ; , "))
        at = words_skip(words, at);
    return at < end ? at : end;
}

size_t words_end_of_statement(const WordList *words, size_t at) {
    at = words_next_code(words, at);
    if (word_is(words, at, "{"))
        return words_skip(words, at);
    if (word_is(words, at, "do"))
        return words_end_of_statement(words, words_end_of_statement(words, at + 1));
    if (word_is(words, at, "if") || word_is(words, at, "for") || word_is(words, at, "while") ||
        word_is(words, at, "switch")) {
        size_t end = words_end_of_statement(words, words_skip(words, at + 1 + word_is(words, at + 1, "constexpr")));
        bool has_else = word_is(words, at, "if") && word_is(words, words_next_code(words, end), "else");
        return has_else ? words_end_of_statement(words, words_next_code(words, end) + 1) : end;
    }
    while (at < words->count && !word_is(words, at, ";"))
        at = words_skip(words, at);
    return at < words->count ? at + 1 : words->count;
}

bool words_have_one_of(const WordList *words, const char *choices) {
    for (size_t at = 0; at < words->count; at = words_skip(words, at))
        if (word_is_among(words, at, choices))
            return true;
    return false;
}
