#include "models/options/options.h"

const char *schedule_name(Schedule schedule) { return schedule == SCHEDULE_BEST ? "best" : "written"; }

const char *numa_name(NumaPlacement numa) {
    static const char *const names[] = {
        [NUMA_LOCAL] = "local", [NUMA_INTERLEAVED] = "interleaved", [NUMA_REMOTE] = "remote"};
    return names[numa];
}

const char *roofs_name(bool nominal) { return nominal ? "nominal" : "measured"; }
