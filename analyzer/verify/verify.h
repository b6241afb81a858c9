/* verify.h: runs a function for real, and holds the prediction against what it does.
 *
 * This is the one part of Rafter that runs the user's code. The function's IR is instrumented to count work, trips and
 * branches and to send every access through exact caches; it runs in a child process under limits of time and memory.
 * Sizes, trip counts and branch frequencies that were assumed are replaced by those of the run before comparing. */
#pragma once

#include "analyzer/frontend/frontend.h"
#include "analyzer/system/progress.h"
#include "analyzer/verify/options.h"
#include "models/analysis.h"

typedef enum { AGREEMENT_YES, AGREEMENT_NO, AGREEMENT_UNKNOWN } Agreement;

typedef struct {
    double read_bytes, write_bytes;
} Traffic;

/* The function, or one of its loops with all that it holds. */
typedef struct {
    const Node *loop; /* NULL for the function */
    int depth;
    Count predicted_flops, counted_flops;
    const Traffic *predicted, *counted; /* for each of the verification's levels */
    Agreement flops_agree;
    const Agreement *traffic_agrees;
    /* The most that were counted take in the instructions that could be read as work or not. */
    Count predicted_int_ops, counted_int_ops, most_int_ops;
    Agreement int_ops_agree;
} VerifiedRow;

/* A trip count or branch frequency that depends on data. */
typedef struct {
    SourceLoc loc;
    SettingKind kind;
    double expected, measured;
    bool was_given, disagrees;
    const char *comment; /* to paste above the line */
} Measurement;

typedef struct {
    const Nest *nest;
    const Target *target;
    bool from_main;
    VEC(SizeReport) sizes; /* of the run */
    StringList levels;     /* those below a cache */
    VEC(VerifiedRow) rows; /* the function first, then its loops in order */
    VEC(Measurement) measurements;
    Agreement agreement;
    StringList caveats; /* why it is unknown, or why there is no time */
    /* Of an optimised build, with the roofline's bound and estimate for warm caches; NaN unless the target is this
     * machine. The headroom is measured_seconds / least_seconds. */
    double measured_seconds, least_seconds, expected_seconds, measured_rate, attainable_rate, headroom;
    const char *limit;
} Verification;

typedef struct {
    const Frontend *frontend;
    const SourceFunction *function;
    const Target *target;
    const VerifyOptions *options;
    Progress *progress;
} VerifyRequest;

/* NULL, with `err` set, if the code cannot be built, is too large to run, crashes or does not end. */
const Verification *verify_function(Arena *arena, const VerifyRequest *request, Error *err);
