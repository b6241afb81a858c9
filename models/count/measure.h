/* measure.h: all that a nest does at given sizes and caches, before any speed is known: how often each node runs, what
 * each access moves, and what had to be assumed. Tables are indexed by node id. */
#pragma once

#include "models/lower/probability.h"
#include "models/reuse/footprint.h"
#include "models/reuse/memo.h"

/* Exact up to 2^64, and to 19 digits beyond. It is fractional only under an assumed branch probability. */
typedef long double Count;

typedef struct {
    Count runs[CASE_COUNT]; /* times reached in one call; for a loop, times entered */
    Count iterations;       /* of a loop, over all its runs */
    /* Of an access: the loads and stores left once values are kept in registers. */
    Count register_read_bytes, register_write_bytes;
    const Exchange *exchanges[CASE_COUNT]; /* of an access: one for each cache */
    Footprint footprint;                   /* of a loop */
} NodeMeasure;

/* A note and the node that it is about, which may be NULL. It applies to the function and to the loops around that
 * node, and if the node is a loop, to that loop and those inside it. */
typedef struct {
    Note note;
    const Node *node;
} ScopedNote;

typedef struct {
    const NodeMeasure *nodes;
    Footprint footprint;
    const Reuse *reuse;    /* for its steps; NULL without caches */
    VEC(ScopedNote) notes; /* the nest's that are reached, every assumed value, broken assumptions, limits met */
    int64_t steps;         /* of the budget, that lowering, footprints and traffic took */
} Measure;

typedef struct {
    ReuseRequest reuse;
    int64_t footprint_line_bytes;
    ReuseMemo *memo;      /* may be NULL */
    bool skip_footprints; /* for searches, which need only traffic; assumptions are not checked either */
    bool short_budget;    /* see models/base/budget.h */
} MeasureRequest;

/* Never fails: what cannot be measured is left out, with a NOTE_OMITTED that says why. */
const Measure *measure_nest(Arena *arena, const Nest *nest, const Bindings *bindings, const MeasureRequest *request);
