/* integers.h: which integer instructions of the code under test are work, judged from its IR alone.
 *
 * An add or a multiply is an int_op if an operand comes from data and its result is stored, returned, compared or
 * converted. Some instructions could be read either way: a load from a fixed place may be a size and not data, and what
 * is passed to a call may go anywhere. These are counted apart, so that the run gives a range. */
#pragma once

#include "analyzer/verify/inlining.h"
#include "models/base/map.h"

/* Of one execution. */
typedef struct {
    uint64_t least, most;
} IntegerOps;

/* The IntegerOps of each instruction of `functions` that may have any. */
Map integers_find(Arena *arena, const Functions *functions);
