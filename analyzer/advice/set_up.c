#include "analyzer/advice/set_up.h"

#include "analyzer/advice/thresholds.h"
#include "models/nest/names.h"
#include "models/report/figures.h"

bool set_up_only_fills_or_prints(const Cost *cost) {
    double read_bytes = 0, write_bytes = 0;
    VEC_EACH (level, cost->traffic.levels) {
        read_bytes = read_bytes > 0 || write_bytes > 0 ? read_bytes : level->read_bytes;
        write_bytes += level->write_bytes;
    }
    return write_bytes > 0
               ? !(read_bytes > 0)
               : !(cost_work(cost) > 0) &&
                     !(VEC_LAST(cost->traffic.levels).read_bytes > excess_traffic * cost->traffic.footprint_bytes &&
                       cost->expected.headroom > costly_stride_slowdown);
}

bool set_up_is_held_by_effects(const LoopReport *loop) { return loop_hottest(loop)->node->loop.has_effects; }

static bool names_set_up(const Subject *subject, const char *function) {
    return name_suggests(function, NAMED_INITIALISER) ||
           (subject->goes_by_name && name_suggests(function, NAMED_SET_UP_OR_CHECK));
}

const char *set_up_by_name(const Subject *subject) {
    for (const Call *call = subject->loop->call; call; call = call->caller)
        if (names_set_up(subject, call->function))
            return call->function;
    return names_set_up(subject, subject->function->name) ? subject->function->name : NULL;
}
