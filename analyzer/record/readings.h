/* readings.h: from the counters of a run to the settings that a record holds. What never ran is left out. */
#pragma once

#include "analyzer/record/counters.h"

/* The most frequent callee of each indirect call. */
SettingList readings_of_calls(Arena *arena, const Frontend *frontend, const RunCounters *counters);

/* Appends what the nests of `frontend` leave open, and the basis of each trip count that could grow. */
void readings_add(Arena *arena, const Frontend *frontend, const RunCounters *counters, SettingList *settings);
