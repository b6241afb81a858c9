/* kernel_edits.h: the usual changes to a GPU kernel, made to a copy of its nest so that they can be costed. None is
 * proved to keep the results. Each returns NULL where it does not apply. `launch` and `access` may be of any copy of
 * `nest`. */
#pragma once

#include "models/kernel/shape.h"

/* threadIdx.x and threadIdx.y change places, and so do the block's extents. */
const Nest *kernel_exchange_threads(Arena *arena, const Nest *nest, const Node *launch);

/* The array of `access` is stored so that the pieces which neighbouring threads take with it lie side by side. */
const Nest *kernel_transpose_array(Arena *arena, const Nest *nest, const Bindings *bindings, const Node *launch,
                                   const Access *access);

/* A shared array gets a gap after every `row_bytes`. The gap is its widest access, which keeps them all aligned. */
const Nest *kernel_pad_shared(Arena *arena, const Nest *nest, const Bindings *bindings, const Node *launch,
                              const Array *array, int64_t row_bytes, int64_t *gap_bytes);

/* As under `__launch_bounds__(threads, blocks)`. */
const Nest *kernel_bound_launch(Arena *arena, const Nest *nest, const Node *launch, int64_t threads, int64_t blocks);

/* The launch takes `bytes` of shared memory for a block, and does the same. */
const Nest *kernel_set_shared(Arena *arena, const Nest *nest, const Node *launch, int64_t bytes);

/* The end of the furthest access to dynamic shared memory; 0 if there is none, or data decides it. */
double kernel_dynamic_reach(const Nest *nest, const Bindings *bindings);

/* Whether its lanes work together, by shuffles, votes or matrix instructions. */
bool kernel_relies_on_warps(const Node *launch);
