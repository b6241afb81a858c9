/* random_kernel.h: random CUDA kernels, which tests/inputs/gpu/on_host.h can also run. No two loads of a thread can be
 * merged or moved out of a loop, so the requests are those of the text. */
#pragma once

#include "models/base/arena.h"

#include <stdint.h>

/* A file of kernels starts with this. */
#define KERNEL_PRELUDE "#include \"tests/inputs/gpu/kernels.h\"\n"

/* `// rafter: grid=X,Y,Z block=X,Y,Z n=N m=M`, and below it `KERNEL(kSEED) {...}`. */
const char *random_kernel(Arena *arena, uint64_t seed);
