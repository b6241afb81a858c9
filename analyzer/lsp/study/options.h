/* options.h: what the language server's command line says. */
#pragma once

#include "analyzer/advice/rules.h"
#include "analyzer/pipeline.h"

typedef struct {
    PipelineRequest request; /* for every document; it names no files */
    RuleOptions rules;
    const char *build; /* as for -p; NULL for the compilation database nearest to each file */
    const char *version;
    double debounce_seconds, timeout_seconds;
} ServerOptions;
