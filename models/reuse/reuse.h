/* reuse.h: the lines that a stream of accesses moves through each cache, found without walking it. */
#pragma once

#include "models/base/budget.h"
#include "models/lower/stream.h"
#include "models/target/cache.h"

typedef struct {
    const CacheModel *caches; /* in any order */
    size_t cache_count;
    bool warm;  /* the steady state of a stream that repeats */
    bool rough; /* for searches: a quarter of the work, about twice the error, and no steps */
} ReuseRequest;

/* Reuse of one array's lines that one loop carries, for showing the working. */
typedef struct {
    size_t array;
    const Node *loop;           /* the line comes back in a later iteration of this loop; NULL: later in the function */
    bool same_iteration;        /* instead, it comes back later in the same iteration of `loop`, past an inner loop */
    double reused_bytes;        /* the traffic that it would cause if it always missed */
    double distance_bytes;      /* the typical amount of other data touched in between */
    const double *missed_share; /* for each cache */
} ReuseStep;

typedef struct {
    const Exchange *exchanges; /* [reference * cache_count + cache] */
    VEC(ReuseStep) steps;
    bool is_coarse; /* shapes were simplified to stay within the budget, so the variances may not cover the error */
} Reuse;

/* The same input always gives the same result. NULL, with `err` set, if the stream is past the model's limits
 * or `budget` runs out. */
const Reuse *reuse_predict(Arena *arena, const Stream *stream, const ReuseRequest *request, Budget *budget, Error *err);
