/* terms.h: what messages call things, in each source language. */
#pragma once

#include "models/base/language.h"

typedef struct {
    const char *comment;     /* what starts one: `//` */
    const char *pragma;      /* what a line for OpenMP is called, */
    const char *openmp;      /* and how it starts */
    const char *row;         /* the elements of a matrix that lie together in memory */
    const char *record;      /* a type with parts, */
    const char *member;      /* and one of those */
    const char *fp32, *fp64; /* the floating-point types */
    char selector;           /* between a record and its member */
} LanguageTerms;

const LanguageTerms *language_terms(Language language);
