/* error.h: places in users' files, and failures that know their place and remedy. */
#pragma once

#include "models/base/arena.h"

#include <stdbool.h>

/* Lines and byte columns count from 1. 0, or a NULL file, means that this part is not known. */
typedef struct {
    const char *file;
    int line, column;
} SourceLoc;

/* `end` is just past the last character. */
typedef struct {
    SourceLoc start, end;
} SourceSpan;

#define NO_LOC ((SourceLoc){0})

/* As strcmp: by file, then line, then column. */
int loc_compare(SourceLoc a, SourceLoc b);
static inline bool loc_equal(SourceLoc a, SourceLoc b) { return loc_compare(a, b) == 0; }
/* A text that equal places share, as a key for a Map. */
const char *loc_key(Arena *arena, SourceLoc loc);

/* Holds its own text, so it outlives every arena. A zeroed Error is unset. */
typedef struct {
    char file[1024];
    int line, column;
    char message[1024];
    char remedy[1024];
} Error;

/* Both return false, so that a failing function can end with `return error_set(...)`. error_set clears the remedy. */
__attribute__((format(printf, 3, 4))) bool error_set(Error *err, SourceLoc loc, const char *format, ...);
__attribute__((format(printf, 2, 3))) bool error_remedy(Error *err, const char *format, ...);

static inline bool error_is_set(const Error *err) { return err->message[0] != '\0'; }
