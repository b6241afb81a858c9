#include "hwdb/probe/timings.h"

#include <math.h>

enum { LEAST_TIMINGS = 5, LEAST_UNDISTURBED = 3, CONFIRMATIONS = 2, LEAST_OUTLIERS = 3, VALUES_PER_OUTLIER = 64 };
static const double confirming_share = 0.96, median_share = 0.88, undisturbed_share = 0.92; /* of the best */

void timings_add(Arena *arena, Timings *timings, ProbeTiming timing) {
    size_t at = timings->count;
    VEC_PUSH(arena, *timings, timing);
    for (; at > 0 && timings->items[at - 1].rate < timing.rate; at--)
        timings->items[at] = timings->items[at - 1];
    timings->items[at] = timing;
}

bool timings_agree(const Timings *timings, double least_issued) {
    size_t undisturbed = 0, typical = 0;
    VEC_EACH (timing, *timings) {
        undisturbed += timing->issued >= least_issued;
        typical += timing->issued >= least_issued && timing->rate >= median_share * timings->items[0].rate;
    }
    return timings->count >= LEAST_TIMINGS && undisturbed >= LEAST_UNDISTURBED && 2 * typical > undisturbed &&
           timings->items[CONFIRMATIONS].rate >= confirming_share * timings->items[0].rate;
}

void issue_record_add(IssueRecord *record, double issued) {
    record->count++;
    for (size_t k = 0; k < ISSUE_RECORDS; k++) {
        double lower = fmin(issued, record->best[k]);
        record->best[k] = fmax(issued, record->best[k]);
        issued = lower;
    }
}

/* About one value in a hundred is too high, because an interrupt lengthened its cycles. */
double issue_record_least(const IssueRecord *record) {
    size_t rank = LEAST_OUTLIERS + record->count / VALUES_PER_OUTLIER;
    return undisturbed_share * record->best[rank < ISSUE_RECORDS ? rank : ISSUE_RECORDS - 1];
}
