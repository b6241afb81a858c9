/* limit.h: what one test says about how long a loop runs. Below, t counts its iterations from 0. */
#pragma once

#include "analyzer/frontend/extract/extractor.h"

typedef struct {
    Extractor *ex;
    ExprPool *pool;

    const Expr *iterator, *lower, *t;
} Counting;

typedef enum {
    LIMIT_UNSOLVED,
    LIMIT_UNTIL,   /* holds for t < count */
    LIMIT_UNLESS,  /* fails at t = count alone, which it reaches if `condition` holds */
    LIMIT_IF_EVER, /* holds for all t if `condition`; otherwise it fails at once */
} ValueLimitKind;

/* What one test, with its sign, says about t. */
typedef struct {
    ValueLimitKind kind;
    const Expr *count, *condition;
    const Expr *step; /* which must be positive, if that is not plain */
} ValueLimit;

/* For `test` holding, or failing. */
ValueLimit limit_of(const Counting *s, const Expr *test, bool holds);
