/* traffic.h: the bytes that each access moves through each channel, once threads, regions and the schedule's use of
 * registers are allowed for. */
#pragma once

#include "models/cost/caches.h"
#include "models/cost/outline.h"

typedef struct {
    double read_bytes, write_bytes;
    double conflict_bytes; /* the part of both that set conflicts cause */
    double variance;       /* of their sum */
    double avoidable;      /* the share of both that goes if a gather has the most favourable pattern */
} Flow;

typedef struct {
    Flow *flows;                     /* one for each channel; NULL if the site is no access */
    double memory_bytes[CASE_COUNT]; /* at main memory, read and written */
} SiteTraffic;

/* One for each site. `measure` was made with the plan's models. Needs the outline's threads. */
const SiteTraffic *traffic_find(Arena *arena, const Outline *outline, const Measure *measure, const Machine *machine,
                                const CachePlan *plan, SchedulePolicy policy);

/* What an access loads or stores once values are kept in registers, with the loops as they stand. */
double traffic_register_bytes(const Measure *measure, const Site *access);

static inline double flow_bytes(const Flow *flow) { return flow->read_bytes + flow->write_bytes; }
