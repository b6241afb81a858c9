/* curves.h: addresses with a power of an iterator, as in a packed triangle. */
#pragma once

#include "models/nest/nest.h"

/* `offset` without the floors around halves that are always whole, such as (i^2 + i) / 2, so that equal powers cancel.
 */
const Expr *curve_simplified(ExprPool *pool, const Expr *offset);
/* The most rows that each such address of `nest` may be cut into, one by one. Longer ranges get chords. */
int64_t curves_exact_rows(ExprPool *pool, const Nest *nest);
