/* kernels.h: the loops that the probe times. kernels.c is compiled once for each instruction set. */
#pragma once

#include "models/target/target.h"

/* One repeat of a Loop is this many steps. */
enum { LOOP_STEPS = 24, GATHER_STEP_ELEMENTS = 8, ISSUE_STEP_INSTRUCTIONS = 8 };
/* `scratch` is a page, aligned, that the loop may write. */
typedef void ProbeLoop(void *scratch, size_t repeats);

typedef struct {
    Unit unit;
    Precision precision;
    Instruction instruction;
    double operations;      /* in each step, where it counts towards a peak; else 0 */
    ProbeLoop *independent; /* its steps do not wait for each other */
    ProbeLoop *dependent;   /* each step waits for the last; may be NULL. That of a square root also adds. */
    bool (*runs)(void);     /* whether this processor has the instructions; NULL if it must */
} ArithmeticKernel;

enum { STREAM_MOST_ARRAYS = 4, STREAM_BLOCK_BYTES = 1024 };
/* Goes `repeats` times through `bytes`, a multiple of STREAM_BLOCK_BYTES, of each array. */
typedef void StreamLoop(char *const *arrays, size_t bytes, size_t repeats);

typedef struct {
    Pattern pattern;            /* PATTERN_COUNT if it is none, and only counts towards the roof */
    int read, written, updated; /* arrays */
    StreamLoop *run;
} StreamKernel;

typedef struct {
    const ArithmeticKernel *arithmetic;
    size_t arithmetic_count;
    const StreamKernel *streams;
    size_t stream_count;
    ProbeLoop *cycle, *issue,
        *forward; /* a step is one cycle; several instructions; a store and the load that waits for it */
    ProbeLoop *loads[UNIT_MATRIX], *stores[UNIT_MATRIX];
    ProbeLoop *divide, *atomic; /* of integers */
    ProbeLoop *random_branch, *steady_branch;
    ProbeLoop *gather; /* NULL where compilers use no such instruction */
} Kernels;

extern const Kernels kernels_baseline; /* SSE2 or NEON */
extern const Kernels kernels_avx, kernels_avx2, kernels_avx512;
