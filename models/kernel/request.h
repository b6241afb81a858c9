/* request.h: what one warp's load or store asks of the memory that it goes to. */
#pragma once

#include "models/nest/nest.h"
#include "models/target/target.h"

enum { WARP_MOST_LANES = 64 };

typedef uint64_t LaneSet;

typedef struct {
    double sectors, lines; /* of global and local memory; else 0 */
    /* The turns that it takes: wavefronts of shared memory, cycles of L1, or distinct addresses of constant memory. */
    double turns;
    double same_address; /* of an atomic: the most lanes that share an address; else 0 */
} RequestCost;

/* Each of the `active` lanes moves `bytes` at its entry of `offsets`. An array starts at the start of a line. */
RequestCost request_cost(const Target *target, const Access *access, int64_t bytes, const int64_t *offsets,
                         LaneSet active, RequestCost *ideal);

int64_t request_sector_bytes(const Target *target);
