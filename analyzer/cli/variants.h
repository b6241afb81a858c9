/* variants.h: what the commands that rewrite have in common: writing a comparison, or a patch. */
#pragma once

#include "analyzer/cli/request.h"
#include "analyzer/patch/confirm.h"
#include "models/rewrite/rewrite.h"
#include "models/search/comparison.h"

enum {
    VARIANT_FORMATS =
        FORMAT_BIT(FORMAT_JSON) | FORMAT_BIT(FORMAT_CSV) | FORMAT_BIT(FORMAT_HTML) | FORMAT_BIT(FORMAT_SVG)
};

/* In the format that the options ask for. `sources` is what the HTML page annotates. */
Status variants_write(Arena *arena, const Options *options, const Comparison *comparison, const SourceSet *sources,
                      Error *err);

typedef struct {
    const FunctionReport *report;
    const Rewrite *rewrite;
    const char *diff;
    double seconds; /* expected of the patched text, as the function's build compiles it if there is one */
} VariantPatch;

/* The patch that makes the function what `report` describes, which `analysis` gave. */
bool variants_make_patch(Arena *arena, const Options *options, PatchedSource source, const AnalysisOptions *analysis,
                         const FunctionReport *report, VariantPatch *patch, Error *err);
/* Also says on standard error what it relies on. */
Status variants_print_patch(Arena *arena, const Options *options, const VariantPatch *patch, Error *err);
/* Both in turn. */
Status variants_write_patch(Arena *arena, const Options *options, PatchedSource source, const AnalysisOptions *analysis,
                            const FunctionReport *report, Error *err);
