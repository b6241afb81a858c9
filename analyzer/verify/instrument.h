/* instrument.h: adds the counting and tracing to the code under test.
 *
 * What an instruction is worth is decided here anew, not taken from the front end, so that the two check each other. */
#pragma once

#include "analyzer/verify/module.h"
#include "analyzer/verify/rows.h"

/* The counters are each row's own work, then these for each of the nest's sizes, and then for each of its branches on
 * data. */
enum {
    WORK_UNMASKED_FLOPS,
    WORK_MASKABLE_FLOPS,
    WORK_LEAST_INT_OPS,
    WORK_MOST_INT_OPS,
    WORK_HIDDEN_CALLS, /* see flang_module_hides_work */
    WORK_COUNTERS
};
enum { TRIPS_ITERATIONS, TRIPS_REPEATS, TRIPS_HEADS, TRIPS_COUNTERS }; /* a loop is entered HEADS - REPEATS times */
enum { BRANCH_TESTED, BRANCH_TAKEN, BRANCH_COUNTERS };

static inline size_t counter_of_row(size_t row) { return row * WORK_COUNTERS; }
static inline size_t counter_of_size(const Rows *rows, size_t size) {
    return counter_of_row(rows->count) + size * TRIPS_COUNTERS;
}
static inline size_t counter_of_branch(const Rows *rows, const Nest *nest, size_t branch) {
    return counter_of_size(rows, nest->sizes.count) + branch * BRANCH_COUNTERS;
}
static inline size_t counter_count(const Rows *rows, const Nest *nest) {
    return counter_of_branch(rows, nest, nest->branches.count);
}

/* The module has its hooks and its counters. */
bool instrument_module(Module *m, const Nest *nest, const Rows *rows, Error *err);
