/* tune.h: searching loop orders, tile sizes and padding for the shortest expected time. */
#pragma once

#include "models/search/comparison.h"

/* Zeroed, these are the defaults. */
typedef struct {
    const Node *loop;         /* search only the nest in and around this loop; NULL: the function's costliest nests */
    StepList written;         /* the steps that the source's pragmas ask for, which reports do not name */
    StepList with;            /* steps that every variant starts with */
    bool quick;               /* cost only a handful of variants: enough to find a remedy, not the last few percent */
    bool only_time_tiles;     /* no kernel is searched by itself */
    bool no_padding;          /* only loops may change, as a patch needs */
    bool only_order_and_tile; /* as one to Fortran needs */
    size_t shown;             /* the most variants to report beside the original; 0: five */
    int threads;              /* to search with; 0: one for each core */
    Budget *budget;           /* to draw on; NULL: one of its own */
    void (*progress)(double share, void *context); /* may be NULL */
    void *context;
} TuneOptions;

/* The original and the best variants found, all of them proved legal. `options->bindings` must be set. The result
 * depends neither on the number of threads nor on the names in the source. NULL, with `err` set, only if `tune->with`
 * cannot be carried out. */
const Comparison *tune_nest(Arena *arena, const Nest *nest, const Target *target, const AnalysisOptions *options,
                            const TuneOptions *tune, Error *err);
