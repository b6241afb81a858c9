/* polynomial.h: polynomials with rational coefficients in the variables of a polytope, for summing over it.
 *
 * A coefficient is kept as its residues modulo four primes. Nothing can then overflow or round on the way, however
 * large the terms that cancel, and a final sum below 2^POLYNOMIAL_EXACT_BITS is recovered exactly. */
#pragma once

#include "models/poly/polytope.h"

enum { POLYNOMIAL_PRIMES = 4, POLYNOMIAL_EXACT_BITS = 247 };

typedef struct {
    uint64_t residue[POLYNOMIAL_PRIMES];
} Modular;

typedef struct {
    uint8_t exponent[MAX_LEVELS];
    Modular coefficient;
} Monomial;

/* Zeroed, it is 0. */
typedef VEC(Monomial) Polynomial;

Polynomial polynomial_one(Arena *arena);
/* `p` with `value`, which may mention it, in place of the variable `x`. */
Polynomial polynomial_substitute(Arena *arena, const Polynomial *p, int x, const Affine *value);
/* The sum of `p` over first <= x <= last, wherever first <= last + 1. Neither bound mentions `x`. */
Polynomial polynomial_sum(Arena *arena, const Polynomial *p, int x, const Affine *first, const Affine *last);

/* Adds the constant `p` to `total`. */
void modular_accumulate(Modular *total, const Polynomial *p);
/* The natural number that has these residues, rounded to 64 bits. */
long double modular_value(const Modular *number);
