/* latency.h: the time that a loop spends waiting for its own results. */
#pragma once

#include "models/cost/model.h"

/* Of the longest chain that `scope` carries, over one call, its inner loops included. No seconds without a clock. */
Bottleneck latency_bottleneck(const Study *study, const Scope *scope);
/* For each site of `host`, from its first: the cycles from the start of an iteration until its value is there. */
const double *latency_ready_cycles(Arena *arena, const Study *study, const Scope *host);
/* Whether an innermost loop's body has more instructions than an out-of-order core looks ahead to: half its window. */
bool latency_body_is_long(const Study *study, const Scope *scope);
/* Of the longest path through such a body, when `lanes` iterations run side by side. */
Bottleneck latency_within_body(const Study *study, const Scope *scope, double lanes);
