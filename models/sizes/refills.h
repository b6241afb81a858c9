/* refills.h: the branches of a program that switch themselves off. */
#pragma once

#include "models/sizes/bindings.h"

/* A branch that runs a loop, and overwrites the very place that it tested, sets something up once, refills a buffer or
 * keeps a new best. Where its probability is assumed, this makes it rare: in a program, and in a library's code. */
void refills_assume(const Nest *nest, Bindings *bindings);
