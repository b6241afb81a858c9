/* text.h: building and comparing strings. */
#pragma once

#include "models/base/vec.h"

#include <stdbool.h>

/* A string under construction. Start with `Text text = {.arena = arena};`. */
typedef struct {
    Arena *arena;
    char *bytes;
    size_t length, capacity;
} Text;

void text_append(Text *text, const char *bytes, size_t length);
__attribute__((format(printf, 2, 3))) void text_printf(Text *text, const char *format, ...);
/* What has been built so far, terminated. It lives in the arena. */
const char *text_string(const Text *text);

/* Either may be NULL, which equals only NULL. */
bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* A copy of its first `length` bytes, in lower case. */
const char *text_lowered(Arena *arena, const char *text, size_t length);

/* A letter, a digit or `_`. */
bool is_word_character(char c);
/* The quote that a shell needs around a setting with these names, such as `v.size()`; "" if it needs none. */
const char *text_shell_quote(const char *names);

void strings_append(Arena *arena, StringList *list, const char *const *words, size_t count);
/* Appends `text` unless the list has it. */
void strings_add_once(Arena *arena, StringList *list, const char *text);
void strings_sort(StringList *list);
bool strings_contain(const StringList *list, const char *text);
/* Whether some text is in both. */
bool strings_share(const StringList *a, const StringList *b);
const char *strings_join(Arena *arena, const StringList *list, const char *separator);

/* Up to `most` distinct `names`, those most like `wanted` first, as "`a`, `b`, `c`"; "" if there are no names. */
const char *strings_nearest(Arena *arena, const StringList *names, const char *wanted, size_t most);
