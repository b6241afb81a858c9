/* inputs.h: what a function takes from outside and its figures leave open: its free sizes and its communication. */
#pragma once

#include "models/report/report.h"

/* Fills `free_sizes` and `communication` from the rest of the report. A size's influence is the expected time of the
 * loops that it bounds, summed, which is about how fast the total grows with it; no other sizes are tried. */
void inputs_fill(Arena *arena, FunctionReport *report);
