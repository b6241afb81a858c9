/* skew.h: a time loop as sweeps over a grid, and the least skew and shifts under which no dependence points backwards.
 *
 * An axis is a dimension of the grid. On axis k, an iteration of a sweep has the skewed position
 *
 *     position[k] + sum over j < k of slope[k][j] * position[j] + per_step[k] * t + shift[k].
 *
 * The figures come from the constants in the subscripts. They are only a proposal: tiling proves them, or objects. */
#pragma once

#include "models/rewrite/rewriter.h"

/* NULL, with the error set, if the loop's body is no list of sweeps. Tile sizes and ranges are left for the caller. */
TimeTiles *skew_find(Rewriter *rewriter, const Node *time);

/* The part of the skewed position that is not position[axis] itself, `steps` into a tile. */
const Expr *skew_offset(ExprPool *pool, const TimeTiles *tiles, const GridSweep *sweep, int axis, const Expr *steps);

/* The step `tile`, where one of its loops is the skewed loop `time`. */
bool time_tile(Rewriter *rewriter, Node *time);
