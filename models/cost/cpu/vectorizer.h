/* vectorizer.h: whether a compiler vectorises a loop. */
#pragma once

#include "models/cost/simd.h"

/* `host` is not unrolled. An ideal schedule has no obstacles but the dependences. */
Simd vectorizer_verdict(const Study *study, const Scope *host);
/* The width that it runs at; 0 if it is scalar. `is_wide` says whether the vectors that `simd` allows are used. */
double vectorizer_bits(const Study *study, const Scope *host, const Simd *simd, bool is_wide);
