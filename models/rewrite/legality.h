/* legality.h: whether part of a nest may run in a new order. It may if no two accesses to the same bytes, one of them
 * a store, change places; the updates of a reduction are let off. Nothing is proved where one of
 * preconditions.h is in doubt. */
#pragma once

#include "models/nest/bounds.h"
#include "models/rewrite/rewriter.h"

/* When an access is to run, in terms of the iterators around it; `path` leads to it from the region. Two accesses are
 * ordered by the first place where their times differ, and keep their present order if there is none. */
typedef ExprList NewTime(const NodeList *path, void *context);

typedef struct {
    NodeList context; /* the path to the region */
    NodeList region;  /* neighbours in one body */
    NewTime *new_time;
    void *new_time_context;
    bool is_concurrent; /* the order stands for threads or lanes, under which the updates of a reduction would race */
} Reordering;

typedef struct {
    Legality legal;
    SourceLoc loc;
    const char *reason;          /* unless it is legal */
    const Node *reordered;       /* an update of a floating-point reduction whose order changes, or NULL */
    const Array *may_overlap[2]; /* two arrays that were taken to be distinct, though nothing says so; or NULL */
    bool at_these_sizes;         /* the proof needed the sizes' values */
    bool at_positive_sizes;      /* or their signs */
} Verdict;

Verdict dependence_check(Rewriter *rewriter, const Reordering *reordering);

/* Makes the verdict part of the rewrite's result. */
void dependence_report(Rewriter *rewriter, const Verdict *verdict);
