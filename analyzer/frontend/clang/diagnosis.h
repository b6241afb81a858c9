/* diagnosis.h: what to make of a run of Clang that failed. */
#pragma once

#include "analyzer/system/process.h"

/* The first line of the form `PLACE: error: MESSAGE`. Returns the message, or NULL; sets `loc` if it has a place. */
const char *diagnose_first_error(Arena *arena, const char *messages, SourceLoc *loc);

/* Sets `err` to the first error, with its place and a remedy, and returns false. */
bool diagnose_failure(Arena *arena, const char *path, const ProcessResult *result, Error *err);

/* Clang's messages without that first error's own line and the count at the end; NULL if nothing is left. */
const char *diagnose_details(Arena *arena, const char *messages);

/* Takes out of `flags` those that Clang's messages refuse, puts the nearest processor in place of an unknown one, and
 * adds to `dropped` those that could matter. Returns whether any was refused. */
bool diagnose_drop_refused(Arena *arena, const char *messages, StringList *flags, StringList *dropped);
