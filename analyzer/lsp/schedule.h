/* schedule.h: when each document is analysed. Times are those of clock_seconds. */
#pragma once

#include "analyzer/lsp/session.h"

/* Two, so that one slow file does not hold up the next; each has a thread for every core. */
enum { SCHEDULE_MOST_WORKERS = 2 };

/* Has `document` analysed after `delay_seconds`. An analysis that is under way is cancelled. */
void schedule_document(Document *document, double delay_seconds);
/* The same, after the debounce, for the other documents whose results this one's text may change. */
void schedule_dependents(Session *session, const Document *document);

/* Starts the analyses that are due, and gives up on those that are overdue. Returns when to call it again. */
double schedule_advance(Session *session, double now);

/* Call it when the descriptor of the document's worker is ready: it has the diagnostics, or later the actions. */
void schedule_finish(Session *session, Document *document);
