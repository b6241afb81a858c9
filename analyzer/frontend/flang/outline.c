#include "analyzer/frontend/flang/outline.h"

#include "models/base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { NO_FUNCTION = -1, DEFAULT_INTEGER_BITS = 31, LONG_INTEGER_BITS = 63 };

typedef struct {
    int function; /* among the source's; or NO_FUNCTION */
    size_t first_constant;
} OpenUnit;

typedef struct {
    size_t loop;
    int end_label;
} OpenDo;

typedef struct {
    Arena *arena;
    SourceText *source;
    VEC(OpenUnit) units;
    VEC(OpenDo) loops;
    int interfaces;
} OutlineReader;

static const char *spelled(const OutlineReader *r, const FortranStatement *statement, size_t at) {
    return source_copy(r->arena, r->source, statement_range(statement, at, statement_name_end(statement, at)));
}

/* Units */

static void open_unit(OutlineReader *r, const FortranStatement *statement, const char *name, size_t name_at) {
    OpenUnit unit = {NO_FUNCTION, r->source->constants.count};
    if (name && !r->interfaces) {
        unit.function = (int)r->source->functions.count;
        VEC_PUSH(r->arena, r->source->functions,
                 (FunctionSyntax){name, {statement->whole.start, r->source->length}, .name_at = name_at});
    }
    VEC_PUSH(r->arena, r->units, unit);
}

static void close_unit(OutlineReader *r, const FortranStatement *statement) {
    if (r->units.count && VEC_LAST(r->units).function != NO_FUNCTION)
        r->source->functions.items[VEC_LAST(r->units).function].whole.end = statement->whole.end;
    r->units.count -= r->units.count > 0;
    r->loops.count = 0;
}

/* Its internal procedures use a host's constants as they would a module's. */
static void share_constants(const OutlineReader *r) {
    for (size_t k = r->units.count ? VEC_LAST(r->units).first_constant : 0; k < r->source->constants.count; k++)
        r->source->constants.items[k].is_local = false;
}

/* Loops */

static void open_loop(OutlineReader *r, const FortranStatement *statement, StatementHead head) {
    LoopSyntax loop = {.whole = statement->whole, .body = {statement->whole.end, statement->whole.end}};
    size_t equals = statement_find(statement, head.subject, "=");
    if (statement->code[equals]) {
        size_t first_end = statement_find(statement, equals, ","),
               last_end = statement_find(statement, first_end + 1, ",");
        loop.is_plain_for = true;
        loop.variable = spelled(r, statement, head.subject);
        loop.init = statement_range(statement, head.subject, first_end);
        loop.first_value = statement_range(statement, equals + 1, first_end);
        loop.condition = statement_range(statement, first_end + 1, last_end);
        loop.step = statement_range(statement, last_end + 1, statement->length);
    }
    VEC_PUSH(r->arena, r->loops, (OpenDo){r->source->loops.count, head.end_label});
    VEC_PUSH(r->arena, r->source->loops, loop);
}

/* Several loops may end at one label. */
static void close_loops(OutlineReader *r, const FortranStatement *statement, bool is_end_do) {
    bool ends_nothing_else = is_end_do || text_equal(statement->code, "continue");
    while (r->loops.count &&
           (VEC_LAST(r->loops).end_label ? VEC_LAST(r->loops).end_label == statement->label : is_end_do)) {
        LoopSyntax *loop = &r->source->loops.items[r->loops.items[--r->loops.count].loop];
        loop->whole.end = statement->whole.end;
        loop->body.end = ends_nothing_else ? statement->whole.start : statement->whole.end;
        is_end_do = false;
    }
}

/* Constants and accesses */

static void read_parameters(OutlineReader *r, const FortranStatement *statement, size_t at) {
    bool has_kind = text_starts_with(statement->code, "integer(") || text_starts_with(statement->code, "integer*");
    for (size_t end; at < statement->length && isalpha((unsigned char)statement->code[at]); at = end + 1) {
        size_t equals = statement_name_end(statement, at);
        end = statement_find(statement, at, ",");
        if (statement->code[equals] == '=' && !strchr("'\".[", statement->code[equals + 1]))
            VEC_PUSH(r->arena, r->source->constants,
                     (ConstantSyntax){CONSTANT_VARIABLE, spelled(r, statement, at),
                                      r->units.count && VEC_LAST(r->units).function != NO_FUNCTION,
                                      .value = statement_range(statement, equals + 1, end),
                                      .value_bits = has_kind ? LONG_INTEGER_BITS : DEFAULT_INTEGER_BITS});
    }
}

