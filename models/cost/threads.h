/* threads.h: how many threads run each loop, and which loop's iterations they share. */
#pragma once

#include "models/cost/machine.h"
#include "models/cost/outline.h"

/* The most threads that any loop gets. `asked` is as in AnalysisOptions. It needs no counts, so caches can be chosen
 * before anything is measured. */
int threads_most(const Outline *outline, const Machine *machine, int asked);

/* Sets each scope's `threads` and `team`. Needs the outline's counts and chains. */
void threads_assign(Outline *outline, const Machine *machine, int asked);

/* Whether `scope` is or holds a loop that the source marks as parallel. */
bool threads_are_marked(const Scope *scope);
/* Where the source does not say, threads share the outermost loop that is no sequence, or else the innermost. */
bool threads_can_share(const Scope *scope);
