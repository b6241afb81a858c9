/* steps.h: the text of `--with`, parsed. */
#pragma once

#include "models/base/error.h"
#include "models/base/precision.h"
#include "models/base/vec.h"

#include <stdint.h>

enum { STEPS_MAX_BYTES = 16384, STEPS_MAX_COUNT = 256, TILE_MAX_LEVELS = 4 };
/* The largest tile, padding, group or line number. */
#define STEP_MAX_NUMBER INT64_C(2147483647)

typedef enum {
    STEP_TILE,
    STEP_ORDER,
    STEP_FUSE,
    STEP_DROP,
    /* From here on, steps leave the order of the code alone. */
    STEP_TYPE,
    STEP_COMPUTE,
    STEP_SPARSE,
    STEP_PLACE,
    STEP_PAD,
    STEP_STREAM,
    STEP_KIND_COUNT,
} StepKind;

/* One of the things, between commas, that a step applies to. */
typedef struct {
    const char *name; /* of a loop's variable or an array; NULL in `@12`, `fuse 12` and `type fp16` */
    int line, column; /* of a loop; 0 if not given */
    /* tile: a size for each level, outermost first. type: the elements to one scale. sparse: kept, and of how many.
     * pad: the elements added. */
    int64_t numbers[TILE_MAX_LEVELS];
    int number_count;
    Precision precision; /* type and compute */
    const char *region;  /* place */
} StepItem;

typedef struct {
    StepKind kind;
    const char *text; /* as it was written */
    VEC(StepItem) items;
} Step;
typedef VEC(Step) StepList;

/* Appends the steps in `text`, which may have none. False, with `err` set, if it is malformed. */
bool steps_parse(Arena *arena, const char *text, StepList *steps, Error *err);

/* `text` with `value` wherever `name` stands for a number, as T does in `tile i=T,j=T/8`. */
const char *steps_substitute(Arena *arena, const char *text, const char *name, int64_t value);

/* `first; second`. Either may be NULL or empty. */
const char *steps_join(Arena *arena, const char *first, const char *second);
