/* sobol.h: points that fill the unit cube more evenly than random ones, and are the same on every run. */
#pragma once

#include <stdint.h>

enum { SOBOL_DIMENSIONS = 12, SOBOL_INDEX_BITS = 24 };

typedef struct {
    uint32_t direction[SOBOL_DIMENSIONS][SOBOL_INDEX_BITS];
} Sobol;

void sobol_init(Sobol *sobol);

/* One coordinate, in [0, 1), of point `index` of the sequence that `seed` names. Any run of 2^k points that starts at
 * a multiple of 2^k is evenly spread. Dimensions past SOBOL_DIMENSIONS are plainly random. */
double sobol_coordinate(const Sobol *sobol, uint64_t seed, uint32_t index, int dimension);

/* The variance of a mean over Sobol points is less than that of independent draws, and has no formula. It is estimated
 * by batch means, over this many blocks of consecutive draws. */
enum { DRAW_BLOCKS = 8 };

/* Adds the blocks in pairs into the first half, which frees the second for as many draws again. */
void blocks_pair(double *blocks);

/* The variance of the mean of the draws. */
double blocks_variance(const double *blocks, double draws);
