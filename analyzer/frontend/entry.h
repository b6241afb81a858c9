/* entry.h: which functions a program's entry stands for, so that they need no analysis of their own. */
#pragma once

#include "analyzer/frontend/unmatched.h"

typedef enum {
    STANDING_ENTRY,
    STANDING_COVERED,   /* the entry's nest holds it */
    STANDING_UNREACHED, /* it does not */
    STANDING_SET_APART, /* the user gave it a size, or a flag for one of its lines, that the entry does not take */
} EntryStanding;

/* One for each of the front end's functions. All are unreached if there is no entry with a loop, or if its extraction
 * stopped at a limit before it met most of them. */
const EntryStanding *entry_standings(Arena *arena, const Frontend *frontend);

/* A copy of the front end with only the functions whose standing is among `kept`, which has a bit for each. */
const Frontend *entry_part(Arena *arena, const Frontend *frontend, const EntryStanding *standings, unsigned kept);

/* Before the others are extracted: the names of the functions that are sure to be covered. There are none if a setting
 * might be meant for one of them. */
Map entry_covered(Arena *arena, const SourceFunction *entry, const UnitList *units);
