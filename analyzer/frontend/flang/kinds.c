#include "analyzer/frontend/flang/kinds.h"

#include "models/base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *statement_name(Arena *arena, const FortranStatement *statement, size_t at) {
    return arena_strndup(arena, statement->code + at, statement_name_end(statement, at) - at);
}

size_t statement_designator_end(const FortranStatement *statement, size_t at) {
    for (;; at++) {
        at = statement_name_end(statement, at);
        while (statement->code[at] == '(')
            at = statement_skip_brackets(statement, at);
        if (statement->code[at] != '%')
            return at;
    }
}

static size_t action_start(const FortranStatement *statement) {
    const char *code = statement->code;
    size_t at = statement_name_end(statement, 0);
    at = at && code[at] == ':' && code[at + 1] != ':' ? at + 1 : 0;
    while (text_starts_with(code + at, "if(") || text_starts_with(code + at, "where(") ||
           text_starts_with(code + at, "forall(")) {
        size_t next = statement_skip_brackets(statement, at + strcspn(code + at, "("));
        if (!isalpha((unsigned char)code[next]) || text_equal(code + next, "then"))
            break;
        at = next;
    }
    return at;
}

static bool read_do(const FortranStatement *statement, StatementHead *head) {
    const char *code = statement->code;
    if (!text_starts_with(code + head->start, "do"))
        return false;
    char *end;
    size_t digits = head->start + strlen("do");
    int label = isdigit((unsigned char)code[digits]) ? (int)strtol(code + digits, &end, 10) : 0;
    size_t at = digits + strspn(code + digits, "0123456789");
    at += code[at] == ',';
    size_t equals = statement_find(statement, at, "=");
    bool is_loop =
        code[equals] ? code[statement_find(statement, equals, ",")] && !memchr(code + at, ':', equals - at)
                     : !code[at] || text_starts_with(code + at, "while(") || text_starts_with(code + at, "concurrent(");
    if (is_loop)
        *head = (StatementHead){STATEMENT_DO, head->start, at, label};
    return is_loop;
}

/* The place after `keyword`, if that is a word outside brackets and a name follows; else 0. */
static size_t after_keyword(const FortranStatement *statement, const char *keyword) {
    for (size_t at = 0; at < statement->length;
         at = statement->code[at] == '(' ? statement_skip_brackets(statement, at) : at + 1)
        if (statement_starts_name(statement, at) && text_starts_with(statement->code + at, keyword) &&
            statement_name_end(statement, at) == at + strlen(keyword) &&
            isalpha((unsigned char)statement->code[at + strlen(keyword)]))
            return at + strlen(keyword);
    return 0;
}

static size_t first_parameter(const FortranStatement *statement) {
    const char *code = statement->code, *names = strstr(code, "::");
    if (text_starts_with(code, "parameter("))
        return strlen("parameter(");
    const char *attribute = strstr(code, ",parameter"), *dimension = strstr(code, ",dimension(");
    bool is_list = names && attribute && attribute < names && !(dimension && dimension < names);
    return is_list && text_starts_with(code, "integer") ? (size_t)(names - code) + strlen("::") : 0;
}

static size_t used_module(const FortranStatement *statement) {
    const char *code = statement->code, *colons = strstr(code, "::");
    if (!text_starts_with(code, "use") || text_starts_with(code, "use,intrinsic"))
        return 0;
    return colons ? (size_t)(colons - code) + strlen("::") : strlen("use");
}

