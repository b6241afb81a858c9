/* lookup.h: the loops and arrays that a step's items stand for. Each function sets the error if there are none. */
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

/* Sets rewriter->loops. */
bool lookup_loops(Rewriter *rewriter);
/* After that: whether the item with this index may mean `loop`. */
bool lookup_means(const Rewriter *rewriter, size_t item, const Node *loop);

/* The loads and stores of the item's arrays; there may be several, as in a helper that is inlined twice. A name that
 * no array has in full may be the end of one's path, or a pattern with `*`. */
bool lookup_accesses(Rewriter *rewriter, const StepItem *item, NodeList *accesses);
