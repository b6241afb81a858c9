/* assumptions.h: whether what a nest takes for granted holds at given sizes. */
#pragma once

#include "models/base/budget.h"
#include "models/sizes/range.h"

/* Whether some iteration violates it, or it cannot be shown that none does. */
bool assumption_is_broken(const Nest *nest, const Assumption *assumption, const Bindings *bindings);
/* The same for a search, which asks often. Exact tests draw on `cases`, and once that is spent only ranges are used. */
bool assumption_seems_broken(const Nest *nest, const Assumption *assumption, const Bindings *bindings, Budget *cases);

/* Whether some assumption of this kind that surely holds at `before` may not at `after`. */
bool assumptions_passed(const Nest *nest, const Bindings *before, const Bindings *after, AssumptionKind kind);
