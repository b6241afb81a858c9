/* range.h: interval arithmetic on expressions: bounds that are quick and safe, but not always tight. */
#pragma once

#include "models/sizes/bindings.h"

/* Both ends are included, and may be infinite. A condition lies in [0, 1]. */
typedef struct {
    long double low, high;
} ValueRange;

/* The ranges of the iterators around some place in a nest, outermost first. */
typedef struct {
    const Bindings *bindings;
    int depth;
    const Expr *iterators[NEST_MAX_DEPTH];
    ValueRange ranges[NEST_MAX_DEPTH];
    /* The nest's, or NULL. With them narrow data counts from 0, so only the width of a range holds. */
    const Unknown *unknowns;
} RangeScope;

/* Data, and iterators that are not in scope, may have any value. */
ValueRange range_of(const RangeScope *scope, const Expr *e);

/* Brings the iterator of `loop` into scope; leave by decreasing `depth`. False, with nothing changed, if the loop
 * plainly never runs or lies too deep. */
bool range_enter(RangeScope *scope, const Loop *loop);

/* The number of integers in `range`. */
static inline long double range_extent(ValueRange range) { return range.high - range.low + 1; }
