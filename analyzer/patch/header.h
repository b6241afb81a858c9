/* header.h: the part of a `for` loop between its brackets, taken apart and put together again in the user's words. */
#pragma once

#include "analyzer/patch/usage.h"

#include <stdint.h>

typedef struct {
    const char *text;
    bool inclusive;
} HeaderBound;

/* for (type variable = first; variable < each limit; step), or with > where it counts down */
typedef struct {
    const char *type;          /* NULL if the variable is declared elsewhere */
    const char *declared_type; /* there, if the caller has found it */
    const char *variable, *first;
    VEC(HeaderBound) limits;
    const char *step;   /* as written: `i++`, `i += 4` */
    const char *stride; /* what that adds or takes away; NULL for 1 */
    bool descends;
    bool is_narrow; /* the caller has found that the variable has fewer bits than an `int` */
} LoopHeader;

/* False unless it counts one variable towards limits by a fixed amount. */
bool header_read(Arena *arena, const SourceText *source, const LoopSyntax *loop, LoopHeader *header);
const char *header_write(Arena *arena, const LoopHeader *header);

/* Of the variable; NULL if it is not known. */
const char *header_type(const LoopHeader *header);
/* Whether the type, or the variable's, is known to hold negative numbers. */
bool header_type_is_signed(const char *type);
bool header_is_signed(const LoopHeader *header);

/* One past the last value of a variable that counts up by 1. */
const char *header_end(Arena *arena, const LoopHeader *header);

bool header_same_type(const LoopHeader *a, const LoopHeader *b);

/* The header of a loop over tiles of `tile` iterations of a loop over `range`; `point` becomes that of the loop within
 * a tile. `fallback_type` serves if its type is narrow or not known. */
LoopHeader header_tile(Arena *arena, const LoopHeader *range, LoopHeader *point, const char *variable, int64_t tile,
                       const char *fallback_type);

/* `text` in brackets, unless it can stand as an operand of + or of a comparison as it is. */
const char *header_operand(Arena *arena, const char *text);
/* The same for an operand of *, or one that is taken away. */
const char *header_factor(Arena *arena, const char *text);
/* The lesser of two operands if `beats` is `<`, and the greater if it is `>`; in brackets. */
const char *header_extreme(Arena *arena, const char *a, char beats, const char *b);
