/* compiler.h: what the cost model takes an optimising compiler and its math library to do, on any machine. */
#pragma once

#include "models/target/target.h"

typedef struct {
    double step_instructions; /* to advance and test a loop's iterator */
    double partial_sums;      /* vectors that it keeps going at once in a reduction that it may reorder */
    /* A loop of constant length is unrolled up to this many trips, and this many copies of its innermost body. */
    double most_unrolled_trips, most_unrolled_copies;
    /* Elements at most this many apart are moved by two vectors and shuffles, and others one by one. */
    double widest_shuffle;
    double shuffled_instructions, scattered_instructions; /* for each such move */
    double least_scattered_gain;                          /* for which it gives SIMD to a long body with such moves */
    double tile_share;                      /* of the registers and the first level, that tiles can have */
    double library_time[INSTRUCTION_COUNT]; /* of the special functions, relative to each other */
    /* The share of a cache that the search for tiles fills, in ideal code and in code as written. */
    double ideal_cache_fill, written_cache_fill;
} CompilerHabits;

static const CompilerHabits compiler_habits = {
    .step_instructions = 2,
    .partial_sums = 2,
    .most_unrolled_trips = 8,
    .most_unrolled_copies = 32,
    .widest_shuffle = 4,
    .shuffled_instructions = 2,
    .scattered_instructions = 3,
    .least_scattered_gain = 2,
    .tile_share = 0.75,
    .ideal_cache_fill = 0.85,
    .written_cache_fill = 0.6,
    .library_time = {[INSTRUCTION_EXP] = 30,
                     [INSTRUCTION_LOG] = 30,
                     [INSTRUCTION_SIN] = 50,
                     [INSTRUCTION_POW] = 80,
                     [INSTRUCTION_TANH] = 80,
                     [INSTRUCTION_SPECIAL] = 45},
};
