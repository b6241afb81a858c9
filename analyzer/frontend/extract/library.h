/* library.h: what the tables of functions known by name share. */
#pragma once

#include "analyzer/frontend/extract/extractor.h"

/* Makes the result `assumed` where this call is reached. `claim` follows the function's name; `remedy` may be NULL. */
void library_assume(Extractor *ex, const KnownCall *call, const char *remedy, const char *claim);
/* The same where a pointer that a library gave is compared or stored through. */
void library_assume_own_memory(Extractor *ex);

/* Whether it is a variable of the C library, which that changes without being given it. */
bool library_sets(const Object *object);

/* The call does not return. A failure that data decides is never met. */
void library_leave_program(Extractor *ex, KnownCall *call, bool fails);

/* The call's result depends on when it is made, so the loops around it cannot be reordered. */
void library_keep_order(Extractor *ex);
