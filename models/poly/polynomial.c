#include "models/poly/polynomial.h"

#include <string.h>

#define BELOW_2_62(gap) ((UINT64_C(1) << 62) - (gap))
static const uint64_t primes[POLYNOMIAL_PRIMES] = {BELOW_2_62(57), BELOW_2_62(87), BELOW_2_62(117), BELOW_2_62(143)};

static uint64_t times_mod(uint64_t a, uint64_t b, uint64_t prime) {
    return (uint64_t)((unsigned __int128)a * b % prime);
}

/* By the extended Euclidean algorithm. */
static uint64_t inverse_mod(uint64_t a, uint64_t prime) {
    int64_t remainder = (int64_t)prime, next_remainder = (int64_t)(a % prime), factor = 0, next_factor = 1;
    while (next_remainder) {
        int64_t quotient = remainder / next_remainder;
        int64_t new_remainder = remainder - quotient * next_remainder, new_factor = factor - quotient * next_factor;
        remainder = next_remainder;
        factor = next_factor;
        next_remainder = new_remainder;
        next_factor = new_factor;
    }
    return (uint64_t)int_floor_mod(factor, (int64_t)prime);
}

static Modular times(Modular a, int64_t b) {
    for (int r = 0; b != 1 && r < POLYNOMIAL_PRIMES; r++)
        a.residue[r] = times_mod(a.residue[r], (uint64_t)int_floor_mod(b, (int64_t)primes[r]), primes[r]);
    return a;
}

static Modular over(Modular a, int b) {
    for (int r = 0; b != 1 && r < POLYNOMIAL_PRIMES; r++)
        a.residue[r] = times_mod(a.residue[r], inverse_mod((uint64_t)b, primes[r]), primes[r]);
    return a;
}

/* Returns whether the sum is other than 0. */
static bool increase(Modular *sum, const Modular *by) {
    uint64_t any = 0;
    for (int r = 0; r < POLYNOMIAL_PRIMES; r++) {
        uint64_t value = sum->residue[r] + by->residue[r];
        any |= sum->residue[r] = value >= primes[r] ? value - primes[r] : value;
    }
    return any;
}

static void add_term(Arena *arena, Polynomial *p, Monomial term) {
    VEC_EACH (other, *p) {
        if (memcmp(other->exponent, term.exponent, sizeof term.exponent) != 0)
            continue;
        if (!increase(&other->coefficient, &term.coefficient))
            *other = p->items[--p->count];
        return;
    }
    VEC_PUSH(arena, *p, term);
}

static int degree_in(const Polynomial *p, int x) {
    int degree = 0;
    VEC_EACH (term, *p)
        degree = term->exponent[x] > degree ? term->exponent[x] : degree;
    return degree;
}

static Polynomial times_form(Arena *arena, const Polynomial *p, const Affine *form) {
    Polynomial result = {0};
    for (int k = -1; p->count && k < MAX_LEVELS; k++) {
        int64_t factor = k < 0 ? form->constant : form->coefficient[k];
        for (size_t t = 0; factor && t < p->count; t++) {
            Monomial term = p->items[t];
            term.coefficient = times(term.coefficient, factor);
            if (k >= 0)
                term.exponent[k]++;
            add_term(arena, &result, term);
        }
    }
    return result;
}

Polynomial polynomial_one(Arena *arena) {
    Polynomial result = {0};
    VEC_PUSH(arena, result, (Monomial){.coefficient = {{1, 1, 1, 1}}});
    return result;
}

/* By Horner's rule. */
Polynomial polynomial_substitute(Arena *arena, const Polynomial *p, int x, const Affine *value) {
    Polynomial result = {0};
    for (int power = degree_in(p, x); power >= 0; power--) {
        result = times_form(arena, &result, value);
        VEC_EACH (term, *p) {
            if (term->exponent[x] != power)
                continue;
            Monomial rest = *term;
            rest.exponent[x] = 0;
            add_term(arena, &result, rest);
        }
    }
    return result;
}

/* The F with F(x + 1) - F(x) = p(x), which is Faulhaber's formula. The term c x^d calls for c x^(d+1) / (d+1), whose
 * difference also has lower powers; those are taken off what is left to do. */
static Polynomial antidifference(Arena *arena, const Polynomial *p, int x) {
    Polynomial left = {0}, result = {0};
    VEC_EACH (term, *p)
        VEC_PUSH(arena, left, *term);
    for (int power = degree_in(p, x); power >= 0; power--) {
        size_t start = result.count;
        VEC_EACH (term, left) {
            if (term->exponent[x] != power)
                continue;
            VEC_PUSH(arena, result, *term);
            VEC_LAST(result).exponent[x]++;
            VEC_LAST(result).coefficient = over(term->coefficient, power + 1);
        }
        for (size_t t = start; t < result.count; t++) {
            int64_t binomial = 1;
            for (int lower = 0; lower < power; lower++) {
                Monomial excess = result.items[t];
                excess.exponent[x] = (uint8_t)lower;
                excess.coefficient = times(excess.coefficient, -binomial);
                add_term(arena, &left, excess);
                binomial = binomial * (power + 1 - lower) / (lower + 1);
            }
        }
    }
    return result;
}

Polynomial polynomial_sum(Arena *arena, const Polynomial *p, int x, const Affine *first, const Affine *last) {
    Polynomial whole = antidifference(arena, p, x);
    Affine end = *last;
    end.constant++;
    Polynomial result = polynomial_substitute(arena, &whole, x, &end);
    Polynomial before = polynomial_substitute(arena, &whole, x, first);
    VEC_EACH (term, before) {
        term->coefficient = times(term->coefficient, -1);
        add_term(arena, &result, *term);
    }
    return result;
}

void modular_accumulate(Modular *total, const Polynomial *p) {
    VEC_EACH (term, *p)
        increase(total, &term->coefficient);
}

/* By Garner's algorithm, which finds the digits in the mixed radix of the primes. */
long double modular_value(const Modular *number) {
    uint64_t digits[POLYNOMIAL_PRIMES];
    long double value = 0, weight = 1;
    for (int r = 0; r < POLYNOMIAL_PRIMES; r++) {
        uint64_t prime = primes[r], digit = number->residue[r];
        for (int earlier = 0; earlier < r; earlier++) {
            digit = (digit + prime - digits[earlier] % prime) % prime;
            digit = digit ? times_mod(digit, inverse_mod(primes[earlier], prime), prime) : 0;
        }
        digits[r] = digit;
        value += weight * digit;
        weight *= prime;
    }
    return value;
}
