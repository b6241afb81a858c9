/* tiling.h: one point in the space that is searched: an order, up to three levels of tiles, and padding for a kernel.
 */
#pragma once

#include "models/search/kernel.h"

/* No tiling with more than TILING_MAX_LOOPS is tried; none can have more than TILING_ALL_LOOPS. */
enum { TILING_LEVELS = 3, TILING_MAX_LOOPS = 14, TILING_ALL_LOOPS = (TILING_LEVELS + 1) * KERNEL_MAX_LOOPS };

/* Loops go by their index in the kernel. Those before `first` stay as they are, and lead every order. */
typedef struct {
    int first;
    int order[TILING_LEVELS + 1][KERNEL_MAX_LOOPS]; /* of each level's tile loops; last, of the loops within a tile */
    int64_t tile[TILING_LEVELS][KERNEL_MAX_LOOPS];  /* outermost level first; 0 where a loop is not split */
    int padding_lines;                              /* added to the rows that are prone to conflicts */
} Tiling;
typedef VEC(Tiling) TilingList;

/* One loop of the tiled nest: it covers `extent` iterations of a kernel's loop, `step` at a time. */
typedef struct {
    int loop, level;
    double extent, step;
} TiledLoop;

/* The kernel as it is written. */
Tiling tiling_plain(int first);

/* Writes the loops from `first` on, outermost first, and returns their number. A tile that is no smaller than what it
 * would split is left out. */
int tiling_loops(const Kernel *kernel, const Tiling *tiling, TiledLoop loops[TILING_ALL_LOOPS]);

/* Moves the loop at `from` in an order to `to`. */
void tiling_move(int *order, int from, int to);

/* Which parts of a tiling may change. */
typedef enum { VARY_TILES = 1, VARY_TILE_ORDER = 2, VARY_ORDER = 4, VARY_FINELY = 8 } Variation;

/* Appends the tilings that are one small change away, in the levels from `first_level` on. */
void tiling_neighbours(Arena *arena, const Kernel *kernel, const Tiling *tiling, int first_level, unsigned variations,
                       TilingList *neighbours);

/* Whether any of the kernel's arrays has rows that fall in few cache sets. */
bool tiling_can_pad(const Kernel *kernel, double line_bytes);

/* The steps that carry it out; none if it changes nothing. */
StepList tiling_steps(Arena *arena, const Kernel *kernel, const Tiling *tiling, double line_bytes);
