#include "analyzer/frontend/flang/outline.h"

#include "analyzer/frontend/driver/arguments.h"
#include "models/base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { SENTINEL_LENGTH = 5 };

/* A directive whose `end` may still come. */
typedef struct {
    size_t directive;
    const char *name; /* `omp parallel for` */
} OpenDirective;

typedef struct {
    Arena *arena;
    const FortranText *text;
    SourceForm form;
    SourceText *source;
    VEC(OpenDirective) open;
} DirectiveReader;

static const FortranStatement *statement_from(const DirectiveReader *r, size_t offset) {
    size_t low = 0, high = r->text->statements.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (r->text->statements.items[middle].whole.end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < r->text->statements.count ? &r->text->statements.items[low] : NULL;
}

/* With the loop or the procedure that it starts. */
static Range extent_of(const DirectiveReader *r, const FortranStatement *statement) {
    StatementKind kind = statement ? statement_head(statement).kind : STATEMENT_END_UNIT;
    if (kind == STATEMENT_END_UNIT || kind == STATEMENT_END_DO)
        return (Range){0};
    const LoopSyntax *loop = source_loop_at(r->source, source_loc(r->source, statement->whole.start));
    const FunctionSyntax *function = source_function_around(r->source, statement->whole.start);
    return loop                                                          ? loop->whole
           : function && function->whole.start == statement->whole.start ? function->whole
                                                                         : statement->whole;
}

/* Between the procedures that a host contains, a comment is for the next of those. */
static Range block_around(const DirectiveReader *r, size_t offset, const FortranStatement *subject) {
    const FunctionSyntax *function = source_function_around(r->source, offset);
    bool heads_procedure = subject && statement_head(subject).kind == STATEMENT_PROCEDURE;
    return function && !heads_procedure ? function->whole : (Range){0};
}

static void read_comment(DirectiveReader *r, Range comment, const char *text) {
    size_t line_start = source_line(r->source, source_loc(r->source, comment.start).line).start;
    const FortranStatement *subject = statement_from(r, line_start);
    Directive directive = {.text = arena_strndup(r->arena, text, (size_t)(r->source->text + comment.end - text)),
                           .whole = comment,
                           .subject = extent_of(r, subject),
                           .block = block_around(r, comment.start, subject)};
    StatementHead head = subject ? statement_head(subject) : (StatementHead){0};
    if (head.kind == STATEMENT_CALL || (head.kind == STATEMENT_PROCEDURE && range_is_empty(directive.block) &&
                                        directive.subject.end == subject->whole.end))
        directive.callee = statement_name(r->arena, subject, head.subject);
    if (head.kind >= STATEMENT_MODULE && head.kind <= STATEMENT_OTHER_UNIT)
        directive.subject = (Range){0};
    VEC_PUSH(r->arena, r->source->directives, directive);
}

/* OpenMP and OpenACC */

static bool has_sentinel(const DirectiveReader *r, Range comment, const char *name) {
    const char *text = r->source->text + comment.start;
    return comment.end - comment.start >= SENTINEL_LENGTH && text[1] == '$' &&
           !strncasecmp(text + 2, name, strlen(name));
}

/* Joins the lines of the directive that starts at comment `*index`, and moves that to its last. */
static const char *joined_lines(const DirectiveReader *r, size_t *index, const char *sentinel) {
    const RangeList *comments = &r->text->comments;
    Text text = {.arena = r->arena};
    for (int depth = 0;;) {
        Range line = comments->items[*index];
        if (r->form.is_fixed && r->form.columns && line.end > line.start + (size_t)r->form.columns)
            line.end = line.start + (size_t)r->form.columns;
        char *part = arena_strndup(r->arena, r->source->text + line.start + SENTINEL_LENGTH,
                                   line.end - line.start - SENTINEL_LENGTH);
        if (text.length)
            part += r->form.is_fixed ? *part != '\0' : part[strspn(part, " \t")] == '&' ? strspn(part, " \t") + 1 : 0;
        part[strcspn(part, "!")] = '\0';
        char *mark = strchr(part, '&');
        text_printf(&text, "%s%.*s", text.length ? "" : " ", (int)strcspn(part, "&"), part);
        for (const char *c = part; *c; c++)
            depth += (*c == '(') - (*c == ')');
        /* Blanks mean nothing in fixed form, so a line that ends early needs none to end its last word. */
        if (r->form.is_fixed && !depth && line.end - line.start != (size_t)r->form.columns)
            text_printf(&text, " ");
        size_t next = *index + 1;
        while (next < comments->count && mark && !has_sentinel(r, comments->items[next], sentinel))
            next++;
        if (next == comments->count || !has_sentinel(r, comments->items[next], sentinel) ||
            !(mark || (r->form.is_fixed &&
                       !strchr(" \t0\r\n", r->source->text[comments->items[next].start + SENTINEL_LENGTH]))))
            return text_string(&text);
        *index = next;
    }
}

/* The words that name directives, and what C calls them. A longer one comes before its start. */
static const struct {
    const char *fortran, *c;
} directive_words[] = {
    {"end", "end"},
    {"parallel", "parallel"},
    {"do", "for"},
    {"workshare", "for"},
    {"simd", "simd"},
    {"loop", "loop"},
    {"target", "target"},
    {"teams", "teams"},
    {"distribute", "distribute"},
    {"data", "data"},
    {"sections", "sections"},
    {"single", "single"},
    {"master", "master"},
    {"masked", "masked"},
    {"critical", "critical"},
    {"atomic", "atomic"},
    {"taskloop", "taskloop"},
    {"taskgroup", "taskgroup"},
    {"task", "task"},
    {"kernels", "kernels"},
    {"serial", "serial"},
    {"host_data", "host_data"},
};

/* Blanks between them are optional. False, with nothing added, unless `word` is made of them. */
static bool split_words(Text *name, const char *word) {
    size_t before = name->length;
    for (size_t k = 0; *word && k < COUNT_OF(directive_words); k++)
        if (text_starts_with(word, directive_words[k].fortran)) {
            text_printf(name, " %s", directive_words[k].c);
            word += strlen(directive_words[k].fortran);
            k = SIZE_MAX;
        }
    name->length = *word ? before : name->length;
    return !*word;
}

/* Expressions keep their case, for the preprocessor's sake. */
static const char *keywords_lowered(Arena *arena, const char *clauses) {
    char *text = arena_strdup(arena, clauses);
    const char *word = text;
    bool is_keyword = true;
    int depth = 0;
    for (char *c = text; *c; c++) {
        if (!depth && isalpha((unsigned char)*c) && (c == text || !is_word_character(c[-1])))
            word = c;
        if (!depth && *c == '(') {
            const char *colon = c + 1 + strcspn(c + 1, ":()");
            is_keyword = text_starts_with(word, "schedule") || text_starts_with(word, "default") || *colon == ':';
        }
        depth += (*c == '(') - (*c == ')');
        is_keyword = !depth || (is_keyword && *c != ':' && (*c != ',' || text_starts_with(word, "map")));
        *c = (char)(is_keyword ? tolower((unsigned char)*c) : *c);
    }
    return text;
}

/* Returns the directive's name, and moves `*text` on to its clauses. */
static const char *read_name(Arena *arena, const char *sentinel, const char **text) {
    Text name = {.arena = arena};
    text_printf(&name, "%s", sentinel);
    for (;;) {
        const char *start = *text + strspn(*text, " \t"), *end = start;
        while (is_word_character(*end))
            end++;
        const char *word = arena_strndup(arena, start, (size_t)(end - start));
        bool is_first = argument_matches(arena_strndup(arena, name.bytes, name.length), "omp omp?end");
        if (is_first && text_equal(word, "ordered"))
            text_printf(&name, " ordered");
        else if (!*word || !split_words(&name, word))
            return arena_strndup(arena, name.bytes, name.length);
        *text = end;
    }
}

static void end_directive(DirectiveReader *r, const char *name, const char *clauses, Range whole) {
    size_t k = r->open.count;
    while (k && !text_equal(r->open.items[k - 1].name, name))
        k--;
    if (!k)
        return;
    r->open.count = k - 1;
    Directive *directive = &r->source->directives.items[r->open.items[k - 1].directive];
    if (!text_starts_with(name, "omp critical"))
        directive->text = arena_printf(r->arena, "%s %s", directive->text, clauses);
    if (directive->is_buried)
        directive->subject.end = whole.end;
    directive->is_buried = false;
}

/* Until its `end` comes, one that needs it counts as buried. */
static void read_directive(DirectiveReader *r, size_t *index, const char *sentinel) {
    Range whole = r->text->comments.items[*index];
    const char *written = keywords_lowered(r->arena, joined_lines(r, index, sentinel)), *clauses = written;
    const char *name = read_name(r->arena, sentinel, &clauses), *words = name + strlen(sentinel);
    whole.end = r->text->comments.items[*index].end;
    if (text_starts_with(words, " end")) {
        end_directive(r, arena_printf(r->arena, "%s%s", sentinel, words + strlen(" end")), clauses, whole);
        return;
    }
    const FortranStatement *next = statement_from(r, whole.end);
    const char *first_clause = clauses + strspn(clauses, " \t");
    bool stands_alone = (!*words && !argument_matches(first_clause, "tile* unroll*")) ||
                        (text_equal(words, " target") && argument_matches(first_clause, "enter* exit* update*")) ||
                        (text_equal(words, " ordered") && argument_matches(first_clause, "depend* doacross*"));
    bool takes_statement =
        !*words || text_equal(words, " atomic") ||
        (argument_matches(words, "*for* *simd* *loop* *distribute*") && !strstr(written, "workshare"));
    const FunctionSyntax *function = source_function_around(r->source, whole.start);
    Directive directive = {true, arena_printf(r->arena, "%s %s", name, clauses), whole,
                           .block = function ? function->whole : (Range){0}};
    if (!stands_alone && next) {
        directive.subject = takes_statement ? extent_of(r, next) : next->whole;
        directive.is_buried = !takes_statement;
        VEC_PUSH(r->arena, r->open, (OpenDirective){r->source->directives.count, name});
    }
    VEC_PUSH(r->arena, r->source->directives, directive);
}

/* `!dir$ ivdep` and `!gcc$ ivdep` */
static bool ignores_dependences(const char *text) {
    const char *word = text + SENTINEL_LENGTH;
    return (!strncasecmp(text + 1, "dir$", 4) || !strncasecmp(text + 1, "gcc$", 4)) &&
           !strncasecmp(word + strspn(word, " \t"), "ivdep", strlen("ivdep"));
}

/* `!$ threads = omp_get_num_threads()`; a `use` changes nothing by itself. */
static bool is_conditional_code(const char *text) {
    if (text[1] != '$' || (text[2] != ' ' && text[2] != '\t'))
        return false;
    const char *word = text + 2 + strspn(text + 2, " \t0123456789");
    return isalpha((unsigned char)*word) && strncasecmp(word, "use ", strlen("use ")) != 0;
}

void directives_read(Arena *arena, const FortranText *text, SourceForm form, SourceText *source) {
    static const char own[] = "rafter:";
    DirectiveReader r = {arena, text, form, .source = source};
    for (size_t k = 0; k < text->comments.count; k++) {
        Range comment = text->comments.items[k];
        const char *start = source->text + comment.start, *word = start + 1 + strspn(start + 1, "! \t");
        const FortranStatement *next =
            statement_from(&r, source_line(source, source_loc(source, comment.start).line).start);
        bool is_alone = !next || next->whole.start > comment.start;
        if (!strncasecmp(word, own, strlen(own)))
            read_comment(&r, comment, word + strlen(own));
        else if (is_alone && (has_sentinel(&r, comment, "omp") || has_sentinel(&r, comment, "acc")))
            read_directive(&r, &k, has_sentinel(&r, comment, "omp") ? "omp" : "acc");
        else if (is_alone && is_conditional_code(start))
            VEC_PUSH(arena, source->openmp_lines, comment);
        else if (is_alone && ignores_dependences(start))
            VEC_PUSH(arena, source->directives,
                     (Directive){true, "ivdep", comment, extent_of(&r, next),
                                 .block = block_around(&r, comment.start, next)});
    }
}
