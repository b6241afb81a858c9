/* set_up.h: which nests prepare or check a program's work, and are not that work. */
#pragma once

#include "analyzer/advice/subjects.h"

/* It loads nothing, or neither stores, computes nor searches far and wide. */
bool set_up_only_fills_or_prints(const Cost *cost);

/* Whether its loop with most time of its own also reads, prints or draws random numbers. The model has no time for
 * such calls, and they take most of it. */
bool set_up_is_held_by_effects(const LoopReport *loop);

/* The innermost function around the nest that is named like one that initialises, or, if the subject `goes_by_name`,
 * like one that reads, writes or checks; or NULL. */
const char *set_up_by_name(const Subject *subject);
