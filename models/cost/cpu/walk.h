/* walk.h: the way that one access moves through memory, as a prefetcher and a TLB see it. */
#pragma once

#include "models/cost/outline.h"
#include "models/target/target.h"

/* Whether each iteration of its inner loop lands on a distant line. */
bool walk_jumps(const Target *target, const Site *access, double line_bytes);

/* The bytes that it walks through in order before it jumps elsewhere; infinite if it never does. A prefetcher follows
 * small gaps, and a few such streams side by side. */
double walk_run_bytes(const Target *target, const Site *access, double line_bytes);

/* Whether an innermost loop takes turns with others, and they have more streams than a prefetcher keeps track of. Each
 * of its runs then starts its streams anew. */
bool walk_is_interrupted(const Target *target, const Outline *outline, const Scope *loop);

/* How often in one call it comes to a page that is not among the last `entries` that it touched. */
double walk_page_misses(const Site *access, double page_bytes, double entries);
