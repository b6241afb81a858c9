/* simulator.h: exact caches, fed one access at a time. It is what the analytical model is checked against.
 *
 * Its memory grows with the lines that the caches hold, so a cache larger than the data costs no more than the data,
 * and its fills are the footprint. */
#pragma once

#include "models/base/arena.h"
#include "models/target/cache.h"

typedef struct Simulator Simulator;

typedef struct {
    size_t owner;    /* who is charged: any number below `owner_count` */
    size_t array;    /* each starts on a line boundary and in every cache's first set; 0 will do for real addresses */
    int64_t address; /* from the array's start; it may be negative */
    int64_t bytes;
    bool write, non_temporal;
} SimulatedAccess;

/* The caches pass cache_check. Everything lives in `arena`. */
Simulator *simulator_new(Arena *arena, const CacheModel *caches, size_t cache_count, size_t owner_count);

void simulator_access(Simulator *simulator, const SimulatedAccess *access);

/* Forgets the traffic so far but not what the caches hold, so that a second run gives the warm figures. */
void simulator_restart(Simulator *simulator);

/* [owner * cache_count + cache], with fills and write-backs only. A write-back is counted as soon as a line turns
 * dirty, so there is nothing to flush. */
const Exchange *simulator_exchanges(const Simulator *simulator);
