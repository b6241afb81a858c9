/* comparison.h: what `compare` and `tune` print as JSON and CSV. text/text.h has their table. */
#pragma once

#include "analyzer/report/view.h"
#include "models/base/text.h"
#include "models/search/comparison.h"

/* { "schema", "variants", "conclusions" }. A variant is a function's object with a few more fields. */
void comparison_write_json(Text *out, const Comparison *comparison, const View *view);

/* A row for each variant. */
void comparison_write_csv(Text *out, const Comparison *comparison, const View *view);

/* A sentence on how each target is taken to run, if the targets differ in their schedule or in how much of each is in
 * use, which a speed-up from one to another then includes. Otherwise NULL. */
const char *comparison_unlike_conditions(Arena *arena, const Comparison *comparison);

/* The names of the levels that any variant has. Main memory is last, and stands for each target's own. */
StringList comparison_levels(Arena *arena, const Comparison *comparison);
/* The variant's figures for one of those; NULL if its target has no such level. */
const LevelCost *comparison_level(const Variant *variant, const StringList *levels, size_t index);
