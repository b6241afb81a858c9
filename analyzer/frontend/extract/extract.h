/* extract.h: from a function's IR to its nest. */
#pragma once

#include "analyzer/frontend/ir/program.h"
#include "analyzer/setting.h"
#include "models/nest/nest.h"

typedef struct {
    VEC(DeclaredCost) declared_costs;
} ExtractOptions;

/* Never fails: what cannot be modelled, or lies past a limit, becomes a note in the nest. Safe to call from several
 * threads. What only the source shows is left unset: accesses' text and spans, and loops' parallel, simd and reorder.
 */
Nest *extract_nest(Arena *arena, const IrFunction *function, const ExtractOptions *options);

/* Whether it or anything it calls may hold a loop: a quick test of whether its nest is worth extracting. */
bool extract_may_loop(const IrFunction *function);
