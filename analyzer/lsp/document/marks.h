/* marks.h: what an analysis has to show in a document, kept in place while the text changes.
 *
 * A mark is a diagnostic, hint, hover or code action in the protocol's own JSON, except that each "range" in it is a
 * pair of byte offsets. Ranges in other files are in the protocol's form already, and are left alone. */
#pragma once

#include "analyzer/lsp/document/lines.h"

/* A new value for a mark's "range". */
json_t *mark_new_range(Range range);
Range mark_range(const json_t *mark);

/* Moves an array of marks from one text to the next, and removes those whose code is gone. */
void marks_follow(json_t *marks, const Lines *before, const Lines *after);

/* A new copy of a mark, or of an array of them, as the client expects it. */
json_t *marks_for_client(const json_t *marks, const Lines *lines);
