/* loops.h: finds a loop of the source in a compiler's output. */
#pragma once

#include "analyzer/built/compilers.h"

/* An output, with its instructions and remarks by the line that they belong to. */
typedef struct {
    UnitOutput output;
    Map files;        /* from a name to the one copy of it that is a key of the others */
    Map instructions; /* from a file and a line */
    Map remarks;
} IndexedOutput;

void loops_index(Arena *arena, IndexedOutput *indexed);
/* `around` is the loop that holds `node`, or NULL. Of several copies, those in the function `symbol` are taken first.
 * False if the compiler made no code of it. */
bool loops_find(Arena *arena, const IndexedOutput *indexed, const char *symbol, const Node *node, const Node *around,
                BuiltLoop *loop);
