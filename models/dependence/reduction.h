/* reduction.h: the carried scalars, and the updates of memory such as `c[i] += x`, whose steps may be regrouped. */
#pragma once

#include "models/nest/nest.h"

typedef enum {
    REDUCTION_NONE,
    REDUCTION_SUM,
    REDUCTION_PRODUCT,
    REDUCTION_MIN,
    REDUCTION_MAX,
    REDUCTION_AND,
    REDUCTION_OR,
    REDUCTION_XOR,
    /* The value is only compared and chosen, as in `if (x > top) top = x`. Compilers and threads split such a
     * loop, but nothing proves that every order gives the same bits. */
    REDUCTION_CHOICE,
} ReductionKind;

/* Two updates commute if they have the same: it stands for the kind, and for the steps' type, lane width and sign. */
typedef unsigned ReductionGroup;

typedef struct {
    ReductionKind kind;
    ReductionGroup group; /* of an update of memory; 0 for none */
    const Node *load;     /* of an update of memory */
} Reduction;

/* By node id, for each scalar and for both the load and the store of each update. A value is reduced if one associative
 * operation combines it with others, and nothing else sees the partial results. */
const Reduction *reductions_find(Arena *arena, const Nest *nest);

static inline bool reduction_commutes(ReductionKind kind) { return kind != REDUCTION_NONE && kind != REDUCTION_CHOICE; }
