/* study.h: one analysis of a document, from its text to its marks. It runs in a worker. */
#pragma once

#include "analyzer/lsp/document/document.h"
#include "analyzer/lsp/study/options.h"

/* Returns a new object. "inputs" lists the other files on which the result depends, some of which may not exist, and
 * "memo" is for the next study. Then either "failure" is a diagnostic that says why there is no result, or
 * "diagnostics", "hints", "hovers" and "actions" are arrays of marks. The text of the `open` documents is read in place
 * of their files. */
json_t *study_document(Arena *arena, const ServerOptions *options, const Document *open, const Document *document,
                       bool markdown);

/* A new diagnostic that says that there is no new result, and why. The server itself may call this. */
json_t *study_failure(const Document *document, const Error *cause);
