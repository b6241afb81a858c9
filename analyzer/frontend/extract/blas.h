/* blas.h: BLAS's nests, for a library whose own routine does the same. */
#pragma once

#include "analyzer/frontend/extract/extractor.h"

/* CBLAS's options. Each one's opposite is one more. */
enum { BLAS_ROW_MAJOR = 101, BLAS_COLUMN_MAJOR = 102, BLAS_NO_TRANSPOSE = 111, BLAS_UPPER = 121 };

/* Emits the routine `name`, such as "gemm", on CBLAS's arguments; alpha and beta are taken not to be 0. False if an
 * argument is NULL, or the nest would be too deep. */
bool blas_emit(Extractor *ex, KnownCall *call, const char *name, Precision precision, const Expr *const *args,
               size_t count);
