/* memo.h: rough predictions that have been made already. The remedies for one nest meet the same stream again and
 * again: as the start of each search, as its winner, and under every change that moves no access. */
#pragma once

#include "models/base/map.h"
#include "models/reuse/reuse.h"

/* For one thread. Set `arena` and zero the rest. */
typedef struct ReuseMemo {
    Arena *arena;
    Map predictions;
} ReuseMemo;

/* As reuse_predict, and with the same effect on `budget`, so no result depends on what is remembered. `memo` may be
 * NULL. */
const Reuse *reuse_recall(Arena *arena, ReuseMemo *memo, const Stream *stream, const ReuseRequest *request,
                          Budget *budget, Error *err);
