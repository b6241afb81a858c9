/* annotate.h: adds to a fresh nest what only the source shows. */
#pragma once

#include "analyzer/frontend/source/pragmas.h"
#include "models/nest/nest.h"
#include "models/report/step.h"

typedef struct {
    const SourceSet *sources;
    OpenMP openmp;
    bool reorder; /* the flags let floating-point sums be reordered */
    /* Gives the value of a constant that a pragma names, or returns false. */
    bool (*constant_value)(const char *name, int64_t *value, const void *context);
    const void *context;
} Annotator;

/* Sets the text and span of accesses, `simd` and `reorder` of loops, and `parallel` where no marker could. Notes the
 * pragmas that are not modelled. Returns the nest's `#pragma omp tile`s as rewrite steps. */
StepList annotate_nest(Arena *arena, const Annotator *annotator, Nest *nest);

/* Puts a note at the start of `body`, which is the nest's or a loop's. */
void annotate_note(Arena *arena, Nest *nest, NodeList *body, Note note);
