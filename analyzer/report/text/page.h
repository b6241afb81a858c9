/* page.h: the parts of the text format, and the page that they write on. */
#pragma once

#include "analyzer/report/table.h"
#include "analyzer/report/view.h"
#include "models/base/map.h"
#include "models/report/report.h"

enum { PAGE_INDENT = 2 };

typedef struct {
    Arena *arena;
    Text *out;
    const View *view;
} Page;

/* `text` made safe for the terminal, in this ink. */
const char *page_ink(const Page *page, Ink ink, const char *text);
Ink page_bound_ink(Bound bound);
/* `lead`, already inked and possibly empty, then `text`, wrapped to the page; with its newline. */
const char *page_paragraph(const Page *page, int indent, const char *lead, const char *text);
__attribute__((format(printf, 3, 4))) void page_print(const Page *page, int indent, const char *format, ...);
/* A blank line, then a title. */
void page_heading(const Page *page, const char *title);
Table page_table(const Page *page, int indent);
/* "assumed: line 7: MESSAGE; REMEDY", as a paragraph. */
const char *page_note(const Page *page, const Note *note, const char *current_file);

/* A function's name and place, then `sizes`, as a paragraph. */
const char *page_title(const Page *page, const FunctionReport *function, const char *sizes);
/* Paragraphs, or "": on the steps that were applied to it; on the data that does not fit its target. */
const char *page_rewrite(const Page *page, const FunctionReport *function);
const char *page_misfits(const Page *page, const FunctionReport *function);

/* profile.c: a program's costliest nests, its communication and the sizes to give; and the lines that end a report
 * which shows no functions. */
void profile_write(const Page *page, const Report *report);
void profile_write_closing(const Page *page, const Report *report);
void profile_write_communication(const Page *page, const FunctionReport *function);

/* loops.c: the table of loops, which several functions of one target may share. */
typedef struct {
    Table table;
    StringList level_names;
    int usual_threads; /* a loop that runs on another number of cores says so */
    Map own_loops;     /* the places of the loops that have a row under the function that they are written in */
} LoopTable;
LoopTable loops_table(const Page *page, const FunctionReport *const *functions, size_t count);
void loops_add(const Page *page, LoopTable *loops, const FunctionReport *function);
void loops_write_legend(const Page *page, const FunctionReport *const *functions, size_t count);

/* kernels.c: the launches of a GPU kernel or of its host, and the copies. */
void kernels_write(const Page *page, const FunctionReport *function);

/* plot.c: the roofline, with the nests of these functions on it. Nothing, if none of them has a place. */
void plot_write(const Page *page, const FunctionReport *const *functions, size_t count);

/* io_bounds.c: the I/O lower bounds, under --explain or --curve, and the curve. */
void io_bounds_write(const Page *page, const FunctionReport *function);
