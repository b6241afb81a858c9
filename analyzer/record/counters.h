/* counters.h: adds the counters of a record to a whole program, and finds them again by their place in the source.
 *
 * Every loop, comparison and indirect call of the user's code gets them, since the run may lead through pointers to
 * code that no nest holds yet. Sizes and gathers get them where some nest has one. */
#pragma once

#include "analyzer/frontend/frontend.h"
#include "analyzer/verify/module.h"

/* COUNT_TEST is a branch or a choice, for conditions that are no comparison. */
typedef enum { COUNT_LOOP, COUNT_COMPARISON, COUNT_TEST, COUNT_CALL, COUNT_GATHER } CounterKind;

typedef struct {
    Map firsts; /* from a key to its first counter */
    size_t count;
    StringList functions;   /* the symbols in the program's table of callees */
    VEC(SourceLoc) calls;   /* that are counted */
    const uint64_t *values; /* once the program has run */
} RunCounters;

bool counters_insert(Module *m, const Frontend *frontend, RunCounters *counters, Error *err);

/* The counters, as runtime/tallies.h lays them out; NULL if there are none. */
const uint64_t *counters_at(Arena *arena, const RunCounters *counters, CounterKind kind, SourceLoc loc);
const uint64_t *counters_of_witness(Arena *arena, const RunCounters *counters, const SizeWitness *witness);
