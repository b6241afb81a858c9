/* registers.h: what one thread of a kernel keeps in registers. */
#pragma once

#include "models/nest/nest.h"

/* For each of the nest's arrays, whether it is a thread's own and still needs memory: some subscript of it is no
 * constant once the loops in `body` are unrolled. The other SPACE_LOCAL arrays live in registers. */
const bool *registers_find_local_memory(Arena *arena, const Nest *nest, const NodeList *body);

/* The 32-bit registers that hold the most values which are live at once in `body`, whatever the hardware allows. */
int64_t registers_wanted(const Nest *nest, const NodeList *body, const bool *in_local_memory);
/* Those, and the spare ones with which a compiler issues an unrolled loop's loads early. It does not pass the next
 * power of two for them. */
int64_t registers_taken(const NodeList *body, const bool *in_local_memory, int64_t wanted);
