/* probe.h: measures this machine's roofs, on x86-64 and AArch64. */
#pragma once

#include "models/base/error.h"
#include "models/target/target.h"

typedef struct {
    double seconds; /* to spend, or 0 for the usual time; every loop is timed at least once */
    void (*progress)(void *context, double share, const char *detail); /* may be NULL */
    void *context;
} ProbeRequest;

typedef struct {
    const Target *target;
    bool disturbed; /* other programs took a large part of the time, so the roofs may be low */
} ProbeResult;

/* Uses one thread on each core that this process may run on. False, with `err` set, if it cannot. */
bool probe_host(Arena *arena, const ProbeRequest *request, ProbeResult *result, Error *err);
