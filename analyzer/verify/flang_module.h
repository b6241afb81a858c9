/* flang_module.h: brings Flang's code into the shape that the hooks and counters expect of Clang's. */
#pragma once

#include "analyzer/verify/module.h"
#include "models/nest/nest.h"

/* The linker's flags for Flang's library, and for the recorder to see what that allocates and frees. */
void flang_module_link_flags(Arena *arena, bool is_counted, StringList *flags);

/* Drops the directives' markers and the choice of a processor, marks the loops, and multiplies out constant powers. */
void flang_module_prepare(Module *m);

/* Unoptimised, Flang works out each array expression in a temporary. Where `nest` has none, the recorder is told to
 * charge the temporary's accesses to the assignment's target. The code still does what it did. */
void flang_module_bypass_temporaries(Module *m, const Nest *nest);

/* Whether the call does work on arrays that the run cannot see, or makes a temporary that the nest lacks and that could
 * not be bypassed. */
bool flang_module_hides_work(const Module *m, LLVMValueRef call);
/* Whether the call is the library's `to = from`, with two descriptors first. */
bool flang_module_assigns(LLVMValueRef call);
/* Whether the comparison asks if a counted loop has iterations left, or keeps an extent from being negative. */
bool flang_module_counts_trips(LLVMValueRef comparison);
/* Whether the sum or product is with the imaginary part of a real that was made complex, which is no work. */
bool flang_module_is_idle(LLVMValueRef arithmetic);
