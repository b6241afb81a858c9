#include "models/base/terms.h"

static const LanguageTerms terms[] = {
    [LANGUAGE_C] = {"//", "pragma", "#pragma omp", "row", "struct", "member", "float", "double", '.'},
    [LANGUAGE_FORTRAN] = {"!", "directive", "!$omp", "column", "derived type", "component", "single precision",
                          "double precision", '%'},
};

const LanguageTerms *language_terms(Language language) { return &terms[language]; }
