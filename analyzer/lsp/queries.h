/* queries.h: the requests that are answered from a document's marks.
 *
 * One that comes while the document awaits an analysis waits for it too, but not for long: editors show nothing until
 * all their servers have answered, and clangd's answer should not be held up. It is then answered from the last good
 * result. */
#pragma once

#include "analyzer/lsp/session.h"

typedef enum { QUERY_HOVER, QUERY_HINTS, QUERY_ACTIONS } QueryKind;

/* Borrows `id` and `params`. False, with nothing sent, if `params` is malformed. */
bool query_ask(Session *session, QueryKind kind, json_t *id, const json_t *params);

/* Answers now all that wait on `document`. Call it before the text changes, since they are about its present places. */
void queries_answer(Session *session, const Document *document);

/* Answers those whose marks have come or that have waited long enough, and returns when the next will have; INFINITY if
 * none waits. */
double queries_answer_overdue(Session *session, double now);

void query_cancel(Session *session, const json_t *id);
