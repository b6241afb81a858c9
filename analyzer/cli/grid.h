/* grid.h: what `compare` was asked for, multiplied out: functions, targets, steps and swept values. */
#pragma once

#include "analyzer/cli/request.h"
#include "analyzer/cli/sweep.h"

/* One analysis to make. */
typedef struct {
    const Frontend *frontend;
    const SourceFunction *function;
    const Target *target;
    AnalysisOptions options; /* with the swept sizes among its settings */
    const char *with;        /* the user's steps with the swept values in them; "" for the original */
    StepList steps;          /* the same, parsed */
    const StringList *flags; /* for the compiler */
    Variant variant;         /* its names and its point */
} GridPoint;

typedef struct {
    SweepAxisList axes;
    VEC(GridPoint) points;           /* each original comes before its rewrites */
    const Frontend *failed_frontend; /* the one whose errors ended the work, or NULL */
} VariantGrid;

/* Loads the files and targets. False if the options are wrong, with `err` set, or the files, with `failed_frontend`. */
bool grid_build(Arena *arena, const Options *options, Progress *progress, VariantGrid *grid, Error *err);
