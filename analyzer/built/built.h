/* built.h: reads what each function's own build makes of it, from the compiler's output (docs/builds.md). */
#pragma once

#include "analyzer/frontend/frontend.h"
#include "models/options/build.h"
#include "models/target/target.h"

/* For each of the front end's functions, its build; or NULL where neither `--compiler` nor an `-O` flag names one. Each
 * file with a costly loop is compiled once. NULL, with `err` set, if `--compiler` names no compiler that is known. */
const Build *const *builds_read(Arena *arena, const Frontend *frontend, const Target *target, Error *err);
