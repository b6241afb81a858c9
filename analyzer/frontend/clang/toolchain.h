/* toolchain.h: what a build's compiler would bring of its own, worked out from its name. It is never run. */
#pragma once

#include "analyzer/frontend/clang/flags.h"

/* Adds the triple that the flags or the compiler's name imply, and the folders of its C library and of MPI. */
void toolchain_complete(Arena *arena, Flags *flags, const char *compiler, bool is_cpp);
