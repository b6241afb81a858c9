/* write.h: the indexer's one entry. */
#pragma once

#include <clang-c/Index.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes the index of a unit that was parsed with a detailed preprocessing record. Its memory is not given back. */
bool index_write(CXTranslationUnit unit, int descriptor);

#ifdef __cplusplus
}
#endif
