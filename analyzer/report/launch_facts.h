/* launch_facts.h: what a profiler would say about one launch, in words. */
#pragma once

#include "models/report/cost.h"

typedef struct {
    const char *topic, *text; /* the first is one word */
} LaunchFact;
typedef VEC(LaunchFact) LaunchFacts;

LaunchFacts launch_facts(Arena *arena, const KernelCost *gpu);
