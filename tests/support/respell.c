#include "tests/support/respell.h"

#include "models/base/random.h"
#include "models/base/text.h"

#include <ctype.h>
#include <string.h>

/* Of a comment, a literal, an #include line, a word, a line that goes on, `->`, `...`, or else one character. */
static size_t token_length(const char *c) {
    size_t length = 1;
    if (text_starts_with(c, "//") || text_starts_with(c, "#include"))
        return strcspn(c, "\n");
    if (text_starts_with(c, "/*") && strstr(c + 2, "*/"))
        return (size_t)(strstr(c + 2, "*/") - c) + 2;
    if (*c == '"' || *c == '\'') {
        while (c[length] && c[length] != *c && c[length] != '\n')
            length += c[length] == '\\' && c[length + 1] ? 2 : 1;
        return length + (c[length] == *c);
    }
    bool is_number = isdigit((unsigned char)c[*c == '.']);
    if (is_number || is_word_character(*c))
        while (is_word_character(c[length]) || (is_number && c[length] == '.'))
            length++;
    if (text_starts_with(c, "..."))
        return 3;
    return length + (text_starts_with(c, "->") || text_starts_with(c, "\\\n"));
}

static StringList tokens_of(Arena *arena, const char *text) {
    StringList tokens = {0};
    for (size_t length; *text; text += length) {
        length = token_length(text);
        VEC_PUSH(arena, tokens, arena_printf(arena, "%.*s", (int)length, text));
    }
    return tokens;
}

const char *respell_spacing(Arena *arena, const char *text) {
    static const char *const gaps[] = {"", " ", " ", "\t", "\n", " /* a[i].x; } */ ", " // for (;;) {\n"};
    Random random = {1};
    Text spaced = {.arena = arena};
    bool in_directive = false;
    StringList tokens = tokens_of(arena, text);
    VEC_EACH (token, tokens) {
        in_directive = **token == '#' || (in_directive && **token != '\n');
        bool is_punctuation = text_equal(*token, "->") || (!(*token)[1] && strchr("()[]{};,.", **token));
        for (int side = 0; side < 2; side++) {
            const char *gap = gaps[random_between(&random, 0, COUNT_OF(gaps) - 1)];
            text_printf(&spaced, "%s%s", side ? *token : "", is_punctuation && !in_directive ? gap : "");
        }
    }
    return text_string(&spaced);
}

const char *respell_names(Arena *arena, const char *text, const StringList *names) {
    Text renamed = {.arena = arena};
    StringList tokens = tokens_of(arena, text);
    VEC_EACH (token, tokens)
        if (strings_contain(names, *token))
            text_printf(&renamed, "z%03d_%s", 255 - (unsigned char)(*token)[strlen(*token) - 1], *token);
        else
            text_printf(&renamed, "%s", *token);
    return text_string(&renamed);
}

void respell_list_names(Arena *arena, const char *text, StringList *names) {
    StringList tokens = tokens_of(arena, text);
    VEC_EACH (token, tokens)
        if (is_word_character(**token) && !isdigit((unsigned char)**token))
            strings_add_once(arena, names, *token);
}
