/* library.h: what the tables of functions known by name share. */
#pragma once

#include "analyzer/frontend/extract/extractor.h"

/* Makes the result `assumed` where this call is reached. `claim` follows the function's name; `remedy` may be NULL. */
void library_assume(Extractor *ex, const KnownCall *call, const char *remedy, const char *claim);
/* The call's result depends on when it is made, so the loops around it cannot be reordered. */
void library_keep_order(Extractor *ex);
