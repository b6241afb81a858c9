/* extract.h: from a function's IR to its nest. */
#pragma once

#include "analyzer/frontend/ir/program.h"
#include "analyzer/setting.h"
#include "models/nest/nest.h"
#include "models/sizes/bindings.h"

/* The function that the user says the calls through pointers on some lines reach. */
typedef struct {
    SourceLoc place;
    int last_line;
    const IrFunction *function;
} NamedCallee;

typedef struct {
    const IrProgram *program;
    VEC(DeclaredCost) declared_costs;
    VEC(NamedCallee) callees; /* of two for one call, the first holds */
    SettingList given; /* sizes, trip counts and probabilities that were typed; each line's has its `last_line` */
    bool lists_witnesses;
} ExtractOptions;

typedef struct {
    Nest *nest;
    double file_share; /* of a file's budget, that it took */
    bool is_refused;   /* it is past the budget, so its sizes are not known either */
} Extraction;

/* Never fails: what cannot be modelled, becomes a note in the nest. Past the budget, which may be a short one, the nest
 * is one note. Safe to call from several threads. What only the source shows is left unset: accesses' text and spans,
 * and loops' parallel, simd and reorder.
 */
Extraction extract_nest(Arena *arena, const IrFunction *function, const ExtractOptions *options, bool is_short);

/* Whether it or anything it calls may hold a loop: a quick test of whether its nest is worth extracting. */
bool extract_may_loop(const IrFunction *function);
