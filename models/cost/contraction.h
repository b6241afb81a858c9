/* contraction.h: multiply-adds of the form c[m][n] += a[m][k] * b[k][n], whatever their loops and subscripts. */
#pragma once

#include "models/cost/outline.h"

typedef struct {
    const Site *factors[2];  /* the loads behind a and b; NULL where one is computed from several */
    const Site *accumulator; /* an access or a scalar */
    const Scope *scope;      /* of the multiply */
    LoopSet rows, columns;   /* the loops in which only a changes, and only b */
    LoopSet depth;           /* those in which both do and c stays */
    Precision precision;     /* of the factors, which is the narrower one if both are widened only to be multiplied */
} Contraction;

/* For each site, the contraction that it is the arithmetic of, or NULL. With `in_any_order`, also those whose factors
 * are their own earlier results, as in a factorisation: the I/O lower bound holds for them, but a matrix unit cannot
 * run them as they stand. In tuned code a contraction takes in the adds that join its partial sums, and the conversions
 * of its factors and sums. */
const Contraction *const *contractions_find(Arena *arena, const Outline *outline, bool in_any_order);

/* The factors and loops of a multiply or multiply-add, whether or not they make it a contraction. */
Contraction contraction_attempt(Arena *arena, const Outline *outline, const Site *product, bool in_any_order);

/* In words: which operand stays put while the others stream past it, in the loops around `scope`; and if a name decided
 * which factor is the weights, that it did. */
const char *contraction_stationary(Arena *arena, const Contraction *contraction, const Scope *scope);
