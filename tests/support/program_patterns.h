/* program_patterns.h: the pieces of C from which random_program.h builds.
 *
 * In a pattern, $v is a loop's own counter, which stays from $l to $h; elsewhere it is, like $w, a counter in scope.
 * $b and $c are blocks, $x, $y and $z subscripts, $k a small constant and $u a unique suffix. READ, WRITE, FLOPS,
 * INT_OPS, M_IS_DATA, STORES, ALIGNED and the helpers are those of tests/inputs/generated/counted.h. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    int weight; /* how often it is drawn, against the others of its table */
    const char *text;
    const char *split, *inlined; /* the same with its loop split in two, and with its helper inlined, or NULL */
    int inner_loops;             /* how deep its own loops go, beyond that of $v */
    bool is_serial;              /* it would race or not compile in a parallel region */
} Pattern;

typedef struct {
    const Pattern *items;
    size_t count;
} PatternTable;

/* Scopes are branches and whatever else stands around a block without repeating it. Teams are loops under OpenMP. */
extern const PatternTable loop_patterns, team_patterns, scope_patterns, statement_patterns, subscript_patterns;
