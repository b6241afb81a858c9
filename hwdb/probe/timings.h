/* timings.h: whether repeated timings of one loop agree. Noise only ever slows a loop, so the best one counts. */
#pragma once

#include "models/base/vec.h"

#include <stdbool.h>

typedef struct {
    double rate;
    /* The least that any of its cores issued in a cycle, just before and after, in any fixed unit. It falls while the
     * core's other hardware thread works, which a virtual machine cannot see otherwise. 0 if it was not measured. */
    double issued;
} ProbeTiming;
typedef VEC(ProbeTiming) Timings; /* the highest rate first */

void timings_add(Arena *arena, Timings *timings, ProbeTiming timing);
/* Whether the best was nearly met again, and most of the undisturbed timings, which issued at least `least_issued`, are
 * not far below it. */
bool timings_agree(const Timings *timings, double least_issued);

enum { ISSUE_RECORDS = 48 };
/* The highest values of `issued` so far, the highest first. */
typedef struct {
    double best[ISSUE_RECORDS];
    size_t count; /* of all that were added */
} IssueRecord;

void issue_record_add(IssueRecord *record, double issued);
/* The least that an undisturbed core issues. */
double issue_record_least(const IssueRecord *record);
