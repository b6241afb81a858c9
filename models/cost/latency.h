/* latency.h: the time that a loop spends waiting for its own results. */
#pragma once

#include "models/cost/incore.h"

/* Of the longest chain that `scope` carries, over one call, its inner loops included. No seconds without a clock. */
Hold latency_hold(const Study *study, const Scope *scope);
