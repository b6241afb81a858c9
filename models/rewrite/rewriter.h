/* rewriter.h: what the steps share while they work on one copy of a nest. Internal to this folder. */
#pragma once

#include "models/nest/tree.h"
#include "models/rewrite/rewrite.h"
#include "models/rewrite/steps.h"

typedef struct {
    Arena *arena;
    Nest *nest;
    ExprPool *pool;
    const RewriteOptions *options;
    Rewrite *result;
    const Step *step; /* the one being applied */
    Error *err;
    Map side_loops; /* the copies that distribution made, which yield to the originals when a name fits both */
    Map cells;      /* the arrays that stand for scalars */
} Rewriter;

/* Sets the error, naming the step, and returns false. */
__attribute__((format(printf, 3, 4))) bool rewriter_fail(Rewriter *rewriter, SourceLoc loc, const char *format, ...);
/* Adds a note, unless the same has been said. */
__attribute__((format(printf, 3, 4))) void rewriter_remark(Rewriter *rewriter, SourceLoc loc, const char *format, ...);
/* Records that the step is illegal or not proved, unless something as bad is known already. */
__attribute__((format(printf, 4, 5))) void rewriter_object(Rewriter *rewriter, Legality legal, SourceLoc loc,
                                                           const char *format, ...);

/* The steps that move code. Each applies rewriter->step, or returns false with the error set. */
bool step_tile(Rewriter *rewriter);
bool step_order(Rewriter *rewriter);
bool step_fuse(Rewriter *rewriter);
bool step_drop(Rewriter *rewriter);

/* Applies all of the other steps. */
bool steps_of_storage(Rewriter *rewriter, const StepList *steps);
