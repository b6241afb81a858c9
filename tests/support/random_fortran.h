/* random_fortran.h: random Fortran subroutines, each in a module of its own. A seed gives one program. */
#pragma once

#include "tests/support/random_program.h"

#include <stdbool.h>

/* The module with the subroutine `fSEED`, as Rafter reads it. */
const char *random_fortran_program(Arena *arena, uint64_t seed);

/* The text of a file with those programs. If it `counts`, it has the same lines, and then a main program that runs each
 * and prints its counts: see tests/inputs/generated/fortran_counter.c. */
const char *random_fortran_file(Arena *arena, Seeds seeds, bool counts);
