/* simulator.h: runs every thread of a launch on the host, and counts what small.yaml's GPU would do.
 *
 * Blocks are dealt to the multiprocessors in turn, a wave at a time. A wave goes through the kernel in lockstep: the
 * lanes of a warp that reach one place in one iteration of the loops around it make one request. L1 and L2 are exact
 * LRU caches of lines, whose sectors are filled one by one. They start empty. Stores and atomics pass L1 by, and a
 * store needs no fill.
 *
 * Threads run one after another, so no address or branch may depend on what another thread wrote. */
#pragma once

typedef struct {
    unsigned x, y, z;
} Triple;

typedef enum { TOUCH_LOAD, TOUCH_STORE, TOUCH_ATOMIC } Touch;
typedef void Kernel(int n, int m, void *a, void *b, void *c, void *d, void *y);

extern Triple threadIdx, blockIdx, blockDim, gridDim;
extern long simulated_flops;

/* A `place` is an address in the kernel's code. What is in neither global nor shared memory is ignored. */
void simulate_touch(const void *place, const void *address, int bytes, Touch touch);
void simulate_enter_loop(const void *place);
void simulate_iteration(void);
void simulate_leave_loop(void);

/* Prints a JSON object and a comma. */
void simulate_launch(Kernel *kernel, Triple grid, Triple block, int n, int m);
