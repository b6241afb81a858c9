/* spelling.h: formulas as text, in the names of a nest's sizes. */
#pragma once

#include "models/formula/algebra.h"
#include "models/report/cost.h"

typedef VEC(const Expr *) Formulas;

typedef struct {
    Arena *arena;
    ExprPool *pool;
    const Nest *nest;
    const Bindings *bindings; /* if not NULL, a size that follows another is spelt as that one */
    Formulas factors;         /* sums worth taking out, as n - 2 is of 8*(n - 2)^3 */
} Speller;

/* Neither has a text if it would be too long to be of use. */
Formula spell_formula(const Speller *speller, const Expr *f);
Formula spell_ratio(const Speller *speller, const Expr *numerator, const Expr *denominator);
