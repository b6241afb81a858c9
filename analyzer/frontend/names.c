#include "analyzer/frontend/names.h"

#include "models/base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool opens_arguments(const char *name, const char *at) {
    static const char keyword[] = "operator";
    const char *start = at;
    while (start > name && start[-1] == '<')
        start--;
    size_t length = strlen(keyword);
    return *at == '<' && !((size_t)(start - name) >= length && strncmp(start - length, keyword, length) == 0);
}

static const char *after_arguments(const char *at) {
    int depth = 0;
    do
        depth += (*at == '<') - (*at == '>');
    while (*++at && depth > 0);
    return at;
}

/* Past spaces, and past the `ul` of `16ul`. */
static const char *next_significant(const char *text, const char *at) {
    const char *word = at;
    while (word > text && is_word_character(word[-1]))
        word--;
    if (word < at && isdigit((unsigned char)*word))
        at += strspn(at, "uUlL");
    return at + strspn(at, " ");
}

static bool matches_from(const char *name, const char *wanted) {
    const char *ours = name, *theirs = wanted;
    for (;;) {
        ours = next_significant(name, ours);
        theirs = next_significant(wanted, theirs);
        if (*theirs != '<' && opens_arguments(name, ours))
            ours = after_arguments(ours);
        else if (!*ours || *ours != *theirs)
            return *ours == *theirs;
        else {
            ours++;
            theirs++;
        }
    }
}

/* What follows the next `::` outside template arguments, or NULL. */
static const char *next_part(const char *name) {
    for (const char *at = name; *at; at = opens_arguments(name, at) ? after_arguments(at) : at + 1)
        if (at[0] == ':' && at[1] == ':')
            return at + 2;
    return NULL;
}

bool function_name_matches(Language language, const char *name, const char *wanted) {
    if (language == LANGUAGE_FORTRAN)
        return language_same_name(language, name, wanted);
    for (; name; name = next_part(name))
        if (matches_from(name, wanted))
            return true;
    return false;
}

const char *function_name_bare(Arena *arena, const char *name) {
    for (const char *part = next_part(name); part; part = next_part(part))
        name = part;
    const char *end = name;
    while (*end && !opens_arguments(name, end))
        end++;
    return arena_strndup(arena, name, (size_t)(end - name));
}

char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status); // NOLINT: the C++ runtime's name

const char *function_name_of_kernel(Arena *arena, const char *symbol) {
    static const char *const spellings[][2] = {{"(anonymous namespace)::", ""},
                                               {"__half2", "__half2"},
                                               {"__half", "_Float16"},
                                               {"__nv_bfloat162", "__nv_bfloat162"},
                                               {"__nv_bfloat16", "__bf16"}};
    char *full = text_starts_with(symbol, "_Z") ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    if (!full)
        return NULL;
    Text name = {.arena = arena};
    for (const char *at = full + (text_starts_with(full, "void ") ? strlen("void ") : 0); *at;) {
        size_t k = 0;
        while (k < COUNT_OF(spellings) && !text_starts_with(at, spellings[k][0]))
            k++;
        if (k < COUNT_OF(spellings)) {
            text_printf(&name, "%s", spellings[k][1]);
            at += strlen(spellings[k][0]);
        } else if (*at == '(') {
            break;
        } else {
            text_append(&name, at++, 1);
        }
    }
    free(full);
    return text_string(&name);
}
