/* steps.h: building rewrite steps, and their text, which is the language of `--with`. */
#pragma once

#include "models/base/error.h"
#include "models/report/step.h"

enum { STEPS_MAX_BYTES = 16384, STEPS_MAX_COUNT = 256 };
/* The largest tile, padding, group or line number. */
#define STEP_MAX_NUMBER INT64_C(2147483647)

/* Appends the steps in `text`, which may be NULL or have none. False, with `err` set, if it is malformed. */
bool steps_parse(Arena *arena, const char *text, StepList *steps, Error *err);

/* `text` with `value` wherever `name` stands for a number, as T does in `tile i=T,j=T/8`. */
const char *steps_substitute(Arena *arena, const char *text, const char *name, int64_t value);

/* Text that parses to the same rewrite; "" for no steps. */
const char *steps_print(Arena *arena, StepList steps);
const char *step_print(Arena *arena, const Step *step);
/* `a`, `i@12:5` or `@12`. */
const char *step_item_name(Arena *arena, const StepItem *item);

/* Adds the item, unless the step has one of that name. */
void step_add(Arena *arena, Step *step, StepItem item);
/* These make a new list, which shares the steps' items. A step without items is not appended. */
StepList steps_append(Arena *arena, StepList steps, Step step);
StepList steps_join(Arena *arena, StepList first, StepList second);

bool steps_include(StepList steps, StepKind kind);
/* A total order, as of strcmp, on steps whose items have ids. Names have no part in it. An interchange comes before a
 * tiling, an outer loop before an inner one, and a larger size before a smaller. */
int steps_compare(StepList a, StepList b);
