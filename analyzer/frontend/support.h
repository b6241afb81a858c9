/* support.h: the project's other files that define what the analysed ones call. */
#pragma once

#include "analyzer/frontend/unmatched.h"

/* What has been looked for so far. Zero it, then set the first three. */
typedef struct {
    const FrontendRequest *request;
    const UnitList *units; /* those of the request's files, then the ones that were added */
    ModuleCatalog *modules;
    InputFileList candidates; /* nearest first; one that was taken has no path */
    bool has_candidates;
    Map sought; /* by name */
} SupportSearch;

/* The files whose text seems to define a function that the units reach and lack, and that was not sought before. The
 * project's files are listed and read only if there is such a function. For a record, which has to link, variables
 * count too. */
InputFileList support_next(Arena *arena, SupportSearch *search);
/* Whether source text seems to define a function whose bare name is a key of `wanted`. */
bool support_seems_to_define(const char *text, const Map *wanted);
