/* formulas.h: FLOPs, footprint and best intensity as formulas in the user's names.
 *
 * Each is guessed from the nest's smoothed bounds and then checked against exact figures at up to four sets of sizes.
 * It is exact if it gives every one of them. Otherwise its leading terms are given, marked as such, if they come near;
 * and otherwise there is no formula. Footprints are in whole lines, so their formulas are always leading-order. */
#pragma once

#include "models/report/report.h"

/* Sets the formulas of the function and of each loop. Footprints were measured in lines of `line_bytes`. */
void formulas_fill(Arena *arena, FunctionReport *report, int64_t line_bytes);
