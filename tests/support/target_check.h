/* target_check.h: what must hold of every target, and of the loader on any text at all. */
#pragma once

#include "models/target/target.h"

/* Each returns NULL, or what is wrong. */

/* The promises of target.h. */
const char *target_flaw(const Target *target);
/* Figures, their provenance, and the levels' traits. Names and files do not count. */
const char *target_difference(Arena *arena, const Target *a, const Target *b);
/* The text is refused with a place and a remedy, or else gives a sound target that survives being written and read. */
const char *target_text_flaw(Arena *arena, const char *text, size_t length, bool *loaded);
