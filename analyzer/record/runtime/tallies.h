/* tallies.h: the layout of the counters that a recorded program keeps, and leaves in a file when it ends. */
#pragma once

#define TALLIES_FILE "tallies"

/* A loop is entered HEADS - REPEATS times, and its counter meets its bound in BOUNDED of them. */
enum { LOOP_ITERATIONS, LOOP_REPEATS, LOOP_HEADS, LOOP_BOUNDED, LOOP_TALLIES };
/* A branch of some nest also goes through a predictor, for its first tests: a two-bit counter for each history. */
enum { OUTCOME_TESTED, OUTCOME_HELD, OUTCOME_HISTORY, OUTCOME_MISSED, OUTCOME_TALLIES };
enum { PREDICTOR_HISTORY_BITS = 12, PREDICTED_TESTS = 1 << 24 };
/* A size has one: 1 more than its largest value. */

/* For each of a call's first few callees: its address, 1 more than its index in the program's table, and its calls. */
enum { CALLEE_ADDRESS, CALLEE_INDEX, CALLEE_CALLS, CALLEE_TALLIES, MOST_CALLEES = 8 };

/* A gather's clock ticks whenever it moves to another line. A step to the next line has reuse time 1, and a line that
 * it has not met has none. Bin k counts the reuse times from 2^(k/4), roughly. */
enum { GATHER_LINE_BYTES = 64, REUSE_BINS_PER_OCTAVE = 4, REUSE_OCTAVES = 22 };
enum {
    GATHER_LAST_LINE,
    GATHER_CLOCK,
    GATHER_LINES,
    GATHER_BINS,
    GATHER_TALLIES = GATHER_BINS + REUSE_BINS_PER_OCTAVE * REUSE_OCTAVES,
};
