/* cost.h: the figures of one function or loop, grouped by the stage that fills them. They are in base units (bytes,
 * seconds, operations per second), and NaN where they are undefined or unknown. */
#pragma once

#include "models/count/measure.h"
#include "models/target/target.h"

typedef enum { CERTAINTY_DERIVED, CERTAINTY_ASSUMED, CERTAINTY_INCOMPLETE } Certainty;
typedef enum { BOUND_NONE, BOUND_MEMORY, BOUND_CACHE, BOUND_COMPUTE } Bound;

/* The bytes that one level of memory supplies to, and takes from, the level above. */
typedef struct {
    const char *name;
    double read_bytes, write_bytes;
    double conflict_bytes; /* the part of both that is due to set conflicts in the cache above */
    double intensity;
    double bandwidth; /* the roof that applied */
    double seconds;
} LevelCost;

typedef struct {
    const char *name;
    double footprint_bytes;
    const LevelCost *levels; /* as many as its Cost has; only names and bytes are set */
    double share;            /* of the traffic at the limiting level, or at main memory if arithmetic limits */
} ArrayCost;

typedef enum {
    CEILING_NO_FMA,
    CEILING_NO_SIMD,
    CEILING_CONVERT,
    CEILING_DIVIDE,
    CEILING_SPECIAL,
    CEILING_LATENCY,
    CEILING_LOAD_STORE,
    CEILING_SHORT_LOOP,
    CEILING_MISPREDICT,
    CEILING_MATRIX_SHAPE,
    CEILING_STRIDED,
    CEILING_LAUNCH,
    CEILING_IMBALANCE,
    CEILING_FALSE_SHARING,
    CEILING_ATOMICS,
    /* Of kernels as written: */
    CEILING_OCCUPANCY, /* too few warps to hide the latency */
    CEILING_SHARED,
    CEILING_BANK_CONFLICT,
    CEILING_UNCOALESCED,
    CEILING_ISSUE,
    CEILING_DIVERGENCE,
    CEILING_SPILLS,
    CEILING_TAIL, /* the last wave does not fill the device */
    CEILING_TRANSFER,
    CEILING_COUNT,
} CeilingKind;

/* Something that keeps a loop under its roof. */
typedef struct {
    CeilingKind kind;
    const char *reason; /* in words */
    SourceLoc loc;      /* of its main cause */
    double seconds;     /* that the loop needs for this alone */
    double rate;        /* operations per second under this ceiling */
    bool holds;         /* it is the one that sets expected_seconds */
} Ceiling;

/* Over the sizes' names; NULL where there is none. */
typedef struct {
    const char *text;
    bool leading_order;
    bool is_number; /* no size appears in it */
} Formula;

typedef enum { LIMIT_NONE, LIMIT_COMPUTE, LIMIT_LEVEL, LIMIT_CEILING } LimitKind;

/* What sets a time. */
typedef struct {
    LimitKind kind;
    size_t level;        /* of a LIMIT_LEVEL: its index in the cost's levels */
    CeilingKind ceiling; /* of a LIMIT_CEILING */
} Limit;

typedef struct {
    Count flops, int_ops;
    Count ops[OP_CLASS_COUNT];           /* floating-point operations, an FMA being one */
    Count by_precision[PRECISION_COUNT]; /* FLOPs or int_ops */
} WorkCost;

/* Of a function's data in the target's memories. It is not known where one of those in use has no size. */
typedef enum { FIT_UNKNOWN, FIT_YES, FIT_NO } Fit;

typedef struct {
    double footprint_bytes, best_intensity;
    Fit fit;
    VEC(LevelCost) levels; /* main memory last */
    VEC(ArrayCost) arrays; /* largest share first */
    double intensity, intensity_range[2];
    double error; /* the relative standard error of the sampled traffic */
} TrafficCost;

/* The roofline's lower bound on the time. */
typedef struct {
    bool has_arithmetic; /* if not, `unit` and `precision` mean nothing */
    Unit unit;
    Precision precision;
    bool has_unsupported;   /* it uses a precision that the target lacks, */
    Precision unsupported;  /* which is this; a note says more */
    double peak, ridge;     /* for the threads that run it; the ridge is that of main memory */
    Bound bound;            /* BOUND_NONE if it does nothing, or the target gives no rate for what it does */
    Limit limit;            /* never a ceiling; LIMIT_NONE with BOUND_NONE */
    double compute_seconds; /* the arithmetic's, beside each level's */
    double attainable_flops, peak_share, seconds;
    int threads;
    const char *stationary; /* of a contraction on an accelerator, in words: which operand stays put; else NULL */
} RoofCost;

typedef struct {
    double seconds;
    double headroom;         /* `seconds` over the roofline's */
    double time_share;       /* of the function's */
    VEC(Ceiling) ceilings;   /* lowest first */
    Limit held_by;           /* what sets most of `seconds` */
    Bound bound;             /* the same as a kind */
    double saturation_cores; /* that would use up main memory's bandwidth, running this; NaN if they never would */
    double cycles;           /* NaN without a clock */
    double vector_bits;      /* that an innermost loop on a CPU runs at, or 0 if it is scalar; else NaN */
} ExpectedCost;

typedef struct {
    double joules, ops_per_joule; /* the second is also operations per second per watt */
    const char *basis;            /* in words; NULL if the joules are unknown */
} EnergyCost;

typedef struct {
    Formula flops, footprint, best_intensity;
} CostFormulas;

/* What a profiler would say about one launch. Counts are totals over its runs in one call. */
typedef struct {
    const struct KernelShape *shape;      /* see models/kernel/shape.h */
    double requests, sectors_per_request; /* of global memory */
    double shared_load_wavefronts, shared_store_wavefronts;
    double active_lane_share;     /* of the warps' instructions */
    const struct WarpNode *nodes; /* by node id, or NULL if it cannot run: see models/kernel/warps.h */
    double code_bytes;            /* the instructions that it reads from L2 */
} KernelCost;

/* The copies between host and device. */
typedef struct {
    Count copies;
    double bytes, seconds;
} LinkCost;

typedef struct {
    KernelCost *gpu; /* of a launch, and of a kernel that is analysed alone; else NULL */
    LinkCost link;
    WorkCost work;
    TrafficCost traffic;
    RoofCost roof;
    ExpectedCost expected;
    EnergyCost energy;
    CostFormulas formulas;
    Certainty certainty;
    NoteList notes;
} Cost;

static inline bool limit_is_level(Limit limit, size_t level) {
    return limit.kind == LIMIT_LEVEL && limit.level == level;
}
static inline bool limit_is_ceiling(Limit limit, CeilingKind ceiling) {
    return limit.kind == LIMIT_CEILING && limit.ceiling == ceiling;
}
/* Both are of costs with the same levels. */
bool limit_equal(Limit a, Limit b);
/* The level that limits it; main memory if none does. */
size_t cost_deciding_level(const Cost *cost);

/* The names that reports show. Each is NULL where there is nothing to name. */
const char *ceiling_name(CeilingKind kind);      /* `no-simd`, `latency` */
const char *cost_limit_name(const Cost *cost);   /* a level's, or `compute` */
const char *cost_held_by_name(const Cost *cost); /* the same, or a ceiling's */
const char *cost_unit_name(const Cost *cost);
const char *cost_unsupported_name(const Cost *cost);
