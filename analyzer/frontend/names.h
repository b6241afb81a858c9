/* names.h: functions as users name them. */
#pragma once

#include "models/base/arena.h"
#include "models/base/language.h"

#include <stdbool.h>

/* Whether a user who writes `wanted` means the function `name`. Leading qualifiers and template arguments may be left
 * out, and spaces and the suffixes of numbers do not matter: `multiply<16,float>` is `ns::multiply<16ul, float>`. */
bool function_name_matches(Language language, const char *name, const char *wanted);

/* `f` from `ns::f<float>`. */
const char *function_name_bare(Arena *arena, const char *name);

/* The name, as Clang has it, of the kernel to which nvcc gives this symbol; NULL if it is no mangled name. The two
 * compilers mangle 16-bit floats and anonymous namespaces differently. */
const char *function_name_of_kernel(Arena *arena, const char *symbol);
