/* random_program.h: random C functions that mix the ways in which people spell loops. A seed gives one program, and
 * each of its spellings does the same work on the same addresses in the same order.
 *
 * RAFTER_SEED and RAFTER_PROGRAMS in the environment choose the seeds of a test. */
#pragma once

#include "models/base/arena.h"

#include <stdint.h>

/* A file of programs starts with this line, and is analysed with these flags. */
#define PROGRAM_PRELUDE "#include \"tests/inputs/generated/counted.h\"\n"
#define PROGRAM_FLAGS "--target tests/inputs/generated/small.yaml -- -fopenmp"

typedef enum {
    SPELLING_PLAIN,
    SPELLING_COUNTED,  /* it counts its own work when it is run: see tests/inputs/generated/counter.h */
    SPELLING_POINTERS, /* pointers for subscripts */
    SPELLING_SPLIT,    /* its outermost plain loops split in two */
    SPELLING_INLINED,  /* helpers inlined by hand */
} ProgramSpelling;

typedef struct {
    const char *name;
    /* `long NAME(int n, int m, double *a, double *b, double *c, int *d)`, under a comment that gives the sizes. */
    const char *text;
    int n, m;
} RandomProgram;

RandomProgram random_program(Arena *arena, uint64_t seed, ProgramSpelling spelling);

typedef struct {
    uint64_t first, count;
} Seeds;

/* `count` seeds from 1, unless the environment says otherwise. */
Seeds seeds_of_test(uint64_t count);
/* Takes the next file's worth from `rest`; none at the end. */
Seeds seeds_take(Seeds *rest);
/* The text of a file with those programs. */
const char *random_programs(Arena *arena, Seeds seeds, ProgramSpelling spelling);
