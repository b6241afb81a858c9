/* pragmas.h: what a pragma asks of loops. */
#pragma once

#include "analyzer/frontend/source/syntax.h"

/* Which OpenMP pragmas the flags turn on. */
typedef enum { OPENMP_UNSAID, OPENMP_OFF, OPENMP_SIMD_ONLY, OPENMP_ON } OpenMP;

typedef struct {
    bool is_openmp;
    bool parallel, simd, reorder;
    bool reorders_onwards; /* for every loop from here to the end of the block or file */
    bool ends_reordering;  /* takes that back */
    const char *collapse;  /* how many nested loops it is for, as written; NULL for one */
    StringList tile_sizes; /* as written */
} Pragma;

/* All is false for a pragma that means nothing to Rafter. */
Pragma pragma_read(Arena *arena, const char *text);
