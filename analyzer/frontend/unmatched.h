/* unmatched.h: errors for the names that a user gave and that nothing in the files has. For the front end's own use. */
#pragma once

#include "analyzer/frontend/unit.h"

typedef VEC(TranslationUnit *) UnitList;

void unmatched_function(Arena *arena, const UnitList *units, const IrProgram *program, const char *wanted, Error *err);

/* What the settings and the steps name and the result lacks: functions, sizes, loops, arrays, and the files of lines,
 * "" standing for any file. None if there are no units. */
StringList unmatched_words(Arena *arena, const UnitList *units, const Frontend *result);

/* Adds to the result's errors each template, size, loop or branch that was named in vain. If the request itself
 * named it, the functions are taken out: their figures would not be the ones asked for. */
void unmatched_report(Arena *arena, const FrontendRequest *request, const UnitList *units, Frontend *result);
