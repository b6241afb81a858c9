/* eviction.h: whether each cache loses a line between two iteration points.
 *
 * A fully associative LRU cache does if more distinct lines than it holds are touched in between, the line itself
 * included. A set-associative one does if that is so of the line's own set. In a hashed one, each line in between
 * falls in that set at random, so the answer is a probability. */
#pragma once

#include "models/base/map.h"
#include "models/reuse/sampling/window.h"
#include "models/target/cache.h"

enum { MAX_TIERS = 16 };

/* One of the caches that a sample serves. All have the same line and sector. */
typedef struct {
    CacheShape shape;
    bool holds_all; /* nothing is ever evicted */
    bool aside;     /* wanted only for comparison, so no effort is spent on it */
} CacheTier;

typedef struct {
    double probability[MAX_TIERS];
    uint32_t brink;    /* bit c: tier c kept the line, with next to no room left */
    uint32_t near;     /* bit c: tier c lost the line, or came close enough that a sample like this one might */
    uint32_t doubtful; /* bit c: the count is not exact, and its error could change the answer for tier c */
    double lines;      /* in between, roughly */
} Eviction;

typedef struct {
    Arena *arena;
    const CacheTier *tiers;
    int tier_count;
    Window window;
    Map brackets, alike_loops;
    SetMember *members;
    bool hurried; /* the budget is spent: a long window is judged by those like it */
    int64_t work;
} EvictionJudge;

/* `array_lines` is the footprint of each array. */
EvictionJudge eviction_judge_new(Arena *arena, const SiteTable *table, const double *array_lines,
                                 const CacheTier *tiers, int tier_count);
static inline int64_t eviction_work(const EvictionJudge *judge) { return judge->work + window_work(&judge->window); }

/* Whether one iteration of this loop is too small to push a line out of any cache. */
bool eviction_spares_iteration(const EvictionJudge *judge, const SiteBlock *loop);

/* Between two successive touches of `line`, which is given by its bytes. */
Eviction eviction_between(EvictionJudge *judge, const IterationPoint *from, const IterationPoint *to, Interval line);

/* Raises `eviction` by what happens between any two successive touches of the line from `from` to `to`. */
void eviction_along(EvictionJudge *judge, const IterationPoint *from, const IterationPoint *to, Interval line,
                    Eviction *eviction);

/* The distinct lines between two iteration points, to a few percent. */
double eviction_distance(EvictionJudge *judge, const IterationPoint *from, const IterationPoint *to);
