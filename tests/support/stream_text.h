/* stream_text.h: streams for tests, written as words or made up at random.
 *
 *     for i 0 99  for j 0 i,49  if j-2  load a 8 100i+j  store b 4 j  end end end
 *
 * `for` takes a letter and lists of lower and upper bounds, both included. `if` holds where its form is >= 0. `load`,
 * `store` and `stream` (a non-temporal store) take an array's letter, an element's bytes and an index. */
#pragma once

#include "models/base/random.h"
#include "models/lower/stream.h"

/* Array `a` is number 0. Loops and accesses are nodes of their own. */
__attribute__((format(printf, 2, 3))) Stream stream_from_text(Arena *arena, const char *format, ...);

/* A few nests of boxes, triangles, bands and tiles over shared arrays, with about `accesses` accesses in all. */
const char *random_stream_text(Arena *arena, Random *random, double accesses);
