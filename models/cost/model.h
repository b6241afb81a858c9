/* model.h: all that depends on the kind of machine, as one table of functions and traits for each kind. cpu/ and gpu/
 * hold the tables, and driver/cost.c chooses one. Figures are not here but in the target.
 *
 * The scheduling policy is apart from this: it reaches every model as `Scope.tuned`.
 *
 * A scope's body is what it holds outside its inner loops, those that are unrolled counting as part of it. */
#pragma once

#include "models/cost/simd.h"

/* One ceiling over one body. */
typedef struct {
    double seconds; /* 0 if it is no lower than the ceiling that it builds on */
    const char *reason;
    SourceLoc loc;
} Bottleneck;

/* The time that a body takes in the core, with all its data in the first level. */
typedef struct {
    double peak_seconds; /* of its arithmetic at the roof */
    double seconds;      /* under the lowest of its ceilings */
    Bottleneck bottlenecks[CEILING_COUNT];
    double lanes;       /* the iterations that run side by side; 0 if that is not known */
    double vector_bits; /* that it runs at, if the model has `reports_vector_bits` */
} CoreTime;

/* The time that a body's data is expected to take on its way, which is no less than the roofline's bound. */
typedef struct {
    double first_seconds; /* of the first level, which is the core's own loads and stores */
    double seconds;       /* of the rest */
    size_t channel;       /* the one that takes longest */
    Bottleneck strided;   /* if misses that no prefetcher foresees take much of it */
} TransferTime;

/* What a team adds to the loop that it shares. */
typedef struct {
    double imbalance; /* the busiest thread's work over the mean */
    const char *imbalance_reason;
    Bottleneck starting, falsely_sharing; /* these add to the loop's time, */
    Bottleneck dispatching, contending;   /* and it takes at least these */
} TeamTime;

/* What machine code does without the source's asking for it. */
typedef struct {
    bool fuses_multiply_adds;
    bool keeps_integers_narrow; /* where C widens them to 32 bits to multiply them */
    bool reorders_reductions;
    bool interleaves_iterations; /* of outer loops, so that one's work fills another's waits and vector lanes */
} CodeTraits;

struct MachineModel {
    /* The expected time of a body. */
    Simd (*simd)(const Study *study, const Scope *host);
    CoreTime (*core_time)(const Study *study, const Scope *scope);
    TransferTime (*transfer_time)(const Study *study, const Scope *scope);
    double (*overlap)(const Machine *machine, double core_seconds, double transfer_seconds);
    CodeTraits as_written;

    /* Threads. */
    int default_threads; /* what THREADS_AS_WRITTEN stands for */
    /* How many of `most` threads share the iterations of a loop that is in no team yet; 0 if none do. `everywhere` is
     * set if loops that the source does not mark are to be shared too. */
    int (*team_size)(const Scope *scope, int most, bool everywhere);
    TeamTime (*team_time)(const Study *study, const Scope *team, double seconds); /* may be NULL */
    double (*launches)(const Scope *scope); /* that the scope itself makes in one call; may be NULL */
    const char *launched;                   /* what each starts, in words */

    /* Memory. */
    bool threads_partition_caches; /* each works far from the others, and so has only a slice of a shared cache */
    bool masks_stores;             /* a write-back cache marks the bytes stored, and so need not fetch their line */
    bool stages_tiles;         /* ideal code fills the first level itself, and tiles for it and the registers as one */
    bool memory_follows_clock; /* main memory does, as well as the caches */

    /* Reports. */
    bool emulates_integers; /* so that no width is unsupported */
    bool reports_vector_bits;
    bool has_dataflow; /* a contraction has a stationary operand to name */
    /* Sets the figures of `cost->expected` that only this kind has. May be NULL. */
    void (*add_figures)(const Machine *machine, Cost *cost);
    void (*add_remarks)(const Study *study); /* once the expected times are known; may be NULL */
    const char *caveat;                      /* what the model leaves out; may be NULL */
};

/* An ideal schedule does all of it, on any machine. */
static inline CodeTraits code_traits(const Study *study, const Scope *scope) {
    return scope->tuned ? (CodeTraits){true, true, true, true} : study->machine.model->as_written;
}

static inline bool body_holds(const Scope *scope, const Site *site) {
    return site->runs > 0 && scope_host(site->scope) == scope_host(scope);
}
