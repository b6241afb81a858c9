/* scalable.h: SVE's vectors, where `-msve-vector-bits` has fixed their length. */
#pragma once

#include "analyzer/frontend/ir/importer.h"

/* If all functions agree on one length, gives each scalable type the IrType of that many lanes, and turns what asks
 * for the length into constants. Call it before any type is imported. */
void fix_vector_length(Importer *in, LLVMModuleRef module);
