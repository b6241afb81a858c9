/* document.h: a file that is open in the editor, and what was last found in it. */
#pragma once

#include "analyzer/frontend/driver/driver.h"
#include "analyzer/lsp/document/marks.h"
#include "analyzer/system/child.h"

#include <stdint.h>

/* The code of a diagnostic about what could not be analysed. */
#define NOT_ANALYSED "not-analysed"

typedef struct Document Document;
struct Document {
    Document *next;
    Arena arena, text_arena;
    const char *uri;      /* as the client spells it */
    const char *path;     /* absolute; made up for a buffer that has no file yet */
    const Driver *driver; /* of the language that the editor names, or NULL */
    json_int_t version;
    Lines lines;

    /* The last good result's marks, moved to where their code is now. Actions are only ever for the present text. */
    json_t *diagnostics, *hints, *hovers, *actions;
    json_t *failure;       /* a diagnostic that says why the last analysis gave no result; or NULL */
    bool has_result;       /* some analysis has succeeded */
    json_t *inputs;        /* the paths of the other files that the result depends on */
    uint64_t inputs_stamp; /* of their state on disk */
    json_t *memo;          /* from one analysis to the next */

    /* By clock_seconds, when its analysis is to start or, while the worker is busy, to be given up; or INFINITY. */
    double due_at;
    Child worker;
};

/* NULL unless it is a file on this machine that some driver takes. `language_id` is the protocol's, or NULL. */
Document *document_open(const char *uri, const char *language_id, Bytes text);
/* Cancels its analysis, and frees it. */
void document_close(Document *document);

/* Applies one of the protocol's content changes. False, with nothing changed, if it is malformed or too large. */
bool document_change(Document *document, const json_t *change, size_t most_bytes);

/* These take over what study_document and study_actions returned. */
void document_take_result(Document *document, json_t *result);
void document_take_actions(Document *document, json_t *actions);
/* Takes over a diagnostic that says why the analysis gave no result. */
void document_take_failure(Document *document, json_t *diagnostic);

/* Whether all or part of it could not be analysed. */
bool document_is_unanalysed(const Document *document);
/* Whether its last analysis read this file. */
bool document_depends_on(const Document *document, const char *path);
/* Whether any of its inputs has changed on disk since the last call, or the last result. */
bool document_inputs_changed(Document *document);
