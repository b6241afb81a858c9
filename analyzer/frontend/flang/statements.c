#include "analyzer/frontend/flang/statements.h"

#include "models/base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LABEL_COLUMNS = 5, FIRST_CODE_COLUMN = 6 };

typedef struct {
    Arena *arena;
    const SourceText *source;
    SourceForm form;
    FortranText result;
    int line;
    /* Of the statement so far: */
    Text code;
    VEC(size_t) offsets;
    FortranStatement open;
    char quote;     /* of a text that is open, or 0 */
    bool continues; /* in free form, its last line ended in `&` */
} StatementReader;

static void end_statement(StatementReader *r) {
    if (r->code.length) {
        r->open.code = text_string(&r->code);
        r->open.length = r->code.length;
        r->open.offsets = r->offsets.items;
        r->open.whole.end = VEC_LAST(r->offsets) + 1;
        VEC_PUSH(r->arena, r->result.statements, r->open);
    }
    r->code = (Text){.arena = r->arena};
    r->offsets = (__typeof__(r->offsets)){0};
    r->open = (FortranStatement){0};
    r->quote = 0;
}

static void add_character(StatementReader *r, size_t at) {
    char c = (char)tolower((unsigned char)r->source->text[at]);
    if (!r->open.line)
        r->open = (FortranStatement){.line = r->line, .whole.start = at};
    if (!r->code.length && isdigit((unsigned char)c) && r->open.label < 100000) {
        r->open.label = 10 * r->open.label + (c - '0');
        return;
    }
    text_append(&r->code, &c, 1);
    VEC_PUSH(r->arena, r->offsets, at);
}

static size_t skip_blanks(const StatementReader *r, size_t at, size_t end) {
    while (at < end && isspace((unsigned char)r->source->text[at]))
        at++;
    return at;
}

static bool continues_here(const StatementReader *r, size_t at, size_t end) {
    size_t next = skip_blanks(r, at + 1, end);
    return !r->form.is_fixed && r->source->text[at] == '&' &&
           (next == end || (!r->quote && r->source->text[next] == '!'));
}

/* `line_end` is past `end` where the last columns do not count. */
static void read_code(StatementReader *r, size_t at, size_t end, size_t line_end) {
    for (; at < end; at++) {
        char c = r->source->text[at];
        if (continues_here(r, at, end)) {
            r->continues = true;
        } else if (c == r->quote || (!r->quote && (c == '\'' || c == '"'))) {
            r->quote = (char)(r->quote ? 0 : c);
            add_character(r, at);
        } else if (!r->quote && c == '!') {
            VEC_PUSH(r->arena, r->result.comments, (Range){at, line_end});
            return;
        } else if (!r->quote && c == ';') {
            end_statement(r);
        } else if (!r->quote && c && !isspace((unsigned char)c)) {
            add_character(r, at);
        }
    }
    if (end < line_end)
        VEC_PUSH(r->arena, r->result.ignored, (Range){end, line_end});
}

static void read_free_line(StatementReader *r, Range line) {
    const char *text = r->source->text;
    size_t at = skip_blanks(r, line.start, line.end);
    if (r->form.has_openmp && text_starts_with(text + at, "!$") && at + 2 < line.end && strchr(" \t&", text[at + 2])) {
        VEC_PUSH(r->arena, r->result.ignored, (Range){at, at + 2});
        at = skip_blanks(r, at + 2, line.end);
    }
    if (at == line.end || text[at] == '!') {
        if (at < line.end)
            VEC_PUSH(r->arena, r->result.comments, (Range){at, line.end});
        return;
    }
    at += r->continues && text[at] == '&';
    r->continues = false;
    read_code(r, at, line.end, line.end);
    if (!r->continues)
        end_statement(r);
}

static bool is_conditional(const StatementReader *r, Range line) {
    const char *text = r->source->text + line.start;
    return r->form.has_openmp && line.end > line.start + 2 && text[1] == '$' &&
           (text[2 + strspn(text + 2, " 0123456789")] == '\t' || strspn(text + 2, " 0123456789") >= LABEL_COLUMNS - 2);
}

