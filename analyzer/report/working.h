/* working.h: the working behind a function's or a loop's figures, as titled paragraphs and tables. */
#pragma once

#include "analyzer/report/table.h"
#include "models/report/report.h"

typedef struct {
    const char *title;
    Table table; /* with no cells if there is none */
    StringList paragraphs;
    bool lists_sizes, describes_launch;
} Section;
typedef VEC(Section) SectionList;

/* That of `loop`, or with NULL of the whole function. The tables are inked for `terminal`, which is borrowed. */
SectionList working_sections(Arena *arena, const Terminal *terminal, const FunctionReport *function,
                             const LoopReport *loop);
