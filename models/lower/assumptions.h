/* assumptions.h: whether what a nest takes for granted holds at given sizes. */
#pragma once

#include "models/sizes/range.h"

/* Whether the assumption is violated, from ranges alone, which is quick: [0, 0] if it surely never is. */
ValueRange assumption_screen(const Assumption *assumption, const Bindings *bindings);

/* Whether some iteration is known to violate it. */
bool assumption_is_broken(const Nest *nest, const Assumption *assumption, const Bindings *bindings);

/* Whether some assumption of this kind that surely holds at `before` may not at `after`. */
bool assumptions_passed(const Nest *nest, const Bindings *before, const Bindings *after, AssumptionKind kind);
