#include "models/options/options.h"

SchedulePolicy default_policy(const Target *target) {
    return target->kind == DEVICE_GPU || target->kind == DEVICE_ACCELERATOR ? POLICY_BEST : POLICY_WRITTEN;
}

SchedulePolicy options_policy(const AnalysisOptions *options, const Target *target) {
    static const SchedulePolicy asked[] = {
        [SCHEDULE_WRITTEN] = POLICY_WRITTEN, [SCHEDULE_BEST] = POLICY_BEST, [SCHEDULE_CANDIDATE] = POLICY_IDEAL};
    return options->schedule == SCHEDULE_DEFAULT ? default_policy(target) : asked[options->schedule];
}

const char *schedule_name(Schedule schedule) { return schedule == SCHEDULE_BEST ? "best" : "written"; }

const char *numa_name(NumaPlacement numa) {
    static const char *const names[] = {
        [NUMA_LOCAL] = "local", [NUMA_INTERLEAVED] = "interleaved", [NUMA_REMOTE] = "remote"};
    return names[numa];
}

const char *roofs_name(bool nominal) { return nominal ? "nominal" : "measured"; }
