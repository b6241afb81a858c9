/* window.h: the distinct lines touched between two iteration points. The count starts as a pair of bounds, which are
 * tightened only as far as the question at hand needs. */
#pragma once

#include "models/reuse/geometry/cover.h"

typedef struct {
    double least, most;
} LineBounds;

typedef struct WindowArray WindowArray;
typedef struct WindowPiece WindowPiece;

/* Working memory, and the window that was opened last. */
typedef struct {
    const SiteTable *table;
    const double *array_lines; /* all that each array ever touches */
    Cover cover;
    GridUnion grid_union;
    LineBounds lines;
    double probed_lines; /* how much of what has been tightened was estimated from probes */
    double porous_lines; /* of sites whose cover takes in outer values with no point under them; any may be too many */
    double astray_lines; /* in short runs at approximate addresses, so in any of the sets */
    VEC(WindowArray) arrays;
    VEC(WindowPiece) pieces;
    size_t *slot_of_array;
    GridList gathered;
} Window;

Window window_new(Arena *arena, const SiteTable *table, int64_t line_bytes, const double *array_lines);
static inline int64_t window_work(const Window *window) { return window->cover.work + window->grid_union.work; }

/* The sites that may run between the two, by index. */
Interval window_sites(const IterationPoint *from, const IterationPoint *to);

/* Sets `lines`, both points included. It stops as soon as there are more than `enough`, and then returns false. */
bool window_open(Window *window, const IterationPoint *from, const IterationPoint *to, int slabs, double enough);

/* Replaces the bounds of the array whose bounds are widest by its count. False if all are counted. */
bool window_tighten(Window *window);

/* Counts again, with every row's own alignment in place of the mean. */
void window_count_exactly(Window *window);

/* Adds the window's lines to the census. */
void window_census(const Window *window, SetCensus *census);
