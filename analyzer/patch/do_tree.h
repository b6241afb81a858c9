/* do_tree.h: a Fortran nest as a tree of `do` loops and other statements, read from its lines and written back. */
#pragma once

#include "analyzer/frontend/flang/kinds.h"
#include "models/base/text.h"

typedef struct DoItem DoItem;
typedef VEC(DoItem *) DoBlock;

/* do variable = first, last, step */
typedef struct {
    const char *variable, *first; /* `variable` is NULL for a loop that counts none */
    StringList lasts;             /* the loop ends at the nearest */
    const char *step;             /* NULL if it is left out */
} DoControl;

/* Lines have no endings. */
struct DoItem {
    const FortranStatement *statement; /* of a loop, its `do` */
    const char *text;                  /* that statement on one line, as spelled; of a loop, what follows `do` */
    StringList above;                  /* the comments, directives and blank lines before it */
    StringList lines;                  /* as they stand in the source */
    const char *comment;               /* what ends those lines, or NULL */
    bool is_fresh;                     /* it is to be written from `text` or `control`, and not from `lines` */
    bool shares_line;                  /* with another statement, so the first of them has the line */
    int depth;                         /* that it had in the source */
    /* Of a loop; otherwise zero: */
    bool is_loop;
    DoControl control;
    const char *name; /* of the construct, or NULL */
    DoBlock body;
    StringList before_end, end_lines, below; /* `below` has the directives that end with it */
    const char *end_comment;
    bool has_exit, has_cycle;
    const LoopSyntax *syntax; /* NULL for a loop over tiles */
    size_t id;                /* of its node, plus one; 0 until a rewrite names it */
};

/* An outermost loop that some step moves. */
typedef struct {
    Arena *arena;
    const SourceText *source;
    Range range; /* whole lines, from the comments before it */
    DoBlock block;
    const char *indent, *step; /* of its first line, and for each level */
    bool is_upper_case, joins_end_do;
    int outer_label; /* at which it ends, if a loop around it does too; else 0 */
} DoTree;

/* False, with `err` set, if the loop holds a jump, a line of the preprocessor or anything else that cannot move. */
bool do_tree_read(Arena *arena, const SourceText *source, const LoopSyntax *loop, DoTree *tree, Error *err);

/* The name of the directive that the comment line is, in lower case and without blanks: `omp`, `dir`; "" for `!$ `, and
 * NULL for any other comment. `*rest` gets what follows, in the same way. */
const char *do_line_sentinel(Arena *arena, const char *line, const char **rest);

/* The part of a statement between two places in its code, as it is spelled, on one line. */
const char *do_spelled(Arena *arena, const SourceText *source, const FortranStatement *statement, size_t start,
                       size_t end);
/* The blanks before a statement's first word, with more in place of a label. */
const char *do_indent(Arena *arena, const SourceText *source, const FortranStatement *statement);

/* The next name in `text`, other than a component's; NULL if there is none. `*length` gets its length. */
const char *do_next_name(const char *text, size_t *length);
bool do_mentions(const char *text, const char *name);
/* All the items of `block`, at any depth, each loop before its body. */
DoBlock do_flatten(Arena *arena, const DoBlock *block);

/* do_write.c */

/* The tree's lines, each with the file's own ending. */
const char *do_tree_write(const DoTree *tree);
/* One statement, continued where the form's lines are too short for it. */
const char *do_statement_write(const DoTree *tree, const char *indent, const char *text);
/* `word` in the case of the nest's keywords. */
const char *do_keyword(const DoTree *tree, const char *word);
/* What follows `do`. */
const char *do_control_text(const DoTree *tree, const DoControl *control);
