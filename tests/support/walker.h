/* walker.h: runs a nest iteration by iteration through exact caches. It shares nothing with counting, lowering or the
 * reuse model, and so is what they are checked against. Its time grows with the iterations. */
#pragma once

#include "models/reuse/reuse.h"
#include "models/sizes/bindings.h"

typedef struct {
    ReuseRequest reuse;
    uint64_t most_steps; /* nodes visited */
    /* A data branch is drawn with its probability, and data is drawn from 0 to data_range - 1, anew whenever their
     * arguments change. */
    int64_t data_range;
} WalkRequest;

/* Indexed by node id. */
typedef struct {
    uint64_t *runs, *iterations;
    const Exchange *exchanges; /* [node id * cache_count + cache] */
} Walked;

/* False, with `err` set, past `most_steps`, or at an expression that has no value. */
bool walk_nest(Arena *arena, const Nest *nest, const Bindings *bindings, const WalkRequest *request, Walked *walked,
               Error *err);