/* Each variable or function between two places, those among its subscripts before it. */
static void read_references(OutlineReader *r, const FortranStatement *statement, Range part, size_t point,
                            size_t assigned) {
    for (size_t at = part.start; at < part.end; at++) {
        if (!statement_starts_name(statement, at) ||
            (at && strchr("%.", statement->code[at - 1]) &&
             statement->code[statement_name_end(statement, at)] != '(') ||
            (at && statement->code[at - 1] == '%'))
            continue;
        size_t end = statement_designator_end(statement, at);
        read_references(r, statement, (Range){statement_name_end(statement, at), end}, point, SIZE_MAX);
        VEC_PUSH(r->arena, r->source->accesses,
                 (AccessSyntax){statement_range(statement, at, end), point, .is_assigned = at == assigned});
        at = end - 1;
    }
}

static void read_accesses(OutlineReader *r, const FortranStatement *statement, StatementHead head) {
    enum { LONGEST_STATEMENT = 4000 };
    bool is_action = head.start && statement->code[head.start - 1] == ')';
    size_t start = is_action ? head.start : 0;
    if (statement->length > LONGEST_STATEMENT || strstr(statement->code, "::"))
        return;
    read_references(r, statement, (Range){0, start}, statement->whole.start, SIZE_MAX);
    read_references(r, statement, (Range){start, statement->length},
                    is_action ? statement->offsets[start] : statement->whole.start,
                    head.kind == STATEMENT_ASSIGNMENT ? head.start : SIZE_MAX);
}

static void read_statement(OutlineReader *r, const FortranStatement *statement, bool is_included) {
    StatementHead head = statement_head(statement);
    bool is_listed = r->interfaces && text_starts_with(statement->code, "moduleprocedure");
    bool starts_unit = head.kind >= STATEMENT_PROCEDURE && head.kind <= STATEMENT_OTHER_UNIT;
    if (head.kind == STATEMENT_PROCEDURE && !is_listed && head.subject < statement->length)
        open_unit(r, statement, spelled(r, statement, head.subject), statement->offsets[head.subject]);
    else if (starts_unit && !is_listed)
        open_unit(r, statement, NULL, 0);
    else if (!r->units.count && !is_included && head.kind != STATEMENT_INCLUDE)
        open_unit(r, statement, "main", statement->whole.start);
    r->interfaces += (head.kind == STATEMENT_INTERFACE) - (head.kind == STATEMENT_END_INTERFACE && r->interfaces);
    if (head.kind == STATEMENT_END_UNIT)
        close_unit(r, statement);
    else if (head.kind == STATEMENT_CONTAINS)
        share_constants(r);
    else if (head.kind == STATEMENT_PARAMETERS)
        read_parameters(r, statement, head.subject);
    else if (head.kind <= STATEMENT_DO)
        read_accesses(r, statement, head);
    if (head.kind == STATEMENT_DO)
        open_loop(r, statement, head);
    else
        close_loops(r, statement, head.kind == STATEMENT_END_DO);
}

/* The preprocessor's lines */

static void read_macro(const OutlineReader *r, Range line, const char *name) {
    const char *text = r->source->text, *value = name;
    while (is_word_character(*value))
        value++;
    size_t length = (size_t)(value - name);
    bool takes_arguments = *value == '(';
    value += strspn(value, " \t");
    Range range = {(size_t)(value - text), (size_t)(value - text) + strcspn(value, "!\r\n")};
    if (length && !takes_arguments && range.start < line.end && isdigit((unsigned char)value[strspn(value, "( ")]))
        VEC_PUSH(r->arena, r->source->constants,
                 (ConstantSyntax){CONSTANT_MACRO, arena_strndup(r->arena, name, length), .value = range,
                                  .value_bits = LONG_INTEGER_BITS});
}

static void read_renumbering(const OutlineReader *r, Range line, const char *number) {
    SourceText *source = r->source;
    char *rest;
    Renumbering renumbering = {source_loc(source, line.end).line + 1, (int)strtol(number, &rest, 10),
                               source->renumberings.count ? VEC_LAST(source->renumberings).file : source->path};
    rest += strspn(rest, " \t");
    if (*rest == '"')
        renumbering.file = arena_strndup(r->arena, rest + 1, strcspn(rest + 1, "\"\n"));
    VEC_PUSH(r->arena, source->renumberings, renumbering);
}

void outline_read(Arena *arena, const FortranText *text, SourceText *source) {
    OutlineReader r = {arena, .source = source};
    source->fortran = arena_copy(arena, text, sizeof *text);
    bool is_included = true;
    VEC_EACH (statement, text->statements)
        is_included = is_included && statement_head(statement).kind != STATEMENT_END_UNIT;
    VEC_EACH (statement, text->statements)
        read_statement(&r, statement, is_included);
    VEC_EACH (line, text->preprocessor) {
        const char *word = source->text + line->start + 1, *rest;
        word += strspn(word, " \t");
        rest = word + strcspn(word, " \t\r\n");
        rest += strspn(rest, " \t");
        if (text_starts_with(word, "define"))
            read_macro(&r, *line, rest);
        else if (text_starts_with(word, "line") || isdigit((unsigned char)*word))
            read_renumbering(&r, *line, isdigit((unsigned char)*word) ? word : rest);
    }
}
