/* Expands macros that write pragmas, since libclang shows neither a pragma that Clang ignores nor an expansion. */
#include "analyzer/frontend/indexer/indexer.h"

#include "models/base/text.h"

#include <string.h>

enum { MOST_WORDS = 100000, MOST_EXPANSION_DEPTH = 64 };

typedef struct {
    Indexer *indexer;
    StringList active; /* the macros being expanded, which are not expanded again */
    size_t work;
    int depth;
} Expander;

/* A use of a macro. */
typedef struct {
    StringList parameters;
    VEC(StringList) arguments;
} MacroUse;

StringList cursor_words(Indexer *indexer, CXCursor cursor) {
    CXToken *tokens = NULL;
    unsigned count = 0;
    StringList words = {0};
    clang_tokenize(indexer->unit, clang_getCursorExtent(cursor), &tokens, &count);
    for (unsigned k = 0; k < count; k++)
        if (clang_getTokenKind(tokens[k]) != CXToken_Comment)
            VEC_PUSH(indexer->arena, words,
                     string_keep(indexer->arena, clang_getTokenSpelling(indexer->unit, tokens[k])));
    clang_disposeTokens(indexer->unit, tokens, count);
    return words;
}

static bool is_word(const StringList *words, size_t index, const char *text) {
    return index < words->count && text_equal(words->items[index], text);
}

/* Reads the arguments whose `(` is word `at`, and returns the index of their `)`. */
static size_t read_arguments(Arena *arena, const StringList *words, size_t at, bool is_variadic, MacroUse *use) {
    VEC_PUSH(arena, use->arguments, (StringList){0});
    at++;
    for (int depth = 0; at < words->count && (depth || !is_word(words, at, ")")); at++) {
        depth += is_word(words, at, "(") - is_word(words, at, ")");
        if (!depth && is_word(words, at, ",") && !(is_variadic && use->arguments.count == use->parameters.count))
            VEC_PUSH(arena, use->arguments, (StringList){0});
        else
            VEC_PUSH(arena, VEC_LAST(use->arguments), words->items[at]);
    }
    return at;
}

static const StringList *argument_for(const MacroUse *use, const char *word) {
    static const StringList none = {0};
    for (size_t k = 0; k < use->parameters.count; k++)
        if (text_equal(use->parameters.items[k], word))
            return k < use->arguments.count ? &use->arguments.items[k] : &none;
    return NULL;
}

static void expand(Expander *expander, const StringList *words, StringList *out);

/* The words of `definition` from `first` on, with the arguments put in. */
static StringList substitute(Expander *expander, const StringList *definition, size_t first, const MacroUse *use) {
    Arena *arena = expander->indexer->arena;
    StringList out = {0};
    for (size_t k = first; k < definition->count; k++) {
        if (is_word(definition, k, "#") || is_word(definition, k, "##"))
            continue;
        const StringList *argument = argument_for(use, definition->items[k]);
        bool is_pasted = is_word(definition, k - 1, "##") && out.count;
        StringList piece = {0};
        if (!argument)
            VEC_PUSH(arena, piece, definition->items[k]);
        else if (is_word(definition, k - 1, "#"))
            VEC_PUSH(arena, piece, arena_printf(arena, "\"%s\"", strings_join(arena, argument, " ")));
        else if (is_pasted || is_word(definition, k + 1, "##"))
            piece = *argument;
        else
            expand(expander, argument, &piece);
        for (size_t j = 0; j < piece.count && ++expander->work < MOST_WORDS; j++)
            if (is_pasted && !j && !text_equal(VEC_LAST(out), ","))
                VEC_LAST(out) = arena_printf(arena, "%s%s", VEC_LAST(out), piece.items[0]);
            else
                VEC_PUSH(arena, out, piece.items[j]);
    }
    return out;
}

/* Expands the macro at word `at`, and returns the index of the last word of its use. */
static size_t expand_use(Expander *expander, CXCursor macro, const StringList *words, size_t at, StringList *out) {
    Arena *arena = expander->indexer->arena;
    StringList definition = cursor_words(expander->indexer, macro);
    const char *name = words->items[at];
    MacroUse use = {0};
    size_t first = 1;
    if (clang_Cursor_isMacroFunctionLike(macro)) {
        for (first = 2; first < definition.count && !is_word(&definition, first, ")"); first++) {
            bool is_rest = is_word(&definition, first, "...");
            if (is_word(&definition, first - 1, "(") || is_word(&definition, first - 1, ","))
                VEC_PUSH(arena, use.parameters, is_rest ? "__VA_ARGS__" : definition.items[first]);
        }
        at = read_arguments(arena, words, at + 1, is_word(&definition, first++ - 1, "..."), &use);
    }
    StringList body = substitute(expander, &definition, first, &use);
    VEC_PUSH(arena, expander->active, name);
    expand(expander, &body, out);
    expander->active.count--;
    return at;
}

static void expand(Expander *expander, const StringList *words, StringList *out) {
    if (++expander->depth > MOST_EXPANSION_DEPTH)
        expander->work = MOST_WORDS;
    for (size_t k = 0; k < words->count && ++expander->work < MOST_WORDS; k++) {
        const CXCursor *macro = map_get_string(&expander->indexer->macros, words->items[k]);
        if (macro && !strings_contain(&expander->active, words->items[k]) &&
            (!clang_Cursor_isMacroFunctionLike(*macro) || is_word(words, k + 1, "(")))
            k = expand_use(expander, *macro, words, k, out);
        else
            VEC_PUSH(expander->indexer->arena, *out, words->items[k]);
    }
    expander->depth--;
}

bool expand_macros(Indexer *indexer, const StringList *words, StringList *expanded) {
    Expander expander = {.indexer = indexer};
    expand(&expander, words, expanded);
    return expander.work < MOST_WORDS;
}
