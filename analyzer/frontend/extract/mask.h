/* mask.h: the lanes that a mask or predicate switches off.
 *
 * Under a constant x86 mask only the active lanes count. Any other mask is taken to be full, and the result is
 * `assumed` unless the sizes show that it is. */
#pragma once

#include "analyzer/frontend/extract/extractor.h"

/* Runs one of x86's `_mask_`, `_maskz_`, `_maskload_` or `_maskstore_` functions. False if it is none. */
bool call_masked(Extractor *ex, KnownCall *call);
/* Runs an SVE instruction that tests a predicate made by `whilelt`. False if it is none. */
bool call_predicate_test(Extractor *ex, KnownCall *call);
/* Records what is assumed by counting every lane under the predicate that this instruction makes or uses. */
void assume_full_predicate(Extractor *ex, const KnownCall *call, bool does_work);
