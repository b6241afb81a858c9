/* markers.h: edits that put OpenMP's constructs into the IR, as calls of empty functions around their statements.
 *
 * Clang's own OpenMP would move each region to a function of its own and hide each loop's bounds in the runtime. With
 * markers the code stays as written, and Clang still evaluates the clauses. ir/sharing.c and extract/openmp.c
 * read these calls:
 *
 *     rafter_omp_begin(construct, num_threads or 0, if, collapse, chunk or 0)
 *     rafter_omp_copy(kind, bytes, value, place)  for each variable that a clause lists; an array or struct has a place
 *     the statement
 *     rafter_omp_original(index, value)       for each private or firstprivate among them; gives its first value
 *     rafter_omp_end(construct)
 *
 * Around those, extract/offload.c reads these for OpenMP's `target` and for OpenACC:
 *
 *     rafter_device_begin(role)
 *     rafter_device_map(how, address, bytes)  for each item of a data clause
 *     the statement, if there is one
 *     rafter_device_end()
 */
#pragma once

#include "analyzer/frontend/edits.h"

/* Whether the directive is a construct, in a place where it can be marked. */
bool marker_fits(Arena *arena, const Directive *directive, OpenMP openmp);

/* Adds the edits for all such directives, if there are any. */
void markers_add(Arena *arena, const SourceSet *sources, const SourceText *main, const Compilation *compilation,
                 SourceEditList *edits);
