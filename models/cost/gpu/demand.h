/* demand.h: how long each node of a kernel keeps each part of the device busy. */
#pragma once

#include "models/cost/gpu/launch.h"
#include "models/kernel/warps.h"

typedef enum {
    /* Of a multiprocessor: */
    PIPE_FLOAT, /* 32 bits and fewer */
    PIPE_DOUBLE,
    PIPE_MATRIX,
    PIPE_INTEGER,
    PIPE_SPECIAL,
    PIPE_ISSUE,
    PIPE_LOAD_STORE, /* L1 and shared memory */
    PIPE_CONSTANT,
    PIPE_PORT, /* to L2 */
    /* Of the whole device: */
    PIPE_ATOMICS,
    PIPE_COUNT,
} Pipe;

/* Totals over one call, in cycles of one multiprocessor or of the device. */
typedef struct {
    double cycles[PIPE_COUNT];
    double instructions;
    /* The part of the load and store pipe's cycles, or for arithmetic of the instructions, that each cause takes. */
    double causes[CEILING_COUNT];
} PipeDemand;

/* Of the node itself, without its body. `nodes` are those of its launch. */
PipeDemand demand_of(const Study *study, const WarpNode *nodes, const Node *node);
/* What each run of a loop does before its first iteration. */
PipeDemand demand_of_entry(const Study *study, const WarpNode *loop);
/* Of `count` loads or stores of a register by whole warps. */
PipeDemand demand_of_spills(const Target *target, double count);
/* Whether a division or special function is one instruction of the special-function unit. */
bool operation_is_direct(const Operation *operation);
/* Shared memory updates reals by compare-and-swap, in rounds in which one lane succeeds at each address. This is how
 * many a request takes, with the block's other warps as rivals where there is only one address; 0 for other accesses.
 */
double atomic_rounds(const Access *access, const WarpNode *own);
