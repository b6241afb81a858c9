/* reason.h: why one variant is faster than another, and why none is, in words. */
#pragma once

#include "models/report/report.h"

/* What `fast` does better where `slow` loses its time, and what holds it in turn. Starts with "it". */
const char *reason_faster(Arena *arena, const FunctionReport *fast, const FunctionReport *slow);

/* Why no loop order, tiling or padding speeds `original` up. `obstacle` is what forbade the most promising, or NULL. */
const char *reason_nothing_helps(Arena *arena, const FunctionReport *original, const char *obstacle);

/* How far its traffic below each cache is from the least that any order could have. `report` has I/O lower bounds. */
const char *reason_room_left(Arena *arena, const FunctionReport *report);
