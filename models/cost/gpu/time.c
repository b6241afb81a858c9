/* A kernel's expected time: the throughput of its arithmetic and of each level, and its launch. */
#include "models/cost/gpu/launch.h"

void launch_time_fill(const Study *study) {
    expected_fill(study);
    VEC_EACH (scope, study->outline->scopes)
        if (scope_is_launch(*scope))
            notes_add(study, *scope,
                      note_new(NOTE_KERNEL_OMITTED, (*scope)->node->loc,
                               "coalescing, bank conflicts and occupancy are left out of this kernel's time", NULL));
}
