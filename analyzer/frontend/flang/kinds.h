/* kinds.h: what kind of statement one is, as far as an index needs to know. */
#pragma once

#include "analyzer/frontend/flang/statements.h"

typedef enum {
    STATEMENT_OTHER,
    STATEMENT_ASSIGNMENT,
    STATEMENT_CALL,
    STATEMENT_DO,
    STATEMENT_END_DO,
    STATEMENT_PROCEDURE, /* or a program */
    STATEMENT_MODULE,
    STATEMENT_SUBMODULE,
    STATEMENT_OTHER_UNIT,
    STATEMENT_END_UNIT,
    STATEMENT_CONTAINS,
    STATEMENT_INTERFACE,
    STATEMENT_END_INTERFACE,
    STATEMENT_USE,
    STATEMENT_INCLUDE,
    STATEMENT_PARAMETERS, /* of integers, or of types that it does not say */
} StatementKind;

/* Places are in the statement's `code`. */
typedef struct {
    StatementKind kind;
    size_t start; /* past a construct's name, and past an `if`, `where` or `forall` that it is the action of */
    /* The name that it defines, uses or calls; the first parameter; what follows a `do` and its label; the `=` of an
     * assignment; or a submodule's parent. */
    size_t subject;
    int end_label; /* of a `do` */
} StatementHead;

StatementHead statement_head(const FortranStatement *statement);
/* The name at `at`, in lower case. */
const char *statement_name(Arena *arena, const FortranStatement *statement, size_t at);

/* Past the variable, with its subscripts and components, that starts at `at`. */
size_t statement_designator_end(const FortranStatement *statement, size_t at);
/* Whether the assignment's right side has its target only with the same ranges of subscripts, so that no element is
 * read after another has taken its place. */
bool assignment_is_aligned(const FortranStatement *statement, StatementHead head);
