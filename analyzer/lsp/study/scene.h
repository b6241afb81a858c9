/* scene.h: a report as seen from one document, and the parts of a study that turn it into marks. */
#pragma once

#include "analyzer/lsp/document/document.h"
#include "analyzer/pipeline.h"

/* A loop at its place in the document. A loop in another file stands at the call that leads to it. */
typedef struct {
    const FunctionReport *function;
    const LoopReport *loop;
    Range header; /* `for (...)`, or the name of what is called */
    bool is_nest; /* it is to have a hint */
} EditorSpot;

typedef struct EditorScene {
    Arena *arena;
    const Document *document;
    const Frontend *frontend;
    const Report *report;
    const SourceText *source; /* the document's; NULL if it was not compiled */
    VEC(EditorSpot) spots;    /* one for each place */
} EditorScene;

/* scene.c */

EditorScene scene_new(Arena *arena, const Document *document, const Frontend *frontend, const Report *report);
bool scene_holds(const EditorScene *scene, SourceLoc loc);
/* The innermost of `call` and its callers that stands in the document; NULL if none does. */
const Call *scene_call_site(const EditorScene *scene, const Call *call);
/* NULL unless the document has the function's definition. */
const FunctionSyntax *scene_function_syntax(const EditorScene *scene, const FunctionReport *function);
/* From the source's bytes, which leave out a byte-order mark, to the document's. */
Range scene_range(const EditorScene *scene, Range range);
/* For a place in the document: the loop's header or the word that starts there, or else its whole line. */
Range scene_place(const EditorScene *scene, SourceLoc loc);

/* These return new marks. */

/* diagnostics.c */
json_t *diagnostics_of(const EditorScene *scene, const Error *rule_error);
/* NULL if the finding has no place in the document. */
json_t *diagnostic_of_finding(const EditorScene *scene, const Finding *finding);

/* hover.c */
json_t *hints_of(const EditorScene *scene);
json_t *hovers_of(const EditorScene *scene, bool markdown);

/* actions.c */
json_t *actions_of(const EditorScene *scene);
