/* harness.h: builds the programs that count and time a function, and runs them. */
#pragma once

#include "analyzer/verify/inputs.h"
#include "analyzer/verify/rows.h"
#include "analyzer/verify/runner.h"
#include "analyzer/verify/verify.h"

typedef struct {
    const VerifyRequest *request;
    Runner runner;
    bool from_main, has_fortran;
    Inputs inputs;
    Rows rows;
    const CacheModel *caches;
    size_t cache_count;
    double expected_accesses; /* for the progress bar */
} Harness;

typedef struct {
    Outcome outcome;
    const int64_t *slot_values;
    const uint64_t *counters;
    const Exchange *exchanges; /* [row * cache_count + cache], each row's own */
} Observed;

/* Both return the program's path; NULL, with `err` set, if it cannot be built. */
const char *harness_build_counting(Arena *arena, const Harness *harness, Error *err);
const char *harness_build_optimised(Arena *arena, const Harness *harness, Error *err);

/* False, with `err` set, unless the function is called and returns. A timed run sets only the outcome. */
bool harness_run(Arena *arena, const Harness *harness, const char *program, bool timed, Observed *observed, Error *err);
