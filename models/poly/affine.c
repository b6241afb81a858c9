#include "models/poly/affine.h"

#include <string.h>

static bool is_near(Int128 value) { return value > -UNBOUNDED && value < UNBOUNDED; }

bool affine_add(Affine *sum, int64_t factor, const Affine *term) {
    Int128 constant = sum->constant + (Int128)factor * term->constant;
    bool fits = is_near(constant);
    sum->constant = fits ? (int64_t)constant : 0;
    for (int k = 0; k < MAX_LEVELS; k++) {
        if (!term->coefficient[k])
            continue;
        Int128 coefficient = sum->coefficient[k] + (Int128)factor * term->coefficient[k];
        fits = fits && is_near(coefficient);
        sum->coefficient[k] = fits ? (int64_t)coefficient : 0;
    }
    return fits;
}

Affine affine_complement(const Affine *constraint) {
    Affine result = {.constant = -constraint->constant - 1};
    for (int k = 0; k < MAX_LEVELS; k++)
        result.coefficient[k] = -constraint->coefficient[k];
    return result;
}

int affine_reduce(Affine *constraint, int depth) {
    int64_t divisor = 0;
    int last = -1;
    for (int k = 0; k < depth; k++) {
        if (!constraint->coefficient[k])
            continue;
        divisor = divisor == 1 ? 1 : int_gcd(constraint->coefficient[k], divisor);
        last = k;
    }
    if (divisor > 1) {
        for (int k = 0; k <= last; k++)
            constraint->coefficient[k] /= divisor;
        constraint->constant = int_floor_div(constraint->constant, divisor);
    }
    return last;
}

Affine affine_shift(const Affine *form) {
    Affine shifted = {.constant = form->constant};
    memcpy(shifted.coefficient + 1, form->coefficient, (MAX_LEVELS - 1) * sizeof form->coefficient[0]);
    return shifted;
}

SparseAffine affine_sparse(Arena *arena, const Affine *form, int depth) {
    SparseAffine sparse = {ARENA_ARRAY(arena, SparseTerm, depth), 0, form->constant};
    for (int k = 0; k < depth; k++)
        if (form->coefficient[k])
            sparse.terms[sparse.count++] = (SparseTerm){form->coefficient[k], k};
    return sparse;
}
