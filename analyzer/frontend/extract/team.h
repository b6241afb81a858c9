/* team.h: turns the nodes of a parallel region, as one thread runs them, into the work of its whole team.
 *
 * What the team runs once (worksharing loops, `single`) stays as it is. Each stretch of other nodes goes into a
 * parallel loop over the threads. So does a worksharing loop that depends on the thread, of which each runs a chunk. */
#pragma once

#include "analyzer/frontend/extract/extractor.h"

typedef struct {
    const Expr *size;
    const Expr *thread; /* the iterator that stands for the thread's number */
    const Expr *reach;  /* of the region */
    SourceLoc loc;
    Map once;   /* the nodes that are run once for the team; never guards */
    Map owners; /* from an object to the region if each thread has its own, or to itself if they share it */
} TeamRegion;

/* A loop over the team's threads, with no body yet. */
Node *team_loop(Extractor *ex, const TeamRegion *region);
NodeList team_replicate(Extractor *ex, const TeamRegion *region, const NodeList *nodes);
