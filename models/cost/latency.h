/* latency.h: the time that a loop spends waiting for its own results. */
#pragma once

#include "models/cost/model.h"

/* Of the longest chain that `scope` carries, over one call, its inner loops included. No seconds without a clock. */
Bottleneck latency_bottleneck(const Study *study, const Scope *scope);
