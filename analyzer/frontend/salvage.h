/* salvage.h: keeps the kernels of a file whose host code does not compile. */
#pragma once

#include "analyzer/frontend/driver/driver.h"

/* Changes the compilation after a failure, and returns true if another attempt may succeed. A header that is missing
 * becomes an empty one, and is listed among what was dropped; a host function with an error loses its body. The host's
 * side is then not compiled. Launches that only nvcc takes are respelled first. */
bool salvage_kernels(Arena *arena, const Compiled *failure, const SourceSet *sources, Compilation *compilation);
