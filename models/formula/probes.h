/* probes.h: exact figures of a nest at several sizes, for checking formulas against. */
#pragma once

#include "models/count/measure.h"
#include "models/formula/algebra.h"

typedef enum {
    PROBE_GIVEN,
    PROBE_LARGE,  /* the given sizes, scaled up if they are small and the nest allows it */
    PROBE_UNEVEN, /* a little smaller, each size by another factor */
    PROBE_ODD,    /* the given sizes, each moved by a few */
    PROBE_KIND_COUNT,
} ProbeKind;

typedef struct {
    Count flops, work, runs;
} Figures;

/* Tables are indexed by the id of a loop, with the function's at `node_count`. */
typedef struct {
    Bindings bindings;
    const Figures *figures;
    const Footprint *footprints; /* NULL for PROBE_ODD */
} SizeProbe;

typedef struct {
    SizeProbe at[PROBE_KIND_COUNT];
    const Growth *growth; /* for each size */
    const bool *reached;  /* for each node: at some probe */
} Probes;

/* `measure` is the nest's at `bindings`, with footprints in lines of `line_bytes`. */
Probes probes_take(Arena *arena, const Nest *nest, const Bindings *bindings, const Measure *measure,
                   int64_t line_bytes);
