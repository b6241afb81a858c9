/* words.h: C and C++ text as tokens.
 *
 * A patch moves statements as text, so it has to know which names they declare, change and need. This reads no more of
 * the language than that takes, and sees macros as they are spelled. */
#pragma once

#include "analyzer/frontend/source/syntax.h"

typedef enum { WORD_NAME, WORD_LITERAL, WORD_MARK, WORD_COMMENT, WORD_DIRECTIVE } WordKind;

typedef struct {
    WordKind kind;
    const char *text;
    Range range; /* in the text that was read */
} Word;
typedef VEC(Word) WordList;

WordList words_read(Arena *arena, const char *text, Range range);
/* Without comments and directives. */
WordList words_of_code(Arena *arena, const char *text);

/* False past either end. */
bool word_is(const WordList *words, size_t at, const char *text);
/* `choices` has a space before and after each. */
bool word_is_among(const WordList *words, size_t at, const char *choices);
/* A name that is no member's. */
bool word_is_variable(const WordList *words, size_t at);
/* Whether `count` words of `a`, which has them, are those of `b`. */
bool words_same(const WordList *a, size_t a_from, const WordList *b, size_t b_from, size_t count);
/* The first word from `at` on that is no comment or directive. */
size_t words_next_code(const WordList *words, size_t at);
/* Just past the statement at `at`. */
size_t words_end_of_statement(const WordList *words, size_t at);
/* The `,` or `;` that ends the expression at `at`; at most `end`. */
size_t words_end_of_expression(const WordList *words, size_t at, size_t end);
/* Just past the bracket that closes the one at `at`; for any other word, at + 1. */
size_t words_skip(const WordList *words, size_t at);

/* Whether one of `choices`, as for word_is_among, stands outside all brackets. */
bool words_have_one_of(const WordList *words, const char *choices);
/* Whether the variable `name` is among the words from `from` to just before `to`, or in the code of `text`. */
bool words_have(const WordList *words, size_t from, size_t to, const char *name);
bool words_mention(Arena *arena, const char *text, const char *name);
/* `text` with `by` in place of the variable `name`. */
const char *words_rename(Arena *arena, const char *text, const char *name, const char *by);

/* If a declaration starts at `at`, the place of the first name that it declares; else 0. */
size_t words_declarator(const WordList *words, size_t at);
