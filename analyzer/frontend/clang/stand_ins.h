/* stand_ins.h: the headers in stand_ins/, which a C++ file is read with. They put plain loops in the place of a
 * library's dispatch, whose meaning is documented but whose code goes through a runtime. */
#pragma once

#include "analyzer/frontend/driver/driver.h"

/* `compilation` with those headers before all others. */
Compilation stand_ins_add(Arena *arena, const Compilation *compilation);

/* Whether they may be what made the compiler fail with these messages. */
bool stand_ins_may_explain(const char *messages);
/* Where a text must lie to be found as the header `name`. */
const char *stand_ins_path(Arena *arena, const char *name);
