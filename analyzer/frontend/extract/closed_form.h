/* closed_form.h: the closed form of one carried value. Below, x is that value and t counts the iterations. */
#pragma once

#include "analyzer/frontend/extract/loop.h"

typedef struct {
    Extractor *ex;
    ExprPool *pool;
    CarriedList *all;
    const Expr *t;
} Solver;

/* x is `first` when t is 0, and `next`, an expression in x and t, one iteration later. */
typedef struct {
    const Expr *x, *first, *next;
} Recurrence;

static inline bool is_open(const Carried *carried) { return carried->variable && !carried->closed; }

/* NULL if it has none. It may also close other values that follow x. */
const Expr *solve_recurrence(const Solver *s, Recurrence rule);

/* `first` when t is 0, and `later` after that. */
const Expr *at_first(const Solver *s, const Expr *first, const Expr *later);
