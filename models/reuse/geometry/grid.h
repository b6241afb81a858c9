/* grid.h: regular sets of an array's bytes, and how many lines they touch, alone and together. */
#pragma once

#include "models/poly/closure.h"

enum { GRID_MAX_RANK = 5 };

/* base + [0, run) + the sum of stride[k] * [0, count[k]). Each stride is at least the extent of all before it. */
typedef struct {
    int64_t base, run;
    int rank;
    int64_t stride[GRID_MAX_RANK], count[GRID_MAX_RANK];
} Grid;

typedef VEC(Grid) GridList;

/* From the first byte to just past the last, of the run and the lowest `rank` dimensions. */
static inline int64_t grid_extent(const Grid *grid, int rank) {
    int64_t extent = grid->run;
    for (int k = 0; k < rank; k++)
        extent += grid->stride[k] * (grid->count[k] - 1);
    return extent;
}

/* The largest power of two that divides both `alignment`, which is one, and `step`. */
static inline int64_t alignment_after(int64_t alignment, int64_t step) {
    return (alignment | step) & -(alignment | step);
}

/* The mean lines in a run whose start is known only modulo `alignment`, a power of two no larger than a line. */
static inline double run_lines(int64_t start, int64_t run, int64_t alignment, double lines_per_byte) {
    return 1 + (double)(((start & (alignment - 1)) + run - 1) & -alignment) * lines_per_byte;
}

static inline double grid_runs(const Grid *grid) {
    double runs = 1;
    for (int k = 0; k < grid->rank; k++)
        runs *= (double)grid->count[k];
    return runs;
}

/* Takes the rows to be spread evenly over the alignments that the strides allow. */
static inline double grid_lines(const Grid *grid, int64_t line_bytes, double lines_per_byte) {
    int64_t alignment = line_bytes;
    for (int k = 0; k < grid->rank; k++)
        alignment = alignment_after(alignment, grid->stride[k]);
    return grid_runs(grid) * run_lines(grid->base, grid->run, alignment, lines_per_byte);
}

/* Repeats the grid `count` times, `stride` apart; the stride is at least all that it has. Gaps of less than a line
 * are filled, which touches no new line. False, with the grid as it was, if the result is no grid. */
static inline bool grid_repeat(Grid *grid, int64_t stride, int64_t count, int64_t line_bytes) {
    int top = grid->rank - 1;
    if (!grid->rank && stride < grid->run + line_bytes) {
        grid->run += stride * (count - 1);
    } else if (grid->rank && stride <= grid->stride[top] * grid->count[top] && stride % grid->stride[top] == 0) {
        grid->count[top] += stride / grid->stride[top] * (count - 1);
    } else if (grid->rank < GRID_MAX_RANK && stride >= grid_extent(grid, grid->rank)) {
        grid->stride[grid->rank] = stride;
        grid->count[grid->rank++] = count;
    } else {
        return false;
    }
    return true;
}

/* The same, but where the result is no grid it becomes one that holds it. */
void grid_repeat_loosely(Grid *grid, int64_t stride, int64_t count, int64_t line_bytes);

typedef struct GridBand GridBand;

/* Working memory for unions. Set the first two fields and zero the rest. */
typedef struct {
    Arena *arena;
    int64_t line_bytes;
    bool exact_phases;   /* go through the rows' alignments one by one, in place of their mean */
    double probed_lines; /* how much of the last union was estimated from probes */
    int64_t work;
    GridList stack;
    VEC(GridBand) bands;
    VEC(int64_t) cuts;
} GridUnion;

/* The distinct lines of one or more grids of one array. It may reorder them. */
double grid_union_lines(GridUnion *u, Grid *grids, size_t count);

/* Some of the lines of a window that fall in one set of a cache. */
typedef struct {
    size_t array;
    int64_t number;
} SetMember;

typedef struct {
    int64_t line_bytes, sets, set;
    int64_t count, enough; /* the search stops when it has found enough */
    SetMember *members;    /* room for `enough` */
    int64_t work;
} SetCensus;

/* Adds the grid's lines that fall in the census's set and are not yet among its members. */
void grid_census(const Grid *grid, size_t array, SetCensus *census);
