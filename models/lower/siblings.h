/* siblings.h: the calls that one level of a recursion makes, as loops over their arguments. */
#pragma once

#include "models/nest/nest.h"

/* `iterator` runs from 0 to trips - 1. */
typedef struct {
    const Expr *iterator;
    int64_t trips;
} CallLoop;
typedef VEC(CallLoop) CallLoops;

/* Calls of one function: `arguments` in each iteration of `loops`, the outermost first. */
typedef struct {
    CallLoops loops;
    const Expr **arguments;
} CallPattern;
typedef VEC(CallPattern) CallPatterns;

typedef struct {
    Arena *arena;
    ExprPool *pool;
    size_t argument_count;
} CallShape;

/* The same calls in the same order, in as few patterns as their arguments allow. All of `calls` have no loops. */
CallPatterns siblings_roll(const CallShape *shape, CallPatterns calls);

/* Makes the sizes of calls equal where they differ only by rounding, taking those of the first call or of the last.
 * Returns whether any changed. */
bool siblings_equalise(const CallShape *shape, CallPatterns *calls, bool like_last);

/* `call` in each iteration of `outer`, with each of its loops made one with an outer loop that continues it. The calls
 * are the same, to within rounding, and their order is not. */
CallPattern siblings_merge(const CallShape *shape, CallLoops outer, CallPattern call);
