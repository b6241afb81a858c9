/* stratum.h: the strata of the sampling. One holds the accesses of a site that are its first to their line in an
 * iteration of some loop, but not its first in the whole run of that loop: the reuse that the loop carries. Every
 * access that can miss is in exactly one stratum, and those of a stratum tend to hit or miss alike. */
#pragma once

#include "models/reuse/sampling/draw.h"
#include "models/reuse/sampling/eviction.h"

typedef enum { FLOW_FILL, FLOW_WRITE_BACK, FLOW_COUNT } LineFlow;

enum { CARRIER_EXAMPLES = 4 };

/* Sums over a stratum's draws of their weight times some share of it. */
typedef struct {
    double sum;
    double squares, times_weight; /* of the terms squared, and each times its whole weight */
    double blocks[DRAW_BLOCKS];
} DrawSum;

/* Of one flow in one cache. */
typedef struct {
    DrawSum lost;
    double doubtful, doubtful_lost; /* the weight of the draws that could have gone the other way; and their loss */
    double estimate;                /* in units */
    double variance;                /* that this stratum's draws put into its site's total */
} FlowTally;

/* The draws whose line was last touched in an earlier iteration of one loop, or earlier in the same iteration. */
typedef struct Carrier Carrier;
struct Carrier {
    Carrier *next;
    const SiteBlock *loop; /* NULL: in an earlier nest */
    bool same_iteration;
    double weight, weighted_lines;
    double missed[MAX_TIERS];
    int example_count;
    IterationPoint *examples; /* pairs of touches */
};

/* Over all the strata whose reuse one loop carries: the tiers in which a draw came near to a miss, and missed. */
typedef struct {
    uint32_t near, lost;
    double most_lost[MAX_TIERS]; /* the most units that one of them is estimated to fill */
} LoopOutcomes;

typedef struct StratumGroup StratumGroup;

typedef struct Stratum Stratum;
struct Stratum {
    const AccessSite *site;
    DrawScope scope, outer_scope;
    StratumGroup *group;
    Stratum *outer, *inner; /* the site's strata on either side, or NULL */
    int64_t draws, accepted, cost;
    DrawSum first_touches; /* those that belong further out included */
    DrawSum own_touches;
    double failed_weight;    /* the greatest of a draw that fell beside the site */
    double cold[FLOW_COUNT]; /* the line was never touched, or written, before */
    uint32_t near[FLOW_COUNT], brink[FLOW_COUNT];
    LoopOutcomes *in_loop;
    FlowTally *tallies[FLOW_COUNT]; /* for each tier */
    Carrier *carriers;
};

typedef VEC(Stratum *) Strata;

typedef struct {
    Arena *arena;
    const SiteTable *table;
    Drawer drawer;
    EvictionJudge judge;
    Map groups, loop_outcomes;
    int64_t allowance;   /* the work that judging one draw may take, on average */
    int examples_wanted; /* of each carrier; with 0, no carriers are kept */
} Sampler;

static inline int64_t sampler_work(const Sampler *sampler) {
    return sampler->drawer.work + eviction_work(&sampler->judge);
}

static inline int stratum_flows(const Stratum *stratum) { return stratum->site->write ? FLOW_COUNT : 1; }

Strata strata_plan(Sampler *sampler);

/* Draws until there are `draws`: a multiple of DRAW_BLOCKS at first, and after that twice as many each time. */
void stratum_draw(Sampler *sampler, Stratum *stratum, int64_t draws);
