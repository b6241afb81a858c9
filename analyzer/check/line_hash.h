/* line_hash.h: the fingerprint by which GitHub's code scanning follows a result from one commit to the next. */
#pragma once

#include "models/base/error.h"
#include "models/base/map.h"

/* `HASH:OCCURRENCE` for the line at `loc`, as GitHub's upload action works it out; NULL if the file cannot be read or
 * has no such line. `files` starts zeroed, and keeps each file's hashes. */
const char *line_hash(Arena *arena, Map *files, SourceLoc loc);
