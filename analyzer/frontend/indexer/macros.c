/* Macros: those that are constants, and those that stand for a pragma. */
#include "analyzer/frontend/indexer/indexer.h"

#include "models/base/text.h"

#include <string.h>

enum { MOST_MACRO_DEPTH = 16, UNTYPED_BITS = 63 };

void index_macro_definition(Indexer *indexer, CXCursor definition) {
    const char *name = string_keep(indexer->arena, clang_getCursorSpelling(definition));
    map_put_string(indexer->arena, &indexer->macros, name, arena_copy(indexer->arena, &definition, sizeof definition));
    IndexedFile *file = place_file(indexer, clang_getCursorLocation(definition));
    if (!file)
        return;
    Range whole = place_range(file, definition);
    size_t name_end = whole.start + strlen(name);
    if (name_end >= whole.end || file->source->text[name_end] == '(')
        return;
    ConstantSyntax constant = {.kind = CONSTANT_MACRO,
                               .name = name,
                               .value = {place_skip_space(file, name_end), whole.end},
                               .value_bits = UNTYPED_BITS};
    VEC_PUSH(indexer->arena, file->source->constants, constant);
}

static bool leads_to_pragma(Indexer *indexer, const char *name, int depth) {
    if (strcmp(name, "_Pragma") == 0)
        return true;
    const CXCursor *definition = map_get_string(&indexer->macros, name);
    if (!definition || depth > MOST_MACRO_DEPTH ||
        clang_Location_isInSystemHeader(clang_getCursorLocation(*definition)))
        return false;
    if (!map_get(&indexer->macro_pragmas, definition)) {
        map_put(indexer->arena, &indexer->macro_pragmas, definition, "");
        StringList words = cursor_words(indexer, *definition);
        for (size_t k = 1; k < words.count; k++)
            if (leads_to_pragma(indexer, words.items[k], depth + 1))
                map_put(indexer->arena, &indexer->macro_pragmas, definition, "yes");
    }
    return *(const char *)map_get(&indexer->macro_pragmas, definition);
}

static const char *unquoted(Arena *arena, const char *literal) {
    Text text = {.arena = arena};
    for (const char *c = literal + strcspn(literal, "\"") + (strchr(literal, '"') != NULL); c[0] && c[1]; c++) {
        c += *c == '\\';
        text_append(&text, c, 1);
    }
    return text_string(&text);
}

/* Adds the pragmas in what `written` expands to. A macro may write the loop too, so they are taken to stand at `whole`.
 * One that cannot be read is unknown. */
static void add_pragmas(Indexer *indexer, IndexedFile *file, const StringList *written, Range whole) {
    enum { OPERATOR_WORDS = 4 };
    StringList words = {0};
    if (!expand_macros(indexer, written, &words))
        VEC_PUSH(indexer->arena, words, "_Pragma");
    size_t leading = 0;
    for (size_t k = 0; k < words.count; k++) {
        if (strcmp(words.items[k], "_Pragma") != 0)
            continue;
        bool is_plain = k + OPERATOR_WORDS <= words.count && strchr(words.items[k + 2], '"');
        Directive pragma = {.is_pragma = true,
                            .text = is_plain ? unquoted(indexer->arena, words.items[k + 2]) : written->items[0],
                            .whole = whole,
                            .is_buried = k != leading};
        leading += k == leading ? OPERATOR_WORDS : 0;
        VEC_PUSH(indexer->arena, file->source->directives, pragma);
    }
}

void index_pragma_operator(Indexer *indexer, IndexedFile *file, const TokenList *tokens, size_t first) {
    StringList words = {0};
    size_t k = first;
    for (int depth = 0; k < tokens->count && (depth || words.count < 2); k++) {
        const Token *token = &tokens->items[k];
        depth += token_is(file, token, "(") - token_is(file, token, ")");
        if (token->kind != CXToken_Comment)
            VEC_PUSH(indexer->arena, words, source_copy(indexer->arena, file->source, token->range));
    }
    add_pragmas(indexer, file, &words, (Range){tokens->items[first].range.start, tokens->items[k - 1].range.end});
}

void index_macro_use(Indexer *indexer, IndexedFile *file, CXCursor use) {
    Range range = place_range(file, use);
    map_put(indexer->arena, &file->macro_ends, (void *)(range.start + 1), (void *)range.end);
    const char *name = string_keep(indexer->arena, clang_getCursorSpelling(use));
    if (strcmp(name, "_Pragma") == 0 || !leads_to_pragma(indexer, name, 0))
        return;
    StringList words = cursor_words(indexer, use);
    add_pragmas(indexer, file, &words, (Range){range.start, range.start});
}
