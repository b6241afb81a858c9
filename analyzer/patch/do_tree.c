#include "analyzer/patch/do_tree.h"

#include "analyzer/frontend/driver/arguments.h"
#include "analyzer/patch/distribute.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>
#include <strings.h>

const char *do_spelled(Arena *arena, const SourceText *source, const FortranStatement *statement, size_t start,
                       size_t end) {
    Text text = {.arena = arena};
    for (size_t at = start; at < end; at++) {
        size_t from = at > start ? statement->offsets[at - 1] + 1 : statement->offsets[at];
        size_t gap = statement->offsets[at] - from;
        if (!memchr(source->text + from, '\n', gap))
            text_append(&text, source->text + from, gap);
        else if (!is_word_character(statement->code[at - 1]) || !is_word_character(statement->code[at]))
            text_append(&text, " ", 1);
        text_append(&text, source->text + statement->offsets[at], 1);
    }
    return text_string(&text);
}

static int line_at(const SourceText *source, size_t offset) { return source_loc(source, offset).line; }

const char *do_indent(Arena *arena, const SourceText *source, const FortranStatement *statement) {
    size_t first = statement->offsets[0];
    Range before = {source_line(source, line_at(source, first)).start, first};
    char *indent = arena_strdup(arena, source_copy(arena, source, before));
    for (char *c = indent; *c; c++)
        *c = *c == '\t' ? '\t' : ' ';
    return indent;
}

const char *do_next_name(const char *text, size_t *length) {
    for (char before = ' '; *text; text += *length) {
        *length = 1;
        while (is_word_character(*text) && is_word_character(text[*length]))
            ++*length;
        if (isdigit((unsigned char)*text) && argument_matches(text + *length, ".[deqDEQ][-+0-9]*"))
            *length += strlen(".d"); /* an exponent */
        if (isalpha((unsigned char)*text) || *text == '_') {
            if (before != '%')
                return text;
        }
        if (*text != ' ')
            before = *text;
    }
    return NULL;
}

bool do_mentions(const char *text, const char *name) {
    for (size_t length; text && (text = do_next_name(text, &length)); text += length)
        if (length == strlen(name) && !strncasecmp(text, name, length))
            return true;
    return false;
}

DoBlock do_flatten(Arena *arena, const DoBlock *block) {
    DoBlock all = {0};
    VEC_EACH (item, *block) {
        VEC_PUSH(arena, all, *item);
        DoBlock inner = do_flatten(arena, &(*item)->body);
        VEC_EACH (other, inner)
            VEC_PUSH(arena, all, *other);
    }
    return all;
}

const char *do_line_sentinel(Arena *arena, const char *line, const char **rest) {
    const char *start = line + strspn(line, " \t");
    Text plain = {.arena = arena};
    for (const char *c = start + (*start != '\0'); *c; c++)
        if (!isspace((unsigned char)*c))
            text_printf(&plain, "%c", tolower((unsigned char)*c));
    const char *text = text_string(&plain);
    if (!*start || !strchr("!cC*", *start) || isspace((unsigned char)start[1]) ||
        !argument_matches(text, "$* [a-z][a-z][a-z]$*"))
        return NULL;
    bool is_named = *text != '$' || isalpha((unsigned char)start[2]);
    *rest = text + (is_named ? strnlen(text, strlen("$omp")) : 1);
    return arena_strndup(arena, text + (*text == '$'), is_named ? strnlen(text + (*text == '$'), strlen("omp")) : 0);
}

typedef struct {
    Arena *arena;
    const SourceText *source;
    const FortranStatement *next, *end;
    int line; /* the first that no item has */
    DoTree *tree;
    Error *err;
} DoReader;

static StringList take_lines(DoReader *r, int end) {
    StringList lines = {0};
    for (; r->line < end; r->line++)
        VEC_PUSH(r->arena, lines, source_copy(r->arena, r->source, source_line(r->source, r->line)));
    return lines;
}

static int first_line(const DoReader *r, const FortranStatement *statement) {
    return line_at(r->source, statement->whole.start);
}

static int last_line(const DoReader *r, const FortranStatement *statement) {
    return line_at(r->source, statement->whole.end - 1);
}

/* All the comments on the statement's lines, as one. */
static const char *comment_of(const DoReader *r, const FortranStatement *statement) {
    Range lines = {statement->whole.start, source_line(r->source, last_line(r, statement)).end};
    Text text = {.arena = r->arena};
    VEC_EACH (comment, r->source->fortran->comments)
        if (range_holds(lines, comment->start))
            text_printf(&text, " !%s", source_copy(r->arena, r->source, (Range){comment->start + 1, comment->end}));
    return text.length ? text_string(&text) : NULL;
}

