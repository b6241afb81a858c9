#include "hwdb/probe/timings.h"

enum { LEAST_TIMINGS = 5, CONFIRMATIONS = 2 };
static const double confirming_share = 0.96, median_share = 0.88; /* of the best */

void timings_add(Arena *arena, Timings *timings, double rate) {
    size_t at = timings->count;
    VEC_PUSH(arena, *timings, rate);
    for (; at > 0 && timings->items[at - 1] < rate; at--)
        timings->items[at] = timings->items[at - 1];
    timings->items[at] = rate;
}

bool timings_agree(const Timings *timings) {
    const double *rates = timings->items;
    return timings->count >= LEAST_TIMINGS && rates[CONFIRMATIONS] >= confirming_share * rates[0] &&
           rates[timings->count / 2] >= median_share * rates[0];
}
