/* fortran.h: what ir_import needs to know of a Fortran file, beside its bitcode. */
#pragma once

#include "models/base/map.h"
#include "models/base/vec.h"

/* How a name is written from this line on. */
typedef struct {
    int line;
    const char *text;
} NameSpelling;
typedef VEC(NameSpelling) NameSpellings;

typedef struct {
    const char *symbols; /* Flang's dump of them: see declarations.h */
    const char *path;    /* under which the file's places are reported */
    const char *mirror;  /* the folder that held the copies which were compiled, under their absolute paths */
    Map spellings;       /* by the name in lower case: its NameSpellings, in order */
    /* By line: the assignments there name their target on the right only with the same ranges of subscripts. */
    Map aligned_lines;
} FortranSource;

/* `_QMgridPstep` is `step`, and so is `step_`. */
const char *fortran_name_in_symbol(Arena *arena, const char *symbol);