static bool shares_line(const DoReader *r, const FortranStatement *statement) {
    const FortranStatementList *all = &r->source->fortran->statements;
    return (statement != all->items && last_line(r, statement - 1) == first_line(r, statement)) ||
           (statement != &VEC_LAST(*all) && first_line(r, statement + 1) == last_line(r, statement));
}

static bool refuse_at(const DoReader *r, const FortranStatement *statement, const char *reason) {
    return patch_refuse(r->err, source_loc(r->source, statement->whole.start), "%s", reason);
}

static size_t loops_ending_at(const DoReader *r, const FortranStatement *statement) {
    size_t count = 0;
    VEC_EACH (loop, r->source->loops)
        count += loop->whole.end == statement->whole.end;
    return count;
}

/* `loop` is the nearest around the statement, or NULL. */
static bool check_statement(const DoReader *r, const FortranStatement *statement, DoItem *loop) {
    StatementHead head = statement_head(statement);
    const char *action = statement->code + head.start;
    bool ends_loop = loops_ending_at(r, statement) > 0, is_other = head.kind == STATEMENT_OTHER;
    if (statement->label && !ends_loop)
        return refuse_at(r, statement, "this statement has a label, and may be jumped to");
    if ((ends_loop || head.kind == STATEMENT_DO) && shares_line(r, statement))
        return refuse_at(r, statement, "a loop starts or ends on a line that has another statement");
    if (loop && is_other && argument_matches(action, "exit cycle")) {
        *(*action == 'e' ? &loop->has_exit : &loop->has_cycle) = true;
        return true;
    }
    static const char constructs[] = "if(*)then else* endif* selectcase(* case* endselect* where(*) endwhere* "
                                     "forall(*) endforall* continue";
    if (head.kind == STATEMENT_ASSIGNMENT || head.kind == STATEMENT_DO || head.kind == STATEMENT_END_DO ||
        (head.kind == STATEMENT_CALL && !strstr(action, ",*") && !strstr(action, "(*")) ||
        (is_other && argument_matches(action, constructs)))
        return true;
    return refuse_at(r, statement,
                     "the loops may hold only assignments, calls, loops, `if`, `select case`, `where`, `forall`, and "
                     "an `exit` or `cycle` that names no loop");
}

static DoItem *read_statement(DoReader *r, int depth) {
    const FortranStatement *statement = r->next++;
    DoItem *item = ARENA_NEW(r->arena, DoItem);
    *item = (DoItem){statement,
                     do_spelled(r->arena, r->source, statement, 0, statement->length),
                     take_lines(r, first_line(r, statement)),
                     .comment = comment_of(r, statement),
                     .shares_line = shares_line(r, statement),
                     .depth = depth};
    item->lines = take_lines(r, last_line(r, statement) + 1);
    return item;
}

static void read_control(const DoReader *r, DoItem *loop) {
    const FortranStatement *statement = loop->statement;
    StatementHead head = statement_head(statement);
    loop->text = do_spelled(r->arena, r->source, statement, head.subject, statement->length);
    loop->name = head.start ? do_spelled(r->arena, r->source, statement, 0, head.start - 1) : NULL;
    if (!loop->syntax->is_plain_for)
        return;
    size_t equals = statement_find(statement, head.subject, "="), comma = statement_find(statement, equals, ",");
    size_t end = statement_find(statement, comma + 1, ",");
    loop->control = (DoControl){do_spelled(r->arena, r->source, statement, head.subject, equals),
                                .first = do_spelled(r->arena, r->source, statement, equals + 1, comma)};
    VEC_PUSH(r->arena, loop->control.lasts, do_spelled(r->arena, r->source, statement, comma + 1, end));
    if (end < statement->length)
        loop->control.step = do_spelled(r->arena, r->source, statement, end + 1, statement->length);
}

/* The directives that stand right after a loop, and end one that is for it. */
static StringList take_endings(DoReader *r) {
    int end = r->line;
    for (const char *rest = "";; end++) {
        const char *line = source_copy(r->arena, r->source, source_line(r->source, end));
        const char *sentinel = do_line_sentinel(r->arena, line, &rest);
        if (!sentinel || !*sentinel || !argument_matches(rest, "end*do* end*simd* end*loop* end*distribute*"))
            return take_lines(r, end);
    }
}

static void blank_label(const DoReader *r, DoItem *item) {
    const char *indent = do_indent(r->arena, r->source, item->statement);
    assert(item->lines.count);
    item->lines.items[0] = arena_printf(r->arena, "%s%s", indent, item->lines.items[0] + strlen(indent));
}

/* A loop that ends at a statement of its body, or where another does, is written afresh with an `end do`. */
static void read_last(DoReader *r, DoItem *loop) {
    const FortranStatement *statement = r->next;
    DoItem *last = read_statement(r, loop->depth + 1);
    bool is_end_do = statement_head(statement).kind == STATEMENT_END_DO;
    if (is_end_do || text_equal(statement->code, "continue")) {
        loop->before_end = last->above;
        loop->end_lines = last->lines;
        loop->end_comment = last->comment;
        loop->is_fresh = loops_ending_at(r, statement) > 1;
        r->tree->joins_end_do = is_end_do && statement->offsets[3] == statement->offsets[2] + 1;
        return;
    }
    blank_label(r, last);
    VEC_PUSH(r->arena, loop->body, last);
    loop->is_fresh = true;
}

