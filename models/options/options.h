/* options.h: what the user asks of one analysis. */
#pragma once

#include "models/options/build.h"
#include "models/sizes/bindings.h"
#include "models/target/target.h"

/* How well the code is taken to be scheduled. Any policy goes with any kind of machine. */
typedef enum {
    POLICY_WRITTEN, /* as a compiler would translate it */
    /* Loop order and tiles as they stand, with registers, scratchpads, matrix units and the order of reductions used
     * ideally. The search for the best schedule costs its candidates this way. */
    POLICY_IDEAL,
    POLICY_BEST, /* likewise, in the best order and tiles that a search finds */
} SchedulePolicy;

/* The policy that is asked for: the target's default, POLICY_WRITTEN, POLICY_BEST or POLICY_IDEAL. */
typedef enum { SCHEDULE_DEFAULT, SCHEDULE_WRITTEN, SCHEDULE_BEST, SCHEDULE_CANDIDATE } Schedule;
typedef enum { NUMA_LOCAL, NUMA_INTERLEAVED, NUMA_REMOTE } NumaPlacement;
enum { THREADS_AS_WRITTEN = 0, THREADS_ALL = -1 };

/* Zeroed, these are the defaults. */
typedef struct {
    SettingList settings;
    const Bindings *bindings; /* if not NULL, used in place of `settings`: a variant keeps its original's sizes */
    const Build *build;       /* that `expected_seconds` is for; NULL for a good compiler at its best */
    int threads, ranks;
    Schedule schedule;
    NumaPlacement numa;
    bool nominal_roofs, warm;
    bool routines_scheduled; /* LOOP_ROUTINE nests have their schedule already, so none is searched for */
    double clock_hz;
    bool formulas, regimes; /* each costs time, so is worked out only on request */
    bool curve;             /* of traffic against cache size; likewise */
    bool short_budget;      /* its file has used up its budget: see models/base/budget.h */
    bool ranking_only;      /* skip whatever expected_seconds and the traffic do not need */
    struct ReuseMemo *memo; /* see models/reuse/memo.h; may be NULL */
} AnalysisOptions;

/* POLICY_BEST where C loops are only the specification of a kernel (GPUs, accelerators), else POLICY_WRITTEN. */
SchedulePolicy default_policy(const Target *target);
/* The one that `options` ask for, or else the target's default. */
SchedulePolicy options_policy(const AnalysisOptions *options, const Target *target);

/* As options and reports spell them. */
const char *schedule_name(Schedule schedule);
const char *numa_name(NumaPlacement numa);
const char *roofs_name(bool nominal);
