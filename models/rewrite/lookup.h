/* lookup.h: the loops and arrays that a step's names stand for. Each function sets the error if there are none. */
#pragma once

#include "models/rewrite/rewriter.h"

/* Loops nested in one another, in a form that stays true while other loops are rewritten. */
typedef struct {
    const Node *innermost;
    const size_t *heights; /* for each of the step's items, how many loops further out it is */
} LoopChain;
typedef VEC(LoopChain) LoopChainList;

/* The one way to read the step's items as nested loops. There are several chains only where the same source loops were
 * inlined more than once. */
bool lookup_chains(Rewriter *rewriter, LoopChainList *chains);

/* Whether the item could mean this loop. */
bool lookup_matches(const StepItem *item, const Node *loop);
/* False, with the error set, unless each of the step's items matches some loop. */
bool lookup_loops_exist(Rewriter *rewriter);
const char *lookup_item_name(Arena *arena, const StepItem *item);

/* The loads and stores of the arrays of this name; there may be several, as in a helper that is inlined twice. */
bool lookup_accesses(Rewriter *rewriter, const char *name, NodeList *accesses);
