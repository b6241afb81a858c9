/* copies.h: a rewrite of a function that has inlined a helper several times, taken apart by those copies. */
#pragma once

#include "models/rewrite/rewrite.h"

typedef VEC(Rewrite) RewriteList;

/* At least one. Of each loop in the source, the k-th has the reshapes of the k-th copy in `original`, or of the last if
 * there are fewer. A copy that was left alone has none. */
RewriteList copies_of_rewrite(Arena *arena, const Nest *original, const Rewrite *rewrite);
