/* do_loops.h: `order` and `tile`, repeated on Fortran's `do` loops. */
#pragma once

#include "analyzer/patch/patch.h"

/* As patch_edits, for a rewrite that is legal; but the edits are in no order. */
bool patch_do_loops(Arena *arena, const SourceSet *sources, const Nest *original, const Rewrite *rewrite,
                    PatchEditList *edits, Error *err);
