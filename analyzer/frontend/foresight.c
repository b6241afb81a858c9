#include "analyzer/frontend/foresight.h"

#include "analyzer/frontend/markers.h"
#include "models/base/text.h"

#include <ctype.h>
#include <string.h>

static bool is_continued(const SourceText *source, int line) {
    Range range = source_line(source, line);
    return !range_is_empty(range) && source->text[range.end - 1] == '\\';
}

/* The pragma that starts on this line, up to any comment. Its `text` is NULL if there is none. */
static Directive read_pragma(Arena *arena, const SourceText *source, int line) {
    const char *start = source->text + source_line(source, line).start;
    start += strspn(start, " \t");
    const char *word = *start == '#' ? start + 1 + strspn(start + 1, " \t") : "";
    if (!text_starts_with(word, "pragma") || is_continued(source, line - 1))
        return (Directive){0};
    while (is_continued(source, line))
        line++;
    const char *first = word + strlen("pragma"), *end = first, *limit = source->text + source_line(source, line).end;
    for (const char *at = first; at < limit && !text_starts_with(at, "//") && !text_starts_with(at, "*/"); at++) {
        if (text_starts_with(at, "/*")) /* more clauses may follow it */
            return (Directive){0};
        end = isspace((unsigned char)*at) || *at == '\\' ? end : at + 1;
    }
    char *text = arena_strndup(arena, first, (size_t)(end - first));
    for (char *at = text; (at = strpbrk(at, "\\\r\n"));)
        *at = ' ';
    Range whole = {(size_t)(start - source->text), (size_t)(end - source->text)};
    return (Directive){.is_pragma = true, .text = text, .whole = whole, .subject = whole, .block = whole};
}

/* `R"(` or `R"name(`. */
static bool has_raw_string(const char *text) {
    for (const char *at = text; (at = strstr(at, "R\"")); at++)
        if (at[2 + strcspn(at + 2, "( )\\\t\r\n")] == '(')
            return true;
    return false;
}

/* A line in a raw string must stay as it is. In a comment or in skipped code, a marker changes nothing. */
const SourceSet *foresee_constructs(Arena *arena, const SourceText *plain) {
    if (!strstr(plain->text, "pragma") || has_raw_string(plain->text))
        return NULL;
    SourceText *source = arena_copy(arena, plain, sizeof *plain);
    for (int line = 1; (size_t)line <= source->line_starts.count; line++) {
        Directive directive = read_pragma(arena, source, line);
        if (marker_fits(arena, &directive, OPENMP_ON))
            VEC_PUSH(arena, source->directives, directive);
    }
    SourceSet *sources = ARENA_NEW(arena, SourceSet);
    sources_add(arena, sources, source);
    return source->directives.count ? sources : NULL;
}

const SourceSet *foresee_by_index(Arena *arena, const Compilation *compilation, const SourceText *plain) {
    SourceSet *sources = ARENA_NEW(arena, SourceSet);
    if (!strchr(plain->text, '$') || !compilation->driver->index(arena, compilation, sources, &(Error){0}))
        return NULL;
    VEC_EACH (directive, sources->files.items[0]->directives)
        if (marker_fits(arena, directive, OPENMP_ON))
            return sources;
    return NULL;
}

static bool equal_but_for_spaces(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, " \t");
        b += strspn(b, " \t");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

static const Directive *foreseen_at(const SourceText *foreseen, size_t start) {
    VEC_EACH (directive, foreseen->directives)
        if (directive->whole.start == start)
            return directive;
    return NULL;
}

bool foresight_holds(Arena *arena, const SourceSet *foreseen, const SourceSet *indexed, const SourceText *main) {
    VEC_EACH (source, indexed->files)
        VEC_EACH (directive, (*source)->directives) {
            const Directive *guess =
                *source == main ? foreseen_at(foreseen->files.items[0], directive->whole.start) : NULL;
            guess = guess && marker_fits(arena, guess, OPENMP_ON) ? guess : NULL;
            if (marker_fits(arena, directive, OPENMP_ON) != (guess != NULL) ||
                (guess && !equal_but_for_spaces(guess->text, directive->text)))
                return false;
        }
    return true;
}
