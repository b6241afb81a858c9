/* caches.h: a target's levels as the caches that the reuse model is asked about.
 *
 * The model sees one thread's stream of accesses, so threads show as capacity. A level is put to it in up to three
 * sizes, and traffic.h picks among the answers. */
#pragma once

#include "models/cost/machine.h"
#include "models/target/cache.h"

/* Indices into the plan's models. */
typedef struct {
    size_t whole;  /* what one rank has of one instance: for serial loops, and for data that all threads read */
    size_t slice;  /* what one thread has of it, while all run */
    size_t pooled; /* all the threads' slices together: for data that stays from one parallel loop to the next */
    bool stores_without_fill; /* it keeps a stored line without fetching it first */
} LevelViews;

typedef struct {
    VEC(CacheModel) models;
    LevelViews *levels; /* for each level but the last */
} CachePlan;

/* `tuned` code uses as a scratchpad whatever can be one. */
CachePlan caches_plan(Arena *arena, const Machine *machine, int threads, bool tuned);

/* The bytes that all the target's caches or scratchpads of one level hold, at the level where that is most. */
double caches_largest_bytes(const Target *target);
/* The line that footprints are counted in. */
int64_t caches_footprint_line_bytes(const Target *target);