/* By how they start. The first row that fits counts. */
static const struct {
    const char *start;
    StatementKind kind;
} keywords[] = {
    {"enddo", STATEMENT_END_DO},
    {"endinterface", STATEMENT_END_INTERFACE},
    {"endsubroutine", STATEMENT_END_UNIT},
    {"endfunction", STATEMENT_END_UNIT},
    {"endprogram", STATEMENT_END_UNIT},
    {"endprocedure", STATEMENT_END_UNIT},
    {"endmodule", STATEMENT_END_UNIT},
    {"endsubmodule", STATEMENT_END_UNIT},
    {"endblockdata", STATEMENT_END_UNIT},
    {"end", STATEMENT_OTHER},
    {"call", STATEMENT_CALL},
    {"program", STATEMENT_PROCEDURE},
    {"subroutine", STATEMENT_PROCEDURE},
    {"submodule(", STATEMENT_SUBMODULE},
    {"blockdata", STATEMENT_OTHER_UNIT},
    {"interface", STATEMENT_INTERFACE},
    {"abstractinterface", STATEMENT_INTERFACE},
    {"include'", STATEMENT_INCLUDE},
    {"include\"", STATEMENT_INCLUDE},
};

StatementHead statement_head(const FortranStatement *statement) {
    const char *code = statement->code;
    StatementHead head = {.start = action_start(statement)};
    size_t target_end = statement_designator_end(statement, head.start);
    if (read_do(statement, &head))
        return head;
    if (target_end > head.start && code[target_end] == '=')
        return (StatementHead){STATEMENT_ASSIGNMENT, head.start, .subject = target_end};
    if (text_equal(code, "end") || text_equal(code, "contains"))
        return (StatementHead){.kind = *code == 'e' ? STATEMENT_END_UNIT : STATEMENT_CONTAINS};
    for (size_t k = 0; k < COUNT_OF(keywords); k++)
        if (text_starts_with(code + head.start, keywords[k].start))
            return (StatementHead){keywords[k].kind, head.start, .subject = head.start + strlen(keywords[k].start)};
    size_t at = after_keyword(statement, "function");
    at = at ? at : after_keyword(statement, "subroutine");
    at = at || !text_starts_with(code, "moduleprocedure") ? at : after_keyword(statement, "procedure");
    if (at)
        return (StatementHead){STATEMENT_PROCEDURE, .subject = at};
    if (text_starts_with(code, "module"))
        return (StatementHead){STATEMENT_MODULE, .subject = strlen("module")};
    if (first_parameter(statement))
        return (StatementHead){STATEMENT_PARAMETERS, .subject = first_parameter(statement)};
    if (used_module(statement))
        return (StatementHead){STATEMENT_USE, .subject = used_module(statement)};
    return head;
}

/* The list of subscripts that has ranges, as the place after its bracket; 0 if there is none. */
static size_t ranged_subscripts(const FortranStatement *statement, size_t at, size_t end) {
    for (; at < end; at = statement->code[at] == '(' ? statement_skip_brackets(statement, at) : at + 1)
        if (statement->code[at] == '(' && statement->code[statement_find(statement, at + 1, ":")] == ':')
            return at + 1;
    return 0;
}

static bool have_same_ranges(const FortranStatement *statement, size_t a, size_t b) {
    for (;;) {
        size_t a_end = statement_find(statement, a, ","), b_end = statement_find(statement, b, ",");
        bool has_range = statement_find(statement, a, ":") < a_end || statement_find(statement, b, ":") < b_end;
        if (has_range && (a_end - a != b_end - b || memcmp(statement->code + a, statement->code + b, a_end - a) != 0))
            return false;
        if (statement->code[a_end] != ',' || statement->code[b_end] != ',')
            return statement->code[a_end] == statement->code[b_end];
        a = a_end + 1;
        b = b_end + 1;
    }
}

bool assignment_is_aligned(const FortranStatement *statement, StatementHead head) {
    const char *code = statement->code;
    size_t length = statement_name_end(statement, head.start) - head.start;
    size_t own = ranged_subscripts(statement, head.start, head.subject);
    bool is_named = false;
    for (size_t at = head.subject; own && at < statement->length; at++) {
        if (!statement_starts_name(statement, at) || statement_name_end(statement, at) != at + length ||
            memcmp(code + at, code + head.start, length) != 0)
            continue;
        size_t other = ranged_subscripts(statement, at, statement_designator_end(statement, at));
        if (other && !have_same_ranges(statement, own, other))
            return false;
        is_named |= other != 0;
    }
    return is_named;
}
