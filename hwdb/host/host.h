/* host.h: what can be learnt about this machine without timing anything. */
#pragma once

#include "models/base/error.h"
#include "models/target/target.h"

#include <hwloc.h>

/* The processor's model and how many logical ones there are. It tells apart the machines that share a home. */
const char *host_identity(Arena *arena);

/* The widest vectors that this processor and its operating system can run. */
typedef enum { SIMD_BASELINE, SIMD_AVX, SIMD_AVX2, SIMD_AVX512, SIMD_NEON } HostSimd;
HostSimd host_simd(void);
int simd_bits(HostSimd simd);

/* Whether a hypervisor is known to decide where the cores are. */
bool host_is_virtual(void);

/* The rated clock, or NaN. */
double host_clock_hz(void);

/* The cores that this process may use. `thorough` takes longer, to learn which caches are inclusive. The caller
 * destroys the topology. */
bool host_topology(hwloc_topology_t *topology, bool thorough, Error *err);

/* Cores, caches and NUMA domains from the topology, and a rule of thumb for every speed. */
Target *host_describe(Arena *arena, hwloc_topology_t topology);

/* The last two in one. NULL, with `err` set, if the topology cannot be read. */
Target *host_estimate(Arena *arena, Error *err);
