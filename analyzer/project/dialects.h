/* dialects.h: the flags of Intel's, NVIDIA's, Cray's and Microsoft's compilers, respelled as GCC's. */
#pragma once

#include "models/base/vec.h"

/* The words that follow `compiler`, with those of its dialect translated, and left out if they have no bearing on what
 * the code means. Other words stay as they are. nvcc's options files are read, from `folder`, which may be NULL. The
 * result is no more to be trusted than the words were. */
StringList dialect_translate(Arena *arena, const char *compiler, const StringList *words, const char *folder);
