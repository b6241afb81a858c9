/* streams.h: the accesses of a nest with launches as a stream in one of a GPU's orders, and what that moves through
 * caches. All of it takes a bounded amount of work. */
#pragma once

#include "models/count/measure.h"
#include "models/kernel/order.h"
#include "models/lower/lower.h"

typedef struct {
    OrderedNest ordered; /* without a nest if even the rough order is past the limits */
    Lowered lowered;
    BranchProbabilities probabilities;
    bool is_exact; /* but for what depends on data */
} KernelStream;

/* In `order` as it is, or else in its rough form. */
KernelStream kernel_stream(Arena *arena, const Nest *nest, const Bindings *bindings, KernelOrder order,
                           int64_t line_bytes);

typedef struct {
    const NodeMeasure *nodes; /* only the accesses' exchanges; NULL if that takes too much work */
    /* By id: accesses whose address is no data, but is not affine either. Only their least and most cases hold. */
    const bool *is_irregular;
    bool is_coarse;
} KernelExchanges;

/* The request's caches all have one size of sector. */
KernelExchanges kernel_exchanges(Arena *arena, const KernelStream *stream, const ReuseRequest *request);

/* An AccessFilter for all that lies in the device's main memory and is no thread's own. */
bool access_is_global(const Access *access, const void *context);
