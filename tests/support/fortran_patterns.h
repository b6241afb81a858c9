/* fortran_patterns.h: the pieces of Fortran from which random_fortran.h builds.
 *
 * $v, $w, $l, $h, $k and $u are as in program_patterns.h, but counters start at 1 and reach $h. $B and $C are blocks,
 * $i and $j subscripts, and $s a section with the length $n. The arrays are $x, $y and $z (vectors), $a and $b
 * (matrices), $c and $d (complex), $e (integers, all 0) and $p (points), in an order that is drawn for each statement.
 * $*x is all of $x; arrays of one rank have one shape.
 *
 * `[x(i)]` is a reference that the statement touches, and `[2|x(i)]` one with 2 FLOPs for each element. Text between
 * braces only counts, with the routines of tests/inputs/generated/counter.f90. A line that starts with `do` counts its
 * trips, so `{}` stands before one with a mask. */
#pragma once

#include "tests/support/program_patterns.h"

extern const PatternTable fortran_loops, fortran_scopes, fortran_statements, fortran_subscripts;

/* One way to have an array. In these, $N is its name, $T its type, $E its bounds, $F the same as numbers, $D a colon
 * for each dimension, $S its lower bounds with colons and $Z its bounds with an assumed size. */
typedef struct {
    int weight;
    const char *in_module, *in_routine; /* declarations */
    const char *start;                  /* the routine's first statements */
    const char *in_caller, *before_call;
    const char *reference; /* where that is not $N */
    bool is_argument, has_no_shape, may_alias;
    bool needs_shape, needs_bounds; /* Rafter must be given them */
} StoragePattern;

extern const StoragePattern fortran_storages[];
extern const size_t fortran_storage_count;

/* The module that all programs use, with the same marks. */
extern const char fortran_helpers[];
