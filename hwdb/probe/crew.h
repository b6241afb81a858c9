/* crew.h: one pinned thread and one buffer for each core, and trials of a loop on them. */
#pragma once

#include "hwdb/probe/kernels.h"
#include "hwdb/probe/timings.h"
#include "models/base/error.h"

#include <hwloc.h>

typedef struct {
    hwloc_const_cpuset_t processor;
    char *memory; /* first touched by this member, so that it lies in its NUMA domain */
    size_t bytes;
} Member;

typedef struct {
    hwloc_topology_t topology;
    VEC(Member) members;
    size_t common_bytes;              /* that streams may use in every buffer */
    const Kernels *watching;          /* if not NULL, its loops measure `issued` for each timing */
    double wall_seconds, cpu_seconds; /* over all trials and threads; they differ if other programs ran */
} Crew;

/* One of `loop`, `stream`, `link` and `passes_line` is set. */
typedef struct {
    size_t threads;
    size_t first_core; /* thread k runs on the core of member k + first_core */
    ProbeLoop *loop;
    const StreamKernel *stream;
    size_t bytes; /* that a stream goes through on each thread, all its arrays together */
    size_t place; /* a stream that is small beside its buffer lies elsewhere in it for each value */
    size_t shift; /* thread k streams through the buffer of member k + shift */
    void **link;  /* the place reached in a ring of pointers */
    size_t warm_up_links;
    double least_issued; /* a trial whose cores issue less at its start is given up, and has a rate of 0 */
    bool passes_line;    /* two threads hand one line to and fro, and each handover is a step */
} TimedRun;

/* Gives the first member `first_bytes` and each other `other_bytes`. Whether or not it fails, crew_release follows. */
bool crew_start(Arena *arena, Crew *crew, hwloc_topology_t topology, size_t first_bytes, size_t other_bytes,
                Error *err);
void crew_release(Crew *crew);

/* Runs the trial for a few milliseconds. Its rate is the steps, links, or bytes of one array, that its threads
 * together got through each second. */
bool crew_time(Crew *crew, TimedRun *trial, ProbeTiming *timing, Error *err);

double crew_now(void);
