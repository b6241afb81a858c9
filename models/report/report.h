/* report.h: everything that any output shows. Figures are in base units (bytes, seconds, operations per second), and
 * NaN where they are undefined or unknown. */
#pragma once

#include "models/options/options.h"
#include "models/report/cost.h"
#include "models/report/step.h"

/* The working for one array: whether the reuse that one loop carries fits each cache. */
typedef struct {
    const char *array;
    const char *variable; /* of the carrying loop, or NULL */
    SourceLoc loop;       /* NO_LOC for reuse between the function's nests */
    bool same_iteration;  /* the reuse is between inner loops, within one iteration of that loop */
    double reused_bytes, distance_bytes;
    const double *capacity_bytes, *missed_share; /* for each level but the last */
} ReuseWorking;

typedef struct LoopReport LoopReport;
typedef VEC(LoopReport *) LoopReportList;
struct LoopReport {
    const Node *node; /* for the models; formats use the fields below */
    SourceSpan span;
    const char *variable, *label;
    const Call *call;
    Count runs, iterations;
    Cost cost;
    const Cost *as_written; /* of an outermost loop that was given the best schedule; else NULL */
    LoopReportList loops;
};

typedef struct {
    const char *name;
    SizeValue value;
} SizeReport;

/* An assumed size that the user could give, and that follows from no other. */
typedef struct {
    const char *name; /* the shortest that `--set` takes for it alone */
    int64_t value;
} FreeSize;

/* The calls of an MPI routine at one place, which the other figures leave out. */
typedef struct {
    const char *routine;
    SourceLoc loc;
    Count calls;
    double bytes; /* over all those calls; NaN if data decides it */
} Communication;

/* A size at which the behaviour changes, the other sizes staying as they are. */
typedef struct {
    const char *size;
    int64_t value; /* the first at which the new behaviour holds */
    const char *message;
} Regime;

/* Where a function's time goes: one of its own nests, or all that one call does. */
typedef struct {
    const char *name;
    SourceLoc loc;
    double expected_seconds, time_share;
    Bound bound;
} Hotspot;

/* The least traffic below one cache that any order of the function's operations could reach. */
typedef struct {
    const char *cache, *level; /* the names of the cache and of the level below it */
    double cache_bytes, traffic_bytes, least_bytes;
    double excess;         /* traffic_bytes / least_bytes */
    bool from_contraction; /* the Hong-Kung bound holds; otherwise the footprint */
} IoBound;

/* One thread's traffic below a fully associative cache of one size. */
typedef struct {
    double cache_bytes, traffic_bytes, least_bytes, intensity;
} CurvePoint;

typedef enum { LEGAL_YES, LEGAL_NO, LEGAL_UNPROVED } Legality;

typedef struct FunctionReport FunctionReport;
struct FunctionReport {
    const char *name;
    SourceLoc loc;
    const Nest *nest; /* for the models: the one that `loops` describes, with its sizes and what it does at them */
    Bindings bindings;
    const Measure *measure;
    const Target *target;
    const Build *build;               /* that the expected times are for; NULL for the plain estimate */
    Schedule schedule;                /* the one that applied: SCHEDULE_WRITTEN or SCHEDULE_BEST */
    bool nominal_roofs;               /* no roof in use is a measured one */
    const char *scheduled_with;       /* for display, the steps that the best schedule took; NULL if none */
    const FunctionReport *as_written; /* beside the best schedule; else NULL */
    int ranks;                        /* at least 1; the figures are those of one rank */
    NumaPlacement numa;
    bool warm;
    double clock_hz;
    VEC(SizeReport) sizes;
    VEC(FreeSize) free_sizes; /* most influential first */
    VEC(Communication) communication;
    Cost cost;
    LoopReportList loops;
    VEC(ReuseWorking) working;
    VEC(IoBound) io_bounds;
    VEC(CurvePoint) curve; /* on request */
    VEC(Regime) regimes;
    VEC(Hotspot) hotspots; /* costliest first */
    StepList steps;        /* the rewrite applied, */
    const char *with;      /* and its text, for display; "" for none */
    Legality legal;
    Note obstacle;       /* unless it is legal: the dependence that forbids the steps, or what could not be proved */
    NoteList with_notes; /* what the steps rely on, and what else they change */
};

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

typedef struct {
    const char *rule;
    Severity severity;
    SourceSpan span;
    const char *function, *message;
    const char *help;  /* the remedy in words, or NULL */
    StepList steps;    /* the remedy as a rewrite, if it is one, */
    const Nest *nest;  /* of this nest */
    const char *with;  /* the steps' text, for display; or NULL */
    double gain;       /* the speed-up of the nest that the remedy is expected to give; NaN if there is none */
    double time_share; /* of the entry's time, in that nest; 0 unless the finding was ranked by it */
    /* The nest that it is about, and what in it: an access or an array, or "". With `function` and `rule` these tell it
     * from other findings when lines move. Both are NULL for a file's summary, as is `function`. */
    const LoopReport *loop;
    const char *subject;
    StringList assumed_sizes; /* that it rests on; with any, it never becomes an error */
    NoteList notes;
} Finding;

/* One source nest, an outermost loop of its own function: summed over its calls, without the nests that it calls. */
typedef struct {
    const char *function;
    SourceLoc loc;
    /* The loop with the most time of its own, and the nest in the call that it belongs to. Both are NULL in the row for
     * the entry's time outside every loop. */
    const LoopReport *hottest, *nest;
    Count flops;
    double expected_seconds, time_share;
    Bound bound; /* of `hottest` */
    Certainty certainty;
    StringList callers;     /* of `function` */
    const Finding *finding; /* the remedy, once the advice has been asked for it; else NULL */
} ProfileRow;
typedef VEC(ProfileRow) Profile;

typedef struct {
    const Target *target;
    VEC(FunctionReport *) functions;
    const FunctionReport *entry; /* the one among them whose time `profile` breaks down; or NULL */
    Profile profile;
    StringList unreached; /* the functions with loops that were left out, as the entry does not call them */
    VEC(Finding) findings;
    StringList skipped_by_name; /* functions whose name alone kept the advice from a nest */
} Report;
