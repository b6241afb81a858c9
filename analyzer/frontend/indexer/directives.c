/* Finds `rafter:` comments and pragmas, and the code that each is about. */
#include "analyzer/frontend/indexer/indexer.h"

#include "models/base/text.h"

#include <ctype.h>
#include <string.h>

enum { MOST_LINES = 1 << 30 };

static const char comment_tag[] = "rafter:";

static void add_comment(Arena *arena, SourceText *source, Range comment) {
    size_t start = comment.start + strspn(source->text + comment.start, "/*!< \t\r\n");
    if (start >= comment.end || !text_starts_with(source->text + start, comment_tag))
        return;
    Range text = {start + strlen(comment_tag), comment.end - (source->text[comment.start + 1] == '*' ? 2 : 0)};
    VEC_PUSH(arena, source->directives, (Directive){.text = source_copy(arena, source, text), .whole = comment});
}

static bool breaks_line(const SourceText *source, size_t from, size_t to) {
    bool continued = false;
    for (size_t at = from; at < to; at++) {
        char c = source->text[at];
        if ((c == '\n' || c == '\r') && !continued)
            return true;
        continued = c == '\\' || (continued && c != '\n');
    }
    return false;
}

/* In OpenMP a macro may stand for clauses. Those in a clause's parentheses are left to the compiler, as they may be
 * set.
 */
static const char *pragma_text(Indexer *indexer, const StringList *words) {
    Text text = {.arena = indexer->arena};
    int depth = 0;
    VEC_EACH (word, *words) {
        StringList alone = {word, 1, 1}, expanded = {0};
        bool expands = !depth && text_equal(words->items[0], "omp") && expand_macros(indexer, &alone, &expanded);
        text_printf(&text, "%s ", expands ? strings_join(indexer->arena, &expanded, " ") : *word);
        depth += text_equal(*word, "(") - text_equal(*word, ")");
    }
    return text_string(&text);
}

/* Adds the pragma whose `#` is token `first`. */
static void add_pragma(Indexer *indexer, SourceText *source, const TokenList *tokens, size_t first) {
    Arena *arena = indexer->arena;
    StringList words = {0};
    size_t last = first + 1;
    for (; last + 1 < tokens->count; last++) {
        const Token *next = &tokens->items[last + 1];
        if (breaks_line(source, tokens->items[last].range.end, next->range.start))
            break;
        if (next->kind != CXToken_Comment)
            VEC_PUSH(arena, words, source_copy(arena, source, next->range));
    }
    Range whole = {tokens->items[first].range.start, tokens->items[last].range.end};
    VEC_PUSH(arena, source->directives,
             (Directive){.is_pragma = true, .text = pragma_text(indexer, &words), .whole = whole});
}

/* Adds the OpenMP attribute whose `[[` is at token `first`. Only `[[omp::directive(...)]]` is read as its pragma. */
static void add_attribute(Indexer *indexer, const IndexedFile *file, const TokenList *tokens, size_t first) {
    enum { OPENING_WORDS = 6, CLOSING_WORDS = 3 };
    Arena *arena = indexer->arena;
    StringList written = {0}, words = {0};
    size_t end = first;
    for (int depth = 0; end < tokens->count && (depth || end == first); end++) {
        const Token *token = &tokens->items[end];
        depth += token_is(file, token, "[") - token_is(file, token, "]");
        if (token->kind != CXToken_Comment)
            VEC_PUSH(arena, written, source_copy(arena, file->source, token->range));
    }
    if (!strings_contain(&written, "omp"))
        return;
    bool is_plain = text_starts_with(strings_join(arena, &written, ""), "[[omp::directive(");
    VEC_PUSH(arena, words, "omp");
    for (size_t k = OPENING_WORDS; is_plain && k + CLOSING_WORDS < written.count; k++)
        VEC_PUSH(arena, words, written.items[k]);
    Range whole = {tokens->items[first].range.start, tokens->items[end - 1].range.end};
    const char *text = is_plain ? pragma_text(indexer, &words) : "omp sequence";
    VEC_PUSH(arena, file->source->directives, (Directive){.is_pragma = true, .text = text, .whole = whole});
}

static void scan_tokens(Indexer *indexer, IndexedFile *file, Range range) {
    Arena *arena = indexer->arena;
    SourceText *source = file->source;
    TokenList tokens = range_is_empty(range) ? (TokenList){0} : tokens_in(indexer, file, range);
    bool in_preprocessor_line = false;
    for (size_t k = 0; k < tokens.count; k++) {
        const Token *token = &tokens.items[k];
        if (k == 0 || breaks_line(source, token[-1].range.end, token->range.start))
            in_preprocessor_line = token_is(file, token, "#");
        if (token->kind == CXToken_Comment)
            add_comment(arena, source, token->range);
        else if (k + 1 < tokens.count && token_is(file, token, "#") && token_is(file, token + 1, "pragma"))
            add_pragma(indexer, source, &tokens, k);
        else if (!in_preprocessor_line && token_is(file, token, "_Pragma"))
            index_pragma_operator(indexer, file, &tokens, k);
        else if (!in_preprocessor_line && k + 1 < tokens.count && token_is(file, token, "[") &&
                 token_is(file, token + 1, "["))
            add_attribute(indexer, file, &tokens, k);
    }
}

