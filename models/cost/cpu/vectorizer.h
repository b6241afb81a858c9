/* vectorizer.h: whether a compiler vectorises a loop. */
#pragma once

#include "models/cost/simd.h"

/* `host` is not unrolled. An ideal schedule has no obstacles but the dependences. */
Simd vectorizer_verdict(const Study *study, const Scope *host);
