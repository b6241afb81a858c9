#include "models/base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_COMPARED = 64 };

static char *extend(Text *text, size_t length) {
    if (!text->bytes || text->length + length >= text->capacity) {
        text->capacity = 2 * (text->length + length) + 32;
        char *larger = arena_alloc(text->arena, text->capacity, 1);
        text->bytes = text->bytes ? memcpy(larger, text->bytes, text->length) : larger;
    }
    char *start = text->bytes + text->length;
    text->length += length;
    start[length] = '\0';
    return start;
}

void text_append(Text *text, const char *bytes, size_t length) {
    if (length)
        memcpy(extend(text, length), bytes, length);
}

void text_printf(Text *text, const char *format, ...) {
    va_list args, again;
    va_start(args, format);
    va_copy(again, args);
    int length = vsnprintf(NULL, 0, format, args);
    if (length > 0)
        vsnprintf(extend(text, (size_t)length), (size_t)length + 1, format, again);
    va_end(again);
    va_end(args);
}

const char *text_string(const Text *text) { return text->bytes ? text->bytes : ""; }

bool text_equal(const char *a, const char *b) { return a == b || (a && b && strcmp(a, b) == 0); }

bool text_starts_with(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

bool text_ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

const char *text_lowered(Arena *arena, const char *text, size_t length) {
    char *copy = arena_strndup(arena, text, length);
    for (char *c = copy; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return copy;
}

const char *text_shell_quote(const char *names) { return strpbrk(names, "<>()[]*&$ ") ? "'" : ""; }

bool is_word_character(char c) { return isalnum((unsigned char)c) || c == '_'; }

void strings_append(Arena *arena, StringList *list, const char *const *words, size_t count) {
    for (size_t k = 0; k < count; k++)
        VEC_PUSH(arena, *list, words[k]);
}

void strings_add_once(Arena *arena, StringList *list, const char *text) {
    if (!strings_contain(list, text))
        VEC_PUSH(arena, *list, text);
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(StringList *list) {
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_strings);
}

bool strings_share(const StringList *a, const StringList *b) {
    VEC_EACH (text, *a)
        if (strings_contain(b, *text))
            return true;
    return false;
}

bool strings_contain(const StringList *list, const char *text) {
    VEC_EACH (item, *list)
        if (text_equal(*item, text))
            return true;
    return false;
}

const char *strings_join(Arena *arena, const StringList *list, const char *separator) {
    Text text = {.arena = arena};
    for (size_t k = 0; k < list->count; k++)
        text_printf(&text, "%s%s", k ? separator : "", list->items[k]);
    return text_string(&text);
}

/* Levenshtein distance, ignoring case. */
static size_t edit_distance(const char *a, const char *b) {
    size_t a_length = strnlen(a, LONGEST_COMPARED), b_length = strnlen(b, LONGEST_COMPARED);
    size_t row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= LONGEST_COMPARED; j++)
        row[j] = j;
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            size_t replace = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            size_t skip = 1 + (row[j] < row[j + 1] ? row[j] : row[j + 1]);
            diagonal = row[j + 1];
            row[j + 1] = replace < skip ? replace : skip;
        }
    }
    return row[b_length];
}

/* A name that holds the wanted text ranks ahead of one that is only a few edits away. */
static size_t unlikeness(const char *name, const char *wanted) {
    return edit_distance(name, wanted) + (strcasestr(name, wanted) ? 0 : LONGEST_COMPARED);
}

const char *strings_nearest(Arena *arena, const StringList *names, const char *wanted, size_t most) {
    StringList chosen = {0};
    Text text = {.arena = arena};
    while (chosen.count < most) {
        const char *best = NULL;
        VEC_EACH (name, *names)
            if (!strings_contain(&chosen, *name) && (!best || unlikeness(*name, wanted) < unlikeness(best, wanted)))
                best = *name;
        if (!best)
            break;
        text_printf(&text, "%s`%s`", chosen.count ? ", " : "", best);
        VEC_PUSH(arena, chosen, best);
    }
    return text_string(&text);
}
