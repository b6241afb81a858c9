/* foresight.h: a guess at a file's OpenMP constructs, from its lines alone.
 *
 * Markers need the index, and waiting for it would mean compiling twice. So the first compilation marks the constructs
 * that are guessed, and is kept if the index then bears them out. A wrong guess costs only time. */
#pragma once

#include "analyzer/frontend/driver/driver.h"
#include "analyzer/frontend/source/syntax.h"

/* The file, with a directive for each line that looks like a construct; NULL if there is none. */
const SourceSet *foresee_constructs(Arena *arena, const SourceText *plain);
/* The same for Fortran, whose index needs no compilation. */
const SourceSet *foresee_by_index(Arena *arena, const Compilation *compilation, const SourceText *plain);

/* Whether marking the foreseen constructs gave the code that marking those of the index would. */
bool foresight_holds(Arena *arena, const SourceSet *foreseen, const SourceSet *indexed, const SourceText *main);
