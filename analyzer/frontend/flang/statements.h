/* statements.h: Fortran text in free or fixed form, as statements without comments, continuations or blanks. */
#pragma once

#include "analyzer/frontend/source/syntax.h"

/* Fixed form: the columns before a statement, and the last that counts unless a flag says otherwise. */
enum { FIXED_MARGIN = 6, FIXED_COLUMNS = 72 };

typedef struct {
    bool is_fixed;
    int columns;     /* that count in fixed form; 0 for all */
    bool has_openmp; /* lines that start with `!$ ` are code */
} SourceForm;

typedef struct {
    const char *code;      /* in lower case, without its label and its blanks; a text is only its quotes */
    const size_t *offsets; /* of each character of `code` in the file */
    size_t length;
    int label;
    int line;    /* as a compiler reports it */
    Range whole; /* from its label */
} FortranStatement;
typedef VEC(FortranStatement) FortranStatementList;
typedef VEC(Range) RangeList;

struct FortranText {
    SourceForm form;
    FortranStatementList statements;
    RangeList comments;     /* each from its `!` or `C` to the end of the line */
    RangeList preprocessor; /* lines that start with `#` */
    RangeList ignored;      /* what lies past the last column, and the `!$` of lines that are code */
};

/* Lines in `skipped`, which is in order, are passed over. */
FortranText fortran_text_read(Arena *arena, const SourceText *source, SourceForm form, const RangeList *skipped);

/* These take and give places in a statement's `code`. */

/* Past the name that starts at `at`, which a blank in the file ends too. */
size_t statement_name_end(const FortranStatement *statement, size_t at);
bool statement_starts_name(const FortranStatement *statement, size_t at);
/* The first of `stops` from `at` on that is outside any brackets; or the bracket that closes around `at`; or the end.
 */
size_t statement_find(const FortranStatement *statement, size_t at, const char *stops);
/* Past the bracket that closes the one at `at`. */
size_t statement_skip_brackets(const FortranStatement *statement, size_t at);
Range statement_range(const FortranStatement *statement, size_t start, size_t end);
