/* measured.h: points measured elsewhere, read from CSV as people and spreadsheets save it. */
#pragma once

#include "models/base/error.h"
#include "models/base/vec.h"

typedef struct {
    const char *name;
    double flops, bytes, seconds; /* all positive; the bytes are those of main memory */
    SourceLoc loc;
} Measured;
typedef VEC(Measured) MeasuredList;

static inline double measured_intensity(const Measured *point) { return point->flops / point->bytes; }
static inline double measured_rate(const Measured *point) { return point->flops / point->seconds; }

/* Appends the file's rows to `points`. The columns are found by their headings, or without any are name, FLOPs, bytes
 * and seconds. False, with `err` set at the line, for anything malformed or that could be read in two ways. */
bool measured_read(Arena *arena, const char *path, MeasuredList *points, Error *err);
