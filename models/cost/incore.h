/* incore.h: the time that a body takes in the core, with all its data in the first level.
 *
 * A scope's body is what it holds outside its inner loops, those that are unrolled counting as part of it. */
#pragma once

#include "models/cost/study.h"

/* One ceiling over one body. */
typedef struct {
    double seconds; /* 0 if it is no lower than the ceiling that it builds on */
    const char *reason;
    SourceLoc loc;
} Hold;

typedef struct {
    double peak_seconds; /* of its arithmetic at the roof */
    double seconds;      /* under the lowest of its ceilings */
    Hold holds[CEILING_COUNT];
} CoreTime;

CoreTime incore_time(const Study *study, const Scope *scope);

static inline bool body_holds(const Scope *scope, const Site *site) {
    return site->runs > 0 && scope_host(site->scope) == scope_host(scope);
}