/* A tab among the first columns stands for the rest of them, and a digit after it continues the statement. */
static void read_fixed_line(StatementReader *r, Range line) {
    const char *text = r->source->text;
    size_t label = line.start, first = skip_blanks(r, line.start, line.end);
    if (first == line.end)
        return;
    if (strchr("cC*!dD", text[label]) && is_conditional(r, line)) {
        VEC_PUSH(r->arena, r->result.ignored, (Range){label, label + 2});
        label += 2;
    } else if (strchr("cC*dD", text[label]) || (text[first] == '!' && first != line.start + LABEL_COLUMNS)) {
        VEC_PUSH(r->arena, r->result.comments, (Range){first, line.end});
        return;
    }
    size_t mark = label;
    while (mark < line.end && mark < line.start + LABEL_COLUMNS && text[mark] != '\t')
        mark++;
    bool has_tab = mark < line.end && text[mark] == '\t';
    bool continues =
        has_tab ? text[mark + 1] >= '1' && text[mark + 1] <= '9' : mark < line.end && !strchr(" 0", text[mark]);
    size_t start = mark + 1 + (has_tab && continues), end = line.end;
    if (r->form.columns && start + (size_t)r->form.columns - FIRST_CODE_COLUMN < end)
        end = start + (size_t)r->form.columns - FIRST_CODE_COLUMN;
    if (!continues && skip_blanks(r, label, end) < end)
        end_statement(r);
    if (!continues)
        read_code(r, label, mark, mark);
    read_code(r, start, end, line.end);
}

/* Returns the number of its last line. `#line 7` and `# 7` number the next one. */
static int read_preprocessor(StatementReader *r, int number, size_t start) {
    const char *text = r->source->text;
    Range line = source_line(r->source, number);
    while (line.end > line.start && text[line.end - 1] == '\\' && (size_t)number < r->source->line_starts.count) {
        line = source_line(r->source, ++number);
        r->line++;
    }
    VEC_PUSH(r->arena, r->result.preprocessor, (Range){start, line.end});
    const char *word = text + skip_blanks(r, start + 1, line.end);
    word += text_starts_with(word, "line ") ? strlen("line ") : 0;
    if (isdigit((unsigned char)*word))
        r->line = (int)strtol(word, NULL, 10) - 1;
    return number;
}

FortranText fortran_text_read(Arena *arena, const SourceText *source, SourceForm form, const RangeList *skipped) {
    StatementReader r = {arena, source, form, .result.form = form, .code = {.arena = arena}};
    size_t gap = 0;
    for (int number = 1; (size_t)number <= source->line_starts.count; number++) {
        Range line = source_line(source, number);
        size_t first = skip_blanks(&r, line.start, line.end);
        r.line++;
        while (skipped && gap < skipped->count && skipped->items[gap].end <= line.start)
            gap++;
        if (skipped && gap < skipped->count && range_holds(skipped->items[gap], line.start))
            continue;
        if (first < line.end && source->text[first] == '#' && !(form.is_fixed && first == line.start + LABEL_COLUMNS))
            number = read_preprocessor(&r, number, first);
        else
            (form.is_fixed ? read_fixed_line : read_free_line)(&r, line);
    }
    end_statement(&r);
    return r.result;
}

static bool is_name_character(char c) { return is_word_character(c) || c == '$'; }

size_t statement_name_end(const FortranStatement *statement, size_t at) {
    size_t end = at;
    while (is_name_character(statement->code[end]) &&
           (end == at || statement->offsets[end] == statement->offsets[end - 1] + 1))
        end++;
    return end;
}

bool statement_starts_name(const FortranStatement *statement, size_t at) {
    return isalpha((unsigned char)statement->code[at]) && (!at || !is_name_character(statement->code[at - 1]) ||
                                                           statement->offsets[at] != statement->offsets[at - 1] + 1);
}

size_t statement_find(const FortranStatement *statement, size_t at, const char *stops) {
    for (int depth = 0; at < statement->length && (depth || !strchr(stops, statement->code[at])); at++) {
        char c = statement->code[at];
        depth += (c == '(' || c == '[') - (c == ')' || c == ']');
        if (depth < 0)
            break;
    }
    return at;
}

size_t statement_skip_brackets(const FortranStatement *statement, size_t at) {
    size_t end = statement_find(statement, at + 1, "");
    return end + (end < statement->length);
}

Range statement_range(const FortranStatement *statement, size_t start, size_t end) {
    if (start >= end)
        return (Range){statement->whole.end, statement->whole.end};
    return (Range){statement->offsets[start], statement->offsets[end - 1] + 1};
}
