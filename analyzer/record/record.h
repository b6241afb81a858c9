/* record.h: builds a program with counters, RUNS it once, and gives what its code leaves open. */
#pragma once

#include "analyzer/frontend/frontend.h"
#include "analyzer/system/progress.h"
#include "analyzer/verify/options.h"

/* `frontend` has no errors, and was loaded with `lists_witnesses`. The settings are all FROM_RECORD. False, with `err`
 * set, unless the program is built and ends with status 0. No other thread may be running. */
bool record_program(Arena *arena, const Frontend *frontend, const VerifyOptions *options, Progress *progress,
                    SettingList *settings, Error *err);
