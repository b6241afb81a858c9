/* memo.h: rough predictions that have been made already. The remedies for one nest meet the same stream again and
 * again: as the start of each search, as its winner, and under every change that moves no access. */
#pragma once

#include "models/base/map.h"
#include "models/reuse/reuse.h"

#include <pthread.h>

/* Threads may share one. */
typedef struct ReuseMemo {
    pthread_mutex_t lock;
    Arena arena;
    Map predictions;
} ReuseMemo;

#define EMPTY_MEMO ((ReuseMemo){.lock = PTHREAD_MUTEX_INITIALIZER})

void reuse_memo_release(ReuseMemo *memo);

/* As reuse_predict, and with the same effect on `budget`, so no result depends on what is remembered. `memo` may be
 * NULL. */
const Reuse *reuse_recall(Arena *arena, ReuseMemo *memo, const Stream *stream, const ReuseRequest *request,
                          Budget *budget, Error *err);
