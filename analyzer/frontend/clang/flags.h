/* flags.h: from the flags of a build, or those that a user typed, to the ones that Rafter gives Clang. */
#pragma once

#include "analyzer/frontend/source/pragmas.h"

/* Start with a zeroed one. Later flags override earlier ones. */
typedef struct {
    StringList kept;
    StringList dropped;      /* those that are not kept, and could change what the code means */
    StringList optimisation; /* those that steer the optimiser, and can neither run, load nor write anything */
    OpenMP openmp;
    bool reorder; /* floating-point sums may be reordered */
} Flags;

/* For flags from a file or a build, which may be someone else's: keeps only those on a list of flags that can neither
 * run, load nor write anything. Any other is `dropped`, unless it is known to have no bearing. Relative paths are taken
 * from `folder`, which may be NULL. */
void flags_add_harmless(Arena *arena, Flags *flags, const StringList *words, const char *folder);

/* For flags that the user typed: keeps all but those about output, optimisation and instrumentation. */
void flags_add_typed(Arena *arena, Flags *flags, const StringList *words);

/* The last kept flag that starts with `prefix`, without it; or NULL. */
const char *flags_value(const Flags *flags, const char *prefix);
