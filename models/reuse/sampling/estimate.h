/* estimate.h: the traffic of a table of sites in several caches, from one set of samples. */
#pragma once

#include "models/reuse/sampling/stratum.h"

/* In units: lines, or sectors. */
typedef struct {
    double moved[FLOW_COUNT], variance[FLOW_COUNT];
    double count_variance; /* of both flows together: from errors in counting lines, not from sampling */
} SiteEstimate;

typedef struct {
    const CacheTier *tiers; /* `holds_all` is worked out here */
    int tier_count;
    bool warm; /* the table was built `repeated` */
    bool rough, with_carriers;
} EstimateRequest;

typedef struct {
    const SiteEstimate *traffic; /* [site * tier_count + tier] */
    Sampler *sampler;
    Strata strata;
} Estimate;

Estimate estimate_traffic(Arena *arena, const SiteTable *table, const EstimateRequest *request);
