#include "models/nest/short_names.h"

#include "models/base/text.h"

#include <ctype.h>
#include <string.h>

/* The part of `path` after its first separator outside brackets; NULL if there is none. */
static const char *next_part(const char *path) {
    for (int depth = 0; *path; path++) {
        depth += (*path == '[' || *path == '(') - (*path == ']' || *path == ')');
        if (!depth && (*path == '.' || *path == '%'))
            return path + 1;
        if (!depth && (text_starts_with(path, "->") || text_starts_with(path, "::")))
            return path + 2;
    }
    return NULL;
}

static bool matches(Language language, const char *text, const char *pattern) {
    const char *star = NULL, *resume = NULL;
    while (*text) {
        if (*pattern == '*') {
            star = ++pattern;
            resume = text;
        } else if (*pattern == *text || (language == LANGUAGE_FORTRAN &&
                                         tolower((unsigned char)*pattern) == tolower((unsigned char)*text))) {
            pattern++;
            text++;
        } else if (star) {
            pattern = star;
            text = ++resume;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

bool path_ends_like(Language language, const char *path, const char *pattern) {
    while (path && !matches(language, path, pattern))
        path = next_part(path);
    return path;
}

static bool is_among(const Size *size, const StringList *names, const char *name) {
    VEC_EACH (own, *names)
        if (language_same_name(size->language, *own, name))
            return true;
    return false;
}

static bool ends_path(const Size *size, const char *name) {
    const char *part = size->name;
    while (part && !language_same_name(size->language, part, name))
        part = next_part(part);
    return part;
}

NameFit size_name_fit(const Size *size, const char *name) {
    if (size->kind == SIZE_ROW_PITCH)
        return FIT_NONE;
    if (language_same_name(size->language, size->name, name))
        return FIT_OWN_NAME;
    if (is_among(size, &size->aliases, name))
        return FIT_ALIAS;
    if (ends_path(size, name))
        return FIT_END_OF_PATH;
    return is_among(size, &size->locals, name) ? FIT_CALLEES_LOCAL : FIT_NONE;
}

bool size_is_candidate(const Size *size, const char *name, SizeMeaning meaning) {
    return meaning.fit != FIT_NONE && size_name_fit(size, name) == meaning.fit && (size->used || !meaning.only_used);
}

SizeMeaning size_meaning(const Nest *nest, const char *name) {
    SizeMeaning meaning = {.fit = FIT_NONE};
    const char *first = NULL;
    VEC_EACH (size, nest->sizes) {
        NameFit fit = size_name_fit(size, name);
        bool is_short = fit > FIT_ALIAS;
        if (fit < meaning.fit || (fit == meaning.fit && is_short && size->used && !meaning.only_used)) {
            meaning = (SizeMeaning){fit, .only_used = is_short && size->used};
            first = size->name;
        } else if (is_short && size_is_candidate(size, name, meaning)) {
            meaning.is_ambiguous |= !text_equal(first, size->name);
        }
    }
    return meaning;
}

const char *size_short_name(const Nest *nest, const Size *size) {
    const char *shortest = size->name;
    for (const char *part = next_part(size->name); part && !text_equal(part, "size()"); part = next_part(part)) {
        SizeMeaning meaning = size_meaning(nest, part);
        if (!meaning.is_ambiguous && size_is_candidate(size, part, meaning))
            shortest = part;
    }
    /* An entry of a file's header says less than the variable that it is read into. */
    const StringList *holders = size->aliases.count ? &size->aliases : &size->locals;
    for (size_t k = 0; k < holders->count && text_ends_with(shortest, "]") && !text_ends_with(shortest, "[]"); k++) {
        SizeMeaning meaning = size_meaning(nest, holders->items[k]);
        if (!meaning.is_ambiguous && size_is_candidate(size, holders->items[k], meaning))
            shortest = holders->items[k];
    }
    return shortest;
}
