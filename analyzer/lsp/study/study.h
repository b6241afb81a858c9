/* study.h: one analysis of a document, from its text to its marks. It runs in a worker. */
#pragma once

#include "analyzer/lsp/document/document.h"
#include "analyzer/lsp/study/options.h"

typedef struct {
    /* A new object. "inputs" lists the other files on which the result depends, some of which may not exist, and "memo"
     * is for the next study. Then either "failure" is a diagnostic that says why there is no result, or "diagnostics",
     * "hints" and "hovers" are arrays of marks. */
    json_t *result;
    const struct EditorScene *scene; /* NULL after a failure */
} Studied;

/* The text of the `open` documents is read in place of their files. */
Studied study_document(Arena *arena, const ServerOptions *options, const Document *open, const Document *document,
                       bool markdown);

/* A new array of marks. They come apart from the others because each rewrite is compiled before it is offered. */
json_t *study_actions(const Studied *studied);

/* A new diagnostic that says that there is no new result, and why. The server itself may call this. */
json_t *study_failure(const Document *document, const Error *cause);
