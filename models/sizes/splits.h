/* splits.h: assumed sizes that a recursion splits. */
#pragma once

#include "models/sizes/bindings.h"

/* Gives them the power of two at which the recursion's data is about `wanted_bytes`. */
void splits_assume(const Nest *nest, Bindings *bindings, double wanted_bytes);
