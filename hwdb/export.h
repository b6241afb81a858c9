/* export.h: a target turned back into the terms of its file. */
#pragma once

#include "hwdb/format/fields.h"

typedef struct {
    const char *path; /* its keys in a target file: `memory.L2.size` */
    Figure figure;
    Dimension dimension;
    bool is_default;
} NamedFigure;
typedef VEC(NamedFigure) FigureList;

/* Every figure that the target gives, in the order of a target file. */
FigureList export_figures(Arena *arena, const Target *target);
/* The same, followed by the defaults that stand in for those that it leaves out. */
FigureList export_figures_and_defaults(Arena *arena, const Target *target);

/* A complete file, with no `extends`, that loads as the same target. Defaults stay out of it, and so stay defaults. */
const char *export_yaml(Arena *arena, const Target *target);

/* As a file would give it, to `digits` significant digits: "32 KiB", "204.8 GB/s". */
const char *export_value(Arena *arena, double value, Dimension dimension, int digits);
