/* extract.h: from a function's IR to its nest. */
#pragma once

#include "analyzer/frontend/ir/program.h"
#include "analyzer/setting.h"
#include "models/base/map.h"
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
    /* Sizes, trip counts and probabilities that were typed. One for some lines or a function has its `last_line`. */
    SettingList given;
    bool lists_witnesses;
} ExtractOptions;

/* A function's part of the effort that its file may take (budget.h). */
typedef struct {
    int64_t effort;
    int64_t callee_effort; /* a callee that is known to take more is deferred: see DeferredCall */
    const Map *summaries;  /* from a function to the int64_t effort that it took alone */
} ExtractAllowance;

typedef struct {
    Nest *nest;
    int64_t effort;
    bool offloads;   /* it has pragmas for a device, and no launch: see models/nest/offload.h */
    bool is_refused; /* it is past the budget, so its sizes are not known either */
} Extraction;

/* Never fails: what cannot be modelled, becomes a note in the nest. Past the budget, or past `allowance` unless that is
 * NULL, the nest is one note. Safe to call from several threads. What only the source shows is left unset: accesses'
 * text and spans, and loops' parallel, simd and reorder.
 */
Extraction extract_nest(Arena *arena, const IrFunction *function, const ExtractOptions *options,
                        const ExtractAllowance *allowance);

/* Whether it or anything it calls may hold a loop: a quick test of whether its nest is worth extracting. */
bool extract_may_loop(const IrFunction *function);
