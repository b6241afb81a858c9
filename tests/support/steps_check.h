/* steps_check.h: what must hold for any text that is given as rewrite steps. */
#pragma once

#include "models/nest/nest.h"
#include "models/report/step.h"

/* Aborts if `text` is malformed. */
StepList steps_of(Arena *arena, const char *text);

/* A small imperfect nest, built without the front end: loops i, j and k, an accumulator, and arrays a, b and c. */
const Nest *steps_check_nest(Arena *arena);

/* What is wrong with the way that `text` is handled, or NULL: it must be refused with a message, or be applied and
 * print back to the same rewrite. */
const char *steps_text_flaw(const Nest *nest, const char *text, bool *applied);
