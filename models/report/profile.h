/* profile.h: a function's time by source nest, as a sampling profiler would give it. */
#pragma once

#include "models/report/report.h"

/* Costliest first; the shares add up to 1. It is empty if no time is known. */
Profile profile_of(Arena *arena, const FunctionReport *entry);

/* Where one call of one nest takes most of the profile, which is not empty: the entry as if it were that nest alone.
 * Otherwise NULL. */
const FunctionReport *profile_main_nest(Arena *arena, const Report *report);
