/* threads.h: how many threads run each loop, and which loop's iterations they share. */
#pragma once

#include "models/cost/machine.h"
#include "models/cost/outline.h"

/* `bindings` with OpenMP's default team: `asked`, which is as in AnalysisOptions, or else all of one rank's cores. */
const Bindings *threads_bind(Arena *arena, const Nest *nest, const Bindings *bindings, const Machine *machine,
                             int asked);

/* The most threads that any loop gets. It needs no counts, so caches can be chosen
 * before anything is measured. */
int threads_most(const Outline *outline, const Machine *machine, int asked);

/* Sets each scope's `threads` and `team`. Needs the outline's counts and chains. */
void threads_assign(Outline *outline, const Machine *machine, int asked);

/* Whether `scope` is or holds a loop whose threads the source decides. */
bool threads_are_marked(const Scope *scope);
/* The loop inside whose iterations are shared out together with those of the loop `scope`, or NULL. */
const Scope *threads_collapsed(const Scope *scope);
/* Whether the code is tuned, and the source does not say how this very loop is shared. The threads then share the
 * independent loops inside it too, and take their iterations as they come. */
bool threads_are_dealt(const Scope *team);
/* How many iterations there are to share, in one run of the loop. */
double threads_shared_trips(const Scope *team);
/* How many of those a thread takes at a time; 1 unless the source says. */
double threads_chunk(const Scope *team, const Bindings *bindings);
/* Where the source does not say, threads share the outermost loop that is no sequence, or else the innermost. */
bool threads_can_share(const Scope *scope);
/* Whether each thread of `team` touches as much of its own copy of the array with this index as all iterations do. */
bool threads_use_copies(const Outline *outline, const Scope *team, size_t array);
/* What such copies add to the footprint of that array in `scope`. */
double threads_copy_bytes(const Outline *outline, const Measure *measure, const Machine *machine, const Scope *scope,
                          size_t array);

/* Whether the iterations that a thread of `team` gets decide where the access goes, other than through data. */
bool threads_split_access(const Scope *team, const Site *access);
