/* registers.h: the loads and stores that are left once values are kept in registers.
 *
 * An address is loaded at most once and stored at most once in an iteration, and not loaded after it was stored. If it
 * does not change in the innermost loop around it, the same goes for a whole run of that loop. */
#pragma once

#include "models/count/measure.h"

/* Whether some access directly in `loop` has the same address in every iteration. */
bool registers_hold_any(const Loop *loop);

/* Sets the register traffic of `nodes` from their runs. `iterating_runs` are a loop's runs that are not empty. */
void registers_charge(Arena *arena, const Nest *nest, const Count *iterating_runs, NodeMeasure *nodes);
