/* estimate.h: a closed-form guess at what a tiling costs, a thousand times quicker than an analysis. It proposes
 * tilings; no figure that a user sees comes from it. It knows nothing of set conflicts. */
#pragma once

#include "models/base/budget.h"
#include "models/options/options.h"
#include "models/search/tiling.h"

enum { ESTIMATE_MAX_CACHES = 6 };

typedef struct {
    int cache_count;
    struct {
        double bytes, line_bytes;
        double seconds_per_byte;   /* of what it exchanges with the level below */
    } caches[ESTIMATE_MAX_CACHES]; /* nearest the core first */
    double scratchpad_bytes;       /* of the largest, which a tile must fit in; 0 if there is none */
    double fill;                   /* the share of a cache that a tile may take */
    double cycle_seconds;          /* of one core; 0 where the innermost loop does not matter, as on a GPU */
    double vector_bytes;
    Budget *budget; /* the caller sets it for estimate_best, which stops looking once it is spent */
} Hierarchy;

/* Unless the policy is POLICY_WRITTEN, registers and the choice of the innermost loop are taken to be ideal. */
Hierarchy hierarchy_of(const Target *target, const AnalysisOptions *options, SchedulePolicy policy);

/* Seconds for one run of the kernel's loops from `tiling->first` on, divided by their iterations. */
double estimate_seconds(const Kernel *kernel, const Hierarchy *hierarchy, const Tiling *tiling);

/* Whether the innermost tile, if there is one, fits the scratchpad, if there is one. */
bool estimate_fits(const Kernel *kernel, const Hierarchy *hierarchy, const Tiling *tiling);

/* The best tiling found with at most `levels` levels. It keeps the order within a tile that `start` has, unless
 * `reorders`. */
Tiling estimate_best(const Kernel *kernel, const Hierarchy *hierarchy, const Tiling *start, int levels, bool reorders);