/* A header that is included again is skipped whole by its guard, so a skipped range with code that was parsed in it
 * does not count. */
static bool was_parsed(const IndexedFile *file, Range range) {
    VEC_EACH (statement, file->statements)
        if (range_holds(range, statement->start))
            return true;
    return false;
}

static void scan_compiled_text(Indexer *indexer, IndexedFile *file) {
    CXSourceRangeList *skipped = clang_getSkippedRanges(indexer->unit, file->handle);
    size_t from = 0;
    for (unsigned k = 0; k < skipped->count; k++) {
        Range range = {place_offset(clang_getRangeStart(skipped->ranges[k])),
                       place_offset(clang_getRangeEnd(skipped->ranges[k]))};
        if (range.start < from || was_parsed(file, range))
            continue;
        scan_tokens(indexer, file, (Range){from, range.start});
        from = range.end;
    }
    scan_tokens(indexer, file, (Range){from, file->source->length});
    clang_disposeSourceRangeList(skipped);
}

static Range innermost(const Range *ranges, size_t count, size_t offset) {
    Range best = {0};
    for (size_t k = 0; k < count; k++)
        if (ranges[k].start < offset && offset < ranges[k].end &&
            (range_is_empty(best) || ranges[k].end - ranges[k].start < best.end - best.start))
            best = ranges[k];
    return best;
}

/* The outermost of the statements that start first in `within`. */
static Range first_statement(const IndexedFile *file, Range within) {
    Range best = {0};
    VEC_EACH (statement, file->statements)
        if (range_holds(within, statement->start) && (range_is_empty(best) || statement->start < best.start))
            best = *statement;
    return best;
}

static Range find_subject(const IndexedFile *file, const Directive *directive) {
    const SourceText *source = file->source;
    size_t at = directive->whole.start, line_start = source_line(source, source_loc(source, at).line).start;
    size_t code = place_skip_space(file, line_start);
    if (!directive->is_pragma && code < at && source->text[code] != '#') {
        Range on_line = first_statement(file, (Range){line_start, at});
        return range_is_empty(on_line) ? innermost(file->statements.items, file->statements.count, at) : on_line;
    }
    size_t end = range_is_empty(directive->block) ? source->length : directive->block.end;
    Range subject = first_statement(file, (Range){directive->whole.end, end});
    /* The braces after `if (c)` are no statement of their own, unless a pragma stands before them. */
    VEC_EACH (block, file->blocks)
        if (directive->is_pragma && !range_is_empty(directive->block) && directive->whole.end <= block->start &&
            block->start < (range_is_empty(subject) ? end : subject.start))
            subject = *block;
    return subject;
}

/* Asks for the place of each line after one that looks like `#line 7` or `# 7`. */
static void find_renumberings(Indexer *indexer, const IndexedFile *file) {
    SourceText *source = file->source;
    for (size_t k = 1; k < source->line_starts.count; k++) {
        const char *before = source->text + source->line_starts.items[k - 1];
        before += strspn(before, " \t");
        const char *word = *before == '#' ? before + 1 + strspn(before + 1, " \t") : "";
        if (!text_starts_with(word, "line") && !isdigit((unsigned char)*word))
            continue;
        CXString name;
        unsigned line = 0;
        clang_getPresumedLocation(
            clang_getLocationForOffset(indexer->unit, file->handle, (unsigned)source->line_starts.items[k]), &name,
            &line, NULL);
        Renumbering change = {(int)k + 1, (int)(line % MOST_LINES),
                              source_plain_path(string_keep(indexer->arena, name))};
        VEC_PUSH(indexer->arena, source->renumberings, change);
    }
}

/* The user's own function wins over the library's, as in `y = lookup(sqrt(x))`. */
static const char *find_callee(const IndexedFile *file, Range subject) {
    const Bodiless *best = NULL;
    VEC_EACH (function, file->bodiless)
        if (range_holds(subject, function->at) && (!best || best->in_system_header > function->in_system_header))
            best = function;
    return best ? best->name : NULL;
}

void index_directives(Indexer *indexer, IndexedFile *file) {
    SourceText *source = file->source;
    if (memmem(source->text, source->length, comment_tag, strlen(comment_tag)) ||
        memmem(source->text, source->length, "ragma", strlen("ragma")) ||
        memmem(source->text, source->length, "[[", strlen("[[")))
        scan_compiled_text(indexer, file);
    VEC_EACH (directive, source->directives) {
        directive->block = innermost(file->blocks.items, file->blocks.count, directive->whole.start);
        directive->subject = find_subject(file, directive);
        directive->callee = directive->is_pragma ? NULL : find_callee(file, directive->subject);
    }
    find_renumberings(indexer, file);
}
