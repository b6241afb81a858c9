/* reduction.h: recognising updates of memory, such as `c[i] += x`, that may happen in any order. */
#pragma once

#include "models/nest/nest.h"

typedef enum { REDUCTION_NONE, REDUCTION_SUM, REDUCTION_PRODUCT, REDUCTION_MIN, REDUCTION_MAX } ReductionKind;

typedef struct {
    ReductionKind kind;
    const Node *load;
} Reduction;

/* Whether `store`, one of `siblings`, writes back what an earlier sibling loaded from the same place, combined with
 * other values by one associative operation, while nothing else sees the partial results. `everything` is the whole
 * nest, flattened. */
Reduction reduction_at(Arena *arena, const NodeList *everything, const NodeList *siblings, const Node *store);
