/* doubts.h: lowers the certainty of whatever a pragma that is unknown, or not modelled, may bear on. */
#pragma once

#include "analyzer/frontend/source/pragmas.h"
#include "models/nest/nest.h"

/* A pragma in a function bears on the loops around it and under it, and on all that calls the function. One outside
 * functions bears on the rest of its file. */
void doubts_note(Arena *arena, const SourceSet *sources, OpenMP openmp, Nest *nest);
