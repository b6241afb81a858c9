/* premises.h: what must hold before a nest's accesses can be taken for all that its source does. Whatever the nest only
 * assumes about addresses or control is no ground for a proof. */
#pragma once

#include "models/rewrite/rewriter.h"

typedef struct {
    const char *reason; /* NULL if there is no doubt */
    SourceLoc loc;
} Doubt;

/* The first reason why the nest may not show all that `region` does. `context` is the path to it. */
Doubt premises_of_region(Rewriter *rewriter, const NodeList *context, const NodeList *region);

/* The same for a loop whose iterations are to be counted in advance, as tiling, interchange and fusion need. */
Doubt premises_of_loop(const Rewriter *rewriter, const Node *loop);

/* Whether `e` holds a mean trip count, which stands in for values that depend on data. */
bool premises_has_mean(const Nest *nest, const Expr *e);
