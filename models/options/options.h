/* options.h: what the user asks of one analysis. */
#pragma once

#include "models/sizes/bindings.h"

typedef enum {
    SCHEDULE_DEFAULT,
    SCHEDULE_WRITTEN,
    SCHEDULE_BEST,
    /* The loops as they stand, with registers, matrix units and reductions used as the best schedule uses them. The
     * search for that schedule costs its candidates this way. */
    SCHEDULE_CANDIDATE,
} Schedule;
typedef enum { NUMA_LOCAL, NUMA_INTERLEAVED, NUMA_REMOTE } NumaPlacement;
enum { THREADS_AS_WRITTEN = 0, THREADS_ALL = -1 };

/* Zeroed, these are the defaults. */
typedef struct {
    SettingList settings;
    const Bindings *bindings; /* if not NULL, used in place of `settings`: a variant keeps its original's sizes */
    int threads, ranks;
    Schedule schedule;
    NumaPlacement numa;
    bool nominal_roofs, warm;
    bool routines_scheduled; /* LOOP_ROUTINE nests have their schedule already, so none is searched for */
    double clock_hz;
    bool formulas, regimes; /* each costs time, so is worked out only on request */
    bool curve;             /* of traffic against cache size; likewise */
    bool ranking_only;      /* skip whatever expected_seconds and the traffic do not need */
} AnalysisOptions;

/* As options and reports spell them. */
const char *schedule_name(Schedule schedule);
const char *numa_name(NumaPlacement numa);
const char *roofs_name(bool nominal);
