/* openmp.c: the calls of OpenMP's runtime. The nest is the work of all threads together, as a single thread would do
 * it. */
#include "analyzer/frontend/extract/extractor.h"

#include "models/base/text.h"

bool call_openmp(Extractor *ex, KnownCall *call) {
    if (!text_starts_with(call->symbol, "omp_"))
        return false;
    if (symbol_matches("omp_get_thread_num omp_in_parallel", call->symbol))
        call->result.expr = ex->zero;
    else if (symbol_matches("omp_get_num_threads omp_get_max_threads", call->symbol))
        call->result.expr = ex->one;
    return call->result.expr;
}