static DoItem *read_loop(DoReader *r, int depth) {
    DoItem *loop = read_statement(r, depth);
    loop->is_loop = true;
    loop->syntax = source_loop_at(r->source, source_loc(r->source, loop->statement->whole.start));
    read_control(r, loop);
    while (r->next != r->end && r->next->whole.end <= loop->syntax->whole.end) {
        if (!check_statement(r, r->next, loop))
            return NULL;
        if (r->next->whole.end == loop->syntax->whole.end) {
            read_last(r, loop);
            break;
        }
        DoItem *item =
            statement_head(r->next).kind == STATEMENT_DO ? read_loop(r, depth + 1) : read_statement(r, depth + 1);
        if (!item)
            return NULL;
        VEC_PUSH(r->arena, loop->body, item);
    }
    loop->is_fresh |= !loop->end_lines.count;
    loop->below = take_endings(r);
    return loop;
}

/* What is not compiled now is not known to allow the move. Before the nest, only a directive would be left behind. */
static bool check_lines(const DoReader *r, const LoopSyntax *loop, int first) {
    bool has_preprocessor = false, has_directive = false;
    int start = line_at(r->source, loop->whole.start);
    for (int number = first; number <= line_at(r->source, loop->whole.end - 1); number++) {
        Range range = source_line(r->source, number);
        SourceLoc loc = source_loc(r->source, range.start);
        const char *rest, *sentinel = do_line_sentinel(r->arena, source_copy(r->arena, r->source, range), &rest);
        bool is_preprocessor = false;
        VEC_EACH (line, r->source->fortran->preprocessor)
            is_preprocessor |= range_holds(range, line->start);
        if (number >= start && (is_preprocessor || (sentinel && !*sentinel)))
            return patch_refuse(r->err, loc,
                                "the loops hold a line of the preprocessor, or one that starts with `!$ `");
        if (number >= start && r->source->fortran->form.is_fixed && strchr("dD", r->source->text[range.start]))
            return patch_refuse(r->err, loc, "the loops hold a line that is compiled only for debugging");
        has_preprocessor |= is_preprocessor;
        has_directive |= number < start && sentinel;
        if (has_preprocessor && has_directive)
            return patch_refuse(r->err, loc, "a directive before the loop stands among lines of the preprocessor");
    }
    return true;
}

static void read_style(const DoReader *r, const FortranStatement *first) {
    DoTree *tree = r->tree;
    const char *deeper = do_indent(r->arena, r->source, first + 1);
    tree->indent = do_indent(r->arena, r->source, first);
    tree->step = text_starts_with(deeper, tree->indent) ? deeper + strlen(tree->indent) : "  ";
    tree->is_upper_case = isupper((unsigned char)r->source->text[first->offsets[statement_head(first).start]]);
    if (r->source->fortran->form.is_fixed && strlen(tree->indent) < FIXED_MARGIN && !strchr(tree->indent, '\t'))
        tree->indent = "      ";
}

bool do_tree_read(Arena *arena, const SourceText *source, const LoopSyntax *loop, DoTree *tree, Error *err) {
    const FortranStatementList *all = &source->fortran->statements;
    *tree = (DoTree){.arena = arena, .source = source};
    DoReader r = {arena, source, all->items, all->items + all->count, 1, tree, err};
    while (r.next->whole.start != loop->whole.start)
        r.next++;
    const FortranStatement *first = r.next;
    if (strlen(source->text) != source->length || (strchr(source->text, '\r') && !strchr(source->text, '\n')))
        return refuse_at(&r, first, "a diff cannot hold a NUL byte, or lines that end in a bare CR");
    if (loop->whole.end == first->whole.end)
        return refuse_at(&r, first, "this loop does not end in its file");
    if (!check_statement(&r, first, NULL))
        return false;
    r.line = first == all->items ? 1 : last_line(&r, first - 1) + 1;
    if (!check_lines(&r, loop, r.line))
        return false;
    if (first != all->items && loops_ending_at(&r, first - 1))
        take_endings(&r);
    tree->range.start = source_line(source, r.line).start;
    read_style(&r, first);
    DoItem *outermost = read_loop(&r, 0);
    if (!outermost)
        return false;
    VEC_PUSH(arena, tree->block, outermost);
    tree->range.end = source_line(source, r.line).start;
    VEC_EACH (other, source->loops)
        if (other->whole.start < loop->whole.start && other->whole.end == loop->whole.end)
            tree->outer_label = r.next[-1].label;
    return true;
}
